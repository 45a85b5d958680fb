"""Low-rank adapters (Hu et al. 2022), which train an encoder's layers and leave their weights."""

from collections.abc import Mapping

from torch import Tensor, nn

from featcoref.core.errors import require

_MARK = "lora_"  # in the names that PEFT gives to their weights


def add(network: nn.Module, layers: nn.Module, rank: int) -> None:
    """Give every linear map of some of a network's layers an adapter, which starts at zero."""
    require(["peft"], "a model with adapters", "neural")
    from peft import LoraConfig, inject_adapter_in_model

    maps = {module for module in layers.modules() if isinstance(module, nn.Linear)}
    names = [name for name, module in network.named_modules() if module in maps]
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=names), network)


def split(state: Mapping[str, Tensor]) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
    """A state's own weights, named as they are without adapters; and the adapters' weights."""
    own = {k.replace(".base_layer", ""): v for k, v in state.items() if _MARK not in k}
    return own, {k: v for k, v in state.items() if _MARK in k}
