"""An annotation scheme over UD trees: which words head mentions, and how far a mention reaches.

Each question is a logistic model over a few named cues. The cues' names are stored with a model,
so what one stands for never changes.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from featcoref import storage
from featcoref.core.document import Document, morphology
from featcoref.languages.language import Text
from featcoref.languages.universal.pronoun_forms import Clashes

Cues = tuple[str, ...]

_FILE = "scheme.json"
_OPEN_CLASSES = frozenset({"NOUN", "PROPN", "VERB", "ADJ", "NUM", "X"})
_CUE_FEATURES = ("PronType", "Poss", "Reflex", "VerbForm", "Case", "Definite")
_OUTSIDE = "case cc mark cop aux nsubj csubj obl advcl parataxis dislocated discourse vocative expl"

# What holds until a corpus says otherwise, in log-odds.
PRIOR: Mapping[str, float] = {
    "head": -5.0,
    **{f"head {tag}": 5.0 for tag in ("NOUN", "PROPN", "PRS", "PRON")},
    **{f"head as {relation}": -5.0 for relation in ("flat", "fixed", "goeswith")},
    "joins": 1.0,
    **{f"joins as {relation}": -2.0 for relation in _OUTSIDE.split()},
    "edge": -1.0,
    "edge paired": 2.0,
}


@dataclass(frozen=True, slots=True)
class Scheme:
    """``affixes`` are the morphemes that a lemma such as ``school+in`` sheds."""

    weights: Mapping[str, float]
    affixes: frozenset[str] = frozenset()
    clashes: Clashes = field(default_factory=dict)  # between the forms of pronouns

    def log_odds(self, cues: Iterable[str]) -> float:
        """The log-odds that the answer to the question with these cues is yes."""
        weights = self.weights
        return sum([weights.get(cue, 0.0) for cue in cues])

    def stemmed(self, document: Document) -> Document:
        """The document with no affixes on its lemmas."""
        if not (self.affixes and document.lemmas):
            return document
        return replace(document, lemmas=tuple(map(self._stem, document.lemmas)))

    def _stem(self, lemma: str) -> str:
        morphemes = lemma.split("+")
        while len(morphemes) > 1 and morphemes[-1] in self.affixes:
            morphemes.pop()
        return "".join(morphemes) or lemma

    def save(self, folder: Path) -> None:
        """Write the scheme into a model folder."""
        fields = {"weights": dict(self.weights), "affixes": sorted(self.affixes)}
        storage.write_json(folder / _FILE, fields | {"clashes": self.clashes})

    @classmethod
    def load(cls, folder: Path) -> "Scheme":
        """Read a model folder's scheme."""
        return storage.read_json(folder / _FILE, cls)


UNLEARNT = Scheme(PRIOR)


def _relation(text: Text, token: int) -> str:
    assert text.document.dependencies
    return text.document.dependencies.relations[token]


def head_cues(text: Text, token: int, with_conjuncts: bool) -> Cues:
    """Does this word head a mention: alone, or together with its conjuncts?"""
    document, tag, relation = text.document, text.tags[token], _relation(text, token)
    features = morphology(document.feats[token] if document.feats else "")
    traits = [f"{name}={features[name]}" for name in _CUE_FEATURES if name in features]
    traits += [f"as {relation}", f"tagged {document.tags[token] if document.tags else ''}"]
    if tag not in _OPEN_CLASSES:
        traits.append(f"spelt {text.lower[token]}")
    if with_conjuncts:
        traits.append("with conjuncts")
    common = "head", f"head {tag}", f"head as {relation.partition(':')[0]}"
    return (*common, *(f"head {tag} {trait}" for trait in traits))


def joining_cues(text: Text, head: int, dependent: int, follows_mark: bool) -> Cues:
    """Does this dependent lie inside its head's mention, if all those nearer the head do?"""
    relation, side = _relation(text, dependent), "before" if dependent < head else "after"
    joins = f"joins {side} as {relation}"
    cues = [joins, f"{joins} of {text.tags[head]}", f"{joins} {text.tags[dependent]}"]
    cues.append(f"{joins} of {_relation(text, head)}")
    if follows_mark:
        cues.append(f"{joins} past punctuation")
    if text.tags[dependent] not in _OPEN_CLASSES:
        cues.append(f"{joins} spelt {text.lower[dependent]}")
    return ("joins", f"joins as {relation.partition(':')[0]}", *cues)


def edge_cues(text: Text, mark: int, start: int, end: int) -> Cues:
    """Does the span keep this punctuation at its edge? A bracket is paired with a sibling."""
    assert text.document.dependencies
    governors, side = text.document.dependencies.governors, "first" if mark == start else "last"
    others = (i for i in range(start, end) if i != mark and text.tags[i] == "PUNCT")
    edge = f"edge {side} {text.words[mark]}"
    if any(governors[other] == governors[mark] for other in others):
        return "edge", edge, "edge paired", f"{edge} paired"
    return "edge", edge
