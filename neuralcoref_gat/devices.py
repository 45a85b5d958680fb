"""Moving inputs to a device, choosing the precision there, and running out of its memory."""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import torch
from accelerate import PartialState
from accelerate.utils import parse_flag_from_env

from featcoref.core.errors import FeatcorefError
from neuralcoref_gat.settings import Settings

T = TypeVar("T")


def keeps_to_cpu() -> bool:
    """Whether the user has asked for that. Only some of Accelerate's classes look."""
    return bool(parse_flag_from_env("ACCELERATE_USE_CPU"))


def process_state() -> Any:
    """This process's device, and its place among several."""
    return PartialState(cpu=keeps_to_cpu())


@contextmanager
def own_random_numbers() -> Iterator[None]:
    """Leave the caller's generators as they were. Seeding touches those of every card."""
    with torch.random.fork_rng(range(torch.cuda.device_count()), device_type="cuda"):
        yield


def moved(value: T, device: torch.device) -> T:
    """Tensors, however nested in tuples and dataclasses, copied without waiting for the device."""
    result: Any = value
    if isinstance(value, torch.Tensor):
        result = value.to(device, non_blocking=device.type == "cuda")
    elif isinstance(value, tuple):
        result = tuple(moved(item, device) for item in value)
    elif names := getattr(value, "__dataclass_fields__", None):
        fields = {name: moved(getattr(value, name), device) for name in names}
        result = dataclasses.replace(result, **fields)
    return result


def training_precision(settings: Settings, device: torch.device) -> torch.autocast:
    """bf16 where it was asked for or is native. Prediction is always in fp32."""
    native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    enabled = settings.precision == "bf16" or (settings.precision == "auto" and native)
    return torch.autocast(device.type if enabled else "cpu", torch.bfloat16, enabled)


def device_name(device: torch.device) -> str:
    """The card's name, or the kind of device."""
    return torch.cuda.get_device_name(device) if device.type == "cuda" else device.type.upper()


@contextmanager
def memory_advice(doing: str, advice: str) -> Iterator[None]:
    """Turn running out of memory into a message."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        # PyTorch's CPU allocator raises a plain RuntimeError.
        signs = ("out of memory", "allocate memory", "not enough memory")
        if isinstance(error, RuntimeError) and not any(sign in str(error) for sign in signs):
            raise
        raise FeatcorefError(f"out of memory while {doing}; {advice}") from None
