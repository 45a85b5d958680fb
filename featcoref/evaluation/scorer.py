"""Scoring a response against a key: pairing their documents and adding up the counts."""

import logging
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from featcoref.core.coreference import Clustering, Example, Mention
from featcoref.core.errors import FeatcorefError, InputError, short_list, unknown
from featcoref.core.keys import as_key
from featcoref.evaluation import metrics
from featcoref.evaluation.matching import Match, Side, align, heads_of
from featcoref.evaluation.words import is_unaligned, on_words_of
from featcoref.evaluation.zeros import Zeros, align_zeros

log = logging.getLogger(__name__)

Singletons = Literal["keep", "drop"]


class Score(NamedTuple):
    """One metric, in percent."""

    recall: float
    precision: float
    f1: float


@dataclass(frozen=True, slots=True, eq=False)
class Scores:
    """Every metric over a corpus: ``scores.conll``, ``scores["muc"].recall``."""

    signature: str
    documents: tuple[str, ...] = field(repr=False)
    counts: NDArray[np.float64] = field(repr=False)  # (documents, metrics.ROWS, 4)
    counts_without_singletons: NDArray[np.float64] | None = field(default=None, repr=False)
    unaligned: int = 0  # the response's mentions that begin or end inside a token of the key

    @property
    def conll(self) -> float:
        """The mean of the MUC, B³ and CEAF-e F1 values."""
        return float(metrics.f1(self.counts.sum(axis=0)))

    @property
    def conll_without_singletons(self) -> float | None:
        """The CoNLL score of the links alone, if singletons were counted."""
        counts = self.counts_without_singletons
        return None if counts is None else float(metrics.f1(counts.sum(axis=0)))

    def __getitem__(self, metric: str) -> Score:
        if metric not in metrics.METRICS:
            raise unknown("metric", metric, metrics.METRICS)
        return Score(*metrics.recall_precision_f1(self.counts.sum(axis=0), metric).tolist())

    def to_dict(self) -> dict[str, Any]:
        """What ``score --json`` prints."""
        each = {metric: self[metric]._asdict() for metric in metrics.METRICS}
        more: dict[str, Any] = {"unaligned_mentions": self.unaligned} if self.unaligned else {}
        if self.conll_without_singletons is not None:
            more["conll_without_singletons"] = self.conll_without_singletons
        return {"conll": self.conll, **each, **more, "signature": self.signature}


@dataclass(frozen=True, slots=True)
class Scoring:
    """Which mentions count, and which count as the same."""

    match: Match
    singletons: Singletons
    zeros: Zeros
    language: str

    def __post_init__(self) -> None:
        for name, kind in {"match": Match, "singletons": Singletons, "zeros": Zeros}.items():
            if getattr(self, name) not in get_args(kind):
                raise unknown(name, getattr(self, name), get_args(kind))

    def signature(self, allow_missing: bool = False) -> str:
        """All that a score depends on."""
        parts = [f"match:{self.match}", f"singletons:{self.singletons}"]
        if self.zeros != "position":
            parts.append(f"zeros:{self.zeros}")
        if allow_missing:
            parts.append("missing:allowed")
        return "|".join([*parts, "metrics:v8.01"])

    def counted(self, example: Example) -> Clustering:
        """The clusters that count."""
        return tuple(c for c in example.clusters if len(c) > (self.singletons == "drop"))

    def aligned(self, gold: Example, predicted: Example) -> dict[Mention, Mention]:
        """For each mention of the response that matches, its mention of the key."""
        key, response = ([m for c in self.counted(side) for m in c] for side in (gold, predicted))
        zeros = {}
        if self.zeros == "dependency":
            zeros = align_zeros(key, gold.document, response, predicted.document)
            taken = set(zeros.values())
            key = [m for m in key if m not in taken]
            response = [m for m in response if m not in zeros]
        if self.match == "exact":
            return zeros | {mention: mention for mention in set(key).intersection(response)}
        # One syntax finds the heads of both sides, so that equal spans have equal heads.
        parsed = gold.document if _has_syntax(gold) else predicted.document
        key_heads, heads = (heads_of(side, parsed, self.language) for side in (key, response))
        sides = Side(key, key_heads, gold.document), Side(response, heads, predicted.document)
        return zeros | align(*sides, self.match)

    def overlap(self, gold: Example, predicted: Example) -> metrics.Overlap:
        """How many mentions each cluster of a key shares with each of a response."""
        key, response = self.counted(gold), self.counted(predicted)
        if (self.match, self.zeros) == ("exact", "position"):
            return metrics.Overlap.of(key, response)
        aligned = self.aligned(gold, predicted)
        renamed: list[list[Hashable]] = [[aligned.get(m) for m in cluster] for cluster in response]
        return metrics.Overlap.of(key, renamed)

    def counts(self, pairs: Sequence[tuple[Example, Example]]) -> NDArray[np.float64]:
        """Each document's counts, shaped (documents, ``metrics.ROWS``, 4)."""
        counts = np.zeros((len(pairs), len(metrics.ROWS), 4))
        for index, (gold, predicted) in enumerate(pairs):
            counts[index] = metrics.count(self.overlap(gold, predicted))
        return counts


