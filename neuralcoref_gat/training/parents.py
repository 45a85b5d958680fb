"""What a run takes from the model that it goes on from, whether that is in PyTorch or exported."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from featcoref import storage
from featcoref.core.digests import digest
from featcoref.core.system import Parent
from neuralcoref_gat import resolver
from neuralcoref_gat.cache import Tensors
from neuralcoref_gat.encoder import adapters
from neuralcoref_gat.network.passages import Vocabularies


@dataclass(frozen=True, slots=True)
class Start:
    """A network's weights. ``encoder`` is a folder, unless the settings' own is meant."""

    encoder: Path | None
    weights: Tensors
    vocabularies: Vocabularies
    digest: str


@contextmanager
def opened(parent: Parent) -> Iterator[Start]:
    """The start of a run. An exported model's encoder is unpacked into a temporary folder."""
    folder, known = parent.folder, digest(files=parent.manifest["files"])
    if parent.manifest.get("runtime") != "onnx":
        network = storage.read_json(folder / resolver.NETWORK, resolver.Network)
        encoder = folder / resolver.ENCODER if (folder / resolver.ENCODER).is_dir() else None
        yield Start(encoder, load_file(folder / resolver.WEIGHTS), network.vocabularies, known)
        return
    from neuralcoref_gat.onnx import quantizing, runtime

    graphs = (quantizing.weights(folder / f"{name}.onnx") for name in runtime.GRAPHS)
    of_encoder, *of_head = ({k: torch.tensor(v) for k, v in one.items()} for one in graphs)
    own, of_adapters = adapters.split(of_encoder)
    weights = {name: weight for part in (of_adapters, *of_head) for name, weight in part.items()}
    exported = storage.read_json(folder / runtime.NETWORK, runtime.Network)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        for name in (runtime.TOKENIZER, *runtime.ENCODER_FILES):
            shutil.copyfile(folder / name, Path(temporary, name))
        own = {name.removeprefix("encoder.network."): weight for name, weight in own.items()}
        save_file(own, Path(temporary, "model.safetensors"), {"format": "pt"})
        yield Start(Path(temporary), weights, {"genres": exported.genres, **exported.heads}, known)
