"""How the words of two mentions match, and whether a mention's words recur."""

import numpy as np

from featcoref.classical.features import agreement, lexical
from featcoref.classical.features.registry import cached, mention_atom, pair_atom
from featcoref.classical.features.word_sets import SetRelation, WordSets
from featcoref.classical.mentions import columns
from featcoref.classical.mentions.candidates import Mentions
from featcoref.classical.mentions.columns import Bools, Buckets, Column, Ints, Values, codes_of
from featcoref.classical.mentions.pairs import Pairs
from featcoref.classical.mentions.ranges import sums_before
from featcoref.languages.language import Kind

_COUNTS = Buckets(0, 1, 2, 3, 5, 9)


@cached
def _is_content(m: Mentions) -> Bools:
    """Which tokens are neither determiners nor punctuation."""
    is_quote = np.isin(m.tokens.form.values, codes_of(list(m.language.quotes)))
    return ~(is_quote | m.tokens.tagged(m.language.tags.ignorable))


def _content_text(m: Mentions, words: Column, ends: Ints) -> Ints:
    """A code for each mention's words up to ``ends``, without determiners and punctuation."""
    before = sums_before(_is_content(m))
    return m.tokens.phrase_codes(
        words.take(np.flatnonzero(_is_content(m))), before[m.start], before[ends]
    )


@cached
def _loose_text(m: Mentions) -> Ints:
    return _content_text(m, m.tokens.form, m.end)


@cached
def _core_text(m: Mentions) -> Ints:
    return _content_text(m, m.tokens.lower, m.head + 1)


@cached
def _exact_text(m: Mentions) -> Ints:
    return m.tokens.phrase_codes(m.tokens.form, m.start, m.end)


@pair_atom("string")
def exact_match(p: Pairs) -> Values:
    """Whether the words are identical."""
    return p.same(_exact_text(p.mentions))


@pair_atom("string")
def loose_match(p: Pairs) -> Values:
    """Whether the words are identical without determiners, possessive markers and punctuation."""
    codes = _loose_text(p.mentions)
    return p.same(codes) & (codes != 0)[p.anaphor]


@pair_atom("string")
def head_match(p: Pairs) -> Values:
    """Whether the heads have one stem."""
    return p.same(agreement.stem(p.mentions).values)


@pair_atom("string")
def match(p: Pairs) -> Values:
    """The closest match: all words, the words up to the head, the head, initials, or a word."""
    m, levels = p.mentions, np.zeros(len(p), np.int64)
    levels[_sharing(p)] = 1
    names, initials = _initials(m)
    antecedent, anaphor = p.both(names)
    levels[(antecedent == initials[p.anaphor]) | (anaphor == initials[p.antecedent])] = 2
    rows = np.flatnonzero(head_match(p).values)
    heads = p.select(rows)
    levels[rows] = np.where(heads.same(m.lower_text), 5, 3 + heads.same(_core_text(m)))
    return Column.named(levels, ("none", "word", "initials", "head", "up to head", "all"))


@cached
def _initials(m: Mentions) -> tuple[Ints, Ints]:
    """Codes of each name and of its initials, which never match where there are none."""
    names, initials = np.full(len(m), -1), np.full(len(m), -2)
    for index in np.flatnonzero(m.kind == Kind.NAME).tolist():
        name, letters = m.language.alias_keys(m.text.words[m.start[index] : m.head[index] + 1], "")
        names[index], initials[index] = (
            columns.code_of(name),
            columns.code_of(letters) if letters else -2,
        )
    return names, initials


@pair_atom("string")
def alias(p: Pairs) -> Values:
    """Whether two entities of one type share a surname, or are a name and its initials."""
    types = lexical.entity_type(p.mentions)
    result = np.zeros(len(p), np.bool_)
    for row in np.flatnonzero(
        p.same(types.values) & (types.values != columns.code_of(columns.MISSING))[p.anaphor]
    ):
        label, m = types.show(p.anaphor[row]), p.mentions
        if label in ("PERSON", "ORG"):
            spans = m.spans[p.antecedent[row]], m.spans[p.anaphor[row]]
            a, b = (m.language.alias_keys(m.text.words[start:end], label) for start, end in spans)
            result[row] = bool(a[0] and b[0]) and (a[0] in b or b[0] in a)
    return result


@pair_atom("string")
def head_in_antecedent(p: Pairs) -> Values:
    """Whether the anaphor's head word is among the antecedent's words."""
    m = p.mentions
    forms = m.tokens.form.values
    places = _word_places(m)
    sought = forms[m.head[p.anaphor]] * len(forms)
    next_place = places[np.searchsorted(places, sought + m.start[p.antecedent])]
    return next_place < sought + m.end[p.antecedent]


@cached
def _word_places(m: Mentions) -> Ints:
    forms = m.tokens.form.values
    return np.append(np.sort(forms * len(forms) + np.arange(len(forms))), np.iinfo(np.int64).max)


