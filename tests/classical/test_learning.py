import numpy as np
import pytest
from builders import ENGLISH, clusters, pairs_of, parsed
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

import featcoref
from featcoref.classical.learning import dual_descent
from featcoref.classical.learning.decoding import sigmoid
from featcoref.classical.learning.gold import Gold
from featcoref.classical.mentions.tokens import Tokens
from featcoref.classical.stacked import lasso, non_referential
from featcoref.classical.stacked.decoders import link_by_clusters, link_by_pairs, reordered
from featcoref.classical.stacked.instances import instances
from featcoref.core.coreference import Example
from featcoref.core.document import Document
from featcoref.core.folds import assign_folds
from featcoref.evaluation import metrics

# 0 Bo, 1 he, 2 [his [Lyon] sister's] cat, 3 his Lyon sister's, 4 his, 5 Lyon, 6 it, 7 the town
NESTED = parsed(
    "(S (NP (NNP Bo)) (NP (PRP he)) (NP (NP (PRP$ his) (NP (NNP Lyon)) (NN sister) (POS 's))"
    " (NN cat)) (VBD left) (NP (PRP it)) (NP (DT the) (NN town)))"
)
PAIRS = pairs_of(NESTED, window=0, candidates="published", widest_only=False)
SPANS, IS_PRONOUN = PAIRS.mentions.spans, PAIRS.mentions.kind == 2
SCORES = st.lists(st.sampled_from([-3.0, -1.0, 0.0, 0.5, 2.0]), min_size=28, max_size=28)


def links(pairs, rows):
    return {int(pairs.anaphor[row]): int(pairs.antecedent[row]) for row in rows}


def contains(outer, inner):
    return SPANS[outer][0] <= SPANS[inner][0] and SPANS[inner][1] <= SPANS[outer][1]


def slow_decoder(score, strategy, nesting):
    """The rules as the paper states them."""
    cluster, chosen = list(range(8)), {}
    for m in range(8):
        closest = strategy == "closest-first" or (strategy != "best-first" and IS_PRONOUN[m])
        banned, best = set(), None
        for a in reversed(range(m)):
            if contains(a, m) and nesting:
                banned.add(cluster[a])
            elif cluster[a] in banned:
                continue
            if closest and score[a, m] > 0:
                best = a
                break
            if not closest and score[a, m] >= 0 and (best is None or score[a, m] > score[best, m]):
                best = a
        if best is not None:
            chosen[m], cluster[m] = best, cluster[best]
    return chosen


@pytest.mark.parametrize("strategy", ["best-first", "closest-first", "pronouns-closest-first"])
@given(scores=SCORES, nesting=st.booleans())
def test_pair_decoders_match_their_slow_twin(strategy, scores, nesting):
    table = dict(zip(zip(PAIRS.antecedent, PAIRS.anaphor, strict=True), scores, strict=True))
    decoded = link_by_pairs(PAIRS, np.float32(scores), [0] * 4, strategy, nesting)
    assert links(PAIRS, decoded.rows) == slow_decoder(table, strategy, nesting)


@pytest.mark.parametrize(
    ("order", "turns"),
    [("by-kind", [0, 5, 2, 3, 7, 1, 4, 6]), ("names-first", [0, 5, 1, 2, 3, 4, 6, 7])],
)
@given(seed=st.integers(0, 10**6))
def test_amp_matches_its_slow_twin(order, turns, seed):
    pairs = reordered(PAIRS, order)
    scores = np.random.default_rng(seed).normal(size=28).astype(np.float32)
    p = dict(zip(zip(pairs.antecedent, pairs.anaphor, strict=True), sigmoid(scores), strict=True))
    made = []
    for m in turns:
        means = [np.prod([p[a, m] for a in cluster]) ** (1 / len(cluster)) for cluster in made]
        if made and max(means) >= 0.5:
            made[np.argmax(means)].append(m)
        else:
            made.append([m])
    labels = link_by_clusters(pairs, scores, 0, 0).clusters
    found = {frozenset(np.flatnonzero(labels == label)) for label in set(labels) - {-1}}
    assert found == {frozenset(cluster) for cluster in made if len(cluster) > 1}


def chosen(gold_clusters, negatives):
    gold = Gold.of(PAIRS.mentions, gold_clusters)
    mask = instances(PAIRS, gold, negatives, np.random.default_rng(0))
    return list(zip(PAIRS.antecedent[mask].tolist(), PAIRS.anaphor[mask].tolist(), strict=True))


