"""What users stored with any release opens whole, and still gives the same answers."""

import csv
import json
import shutil
from dataclasses import fields, replace
from pathlib import Path

import pytest
from released import snapshots

import featcoref
from featcoref import migrations
from featcoref.classical.boosted import evidence
from featcoref.classical.features.plugins import load_plugin
from featcoref.classical.features.registry import ATOMS
from featcoref.classical.selection.journal import Journal
from featcoref.classical.templates import sets
from featcoref.experiments import spec
from featcoref.experiments.task import Task
from featcoref.languages import get_language
from featcoref.languages.en import lexicon
from featcoref.languages.en import words as english
from featcoref.languages.zh import words as chinese

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/models"))
MODELS = [path.parent for own in RELEASES for path in sorted(own.glob("models/*/manifest.json"))]
FIRST = Path(__file__).parent / "1"
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
each_later_release = pytest.mark.parametrize("release", RELEASES[1:], ids=lambda path: path.name)
SNAPSHOTS = sorted(Path(__file__).parent.glob("*/atoms/*.json"))


@pytest.mark.parametrize("folder", MODELS, ids=lambda path: f"{path.parents[1].name}-{path.name}")
def test_a_model(folder, forget_plugins):
    if (folder / "encoder").exists():
        pytest.importorskip("transformers", reason="needs the extra `neural`")
    if (folder / "plugins.json").exists():
        load_plugin(folder.parents[1] / "plugin.py")
    (stored,) = folder.parent.glob(f"{folder.name}.*")
    answers = list(featcoref.read(stored))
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
    then, now = (
        [row["CoNLL"] for row in csv.DictReader(path.read_text("utf-8-sig").splitlines())]
        for path in (release / "scores.csv", Path("tables/scores.csv"))
    )
    assert now == then


@each_later_release
def test_finished_runs_are_still_current(release, run, forget_plugins):
    pytest.importorskip("transformers", reason="needs the extra `neural`")
    shutil.copytree(release, ".", dirs_exist_ok=True)
    assert "Finished" not in run("experiment", "run", ".").stderr


@pytest.mark.parametrize("path", SNAPSHOTS, ids=lambda path: f"{path.parents[1].name}-{path.stem}")
def test_every_atom_keeps_its_values(path, request):
    then, name = json.loads(path.read_bytes()), path.stem
    if name == "ontogum-dev":
        corpus = request.getfixturevalue("ontogum")["dev"]
    elif not (corpus := snapshots.stored_corpora(path.parents[1]).get(name)):
        (corpus,) = request.getfixturevalue("data").glob(f"corefud/*/{name}_*.conllu")
    assert len(then) > 200
    assert snapshots.of_corpus(name, corpus, then) == then


@pytest.mark.parametrize("corpus", ["en", "zh", "universal"])
def test_every_atom_has_a_snapshot(corpus):
    stored = [json.loads(path.read_bytes()) for path in SNAPSHOTS if path.stem == corpus]
    built_in = {name for name, atom in ATOMS.items() if not atom.plugin}
    assert built_in == set().union(*stored), "run: python tests/released/build.py NAME --atoms"


@pytest.mark.parametrize(("code", "module"), [("en", english), ("zh", chinese)])
def test_every_word_list_keeps_its_words(code, module):
    then, lists = json.loads((FIRST / "word-lists.json").read_bytes())[code], module.WORD_LISTS[1]
    now = {field.name: getattr(lists, field.name) for field in fields(lists)}
    if tables := now.pop("lexicon", None):
        now |= {name: lexicon.table(getattr(tables, name)) for name in ("nouns", "given_names")}
    # The release also named some parts of lists by themselves. A later list is empty in version 1.
    for name in then.keys() - {"masculine_titles", "feminine_titles", "months"}:
        assert snapshots.digest(snapshots.canonical(now.pop(name))) == then[name], name
    assert not any(now.values())


def test_new_rules_reach_new_models_and_no_stored_one(monkeypatch, sample_train, tmp_path):
    answers = list(featcoref.read(FIRST / "models" / "boosted.jsonlines"))
    latest = max(english.WORD_LISTS) + 1
    monkeypatch.setitem(english.WORD_LISTS, latest, replace(english.WORD_LISTS[1], determiners={}))
    get_language.cache_clear()
    try:
        assert list(featcoref.load(FIRST / "models" / "boosted").predict(answers)) == answers
        new = featcoref.train(sample_train[:4], system="ranker")
        new.save(tmp_path / "new")
        assert new.manifest["rules"]["word_lists"] == latest
        reasons = featcoref.load(tmp_path / "new")("The gate fell. The gate broke.").accounts
        shown = str(reasons([featcoref.Mention(4, 6)]))
        assert "bare" in shown
        assert "definite" not in shown
    finally:
        monkeypatch.undo()
        get_language.cache_clear()
    with pytest.raises(
        featcoref.FeatcorefError, match=f"version {latest} of its word_lists; upgrade"
    ):
        featcoref.load(tmp_path / "new")


