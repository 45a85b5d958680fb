"""Files with one character a token. Parsers know words, so those are joined, and split again."""

from dataclasses import replace
from itertools import accumulate, pairwise

from featcoref.annotate.parser import Parser
from featcoref.core.document import Dependencies, Document, NamedEntity
from featcoref.languages.language import Language


def as_words(document: Document, language: Language, parser: Parser) -> Document:
    """The document as the parser would divide it, if no token has two of the language's letters."""
    tokens = document.words
    if language.has_spaces or not all(tokens):  # an empty token could not be found again
        return document
    if any(len(language.letter.findall(token)) > 1 for token in tokens):
        return document
    words, starts = list[str](), []
    for start, end in document.sentences():
        text = "".join(tokens[start:end])
        word_edges = {first for run in parser.tokenize(text) for first, _ in run} | {0, len(text)}
        token_edges = accumulate(map(len, tokens[start:end]), initial=0)
        starts.append(len(words))
        words += [text[a:b] for a, b in pairwise(sorted(word_edges.intersection(token_edges)))]
    return Document(document.id, tuple(words), tuple(starts))


def spread(document: Document, parsed: Document, language: Language) -> Document:
    """The parse over the document's own tokens. A word's characters depend on its last."""
    if len(parsed.words) == len(document.words):
        return parsed
    assert parsed.tags and parsed.dependencies
    token_at = {end: i for i, end in enumerate(accumulate(map(len, document.words)))}
    lasts = [token_at[end] for end in accumulate(map(len, parsed.words))]
    tags, governors, relations = list[str](), list[int](), list[str]()
    arcs = parsed.dependencies
    for last, tag, governor, relation in zip(
        lasts, parsed.tags, arcs.governors, arcs.relations, strict=True
    ):
        inner = last - len(tags)
        if inner and tag in language.tags.pronoun:  # or each character would be a pronoun itself
            tag = language.native_tag("NOUN", document.words[last])
        tags += [tag] * (inner + 1)
        governors += [last] * inner + [lasts[governor] if governor >= 0 else -1]
        relations += ["goeswith"] * inner + [relation]
    edges = [0, *(last + 1 for last in lasts)]
    entities = (NamedEntity(edges[e.start], edges[e.end], e.label) for e in parsed.entities or ())
    arcs = Dependencies(tuple(governors), tuple(relations), "parsed")
    bare = Document(document.id, document.words, document.sentence_starts)
    return replace(bare, tags=tuple(tags), dependencies=arcs, entities=tuple(entities) or None)
