"""Reading CoNLL-U with CorefUD's coreference, and with trees in ``# constituency =`` comments."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from featcoref.core.coreference import Example, Source, Unread
from featcoref.core.document import Dependencies, Document, EmptyNode, NamedEntity, Trees
from featcoref.core.errors import InputError
from featcoref.formats import layers
from featcoref.formats.entity_attribute import FIELDS, Node, edited, from_stanza, read_clusters
from featcoref.formats.layers import BLANKS, Chunk, layer, number_in
from featcoref.syntax.trees import TreeBuilder, TreeError

NAME = "conllu"
NEWDOC = re.compile(r"#\s*newdoc(\b|_)", re.IGNORECASE)
DECLARATION = re.compile(r"#\s*global\.Entity\s*=\s*+(.*\S)", re.IGNORECASE)
_ROW_ID = re.compile(r"(\d{1,9})(?:([-.])(\d{1,9}))?", re.ASCII)
_FORM, _LEMMA, _UPOS, _XPOS, _FEATS, _HEAD, _RELATION, _ARCS, _MISC = range(1, 10)
STANZA = "coref_chains"  # its attribute
_OTHER_CHAINS = re.compile(
    r"[\t|](\w*coref\w*|(?:chain|cluster|entity)_?id|chain|cluster|MentionSpan)(\[\d+\])?=[^\t]*$",
    re.IGNORECASE,
)
# The values of `# meta::dependencies`, in files that we wrote.
NO_TREES, OTHER_LABELS = "none: the arcs are placeholders", "other labels, as subtypes of dep"
GUESSED_UPOS = "guessed from XPOS"  # and that of `# meta::upos`


@dataclass(slots=True)
class _Sentence:
    start: int
    comments: dict[str, tuple[str, int]] = field(default_factory=dict)  # value and line
    rows: list[list[str]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    empty_rows: list[tuple[float, list[str]]] = field(default_factory=list)  # with positions

    def comment(self, key: str) -> str:
        return self.comments.get(key, ("", 0))[0]


def split(lines: Iterable[str], path: str) -> Iterator[Chunk]:
    """The documents of a file: one for each ``# newdoc``, or else the whole file."""
    held, first, number, comments_start, has_rows, fields = list[str](), 1, 1, 0, False, ""
    is_stanzas = False
    for line in lines:
        if not line.startswith("#"):
            is_stanzas = is_stanzas or STANZA in line
            comments_start, has_rows = len(held) + 1, has_rows or bool(line.strip())
        elif NEWDOC.match(line) or (is_stanzas and line == "# sent_id = 0"):  # as it restarts
            if has_rows and comments_start:
                done, held, comments_start = tuple(held[:comments_start]), held[comments_start:], 0
                yield Chunk(NAME, path, first, number, done, fields := declared(done) or fields)
                first, number = first + len(done), number + 1
            has_rows = True
        held.append(line)
    yield Chunk(NAME, path, first, number, tuple(held), declared(held) or fields)


def parse(chunk: Chunk) -> Example:
    """Read one document."""
    text = "\n".join(chunk.lines)
    if f"{STANZA}=" in text and (
        chunk.reading.layer == STANZA or not re.search(r"[\t|]Entity=", text)
    ):
        lines = (
            _from_stanza(line, chunk.path, n) for n, line in enumerate(chunk.lines, chunk.line)
        )
        chunk = replace(chunk, lines=tuple(lines), header=FIELDS)
    return _read_document(chunk)


def _from_stanza(line: str, path: str, number: int) -> str:
    if not line.strip() or line.startswith("#"):
        return f"# global.Entity = {FIELDS}" if DECLARATION.match(line) else line
    value = _attribute(_split(line, path, number)[_MISC], f"{STANZA}=")
    return with_entity(line, value and from_stanza(value), ("Entity=", f"{STANZA}="))


def declared(lines: Sequence[str]) -> str:
    """The fields of ``global.Entity``, if the lines have it."""
    return next((m[1] for line in lines if line[:1] == "#" and (m := DECLARATION.match(line))), "")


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
            sentence.comments[" ".join(key.lower().split())] = value.strip(), number
            if key.strip() == "global.columns" and len(value.split()) != 10:
                problem = "this is CoNLL-U Plus, such as Universal Anaphora, with other columns"
                fix = "convert it to CorefUD: ten columns, with the chains in Entity="
                raise InputError(path, number, f"{problem}; {fix}")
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
                sentence.empty_rows.append((nodes[-1].position, cells))
            elif not row_id[2]:
                nodes.append(Node(size, number, entity))
                sentence.rows.append(cells)
                sentence.lines.append(number)
                size += 1
    return sentences, nodes


