"""A table of strings, as Markdown, LaTeX or CSV. In each, a cell's text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after a line's \\, a bracket or a star would be read as its argument
    "*": "{*}",
    "³": r"$^3$",
    "±": r"$\pm$",
    "→": r"$\rightarrow$",
    "–": "--",
    "†": r"$\dagger$",
}
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")


def markdown_text(text: str) -> str:
    """One line that Markdown shows as it is."""
    return re.sub(r"([\\`*_\[\]<>|$&])", r"\\\1", " ".join(text.split()))


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Some rows. A cell that looks like a formula gets a leading apostrophe; ``None`` is empty."""

    def text(value: object) -> str:
        cell = "" if value is None else str(value)
        is_formula = cell.lstrip().startswith(tuple("=+-@")) and not _NUMBER.fullmatch(cell)
        return f"'{cell}" if is_formula else cell

    csv.writer(stream := io.StringIO(), lineterminator="\n").writerows(map(text, r) for r in rows)
    return stream.getvalue()


_SHRINK = (
    r"\providecommand{\resizebox}[3]{#3}"
    r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
)


@dataclass(frozen=True, slots=True)
class Table:
    """A table of strings, whose first column names the rows. ``name`` is for its files."""

    name: str
    title: str
    caption: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    label: str = ""  # for LaTeX; by default from the name
    is_titled: bool = True  # whether LaTeX's caption begins with the title

    def markdown(self) -> str:
        """The table as Markdown, with its caption below."""
        text = markdown_text
        lines = ["| " + " | ".join(map(text, row)) + " |" for row in (self.headings, *self.rows)]
        lines.insert(1, "|---|" + "--:|" * (len(self.headings) - 1))
        return "\n".join([*lines, "", text(self.caption), ""])

    def latex(self) -> str:
        """The table as a LaTeX float, for booktabs. With graphicx, a wide one fits the page."""

        def text(cell: str) -> str:
            return " ".join(cell.split()).translate(str.maketrans(_LATEX))

        head, *body = (" & ".join(map(text, row)) + r" \\" for row in (self.headings, *self.rows))
        tabular = r"\begin{tabular}{l" + "r" * (len(self.headings) - 1) + "}"
        caption = text(f"{self.title}. " * self.is_titled + self.caption)
        lines = [r"\begin{table*}", r"\centering\small", _SHRINK, tabular, r"\toprule", head]
        lines += [r"\midrule", *body, r"\bottomrule", r"\end{tabular}}", rf"\caption{{{caption}}}"]
        label = self.label or f"tab:{self.name}"
        return "\n".join([*lines, rf"\label{{{label}}}", r"\end{table*}", ""])

    def csv(self) -> str:
        """The table as CSV."""
        return csv_text([self.headings, *self.rows])


def shown_p(p: float | None) -> str:
    """A p-value, or nothing."""
    return "" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def shown_interval(interval: tuple[float, float] | None) -> str:
    """An interval, or nothing."""
    return "" if interval is None else f"({interval[0]:.1f}, {interval[1]:.1f})"
