"""CoNLL-2012: OntoNotes' columns, and the shorter layouts that keep coreference last."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from featcoref.core.coreference import Example, Mention, Source, Unread
from featcoref.core.document import Document, NamedEntity, Trees
from featcoref.core.errors import InputError
from featcoref.formats import layers
from featcoref.formats.chains import Bracket, ChainReader, plain_spans
from featcoref.formats.layers import BLANKS, Chunk, layer, one_line
from featcoref.formats.writer import Writer, Written
from featcoref.syntax.trees import TreeBuilder, TreeError, token_brackets

NAME = "conll"
BEGIN = re.compile(r"\s*#\s*begin\s+document\b(.*)", re.IGNORECASE | re.DOTALL)
_END = re.compile(r"\s*#\s*end\s+document\b", re.IGNORECASE)
_GENRE = re.compile(r"#\s*meta::genre\s*=\s*+(.*\S)")
# Some tools put a star after the number, as the other columns do after a label.
_BRACKET = re.compile(r"(\(?)(\d+)\*?(\)?)")
_CHAINS = re.compile(r"[-_]|(?:\|?(?:\(\d++\*?\)?|\d++\*?\)))+")
# Annotation tools may part brackets by _, and repeat an open mention's number on its inner words.
_DIALECT = re.compile(r"(?:[|_]?\(?\d++\*?\)?)+")
_WORD, _TAG, _PARSE, _LEMMA, _SPEAKER, _ENTITY = 3, 4, 5, 6, 9, 10


@dataclass(frozen=True, slots=True)
class _Row:
    line: int
    cells: list[str]  # without the last column
    chains: str  # the last column; empty if the row has none
    starts_sentence: bool


def split(lines: Iterable[str], path: str) -> Iterator[Chunk]:
    """The documents of a file. Each keeps the comments above it, the last also those below."""
    held, first, number, end, begun = list[str](), 1, 1, 0, False
    for line in lines:
        begins = "#" in line and bool(BEGIN.match(line))
        if (end and _is_content(line)) or (begun and begins):
            end = end or len(held)
            yield Chunk(NAME, path, first, number, tuple(held[:end]))
            held, first, number, end, begun = held[end:], first + end, number + 1, 0, False
        held.append(line)
        begun = begun or begins
        if "#" in line and _END.match(line):
            end = len(held)
    if any(map(_is_content, held)):
        yield Chunk(NAME, path, first, number, tuple(held))


def parse(chunk: Chunk) -> Example:
    """Read one document."""
    if not any(_END.match(line) for line in reversed(chunk.lines)):
        line = next(n for n, line in enumerate(chunk.lines, chunk.line) if _is_content(line))
        problem = "this document has no '#end document'; add it, or check for truncation"
        raise InputError(chunk.path, line, problem)
    return _read_document(chunk)


def _is_content(line: str) -> bool:
    return bool(line.strip()) and (not line.lstrip().startswith("#") or bool(BEGIN.match(line)))


def _split(line: str) -> list[str]:
    """Split a row: at tabs if it has any, so that a word or speaker may hold a space."""
    line = line.strip(" \t")
    if "\t" in line:
        cells = [cell.strip(" ") or "-" for cell in line.split("\t")]
        # Two tabs usually align columns. Between a number and chains, they hold an empty word.
        is_wordless = len(cells) == 3 and cells[0].isdigit() and _CHAINS.fullmatch(cells[2])
        if is_wordless or (" " not in cells[0] + cells[-1] and "\t\t" not in line[:40]):
            return cells
    return re.split(r"[ \t]+", line)


def _word_column(cells: Sequence[str]) -> int:
    """The words' column, after whichever of document, part and word number the layout has."""
    if len(cells) > _WORD and cells[1].isdigit() and cells[2].isdigit():
        return _WORD
    if len(cells) > 2 and cells[1].isdigit() and not cells[0].isdigit():
        return 2
    return 1 if cells[0].isdigit() and len(cells) > 1 else 0


