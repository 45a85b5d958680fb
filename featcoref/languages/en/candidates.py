"""Mentions that the Penn Treebank's flat noun phrases hide."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from featcoref.core.document import Span, Trees
from featcoref.languages.en.treebank import NOUNS, PROPER, trim
from featcoref.languages.language import Candidate, Text, word_set


@dataclass(frozen=True, slots=True)
class CandidateRules:
    """What a version of these rules can change."""

    phrases: frozenset[str]
    longest_name_part: int  # in words


CANDIDATES = {1: CandidateRules(phrases=word_set("NP NX NML NAC"), longest_name_part=2)}


def phrase_candidates(
    rules: CandidateRules, text: Text, trees: Trees, children: Sequence[Sequence[int]]
) -> dict[Span, Candidate]:
    """Noun phrases without their edge punctuation, and the conjuncts and names inside them."""
    tags, labels = text.tags, trees.labels
    found: dict[Span, Candidate] = {}
    conjuncts: list[Span] = []
    for node in [node for node, label in enumerate(labels) if label in rules.phrases]:
        start, end = trim(trees.starts[node], trees.ends[node], tags)
        if start < end and tags[start:end] != ["EX"]:
            found[start, end] = Candidate("phrase" if labels[node] == "NP" else "inner", node)
            is_flat = len(children[node]) == trees.ends[node] - trees.starts[node]
            if is_flat and "CC" in tags[start:end]:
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
    first = -1
    for token, tag in enumerate([*tags, ""]):
        if tag not in PROPER and first >= 0:
            yield first, token
            first = -1
        elif tag in PROPER and first < 0:
            first = token
