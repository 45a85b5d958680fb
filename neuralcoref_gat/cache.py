"""What training keeps on disk by content, so that only the first run computes it."""

import zlib
from contextlib import suppress
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors import torch as serialization
from torch import Tensor

from featcoref import storage
from featcoref.core.errors import FeatcorefError

Tensors = dict[str, Tensor]
_CHECKSUM = "checksum"


def _path(kind: str, key: str) -> Path:
    return storage.home() / kind / f"{key[:32]}.safetensors"


def load(kind: str, key: str) -> Tensors | None:
    """Read an entry, unless it is missing or damaged."""
    with suppress(OSError, SafetensorError, KeyError):
        tensors = serialization.load(_path(kind, key).read_bytes())
        if int(tensors.pop(_CHECKSUM)) == checksum(tensors):
            return tensors
    return None


def checksum(tensors: Tensors) -> int:
    """The CRC of some tensors. A safetensors file has none, so damage would go unnoticed."""
    total = 0
    for name in sorted(tensors):
        total = zlib.crc32(tensors[name].detach().reshape(-1).view(torch.uint8).numpy().data, total)
    return total


def store(kind: str, key: str, tensors: Tensors) -> Tensors:
    """Write an entry. A cache that cannot be written only costs time."""
    tensors = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
    with suppress(FeatcorefError, OSError), storage.new_file(_path(kind, key)) as stream:
        stream.write(serialization.save(tensors | {_CHECKSUM: torch.tensor(checksum(tensors))}))
    return tensors
