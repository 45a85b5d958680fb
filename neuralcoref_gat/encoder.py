"""The pretrained encoder: loading it, splitting words for it, and running it over windows."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from featcoref.core.errors import FeatcorefError
from neuralcoref_gat.settings import Settings
from neuralcoref_gat.windows import Pieces, Windows

_MARKERS = ("[unused19]", "[unused73]")
_BATCH = 8  # windows
# SpanBERT shares BERT's vocabulary, but its own files would load as a lower-casing tokenizer.
_TOKENIZERS = {
    f"SpanBERT/spanbert-{size}-cased": "google-bert/bert-base-cased" for size in ("base", "large")
}


@dataclass(frozen=True, slots=True)
class Reading:
    """The windows to encode, and how their output becomes tokens."""

    batches: tuple[Tensor, ...]  # each (windows, length), so none needs padding
    owned: tuple[Tensor, ...]  # for each batch, the positions to keep from its flattened output
    token: Tensor  # the token of each kept piece
    sizes: Tensor  # (n,) pieces in each token


@contextmanager
def quiet() -> Iterator[None]:
    """Transformers would list every weight of the layers and heads that we leave out."""
    from transformers.utils import logging

    hub: Any = logging
    level, bars = hub.get_verbosity(), hub.is_progress_bar_enabled()
    hub.set_verbosity_error()
    hub.disable_progress_bar()
    try:
        yield
    finally:
        hub.set_verbosity(level)
        if bars:
            hub.enable_progress_bar()


def _load(source: str, depth: float) -> tuple[Any, Any]:
    from transformers import AutoConfig, AutoModel, AutoTokenizer

    options: dict[str, Any] = {"trust_remote_code": False}
    config = AutoConfig.from_pretrained(source, **options)
    if config.is_encoder_decoder:
        raise ValueError("it has a decoder")
    config.num_hidden_layers = math.ceil(depth * config.num_hidden_layers)
    if getattr(config, "layer_types", None):
        config.layer_types = config.layer_types[: config.num_hidden_layers]
    tokenizer = AutoTokenizer.from_pretrained(
        _TOKENIZERS.get(source, source), add_prefix_space=True, split_special_tokens=True, **options
    )
    if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ValueError("it has no fast tokenizer")
    # Transformers picks fused attention (SDPA) for every architecture that has it.
    network, report = AutoModel.from_pretrained(
        source, config=config, dtype=torch.float32, output_loading_info=True, **options
    )
    if lacking := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise ValueError(f"its weights lack {lacking[0]}")
    return network, tokenizer


class Encoder(nn.Module):
    """A Transformers encoder, cut to ``depth``, with its tokenizer."""

    def __init__(self, source: str, depth: float, settings: Settings) -> None:
        super().__init__()
        try:
            with quiet():
                self.network, self.tokenizer = _load(source, depth)
        except Exception as error:  # the hub, safetensors and tokenizers each have their own
            reason = str(error).strip().split("\n")[0]
            fix = "give --set encoder= a name on the Hugging Face Hub, or offline a folder"
            raise FeatcorefError(
                f"the encoder {source} cannot be loaded ({reason}); {fix}"
            ) from None
        config = self.network.config
        for name, weight in self.network.named_parameters():
            weight.requires_grad_(settings.fine_tune and "pooler" not in name)
            if "pooler" in name:  # unused, and random if the files have none
                weight.data = torch.zeros_like(weight)
        if settings.fine_tune and settings.recompute:
            renamed = hasattr(self.network, "activation_checkpointing_enable")  # during version 5
            getattr(
                self.network, f"{'activation' if renamed else 'gradient'}_checkpointing_enable"
            )()
        self.width: int = config.hidden_size
        self.layers = list(range(config.num_hidden_layers, -1, -2))[: settings.mixed_layers]
        probe = self.tokenizer(["a"], is_split_into_words=True)
        inside = [place for place, word in enumerate(probe.word_ids()) if word is not None]
        self._before, self._after = probe.input_ids[: inside[0]], probe.input_ids[inside[-1] + 1 :]
        # RoBERTa's table of positions has two rows that no token may use.
        limit = getattr(config, "max_position_embeddings", settings.window)
        limit -= 2 * hasattr(getattr(self.network, "embeddings", None), "padding_idx")
        self.capacity: int = min(settings.window, limit) - len(self._before) - len(self._after)
        self._markers = self.tokenizer.convert_tokens_to_ids(list(_MARKERS))

    def _split(self, words: Sequence[str]) -> list[list[int]]:
        encoding = self.tokenizer(
            list(words), is_split_into_words=True, add_special_tokens=False, verbose=False
        )
        split: list[list[int]] = [[] for _ in words]
        for word, piece in zip(encoding.word_ids(), encoding.input_ids, strict=True):
            split[word].append(piece)
        # With these caps, a word and its speaker always fit one window.
        most, unknown = max(self.capacity // 2 - 2, 1), self.tokenizer.unk_token_id or 0
        return [pieces[:most] or [unknown] for pieces in split]

    def _announce(self, speaker: str) -> list[int]:
        (name,) = self._split([speaker or "-"])
        if {self.tokenizer.unk_token_id, None} & set(self._markers):
            return [*name, self._split([":"])[0][-1]]
        return [self._markers[0], *name, self._markers[1]]

    def pieces(self, words: Sequence[str], speakers: Sequence[str] | None) -> Pieces:
        """Split each word, and insert the speakers."""
        valid = [word.encode(errors="replace").decode() for word in words]  # no lone surrogates
        return Pieces.of(self._split(valid), speakers or [""] * len(words), self._announce)

    def reading(
        self, pieces: Pieces, windows: Windows, first: int, last: int, by_word: bool
    ) -> Reading:
        """The windows that own the words ``first:last``."""
        positions, word = pieces.of_words(first, last)
        owner, batches, owned = windows.owner[positions], [], []
        lengths = windows.ends - windows.starts
        for _, alike in groupby(
            range(owner[0], owner[-1] + 1), lambda i: (lengths[i], i // _BATCH)
        ):
            batch = list(alike)
            texts = (pieces.ids[windows.starts[i] : windows.ends[i]].tolist() for i in batch)
            batches.append(torch.tensor([self._before + text + self._after for text in texts]))
            own = (owner >= batch[0]) & (owner <= batch[-1])
            column = positions[own] - windows.starts[owner[own]] + len(self._before)
            owned.append(torch.from_numpy((owner[own] - batch[0]) * batches[-1].shape[1] + column))
        token = word - first if by_word else np.arange(len(word))
        sizes = torch.from_numpy(np.bincount(token))
        return Reading(tuple(batches), tuple(owned), torch.from_numpy(token), sizes)

    def forward(self, reading: Reading) -> Tensor:
        """Token vectors, (n, layers, width). A word is the mean of its pieces."""
        kept = []
        for batch, owned in zip(reading.batches, reading.owned, strict=True):
            states = self.network(input_ids=batch, output_hidden_states=True).hidden_states
            layers = [states[layer].flatten(0, 1).index_select(0, owned) for layer in self.layers]
            kept.append(torch.stack(layers, 1).float())
        pieces = torch.cat(kept)
        sums = pieces.new_zeros(len(reading.sizes), *pieces.shape[1:])
        return sums.index_add(0, reading.token, pieces) / reading.sizes[:, None, None]

    def fingerprint(self) -> str:
        """A hash of the weights."""
        digest = hashlib.sha256()
        for weight in self.network.parameters():
            digest.update(weight.detach().cpu().contiguous().numpy().data)
        return digest.hexdigest()[:32]

    def save(self, folder: Path) -> None:
        """Write a folder that opens as an encoder again."""
        with quiet():
            self.network.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)
