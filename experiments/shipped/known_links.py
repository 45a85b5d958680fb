"""What people labelled in GAP, KnowRef and LitBank. Short texts are joined, to fill a window."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple

from copies import LISTS, OPPOSITE, as_they, swapped_word
from data import (
    PARSER,
    TAGGER,
    annotated,
    gap_documents,
    head_of,
    knowref,
    novels,
    pronoun_of,
    raw_texts,
    snippets,
    tokens_in,
)
from more_itertools import chunked

from featcoref import Document, Example, Mention

_PLAIN = {"``": '"', "''": '"', "-LRB-": "(", "-RRB-": ")"}


@dataclass(frozen=True)
class Known:
    """A mention whose entity is known. A scheme may draw its edges otherwise, around ``heads``."""

    mention: Mention
    heads: range
    entity: int  # from 1


class Partial(NamedTuple):
    """A document with some known mentions. No chain runs past one of its ``breaks``."""

    document: Document
    known: Sequence[Known] = ()
    breaks: Sequence[int] = ()  # the first words of the short texts that it was joined from


def has_dependent(document: Document, head: int, relation: str, among: range) -> bool:
    arcs = document.dependencies
    return any(arcs.governors[t] == head and arcs.relations[t] == relation for t in among)


def _known(words: Sequence[str], first: int, end: int, entity: int) -> Known:
    is_possessive = (
        tuple(words[end : end + 1]) == ("'s",) and words[first].lower() not in LISTS.pronouns
    )
    return Known(Mention(first, end + is_possessive), range(first, end), entity)


def _joined(texts: Sequence[Partial], count: int) -> list[Partial]:
    documents, knowns, breaks = [], [], []
    for group in chunked(texts, count):
        shifts = list(accumulate((len(text.document.words) for text in group), initial=0))
        words, starts, known = [], [], []
        for number, ((document, own, _), at) in enumerate(zip(group, shifts, strict=False)):
            words += document.words
            starts += [at + start for start in document.sentence_starts]
            for one in own:
                mention = Mention(at + one.mention.start, at + one.mention.end)
                heads = range(at + one.heads.start, at + one.heads.stop)
                known.append(Known(mention, heads, 3 * number + one.entity))
        documents.append(Document(group[0].document.id, tuple(words), tuple(starts)))
        knowns.append(known)
        breaks.append(shifts[1:-1])
    return list(map(Partial, PARSER.complete(documents), knowns, breaks))


def in_gap(count: int = 3) -> list[Partial]:
    """The pronoun, and the two names."""
    texts, records = [], snippets()
    for record, document in zip(records, gap_documents(records, TAGGER), strict=True):
        known = []
        for number, span in enumerate([record["pronoun"], *record["names"]], 1):
            tokens, entity = tokens_in(document, span), 1 if span.get("corefers") else number
            known.append(_known(document.words, tokens[0], tokens[-1] + 1, entity))
        texts.append(Partial(document, known))
    return _joined(texts, count)


def _roles() -> list[str]:
    """WordNet's nouns for people that name no sex, and that the raw text uses."""
    counts = Counter(
        word
        for document in raw_texts()
        for before, word, tag in zip(
            document.words, document.words[1:], document.tags[1:], strict=False
        )
        if before.lower() in ("a", "an", "the") and tag == "NN"
    )
    gendered = {*OPPOSITE, *LISTS.masculine_nouns, *LISTS.feminine_nouns}
    return sorted(
        word
        for word in counts
        if LISTS.lexicon.noun_class(word) == "person" and word not in gendered
        if not word.endswith(("man", "maid", "ess", "boy", "girl", "wife"))
    )


def in_knowref(with_roles: bool = False, seed: int = 0, count: int = 14) -> list[Partial]:
    """The pronoun, and the two names; or in their place two roles, with any gender."""
    chance, roles, texts = random.Random(seed), _roles() if with_roles else [], []
    for number, record in enumerate(knowref()):
        names = sorted(
            [record["candidate0"], record["candidate1"]], key=record["correct_candidate"].__ne__
        )
        given = record["sentence_with_pronoun"].split()
        if any(given.count(name) != 1 for name in names):
            continue
        words, places, new = [], {}, chance.sample(roles, 2) if roles else names
        for word, following in zip(given, [*given[1:], ""], strict=True):
            start = len(words)
            if word in names:
                words += ["the" if words else "The"] * with_roles + [new[names.index(word)]]
                places[start, len(words)] = 1 + names.index(word)
                if with_roles and following.istitle() and following != "I":  # a surname
                    break
            elif re.fullmatch(r"\[(s?he|hi[ms]|hers?)\]", word):
                words.append(word[1:-1])
                places[start, start + 1] = 1
            else:
                words.append(_PLAIN.get(word, word))
        else:
            (document,) = TAGGER.complete([Document(f"knowref-{number}", tuple(words), (0,))])
            draw = chance.random() if with_roles else 1
            if draw < 0.5:
                words = list(map(swapped_word, words, document.tags))
            gendered = [t for t, w in enumerate(words) if re.fullmatch("s?he|hi[ms]|her", w)]
            if len(gendered) == 1 and 0.45 < draw < 0.55:
                as_they(words, document.tags, gendered[0])
            known = [_known(words, *span, entity) for span, entity in places.items()]
            texts.append(Partial(replace(document, words=tuple(words)), known))
    chance.shuffle(texts)
    return _joined(_apart(texts, count), count)


def _apart(texts: list[Partial], count: int) -> list[Partial]:
    """The texts in an order in which no group of ``count`` has one name twice."""
    groups, waiting = [], []
    for text in texts:
        names = {text.document.words[one.heads[-1]] for one in text.known} - LISTS.pronouns.keys()
        place = next((i for i, (used, _) in enumerate(waiting) if used.isdisjoint(names)), None)
        if place is None:
            waiting.append((set(), []))
            place = -1
        waiting[place][0].update(names)
        waiting[place][1].append(text)
        if len(waiting[place][1]) == count:
            groups += waiting.pop(place)[1]
    return groups


def _in_novel(example: Example) -> Iterator[Known]:
    document = example.document
    for entity, chain in enumerate(example.clusters, 1):
        for mention in chain:
            head = head_of(document, mention)
            before = range(max(mention.start - 4, 0), head)
            is_indefinite = document.words[mention.start].lower() in ("a", "an")
            is_predicate = has_dependent(document, head, "cop", before)
            is_unlinked = is_predicate or (is_indefinite and mention != chain[0])
            if pronoun_of(document, mention) or not is_unlinked:
                yield Known(mention, range(head, head + 1), entity)


def in_litbank() -> list[Partial]:
    """Its mentions, less the predicates and later indefinites that OntoGUM does not link."""
    return [Partial(one.document, list(_in_novel(one))) for one in annotated(novels(), PARSER)]
