"""What is scored is the response's own answer, for the key's own text."""

import json
from pathlib import Path

import pytest

import featcoref
from featcoref import FeatcorefError

TEXT = "Omar flew it. He ran."
WORDS = ["Omar", "flew", "it", ".", "He", "ran", "."]
KEY = {"doc_key": "k", "sentences": [WORDS], "clusters": [[[0, 0], [4, 4]]]}
WRONG = [[[1, 1], [2, 2]]]


@pytest.fixture
def scored(read_text):
    def score(response, key=KEY):
        return featcoref.score(*(read_text(json.dumps(side)) for side in (key, response)))

    return score


@pytest.mark.parametrize(
    "response",
    [
        KEY | {"pred_clusters": WRONG},
        KEY | {"clusters_token_offsets": WRONG},
        {
            "doc_key": "k",
            "text": TEXT,
            "clusters": [[[0, 4], [14, 16]]],
            "predicted_clusters": [[[5, 9], [10, 12]]],
        },
        {
            "doc_key": "k",
            "cased_words": WORDS,
            "sent_id": [0] * 7,
            "clusters": [[[0, 1], [4, 5]]],
            "span_clusters": [[[1, 2], [2, 3]]],
        },
    ],
)
def test_a_prediction_beside_the_key_is_what_counts(response, scored):
    assert scored(response).conll == 0
    assert scored(KEY, key=response).conll == 100


def test_a_response_that_may_be_in_an_unread_field_is_refused(scored):
    with pytest.raises(FeatcorefError, match=r'field "system".*layer=system'):
        scored(KEY | {"system": WRONG})
    assert scored(KEY, key=KEY | {"system": WRONG}).conll == 100


def test_other_words_are_refused_and_escapes_are_not(scored):
    with pytest.raises(FeatcorefError, match="'sat' as word 6, where the key has 'ran'"):
        scored(KEY | {"sentences": [[*WORDS[:5], "sat", "."]]})
    key = KEY | {"sentences": [[*WORDS, "(", "“", "R&D", "New York", "1/2"]]}
    escaped = KEY | {"sentences": [[*WORDS, "-LRB-", "``", "R&amp;D", "New_York", "1\\/2"]]}
    assert scored(escaped, key).conll == 100


def test_a_response_by_characters_is_moved_onto_the_keys_tokens(scored):
    key = {"doc_key": "k", "sentences": [["A", "co-op", "shut", ";", "it", "failed"]]}
    key["clusters"] = [[[0, 1], [4, 4]]]
    response = {"doc_key": "k", "text": "A co-op shut; it failed"}
    assert scored(response | {"clusters": [[[0, 7], [14, 16]]]}, key).conll == 100
    inside = scored(response | {"clusters": [[[0, 4], [14, 16]]]}, key)
    assert (inside["mentions"].precision, inside.to_dict()["unaligned_mentions"]) == (50, 1)


def test_the_score_without_singletons_stands_beside_that_with_them(run):
    Path("key.jsonl").write_text(json.dumps(KEY | {"clusters": [*KEY["clusters"], [[2, 2]]]}))
    Path("links.jsonl").write_text(json.dumps(KEY))
    found = json.loads(run("score", "key.jsonl", "links.jsonl", "--json").stdout)
    assert (round(found["conll"], 1), found["conll_without_singletons"]) == (82.2, 100)
    assert "without singletons" in run("score", "key.jsonl", "links.jsonl").stdout
    assert "Without singletons" in run("compare", "key.jsonl", "links.jsonl", "key.jsonl").stdout
    assert "singletons  " not in run("score", "links.jsonl", "links.jsonl").stdout


def sentence(*rows):
    """Each row has an id, its arcs and its brackets."""
    lines = (
        f"{n}\tw" + "\t_" * 6 + f"\t{arcs}\t{(mark and f'Entity={mark}') or '_'}"
        for n, arcs, mark in rows
    )
    return "# newdoc id = z\n" + "\n".join(lines)


def test_a_zero_that_is_its_sentences_root_is_matched_by_that_arc(read_text):
    first, zero, second = ("1", "_", "(e1)"), ("0:root", "(e1)"), ("2", "_", "")
    key = read_text(sentence(first, ("1.1", *zero), second))
    response = read_text(sentence(first, second, ("2.1", *zero)))
    assert featcoref.score(key, response, zeros="dependency").conll == 100


def test_a_partial_match_may_hold_an_empty_node_from_inside_the_key_mention(read_text):
    def document(*marks):
        ids = ["1", "2", "2.1", "3", "4"]
        return read_text(sentence(*zip(ids, "_____", marks, strict=True)))

    key = document("(e1--2", "", "", "e1)", "(e1--1)")
    response = document("", "(e1--1", "e1)", "", "(e1--1)")
    assert featcoref.score(key, response, match="partial").conll == 100


@pytest.mark.parametrize(
    "field",
    [{"prediction": {"clusters": WRONG}}, {"predictions": []}, {"pred_word_clusters": WRONG}],
)
def test_an_answer_in_any_shape_is_never_passed_over(field, scored):
    with pytest.raises(FeatcorefError, match=f'field "{next(iter(field))}"'):
        scored(KEY | field)


def test_offsets_are_no_chains(scored):
    assert scored(KEY | {"offsets": [[[0, 4], [5, 9]]]}).conll == 100


def test_a_line_with_no_prediction_does_not_score_its_key(read_text):
    lines = [KEY | {"predicted_clusters": WRONG}, KEY | {"doc_key": "unfinished"}]
    both = read_text("\n".join(map(json.dumps, lines)))
    with pytest.raises(FeatcorefError, match=":2: this line has only the key"):
        featcoref.score(both, both)
