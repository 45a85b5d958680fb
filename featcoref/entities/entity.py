"""All that is known of an entity so far, and how well a mention fits that."""

import math
from collections import Counter
from dataclasses import dataclass, field

from featcoref.core.coreference import Mention
from featcoref.core.known import KnownEntity
from featcoref.entities.facts import Facts, Reading
from featcoref.entities.names import PERSON, ProperName
from featcoref.entities.weights import Features
from featcoref.languages.language import Gender, Language, Number

FREQUENT = 6  # mentions of a person's name, after which no link joins it to another such
_NEAR_ITS_TAG = 15  # tokens, beyond which a quotation may have closed unnoticed


@dataclass(slots=True, eq=False)
class Entity:
    """``mentions`` has only those that the decoder has passed. The rest may count later ones."""

    mentions: list[Mention] = field(default_factory=list)
    names: Counter[ProperName] = field(default_factory=Counter)
    types: Counter[str] = field(default_factory=Counter)
    forms: Counter[str] = field(default_factory=Counter)
    numbers: Counter[Number] = field(default_factory=Counter)
    sex: Gender = Gender.UNKNOWN  # which binds; neuter bars both *he* and *she*
    likely_sex: Gender = Gender.UNKNOWN
    known: KnownEntity | None = None
    speaker: str = ""  # the given speaker whose *I* it is
    merged: "Entity | None" = None

    @classmethod
    def of_known(cls, known: KnownEntity, language: Language) -> "Entity":
        """What a caller's record says. Its pronouns may be written as ``she/her``."""
        forms = (form.lower().partition("/")[0].strip() for form in known.pronouns)
        profiles = filter(None, map(language.pronouns.get, forms))
        sexes = {profile.gender or Gender.NEUTER for profile in profiles}
        sex = sexes.pop() if len(sexes) == 1 else Gender.UNKNOWN
        likely = Gender.UNKNOWN if sex == Gender.NEUTER else sex
        kind = (known.type or "").lower() or (PERSON if likely else "")
        return cls(
            types=Counter([kind] * 100 if kind else []), sex=sex, likely_sex=likely, known=known
        )

    @property
    def current(self) -> "Entity":
        """The entity that it has become part of."""
        return self.merged.current if self.merged else self

    @property
    def is_many(self) -> bool:
        """Whether most of its mentions are plural, and not only a *they* that may be one person."""
        plural = self.numbers[Number.PLURAL]
        return plural > self.forms["they"] and 2 * plural > self.numbers.total()

    @property
    def has_given_pronouns(self) -> bool:
        """Whether the caller has said which are its own, so that no guess counts."""
        return bool(self.known and self.known.pronouns)

    def learn(self, facts: Facts) -> None:
        """Add what one mention says."""
        self.types.update(facts.types)
        self.forms[facts.form] += 1
        self.numbers[facts.number] += 1
        self.names.update([facts.name] if facts.name else [])
        if not self.has_given_pronouns:
            self.likely_sex = self.likely_sex or facts.sex
            if facts.name or facts.is_pronoun:
                self.sex = self.sex or (facts.name.sex if facts.name else facts.sex)

    def absorb(self, other: "Entity") -> None:
        """Become one with another."""
        is_in_order = self.mentions[-1:] <= other.mentions[:1] or not other.mentions
        self.mentions += other.mentions
        if not is_in_order:
            self.mentions.sort()
        for name in ("names", "types", "forms", "numbers"):
            getattr(self, name).update(getattr(other, name))
        for name in ("sex", "likely_sex", "known", "speaker"):
            setattr(self, name, getattr(self, name) or getattr(other, name))
        other.merged = self

    def clashes(self, other: "Entity") -> bool:
        """Whether the two cannot be one."""
        pairs = (self.sex, other.sex), (self.known, other.known), (self.speaker, other.speaker)
        if any(ours and theirs and ours != theirs for ours, theirs in pairs):
            return True
        if (self.forms["he"] and other.is_many) or (other.forms["he"] and self.is_many):
            return True
        if not (self.names and other.names):
            return False
        ours, theirs = _usual(self.names), _usual(other.names)
        are_two = ours.type == theirs.type == PERSON and set(ours.parts).isdisjoint(theirs.parts)
        if are_two and min(self.names.total(), other.names.total()) >= FREQUENT:
            return True
        return any(one.clashes(another) for one in self.names for another in other.names)


def _usual(names: Counter[ProperName]) -> ProperName:
    return max(names, key=names.__getitem__)


