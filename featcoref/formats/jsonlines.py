"""The jsonlines of neural coreference toolkits: one document a line, with inclusive span ends."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any

from featcoref.core.coreference import Clustering, Example, Mention, Source, Unread
from featcoref.core.document import Dependencies, Document, NamedEntity, Trees
from featcoref.formats import json_layouts, layers
from featcoref.formats.chains import Bracket, ChainReader, plain_spans
from featcoref.formats.layers import Chunk, layer
from featcoref.formats.sizes import check_tokens
from featcoref.formats.writer import Writer, Written
from featcoref.syntax.trees import TreeBuilder, TreeError, to_brackets

NAME = "jsonlines"
_FIELDS = frozenset(
    "doc_key part genre clusters predicted_clusters judged speakers pos lemmas trees heads deprels "
    "ner upos feats".split()
)
# Neural toolkits leave the gold in "clusters" and add their answer beside it.
_GOLD, _PREDICTED = json_layouts.GOLD, json_layouts.PREDICTED
_TITLE = re.compile(r"\(.*\); ?part \d+")  # a CoNLL-2012 header, as some toolkits keep it


def split(lines: Iterable[str], path: str) -> Iterator[Chunk]:
    """The documents of a file."""
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    parts = ((number, part) for number, line in filled for part in json_layouts.parts(line))
    for ordinal, (number, line) in enumerate(parts, 1):
        yield Chunk(NAME, path, number, ordinal, (line,))


def parse(chunk: Chunk) -> Example:
    """Read one document."""
    try:
        given = json.loads(chunk.lines[0])
    except (ValueError, RecursionError) as error:
        problem = f"not valid JSON ({getattr(error, 'msg', error)}); write one whole object a line"
        raise chunk.error(problem) from None
    fields = json_layouts.normalised(given, chunk)
    record = _Record(fields, chunk)
    document = record.document(layers.unnamed_id(chunk.path, chunk.number))
    is_predicted, judged = _PREDICTED in fields, record.judged()
    clusters = record.clusters(_PREDICTED if is_predicted else _GOLD, document.words)
    has_both = is_predicted and fields.get(_GOLD) is not None
    gold = record.clusters(_GOLD, document.words) if has_both else None
    if unread := json_layouts.unread_chains(given, chunk):
        fields.setdefault(unread, given[unread])  # so that a copy has it too
    if fields is not given and chunk.reading.is_only_copy:
        problem = "it would be written back in our layout, without the fields that we do not read"
        raise chunk.error(f"{problem}; write another file")
    source = Source(
        NAME,
        chunk.path,
        chunk.line,
        (_dumped(fields),) if record.is_mended or fields is not given else chunk.lines,
        clusters,
        named=record.key is not None,
        is_predicted=is_predicted,
        gold=gold,
        judged=judged,
        unread=Unread(chunk.line, f'the field "{unread}"', unread) if unread else None,
    )
    return Example(document, clusters, source, judged)


class _Record:
    """One line's fields, each checked as it is taken."""

    def __init__(self, fields: Any, chunk: Chunk) -> None:
        self.fields, self.error, self.reading = fields, chunk.error, chunk.reading
        self.path, self.line = chunk.path, chunk.line
        sentences = fields.get("sentences") if isinstance(fields, dict) else None
        if not isinstance(sentences, list) or not all(isinstance(s, list) for s in sentences):
            raise self.error('expected {"sentences": [["A", "word", ...], ...]}; add that field')
        for name in fields:
            if name.lower() in _FIELDS - fields.keys():
                raise self.error(f'"{name}" would be ignored; write it as "{name.lower()}"')
        self.key, self.is_mended = fields.get("doc_key"), False
        self.lengths = [len(sentence) for sentence in sentences]
        self.size = sum(self.lengths)
        check_tokens(self.size, self.path, self.line)

    def items(self, name: str) -> list[Any]:
        value = self.fields.get(name) or []
        if not isinstance(value, list):
            raise self.error(f'"{name}" is not a list; make it one, or remove it')
        return value

    def column(self, name: str, kind: type = str) -> list[Any]:
        """A field shaped like ``sentences``, flattened."""
        rows = self.items(name)
        if rows and [len(row) if isinstance(row, list) else -1 for row in rows] != self.lengths:
            raise self.error(f'"{name}" is not shaped like "sentences"; give one entry a word')
        cells = [cell for row in rows for cell in row]
        for cell in cells:
            if type(cell) is not kind:
                wanted = "strings" if kind is str else "whole numbers"
                raise self.error(f'"{name}" holds {json.dumps(cell)}; it must hold only {wanted}')
        if kind is str and not _is_unicode("".join(cells)):
            raise self.error(f'"{name}" holds half of a surrogate pair; repair the text')
        return cells

    def fault(self, name: str, span: Any) -> tuple[str, str] | None:
        """The problem with a span, and its fix."""
        if not (isinstance(span, list) and len(span) >= 2 and {*map(type, span[:2])} == {int}):
            return f'"{name}" holds {json.dumps(span)}', "a span is [first, last]"
        if name != "ner" and len(span) > 2 and type(span[2]) is int:
            fix = 'write [first, last] over the document, or call PreCo\'s "mention_clusters"'
            return f'"{name}" holds {json.dumps(span)}, which may begin with a sentence', fix
        if not 0 <= span[0] <= span[1] < self.size:
            problem = f'the span {span} in "{name}" is outside words 0 to {self.size - 1}'
            return problem, "count over the whole document, with inclusive ends"
        return None

    def span(self, name: str, span: Any) -> tuple[int, int]:
        if fault := self.fault(name, span):
            raise self.error("; ".join(fault))
        return span[0], span[1] + 1

    def document(self, default_id: str) -> Document:
        words = tuple(self.column("sentences"))
        layers.check_words(words, self.path, self.line)
        document_id = default_id if self.key is None else str(self.key)
        part, genre = self.fields.get("part"), self.fields.get("genre")
        if _TITLE.fullmatch(document_id):
            name, part = layers.title_parts(document_id)
            document_id = f"{name}_{part}" if part else name
        starts = [
            s for s, n in zip(accumulate([0, *self.lengths]), self.lengths, strict=False) if n
        ]
        (trees, tree_tags), upos = self.trees(), layer(self.column("upos"))
        entities = [NamedEntity(*self.span("ner", e), str(e[-1])) for e in self.items("ner")]
        return Document(
            id=document_id,
            words=words,
            sentence_starts=tuple(starts),
            tags=layer(self.column("pos")) or tree_tags or upos,
            lemmas=layer(self.column("lemmas")),
            speakers=layer(self.column("speakers")),
            trees=trees,
            dependencies=self.dependencies(),
            entities=tuple(entities) or None,
            genre=str(genre) if genre else layers.genre_of(document_id),
            part=part if type(part) is int and 0 < part < 10**9 else 0,
            upos=upos,
            feats=layer(self.column("feats")),
        )

    def trees(self) -> tuple[Trees | None, tuple[str, ...] | None]:
        brackets, builder = self.items("trees"), TreeBuilder()
        if not brackets:
            return None, None
        if len(brackets) != len(self.lengths):
            raise self.error('"trees" and "sentences" differ in length; give one tree a sentence')
        for number, (tree, length) in enumerate(zip(brackets, self.lengths, strict=True), 1):
            try:
                builder.add_brackets(str(tree), length)
            except TreeError as error:
                raise self.error(f"sentence {number}: {error}") from None
        return builder.build(), tuple(builder.tags)

    def dependencies(self) -> Dependencies | None:
        heads, relations = self.column("heads", int), self.column("deprels")
        if bool(heads) != bool(relations):
            raise self.error('"heads" and "deprels" go together; give both or neither')
        if not heads:
            return None
        governors: list[int] = []
        for length in self.lengths:
            start = len(governors)
            for head in heads[start : start + length]:
                if not 0 <= head <= length:
                    raise self.error(f'"heads" holds {head}; count from 1 in each sentence')
                governors.append(start + head - 1 if head else -1)
        return layers.checked_dependencies(governors, relations, self.path, [self.line] * self.size)

    def clusters(self, name: str, words: Sequence[str]) -> Clustering:
        if "subtoken_map" in self.fields:
            raise self.error('"subtoken_map" means spans over subwords; export words instead')
        chains = ChainReader(self.path, self.reading)
        for entity, cluster in enumerate(self.items(name)):
            for span in cluster if isinstance(cluster, list) else [cluster]:
                if fault := self.fault(name, span):
                    chains.fault([Bracket(self.line, "")], *fault)
                else:
                    chains.add(str(entity), Mention(span[0], span[1] + 1), [Bracket(self.line, "")])
        clusters = chains.finish(words)
        if chains.dropped:
            self.fields[name], self.is_mended = list(map(_inclusive, clusters)), True
        return clusters

    def judged(self) -> frozenset[Mention] | None:
        if self.fields.get("judged") is None:
            return None
        return frozenset(Mention(*self.span("judged", span)) for span in self.items("judged"))


