"""Copy tables from the committed results into the docs. A test fails when they drift.

python experiments/publish.py

A block runs from `<!-- table: EXPERIMENT/TABLE -->` to `<!-- end -->`. Headings after the table's
name, parted by commas, keep only those columns.
"""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from featcoref.experiments import spec
from featcoref.experiments.summary import Summary

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "docs" / "results.md"]
BLOCK = re.compile(
    r"(<!-- table: ([\w/]+)/([\w-]+)(?: ([^>\n]+))? -->\n).*?(<!-- end -->)", re.DOTALL
)


@cache
def summary_of(folder: Path) -> Summary:
    """An experiment's tables, whose significance tests take seconds."""
    return Summary(spec.read(folder), folder)


def _filled(block: re.Match[str]) -> str:
    (table,) = (t for t in summary_of(ROOT / "experiments" / block[2]).tables if t.name == block[3])
    if block[4]:
        kept = [0, *map(table.headings.index, block[4].split(", "))]
        headings, *rows = ([row[i] for i in kept] for row in (table.headings, *table.rows))
        rows = [row for row in rows if any(row[1:])]
        table = replace(
            table, headings=headings, rows=rows, caption=re.sub(r".*\. (?=\d+ )", "", table.caption)
        )
    return block[1] + table.markdown() + block[5]


def published(page: Path) -> str:
    """The page as it should be."""
    return BLOCK.sub(_filled, page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(published(page), encoding="utf-8")
