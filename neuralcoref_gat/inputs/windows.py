"""A document as the encoder's pieces, with speakers inserted, and its windows and segments."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from featcoref.core.document import Span

Ints = NDArray[np.int64]


@dataclass(frozen=True, slots=True)
class Pieces:
    """A document's subword ``ids``. Word ``w`` is ``ids[starts[w]:ends[w]]``.

    What lies between two words is a speaker or a full stop. It is read, and its output is dropped.
    """

    ids: Ints
    starts: Ints
    ends: Ints

    @classmethod
    def of(
        cls,
        words: Sequence[Sequence[int]],
        speakers: Sequence[str],
        announce: Callable[[str], Sequence[int]],
        inserted: Mapping[int, Sequence[int]] | None = None,
    ) -> "Pieces":
        """Join the words' pieces, announcing the first speaker and every change.

        Where the speaker stays the same, some pieces may be ``inserted`` before a word.
        """
        ids, starts, previous = list[int](), [], None
        for word, speaker in zip(words, speakers, strict=True):
            if speaker != previous:
                ids += announce(previous := speaker)
            elif inserted:
                ids += inserted.get(len(starts), ())
            starts.append(len(ids))
            ids += word
        first = np.array(starts, np.int64)
        return cls(
            np.array(ids, np.int64), first, first + np.array(list(map(len, words)), np.int64)
        )

    def of_words(self, first: int, last: int) -> tuple[Ints, Ints]:
        """The positions in ``ids`` of the words ``first:last``, and the word of each."""
        sizes = (self.ends - self.starts)[first:last]
        word = np.repeat(np.arange(first, last), sizes)
        inside = np.arange(len(word)) - np.repeat(sizes.cumsum() - sizes, sizes)
        return self.starts[word] + inside, word

    def segments(self, sentence_starts: Sequence[int], size: int) -> list[Span]:
        """Runs of whole sentences with at most ``size`` pieces, as spans of words.

        A longer sentence is cut between words.
        """
        edges, sentences = np.append(0, self.ends), np.append(sentence_starts, len(self.ends))
        cuts = [0]
        while cuts[-1] < len(self.ends):
            most = int(edges.searchsorted(edges[cuts[-1]] + size, "right")) - 1
            whole = int(sentences[sentences.searchsorted(most, "right") - 1])
            cuts.append(whole if whole > cuts[-1] else max(most, cuts[-1] + 1))
        return list(pairwise(cuts))


@dataclass(frozen=True, slots=True)
class Windows:
    """Window ``i`` reads ``ids[starts[i]:ends[i]]``. A piece gets its ``owner``'s vector."""

    starts: Ints
    ends: Ints
    owner: Ints

    @classmethod
    def overlapping(cls, length: int, size: int) -> "Windows":
        """A window every half size. Each owns its middle half, where the context is widest."""
        stride = size // 2
        starts = np.arange(0, max(length - size, 0) + stride, stride)
        owner = ((np.arange(length) - size // 4) // stride).clip(0, len(starts) - 1)
        return cls(starts, np.minimum(starts + size, length), owner)

    @classmethod
    def disjoint(cls, pieces: Pieces, segments: Sequence[Span]) -> "Windows":
        """A window for each segment."""
        ends = pieces.ends[[last - 1 for _, last in segments]]
        starts = np.append(0, ends[:-1])
        return cls(starts, ends, np.repeat(np.arange(len(ends)), ends - starts))
