"""A neural model in use, and its folder."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save

from featcoref import storage
from featcoref.core.calibration import Calibration
from featcoref.core.coreference import Link, Mention, Resolution
from featcoref.core.document import Document
from featcoref.core.errors import InputError
from featcoref.core.explanation import Explanation
from featcoref.languages.language import Language
from neuralcoref_gat import held_out
from neuralcoref_gat.antecedents import Choices, Kept
from neuralcoref_gat.decoding import decode, explain
from neuralcoref_gat.devices import memory_advice, moved, process_state
from neuralcoref_gat.encoder import Encoder
from neuralcoref_gat.history import History
from neuralcoref_gat.model import SpanRanker
from neuralcoref_gat.passages import Passages
from neuralcoref_gat.settings import Settings

_WEIGHTS, _NETWORK, _ENCODER = "weights.safetensors", "network.json", "encoder"


@dataclass(frozen=True, slots=True)
class NeuralResolver:
    """The network, and what makes its inputs."""

    model: SpanRanker
    passages: Passages
    history: History = field(default_factory=History)
    calibration: Calibration | None = None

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
        """It crosses to another process as its files: Transformers' hooks cannot be pickled."""
        with tempfile.TemporaryDirectory() as temporary:
            self.save(folder := Path(temporary))
            paths = filter(Path.is_file, folder.rglob("*"))
            files = {path.relative_to(folder): path.read_bytes() for path in paths}
        return _from_files, (files, self.passages.settings, self.passages.language)

    def _predict(self, document: Document) -> tuple[Kept, Choices]:
        passages = self.passages
        advice = "free some memory, or with CUDA_VISIBLE_DEVICES= resolve on the CPU"
        with memory_advice(f"resolving document {document.id!r}", advice):
            prepared = passages.prepare(document)
            blocks = (passages.passage(prepared, *block) for block in passages.blocks(prepared))
            return self.model.eval().predict(moved(block, self.device) for block in blocks)

    def _resolution(self, document: Document, kept: Kept, choices: Choices) -> Resolution:
        found = decode(kept, choices, self.passages.settings)
        if self.calibration is None:
            return found
        groups = held_out.groups(found.links, document, self.passages.language)
        confidences = self.calibration(groups, [link.confidence for link in found.links])
        links = zip(found.links, confidences, strict=True)
        return replace(found, links=tuple(Link(k.anaphor, k.antecedent, p) for k, p in links))

    def resolve(self, document: Document) -> Resolution:
        """Find the clusters. Nothing is truncated."""
        return self._resolution(document, *self._predict(document))

    def explain(self, document: Document, anaphors: Sequence[Mention]) -> Iterator[Explanation]:
        """Each mention's rivals. A network has no readable features to show."""
        kept, choices = self._predict(document)
        return explain(kept, choices, self._resolution(document, kept, choices).links, anaphors)

    def describe(self) -> dict[str, Any]:
        """The held-out score as training went on."""
        return {"calibrated": bool(self.calibration), "learning_curve": self.history.curve}

    def save(self, folder: Path) -> None:
        """An encoder from the Hub is only named, unless it was all trained. Others are copied."""
        passages, frozen, state = self.passages, self.passages.frozen, self.model.trained_state()
        if not frozen or passages.encoder.is_from_folder:
            passages.encoder.save(folder / _ENCODER)
            state = {k: v for k, v in state.items() if not k.startswith("encoder.")}
        (folder / _WEIGHTS).write_bytes(save({name: state[name].cpu() for name in state}))
        fingerprint = frozen.fingerprint if frozen else None
        network = {"encoder": fingerprint, "vocabularies": passages.vocabularies}
        storage.write_json(folder / _NETWORK, network)
        if self.calibration:
            storage.write_calibration(folder, self.calibration)
        self.history.write(folder, plot=True)

    @classmethod
    def load(cls, folder: Path, settings: Settings, language: Language) -> "NeuralResolver":
        """Read what ``save`` wrote."""
        network = storage.read_json(folder / _NETWORK)
        if (folder / _ENCODER).is_dir():
            encoder = Encoder(str(folder / _ENCODER), 1, settings)
        else:
            encoder = Encoder(settings.encoder, settings.depth, settings)
        passages = Passages(settings, language, network["vocabularies"], encoder, cached=False)
        if passages.frozen and passages.frozen.fingerprint != network["encoder"]:
            problem = f"the weights of {settings.encoder} are not those that it was trained on"
            raise InputError(folder, None, f"{problem}; restore that encoder, or retrain")
        model = SpanRanker(settings, encoder, passages.vocabularies)
        try:
            model.restore(load_file(folder / _WEIGHTS))
        except RuntimeError:
            problem = "these weights do not fit the settings in the manifest"
            raise InputError(folder / _WEIGHTS, None, f"{problem}; {storage.RESTORE}") from None
        calibration = None
        if (folder / storage.CALIBRATION).exists():
            calibration = storage.read_calibration(folder, held_out.GROUPS)
        return cls(model, passages, History.read(folder), calibration).to(process_state().device)


def _from_files(
    files: Mapping[Path, bytes], settings: Settings, language: Language
) -> NeuralResolver:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name, content in files.items():
            (path := folder / name).parent.mkdir(exist_ok=True)
            path.write_bytes(content)
        return NeuralResolver.load(Path(folder), settings, language)
