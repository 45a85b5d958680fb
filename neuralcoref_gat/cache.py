"""A frozen encoder's output, kept on disk by content, so that only the first run encodes."""

import hashlib
from contextlib import suppress
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from featcoref import storage
from neuralcoref_gat.devices import moved
from neuralcoref_gat.encoder import Encoder, Reading


class FrozenEncoder:
    """With no folder, nothing is kept. The vectors are the same either way."""

    def __init__(self, encoder: Encoder, folder: Path | None) -> None:
        self.encoder, self.folder = encoder, folder
        self.fingerprint = encoder.fingerprint()

    def _encode(self, reading: Reading) -> Tensor:
        with torch.no_grad():
            vectors = self.encoder.eval()(moved(reading, self.encoder.network.device))
        return vectors.half().cpu()

    def __call__(self, reading: Reading) -> Tensor:
        """(n, layers, width), in half precision."""
        if self.folder is None:
            return self._encode(reading)
        digest = hashlib.sha256(repr((self.fingerprint, self.encoder.layers)).encode())
        for tensor in (*reading.batches, *reading.owned, reading.token):
            digest.update(repr(tensor.shape).encode() + tensor.numpy().tobytes())
        path = self.folder / f"{digest.hexdigest()[:32]}.safetensors"
        with suppress(FileNotFoundError, SafetensorError):  # a damaged entry is made again
            return load(path.read_bytes())["vectors"]
        vectors = self._encode(reading)
        with storage.new_file(path) as stream:
            stream.write(save({"vectors": vectors}))
        return vectors
