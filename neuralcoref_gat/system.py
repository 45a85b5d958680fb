"""The entry points ``span`` and ``gat``. They do not import torch, which may be missing."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar, Self

from featcoref.core import singletons
from featcoref.core.coreference import Example
from featcoref.core.errors import FeatcorefError, UsageError, require
from featcoref.core.system import Options, Resolver, Run
from featcoref.languages import get_language
from neuralcoref_gat.settings import settings_of

# The settings in which a run takes after its parent only if the user says so.
_AFRESH = """predict_singletons epochs tuned_epochs warm_up whole_documents held_out choose
    checkpoint_every precision recompute graph_backend""".split()
_WORDS_TO_ADAPT, _FEWEST_EPOCHS, _MOST_EPOCHS = 400_000, 4, 20


class Span:
    """The coarse-to-fine span ranker (Lee et al. 2018; Joshi et al. 2020)."""

    with_graph: ClassVar[bool] = False
    libraries: tuple[str, ...] = ("torch", "transformers", "accelerate")
    feats: str | None = None
    takes_partial_annotation = True

    def __init__(self, options: Options) -> None:
        if options.feats:
            raise UsageError(f"--system {options.system} has no templates; leave out --feats")
        self.seed, self.language = options.seed, get_language(options.language, options.rules)
        self._parent, self._changes = options.parent, dict(options.settings)
        if self._parent:
            theirs, files = self._parent.manifest["settings"], self._parent.manifest["files"]
            if self._parent.manifest.get("runtime") == "onnx" and "config.json" not in files:
                problem = f"{self._parent.name} is an export that does not name its weights"
                raise UsageError(f"{problem}; go on from en, or from a model that is not exported")
            for name in {"preset", "encoder", "depth"} & self._changes.keys():
                raise UsageError(f"a model keeps its {name}; leave out --set {name}, or --from")
            inherited = {name: theirs[name] for name in theirs if name not in _AFRESH}
            self._changes = inherited | {"warm_up": 0.1} | self._changes
        self.settings = settings_of(self._changes, self.with_graph, self.language)
        self.needs_syntax = self.with_graph or self.settings.tree_filter
        self.uses_dev = self.settings.choose == "dev"
        require(self.libraries, f"the system {options.system}", "neural")

    @property
    def is_main_process(self) -> bool:
        """False in all but one of the processes that ``accelerate launch`` starts."""
        from neuralcoref_gat.devices import process_state

        return bool(process_state().is_main_process)

    def adapted(self, examples: Sequence[Example], run: Run) -> Self:
        """A copy that knows whether to predict singletons. A resumed run keeps its defaults."""
        from neuralcoref_gat.training.checkpoints import defaults_of

        changes = defaults_of(run.checkpoints) | self._changes
        if self._parent:  # a few documents need many passes, and many need few
            words = sum(len(example.document.words) * example.weight for example in examples)
            epochs = min(max(round(_WORDS_TO_ADAPT / words), _FEWEST_EPOCHS), _MOST_EPOCHS)
            changes = {"epochs": epochs, "tuned_epochs": epochs} | changes
        system, settings = copy(self), settings_of(changes, self.with_graph, self.language)
        choice = singletons.decide(settings.predict_singletons, examples)
        system.settings = replace(settings, predict_singletons=choice)
        return system

    def train(self, examples: Sequence[Example], run: Run) -> Resolver:
        """Train, or go on from the run's checkpoint."""
        from neuralcoref_gat.training.stages import train

        return train(examples, self.settings, self.language, self.seed, run, self._parent)

    def discard(self, checkpoints: Path) -> None:
        """Remove the run's own files, and the folder if that empties it."""
        from neuralcoref_gat.training.checkpoints import discard

        discard(checkpoints)

    @classmethod
    def load(cls, options: Options, folder: Path, manifest: Mapping[str, Any]) -> Resolver:
        """Open a saved model."""
        if manifest.get("runtime") == "onnx":
            if not find_spec("onnxruntime"):
                fix = "install onnxruntime, use Python 3.14 or earlier, or give --model en"
                raise FeatcorefError(f"this model needs ONNX Runtime; {fix}")
            from neuralcoref_gat.onnx.runtime import OnnxResolver

            language = get_language(options.language, options.rules)
            return OnnxResolver(folder, settings_of(options.settings, False, language), language)
        system = cls(options)
        from neuralcoref_gat.resolver import NeuralResolver

        return NeuralResolver.load(folder, system.settings, system.language)


class Gat(Span):
    """The span ranker with graph attention over constituency trees (Jiang and Cohn 2022)."""

    with_graph = True
