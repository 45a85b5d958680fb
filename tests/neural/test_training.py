import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from builders import FITTING, ODILE, QUICK, opening, parsed

torch = pytest.importorskip("torch", reason="needs the extra `neural`")

from click.testing import CliRunner

import featcoref
from featcoref import Document, FeatcorefError, Mention
from featcoref.core.system import Run
from neuralcoref_gat import check
from neuralcoref_gat.resolver import WEIGHTS
from neuralcoref_gat.settings import PRESETS
from neuralcoref_gat.training.schedule import rate_factor
from neuralcoref_gat.training.trainer import Training


@pytest.fixture
def command(run, tiny, annotated):
    """The arguments that train on a few documents, and score on the same."""
    featcoref.write(annotated, "few.conll")

    def arguments(system="gat", **changes):
        changes = [f"--set={key}={value}" for key, value in (tiny | changes).items()]
        data = ["--train", "few.conll", "--dev", "few.conll", "--allow-overlap"]
        return ["train", *data, "--system", system, *changes]

    return arguments


def is_score_of_output(report, run):
    scored = json.loads(run("score", "few.conll", "out.conll", "--json").stdout)
    return scored.items() < json.loads(report).items()


def log_of(folder):
    return list(map(json.loads, Path(folder, "metrics.jsonl").read_text().splitlines()))


@pytest.mark.parametrize(
    ("system", "changes", "floor"),
    [
        ("gat", {}, 75),
        ("span", {"preset": "paper-base", "rate": 0.01, "encoder_rate": 0.003, "dropout": 0}, 70),
    ],
)
def test_a_saved_model_gives_the_reported_score_in_a_new_process(
    system, changes, floor, shortest, run, command, in_a_new_process
):
    featcoref.write(shortest, "few.conll")
    trained = run(*command(system, **FITTING | changes), "--out", "model", "--json").stdout
    assert json.loads(trained)["conll"] > floor
    assert not Path("model.checkpoints").exists()
    assert Path("model/curve.png").exists()
    in_a_new_process("featcoref", "resolve", "few.conll", "--model", "model", "-o", "out.conll")
    assert is_score_of_output(trained, run)


def marked_by_trees_alone(random):
    """Random words in random phrases. The noun phrases are one chain, and only the trees tell."""
    trees = []
    for _ in range(4):
        labels = random.permutation(["NP", "PP", "PP"])
        words = random.choice(["the", "a", "of", "and"], len(labels))
        trees.append("(S " + " ".join(map("({} (NN {}))".format, labels, words)) + ")")
    document = parsed(*trees)
    nodes = zip(document.trees.labels, document.trees.starts, document.trees.ends, strict=True)
    chain = tuple(Mention(start, end) for label, start, end in nodes if label == "NP")
    return featcoref.Example(document, (chain,))


def test_on_unseen_documents_gat_finds_what_only_their_trees_show(tiny):
    random = np.random.default_rng(0)
    train, unseen = ([marked_by_trees_alone(random) for _ in range(size)] for size in (60, 10))
    unseen = [replace(e, document=replace(e.document, id=str(i))) for i, e in enumerate(unseen)]
    settings = tiny | QUICK | {"epochs": 4, "widest_span": 2, "keep_ratio": 0.5, "held_out": 0}
    gat, span = (
        featcoref.score(unseen, model.predict(unseen)).conll
        for system in ("gat", "span")
        for model in [featcoref.train(train, system=system, settings=settings, any_language=True)]
    )
    assert span < 60 < 90 < gat


