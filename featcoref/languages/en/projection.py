"""English dependencies to Penn-style phrases. One rule set reads both UD and ClearNLP labels."""

from featcoref.languages.en.treebank import ADJECTIVES, NOUNS, VERBS, trim
from featcoref.languages.language import word_set
from featcoref.syntax.to_phrases import ProjectionRules, Shells, Word

# A word's shells, from the inside out.
_BASE, _MODIFIED, _APPOSED, _JOINED, _PP, _PPS, _VP, _VPS, _AUX, _S, _CLAUSES, _SBAR = range(12)

_SUBJECTS = word_set("nsubj nsubjpass csubj csubjpass expl")
_IN_BASE = word_set("det predet amod compound nummod poss flat fixed goeswith quantmod nn")
_POSTMODIFIERS = word_set("nmod prep acl relcl npadvmod list")
_LOOSE = word_set("punct cc preconj advmod neg discourse intj reparandum dep meta")
_NOMINAL_TAGS = NOUNS | word_set("PRP EX")
_NOMINAL_ROLES = word_set(
    "nsubj nsubjpass obj dobj iobj dative pobj obl nmod attr appos npadvmod vocative"
)


def _kind(relation: str) -> str:
    return "poss" if relation == "nmod:poss" else relation.partition(":")[0].lower()


def _base_label(word: Word, dependents: set[str]) -> str:
    """The label of a word's own phrase; empty for a word that stays bare."""
    tag, role = word.tag, _kind(word.relation)
    if tag in VERBS or tag == "MD":
        return "NP" if "det" in dependents else "" if role in ("aux", "auxpass", "cop") else "VP"
    if dependents & {"pobj", "pcomp"}:
        return "PP"
    if tag in ("WP", "WDT") and role != "det":
        return "WHNP"
    if tag in _NOMINAL_TAGS or dependents & {"det", "poss"}:
        return "NP"
    if tag in ADJECTIVES and role not in _SUBJECTS | {"obj", "dobj", "pobj", "nmod"}:
        return "ADJP"
    if tag.startswith("RB") or tag == "WRB":
        return "WHADVP" if tag == "WRB" else "ADVP"
    if tag != "PRP$" and (role in _NOMINAL_ROLES or tag in ("CD", "FW", "$")):
        return "NP"
    return {"UH": "INTJ", "RP": "PRT"}.get(tag, "NP" if tag == "DT" and role != "det" else "")


def _level(dependent: Word, is_left: bool, base: str, is_clause: bool) -> int | None:
    role = _kind(dependent.relation)
    if role == "mark":
        return _AUX if dependent.tag == "TO" else _SBAR
    if is_left and is_clause and dependent.tag in ("WP", "WDT", "WRB"):
        return _SBAR
    if role in _LOOSE:
        return None
    if role in ("conj", "parataxis"):
        if role == "parataxis" and not is_clause:
            return _APPOSED
        if dependent.governs & _SUBJECTS or role == "parataxis":
            return _CLAUSES
        if base == "VP" or (is_clause and (dependent.tag in VERBS or "cop" in dependent.governs)):
            return _VPS
        return _PPS if "case" in dependent.governs else _JOINED
    if role in _SUBJECTS:
        return _S if is_left else _VP
    if role in ("aux", "auxpass"):
        return _AUX
    if role == "cop":
        return _VP
    if role == "case":
        return _BASE if dependent.tag == "POS" else _PP
    if base != "VP":
        if role in _IN_BASE or base == "PP" or (is_left and role in ("nmod", "npadvmod")):
            return _BASE
        if role == "appos":
            return _APPOSED
        if role in _POSTMODIFIERS or not is_clause:
            return _MODIFIED if base == "NP" and not is_left else _BASE
    return _S if is_left and role not in _IN_BASE else _VP


def shells(word: Word, left: tuple[Word, ...], right: tuple[Word, ...]) -> Shells:
    """The phrases that a word projects, given its dependents."""
    role, dependents = _kind(word.relation), {_kind(d.relation) for d in (*left, *right)}
    base = _base_label(word, dependents)
    is_clause = base == "VP" or bool(dependents & (_SUBJECTS | {"cop"}))
    levels = [_level(d, True, base, is_clause) for d in left]
    levels += [_level(d, False, base, is_clause) for d in right]
    kept = {_VP} if base == "VP" else {_BASE} if base else set()
    is_premodifier = role in _IN_BASE - {"poss"} and not is_clause
    if is_premodifier or (role == "amod" and base == "VP"):
        kept = set()
        base = {"NP": "QP" if role == "nummod" else "NML", "VP": "ADJP"}.get(base, base)
    elif is_clause and role not in ("conj", "acl"):
        kept.add(_S)
    if role in ("flat", "fixed", "goeswith"):
        base = "NML"
    labels = (base or "X",) * _PP + ("PP", "PP", "VP", "VP", "VP", "S", "S", "SBAR")
    if base == "VP":  # a verb has no phrase inside its VP
        levels = [level if level is None else max(level, _VP) for level in levels]
        labels = ("VP",) * _VP + labels[_VP:]
    lowest = _VP if base == "VP" else _BASE
    return Shells(labels, frozenset(kept), _settle(levels, len(left), lowest, is_clause))


def _settle(
    levels: list[int | None], split: int, lowest: int, is_clause: bool
) -> tuple[int | None, ...]:
    """Give a level to the outermost dependent of each side, if it has none."""
    if split and levels[0] is None:
        levels[0] = _S if is_clause else lowest
    if len(levels) > split and levels[-1] is None:
        levels[-1] = _VP if is_clause else lowest
    return tuple(levels)


RULES = ProjectionRules(shells, trim, watched_relations=_SUBJECTS | {"case", "cop", "nsubj:pass"})
