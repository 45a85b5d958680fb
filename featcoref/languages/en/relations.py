"""Penn Treebank productions to Universal Dependencies: content words head their phrases.

A category is a label, optionally refined after a colon: ``VBZ:be``, ``NP:poss``, ``S:open`` (no
subject), ``S:small`` (no tense). A production's children are reduced until one is left.
"""

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import pairwise, repeat
from typing import NamedTuple

from featcoref.languages.en.relation_labels import CLAUSES, NOMINALS, Child, relation
from featcoref.languages.en.treebank import ADJECTIVES, NOUNS, PROPER, PUNCTUATION, VERBS
from featcoref.languages.en.words import WordLists
from featcoref.languages.language import word_set
from featcoref.syntax.to_dependencies import Analysis, RelationRules

_OTHER_MARKS = {("IN", "by"): "by", ("IN", "that"): "that", ("IN", "whether"): "that"}
_NOUN_WORDS = NOUNS | word_set("NML NX PRP FW")
_COORDINATORS = word_set("CC CONJP")
_LIKE = {
    label: group[0]
    for group in map(
        str.split,
        [
            "S SQ SINV SBARQ FRAG",
            "NP NX NML NN NNS NNP NNPS PRP",
            "JJ JJR JJS ADJP",
            "VB VBD VBG VBN VBP VBZ",
            "RB ADVP",
        ],
    )
    for label in group
}
# For each phrase, the labels of its head in falling priority. The leftmost match wins.
_HEADS = {
    label: [word_set(group) for group in groups.split(">")]
    for labels, groups in {
        "TOP S FRAG PRN X RRC UCP": "VP > S SQ SINV SBARQ > ADJP > NP > SBAR PP FRAG > ADVP > INTJ",
        "SQ SINV": "VP > SQ SINV > VB VBD VBP VBZ MD > S ADJP NP",
        "SBAR SBARQ": "S SQ SINV > VP > SBAR SBARQ > FRAG > NP ADJP WHNP",
        "VP": "VB VBD VBG VBN VBP VBZ > VP > MD > ADJP JJ NN NNS NP",
        "PP WHPP": "NP WHNP > S SBAR > PP > ADJP ADVP UCP > NN NNS NNP CD JJ RB",
        "ADJP WHADJP": "ADJP > JJ JJR JJS > VBN VBG > NN NNS NNP > $ CD QP",
        "ADVP WHADVP": "ADVP > JJ JJR RBR > RB WRB > IN",
        "QP": "$ > CD > NN NNS JJ",
    }.items()
    for label in labels.split()
}
_PREDICATES = [word_set(group) for group in ("ADJP JJ UCP", "NP", "PP", "S SBAR", "ADVP")]


class _Reduced(NamedTuple):
    head: Child
    arcs: list[tuple[int, int, str]]


def word_categories(lists: WordLists, tags: Sequence[str], words: Sequence[str]) -> list[str]:
    """Each word's tag, refined for the few words that the rules treat specially."""
    categories = list(map(_word_category, repeat(lists), tags, words))
    theres = [token for token, tag in enumerate(tags) if tag == "EX"]
    for there, next_there in pairwise([*theres, len(tags)]):
        following = range(there + 1, min(there + 5, next_there))
        if verb := next((token for token in following if categories[token].endswith(":be")), 0):
            categories[verb] = f"{tags[verb]}:exist"
    return categories


@lru_cache(maxsize=1 << 14)
def _word_category(lists: WordLists, tag: str, word: str) -> str:
    word = word.lower().replace("’", "'")
    mark = _verb_mark(lists, word) if tag in VERBS else _OTHER_MARKS.get((tag, word))
    if tag in NOUNS and word in lists.time_nouns:
        mark = "time"
    elif tag in PROPER and word in lists.name_heads:
        mark = "common"
    elif tag in PROPER and word in lists.titles:
        mark = "title"
    return f"{tag}:{mark}" if mark else tag


