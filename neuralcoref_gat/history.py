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
    """Records of ``step``, ``epoch``, the mean ``loss`` since the last, and CoNLL scores."""

    records: list[dict[str, float]] = field(default_factory=list)

    @property
    def step(self) -> int:
        """The steps taken so far."""
        return int(self.records[-1]["step"]) if self.records else 0

    @property
    def best_dev(self) -> float:
        """The highest CoNLL score on dev so far, or -1."""
        return max((record.get("dev", -1) for record in self.records), default=-1)

    @property
    def curve(self) -> list[list[float]]:
        """Each epoch at which the held-out training documents were scored, with that score."""
        scored = (record for record in self.records if "held_out" in record)
        return [[round(record["epoch"], 2), round(record["held_out"], 2)] for record in scored]

    def write(self, folder: Path, plot: bool) -> None:
        """Write the log, and the curve if Matplotlib is there."""
        storage.write_text(folder / LOG, "".join(json.dumps(one) + "\n" for one in self.records))
        if plot and find_spec("matplotlib"):
            self._plot(folder / CURVE)

    @classmethod
    def read(cls, folder: Path) -> "History":
        """Read a folder's metrics log."""
        return cls(list(map(json.loads, read_text(folder / LOG).splitlines())))

    def _plot(self, path: Path) -> None:
        from matplotlib.figure import Figure

        figure = Figure((7, 4), layout="constrained")
        axes = figure.subplots()
        axes.plot([one["epoch"] for one in self.records], [one["loss"] for one in self.records])
        axes.set(xlabel="Epoch", ylabel="Training loss a step", yscale="log")
        axes.grid(alpha=0.3, which="both")
        scores = None
        for name, title, style in (("held_out", "Held out", "C2o-"), ("dev", "Dev", "C1o-")):
            if points := [(one["epoch"], one[name]) for one in self.records if name in one]:
                scores = scores or axes.twinx()
                scores.plot(*zip(*points, strict=True), style, label=title, markersize=3)
                scores.set_ylabel("CoNLL score")
                scores.legend(loc="center right")
        with storage.new_file(path) as stream:
            figure.savefig(stream, format="png", dpi=120)
