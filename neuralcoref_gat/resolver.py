"""A neural model in use, and its folder."""

import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save

from featcoref import storage
from featcoref.core.calibration import Calibration
from featcoref.core.document import Document
from featcoref.core.errors import InputError
from featcoref.languages.language import Language
from featcoref.languages.universal.pronoun_forms import Clashes
from neuralcoref_gat.calibration import saved_calibration
from neuralcoref_gat.decoding import HeadScores, SpanResolver, SpanScores
from neuralcoref_gat.devices import best_device, memory_advice, stable_kernels, to_device
from neuralcoref_gat.encoder import adapters
from neuralcoref_gat.encoder.model import Encoder
from neuralcoref_gat.history import History
from neuralcoref_gat.network.model import SpanRanker
from neuralcoref_gat.network.passages import Passages, Vocabularies
from neuralcoref_gat.settings import Settings

WEIGHTS, NETWORK, ENCODER = "weights.safetensors", "network.json", "encoder"


@dataclass(frozen=True, slots=True)
class Network:
    """What a model folder says of its network, beside the weights and the settings."""

    encoder: str | None  # the fingerprint of its frozen weights
    vocabularies: Vocabularies
    setup: str | None = None  # the digest of its encoder's configuration and tokenizer
    clashes: Clashes = field(default_factory=dict)


class NeuralResolver(SpanResolver):
    """The network in PyTorch, and what makes its inputs."""

    def __init__(
        self,
        model: SpanRanker,
        passages: Passages,
        history: History | None = None,
        calibration: Calibration | None = None,
        clashes: Clashes | None = None,
    ) -> None:
        super().__init__(passages.settings, passages.language, calibration, clashes or {})
        self.model, self.passages, self.history = model, passages, history or History()

    @property
    def device(self) -> torch.device:
        """Where the network is."""
        return self.model.mixer.mean.device

    def to(self, device: torch.device) -> "NeuralResolver":
        """Move the network and its encoder."""
        self.model.to(device)
        self.passages.encoder.to(device)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """Send the model to another process as its files: Transformers' hooks do not pickle."""
        with tempfile.TemporaryDirectory() as temporary:
            self.save(folder := Path(temporary))
            paths = filter(Path.is_file, folder.rglob("*"))
            files = {path.relative_to(folder): path.read_bytes() for path in paths}
        return _from_files, (files, self.settings, self.language)

    def use_caches(self) -> None:
        """Keep the encoder's output on disk, if all of it is frozen."""
        if self.passages.frozen and not self.settings.tuned_layers:
            self.passages.frozen.cached = True

    def scores(self, document: Document) -> SpanScores:
        """Run the network, a block at a time."""
        advice = "free some memory, or with CUDA_VISIBLE_DEVICES= resolve on the CPU"
        with (
            memory_advice(f"resolving document {document.id!r}", advice),
            stable_kernels(self.device),
        ):
            prepared = self.passages.prepare(document)
            blocks = (self.passages.passage(prepared, *block) for block in prepared.inputs.blocks)
            on_device = (to_device(block, self.device) for block in blocks)
            kept, choices, heads = self.model.eval().predict(on_device)
        found = kept.first_word, kept.last_word, kept.scores, choices.antecedents, choices.scores
        first, last, of_mentions, antecedents, of_pairs = (one.cpu().numpy() for one in found)
        labels = self.passages.vocabularies
        of_heads = {
            name: HeadScores(labels[name], heads[name].float().cpu().numpy()) for name in heads
        }
        return SpanScores(first, last, of_mentions, antecedents, of_pairs, of_heads)

    def export(self, folder: Path) -> None:
        """Write the network for ONNX Runtime."""
        from neuralcoref_gat.onnx.export import export

        export(self.model, self.passages, self.clashes, folder)
        if self.calibration:
            storage.write_json(folder / storage.CALIBRATION, self.calibration)

    def describe(self) -> dict[str, Any]:
        """For the manifest: whether it is calibrated, and its held-out learning curve."""
        return {"calibrated": bool(self.calibration), "learning_curve": self.history.curve}

    def save(self, folder: Path) -> None:
        """Write the model. An encoder from the Hub is only named, unless all of it was trained."""
        passages, frozen, state = self.passages, self.passages.frozen, self.model.trained_state()
        if not frozen or passages.encoder.is_from_folder:
            passages.encoder.save(folder / ENCODER)
            own, of_adapters = adapters.split(state)
            state = {k: v for k, v in own.items() if not k.startswith("encoder.")} | of_adapters
        (folder / WEIGHTS).write_bytes(save({name: state[name].cpu() for name in state}))
        fingerprint = frozen.fingerprint if frozen else None
        network = Network(fingerprint, passages.vocabularies, passages.encoder.setup, self.clashes)
        storage.write_json(folder / NETWORK, network)
        if self.calibration:
            storage.write_json(folder / storage.CALIBRATION, self.calibration)
        self.history.write(folder, plot=True)

    @classmethod
    def load(cls, folder: Path, settings: Settings, language: Language) -> "NeuralResolver":
        """Open a model folder. Its encoder must be the one that it was trained with."""
        network = storage.read_json(folder / NETWORK, Network)
        saved = folder / ENCODER if (folder / ENCODER).is_dir() else None
        encoder = Encoder.of(settings, saved)
        if not saved and network.setup not in (None, encoder.setup):
            problem = f"the configuration or the tokenizer of {settings.encoder} has changed"
            raise InputError(folder, None, f"{problem}; restore that encoder, or retrain")
        passages = Passages(settings, language, network.vocabularies, encoder, cached=False)
        if passages.frozen and passages.frozen.fingerprint != network.encoder:
            problem = f"the weights of {settings.encoder} are not those that it was trained on"
            raise InputError(folder, None, f"{problem}; restore that encoder, or retrain")
        model = SpanRanker(settings, encoder, passages.vocabularies)
        try:
            model.restore(load_file(folder / WEIGHTS))
        except RuntimeError:
            problem = "these weights do not fit the settings in the manifest"
            raise InputError(folder / WEIGHTS, None, f"{problem}; {storage.RESTORE}") from None
        calibration = saved_calibration(folder)
        resolver = cls(model, passages, History.read(folder), calibration, network.clashes)
        return resolver.to(best_device())


def _from_files(
    files: Mapping[Path, bytes], settings: Settings, language: Language
) -> NeuralResolver:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name, content in files.items():
            (path := folder / name).parent.mkdir(exist_ok=True)
            path.write_bytes(content)
        return NeuralResolver.load(Path(folder), settings, language)
