"""Ancestors and paths for many pairs of nodes at once, in phrase or dependency trees."""

from collections.abc import Sequence

import numpy as np

from featcoref.classical.mentions.columns import Ints

# Odd 64-bit constants. Arithmetic wraps, so an odd number has an inverse.
_STEP, _UP, _DOWN = 0x2545F4914F6CDD1D, 0x1D8E4E27C47D124F, 0x369DEA0F31A53F85
_INVERSE_STEP = np.uint64(pow(_STEP, -1, 1 << 64)).astype(np.int64)


class Forest:
    """Trees given by each node's parent. Index -1 is an imaginary node above every root."""

    def __init__(self, parents: Sequence[int]) -> None:
        self.parents = np.array([*parents, -1], np.int64)
        self._jumps = []  # ancestors 1, 2, 4, ... steps up
        jump = self.parents
        while (jump >= 0).any():
            self._jumps.append(jump)
            jump = jump[jump]
        self.depth = self.sum_from_root(np.ones(len(parents), np.int64))

    def sum_from_root(self, values: Ints) -> Ints:
        """For each node, the sum over it and its ancestors; 0 at index -1."""
        sums = np.append(values, 0)
        for jump in self._jumps:
            sums = sums + sums[jump]
        return sums

    def nearest(self, wanted: Ints | np.ndarray) -> Ints:
        """For each node, the lowest of it and its ancestors that is wanted, or -1."""
        found = np.where(np.append(wanted, False), np.arange(len(self.parents)), -1)
        for jump in self._jumps:
            found = np.where(found >= 0, found, found[jump])
        return found

    def common_ancestor(self, a: Ints, b: Ints) -> Ints:
        """The lowest node above or at both, or -1."""
        gap = self.depth[a] - self.depth[b]
        a, b, gap = np.where(gap >= 0, a, b), np.where(gap >= 0, b, a), np.abs(gap)
        for power, jump in enumerate(self._jumps):
            a = np.where(gap >> power & 1, jump[a], a)
        for jump in reversed(self._jumps):
            above_a, above_b = jump[a], jump[b]
            apart = above_a != above_b
            a, b = np.where(apart, above_a, a), np.where(apart, above_b, b)
        return np.where(a == b, a, self.parents[a])

    def path_codes(self, names: Ints, source: Ints, top: Ints, target: Ints) -> Ints:
        """A code for the names met between ``top`` and each end, without ``top``'s own.

        A chain of names is a polynomial in their depths. Subtracting the sum at ``top`` and
        dividing by its power leaves a value that depends only on the names below it.
        """
        exponents = np.arange(self.depth.max() + 1)
        sums = self.sum_from_root(names * np.power(_STEP, exponents)[self.depth[:-1]])
        at_top = sums[top]
        both = (sums[source] - at_top) * _UP + (sums[target] - at_top) * _DOWN
        return np.asarray(both * np.power(_INVERSE_STEP, exponents)[self.depth[top]])
