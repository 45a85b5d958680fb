"""Users' journals, checkpoints and results hold these hashes, so they may never change."""

from dataclasses import dataclass, make_dataclass, replace
from datetime import date

import numpy as np
from builders import ODILE, clusters, parsed

from featcoref import Example, Mention, migrations
from featcoref.batch.output import chained
from featcoref.core.digests import changed, digest
from featcoref.formats.layers import Chunk
from featcoref.formats.records import Failure
from featcoref.pipeline.training import describe

EXAMPLE = Example(parsed(ODILE), clusters([(0, 2), (4, 5)]), judged=frozenset({Mention(4, 5)}))
BATCH = [Chunk("text", "a.txt", 1, 1, ("It sank.",)), Failure("b.txt", "unreadable")]


@dataclass
class Before:
    size: int
    names: tuple


def test_order_class_names_and_unset_fields_do_not_count():
    after = make_dataclass("After", ["added", "names", "size"])(0.0, ("a",), 3)
    assert digest(x=Before(3, ("a",)), y={2, 1}) == digest(y={1, 2}, x=after, z=None)
    assert digest(x=after) != digest(x=replace(after, added=0.1))


def test_every_name_and_value_counts():
    values = [1, "1", b"1", [1], [[1]], "\ud800", np.ones(2), np.ones((2, 1)), np.ones(2, int)]
    assert len({digest(**{name: value}) for name in "xy" for value in values}) == 2 * len(values)
    assert digest(x=np.eye(3)[:, 1]) == digest(x=np.array([0.0, 1, 0]))


def test_numpys_numbers_are_numbers_and_a_date_is_its_text():
    assert digest(x=Mention(*np.array([1, 2]))) == digest(x=Mention(1, 2))
    assert digest(x=date(2020, 1, 1)) == digest(x="2020-01-01")


def test_rewording_a_message_strands_no_stopped_run():
    assert chained("job", BATCH) == chained("job", [BATCH[0], Failure("b.txt", "cannot be read")])


def test_only_what_both_sides_know_can_have_changed():
    assert changed({"a": "1", "b": "2"}, {"b": "2", "c": "3"}) is None
    assert changed({"a": "1", "b": "2"}, {"b": "3"}) == "b"


def test_stored_digests_are_what_they_were():
    assert EXAMPLE.digest == "0f5994d18b734db3ebfb8f5f4957fc31"
    assert chained("job", BATCH) == "874d0ad95ee72134f86e87f5918ff786"
    assert describe([EXAMPLE])["sha256"][:32] == "976a130abfed1ad6a493337587638000"


def test_an_unfinished_experiment_of_the_second_release_keeps_its_work(tmp_path):
    (tmp_path / "3ec55fdb19a0946d").mkdir()  # as that release named it
    recipe = {"system": "span", "settings": {"rate": 0.1, "epochs": 2}, "hide": ("genre",)}
    migrations.work_folder(tmp_path / "new", {"folds": None}, "/out", "span", recipe, 1)
    assert [path.name for path in tmp_path.iterdir()] == ["new"]
