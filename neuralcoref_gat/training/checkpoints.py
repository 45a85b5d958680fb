"""All that a killed run needs to go on, in one safetensors file that is replaced whole.

Random numbers are seeded by the step, and rates follow from it, so neither is stored.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor
from torch.optim import Optimizer

from featcoref import storage
from featcoref.core.coreference import Example
from featcoref.core.errors import InputError
from neuralcoref_gat.cache import checksum
from neuralcoref_gat.history import CURVE, LOG, History
from neuralcoref_gat.network.model import SpanRanker
from neuralcoref_gat.settings import AS_FIRST_RELEASED, Settings

FORMAT = 1
CHECKPOINT = "checkpoint.safetensors"
FROZEN_STAGE = "frozen"  # the folder, inside a tuned run's, of the run that it starts from
_START_AFRESH = "delete it to start afresh, or name another folder with --checkpoints"


def discard(folder: Path) -> None:
    """Remove a finished run's files, with any that a kill left half written."""
    if (folder / FROZEN_STAGE).is_dir():
        discard(folder / FROZEN_STAGE)
    for name in (CHECKPOINT, LOG, CURVE):
        for path in (folder / name, *folder.glob(f".{name}.*.tmp")):
            path.unlink(missing_ok=True)
    with suppress(OSError):  # it holds something of the user's
        folder.rmdir()


def recipe(
    settings: Settings, encoder: str | None, seed: int, steps: int, examples: Iterable[Example]
) -> str:
    """A hash of all that a run's weights depend on. A new setting leaves older hashes alone."""
    # These leave the weights alone, except the precision, which is among a checkpoint's inputs.
    settings = replace(settings, fewest_kept=0)
    values = asdict(replace(settings, recompute=False, precision="auto", graph_backend="torch"))
    shown = (f"{k}={v!a}" for k, v in values.items() if (k, v) not in AS_FIRST_RELEASED.items())
    digest = hashlib.sha256(
        f"(Settings({', '.join(shown)}), {encoder!a}, {seed}, {steps})".encode()
    )
    for example in examples:
        weight = "" if example.weight == 1 else example.weight
        judged = example.judged and sorted(example.judged)  # a set has no order to print in
        digest.update(f"{replace(example, judged=None)!a}{judged or ''}{weight}".encode())
    return digest.hexdigest()


def _about(folder: Path) -> dict[str, Any] | None:
    faults = OSError, SafetensorError, KeyError, TypeError, ValueError
    with suppress(*faults), safe_open(folder / CHECKPOINT, "pt") as file:
        return dict(json.loads(file.metadata()["featcoref"]))
    return None


def is_from_first_release(folder: Path) -> bool:
    """Whether the folder has a checkpoint that knows none of the later settings."""
    return (about := _about(folder)) is not None and "settings" not in about


def has_spaces(folder: Path) -> bool:
    """Whether a run mends a tokenizer that drops spaces. One that began without goes on so."""
    about = _about(folder) or _about(folder / FROZEN_STAGE)
    return about is None or bool(about.get("spaces"))


@dataclass(slots=True)
class Progress:
    """The state of a run. ``recipe`` is a hash of its data and settings."""

    recipe: str
    inputs: dict[str, str]  # hashes of all else that the weights depend on
    spaces: bool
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
        about = {"format": FORMAT, "recipe": self.recipe, "history": self.history.records}
        about |= {"inputs": self.inputs, "checksum": checksum(tensors), "spaces": self.spaces}
        if any(getattr(self.model.settings, k) != v for k, v in AS_FIRST_RELEASED.items()):
            about["settings"] = asdict(self.model.settings)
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
                for name, then in about.get("inputs", {}).items():
                    if self.inputs[name] != then:
                        problem = f"it belongs to a run in which {name} differed"
                        raise InputError(path, None, f"{problem}; {_START_AFRESH}")
                keys = file.keys()
                tensors = {key: file.get_tensor(key).clone() for key in keys}
            if about.get("checksum") not in (None, checksum(tensors)):
                raise ValueError
        except (SafetensorError, KeyError, TypeError, ValueError):
            raise InputError(path, None, f"damaged checkpoint; {_START_AFRESH}") from None
        for key, tensor in tensors.items():
            part, _, name = key.partition("/")
            parts[part][name] = tensor
        self.model.restore(parts.pop("model"))
        self.best, self.history.records[:] = parts.pop("best", {}), about["history"]
        moments = {int(index): state for index, state in parts.items()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})