def fit(reading: Reading, facts: Facts, own: Entity, other: Entity) -> Features:
    """The features of a mention, and of its ``own`` entity so far, as part of an ``other``."""
    mention, last, form = facts.mention, other.mentions[-1], facts.form
    kind, is_person = "pronoun" if facts.is_pronoun else "noun", _share(other, {PERSON: 1}) > 0.5
    found: Features = {
        f"{form}: size": math.log(min(len(other.mentions), 30)),
        f"{form}: distance": math.log(min(max(mention.start - last.start, 1), 2000) / 20),
        f"{form}: of pronouns only": not (other.forms["name"] or other.forms["noun"]),
        f"{kind}: overlaps": last.end > mention.start,
        f"{kind}: known": bool(own.known or other.known),
    }
    if own.types and other.types:
        found[f"{form}: types"] = math.log(_share(other, own.types) / own.types.total() + 0.03)
    if own.likely_sex and other.likely_sex:
        found[f"{kind}: {'same' if own.likely_sex == other.likely_sex else 'other'} sex"] = 1
    if facts.number and not (other.has_given_pronouns and other.sex == Gender.NEUTER):
        unlike = other.numbers[
            Number.PLURAL if facts.number == Number.SINGULAR else Number.SINGULAR
        ]
        found[f"{form}: other number{', of people' * is_person}"] = unlike / other.numbers.total()
    if facts.is_pronoun:
        has_pronouns = other.forms.total() > other.forms["name"] + other.forms["noun"]
        found[f"{form}: has {'the same' if other.forms[form] else 'others'}"] = has_pronouns
        found[f"{form}: is a person"] = is_person
        found[f"{form}: has a name"] = bool(other.names)
        found["is its verb's subject"] = _shares_subject(reading, other, facts)
    if form in ("I", "you") and (speakers := reading.text.document.speakers) and other.speaker:
        found[f"{form}: {'its' if other.speaker == speakers[mention.start] else 'a'} speaker"] = 1
    if own.names:
        found |= _relation(own.names, other.names) if other.names else {"names it": 1}
    return found


def _share(entity: Entity, types: "Counter[str] | Features") -> float:
    """The share of an entity's votes that goes to some weighted types."""
    votes = sum([weight * entity.types[name] for name, weight in types.items()])
    return votes / (entity.types.total() or 1)


def _before_verbs(reading: Reading, pronoun: Facts) -> int | None:
    """For a plain object, where the verbs that it follows begin."""
    tags, classes, start = reading.text.tags, reading.language.tags, pronoun.mention.start
    if pronoun.case != "object" or pronoun.is_possessive or tags[start - 1] not in classes.verb:
        return None
    while start and (tags[start - 1] in classes.verb or tags[start - 1] in (*classes.adverb, "MD")):
        start -= 1
    return start


def binds(reading: Reading, subject: Facts, pronoun: Facts) -> bool:
    """Whether only verbs stand between a subject and a plain object: *the locals resent them*."""
    start, end, tags = subject.mention.start, subject.mention.end, reading.text.tags
    is_governed = start > 0 and (
        tags[start - 1] == "IN" or tags[start - 1] in reading.language.tags.verb
    )
    is_subject = subject.case == "subject" if subject.is_pronoun else not is_governed
    return is_subject and _before_verbs(reading, pronoun) == end


def reports(reading: Reading, subject: Facts, pronoun: Facts) -> bool:
    """Whether a subject says the quotation that has a pronoun: *"Where is he?" asked Tom*."""
    start, end, around = subject.mention.start, subject.mention.end, reading.quotations.around
    if pronoun.form != "he" or not (span := around(pronoun.mention.start)) or around(start):
        return False
    if abs(pronoun.mention.start - start) > _NEAR_ITS_TAG:
        return False
    lower, verbs = reading.text.lower, reading.language.entity_words.speech_verbs
    if start < span[0]:
        return span[0] - end == 2 and lower[end] in verbs and lower[end + 1] in ",:"
    if subject.is_possessive or start - span[1] > 1 or lower[span[1] - 2] == ".":
        return False
    verb = end if start == span[1] else span[1]
    is_tag = reading.text.words[span[1]].islower() or lower[span[1] - 2] == ","
    return is_tag and verb < len(lower) and lower[verb] in verbs


def possesses(owner: Facts, phrase: Facts) -> bool:
    """Whether a possessive begins a longer phrase: *his son*."""
    is_first = owner.mention.start == phrase.mention.start
    return is_first and owner.is_possessive and phrase.core[1] > owner.mention.end


def are_disjoint(reading: Reading, earlier: Facts, later: Facts) -> bool:
    """Whether the way that two mentions stand to each other makes them two entities."""
    is_quoted = reports(reading, earlier, later) or reports(reading, later, earlier)
    return is_quoted or binds(reading, earlier, later) or possesses(earlier, later)


def _shares_subject(reading: Reading, entity: Entity, pronoun: Facts) -> bool:
    """Whether an entity is the subject before a second verb: *Al found Bo and thanked him*."""
    tags, start = reading.text.tags, _before_verbs(reading, pronoun)
    if not start or tags[start - 1] not in ("CC", "TO", ","):
        return False
    ends = (mention.end for mention in entity.mentions[-3:] if start - 25 < mention.end < start)
    verbs = reading.language.tags.verb
    return any(tags[end] in verbs and "." not in tags[end:start] for end in ends)


def _relation(ours: Counter[ProperName], theirs: Counter[ProperName]) -> Features:
    """How two entities' names stand to each other, and how well established both are."""
    if not ours.keys().isdisjoint(theirs):
        return {"names: same": 1}
    if any(a.is_form_of(b) or b.is_form_of(a) for a in ours for b in theirs):
        return {"names: forms of one": 1}
    one, other, how = _usual(ours), _usual(theirs), "unlike"
    if not set(one.parts).isdisjoint(other.parts):
        how = "a word in common"
    elif one.has_surname != other.has_surname and len(one.parts + other.parts) == 2:
        how = "a given name and a surname"
    who = "names of people" if one.type == other.type == PERSON else "other names"
    return {f"{who}: {how}": 1, f"{who}: mentions": math.log(min(ours.total(), theirs.total(), 8))}
