"""What every trained classical system does with its scores: link, calibrate and explain."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from featcoref import storage
from featcoref.classical import wording
from featcoref.classical.features import agreement
from featcoref.classical.learning.decoding import Decoded
from featcoref.classical.learning.gold import Labelled
from featcoref.classical.learning.linear import LinearModel
from featcoref.classical.learning.thresholds import Thresholds, tune
from featcoref.classical.mentions.columns import Floats, Ints
from featcoref.classical.mentions.pairs import Pairs
from featcoref.core.batches import without_collection
from featcoref.core.calibration import Calibration
from featcoref.core.coreference import Link, Mention, Resolution
from featcoref.core.document import Document
from featcoref.core.explanation import RIVALS, MentionAccount, MentionOption, Reason
from featcoref.languages.language import Kind

_GROUPS = len(Kind) + 1  # the kinds of anaphor, with first and second person apart
_EXPLAINED = 500  # mentions at a time
_UNCALIBRATED = Calibration.none(_GROUPS)


def _groups(pairs: Pairs, decoded: Decoded) -> Ints:
    anaphor, person = pairs.anaphor[decoded.rows], agreement.person(pairs.mentions).values
    return np.where(person[anaphor] < 3, len(Kind), pairs.kind[anaphor])


@dataclass(frozen=True, slots=True)
class Tuning:
    """What is learnt from held-out scores: when to link, and how sure to be."""

    thresholds: Thresholds
    calibration: Calibration = _UNCALIBRATED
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
        whole = [index for index, document in enumerate(corpus) if document.gold.is_whole]
        golds = [corpus[index].gold for index in whole]

        def clusters(place: int, limits: Thresholds, alone: float = 0.0) -> Ints:
            linked = decode(whole[place], limits).clusters
            if not mention_scores:
                return linked
            is_singleton = (linked < 0) & (mention_scores[whole[place]] > alone)
            return np.where(is_singleton, np.arange(len(linked)), linked)

        found, alone = tune(clusters, golds, start), 0.0
        if mention_scores:
            (alone,) = tune(lambda place, least: clusters(place, found, *least), golds, (alone,))
        links = []
        for index in whole:
            document, decoded = corpus[index], decode(index, found)
            right = document.labels[decoded.rows]
            links.append((_groups(document.pairs, decoded), decoded.probabilities, right))
        columns = map(np.concatenate, zip(*links, strict=True))
        return cls(found, Calibration.fit(_GROUPS, *columns), alone)

    def save(self, folder: Path) -> None:
        """Write the thresholds and the calibration."""
        fields = {"log_odds": self.thresholds, "alone": [self.alone]}
        storage.write_json(folder / "thresholds.json", fields)
        storage.write_calibration(folder, self.calibration)

    @classmethod
    def load(cls, folder: Path, singletons: bool) -> "Tuning":
        """Read what ``save`` wrote."""
        sizes = {"log_odds": len(Kind)} | ({"alone": 1} if singletons else {})
        thresholds, *alone = storage.read_numbers(folder / "thresholds.json", sizes)
        return cls(
            thresholds, storage.read_calibration(folder, _GROUPS), alone[0][0] if alone else 0.0
        )


@dataclass(frozen=True, slots=True)
class Verdict:
    """Some documents' scored pairs and links. Trees may have corrected the ``linear`` scores."""

    pairs: Pairs
    scores: Floats
    probabilities: Floats
    decoded: Decoded
    linear: LinearModel
    mention_scores: Floats | None  # only if singletons are wanted
    corrections: Floats | None = None
    are_shares: bool = True  # whether an anaphor's probabilities compete, or each stands alone

    def alone(self, anaphor: int) -> float:
        """The probability that a mention has no antecedent."""
        options = self.probabilities[slice(*self.pairs.offsets[anaphor : anaphor + 2])]
        return max(1 - float(options.sum() if self.are_shares else options.max(initial=0)), 0.0)

    def options(self, rows: Sequence[int]) -> dict[int, MentionOption]:
        """Some of the pairs, each with the reasons for its score."""
        found = {}
        for row, reasons in zip(rows, self.linear.reasons(self.pairs, rows), strict=True):
            if self.corrections is not None:
                correction = float(self.corrections[row])
                reasons.append(Reason("boosted trees", "their correction", correction))
            antecedent, anaphor = int(self.pairs.antecedent[row]), int(self.pairs.anaphor[row])
            found[row] = MentionOption(
                self.pairs.mentions.mention(antecedent),
                float(self.probabilities[row]),
                float(self.scores[row]),
                tuple(sorted(reasons, key=lambda reason: -reason.weight)),
                wording.summary(self.pairs.mentions, antecedent, anaphor),
            )
        return found


