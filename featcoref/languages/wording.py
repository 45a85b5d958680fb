"""How two mentions are alike, or why one seems new, in plain words."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from featcoref.core.coreference import Mention
from featcoref.languages.language import Kind, Language, Profile, Text

_ROLES = {"subject": "subject of", "object": "object in", "possessor": "possessor in"}
_AGREEMENT = ("gender", "number", "animacy")


class MentionFacts(NamedTuple):
    """What is known of a mention. A ``profile`` takes tags, and a ``role`` takes a parse."""

    words: Sequence[str]  # in lower case
    sentence: int
    speaker: object  # false if unknown
    profile: Profile | None
    role: str = ""  # subject, object, possessor or expletive


def facts_by_tags(mention: Mention, text: Text, language: Language) -> MentionFacts:
    """The facts that need no parse."""
    document, start, end, profile = text.document, mention.start, mention.end, None
    if document.tags and not language.is_universal:
        name = language.name_of(text, start, end)
        profile = language.profile(text, start, end, (name.end if name else end) - 1)
    sentence = bisect_right(document.sentence_starts, start)
    speaker = document.speakers and document.speakers[start]
    return MentionFacts(text.lower[start:end], sentence, speaker, profile)


def _likeness(antecedent: MentionFacts, anaphor: MentionFacts) -> Iterator[str]:
    first, second = antecedent.profile, anaphor.profile
    if not (first and second):
        yield from ["same words"] if antecedent.words == anaphor.words else []
        return
    if first.kind == second.kind == Kind.PRONOUN and first.stem == second.stem:
        yield "same pronoun"
    elif second.kind != Kind.PRONOUN:
        if antecedent.words == anaphor.words:
            yield "same words"
        elif first.stem == second.stem:
            yield "same head word"
        elif first.kind == second.kind == Kind.NAME and set(antecedent.words) & set(anaphor.words):
            yield "part of the name in common"
        elif first.kind != Kind.PRONOUN:
            yield "different head word"
    if second.person < 3 and anaphor.speaker:
        yield "same speaker" if antecedent.speaker == anaphor.speaker else "another speaker"


def _agreement(*pair: MentionFacts) -> tuple[list[str], list[str]]:
    """The features on which two profiles agree, and those on which they differ."""
    same, different = list[str](), list[str]()
    for feature in _AGREEMENT:
        first, second = (getattr(mention.profile, feature, None) for mention in pair)
        if first and second:
            (same if first == second else different).append(feature)
    return same, different


def _place(antecedent: MentionFacts, anaphor: MentionFacts) -> str:
    distance = anaphor.sentence - antecedent.sentence
    if where := {0: "the same sentence", 1: "the sentence before"}.get(distance):
        return f"{_ROLES.get(antecedent.role, 'in')} {where}"
    return f"{'a subject ' if antecedent.role == 'subject' else ''}{distance} sentences back"


def summary(antecedent: MentionFacts, anaphor: MentionFacts) -> str:
    """Describe a pair, as in *same gender and number; subject of the sentence before*."""
    facts = list(_likeness(antecedent, anaphor))
    same, different = _agreement(antecedent, anaphor)
    if different:
        facts.append(f"different {' and '.join(different[:2])}")
    elif same and not any(fact.startswith("same") for fact in facts):
        facts.append(f"same {' and '.join(same[:2])}")
    return "; ".join([*facts, _place(antecedent, anaphor)])


def signs_of_novelty(anaphor: MentionFacts, rivals: Sequence[MentionFacts]) -> str:
    """What speaks for a mention having none of its best rivals as an antecedent."""
    if not (profile := anaphor.profile):
        return ""
    signs = []
    if anaphor.role == "expletive":
        signs.append("it fills a place in its clause without referring")
    if profile.determiner == "indefinite":
        signs.append("it is indefinite, as new things are")
    stems = {rival.profile.stem for rival in rivals if rival.profile}
    if rivals and all(_agreement(rival, anaphor)[1] for rival in rivals):
        signs.append("none of its rivals agrees with it")
    elif rivals and profile.kind != Kind.PRONOUN and profile.stem not in stems:
        signs.append("none of its rivals has its head word")
    return "; ".join(signs)
