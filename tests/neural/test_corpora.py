"""Several corpora, partial annotation, held-out documents and calibration."""

import copy
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from builders import ENGLISH, QUICK
from hypothesis import given
from hypothesis import strategies as st

torch = pytest.importorskip("torch", reason="needs the extra `neural`")

import featcoref
from featcoref import Corpus
from neuralcoref_gat.calibration import groups
from neuralcoref_gat.network.loss import GoldSpans
from neuralcoref_gat.training import schedule
from neuralcoref_gat.training.examples import hold_out


@given(st.lists(st.sampled_from([0.1, 0.5, 1, 2.5]), min_size=3, max_size=8))
def test_a_document_is_visited_in_proportion_to_its_weight(weights):
    visits = Counter(np.concatenate([schedule.epoch_order(weights, 0, e) for e in range(300)]))
    shares = np.array([visits[index] for index in range(len(weights))]) / visits.total()
    assert shares == pytest.approx(np.array(weights) / sum(weights), abs=0.09)
    assert sorted(schedule.epoch_order([1] * len(weights), 0, 0)) == list(range(len(weights)))


def test_only_judged_mentions_teach(training, annotated):
    run, example = training(), annotated[0]
    passage = run.passages.passage(run.prepared[0], *run.prepared[0].inputs.segments[0])

    def loss(judged):
        partial = replace(example, judged=frozenset(judged))
        return run.model.eval()(
            passage, GoldSpans.of(partial, passage, np.random.default_rng(0))
        ).item()

    anaphors = [m for cluster in example.clusters for m in cluster[1:] if m.end - m.start == 1][:2]
    assert loss([]) == 0
    assert 0 < loss(anaphors[:1]) < loss(anaphors)
    assert loss(anaphors) == pytest.approx(loss(anaphors[:1]) + loss(anaphors[1:]))


def test_a_partly_annotated_corpus_is_learnt_from(tiny, annotated):
    def pronouns_right(model):
        right = 0
        for example in annotated[2:]:
            chain = {m: number for number, cluster in enumerate(example.clusters) for m in cluster}
            links = model.resolve(example.document).links
            right += sum(chain.get(k.anaphor, -1) == chain.get(k.antecedent) for k in links)
        return right

    whole, partial = Corpus(annotated[:2]), Corpus(annotated[2:], annotates="marked", weight=1.5)
    alone, mixed = (
        featcoref.train(data, system="span", settings=tiny | QUICK | {"epochs": 25})
        for data in ([whole], [whole, partial])
    )
    assert pronouns_right(mixed) > pronouns_right(alone) + 5


def test_held_out_texts_are_whole_and_never_trained_on(sample_train):
    partial = [replace(example, judged=frozenset()) for example in sample_train]
    train, kept_back = hold_out([*sample_train, *partial], 12)
    assert len(kept_back) == len(sample_train) // 10
    assert all(example.judged is None for example in kept_back)
    assert {e.document.id for e in kept_back}.isdisjoint(e.document.id for e in train)
    assert hold_out(sample_train[:9], 12) == (sample_train[:9], [])


def test_confidences_are_calibrated_on_them(tiny, sample_train, tmp_path):
    corpus = [  # large enough that twelve texts are held out
        replace(e, document=replace(e.document, id=f"{number}/{e.document.id}"))
        for number in range(4)
        for e in sample_train
    ]
    settings = tiny | QUICK | {"epochs": 3, "threshold": 0.1}
    featcoref.train(corpus, system="span", settings=settings).save(tmp_path / "model")
    model = featcoref.load(tmp_path / "model")
    assert model.manifest["learning_curve"][-1][0] == 3

    def overconfidence(resolver):
        """Of the links from third-person pronouns."""
        gaps = []
        for example in hold_out(corpus, 12)[1]:
            chain = {m: number for number, cluster in enumerate(example.clusters) for m in cluster}
            links = resolver.resolve(example.document).links
            for link, group in zip(links, groups(links, example.document, ENGLISH), strict=True):
                is_right = chain.get(link.anaphor, -1) == chain.get(link.antecedent)
                gaps += [link.confidence - is_right] if group == 1 else []
        return abs(np.mean(gaps))

    (raw := copy.copy(model._resolver)).calibration = None
    assert overconfidence(model._resolver) < 0.001 < overconfidence(raw)


@pytest.mark.parametrize("share", [0, 0.5])
def test_the_unknown_genre_is_trained(share, training, annotated):
    run = training(
        [replace(e, document=replace(e.document, genre="news")) for e in annotated],
        genre_dropout=share,
        weight_decay=0,
    )
    genres = run.model.antecedents.features["genre"].weight
    before = genres[0].clone()
    for step in range(6):
        run.step(step)
    assert torch.equal(genres[0], before) == (share == 0)
