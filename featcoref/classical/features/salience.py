"""How much the text is about a mention's head, and whether its words are news."""

import numpy as np

from featcoref.classical.features import agreement, lexical, strings
from featcoref.classical.features.registry import cached, mention_atom, pair_atom
from featcoref.classical.mentions.candidates import Mentions
from featcoref.classical.mentions.columns import Buckets, Column, Ints, Values, occurrences
from featcoref.classical.mentions.pairs import Pairs
from featcoref.languages.language import Kind

_COUNTS = Buckets(0, 1, 2, 3, 5)
_RANKS = Buckets(0, 1, 2, 3, 5, 10, 20)
_GAPS = Buckets(0, 1, 2, 3, 5, 9, 20)
_RECENT = 4  # sentences


@cached
def _by_head(m: Mentions) -> tuple[Ints, Ints]:
    """A key for each mention that sorts by head and then by place; and those keys, sorted."""
    heads = np.unique(strings.head_codes(m), return_inverse=True)[1]
    keys = heads * len(m) + np.arange(len(m))
    return keys, np.sort(keys)


@cached
def _words_in_document(m: Mentions) -> Ints:
    return m.tokens.lower.values + (m.tokens.owner << 32)


@cached
def _word_occurrences(m: Mentions) -> tuple[Ints, Ints]:
    return occurrences(_words_in_document(m))


def _neighbour(m: Mentions, step: int) -> Ints:
    """The nearest earlier (-1) or later (1) mention with the same head, or -1."""
    keys, ordered = _by_head(m)
    found = np.append(ordered, -len(m))[np.searchsorted(ordered, keys) + step]
    return np.where(found // len(m) == keys // len(m), found % len(m), -1)


@mention_atom("salience")
def recent_heads(m: Mentions) -> Values:
    """How many mentions have had this head, in its sentence and the four before."""
    keys, ordered = _by_head(m)
    horizon = keys - np.arange(len(m)) + np.searchsorted(m.sentence, m.sentence - _RECENT)
    return _COUNTS(np.searchsorted(ordered, keys) - np.searchsorted(ordered, horizon))


@mention_atom("salience")
def topic_rank(m: Mentions) -> Values:
    """The rank of its head among the document's nouns, by frequency; 0 if it does not recur."""
    earlier, later = strings.head_occurrences(m)
    counts = (earlier + later + 1) * (m.kind <= Kind.NOMINAL)
    keys = m.in_document(counts)
    each = np.sort(keys[earlier == 0])
    end_of_document = each.searchsorted(m.in_document(np.full(len(m), len(m) + 1)))
    commoner = end_of_document - each.searchsorted(keys, "right")
    return _RANKS((commoner + 1) * (counts > 1))


@mention_atom("salience")
def in_opening(m: Mentions) -> Values:
    """Whether its head is a word of the first sentence, which is often a title."""
    words = _words_in_document(m)
    return np.isin(words[m.head], words[m.tokens.sentence_in_document == 0])


def _gap(m: Mentions, step: int) -> Column:
    other = _neighbour(m, step)
    return _GAPS(np.where(other < 0, 0, 1 + np.abs(m.sentence[other] - m.sentence)))


@mention_atom("salience")
def previous_gap(m: Mentions) -> Values:
    """One more than the sentences since its head last headed a mention; 0 if it never did."""
    return _gap(m, -1)


@mention_atom("salience")
def next_gap(m: Mentions) -> Values:
    """One more than the sentences until its head next heads a mention; 0 if it never does."""
    return _gap(m, 1)


@mention_atom("salience")
def previous_shape(m: Mentions) -> Values:
    """The shape of the last mention with this head."""
    return agreement.shape(m).take(_neighbour(m, -1))


@mention_atom("salience")
def next_shape(m: Mentions) -> Values:
    """The shape of the next mention with this head."""
    return agreement.shape(m).take(_neighbour(m, 1))


@mention_atom("salience")
def new_words(m: Mentions) -> Values:
    """How many of its content words the document has not used before."""
    is_new = _word_occurrences(m)[0] == 0
    return _COUNTS(lexical.count_inside(m, is_new & m.tokens.tagged(m.language.tags.content)))


@mention_atom("salience")
def dropped_words(m: Mentions) -> Values:
    """How many of its content words the document never uses again."""
    is_last = _word_occurrences(m)[1] == 0
    return _COUNTS(lexical.count_inside(m, is_last & m.tokens.tagged(m.language.tags.content)))


@mention_atom("salience")
def sentence_end(m: Mentions) -> Values:
    """The mark that ends its sentence. A heading has none."""
    last = m.tokens.sentence_bounds[m.sentence + 1] - 1
    is_mark = m.tokens.tagged(m.language.tags.punctuation)[last]
    return m.tokens.lower.take(np.where(is_mark, last, -1))


@pair_atom("salience")
def heads_between(p: Pairs) -> Values:
    """How many mentions between them have the anaphor's head: for *he*, other *he* and *his*."""
    keys, ordered = _by_head(p.mentions)
    key = keys[p.anaphor]
    since = np.searchsorted(ordered, key - p.anaphor + p.antecedent, "right")
    return _COUNTS(np.abs(np.searchsorted(ordered, key) - since))
