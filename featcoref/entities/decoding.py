"""Chains that each hold one entity: a mention is weighed against all that is known of each."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

from featcoref.core.coreference import Link, Mention, Resolution, in_text_order, text_order
from featcoref.core.document import Span
from featcoref.core.known import Known, KnownEntity
from featcoref.core.linking import Evidence, Options
from featcoref.entities.entity import Entity, are_disjoint, fit
from featcoref.entities.facts import Facts, Reading, Types
from featcoref.entities.names import ProperName
from featcoref.entities.seeds import aliases_in, seeds
from featcoref.entities.weights import Chooser, Option
from featcoref.languages.language import Gender

_SETTLED = 0.93  # the confidence of a link that a name or a speaker makes, as measured
_HOPEFUL = 0.08  # the probability of having an antecedent, below which none is weighed
_TO_JOIN, _TO_MERGE = 0.3, 0.55  # a mention to an entity; two entities
_A_MENTION = 0.3  # the probability, in links to it and from it, that makes a name one
_OUT_OF_REACH = 0.01  # the share of a namesake that the model did not weigh

Links = dict[Mention, tuple[Mention | None, float]]  # to an antecedent, or the mention before


def resolution_of(chains: Iterable[Sequence[Mention]], links: Links) -> Resolution:
    """Some chains, with a link for each later mention: its own, if that stays inside the chain."""
    clusters, found = in_text_order(chain for chain in chains if len(chain) > 1), []
    for cluster in clusters:
        earlier = set[Mention]()
        for before, mention in pairwise(cluster):
            earlier.add(before)
            own, confidence = links.get(mention, (None, _SETTLED))
            found.append(Link(mention, own if own and own in earlier else before, confidence))
    return Resolution(clusters, tuple(sorted(found, key=lambda link: text_order(link.anaphor))))


def _past_parties(evidence: Evidence, reading: Reading) -> Options:
    """Each mention's options, with the share of a quoted *I* or *you* passed on to its own."""
    found = dict(evidence.options)
    for mention, options in evidence.options.items() if reading.parties else ():
        shares = defaultdict[Mention, float](float)
        for antecedent, share in options:
            onward = (
                found.get(antecedent, ()) if antecedent in reading.parties else [(antecedent, 1)]
            )
            for earlier, part in onward:
                shares[earlier] += share * part
        found[mention] = [pair for pair in shares.items() if pair[1] >= _OUT_OF_REACH]
    return found


def _with_numerals(options: Options, numerals: Collection[int]) -> Options:
    """The options, with a numeral that a model took for a pronoun given back to its name."""
    if not numerals:
        return options

    def whole(mention: Mention) -> Mention:
        return Mention(mention.start, mention.end + 1) if mention.end in numerals else mention

    return {
        whole(mention): [
            (whole(one), share)
            for one, share in own
            if one.start not in numerals and whole(one) != whole(mention)
        ]
        for mention, own in options.items()
        if mention.start not in numerals
    }


