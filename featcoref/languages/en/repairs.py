"""Mending what small parsers get wrong about straight quotes, and names that are new to them."""

from dataclasses import replace

from featcoref.core.document import Document
from featcoref.languages.en.treebank import PROPER
from featcoref.languages.en.words import WordLists

_MISTAKEN = frozenset({"JJ", "NN", "RB", "UH", "FW", "VB", "VBN", "VBG"})
_ARGUMENTS = frozenset({"nsubj", "nsubj:pass", "nsubjpass"})


def repaired(lists: WordLists, document: Document) -> Document:
    """A tagged document, mended as far as its offsets and its parse allow."""
    document = _with_quotes(document) if document.offsets else document
    return _with_names(lists, document) if document.dependencies else document


def _with_quotes(document: Document) -> Document:
    """Retag straight quotes as opening or closing, by the side on which they touch a word."""
    assert document.tags and document.offsets
    tags, at = list(document.tags), [(-1, -1), *document.offsets, (-1, -1)]
    for token in [i for i, word in enumerate(document.words) if word == '"']:
        before, quote, after = at[token : token + 3]
        if (opens := quote[1] == after[0]) != (before[1] == quote[0]):
            tags[token] = "``" if opens else "''"
    return replace(document, tags=tuple(tags))


def _with_names(lists: WordLists, document: Document) -> Document:
    """Repair a name that begins a sentence, where its capital misled the parser."""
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
