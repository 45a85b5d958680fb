"""The entities that are settled before any link is weighed: names, known entities and speakers.

``experiments/shipped/constraints.py`` measures how often each rule here, and each clash, is right.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from featcoref.core.coreference import Mention
from featcoref.core.known import Known, KnownEntity, spelling
from featcoref.entities.entity import Entity
from featcoref.entities.facts import Reading
from featcoref.entities.names import PERSON, ProperName, fullest

_LONGEST_ALIAS = 12  # tokens


def _spelt(key: str, casts: Sequence[Known]) -> Sequence[KnownEntity]:
    """Those that have an alias. A document's own cast comes first, and hides any other."""
    return next((cast.by_spelling[key] for cast in casts if key in cast.by_spelling), ())


def aliases_in(reading: Reading, casts: Sequence[Known]) -> Iterator[tuple[Mention, KnownEntity]]:
    """Where the text spells out the name or an alias of just one known entity."""
    keys, done = list(map(spelling, reading.text.words)), 0
    for start in range(len(keys)):
        ends = range(start + 1, min(start + _LONGEST_ALIAS, len(keys)) + 1)
        spelt = (end for end in ends if keys[end - 1] and _spelt("".join(keys[start:end]), casts))
        if start >= done and keys[start] and (done := max(spelt, default=done)) > start:
            known, *others = _spelt("".join(keys[start:done]), casts)
            if not others and _is_meant(reading, mention := Mention(start, done), known):
                yield mention, known


def _is_meant(reading: Reading, mention: Mention, known: KnownEntity) -> bool:
    """Not if an alias is part of a longer name, or a common word, as *Will* and *Rose* may be."""
    text, language, (start, end) = reading.text, reading.language, (mention.start, mention.end)
    is_titled = spelling(text.words[start - 1]) in language.entity_words.offices
    if reading.continues_name(end) or (reading.continues_name(start) and not is_titled):
        return False
    if end - start > 1 or text.tags[start] in language.tags.proper:
        return True
    is_exact = text.words[start] in (known.name, *known.aliases)
    is_first = start in reading.firsts and text.tags[start] in (*language.tags.verb, "MD")
    return not language.knows(text.lower[start]) or (is_exact and not is_first)


def seeds(
    reading: Reading,
    named: Mapping[Mention, ProperName],
    aliases: Mapping[Mention, KnownEntity],
    casts: Sequence[Known],
) -> dict[Mention, Entity]:
    """The entities of aliases, of names that can be only one's, and of each speaker's *I*."""
    lists, labels = reading.language.entity_words, reading.text.document.speakers or ()
    of_known = cache(lambda known: Entity.of_known(known, reading.language))
    owners = defaultdict[ProperName, set[Entity]](set)  # the known entities and speakers of a name
    words = {word for name in named.values() for word in name.parts}
    for spelt, known in {pair for c in casts for word in words for pair in c.by_word.get(word, ())}:
        kind = max(of_known(known).types, default="")
        name = ProperName.of(spelt.replace("-", " ").split(), lists, kind, kind in (PERSON, ""))
        owners[name].add(of_known(known))
    speakers = {}
    for label in filter(str.strip, dict.fromkeys(labels)):
        by_id = [cast.by_id[label] for cast in casts if label in cast.by_id]
        matches = by_id[:1] or _spelt(spelling(label), casts)
        speaker = speakers[label] = of_known(matches[0]) if len(matches) == 1 else Entity()
        speaker.speaker = speaker.speaker or label
        owners[ProperName.of(label.split(), lists, PERSON, True)].add(speaker)
    top_of = fullest({*named.values(), *owners})
    claims = defaultdict[ProperName | None, set[Entity]](set)
    for name, entities in owners.items():
        claims[top_of[name]] |= entities
    found, others = {}, defaultdict[object, Entity](Entity)
    for mention, name in named.items():
        top = top_of[name]
        if len(entities := owners.get(name) or (claims[top] if top else set())) == 1:
            (found[mention],) = entities
        elif top and not entities:
            found[mention] = others[top]
    for mention in (mention for mention, facts in reading.facts.items() if facts.form == "I"):
        if quotation := reading.quotations.around(mention.start):
            found[mention] = others[quotation]
        elif labels and labels[mention.start] in speakers:
            found[mention] = speakers[labels[mention.start]]
    found |= {mention: of_known(known) for mention, known in aliases.items()}
    for mention, entity in found.items():
        entity.learn(reading.facts[mention])
    return found
