"""From gold examples and options to a model, or to cross-validated predictions."""

import dataclasses
import hashlib
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from featcoref import migrations
from featcoref.annotate.annotator import Annotator, relations_of
from featcoref.annotate.parsers import check_parser
from featcoref.annotate.syntax import Deps, default_deps
from featcoref.core.coreference import Example
from featcoref.core.digests import digest
from featcoref.core.document import Document
from featcoref.core.errors import FeatcorefError, UsageError, unknown
from featcoref.core.folds import cross_fit, folds_to_score
from featcoref.core.keys import as_key
from featcoref.core.progress import track
from featcoref.core.system import Options, Parent, Run
from featcoref.languages import better_language, get_language
from featcoref.languages.identification import other_language, other_tags
from featcoref.pipeline.folder import FORMAT, check_files, model_folder, read_manifest, rules_of
from featcoref.pipeline.mixing import TrainingData, mixed, scorable, text_of
from featcoref.pipeline.model import Model
from featcoref.pipeline.systems import system_type
from featcoref.version import __version__


def parent_of(name: str | PathLike[str]) -> Parent:
    """A model to go on from, checked: a folder, or a shipped one's name."""
    check_files(folder := model_folder(name), manifest := read_manifest(folder))
    is_universal = get_language(manifest["language"], rules_of(manifest)).is_universal
    manifest = migrations.manifest(manifest, folder, is_universal)
    return Parent(Path(name).absolute().name, folder.absolute(), manifest)


def _decided(options: Options) -> Options:
    """The options with a system and a language: a parent's, or else the defaults."""
    if (parent := options.parent) is None:
        return replace(
            options, system=options.system or "stacked", language=options.language or "en"
        )
    own = {name: parent.manifest[name] for name in ("system", "language")}
    for name, value in own.items():
        if getattr(options, name) not in ("", value):
            raise UsageError(f"the {name} of {parent.name} is {value}; leave out --{name}")
    return replace(options, rules=rules_of(parent.manifest), **own)


class Trainer:
    """Trains models. Making one checks every option, before any corpus is read."""

    def __init__(
        self,
        options: Options,
        deps: Deps | None = None,
        parser: str | None = None,
        any_language: bool = False,
    ) -> None:
        if deps not in (None, *get_args(Deps)):
            raise unknown("source of dependencies", str(deps), get_args(Deps))
        if not 0 <= options.seed < 2**32:
            raise UsageError(f"the seed must be from 0 to {2**32 - 1}, not {options.seed}")
        check_parser(parser)
        options, inherited = _decided(options), options.parent.manifest if options.parent else {}
        self.options, self.parser = options, parser or inherited.get("parser")
        self.deps = deps or inherited.get("deps")
        self._needs_own_deps = deps == "given"
        self._has_parser = bool(parser or inherited.get("reparse"))
        self.language = get_language(options.language, options.rules)
        self.any_language = any_language
        if deps == "converted" and self.language.is_universal:
            problem = f"the language {options.language} has no rules to convert trees by"
            raise UsageError(f"{problem}; use --deps given or parsed")
        self.system = system_type(options.system)(options)

    def annotate(self, examples: Iterable[Example]) -> tuple[list[Example], Annotator]:
        """The training examples with the layers that the system needs, and what gave them."""
        filled = [example for example in examples if example.document.words]
        if not any(len(cluster) > 1 for example in filled for cluster in example.clusters):
            problem = "the training data has no coreference chains"
            raise FeatcorefError(f"{problem}; give annotated files")
        self._check_language(filled[:20])
        if not self.system.takes_partial_annotation and any(e.judged is not None for e in filled):
            problem = f"{self.options.system} needs whole annotation in one scheme"
            raise UsageError(f"{problem}; use ranker or boosted")
        if all(example.judged is not None for example in filled):
            raise FeatcorefError("every training document is only partly annotated; add whole ones")
        deps = self.deps or default_deps(filled[0].document, self.language)
        # Such a model is for raw text, and a parser's tags may not be the corpus's.
        reparses = self.language.is_universal and self._has_parser and not self._needs_own_deps
        needed = deps if self.system.needs_syntax else None
        annotator = Annotator(
            self.language, needed, self.parser, cached=True, any_language=True, reparses=reparses
        )
        return self._completed(filled, annotator), annotator

    def _check_language(self, examples: Sequence[Example]) -> None:
        """Refuse a corpus in another language. One foreign text is not enough."""
        documents, language = [example.document for example in examples], self.language
        reason = other_language(documents, language)
        reason = reason or (other_tags(documents, language) if self.system.needs_syntax else None)
        if reason and not self.any_language:
            other = better_language(documents[0].words, language) or "CODE"
            problem = f"{examples[0].place} is not in the language {language.code} ({reason})"
            fix = f"pass --language {other}, which may be any with UD trees, or --any-language"
            raise UsageError(f"{problem}; {fix}. In an experiment: language, or any_language")

    def _completed(self, examples: Sequence[Example], annotator: Annotator) -> list[Example]:
        completed = []
        for example in track(examples, "Syntax"):
            if self._needs_own_deps and not example.document.dependencies:
                raise FeatcorefError(f"{example.place} has no dependencies; leave out --deps")
            with example.located_errors():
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
        dev = [one for one in as_key(dev if self.system.uses_dev else ()) if one.document.words]
        if self.system.uses_dev and not dev:
            raise UsageError("choose=dev needs dev documents; give --dev and no --folds")
        run = Run(checkpoints, self._completed(dev, annotator))
        system = self.system.adapted(annotated, run)
        manifest = {
            "format": FORMAT,
            "system": self.options.system,
            "language": self.options.language,
            "feats": self.system.feats,
            "deps": annotator.deps,
            "rules": dataclasses.asdict(self.language.rules),
            "parser": annotator.parser_name,
            "parser_sha256": annotator.parser_fingerprint,
            "seed": self.options.seed,
            "settings": dataclasses.asdict(system.settings),
            "training_data": describe(annotated),
            "chosen_on_dev": describe(dev) if dev else None,
            "versions": {"featcoref": __version__}
            | {name: version(name) for name in self.system.libraries},
        }
        if parent := self.options.parent:
            theirs = {key: parent.manifest.get(key) for key in ("training_data", "parent")}
            sha256 = digest(files=parent.manifest["files"])
            manifest["parent"] = {"name": parent.name, "sha256": sha256, **theirs}
        if self.language.is_universal and annotator.deps:
            relations = relations_of([example.document for example in annotated])
            manifest |= {"relations": sorted(relations), "reparse": annotator.reparses}
        resolver = system.train(annotated, run)
        # A score counts every document of its key, in whatever language.
        return Model(resolver, manifest | resolver.describe(), any_language=True)

    def cross_validate(
        self, examples: Sequence[Example], folds: int
    ) -> tuple[list[Example], list[Example]]:
        """A key, and for each of its documents the answer of a model trained without its fold."""
        key = [examples[index] for index in scorable(examples)]
        texts = len({example.document.name for example in key})
        if not 2 <= folds <= texts:
            fix = f"give --folds from 2 to {texts}" if texts > 1 else "add documents, or give --dev"
            raise UsageError(f"{folds} folds need as many texts, and there are {texts}; {fix}")
        return key, cross_validate(examples, folds, self.train, Model.predict)


