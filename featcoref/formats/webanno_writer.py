"""Writing WebAnno TSV 3.3, in the layers that every INCEpTION project has."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from featcoref.core.coreference import Example
from featcoref.core.errors import UsageError
from featcoref.formats import spacing
from featcoref.formats import webanno_table as tsv
from featcoref.formats.chains import plain_spans
from featcoref.formats.layers import one_line
from featcoref.formats.webanno import NAME
from featcoref.formats.writer import Writer, Written

Columns = list[list[str]]  # each with a cell for every token


class WebannoWriter(Writer[Example]):
    """Writes one document a file. With new chains, a project's own layers are left out."""

    name, suffixes = NAME, (".tsv",)

    def document(self, item: Example, written: Written) -> str:
        if written.documents:
            problem = "a WebAnno file holds one document, and there are more"
            raise UsageError(
                f"{problem}; write a folder with: featcoref convert FILE FOLDER --to {NAME}"
            )
        written.documents += 1
        source = item.source
        is_kept = source and source.format == NAME and source.lines and item.is_as_read
        return "".join(
            line + "\n" for line in (source.lines if source and is_kept else _lines(item))
        )


def _cells(values: Sequence[str] | None, size: int, blank: str) -> list[str]:
    return [tsv.escaped(one_line(value)) or blank for value in values or [""] * size]


def _layers(example: Example, addresses: Sequence[str]) -> Iterator[tuple[str, Columns]]:
    """Each layer's declaration and columns: spans first, then chains, then relations."""
    document, size = example.document, len(addresses)
    if document.tags or document.dependencies:  # an arc joins two tags
        tags = [_cells(document.tags, size, "*"), _cells(document.upos, size, "*")]
        yield f"{tsv.SPAN}={tsv.POS}|PosValue|coarseValue", tags
    if document.feats:
        yield f"{tsv.SPAN}={tsv.MORPHOLOGY}|value", [_cells(document.feats, size, "_")]
    if document.lemmas:
        yield f"{tsv.SPAN}={tsv.LEMMA}|value", [_cells(document.lemmas, size, "_")]
    stacked: list[list[tuple[int, int]]] = [[] for _ in addresses]
    for chain, spans in enumerate(plain_spans(example), 1):
        for place, (start, end) in enumerate(spans, 1):
            for token in range(start, end):
                stacked[token].append((chain, place))
    links = ["|".join(f"*->{chain}-{place}" for chain, place in cell) or "_" for cell in stacked]
    types = ["|".join(f"*[{chain}]" for chain, _ in cell) or "_" for cell in stacked]
    yield f"{tsv.CHAIN}={tsv.COREFERENCE}|referenceRelation|referenceType", [links, types]
    if arcs := document.dependencies:
        sources = [addresses[token if g < 0 else g] for token, g in enumerate(arcs.governors)]
        columns = [_cells(arcs.relations, size, "*"), ["basic"] * size, sources]
        yield f"{tsv.RELATION}={tsv.DEPENDENCY}|DependencyType|flavor|BT_{tsv.POS}", columns


def _tokenized(example: Example) -> tuple[Example, spacing.Spelt]:
    """The format keeps only words. If a text has more, such as markup, it is divided anew."""
    spelt = spacing.spelt(example)
    if not "".join(spelt.gaps).strip():
        return example, spelt
    from featcoref.formats.segmenting import Segmented

    places = spelt.offsets
    chains = [[(places[a][0], places[b - 1][1]) for a, b in own] for own in plain_spans(example)]
    words = Segmented(spelt.text, [extent for chain in chains for extent in chain])
    clusters = tuple(tuple(filter(None, (words.mention([one]) for one in own))) for own in chains)
    divided = Example(words.document(example.document.id), clusters)
    return divided, spacing.Spelt(spelt.text, words.offsets)


def _lines(example: Example) -> Iterator[str]:
    """A document's lines. Each character of white space becomes a space, so offsets still hold."""
    example, spelt = _tokenized(example)
    sentences, gaps = list(example.document.sentences()), list(map(len, spelt.gaps[:-1]))
    words = [one_line(word).strip() or "_" for word in spelt.words]
    sizes = [len(word.encode("utf-16-le")) // 2 for word in words]  # as Java counts
    ends = list(accumulate(gap + size for gap, size in zip(gaps, sizes, strict=True)))
    addresses = [
        f"{number}-{place}"
        for number, (start, end) in enumerate(sentences, 1)
        for place in range(1, end - start + 1)
    ]
    layers = dict(_layers(example, addresses))
    yield from ("#FORMAT=WebAnno TSV 3.3", *(f"#T_{declaration}" for declaration in layers), "")
    for start, end in sentences:
        text = words[start] + "".join(" " * gaps[i] + words[i] for i in range(start + 1, end))
        yield from ("", "#Text=" + text.replace("\\", "\\\\"))
        for i in range(start, end):
            cells = (column[i] for columns in layers.values() for column in columns)
            word = addresses[i], f"{ends[i] - sizes[i]}-{ends[i]}", tsv.escaped(words[i])
            yield "\t".join([*word, *cells, ""])
