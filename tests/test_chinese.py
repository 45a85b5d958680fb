"""The second language, end to end. The sample can show that a system learns, and no accuracy."""

import json
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

import pytest
from builders import SYSTEMS, texts

import featcoref
from featcoref import Document, Example, Mention
from featcoref.annotate.syntax import with_syntax
from featcoref.classical.features.registry import ATOMS
from featcoref.classical.mentions.candidates import CandidateSettings
from featcoref.classical.mentions.extraction import extract
from featcoref.classical.mentions.tokens import Tokens
from featcoref.classical.templates import sets
from featcoref.languages import get_language

CHINESE = get_language("zh")
STORY = "林晓梅修好了那座钟。她很高兴，因为它已经停了十年。"
ONTONOTES = """#begin document (nw/xinhua/00/chtb_0001); part 000
nw/xinhua/00/chtb_0001 0 0 林晓梅 NR (TOP(IP(NP*) - - - - (PERSON) (1)
nw/xinhua/00/chtb_0001 0 1 介绍 VV (VP* - - - - * -
nw/xinhua/00/chtb_0001 0 2 了 AS * - - - - * -
nw/xinhua/00/chtb_0001 0 3 她 PN (NP(DNP(NP*) - - - - * (2|(1)
nw/xinhua/00/chtb_0001 0 4 的 DEG *) - - - - * -
nw/xinhua/00/chtb_0001 0 5 老师 NN (NP*))) - - - - * 2)
nw/xinhua/00/chtb_0001 0 6 。 PU *)) - - - - * -

#end document
"""


@pytest.fixture(scope="module")
def train():
    return list(featcoref.read("sample-zh:train"))


@pytest.fixture(scope="module")
def dev():
    return list(featcoref.read("sample-zh:dev"))


@pytest.fixture(scope="module")
def ranker(train):
    return featcoref.train(train, system="ranker", language="zh")


def by_character(example):
    """The same text and chains with one character a token, and no other layer."""
    document = example.document
    edges = list(accumulate(map(len, document.words), initial=0))
    starts = tuple(edges[start] for start in document.sentence_starts)
    clusters = [[Mention(edges[m.start], edges[m.end]) for m in own] for own in example.clusters]
    characters = Document(document.id, tuple("".join(document.words)), starts)
    return Example(characters, tuple(map(tuple, clusters)))


def test_a_treebank_sentence_gives_its_candidates_heads_and_relations(read_text):
    (example,) = read_text(ONTONOTES)
    document = with_syntax(example.document, CHINESE, "converted")
    assert document.dependencies.governors == (1, -1, 1, 5, 3, 1, 1)
    assert [document.dependencies.relations[i] for i in (0, 5)] == ["nsubj", "dobj"]
    mentions = extract(Tokens(document, CHINESE), CandidateSettings())
    assert texts(mentions) == ["林晓梅", "她 的 老师", "她"]


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_classical_system_learns_it(system, train, dev):
    model = featcoref.train(train, system=system, language="zh", settings=SYSTEMS[system])
    floor = {"stacked": 57, "stacked-2012": 46, "ranker": 64, "boosted": 63.5}[system]
    assert featcoref.score(dev, model.predict(dev), language="zh").conll > floor


def test_every_named_set_loads_and_every_atom_has_an_example(run):
    assert all(sets.load(name, "zh") for name in sets.shipped_sets("zh"))
    english_editions = {"bl-2", "dt-1", "dt-2", "ps-1", "ps-2"}
    assert sets.shipped_sets("zh").keys() == sets.shipped_sets("en").keys() - english_editions
    listed = json.loads(run("features", "--language", "zh", "--json").stdout)["features"]
    assert {atom["name"] for atom in listed} == set(ATOMS)


def test_select_then_train_then_resolve_a_file(run):
    Path("start.toml").write_text('pair = ["sentence_distance"]')
    Path("pool.toml").write_text('pair = ["{match, compatible_rank} * {, anaphor.kind}"]')
    common = "--corpus", "sample-zh", "--system", "ranker", "--set", "hash_bits=16"
    run(
        "select-features",
        *common,
        "--feats",
        "start.toml",
        "--pool",
        "pool.toml",
        "--out",
        "s.toml",
    )
    assert len(sets.load("s.toml", "zh")) > 1
    trained = run("train", *common, "--feats", "s.toml", "--out", "model", "--json").stdout
    run("resolve", "sample-zh:dev", "--model", "model", "-o", "out.conll")
    assert run("score", "sample-zh:dev", "out.conll", "--json").stdout == trained


def test_raw_text_has_exact_offsets_however_it_is_wrapped(ranker, chinese_parser):
    result = ranker(STORY)
    assert ["林晓梅", "她"] in [[phrase.text for phrase in own] for own in result.clusters]
    assert result.rewrite().startswith("林晓梅修好了那座钟。林晓梅很高兴")
    wrapped = "\n".join(STORY[at : at + 2] for at in range(0, len(STORY), 2))
    for own, again in zip(result.clusters, ranker(wrapped).clusters, strict=True):
        assert [wrapped[p.start : p.end].replace("\n", "") for p in again] == [p.text for p in own]


def test_one_character_a_token_trains_and_resolves(train, dev, chinese_parser, tmp_path):
    featcoref.write(map(by_character, train), tmp_path / "train.conll")
    model = featcoref.train(
        featcoref.read(tmp_path / "train.conll"), system="ranker", language="zh"
    )
    key = list(map(by_character, dev))
    response = list(model.predict(replace(example, clusters=()) for example in key))
    assert [example.document for example in response] == [example.document for example in key]
    assert featcoref.score(key, response, language="zh").conll > 57


def test_a_title_does_not_run_into_the_text(ranker, chinese_parser):
    assert "林晓梅" in ranker("作者：王强\n" + STORY).document.words


def test_half_a_pronoun_is_no_candidate(ranker, chinese_parser):
    (document,) = ranker.annotator.complete([Document("d", tuple("他看见了他们。"), (0,))])
    mentions = extract(Tokens(document, CHINESE), CandidateSettings())
    assert texts(mentions) == ["他", "他 们"]
    assert [profile.kind.name for profile in mentions.profiles] == ["PRONOUN"] * 2


def test_scoring_finds_the_head_rules_by_itself(dev, ranker):
    key = [replace(e, document=replace(e.document, dependencies=None)) for e in dev]
    response = list(ranker.predict(dev))
    told, untold = (featcoref.score(key, response, match="head", language=c) for c in ("zh", "en"))
    assert told.conll == untold.conll


def test_the_wrong_language_is_named(run, train, ranker, sample_dev):
    featcoref.write(train, "train.conll")
    assert "--language zh" in run("train", "--train", "train.conll", status=2).stderr
    with pytest.raises(featcoref.FeatcorefError, match="seems to be in the language en"):
        ranker.resolve(sample_dev[0].document)


@pytest.mark.parametrize("encoding", ["gbk", "gb18030"])
def test_a_legacy_encoding_is_named_and_never_read_as_western(encoding, run):
    Path("story.txt").write_bytes(STORY.encode(encoding))
    assert "--encoding" in run("explain", "story.txt", status=1).stderr