def test_new_evidence_reaches_new_trees_and_no_stored_ones(monkeypatch, sample_train, tmp_path):
    answers = list(featcoref.read(FIRST / "models" / "boosted.jsonlines"))
    with monkeypatch.context() as patch:
        patch.setattr(
            "featcoref.classical.boosted.system.mention_evidence",
            lambda first: {"new": first.entity} | evidence.mention_evidence(first),
        )
        assert list(featcoref.load(FIRST / "models" / "boosted").predict(answers)) == answers
        featcoref.train(sample_train[:4], system="boosted").save(tmp_path / "new")
    with pytest.raises(featcoref.FeatcorefError, match="need the column 'new'"):
        list(featcoref.load(tmp_path / "new").predict(answers))


def test_the_trees_have_the_columns_that_the_published_scores_had(sample_train, tmp_path):
    """A new column is a new system: list it here, and run the experiments again."""
    (model := featcoref.train(sample_train[:4], system="boosted")).save(tmp_path / "model")
    released = migrations.tree_columns(tmp_path / "model" / "templates.toml", False)
    assert model.manifest["columns"] == released


def test_a_changed_parser_is_named(model_folder, caplog):
    model = featcoref.load(model_folder)
    model("It sank.")
    assert len(model.manifest["parser_sha256"]) == 64
    assert not caplog.text
    featcoref.Model(model._resolver, model.manifest | {"parser_sha256": "0" * 64})("It sank.")
    assert "the parser bundled has changed" in caplog.text


def check_resumed(command, finished, run):
    """The 200 stored documents stay, and the rest are today's. Only JSON has gained fields."""
    now, then = (path.read_bytes() for path in (Path(command[-1]), finished))
    if not then.startswith(b'{"id"'):
        assert now == then
        return
    run(*command[:-1], afresh := Path("afresh").with_suffix(Path(command[-1]).suffix))
    now, then = now.splitlines(), then.splitlines()
    assert now == then[:200] + afresh.read_bytes().splitlines()[200:]
    if "en" not in command:  # a shipped model may improve, but a stored one keeps its answers
        assert all(new.startswith(old[:-1]) for new, old in zip(now, then, strict=True))


def test_a_stopped_resolve_resumes(run):
    shutil.copytree(FIRST / "models" / "ranker", "models/ranker")
    Path("in.jsonlines").write_bytes(snapshots.COLLECTION.encode())
    for path in (FIRST / "stopped").glob("out.json.*"):
        shutil.copy(path, ".")
    assert "Resuming after 200" in run(*snapshots.RESOLVE, "--resume").stderr
    check_resumed(snapshots.RESOLVE, FIRST / "stopped" / "finished.json", run)


def test_a_stopped_neural_run_resumes(run):
    pytest.importorskip("transformers", reason="needs the extra `neural`")
    shutil.copytree(FIRST / "models", "models")
    Path("resumed.checkpoints").mkdir()
    shutil.copy(FIRST / "stopped" / "checkpoint.safetensors", "resumed.checkpoints")
    assert "resuming after step 4" in run(*snapshots.TRAIN).stderr
    then, now = (
        [json.loads(line)["loss"] for line in path.read_bytes().splitlines()]
        for path in (FIRST / "stopped" / "finished-metrics.jsonl", Path("resumed/metrics.jsonl"))
    )
    assert now == pytest.approx(then, rel=1e-4)


@each_later_release
@pytest.mark.parametrize("name", snapshots.RESOLVING)
def test_each_kind_of_stopped_resolve_resumes(release, name, run):
    source, text, command = snapshots.RESOLVING[name]
    shutil.copytree(release / "models" / "ranker", "models/ranker")
    shutil.copytree(release / "stopped" / name, ".", dirs_exist_ok=True)
    Path(source).write_bytes(text.encode())
    assert "Resuming after 200" in run(*command, "--resume").stderr
    check_resumed(command, Path("finished"), run)


@each_later_release
@pytest.mark.parametrize("name", snapshots.TRAINING)
def test_each_kind_of_stopped_training_resumes(release, name, run):
    pytest.importorskip("transformers", reason="needs the extra `neural`")
    shutil.copytree(release / "models", "models")
    shutil.copytree(stopped := release / "stopped" / name, "resumed.checkpoints")
    assert "resuming after step 4" in run(*snapshots.TRAINING[name][1]).stderr
    then, now = (
        [json.loads(line)["loss"] for line in path.read_bytes().splitlines()]
        for path in (stopped / "finished", Path("resumed/metrics.jsonl"))
    )
    assert now == pytest.approx(then, rel=1e-4)


@each_later_release
def test_no_trial_of_a_journal_is_run_again(release, run):
    then = Path(shutil.copy(release / "selected.journal", ".")).read_bytes()
    command = (release / "selected.toml").read_text("utf-8").splitlines()[0].split()[4:]
    run(*command, "--out", "selected.toml")
    _, *records = map(json.loads, Path("selected.journal").read_bytes().splitlines())
    stored = then.count(b"\n") - 1
    old, new = ({one["trial"] for one in part} for part in (records[:stored], records[stored:]))
    assert old and not old & new
    assert sets.load("selected.toml", "en") == sets.load(str(release / "selected.toml"), "en")


