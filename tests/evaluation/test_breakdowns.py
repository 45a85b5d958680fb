import numpy as np
from builders import ENGLISH, clusterings, clusters, pairs_of, parsed
from hypothesis import given

from featcoref import Example, Mention
from featcoref.classical.learning.gold import Gold
from featcoref.evaluation import metrics
from featcoref.evaluation.breakdowns import DOCUMENT_LENGTHS, break_down, bucket
from featcoref.evaluation.errors import missing_links
from featcoref.report.changes import between

STORY = parsed(
    "(S (NP (NNP Ada) (NNP Byron)) (VP (VBD built) (NP (DT the) (JJ old) (NN engine))))",  # 0–6
    "(S (NP (NNP Ada)) (VP (VBD loved) (NP (PRP$ her) (NN machine))))",  # 6–10
    "(S (NP (PRP It)) (VP (VBD rained) (PP (IN on) (NP (PRP it)))))",  # 10–14
    "(S (NP (PRP She)) (VP (VBD blamed) (NP (PRP herself))))",  # 14–17
)
KEY = Example(
    STORY, clusters([(0, 2), (6, 7), (8, 9), (14, 15), (16, 17)], [(3, 6), (8, 10), (13, 14)])
)
RESPONSE = clusters([(0, 2), (6, 7), (8, 9)], [(14, 15), (16, 17)], [(8, 10), (10, 11), (13, 14)])


def test_a_worked_example():
    found = break_down(KEY, RESPONSE, ENGLISH)
    assert {
        name: {row: c for row, c in rows.items() if any(c)} for name, rows in found.items()
    } == {
        "pronouns": {"standard": [0, 3], "possessive": [1, 1], "reflexive": [1, 1]},
        "classes": {
            "PN-na": [1, 1, 1],
            "PN-p": [1, 1, 1],
            "CN-na": [1, 0, 0],
            "CN-n": [1, 1, 0],
            "PR-G3": [2, 2, 1],
            "PR-U3": [1, 1, 0],
            "PR-oa": [1, 1, 1],
        },
        "lengths": {"1–2": [7, 7, 8], "3–4": [0, 1, 0]},
        "errors": {"CN → CN": [1, 0], "PR → CN": [0, 1], "PR → PR": [1, 0]},
    }


@given(clusterings(12), clusterings(12))
def test_there_are_as_many_errors_as_muc_counts(key, response):
    muc = metrics.muc(metrics.Overlap.of(key, response))
    assert len(list(missing_links(key, response))) == muc.recall_denominator - muc.recall_numerator


def test_pronoun_accuracy_agrees_with_selections_fast_count(sample_dev, shipped):
    for example in sample_dev:
        response = shipped.resolve(example.document).clusters
        mentions = pairs_of(example.document).mentions
        chain_of = {mention: number for number, own in enumerate(response) for mention in own}
        labels = np.array([chain_of.get(Mention(*span), -1) for span in mentions.spans])
        slow = np.sum(list(break_down(example, response, ENGLISH)["pronouns"].values()), axis=0)
        assert Gold.of(mentions, example.clusters).pronoun_counts(labels) == tuple(slow)


def test_buckets_hold_their_upper_limit():
    assert [bucket(n, DOCUMENT_LENGTHS) for n in (0, 128, 129, 9999)] == [
        "0–128",
        "0–128",
        "129–256",
        "1153+",
    ]


def test_links_fixed_and_broken():
    changes = between(KEY, RESPONSE, KEY.clusters[:1]).changes
    assert [(change.anaphor.text(STORY), change.verdict) for change in changes] == [
        ("It", "fixed"),
        ("She", "fixed"),
    ]
    assert between(KEY, KEY.clusters, RESPONSE).count("broken") == 4