def _inclusive(mentions: Iterable[Mention]) -> list[list[int]]:
    return [[mention.start, mention.end - 1] for mention in mentions if mention.start < mention.end]


def _is_unicode(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def _dumped(fields: object) -> str:
    text = json.dumps(fields, ensure_ascii=False)
    return text if _is_unicode(text) else json.dumps(fields)


def line(example: Example) -> str:
    """One document. If it was read from this format, it keeps its other fields."""
    source = example.source if example.source and example.source.format == NAME else None
    if source and example.is_as_read:
        return source.lines[0]
    fields = json.loads(source.lines[0]) if source else _fields(example.document)
    if source and example.clusters is source.gold:
        del fields[_PREDICTED]
    chains = [[[start, end - 1] for start, end in spans] for spans in plain_spans(example)]
    fields[_PREDICTED if _PREDICTED in fields else _GOLD] = chains
    if example.judged is not None:
        fields["judged"] = _inclusive(sorted(example.judged))
    elif _PREDICTED not in fields:  # or else it speaks of the gold, which stays
        fields.pop("judged", None)
    return _dumped(fields)


class JsonlinesWriter(Writer[Example]):
    """Writes a line for each document."""

    name = NAME

    def document(self, item: Example, written: Written) -> str:
        return line(item) + "\n"

    def failure(self, name: str | int, message: str) -> str:
        return json.dumps({"doc_key": str(name), "sentences": [], "error": message}) + "\n"


def _fields(document: Document) -> dict[str, Any]:
    def by_sentence(cells: Sequence[str] | None) -> list[list[str]] | None:
        return [[cell or "-" for cell in cells[s:e]] for s, e in sentences] if cells else None

    sentences, dependencies = list(document.sentences()), document.dependencies
    optional = {
        "part": document.part,
        "genre": document.genre,
        "speakers": by_sentence(document.speakers),
        "pos": by_sentence(document.tags),
        "upos": by_sentence(document.upos),
        "feats": by_sentence(document.feats),
        "lemmas": by_sentence(document.lemmas),
        "trees": document.trees and to_brackets(document.trees, document.words),
        "heads": dependencies
        and [[max(g - s + 1, 0) for g in dependencies.governors[s:e]] for s, e in sentences],
        "deprels": dependencies and by_sentence(dependencies.relations),
        "ner": [[e.start, e.end - 1, e.label] for e in document.entities or ()],
    }
    words = [list(document.words[start:end]) for start, end in sentences]
    present = {name: value for name, value in optional.items() if value}
    return {"doc_key": document.id, "sentences": words, **present}
