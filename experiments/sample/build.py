"""Build a bundled sample from its texts. It needs spaCy, and its small model of the language.

A language model wrote the texts and marked their chains, as ``[1 her]``, in the manner of
OntoNotes. spaCy gives tags and dependencies, and our projection makes trees of those.

python experiments/sample/build.py en|zh
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import spacy
from spacy.tokens import Doc

import featcoref
from featcoref.annotate.syntax import with_syntax
from featcoref.core.coreference import Example, Mention, in_text_order
from featcoref.core.document import Dependencies, Document
from featcoref.languages import get_language

HERE = Path(__file__).parent


def unmark(line: str) -> tuple[str, list[tuple[str, int, int]]]:
    """A line's plain text, and each mention's entity and character offsets."""
    text, opened, mentions = "", [], []
    for piece in re.split(r"(\[\d+ |\])", line):
        if piece.startswith("["):
            opened.append((piece[1:-1], len(text)))
        elif piece == "]":
            mentions.append((*opened.pop(), len(text)))
        else:
            text += piece
    assert not opened, line
    return text, mentions


def examples(nlp: spacy.Language) -> Iterator[Example]:
    """Each text, parsed a paragraph at a time."""
    for block in (HERE / f"{nlp.lang}.txt").read_text(encoding="utf-8").split("## ")[1:]:
        name, *lines = block.strip().split("\n")
        paragraphs, speakers, chains = [], [], defaultdict(list)
        for line in lines:
            speaker, marked = re.fullmatch(r"(?:@(\w+): )?(.*)", line).groups("")
            text, mentions = unmark(marked)
            paragraphs.append(paragraph := nlp(text))
            for entity, start, end in mentions:
                span = paragraph.char_span(start, end, alignment_mode="expand")
                chains[entity].append(Mention(len(speakers) + span.start, len(speakers) + span.end))
            speakers += [speaker] * len(paragraph)
        doc = Doc.from_docs(paragraphs)
        document = Document(
            id=name,
            words=tuple(token.text for token in doc),
            sentence_starts=tuple(sentence.start for sentence in doc.sents),
            tags=tuple(token.tag_ for token in doc),
            speakers=tuple(speakers) if any(speakers) else None,
            dependencies=Dependencies(
                tuple(-1 if token.head == token else token.head.i for token in doc),
                tuple(token.dep_.lower() for token in doc),
            ),
            genre=name.partition("/")[0],
        )
        assert all(len(chain) > 1 for chain in chains.values()), f"{name} has a singleton"
        parsed = with_syntax(document, get_language(nlp.lang), "given")
        yield Example(parsed, in_text_order(chains.values()))


if __name__ == "__main__":
    language = get_language(sys.argv[1])
    built = list(examples(spacy.load(language.independent_parser[6:], exclude=["ner"])))
    folder = HERE.parents[1] / "featcoref" / "corpora" / language.sample
    featcoref.write([e for i, e in enumerate(built) if i % 5 != 4], folder / "train.jsonlines")
    featcoref.write(built[4::5], folder / "dev.jsonlines")
    print(f"{len(built)} documents, {sum(len(e.document.words) for e in built)} tokens")
