"""Writing CoNLL-U: new chains into a document's own lines, or new lines that UD's tools accept."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from featcoref.core.coreference import Example
from featcoref.core.document import Document
from featcoref.formats import corefud, spacing
from featcoref.formats.corefud import DECLARATION, NAME, NEWDOC
from featcoref.formats.entity_attribute import FIELDS, attribute_values, head_number, read_clusters
from featcoref.formats.layers import genre_of, one_line
from featcoref.formats.writer import Writer, Written
from featcoref.languages import fitting_language
from featcoref.languages.ud_labels import RELATIONS, TAGS
from featcoref.syntax.trees import to_brackets

# Bridging and split antecedents name entity ids, so they go when the entities do.
_COREFERENCE = ("Entity=", "Bridge=", "SplitAnte=", "Split=", f"{corefud.STANZA}=")
_BY_RELATION = {("VERB", "aux"): "AUX", ("VERB", "cop"): "AUX", ("ADP", "mark"): "SCONJ"}


class CorefudWriter(Writer[Example]):
    """Writes CoNLL-U. A document read from it changes only in its coreference."""

    name = NAME

    def document(self, item: Example, written: Written) -> str:
        source = item.source if item.source and item.source.format == NAME else None
        lines = list(source.lines if source else _new_lines(item))
        if source and item.clusters is source.clusters:
            fields = source.header
        else:  # entities' ids are unique in a file
            lines, fields = _with_new_chains(lines, item, written.entities + 1), FIELDS
            written.entities += len(item.clusters)
        in_force = written.declaration or (FIELDS if written.documents else "")
        newdoc = next((i for i, line in enumerate(lines) if NEWDOC.match(line)), -1)
        if newdoc < 0 and in_force:  # or it would merge with the document before
            lines.insert(newdoc := 0, f"# newdoc id = {one_line(item.document.id)}")
        if fields and fields != in_force and not corefud.declared(lines):
            lines.insert(newdoc + 1, f"# global.Entity = {fields}")
        written.declaration, written.documents = fields or in_force, written.documents + 1
        if lines and lines[-1].strip():
            lines.append("")
        return "".join(line + "\n" for line in lines)


def _with_new_chains(lines: list[str], example: Example, first_id: int) -> list[str]:
    nodes = corefud.nodes_of(lines)
    values = attribute_values(example, [node.position for node in nodes], first_id)
    for node, value in zip(nodes, values, strict=True):
        lines[node.line - 1] = corefud.with_entity(lines[node.line - 1], value, _COREFERENCE)
    return _declaring(FIELDS, lines)


def _declaring(fields: str, lines: list[str]) -> list[str]:
    return [f"# global.Entity = {fields}" if DECLARATION.match(line) else line for line in lines]


def with_heads(example: Example) -> list[str]:
    """The lines of a document that names no heads, with one as each mention's third field."""
    assert example.source
    lines, names = list(example.source.lines), example.source.header.split("-")
    nodes = corefud.nodes_of(lines)
    _, chains = read_clusters(nodes, example.source.header, example.document.words, "")
    positions = [node.position for node in nodes]
    for mention, brackets in chains.brackets.items():
        head = str(head_number(mention, positions, example))
        for line, text in (bracket for bracket in brackets if bracket.text.startswith("(")):
            name, kind, *rest = [*text.strip("()").split("-"), ""]
            new = (
                "(" + "-".join([name, kind, head, *rest[:-1]]) + (")" if text.endswith(")") else "")
            )
            lines[line - 1] = corefud.with_bracket(lines[line - 1], text, new)
    return _declaring("-".join([names[0], "etype", "head", *names[2:]]), lines)


def _universal_tags(document: Document) -> list[str]:
    if document.upos:
        return [tag or "X" for tag in document.upos]
    table, size = fitting_language(document.words, "en").universal_tags, len(document.words)
    relations = document.dependencies.relations if document.dependencies else [""] * size
    tags = (tag if tag in TAGS else table.get(tag, "X") for tag in document.tags or [""] * size)
    pairs = zip(tags, relations, strict=True)
    return [_BY_RELATION.get((tag, relation.partition(":")[0]), tag) for tag, relation in pairs]


