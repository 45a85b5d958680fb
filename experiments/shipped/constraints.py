"""How often each hard rule of the entity decoder holds, over the gold pairs that it touches.

A rule that joins is judged on the links that it makes, and one that parts on every pair.

python experiments/shipped/constraints.py
"""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations, pairwise, product

from data import ENGLISH, TAGGER, annotated, novels, ontogum

from featcoref import Example, Mention
from featcoref.entities.entity import Entity, binds, possesses, reports
from featcoref.entities.facts import Reading
from featcoref.entities.seeds import seeds


def verdicts(example: Example) -> Iterator[tuple[str, bool]]:
    """Each rule that touches a pair of gold mentions, and whether it is right about them."""
    chain = {m: number for number, cluster in enumerate(example.clusters) for m in cluster}
    reading, types = Reading(ENGLISH.text_of(example.document), ENGLISH), example.types or {}
    reading.add((m, {types[m]: 1.0} if m in types else None) for m in sorted(chain))
    facts = reading.facts
    cores = {one.core: one for one in facts.values() if not reading.continues_name(one.mention.end)}
    named = {one.mention: one.name for one in cores.values() if one.name}
    entity_of, members = seeds(reading, named, {}, ()), defaultdict[Entity, list[Mention]](list)
    for mention in sorted(entity_of):
        members[entity_of[mention]].append(mention)
    for a, b in (pair for own in members.values() for pair in pairwise(own)):
        if facts[a].form == facts[b].form == "I":
            rule = "one quotation's I" if reading.quotations.around(a.start) else "a speaker's I"
        elif facts[a].form == facts[b].form:
            rule = "one name" if facts[a].name == facts[b].name else "forms of a name"
            rule += ", of a person" if facts[a].name.type == "person" else ", of anything else"
        else:
            rule = "a speaker's name and I"
        yield f"Joins {rule}", chain[a] == chain[b]
    for mention in facts.keys() - entity_of.keys():
        entity_of.setdefault(mention, Entity()).learn(facts[mention])
    for a, b in combinations((m for m in facts if facts[m].form in ("name", "noun", "he", "I")), 2):
        if entity_of[a] is not entity_of[b] and entity_of[a].clashes(entity_of[b]):
            one, other = facts[a].name, facts[b].name
            rule = " and ".join(sorted([facts[a].form, facts[b].form]))
            rule += " that begin alike" * bool(one and other and one.parts[0] == other.parts[0])
            yield f"Parts {rule}", chain[a] != chain[b]
    for a, b in pairwise(sorted(facts, key=lambda mention: mention.end)):
        if binds(reading, facts[a], facts[b]):
            yield "Parts a subject and its object", chain[a] != chain[b]
    for a, b in (pair for pair in combinations(facts, 2) if possesses(*map(facts.get, pair))):
        yield "Parts a possessive and its phrase", chain[a] != chain[b]
    for a, b in product(facts, (mention for mention in facts if facts[mention].form == "he")):
        if reports(reading, facts[a], facts[b]):
            yield "Parts a speaker and the he of their quotation", chain[a] != chain[b]


def main() -> None:
    logging.disable(logging.WARNING)
    corpora = {"OntoGUM": ontogum("train"), "LitBank": novels() + novels(held_out=True)}
    tallies = {
        name: Counter(one for example in annotated(examples, TAGGER) for one in verdicts(example))
        for name, examples in corpora.items()
    }
    tallies["both"] = sum(tallies.values(), Counter())
    for rule in sorted({rule for rule, _ in tallies["both"]}):
        counts = {n: (t[rule, True], t[rule, True] + t[rule, False]) for n, t in tallies.items()}
        print(f"{rule}:", "; ".join(f"{n} {a / b:.1%} of {b}" for n, (a, b) in counts.items() if b))


if __name__ == "__main__":
    main()
