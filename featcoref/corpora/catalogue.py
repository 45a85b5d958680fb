"""The corpora that have a name, and where their splits are."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from featcoref import storage
from featcoref.core.coreference import Example
from featcoref.core.errors import FeatcorefError, UsageError, unknown
from featcoref.corpora import benchmarks, craft, gum
from featcoref.corpora.upstream import Upstream
from featcoref.formats import files
from featcoref.formats.reading import ReadOptions, split_options

_SPLITS = ("train", "dev", "test", "gentle")


@dataclass(frozen=True, slots=True)
class Entry:
    """A named corpus. One without ``upstream`` ships in the package."""

    description: str
    upstream: str | None = None
    build: Callable[[Upstream, Path], None] | None = None
    language: str = "en"
    scheme: str = "ontonotes"


CORPORA = {
    "sample": Entry("Short model-written, model-labelled texts: a demonstration only. MIT"),
    "sample-zh": Entry("The same in Chinese, and smaller still. MIT", language="zh"),
    "ontogum": Entry(
        "GUM V11.1.0 with OntoNotes-style chains. Annotations CC BY 4.0; some texts non-commercial",
        "gum",
        gum.build_ontogum,
    ),
    "gum": Entry(
        "The same texts in GUM's own scheme, with singletons, as CorefUD. Licensed as ontogum",
        "gum",
        gum.build_gum,
        scheme="gum",
    ),
    "craft": Entry(
        "Biomedical articles with gold trees, as in their shared task. Annotations CC BY 3.0",
        "craft",
        craft.build,
        scheme="craft",
    ),
    "gap": Entry("Raw text, a pronoun and two names. Apache 2.0", "gap", benchmarks.build_gap),
    "winobias": Entry(
        "Pronouns with and against stereotypes. MIT",
        "winobias",
        benchmarks.build_winobias,
        scheme="winobias",
    ),
    "litbank": Entry(
        "Novels: tokens and chains, with singletons. CC BY 4.0",
        "litbank",
        benchmarks.build_litbank,
        scheme="litbank",
    ),
}


def language_of(name: str | None) -> str:
    """The language of ``CORPUS`` or ``CORPUS:SPLIT``. Any other data is taken to be English."""
    return CORPORA.get((name or "").partition(":")[0], CORPORA["sample"]).language


def _folder(name: str) -> Path:
    if name not in CORPORA:
        raise unknown("corpus", name, CORPORA)
    return (storage.home() / "corpora" if CORPORA[name].upstream else Path(__file__).parent) / name


def splits(name: str) -> dict[str, Path]:
    """The files of those splits that are on this machine."""
    folder = _folder(name)
    return {split: file for split in _SPLITS for file in folder.glob(f"{split}.*")}


def split_path(name: str, split: str) -> Path:
    """The file of one split."""
    found = splits(name)
    if not found:
        raise FeatcorefError(f"the corpus {name} is not here yet; run: featcoref corpus get {name}")
    if split not in found:
        raise unknown(f"split of {name}", split, found)
    return found[split]


def locate(path: str | os.PathLike[str]) -> str:
    """The file behind ``CORPUS:SPLIT``. Any other path stays as it is."""
    name, colon, split = str(path).partition(":")
    is_split = colon and name in CORPORA and not Path(path).exists()
    return str(split_path(name, split) if is_split else path)


def with_reading(text: str | os.PathLike[str]) -> tuple[str, ReadOptions]:
    """The file behind a path that may have options, and what those say."""
    path, options = split_options(str(text))
    return locate(path), ReadOptions.of(path, options)


def read(path: str | os.PathLike[str]) -> Iterator[Example]:
    """The documents of a file, a folder, a pattern, ``-`` or a split (``ontogum:dev``).

    Options may follow: ``exports,layer=Coref,relations=coref+ana,broken=drop``.
    """
    return files.read(*with_reading(path))


def get(name: str, checkout: Path | None = None, url: str | None = None) -> dict[str, Path]:
    """Build a corpus from a checkout or a download, replacing any earlier copy."""
    folder, corpus = _folder(name), CORPORA[name]
    if checkout and url:
        raise UsageError("--from and --url name two sources; give one")
    if corpus.upstream and corpus.build:
        upstream = Upstream(
            corpus.upstream, storage.home() / "downloads" / corpus.upstream, checkout, url
        )
        with storage.new_folder(folder) as temporary:
            corpus.build(upstream, temporary)
            if not any(any(temporary.glob(f"{split}.*")) for split in _SPLITS):
                raise FeatcorefError(f"{checkout}: no documents of {name}; give a whole checkout")
    return splits(name)
