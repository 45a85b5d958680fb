"""Who speaks each quotation, and to whom: by its cues, its pronouns' links, and the turns."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from featcoref.core.coreference import Cluster, Mention
from featcoref.core.document import Span
from featcoref.core.linking import Evidence
from featcoref.entities.cues import Cues
from featcoref.entities.facts import Reading
from featcoref.entities.weights import Choosers, Features, Option

Party = tuple[int, str]  # a quotation's number, and "I" for its speaker or "you" for its addressee
Belief = dict[int | None, float]  # each group's probability, and that of nobody
_SWEEPS = 3  # over the quotations; all but the first know who speaks later
_LIKELY = 0.03


class Speech(NamedTuple):
    """A quotation's tokens, and a mention of its speaker or addressee."""

    span: Span
    who: Mention | None
    confidence: float


def _ties(
    reading: Reading, groups: Sequence[Cluster], evidence: Evidence
) -> dict[Party, dict[Party | int, float]]:
    """How strongly the model links each party's pronouns to other parties', and to groups."""
    number_of = {span: number for number, span in enumerate(reading.quotations.outer)}
    owner: dict[Mention, Party | int] = {m: n for n, group in enumerate(groups) for m in group}
    owner |= {m: (number_of[span], form) for m, (span, form) in reading.parties.items()}
    ties = defaultdict[Party, dict[Party | int, float]](lambda: defaultdict(float))
    for mention, options in evidence.options.items():
        for antecedent, share in options:
            ends = owner.get(mention), owner.get(antecedent)
            for one, other in (ends, ends[::-1]):
                if isinstance(one, tuple) and other is not None and other != one:
                    ties[one][other] += share
    return ties


def attribute(
    reading: Reading, groups: Sequence[Cluster], evidence: Evidence, choosers: Choosers
) -> dict[str, list[Speech]]:
    """Each quotation's speaker under "I", and under "you" the addressees of those that say that."""
    spans = reading.quotations.outer
    if not (spans and reading.language.entity_words.speech_verbs):
        return {"I": [Speech(span, None, 0.0) for span in spans], "you": []}
    cues, ties, beliefs = (
        Cues(reading, groups),
        _ties(reading, groups, evidence),
        dict[Party, Belief](),
    )
    near, said = list(map(cues.near, range(len(spans)))), set(reading.parties.values())

    def believed(party: Party) -> list[tuple[int, float]]:
        return [(g, p) for g, p in beliefs.get(party, {}).items() if g is not None and p > _LIKELY]

    def weigh(number: int, form: str) -> Belief:
        options = defaultdict[int, Features](dict, {g: dict(f) for g, f in near[number].items()})
        others = [one for way in (-1, 1) for one in cues.neighbours(number, way)]
        for name, other in others + [("here", number)] * (form == "you"):
            for group, chance in believed((other, "I")):
                options[group][f"spoke {name}"] = max(
                    chance, options[group].get(f"spoke {name}", 0)
                )
        for own in ("I", "you"):
            for tied, share in ties.get((number, own), {}).items():
                for group, chance in believed(tied) if isinstance(tied, tuple) else [(tied, 1)]:
                    name = f"its {own} is linked{' by a quotation' * isinstance(tied, tuple)}"
                    options[group][name] = min(options[group].get(name, 0) + share * chance, 1)
        listed = [Option(groups[g], own | cues.of_group(g)) for g, own in options.items()]
        choose = choosers.speakers if form == "I" else choosers.addressees
        chances = choose(Mention(*spans[number]), [*listed, Option((), cues.nobody(number))])
        return dict(zip([*options, None], chances, strict=True))

    for sweep in range(_SWEEPS):
        for number in range(len(spans))[:: -1 if sweep % 2 else 1]:
            beliefs[number, "I"] = weigh(number, "I")
    for number, span in enumerate(spans):
        if (span, "you") in said:
            beliefs[number, "you"] = weigh(number, "you")
    found: dict[str, list[Speech]] = {"I": [], "you": []}
    for (number, form), belief in sorted(beliefs.items()):
        best = max(belief, key=belief.__getitem__)
        who = None if best is None else cues.nearest(best, number)
        found[form].append(Speech(spans[number], who, belief[best]))
    return found
