import hashlib

import numpy as np
import pytest
from builders import pairs_of

from featcoref.classical.learning.linear import LinearModel
from featcoref.classical.templates import sets
from featcoref.classical.templates.hashing import drop_rare, encode
from featcoref.classical.templates.template import Template
from featcoref.core.errors import InputError, UsageError


def groups(feats):
    return {atom.group for template in sets.load(feats, "en") for atom in template.atoms}


def test_each_named_set_keeps_to_its_kind_of_syntax():
    for suffix in ("", "-2012"):
        assert not groups(f"bl{suffix}") & {"phrase", "dependency"}
        assert groups(f"ps{suffix}") & {"phrase", "dependency"} == {"phrase"}
        assert groups(f"dt{suffix}") & {"phrase", "dependency"} == {"dependency"}


def test_the_2012_sets_never_change():
    sizes = [len(sets.load(f"{name}-2012", "en")) for name in ("bl", "ps", "dt")]
    assert sizes == [25, 25 + 9, 25 + 11]
    text = "\n".join(map(str, sets.load("ps-2012+dt-2012", "en")))
    assert hashlib.sha256(text.encode()).hexdigest()[:12] == "c9f41e6ee09d"


def test_a_file_joins_includes_and_round_trips(tmp_path):
    path = tmp_path / "a+b.toml"
    path.write_text(
        'include = ["bl-1"]\npair = ["nested × stack", "stack*nested",'
        ' { template = "antecedent.text", min_count = 3 }]',
        encoding="utf-8-sig",
    )
    templates = sets.load(f"{path}+bl-1", "en")
    assert [str(t) for t in templates[len(sets.load("bl-1", "en")) :]] == [
        *("nested * stack", "antecedent.text")
    ]
    path.write_text(sets.dumps(templates), encoding="utf-8")
    again = sets.load(str(path), "en")
    assert again == templates
    assert again[-1].min_count == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('pair = [\n"nested",\n"sentence_distanse * nested"]', ":3: .*mean 'sentence_distance'"),
        ('anaphor = ["nested"]', ":1: .*looks beyond the anaphor"),
        ('pairs = ["nested"]', ":1: unknown key 'pairs'; did you mean 'pair'"),
        ('pair = ["nested *"]', "empty part"),
        ('pair = ["nested * nested"]', "repeats an atom"),
        ('pair = "nested"', "make it a list"),
        ("pair = [3]", "not a template"),
        ("\npair = [nested]", ":2: not valid TOML"),
        ('include = ["mine.toml"]', "leads back"),
        ('format = 9\npair = ["nested"]', "upgrade featcoref"),
        ("", "no templates"),
    ],
)
def test_a_fault_is_named(text, message, tmp_path):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        sets.load(str(tmp_path / "mine.toml"), "en")


def test_an_unknown_set_lists_the_known():
    with pytest.raises(UsageError, match=r"'px' is neither .* ps"):
        sets.load("px+dt", "en")


def test_rare_values_are_dropped():
    encoded = np.array([[5, 5, 7], [5, 5, 7]], np.int32)
    drop_rare([Template.parse("nested", 2), Template.parse("alias")], encoded)
    assert encoded.tolist() == [[5, 5, 0], [5, 5, 7]]


def test_a_score_is_the_sum_of_its_readable_parts_and_of_its_training_slots(sample_dev):
    templates, pairs = sets.load("ps+dt", "en"), pairs_of(sample_dev[0].document)
    weights = np.random.default_rng(0).normal(size=1 << 16).astype(np.float32)
    weights[0] = 0
    model = LinearModel(templates, weights)
    scores = model.score(pairs)
    assert scores == pytest.approx(
        model.weights[encode(templates, pairs, 16)].sum(axis=0), abs=1e-4
    )
    rows = [0, 100, len(pairs) - 1]
    for row, reasons in zip(rows, model.reasons(pairs, rows), strict=True):
        assert sum(reason.weight for reason in reasons) == pytest.approx(scores[row], abs=1e-4)


def test_a_stored_file_keeps_the_universal_sets_of_its_format(tmp_path):
    for version, meant in {2: "bl-2", 3: "bl-3"}.items():
        (path := tmp_path / "mine.toml").write_text(f'format = {version}\ninclude = ["bl"]')
        assert sets.load(str(path), "es") == sets.load(meant, "es")
