"""CoNLL-U with CorefUD's coreference, and with trees in ``# constituency =`` comments."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from featcoref.core.coreference import Example, Source
from featcoref.core.document import Dependencies, Document, NamedEntity, Trees
from featcoref.core.errors import InputError
from featcoref.formats.entity_attribute import FIELDS, Node, attribute_values, read_clusters
from featcoref.formats.layers import (
    BLANKS,
    Chunk,
    check_words,
    checked_dependencies,
    genre_of,
    layer,
    number_in,
    one_line,
    unnamed_id,
)
from featcoref.syntax.trees import TreeBuilder, TreeError, to_brackets

NAME = "conllu"
_NEWDOC = re.compile(r"#\s*newdoc(\b|_)", re.IGNORECASE)
_DECLARATION = re.compile(r"#\s*global\.Entity\s*=\s*(.*\S)", re.IGNORECASE)
_ROW_ID = re.compile(r"(\d{1,9})(?:([-.])(\d{1,9}))?", re.ASCII)
_FORM, _LEMMA, _UPOS, _XPOS, _HEAD, _RELATION, _MISC = 1, 2, 3, 4, 6, 7, 9
# Bridging and split antecedents name entity ids, so they go when the entities do.
_COREFERENCE = ("Entity=", "Bridge=", "SplitAnte=", "Split=")


@dataclass(slots=True)
class _Sentence:
    start: int
    comments: dict[str, tuple[str, int]] = field(default_factory=dict)  # value and line
    rows: list[list[str]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)

    def comment(self, key: str) -> str:
        return self.comments.get(key, ("", 0))[0]


def split(lines: Iterable[str], path: str) -> Iterator[Chunk]:
    """The documents of a file: one for each ``# newdoc``, or else the whole file."""
    held, first, number, comments_start, has_rows, fields = list[str](), 1, 1, 0, False, ""
    for line in lines:
        if not line.startswith("#"):
            comments_start, has_rows = len(held) + 1, has_rows or bool(line.strip())
        elif _NEWDOC.match(line):
            if has_rows and comments_start:
                done, held, comments_start = tuple(held[:comments_start]), held[comments_start:], 0
                yield Chunk(NAME, path, first, number, done, fields := _declared(done) or fields)
                first, number = first + len(done), number + 1
            has_rows = True
        held.append(line)
    yield Chunk(NAME, path, first, number, tuple(held), _declared(held) or fields)


def parse(chunk: Chunk) -> Example:
    """Read one document."""
    return _read_document(chunk.lines, chunk.path, chunk.line, chunk.number, chunk.header)


def _declared(lines: Sequence[str]) -> str:
    return next((m[1] for line in lines if line[:1] == "#" and (m := _DECLARATION.match(line))), "")


def _split(line: str, path: str, number: int) -> list[str]:
    cells = line.rstrip().split("\t")
    if len(cells) != 10:
        cells = line.split()
    if len(cells) != 10:
        problem = f"a CoNLL-U row has 10 tab-separated columns, but this has {len(cells)}"
        raise InputError(path, number, f"{problem}; write _ in empty ones")
    return cells


def _attribute(misc: str, name: str) -> str:
    if name not in misc:
        return ""
    return "".join(item[len(name) :] for item in misc.split("|") if item.startswith(name))


def _scan(lines: Sequence[str], path: str, first_line: int) -> tuple[list[_Sentence], list[Node]]:
    """A document's sentences (the last may have only comments), and its nodes."""
    sentences, nodes, size = [_Sentence(0)], [], 0
    for number, line in enumerate(lines, first_line):
        sentence = sentences[-1]
        if line.startswith("#"):
            key, _, value = line[1:].partition("=")
            sentence.comments[key.strip().lower()] = value.strip(), number
        elif not line.strip():
            if sentence.rows:
                sentences.append(_Sentence(size))
        else:
            cells = _split(line, path, number)
            row_id, wanted = _ROW_ID.fullmatch(cells[0]), len(sentence.rows) + 1
            if not row_id or (not row_id[2] and int(row_id[1]) != wanted):
                problem = f"expected word number {wanted}, not {cells[0]!r}"
                fix = "number each sentence's words from 1, with a blank line between sentences"
                raise InputError(path, number, f"{problem}; {fix}")
            entity = _attribute(cells[_MISC], "Entity=")
            if not entity and "|entity=" in f"|{cells[_MISC].lower()}":
                problem = "Entity= is empty, or is in another letter case"
                raise InputError(path, number, f"{problem}; write it as Entity=(e1)")
            if row_id[2] == ".":
                # A sentence's 0.1 comes after any empty node that ends the one before.
                offset = int(row_id[3]) / 1000 + (0 if sentence.rows else 0.5)
                nodes.append(Node(size - 1 + offset, number, entity))
            elif not row_id[2]:
                nodes.append(Node(size, number, entity))
                sentence.rows.append(cells)
                sentence.lines.append(number)
                size += 1
    return sentences, nodes


