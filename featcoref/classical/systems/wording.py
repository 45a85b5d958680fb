"""What the features see in a pair of mentions, or in a lone one, in plain words."""

from collections.abc import Iterator, Sequence

from featcoref.classical.features import roles, speaker
from featcoref.classical.features.registry import cached
from featcoref.classical.features.roles import Role
from featcoref.classical.mentions.candidates import Mentions
from featcoref.languages.language import Kind

_ROLE_NAMES = {Role.SUBJECT: "subject of", Role.OBJECT: "object in", Role.POSSESSOR: "possessor in"}
_AGREEMENT = ("gender", "number", "animacy")


@cached
def _roles(m: Mentions) -> list[Role]:
    return list(map(Role, roles.role(m).values.tolist()))


def _words(m: Mentions, index: int) -> list[str]:
    return m.text.lower[slice(*m.spans[index])]


def _likeness(m: Mentions, antecedent: int, anaphor: int) -> Iterator[str]:
    first, second = m.profiles[antecedent], m.profiles[anaphor]
    if first.kind == second.kind == Kind.PRONOUN and first.stem == second.stem:
        yield "same pronoun"
    elif second.kind != Kind.PRONOUN:
        before, after = _words(m, antecedent), _words(m, anaphor)
        if before == after:
            yield "same words"
        elif first.stem == second.stem:
            yield "same head word"
        elif first.kind == second.kind == Kind.NAME and set(before) & set(after):
            yield "part of the name in common"
        elif first.kind != Kind.PRONOUN:
            yield "different head word"
    speakers = speaker.speakers(m)
    if second.person < 3 and speakers[anaphor]:
        yield "same speaker" if speakers[antecedent] == speakers[anaphor] else "another speaker"


def _agreement(m: Mentions, antecedent: int, anaphor: int) -> tuple[list[str], list[str]]:
    """Of the facts that both have, those that are the same and those that differ."""
    same, different = list[str](), list[str]()
    for fact in _AGREEMENT:
        first, second = (getattr(m.profiles[index], fact) for index in (antecedent, anaphor))
        if first and second:
            (same if first == second else different).append(fact)
    return same, different


def _place(m: Mentions, antecedent: int, anaphor: int) -> str:
    distance, role = m.sentence[anaphor] - m.sentence[antecedent], _roles(m)[antecedent]
    where = {0: "the same sentence", 1: "the sentence before"}.get(distance)
    if where:
        return f"{_ROLE_NAMES.get(role, 'in')} {where}"
    return f"{'a subject ' if role == Role.SUBJECT else ''}{distance} sentences back"


def summary(m: Mentions, antecedent: int, anaphor: int) -> str:
    """Such as *same gender and number; subject of the sentence before*."""
    facts = list(_likeness(m, antecedent, anaphor))
    same, different = _agreement(m, antecedent, anaphor)
    if different:
        facts.append(f"different {' and '.join(different[:2])}")
    elif same and not any(fact.startswith("same") for fact in facts):
        facts.append(f"same {' and '.join(same[:2])}")
    return "; ".join([*facts, _place(m, antecedent, anaphor)])


def signs_of_novelty(m: Mentions, anaphor: int, rivals: Sequence[int]) -> str:
    """What speaks for a mention having none of its best rivals as an antecedent."""
    profile, signs = m.profiles[anaphor], []
    if m.tokens.dependencies.relations[m.head[anaphor]].startswith("expl"):
        signs.append("it fills a place in its clause without referring")
    if profile.determiner == "indefinite":
        signs.append("it is indefinite, as new things are")
    if not rivals:
        return "; ".join(signs)
    if all(_agreement(m, rival, anaphor)[1] for rival in rivals):
        signs.append("none of its rivals agrees with it")
    elif profile.kind != Kind.PRONOUN and all(m.profiles[r].stem != profile.stem for r in rivals):
        signs.append("none of its rivals has its head word")
    return "; ".join(signs)
