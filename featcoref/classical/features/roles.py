"""Grammatical roles: what a mention does in its clause, and how two clauses are related."""

from dataclasses import replace
from enum import IntEnum

import numpy as np

from featcoref.classical.features import agreement
from featcoref.classical.features.dependency import governor, word
from featcoref.classical.features.lexical import token_trait
from featcoref.classical.features.registry import cached, mention_atom, pair_atom
from featcoref.classical.mentions.candidates import Mentions
from featcoref.classical.mentions.columns import MISSING, Bools, Buckets, Column, Ints, Values
from featcoref.classical.mentions.pairs import Pairs

_RANKS = Buckets(0, 1, 2, 3, 5)


class Role(IntEnum):
    OTHER = 0
    SUBJECT = 1
    OBJECT = 2
    OBLIQUE = 3
    POSSESSOR = 4
    MODIFIER = 5
    COMPOUND = 6
    CONJUNCT = 7
    APPOSITIVE = 8
    PREDICATE = 9


def _by_label(classes: dict[int, str]) -> dict[str, int]:
    return {label: value for value, labels in classes.items() for label in labels.split()}


# In UD's labels and in ClearNLP's.
_ROLES = _by_label(
    {
        Role.SUBJECT: "nsubj nsubjpass expl",
        Role.OBJECT: "obj iobj dobj dative",
        Role.OBLIQUE: "obl pobj npadvmod",
        Role.POSSESSOR: "nmod:poss det:poss poss",
        Role.MODIFIER: "nmod",
        Role.COMPOUND: "compound flat",
        Role.CONJUNCT: "conj",
        Role.APPOSITIVE: "appos",
        Role.PREDICATE: "root ccomp xcomp advcl parataxis attr",
    }
)
_CLAUSE_KINDS = ("none", "main", "complement", "open", "adverbial", "relative")
_CLAUSES = _by_label(
    {1: "root parataxis", 2: "ccomp csubj", 3: "xcomp", 4: "advcl", 5: "acl relcl"}
)


def _labelled(m: Mentions, table: dict[str, int]) -> Ints:
    """Each token's class, by its label with or without the subtype."""
    return m.tokens.relations.numbered(
        lambda label: table.get(label, table.get(label.partition(":")[0], 0))
    )


def _has_dependent(m: Mentions, wanted: Bools) -> Bools:
    """Whether each token has such a dependent. A last entry serves index -1."""
    governors = m.tokens.arcs.parents[:-1]
    found = np.zeros(len(governors) + 1, np.bool_)
    found[governors[wanted & (governors >= 0)]] = True
    return found


@cached
def _token_roles(m: Mentions) -> Ints:
    return _labelled(m, _ROLES)


@cached
def _clause_kinds(m: Mentions) -> Ints:
    return _labelled(m, _CLAUSES)


@cached
def _domain(m: Mentions) -> Ints:
    """The nearest predicate above it that has a subject, or -1."""
    has_subject = _has_dependent(m, _token_roles(m) == Role.SUBJECT)
    return np.asarray(m.tokens.arcs.nearest(has_subject[:-1])[governor(m)])


@mention_atom("dependency")
def role(m: Mentions) -> Values:
    """Its grammatical role, such as subject or possessor."""
    return Column.enumerated(_token_roles(m)[word(m)], Role)


@mention_atom("dependency")
def clause_kind(m: Mentions) -> Values:
    """Whether its clause is a main one, a complement, open, adverbial or relative."""
    clause = m.tokens.arcs.nearest(_clause_kinds(m) > 0)[governor(m)]
    return Column.named(np.append(_clause_kinds(m), 0)[clause], _CLAUSE_KINDS)


@mention_atom("dependency")
def frame(m: Mentions) -> Values:
    """For an argument, its predicate's tag and the first word of a clause after that.

    An empty *it* shows here: *it is hard to*, *it seems that*, *made it clear what*.
    """
    arcs, tokens = m.tokens.arcs, m.tokens
    governors = arcs.parents[:-1]
    clauses = np.flatnonzero((_clause_kinds(m) > 1) & (governors < np.arange(len(governors))))
    first_clause = np.full(len(arcs.parents), len(governors))
    np.minimum.at(first_clause, governors[clauses], clauses)
    is_argument = np.isin(role(m).values, (Role.SUBJECT, Role.OBJECT))
    predicates = np.where(is_argument, governor(m), -1)
    openings = np.where(predicates >= 0, first_clause[predicates], -1)
    openings[openings == len(governors)] = -1
    while (moves := ((below := arcs.edge_child(openings, False)) >= 0) & (below < openings)).any():
        openings = np.where(moves, below, openings)
    by_tag = m.language.tags.content | m.language.tags.verb

    def describe(row: int) -> str:
        predicate, opening, tags = int(predicates[row]), int(openings[row]), m.text.tags
        if opening < 0:
            return tags[predicate].rstrip() if predicate >= 0 else MISSING
        shown = tags[opening] if tags[opening] in by_tag else m.text.lower[opening]
        return f"{tags[predicate]} {shown}".rstrip()

    return Column.described((openings + 1 << 33) + tokens.pos.take(predicates).values, describe)


