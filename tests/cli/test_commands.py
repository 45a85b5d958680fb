import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import featcoref
from featcoref.classical.features.registry import ATOMS

QUICK = ("--set", "stacking=false", "--set", "filter=false")


def test_the_main_job_prints_a_table_and_says_what_it_used(run):
    result = run("train", "--feats", "ps+dt", *QUICK)
    assert "CoNLL" in result.stdout
    assert "--corpus ontogum" in result.stderr
    assert "--out" in result.stderr
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize("suffix", ["conll", "conllu", "jsonlines"])
def test_resolving_blanked_dev_gives_the_score_that_training_reported(suffix, run, sample_dev):
    trained = json.loads(run("train", *QUICK, "--out", "model", "--json").stdout)
    featcoref.write([replace(e, clusters=(), source=None) for e in sample_dev], f"blank.{suffix}")
    run("resolve", f"blank.{suffix}", "--model", "model", "-o", f"out.{suffix}")
    assert json.loads(run("score", "sample:dev", f"out.{suffix}", "--json").stdout) == trained
    piped = run("resolve", "-", "--model", "model", stdin=Path(f"blank.{suffix}").read_bytes())
    assert piped.stdout_bytes == Path(f"out.{suffix}").read_bytes()


def test_without_dev_there_is_no_score_but_folds_give_one(run):
    report = json.loads(
        run("train", "--train", "sample:dev", *QUICK, "--folds", 2, "--json").stdout
    )
    assert report["conll"] is None
    assert 30 < report["cross_validation"]["conll"] < 100


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["train", "--set", "cost=1"], 2, "unknown setting 'cost'; choose from: candidates,"),
        (["train", "--set", "c=big"], 2, "must be a number"),
        (["train", "--set", "negatives=2"], 2, "at most 1"),
        (["train", "--set", "c"], 2, "KEY=VALUE"),
        (["train", "--system", "magic"], 2, "stacked-2012"),
        (["train", "--dev", "x"], 2, "needs --train"),
        (["train", "--corpus", "ontogum"], 1, "featcoref corpus get ontogum"),
        (["train", "--train", "nowhere"], 1, "nowhere: cannot be read"),
        (["train", "--train", "nowhere", "--feats", "bad.toml"], 1, "bad.toml:1: template"),
        (["train", "--train", "bad.conll", "--out", "out"], 1, "bad.conll:2: entity 2"),
        (["convert", "bad.conll", "out.conllu"], 1, "bad.conll:2: entity 2"),
        (["convert", "sample:dev", "out.txt"], 2, ".jsonlines"),
        (["resolve", "sample:dev", "--model", "."], 1, "not a model"),
        (["score", "sample:dev", "sample:train"], 1, "different documents"),
    ],
)
def test_a_slip_gets_a_message_and_writes_nothing(arguments, status, message, run):
    Path("bad.toml").write_text('pair = ["nestde"]')
    Path("bad.conll").write_text("#begin document\n0 a (2\n#end document\n")
    result = run(*arguments, status=status)
    assert message in result.stderr
    assert result.stdout == ""
    assert sorted(path.name for path in Path().iterdir()) == ["bad.conll", "bad.toml"]


def test_only_a_model_is_ever_overwritten(run, model_folder):
    assert "--overwrite" in run("train", "--out", model_folder, status=2).stderr
    Path("thesis").mkdir()
    Path("thesis/draft.tex").write_text("years of work")
    assert "not a model" in run("train", "--out", "thesis", "--overwrite", status=2).stderr


def test_features_lists_every_atom_with_an_example(run):
    listed = json.loads(run("features", "--json").stdout)["features"]
    assert {atom["name"] for atom in listed} == set(ATOMS)
    assert all(atom["meaning"] and not atom["example"].endswith("None") for atom in listed)
    assert "PRP↑NP↑VP↑VP↑S↓NP" in run("features", "ps_path").stdout


def test_settings_shows_each_systems_own_defaults(run):
    assert "published" in run("settings", "stacked-2012").stdout.split("\n")[2].split()[:2]


def test_help_imports_nothing_heavy():
    code = "import sys, featcoref.cli; sys.exit(bool({'numpy', 'rich'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_without_torch_a_neural_system_says_what_to_install(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert 'pip install ".[neural]"' in run("train", "--system", "gat", status=1).stderr


def test_a_parsed_file_needs_no_parser(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    assert '"clusters"' in run("resolve", "sample:dev", "--min-confidence", 0.01).stdout
