"""Other tools' files give their chains, or say why not. None gives other chains in silence."""

import json
from pathlib import Path

import pytest
from builders import spans_of

import featcoref
from featcoref import FeatcorefError

SENTENCES = [["A", "red", "kite", "rose", "."], ["Omar", "lost", "it", "himself", "."]]
WORDS = [word for sentence in SENTENCES for word in sentence]
INCLUSIVE = [[[0, 2], [7, 7]], [[5, 5], [8, 8]]]
CHAINS = [[(0, 3), (7, 8)], [(5, 6), (8, 9)]]
CHAIN_LAYER = "#T_CH=webanno.custom.{}|referenceRelation|referenceType\n"


def conllu(marks, header=""):
    rows = iter(marks)
    sentences = (
        "".join(f"{n}\t{w}" + "\t_" * 7 + f"\t{next(rows)}\n" for n, w in enumerate(words, 1))
        for words in SENTENCES
    )
    return f"# newdoc id = kite\n{header}" + "\n".join(sentences)


def webanno(layers, *cells, text="Omar saw his kite"):
    words = [("0-4", "Omar"), ("5-8", "saw"), ("9-12", "his"), ("13-17", "kite")]
    rows = (
        f"1-{n}\t{offsets}\t{word}\t{cell}\t\n"
        for n, ((offsets, word), cell) in enumerate(zip(words, cells, strict=False), 1)
    )
    return f"#FORMAT=WebAnno TSV 3.3\n{layers}\n\n#Text={text}\n{''.join(rows)}"


def hub_sentences(part):
    spans = [[4, 0, 2]], [[9, 0, 0], [4, 2, 2], [9, 3, 3]]
    pairs = zip(SENTENCES, spans, strict=True)
    return [{"part_id": part, "words": words, "coref_spans": own} for words, own in pairs]


STANZA = "start-repr-id0 middle-repr-id0 end-repr-id0 _ _ unit-repr-id1 _ unit-id0 unit-id1 _"
BRACKETS = "(0 - 0) - - (1) - (0) (1) -".split()
READ = {
    "words first": "#begin document k\n"
    + "".join(f"{w} 0 {n} _ {b}\n" for n, (w, b) in enumerate(zip(WORDS, BRACKETS, strict=True)))
    + "#end document",
    "stanza": conllu(m if m == "_" else f"coref_chains={m}" for m in STANZA.split()),
    "maverick": json.dumps({"tokens": WORDS, "clusters_token_offsets": INCLUSIVE}),
    "the hub's": json.dumps({"document_id": "k", "sentences": hub_sentences(0)}),
    "coref-data": json.dumps(
        {
            "sentences": [{"tokens": [{"text": w} for w in words]} for words in SENTENCES],
            "coref_chains": [[[0, 0, 2], [1, 2, 2]], [[1, 0, 0], [1, 3, 3]]],
        }
    ),
}
REFUSED = {
    "begin with a sentence": json.dumps(
        {"sentences": SENTENCES, "clusters": [[[0, 0, 2], [1, 2, 2]]]}
    ),
    'field "groups".*layer=groups': json.dumps({"tokens": WORDS, "groups": INCLUSIVE}),
    "give a type": conllu(["Entity=(animal)"] * 10, "# global.Entity = etype-infstat\n"),
    "seems to give a type": conllu(["Entity=(animal)"] * 10),
    "attribute Chain=": conllu(["Chain=3"] * 10),
    "Universal Anaphora": "# global.columns = ID FORM" + " X" * 9 + "\n" + conllu("_" * 10),
    "column 5": "#begin document k\nk 0 0 Omar (1) -\nk 0 1 he (1) -\n#end document",
    "whether owner means": webanno(
        CHAIN_LAYER.format("Coref"), "owner->1-1\t*[1]", "_\t_", "_\t_", "*->1-2\t*[1]"
    ),
    "unlabelled links of Flies": webanno(
        "#T_SP=webanno.custom.E|value\n#T_RL=webanno.custom.Flies|BT_webanno.custom.E\n",
        *("P\t_", "_\t_", "_\t_", "T\t1-1"),
    ),
    "#Text= has more words": webanno(CHAIN_LAYER.format("Coref"), "_\t_", "_\t_"),
}


@pytest.mark.parametrize("name", READ)
def test_a_layout_gives_its_chains(name, read_text):
    (example,) = read_text(READ[name])
    assert (list(example.document.words), spans_of(example)) == (WORDS, CHAINS)


@pytest.mark.parametrize("message", REFUSED)
def test_chains_that_would_be_misread_are_refused(message, read_text):
    with pytest.raises(FeatcorefError, match=message):
        read_text(REFUSED[message])


def test_each_part_of_a_document_from_the_hub_is_a_document(read_text):
    record = {"document_id": "k", "sentences": hub_sentences(0) + hub_sentences(1)}
    found = [(one.document.id, spans_of(one)) for one in read_text(json.dumps(record))]
    assert found == [("k", CHAINS), ("k_1", CHAINS)]