def test_a_killed_run_resumes_to_the_same_weights(run, command):
    arguments = command(preset="paper-base", epochs=10, checkpoint_every=4)
    call = [sys.executable, "-m", "featcoref", *arguments, "--out", "cut"]
    with subprocess.Popen(call) as process:
        while not Path("cut.checkpoints/checkpoint.safetensors").exists():
            assert process.poll() is None
            time.sleep(0.005)
        process.kill()
    assert (
        "in which the seed differed"
        in run(*arguments, "--out", "cut", "--seed", 1, status=1).stderr
    )
    longer = run(*arguments, "--out", "cut", "--set", "epochs=11", status=1)
    assert "in which the setting epochs differed" in longer.stderr
    shutil.copytree("cut.checkpoints", "rarer.checkpoints")
    assert "resuming after step" in run(*arguments, "--out", "cut").stderr
    run(*arguments, "--out", "whole")
    assert Path("cut/manifest.json").read_text() == Path("whole/manifest.json").read_text()
    rarer = run(*arguments, "--out", "rarer", "--set", "checkpoint_every=15")
    assert "resuming after step" in rarer.stderr
    assert Path("rarer", WEIGHTS).read_bytes() == Path("whole", WEIGHTS).read_bytes()


def test_choosing_on_dev_keeps_the_best_and_says_so(run, command):
    arguments = command(epochs=12, checkpoint_every=6, choose="dev", rate=0.01)
    report = json.loads(run(*arguments, "--out", "model", "--json").stdout)
    assert report["conll"] == max(record.get("dev", 0) for record in log_of("model")) > 0
    assert report["chosen_on_dev"]
    assert featcoref.load("model").manifest["chosen_on_dev"]["documents"] == 4
    assert "give --dev" in run(*arguments[:3], *arguments[5:], status=2).stderr


def test_two_processes_share_the_documents_and_save_one_model(
    run, command, monkeypatch, in_a_new_process
):
    monkeypatch.setenv("ACCELERATE_USE_CPU", "true")
    launch = ["torch.distributed.run", "--nproc-per-node", 2, "--rdzv-backend", "c10d"]
    launch += ["--rdzv-endpoint", "127.0.0.1:0", "--local-addr", "127.0.0.1", "-m", "featcoref"]
    arguments = command(preset="paper-base", epochs=10, checkpoint_every=5, rate=0.01)
    report = in_a_new_process(*launch, *arguments, "--out", "model", "--json")
    log = log_of("model")
    assert log[-1]["step"] == 20
    assert log[-1]["loss"] < log[0]["loss"]
    run("resolve", "few.conll", "--model", "model", "-o", "out.conll")
    assert is_score_of_output(report, run)


@pytest.mark.parametrize("preset", ["frozen", "paper-base"])
@pytest.mark.parametrize("overlap", [True, False])
def test_odd_documents(preset, overlap, tiny, annotated):
    settings = tiny | {"preset": preset, "overlap": overlap, "window": 16, "most_kept": 20}
    odd = [
        parsed("(UH Yes)"),
        parsed("(NEW (UNSEEN thing) (UNSEEN it))", genre="unseen"),
        parsed(f"(S {'(NP (PRP It)) ' * 200})"),
        replace(parsed(ODILE), words=("\u200b", "x" * 90, "[SEP]", "\ud800", "🙂")),
        parsed(ODILE, speakers=("A very long name " * 9, "", "B", "", "B")),
    ]
    examples = [annotated[0], *map(featcoref.Example, odd[2:])]
    settings |= {"epochs": 1, "decoder": "mass", "threshold": 0.001}
    corpus = featcoref.Corpus(examples, chainless="keep")
    model = featcoref.train(corpus, system="gat", settings=settings)
    assert model.resolve(Document("empty", (), ())).clusters == ()
    for document in odd:
        mentions = [mention for own in model.resolve(document).clusters for mention in own]
        assert len(set(mentions)) == len(mentions)
        assert all(0 <= m.start < m.end <= len(document.words) for m in mentions)
    assert model._resolver.scores(odd[2]).first_word[-1] > 150  # each block keeps its share


def test_raw_text_is_resolved_and_explained(tiny, annotated):
    settings = tiny | {"epochs": 1, "rate": 0, "threshold": 0.001}
    result = featcoref.train(annotated, system="gat", settings=settings)("It sank. " * 9)
    link = result.resolution.links[-1]
    account = result.explain(result.phrase(link.anaphor))
    assert account.antecedent == result.phrase(link.antecedent)
    assert 0 < sum(option.probability for option in account.options) < 1.001


