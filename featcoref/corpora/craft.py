"""CRAFT (Cohen et al. 2017), by the protocol of its shared task (Baumgartner et al. 2019)."""

import logging
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from featcoref import storage
from featcoref.core.coreference import Clustering, Example, Mention, in_text_order
from featcoref.core.document import Span
from featcoref.core.errors import InputError
from featcoref.core.progress import track
from featcoref.core.text_files import read_text
from featcoref.corpora.upstream import Upstream
from featcoref.formats import files

log = logging.getLogger(__name__)

_TEXT, _TREES = "articles/txt/{}.txt", "structural-annotation/treebank/penn/{}.tree"
_CHAINS = "coreference-annotation/knowtator-2/{}.xml"
# What each may stand for in the text.
_ESCAPES = {f"-L{kind}B-": r"[(\[{]" for kind in "RSC"} | {
    f"-R{kind}B-": r"[)\]}]" for kind in "RSC"
}
_ESCAPES |= dict.fromkeys(("``", "''"), "(?:``|''|[\"“”])")
_ESCAPE = re.compile(f"({'|'.join(_ESCAPES)})")


def build(upstream: Upstream, folder: Path) -> None:
    """Write a CoNLL-U file for each split: only that format holds discontinuous mentions."""
    storage.write_text(folder / "LICENSE.txt", read_text(upstream.fetch("LICENSE.txt")))
    for split in ("train", "dev", "test"):
        ids = f"articles/ids/craft-ids-{split}.txt"
        names = read_text(upstream.fetch(ids)).split() if upstream.has(ids) else []
        if any(upstream.has(_CHAINS.format(name)) for name in names):
            articles = (article(upstream, name) for name in track(names, f"Building {split}"))
            files.write(articles, folder / f"{split}.conllu")
        else:
            log.warning("the checkout has no documents of the %s split, so it is not built", split)


def article(upstream: Upstream, name: str) -> Example:
    """The treebank's tokens, tags and trees, with the chains of identity."""
    (parsed,) = files.read(upstream.fetch(_TREES.format(name)))
    offsets = list(_offsets(parsed.document.words, upstream.fetch(_TEXT.format(name))))
    chains = _chains(ElementTree.parse(upstream.fetch(_CHAINS.format(name))).getroot())
    mentions = [[_mention(pieces, offsets) for pieces in chain] for chain in chains]
    words = tuple(map(str.strip, parsed.document.words))  # a few end in a thin space
    return Example(replace(parsed.document, id=name, words=words), _merged(mentions))


def _offsets(words: Sequence[str], path: Path) -> Iterator[Span]:
    """Where each leaf is in the article's text."""
    text, at = read_text(path), 0
    for word in words:
        pieces = (_ESCAPES.get(piece) or re.escape(piece) for piece in _ESCAPE.split(word))
        if not (found := re.compile(rf"\s*({''.join(pieces)})").match(text, at)):
            problem = f"it has {text[at : at + 20]!r} where the treebank has {word!r}"
            raise InputError(path, text.count("\n", 0, at) + 1, f"{problem}; check it out again")
        at = found.end()
        yield found.span(1)


def _chains(project: ElementTree.Element) -> Iterator[list[list[Span]]]:
    """Each chain's mentions, and each mention's pieces, in characters."""
    pieces = {
        annotation.get("id"): [
            (int(span.attrib["start"]), int(span.attrib["end"])) for span in annotation.iter("span")
        ]
        for annotation in project.iter("annotation")
    }
    for graph in project.iter("graph-space"):
        of_vertex = {one.get("id"): pieces[one.get("annotation")] for one in graph.iter("vertex")}
        members = defaultdict(list)
        for triple in graph.iterfind("triple[@property='Coreferring strings']"):
            members[triple.get("subject")].append(of_vertex[triple.get("object")])
        yield from (chain for chain in members.values() if len(chain) > 1)


def _mention(pieces: Sequence[Span], offsets: Sequence[Span]) -> Mention | None:
    """The mention over some character ranges, each widened to whole tokens."""
    tokens = set[int]()
    for start, end in pieces:
        first = bisect_right(offsets, start, key=lambda token: token[1])
        tokens.update(range(first, bisect_left(offsets, end, key=lambda token: token[0])))
    return Mention.over(sorted(tokens), None) if tokens else None


def _merged(chains: Sequence[Sequence[Mention | None]]) -> Clustering:
    """Merge the chains that share a mention."""
    from scipy.cluster.hierarchy import DisjointSet

    entities = DisjointSet(mention for chain in chains for mention in chain if mention)
    for chain in (list(filter(None, chain)) for chain in chains):
        for mention in chain:
            entities.merge(chain[0], mention)
    return in_text_order(sorted(map(sorted, entities.subsets())))
