"""A worked document, from which every atom's example is computed."""

from collections.abc import Sequence

from featcoref.annotate.syntax import with_syntax
from featcoref.classical.features.registry import Atom
from featcoref.classical.mentions.candidates import CandidateSettings
from featcoref.classical.mentions.columns import MISSING
from featcoref.classical.mentions.extraction import extract
from featcoref.classical.mentions.pairs import Pairs, candidate_pairs
from featcoref.classical.mentions.tokens import Tokens
from featcoref.core.document import Document, NamedEntity
from featcoref.formats import corefud
from featcoref.languages.language import Language
from featcoref.syntax.trees import TreeBuilder, leaves

_UD_EXAMPLE = """
1 Odile Odile PROPN np Gender=Fem 3 nsubj _ _
2 Varenne Varenne PROPN np _ 1 flat _ _
3 arregla arreglar VERB vmi Number=Sing|Person=3 0 root _ _
4 los el DET da Definite=Def|Number=Plur 5 det _ _
5 relojes reloj NOUN ncmp Gender=Masc|Number=Plur 3 obj _ _
6 de de ADP sp _ 8 case _ _
7 su su DET dp Person=3|Poss=Yes|PronType=Prs 8 det _ _
8 relojería relojería NOUN ncfs Gender=Fem|Number=Sing 5 nmod _ _

0.1 _ _ PRON p _ _ _ 2:nsubj _
1 Los él PRON pp Case=Acc|Gender=Masc|Number=Plur|Person=3|PronType=Prs 2 obj _ _
2 adora adorar VERB vmi Number=Sing|Person=3 0 root _ _
"""


def worked_pairs(language: Language) -> Pairs:
    """Every pair of the worked document."""
    if rules := language.phrase_rules:
        document = _from_trees(rules.worked_example, language)
    else:
        (chunk,) = corefud.split(_UD_EXAMPLE.splitlines(), "example")
        document = corefud.parse(chunk).document
    settings = CandidateSettings()
    tokens = Tokens(with_syntax(document, language, "converted"), language)
    return candidate_pairs(extract(tokens, settings), settings)


def _from_trees(trees: Sequence[str], language: Language) -> Document:
    builder, words, starts = TreeBuilder(), list[str](), []
    for tree in trees:
        starts.append(len(words))
        builder.add_brackets(tree)
        words += leaves(tree)
    is_name = [False, *(tag in language.tags.proper for tag in builder.tags), False]
    edges = [token for token in range(len(words) + 1) if is_name[token] != is_name[token + 1]]
    return Document(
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


def example(atom: Atom, pairs: Pairs) -> str:
    """The first informative value of an atom, with the mention or pair that has it."""
    values = [atom.show(pairs, row) for row in range(len(pairs))]
    dull = (None, MISSING, "false", "0", "none", "neither", "unknown", "different")
    row = next((row for row, value in enumerate(values) if value not in dull), 0)
    sides = ("antecedent", "anaphor") if atom.side == "pair" else (atom.side,)
    spans = (pairs.mentions.spans[getattr(pairs, side)[row]] for side in sides)
    texts = (" ".join(pairs.mentions.text.words[start:end]) for start, end in spans)
    return f"{' ← '.join(texts)}: {values[row]}"
