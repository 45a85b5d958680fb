"""Other toolkits' JSON layouts, each turned into our own fields."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate, groupby
from operator import itemgetter
from typing import Any

from featcoref.core.document import Span
from featcoref.core.errors import short_list
from featcoref.formats.layers import Chunk
from featcoref.formats.reading import WITHOUT_CHAINS

Fields = dict[str, Any]
TOKEN_FIELDS = ("sentences", "tokens", "cased_words")
GOLD, PREDICTED = "clusters", "predicted_clusters"
# Where toolkits put chains. Those that leave "clusters" as it was put their answer in another.
_CHAIN_FIELDS = (
    GOLD,
    "gold_clusters",
    "mention_clusters",
    "coref_chains",
    "span_clusters",
    "clusters_token_offsets",
)
_ANSWER = re.compile(r"pred[a-z]*_(clusters|chains)|span_clusters|clusters_token_offsets")
_PREDICTION = re.compile(r"predict|^pred(s$|_)|^(sys|hyp|output|response)\w*(cluster|chain)", re.I)
# A key that is named for chains, with something that may be spans under it.
_CHAINS = re.compile(
    r'(?i:cluster|chain|coref)[^"]*": (\[[^]]|"\[\[|{"[^"]*": \[)|"(entity_id|entity)": \d'
)
_NO_CHAINS = re.compile("offset|sent|relation|^mentions$|head", re.IGNORECASE)
_DERIVED = re.compile("gold|key|char|word|bridg|split", re.IGNORECASE)

Chains = list[list[list[int]]]


def normalised(fields: Any, chunk: Chunk) -> Any:
    """An object in our own layout. One that is already in it is returned as it is."""
    if not isinstance(fields, dict):
        return fields
    layout, sentences = _Layout(fields, chunk), fields.get("sentences")
    if "cased_words" in fields and ("span_clusters" in fields or "sentences" not in fields):
        return layout.wl_coref()
    if sentences and _is_list_of(sentences, dict):
        return layout.sentence_objects()
    if "sentences" in fields:
        return layout.preco() if layout.names.get(GOLD) == "mention_clusters" else layout.ours()
    if "tokens" in fields:
        return layout.flat_tokens()
    return layout.characters() if "text" in fields and layout.names else fields


def chain_names(fields: Fields, chunk: Chunk) -> dict[str, str]:
    """The object's own names for its gold chains and its predicted ones, if it has them."""
    if (chosen := chunk.reading.layer) not in ("", WITHOUT_CHAINS.layer):
        if chosen not in fields:
            problem = f"no field {chosen!r}; give layer= one of: {short_list(fields, 20)}"
            raise chunk.error(problem)
        return {GOLD: chosen}
    has_objects = bool(fields.get("sentences")) and _is_list_of(fields["sentences"], dict)
    fits = {"coref_chains": has_objects, "span_clusters": "cased_words" in fields}
    known = (name for name in _CHAIN_FIELDS if fits.get(name, True))
    gold = next((name for name in known if fields.get(name) is not None), None)
    answers = [name for name in fields if _ANSWER.fullmatch(name) and name != gold]
    answers = [name for name in answers if fits.get(name, True)]
    predicted = PREDICTED if PREDICTED in answers else answers[0] if len(answers) == 1 else None
    return {ours: name for ours, name in ((GOLD, gold), (PREDICTED, predicted)) if name}


def unread_chains(fields: Fields, chunk: Chunk) -> str | None:
    """A field that seems, by its name or its shape, to hold other chains than were read."""
    if chunk.reading.layer:
        return None
    names = chain_names(fields, chunk).values()
    read = [fields[name] for name in names]
    for name, value in fields.items():
        if name in names or (value and value in read) or not isinstance(value, list | dict | str):
            continue
        is_nested = not isinstance(value, str) or value.startswith("[[")
        if is_nested and _PREDICTION.search(name):
            return name
        has_shape = isinstance(value, list) and all(map(_is_chain, value)) and any(value)
        if has_shape and not _NO_CHAINS.search(name) and not (any(read) and _DERIVED.search(name)):
            return name
        if is_nested and not any(read) and _CHAINS.search(json.dumps({name: value})):
            return name
    return None


def _is_chain(value: Any) -> bool:
    return _is_list_of(value, list) and all(_is_list_of(s, int) and len(s) in (2, 3) for s in value)


