"""Tables on standard output; warnings and progress on standard error."""

import dataclasses
import io
import json
import logging
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, get_args, get_type_hints

import click
from rich import box
from rich.console import Console, RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.table import Table

from featcoref.core.errors import printable
from featcoref.core.progress import tracked_by

if TYPE_CHECKING:
    from featcoref.evaluation.scorer import Scores

_WARNINGS_OF_A_KIND = 5


def _console(stderr: bool = False) -> Console:
    """A console that leaves users' text alone, and wraps only for a terminal."""
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 200
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


class _Handler(logging.Handler):
    """Prints each message once, however many folds repeat it, and a few warnings of a kind."""

    def __init__(self, console: Console) -> None:
        super().__init__()
        self.console, self.seen = console, set[str]()
        self.kinds = Counter[object]()

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno == logging.WARNING else ""
        if (message := prefix + record.getMessage()) not in self.seen:
            if len(self.seen) < 1000:
                self.seen.add(message)
            self.kinds[record.msg] += bool(prefix)
            if self.kinds[record.msg] <= _WARNINGS_OF_A_KIND:
                self.console.print(printable(message), soft_wrap=True)

    def count_the_rest(self) -> None:
        if rest := sum(max(count - _WARNINGS_OF_A_KIND, 0) for count in self.kinds.values()):
            self.console.print(f"warning: and {rest:,} more warnings like those")


class _Bars(Progress):
    """Progress bars, under a table if one is growing."""

    above: Table | None = None

    def get_renderables(self) -> Iterable[RenderableType]:
        return [*([self.above] if self.above else []), *super().get_renderables()]


@contextmanager
def reporting() -> Iterator[None]:
    """Show the library's messages, and on a terminal its progress."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # an ASCII locale must not crash on an arrow
            stream.reconfigure(errors="backslashreplace")
    console = _console(stderr=True)
    columns = "{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    bars = _Bars(*columns, console=console, transient=True, redirect_stdout=False)

    def tracker(items: Iterable[Any], description: str, total: int | None) -> Iterator[Any]:
        task = bars.add_task(description, total=total)
        bars.start()
        try:
            for item in items:
                yield item
                bars.advance(task)
        finally:
            bars.remove_task(task)
            if not bars.tasks:
                bars.stop()

    log, handler = logging.getLogger("featcoref"), _Handler(console)
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        with tracked_by(tracker if sys.stderr.isatty() else lambda items, *_: items):
            yield
    finally:
        if bars.live.is_started:
            bars.stop()
        log.removeHandler(handler)
        handler.count_the_rest()


def note(message: str) -> None:
    """Print a message that is not the result, on standard error."""
    click.echo(printable(message), err=True)


def print_json(value: object) -> None:
    """Print one JSON object."""
    click.echo(json.dumps(value))


def print_json_list(key: str, items: Iterable[object]) -> None:
    """Print the object ``{key: [...]}``, an item at a time. Nothing is printed before the first."""
    opening, is_open = f"{{{json.dumps(key)}: [", False
    for item in items:
        click.echo((", " if is_open else opening) + json.dumps(item), nl=False)
        is_open = True
    click.echo("]}" if is_open else opening + "]}")


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]], numeric: bool) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, heading in enumerate(headings):
        table.add_column(heading, justify="right" if numeric and index else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    return table


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], numeric: bool = False
) -> None:
    """Print a table. If ``numeric``, all columns but the first align right."""
    _console().print(_table(headings, rows, numeric))


@contextmanager
def growing_table(
    headings: Sequence[str], final: bool
) -> Iterator[Callable[[Sequence[str]], None]]:
    """Show rows as they come: live above the progress bars, or as lines if there is no terminal.

    If ``final``, the whole table goes to standard output at the end.
    """
    rows: list[Sequence[str]] = []

    def add_row(row: Sequence[str]) -> None:
        rows.append(row)
        _Bars.above = _table(headings, rows[-15:], numeric=True)
        if not sys.stderr.isatty():
            note("  ".join(row).rstrip())

    try:
        yield add_row
    finally:
        _Bars.above = None
    if final:
        print_table(headings, rows, numeric=True)


def print_scores(scores: "Scores", title: str = "Metric") -> None:
    """Print every metric, the CoNLL average and the signature."""
    from featcoref.evaluation.metrics import TITLES

    rows = [[name, *(f"{value:.2f}" for value in scores[key])] for key, name in TITLES.items()]
    rows.append(["CoNLL", "", "", f"{scores.conll:.2f}"])
    if scores.conll_without_singletons is not None:
        rows.append(["CoNLL without singletons", "", "", f"{scores.conll_without_singletons:.2f}"])
    print_table([title, "Recall", "Precision", "F1"], rows, numeric=True)
    click.echo(scores.signature)


def print_settings(settings: Any) -> None:
    """Print each setting with its value and meaning."""
    types, rows = get_type_hints(type(settings)), []
    for field in dataclasses.fields(settings):
        value, choices = getattr(settings, field.name), ", ".join(get_args(types[field.name]))
        meaning = field.metadata["doc"] + (f" ({choices})" if choices else "")
        rows.append(
            (field.name, str(value).lower() if type(value) is bool else str(value), meaning)
        )
    print_table(["Setting", "Default", "Meaning"], rows)
