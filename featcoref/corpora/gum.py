"""GUM (Zeldes 2017), and OntoGUM: its texts with OntoNotes-style chains (Zhu et al. 2021)."""

import logging
import re
from collections.abc import Callable
from pathlib import Path

from featcoref import storage
from featcoref.core.document import Document
from featcoref.core.errors import InputError
from featcoref.core.progress import track
from featcoref.core.text_files import read_text
from featcoref.corpora.upstream import Upstream
from featcoref.formats import corefud
from featcoref.formats.corefud_writer import with_heads
from featcoref.syntax.trees import TreeBuilder, TreeError, to_brackets

log = logging.getLogger(__name__)

_SPLITS = {"train": "train", "dev": "dev", "test": "test", "test2": "gentle"}


class _Faulty(Exception):
    """A document whose checksum is right, and which still cannot be read."""


def build_gum(upstream: Upstream, folder: Path) -> None:
    """GUM's own scheme, with heads for CorefUD's scorer: one CoNLL-U file a split."""
    _build(upstream, folder, "dep", lambda chains, _: _read(chains)[0])


def build_ontogum(upstream: Upstream, folder: Path) -> None:
    """OntoGUM, with GUM's trees added as comments."""

    def with_trees(chains: Path, name: str) -> list[str]:
        return _join(chains, upstream.fetch(f"const/{name}.ptb"))

    _build(upstream, folder, "coref/ontogum/conllu", with_trees)


def _build(
    upstream: Upstream, folder: Path, source: str, lines_of: Callable[[Path, str], list[str]]
) -> None:
    storage.write_text(folder / "LICENSE.txt", read_text(upstream.fetch("LICENSE.txt")))
    log.info("Reddit documents are left out: GUM ships them without their words")
    for split, names in _split_names(read_text(upstream.fetch("splits.md"))).items():
        paths = {name: f"{source}/{name}.conllu" for name in names}
        if not any(map(upstream.has, paths.values())):
            log.warning("the checkout has no documents of the %s split, so it is not built", split)
            continue
        lines = []
        for name in track(names, f"Building {split}"):
            try:
                lines += lines_of(upstream.fetch(paths[name]), name)
            except _Faulty as error:
                log.warning("left out %s, which is faulty upstream: %s", name, error)
        storage.write_text(folder / f"{split}.conllu", "\n".join(lines) + "\n")


def _split_names(markdown: str) -> dict[str, list[str]]:
    sections = re.findall(r"^## (\w+)\s*\n(.*?)(?=^## |\Z)", markdown, re.MULTILINE | re.DOTALL)
    return {
        _SPLITS[title]: [n for n in re.findall(r"\* (\S+)", body) if "_reddit_" not in n]
        for title, body in sections
    }


def _read(chains: Path) -> tuple[list[str], Document]:
    lines = [*read_text(chains).rstrip("\n").split("\n"), ""]
    try:
        (example,) = map(corefud.parse, corefud.split(lines, str(chains)))
    except InputError as error:
        raise _Faulty(error) from None
    return with_heads(example), example.document


def _join(chains: Path, trees: Path) -> list[str]:
    (lines, document), builder = _read(chains), TreeBuilder()
    brackets = re.split(r"\n\s*\n", read_text(trees).strip())
    try:
        for tree, (start, end) in zip(brackets, document.sentences(), strict=True):
            builder.add_brackets(tree, end - start)
    except (TreeError, ValueError) as error:
        raise _Faulty(f"{trees}: its trees do not fit {chains.name} ({error})") from None
    comments = iter(to_brackets(builder.build(), document.words))
    joined, in_sentence = [], False
    for line in lines:
        if line[:1].isdigit() and not in_sentence:
            joined.append(f"# constituency = {next(comments)}")
        in_sentence = line[:1].isdigit()
        joined.append(line)
    return joined
