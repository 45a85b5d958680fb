"""Mentions that the Penn Treebank's flat noun phrases hide."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from featcoref.core.document import Span, Trees
from featcoref.languages.en.treebank import NOUNS, PROPER, trim
from featcoref.languages.language import Candidate, Text, word_set


@dataclass(frozen=True, slots=True)
class CandidateRules:
    """What a version of these rules can change."""

    phrases: frozenset[str]
    longest_name_part: int  # in words


CANDIDATES = {1: CandidateRules(phrases=word_set("NP NX NML NAC"), longest_name_part=2)}


def phrase_candidates(rules: CandidateRules, text: Text, trees: Trees) -> dict[Span, Candidate]:
    """Noun phrases without their edge punctuation, and the conjuncts and names inside them."""
    tags, labels = text.tags, trees.labels
    found: dict[Span, Candidate] = {}
    conjuncts: list[Span] = []
    for node in [node for node, label in enumerate(labels) if label in rules.phrases]:
        start, end = trim(trees.starts[node], trees.ends[node], tags)
        if start < end and (inside := tags[start:end]) != ["EX"]:
            found[start, end] = Candidate("phrase" if labels[node] == "NP" else "inner", node)
            if "CC" in inside and _is_flat(trees, node):
                conjuncts += _conjuncts(tags, start, end)
    for span in conjuncts:
        found.setdefault(span, Candidate("conjunct"))
    last_words, repeats = {end - 1 for _, end in found}, Counter(text.lower)
    for start, end in _names(tags):
        if end - 1 not in last_words and tags[end : end + 1] != ["POS"]:
            found.setdefault((start, end), Candidate("name"))
        # A name inside a longer one, such as the US of "US President Obama", if it recurs.
        for split in range(start + 1, min(end, start + 1 + rules.longest_name_part)):
            if repeats[text.lower[split - 1]] > repeats[text.lower[split]]:
                found.setdefault((start, split), Candidate("name part"))
    return found


def _is_flat(trees: Trees, node: int) -> bool:
    """Whether each of a phrase's children is one word."""
    later = range(node + 1, len(trees.labels))
    below = takewhile(lambda other: trees.starts[other] < trees.ends[node], later)
    return all(trees.ends[other] - trees.starts[other] == 1 for other in below)


def _conjuncts(tags: Sequence[str], start: int, end: int) -> Iterator[Span]:
    """The parts of *salt, pepper and oil*."""
    first = start
    for token in range(start, end + 1):
        if token == end or tags[token] in (",", "CC"):
            if token > first and tags[token - 1] in NOUNS:
                yield first, token
            first = token + 1


def _names(tags: Sequence[str]) -> Iterator[Span]:
    """Each longest run of proper nouns."""
    proper = [token for token, tag in enumerate(tags) if tag in PROPER]
    starts = (token for token in proper if not token or tags[token - 1] not in PROPER)
    ends = (token + 1 for token in proper if PROPER.isdisjoint(tags[token + 1 : token + 2]))
    return zip(starts, ends, strict=True)
