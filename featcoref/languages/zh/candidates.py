"""Noun phrases, and the names that modify a noun without a phrase of their own."""

from itertools import groupby

from featcoref.core.document import Span, Trees
from featcoref.languages.language import Candidate, Text
from featcoref.languages.zh.treebank import trim

CANDIDATES = {1: frozenset({"NP"})}  # by version, the labels of candidate phrases


def phrase_candidates(phrases: frozenset[str], text: Text, trees: Trees) -> dict[Span, Candidate]:
    """Every noun phrase without its edge punctuation, and every run of proper nouns."""
    found: dict[Span, Candidate] = {}
    for node in [node for node, label in enumerate(trees.labels) if label in phrases]:
        start, end = trim(trees.starts[node], trees.ends[node], text.tags)
        if start < end:
            found[start, end] = Candidate("phrase", node)
    roots = {trees.starts[node] for node, parent in enumerate(trees.parents) if parent < 0}
    start = 0
    for tag, run in groupby(text.tags):
        end = start + len(list(run))
        if tag == "NR" and roots.isdisjoint(range(start + 1, end)):
            found.setdefault((start, end), Candidate("name"))
        start = end
    return found