class Decoder:
    """Decodes one document from left to right, less the *I* and *you* of its quotations."""

    def __init__(
        self, reading: Reading, evidence: Evidence, choose: Chooser, casts: Sequence[Known]
    ) -> None:
        self._reading, self._evidence, self._choose = reading, evidence, choose
        self._links: Links = {}
        self._latest: dict[ProperName, Entity] = {}  # to bear each name
        self._options = _with_numerals(_past_parties(evidence, reading), reading.numerals)
        likely = set(reading.runs() if evidence.likely is None else evidence.likely)
        linked = defaultdict[Mention, float](float)
        for mention, options in self._options.items():
            if (total := sum([share for _, share in options])) >= _HOPEFUL:
                for one, share in ((mention, total), *options):
                    linked[one] += share
        found = aliases_in(reading, casts) if any(cast.entities for cast in casts) else ()
        spelt = {mention: known for mention, known in found if mention not in reading.parties}
        weighed = {*linked, *filter(reading.has_proper_noun, likely), *spelt} - set(reading.parties)
        reading.add((mention, self._types(mention)) for mention in sorted(weighed))
        if evidence.likely is None:
            runs = (reading.facts[mention] for mention in likely & weighed)
            likely = {
                one.mention
                for one in runs
                if reading.is_surely_mention(one.mention)
                or (one.name and any(one.name.parts[-1] in cast.by_word for cast in casts))
            }
        # Of the spans around one name or alias, only the likeliest is sure to be a mention.
        ranked = sorted(
            reading.facts.values(), key=lambda f: (linked.get(f.mention, 0), f.mention in likely)
        )
        best = {facts.core: facts for facts in ranked}
        aliases = {best.get((m.start, m.end), reading.facts[m]).mention: spelt[m] for m in spelt}
        named = {
            one.mention: one.name
            for one in best.values()
            if one.name and not reading.continues_name(one.mention.end)
            if linked.get(one.mention, 0) >= _A_MENTION or one.mention in likely
        }
        self._entity_of = seeds(reading, named, aliases, casts)
        self._believed = dict.fromkeys([*likely, *self._entity_of], _OUT_OF_REACH) | linked
        self._named = named
        self._vote_on_sexes()

    def _types(self, mention: Mention) -> Types | None:
        if (shares := self._evidence.types.get(mention)) is None:
            return None
        named = zip(self._evidence.type_names, shares.tolist(), strict=True)
        return {name: share for name, share in named if share > 0.02}

    def _vote_on_sexes(self) -> None:
        """Settle a name's sex by all the pronouns that point at it, lest the first mislead."""
        votes = defaultdict[Entity, list[float]](lambda: [0.0] * len(Gender))
        for facts in (one for one in self._reading.facts.values() if one.form == "he"):
            for antecedent, share in self._options.get(facts.mention, ()):
                if (entity := self._entity_of.get(antecedent)) and entity.names:
                    votes[entity][facts.sex] += share
        for entity, own in votes.items():
            own[entity.likely_sex] += bool(entity.likely_sex)
            is_clear = max(own) >= 2 + 2 * (sum(own) - max(own))
            if is_clear and not (entity.sex or entity.has_given_pronouns):
                entity.sex = entity.likely_sex = Gender(own.index(max(own)))

    def decode(self) -> tuple[Resolution, dict[Mention, KnownEntity]]:
        """The chains, and the known entity of those mentions that have one."""
        for facts in [one for one in self._reading.facts.values() if one.mention in self._believed]:
            is_title = not facts.name and self._reading.continues_name(facts.mention.end)
            if not is_title or facts.mention in self._entity_of:
                self._place(facts)
        entities = dict.fromkeys(entity.current for entity in self._entity_of.values())
        for entity in entities:
            entity.mentions = self._once_each(entity.mentions)
        found = resolution_of((entity.mentions for entity in entities), self._links)
        known = {m: entity.known for entity in entities if entity.known for m in entity.mentions}
        names, shares = self._evidence.type_names, self._evidence.types
        types = {m: names[int(shares[m].argmax())] for m in self._evidence.likely or ()}
        for entity in entities if names else ():
            if entity.types and (len(entity.mentions) > 1 or entity.mentions[0] in types):
                types |= dict.fromkeys(entity.mentions, entity.types.most_common(1)[0][0])
        return Resolution(found.clusters, found.links, types), known

    def _once_each(self, mentions: Sequence[Mention]) -> list[Mention]:
        """Of the spans that draw one phrase, as *Bo* and *Bo, a baker* do, only the likeliest."""
        seen, kept = set[int | Span](), []
        for mention in sorted(mentions, key=lambda one: -self._believed[one]):
            if seen.isdisjoint(marks := (mention.start, self._reading.facts[mention].core)):
                kept.append(mention)
                seen.update(marks)
        return sorted(kept)

    def _place(self, facts: Facts) -> None:
        mention = facts.mention
        if mention not in self._entity_of:
            self._entity_of.setdefault(mention, Entity()).learn(facts)
        own = self._entity_of[mention].current
        if own.mentions and own.known:
            self._links[mention] = None, 1.0
        other, antecedent, chance = self._best(facts, own)
        if other and chance >= (_TO_MERGE if own.mentions else _TO_JOIN):
            if own.mentions:
                self._links[max(own.mentions[0], other.mentions[0])] = None, chance
            else:
                self._links[mention] = antecedent, chance
            own, other = sorted((own, other), key=lambda one: -len(one.mentions))
            own.absorb(other)
        own.mentions.append(mention)
        if facts.name:
            self._latest[facts.name] = own

    def _best(self, facts: Facts, own: Entity) -> tuple[Entity | None, Mention | None, float]:
        """The likeliest other entity for a mention, its likeliest member, and its probability."""
        reading, shares, alone = self._reading, defaultdict[Entity, dict[Mention, float]](dict), 1.0
        for antecedent, share in self._options.get(facts.mention, ()):
            entity = self._entity_of.get(antecedent)
            alone -= 0 if entity and entity.current is own else share
            if entity and entity.current.mentions:
                shares[entity.current][antecedent] = share
        name = self._named.get(facts.mention)
        if name and not own.mentions and (namesake := self._latest.get(name)):
            shares[namesake.current].setdefault(namesake.current.mentions[-1], _OUT_OF_REACH)
        rivals = [one for one in shares if one is not own and not own.clashes(one)]
        latest = {one: reading.facts[one.mentions[-1]] for one in rivals}
        rivals = [one for one in rivals if not are_disjoint(reading, latest[one], facts)]
        if not rivals:
            return None, None, 0.0
        form, options = facts.form + " again" * bool(own.mentions), []
        for rival in rivals:
            mass = {f"{form}: share": math.log(sum(shares[rival].values()))}
            options.append(Option(rival.mentions, mass | fit(reading, facts, own, rival)))
        features = {f"{form}: alone": 1.0, f"{form}: alone's share": math.log(max(alone, 0.005))}
        features["dummy"] = reading.is_dummy(facts)
        features[f"{form}: a mention"] = math.log(min(self._believed[facts.mention] + 0.01, 1))
        *chances, _ = self._choose(facts.mention, [*options, Option(own.mentions, features)])
        best = rivals[chances.index(max(chances))]
        return best, max(shares[best], key=shares[best].__getitem__), max(chances)
