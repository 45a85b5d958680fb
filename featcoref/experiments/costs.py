"""What a run costs, and on what machine."""

import os
import platform
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any


def _card() -> str | None:
    """The name of the GPU, if this process has put anything on one."""
    torch = sys.modules.get("torch")
    is_used = torch and torch.cuda.is_initialized() and torch.cuda.max_memory_allocated()
    return torch.cuda.get_device_name() if torch and is_used else None


def stopwatch() -> Callable[[], float]:
    """Start timing. The result gives the seconds so far.

    They are processor time, which other work on the machine does not affect. That omits a GPU's
    time, so they are wall time if one has been used by then.
    """
    wall, processor = time.perf_counter(), time.process_time()
    return lambda: time.perf_counter() - wall if _card() else time.process_time() - processor


def hardware() -> dict[str, Any]:
    """The processor, and the card if the run used one."""
    processor = platform.processor() or platform.machine()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text("utf-8").splitlines()
        processor = next(line for line in lines if line.startswith("model name")).split(": ")[1]
    found = {"processor": processor, "cores": os.cpu_count(), "python": platform.python_version()}
    if torch := sys.modules.get("torch"):  # only if the run imported it
        found["threads"] = torch.get_num_threads()
        found["gpu"] = _card()
    return found


def peak_megabytes() -> float:
    """The most memory that this process has held, or 0 where the platform does not say."""
    if sys.platform == "win32":
        return 0
    import resource

    return megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)


def megabytes(maxrss: int) -> float:
    """A peak as the system reports it, in a unit that differs between systems."""
    return maxrss / (1e6 if sys.platform == "darwin" else 1e3)
