"""Loading an encoder and its tokenizer through Transformers."""

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from featcoref import storage
from featcoref.core.errors import FeatcorefError

log = logging.getLogger("featcoref")

_SAFE: dict[str, Any] = {"trust_remote_code": False}
# SpanBERT shares BERT's vocabulary, but its own files would load as a lower-casing tokenizer.
_TOKENIZERS = {
    f"SpanBERT/spanbert-{size}-cased": "google-bert/bert-base-cased" for size in ("base", "large")
}
_FILES = "config.json, model.safetensors, tokenizer.json and tokenizer_config.json"
_CASED_SHARE = 0.05  # of a vocabulary's entries begin with a capital


@contextmanager
def quiet() -> Iterator[None]:
    """Silence Transformers, which would list every weight of the layers that we leave out."""
    from huggingface_hub import utils
    from transformers.utils import logging

    messages: Any = logging
    hub: Any = utils
    level, bars = messages.get_verbosity(), messages.is_progress_bar_enabled()
    messages.set_verbosity_error()
    messages.disable_progress_bar()
    if bars:  # a download still shows its progress
        hub.enable_progress_bars()
    try:
        yield
    finally:
        messages.set_verbosity(level)
        if bars:
            messages.enable_progress_bar()


def _own_copy(name: str) -> Path:
    """Where a user with no network puts an encoder of the Hub."""
    return storage.home() / "encoders" / name


def _located(source: str) -> str:
    return (
        str(_own_copy(source))
        if not Path(source).exists() and _own_copy(source).is_dir()
        else source
    )


def is_unused(weight_name: str) -> bool:
    """Whether a weight plays no part in encoding, so that the files need not have it."""
    return "pooler" in weight_name or weight_name.startswith("decoder.")


def load(source: str, depth: float, keep_case: bool) -> tuple[Any, Any]:
    """A network, cut to the share ``depth`` of its layers and to no decoder, and its tokenizer."""
    from huggingface_hub import try_to_load_from_cache

    folder, tokenizer = Path(_located(source)), _located(_TOKENIZERS.get(source, source))
    try:
        if not (folder.exists() or try_to_load_from_cache(source, "config.json")):
            log.info("Fetching %s from the Hugging Face Hub, once", source)
        with quiet():
            return _network(_located(source), depth), _tokenizer(tokenizer, keep_case)
    except Exception as error:  # the hub, safetensors and tokenizers each have their own
        reason = str(error).strip().split("\n")[0]
        files = f"{_FILES} from https://huggingface.co/{source}"
        fix = f"check its name; or, with no network, put {files} in {_own_copy(source)}"
        if folder.is_dir():
            fix = "check its files, or choose an encoder that docs/neural.md lists as tested"
        if any(folder.glob("*.model")) and not (folder / "tokenizer.json").exists():
            fix = "it has only a SentencePiece file: add its tokenizer.json to the folder"
        raise FeatcorefError(f"the encoder {source} cannot be loaded ({reason}); {fix}") from None


def configuration(source: str) -> dict[str, Any]:
    """An encoder's ``config.json``, less what says only who wrote it."""
    from transformers import PretrainedConfig

    fields = PretrainedConfig.get_config_dict(_located(source))[0]
    return {k: v for k, v in fields.items() if k[0] != "_" and k != "transformers_version"}


def _network(source: str, depth: float) -> Any:
    from transformers import AutoConfig, AutoModel

    config = AutoConfig.from_pretrained(source, **_SAFE)
    config.num_hidden_layers = math.ceil(depth * config.num_hidden_layers)
    for name in ("layer_types", "attention_window"):  # which have an entry for each layer
        if isinstance(entries := getattr(config, name, None), list):
            setattr(config, name, entries[: config.num_hidden_layers])
    # A folder of T5's encoder alone opens as the whole, with no layers in its decoder.
    config.is_encoder_decoder |= hasattr(config, "num_decoder_layers")
    for name in ("num_decoder_layers", "decoder_layers"):  # T5's and BART's
        if config.is_encoder_decoder and hasattr(config, name):
            setattr(config, name, 0)
    if getattr(config, "dense_act_fn", None) == "gelu_new":
        config.dense_act_fn = "gelu_pytorch_tanh"  # the same function, as one kernel
    # Transformers picks fused attention (SDPA) for every architecture that has it. On CUDA it
    # would also download kernels, and run them.
    options: dict[str, Any] = {
        "dtype": torch.float32,
        "output_loading_info": True,
        "use_kernels": False,
    }
    network, report = AutoModel.from_pretrained(source, config=config, **options, **_SAFE)
    if lacking := sorted(name for name in report["missing_keys"] if not is_unused(name)):
        raise ValueError(f"its weights lack {lacking[0]}")
    for name, weight in network.named_parameters():
        # An unused weight may be random, and a .bin file may hold any weight transposed.
        weight.data = torch.zeros_like(weight) if "pooler" in name else weight.data
        weight.data = weight.data.contiguous()
    return network


def _tokenizer(source: str, keep_case: bool) -> Any:
    from transformers import AutoTokenizer

    options = {"add_prefix_space": True, "split_special_tokens": True, **_SAFE}
    tokenizer = AutoTokenizer.from_pretrained(source, **options)
    if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ValueError("it has no fast tokenizer")
    if keep_case and getattr(tokenizer, "do_lower_case", False):
        capitals = sum(entry[:1].isupper() for entry in tokenizer.get_vocab())
        if capitals > _CASED_SHARE * len(tokenizer):
            return AutoTokenizer.from_pretrained(source, do_lower_case=False, **options)
    return tokenizer
