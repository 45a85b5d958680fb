import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from builders import clusters, parsed, wait_for
from scipy.optimize import minimize

import featcoref
from featcoref import migrations
from featcoref.classical.selection import selector
from featcoref.classical.selection.journal import Journal
from featcoref.classical.selection.measures import Outcome
from featcoref.classical.selection.selector import Plan, Selector
from featcoref.classical.templates import sets
from featcoref.core.errors import InputError
from featcoref.core.system import Options, Run
from featcoref.languages.language import Kind
from featcoref.pipeline.training import Trainer

START = 'pair = ["sentence_distance", "antecedent.kind * anaphor.kind"]'
POOL = 'pair = ["{match, compatible_rank, nested, antecedent.length} * {, anaphor.category}"]'
SEARCH = ["select-features", "--feats", "start.toml", "--pool", "pool.toml", "--system", "ranker"]
SEARCH += ["--set", "hash_bits=16", "--shortlist", "3"]


@pytest.fixture(autouse=True)
def files(run):
    Path("start.toml").write_text(START)
    Path("pool.toml").write_text(POOL)


def steps(run, *options):
    return json.loads(run(*SEARCH, "--out", "found.toml", "--json", *options).stdout)["steps"]


@pytest.mark.parametrize("system", ["ranker", "stacked", "stacked-2012"])
def test_what_is_selected_helps_on_unseen_documents(system, run):
    found = steps(run, "--system", system)
    assert [step["action"] for step in found[:2]] == ["start", "add"]
    assert all(step["fall"] >= 2 * step["fall_error"] > 0 for step in found[1:])
    assert f"gain {found[1]['gain']:+.2f}" in Path("found.toml").read_text(encoding="utf-8")
    assert Path("found.png").read_bytes().startswith(b"\x89PNG")
    before, after = (
        json.loads(run("train", "--system", system, "--feats", feats, "--json").stdout)["conll"]
        for feats in ("start.toml", "found.toml")
    )
    assert after > before + 5


def test_the_metric_can_be_the_judge(run):
    _, *added = steps(run, "--judge", "metric")
    assert added
    assert all(step["gain"] >= 2 * step["error"] > 0 for step in added)


def test_a_trial_scores_what_cross_validation_would(run):
    start, added = steps(run, "--max-added", 1)
    for feats, step in (("start.toml", start), ("found.toml", added)):
        folds = ["--system", "ranker", "--set", "hash_bits=16", "--folds", 4, "--feats", feats]
        real = json.loads(run("train", *folds, "--json").stdout)["cross_validation"]["conll"]
        assert step["score"] == pytest.approx(real, abs=1.5)


@pytest.mark.parametrize("system", ["ranker", "stacked"])
def test_a_trial_decodes_as_the_system_does(system):
    settings = {"guards": True} if system == "ranker" else {"filter": False}
    trainer = Trainer(Options(system, "start.toml", settings=settings))
    examples = trainer.annotate(featcoref.read("sample:train"))[0][:8]
    evaluator = Selector(trainer.system, Plan(pool="pool.toml")).trials(examples)[0].evaluator
    columns, setup = evaluator.columns, evaluator.setup
    scores = np.random.default_rng(0).normal(0, 3, len(columns.anaphor)).astype(np.float32)

    def decoded(system):
        system = system.adapted(examples, Run(), links_only=True)
        pairs = system.joined_pairs([example.document for example in examples])
        return system.decoding(pairs, scores)(setup.thresholds).rows

    in_trial = setup.decoder.bind(columns, scores, columns.constraints)(setup.thresholds).rows
    assert in_trial == decoded(trainer.system)
    assert in_trial != decoded(Trainer(Options("ranker", "start.toml")).system)


