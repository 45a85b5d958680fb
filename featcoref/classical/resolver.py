"""What every trained classical system does with its scores: link, calibrate and explain."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise, starmap
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from featcoref import storage
from featcoref.classical import wording
from featcoref.classical.features import agreement
from featcoref.classical.learning import detection, inspection
from featcoref.classical.learning.decoding import Decode, Decoded, sigmoid, softmax
from featcoref.classical.learning.gold import Labelled
from featcoref.classical.learning.inspection import Inspection
from featcoref.classical.learning.linear import LinearModel
from featcoref.classical.learning.thresholds import Thresholds, tune
from featcoref.classical.mentions.columns import Floats, Ints
from featcoref.classical.mentions.pairs import Pairs
from featcoref.classical.system import ClassicalSystem
from featcoref.core.batches import without_collection
from featcoref.core.calibration import Calibration
from featcoref.core.coreference import Link, Mention, Resolution
from featcoref.core.document import Document
from featcoref.core.explanation import RIVALS, MentionAccount, MentionOption, Reason
from featcoref.core.linking import Evidence
from featcoref.languages.language import Kind

_GROUPS = len(Kind) + 1  # the kinds of anaphor, with first and second person apart
_THRESHOLDS = "thresholds.json"
_EXPLAINED = 500  # mentions at a time
_UNCALIBRATED = Calibration.none(_GROUPS)


@dataclass(frozen=True, slots=True)
class _Thresholds:
    log_odds: Annotated[Thresholds, Meta(min_length=len(Kind), max_length=len(Kind))]
    alone: tuple[float] = (0.0,)


def _groups(pairs: Pairs, decoded: Decoded) -> Ints:
    anaphor, person = pairs.anaphor[decoded.rows], agreement.person(pairs.mentions).values
    return np.where(person[anaphor] < 3, len(Kind), pairs.kind[anaphor])


@dataclass(frozen=True, slots=True)
class Tuning:
    """What is learnt from held-out scores: the thresholds, and the calibration of confidences."""

    thresholds: Thresholds
    calibration: Calibration = _UNCALIBRATED
    alone: float = 0.0  # the log-odds of being a mention that make an unlinked one a singleton

    @classmethod
    def fit(
        cls,
        corpus: Sequence[Labelled],
        decodings: Sequence[Decode],
        start: Thresholds,
        mention_scores: Sequence[Floats] = (),
    ) -> "Tuning":
        """Tune on each document's held-out decoding. Partly annotated ones cannot be scored."""
        whole = [index for index, document in enumerate(corpus) if document.gold.is_whole]
        golds = [corpus[index].gold for index in whole]

        def clusters(place: int, limits: Thresholds, alone: float = 0.0) -> Ints:
            linked = decodings[whole[place]](limits).clusters
            if not mention_scores:
                return linked
            is_singleton = (linked < 0) & (mention_scores[whole[place]] > alone)
            return np.where(is_singleton, np.arange(len(linked)), linked)

        found, alone = tune(clusters, golds, start), 0.0
        if mention_scores:
            (alone,) = tune(lambda place, least: clusters(place, found, *least), golds, (alone,))
        links = []
        for index in whole:
            document, decoded = corpus[index], decodings[index](found)
            right = document.labels[decoded.rows]
            links.append((_groups(document.pairs, decoded), decoded.probabilities, right))
        columns = map(np.concatenate, zip(*links, strict=True))
        return cls(found, Calibration.fit(_GROUPS, *columns), alone)

    def save(self, folder: Path) -> None:
        """Write the thresholds and the calibration."""
        storage.write_json(folder / _THRESHOLDS, _Thresholds(self.thresholds, (self.alone,)))
        storage.write_json(folder / storage.CALIBRATION, self.calibration)

    @classmethod
    def load(cls, folder: Path) -> "Tuning":
        """Read a model folder's thresholds and calibration."""
        stored = storage.read_json(folder / _THRESHOLDS, _Thresholds)
        return cls(stored.log_odds, storage.read_calibration(folder, _GROUPS), *stored.alone)


@dataclass(frozen=True)
class ScoredPairs:
    """Some documents' pairs with their scores. Trees may have corrected the ``linear`` model's."""

    pairs: Pairs
    scores: Floats
    linear: LinearModel
    mention_scores: Floats | None  # only if singletons are wanted
    corrections: Floats | None = None
    is_ranking: bool = True  # whether an anaphor's probabilities compete, or each stands alone

    @cached_property
    def probabilities(self) -> Floats:
        """Each pair's probability."""
        return softmax(self.pairs, self.scores) if self.is_ranking else sigmoid(self.scores)

    def alone(self, anaphor: int) -> float:
        """The probability that a mention has no antecedent."""
        options = self.probabilities[slice(*self.pairs.offsets[anaphor : anaphor + 2])]
        return max(1 - float(options.sum() if self.is_ranking else options.max(initial=0)), 0.0)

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