def _read_document(
    lines: Sequence[str], path: str, first_line: int, number: int, fields: str
) -> Example:
    sentences, nodes = _scan(lines, path, first_line)
    opening = sentences[0]
    sentences = [sentence for sentence in sentences if sentence.rows]
    rows = [row for sentence in sentences for row in sentence.rows]
    words = tuple(row[_FORM] for row in rows)
    check_words(words, path, first_line)
    given_id = opening.comment("newdoc id") or opening.comment("newdoc_id")
    document_id = given_id or unnamed_id(path, number)
    tags = layer([row[_UPOS] if row[_XPOS] in BLANKS else row[_XPOS] for row in rows])
    trees, tree_tags = _read_trees(sentences, tags, path)
    speakers = [
        _attribute(row[_MISC], "Speaker=") or sentence.comment("speaker")
        for sentence in sentences
        for row in sentence.rows
    ]
    document = Document(
        id=document_id,
        words=words,
        sentence_starts=tuple(sentence.start for sentence in sentences),
        tags=tags or tree_tags,
        lemmas=layer([row[_LEMMA] for row in rows]),
        speakers=layer(speakers),
        trees=trees,
        dependencies=_read_dependencies(sentences, path),
        entities=_read_entities([_attribute(row[_MISC], "NER=") for row in rows]),
        genre=opening.comment("meta::genre") or genre_of(document_id),
        part=number_in(opening.comment("meta::part")) or 0,
    )
    clusters = read_clusters(nodes, fields, words, path)
    source = Source(NAME, path, first_line, tuple(lines), clusters, bool(given_id), fields)
    return Example(document, clusters, source)


def _read_trees(
    sentences: Sequence[_Sentence], tags: Sequence[str] | None, path: str
) -> tuple[Trees | None, tuple[str, ...] | None]:
    if not any(sentence.comment("constituency") for sentence in sentences):
        return None, None
    builder = TreeBuilder()
    for sentence in sentences:
        brackets, line = sentence.comments.get("constituency", ("", 0))
        size = len(sentence.rows)
        try:
            if brackets:
                builder.add_brackets(brackets, size)
            else:
                builder.add_flat(
                    tags[sentence.start : sentence.start + size] if tags else ["XX"] * size
                )
        except TreeError as error:
            raise InputError(path, line, str(error)) from None
    return builder.build(), tuple(builder.tags)


def _read_dependencies(sentences: Sequence[_Sentence], path: str) -> Dependencies | None:
    relations = [row[_RELATION] for sentence in sentences for row in sentence.rows]
    if BLANKS.issuperset(relations):
        return None
    governors = []
    for sentence in sentences:
        for row, line in zip(sentence.rows, sentence.lines, strict=True):
            if (head := number_in(row[_HEAD])) is None or head > len(sentence.rows):
                problem = f"the head {row[_HEAD]!r} is no word of this sentence"
                raise InputError(path, line, f"{problem}; give 0 to {len(sentence.rows)}")
            governors.append(sentence.start + head - 1 if head else -1)
    lines = [line for sentence in sentences for line in sentence.lines]
    return checked_dependencies(governors, relations, path, lines)