def _evident_word_column(lines: Sequence[str]) -> int | None:
    """The first column that holds neither one name nor numbers, if that is clear."""
    rows = [_split(line) for line in lines[:200] if line.strip() and line.lstrip()[:1] != "#"]
    for column in range(min(_WORD + 1, *map(len, rows)) if len(rows) > 3 else 0):
        cells = [row[column] for row in rows]
        if BLANKS.issuperset(cells) or all(map(_CHAINS.fullmatch, cells)):
            return None
        if len(set(cells)) > 1 and not all(cell[-1].isdigit() for cell in cells):
            return column if len(set(cells)) > 2 else None
    return None


def _rows(lines: Sequence[str], path: str, first_line: int) -> tuple[list[_Row], int]:
    """A document's token rows, and the column that holds their words."""
    rows: list[_Row] = []
    evident = _evident_word_column(lines)
    begun, new_sentence, word_column = False, True, 0
    for number, line in enumerate(lines, first_line):
        if not line.strip(" \t"):
            new_sentence = True
            continue
        cells = _split(line)
        is_hash_word = cells[0] == "#" and len(cells) == 2 and _CHAINS.fullmatch(cells[1])
        if cells[0].startswith("#") and not is_hash_word:
            begun = begun or bool(BEGIN.match(line))
            continue
        if not begun:
            raise InputError(path, number, "a row outside any document; add '#begin document'")
        if not rows:
            word_column = _word_column(cells) if evident is None else evident
        if len(cells) <= word_column:
            problem = f"only {len(cells)} columns, but words are in column {word_column + 1}"
            raise InputError(path, number, f"{problem}; restore the row")
        chains = ""
        if len(cells) > word_column + 1:
            if _CHAINS.fullmatch(cells[-1]):
                chains = cells.pop()
            elif _may_precede_chains(cells, line, word_column):
                pass
            elif _DIALECT.fullmatch(cells[-1]):
                chains = cells.pop()
            else:
                problem = f"the last column is coreference, but holds {cells[-1]!r}"
                raise InputError(path, number, f"{problem}; write -, (7), (7, 7) or (7|(8)")
        rows.append(_Row(number, cells, chains, new_sentence))
        new_sentence = False
    if not begun:
        problem = "'#end document' has no '#begin document' before it; add one"
        raise InputError(path, first_line + len(lines) - 1, problem)
    is_odd = word_column != _WORD and evident is None
    if is_odd and sum(_word_column(r.cells) == _WORD for r in rows) > len(rows) / 2:
        problem = "this row does not begin with a document, part and word number, as the rest do"
        raise InputError(path, rows[0].line, f"{problem}; restore it")
    return rows, word_column


def _may_precede_chains(cells: Sequence[str], line: str, word_column: int) -> bool:
    """Whether a row's last cell is some other column, coreference being empty."""
    if "*" in cells[-1]:  # only the full layout has labels with digits, such as (ARG0*
        return word_column == _WORD < len(cells) - 2 or not re.search(r"\d", cells[-1])
    if len(cells) == _ENTITY + 1 and re.fullmatch(r"\(\D+\)", cells[-1]):
        return True
    return cells[-1] in BLANKS or (line[-1] in " \t" and not re.search(r"[()]", cells[-1]))


def _read_document(chunk: Chunk) -> Example:
    lines, path, first_line = chunk.lines, chunk.path, chunk.line
    rows, word_column = _rows(lines, path, first_line)
    begin, title = next((i, m[1]) for i, line in enumerate(lines) if (m := BEGIN.match(line)))
    given_name, part = layers.title_parts(title)
    name = given_name or layers.unnamed_id(path, chunk.number)
    words = tuple(row.cells[word_column] for row in rows)
    layers.check_words(words, path, rows[0].line if rows else first_line)

    def column(index: int) -> list[str]:
        return [
            r.cells[index] if word_column == _WORD and index < len(r.cells) else "" for r in rows
        ]

    tags = layer(column(_TAG))
    document = Document(
        id=f"{name}_{part}" if part else name,
        words=words,
        sentence_starts=tuple(i for i, row in enumerate(rows) if row.starts_sentence),
        tags=tags,
        lemmas=layer(column(_LEMMA)),
        speakers=layer(column(_SPEAKER)),
        trees=_read_trees(rows, column(_PARSE), tags, path),
        entities=_read_entities(rows, column(_ENTITY), path),
        genre=next(
            (m[1] for line in lines[:begin] if (m := _GENRE.match(line))), layers.genre_of(name)
        ),
        part=part,
    )
    chains = _read_chains(rows, chunk)
    clusters = chains.finish(words)
    kept = tuple(_mended(lines, rows, chains.dropped, first_line))
    unread = None if clusters else _unread(rows, word_column)
    source = Source(NAME, path, first_line + begin, kept, clusters, bool(given_name), unread=unread)
    return Example(document, clusters, source)


