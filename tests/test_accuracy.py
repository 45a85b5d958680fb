"""A change that makes a model worse fails here. So does one that outdates a published score."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

import featcoref
from featcoref import Document

ROOT = Path(__file__).parents[1]
LEEWAY = 0.3


def published(page, row, column=1):
    text = (ROOT / page).read_text(encoding="utf-8")
    return float(
        re.search(rf"^\| {re.escape(row)} \|.*", text, re.MULTILINE)[0].split("|")[column + 1]
    )


def bare(examples):
    documents = (example.document for example in examples)
    return [
        replace(example, document=Document(d.id, d.words, d.sentence_starts, speakers=d.speakers))
        for example, d in zip(examples, documents, strict=True)
    ]


@pytest.mark.parametrize(("name", "column"), [("en", 1), ("en-neural", 2)])
def test_a_shipped_model_scores_what_its_card_says(name, column, ontogum):
    if name == "en-neural":
        pytest.importorskip("onnxruntime")
    dev, row = list(featcoref.read(ontogum["dev"])), "OntoGUM dev from tokens and sentences, CoNLL"
    card = published("featcoref/shipped/en/README.md", row, column)
    found = featcoref.score(dev, featcoref.load(name).predict(bare(dev))).conll
    assert found == pytest.approx(card, abs=LEEWAY)


@pytest.mark.parametrize("system", ["ranker", "stacked-2012"])
def test_a_fresh_model_scores_what_the_readme_says(system, ontogum):
    model = featcoref.train(featcoref.read(ontogum["train"]), system=system)
    dev, readme = list(featcoref.read(ontogum["dev"])), published("README.md", system)
    assert featcoref.score(dev, model.predict(dev)).conll == pytest.approx(readme, abs=LEEWAY)


def test_the_shipped_model_on_the_sample(shipped, sample_train, sample_dev):
    examples = bare([*sample_train, *sample_dev])
    assert featcoref.score(examples, shipped.predict(examples)).conll > 73.5


def test_the_default_rewriting_is_as_the_readme_says(ontogum, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "experiments" / "shipped")
    import evaluate
    import keys
    import measures

    model, dev = featcoref.load(), featcoref.read(ontogum["dev"])
    news = (one for one in dev if one.document.genre in evaluate.KINDS["news-like text"])
    found = measures.rewriting([measures.Answer(model, keys.Key(one)) for one in news])
    stated = [published("README.md", "News-like", column) for column in (1, 2, 3)]
    # One edit is about a point, and eight-bit arithmetic differs a little between processors.
    assert found[:2] == pytest.approx(stated[:2], abs=3)
