"""What training keeps on disk by content, so that only the first run computes it."""

import hashlib
import zlib
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from featcoref import storage
from featcoref.core.errors import FeatcorefError
from neuralcoref_gat.devices import moved, steady_kernels
from neuralcoref_gat.encoder.model import Encoder, HalfRead
from neuralcoref_gat.inputs.batches import Reading

Tensors = dict[str, Tensor]
_CHECKSUM = "checksum"


def _path(kind: str, key: str) -> Path:
    return storage.home() / kind / f"{key[:32]}.safetensors"


def recall(kind: str, key: str) -> Tensors | None:
    """An entry, unless it is missing or damaged."""
    with suppress(OSError, SafetensorError, KeyError):
        tensors = load(_path(kind, key).read_bytes())
        if int(tensors.pop(_CHECKSUM)) == checksum(tensors):
            return tensors
    return None


def checksum(tensors: Tensors) -> int:
    """Of some tensors on the CPU. A safetensors file has none, so zeroed bytes would be read."""
    total = 0
    for name in sorted(tensors):
        total = zlib.crc32(tensors[name].detach().reshape(-1).view(torch.uint8).numpy().data, total)
    return total


def keep(kind: str, key: str, tensors: Tensors) -> Tensors:
    """Write an entry. A cache that cannot be written only costs time."""
    tensors = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
    with suppress(FeatcorefError, OSError), storage.new_file(_path(kind, key)) as stream:
        stream.write(save(tensors | {_CHECKSUM: torch.tensor(checksum(tensors))}))
    return tensors


class FrozenLayers:
    """The output of the layers that are never trained. Only ``in_bf16`` changes it."""

    def __init__(self, encoder: Encoder, cached: bool, in_bf16: bool = False) -> None:
        self.encoder, self.cached, self.in_bf16 = encoder, cached, in_bf16
        self.fingerprint = encoder.fingerprint()

    def _output(
        self, reading: Reading[Tensor], compute: Callable[[Reading[Tensor]], Tensors]
    ) -> Tensors:
        encoder = self.encoder
        digest = hashlib.sha256(repr((self.fingerprint, encoder.setup, encoder.layers)).encode())
        if self.in_bf16:
            digest.update(b"bf16")
        for tensor in (*reading.batches, *reading.owned, reading.token):
            digest.update(repr(tensor.shape).encode() + tensor.numpy().tobytes())
        if self.cached and (found := recall("encodings", digest.hexdigest())):
            return found
        device = self.encoder.eval().network.device
        precision = torch.autocast(device.type, torch.bfloat16) if self.in_bf16 else nullcontext()
        with torch.no_grad(), steady_kernels(device), precision:
            found = compute(moved(reading, device))
        return keep("encodings", digest.hexdigest(), found) if self.cached else found

    def vectors(self, reading: Reading[Tensor]) -> Tensor:
        """Of an encoder that is frozen whole: (n, layers, width), in half precision."""
        return self._output(reading, lambda read: {"vectors": self.encoder(read).half()})["vectors"]

    def half_read(self, reading: Reading[Tensor]) -> HalfRead:
        """Of one whose top layers are tuned."""

        def begin(window: Reading[Tensor]) -> Tensors:
            found = self.encoder.begin(window)
            return {"state": found.state, "vectors": found.vectors}

        return HalfRead(reading, **self._output(reading, begin))
