"""What users stored with any release opens whole, and still gives the same answers."""

import csv
import json
import shutil
from pathlib import Path

import pytest

import featcoref
from featcoref.classical.selection.journal import Journal
from featcoref.classical.templates import sets

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/models"))
MODELS = [path.parent for own in RELEASES for path in sorted(own.glob("models/*/manifest.json"))]
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


@pytest.mark.parametrize("folder", MODELS, ids=lambda path: f"{path.parents[1].name}-{path.name}")
def test_a_model(folder):
    if (folder / "encoder").exists():
        pytest.importorskip("transformers", reason="needs the extra `neural`")
    answers = list(featcoref.read(folder.with_suffix(".jsonlines")))
    assert all(answer.clusters for answer in answers)
    assert list(featcoref.load(folder).predict(answers)) == answers


@each_release
def test_a_template_file(release):
    templates = sets.load(str(release / "selected.toml"), "en")
    assert list(map(str, templates)) == json.loads((release / "selected.json").read_bytes())


@each_release
def test_a_journal(release, tmp_path):
    path = Path(shutil.copy(release / "selected.journal", tmp_path))
    _, *records = map(json.loads, path.read_bytes().splitlines())
    assert records
    assert Journal(path).results == {record["key"]: record["result"] for record in records}


@each_release
def test_a_result_file(release, run):
    shutil.copy(release / "experiment.toml", ".")
    shutil.copytree(release / "results", "results")
    run("experiment", "table", ".")
    (then,), (now,) = (
        csv.DictReader(path.read_text("utf-8-sig").splitlines())
        for path in (release / "scores.csv", Path("tables/scores.csv"))
    )
    assert now["CoNLL"] == then["CoNLL"]