def parts(line: str) -> list[str]:
    """A line for each part of an OntoNotes document, as the Hugging Face Hub has them."""
    if '"coref_spans"' in line and '"part_id"' in line:
        with suppress(ValueError, RecursionError, LookupError, TypeError):  # `parse` will say
            fields = json.loads(line)
            runs = groupby(fields["sentences"], itemgetter("part_id"))
            return [json.dumps(fields | {"sentences": list(run)}) for _, run in runs] or [line]
    return [line]


def _is_list_of(value: Any, kind: type) -> bool:
    return isinstance(value, list) and all(type(item) is kind for item in value)


def _in_part(fields: Fields, part: object) -> Fields:
    is_later = type(part) is int and part > 0
    return fields | {"doc_key": f"{fields['doc_key']}_{part}", "part": part} if is_later else fields


class _Layout:
    def __init__(self, fields: Fields, chunk: Chunk) -> None:
        self.fields, self.chunk, self.names = fields, chunk, chain_names(fields, chunk)

    def _list(self, name: str, kind: type) -> list[Any]:
        if not _is_list_of(self.fields.get(name), kind):
            wanted = {str: "strings", int: "whole numbers", list: "lists"}[kind]
            raise self.chunk.error(f'"{name}" must be a list of {wanted}; correct it')
        return list(self.fields[name])

    def _chains(self, shape: str, span_of: Callable[..., Span | None]) -> dict[str, Chains]:
        """Gold and predicted chains, with inclusive ends. A bad ``span_of`` is ``None``."""

        def spans(name: str, chain: Sequence[Any]) -> Iterator[list[int]]:
            for numbers in chain:
                has_shape = _is_list_of(numbers, int) and len(numbers) == shape.count(",") + 1
                if span := span_of(*numbers) if has_shape else None:
                    yield [span[0], span[1] - 1]
                else:
                    problem = f'{json.dumps(numbers)} in "{name}" is no span of this document'
                    self.chunk.reading.fault(
                        self.chunk.path, self.chunk.line, problem, f"write {shape}"
                    )

        given = {
            k: self._list(name, list) if self.fields[name] else [] for k, name in self.names.items()
        }
        return {k: [list(spans(self.names[k], chain)) for chain in given[k]] for k in given}

    def _ours(
        self, id_field: str, starts: Sequence[int], columns: Mapping[str, Sequence[Any]]
    ) -> Fields:
        """The fields of our own layout, from ``columns`` that have a cell for each word."""
        edges = list(zip(starts, [*starts[1:], None], strict=False))
        nested = {name: [list(cells[a:b]) for a, b in edges] for name, cells in columns.items()}
        name = self.fields.get("doc_key", self.fields.get(id_field))
        others = {key: value for key, value in self.fields.items() if not isinstance(value, list)}
        return others | {"doc_key": name} | nested

    def preco(self) -> Fields:
        """Convert PreCo's layout, in which a sentence of one space separates paragraphs."""
        rows: list[list[Any]] = [
            [] if row == [" "] else row for row in self._list("sentences", list)
        ]
        starts = [0, *accumulate(map(len, rows))]

        def span_of(sentence: int, start: int, end: int) -> Span | None:
            is_inside = 0 <= sentence < len(rows) and 0 <= start < end <= len(rows[sentence])
            return (starts[sentence] + start, starts[sentence] + end) if is_inside else None

        predicted = self.fields.get(PREDICTED)  # which a toolkit may have added in our layout
        if isinstance(predicted, list) and not re.search(r"\d, \d+, \d", json.dumps(predicted)):
            self.names.pop(PREDICTED, None)
        chains = self._chains("[sentence, start, end]", span_of)
        if PREDICTED not in chains and predicted is not None and not self.chunk.reading.layer:
            chains[PREDICTED] = predicted
        words = [word for row in rows for word in row]
        return self._ours("id", sorted(set(starts) - {len(words)}), {"sentences": words}) | chains

    def sentence_objects(self) -> Fields:
        """The Hugging Face Hub's ``conll2012_ontonotesv5``, and its ``coref-data`` corpora."""
        sentences, columns = self.fields["sentences"], defaultdict[str, list[Any]](list)
        starts, spans = [0], defaultdict[int, list[list[int]]](list)
        try:
            for number, sentence in enumerate(sentences):
                words = sentence.get("words") or [token["text"] for token in sentence["tokens"]]
                columns["sentences"] += words
                columns["speakers"] += [str(sentence.get("speaker") or "")] * len(words)
                starts.append(starts[-1] + len(words))
                for entity, *ends in sentence.get("coref_spans") or ():
                    spans[entity].append([number, *ends])
        except (KeyError, TypeError, ValueError):
            problem = 'a sentence is neither a list of words nor an object with "words"'
            raise self.chunk.error(f"{problem}; correct it") from None
        if spans and GOLD not in self.names:
            self.fields = self.fields | {"coref_spans": list(spans.values())}
            self.names[GOLD] = "coref_spans"

        def span_of(sentence: int, first: int, last: int) -> Span | None:
            if not 0 <= sentence < len(sentences):
                return None
            start, end = starts[sentence : sentence + 2]
            return (start + first, start + last + 1) if 0 <= first <= last < end - start else None

        id_field = "document_id" if "document_id" in self.fields else "id"
        fields = _in_part(self._ours(id_field, starts[:-1], columns), sentences[0].get("part_id"))
        if all(trees := [sentence.get("parse_tree") for sentence in sentences]):
            fields["trees"] = trees
        return fields | self._chains("[sentence, first, last]", span_of)

    def ours(self) -> Fields:
        """Our own layout, in which the chains may have other names."""
        if all(ours == name for ours, name in self.names.items()) and not self.chunk.reading.layer:
            return self.fields
        replaced = {PREDICTED, *self.names.values()}
        others = {name: value for name, value in self.fields.items() if name not in replaced}
        return others | {ours: self.fields[name] for ours, name in self.names.items()}

    def wl_coref(self) -> Fields:
        """wl-coref, before or after its step that adds heads."""
        words = self._list("cased_words", str)
        sizes = (len(list(run)) for _, run in groupby(self._list("sent_id", int)))
        *starts, size = accumulate(sizes, initial=0)
        if size != len(words):
            problem = '"sent_id" and "cased_words" differ in length; give one number a word'
            raise self.chunk.error(problem)
        names = {"speakers": "speaker", "pos": "pos"}
        columns = {k: self._list(name, str) for k, name in names.items() if self.fields.get(name)}
        fields = self._ours("document_id", starts, {"sentences": words, **columns})
        chains = self._chains("[start, end]", lambda a, b: (a, b) if 0 <= a < b <= size else None)
        return _in_part(fields, self.fields.get("part_id")) | chains

    def flat_tokens(self) -> Fields:
        """fastcoref's and Maverick's tokens, which have no sentences."""
        from featcoref.formats.segmenting import sentence_starts

        words = self._list("tokens", str)
        size = len(words)
        chains = self._chains(
            "[first, last]", lambda a, b: (a, b + 1) if 0 <= a <= b < size else None
        )
        spans = _spans(chains)
        columns = {"sentences": words}
        if self.fields.get("speakers"):
            columns["speakers"] = self._list("speakers", str)
        fields = self._ours("id", sentence_starts(words, [" "] * len(words), spans), columns)
        return fields | chains

    def characters(self) -> Fields:
        """fastcoref's raw text, with offsets."""
        from featcoref.formats.segmenting import Segmented

        if not isinstance(text := self.fields["text"], str):
            raise self.chunk.error('"text" must be a string; correct it')

        def extent_of(start: int, end: int) -> Span | None:
            return (
                (start, end) if 0 <= start < end <= len(text) and text[start:end].strip() else None
            )

        extents = self._chains("[start, end] in characters", extent_of)
        words = Segmented(text, _spans(extents))

        def by_words(chain: Sequence[Sequence[int]]) -> list[list[int]]:
            mentions = (words.mention([(first, last + 1)]) for first, last in chain)
            return [[mention.start, mention.end - 1] for mention in mentions if mention]

        document = words.document("")
        fields = self._ours("id", document.sentence_starts, {"sentences": document.words})
        return fields | {name: list(map(by_words, chains)) for name, chains in extents.items()}


def _spans(fields: Mapping[str, Chains]) -> list[Span]:
    return [(a, b + 1) for chains in fields.values() for chain in chains for a, b in chain]
