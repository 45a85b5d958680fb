"""Our files and objects in other people's hands: validators, scorers, pools and odd installs."""

import os
import pickle
import subprocess
import sys
import tomllib
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import islice
from multiprocessing import get_context
from operator import methodcaller
from pathlib import Path

import pytest
from builders import clusters, validate

import featcoref
from featcoref import Document, Example, FeatcorefError
from featcoref.corpora import catalogue
from featcoref.evaluation.matching import heads_of

TEXT = "Odile repaired the gate. She was pleased with it, and Bram thanked her."


def test_udvalidate_accepts_what_we_write(run, sample_dev):
    Path("a.txt").write_text(TEXT)
    run("resolve", "a.txt", "-o", "raw.conllu")
    run("convert", "sample:dev", "no-arcs.conll")
    words = "Her own sister 's sister herself".split()
    nested = clusters([(0, 1), (0, 4)], [(0, 6), (5, 6)], [(3, 4)], [(3, 5)])
    bare = Example(Document("nw/bare/00/a b", tuple(words), (0,), genre="nw"), nested)
    without_arcs = [
        replace(e, document=replace(e.document, id=f"{e.document.id}-2"))
        for e in featcoref.read("no-arcs.conll")
    ]
    examples = [*sample_dev, *without_arcs, bare, *featcoref.read("sample-zh:dev")]
    featcoref.write(examples, "new.conllu")
    assert list(featcoref.read("new.conllu")) == examples
    assert "\tPROPN\tNNP\t" in Path("new.conllu").read_text("utf-8")
    validate("raw.conllu")
    validate("new.conllu")


def test_udvalidate_accepts_a_resolved_gum_file(run, data):
    run("resolve", data / "gum" / "dep" / "GUM_bio_byron.conllu", "-o", "out.conllu")
    validate("out.conllu")


def test_built_corpora_carry_heads_and_a_key_without_them_is_named(data, run):
    udapi = pytest.importorskip("udapi", reason="needs the extra `test`")
    built = catalogue.get("gum", data / "gum")["dev"]
    for example in islice(featcoref.read(built), 3):
        upstream = data / "gum" / "dep" / f"{example.document.id}.conllu"
        (original,) = featcoref.read(upstream)
        assert example == original
        mentions = [mention for cluster in original.clusters for mention in cluster]
        heads = heads_of(mentions, original.document, "en")
        assert [mention.head for cluster in example.clusters for mention in cluster] == heads
    featcoref.write([example], "one.conllu")
    theirs = udapi.Document("one.conllu")
    position = {node: place for place, node in enumerate(theirs.nodes)}
    assert sorted(position[mention.head] for mention in theirs.coref_mentions) == sorted(heads)
    assert "first words" not in run("score", "one.conllu", upstream, "--match", "head").stderr
    assert "first words" in run("score", upstream, "one.conllu", "--match", "head").stderr


def test_a_model_and_its_results_cross_a_process_pool(shipped):
    expected = shipped(TEXT)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        result = pool.submit(shipped, TEXT).result()
        assert pool.submit(methodcaller("rewrite"), expected).result() == expected.rewrite()
    assert result.clusters == expected.clusters
    assert result.explain("She") == expected.explain("She")


@pytest.mark.parametrize(
    "folder", sorted(Path(__file__).parent.glob("released/1/models/*/")), ids=lambda p: p.name
)
def test_every_systems_model_can_be_pickled(folder):
    if (folder / "encoder").exists():
        pytest.importorskip("transformers", reason="needs the extra `neural`")
    model, document = featcoref.load(folder), next(featcoref.read(f"{folder}.jsonlines")).document
    expected = model.resolve(document)
    assert pickle.loads(pickle.dumps(model)).resolve(document) == expected


def test_training_needs_nowhere_to_write(run, sample_train):
    documents = (example.document for example in sample_train[:3])
    bare = (Document(d.id, d.words, d.sentence_starts) for d in documents)
    featcoref.write(map(Example, bare, (e.clusters for e in sample_train)), "bare.conll")
    Path("file").touch()
    # Permissions do not stop root, so Numba is given only a place that cannot be a folder.
    nowhere = dict.fromkeys(["FEATCOREF_HOME", "NUMBA_CACHE_DIR"], str(Path("file/x").absolute()))
    nowhere["NUMBA_CACHE_LOCATOR_CLASSES"] = "UserProvidedCacheLocator"
    call = [
        sys.executable,
        "-m",
        "featcoref",
        "train",
        "--train",
        "bare.conll",
        "--system",
        "ranker",
    ]
    done = subprocess.run(call, env=os.environ | nowhere, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_dgl_is_asked_for_only_where_it_has_a_wheel(monkeypatch):
    from packaging.requirements import Requirement

    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
    dgl = Requirement(project["project"]["optional-dependencies"]["dgl"][0])
    assert [dgl.marker.evaluate({"python_version": v}) for v in ("3.11", "3.12")] == [True, False]
    pytest.importorskip("torch", reason="needs the extra `neural`")
    from neuralcoref_gat.network.attention import GraphAttention

    monkeypatch.setitem(sys.modules, "dgl", None)
    with pytest.raises(FeatcorefError, match=r"Python 3\.11.*graph_backend=torch"):
        GraphAttention(4, 4, 1, 0, "dgl")


def test_a_wrong_call_names_the_right_one(shipped, sample_dev):
    for call in (
        lambda: list(shipped.predict([TEXT])),
        lambda: shipped.predict(TEXT),
        lambda: shipped.resolve(TEXT),
    ):
        with pytest.raises(FeatcorefError, match=r"model\(text\)"):
            call()
    with pytest.raises(FeatcorefError, match=r"example\.document"):
        shipped.resolve(sample_dev[0])
    with pytest.raises(FeatcorefError, match=r"featcoref\.read"):
        featcoref.train("sample:train")
    result = shipped(TEXT)
    assert result.explain("She").antecedent.text == "Odile"
    with pytest.raises(FeatcorefError, match="does not occur"):
        result.explain("Tavish")
