"""Result files: all that the tables need of one run, and no text of the corpus."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from featcoref import storage
from featcoref.core.coreference import Clustering, Mention
from featcoref.core.digests import digest
from featcoref.core.errors import InputError
from featcoref.evaluation.breakdowns import Breakdown
from featcoref.experiments.spec import Row

FORMAT = 2
_DOCUMENT_LISTS = ("documents", "test_documents")
_RERUN = "delete it, and run the experiment again"


@dataclass(frozen=True, slots=True)
class Scored:
    """A document's result. ``counts`` has four for each of ``metrics.ROWS``."""

    id: str
    genre: str | None
    tokens: int
    counts: dict[str, list[float]]
    breakdown: Breakdown
    chains: list[list[list[int]]]
    without_singletons: dict[str, list[float]] | None = None  # empty, where there are none

    @property
    def clusters(self) -> Clustering:
        """The predicted chains."""
        return tuple(tuple(Mention(start, end) for start, end in chain) for chain in self.chains)


@dataclass(frozen=True, slots=True)
class RunResult:
    """One run of one seed. ``costs`` has the seconds and megabytes that could be measured."""

    recipe: dict[str, Any]
    seed: int
    data: dict[str, Any]  # the size and hash of what was trained on, and of what was scored
    signature: str
    model: dict[str, Any]  # every setting, the templates, and library versions
    hardware: dict[str, Any]
    costs: dict[str, float]
    documents: list[Scored]
    inputs: dict[str, str] = field(default_factory=dict)  # hashes of the files that it read
    test: dict[str, Any] | None = None  # the size and hash of the test documents
    test_documents: list[Scored] = field(default_factory=list)

    def write(self, path: Path) -> None:
        """Write the result as JSON, with a line for each document."""
        fields = {"format": FORMAT, **asdict(self)}
        if not self.test:
            del fields["test"], fields["test_documents"]
        lists = {key: fields.pop(key) for key in _DOCUMENT_LISTS if key in fields}
        entries = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in fields.items()]
        for key, documents in lists.items():
            lines = ",\n".join(json.dumps(one, separators=(",", ":")) for one in documents)
            entries.append(f'"{key}": [\n{lines}\n]')
        storage.write_text(path, "{\n" + ",\n".join(entries) + "\n}\n")

    def on_test(self) -> "RunResult":
        """A copy of the result, with the test documents as those that were scored."""
        return replace(self, data=self.data | {"scored": self.test}, documents=self.test_documents)

    @classmethod
    def read(cls, path: Path) -> "RunResult":
        """Read a result file."""
        stored = storage.read_json(path, dict[str, Any], _RERUN, newest=FORMAT)
        return storage.convert(stored, cls, path, _RERUN)


def result_path(out: Path, row: Row, seed: int) -> Path:
    """Where a run's result lives."""
    return out / "results" / f"{row.slug}.{seed}.json"


def finished(out: Path, row: Row) -> list[RunResult]:
    """The results of a row's seeds, so far. One from another recipe is refused, never replaced."""
    found = []
    for path in filter(Path.exists, (result_path(out, row, seed) for seed in row.seeds)):
        found.append(RunResult.read(path))
        if digest(**found[-1].recipe) != digest(**row.recipe.given):
            raise InputError(path, None, f"the run {row.name!r} has changed since; {_RERUN}")
    return found
