"""The metrics log of a training run, and its learning curve."""

import json
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from featcoref import storage
from featcoref.core.text_files import read_text

LOG, CURVE = "metrics.jsonl", "curve.png"


@dataclass(slots=True)
class History:
    """Records of ``step``, ``epoch``, the mean ``loss`` since the last, and maybe ``dev``."""

    records: list[dict[str, float]] = field(default_factory=list)

    @property
    def step(self) -> int:
        """The steps taken so far."""
        return int(self.records[-1]["step"]) if self.records else 0

    @property
    def best_dev(self) -> float:
        """The highest CoNLL score on dev so far, or -1."""
        return max((record.get("dev", -1) for record in self.records), default=-1)

    def write(self, folder: Path, plot: bool) -> None:
        """Write the log, and the curve if Matplotlib is there."""
        storage.write_text(folder / LOG, "".join(json.dumps(one) + "\n" for one in self.records))
        if plot and find_spec("matplotlib"):
            self._plot(folder / CURVE)

    @classmethod
    def read(cls, folder: Path) -> "History":
        """Read what ``write`` wrote."""
        return cls(list(map(json.loads, read_text(folder / LOG).splitlines())))

    def _plot(self, path: Path) -> None:
        from matplotlib.figure import Figure

        figure = Figure((7, 4), layout="constrained")
        axes = figure.subplots()
        axes.plot([one["epoch"] for one in self.records], [one["loss"] for one in self.records])
        axes.set(xlabel="Epoch", ylabel="Training loss a step", yscale="log")
        axes.grid(alpha=0.3, which="both")
        if scored := [record for record in self.records if "dev" in record]:
            right = axes.twinx()
            right.plot([one["epoch"] for one in scored], [one["dev"] for one in scored], "C1o-")
            right.set_ylabel("Dev CoNLL", color="C1")
        with storage.new_file(path) as stream:
            figure.savefig(stream, format="png", dpi=120)
