"""What to call each entity, what else it is called, and its type."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from more_itertools import unique_everseen

from featcoref.core.coreference import Cluster, Mention
from featcoref.core.document import Span
from featcoref.core.known import KnownEntity
from featcoref.entities.facts import Facts, Reading
from featcoref.entities.findings import Findings
from featcoref.entities.names import PERSON, ProperName, own_start
from featcoref.languages.language import Kind, Name, Number

Spell = Callable[[int, int], str]  # some tokens, as the text has them
_ACRONYM = 4  # letters, beyond which capitals are taken for a headline's


@dataclass(frozen=True, slots=True)
class Naming:
    """An entity's name. ``bearers`` are the mentions that have it or a form of it, the best first.

    ``phrase`` can stand for a pronoun. It is empty where the text does not spell the name so.
    """

    name: str
    aliases: list[str]
    type: str | None
    known: KnownEntity | None
    phrase: Name | None
    bearers: list[Mention]


def _clean(facts: Facts, name: ProperName, reading: Reading) -> Span:
    """A name's tokens, less any office. An honorific stays where it tells people apart."""
    if not name.is_personal:
        return facts.core
    given = reading.language.entity_words.given_name(name.parts[0])
    is_needed = len(name.parts) == 1 or bool(name.sex and given and name.sex != given)
    start = own_start(reading.text, facts.core, reading.language)
    return start - (bool(name.title) and is_needed), facts.core[1]


def _has_its_own_s(facts: Sequence[Facts], reading: Reading) -> bool:
    """Whether a thing's name always has a possessive ending, even as a subject: *Macy's grew*."""
    text, tags, named = reading.text, reading.language.tags, [one for one in facts if one.name]
    endings = {"".join(text.lower[one.core[1] : one.mention.end]) for one in named}
    after = {tag for one in named for tag in text.tags[one.mention.end : one.mention.end + 1]}
    is_thing = all(one.form != "he" for one in facts)
    return is_thing and endings <= {"'s", "’s"} and not after.isdisjoint(tags.verb)


def _by_name(facts: Sequence[Facts], reading: Reading, spell: Spell) -> Naming:
    """By the fullest form of the commonest name, which a person's own is before any other."""
    named = [(one, one.name, _clean(one, one.name, reading)) for one in facts if one.name]
    counts, spelt = Counter(name for _, name, _ in named), [spell(*span) for *_, span in named]
    usual = max(counts, key=lambda name: (name.is_personal and name.type == PERSON, counts[name]))

    def merit(place: int) -> tuple[bool, bool, int, int]:
        name = named[place][1]
        size = (
            min(len(name.parts), 2) + bool(name.generation) if name.is_personal else len(name.parts)
        )
        is_shouted = spelt[place].isupper() and len(spelt[place]) > _ACRONYM
        return name == usual or usual.is_form_of(name), not is_shouted, size, counts[name]

    best, name, (start, end) = named[place := max(range(len(named)), key=merit)]
    are_forms = {one: one in (name, usual) or one.is_form_of(name) for one in counts}
    others = [one.mention for one, own, _ in named if are_forms[own] and one is not best]
    before = reading.text.lower[start - 1] if start > best.mention.start else ""
    start -= before in reading.language.entity_words.articles
    text = spelt[place]
    if _has_its_own_s(facts, reading):
        text, end = spell(named[place][2][0], end + 1), end + 1
    if name.is_personal and name.type == PERSON and not merit(place)[1]:
        text, start = text.title(), end
    phrase = Name(start, end, Kind.NAME, Number.SINGULAR if name.is_personal else best.number)
    return Naming(text, sorted(spelt, key=str.isupper), None, None, phrase, [best.mention, *others])


def naming(group: Cluster, findings: Findings, spell: Spell) -> Naming:
    """By a known entity's record; else by its name, who says its *I*, or its first noun phrase."""
    reading, types, first = findings.reading, findings.resolution.types, group[0]
    facts, speakers = [reading.facts[mention] for mention in group], reading.text.document.speakers
    said = (one.mention.start for one in facts if one.form == "I")
    label = speakers and next((speakers[t] for t in said if not reading.quotations.around(t)), "")
    nouns = [(one, one.phrase, one.profile.stem) for one in facts if one.phrase and one.profile]
    if any(one.name for one in facts):
        found = _by_name(facts, reading, spell)
    elif nouns:
        _, phrase, head = nouns[0]
        bearers = [one.mention for one, _, stem in nouns if stem == head]
        found = Naming(label or spell(*phrase[:2]), [], None, None, phrase, bearers)
    else:
        found = Naming(label or spell(first.start, first.end), [], None, None, None, [first])
    if known := next((findings.known[m] for m in group if m in findings.known), None):
        phrase = Name(0, 0, Kind.NAME, found.phrase.number if found.phrase else Number.SINGULAR)
        found = replace(found, name=known.name, known=known, phrase=phrase)
    votes = Counter[str]()
    for one in facts:
        votes.update({types[one.mention]: 1} if one.mention in types else one.types)
    forms = Counter(one.form for one in facts)
    if forms["it"] > forms["he"] + forms["I"]:  # whatever a word list says of "router" or "Macy"
        del votes[PERSON]
    kind = (known and known.type) or max(votes, key=votes.__getitem__, default=None)
    aliases = list(unique_everseen([found.name, *found.aliases], str.casefold))[1:]
    return replace(found, aliases=aliases, type=kind)
