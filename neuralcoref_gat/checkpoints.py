"""All that a killed run needs to go on, in one safetensors file that is replaced whole.

Random numbers are seeded by the step, and rates follow from it, so neither is stored.
"""

import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.optim import Optimizer

from featcoref import storage
from featcoref.core.errors import InputError
from neuralcoref_gat.history import CURVE, LOG, History

FORMAT = 1
CHECKPOINT = "checkpoint.safetensors"
_START_AFRESH = "delete it to start afresh, or name another folder with --checkpoints"


def discard(folder: Path) -> None:
    """Remove a finished run's files, with any that a kill left half written."""
    for name in (CHECKPOINT, LOG, CURVE):
        for path in (folder / name, *folder.glob(f".{name}.*.tmp")):
            path.unlink(missing_ok=True)
    with suppress(OSError):  # it holds something of the user's
        folder.rmdir()


@dataclass(slots=True)
class Progress:
    """The state of a run. ``recipe`` is a hash of its data and settings."""

    recipe: str
    model: nn.Module
    optimizer: Optimizer
    history: History = field(default_factory=History)
    best: dict[str, Tensor] = field(default_factory=dict)  # the weights that scored best on dev

    def save(self, folder: Path) -> None:
        """Write the checkpoint."""
        parts = {"model": self.model.state_dict(), "best": self.best}
        parts |= {str(index): own for index, own in self.optimizer.state_dict()["state"].items()}
        tensors = {f"{part}/{k}": v.cpu() for part, own in parts.items() for k, v in own.items()}
        about = {"format": FORMAT, "recipe": self.recipe, "history": self.history.records}
        with storage.new_file(folder / CHECKPOINT) as stream:
            stream.write(save(tensors, {"featcoref": json.dumps(about)}))

    def resume(self, folder: Path) -> None:
        """Take up the folder's checkpoint, if it has one."""
        path, parts = folder / CHECKPOINT, defaultdict[str, dict[str, Tensor]](dict)
        if not path.exists():
            return
        try:
            with safe_open(path, "pt") as file:
                about = json.loads(file.metadata()["featcoref"])
                storage.check_format(path, about["format"], FORMAT)
                if about["recipe"] != self.recipe:
                    problem = "it belongs to a run with other data, settings or processes"
                    raise InputError(path, None, f"{problem}; {_START_AFRESH}")
                for key in file.keys():  # noqa: SIM118 (it is not a mapping)
                    part, _, name = key.partition("/")
                    parts[part][name] = file.get_tensor(key).clone()
        except (SafetensorError, KeyError, TypeError, ValueError):
            raise InputError(path, None, f"damaged checkpoint; {_START_AFRESH}") from None
        self.model.load_state_dict(parts.pop("model"))
        self.best, self.history.records[:] = parts.pop("best", {}), about["history"]
        moments = {int(index): own for index, own in parts.items()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})
