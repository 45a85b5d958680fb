"""Treebank productions to dependencies with content words as heads, in spaCy's Chinese labels."""

from collections.abc import Sequence
from functools import lru_cache

from featcoref.languages.language import word_set
from featcoref.languages.zh.treebank import NOUNS, VERBS
from featcoref.syntax.heads import HeadRules
from featcoref.syntax.to_dependencies import Analysis, RelationRules

_LIST_MARK = "PU:list"
_NOMINALS = NOUNS | word_set("NP PN")
_CONTENT_HEADS = HeadRules(
    {
        "NP": "right: NP NN NR NT PN > QP DP > IP",
        "TOP IP FRAG PRN UCP": "right: VP > IP CP > NP QP",
        "VP": "left: VP > VV VE VA VRD VCD VSB VPT VNV VCP > IP CP > NP QP PP DNP > VC",
        "CP DVP": "right: IP CP VP",
        "PP LCP DNP": "right: NP LCP QP DP ADJP PP IP CP",
        "QP": "right: QP CD OD > NP",
        "DP": "left: DT DP",
        "VRD VCD VSB VPT VNV VCP": "left: VV VA",
    }
)
# Children whose relation does not depend on where they stand.
_FIXED = {
    label: relation
    for relation, labels in {
        "punct": f"PU {_LIST_MARK}",
        "cc": "CC",
        "case": "P LC DEG",
        "mark": "DEC DEV CS",
        "mark:clf": "CLP M",
        "discourse": "SP IJ INTJ",
        "aux:asp": "AS",
        "aux:ba": "BA",
        "auxpass": "SB LB",
        "cop": "VC",
        "advmod": "ADVP AD DVP",
        "amod": "ADJP JJ",
        "det": "DP DT",
        "nmod:assmod": "DNP",
        "nmod:prep": "PP",
        "parataxis:prnmod": "PRN",
        "etc": "ETC",
    }.items()
    for label in labels.split()
}


def word_categories(tags: Sequence[str], words: Sequence[str]) -> list[str]:
    """The tags, with the comma of a list told from other marks."""
    return [_LIST_MARK if word == "、" else tag for tag, word in zip(tags, words, strict=True)]


def _relation(parent: str, children: Sequence[str], index: int, head: int) -> str:
    child, is_left = children[index], index < head
    if child in _FIXED:
        return _FIXED[child]
    between = children[min(index, head) + 1 : max(index, head)]
    if (
        "CC" in between
        or _LIST_MARK in between
        or (child == children[head] and child in ("IP", "VP"))
    ):
        return "conj"
    if parent == "NP":
        if child in ("CP", "IP"):
            return "acl"
        return "nummod" if child in ("QP", "CD", "OD") else "compound:nn"
    if child in _NOMINALS or child == "QP":
        if parent == "IP" and is_left:
            return "nmod:topic" if _NOMINALS.intersection(between) else "nsubj"
        return "nmod:tmod" if is_left else "dobj"
    if child in VERBS:
        return "aux:modal" if children[head] == "VP" else "compound:vc"
    return {"IP": "ccomp", "CP": "ccomp", "LCP": "advmod:loc"}.get(child, "dep")


@lru_cache(maxsize=1 << 14)
def analyse(label: str, children: tuple[str, ...]) -> Analysis:
    """Attach the children of one phrase: every child depends on the head child."""
    head = _CONTENT_HEADS.head_child(label, children)
    others = (index for index in range(len(children)) if index != head)
    return Analysis(
        label, head, tuple((i, head, _relation(label, children, i, head)) for i in others)
    )


RULES = RelationRules(word_categories, analyse, raised={})
