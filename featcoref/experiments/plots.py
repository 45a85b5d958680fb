"""An experiment's plots, as PNG. They need Matplotlib."""

import io
from importlib.util import find_spec
from itertools import cycle
from typing import Any

from featcoref.experiments.summary import Summary


def _png(figure: Any) -> bytes:
    figure.savefig(stream := io.BytesIO(), format="png", dpi=120)
    return stream.getvalue()


def plots(summary: Summary) -> dict[str, bytes]:
    """The scores with their intervals, accuracy against speed, and any learning curves."""
    if not summary.results or not find_spec("matplotlib"):
        return {}
    from matplotlib.figure import Figure

    rows = list({one.name: one for one in summary.comparisons}.values())
    scores = Figure((7, 1 + 0.3 * len(rows)), layout="constrained")
    axes, places = scores.subplots(), range(len(rows))
    axes.hlines(places, *zip(*(row.interval for row in rows), strict=True), alpha=0.5)
    axes.plot([row.score for row in rows], places, "o")
    axes.set_yticks(places, [row.name for row in rows], parse_math=False)
    axes.set(xlabel="CoNLL score, with its 95% interval", ylim=(len(rows) - 0.5, -0.5))
    axes.grid(alpha=0.3)

    speed = Figure((7, 4), layout="constrained")
    axes = speed.subplots()
    timed = [(row, rate) for row in rows if (rate := summary.cost(row.name, "tokens_a_second"))]
    for (row, rate), marker in zip(timed, cycle("os^DvP*")):
        axes.plot(rate, row.score, marker)
    if timed:
        names = [row.name for row, _ in timed]
        for text in speed.legend(axes.lines, names, loc="outside right upper").get_texts():
            text.set_parse_math(False)
    axes.set(xlabel="Tokens resolved a second", ylabel="CoNLL score", xscale="log")
    axes.margins(0.15)
    axes.grid(alpha=0.3, which="both")
    drawn = {"scores": _png(scores)} | ({"speed": _png(speed)} if axes.lines else {})
    return drawn | _learning_curves(summary)


def _learning_curves(summary: Summary) -> dict[str, bytes]:
    """A line for each neural run, in a colour for each row. Tuning goes on from the frozen run."""
    from matplotlib.figure import Figure

    figure, lines = Figure((8, 4.5), layout="constrained"), {}
    axes = figure.subplots()
    for number, (name, results) in enumerate(summary.results.items()):
        for model in (result.model for result in results if result.model.get("learning_curve")):
            before = model["settings"]["epochs"] if model["settings"].get("tuned_layers") else 0
            points = [(before + epoch, score) for epoch, score in model["learning_curve"]]
            (lines[name],) = axes.plot(*zip(*points, strict=True), f"C{number}.-", linewidth=1)
    if not lines:
        return {}
    for text in figure.legend(lines.values(), lines, loc="outside right upper").get_texts():
        text.set_parse_math(False)
    axes.set(xlabel="Epoch", ylabel="CoNLL score on held-out training documents")
    axes.grid(alpha=0.3)
    return {"curves": _png(figure)}