def _read_entities(marks: Sequence[str]) -> tuple[NamedEntity, ...] | None:
    """Named entities from ``NER=B-PERSON`` marks, in the BIO or BIOES scheme."""
    entities: list[NamedEntity] = []
    for token, mark in enumerate(marks):
        prefix, _, label = mark.partition("-")
        if label:
            last = entities[-1] if entities else None
            continues = prefix in "IEL" and last and (last.end, last.label) == (token, label)
            entities.append(
                NamedEntity(entities.pop().start if continues else token, token + 1, label)
            )
    return tuple(entities) or None


def write(examples: Iterable[Example], entities: int | None = None) -> Iterator[str]:
    """The lines of a file. A document read from this format changes only in its coreference.

    To go on with a file, give the number of ``entities`` that it holds: their ids must be unique.
    """
    next_id, in_force = (1, "") if entities is None else (entities + 1, FIELDS)
    for example in examples:
        source = example.source if example.source and example.source.format == NAME else None
        lines = list(source.lines if source else _new_lines(example))
        if source and example.clusters is source.clusters:
            fields = source.header
        else:
            lines, fields = _with_new_chains(lines, example, next_id), FIELDS
            next_id += len(example.clusters)
        newdoc = next((i for i, line in enumerate(lines) if _NEWDOC.match(line)), -1)
        if newdoc < 0 and in_force:  # or it would merge with the document before
            lines.insert(newdoc := 0, f"# newdoc id = {one_line(example.document.id)}")
        if fields and fields != in_force and not _declared(lines):
            lines.insert(newdoc + 1, f"# global.Entity = {fields}")
        in_force = fields or in_force or FIELDS
        yield from lines
        if lines and lines[-1].strip():
            yield ""


def _with_new_chains(lines: list[str], example: Example, first_id: int) -> list[str]:
    nodes = _scan(lines, "", 1)[1]
    values = attribute_values(example, [node.position for node in nodes], first_id)
    for node, value in zip(nodes, values, strict=True):
        cells = _split(lines[node.line - 1], "", node.line)
        misc = [i for i in cells[_MISC].split("|") if i != "_" and not i.startswith(_COREFERENCE)]
        if value:
            misc.insert(sum(item < "Entity" for item in misc), f"Entity={value}")
        lines[node.line - 1] = "\t".join([*cells[:_MISC], "|".join(misc) or "_"])
    return [f"# global.Entity = {FIELDS}" if _DECLARATION.match(line) else line for line in lines]


def _new_lines(example: Example) -> Iterator[str]:
    document = example.document
    size, dependencies = len(document.words), document.dependencies
    yield f"# newdoc id = {(name := one_line(document.id))}"
    yield f"# global.Entity = {FIELDS}"
    if document.genre and document.genre != genre_of(document.id):
        yield f"# meta::genre = {one_line(document.genre)}"
    if document.part:
        yield f"# meta::part = {document.part}"
    words = list(map(one_line, document.words))
    brackets = to_brackets(document.trees, words) if document.trees else []
    tags, lemmas, speakers = (
        cells or [""] * size for cells in (document.tags, document.lemmas, document.speakers)
    )
    marks = [""] * size
    for entity in document.entities or ():
        for i in range(entity.start, entity.end):
            marks[i] = f"NER={'B' if i == entity.start else 'I'}-{entity.label}"
    for number, (start, end) in enumerate(document.sentences()):
        yield f"# sent_id = {name}-{number + 1}"
        yield f"# text = {' '.join(words[start:end])}"
        if speakers[start]:
            yield f"# speaker = {one_line(speakers[start])}"
        if brackets:
            yield f"# constituency = {one_line(brackets[number])}"
        for i in range(start, end):
            head, relation = 0, "_"  # CorefUD's tools refuse a blank head
            if dependencies:
                head = max(dependencies.governors[i] - start + 1, 0)
                relation = dependencies.relations[i]
            speaker = f"Speaker={speakers[i] or '-'}" if speakers[i] != speakers[start] else ""
            misc = "|".join(item.replace("|", "_") for item in (marks[i], speaker) if item)
            cells = (i - start + 1, words[i], lemmas[i], "", tags[i], "", head, relation, "", misc)
            yield "\t".join(one_line(str(cell)).strip() or "_" for cell in cells)
        yield ""
