"""A worked document, from which every atom's example is computed."""

from featcoref.annotate.syntax import with_syntax
from featcoref.classical.features.registry import Atom
from featcoref.classical.mentions.candidates import CandidateSettings, extract
from featcoref.classical.mentions.columns import MISSING
from featcoref.classical.mentions.pairs import Pairs, candidate_pairs
from featcoref.classical.mentions.tokens import Tokens
from featcoref.core.document import Document, NamedEntity
from featcoref.languages.language import Language
from featcoref.syntax.trees import TreeBuilder, leaves


def worked_pairs(language: Language) -> Pairs:
    """Every pair of the worked document."""
    builder, words, starts = TreeBuilder(), list[str](), []
    for tree in language.worked_example:
        starts.append(len(words))
        builder.add_brackets(tree)
        words += leaves(tree)
    is_name = [False, *(tag in language.tags.proper for tag in builder.tags), False]
    edges = [token for token in range(len(words) + 1) if is_name[token] != is_name[token + 1]]
    document = Document(
        "example",
        tuple(words),
        tuple(starts),
        tags=tuple(builder.tags),
        speakers=(words[0],) * starts[1] + ("B",) * (len(words) - starts[1]),
        trees=builder.build(),
        entities=tuple(
            NamedEntity(*span, "PERSON") for span in zip(edges[::2], edges[1::2], strict=True)
        ),
        genre="news",
    )
    settings = CandidateSettings()
    tokens = Tokens(with_syntax(document, language, "converted"), language)
    return candidate_pairs(extract(tokens, settings), settings)


def example(atom: Atom, pairs: Pairs) -> str:
    """The first telling value of an atom, with the mention or pair that has it."""
    values = [atom.show(pairs, row) for row in range(len(pairs))]
    dull = (None, MISSING, "false", "0", "none", "neither", "unknown", "different")
    row = next((row for row, value in enumerate(values) if value not in dull), 0)
    sides = ("antecedent", "anaphor") if atom.side == "pair" else (atom.side,)
    mentions = (pairs.mentions.mention(getattr(pairs, side)[row]) for side in sides)
    return f"{' ← '.join(m.text(pairs.mentions.document) for m in mentions)}: {values[row]}"