def test_two_layers_are_read_together(tmp_path):
    layers = CHAIN_LAYER.format("People") + CHAIN_LAYER.format("Things")
    cells = "*->1-1\t*[1]\t_\t_", "_\t_\t_\t_", "*->1-2\t*[1]\t_\t_", "_\t_\t*->1-1\t*[1]"
    (path := tmp_path / "a.tsv").write_text(webanno(layers, *cells))
    (example,) = featcoref.read(f"{path},layer=People+Things")
    assert spans_of(example) == [[(0, 1), (2, 3)], [(3, 4)]]


def test_chains_in_brats_types_are_named_and_can_be_read(tmp_path):
    (tmp_path / "a.txt").write_text("Omar saw his kite")
    (tmp_path / "a.ann").write_text("T1\tman_7 0 4\tOmar\nT2\tman_7 9 12\this\n")
    with pytest.raises(FeatcorefError, match=r"types, such as man_7.*layer=types"):
        list(featcoref.read(tmp_path))
    assert spans_of(*featcoref.read(f"{tmp_path},layer=types")) == [[(0, 1), (2, 3)]]


TREE = "( (S (NP-SBJ-1 (CD 5\u2009mg))\n (VP (VBD was) (VP (VBN given) (NP (-NONE- *-1))))) )"


def test_trees_are_read_as_treebanks_are_published(read_text):
    words = ["5\u2009mg", "was", "given"]
    (listed,) = read_text(json.dumps({"sentences": [words] * 2, "trees": [TREE] * 2}))
    (alone,) = read_text(f"{TREE}\n\n{TREE}\n", "a.mrg")
    assert alone.document.trees == listed.document.trees
    assert (list(alone.document.words), alone.document.sentence_starts) == (words * 2, (0, 3))
    assert " ".join(alone.document.trees.labels[:8]) == "TOP S NP CD VP VBD VP VBN"


def test_a_corpus_may_name_its_encoding(tmp_path):
    (path := tmp_path / "a.conll").write_bytes(
        "#begin document\nŁódź (1)\n#end document".encode("cp1250")
    )
    assert next(featcoref.read(f"{path},encoding=cp1250")).document.words == ("Łódź",)
    with pytest.raises(FeatcorefError, match="unknown encoding 'hex'"):
        featcoref.read(f"{path},encoding=hex")


def test_crossing_mentions_are_not_written_as_others(run):
    Path("a.jsonlines").write_text(
        json.dumps({"sentences": SENTENCES, "clusters": [[[0, 2], [1, 3]]]})
    )
    for name in ("b.conll", "b.conllu"):
        assert "--lose crossing" in run("convert", "a.jsonlines", name, status=1).stderr
        run("convert", "a.jsonlines", name, "--lose", "crossing")


def test_the_only_copy_of_a_repeated_span_is_kept(run):
    text = json.dumps({"sentences": SENTENCES, "clusters": [[[0, 2], [7, 7]], [[5, 5], [7, 7]]]})
    Path("a.jsonlines").write_text(text)
    assert "--lose repeats" in run("convert", "a.jsonlines", "a.jsonlines", status=1).stderr
    assert Path("a.jsonlines").read_text() == text
    run("convert", "a.jsonlines", "a.jsonlines", "--lose", "repeats")
    assert Path("a.jsonlines").read_text() != text


def test_many_warnings_of_a_kind_are_counted(run):
    twice = [[[at, at] for at in range(10)]] * 2
    Path("a.jsonlines").write_text(
        f"{json.dumps({'sentences': SENTENCES, 'clusters': twice})}\n" * 30
    )
    lines = run("convert", "a.jsonlines", "b.conll").stderr.splitlines()
    assert (len(lines), "and 7 more" in lines[0], "25 more" in lines[-1]) == (6, True, True)


@pytest.mark.parametrize("row", ["1-{n} {word}", "0 {n} {word}", "k {word}", "k_{n} 0 {n} {word}"])
def test_words_are_found_after_any_ids(row, read_text):
    pairs = enumerate(zip(WORDS, BRACKETS, strict=True))
    rows = "".join(f"{row.format(n=n, word=word)} {cell}\n" for n, (word, cell) in pairs)
    (example,) = read_text(f"#begin document k\n{rows}#end document")
    assert (list(example.document.words), spans_of(example)) == (WORDS, CHAINS)


def test_stanzas_files_joined_are_two_documents(read_text):
    text = READ["stanza"].replace("# newdoc id = kite", "# sent_id = 0")
    assert list(map(spans_of, read_text(f"{text}\n{text}"))) == [CHAINS, CHAINS]


def test_another_layout_is_not_saved_over_its_only_copy(run):
    Path("a.jsonl").write_text(READ["the hub's"])
    assert "write another file" in run("convert", "a.jsonl", "a.jsonl", status=1).stderr