def _arcs(document: Document) -> tuple[str, list[int], list[str]]:
    """The UD tree that a file must have. If there is none, a comment says what replaces it."""
    if not (arcs := document.dependencies):
        firsts = [start for start, end in document.sentences() for _ in range(start, end)]
        governors = [-1 if token == first else first for token, first in enumerate(firsts)]
        return corefud.NO_TREES, governors, ["root" if g < 0 else "dep" for g in governors]
    labels = [r if r.partition(":")[0] in RELATIONS else f"dep:{r}" for r in arcs.relations]
    is_universal = labels == list(arcs.relations)
    return "" if is_universal else corefud.OTHER_LABELS, list(arcs.governors), labels


def _new_lines(example: Example) -> Iterator[str]:
    document, spelt = example.document, spacing.spelt(example)
    spaces, gaps = list(spacing.attributes(spelt, document)), spelt.gaps
    size, (remark, governors, relations) = len(document.words), _arcs(document)
    yield f"# newdoc id = {(name := one_line(document.id))}"
    yield f"# global.Entity = {FIELDS}"
    if document.genre and document.genre != genre_of(document.id):
        yield f"# meta::genre = {one_line(document.genre)}"
    if document.part:
        yield f"# meta::part = {document.part}"
    if remark:
        yield f"# meta::dependencies = {remark}"
    if document.tags and not document.upos:
        yield f"# meta::upos = {corefud.GUESSED_UPOS}"
    words, universal = list(map(one_line, document.words)), _universal_tags(document)
    brackets = to_brackets(document.trees, words) if document.trees else []
    own_tags = None if document.tags == document.upos else document.tags
    tags, lemmas, speakers, feats = (
        cells or [""] * size
        for cells in (own_tags, document.lemmas, document.speakers, document.feats)
    )
    empty_rows = _empty_rows(document)
    marks = [""] * size
    for entity in document.entities or ():
        for i in range(entity.start, entity.end):
            marks[i] = f"NER={'B' if i == entity.start else 'I'}-{entity.label}"
    sentence_name = re.sub(r"[\s/]", "_", name)
    for number, (start, end) in enumerate(document.sentences()):
        yield f"# sent_id = {sentence_name}-{number + 1}"
        text = "".join(words[i] + " " * bool(gaps[i + 1]) for i in range(start, end))
        yield f"# text = {text.removesuffix(' ')}"
        if speakers[start]:
            yield f"# speaker = {one_line(speakers[start])}"
        if brackets:
            yield f"# constituency = {one_line(brackets[number])}"
        yield from empty_rows.get((start, 0), ())
        for i in range(start, end):
            speaker = f"Speaker={speakers[i] or '-'}" if speakers[i] != speakers[start] else ""
            items = filter(None, (marks[i], *spaces[i], speaker))
            misc = "|".join(item.replace("|", "_") for item in items)
            word = i - start + 1, words[i], lemmas[i], universal[i], tags[i], feats[i]
            cells = *word, max(governors[i] - start + 1, 0), relations[i], "", misc
            yield _row(cells)
            yield from empty_rows.get((start, i - start + 1), ())
        yield ""


def _row(cells: Iterable[object]) -> str:
    return "\t".join(one_line(str(cell)).strip() or "_" for cell in cells)


def _empty_rows(document: Document) -> dict[tuple[int, int], list[str]]:
    """The empty nodes' rows, by their sentence's start and the word that they follow."""
    rows: dict[tuple[int, int], list[str]] = {}
    for node in document.empty_nodes:
        start = document.sentence_starts[bisect_right(document.sentence_starts, node.neighbour) - 1]
        labels = [f"0:{node.root_relation}"] if node.root_relation else []
        arcs = "|".join(labels + [f"{_node_id(head, start)}:{label}" for head, label in node.arcs])
        word = _node_id(node.position, start), node.form, "", node.upos, "", node.feats
        row = _row((*word, "", "", arcs, ""))
        rows.setdefault((start, node.next_token - start), []).append(row)
    return rows


def _node_id(position: float, sentence_start: int) -> str:
    word, number = int(position + 1) - sentence_start, round(position % 0.5 * 1000)
    return f"{word}.{number}" if number else str(word)
