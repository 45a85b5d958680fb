import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

import featcoref
from featcoref.classical.templates.template import Template
from featcoref.core.system import Options
from featcoref.pipeline.training import Trainer

ROLES = "antecedent.role * anaphor.role"


@pytest.fixture(autouse=True)
def templates(run):
    Path("mine.toml").write_text(f'pair = ["match", "sentence_distance", "{ROLES}"]')


def inspected(run, system, *options):
    run("train", "--system", system, "--feats", "mine.toml", "--out", "model")
    return json.loads(run("inspect", "model", "--json", *options).stdout)


def test_counts_are_those_of_the_training_pairs(run, sample_train):
    (entry,) = inspected(run, "ranker", "--template", "role×anaphor", "--top", 20)["templates"]
    trainer, seen, right = Trainer(Options("ranker", "mine.toml")), Counter(), Counter()
    for document in trainer.system.label(trainer.annotate(sample_train)[0]):
        for row, label in enumerate(document.labels):
            seen[value := Template.parse(ROLES).show(document.pairs, row)] += 1
            right[value] += int(label)
    assert (entry["seen"], len(entry["values"])) == (len(seen), 20)
    assert all(
        (one["count"], one["right"]) == (seen[one["value"]], right[one["value"]])
        for one in entry["values"]
    )


@pytest.mark.parametrize("system", ["ranker", "stacked", "boosted"])
def test_the_model_folder_is_enough(system, run):
    report = inspected(run, system, "--top", 500)
    (match,) = (entry for entry in report["templates"] if entry["template"] == "match")
    weights = {one["value"]: one["weight"] for one in match["values"]}
    assert weights["all"] > weights["none"]
    assert bool(report["trees"]) == (system == "boosted")
    for columns in report["trees"].values():
        assert sum(one["share"] for one in columns) == pytest.approx(100, abs=1)
    featcoref.load("model").save("again")
    assert "Training pairs" in run("inspect", "again").stdout
    assert "did you mean 'match'" in run("inspect", "model", "--template", "mach", status=2).stderr


def test_a_model_that_kept_no_values_says_so(run):
    shutil.copytree(Path(__file__).parents[1] / "released/1/models/ranker", "old")
    assert "train it again" in run("inspect", "old", status=1).stderr
    run("train", "--system", "ranker", "--set", "kept_values=0", "--out", "private")
    assert "kept_values=0" in run("inspect", "private", status=1).stderr


def test_explain_draws_the_trees(run):
    shown = run("explain", "--text", "Odile said that she would come.", "--trees").stdout
    assert "[NP] antecedent" in shown
    assert "Path: NP↑S↑" in shown
