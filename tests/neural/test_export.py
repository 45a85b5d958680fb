"""An exported model gives the answers of the network that it was made from."""

import pickle

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the extra `neural`")
pytest.importorskip("onnx", reason="needs the extra `export`")

from hypothesis import given
from hypothesis import strategies as st

import featcoref
from featcoref import Document
from neuralcoref_gat.network import pruning
from neuralcoref_gat.onnx import runtime as portable


@pytest.mark.parametrize(
    "changes",
    [{}, {"unit": "subword", "overlap": False, "most_kept": 20, "tuned_layers": 1}],
    ids=["frozen", "tuned, in many blocks"],
)
def test_the_graphs_compute_what_the_network_does(changes, tiny, shortest, run, monkeypatch):
    for name in ("encoder", "head"):  # rounding is measured on the shipped model
        monkeypatch.setattr(f"neuralcoref_gat.onnx.quantizing.{name}", lambda path: None)
    settings = tiny | {"epochs": 3, "tuned_epochs": 1, "window": 32} | changes
    (model := featcoref.train(shortest, system="span", settings=settings)).save("model")
    run("export", "model", "--out", "small")
    small = pickle.loads(pickle.dumps(featcoref.load("small")))
    for document in (shortest[0].document, Document("one", ("It",), (0,))):
        expected, found = (own._resolver.scores(document) for own in (model, small))
        assert found.mentions == expected.mentions
        assert np.sort(found.shares) == pytest.approx(np.sort(expected.shares), abs=1e-3)
    small.save("copy")
    assert featcoref.load("copy")("Odile left. She ran.").document.tags[0] == "NNP"


def test_only_a_span_model_is_exported(tiny, shortest, run):
    featcoref.train(shortest, system="gat", settings=tiny | {"epochs": 1}).save("gat")
    assert "needs no syntax" in run("export", "gat", "--out", "small", status=2).stderr
    assert "already runs without" in run("export", "en", "--out", "small", status=2).stderr


@given(st.integers(1, 30), st.integers(1, 6), st.integers(1, 20), st.integers(0, 99))
def test_pruning_is_that_of_the_network(size, widest, count, seed):
    scores = np.random.default_rng(seed).random((size, widest), np.float32)
    candidates, count = np.arange(widest) < np.arange(size, 0, -1)[:, None], min(count, size)
    expected = pruning.prune(torch.from_numpy(scores), torch.from_numpy(candidates), count)
    assert portable.prune(scores, candidates, count).tolist() == expected.tolist()
