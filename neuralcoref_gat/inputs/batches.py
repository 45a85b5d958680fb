"""Which windows an encoder must read for some words, and how its output becomes their tokens."""

from dataclasses import dataclass
from itertools import groupby
from typing import Generic, TypeVar

import numpy as np

from featcoref.core.document import Span
from neuralcoref_gat.inputs.subwords import Splitter
from neuralcoref_gat.inputs.windows import Ints, Pieces, Windows

Array = TypeVar("Array")
_BATCH = 8  # windows


@dataclass(frozen=True, slots=True)
class Batches(Generic[Array]):
    """The encoder's input for some words, in NumPy's arrays or PyTorch's."""

    batches: tuple[Array, ...]  # each (windows, length), so none needs padding
    owned: tuple[Array, ...]  # for each batch, the positions to keep from its flattened output
    token: Array  # the token of each kept piece
    sizes: Array  # (n,) pieces in each token


def batches_of(
    splitter: Splitter,
    pieces: Pieces,
    windows: Windows,
    words: Span,
    by_word: bool,
    most: int = _BATCH,
) -> Batches[Ints]:
    """The windows that own some words, at ``most`` so many to a batch."""
    positions, word = pieces.of_words(*words)
    owner, batches, owned = windows.owner[positions], [], []
    before, after, lengths = splitter.before, splitter.after, windows.ends - windows.starts
    for _, alike in groupby(range(owner[0], owner[-1] + 1), lambda i: (lengths[i], i // most)):
        batch = list(alike)
        texts = (pieces.ids[windows.starts[i] : windows.ends[i]].tolist() for i in batch)
        batches.append(np.array([before + text + after for text in texts], np.int64))
        in_batch = (owner >= batch[0]) & (owner <= batch[-1])
        column = positions[in_batch] - windows.starts[owner[in_batch]] + len(before)
        owned.append((owner[in_batch] - batch[0]) * batches[-1].shape[1] + column)
    token = word - words[0] if by_word else np.arange(len(word))
    return Batches(tuple(batches), tuple(owned), token, np.bincount(token))