def test_too_many_pairs_are_tried_in_the_widest_window_that_fits(monkeypatch, caplog):
    trees = ["(S (NP (NNS Cats)) (VP (VBP chase) (NP (NNS mice))))"] * 80
    chain = clusters([(start, start + 1) for start in range(0, 240, 3)])
    examples = [featcoref.Example(parsed(*trees, id=name), chain) for name in "ab"]

    def columns(**settings):
        settings |= {"filter": False}
        system = Trainer(Options("stacked-2012", "start.toml", settings=settings)).system
        return Selector(system, Plan(pool="pool.toml")).trials(examples)[0].columns

    every = columns()
    monkeypatch.setattr(selector, "_MOST_PAIRS", len(every.anaphor))
    assert np.array_equal(columns().antecedent, every.antecedent)
    assert not caplog.text
    monkeypatch.setattr(selector, "_MOST_PAIRS", 50 * len(every.kind))
    bounded = columns()
    assert len(bounded.anaphor) < len(every.anaphor)
    assert np.array_equal(bounded.antecedent, columns(window=50, noun_window=50).antecedent)
    assert "nearest 50 antecedents" in caplog.text
    assert np.array_equal(columns(window=9999, noun_window=9999).antecedent, every.antecedent)


@pytest.mark.parametrize("metric", ["conll", "pronouns"])
def test_the_held_out_loss_equals_that_of_a_slow_twin(metric):
    trainer = Trainer(Options("ranker", "start.toml"))
    examples = trainer.annotate(featcoref.read("sample:train"))[0][:4]
    plan = Plan(pool="pool.toml", metric=metric)
    evaluator = Selector(trainer.system, plan).trials(examples)[0].evaluator
    numbering, kinds = evaluator.index, evaluator.columns.kind
    noise = np.random.default_rng(0).uniform(-4, 0, len(numbering.labels))
    scores = (noise + 1.5 * numbering.labels).astype(np.float32)

    def losses(line):
        each = np.zeros(len(kinds))
        for mention, (first, last) in enumerate(pairwise(numbering.offsets)):
            if metric == "conll" or kinds[mention] == Kind.PRONOUN:
                odds = np.exp(line[0] * scores[first:last].astype(float) + line[1 + kinds[mention]])
                right = odds[numbering.labels[first:last]].sum() or 1  # or having no antecedent
                each[mention] = -np.log(right / (1 + odds.sum()))
        return np.add.reduceat(each, numbering.document_starts[:-1])

    best = minimize(lambda line: losses(line).sum(), np.zeros(1 + len(Kind)), jac="3-point").x
    assert evaluator.losses(scores) == pytest.approx(losses(best), rel=1e-3)


def test_the_best_rejected_are_shown_with_their_gains(run):
    search = [*SEARCH, "--out", "found.toml", "--min-gain", 50, "--judge", "likelihood"]
    report = json.loads(run(*search, "--json").stdout)
    assert len(report["steps"]) == 1
    best = report["rejected"][0]
    assert best["fall"] == max(other["fall"] for other in report["rejected"]) > 0
    shown = run(*search, "--overwrite").output
    assert best["subject"] in shown
    assert f"{best['gain']:+.2f}" in shown


def test_an_accepted_template_is_grown(run):
    Path("pool.toml").write_text('pair = ["match"]')
    assert [step["subject"] for step in steps(run)[1:]] == ["match"]
    first, *grown = (step["subject"] for step in steps(run, "--grow", "--overwrite")[1:])
    assert first == "match"
    assert grown
    assert all(subject.startswith("match * ") for subject in grown)


@pytest.mark.parametrize("options", [("--protocol", "paper"), ("--metric", "pronouns")])
def test_other_protocols_and_metrics(options, run):
    found = steps(run, "--max-added", 1, *options)
    assert len(found) == 2
    assert found[1]["score"] == pytest.approx(found[0]["score"] + found[1]["gain"])


def test_backward_drops_an_idle_template_and_ablation_finds_what_matters(run):
    Path("start.toml").write_text('pair = ["match", "stack", "compatible_rank * anaphor.kind"]')
    found = steps(run, "--max-added", 0, "--backward", "--ablate")
    assert len(sets.load("found.toml", "en")) == 2
    assert {step["subject"]: step["gain"] < 0 for step in found[1:]} == {
        "stack": False,
        "agreement": True,
        "string": True,
    }


def test_a_named_start_is_included_and_a_strange_file_is_kept(run):
    Path("found.toml").write_text("mine")
    assert "--overwrite" in run(*SEARCH, "--out", "found.toml", status=2).stderr
    steps(run, "--feats", "bl-2012", "--max-added", 0, "--overwrite")
    assert 'include = ["bl-2012"]' in Path("found.toml").read_text(encoding="utf-8")


