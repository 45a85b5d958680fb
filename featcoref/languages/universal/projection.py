"""UD's trees as phrases, by relations alone, so in any word order."""

from collections.abc import Sequence

from featcoref.core.document import Span
from featcoref.languages.language import word_set
from featcoref.syntax.to_phrases import ProjectionRules, Shells, Word

# A word's shells, from the inside out.
_BASE, _MODIFIED, _JOINED, _PP, _VP, _S, _CLAUSES, _SBAR = range(8)

_SUBJECTS = word_set("nsubj csubj dislocated")
_LOOSE = word_set("punct cc discourse reparandum dep")
_NOMINAL_ROLES = word_set("nsubj obj iobj obl nmod appos vocative dislocated")
_OF_A_NOUN = dict.fromkeys(word_set("det amod nummod compound flat fixed goeswith clf"), _BASE)
_OF_A_NOUN |= {"nmod": _MODIFIED, "acl": _MODIFIED, "appos": _MODIFIED, "case": _PP}
_PHRASES = {"VERB": "VP", "ADJ": "ADJP", "ADV": "ADVP"}
_PHRASES |= dict.fromkeys(word_set("NOUN PROPN PRON PRS NUM"), "NP")


def _level(dependent: Word, is_verb: bool, is_clause: bool) -> int | None:
    role = dependent.relation.partition(":")[0]
    if role in _LOOSE:
        return None
    if role == "mark":
        return _SBAR
    if role in _SUBJECTS:
        return _S
    if role in ("conj", "parataxis"):
        return _CLAUSES if is_clause and (is_verb or dependent.governs) else _JOINED
    if not is_verb and role in _OF_A_NOUN:
        return _OF_A_NOUN[role]
    return _VP if is_clause else _MODIFIED


def shells(word: Word, left: tuple[Word, ...], right: tuple[Word, ...]) -> Shells:
    """The phrases that a word projects, given its dependents."""
    role, is_verb = word.relation.partition(":")[0], word.tag == "VERB"
    is_clause = is_verb or bool(word.governs)
    label = "NP" if role in _NOMINAL_ROLES and not is_verb else _PHRASES.get(word.tag, "")
    levels = [_level(dependent, is_verb, is_clause) for dependent in (*left, *right)]
    for outermost, side in ((0, left), (-1, right)):
        if side and levels[outermost] is None:
            levels[outermost] = _S if is_clause else _BASE
    kept = {_VP, _S} if is_verb else {_S} if is_clause else set()
    if label and not is_verb and _OF_A_NOUN.get(role) != _BASE:
        kept.add(_BASE)
    labels = (*[label or "X"] * 3, "PP", "VP", "S", "S", "SBAR")
    return Shells(labels, frozenset(kept), tuple(levels))


def trim(start: int, end: int, tags: Sequence[str]) -> Span:
    """A span without the punctuation at its edges."""
    while start < end and tags[start] == "PUNCT":
        start += 1
    while start < end and tags[end - 1] == "PUNCT":
        end -= 1
    return start, end


RULES = ProjectionRules(shells, trim, watched_relations=word_set("nsubj nsubj:pass csubj cop"))
