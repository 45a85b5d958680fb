"""Intervals and paired tests. The unit is the document, and nothing is ever scored again."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.float64]  # one entry a document, along the first axis
Measure = Callable[[Counts], NDArray[np.float64]]  # from sums of counts, with any leading axes

ROUNDS = 10_000
_TIE = 1e-12


def _sums(weights: NDArray[np.generic], counts: Counts) -> Counts:
    # einsum, not BLAS, whose sums depend on its number of threads.
    return np.einsum("rd,d...->r...", weights.astype(np.float64), counts)


def resampled(counts: Counts, measure: Measure, rounds: int = ROUNDS, seed: int = 0) -> Counts:
    """The measure over bootstrap samples. One seed draws the same documents for every system."""
    size = len(counts)
    draws = np.random.default_rng(seed).multinomial(size, [1 / size] * size, rounds)
    return measure(_sums(draws, counts))


def seed_noise(
    scores: Sequence[float], random: np.random.Generator, rounds: int = ROUNDS
) -> Counts:
    """How far the mean of a few seeds' scores may be from that of all seeds, by Student's t."""
    error = np.std(scores, ddof=1) / np.sqrt(len(scores))
    return error * random.standard_t(len(scores) - 1, rounds)


def interval(samples: Counts) -> tuple[float, float]:
    """The middle 95% of some bootstrap samples."""
    low, high = np.percentile(samples, [2.5, 97.5]).tolist()
    return low, high


def permutation_test(
    first: Counts, second: Counts, measure: Measure, rounds: int = ROUNDS, seed: int = 0
) -> float:
    """Pitman's two-sided test of a difference in corpus score. Few documents are enumerated."""
    size, exact = len(first), 2 ** len(first) <= rounds
    if exact:
        swaps = np.arange(2**size)[:, None] >> np.arange(size) & 1
    else:
        swaps = np.random.default_rng(seed).integers(2, size=(rounds, size))
    moved, sums = _sums(swaps, second - first), (first.sum(axis=0), second.sum(axis=0))
    differences = np.abs(measure(sums[0] + moved) - measure(sums[1] - moved))
    extreme = int((differences >= abs(measure(sums[0]) - measure(sums[1])) - _TIE).sum())
    return extreme / len(swaps) if exact else (extreme + 1) / (rounds + 1)


def paired_t_test(first: Counts, second: Counts) -> float | None:
    """The two-sided test of the mean difference in documents' own scores, if there are two."""
    from scipy.special import stdtr

    differences = first - second
    if len(differences) < 2:
        return None
    if np.ptp(differences) <= _TIE:
        return float(abs(differences[0]) <= _TIE)
    t = differences.mean() / (differences.std(ddof=1) / np.sqrt(len(differences)))
    return float(2 * stdtr(len(differences) - 1, -abs(t)))


def holm(values: Sequence[float]) -> list[float]:
    """Holm's correction of a family of p-values, in the order given."""
    order = np.argsort(values, kind="stable")
    corrected = np.empty(len(values))
    corrected[order] = np.maximum.accumulate(np.sort(values) * np.arange(len(values), 0, -1))
    return corrected.clip(max=1).tolist()
