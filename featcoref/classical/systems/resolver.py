"""What every trained classical system does with its scores: link, calibrate and explain."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from featcoref import storage
from featcoref.classical.learning.calibration import Calibration
from featcoref.classical.learning.decoders import Decoded
from featcoref.classical.learning.gold import Labelled
from featcoref.classical.learning.linear import LinearModel
from featcoref.classical.learning.thresholds import Thresholds, read_thresholds, tune
from featcoref.classical.mentions.columns import Floats, Ints
from featcoref.classical.mentions.pairs import Pairs
from featcoref.core.coreference import Link, Mention, Resolution
from featcoref.core.document import Document
from featcoref.core.explanation import RIVALS, Explanation, Option, Reason
from featcoref.languages.language import Kind


@dataclass(frozen=True, slots=True)
class Tuning:
    """What is learnt from held-out scores: when to link, and how sure to be."""

    thresholds: Thresholds
    calibration: Calibration
    alone: float = 0.0  # the log-odds of being a mention that make an unlinked one a singleton

    @classmethod
    def fit(
        cls,
        corpus: Sequence[Labelled],
        decode: Callable[[int, Thresholds], Decoded],
        start: Thresholds,
        mention_scores: Sequence[Floats] = (),
    ) -> "Tuning":
        """``decode`` takes a document's index. Partly annotated documents cannot be scored."""
        whole = [index for index, document in enumerate(corpus) if document.gold.judged.all()]
        golds = [corpus[index].gold for index in whole]

        def clusters(place: int, limits: Thresholds, alone: float = 0.0) -> Ints:
            linked = decode(whole[place], limits).clusters
            if not mention_scores:
                return linked
            is_singleton = (linked < 0) & (mention_scores[whole[place]] > alone)
            return np.where(is_singleton, np.arange(len(linked)), linked)

        found, alone = tune(clusters, golds, start), 0.0
        if mention_scores:
            (alone,) = tune(lambda place, own: clusters(place, found, *own), golds, (alone,))
        calibration = Calibration.fit((corpus[index], decode(index, found)) for index in whole)
        return cls(found, calibration, alone)

    def save(self, folder: Path) -> None:
        """Write the thresholds and the calibration."""
        fields = {"log_odds": self.thresholds, "alone": [self.alone]}
        storage.write_json(folder / "thresholds.json", fields)
        self.calibration.save(folder / "calibration.json")

    @classmethod
    def load(cls, folder: Path, singletons: bool) -> "Tuning":
        """Read what ``save`` wrote."""
        sizes = {"log_odds": len(Kind)} | ({"alone": 1} if singletons else {})
        thresholds, *alone = read_thresholds(folder / "thresholds.json", sizes)
        calibration = Calibration.load(folder / "calibration.json")
        return cls(thresholds, calibration, alone[0][0] if alone else 0.0)


@dataclass(frozen=True, slots=True)
class Verdict:
    """A document's scored pairs and its links. Trees may have corrected the ``linear`` scores."""

    pairs: Pairs
    scores: Floats
    probabilities: Floats
    decoded: Decoded
    linear: LinearModel
    mention_scores: Floats | None  # only if singletons are wanted
    corrections: Floats | None = None


class ClassicalResolver:
    """A subclass gives the ``verdict``."""

    tuning: Tuning

    def verdict(self, document: Document) -> Verdict | None:
        """Score and link, or give ``None`` if there is no candidate."""
        raise NotImplementedError

    def _links(self, verdict: Verdict) -> list[Link]:
        pairs, rows = verdict.pairs, verdict.decoded.rows
        ends = (
            map(pairs.mentions.mention, side[rows].tolist())
            for side in (pairs.anaphor, pairs.antecedent)
        )
        return list(map(Link, *ends, self.tuning.calibration(pairs, verdict.decoded)))

    def resolve(self, document: Document) -> Resolution:
        """The clusters, and the links that made them."""
        verdict = self.verdict(document)
        if verdict is None:
            return Resolution((), ())
        scores = verdict.mention_scores
        likely = [] if scores is None else np.flatnonzero(scores > self.tuning.alone).tolist()
        mentions = map(verdict.pairs.mentions.mention, likely)
        return Resolution.from_links(self._links(verdict), mentions)

    def explain(self, document: Document, anaphors: Sequence[Mention]) -> list[Explanation]:
        """One for each mention. A span that is not a candidate has no options."""
        verdict = self.verdict(document)
        if verdict is None:
            return [Explanation(anaphor, None, ()) for anaphor in anaphors]
        pairs, mentions = verdict.pairs, verdict.pairs.mentions
        links = {link.anaphor: link for link in self._links(verdict)}
        ranks = -verdict.scores.astype(np.float64)
        ranks[verdict.decoded.rows] = -np.inf
        index_of = {mentions.mention(index): index for index in range(len(mentions))}
        shown = []
        for anaphor in anaphors:
            index = index_of.get(anaphor)
            own = np.arange(0) if index is None else np.arange(*pairs.offsets[index : index + 2])
            shown.append(own[ranks[own].argsort(kind="stable")][: RIVALS + 1].tolist())
        rows = [row for own in shown for row in own]
        reasons = dict(zip(rows, verdict.linear.reasons(pairs, rows), strict=True))

        def option(row: int) -> Option:
            if verdict.corrections is not None:
                correction = float(verdict.corrections[row])
                reasons[row].append(Reason("boosted trees", "their correction", correction))
            return Option(
                mentions.mention(int(pairs.antecedent[row])),
                float(verdict.probabilities[row]),
                float(verdict.scores[row]),
                tuple(sorted(reasons[row], key=lambda reason: -reason.weight)),
            )

        return [
            Explanation(anaphor, links.get(anaphor), tuple(map(option, own)))
            for anaphor, own in zip(anaphors, shown, strict=True)
        ]