def _read_document(chunk: Chunk) -> Example:
    lines, path, first_line, fields = chunk.lines, chunk.path, chunk.line, chunk.header
    sentences, nodes = _scan(lines, path, first_line)
    opening = sentences[0]
    sentences = [sentence for sentence in sentences if sentence.rows]
    rows = [row for sentence in sentences for row in sentence.rows]
    words = tuple(row[_FORM] for row in rows)
    layers.check_words(words, path, first_line)
    given_id = opening.comment("newdoc id") or opening.comment("newdoc_id")
    document_id = given_id or layers.unnamed_id(path, chunk.number)
    tags = layer([row[_UPOS] if row[_XPOS] in BLANKS else row[_XPOS] for row in rows])
    tags = None if tags and set(tags) == {"X"} else tags  # as we write an untagged document
    upos, feats = layer([row[_UPOS] for row in rows]), layer([row[_FEATS] for row in rows])
    # A tagger may have corrected our guesses since, and left the remark.
    is_guessed = opening.comment("meta::upos") == GUESSED_UPOS and not feats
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
        dependencies=_read_dependencies(sentences, opening.comment("meta::dependencies"), path),
        entities=_read_entities([_attribute(row[_MISC], "NER=") for row in rows]),
        genre=opening.comment("meta::genre") or layers.genre_of(document_id),
        part=number_in(opening.comment("meta::part")) or 0,
        upos=upos if tags and not is_guessed else None,
        feats=feats,
        empty_nodes=tuple(node for sentence in sentences for node in _empty_nodes(sentence)),
    )
    (clusters, chains), kept = read_clusters(nodes, fields, words, path, chunk.reading), list(lines)
    for line, text in chains.dropped:
        kept[line - first_line] = with_bracket(kept[line - first_line], text, "")
    is_suspect = not clusters or any(f"{STANZA}=" in line for line in lines)
    unread = _unread(lines, first_line) if is_suspect else None
    source = Source(
        NAME, path, first_line, tuple(kept), clusters, bool(given_id), fields, unread=unread
    )
    return Example(document, clusters, source, types=chains.types or None)


def _empty_nodes(sentence: _Sentence) -> Iterator[EmptyNode]:
    """A document's empty nodes. An arc from outside their sentence is left out."""
    if not sentence.empty_rows:
        return
    positions: dict[str, float] = {cells[0]: position for position, cells in sentence.empty_rows}
    positions |= {row[0]: token for token, row in enumerate(sentence.rows, sentence.start)}
    for position, cells in sentence.empty_rows:
        form, upos, feats = (cells[i] if cells[i] != "_" else "" for i in (_FORM, _UPOS, _FEATS))
        arcs = [arc.partition(":") for arc in cells[_ARCS].split("|")]
        known = tuple((positions[head], label) for head, _, label in arcs if head in positions)
        root = next((label for head, _, label in arcs if head == "0"), "")
        yield EmptyNode(position, form, upos, feats, known, root_relation=root)


def _unread(lines: Sequence[str], first_line: int) -> Unread | None:
    for number, line in enumerate(lines, first_line):
        if not line.startswith("#") and (found := _OTHER_CHAINS.search(line)):
            return Unread(
                number, f"the attribute {found[1]}=", STANZA if found[1] == STANZA else None
            )
    return None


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


def _read_dependencies(
    sentences: Sequence[_Sentence], remark: str, path: str
) -> Dependencies | None:
    relations = [row[_RELATION] for sentence in sentences for row in sentence.rows]
    # A parser may have filled in the placeholders since, and left the remark.
    if BLANKS.issuperset(relations) or (remark == NO_TREES and set(relations) <= {"root", "dep"}):
        return None
    if remark == OTHER_LABELS:
        relations = [relation.removeprefix("dep:") for relation in relations]
    governors = []
    for sentence in sentences:
        for row, line in zip(sentence.rows, sentence.lines, strict=True):
            if (head := number_in(row[_HEAD])) is None or head > len(sentence.rows):
                problem = f"the head {row[_HEAD]!r} is no word of this sentence"
                raise InputError(path, line, f"{problem}; give 0 to {len(sentence.rows)}")
            governors.append(sentence.start + head - 1 if head else -1)
    lines = [line for sentence in sentences for line in sentence.lines]
    return layers.checked_dependencies(governors, relations, path, lines)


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


def nodes_of(lines: Sequence[str]) -> list[Node]:
    """The nodes of a document that has been read. Their lines count from 1."""
    return _scan(lines, "", 1)[1]


def rows_of(lines: Sequence[str]) -> Iterator[list[str]]:
    """The cells of each row of a document that has been read."""
    return (_split(line, "", 1) for line in lines if line.strip() and not line.startswith("#"))


def with_entity(line: str, value: str, replaced: tuple[str, ...] = ("Entity=",)) -> str:
    """A row with another ``Entity`` value, in place of the attributes ``replaced``."""
    cells = _split(line, "", 1)
    misc = [
        item for item in cells[_MISC].split("|") if item != "_" and not item.startswith(replaced)
    ]
    if value:
        misc.insert(sum(item < "Entity" for item in misc), f"Entity={value}")
    return "\t".join([*cells[:_MISC], "|".join(misc) or "_"])


def with_bracket(line: str, old: str, new: str) -> str:
    """A row with one of its brackets replaced, or removed."""
    return with_entity(line, edited(_attribute(_split(line, "", 1)[_MISC], "Entity="), old, new))
