"""The output of the encoder's frozen layers, which training computes only once."""

from collections.abc import Callable
from contextlib import nullcontext

import torch
from torch import Tensor

from featcoref.core.digests import digest
from neuralcoref_gat import cache
from neuralcoref_gat.cache import Tensors
from neuralcoref_gat.devices import stable_kernels, to_device
from neuralcoref_gat.encoder.model import Encoder, FrozenOutput
from neuralcoref_gat.inputs.batches import Batches


class FrozenLayers:
    """Runs the layers that are never trained, through the cache if ``cached``."""

    def __init__(self, encoder: Encoder, cached: bool, in_bf16: bool = False) -> None:
        self.encoder, self.cached, self.in_bf16 = encoder, cached, in_bf16
        self.fingerprint = encoder.fingerprint()

    def _output(
        self,
        reading: Batches[Tensor],
        compute: Callable[[Batches[Tensor]], Tensors],
        first_tuned: int | None = None,
    ) -> Tensors:
        """``first_tuned`` counts from 1, since a digest does not tell 0 from ``None``."""
        key = digest(
            first_tuned=first_tuned,
            encoder=(self.fingerprint, self.encoder.setup, self.encoder.layers),
            bf16=self.in_bf16,
            input=[tensor.numpy() for tensor in (*reading.batches, *reading.owned, reading.token)],
        )
        if self.cached and (found := cache.load("encodings", key)):
            return found
        device = self.encoder.eval().network.device
        precision = torch.autocast(device.type, torch.bfloat16) if self.in_bf16 else nullcontext()
        weights = self.encoder.with_rounded_weights() if self.in_bf16 else nullcontext()
        with torch.no_grad(), stable_kernels(device), precision, weights:
            found = compute(to_device(reading, device))
        return cache.store("encodings", key, found) if self.cached else found

    def vectors(self, reading: Batches[Tensor]) -> Tensor:
        """Run a wholly frozen encoder: (n, layers, width), in half precision."""
        return self._output(reading, lambda read: {"vectors": self.encoder(read).half()})["vectors"]

    def frozen_output(self, reading: Batches[Tensor]) -> FrozenOutput:
        """Run the frozen layers of an encoder whose top layers are tuned."""

        def begin(window: Batches[Tensor]) -> Tensors:
            found = self.encoder.begin(window)
            return {"state": found.state, "vectors": found.vectors}

        # Adapters leave every weight frozen, so the fingerprint does not show where they begin.
        found = self._output(reading, begin, first_tuned=self.encoder.last_frozen + 1)
        return FrozenOutput(reading, **found)
