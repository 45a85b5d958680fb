"""OntoGUM: GUM's texts with OntoNotes-style chains (Zeldes 2017; Zhu, Pradhan and Zeldes 2021)."""

import logging
import re
from pathlib import Path

from featcoref import storage
from featcoref.core.errors import InputError
from featcoref.core.progress import track
from featcoref.core.text_files import read_text
from featcoref.corpora.upstream import Upstream
from featcoref.formats import corefud
from featcoref.syntax.trees import TreeBuilder, TreeError, to_brackets

log = logging.getLogger(__name__)

_SPLITS = {"train": "train", "dev": "dev", "test": "test", "test2": "gentle"}


def build(upstream: Upstream, folder: Path) -> None:
    """Write one CoNLL-U file a split, with GUM's trees added as comments."""
    storage.write_text(folder / "LICENSE.txt", read_text(upstream.fetch("LICENSE.txt")))
    log.info("Reddit documents are left out: GUM ships them without their words")
    for split, names in _split_names(read_text(upstream.fetch("splits.md"))).items():
        chains = {name: f"coref/ontogum/conllu/{name}.conllu" for name in names}
        if not any(map(upstream.has, chains.values())):
            log.warning("the checkout has no documents of the %s split, so it is not built", split)
            continue
        lines = []
        for name in track(names, f"Building {split}"):
            files = upstream.fetch(chains[name]), upstream.fetch(f"const/{name}.ptb")
            try:
                lines += _join(*files)
            except InputError as error:
                log.warning("left out %s, which is faulty upstream: %s", name, error)
        storage.write_text(folder / f"{split}.conllu", "\n".join(lines) + "\n")


def _split_names(markdown: str) -> dict[str, list[str]]:
    sections = re.findall(r"^## (\w+)\s*\n(.*?)(?=^## |\Z)", markdown, re.MULTILINE | re.DOTALL)
    return {
        _SPLITS[title]: [n for n in re.findall(r"\* (\S+)", body) if "_reddit_" not in n]
        for title, body in sections
    }


def _join(chains: Path, trees: Path) -> list[str]:
    lines = [*read_text(chains).rstrip("\n").split("\n"), ""]
    (example,) = map(corefud.parse, corefud.split(lines, str(chains)))
    document, builder = example.document, TreeBuilder()
    brackets = re.split(r"\n\s*\n", read_text(trees).strip())
    try:
        for tree, (start, end) in zip(brackets, document.sentences(), strict=True):
            builder.add_brackets(tree, end - start)
    except (TreeError, ValueError) as error:
        raise InputError(trees, None, f"its trees do not fit {chains.name} ({error})") from None
    comments = iter(to_brackets(builder.build(), document.words))
    joined, in_sentence = [], False
    for line in lines:
        if line[:1].isdigit() and not in_sentence:
            joined.append(f"# constituency = {next(comments)}")
        in_sentence = line[:1].isdigit()
        joined.append(line)
    return joined
