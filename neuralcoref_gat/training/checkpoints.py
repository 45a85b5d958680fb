"""All that a killed run needs to go on, in one safetensors file that is replaced whole.

Random numbers are seeded by the step, and rates follow from it, so neither is stored.
"""

import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from safetensors import SafetensorError, safe_open
from safetensors.torch import load, save
from torch import Tensor
from torch.optim import Optimizer

from featcoref import migrations, storage
from featcoref.core.digests import Digests, changed
from featcoref.core.errors import InputError
from neuralcoref_gat.cache import checksum
from neuralcoref_gat.history import CURVE, LOG, History
from neuralcoref_gat.network.model import SpanRanker
from neuralcoref_gat.settings import Settings

FORMAT = 2
CHECKPOINT = "checkpoint.safetensors"
FROZEN_STAGE = "frozen"  # the folder, inside a tuned run's, of the run that it starts from
_START_AFRESH = "delete it to start afresh, or name another folder with --checkpoints"
_DAMAGED = f"damaged checkpoint; {_START_AFRESH}"
# Settings that leave the weights alone.
_HARMLESS = ("recompute", "graph_backend", "fewest_kept", "keep_likely")


def discard(folder: Path) -> None:
    """Remove a finished run's files, with any that a kill left half written."""
    if (folder / FROZEN_STAGE).is_dir():
        discard(folder / FROZEN_STAGE)
    for name in (CHECKPOINT, LOG, CURVE):
        for path in (folder / name, *folder.glob(f".{name}.*.tmp")):
            path.unlink(missing_ok=True)
    with suppress(OSError):  # it holds something of the user's
        folder.rmdir()


@dataclass(frozen=True, slots=True)
class _About:
    """A checkpoint's metadata."""

    format: int
    settings: dict[str, Any]
    defaults: dict[str, Any]  # those of the release that began the run, where they are not ours
    inputs: Digests
    history: list[dict[str, int | float]]
    checksum: int | None = None


def _about(path: Path) -> _About:
    try:
        with safe_open(path, "pt") as file:
            stored = json.loads(file.metadata()["featcoref"])
        storage.check_format(path, stored["format"], FORMAT)
        return msgspec.convert(migrations.checkpoint(stored), _About)
    except (SafetensorError, KeyError, TypeError, ValueError, msgspec.ValidationError):
        raise InputError(path, None, _DAMAGED) from None


def defaults_of(folder: Path | None) -> dict[str, Any]:
    """The default settings that a folder's unfinished run began with, where they are not ours."""
    paths = (folder / CHECKPOINT, folder / FROZEN_STAGE / CHECKPOINT) if folder else ()
    return next((_about(path).defaults for path in paths if path.exists()), {})


def weight_settings(settings: Settings) -> dict[str, Any]:
    """The settings that a run's weights depend on."""
    # Under choose=dev, the best weights are sought only at checkpoints.
    harmless = _HARMLESS if settings.choose == "dev" else (*_HARMLESS, "checkpoint_every")
    return {name: value for name, value in asdict(settings).items() if name not in harmless}


@dataclass(slots=True)
class Progress:
    """The state of a run. ``inputs`` is all that its weights depend on, beside the settings."""

    inputs: Digests
    defaults: dict[str, Any]
    model: SpanRanker
    optimizer: Optimizer
    history: History = field(default_factory=History)
    best: dict[str, Tensor] = field(default_factory=dict)  # the weights that scored best on dev

    def save(self, folder: Path) -> None:
        """Write the checkpoint."""
        parts = {"model": self.model.trained_state(), "best": self.best}
        parts |= {
            str(index): moments for index, moments in self.optimizer.state_dict()["state"].items()
        }
        tensors = {
            f"{part}/{k}": v.cpu() for part, state in parts.items() for k, v in state.items()
        }
        settings, records = asdict(self.model.settings), self.history.records
        about = _About(FORMAT, settings, self.defaults, self.inputs, records, checksum(tensors))
        with storage.new_file(folder / CHECKPOINT) as stream:
            stream.write(save(tensors, {"featcoref": json.dumps(asdict(about))}))

    def resume(self, folder: Path, released: Digests) -> None:
        """Load the folder's checkpoint. ``released`` is how earlier releases knew this run."""
        path, parts = folder / CHECKPOINT, defaultdict[str, dict[str, Tensor]](dict)
        about = _about(path)
        name = changed(about.settings, weight_settings(self.model.settings))
        what = f"the setting {name}" if name else changed(about.inputs, self.inputs | released)
        if what:
            problem = f"it belongs to a run in which {what} differed"
            raise InputError(path, None, f"{problem}; {_START_AFRESH}")
        tensors = load(path.read_bytes())
        if about.checksum not in (None, checksum(tensors)):
            raise InputError(path, None, _DAMAGED)
        for key, tensor in tensors.items():
            part, _, name = key.partition("/")
            parts[part][name] = tensor
        self.model.restore(parts.pop("model"))
        self.best, self.history.records[:] = parts.pop("best", {}), about.history
        moments = {int(index): state for index, state in parts.items()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})
