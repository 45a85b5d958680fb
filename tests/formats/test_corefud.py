from dataclasses import replace

import pytest
from builders import clusters, spans_of

import featcoref
from featcoref.core.coreference import Example, Mention
from featcoref.core.errors import InputError


def conllu(*rows, fields="eid-etype-head-other", name="d"):
    lines = [f"# newdoc id = {name}", *([f"# global.Entity = {fields}"] if fields else [])]
    for row in rows:
        number, word, misc = (*row.split(), "_")[:3]
        lines.append("\t".join([number, word, *"______"[:4], "_", "_", "_", misc]))
    return "\n".join([*lines, "", ""])


def rewritten(examples, tmp_path):
    """Through the writer's own brackets, not the source's lines."""
    copies = [replace(example, clusters=(*example.clusters,)) for example in examples]
    featcoref.write(copies, tmp_path / "out.conllu")
    return list(featcoref.read(tmp_path / "out.conllu"))


def test_a_discontinuous_mention_round_trips_and_its_loss_is_refused(read_text, tmp_path):
    rows = "1 a Entity=(e1[1/2]--1)", "2 b", "3 c Entity=(e1[2/2]--1", "4 d Entity=e1[2/2])"
    examples = read_text(conllu(*rows))
    assert examples[0].clusters == ((Mention(0, 4, gaps=((1, 2),)),),)
    assert rewritten(examples, tmp_path) == examples
    with pytest.raises(featcoref.FeatcorefError, match=r"1 discontinuous.*--lose gaps"):
        featcoref.write(examples, tmp_path / "out.conll")
    assert not (tmp_path / "out.conll").exists()


def test_heads_count_empty_nodes_and_range_rows_are_no_tokens(read_text, tmp_path):
    rows = "1-2 ab", "1 a Entity=(3-e1", "1.1 _", "2 b Entity=e1)", "2.1 _ Entity=(1-e1)"
    examples = read_text(conllu(*rows, fields="head-eid"))
    assert examples[0].document.words == ("a", "b")
    for (example,) in (examples, rewritten(examples, tmp_path)):
        full, zero = example.clusters[0]
        assert (full.start, full.end, full.head) == (0, 2, 1)
        assert (zero.tokens, zero.empty_head) == ([], 1.001)
    assert "1-2\tab" in (tmp_path / "out.conllu").read_text()


def test_documents_keep_their_entities_apart_and_brackets_close_innermost_first(
    read_text, tmp_path
):
    rows = "1 a Entity=(1", "2 b Entity=(1", "3 c Entity=1)", "4 d Entity=1)"
    examples = read_text(
        conllu(*rows, fields="GRP") + conllu("1 e Entity=(1)", fields="", name="e")
    )
    assert [spans_of(example) for example in examples] == [[[(0, 4), (1, 3)]], [[(0, 1)]]]
    assert rewritten(examples, tmp_path) == examples
    assert "(e2--1)" in (tmp_path / "out.conllu").read_text()


def test_a_head_that_is_not_known_is_not_invented(sample_dev, tmp_path):
    documents = (replace(e.document, trees=None, dependencies=None) for e in sample_dev)
    featcoref.write(
        map(Example, documents, (e.clusters for e in sample_dev)), tmp_path / "o.conllu"
    )
    response = featcoref.read(tmp_path / "o.conllu")
    assert featcoref.score(sample_dev, response, match="head").conll == 100


def test_comments_may_be_in_any_letter_case(read_text):
    text = conllu("1 a Entity=(1-e1)", fields="head-eid") + conllu("1 b", name="e")
    shouted = text.replace("newdoc id", "NewDoc ID").replace("global.Entity", "GLOBAL.ENTITY")
    assert read_text(shouted) == read_text(text.replace("c id", "c_id")) == read_text(text)


def test_new_chains_keep_every_other_attribute(read_text, tmp_path):
    (example,) = read_text(conllu("1 a Case=x|Entity=(e9--1)|SpaceAfter=No", "2 b Gloss=y"))
    featcoref.write([replace(example, clusters=clusters([(1, 2)]))], tmp_path / "out.conllu")
    expected = conllu("1 a Case=x|SpaceAfter=No", "2 b Entity=(e1--1)|Gloss=y")
    assert (tmp_path / "out.conllu").read_text() == expected


def test_udapi_finds_our_chains_and_heads_in_a_resolved_gum_file(data, run):
    import udapi

    source = data / "gum" / "dep" / "GUM_news_iodine.conllu"
    run("resolve", source, "-o", "out.conllu")
    (ours,), theirs = featcoref.read("out.conllu"), udapi.Document("out.conllu")
    place = {node: token for token, node in enumerate(theirs.nodes)}
    assert len(ours.clusters) > 10
    assert {frozenset((*m.tokens, m.head) for m in own) for own in ours.clusters} == {
        frozenset((*map(place.get, m.words), place[m.head]) for m in entity.mentions)
        for entity in theirs.coref_entities
    }


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (conllu("1 a Entity=(e1--1"), ":3: entity e1 is opened here but never closed"),
        (conllu("1 a Entity=(e1--5)"), ":3: the head of a mention"),
        (conllu("1 a Entity=e1"), ":3: Entity=e1 is malformed"),
        (conllu("1 a Entity=(e1[1/2]--1)"), ":3: a mention of entity e1 lacks piece 2"),
        (conllu("1 a ENTITY=(e1)"), ":3: .* another letter case"),
        (conllu("1 a", "3 b"), ":4: expected word number 2"),
        (conllu("1 a") + "1\tb\n", ":5: a CoNLL-U row has 10"),
        ("1\ta\t_\t_\t_\t_\t2\tx\t_\t_\n2\tb\t_\t_\t_\t_\t1\tx\t_\t_\n", ":1: .* cycle"),
        ("1\ta\t_\t_\t_\t_\t7\tx\t_\t_\n", ":1: the head '7' is no word"),
        ("# constituency = (S (X a) (X b))\n" + conllu("1 a"), ":1: the tree has 2 words"),
    ],
)
def test_a_fault_is_named_with_its_line(text, words, read_text):
    with pytest.raises(InputError, match=words):
        read_text(text)
