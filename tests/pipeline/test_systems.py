"""What every system must do."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from builders import FLOORS, SYSTEMS, parsed

import featcoref
from featcoref import Document, FeatcorefError


@pytest.fixture(scope="module", params=SYSTEMS)
def model(request, sample_train):
    return featcoref.train(sample_train, system=request.param, settings=SYSTEMS[request.param])


def test_it_learns_the_sample(model, sample_dev):
    assert (
        featcoref.score(sample_dev, model.predict(sample_dev)).conll
        > FLOORS[model.manifest["system"]]
    )


def test_a_saved_model_gives_the_same_links(model, sample_dev, tmp_path):
    model.save(tmp_path / "model")
    loaded = featcoref.load(tmp_path / "model")
    for example in sample_dev:
        assert loaded.resolve(example.document) == model.resolve(example.document)


def test_links_make_the_clusters(model, sample_dev):
    resolution = model.resolve(sample_dev[0].document)
    cluster_of = {mention: cluster for cluster in resolution.clusters for mention in cluster}
    assert len(resolution.links) == len(cluster_of) - len(resolution.clusters) > 0
    for link in resolution.links:
        assert cluster_of[link.anaphor] is cluster_of[link.antecedent]
        assert 0 < link.confidence <= 1


def test_the_reasons_for_a_link_add_up_to_its_score(model):
    result = model("Odile Varenne repaired the gate. She was pleased, and Bram thanked her.")
    accounts = result.accounts([link.anaphor for link in result.resolution.links])
    assert accounts
    for link, account in zip(result.resolution.links, accounts, strict=True):
        assert account.antecedent == account.options[0].phrase == result.phrase(link.antecedent)
        for option in account.options:
            assert sum(r.weight for r in option.reasons) == pytest.approx(option.score, abs=1e-4)
        margin = account.options[0].score - sum(option.score for option in account.options[1:2])
        assert sum(r.weight for r in account.deciding) == pytest.approx(margin, abs=1e-4)


def test_documents_with_nothing_to_link(model):
    for document in (Document("d", (), ()), parsed("(UH Yes)"), parsed("(NP (PRP It))")):
        assert model.resolve(document).clusters == ()


@pytest.mark.parametrize("missing", ["trees", "dependencies"])
def test_either_kind_of_syntax_is_enough(missing, model, sample_dev):
    bare = [replace(e, document=replace(e.document, **{missing: None})) for e in sample_dev]
    assert featcoref.score(sample_dev, model.predict(bare)).conll > FLOORS[model.manifest["system"]]


def test_one_training_document_is_enough(model, sample_train):
    name = model.manifest["system"]
    tiny = featcoref.train(sample_train[:1], system=name, settings=SYSTEMS[name])
    assert tiny.manifest["training_data"]["documents"] == 1


@pytest.mark.parametrize("system", SYSTEMS)
def test_one_seed_gives_the_same_bytes_in_two_processes(system, sample_train, tmp_path):
    featcoref.write(sample_train[:8], tmp_path / "train.jsonlines")
    call = [sys.executable, "-m", "featcoref", "train", "--train", "train.jsonlines"]
    call += [
        "--system",
        system,
        *(f"--set={key}={value}" for key, value in SYSTEMS[system].items()),
    ]
    processes = [
        subprocess.Popen([*call, "--out", n], cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": n})
        for n in "12"
    ]
    assert [process.wait() for process in processes] == [0, 0]
    first, second = ({f.name: f.read_bytes() for f in (tmp_path / n).iterdir()} for n in "12")
    assert first == second


def edit_manifest(folder, **changes):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda f: (f / "manifest.json").unlink(), "not a model"),
        (lambda f: (f / "manifest.json").write_text('{"format": 1,'), r"manifest.json:1: damaged"),
        (lambda f: (f / "second-pass.npz").write_bytes(b"PK"), "second-pass.npz: damaged"),
        (lambda f: (f / "filter.json").unlink(), "filter.json: missing"),
        (lambda f: edit_manifest(f, format=2), "upgrade featcoref"),
        (lambda f: edit_manifest(f, files={"../copy/filter.json": ""}), "outside the model's"),
        (lambda f: edit_manifest(f, files={"C:\\model": ""}), "outside the model's"),
        (
            lambda f: edit_manifest(f, settings=None),
            "Expected `object`, got `null` - at `settings`",
        ),
        (lambda f: edit_manifest(f, system="future"), "unknown system 'future'"),
    ],
)
def test_a_damaged_model_is_named(damage, message, model_folder, tmp_path):
    damage(folder := shutil.copytree(model_folder, tmp_path / "copy"))
    with pytest.raises(FeatcorefError, match=message):
        featcoref.load(folder)


def test_a_failed_save_leaves_the_old_model(model_folder, tmp_path, monkeypatch):
    folder = shutil.copytree(model_folder, tmp_path / "models" / "copy")
    model = featcoref.load(folder)

    def full_disk(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("numpy.savez_compressed", full_disk)
    with pytest.raises(FeatcorefError, match="No space left"):
        model.save(folder, overwrite=True)
    assert list(folder.parent.iterdir()) == [folder]
    assert featcoref.load(folder).manifest == model.manifest
