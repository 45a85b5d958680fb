"""Systems side by side: each one's interval, and its tests against a baseline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from featcoref.evaluation import metrics, significance
from featcoref.evaluation.significance import Counts, Measure


@dataclass(frozen=True, slots=True)
class Comparison:
    """One system's score and 95% interval. The rest is against its baseline, if it has one."""

    name: str
    score: float
    interval: tuple[float, float]
    baseline: str | None = None
    difference: float | None = None
    difference_interval: tuple[float, float] | None = None
    p: float | None = None  # the permutation test
    p_holm: float | None = None
    p_t: float | None = None  # the paired t-test
    p_t_holm: float | None = None


def accuracy(counts: Counts) -> Counts:
    """Accuracy in percent, from counts shaped (..., 2): right and judged."""
    return 100 * counts[..., 0] / np.maximum(counts[..., 1], 1e-9)


def compare(
    counts: Mapping[str, Counts],
    baselines: Mapping[str, Sequence[str]],
    measure: Measure = metrics.f1,
) -> list[Comparison]:
    """Compare systems that have counts for the same documents, with Holm's correction.

    A system has a comparison for each of its baselines, or one that has none.
    """
    samples = {name: significance.resampled(system, measure) for name, system in counts.items()}
    scores, rows = {name: float(measure(one.sum(axis=0))) for name, one in counts.items()}, []

    def tested(row: Comparison, baseline: str) -> Comparison:
        system, other = counts[row.name], counts[baseline]
        judged = (system + other).reshape(len(system), -1).any(axis=1)
        return replace(
            row,
            baseline=baseline,
            difference=row.score - scores[baseline],
            difference_interval=significance.interval(samples[row.name] - samples[baseline]),
            p=significance.permutation_test(system, other, measure),
            p_t=significance.paired_t_test(measure(system[judged]), measure(other[judged])),
        )

    for name in counts:
        row = Comparison(name, scores[name], significance.interval(samples[name]))
        rows += [tested(row, other) for other in baselines.get(name, ()) if other in counts] or [
            row
        ]
    corrected = _corrected([row.p for row in rows]), _corrected([row.p_t for row in rows])
    return [replace(row, p_holm=p, p_t_holm=t) for row, p, t in zip(rows, *corrected, strict=True)]


def _corrected(values: Sequence[float | None]) -> list[float | None]:
    found = iter(significance.holm([value for value in values if value is not None]))
    return [None if value is None else next(found) for value in values]
