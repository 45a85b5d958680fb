"""Mending what small parsers get wrong about names that they have never seen."""

from dataclasses import replace

from featcoref.core.document import Document
from featcoref.languages.en.treebank import PROPER
from featcoref.languages.en.words import WordLists

_MISTAKEN = frozenset({"JJ", "NN", "RB", "UH", "FW", "VB", "VBN", "VBG"})
_ARGUMENTS = frozenset({"nsubj", "nsubj:pass", "nsubjpass"})


def repaired(lists: WordLists, document: Document) -> Document:
    """A sentence's capital hides a name, and a parser may then cut the name in two."""
    assert document.tags and document.dependencies
    words, tags, arcs = document.words, list(document.tags), document.dependencies
    governors, relations = list(arcs.governors), list(arcs.relations)
    firsts = set(document.sentence_starts)
    names = {w for i, w in enumerate(words) if tags[i] == "NNP" and i not in firsts}
    common = set(filter(str.islower, words))
    for first in document.sentence_starts:
        word, lower = words[first], words[first].lower()
        if tags[first] in _MISTAKEN and word.istitle() and lower not in common:
            is_new = not lists.lexicon.noun_class(lower) and tags[first] in ("JJ", "NN")
            if word in names or (is_new and relations[first] in _ARGUMENTS):
                tags[first] = "NNP"
    for token in range(len(words) - 1):
        after = token + 1
        are_names = tags[token] in PROPER and tags[after] in PROPER and after not in firsts
        are_siblings = governors[token] == governors[after] >= 0
        is_split = relations[token] in _ARGUMENTS | {"vocative"} and relations[after] in _ARGUMENTS
        if are_names and are_siblings and is_split:
            governors[token], relations[token] = after, "compound"
    arcs = replace(arcs, governors=tuple(governors), relations=tuple(relations))
    return replace(document, tags=tuple(tags), dependencies=arcs)
