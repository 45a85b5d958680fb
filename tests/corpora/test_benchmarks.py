import json

import pytest

import featcoref
from featcoref.corpora import catalogue


@pytest.mark.parametrize(
    ("name", "sizes"), [("litbank", {"train": 80, "dev": 10}), ("winobias", {"dev": 1584})]
)
def test_a_corpus_is_built_from_a_checkout(name, sizes, data):
    built = catalogue.get(name, data / name)
    assert {split: len(list(featcoref.read(path))) for split, path in built.items()} == sizes


def test_gaps_offsets_find_its_pronouns(data):
    lines = catalogue.get("gap", data / "gap")["dev"].read_text().splitlines()
    records = list(map(json.loads, lines))
    found = {r["text"][r["pronoun"]["start"] : r["pronoun"]["end"]].lower() for r in records}
    assert (len(records), found) == (454, {"he", "him", "his", "she", "her"})