def test_a_journal_is_kept_whole_and_its_stale_trials_are_run_again(run):
    then = Path(shutil.copy(FIRST / "selected.journal", ".")).read_bytes()
    command = (FIRST / "selected.toml").read_text("utf-8").splitlines()[0].split()[4:]
    run(*command, "--out", "selected.toml")
    run(*command, "--out", "afresh.toml")
    assert sets.load("selected.toml", "en") == sets.load("afresh.toml", "en")
    assert Path("selected.journal").read_bytes().startswith(then)
    assert len(Journal(Path("selected.journal")).results) > then.count(b"\n")


@pytest.mark.parametrize("version", [1, 2])
def test_a_template_file_keeps_the_sets_that_it_included(version):
    path = Path(__file__).parent / str(version) / "included.toml"
    templates = sets.load(str(path), "en")
    assert list(map(str, templates)) == json.loads(path.with_suffix(".json").read_bytes())


@pytest.mark.parametrize(("version", "meant"), [(1, ["ps-1+dt-1", "bl-1"]), (2, ["ps+dt", "bl"])])
def test_an_experiment_file_keeps_the_sets_that_it_named(version, meant, tmp_path):
    found = spec.read(Path(__file__).parent / str(version) / "named-sets.toml")
    for row, feats in zip(found.rows, meant, strict=True):
        task = Task(row.name, row.recipe, 0, found.data, found.folder, tmp_path, found.version)
        assert task.trainer().system.templates == sets.load(feats, "en")


def test_a_template_file_of_no_format_is_of_the_first(tmp_path, caplog):
    (path := tmp_path / "mine.toml").write_text('include = ["bl"]')
    assert sets.load(str(path), "en") == sets.load("bl-1", "en")
    assert "add format = 3" in caplog.text


def test_an_exported_model():
    pytest.importorskip("onnxruntime", reason="needs ONNX Runtime")
    folder = Path(__file__).parent / "2" / "exported"
    answers = list(featcoref.read(folder.with_suffix(".jsonlines")))
    found = featcoref.load(folder).predict(answers)
    # Eight-bit arithmetic differs a little between processors.
    assert featcoref.score(answers, found).conll > 95


@each_later_release
def test_a_run_that_stopped_under_the_old_default_model_goes_on_with_it(release, run):
    source, text, command = snapshots.RESOLVING["table"]
    shutil.copytree(release / "stopped" / "table", ".", dirs_exist_ok=True)
    Path(source).write_bytes(text.encode())
    run(*(word for word in command if word not in ("--model", "en")), "--resume")
    check_resumed(command, Path("finished"), run)


@each_later_release
def test_an_old_run_can_be_stopped_and_resumed_again(release, run, monkeypatch):
    checkpoints = pytest.importorskip("neuralcoref_gat.training.checkpoints", exc_type=ImportError)
    shutil.copytree(release / "models", "models")
    shutil.copytree(stopped := release / "stopped" / "frozen", "resumed.checkpoints")
    command, save = snapshots.TRAINING["frozen"][1], checkpoints.Progress.save

    def save_and_stop(progress, folder):
        save(progress, folder)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(checkpoints.Progress, "save", save_and_stop)
        run(*command, "--set=precision=fp32", status=130)  # a change that its release allowed
    command = [*command, "--set=precision=fp32"]
    assert "resuming after step 8" in run(*command).stderr
    then, now = (
        json.loads(path.read_bytes().splitlines()[-1])["loss"]
        for path in (stopped / "finished", Path("resumed/metrics.jsonl"))
    )
    assert now == pytest.approx(then, rel=1e-4)
    assert featcoref.load("resumed").manifest["settings"]["add_spaces"] is False


def test_a_batch_that_was_written_but_unrecorded_is_not_written_twice(run):
    shutil.copytree(FIRST / "models" / "ranker", "models/ranker")
    Path("in.jsonlines").write_bytes(snapshots.COLLECTION.encode())
    for path in (FIRST / "stopped").glob("out.json.*"):
        shutil.copy(path, ".")
    with Path("out.json.partial").open("ab") as partial:
        partial.write(b'{"id": "200", "clus')
    run(*snapshots.RESOLVE, "--resume")
    check_resumed(snapshots.RESOLVE, FIRST / "stopped" / "finished.json", run)


@pytest.mark.parametrize(("version", "is_new"), [(2, False), (3, True)])
def test_an_experiment_file_keeps_its_neural_recipe(version, is_new, tmp_path):
    pytest.importorskip("transformers", reason="needs the extra `neural`")
    task = Task("gat", spec.Recipe("gat"), 0, spec.Data(()), tmp_path, tmp_path, version)
    settings = task.trainer().system.settings
    assert (settings.residual, settings.whole_documents, settings.warm_up > 0) == (is_new,) * 3