def _unread(rows: Sequence[_Row], word_column: int) -> Unread | None:
    """Numbered brackets in another column than the last."""
    for row in rows:
        for number, cell in enumerate(row.cells, 1):
            if cell[0] == "(" and cell != row.cells[word_column] and _CHAINS.fullmatch(cell):
                return Unread(row.line, f"column {number}, and not the last")
    return None


def _read_trees(
    rows: Sequence[_Row], bits: Sequence[str], tags: Sequence[str] | None, path: str
) -> Trees | None:
    if BLANKS.issuperset(bits):
        return None
    builder = TreeBuilder()
    for index, (row, bit) in enumerate(zip(rows, bits, strict=True)):
        opening, star, closing = ("*" if bit in BLANKS else bit).partition("*")
        try:
            if not star or closing.strip(")") or opening[:1] not in ("", "(") or ")" in opening:
                raise TreeError(f"column 6 holds {bit!r}; a piece of tree looks like (S(NP* or *))")
            for label in opening.split("(")[1:]:
                builder.open(label)
            builder.leaf((tags[index] if tags else "") or "XX")
            for _ in closing:
                builder.close()
            if index + 1 == len(rows) or rows[index + 1].starts_sentence:
                builder.end_sentence()
        except TreeError as error:
            raise InputError(path, row.line, str(error)) from None
    return builder.build()


def _read_entities(
    rows: Sequence[_Row], cells: Sequence[str], path: str
) -> tuple[NamedEntity, ...] | None:
    entities, opened = [], []
    for index, cell in enumerate(cells):
        if cell in BLANKS:
            continue
        opened += [(index, label) for label in re.findall(r"\(([^()*]+)", cell)]
        for _ in range(cell.count(")")):
            if not opened:
                problem = "a named entity in column 11 is closed but never opened; add '(TYPE*'"
                raise InputError(path, rows[index].line, problem)
            start, label = opened.pop()
            entities.append(NamedEntity(start, index + 1, label))
    if opened:
        problem = f"the named entity {opened[0][1]} in column 11 is never closed; add '*)'"
        raise InputError(path, rows[opened[0][0]].line, problem)
    return tuple(entities) or None


def _read_chains(rows: Sequence[_Row], chunk: Chunk) -> ChainReader:
    chains = ChainReader(chunk.path, chunk.reading)
    for token, row in enumerate(rows):
        if row.chains in BLANKS:
            continue
        # The reference scorer's order: one-word mentions, then openings, then closings.
        for found in sorted(
            _BRACKET.finditer(row.chains),
            key=lambda b: (not b[1], bool(b[1]) != bool(b[3]), bool(b[3])),
        ):
            (opens, entity, closes), bracket = found.groups(), Bracket(row.line, found[0])
            if opens:
                chains.announce(entity)
                chains.open(entity, token, bracket)
            if closes and (closed := chains.close(entity, bracket)):
                chains.add(entity, Mention(closed[0], token + 1), closed[1])
            if not (opens or closes or chains.is_open(entity)):
                problem = (
                    f"the last column is coreference, but holds {entity!r} outside any mention"
                )
                chains.fault([bracket], problem, f"write -, ({entity}), ({entity} or {entity})")
    return chains


