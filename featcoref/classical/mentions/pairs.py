"""Pairs of an anaphor and a possible antecedent."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from featcoref.classical.mentions.candidates import CandidateSettings, Mentions
from featcoref.classical.mentions.columns import Bools, Ints, codes_of
from featcoref.classical.mentions.ranges import members
from featcoref.languages.language import Animacy, Kind

_BLOCK = 1 << 14  # pairs whose columns fit the processor's cache together


class Pairs:
    """Rows of (``antecedent``, ``anaphor``), as indices into ``mentions``.

    An anaphor's rows are consecutive, nearest antecedent first. ``first_pass`` is each mention's
    cluster under an earlier resolver (-1 for none), which stacking reads.
    """

    def __init__(
        self, mentions: Mentions, antecedent: Ints, anaphor: Ints, first_pass: Ints | None = None
    ) -> None:
        self.mentions, self.antecedent, self.anaphor = mentions, antecedent, anaphor
        self.first_pass = first_pass
        self.cache: dict[object, Any] = {}

    def __len__(self) -> int:
        return len(self.anaphor)

    def select(self, rows: Ints | Bools | slice) -> "Pairs":
        """A table of some of the pairs."""
        return Pairs(self.mentions, self.antecedent[rows], self.anaphor[rows], self.first_pass)

    def after(self, first_pass: Ints) -> "Pairs":
        """A copy of the pairs, with an earlier resolver's clusters as ``first_pass``."""
        return Pairs(self.mentions, self.antecedent, self.anaphor, first_pass)

    def blocks(self) -> Iterator["Pairs"]:
        """Copies of a few rows at a time. Their columns go with them, which bounds memory."""
        for start in range(0, len(self) or 1, _BLOCK):
            yield (block := self.select(slice(start, start + _BLOCK)))
            block.cache.clear()  # a column's `show` holds its block, and the collector is slow

    def both(self, values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """A value of mentions, for each row's antecedent and for its anaphor."""
        return values[self.antecedent], values[self.anaphor]

    def same(self, values: NDArray[Any]) -> Bools:
        """Whether the two mentions have the same value."""
        return np.asarray(values[self.antecedent] == values[self.anaphor])

    @property
    def kind(self) -> Ints:
        """Each mention's kind."""
        return self.mentions.kind

    @property
    def container(self) -> Ints:
        """Each mention's nearest container."""
        return self.mentions.container

    @cached_property
    def offsets(self) -> Ints:
        """Mention ``m`` is the anaphor of rows ``offsets[m]:offsets[m + 1]``, if in text order."""
        return np.searchsorted(self.anaphor, np.arange(len(self.mentions) + 1))

    @cached_property
    def in_one_sentence(self) -> Bools:
        """Whether the two mentions share a sentence."""
        return self.same(self.mentions.sentence)


def candidate_pairs(mentions: Mentions, settings: CandidateSettings) -> Pairs:
    """Each mention with its nearest predecessors, and with a few earlier ones that match it.

    Both are capped, so the number of pairs grows linearly with the document.
    """
    size = len(mentions)
    index = np.arange(size)
    first = np.take(mentions.document_bounds, mentions.owner)
    horizon = first
    if settings.window:
        window = np.where(mentions.kind >= Kind.PRONOUN, settings.window, settings.noun_window)
        horizon = np.maximum(first, index - window)
    anaphor, distance = members(np.ones_like(index), index - horizon + 1)
    antecedent = anaphor - distance
    if not settings.window or not settings.matches or (horizon == first).all():
        return Pairs(mentions, antecedent, anaphor)
    far = [_matches(*keys, first, horizon, settings.matches) for keys in _keys(mentions)]
    # One integer a pair, so that sorting orders by anaphor and then nearest first.
    packed = np.concatenate([anaphor * size + (size - 1 - antecedent), np.sort(np.hstack(far))])
    packed.sort(kind="stable")  # which only has to merge two runs
    anaphor, place = np.divmod(packed[np.diff(packed, prepend=-1) > 0], size)
    return Pairs(mentions, size - 1 - place, anaphor)


def _keys(mentions: Mentions) -> Iterator[tuple[Ints, Ints, Ints, Ints]]:
    """For each kind of match: who offers which key, and who seeks which."""
    index, profiles, lower = np.arange(len(mentions)), mentions.profiles, mentions.text.lower
    stems = codes_of([profile.stem for profile in profiles])
    yield index, stems, index, stems
    texts = np.unique(mentions.lower_text, return_inverse=True)[1]
    yield index, texts, index, texts
    # Every word of a name, and its initials.
    owners, words, proper = list[int](), list[str](), mentions.language.tags.proper
    for name in np.flatnonzero(mentions.kind == Kind.NAME).tolist():
        parts = range(mentions.spans[name][0], mentions.head[name] + 1)
        keys = {lower[i] for i in parts if mentions.text.tags[i] in proper}
        _, initials = mentions.language.alias_keys(
            mentions.text.words[parts.start : parts.stop], ""
        )
        words += keys | {initials.lower()} - {""}
        owners += [name] * (len(words) - len(owners))
    names = np.array(owners, np.int64), codes_of(words)
    yield *names, *names
    # Speakers' own pronouns, however long ago they last spoke.
    has_speakers = np.array([bool(part.document.speakers) for part in mentions.tokens.parts])
    if has_speakers.any():
        personal = index[
            [profile.person < 3 for profile in profiles] & has_speakers[mentions.owner]
        ]
        speakers = mentions.tokens.layer("speakers")
        said = stems[personal] ^ codes_of([speakers[i] for i in mentions.start[personal].tolist()])
        yield personal, said, personal, said
    # People, for the pronouns that may mean them.
    animate = np.array([profile.animacy == Animacy.ANIMATE for profile in profiles])
    is_pronoun = mentions.kind == Kind.PRONOUN
    people, seekers = index[animate & ~is_pronoun], index[animate & is_pronoun]
    yield people, np.zeros_like(people), seekers, np.zeros_like(seekers)


def _matches(
    offering: Ints,
    offered: Ints,
    seeking: Ints,
    sought: Ints,
    first: Ints,
    horizon: Ints,
    most: int,
) -> Ints:
    """Packed pairs of each seeker with the nearest offers of its key in ``first:horizon``."""
    if not len(offering):
        return offering
    size = len(first)
    table = np.sort(offered * size + offering)
    ends = np.searchsorted(table, sought * size + horizon[seeking])
    starts = np.searchsorted(table, sought * size + first[seeking])
    seeker, places = members(np.maximum(starts, ends - most), ends)
    return np.asarray(seeking[seeker] * size + size - 1 - table[places] % size)
