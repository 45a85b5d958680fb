"""A neural model in use, and its folder."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import torch
from accelerate import PartialState
from safetensors.torch import load_file, save

from featcoref import storage
from featcoref.core.coreference import Mention, Resolution
from featcoref.core.document import Document
from featcoref.core.errors import InputError
from featcoref.core.explanation import Explanation
from featcoref.languages.language import Language
from neuralcoref_gat.antecedents import Choices, Kept
from neuralcoref_gat.decoding import decode, explain
from neuralcoref_gat.devices import memory_advice, moved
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

    @property
    def device(self) -> torch.device:
        """Where the network is."""
        return self.model.mixer.mean.device

    def to(self, device: torch.device) -> "NeuralResolver":
        """Move the network and its encoder."""
        self.model.to(device)
        self.passages.encoder.to(device)
        return self

    def _predict(self, document: Document) -> tuple[Kept, Choices]:
        passages = self.passages
        advice = "free some memory, or with CUDA_VISIBLE_DEVICES= resolve on the CPU"
        with memory_advice(f"resolving document {document.id!r}", advice):
            prepared = passages.prepare(document)
            blocks = (passages.passage(prepared, *block) for block in passages.blocks(prepared))
            return self.model.eval().predict(moved(block, self.device) for block in blocks)

    def resolve(self, document: Document) -> Resolution:
        """Find the clusters. Nothing is truncated."""
        return decode(*self._predict(document), self.passages.settings)

    def explain(self, document: Document, anaphors: Sequence[Mention]) -> list[Explanation]:
        """Each mention's rivals. A network has no readable features to show."""
        return explain(*self._predict(document), self.passages.settings, anaphors)

    def save(self, folder: Path) -> None:
        """An encoder from the Hub that stayed frozen is only named. Any other is copied in."""
        passages, frozen = self.passages, self.passages.frozen
        if not frozen or Path(passages.settings.encoder).exists():
            passages.encoder.save(folder / _ENCODER)
        state = self.model.state_dict()
        own = {name: state[name].cpu() for name in state if not name.startswith("encoder.")}
        (folder / _WEIGHTS).write_bytes(save(own))
        fingerprint = frozen.fingerprint if frozen else None
        network = {"encoder": fingerprint, "vocabularies": passages.vocabularies}
        storage.write_json(folder / _NETWORK, network)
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
        state = {k: v for k, v in model.state_dict().items() if k.startswith("encoder.")}
        try:
            model.load_state_dict(state | load_file(folder / _WEIGHTS))
        except RuntimeError:
            problem = "these weights do not fit the settings in the manifest"
            raise InputError(folder / _WEIGHTS, None, f"{problem}; {storage.RESTORE}") from None
        return cls(model, passages, History.read(folder)).to(PartialState().device)
