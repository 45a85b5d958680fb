"""An exported model gives the answers of the network that it was made from."""

import pickle

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the extra `neural`")
onnx = pytest.importorskip("onnx", reason="needs the extra `export`")

from builders import FITTING
from hypothesis import given
from hypothesis import strategies as st

import featcoref
from featcoref import Document
from neuralcoref_gat.heads import HEADS, Head
from neuralcoref_gat.network import pruning
from neuralcoref_gat.onnx import quantizing, runtime


@pytest.mark.parametrize(
    "changes",
    [{}, {"unit": "subword", "overlap": False, "most_kept": 20, "tuned_layers": 1}],
    ids=["frozen", "tuned, in many blocks"],
)
def test_the_graphs_compute_what_the_network_does(changes, tiny, shortest, run, monkeypatch):
    settings = tiny | {"epochs": 3, "tuned_epochs": 1, "window": 32} | changes
    (model := featcoref.train(shortest, system="span", settings=settings)).save("model")
    monkeypatch.setattr(quantizing, "_LARGE", np.inf)  # the next test has the rounding
    run("export", "model", "--out", "small")
    small = pickle.loads(pickle.dumps(featcoref.load("small")))
    for document in (shortest[0].document, Document("one", ("It",), (0,))):
        expected, found = (own._resolver.scores(document) for own in (model, small))
        assert found.mentions == expected.mentions
        assert np.sort(found.shares) == pytest.approx(np.sort(expected.shares), abs=1e-3)
    small.save("copy")
    assert featcoref.load("copy")("Odile left. She ran.").document.tags[0] == "NNP"


def test_rounding_makes_the_weights_small_and_keeps_the_answers(tiny, shortest, run):
    (model := featcoref.train(shortest, system="span", settings=tiny | FITTING)).save("model")
    run("export", "model", "--out", "small")
    for name, kind in (("encoder", np.int8), ("spans", np.float16)):
        tensors = onnx.load(f"small/{name}.onnx").graph.initializer
        large = [one for one in map(onnx.numpy_helper.to_array, tensors) if one.size >= 4096]
        assert {one.dtype.type for one in large} == {kind}
    small, answers = featcoref.load("small"), list(model.predict(shortest))
    assert featcoref.score(shortest, answers).conll > 55
    assert featcoref.score(answers, small.predict(shortest)).conll > 95
    expected, found = (
        dict(zip(scores.mentions, scores.of_mentions, strict=True))
        for scores in (own._resolver.scores(shortest[0].document) for own in (model, small))
    )
    differences = [abs(found[span] - expected[span]) for span in found.keys() & expected.keys()]
    assert 0 < np.mean(differences) < 0.02 * np.std(list(expected.values()))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # of the tracing exporter
def test_one_huge_token_does_not_ruin_the_rounding_of_the_others(tmp_path):
    layer, tokens = torch.nn.Linear(64, 64, bias=False), torch.randn(1, 20, 64)
    tokens[0, 0] *= 1000
    torch.onnx.export(
        layer,
        (tokens,),
        path := tmp_path / "g.onnx",
        input_names=["x0"],
        opset_version=20,
        dynamo=False,
        do_constant_folding=False,
    )
    quantizing.encoder(path)
    expected, (found,) = layer(tokens).detach().numpy(), runtime.Graph(path)(tokens.numpy())
    errors = np.linalg.norm(found - expected, axis=2) / np.linalg.norm(expected, axis=2)
    assert 0 < errors.max() < 0.05


def test_a_new_head_is_trained_saved_and_exported(tiny, shortest, run, monkeypatch):
    def casing(example):
        """The second document teaches nothing, or it would learn that there are no mentions."""
        mentions = (mention for cluster in example.clusters for mention in cluster)
        words = example.document.words
        labels = {m: "capital" if words[m.start].istitle() else "small" for m in mentions}
        return labels if example.document.id == shortest[0].document.id else None

    monkeypatch.setitem(HEADS, "string_match", Head(casing, True))  # a setting that is true
    settings = tiny | FITTING | {"head_weight": 1}
    featcoref.train(shortest, system="span", settings=settings).save("model")
    run("export", "model", "--out", "small")
    gold = casing(shortest[0])
    for folder in ("model", "small"):
        scores = featcoref.load(folder)._resolver.scores(shortest[0].document)
        labels, logits = scores.heads["string_match"]
        found = [labels[best] for best in logits.argmax(1)]
        assert {"", "capital", "small"} == set(found)
        assert np.mean(np.array(found) == [gold.get(span, "") for span in scores.mentions]) > 0.95


def test_only_a_span_model_is_exported(tiny, shortest, run):
    featcoref.train(shortest, system="gat", settings=tiny | {"epochs": 1}).save("gat")
    assert "needs no syntax" in run("export", "gat", "--out", "small", status=2).stderr
    assert "already runs without" in run("export", "en", "--out", "small", status=2).stderr


@given(st.integers(1, 30), st.integers(1, 6), st.integers(1, 20), st.integers(0, 99))
def test_pruning_is_that_of_the_network(size, widest, count, seed):
    scores = np.random.default_rng(seed).random((size, widest), np.float32)
    candidates, count = np.arange(widest) < np.arange(size, 0, -1)[:, None], min(count, size)
    expected = pruning.prune(torch.from_numpy(scores), torch.from_numpy(candidates), count)
    assert runtime.prune(scores, candidates, count).tolist() == expected.tolist()