def test_the_baseline_needs_no_syntax(tiny, shortest):
    bare = [
        replace(e, document=Document(e.document.id, e.document.words, e.document.sentence_starts))
        for e in shortest
    ]
    model = featcoref.train(bare, system="span", settings=tiny | FITTING)
    assert featcoref.score(bare, model.predict(bare)).conll > 55


@pytest.mark.parametrize(
    "changes", [{"precision": "bf16"}, {"recompute": True}, {"graph_backend": "dgl"}], ids=str
)
def test_faster_or_smaller_ways_give_the_same_loss_and_gradients(changes, training):
    if "graph_backend" in changes:
        os.environ.setdefault("DGLBACKEND", "pytorch")
        pytest.importorskip("dgl", reason="needs the extra `dgl`")
    # An untrained network's scores are nearly tied, so rounding would choose other spans.
    fixed = {"preset": "paper-base", "tree_filter": True}
    plain, other = (training(**fixed, **own) for own in ({}, changes))
    tolerance = 0.02 if "precision" in changes else 1e-3
    for step in range(2):
        assert other.step(step).item() == pytest.approx(plain.step(step).item(), tolerance)
    for part in ("encoder", "graph", "spans", "antecedents"):
        # Adam's first moments are running means of the gradients.
        expected, found = (
            torch.cat(
                [
                    run.optimizer.state[weight]["exp_avg"].flatten()
                    for weight in getattr(run.model, part).parameters()
                    if weight.requires_grad
                ]
            )
            for run in (plain, other)
        )
        assert (found - expected).norm() < 10 * tolerance * expected.norm(), part


@pytest.mark.parametrize(
    ("warm_up", "factors"), [(0, [1, 0.96, 0.5, 0.01]), (0.1, [0.1, 0.5, 0.5, 0.01])]
)
def test_a_rate_warms_up_and_then_falls(warm_up, factors):
    assert [rate_factor(step, 100, warm_up) for step in (0, 4, 50, 99)] == pytest.approx(factors)


def test_the_encoder_always_warms_up_and_the_head_if_asked(training):
    for warm_up, share in ((0, 1), (0.5, 1 / 50)):
        run = training(fine_tune=True, epochs=25, warm_up=warm_up, rate=1e-3, encoder_rate=1e-5)
        run.step(0)
        rates = [group["lr"] for group in run.optimizer.param_groups]
        assert (run.steps, rates) == (100, pytest.approx([1e-3 * share, 1e-6, 1e-6]))


@pytest.mark.parametrize(
    ("changes", "status", "message"),
    [
        ({"encoder": "."}, 1, "the encoder . cannot be loaded"),
        ({"heads": 7}, 1, "7 heads do not divide"),
        ({"graph": "none"}, 2, "use --system span"),
        ({"preset": "big"}, 2, "paper-large"),
        ({"rate": 1e30, "epochs": 2}, 1, "training diverged"),
    ],
)
def test_bad_settings_get_a_message(changes, status, message, run, command):
    assert message in run(*command(**changes), status=status).stderr


def test_out_of_memory_gives_advice(run, command, monkeypatch):
    monkeypatch.setattr(Training, "step", lambda *_: torch.empty(2**60, dtype=torch.uint8))
    assert "--set recompute=true" in run(*command(), status=1).stderr


def test_a_changed_encoder_is_refused(tiny, annotated, tmp_path, monkeypatch):
    featcoref.train(annotated, system="span", settings=tiny | {"epochs": 1}).save(tmp_path / "m")
    monkeypatch.setattr("neuralcoref_gat.encoder.model.Encoder.fingerprint", lambda _: "other")
    with pytest.raises(FeatcorefError, match="not those that it was trained on"):
        featcoref.load(tmp_path / "m")


