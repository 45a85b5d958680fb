"""Ancestors and paths for many pairs of nodes at once, in phrase or dependency trees."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from featcoref.classical.mentions.columns import MISSING, Bools, Column, Ints
from featcoref.classical.mentions.ranges import INVERSE_STEP, STEP, powers, range_codes
from featcoref.syntax.paths import local_tree

_UP, _DOWN = 0x1D8E4E27C47D124F, 0x369DEA0F31A53F85  # odd, and otherwise arbitrary


class Forest:
    """Trees given by each node's parent. Index -1 is an imaginary node above every root."""

    def __init__(self, parents: Sequence[int]) -> None:
        self.parents = np.fromiter(chain(parents, [-1]), np.int64, len(parents) + 1)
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

    def nearest(self, wanted: Bools) -> Ints:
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

    @cached_property
    def _by_parent(self) -> tuple[Ints, Ints]:
        """The nodes, with siblings together; and where each node's children begin among them."""
        order = self.parents[:-1].argsort(kind="stable")
        return order, np.bincount(self.parents[:-1] + 1, minlength=len(self.parents)).cumsum()

    @cached_property
    def _lists(self) -> tuple[list[int], ...]:
        return tuple(array.tolist() for array in self._by_parent)

    def children(self, node: int) -> list[int]:
        """A node's children, from left to right."""
        order, bounds = self._lists
        return order[bounds[node] : bounds[node + 1]]

    @property
    def child_counts(self) -> Ints:
        """How many children each node has."""
        return np.diff(self._by_parent[1])

    def edge_child(self, nodes: Ints, rightmost: bool) -> Ints:
        """The first or the last child of some nodes, or -1."""
        order, bounds = self._by_parent
        starts, ends = bounds[nodes], bounds[nodes + 1]
        return np.where(
            starts < ends, order.take(ends - 1 if rightmost else starts, mode="clip"), -1
        )

    def sibling(self, nodes: Ints, step: int) -> Ints:
        """Some nodes' nearest siblings to the left (-1) or right (1), or -1. A root has none."""
        order, parents = self._by_parent[0][::step], self.parents
        related = (parents[order[:-1]] == parents[order[1:]]) & (parents[order[1:]] >= 0)
        siblings = np.full(len(order), -1)
        siblings[order[:-1][related]] = order[1:][related]
        return np.asarray(siblings[nodes])

    def local_trees(self, names: Column, nodes: Ints) -> Column:
        """Some nodes, each with its children: ``NP→DT NN``."""
        order, bounds = self._by_parent
        below = range_codes(names.values[order], bounds[nodes], bounds[nodes + 1])

        def describe(row: int) -> str:
            node = int(nodes[row])
            return local_tree(node, self.children(node), names.show) if node >= 0 else MISSING

        return Column.described(np.where(nodes < 0, 0, below * _UP + names.values[nodes]), describe)


class Paths:
    """Codes for the names that are met on the way between two nodes of a forest.

    A chain of names is a polynomial in their depths. Subtracting the sum at its top and dividing
    by that power leaves a value that depends only on the names below.
    """

    def __init__(self, forest: Forest, names: Column) -> None:
        self.names, levels = names, int(forest.depth.max()) + 1
        self._sums = forest.sum_from_root(names.values * powers(STEP, levels)[forest.depth[:-1]])
        self._inverses = powers(INVERSE_STEP, levels)[forest.depth]

    def codes(self, source: Ints, top: Ints, target: Ints) -> Ints:
        """A code for the names between ``top`` and each end, without ``top``'s own."""
        sums, at_top = self._sums, self._sums[top]
        both = (sums[source] - at_top) * _UP + (sums[target] - at_top) * _DOWN
        return np.asarray(both * self._inverses[top])
