"""A worked document, from which every atom's example is computed."""

from featcoref.annotate.syntax import with_syntax
from featcoref.classical.features.registry import Atom
from featcoref.classical.mentions.candidates import CandidateSettings, extract
from featcoref.classical.mentions.columns import MISSING
from featcoref.classical.mentions.pairs import Pairs, candidate_pairs
from featcoref.classical.mentions.tokens import Tokens
from featcoref.core.document import Document, NamedEntity
from featcoref.languages import get_language
from featcoref.syntax.trees import TreeBuilder, leaves

_TREES = (
    "(S (NP (NNP Odile) (NNP Varenne)) (VP (MD will) "
    "(VP (VB introduce) (NP (PRP herself)))) (. .))",
    "(S (NP (PRP She)) (VP (VBD mended) (NP (NP (DT the) (CD two) (JJ old) (NNS clocks))"
    " (PP (IN of) (NP (DT this) (NN town)))) (NP (JJ last) (NN year))) (. .))",
    "(S (S (`` “) (NP (DT The) (NNS clocks)) (VP (VBP like) (NP (PRP me))) (, ,) ('' ”))"
    " (NP (NNP Varenne)) (VP (VBZ says)) (. .))",
)


def worked_pairs() -> Pairs:
    """Every pair of the worked document."""
    builder, words, starts = TreeBuilder(), list[str](), []
    for tree in _TREES:
        starts.append(len(words))
        builder.add_brackets(tree)
        words += leaves(tree)
    document = Document(
        "example",
        tuple(words),
        tuple(starts),
        tags=tuple(builder.tags),
        speakers=("Odile",) * starts[1] + ("Bram",) * (len(words) - starts[1]),
        trees=builder.build(),
        entities=(
            NamedEntity(0, 2, "PERSON"),
            NamedEntity(len(words) - 3, len(words) - 2, "PERSON"),
        ),
        genre="news",
    )
    english, settings = get_language("en"), CandidateSettings()
    tokens = Tokens(with_syntax(document, english, "converted"), english)
    return candidate_pairs(extract(tokens, settings), settings)


def example(atom: Atom, pairs: Pairs) -> str:
    """The first telling value of an atom, with the mention or pair that has it."""
    values = [atom.show(pairs, row) for row in range(len(pairs))]
    dull = (None, MISSING, "false", "0", "none", "neither", "unknown", "different")
    row = next((row for row, value in enumerate(values) if value not in dull), 0)
    sides = ("antecedent", "anaphor") if atom.side == "pair" else (atom.side,)
    mentions = (pairs.mentions.mention(getattr(pairs, side)[row]) for side in sides)
    return f"{' ← '.join(m.text(pairs.mentions.document) for m in mentions)}: {values[row]}"
