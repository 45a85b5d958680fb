"""The chance that an entity's name is right for each of its pronouns."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import mode

from featcoref.core.coreference import Link, Mention
from featcoref.entities.findings import Findings
from featcoref.entities.names import PERSON
from featcoref.entities.naming import Naming
from featcoref.entities.weights import Features, Option, log_odds
from featcoref.languages.language import Gender, Kind, Number

BY_WEAKEST_LINK = {f"{form}: weakest link": 1.0 for form in ("he", "it", "they")}


def _weakest(links: Iterable[Link], bearers: Iterable[Mention]) -> dict[Mention, float]:
    """For each mention, the weakest link on its best path to a bearer of its entity's name.

    A product would fall with every step, however sure the steps are.
    """
    neighbours = defaultdict[Mention, list[tuple[Mention, float]]](list)
    for link in links:
        neighbours[link.anaphor].append((link.antecedent, link.confidence))
        neighbours[link.antecedent].append((link.anaphor, link.confidence))
    found, waiting = dict[Mention, float](), [(-1.0, mention) for mention in sorted(bearers)]
    while waiting:
        chance, mention = heapq.heappop(waiting)
        if mention not in found:
            found[mention] = -chance
            for other, confidence in neighbours[mention]:
                heapq.heappush(waiting, (max(chance, -confidence), other))
    return found


def confidences(findings: Findings, namings: Sequence[Naming]) -> dict[Mention, float]:
    """For each third-person pronoun whose chain has a name or a noun."""
    reading, resolution, found = findings.reading, findings.resolution, {}
    own = {link.anaphor: link.confidence for link in resolution.links}
    bearers = {mention for naming in namings for mention in naming.bearers}
    weakest = _weakest(resolution.links, bearers)
    members = [[reading.facts[mention] for mention in chain] for chain in resolution.clusters]
    nouns = [sum(not one.is_pronoun for one in chain) for chain in members]
    sexes = [mode([one.sex for one in chain if one.sex] or [Gender.UNKNOWN]) for chain in members]
    # By sex: who has been mentioned, and who was last named.
    people, latest = defaultdict[Gender, set[int]](set), dict[Gender, int]()
    since_named = dict[int, float]()  # each chain's weakest link since it last bore its name
    for mention, number in sorted((m, n) for n, c in enumerate(resolution.clusters) for m in c):
        facts, naming = reading.facts[mention], namings[number]
        people[sexes[number]].add(number)
        if not facts.is_pronoun and naming.type == PERSON:
            latest[sexes[number]] = number
        so_far = min(since_named.get(number, 1), own.get(mention, 1))
        since_named[number] = 1 if mention in bearers else so_far
        if facts.form not in ("he", "it", "they") or not (phrase := naming.phrase):
            continue
        form, sex = facts.form, reading.facts[naming.bearers[0]].sex
        kind = "name" if phrase.kind == Kind.NAME else "noun"
        features: Features = {
            f"{form}: {kind}": 1,
            f"{form}: own link": log_odds(own.get(mention, 0.5)),
            f"{form}: weakest link": log_odds(weakest.get(mention, 0)),
            "weakest link since named": log_odds(so_far),
            f"{form}: person": naming.type == PERSON,
            f"{form}: plural": phrase.number == Number.PLURAL,
            f"{kind}: purity": math.log(len(naming.bearers) / max(nouns[number], 1)),
            f"{kind}: bearers": math.log(min(len(naming.bearers), 10)),
            "the first of its sex": form == "he" and people[facts.sex] == {number},
            "known": bool(naming.known),
            "same sex": bool(sex) and facts.sex == sex,
            "another was named since": form == "he" and latest.get(facts.sex, number) != number,
            "quoted": bool(reading.quotations.around(mention.start)),
            "dummy": reading.is_dummy(facts),
        }
        options = Option(naming.bearers, features), Option((), {})
        found[mention] = findings.choosers.edits(mention, options)[0]
    return found
