"""Empty nodes in files, and in the scorer."""

from dataclasses import replace

import pytest

import featcoref


def sentence(zeros):
    """*Ana said ∅ saw ∅*, with the zeros as (id, arcs, entity)."""
    rows = {
        "1": "Ana _ PROPN _ _ 2 nsubj _ Entity=(a--1)",
        "2": "dijo _ VERB _ _ 0 root _ Entity=(b--1)",
        "3": "vio _ VERB _ _ 2 ccomp _ _",
    }
    rows |= {
        place: f"_ _ PRON _ _ _ _ {arcs} Entity=({entity}--1)" for place, arcs, entity in zeros
    }
    return "# newdoc id = d\n" + "".join(
        f"{place} {rows[place]}\n" for place in sorted(rows, key=float)
    )


KEY = sentence([("2.1", "3:nsubj", "a"), ("3.1", "3:obj", "b")])


@pytest.mark.parametrize("match", ["exact", "head"])
@pytest.mark.parametrize(
    ("zeros", "by_position", "by_dependency"),
    [
        ([("2.1", "3:nsubj", "a"), ("3.1", "3:obj", "b")], 100, 100),
        ([("3.1", "3:nsubj", "a"), ("2.1", "3:obj", "b")], 0, 100),  # the relation outweighs place
        ([("0.1", "3:nsubj", "a"), ("1.1", "3:iobj", "b")], 0, 100),  # a governor alone suffices
        ([("0.1", "2:nsubj", "a"), ("3.1", "2:obj", "b")], 50, 50),  # else position still counts
    ],
)
def test_zeros_match_by_position_or_by_dependency(
    read_text, match, zeros, by_position, by_dependency
):
    key, response = read_text(KEY), read_text(sentence(zeros))
    assert featcoref.score(key, response, match=match)["muc"].f1 == by_position
    scores = featcoref.score(key, response, match=match, zeros="dependency")
    assert scores["muc"].f1 == by_dependency
    assert "|zeros:dependency|" in scores.signature


def test_new_conllu_keeps_every_layer(invented, tmp_path):
    featcoref.write([replace(example, source=None) for example in invented], tmp_path / "a.conllu")
    assert list(featcoref.read(tmp_path / "a.conllu")) == invented
    assert len(invented[0].document.empty_nodes) == 4


@pytest.mark.parametrize("name", ["a.jsonlines", "a.tsv"])
def test_other_formats_keep_upos_and_feats(invented, tmp_path, name):
    with pytest.raises(featcoref.FeatcorefError, match="4 zero mentions would be dropped"):
        featcoref.write(invented[:1], tmp_path / name)
    featcoref.write(invented[:1], tmp_path / name, lose=["zeros"])
    (again,), own = featcoref.read(tmp_path / name), invented[0].document
    assert (again.document.upos, again.document.feats) == (own.upos, own.feats)
    assert own.feats[1].endswith("Number=Sing")