@pair_atom("dependency")
def parallel(p: Pairs) -> Values:
    """Whether they have the same role, and then whether under the same word."""
    m = p.mentions
    same_word = p.same(token_trait(m, "governor", "lemma").values)
    values = p.same(role(m).values) * (1 + same_word)
    return Column.named(values, ("different", "same role", "same role and word"))


@pair_atom("dependency")
def binding(p: Pairs) -> Values:
    """In one sentence, whether the antecedent is in the anaphor's binding domain, or above."""
    m, values = p.mentions, np.zeros(len(p), np.int64)
    rows = np.flatnonzero(p.in_one_sentence)
    near = p.select(rows)
    is_subject = role(m).values[near.antecedent] == Role.SUBJECT
    predicate = governor(m)[near.antecedent]
    commands = m.tokens.arcs.common_ancestor(predicate, word(m)[near.anaphor]) == predicate
    cases = {
        "subject co-argument": is_subject & near.same(governor(m)),
        "co-argument": near.same(governor(m)),
        "subject of its domain": is_subject & near.same(_domain(m)),
        "in its domain": near.same(_domain(m)),
        "higher subject": is_subject & commands,
        "higher": commands,
        "other subject": is_subject,
    }
    values[rows] = np.select(list(cases.values()), list(range(1, len(cases) + 1)))
    column = Column.named(values, ("other", *cases))
    return replace(column, applies=p.in_one_sentence)


@pair_atom("dependency")
def apposition(p: Pairs) -> Values:
    """Whether one depends on the other: as its appositive, its subject, a conjunct or otherwise."""
    m = p.mentions
    (first, second), (above_first, above_second) = p.both(word(m)), p.both(governor(m))
    of_first, of_second = p.both(role(m).values)
    lower = np.where(
        above_second == first, of_second, np.where(above_first == second, of_first, -1)
    )
    return Column.named(lower + 1, (MISSING, *(member.name.lower() for member in Role)))


def _is_subject(m: Mentions) -> Bools:
    return np.asarray(role(m).values == Role.SUBJECT)


@pair_atom("dependency")
def subject_rank(p: Pairs) -> Values:
    """For a subject that fits the anaphor, its rank among such subjects, going back; else 0."""
    return _RANKS(agreement.rank_among(p, _is_subject))


@cached
def _reporter(m: Mentions) -> Ints:
    """For a quoted mention, the nearest unquoted subject within five tokens of its quotation."""
    opens, closes = (marks[m.head] for marks in m.tokens.quotation)
    subjects = np.flatnonzero(_is_subject(m) & (opens < 0))
    if not len(subjects):
        return np.full(len(m), -1)
    after = subjects[np.minimum(np.searchsorted(m.start[subjects], closes), len(subjects) - 1)]
    before = subjects[np.maximum(np.searchsorted(m.start[subjects], opens) - 1, 0)]
    is_after = (m.start[after] > closes) & (m.start[after] <= closes + 2)
    is_before = (m.end[before] <= opens) & (m.end[before] >= opens - 5)
    is_after &= m.owner[after] == m.owner
    is_before &= m.owner[before] == m.owner
    reporter = np.where(is_before, before, np.where(is_after, after, -1))
    return np.where(opens >= 0, reporter, -1)


@pair_atom("dependency")
def reporter(p: Pairs) -> Values:
    """Whether one is the subject who says the other's quotation, or one subject says both."""
    m = p.mentions
    first, second = p.both(_reporter(m))
    stems = agreement.stem(m).values
    both_known = (first >= 0) & (second >= 0)
    cases = {
        "antecedent says it": second == p.antecedent,
        "anaphor says it": first == p.anaphor,
        "same reporter": both_known & (stems[first] == stems[second]),
        "other reporter": both_known,
    }
    return Column.named(np.select(list(cases.values()), [1, 2, 3, 4]), (MISSING, *cases))