def score(
    key: Iterable[Example],
    response: Iterable[Example],
    *,
    match: Match = "exact",
    singletons: Singletons = "keep",
    allow_missing: bool = False,
    language: str = "en",
    zeros: Zeros = "position",
) -> Scores:
    """Score a response. Its documents must be the key's, in any order and any format.

    ``allow_missing`` does as the reference scorer does: a key document with no response is scored
    against nothing, and a response document with no key is ignored. ``language`` picks the rules
    that find heads, for partial and head match on documents that have only trees.
    ``zeros="dependency"`` first pairs zero mentions by their arcs, wherever they stand.
    """
    scoring = Scoring(match, singletons, zeros, language)
    pairs = pair_documents(as_key(key), list(response), allow_missing)
    _warn(pairs, scoring)
    sizes = {len(cluster) for pair in pairs for side in pair for cluster in side.clusters}
    has_singletons = singletons == "keep" and 1 in sizes
    mentions = (mention for _, answer in pairs for chain in answer.clusters for mention in chain)
    if unaligned := sum(map(is_unaligned, mentions)):
        log.warning("%d mentions fit no tokens of the key, and count as wrong", unaligned)
    return Scores(
        scoring.signature(allow_missing),
        tuple(gold.document.id for gold, _ in pairs),
        scoring.counts(pairs),
        replace(scoring, singletons="drop").counts(pairs) if has_singletons else None,
        unaligned,
    )


def _has_syntax(example: Example) -> bool:
    return bool(example.document.dependencies or example.document.trees)


def pair_documents(
    key: Sequence[Example], response: Sequence[Example], allow_missing: bool = False
) -> list[tuple[Example, Example]]:
    """Each key document with its response."""
    unnamed = any(e.source and not e.source.named for e in (*key, *response))
    same_ids = {e.document.id for e in key} == {e.document.id for e in response}
    if unnamed and len(key) == len(response) and not same_ids:
        pairs = list(zip(key, response, strict=True))
    else:
        pairs = _pair_by_id(key, response, allow_missing)
    sources = [e.source for _, e in pairs if e.source and e.is_as_read]
    has_predictions = any(source.is_predicted for source in sources)
    for source in sources:
        if has_predictions and not source.is_predicted and source.clusters:
            problem = "this line has only the key, where others have predictions beside it"
            raise InputError(source.path, source.line, f"{problem}; finish the run, or remove it")
        if source.unread and not source.is_predicted:  # which may be the answer, beside the key
            raise source.unread.error(source.path)
    return [(gold, on_words_of(gold, predicted)) for gold, predicted in pairs]


def _pair_by_id(
    key: Sequence[Example], response: Sequence[Example], allow_missing: bool
) -> list[tuple[Example, Example]]:
    for side in (key, response):
        copies = Counter(example.document.id for example in side)
        for example in reversed(side):
            if copies[example.document.id] > 1:
                raise FeatcorefError(f"{example.place} occurs twice; give each its own id")
    key_ids = {example.document.id for example in key}
    waiting = {example.document.id: example for example in response}
    pairs, missing = [], []
    for gold in key:
        name = gold.document.id
        # Neural toolkits write part 0 of NAME as NAME_0.
        aliases = [n for n in (f"{name}_0", name.removesuffix("_0")) if n not in key_ids]
        found = next((n for n in (name, *aliases) if n in waiting), None)
        if found is None:
            missing.append(name)
        pairs.append((gold, Example(gold.document) if found is None else waiting.pop(found)))
    if (missing or waiting) and not allow_missing:
        sides = (("only in the key", missing), ("only in the response", list(waiting)))
        problem = "; ".join(f"{where}: {short_list(ids)}" for where, ids in sides if ids)
        fix = "make the ids agree, or pass --allow-missing"
        raise FeatcorefError(
            f"the key and the response hold different documents ({problem}); {fix}"
        )
    return pairs


def _warn(pairs: Sequence[tuple[Example, Example]], scoring: Scoring) -> None:
    match, singletons = scoring.match, scoring.singletons
    key: Clustering = tuple(cluster for gold, _ in pairs for cluster in gold.clusters)
    response: Clustering = tuple(cluster for _, other in pairs for cluster in other.clusters)
    for name, clusters in (("key", key), ("response", response)):
        if not clusters:
            log.warning("the %s has no mentions, so every score is 0", name)
    in_key, in_response = (sum(len(cluster) == 1 for cluster in side) for side in (key, response))
    if singletons == "keep" and bool(in_key) != bool(in_response):
        log.warning(
            "only the %s has singletons (%d), and they count; --singletons drop ignores them",
            *("key" if in_key else "response", in_key or in_response),
        )
    if scoring.zeros == "position" and any(m.start == m.end for c in key for m in c):
        log.warning(
            "the key has zero mentions; they are matched by position, "
            "and with --zeros dependency by their dependencies, as in the CRAC tasks"
        )
    unmarked = any(m.marked_head is None for c in key + response for m in c)
    if match != "exact" and unmarked and not any(_has_syntax(e) for pair in pairs for e in pair):
        log.warning("some mentions have no head and there is no syntax: first words stand in")
    elif match != "exact" and any(_lacks_heads(gold) for gold, _ in pairs):
        others = "CorefUD's own scorer would take first words, and give another score"
        log.warning(f"the key marks no heads, so its syntax gives them; {others}")
    if any(gold.judged is not None for gold, _ in pairs):
        log.warning("the key is only partly annotated, so right links outside it count as wrong")


def _lacks_heads(key: Example) -> bool:
    mentions = (mention for cluster in key.clusters for mention in cluster)
    return any(m.marked_head is None and m.end - m.start > 1 for m in mentions)
