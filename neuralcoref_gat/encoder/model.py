"""The pretrained encoder, run over windows: whole, or in a frozen half and a tuned one."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import torch
from safetensors import SafetensorError
from torch import Tensor, nn

from featcoref.core.digests import digest
from featcoref.core.errors import FeatcorefError, UsageError, first_line
from neuralcoref_gat.encoder import adapters, pretrained
from neuralcoref_gat.inputs.batches import Batches, batches_of
from neuralcoref_gat.inputs.subwords import Splitter
from neuralcoref_gat.inputs.windows import Pieces, Windows
from neuralcoref_gat.settings import Settings

_CHOOSE = "choose an encoder that docs/neural.md lists as tested"
_PROBE = "It is a Café".split()


@dataclass(frozen=True, slots=True)
class FrozenOutput:
    """The frozen layers' output for one window, from which the tuned layers go on."""

    reading: Batches[Tensor]
    state: Tensor  # (1, length, width): the input of the first tuned layer
    vectors: Tensor  # (n, layers, width), for those mixed layers that are frozen


class Encoder(nn.Module):
    """A Transformers encoder, cut to ``depth``. Layer 0 is the embeddings."""

    def __init__(self, source: str, depth: float, settings: Settings) -> None:
        super().__init__()
        self.network, self.tokenizer = pretrained.load(source, depth, settings.keep_case)
        config, self.is_from_folder = self.network.config, Path(source).exists()
        self.width: int = config.hidden_size
        self.depth: int = config.num_hidden_layers
        self.layers = list(range(self.depth, -1, -2))[: settings.mixed_layers]
        self.last_frozen = max(self.depth - settings.tuned_layers, 0)
        self._is_half: bool = config.is_encoder_decoder
        self._drops_out = settings.fine_tune
        # RoBERTa's table of positions has two rows that no token may use.
        limit = getattr(config, "max_position_embeddings", settings.window)
        limit = limit if limit > 0 else settings.window  # XLNet has none
        limit -= 2 * hasattr(getattr(self.network, "embeddings", None), "padding_idx")
        definition, unknown = self.tokenizer.backend_tokenizer.to_str(), self.tokenizer.unk_token_id
        self.splitter = Splitter(definition, unknown, min(settings.window, limit), self._is_half)
        if settings.add_spaces and not self.splitter.sees_spaces():
            self.splitter.add_spaces()
            if not self.splitter.sees_spaces():
                problem = f"the tokenizer of {source} splits words differently from running text"
                raise FeatcorefError(f"{problem}; {_CHOOSE}")
        # All that decides its output, beside the weights.
        vocabulary, pieces = self.tokenizer.get_vocab(), self.splitter.pieces(_PROBE, None).ids
        stated = pretrained.configuration(source)
        self.setup = digest(configuration=stated, vocabulary=vocabulary, pieces=pieces)
        self._check_whole(source)
        for name, weight in self.network.named_parameters():
            weight.requires_grad_(settings.fine_tune and not pretrained.is_unused(name))
        if settings.fine_tune and settings.recompute:
            renamed = hasattr(self.network, "activation_checkpointing_enable")  # during version 5
            kind = "activation" if renamed else "gradient"
            try:
                getattr(self.network, f"{kind}_checkpointing_enable")()
            except ValueError:
                raise UsageError(f"{source} cannot recompute; use --set recompute=false") from None
        if settings.tuned_layers:
            self._check_halves(source)
            tuned = getattr(*self._place_of_layers())[self.last_frozen :]
            if settings.adapter_rank:
                adapters.add(self.network, tuned, settings.adapter_rank)
            else:
                tuned.requires_grad_(True)
        self._rounded: dict[Tensor, Tensor] = {}

    @classmethod
    def of(cls, settings: Settings, saved: Path | None) -> Self:
        """The settings' encoder; or a model's own copy, which has already been cut."""
        return (
            cls(str(saved), 1, settings)
            if saved
            else cls(settings.encoder, settings.depth, settings)
        )

    def train(self, mode: bool = True) -> Self:
        """Set the mode. Only an encoder that is trained whole has dropout."""
        return super().train(mode and self._drops_out)

    @contextmanager
    def with_rounded_weights(self) -> Iterator[None]:
        """Use bf16 copies of the frozen matrices, which autocast would make anew at each use."""
        maps = (module for module in self._stack.modules() if isinstance(module, nn.Linear))
        exact = {one.weight: one.weight.data for one in maps if not one.weight.requires_grad}
        self._rounded = self._rounded or {weight: weight.data.bfloat16() for weight in exact}
        try:
            for weight in exact:
                weight.data = self._rounded[weight]
            yield
        finally:
            for weight, data in exact.items():
                weight.data = data

    @property
    def _stack(self) -> Any:
        return self.network.get_encoder() if self._is_half else self.network

    def batches(
        self, pieces: Pieces, windows: Windows, first: int, last: int, by_word: bool
    ) -> Batches[Tensor]:
        """The windows that own the words ``first:last``."""
        found = batches_of(self.splitter, pieces, windows, (first, last), by_word)
        batches, owned = (
            tuple(map(torch.from_numpy, arrays)) for arrays in (found.batches, found.owned)
        )
        return Batches(batches, owned, torch.from_numpy(found.token), torch.from_numpy(found.sizes))

    def _states(self, batch: Tensor) -> Sequence[Tensor]:
        return self._stack(input_ids=batch, output_hidden_states=True).hidden_states

    def _owned(self, states: Sequence[Tensor], layers: Sequence[int], owned: Tensor) -> Tensor:
        """Some layers' vectors of the pieces that the windows own: (pieces, layers, width)."""
        kept = [states[layer].flatten(0, 1).index_select(0, owned) for layer in layers]
        if not kept:
            return states[0].new_zeros(len(owned), 0, self.width)
        pieces = torch.stack(kept, 1).float()
        # T5's states grow with depth, until a few pieces would outweigh the rest of their words.
        return _normalised(pieces) if self._is_half else pieces

    def forward(self, source: Batches[Tensor] | tuple[FrozenOutput, ...]) -> Tensor:
        """Token vectors, (n, layers, width). A word is the mean of its pieces."""
        if not isinstance(source, Batches):
            return torch.cat([self._finish(window) for window in source])
        return _tokens(torch.cat(list(map(self.pieces, source.batches, source.owned))), source)

    def pieces(self, batch: Tensor, owned: Tensor) -> Tensor:
        """The vectors of some pieces of some windows."""
        return self._owned(self._states(batch), self.layers, owned)

    @torch.no_grad()
    def begin(self, reading: Batches[Tensor]) -> FrozenOutput:
        """Run the frozen layers over one window."""
        # One layer more, because the last state of a stack may be normalised.
        with self._only(range(self.last_frozen + 1)):
            states = self._states(*reading.batches)
        frozen = [layer for layer in self.layers if layer <= self.last_frozen]
        vectors = _tokens(self._owned(states, frozen, *reading.owned), reading)
        return FrozenOutput(reading, states[self.last_frozen], vectors.half())

    def _finish(self, window: FrozenOutput) -> Tensor:
        every, reading = getattr(*self._place_of_layers()), window.reading
        tuned = range(self.last_frozen, self.depth)
        # T5's first layer makes the position biases of all the others.
        first, second = (adapters.split(layer.state_dict())[0] for layer in (every[0], every[-1]))
        is_needed = self.last_frozen and first.keys() != second.keys()
        with (
            self._only([0, *tuned] if is_needed else tuned),
            every[tuned[0]].register_forward_pre_hook(lambda _, given: (window.state, *given[1:])),
        ):
            states = self._states(*reading.batches)
        from_top = [layer - self.depth - 1 for layer in self.layers if layer > self.last_frozen]
        vectors = _tokens(self._owned(states, from_top, *reading.owned), reading)
        return torch.cat([vectors, window.vectors.float()], 1)

    def _place_of_layers(self) -> tuple[nn.Module, str]:
        return next(
            (parent, name)
            for parent in self._stack.modules()
            for name, child in parent.named_children()
            if isinstance(child, nn.ModuleList) and len(child) == self.depth
        )

    @contextmanager
    def _only(self, layers: Sequence[int]) -> Iterator[None]:
        """Leave out all but some layers, counted from 0."""
        parent, name = self._place_of_layers()
        every = getattr(parent, name)
        setattr(parent, name, nn.ModuleList(every[layer] for layer in layers))
        try:
            yield
        finally:
            setattr(parent, name, every)

    def _probe(self) -> Batches[Tensor]:
        pieces = self.splitter.pieces(["It", "is", "a"], None)
        return self.batches(pieces, Windows.disjoint(pieces, [(0, 3)]), 0, 3, True)

    @torch.no_grad()
    def _check_whole(self, source: str) -> None:
        """Refuse an architecture that cannot encode a few words."""
        try:
            self.eval()(self._probe())
        except Exception as error:
            problem = f"the encoder {source} ({self.network.config.model_type}) cannot be run"
            raise FeatcorefError(f"{problem} ({first_line(error)}); {_CHOOSE}") from None

    def _check_halves(self, source: str) -> None:
        """Refuse an encoder whose frozen and tuned layers, run apart, give another output."""
        reading = self._probe()
        # The whole goes first: Transformers will only report the layers that it meets now.
        whole = self.eval()(reading)
        try:
            agree = torch.allclose(self((self.begin(reading),)), whole, rtol=0.01, atol=0.01)
        except Exception:
            agree = False
        if not agree:
            fix = "use --set tuned_layers=0, with fine_tune=true to train it whole"
            raise UsageError(f"the top layers of {source} cannot be run by themselves; {fix}")

    def fingerprint(self, whole: bool = False) -> str:
        """A hash of the weights that are never trained, or of all as they are now."""
        found = hashlib.sha256()
        for weight in self.network.parameters():
            if whole or not weight.requires_grad:
                found.update(weight.detach().cpu().contiguous().numpy().data)
        return found.hexdigest()[:32]

    def save(self, folder: Path) -> None:
        """Write a folder that opens as an encoder again. It has no adapters."""
        own, _ = adapters.split(self.network.state_dict())
        try:
            with pretrained.quiet():
                self.network.save_pretrained(folder, state_dict=own)
                self.tokenizer.save_pretrained(folder)
        except Exception as error:  # safetensors and tokenizers have their own for a full disk
            if "os error" not in str(error).lower() and not isinstance(error, SafetensorError):
                raise
            raise OSError(str(error)) from None


def _tokens(pieces: Tensor, reading: Batches[Tensor]) -> Tensor:
    sums = pieces.new_zeros(len(reading.sizes), *pieces.shape[1:])
    return sums.index_add(0, reading.token, pieces) / reading.sizes[:, None, None]


def _normalised(pieces: Tensor) -> Tensor:
    """RMS normalisation, in operations that ONNX has."""
    return pieces * (pieces.square().mean(2, keepdim=True) + torch.finfo().eps).rsqrt()
