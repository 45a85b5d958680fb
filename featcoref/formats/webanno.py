"""Reading WebAnno TSV 3, as INCEpTION exports it: chains from a chain layer or a relation layer."""

import logging
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import PurePath
from urllib.parse import unquote

from featcoref.core.coreference import Clustering, Example, Mention, Source
from featcoref.core.document import Dependencies, Document
from featcoref.core.errors import InputError
from featcoref.formats import relations
from featcoref.formats import webanno_table as tsv
from featcoref.formats.layers import Chunk, checked_dependencies, genre_of, layer, unnamed_id
from featcoref.formats.reading import STRICT, WITHOUT_CHAINS
from featcoref.formats.relations import Marked, Relation
from featcoref.formats.webanno_table import Layer, Row, Table

log = logging.getLogger(__name__)

NAME = "webanno"
FORMAT = re.compile(r"#\s*FORMAT\s*=\s*WebAnno", re.IGNORECASE)
_REMARK = re.compile("comment|note|remark|descr", re.IGNORECASE)  # a feature of free text
_LINK = re.compile(r"(.*)->(\d{1,9})-(\d{1,9})")

Spans = dict[Hashable, list[Row]]


def split(lines: Iterable[str], path: str) -> Iterator[Chunk]:
    """The documents of a file: one, unless several files were joined."""
    held, first, number, has_begun = list[str](), 1, 1, False
    for line in lines:
        if FORMAT.match(line):
            if has_begun:
                yield Chunk(NAME, path, first, number, tuple(held))
                held, first, number = [], first + len(held), number + 1
            has_begun = True
        held.append(line)
    yield Chunk(NAME, path, first, number, tuple(held))


def parse(chunk: Chunk) -> Example:
    """Read one document, with the tags, lemmas and dependencies of the built-in layers."""
    table, path = Table(chunk), PurePath(chunk.path)
    # An exported project has annotation/DOCUMENT/ANNOTATOR.tsv.
    is_named = path.parent.parent.name in ("annotation", "curation")
    name = unquote(unnamed_id(str(path.parent) if is_named else chunk.path, chunk.number))
    ends = accumulate(gap + len(word) for gap, word in zip(table.gaps, table.words, strict=True))
    upos = layer(table.values(tsv.POS, "coarseValue"))
    document = Document(
        name,
        tuple(table.words),
        tuple(table.sentence_starts),
        tags=layer(table.values(tsv.POS, "PosValue")) or upos,
        lemmas=layer(table.values(tsv.LEMMA, "value")),
        dependencies=_dependencies(table, chunk),
        genre=genre_of(name),
        offsets=tuple((end - len(word), end) for word, end in zip(table.words, ends, strict=True)),
        upos=upos,
        feats=layer(table.values(tsv.MORPHOLOGY, "value")),
    )
    clusters = () if chunk.reading.layer == WITHOUT_CHAINS.layer else _clusters(table, chunk)
    lines = chunk.lines if chunk.reading == STRICT else ()  # only then do they mean the clusters
    return Example(
        document, clusters, Source(NAME, chunk.path, chunk.line, lines, clusters, is_named)
    )


def _dependencies(table: Table, chunk: Chunk) -> Dependencies | None:
    """A document's dependencies, if every token has a basic arc inside its sentence."""
    if not (arcs := table.layer(tsv.DEPENDENCY)) or len(arcs.features) < 2:
        return None
    token_at, found = {row.address: row.token for row in table.rows}, {}
    for row in table.rows:
        stacked = zip(*map(row.entries, arcs.columns), strict=False)
        for label, *flavors, source in stacked:
            is_near = source.value.partition("-")[0] == row.address.partition("-")[0]
            if is_near and source.value in token_at and all(f.value != "enhanced" for f in flavors):
                found[row.token] = token_at[source.value], tsv.unescaped(label.value), row.line
    if not found or len(found) < len(table.words):
        return None
    heads, labels, lines = zip(*(found[token] for token in range(len(found))), strict=True)
    governors = [-1 if head == token else head for token, head in enumerate(heads)]
    labels = tuple("root" if label == "ROOT" else label for label in labels)
    return checked_dependencies(governors, labels, chunk.path, lines)


def _chosen_layers(table: Table, chunk: Chunk) -> list[Layer]:
    """The layers that the user names; else the only one in use; else the one named so."""
    layers = [one for one in table.layers if one.kind != tsv.SPAN and one.type != tsv.DEPENDENCY]
    if chunk.reading.layer:
        return [
            _only(
                [one for one in layers if name.lower() in (one.name.lower(), one.type.lower())],
                f"it has no one chain or relation layer named {name!r}",
                layers,
                chunk,
            )
            for name in dict.fromkeys(re.split("[+,]", chunk.reading.layer))
        ]
    if not (found := [one for one in layers if not relations.denies_identity(one.name)]):
        return []
    found = [
        one for one in found if relations.means_identity(one.name) or one.kind == tsv.CHAIN
    ] or found
    found = list(filter(table.is_used, found)) or found[:1]
    return [_only(found, "which layer holds the coreference is unclear", layers, chunk)]


def _only(found: Sequence[Layer], problem: str, layers: Sequence[Layer], chunk: Chunk) -> Layer:
    if len(found) == 1:
        return found[0]
    names = [one.name for one in found or layers]
    names = names if len(set(names)) == len(names) else [one.type for one in found or layers]
    fix = "export it with one"
    if names:
        fix = f"choose from {', '.join(names)}, as in PATH,layer={names[0]} or layer=A+B"
    raise chunk.error(f"{problem}; {fix}")


