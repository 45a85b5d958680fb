"""The neural systems on Chinese, and on a scheme with singletons."""

from dataclasses import replace

import pytest
from builders import FITTING, QUICK

pytest.importorskip("torch", reason="needs the extra `neural`")

import featcoref
from featcoref.languages import get_language
from neuralcoref_gat.encoder.untrained import build
from neuralcoref_gat.settings import settings_of


@pytest.mark.parametrize(
    ("system", "preset", "floor"), [("gat", "frozen", 70), ("span", "paper-base-zh", 60)]
)
def test_it_fits_a_few_chinese_documents(system, preset, floor, tiny, tmp_path):
    few = sorted(featcoref.read("sample-zh:train"), key=lambda own: len(own.document.words))[:2]
    encoder = build(tmp_path, (word for own in few for word in own.document.words), "tiny")
    changes = {"encoder": str(encoder), "preset": preset, "encoder_rate": 0.003}
    model = featcoref.train(few, system=system, language="zh", settings=tiny | FITTING | changes)
    assert featcoref.score(few, model.predict(few)).conll > floor


def test_the_default_encoder_is_the_languages():
    english, chinese = (settings_of({}, True, get_language(code)) for code in ("en", "zh"))
    assert "xlm" in chinese.encoder
    assert "xlm" not in english.encoder


def test_singletons_are_predicted_if_the_corpus_has_them(tiny, annotated):
    def lonely(example):
        (first, *rest) = sorted(example.clusters, key=len)[::-1]
        return replace(example, clusters=(first, *((m,) for own in rest for m in own[:1])))

    few = list(map(lonely, annotated[:2]))
    model = featcoref.train(few, system="span", settings=tiny | QUICK | {"epochs": 100})
    gold = {(e.document.id, own) for e in few for own in e.clusters if len(own) == 1}
    found = {(e.document.id, own) for e in model.predict(few) for own in e.clusters}
    assert model.manifest["settings"]["predict_singletons"] == "yes"
    assert gold & found
