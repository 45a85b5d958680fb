"""The sets of words in many ranges of tokens, and how two such sets compare."""

from enum import IntEnum

import numpy as np

from featcoref.classical.mentions.columns import Bools, Ints
from featcoref.classical.mentions.ranges import members, sums_before

_CODE_BITS = 32
_AT_ONCE = 1 << 20  # words that are looked up


class SetRelation(IntEnum):
    """How an anaphor's set relates to its antecedent's. 0 is for pairs not compared."""

    BOTH_NONE = 1
    SAME = 2
    FEWER = 3
    MORE = 4
    OVERLAP = 5
    DISJOINT = 6
    DROPPED = 7
    ADDED = 8


class WordSets:
    """For each range, the codes of its wanted words. An entry is a range's number and a code."""

    def __init__(self, codes: Ints, wanted: Bools, starts: Ints, ends: Ints) -> None:
        before = sums_before(wanted)
        ranges, places = members(before[starts], np.maximum(before[starts], before[ends]))
        entries = np.sort(ranges << _CODE_BITS | codes[wanted][places])
        self._entries = entries[np.diff(entries, prepend=-1) > 0]
        self._bounds = self._entries.searchsorted(np.arange(len(starts) + 1) << _CODE_BITS)
        self._sizes = np.diff(self._bounds)

    def shared(self, antecedent: Ints, anaphor: Ints) -> Ints:
        """For pairs of ranges, the number of words in both."""
        blocks, counts = int(self._sizes[anaphor].sum()) // _AT_ONCE + 1, []
        for first, second in np.array_split(np.stack([antecedent, anaphor]), blocks, axis=1):
            pairs, places = members(self._bounds[second], self._bounds[second + 1])
            sought = self._entries[places] + ((first - second) << _CODE_BITS)[pairs]
            found = self._entries.take(self._entries.searchsorted(sought), mode="clip") == sought
            counts.append(np.bincount(pairs[found], minlength=len(first)))
        return np.concatenate(counts)

    def compared(self, antecedent: Ints, anaphor: Ints) -> Ints:
        """For pairs of ranges, their ``SetRelation``."""
        shared = self.shared(antecedent, anaphor)
        earlier, later = self._sizes[antecedent], self._sizes[anaphor]
        cases = {
            SetRelation.BOTH_NONE: earlier + later == 0,
            SetRelation.DROPPED: later == 0,
            SetRelation.ADDED: earlier == 0,
            SetRelation.DISJOINT: shared == 0,
            SetRelation.SAME: (shared == earlier) & (shared == later),
            SetRelation.FEWER: shared == later,
            SetRelation.MORE: shared == earlier,
        }
        return np.select(list(cases.values()), list(cases), SetRelation.OVERLAP)
