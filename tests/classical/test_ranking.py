"""The ranker's compiled loops and the NumPy trees, against slow twins and LightGBM."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from builders import clusters, pairs_of, parsed, row_of, texts
from hypothesis import given
from hypothesis import strategies as st

import featcoref
from featcoref.classical.boosted.evidence import FirstPass, pair_evidence
from featcoref.classical.boosted.trees import BoostedTrees, View, grow
from featcoref.classical.learning import adagrad
from featcoref.classical.learning.constraints import Constraints
from featcoref.classical.learning.decoding import softmax
from featcoref.classical.learning.gold import Gold
from featcoref.classical.ranker.decoder import MassDecoder, link_by_mass
from featcoref.core.calibration import Calibration

STORY = (
    "(S (NP (NNP Ada)) (VP (VBD met) (NP (NNP Bea))))",
    "(S (NP (PRP She)) (VP (VBD smiled)))",
    "(S (NP (PRP It)) (VP (VBD pleased) (NP (PRP her))))",
)


def slow_loss(scores, labels, ranking):
    if not ranking:
        return np.logaddexp(0, np.where(labels, -scores, scores)).sum()
    odds = np.exp(scores)
    return -np.log((odds[labels].sum() if labels.any() else 1) / (odds.sum() + 1))


@given(st.integers(0, 1000), st.booleans())
def test_a_step_of_adagrad_follows_the_numerical_gradient(seed, ranking):
    random, size = np.random.default_rng(seed), 1 + seed % 5
    state = np.c_[random.normal(size=size + 2), np.full(size + 2, 0.3)].astype(np.float32)
    pair, anaphor = np.arange(2, size + 2, dtype=np.int32)[None], np.ones((1, 1), np.int32)
    labels, weights, first = random.random(size) < 0.3, state[:, 0].astype(float), np.arange(1)
    offsets, base = np.array([0, size]), np.zeros(size, np.float32)

    def loss(weights):
        return slow_loss(weights[2:] + weights[1], labels, ranking)

    adagrad.add_scores(state, pair, first, anaphor, first, offsets, scores := base.copy(), 0, 1)
    assert adagrad.losses(scores, offsets, labels, ranking)[0] == pytest.approx(loss(weights), 1e-4)
    gradient = np.array([loss(weights + h) - loss(weights - h) for h in np.eye(size + 2) * 1e-5])
    gradient /= 2e-5
    tables, once = (pair, first, anaphor, first, offsets), np.ones(1, np.float32)
    adagrad.train(state, *tables, base, first, labels, once, ranking, 0.1)
    expected = weights - 0.1 * gradient / np.sqrt(0.3 + gradient**2)
    assert state[:, 0] == pytest.approx(expected, abs=5e-4)


@pytest.mark.parametrize("leaves", [2, 15, 32])
def test_our_trees_predict_what_lightgbm_does(leaves, tmp_path):
    random = np.random.default_rng(leaves)
    rows = np.c_[random.normal(size=(2000, 3)), random.integers(-1, 4, (2000, 3))].astype("f4")
    labels = np.sin(3 * rows[:, 0]) + rows[:, 1] * rows[:, 3] > random.normal(size=2000)
    booster = grow(rows[:1200], labels[:1200], 30, num_leaves=leaves, min_data_in_leaf=2)
    BoostedTrees.of(booster).save(tmp_path / "trees.npz")
    trees, columns = BoostedTrees.load(tmp_path / "trees.npz"), dict(enumerate(rows.T))
    found = trees.predict(len(rows), View(columns))
    assert found == pytest.approx(booster.predict(rows, raw_score=True), abs=1e-5)
    distinct, places = np.unique(rows[:, 3:], axis=0, return_inverse=True)
    looked_up = View(dict(enumerate(distinct.T, 3)), places.ravel())
    assert (trees.predict(len(rows), View(dict(enumerate(rows.T[:3]))), looked_up) == found).all()


def scored(pairs, odds):
    scores = np.full(len(pairs), -20, np.float32)
    for ends, value in odds.items():
        scores[row_of(pairs, *ends)] = np.log(value)
    return scores


ODDS = {("Ada", "She"): 9, ("Ada", "her"): 3, ("She", "her"): 2, ("Bea", "her"): 4}


def test_an_entity_beats_the_likeliest_single_antecedent():
    pairs = pairs_of(parsed(*STORY))
    decoded = link_by_mass(pairs, softmax(pairs, scored(pairs, ODDS)), (-1,) * 4)
    assert decoded.rows == [row_of(pairs, "Ada", "She"), row_of(pairs, "Ada", "her")]
    assert decoded.probabilities == pytest.approx([0.9, 0.5])


def test_a_cluster_takes_only_one_value_of_a_marked_fact():
    pairs = pairs_of(parsed(*STORY))
    shares, marks = softmax(pairs, scored(pairs, ODDS)), np.array([[0, 0, 1, 0, 2]])
    assert link_by_mass(pairs, shares, (-1,) * 4, marks).clusters.tolist() == [0, 1, 0, -1, 1]


def test_mentions_that_are_not_judged_teach_nothing(sample_train):
    extra = sample_train[-1]
    wrong = replace(extra, clusters=(tuple(m for own in extra.clusters for m in own),))
    models = [
        featcoref.train([*sample_train[:6], replace(e, judged=frozenset())], system="ranker")
        for e in (extra, wrong)
    ]
    assert models[0].resolve(extra.document) == models[1].resolve(extra.document)


def test_calibration_recovers_the_true_rate():
    random = np.random.default_rng(0)
    claimed = random.uniform(0.3, 0.99, 10_000)
    right = random.random(10_000) < claimed / (3 - 2 * claimed)  # a third of the odds
    found = Calibration.fit(2, np.ones(10_000), claimed, right)([1, 1], [0.5, 0.9])
    assert found == pytest.approx([0.25, 0.75], abs=0.03)


def test_evidence_sees_an_entity_as_the_anaphor_meets_it():
    pairs = pairs_of(parsed(*STORY))
    first = FirstPass.of(pairs, scored(pairs, ODDS), 12, 0.005)
    evidence = pair_evidence(first)
    for ends, size, pronouns in [(("Ada", "She"), 1, 0), (("Ada", "her"), 2, 0.5)]:
        row = row_of(first.pairs, *ends)
        assert (evidence["entity size"][row], evidence["entity's pronouns"][row]) == (
            size,
            pronouns,
        )


@pytest.mark.parametrize(
    ("predicted", "right"),
    [([0, -1, 0, -1, 0], 3), ([-1, 1, 1, -1, 1], 2), ([0, -1, 0, 0, 0], 1), ([-1] * 5, 1)],
)
def test_a_pronoun_is_judged_by_its_nearest_predicted_antecedent(predicted, right):
    mentions = pairs_of(parsed(*STORY)).mentions
    assert texts(mentions) == ["Ada", "Bea", "She", "It", "her"]
    gold = Gold.of(mentions, clusters([(0, 1), (3, 4), (7, 8)]))
    assert gold.pronoun_counts(np.array(predicted)) == (right, 3)


@pytest.mark.parametrize("barred", range(3))
def test_a_barred_mention_is_neither_anaphor_nor_antecedent(barred):
    pairs = SimpleNamespace(antecedent=np.array([0, 1, 0]), anaphor=np.array([1, 2, 2]))
    pairs.kind, constraints = (
        np.zeros(3, int),
        Constraints(np.zeros((0, 3)), np.arange(3) == barred),
    )
    decoded = MassDecoder(True, True).bind(pairs, np.float32([9, 9, 9]), constraints)((-1,) * 4)
    assert (decoded.clusters < 0).tolist() == constraints.barred.tolist()