def test_fine_tuning_a_real_encoder_fits_a_few_documents(training, annotated, downloaded):
    encoder, few = downloaded("sentence-transformers/all-MiniLM-L6-v2"), annotated[:2]
    changes = {"epochs": 40, "rate": 2e-3, "encoder_rate": 1e-4, "hidden_size": 256}
    changes |= {"label_size": 64, "widest_span": 30, "dropout": 0, "token_dropout": 0}
    run = training(few, encoder=encoder, fine_tune=True, depth=0.5, **changes)
    embeddings = next(run.passages.encoder.parameters())
    before, resolver = embeddings.detach().clone(), run.run(Run())
    assert not torch.equal(embeddings, before)
    found = [replace(e, clusters=resolver.resolve(e.document).clusters) for e in few]
    assert featcoref.score(few, found).conll >= 90


def test_the_published_configuration_fits_a_few_documents(sample_train, downloaded):
    """Only the encoder and the budget differ from the paper's, and the scorers are narrower."""
    encoder = downloaded("sentence-transformers/all-MiniLM-L6-v2")
    few = [opening(example, sentences=4) for example in sample_train[:3]]
    settings = {"preset": "paper-base", "encoder": encoder, "depth": 0.3, "hidden_size": 300}
    settings |= {"epochs": 70, "rate": 1e-3, "encoder_rate": 3e-4}
    model = featcoref.train(few, system="gat", settings=settings)
    assert featcoref.score(few, model.predict(few)).conll >= 90


def test_the_check_runs_its_steps_on_any_device():
    result = CliRunner().invoke(check.main, ["--tiny", "--epochs", "1"], catch_exceptions=False)
    assert result.exit_code == 0
    assert all(f"{name}: largest difference" in result.stdout for name in PRESETS)
    assert "gat, tuned: CoNLL" in result.stdout


@pytest.mark.gpu
@pytest.mark.parametrize("preset", ["frozen", "tuned", "paper-base"])
def test_the_gpu_agrees_with_the_cpu(preset, training):
    run = training(preset=preset)
    assert run.accelerator.device.type == "cuda"
    assert check.difference_from_cpu(run) < 1e-3


@pytest.mark.parametrize("device", ["any", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("preset", ["frozen", "tuned", "paper-base"])
def test_the_loss_falls_and_a_gpu_step_never_waits(preset, device, training):
    run = training(preset=preset, epochs=8, tuned_epochs=8)
    epoch = run.steps_an_epoch
    first = torch.stack([run.step(step) for step in range(epoch)])
    set_mode = torch.cuda.set_sync_debug_mode if device == "cuda" else lambda _: None
    set_mode("error")
    try:
        last = torch.stack([run.step(step) for step in range(epoch, run.steps)][-epoch:])
    finally:
        set_mode("default")
    assert last.sum() < first.sum()


REPLICA = """
import os, sys, featcoref
rank = os.environ["RANK"]
os.environ["FEATCOREF_HOME"] += rank
few = list(featcoref.read("few.conll"))
settings = dict(encoder=sys.argv[1], tuned_layers=1, epochs=4, tuned_epochs=1, choose="dev")
settings |= dict(checkpoint_every=1, hidden_size=32, widest_span=4, rate=0.01)
for _ in range(2):  # the second time, only the first process has the frozen run in its cache
    model = featcoref.train(few, system="span", settings=settings, dev=few[:1])
    total = sum(weight.sum().item() for weight in model._resolver.model.parameters())
    print(total, file=open(f"{rank}.txt", "a"))
"""


def test_replicas_with_caches_of_their_own_end_with_one_model(
    command, tiny, monkeypatch, in_a_new_process
):
    monkeypatch.setenv("ACCELERATE_USE_CPU", "true")
    Path("replica.py").write_text(REPLICA)
    launch = ["torch.distributed.run", "--nproc-per-node", 2, "--rdzv-backend", "c10d"]
    launch += ["--rdzv-endpoint", "127.0.0.1:0", "--local-addr", "127.0.0.1"]
    in_a_new_process(*launch, "replica.py", tiny["encoder"])
    totals = [total for rank in "01" for total in Path(f"{rank}.txt").read_text().split()]
    assert (len(totals), len(set(totals))) == (4, 1)
