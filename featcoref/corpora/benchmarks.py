"""Three corpora that need little more than joining: GAP, WinoBias and LitBank."""

import csv
import json
import logging
from collections.abc import Sequence
from pathlib import Path

from featcoref import storage
from featcoref.core.progress import track
from featcoref.core.text_files import read_text
from featcoref.corpora.upstream import Upstream

log = logging.getLogger(__name__)


def _texts(upstream: Upstream, split: str, paths: Sequence[str]) -> list[str]:
    if not any(map(upstream.has, paths)):
        log.warning("the checkout has no documents of the %s split, so it is not built", split)
        return []
    return [read_text(upstream.fetch(path)) for path in track(paths, f"Building {split}")]


def _join(upstream: Upstream, file: Path, paths: Sequence[str]) -> None:
    if texts := _texts(upstream, file.stem, paths):
        storage.write_text(file, "".join(text.rstrip("\n") + "\n" for text in texts))


def build_gap(upstream: Upstream, folder: Path) -> None:
    """GAP (Webster et al. 2018) as raw texts, with its pronoun and two names as offsets."""
    for split, name in {"train": "development", "dev": "validation", "test": "test"}.items():
        for table in _texts(upstream, split, [f"gap-{name}.tsv"]):
            rows = csv.DictReader(table.split("\n"), delimiter="\t", quoting=csv.QUOTE_NONE)
            lines = (json.dumps(_gap_record(row)) + "\n" for row in rows)
            storage.write_text(folder / f"{split}.jsonl", "".join(lines))


def _gap_record(row: dict[str, str]) -> dict[str, object]:
    def span(column: str) -> dict[str, int]:
        return {"start": (start := int(row[f"{column}-offset"])), "end": start + len(row[column])}

    names = [{**span(column), "corefers": row[f"{column}-coref"] == "TRUE"} for column in "AB"]
    return {"id": row["ID"], "text": row["Text"], "pronoun": span("Pronoun"), "names": names}


def build_winobias(upstream: Upstream, folder: Path) -> None:
    """WinoBias (Zhao et al. 2018). An id tells the type, and whether it fits the stereotype."""
    for split in ("dev", "test"):
        _join(upstream, folder / f"{split}.conll", [p for p in upstream.paths if f"/{split}_" in p])


def build_litbank(upstream: Upstream, folder: Path) -> None:
    """LitBank (Bamman, Lewke and Mansoor 2020). Of each ten by name, one is dev and one test."""
    paths = sorted(upstream.paths)
    dev, test = paths[4::10], paths[9::10]
    train = [path for path in paths if path not in dev + test]
    for split, files in {"train": train, "dev": dev, "test": test}.items():
        _join(upstream, folder / f"{split}.conll", files)
