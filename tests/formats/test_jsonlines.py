import json
from dataclasses import replace

import pytest
from builders import clusters

import featcoref
from featcoref.core.errors import InputError

FERRY = {
    "doc_key": "nw/ferry",
    "sentences": [["The", "old", "ferry", "sank", "."], ["It", "rusted"]],
    "clusters": [[[0, 2], [5, 5]]],
    "mine": {"kept": True},
}


def test_ends_are_inclusive(read_text):
    (example,) = read_text(json.dumps(FERRY))
    assert [m.text(example.document) for m in example.clusters[0]] == ["The old ferry", "It"]
    assert example.document.genre == "nw"


def test_other_fields_survive_new_clusters(read_text, tmp_path):
    (example,) = read_text(json.dumps(FERRY))
    featcoref.write([replace(example, clusters=clusters([(1, 3)]))], tmp_path / "o.jsonlines")
    assert json.loads((tmp_path / "o.jsonlines").read_text()) == FERRY | {"clusters": [[[1, 2]]]}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"clusters": [[[5, 7]]]}, "outside words 0 to 6"),
        ({"clusters": [[0, 2]]}, "a span is"),
        ({"sentences": "The old ferry"}, "expected"),
        ({"sentences": [[1]]}, "only strings"),
        ({"speakers": [["a"]]}, "not shaped like"),
        ({"trees": ["(S (X a))", "(S (X b))"]}, "sentence 1: the tree has 1 words"),
        ({"Speakers": []}, 'write it as "speakers"'),
        ({"subtoken_map": []}, "subwords"),
    ],
)
def test_a_fault_is_named_with_its_line(change, words, read_text):
    with pytest.raises(InputError, match=f":2: .*{words}"):
        read_text(json.dumps(FERRY) + "\n" + json.dumps(FERRY | change))
