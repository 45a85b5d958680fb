"""CRAFT by its shared task's protocol, and anyone's treebank."""

import json
import tarfile
from dataclasses import replace
from pathlib import Path

import pytest

import featcoref
from featcoref import Document, Example
from featcoref.classical.mentions.reach import reach
from featcoref.core.system import Options
from featcoref.corpora import craft
from featcoref.corpora.upstream import Upstream
from featcoref.pipeline.training import Trainer
from featcoref.syntax.shuffling import with_shuffled_trees
from featcoref.syntax.trees import to_brackets


@pytest.fixture(scope="module")
def dev(data, tmp_path_factory):
    with tarfile.open(data / "craft" / "train-dev.tar.xz") as archive:
        archive.extractall(checkout := tmp_path_factory.mktemp("craft"), filter="data")
    names = (checkout / "articles" / "ids" / "craft-ids-dev.txt").read_text().split()
    return [craft.article(Upstream("craft", checkout, checkout), name) for name in names]


def test_dev_has_the_shared_tasks_counts_and_is_stored_whole(dev, tmp_path):
    mentions = [mention for one in dev for chain in one.clusters for mention in chain]
    tokens = sum(len(one.document.words) for one in dev)
    assert (tokens, len(mentions), sum(bool(m.gaps) for m in mentions)) == (67_652, 10_007, 537)
    featcoref.write(dev[:2], tmp_path / "dev.conllu")
    again = list(featcoref.read(tmp_path / "dev.conllu"))
    assert [one.document.trees for one in again] == [one.document.trees for one in dev[:2]]
    assert featcoref.score(dev[:2], again).conll == 100


def test_candidates_are_learnt_and_kept_with_the_model(dev, tmp_path):
    trainer = Trainer(Options("ranker"))
    found = reach(trainer.annotate(dev[:3])[0], trainer.language)
    assert ("learnt" in found["variants"], found["of_contiguous"] > 88) == (True, True)
    model = featcoref.train(dev[:2], system="ranker", feats="bl-2012")
    model.save(tmp_path / "model")
    document = dev[2].document
    assert featcoref.load(tmp_path / "model").resolve(document) == model.resolve(document)


def test_trees_come_from_bracketed_files_that_are_named_for_their_documents(run, sample_train):
    Path("trees").mkdir()
    whole, bare = [], []
    for number, example in enumerate(sample_train[:5]):
        d = example.document
        bare.append(Example(Document(str(number), d.words, d.sentence_starts), example.clusters))
        whole.append(
            replace(bare[-1], document=replace(bare[-1].document, tags=d.tags, trees=d.trees))
        )
        text = "\n".join(to_brackets(d.trees, d.words))
        published = text.replace("(TOP", "(").replace("(VP", "(NP-SBJ-1 (-NONE- *T*-2))\n (VP-TPC")
        Path(f"trees/{number}.mrg").write_text(published, "utf-8")
    for name, examples in {"whole": whole, "bare": bare}.items():
        featcoref.write(examples, f"{name}.jsonlines")
    common = "train", "--system", "ranker", "--folds", 2, "--json", "--train"
    expected = run(*common, "whole.jsonlines").stdout
    assert run(*common, "bare.jsonlines", "--trees-from", "trees").stdout == expected


def test_corpus_info_counts_the_mentions_that_are_nodes(run):
    tree = "(S (NP (DT A) (NML (NN tin) (NN can)) (NN lid)) (VP (VBD fell)))"
    record = {"sentences": ["A tin can lid fell".split()], "trees": [tree]}
    record["clusters"] = [[[0, 3], [1, 2], [1, 1], [2, 3]]]
    Path("a.jsonlines").write_text(json.dumps(record))
    found = json.loads(run("corpus", "info", "a.jsonlines", "--json").stdout)
    assert found["nodes"] == {"NP": 1, "NML": 1, "one word": 1, "no node": 1}
    assert "75.0% of the mentions are nodes" in run("corpus", "info", "a.jsonlines").stdout


def test_no_sentence_keeps_its_tree_in_a_shuffle(sample_dev):
    documents = [example.document for example in sample_dev]
    for before, after in zip(documents, with_shuffled_trees(documents, 0), strict=True):
        old, new = (to_brackets(one.trees, one.words) for one in (before, after))
        assert all(a != b for a, b in zip(old, new, strict=True) if a.count("(") > 15)


def test_a_row_on_other_trees_has_their_bracket_f1(run, sample_dev):
    featcoref.write(sample_dev, "own.conllu")
    featcoref.write(sample_dev[:6], "train.conllu")
    featcoref.write(sample_dev[6:], "dev.conllu")
    rows = {"gold": "", "copy": 'syntax = "own.conllu"', "shuffled": "shuffle_trees = true"}
    runs = "".join(f'[[run]]\nname = "{k}"\nsystem = "ranker"\n{v}\n' for k, v in rows.items())
    Path("experiment.toml").write_text(
        f'format = 2\ntrain = "train.conllu"\ndev = "dev.conllu"\n{runs}'
    )
    run("experiment", "run", ".")
    lines = Path("tables/scores.csv").read_text("utf-8").splitlines()
    heading, gold, copy, shuffled = (line.rpartition(",")[2] for line in lines)
    assert (heading, gold, copy, float(shuffled) < 50) == ("Bracket F1", "", "100.0", True)
