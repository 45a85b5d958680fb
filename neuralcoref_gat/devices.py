"""Moving inputs to a device, choosing the precision there, and running out of its memory."""

import dataclasses
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import torch
from accelerate import PartialState
from accelerate.utils import broadcast_object_list, parse_flag_from_env
from torch.nn.attention import SDPBackend, sdpa_kernel

from featcoref.core.errors import FeatcorefError
from neuralcoref_gat.settings import Settings

T = TypeVar("T")
_SWITCHES = threading.RLock()  # PyTorch's are for the whole process


def keeps_to_cpu() -> bool:
    """Whether to use the CPU: the user asked, or there is no CUDA. No other is tested."""
    return bool(parse_flag_from_env("ACCELERATE_USE_CPU")) or not torch.cuda.is_available()


def process_state() -> Any:
    """This process's device, and its place among several."""
    return PartialState(cpu=keeps_to_cpu())


def best_device() -> torch.device:
    """This process's card, or the CPU, whatever other device the caller's Accelerate has taken."""
    device: torch.device = process_state().device
    return device if device.type == "cuda" else torch.device("cpu")


def from_first_process(value: T) -> T:
    """Broadcast the first process's value. Each process may have a disk of its own."""
    shared: T = broadcast_object_list([value])[0]
    return shared


@contextmanager
def stable_kernels(device: torch.device) -> Iterator[None]:
    """On CUDA: attention that plans nothing for each new shape, and a BiLSTM in true fp32."""
    if device.type != "cuda":
        yield
        return
    cudnn: Any = torch.backends.cudnn
    kernels = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    with _SWITCHES, sdpa_kernel(kernels):
        before = cudnn.conv.fp32_precision, cudnn.rnn.fp32_precision
        cudnn.conv.fp32_precision = cudnn.rnn.fp32_precision = "ieee"
        try:
            yield
        finally:
            cudnn.conv.fp32_precision, cudnn.rnn.fp32_precision = before


@contextmanager
def own_random_numbers() -> Iterator[None]:
    """Leave the caller's generators as they were. Seeding touches those of every card."""
    with torch.random.fork_rng(range(torch.cuda.device_count()), device_type="cuda"):
        yield


def to_device(value: T, device: torch.device) -> T:
    """Tensors, however nested in tuples and dataclasses, copied without waiting for the device."""
    result: Any = value
    if isinstance(value, torch.Tensor):
        result = value.to(device, non_blocking=device.type == "cuda")
    elif isinstance(value, tuple):
        result = tuple(to_device(item, device) for item in value)
    elif names := getattr(value, "__dataclass_fields__", None):
        fields = {name: to_device(getattr(value, name), device) for name in names}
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
