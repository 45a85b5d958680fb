"""Adapters, entity types, and going on from a saved or exported network."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the extra `neural`")

from builders import FITTING
from safetensors.torch import load_file

import featcoref
from featcoref import Document, FeatcorefError, Mention
from neuralcoref_gat.encoder import adapters

TUNED = {"tuned_layers": 1, "epochs": 2, "tuned_epochs": 2, "encoder_rate": 0.01}
UNCHANGED = dict.fromkeys(["rate", "tuned_rate", "encoder_rate"], 0)
UNCHANGED |= {"epochs": 1, "tuned_epochs": 1}


def shares(model, example):
    return model._resolver.scores(example.document).shares


def typed(example):
    """Types by a mention's length, and the last full stop as a mention that stands alone."""
    mentions = (mention for chain in example.clusters for mention in chain)
    types = dict.fromkeys(mentions, "thing") | dict.fromkeys(example.clusters[0], "hero")
    return replace(example, types=types | {Mention(0, 3): "opening"})


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_adapters_train_and_are_all_that_is_saved_of_the_encoder(
    precision, tiny, shortest, run, monkeypatch
):
    home = Path("home/encoders/someone").absolute()
    home.mkdir(parents=True)
    (home / "tiny").symlink_to(tiny["encoder"])
    monkeypatch.setenv("FEATCOREF_HOME", "home")
    settings = tiny | TUNED | {"encoder": "someone/tiny", "adapter_rank": 2, "precision": precision}
    (model := featcoref.train(shortest, system="span", settings=settings)).save("model")
    saved = {k: v for k, v in load_file("model/weights.safetensors").items() if "encoder." in k}
    assert saved and all("lora_" in name and weight.any() for name, weight in saved.items())
    assert not Path("model/encoder").exists()
    assert (shares(featcoref.load("model"), shortest[0]) == shares(model, shortest[0])).all()


def test_a_step_changes_large_weights_by_the_same_share_as_small_ones():
    def change(size):
        torch.manual_seed(0)
        network, given = torch.nn.Sequential(torch.nn.Linear(16, 16, False)), torch.randn(8, 16)
        network[0].weight.data *= size
        adapters.add(network, network, rank=2)
        before = network(given)
        before.sum().backward()
        torch.optim.Adam(network.parameters(), lr=0.01).step()
        return ((network(given) - before).norm() / before.norm()).item()

    assert change(1) > 0.01 and change(10) == pytest.approx(change(1), rel=0.01)


def test_adapters_use_no_encodings_that_were_kept_for_other_layers(
    tiny, shortest, run, monkeypatch
):
    def trained(layers, home):
        monkeypatch.setenv("FEATCOREF_HOME", home)
        settings = tiny | TUNED | {"adapter_rank": 2, "tuned_layers": layers, "overlap": False}
        return featcoref.train(shortest, system="span", settings=settings | {"segments": 1})

    trained(2, "used")
    after, alone = (shares(trained(1, home), shortest[0]) for home in ("used", "fresh"))
    assert (after == alone).all()


@pytest.mark.parametrize(
    "changes",
    [{"epochs": 2}, TUNED, TUNED | {"adapter_rank": 2}],
    ids=["frozen", "tuned", "adapted"],
)
def test_a_run_begins_where_its_parent_ended(changes, tiny, shortest, run, monkeypatch):
    monkeypatch.setattr("neuralcoref_gat.onnx.quantizing._LARGE", np.inf)
    (parent := featcoref.train(shortest, system="span", settings=tiny | changes)).save("saved")
    run("export", "saved", "--out", "exported")
    other = replace(shortest[1], document=replace(shortest[1].document, genre="new"))
    for name in ("saved", "exported"):
        child = featcoref.train([other], start=name, settings=UNCHANGED)
        assert child.manifest["parent"]["name"] == name
        assert shares(child, shortest[0]) == pytest.approx(shares(parent, shortest[0]), abs=1e-5)
    child.export(Path("again"))
    again, first = (shares(featcoref.load(name), shortest[0]) for name in ("again", "exported"))
    assert again == pytest.approx(first, abs=1e-5)


def test_a_run_keeps_its_parents_shape(tiny, shortest):
    parent = featcoref.train(shortest, system="span", settings=tiny | {"epochs": 1})
    for wrong, message in (
        ({"settings": {"hidden_size": 16}}, "not its shape"),
        ({"settings": {"depth": 0.5}}, "keeps its depth"),
        ({"system": "gat"}, "leave out --system"),
    ):
        with pytest.raises(FeatcorefError, match=message):
            featcoref.train(shortest, start=parent, **wrong)


def test_types_and_singletons_are_learnt_beside_the_links(tiny, shortest, run):
    settings = tiny | FITTING | {"type_head": True, "singleton_head": True, "head_weight": 1}
    with pytest.raises(FeatcorefError, match="no labels for the"):
        featcoref.train(shortest, system="span", settings=settings | {"singleton_head": False})
    gold = list(map(typed, shortest))
    featcoref.train(gold, system="span", settings=settings | {"keep_ratio": 1}).save("model")
    run("export", "model", "--out", "small")
    for name in ("model", "small"):
        for key, found in zip(gold, featcoref.load(name).predict(shortest), strict=True):
            assert all(len(chain) > 1 for chain in found.clusters)
            assert np.mean([found.types.get(m) == kind for m, kind in key.types.items()]) > 0.7


def test_a_text_gets_the_same_scores_whatever_its_neighbours_and_threads(
    tiny, shortest, run, monkeypatch
):
    featcoref.train(shortest, system="span", settings=tiny | {"epochs": 2, "window": 32}).save("m")
    run("export", "m", "--out", "small")
    resolver, words = featcoref.load("small")._resolver, shortest[0].document.words
    texts = [Document(str(at), words[at : at + 5 + at % 3], (0,)) for at in range(40)]
    texts.insert(20, shortest[1].document)
    alone = list(map(resolver.scores, texts))
    monkeypatch.setattr("neuralcoref_gat.onnx.runtime._LONG", 50)
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    for one, other in zip(alone, resolver.all_scores(texts), strict=True):
        assert one.mentions == other.mentions
        assert (one.of_pairs == other.of_pairs).all()