def test_soon_walks_back_to_the_closest_antecedent():
    assert chosen(clusters([SPANS[0], SPANS[1], SPANS[4]]), 0) == [(0, 1), (3, 4), (2, 4), (1, 4)]


def test_soon_ignores_verbs_but_keeps_the_walk_after_a_missed_mention():
    assert chosen(clusters([(7, 8), SPANS[6]]), 0) == []
    assert chosen(clusters([(0, 2), SPANS[2]]), 0) == [(1, 2), (0, 2)]


def test_negatives_add_the_mentions_with_no_antecedent():
    assert len(chosen(clusters([SPANS[0], SPANS[1]]), 1)) == len(PAIRS)


@given(SCORES)
def test_the_quick_score_is_the_scorers(scores):
    key = clusters([SPANS[0], SPANS[1], (7, 8)], [SPANS[5], SPANS[7]])
    decoded = link_by_pairs(PAIRS, np.float32(scores), [1] * 4, "best-first", True)
    members = (np.flatnonzero(decoded.clusters == own) for own in set(decoded.clusters) - {-1})
    response = clusters(*([SPANS[index] for index in own] for own in members))
    expected = featcoref.score([Example(NESTED, key)], [Example(NESTED, response)]).conll
    quick = metrics.f1(Gold.of(PAIRS.mentions, key).counts(decoded.clusters))
    assert quick == pytest.approx(expected)


def test_the_filter_learns_the_it_of_the_weather():
    rain = parsed("(S (NP (PRP It)) (VP (VBZ is) (VP (VBG raining))))")
    sank = parsed("(S (NP (PRP It)) (VP (VBD sank)))")
    documents = [Tokens(document, ENGLISH) for document in [rain, sank] * 20]
    answers = [Example(rain), Example(sank, clusters([(0, 1)]))] * 20
    model, held_out = non_referential.train(
        documents, answers, [i % 3 for i in range(40)], 0.95, 10
    )
    assert held_out == [[0], []] * 20
    assert [model.dropped(tokens) for tokens in documents[:2]] == [[0], []]


def test_the_parts_of_one_text_share_a_fold():
    parts = [("a", 0), ("b", 0), ("a_1", 1), ("c", 0)]
    assert assign_folds([Document(name, (), (), part=part) for name, part in parts], 2) == [
        0,
        1,
        0,
        0,
    ]


RANDOM = np.random.default_rng(0)
ROWS = np.array([RANDOM.permutation(31)[:6] + 1 for _ in range(400)], np.int32)
ROWS[::3, 0] = 0  # the template does not apply
INDICATORS = np.eye(32)[ROWS].sum(axis=1)[:, 1:]
LABELS, WEIGHTS = ROWS[:, 1] + RANDOM.normal(0, 9, 400) > 16, RANDOM.choice([0, 1, 2.5], 400)


def slopes(weights, costs):
    """Of the summed log-loss."""
    return INDICATORS.T @ (costs * (sigmoid(INDICATORS @ weights) - LABELS))


@pytest.mark.parametrize("cost", [0.05, 30])
def test_dual_descent_finds_the_optimum_that_scikit_learn_does(cost):
    learner = LogisticRegression(fit_intercept=False, tol=1e-9, max_iter=9999)
    expected = learner.fit(INDICATORS, LABELS, cost * WEIGHTS).coef_[0]
    found = dual_descent.fit(ROWS, LABELS, cost * WEIGHTS, np.zeros(32), 1e-6, seed=0)
    assert found.tolist() == pytest.approx([0, *expected], abs=5e-3)


def test_renumbering_slots_changes_no_weight():
    rows = ROWS * 3
    expected = dual_descent.fit(rows, LABELS, WEIGHTS, np.zeros(96), 0.1, seed=0)
    slots = dual_descent.renumber(rows)
    assert slots[0] == 0
    assert (slots[rows] == ROWS * 3).all()
    assert (
        dual_descent.fit(rows, LABELS, WEIGHTS, np.zeros(32), 0.1, seed=0) == expected[slots]
    ).all()


@pytest.mark.parametrize("cost", [0.3, 1, 10])
def test_the_lasso_stops_where_the_penalty_balances_the_loss(cost):
    found = lasso.fit(list(map(np.flatnonzero, INDICATORS.T)), LABELS, cost * WEIGHTS, 1e-9)
    slope, used = slopes(found, cost * WEIGHTS), found != 0
    assert used.any()
    assert slope[used] == pytest.approx(-np.sign(found[used]), abs=1e-4)
    assert (np.abs(slope[~used]) <= 1).all()