def _verb_mark(lists: WordLists, word: str) -> str | None:
    if word in lists.have or word in lists.do:
        return "aux"
    if word in lists.be:
        return "be"
    return "get" if word in lists.get else None


@lru_cache(maxsize=1 << 14)
def analyse(label: str, categories: tuple[str, ...]) -> Analysis:
    """Attach the children of one phrase."""
    children = [Child(i, *category.partition(":")[::2]) for i, category in enumerate(categories)]
    head, arcs = _reduce(label, children)
    mark = _phrase_mark(label, head, children, {name for *_, name in arcs})
    return Analysis(f"{label}:{mark}" if mark else label, head.position, tuple(arcs))


def _reduce(label: str, children: list[Child]) -> _Reduced:
    arcs: list[tuple[int, int, str]] = []
    children = _join_conjuncts(label, children, arcs)
    if label in NOMINALS:
        children = _join_name(children, arcs)
    head = _noun_head(children) if label in NOMINALS else _head(label, children)
    for child in children:
        if child is not head:
            arcs.append((child.position, head.position, relation(label, child, head, children)))
    return _Reduced(head, arcs)


def _join_conjuncts(
    label: str, children: list[Child], arcs: list[tuple[int, int, str]]
) -> list[Child]:
    """Reduce each coordination to its first conjunct, working from the right."""
    children = list(children)
    for at in range(len(children) - 2, 0, -1):
        if at >= len(children) - 1 or children[at].label not in _COORDINATORS:
            continue
        before = [c for c in children[:at] if c.label not in PUNCTUATION]
        after = [c for c in children[at + 1 :] if c.label not in PUNCTUATION]
        if not before or not after:
            continue
        if label in NOMINALS and before[-1].label in NOUNS:
            return _join_flat_nouns(label, children, arcs)
        kinds = [_LIKE.get(child.label, child.label) for child in before]
        last = next((c for c in after[:3] if _LIKE.get(c.label, c.label) in kinds[-2:]), after[0])
        kind = _LIKE.get(last.label, last.label)
        conjuncts = [c for c, k in zip(before, kinds, strict=True) if k == kind] or before[-1:]
        if label not in ("S", "VP", "NP", "NX") or kind not in ("S", "VP", "NP"):
            conjuncts = conjuncts[-1:]
        first, others = conjuncts[0], [*conjuncts[1:], last]
        between = children[children.index(first) + 1 : children.index(last) + 1]
        for child in between:
            following = next(other for other in others if other.position >= child.position)
            if child is following:
                arcs.append((child.position, first.position, "conj"))
            else:
                name = relation(label, child, following, between)
                arcs.append((child.position, following.position, name))
        children = [child for child in children if child not in between]
    return children


def _join_flat_nouns(
    label: str, children: list[Child], arcs: list[tuple[int, int, str]]
) -> list[Child]:
    """Make each part of *salt, pepper and olive oil* a noun phrase of its own."""
    parts: list[list[Child]] = [[]]
    for child in children:
        separates = child.label in _COORDINATORS or child.label == ","
        if separates and any(c.label not in _COORDINATORS | PUNCTUATION for c in parts[-1]):
            parts.append([])
        parts[-1].append(child)
    heads = []
    for part in parts:
        part = _join_name(part, arcs)
        heads.append(head := _noun_head(part))
        arcs += [
            (c.position, head.position, relation(label, c, head, part)) for c in part if c != head
        ]
    arcs += [(head.position, heads[0].position, "conj") for head in heads[1:]]
    return heads[:1]


def _join_name(children: list[Child], arcs: list[tuple[int, int, str]]) -> list[Child]:
    """Attach a personal name's parts: it is flat, and headed by its first part."""
    name = [c for c in children if c.label == "NNP" and c.mark != "title"]
    if not 2 <= len(name) <= 3 or any(c.mark for c in name) or children[0].label == "DT":
        return children
    rest = children[children.index(name[0]) + len(name) :]
    if name[-1].position - name[0].position >= len(name) or any(c.label in NOUNS for c in rest):
        return children
    arcs += [(part.position, name[0].position, "flat") for part in name[1:]]
    return [child for child in children if child not in name[1:]]


