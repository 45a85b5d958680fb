"""Low-rank adapters (Hu et al. 2022), which train an encoder's layers and leave their weights."""

from collections.abc import Mapping
from typing import Any

from torch import Tensor, nn

from featcoref.core.errors import require

_MARK = "lora_"  # in the names that PEFT gives to their weights
_USUAL_SIZE = 0.04  # the standard deviation of weights for which an adapter's output is doubled


def add(network: nn.Module, layers: nn.Module, rank: int) -> None:
    """Give every linear map of some of a network's layers an adapter, which starts at zero.

    Its output is scaled to the size of the map's weights, so that a step changes every map by
    about the same share. Most of T5's have ten times the usual size, and would hardly change.
    """
    require(["peft"], "a model with adapters", "neural")
    from peft import LoraConfig, inject_adapter_in_model

    maps = {module for module in layers.modules() if isinstance(module, nn.Linear)}
    alphas: dict[str, Any] = {
        name: 2 * rank * module.weight.std().item() / _USUAL_SIZE
        for name, module in network.named_modules()
        if module in maps
    }
    config = LoraConfig(r=rank, target_modules=list(alphas), alpha_pattern=alphas)
    inject_adapter_in_model(config, network)


def split(state: Mapping[str, Tensor]) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
    """A state's own weights, named as they are without adapters; and the adapters' weights."""
    own = {k.replace(".base_layer", ""): v for k, v in state.items() if _MARK not in k}
    return own, {k: v for k, v in state.items() if _MARK in k}
