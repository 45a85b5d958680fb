"""Going on from a classical model, and borrowing from a corpus in another scheme."""

import json
import random
from dataclasses import replace
from pathlib import Path

import pytest
from builders import ENGLISH, SYSTEMS

import featcoref
from featcoref import Corpus, FeatcorefError, Mention
from featcoref.pipeline.mixing import mixed


def conll(model, key):
    return featcoref.score(key, model.predict(key)).conll


@pytest.mark.parametrize("system", ["stacked", "ranker", "boosted"])
def test_a_parent_makes_up_for_few_documents(system, sample_train, sample_dev):
    how = {"system": system, "settings": SYSTEMS[system] | {"hash_bits": 18}, "feats": "bl"}
    parent, few = featcoref.train(sample_train[2:], **how), sample_train[:2]
    child = featcoref.train(few, start=parent)
    assert conll(child, sample_dev) > conll(featcoref.train(few, **how), sample_dev) + 3
    assert child.manifest["parent"]["training_data"] == parent.manifest["training_data"]
    assert (child.manifest["system"], child.manifest["settings"]["hash_bits"]) == (system, 18)


def test_the_command_scores_before_and_after_and_the_child_stands_alone(run, sample_dev):
    run("train", "--system", "ranker", "--feats", "bl", "--out", "parent")
    before = conll(featcoref.load("parent"), sample_dev)
    report = json.loads(
        run("train", "--from", "parent", "--feats", "dt", "--out", "m", "--json").stdout
    )
    assert (report["before"]["split"], report["before"]["conll"]) == ("dev", before)
    for wrong, words in {
        "--system=boosted": "leave out --system",
        "--set=hash_bits=12": "keeps",
    }.items():
        assert words in run("train", "--from", "parent", wrong, status=2).stderr
    Path("parent").rename("gone")
    assert conll(child := featcoref.load("m"), sample_dev) == report["conll"]
    assert (child.manifest["parent"]["name"], child.manifest["feats"]) == ("parent", "bl+dt")
    assert "no such folder" in run("train", "--from", "parent", status=1).stderr


def scrambled(example):
    mentions = [mention for cluster in example.clusters for mention in cluster]
    random.Random(0).shuffle(mentions)
    return replace(example, clusters=tuple(tuple(sorted(mentions[i::3])) for i in range(3)))


def test_another_scheme_counts_only_as_far_as_it_helps(sample_train, sample_dev):
    def score(*others):
        corpora = [Corpus(sample_train[:6]), *(Corpus(one, scheme="other") for one in others)]
        return conll(featcoref.train(corpora, system="ranker", feats="bl"), sample_dev)

    alone = score()
    assert score(sample_train[6:]) > alone
    assert score(list(map(scrambled, sample_train[6:]))) == pytest.approx(alone, abs=1)


def test_a_scheme_that_is_not_declared_is_seen_in_its_mentions(ontogum):
    examples = list(featcoref.read(ontogum["dev"]))

    def last_words(example):
        chains = (dict.fromkeys(Mention(m.end - 1, m.end) for m in c) for c in example.clusters)
        return replace(example, clusters=tuple(tuple(c) for c in chains if len(c) > 1))

    first, same = Corpus(examples[::2]), examples[1::2]
    assert mixed([first, Corpus(same)], ENGLISH)[-1].judged is None
    other = Corpus(map(last_words, same))
    assert mixed([first, other], ENGLISH)[-1].judged
    with pytest.raises(FeatcorefError, match="use ranker or boosted"):
        featcoref.train([first, other])