def _noun_head(children: Sequence[Child]) -> Child:
    """The first inner noun phrase, or the last noun before any post-modifier."""
    core: list[Child] = []
    for child in children:
        if child.label in ("NP", "WHNP") and child.mark != "poss" and not _nouns(core):
            later = children[children.index(child) + 1 :]
            if not later or later[0].label not in NOUNS:
                return child
        if _nouns(core) and child.label in (
            "PP",
            "SBAR",
            "S",
            "VP",
            "PRN",
            "NP",
            ",",
            "-LRB-",
            ":",
        ):
            break
        core.append(child)
    for labels in (_NOUN_WORDS, {"$"}, {"CD", "QP"}, ADJECTIVES | {"ADJP", "VBG"}, {"NP", "DT"}):
        if found := [child for child in core if child.label in labels]:
            return found[-1]
    return _first_word(children)


def _nouns(children: Sequence[Child]) -> bool:
    return any(child.label in _NOUN_WORDS for child in children)


def _head(label: str, children: Sequence[Child]) -> Child:
    verb = next((c for c in children if c.label in VERBS or c.label in ("MD", "TO")), None)
    if verb and label in ("VP", "SQ", "SINV", "S", "SBAR"):
        rest = children[children.index(verb) + 1 :]
        main = next((c for c in rest if c.label == "VP"), None)
        if main and (verb.mark in ("be", "aux", "get") or verb.label in ("MD", "TO")):
            return main
        if verb.mark == "be":
            if label == "SQ":  # the first noun phrase of a question is its subject
                subject = next((c for c in rest if c.label == "NP"), None)
                rest = [child for child in rest if child is not subject]
            if predicate := _first_of(_PREDICATES, rest):
                return predicate
    return _first_of(_HEADS.get(label, ()), children) or _first_word(children)


def _first_of(groups: Sequence[frozenset[str]], children: Sequence[Child]) -> Child | None:
    return next((child for group in groups for child in children if child.label in group), None)


def _first_word(children: Sequence[Child]) -> Child:
    return next((c for c in children if c.label not in PUNCTUATION | _COORDINATORS), children[0])


def _phrase_mark(label: str, head: Child, children: Sequence[Child], names: set[str]) -> str:
    """What the parent's rules need to know about a phrase."""
    first = children[0]
    if label in NOMINALS:
        if children[-1].label == "POS":
            return "poss"
        return "expl" if head.label == "EX" else head.mark if head.mark in ("time", "poss") else ""
    if label == "VP":
        if "aux:pass" in names:
            return "passive"
        if head.label == "VBN" and not names & {"obj", "ccomp"}:
            return "participle"
        if first.label in ("TO", "VB", "VBG"):
            return "untensed"
        return head.mark if first is head and head.label == "VP" else ""
    if label in CLAUSES:
        has_subject = any(name.startswith(("nsubj", "csubj", "expl")) for name in names)
        if head.label in CLAUSES:
            return head.mark
        if label == "S" and (head.label != "VP" or head.mark in ("untensed", "participle")):
            return "small" if has_subject or head.label != "VP" else "open"
        return "" if has_subject else "open"
    if label == "SBAR":
        if first.label in ("WHNP", "NP", "WHPP", "WHADJP"):
            return "wh"
        return "that" if first is head or first.mark == "that" else ""
    if label == "PP":
        return "clause" if head.label in ("S", "SBAR") else first.mark if first.mark == "by" else ""
    return ""


def rules(lists: WordLists) -> RelationRules:
    """The conversion, under some word lists."""
    categories = partial(word_categories, lists)
    return RelationRules(categories, analyse, raised={("nsubj", "xcomp"): "obj"})