def cross_validate(
    examples: Sequence[Example],
    folds: int,
    fit: Callable[[list[Example]], Model],
    predict: Callable[[Model, list[Example]], Iterable[Example]],
) -> list[Example]:
    """A prediction for each of the examples that can be scored."""
    firsts, scored = dict[str, Document](), set(scorable(examples))
    # A copy under another id goes into the fold of the first.
    documents = [firsts.setdefault(text_of(e.document), e.document) for e in examples]

    def answers(training: NDArray[np.bool_]) -> dict[int, Example]:
        model = fit(list(compress(examples, training)))
        held_out = [index for index in sorted(scored) if not training[index]]
        return dict(zip(held_out, predict(model, [examples[i] for i in held_out]), strict=True))

    found = cross_fit(folds_to_score(documents, scored, folds), answers, dict.get, "Folds")
    return [example for example in found if example]


def describe(examples: Sequence[Example]) -> dict[str, Any]:
    """The size of a corpus, and a hash of its words and chains."""
    sha256 = hashlib.sha256()
    for example in examples:
        spans = [[(m.start, m.end) for m in cluster] for cluster in example.clusters]
        sha256.update(ascii((example.document.words, spans)).encode())
        if example.judged is not None or example.weight != 1:
            sha256.update(ascii((sorted(example.judged or ()), example.weight)).encode())
    found = {
        "documents": len(examples),
        "tokens": sum(len(example.document.words) for example in examples),
        "mentions": sum(len(cluster) for example in examples for cluster in example.clusters),
        "sha256": sha256.hexdigest(),
    }
    kinds = Counter((float(example.weight), example.judged is None) for example in examples)
    if set(kinds) - {(1, True)}:
        found["mix"] = [
            {"documents": count, "weight": weight, "annotation": "whole" if whole else "partial"}
            for (weight, whole), count in kinds.items()
        ]
    return found


def train(
    examples: TrainingData,
    *,
    system: str | None = None,
    start: Model | str | PathLike[str] | None = None,
    feats: str | None = None,
    deps: Deps | None = None,
    parser: str | None = None,
    language: str | None = None,
    settings: Mapping[str, object] | None = None,
    seed: int = 0,
    dev: Iterable[Example] = (),
    checkpoints: str | PathLike[str] | None = None,
    any_language: bool = False,
) -> Model:
    """Train on examples, a corpus or several. ``start`` is ``--from``, and the rest have the
    meanings and the defaults of ``featcoref train``."""
    with tempfile.TemporaryDirectory() as temporary:
        if isinstance(start, Model):
            start.save(saved := Path(temporary, "model"))
            start = saved
        parent = parent_of(start) if start else None
        options = Options(system or "", feats, language or "", settings or {}, seed, parent=parent)
        trainer = Trainer(options, deps, parser, any_language)
        folder = Path(checkpoints) if checkpoints else None
        model = trainer.train(mixed(examples, trainer.language), dev, folder)
    model.annotator.any_language = any_language
    return model
