"""Training on several corpora, each with its scheme, its weight and what it annotates."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from builders import ENGLISH, SYSTEMS
from hypothesis import given
from hypothesis import strategies as st

import featcoref
from featcoref import Corpus, FeatcorefError
from featcoref.classical.boosted.dense import Vocabulary
from featcoref.core.folds import NEVER_HELD_OUT, cross_fit
from featcoref.pipeline.mixing import mixed
from featcoref.pipeline.training import cross_validate


def unlinked(example):
    return replace(example, clusters=tuple((m,) for cluster in example.clusters for m in cluster))


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_corpus_counts_as_much_as_its_weight(system, sample_train, sample_dev):
    """The second corpus says that all its mentions corefer."""
    settings = (
        SYSTEMS[system] | {"hash_bits": 16} | ({"tune": False} if "stacked" in system else {})
    )
    right = Corpus(sample_train[:12])
    chain = [tuple(m for cluster in e.clusters for m in cluster) for e in sample_train[12:24]]
    wrong = [replace(e, clusters=(one,)) for e, one in zip(sample_train[12:24], chain, strict=True)]
    precision = []
    for weight in (0.01, 10):
        model = featcoref.train(
            [right, Corpus(wrong, weight=weight)], system=system, settings=settings
        )
        right_links = [
            any({link.anaphor, link.antecedent} <= set(cluster) for cluster in example.clusters)
            for example in sample_dev
            for link in model.resolve(example.document).links
        ]
        precision.append(np.mean(right_links))
    assert precision[0] > precision[1] + 0.1


def test_what_a_corpus_annotates_decides_what_is_judged(sample_train):
    def judged(**options):
        (_, second) = mixed(
            [Corpus(sample_train[:1]), Corpus(sample_train[1:2], **options)], ENGLISH
        )
        return second.judged and {
            mention.text(second.document).lower() for mention in second.judged
        }

    marked = {m.text(sample_train[1].document).lower() for c in sample_train[1].clusters for m in c}
    assert judged() is None
    assert judged(annotates="marked") == judged(scheme="other") == marked
    assert judged(annotates="pronouns") == marked & ENGLISH.pronouns.keys()
    assert set() < judged(annotates="animate-pronouns") <= judged(annotates="pronouns") - {"it"}


def test_another_scheme_does_not_decide_on_singletons(sample_train):
    lonely = list(map(unlinked, sample_train[4:8]))
    first = Corpus(sample_train[:4], scheme="ours")
    for scheme, choice in {"ours": "yes", "litbank": "no", None: "no"}.items():
        model = featcoref.train([first, Corpus(lonely, scheme=scheme)], system="ranker")
        assert model.manifest["settings"]["predict_singletons"] == choice
    with pytest.raises(FeatcorefError, match="use ranker or boosted"):
        featcoref.train([Corpus(sample_train[:4]), Corpus(lonely, scheme="litbank")])


def test_train_may_be_repeated_on_the_command_line_and_in_experiments(run, sample_train):
    featcoref.write(sample_train[:4], "a,b=c.conll")
    featcoref.write(sample_train[4:7], "more.conll")
    paths = ["a,b=c.conll", "more.conll,weight=0.5,annotates=pronouns"]
    arguments = [f"--train={path}" for path in paths]
    run("train", *arguments, "--system", "boosted", "--folds", 2, "--out", "model")
    data = featcoref.load("model").manifest["training_data"]
    assert data["mix"] == [
        {"documents": 4, "weight": 1, "annotation": "whole"},
        {"documents": 3, "weight": 0.5, "annotation": "partial"},
    ]
    lines = [
        f"train = {json.dumps(paths)}",
        "folds = 2",
        "[[run]]",
        'name = "a"',
        'system = "ranker"',
    ]
    Path("experiment.toml").write_text("\n".join(lines))
    run("experiment", "run", ".", "--keep")
    result = json.loads(Path("results/a.0.json").read_bytes())
    assert (result["data"]["train"], len(result["documents"])) == (data, 4)
    assert featcoref.load("models/a.0/fold-1").manifest["training_data"]["documents"] == 5
    for slip, words in {"wieght=2": "unknown setting", "weight=0": "above 0"}.items():
        assert words in run("train", "--train", f"more.conll,{slip}", status=2).stderr


def test_two_versions_of_a_text_share_a_fold(sample_train):
    examples = mixed([Corpus(sample_train[:6]), Corpus(sample_train[:6][::-1])], ENGLISH)

    def predict(trained_on, held_out):
        assert trained_on.isdisjoint(example.document.id for example in held_out)
        return held_out

    found = cross_validate(examples, 3, lambda train: {e.document.id for e in train}, predict)
    assert found == sample_train[:6]


@given(st.lists(st.integers(NEVER_HELD_OUT, 3), max_size=12))
def test_cross_fitting_never_shows_a_model_its_own_fold(folds):
    found = cross_fit(folds, lambda documents: documents.tolist(), lambda model, i: (i, model))
    held_out = [(i, fold) for i, fold in enumerate(folds) if fold != NEVER_HELD_OUT]
    assert found == [(i, [other != fold for other in folds]) for i, fold in held_out]


def test_the_trees_label_rates_are_fitted_inside_each_fold(sample_train, monkeypatch):
    sizes, fit = [], Vocabulary.fit.__func__
    counting = classmethod(
        lambda cls, atoms, labels: sizes.append(len(labels)) or fit(cls, atoms, labels)
    )
    monkeypatch.setattr(Vocabulary, "fit", counting)
    featcoref.train(sample_train[:6], system="boosted", settings={"tuning_folds": 2})
    # Mentions twice; mentions and pairs twice; then the final stages. Two folds make the whole.
    assert sizes[0] + sizes[1] == sizes[2] + sizes[4] == sizes[6]
    assert sizes[3] + sizes[5] == sizes[8]