def trials_in(path):
    return Path(path).read_bytes().count(b"\n") - 1 if Path(path).exists() else 0


def test_a_killed_search_resumes_to_the_same_file(run, spawn):
    run(*SEARCH, "--out", "whole.toml", "--jobs", 2)
    search = spawn("featcoref", *SEARCH, "--out", "cut.toml")
    wait_for(lambda: trials_in("cut.journal") >= 3)
    search.kill()
    search.wait()
    assert not Path("cut.toml").exists()
    with Path("cut.journal").open("a") as journal:
        journal.write('{"key": "half a li')
    run(*SEARCH, "--out", "cut.toml")
    assert Path("cut.toml").read_bytes() == Path("whole.toml").read_bytes()
    assert trials_in("cut.journal") == trials_in("whole.journal") + 1  # none was run twice


def test_a_cluster_that_loses_a_worker_finds_the_same_with_a_plugin(spawn, cluster):
    Path("mine.py").write_text(
        "import featcoref\n\n@featcoref.pair_feature\ndef same_last(d, a, b):\n"
        "    return d.words[a.end - 1].lower() == d.words[b.end - 1].lower()\n"
    )
    Path("pool.toml").write_text(POOL.replace("match", "same_last"))
    address, start_worker = cluster
    first = start_worker()
    search = [*SEARCH, "--plugin", "mine.py"]
    assert spawn("featcoref", *search, "--out", "here.toml").wait() == 0
    client = spawn("featcoref", *search, "--out", "there.toml", "--scheduler", address)
    wait_for(lambda: trials_in("there.journal") >= 3)
    first.kill()
    assert not Path("there.toml").exists()
    start_worker()  # a newcomer, which must be sent the data
    assert client.wait(120) == 0
    assert Path("there.toml").read_bytes() == Path("here.toml").read_bytes()
    assert "same_last" in Path("there.toml").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "message"),
    [("notes\n", "not a journal"), ('{"journal": "featcoref", "format": 2}\n', "upgrade")],
)
def test_a_strange_journal_is_refused(text, message):
    Path("x.journal").write_text(text)
    with pytest.raises(InputError, match=message):
        Journal(Path("x.journal"))


def test_each_template_of_a_small_pool_gets_a_verdict(run):
    Path("pool.toml").write_text('anaphor = ["anaphor.feats", "anaphor.case", "anaphor.suffix"]')
    options = "--system", "ranker", "--feats", "bl-2012", "--pool", "pool.toml", "--out", "a.toml"
    rejected = json.loads(run("select-features", *options, "--json").stdout)["rejected"]
    assert len(rejected) == 3
    assert all(step["why"] in run("select-features", *options).stdout for step in rejected[:1])


def test_a_small_corpus_allows_for_the_number_of_templates_tried():
    rule = Plan().rule
    assert rule.is_clear(0.2, 0.08)
    assert not rule.allowing_for(tried=12, accepted=0, documents=25).is_clear(0.2, 0.08)
    assert rule.allowing_for(12, 0, 25).clearance == pytest.approx(3.2, abs=0.01)
    assert rule.allowing_for(1, 0, 25) == rule.allowing_for(12, 11, 25) == rule


@pytest.mark.parametrize(("gain", "is_accepted"), [(0.3, True), (-0.4, True), (-0.6, False)])
def test_the_score_can_veto_a_template_that_lowers_the_loss(gain, is_accepted):
    assert Plan().rule.accepts(Outcome(60, gain, 0.5, fall=3, fall_error=1)) == is_accepted


@pytest.mark.parametrize("guards", [False, True])
def test_released_trials_are_reused_unless_they_ignored_the_guards(guards):
    trainer = Trainer(Options("ranker", "start.toml", settings={"guards": guards}))
    examples = trainer.annotate(featcoref.read("sample:train"))[0][:2]
    evaluator = Selector(trainer.system, Plan(pool="pool.toml")).trials(examples)[0].evaluator
    assert bool(migrations.search_digest(evaluator, trainer.system.settings, b"")) != guards