def _mended(
    lines: Sequence[str], rows: Sequence[_Row], dropped: Sequence[Bracket], first_line: int
) -> list[str]:
    """The lines as the reference scorer reads them, less some brackets."""
    kept, dropped_at = list(lines), dict[int, list[str]]()
    for line, text in dropped:
        dropped_at.setdefault(line, []).append(text)
    for row in rows:
        if row.line in dropped_at or not (row.chains in BLANKS or _CHAINS.fullmatch(row.chains)):
            brackets = [found[0] for found in _BRACKET.finditer(row.chains)]
            for text in dropped_at.get(row.line, ()):
                brackets.remove(text)
            cell = "|".join(text for text in brackets if text != text.strip("()")) or "-"
            kept[row.line - first_line] = _with_cell(lines[row.line - first_line], row, cell)
    return kept


class ConllWriter(Writer[Example]):
    """Writes CoNLL-2012. A document read from it changes only in its last column."""

    name = NAME

    def document(self, item: Example, written: Written) -> str:
        source = item.source
        if source is None or source.format != NAME:
            lines: Iterable[str] = _new_lines(item)
        elif item.clusters is source.clusters:
            lines = source.lines
        else:
            lines = _with_new_chains(source, _chain_cells(item))
        return "".join(line + "\n" for line in lines)


def _chain_cells(example: Example) -> list[str]:
    clusters = plain_spans(example)
    brackets: list[list[tuple[int, int, str]]] = [[] for _ in example.document.words]
    for entity, spans in enumerate(clusters):
        for start, end in spans:
            if end - start == 1:
                brackets[start].append((1, 0, f"({entity})"))
            else:
                brackets[start].append((0, -end, f"({entity}"))
                brackets[end - 1].append((2, -start, f"{entity})"))
    return ["|".join(text for *_, text in sorted(cell)) or "-" for cell in brackets]


def _with_new_chains(source: Source, cells: Sequence[str]) -> list[str]:
    lines = list(source.lines)
    for row, cell in zip(_rows(lines, source.path, 1)[0], cells, strict=True):
        lines[row.line - 1] = _with_cell(lines[row.line - 1], row, cell)
    return lines


def _with_cell(line: str, row: _Row, cell: str) -> str:
    line, separator = line.rstrip(" \t"), "\t" if "\t" in line.rstrip(" \t") else " "
    return (line.removesuffix(row.chains) if row.chains else line + separator) + cell


def _new_lines(example: Example) -> Iterator[str]:
    document = example.document
    size = len(document.words)
    if document.genre and document.genre != layers.genre_of(document.id):
        yield f"# meta::genre = {one_line(document.genre)}"  # where scorers do not look
    yield f"#begin document ({one_line(document.name)}); part {document.part:03d}"
    bits, entities = ["-"] * size, ["*"] * size
    if document.trees:
        bits = [
            "".join(f"({label}" for label in opening) + "*" + ")" * closing
            for opening, _, closing in token_brackets(document.trees)
        ]
    for entity in sorted(document.entities or (), key=lambda e: e.end - e.start):
        label = re.sub(r"[()*]", "_", _cell(entity.label))
        entities[entity.start] = f"({label}{entities[entity.start]}"
        entities[entity.end - 1] += ")"
    tags, lemmas, speakers = (
        cells or [""] * size for cells in (document.tags, document.lemmas, document.speakers)
    )
    chains, name = _chain_cells(example), _cell(document.name).lstrip("#") or "-"
    for start, end in document.sentences():
        for i in range(start, end):
            entity_cell = re.sub(r"(?<=[^*)])\*(?=\))", "", entities[i])  # (GPE*) is written (GPE)
            cells = (document.words[i], tags[i], bits[i], lemmas[i], "", "", speakers[i])
            numbers = (name, str(document.part), str(i - start))
            yield "\t".join([*numbers, *map(_cell, cells), entity_cell, chains[i]])
        yield ""
    yield "#end document"


def _cell(text: str) -> str:
    return re.sub(r"\s", "_", one_line(text)) or "-"