def _word_sets(m: Mentions, tags: frozenset[str], starts: Ints, ends: Ints) -> WordSets:
    return WordSets(m.tokens.lower.values, m.tokens.tagged(tags), starts, ends)


@cached
def _content_words(m: Mentions) -> tuple[WordSets, Ints]:
    """Each mention's content words, and a 63-bit sketch of them that rules most pairs out."""
    tags = m.language.tags.content
    bits = np.append(m.tokens.tagged(tags) << m.tokens.lower.values % 63, 0)
    sketches = np.bitwise_or.reduceat(bits, np.stack([m.start, m.end], axis=1).ravel())[::2]
    return _word_sets(m, tags, m.start, m.end), sketches


@cached
def _sharing(p: Pairs) -> Ints:
    """The rows whose mentions have a content word in common."""
    sets, sketches = _content_words(p.mentions)
    rows = np.flatnonzero(np.bitwise_and(*p.both(sketches)))
    return rows[sets.shared(p.antecedent[rows], p.anaphor[rows]) > 0]


def _compare(p: Pairs, rows: Ints, sets: WordSets) -> Column:
    relations = np.zeros(len(p), np.int64)
    relations[rows] = sets.compared(p.antecedent[rows], p.anaphor[rows])
    return Column.enumerated(relations, SetRelation)


@cached
def _same_noun(p: Pairs) -> Ints:
    return np.flatnonzero(head_match(p).values & (p.kind[p.anaphor] <= Kind.NOMINAL))


@pair_atom("string")
def shared_words(p: Pairs) -> Values:
    """For mentions that share a content word, how the anaphor's set compares to the other's."""
    return _compare(p, _sharing(p), _content_words(p.mentions)[0])


@cached
def _premodifiers(m: Mentions) -> WordSets:
    return _word_sets(m, m.language.tags.content | m.language.tags.pronoun, m.start, m.head)


@cached
def _postmodifiers(m: Mentions) -> WordSets:
    return _word_sets(m, m.language.tags.content, m.head + 1, m.end)


@cached
def _numerals(m: Mentions) -> WordSets:
    return _word_sets(m, m.language.tags.numeral, m.start, m.end)


@pair_atom("string")
def premodifiers(p: Pairs) -> Values:
    """For nouns with one head, how the anaphor's words before it compare to the antecedent's."""
    return _compare(p, _same_noun(p), _premodifiers(p.mentions))


@pair_atom("string")
def postmodifiers(p: Pairs) -> Values:
    """For nouns with one head, how the anaphor's words after it compare to the antecedent's."""
    return _compare(p, _same_noun(p), _postmodifiers(p.mentions))


@pair_atom("string")
def numerals(p: Pairs) -> Values:
    """For nouns with one head, how the anaphor's numbers compare to the antecedent's."""
    return _compare(p, _same_noun(p), _numerals(p.mentions))


def head_codes(m: Mentions) -> Ints:
    """A code for each mention, equal for those of one document that have one stem."""
    return m.in_document(agreement.stem(m).values)


@cached
def _text_occurrences(m: Mentions) -> tuple[Ints, Ints]:
    return columns.occurrences(m.in_document(_core_text(m)))


@cached
def head_occurrences(m: Mentions) -> tuple[Ints, Ints]:
    """How many earlier, and how many later, mentions have each mention's stem."""
    return columns.occurrences(head_codes(m))


@pair_atom("string")
def head_match_rank(p: Pairs) -> Values:
    """How many steps back the antecedent is among mentions with the anaphor's head; else 0."""
    antecedent, anaphor = p.both(head_occurrences(p.mentions)[0])
    return _COUNTS(np.abs(anaphor - antecedent) * head_match(p).values)


@mention_atom("string")
def earlier_heads(m: Mentions) -> Values:
    """How many earlier mentions have this head."""
    return _COUNTS(head_occurrences(m)[0])


@mention_atom("string")
def later_heads(m: Mentions) -> Values:
    """How many later mentions have this head."""
    return _COUNTS(head_occurrences(m)[1])


@mention_atom("string")
def earlier_texts(m: Mentions) -> Values:
    """How many earlier mentions have these words, up to the head."""
    return _COUNTS(_text_occurrences(m)[0])


@mention_atom("string")
def later_texts(m: Mentions) -> Values:
    """How many later mentions have these words, up to the head."""
    return _COUNTS(_text_occurrences(m)[1])


@pair_atom("string")
def head_in_anaphor(p: Pairs) -> Values:
    """Whether the antecedent's head word is among the anaphor's words."""
    return head_in_antecedent(Pairs(p.mentions, p.anaphor, p.antecedent)).values > 0


@pair_atom("string")
def text_rank(p: Pairs) -> Values:
    """How many steps back the antecedent is among mentions with the same words up to the head."""
    antecedent, anaphor = p.both(_text_occurrences(p.mentions)[0])
    return _COUNTS(np.abs(anaphor - antecedent) * p.same(_core_text(p.mentions)))
