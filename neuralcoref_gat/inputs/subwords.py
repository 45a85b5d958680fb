"""Splitting words into an encoder's pieces."""

import re
from bisect import bisect_right
from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise
from typing import Any

from tokenizers import Tokenizer, normalizers

from neuralcoref_gat.inputs.windows import Pieces

_MARKERS = ("[unused19]", "[unused73]")
_PROBE = "She said that the old ferry had sunk"
_NO_SPACE_BEFORE = re.compile(r"[.,;:!?%)\]}”’…-]+|'(s|m|re|ve|ll|d)?|n't", re.IGNORECASE)
_NO_SPACE_AFTER = re.compile(r"[(\[{“‘$-]")


class Splitter:
    """A tokenizer, for windows of ``length`` pieces. ``unknown`` is the id of an unknown piece.

    With ``running_text``, punctuation and clitics are glued on first, as they were in pretraining.
    """

    def __init__(
        self, definition: str, unknown: int | None, length: int, running_text: bool
    ) -> None:
        self.tokenizer = Tokenizer.from_str(definition)
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        self.tokenizer.encode_special_tokens = True  # a user's "</s>" is only text
        self.unknown, self.length, self.running_text = unknown, length, running_text
        probe = self.tokenizer.encode(["a"], is_pretokenized=True)
        inside = [place for place, word in enumerate(probe.word_ids) if word is not None]
        self.before: list[int] = probe.ids[: inside[0]]
        self.after: list[int] = probe.ids[inside[-1] + 1 :]
        self.capacity = length - len(self.before) - len(self.after)
        self._markers = list(map(self.tokenizer.token_to_id, _MARKERS))

    def sees_spaces(self) -> bool:
        """Whether words given one by one get the pieces that they have in running text."""
        running = self.tokenizer.encode(_PROBE, add_special_tokens=False).ids
        later = self._encode(_PROBE.split()[1:]).ids  # a text's first word may have no space
        return bool(running[len(running) - len(later) :] == later)

    def add_spaces(self) -> None:
        """Put a space before each word, for a tokenizer that makes it part of a piece."""
        tokenizer: Any = self.tokenizer
        steps: Any = [] if tokenizer.normalizer is None else [tokenizer.normalizer]
        tokenizer.normalizer = normalizers.Sequence([*steps, normalizers.Prepend(" ")])

    def pieces(
        self, words: Sequence[str], speakers: Sequence[str] | None, stops: Collection[int] = ()
    ) -> Pieces:
        """Split each word, and insert the speakers, and a full stop before each of ``stops``."""
        valid = [word.encode(errors="replace").decode() for word in words]  # no lone surrogates
        split = self._as_running_text(valid) if self.running_text else self._one_by_one(valid)
        inserted = dict.fromkeys(stops, self._encode(["a."]).ids[-1:])
        return Pieces.of(
            self._fitted(split), speakers or [""] * len(words), self._announce, inserted
        )

    def _encode(self, words: Sequence[str]) -> Any:
        return self.tokenizer.encode(list(words), is_pretokenized=True, add_special_tokens=False)

    def _one_by_one(self, words: Sequence[str]) -> list[list[int]]:
        encoding, split = self._encode(words), [list[int]() for _ in words]
        for word, piece in zip(encoding.word_ids, encoding.ids, strict=True):
            split[word].append(piece)
        return split

    def _as_running_text(self, words: Sequence[str]) -> list[list[int]]:
        """Split words as running text. A piece belongs to the word that it starts in."""
        spaced = [
            place
            for place, (before, word) in enumerate(pairwise(words), 1)
            if not (_NO_SPACE_BEFORE.fullmatch(word) or _NO_SPACE_AFTER.fullmatch(before))
        ]
        runs = list(pairwise([0, *spaced, len(words)]))
        encoding = self._encode(["".join(words[first:last]) for first, last in runs])
        starts, split = [0, *accumulate(map(len, words))], [list[int]() for _ in words]
        for run, (offset, _), piece in zip(
            encoding.word_ids, encoding.offsets, encoding.ids, strict=True
        ):
            first, last = runs[run]
            split[bisect_right(starts, starts[first] + offset, first, last) - 1].append(piece)
        for first, last in runs:
            if not all(split[first:last]):  # one piece took two words
                split[first:last] = self._one_by_one(words[first:last])
        return split

    def _fitted(self, split: Sequence[list[int]]) -> list[list[int]]:
        """Cut a word's pieces short, so that it and its speaker always fit one window."""
        most, unknown = max(self.capacity // 2 - 2, 1), self.unknown or 0
        return [pieces[:most] or [unknown] for pieces in split]

    def _announce(self, speaker: str) -> list[int]:
        name, colon = self._fitted(self._one_by_one([speaker or "-", ":"]))
        opening, closing = self._markers
        if opening is None or closing is None:
            return [*name, colon[-1]]
        return [opening, *name, closing]
