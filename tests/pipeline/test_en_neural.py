"""The shipped neural model works wherever a model does, and with none of the heavy libraries."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import spacy

import featcoref

pytest.importorskip("onnxruntime")

TEXT = "Odile Varenne bought a ladder. It was heavy, so she asked Bram to carry it."
REWRITTEN = "The ladder was heavy, so Odile Varenne asked Bram to carry the ladder."


@pytest.fixture(scope="module")
def neural():
    return featcoref.load("en-neural")


def test_it_imports_no_torch_and_no_parser():
    program = (
        f"import featcoref, sys; featcoref.load('en-neural')({TEXT!r}).rewrite();"
        "print(sorted({'torch', 'transformers', 'spacy', 'numba'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"


def test_it_rewrites_and_shows_its_rivals(neural):
    result = neural(TEXT)
    assert result.rewriting(min_confidence=0.5).text.endswith(REWRITTEN)
    account = result.explain("It")
    assert (account.antecedent.text, account.options[0].reasons) == ("a ladder", ())
    assert account.alone < account.options[0].probability
    assert "did not take" in result.explain("heavy, so").why_alone


@pytest.mark.parametrize(
    "text", ["", " ", "It", "\ud800 🙂 </s>", "word " * 700, "A" * 5000], ids=range(6)
)
def test_odd_texts_keep_their_offsets(neural, text):
    phrases = [phrase for own in neural(text).clusters for phrase in own]
    assert [text[phrase.start : phrase.end] for phrase in phrases] == [p.text for p in phrases]


def test_workers_and_a_cluster_write_the_same_bytes(run, cluster, neural):
    address, start_worker = cluster
    start_worker()
    Path("in.json").write_text(json.dumps([TEXT] * 3))
    command = "resolve", "in.json", "--model", "en-neural"
    alone = run(*command).stdout
    assert json.loads(alone.splitlines()[0])["clusters"] == neural(TEXT).to_dict()["clusters"]
    assert (
        run(*command, "--jobs", 2).stdout == run(*command, "--scheduler", address).stdout == alone
    )
    assert "<mark" in run(*command, "--to", "html").stdout


def test_in_a_blank_spacy_pipeline():
    nlp = spacy.blank("en")
    nlp.add_pipe("featcoref", config={"model": "en-neural", "rewriting": {"min_confidence": 0.5}})
    doc = nlp(TEXT)
    assert [span.text for span in doc.spans["coref_clusters_1"]] == ["Odile Varenne", "she"]
    assert doc._.resolved_text.endswith(REWRITTEN)


def test_a_users_own_model_of_that_name_comes_first(model_folder, run):
    featcoref.load(model_folder).save("en-neural")
    assert featcoref.load("en-neural").manifest["system"] == "stacked"
