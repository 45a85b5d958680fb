"""Many ranges of one array at once, such as the tokens of every mention."""

import numpy as np

from featcoref.classical.mentions.columns import Bools, Ints

# An odd constant. Arithmetic wraps at 64 bits, so it has an inverse.
STEP = 0x2545F4914F6CDD1D
INVERSE_STEP = int(np.uint64(pow(STEP, -1, 1 << 64)).astype(np.int64))


def powers(base: int, count: int) -> Ints:
    """The first powers of a base, from 1."""
    return np.append(1, np.full(count - 1, base).cumprod())


def sums_before(values: Ints | Bools) -> Ints:
    """For each position and then for the end, the sum of all earlier values."""
    return np.append(0, values.cumsum())


def range_codes(codes: Ints, starts: Ints, ends: Ints) -> Ints:
    """A 64-bit code for each ``codes[start:end]``, equal where those are, and 0 if it is empty.

    It is their polynomial in ``STEP``: a difference of running sums, divided by its lowest power.
    """
    sums = sums_before(codes * powers(STEP, len(codes) + 1)[:-1])
    return np.asarray((sums[ends] - sums[starts]) * powers(INVERSE_STEP, len(sums))[starts])


def members(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Every position in any of the ranges: which range that is, and the position."""
    sizes = ends - starts
    ranges = np.repeat(np.arange(len(sizes)), sizes)
    return ranges, np.arange(len(ranges)) + (ends - sizes.cumsum())[ranges]
