import json
from dataclasses import replace
from itertools import combinations, permutations

import numpy as np
import pytest
from builders import clusterings, clusters, parsed
from hypothesis import given
from hypothesis import strategies as st

import featcoref
from featcoref import Document, Example, FeatcorefError
from featcoref.evaluation import metrics
from featcoref.evaluation.assignment import best_assignment


def example(letters, name="d"):
    spans = [[(ord(c) - 97, ord(c) - 96) for c in entity] for entity in letters.split()]
    return Example(Document(name, tuple("abcdefghi"), (0,)), clusters(*spans))


def test_the_worked_example_of_pradhan_et_al():
    scores = featcoref.score([example("abc defg")], [example("ab cd fghi")])
    expected = {
        "mentions": (6 / 7, 6 / 8),
        "muc": (2 / 5, 2 / 5),
        "bcub": (35 / 12 / 7, 4 / 8),
        "ceafm": (4 / 7, 4 / 8),
        "ceafe": (1.3 / 2, 1.3 / 3),
        "blanc": (4 / 9, 0.325),
        "lea": (5 / 21, 1 / 3),
    }
    for metric, fractions in expected.items():
        assert scores[metric][:2] == pytest.approx([100 * value for value in fractions])
    assert scores["blanc"].f1 == pytest.approx(100 * 25 / 68)
    assert scores.conll == pytest.approx(np.mean([scores[name].f1 for name in metrics.CONLL]))


def test_blanc_follows_the_kinds_of_link_that_the_key_has():
    assert featcoref.score([example("ab")], [example("ab c")])["blanc"] == (100, 100, 100)
    assert featcoref.score([example("")], [example("ab")])["blanc"] == (0, 0, 0)


def test_singletons_warn_and_can_be_dropped(caplog):
    key, response = [example("ab")], [example("ab c")]
    assert featcoref.score(key, response)["ceafe"].precision == 50
    assert "only the response has singletons" in caplog.text
    dropped = featcoref.score(key, response, singletons="drop")
    assert dropped.conll == 100
    assert dropped.signature.startswith("match:exact|singletons:drop|")


def test_unmatched_documents_are_refused_unless_allowed():
    key = [example("abc", "one"), example("ab", "two")]
    response = [example("abc", "one"), example("ab", "three")]
    with pytest.raises(FeatcorefError, match="only in the key: two; only in the response: three"):
        featcoref.score(key, response)
    allowed = featcoref.score(key, response, allow_missing=True)
    assert allowed["blanc"] == pytest.approx((75, 100, 600 / 7))


def test_part_zero_may_carry_its_number():
    assert featcoref.score([example("ab", "d")], [example("ab", "d_0")]).conll == 100


def test_other_token_counts_are_refused():
    short = Example(Document("d", ("a",), (0,)))
    with pytest.raises(FeatcorefError, match="has 1 tokens, but the key's has 9"):
        featcoref.score([example("ab")], [short])


def test_unmarked_heads_come_from_the_syntax():
    document = parsed("(S (NP (DT The) (JJ old) (NN ferry)) (VP (VBD hurt) (NP (PRP itself))))")
    key = Example(document, clusters([(0, 3), (4, 5)]))
    for span, found in (((2, 3), 100), ((0, 2), 50)):
        response = replace(key, clusters=clusters([span, (4, 5)]))
        for match in ("head", "partial"):
            assert featcoref.score([key], [response], match=match)["mentions"].f1 == found


@given(clusterings(6), clusterings(6))
def test_blanc_counts_are_those_of_the_pairs_themselves(key, response):
    def links(side):
        together = {frozenset(pair) for cluster in side for pair in combinations(cluster, 2)}
        every = {frozenset(pair) for pair in combinations([m for c in side for m in c], 2)}
        return together, every - together

    counts = metrics.count(metrics.Overlap.of(key, response))
    for row, gold, found in zip(counts[-2:], links(key), links(response), strict=True):
        assert list(row) == [len(gold & found), len(gold), len(gold & found), len(found)]


@given(st.dictionaries(st.tuples(st.integers(0, 4), st.integers(0, 4)), st.integers(1, 9)))
def test_the_assignment_is_the_best_of_all(weights):
    best = max(sum(weights.get(p, 0) for p in enumerate(order)) for order in permutations(range(5)))
    assert sum(weights[pair] for pair in best_assignment(weights)) == best


def cases(folder):
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        key = list(featcoref.read(folder / expected.pop("key")))
        yield name, key, list(featcoref.read(folder / name)), expected


@pytest.mark.parametrize(("folder", "size"), [("conll", 36), ("ontogum-dev", 1)])
def test_counts_agree_with_the_reference_scorer(folder, size, data):
    found = list(cases(data / "scorer" / folder))
    assert len(found) == size
    for name, key, response, expected in found:
        counts = featcoref.score(key, response).counts.sum(axis=0)
        for metric, wanted in expected.items():
            fractions = wanted["recall"] + wanted["precision"]
            assert counts[metrics.ROWS[metric]] == pytest.approx(fractions, abs=1e-9), (
                name,
                metric,
            )


def test_scores_agree_with_the_corefud_scorer(data):
    found = list(cases(data / "scorer" / "corefud"))
    assert len(found) == 41
    for name, key, response, expected in found:
        for match, wanted in expected.items():
            scores = featcoref.score(key, response, match=match)
            for metric, values in wanted.items():
                assert scores[metric] == pytest.approx(values, abs=0.0051), (name, match, metric)


def test_zeros_are_scored_as_by_the_corefud_scorer(data):
    folder = data / "scorer" / "corefud-zeros"
    found = json.loads((folder / "expected.json").read_bytes())
    assert len(found) == 22
    for name, expected in found.items():
        key, response = (list(featcoref.read(folder / n)) for n in (expected.pop("key"), name))
        for setting, wanted in expected.items():
            match, zeros = setting.split("/")
            zeros = {"dependent": "dependency", "linear": "position"}.get(zeros, zeros)
            scores = featcoref.score(key, response, match=match, zeros=zeros)
            for metric, values in wanted.items():
                assert scores[metric] == pytest.approx(values, abs=0.0051), (name, setting, metric)