def _links(table: Table, chosen: Layer, chunk: Chunk) -> tuple[Spans, list[Relation]]:
    if chosen.kind == tsv.CHAIN:
        return _chain_links(table, chosen, chunk)
    spans, links = _relation_links(table, chosen, chunk)
    is_asked = (
        relations.means_identity(chosen.name) or chunk.reading.layer or chunk.reading.relations
    )
    if not is_asked and (bare := next((k for k in links if k.label == relations.UNLABELLED), None)):
        problem = f"whether the unlabelled links of {chosen.name} mean coreference is unclear"
        fix = f"if they do, add PATH,layer={chosen.name}; layer=none takes no chains"
        raise InputError(chunk.path, bare.line, f"{problem}; {fix}")
    return spans, links


def _clusters(table: Table, chunk: Chunk) -> Clustering:
    spans, links, layers = Spans(), list[Relation](), _chosen_layers(table, chunk)
    for chosen in layers:
        own_spans, own_links = _links(table, chosen, chunk)
        # Each chain layer numbers its spans afresh, as does each layer that relations join.
        owner = chosen.type if chosen.kind == tsv.CHAIN else chosen.features[-1]
        prefix = f"{owner} " if len(layers) > 1 else ""
        spans |= {f"{prefix}{name}": rows for name, rows in own_spans.items()}
        links += [
            k._replace(first=f"{prefix}{k.first}", second=f"{prefix}{k.second}") for k in own_links
        ]
    marked: dict[Hashable, Marked] = {}
    for name, rows in spans.items():
        tokens = sorted({row.token for row in rows})
        if tokens[-1] - tokens[0] >= len(tokens):
            problem = f"the span {name} is broken off here, and goes on further down"
            chunk.reading.fault(chunk.path, rows[0].line, problem, "mark all its words")
            continue
        marked[name] = Marked(Mention(tokens[0], tokens[-1] + 1), rows[0].line)
        whole = {row.token for row in rows if "." not in row.address}
        if not whole.issuperset(tokens):
            log.warning(
                "%s:%d: a mention of part of a word is widened to it", chunk.path, rows[0].line
            )
    return relations.clusters(marked, relations.identities(links, chunk), table.words, chunk)


def _chain_links(table: Table, chains: Layer, chunk: Chunk) -> tuple[Spans, list[Relation]]:
    """A chain layer's links. ``coref->3-2`` is span 2 of chain 3, with its link's label."""
    spans, labels = Spans(), dict[tuple[int, int], tuple[str, int]]()
    for row in table.rows:
        entries = [entry for column in chains.columns for entry in row.entries(column)]
        found = [link for entry in entries if (link := _LINK.fullmatch(entry.value))]
        if len(found) < sum(bool(entry.number) for entry in entries) or (entries and not found):
            problem = "a span of a chain has no link"
            chunk.reading.fault(chunk.path, row.line, problem, "write it as *->CHAIN-PLACE")
        for label, chain, place in (link.groups() for link in found):
            spans.setdefault(f"{int(chain)}-{int(place)}", []).append(row)
            labels[int(chain), int(place)] = tsv.unescaped(label) or relations.UNLABELLED, row.line
    links = [
        Relation(f"{first[0]}-{first[1]}", f"{second[0]}-{second[1]}", *labels[first])
        for first, second in pairwise(sorted(labels))
        if first[0] == second[0]
    ]
    return spans, links


def _span_name(address: str, number: str) -> str:
    """A span's name in the file. One that is alone on one token needs no number."""
    return address if number in ("", "0") else f"[{number}]"


def _relation_links(table: Table, links: Layer, chunk: Chunk) -> tuple[Spans, list[Relation]]:
    """A relation layer's links. ``2-3[7_4]`` leads from span 7, at 2-3, to span 4."""
    if not (base := table.layer(links.features[-1].removeprefix("BT_"))):
        problem = (
            f"the layer {links.name} joins spans of {links.features[-1]!r}, which is no layer here"
        )
        raise chunk.error(f"{problem}; export it with both")
    spans, found = Spans(), []
    for row in table.rows:
        for entry in row.entries(base.first_column):
            spans.setdefault(_span_name(row.address, entry.number), []).append(row)
    for row in table.rows:
        *features, sources = map(row.entries, links.columns)
        if any(len(values) != len(sources) for values in features if values):
            problem = "a relation has not as many labels as sources"
            chunk.reading.fault(chunk.path, row.line, problem, "give each one of both")
            continue
        for place, source in enumerate(sources):
            of_source, _, of_target = source.number.partition("_")
            ends = _span_name(source.value, of_source), _span_name(row.address, of_target)
            named = zip(links.features, features, strict=False)
            label = _label([v[place].value for name, v in named if v and not _REMARK.search(name)])
            found.append(Relation(*ends, label, row.line))
    return spans, found


def _label(values: Sequence[str]) -> str:
    """A relation's label: the feature that says most about identity."""
    known = [tsv.unescaped(value) for value in values if value != relations.UNLABELLED] or [
        relations.UNLABELLED
    ]
    return max(
        known, key=lambda label: (relations.denies_identity(label), relations.means_identity(label))
    )
