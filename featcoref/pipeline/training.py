"""From gold examples and options to a model, or to cross-validated predictions."""

import dataclasses
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any, get_args

from featcoref.annotate.annotator import Annotator
from featcoref.annotate.parser import check_parser
from featcoref.annotate.syntax import Deps, default_deps
from featcoref.core.coreference import Example
from featcoref.core.errors import FeatcorefError, UsageError, unknown
from featcoref.core.folds import deal
from featcoref.core.progress import track
from featcoref.core.system import Options, Run
from featcoref.languages import better_language, get_language
from featcoref.pipeline.model import FORMAT, Model
from featcoref.pipeline.systems import system_type
from featcoref.version import __version__


class Trainer:
    """A recipe. Making one checks every option, so a slip shows before any corpus is read."""

    def __init__(
        self, options: Options, deps: Deps | None = None, parser: str | None = None
    ) -> None:
        if deps not in (None, *get_args(Deps)):
            raise unknown("source of dependencies", str(deps), get_args(Deps))
        if not 0 <= options.seed < 2**32:
            raise UsageError(f"the seed must be from 0 to {2**32 - 1}, not {options.seed}")
        check_parser(parser)
        self.options, self.deps, self.parser = options, deps, parser
        self.language = get_language(options.language)
        self.system = system_type(options.system)(options)

    def annotate(self, examples: Iterable[Example]) -> tuple[list[Example], Annotator]:
        """The training examples with the layers that the system needs, and what gave them."""
        filled = [example for example in examples if example.document.words]
        if not any(len(cluster) > 1 for example in filled for cluster in example.clusters):
            raise FeatcorefError(
                "the training data has no coreference chains; give annotated files"
            )
        if other := better_language(filled[0].document.words, self.language):
            problem = f"{filled[0].place} is not in the language {self.language.code}"
            raise UsageError(f"{problem}; pass --language {other}, or set it in the experiment")
        if not self.system.takes_partial_annotation and any(e.judged is not None for e in filled):
            raise UsageError(f"{self.options.system} needs whole annotation; use ranker or boosted")
        deps = (self.deps or default_deps(filled[0].document)) if self.system.needs_syntax else None
        annotator = Annotator(self.language, deps, self.parser, cached=True)
        return self._completed(filled, annotator), annotator

    def _completed(self, examples: Sequence[Example], annotator: Annotator) -> list[Example]:
        completed = []
        for example in track(examples, "Syntax"):
            if self.deps == "given" and not example.document.dependencies:
                raise FeatcorefError(f"{example.place} has no dependencies; use --deps converted")
            with example.blamed():
                (document,) = annotator.complete([example.document])
            completed.append(replace(example, document=document))
        return completed

    def train(
        self,
        examples: Iterable[Example],
        dev: Iterable[Example] = (),
        checkpoints: Path | None = None,
    ) -> Model:
        """Train on all the examples. A system sees ``dev`` only if its settings ask to."""
        annotated, annotator = self.annotate(examples)
        dev = [example for example in dev if example.document.words and self.system.uses_dev]
        if self.system.uses_dev and not dev:
            raise UsageError("choose=dev needs dev documents; give --dev and no --folds")
        run, system = (
            Run(checkpoints, self._completed(dev, annotator)),
            self.system.adapted(annotated),
        )
        manifest = {
            "format": FORMAT,
            "system": self.options.system,
            "language": self.options.language,
            "feats": self.system.feats,
            "deps": annotator.deps,
            "parser": annotator.parser_name,
            "seed": self.options.seed,
            "settings": dataclasses.asdict(system.settings),
            "training_data": describe(annotated),
            "chosen_on_dev": describe(dev) if dev else None,
            "versions": {"featcoref": __version__}
            | {name: version(name) for name in self.system.libraries},
        }
        return Model(system.train(annotated, run), manifest)

    def cross_validate(self, examples: Sequence[Example], folds: int) -> list[Example]:
        """Resolve every document with a model that was trained, and tuned, without its fold."""
        texts = len({example.document.name for example in examples})
        if not 2 <= folds <= texts:
            raise UsageError(f"{texts} texts allow from 2 to {texts} folds, not {folds}")
        dealt = list(zip(examples, deal((e.document for e in examples), folds), strict=True))
        predicted: list[Example] = []
        for fold in track(range(folds), "Folds"):
            model = self.train(example for example, own in dealt if own != fold)
            predicted += model.predict(example for example, own in dealt if own == fold)
        return predicted


def describe(examples: Sequence[Example]) -> dict[str, Any]:
    """The size of a corpus, and a hash of its words and chains."""
    digest = hashlib.sha256()
    for example in examples:
        spans = [[(m.start, m.end) for m in cluster] for cluster in example.clusters]
        digest.update(ascii((example.document.words, spans)).encode())
    return {
        "documents": len(examples),
        "tokens": sum(len(example.document.words) for example in examples),
        "mentions": sum(len(cluster) for example in examples for cluster in example.clusters),
        "sha256": digest.hexdigest(),
    }


def train(
    examples: Iterable[Example],
    *,
    system: str = "stacked",
    feats: str | None = None,
    deps: Deps | None = None,
    parser: str | None = None,
    language: str = "en",
    settings: Mapping[str, object] | None = None,
    seed: int = 0,
    dev: Iterable[Example] = (),
    checkpoints: str | PathLike[str] | None = None,
) -> Model:
    """Train a model. The arguments are the options of ``featcoref train``."""
    trainer = Trainer(Options(system, feats, language, settings or {}, seed), deps, parser)
    return trainer.train(examples, dev, Path(checkpoints) if checkpoints else None)
