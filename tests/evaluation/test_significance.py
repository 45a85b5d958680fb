import json
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import featcoref
from featcoref.evaluation.comparison import accuracy
from featcoref.evaluation.significance import (
    holm,
    interval,
    paired_t_test,
    permutation_test,
    resampled,
    seed_noise,
)


def two_systems(seed, size):
    random = np.random.default_rng(seed)
    judged = random.integers(1, 9, size)
    return [np.c_[random.binomial(judged, rate), judged].astype(float) for rate in (0.5, 0.7)]


@given(st.integers(0, 99), st.integers(1, 7))
def test_few_documents_give_the_p_of_every_exchange(seed, size):
    both, differences = np.array(two_systems(seed, size)), []
    for sides in map(np.array, product([0, 1], repeat=size)):
        first, second = (both[own, range(size)].sum(axis=0) for own in (sides, 1 - sides))
        differences.append(round(abs(first[0] / first[1] - second[0] / second[1]), 9))
    assert permutation_test(*both, accuracy) == np.mean(np.array(differences) >= differences[0])


@pytest.mark.parametrize("size", [9, 40])
def test_the_tests_and_the_interval_agree_with_scipy(size):
    random = np.random.default_rng(size)
    first, second = random.normal(size=size), random.normal(0.3, size=size)
    theirs = stats.permutation_test(
        (first, second),
        lambda a, b, axis: (a - b).sum(axis),
        permutation_type="samples",
        random_state=0,
    )
    assert permutation_test(first, second, np.asarray) == pytest.approx(
        theirs.pvalue, abs=0.03 * (size > 13) + 1e-9
    )
    assert paired_t_test(first, second) == pytest.approx(stats.ttest_rel(first, second).pvalue)
    bounds = stats.bootstrap(
        (first,), np.mean, method="percentile", random_state=0
    ).confidence_interval
    assert interval(resampled(first, lambda sums: sums / size)) == pytest.approx(bounds, abs=0.04)


def test_t_tests_without_variance():
    ones = np.ones(3)
    assert [
        paired_t_test(ones, ones),
        paired_t_test(ones, 2 * ones),
        paired_t_test(ones[:1], ones[:1]),
    ] == [1, 0, None]


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.6, 0.005]) == pytest.approx([0.09, 0.04, 0.09, 0.6, 0.025])
    assert holm([0.6, 0.7]) == [1, 1]


def test_compare_gives_p_of_one_to_a_system_against_itself(run, sample_dev, shipped):
    featcoref.write(shipped.predict(sample_dev), "a.conll")
    featcoref.write(reversed(list(featcoref.read("a.conll"))), "b.jsonlines")
    arguments = "compare", "sample:dev", "a.conll", "b.jsonlines", "sample:dev"
    first, same, perfect = json.loads(run(*arguments, "--json").stdout)["systems"]
    assert (first["name"], first["p"], same["p"], same["p_t"]) == ("a.conll", None, 1, 1)
    assert first["interval"][0] < first["conll"] < first["interval"][1]
    assert (perfect["conll"], perfect["p_holm"]) == (100, 2 * perfect["p"])
    assert perfect["p"] < 0.02
    assert "100.00" in run(*arguments).stdout


def test_the_noise_of_seeds_gives_students_interval():
    scores = [66.0, 67.5, 68.1, 66.9]
    noise = seed_noise(scores, np.random.default_rng(0), 200_000)
    expected = stats.ttest_1samp(scores, 0).confidence_interval()
    assert interval(np.mean(scores) + noise) == pytest.approx(expected, abs=0.03)
