"""A result or a model is never used once something that it depends on has changed."""

import json
import threading
from dataclasses import replace
from pathlib import Path

import pytest

import featcoref
from featcoref import Document, Example, storage

ROW = '[[run]]\nname = "a"\nsystem = "ranker"\nfeats = "own.toml"\nsettings = { hash_bits = 12 }\n'
PLUGIN = """
import featcoref, pathlib
WORDS = pathlib.Path("words.txt").read_text().split()

@featcoref.mention_feature
def listed(document, mention):
    return document.words[mention.head] in ["he", *WORDS]
"""


@pytest.fixture
def experiment(run, sample_dev):
    """Writes an experiment on a few documents."""
    for name, part in {
        "train": sample_dev[:3],
        "dev": sample_dev[3:5],
        "test": sample_dev[5:7],
    }.items():
        featcoref.write(part, f"{name}.conllu")
    Path("own.toml").write_text('pair = ["match"]')

    def write(top="", row=ROW):
        Path("experiment.toml").write_text(
            f'train = "train.conllu"\ndev = "dev.conllu"\n{top}\n{row}'
        )

    return write


def edit(name, old, new):
    text = Path(name).read_text("utf-8")
    assert old in text
    Path(name).write_text(text.replace(old, new), "utf-8")
    return text


def test_a_changed_test_file_head_or_type_is_named(run, experiment):
    experiment('test = "test.conllu"')
    run("experiment", "run", ".")
    for name, old, new, what in [
        ("test.conllu", "\tNNP\t", "\tNN\t", "the test corpus"),
        ("dev.conllu", "--2", "--1", "the scored corpus"),
        ("train.conllu", "--2", "-person-2", "an entity type in the training corpus"),
    ]:
        before = edit(name, old, new)
        assert f"{what} has changed" in run("experiment", "run", ".", status=1).stderr
        Path(name).write_text(before, "utf-8")
    run("experiment", "run", ".")


def test_a_changed_encoder_is_named(run, experiment, sample_dev):
    pytest.importorskip("torch", reason="needs the extra `neural`")
    from neuralcoref_gat.encoder.untrained import build

    build(Path("encoder"), sample_dev[0].document.words, "tiny")
    experiment(
        row='[[run]]\nname = "a"\nsystem = "span"\nsettings = { encoder = "encoder", epochs = 1 }'
    )
    run("experiment", "run", ".")
    edit("encoder/config.json", '"gelu"', '"relu"')
    assert "encoder has changed" in run("experiment", "run", ".", status=1).stderr


def test_a_changed_plugin_or_a_file_that_it_reads_is_refused(run, experiment, forget_plugins):
    Path("mine.py").write_text(PLUGIN)
    Path("words.txt").write_text("enzyme")
    experiment('plugin = "mine.py"\nkeep = true')
    Path("own.toml").write_text('pair = ["match * anaphor.listed"]')
    run("experiment", "run", ".")
    resolve = "resolve", "dev.conllu", "--model", "models/a.0", "--plugin", "mine.py"

    def refusal(command):
        featcoref.batch.job._open.cache_clear()
        return run(*command, status=1).stderr

    Path("mine.py").write_text(f"# A comment changes no value.{PLUGIN}")
    run(*resolve)
    Path("mine.py").write_text(PLUGIN.replace('"he"', '"she"'))
    assert "the feature listed has changed" in refusal(resolve)
    Path("mine.py").write_text(PLUGIN)
    Path("words.txt").write_text("protein")
    for command in (resolve, ("experiment", "run", ".")):
        assert "the file words.txt, which mine.py reads, has changed" in refusal(command)


def test_tables_have_the_score_without_singletons_and_analyses_of_an_untagged_key(
    run, experiment, sample_dev
):
    bare = [
        Example(Document(d.id, d.words, d.sentence_starts), one.clusters)
        for one in sample_dev[3:]
        for d in [one.document]
    ]
    featcoref.write(bare, "links.conllu")
    alone = (featcoref.Mention(0, 9),)
    featcoref.write([replace(one, clusters=(*one.clusters, alone)) for one in bare], "dev.conllu")
    experiment('title = "<img src=x> *a*"', '[[run]]\nname = "a"\nresponse = "links.conllu"')
    run("experiment", "run", ".")
    assert Path("tables/scores.csv").read_text("utf-8").splitlines()[1].endswith(",100.0")
    assert Path("tables/pronouns.csv").read_text("utf-8").splitlines()[1].startswith("a,100.0")
    assert Path("table.md").read_text("utf-8").startswith(r"# \<img src=x\> \*a\*")


def test_with_no_pronoun_counted_there_is_no_figure(run, experiment):
    Path("dev.conllu").write_text(
        json.dumps({"sentences": [["Rain", "fell"]], "clusters": [[[0, 0], [1, 1]]]})
    )
    rows = (f'[[run]]\nname = "{name}"\nresponse = "dev.conllu"\nagainst = "a"\n' for name in "ab")
    experiment(row="".join(rows))
    run("experiment", "run", ".")
    table = Path("tables/pronouns.tex").read_text("utf-8")
    assert ("No pronoun was counted" in table, "1.000" in table) == (True, False)


def test_a_fault_is_reported_on_its_own_line(run, experiment):
    experiment('title = "seeds"', f'{ROW}seeds = [0]\n[[run]]\nname = "b"\nseeds = 3\n')
    assert "experiment.toml:12: seeds is 3" in run("experiment", "run", ".", status=1).stderr


def test_two_runs_never_share_an_output(run):
    holds, ends = threading.Event(), threading.Event()

    def other_run():
        with storage.locked(Path("model")):
            holds.set()
            ends.wait()

    (thread := threading.Thread(target=other_run)).start()
    holds.wait()
    try:
        assert "another run is writing" in run("train", "--out", "model", status=1).stderr
    finally:
        ends.set()
        thread.join()


def test_a_model_is_not_exported_over_itself(run, model_folder):
    result = run("export", model_folder, "--out", model_folder, "--overwrite", status=2)
    assert "would replace the model itself" in result.stderr


def test_the_caches_are_shown_and_cleared(run):
    for kind in ("parses", "runs", "corpora"):
        storage.write_text(storage.home() / kind / "entry", "x" * 300_000)
    assert run("cache").stdout.count("0.3 MB") == 2
    run("cache", "clear")
    assert sorted(path.name for path in storage.home().iterdir()) == ["corpora", "runs"]