@dataclass(frozen=True)
class ClassicalResolver:
    """A trained classical system. A subclass adds its models, and the ``score`` that they give."""

    system: ClassicalSystem
    detector: LinearModel | None
    tuning: Tuning
    inspection: Inspection | None

    def score(self, pairs: Pairs) -> ScoredPairs:
        """Score the candidate pairs."""
        raise NotImplementedError

    def pairs(self, documents: Sequence[Document]) -> Pairs:
        """The candidate pairs of some documents."""
        return self.system.joined_pairs(documents)

    def detect(self, pairs: Pairs) -> Floats | None:
        """For a model with singletons, each candidate's log-odds of being a mention."""
        return self.detector.score_mentions(pairs.mentions) if self.detector else None

    def describe(self) -> dict[str, Any]:
        """Entries for the manifest: by default none, since the templates and weights are files."""
        return {}

    def save(self, folder: Path) -> None:
        """Write what every classical model has. A subclass also writes its own models."""
        self.system.save(folder)
        self.tuning.save(folder)
        if self.detector:
            self.detector.save(folder / detection.FILE)
        if self.inspection is not None:
            storage.write_json(folder / inspection.FILE, self.inspection, indent=None)

    def _predict(self, documents: Sequence[Document]) -> tuple[ScoredPairs, Decoded] | None:
        """Score and decode, unless there is no candidate."""
        if not len((pairs := self.pairs(documents)).mentions):
            return None
        scored = self.score(pairs)
        return scored, self.system.decoding(scored.pairs, scored.scores)(self.tuning.thresholds)

    def _links(self, pairs: Pairs, decoded: Decoded) -> list[Link]:
        mention, rows = cache(pairs.mentions.mention), decoded.rows
        ends = (map(mention, side[rows].tolist()) for side in (pairs.anaphor, pairs.antecedent))
        confidences = self.tuning.calibration(_groups(pairs, decoded), decoded.probabilities)
        return list(map(Link, *ends, confidences))

    def resolve(self, document: Document) -> Resolution:
        """The clusters, and the links that made them."""
        return self.resolve_all([document])[0]

    @without_collection()
    def resolve_all(self, documents: Sequence[Document]) -> list[Resolution]:
        """Resolve several documents in one table, which is much faster for short ones."""
        if (predicted := self._predict(documents)) is None:
            return [Resolution((), ())] * len(documents)
        scored, decoded = predicted
        mentions, scores = scored.pairs.mentions, scored.mention_scores
        links, singletons = [list[Link]() for _ in documents], [list[Mention]() for _ in documents]
        owners = mentions.owner[scored.pairs.anaphor[decoded.rows]].tolist()
        for owner, link in zip(owners, self._links(scored.pairs, decoded), strict=True):
            links[owner].append(link)
        for index in [] if scores is None else np.flatnonzero(scores > self.tuning.alone).tolist():
            singletons[mentions.owner[index]].append(mentions.mention(index))
        for table in (scored.pairs, mentions):
            table.cache.clear()  # the only cycles
        return list(map(Resolution.from_links, links, singletons))

    @without_collection()
    def evidence(self, documents: Sequence[Document]) -> list[Evidence]:
        """What the model believes of each document."""
        if not len((pairs := self.pairs(documents)).mentions):
            return [Evidence({})] * len(documents)
        shares, pairs = (scored := self.score(pairs)).probabilities, scored.pairs
        edges = pairs.mentions.owner[pairs.anaphor].searchsorted(np.arange(len(documents) + 1))
        columns, mention = (pairs.antecedent, pairs.anaphor, shares), cache(pairs.mentions.mention)
        rows = starmap(slice, pairwise(edges.tolist()))
        found = [Evidence.of_pairs(mention, *(one[own] for one in columns)) for own in rows]
        for table in (pairs, pairs.mentions):
            table.cache.clear()
        return found

    def explain(self, document: Document, anaphors: Sequence[Mention]) -> Iterator[MentionAccount]:
        """Each mention's link and best options. A span that is not a candidate has no options."""
        if (predicted := self._predict([document])) is None:
            yield from (
                MentionAccount(anaphor, None, (), is_candidate=False) for anaphor in anaphors
            )
            return
        scored, decoded = predicted
        pairs, mentions = scored.pairs, scored.pairs.mentions
        links = {link.anaphor: link for link in self._links(scored.pairs, decoded)}
        ranks = -scored.scores.astype(np.float64)
        ranks[decoded.rows] = -np.inf
        index_of = {mentions.mention(index): index for index in range(len(mentions))}

        def best_rows(anaphor: Mention) -> list[int]:
            index = index_of.get(anaphor)
            rows = np.arange(0) if index is None else np.arange(*pairs.offsets[index : index + 2])
            return rows[ranks[rows].argsort(kind="stable")][: RIVALS + 1].tolist()

        for start in range(0, len(anaphors), _EXPLAINED):
            shown = [(one, best_rows(one)) for one in anaphors[start : start + _EXPLAINED]]
            options = scored.options([row for _, rows in shown for row in rows])
            for anaphor, rows in shown:
                if (index := index_of.get(anaphor)) is None:
                    yield MentionAccount(anaphor, None, (), is_candidate=False)
                    continue
                signs = wording.signs_of_novelty(mentions, index, pairs.antecedent[rows].tolist())
                weighed = tuple(options[row] for row in rows)
                yield MentionAccount(
                    anaphor, links.get(anaphor), weighed, scored.alone(index), signs
                )


def load_shared(
    system: ClassicalSystem, folder: Path
) -> tuple[LinearModel | None, Tuning, Inspection | None]:
    """Read the detector, the tuning and the inspection that ``ClassicalResolver.save`` wrote."""
    detector = detection.load(system.templates, folder) if system.has_singletons else None
    return detector, Tuning.load(folder), inspection.load(folder)
