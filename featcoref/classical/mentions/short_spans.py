"""Short spans that are no phrase of the treebank, and the cues by which a corpus admits some.

The cues' names are stored with a model, so what one stands for never changes.
"""

from collections import Counter
from collections.abc import Collection, Iterator

from featcoref.classical.mentions.scheme import Cues
from featcoref.classical.mentions.tokens import Tokens
from featcoref.core.document import Span

LONGEST = 6  # words, of a span that is no node
LEAST_LOG_ODDS = -0.7  # a chance of a third. Less sure ones add reach, and lower the score
_ENDINGS = ("NOUN", "PROPN", "NUM", "X", "ADJ", "PRON")


def with_cues(tokens: Tokens, usual: Collection[Span]) -> Iterator[tuple[Span, Cues]]:
    """The spans that end in a noun or the like, or are noun phrases, and are no candidates yet."""
    trees, lower, language = tokens.trees, tokens.text.lower, tokens.language
    tags = [*tokens.text.tags, ""]  # which is also what stands before the first
    endings = {tag for tag, kind in language.universal_tags.items() if kind in _ENDINGS}
    node_of = {span: node for node, span in enumerate(zip(trees.starts, trees.ends, strict=True))}
    spans = [
        (start, end)
        for first, last in tokens.document.sentences()
        for end in range(first + 1, last + 1)
        if tags[end - 1] in endings
        for start in range(max(first, end - LONGEST), end)
    ]
    texts = [" ".join(lower[start:end]) for start, end in spans]
    repeats, of_usual = Counter(texts), Counter(" ".join(lower[a:b]) for a, b in usual)
    for (start, end), text in zip(spans, texts, strict=True):
        node = node_of.get((start, end), -1)
        if (start, end) in usual or (node < 0 and repeats[text] < 2):
            continue
        shape = (
            f"{trees.labels[node]} in {trees.labels[trees.parents[node]]}" if node >= 0 else "run"
        )
        size, word = min(end - start, 3), tokens.text.words[end - 1]
        casing = "lower" if word.islower() else "title" if word.istitle() else "other"
        yield (
            (start, end),
            (
                "span",
                f"span {shape}",
                f"span {size} from {tags[start]} after {tags[start - 1]}",
                f"span {size} to {tags[end - 1]} before {tags[end]}",
                f"span {size} {casing} {tags[end - 1]}",
                f"span {size} seen {min(repeats[text].bit_length(), 5)}",
                f"span {size} a phrase {min(of_usual[text].bit_length(), 3)}",
                f"span {size} phrases {min(4 * of_usual[text] // repeats[text], 3)}",
            ),
        )
