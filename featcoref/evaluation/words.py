"""Aligning a response that tokenizes the text differently with the key's tokens."""

import html
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, filterfalse, zip_longest

from featcoref.core.coreference import Clustering, Example, Mention
from featcoref.core.errors import FeatcorefError

_BRACKETS = dict(zip("LRB RRB LSB RSB LCB RCB".split(), "()[]{}", strict=True))
_ESCAPE = re.compile(rf"-({'|'.join(_BRACKETS)})-|\\(?=[/*])|^/(?=[.?-]$)", re.IGNORECASE)
_QUOTE = re.compile("``|''|[\"“”„«»]")
_SAME = str.maketrans("‘’`–—", "'''--", "_ ")
_UNMATCHED = -1.25  # the place of an empty node that no document has


def plain(word: str) -> str:
    """A text without what toolkits change: escapes, the shape of quotes, letter case and spaces."""
    word = _ESCAPE.sub(
        lambda found: _BRACKETS.get((found[1] or "").upper(), ""), html.unescape(word)
    )
    return unicodedata.normalize("NFKD", _QUOTE.sub('"', word)).casefold().translate(_SAME).strip()


def _is_hidden(word: str) -> bool:
    """Whether a file has left its words out."""
    return word.strip("_") in ("", "-")


def _are_labels(words: Sequence[str]) -> bool:
    """Whether the words are labels such as *a1*, as in the reference scorer's examples."""
    return sum(bool(re.fullmatch(r"[a-z]\d", word)) for word in words) > len(words) / 3


def is_unaligned(mention: Mention) -> bool:
    """Whether a response's mention begins or ends inside one of the key's tokens."""
    return mention.empty_head is not None and mention.empty_head <= _UNMATCHED


def aligned_only(clusters: Clustering) -> Clustering:
    """The clusters without their unaligned mentions, which no file could hold."""
    return tuple(filter(None, (tuple(filterfalse(is_unaligned, chain)) for chain in clusters)))


def on_words_of(key: Example, response: Example) -> Example:
    """The response over the key's tokens. One for another text is refused."""
    ours, theirs = key.document.words, response.document.words
    pairs = enumerate(zip_longest(ours, theirs))
    first = next((at for at, (a, b) in pairs if a != b and not _are_alike(a, b)), None)
    if first is None or (len(ours) == len(theirs) and _are_labels(ours)):
        return response
    has_zeros = any(mention.empty_nodes for chain in response.clusters for mention in chain)
    for spelling in () if has_zeros else (str.strip, plain):
        wanted_words, given = list(map(spelling, ours)), list(map(spelling, theirs))
        if "".join(wanted_words) == "".join(given):
            return _moved(response, key, _edges(given), _edges(wanted_words))
    found, wanted = (
        repr(side[first]) if first < len(side) else "nothing" for side in (theirs, ours)
    )
    problem = f"{response.place} has {found} as word {first + 1}, where the key has {wanted}"
    if len(ours) != len(theirs):
        problem += f" (it has {len(theirs)} tokens, but the key's has {len(ours)})"
    raise FeatcorefError(f"{problem}; resolve the key's own text")


def _are_alike(first: str | None, second: str | None) -> bool:
    if first is None or second is None:
        return False
    is_hidden = _is_hidden(first) or _is_hidden(second)
    return is_hidden or plain(first).replace("--", "-") == plain(second).replace("--", "-")


def _edges(words: Sequence[str]) -> list[int]:
    return list(accumulate(map(len, words), initial=0))


def _moved(response: Example, key: Example, old: Sequence[int], new: Sequence[int]) -> Example:
    """Move a response to the key's tokens. ``old`` and ``new`` are the two sides' offsets."""
    edges, clusters, unaligned = set(new), [], 0
    for cluster in response.clusters:
        clusters.append(moved := list[Mention]())
        for mention in cluster:
            extents = [(old[start], old[end]) for start, end in mention.spans]
            spans = [
                (bisect_right(new, start) - 1, bisect_left(new, end)) for start, end in extents
            ]
            tokens = sorted({token for span in spans for token in range(*span)})
            if tokens and all(edges.issuperset(extent) for extent in extents):
                head = None if mention.head is None else bisect_right(new, old[mention.head]) - 1
                moved.append(Mention.over(tokens, head))
            else:
                place, unaligned = _UNMATCHED - unaligned, unaligned + 1
                moved.append(Mention(spans[0][0], spans[-1][1], (), (place,), empty_head=place))
    document = replace(key.document, id=response.document.id)
    return replace(response, document=document, clusters=tuple(map(tuple, clusters)))