class ClassicalResolver:
    """A subclass gives the ``verdict``."""

    tuning: Tuning

    def verdict(self, documents: Sequence[Document]) -> Verdict | None:
        """Score and link, or give ``None`` if there is no candidate."""
        raise NotImplementedError

    def describe(self) -> dict[str, Any]:
        """The templates and weights are files, so by default there is nothing to add."""
        return {}

    def _links(self, verdict: Verdict) -> list[Link]:
        pairs, rows = verdict.pairs, verdict.decoded.rows
        mention = cache(pairs.mentions.mention)
        ends = (map(mention, side[rows].tolist()) for side in (pairs.anaphor, pairs.antecedent))
        groups, probabilities = _groups(pairs, verdict.decoded), verdict.decoded.probabilities
        return list(map(Link, *ends, self.tuning.calibration(groups, probabilities)))

    def resolve(self, document: Document) -> Resolution:
        """The clusters, and the links that made them."""
        return self.resolve_all([document])[0]

    @without_collection()
    def resolve_all(self, documents: Sequence[Document]) -> list[Resolution]:
        """The same for each of several documents, much sooner if they are short."""
        verdict = self.verdict(documents)
        if verdict is None:
            return [Resolution((), ())] * len(documents)
        mentions, scores = verdict.pairs.mentions, verdict.mention_scores
        links, singletons = [list[Link]() for _ in documents], [list[Mention]() for _ in documents]
        owners = mentions.owner[verdict.pairs.anaphor[verdict.decoded.rows]].tolist()
        for owner, link in zip(owners, self._links(verdict), strict=True):
            links[owner].append(link)
        for index in [] if scores is None else np.flatnonzero(scores > self.tuning.alone).tolist():
            singletons[mentions.owner[index]].append(mentions.mention(index))
        for table in (verdict.pairs, mentions):
            table.cache.clear()  # the only cycles
        return list(map(Resolution.from_links, links, singletons))

    def explain(self, document: Document, anaphors: Sequence[Mention]) -> Iterator[MentionAccount]:
        """One for each mention. A span that is not a candidate has no options."""
        verdict = self.verdict([document])
        if verdict is None:
            yield from (
                MentionAccount(anaphor, None, (), is_candidate=False) for anaphor in anaphors
            )
            return
        pairs, mentions = verdict.pairs, verdict.pairs.mentions
        links = {link.anaphor: link for link in self._links(verdict)}
        ranks = -verdict.scores.astype(np.float64)
        ranks[verdict.decoded.rows] = -np.inf
        index_of = {mentions.mention(index): index for index in range(len(mentions))}

        def best_rows(anaphor: Mention) -> list[int]:
            index = index_of.get(anaphor)
            rows = np.arange(0) if index is None else np.arange(*pairs.offsets[index : index + 2])
            return rows[ranks[rows].argsort(kind="stable")][: RIVALS + 1].tolist()

        for start in range(0, len(anaphors), _EXPLAINED):
            shown = [(one, best_rows(one)) for one in anaphors[start : start + _EXPLAINED]]
            options = verdict.options([row for _, rows in shown for row in rows])
            for anaphor, rows in shown:
                if (index := index_of.get(anaphor)) is None:
                    yield MentionAccount(anaphor, None, (), is_candidate=False)
                    continue
                signs = wording.signs_of_novelty(mentions, index, pairs.antecedent[rows].tolist())
                weighed = tuple(options[row] for row in rows)
                yield MentionAccount(
                    anaphor, links.get(anaphor), weighed, verdict.alone(index), signs
                )
