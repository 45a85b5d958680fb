"""The Universal Dependencies label of a phrase's child, once the head is known."""

from collections.abc import Sequence
from typing import NamedTuple

from featcoref.languages.en.treebank import ADJECTIVES, NOUNS, PUNCTUATION, VERBS
from featcoref.languages.language import word_set

NOMINALS = word_set("NP NX NML NAC WHNP")
CLAUSES = word_set("S SQ SINV SBARQ")

_ANYWHERE = dict.fromkeys(PUNCTUATION, "punct") | {
    label: name
    for name, labels in {
        "cc": "CC CONJP",
        "discourse": "UH INTJ LS LST",
        "compound:prt": "PRT RP",
        "advmod": "RB RBR RBS WRB ADVP WHADVP",
        "case": "POS",
        "aux": "MD",
        "expl": "EX",
    }.items()
    for label in labels.split()
}
_IN_NOUN_PHRASE = {
    label: name
    for name, labels in {
        "det": "DT WDT WP",
        "det:predet": "PDT",
        "nmod:poss": "PRP$ WP$",
        "nummod": "CD QP",
        "amod": "JJ JJR JJS ADJP WHADJP VBN VBG VBD UCP",
        "compound": "NN NNS NNP NNPS NML NX NAC FW",
        "acl": "VP S RRC",
        "appos": "PRN",
        "case": "IN TO",
    }.items()
    for label in labels.split()
}


class Child(NamedTuple):
    """One child in a production."""

    position: int
    label: str
    mark: str


def relation(parent: str, child: Child, head: Child, siblings: Sequence[Child]) -> str:
    """The relation of ``child`` to ``head`` inside a phrase labelled ``parent``."""
    if child.label in _ANYWHERE:
        return _ANYWHERE[child.label]
    if parent in NOMINALS:
        return _in_noun_phrase(child, head)
    if parent in ("PP", "WHPP") and child.position < head.position and child.label not in NOMINALS:
        return "mark" if head.label in ("S", "SBAR") else "case"
    if child.label in ("IN", "TO", "DT") and child.position < head.position:
        return "advmod" if parent in ("QP", "ADJP", "ADVP") else "mark"
    if child.label in VERBS and head.label not in VERBS:
        if head.label != "VP":
            return "cop" if child.mark == "be" else "dep"
        return "aux:pass" if child.mark in ("be", "get") and head.mark == "participle" else "aux"
    if child.label in ("PP", "WHPP"):
        passive = child.mark == "by" and head.label == "VBN"
        return "advcl" if child.mark == "clause" else "obl:agent" if passive else "obl"
    if child.label in NOMINALS or child.label in NOUNS or child.label == "PRP":
        return _of_nominal(parent, child, head, siblings)
    if child.label in CLAUSES or child.label == "SBAR":
        return _of_clause(parent, child, head, siblings)
    if child.label == "ADJP" or child.label in ADJECTIVES:
        return "xcomp" if parent == "VP" else "advmod"
    return {"PRN": "parataxis", "VP": "conj", "CD": "compound"}.get(child.label, "dep")


def _in_noun_phrase(child: Child, head: Child) -> str:
    if child.label in ("NP", "WHNP"):
        if child.position < head.position:
            return "nmod:poss" if child.mark == "poss" else "compound"
        return "nmod:unmarked" if child.mark == "time" else "appos"
    if child.label in ("PP", "WHPP"):
        return "acl" if child.mark == "clause" else "nmod"
    if child.label == "SBAR":
        return "acl:relcl"
    if child.mark == "title":
        return "nmod:desc"
    return _IN_NOUN_PHRASE.get(child.label, "dep")


def _of_nominal(parent: str, child: Child, head: Child, siblings: Sequence[Child]) -> str:
    rivals = [s for s in siblings if s.label in NOMINALS and s is not head]
    arguments = [s for s in rivals if s.mark != "time"] or rivals
    subject = "nsubj:pass" if head.mark == "passive" else "nsubj"
    if child.mark == "expl":
        return "expl"
    if parent in ("SBAR", "SBARQ"):
        if child.position > head.position:
            return "dep"
        return subject if head.mark == "open" or head.label == "VP" else "obj"
    if parent in CLAUSES or parent == "FRAG":
        before = [s for s in arguments if s.position < head.position]
        if child in (before[-1:] or arguments[:1] * (parent in ("SQ", "SINV"))):
            return subject
        return "obl:unmarked" if child.mark == "time" else "vocative" if before else "dep"
    if parent != "VP":
        return "obl:unmarked" if child.label in NOMINALS else "compound"
    if head.mark == "exist":
        return "nsubj"
    if child.mark == "time" or head.label not in VERBS or child.position < head.position:
        return "obl:unmarked"
    later = siblings[siblings.index(child) + 1 :]
    return "iobj" if later and later[0].label == "NP" and later[0].mark != "time" else "obj"


def _of_clause(parent: str, child: Child, head: Child, siblings: Sequence[Child]) -> str:
    if parent in ("VP", "ADJP") and child.position > head.position:
        previous = siblings[siblings.index(child) - 1]
        if child.label == "SBAR":
            return "ccomp" if child.mark and previous.label != "," else "advcl"
        if child.mark in ("open", "small"):
            return "advcl" if previous.label in (",", "PP") else "xcomp"
        return "ccomp"
    precedes_verb = head.label == "VP" and child.position < head.position
    if parent in CLAUSES and precedes_verb and not any(s.label in ("NP", ",") for s in siblings):
        return "csubj"
    if child.label == "SBAR" or child.mark == "open":
        return "advcl"
    return "ccomp" if precedes_verb else "parataxis"
