"""Chinese dependencies to treebank-style phrases. It reads UD's labels, and spaCy's."""

from featcoref.languages.language import word_set
from featcoref.languages.zh.treebank import NOUNS, VERBS, trim
from featcoref.syntax.to_phrases import ProjectionRules, Shells, Word

# A word's shells, from the inside out.
_BASE, _MODIFIED, _APPOSED, _JOINED, _MARKED, _PP, _VP, _IP, _CLAUSES, _CP = range(10)

_SUBJECTS = word_set("nsubj nsubjpass csubj")
_IN_BASE = word_set("compound name flat goeswith clf etc")
_OWN_PHRASE = {"CD": "QP", "OD": "QP", "DT": "DP", "AD": "ADVP", "JJ": "ADJP"}
_MARKED_BY = {"DEG": "DNP", "LC": "LCP"}


def _kind(relation: str) -> str:
    return "clf" if relation == "mark:clf" else relation.partition(":")[0].lower()


def _level(dependent: Word, is_left: bool, base: str, is_clause: bool) -> int | None:
    role = _kind(dependent.relation)
    if role in ("punct", "cc", "discourse"):
        return None
    if role in _SUBJECTS or dependent.relation == "nmod:topic":
        return _IP
    if role == "mark":
        return _CP if is_clause else _MARKED
    if role in ("conj", "parataxis") and is_clause and dependent.tag in VERBS:
        return _CLAUSES
    if role in _IN_BASE:
        return _BASE
    if base == "VP" or role in ("cop", "aux", "auxpass") or (is_clause and role == "advmod"):
        return _CP if role == "case" else _VP
    if role == "case":
        return _PP if is_left else _MARKED
    return {"conj": _JOINED, "appos": _APPOSED}.get(role, _MODIFIED)


def shells(word: Word, left: tuple[Word, ...], right: tuple[Word, ...]) -> Shells:
    """The phrases that a word projects, given its dependents."""
    role, roles = _kind(word.relation), {_kind(d.relation) for d in (*left, *right)}
    is_nominal = word.tag in NOUNS or word.tag == "PN" or "det" in roles
    base = "VP" if word.tag in VERBS else "NP" if is_nominal else _OWN_PHRASE.get(word.tag, "")
    is_clause = base == "VP" or bool(roles & (_SUBJECTS | {"cop"}))
    levels = [_level(d, True, base, is_clause) for d in left]
    levels += [_level(d, False, base, is_clause) for d in right]
    if base == "VP":  # a verb has no phrase inside its VP
        levels = [level if level is None else max(level, _VP) for level in levels]
    for edge, side in ((0, left), (-1, right)):  # punctuation with no outer neighbour to follow
        if side and levels[edge] is None:
            levels[edge] = _IP if is_clause else _BASE
    kept = {_VP} if base == "VP" else {_BASE} if base else set()
    if role in _IN_BASE | {"aux", "auxpass", "cop"}:
        kept = set()
    elif is_clause and role != "conj":
        kept.add(_IP)
    marked = next((_MARKED_BY[d.tag] for d in right if d.tag in _MARKED_BY), "DNP")
    labels = (*[base or "X"] * _MARKED, marked, "PP", "VP", "IP", "IP", "CP")
    return Shells(labels, frozenset(kept), tuple(levels))


RULES = ProjectionRules(shells, trim, watched_relations=frozenset())
