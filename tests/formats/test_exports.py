"""WebAnno TSV and brat, as annotation tools export them and as people then damage them."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from builders import clusterings, spans_of
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import featcoref
from featcoref.core.errors import InputError

ANNA, BOAT = [(0, 1), (5, 6)], [(2, 4), (7, 8)]
TEXT = "Anna bought a boat.\nShe painted it and the mast.\n"
ANNOTATIONS = """T1\tPER 0 4\tAnna
T2\tVEH 12 18\ta boat
T3\tPER 20 24\tShe 
T4\tVEH 32 34\tit
T5\tVEH 39 47\tthe mast
R1\tCoreference Arg1:T3 Arg2:T1\t
*\tCoreference T2 T4
R2\tBridging Arg1:T5 Arg2:T2
A1\tGeneric T5
#1\tAnnotatorNotes T5\tPart of the boat.
"""  # noqa: W291
RELATIONS = """#FORMAT=WebAnno TSV 3.3
#T_SP=webanno.custom.Flag|
#T_SP=webanno.custom.Entity|kind
#T_RL=webanno.custom.Link|label|BT_webanno.custom.Entity


#Text=Anna bought a boat.
1-1|0-4|Anna|_|person|coref|2-1
1-2|5-11|bought|*|_|_|_
1-3|12-13|a|_|thing[1]|coref¦bridge|2-3[0_1]¦2-5[2_1]
1-4|14-18|boat|_|thing[1]|_|_
1-5|18-19|.|_|_|_|_

#Text=She painted it and the mast
2-1|20-23|She|_|person|_|_
2-2|24-31|painted|_|_|_|_
2-3|32-34|it|_|thing|_|_
2-4|35-38|and|_|_|_|_
2-5|39-42|the|_|thing[2]|_|_
2-6|43-47|mast|_|thing[2]|_|_
"""
RELATIONS = re.sub(r"(?m)^\d.*", lambda row: row[0].replace("|", "\t").replace("¦", "|"), RELATIONS)
CHAINS = """#FORMAT=WebAnno TSV 3.2
#T_CH=x.CoreferenceLink|referenceType|referenceRelation
#T_CH=x.EventLink|referenceRelation|referenceType

#Text=Ships and their masts rot
1-1\t0-5\tShips\tnom[1]\tanaphoric->1-1\t_\t_\t
1-2\t6-9\tand\t_\t_\t_\t_\t
1-3\t10-15\ttheir\tpr[1]|nom[1]\tbridging->1-2|*->1-3\t_\t_\t
1-4\t16-21\tmasts\tnom[1]\t*->1-3\t_\t_\t
1-5\t22-25\trot\t_\t_\tEVENT\t
"""
UNUSED, USED = (CHAINS.replace("EVENT", cells) for cells in ("_\t_", "*->1-1\t*[1]"))


def read(path):
    (example,) = featcoref.read(path)
    return example


def brat(folder, text=TEXT, annotations=ANNOTATIONS):
    (folder / "d.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    (folder / "d.ann").write_bytes(annotations.encode())
    return folder


def tsv(folder, content):
    (folder / "d.tsv").write_bytes(content.encode())
    return folder / "d.tsv"


def test_a_relation_layer_and_brat_agree_and_bridging_joins_nothing(tmp_path):
    table = read(tsv(tmp_path, RELATIONS))
    (tmp_path / "d.tsv").unlink()
    standoff = read(brat(tmp_path))
    assert spans_of(table) == spans_of(standoff) == [ANNA, BOAT, [(9, 11)]]
    assert standoff.document.words[:-1] == table.document.words
    assert standoff.document.sentence_starts == table.document.sentence_starts == (0, 5)
    assert read(tmp_path / "d.txt") == read(tmp_path / "d.ann") == standoff


def test_a_bridging_link_cuts_a_chain(tmp_path):
    assert spans_of(read(tsv(tmp_path, UNUSED))) == [[(0, 1), (2, 3)], [(2, 4)]]


def test_an_unclear_layer_lists_the_choices(tmp_path):
    path = tsv(tmp_path, USED)
    with pytest.raises(InputError, match="choose from CoreferenceLink, EventLink"):
        read(path)
    assert spans_of(read(f"{path},layer=eventlink")) == [[(4, 5)]]
    with pytest.raises(
        InputError, match="no one chain or relation layer named 'Coref'; choose from"
    ):
        read(f"{path},layer=Coref")


def test_an_unclear_relation_lists_the_choices(tmp_path):
    folder = brat(tmp_path, annotations=ANNOTATIONS.replace("Coreference", "Ref"))
    with pytest.raises(InputError, match=r"d\.ann:6: .*choose from Ref, Bridging.*relations=Ref"):
        read(folder)
    assert spans_of(read(f"{folder},relations=ref"))[:2] == [ANNA, BOAT]
    assert spans_of(read(f"{folder},relations=Ref+Bridging"))[1] == [*BOAT, (9, 11)]
    brat(tmp_path, annotations=ANNOTATIONS + "R3\tOwns Arg1:T1 Arg2:T2\n")
    with pytest.raises(InputError, match=r"whether Owns means.*relations=Coreference$"):
        read(folder)
    assert spans_of(read(f"{folder},relations=Coreference"))[:2] == [ANNA, BOAT]


def test_relations_as_people_type_them(tmp_path, caplog):
    folder = brat(tmp_path)
    with_mast = [ANNA, [*BOAT, (9, 11)]]
    assert spans_of(read(f"{folder},relations=Coreference, Bridging,broken=drop")) == with_mast
    assert not caplog.text
    assert spans_of(read(f"{folder},relations=Coreference+Briding"))[:2] == [ANNA, BOAT]
    assert "no relation briding; did you mean Bridging?" in caplog.text


@pytest.mark.parametrize(
    "text", [TEXT.replace("\n", "\r\n"), "\ufeff" + TEXT, TEXT.encode("utf-16")], ids=repr
)
def test_a_text_that_was_saved_again_keeps_its_offsets(tmp_path, text):
    assert spans_of(read(brat(tmp_path, text)))[:2] == [ANNA, BOAT]


@pytest.mark.parametrize("label", ["Coref_Participant", "Linear-coref", "sameAs", "IDENT"])
def test_a_label_is_judged_by_its_whole_words(tmp_path, label):
    folder = brat(tmp_path, annotations=ANNOTATIONS.replace("Coreference", label))
    assert spans_of(read(folder))[:2] == [ANNA, BOAT]


@pytest.mark.parametrize("label", ["Not_Coref", "Noncoref", "SetAnaphora", "PartOf"])
def test_a_label_that_only_resembles_identity_joins_nothing(tmp_path, label):
    folder = brat(tmp_path, annotations=ANNOTATIONS + f"R9\t{label} Arg1:T1 Arg2:T2\n")
    assert spans_of(read(folder))[:2] == [ANNA, BOAT]


@pytest.mark.parametrize("she", ["14 17", "16 19"])
def test_offsets_may_count_an_emoji_once_or_twice(tmp_path, she):
    marks = f"T1\tX 0 3\tAna\nT2\tX {she}\tShe\n*\tCoref T1 T2\n"
    example = read(brat(tmp_path, "Ana 😀 met 😀 . She left.", marks))
    assert [m.text(example.document) for m in example.clusters[0]] == ["Ana", "She"]


def test_a_dropped_span_leaves_its_set_whole_and_does_not_stop_resolving(run, tmp_path):
    marks = "T1\tX 0 4\tAnna\nT2\tX 5 9\tnone\nT3\tX 20 23\tShe\n*\tRefers T1 T2 T3\n"
    folder = brat(tmp_path, annotations=marks)
    assert spans_of(read(f"{folder},relations=Refers,broken=drop")) == [ANNA]
    run("resolve", tmp_path / "d.ann", "-o", "response.conllu")


def test_standoff_in_pieces_inside_words_and_through_events(tmp_path):
    text = "Dr. O'Hara didn't sing. L'eau und Ölfass-Preise 涨了. That hurt."
    marks = "T1\tX 0 3;4 10\tDr. O'Hara\nT2\tX 34 36;41 47\tÖl Preise\nT3\tAct 18 22\tsing\n"
    marks += "T4\tX 52 56\tThat\nT5\tAct 57 61\thurt\nE1\tAct:T3\nE2\tAct:T5 Cause:T4\n"
    example = read(brat(tmp_path, text, marks + "R1\tCoref Anaphor:T4 Antecedent:E1\n"))
    words = "Dr. O' Hara did n't sing . L' eau und Öl fass - Preise 涨 了 . That hurt ."
    assert (" ".join(example.document.words), example.document.sentence_starts) == (
        words,
        (0, 7, 17),
    )
    texts = [[m.text(example.document) for m in chain] for chain in example.clusters]
    assert texts == [["Dr. O' Hara"], ["sing", "That"], ["Öl Preise"]]


BROKEN = {
    "a.conll": ("#begin document (d)\nA (1)\nB (2\nC (1)\n#end document\n", 3),
    "b.conll": ("#begin document (d)\nA (1)\nB 2)\nC (1)\n#end document\n", 3),
    "c.conll": ("#begin document (d)\nA (1)\nB 2\nC (1)\n#end document\n", 3),
    "d.jsonlines": ('{"sentences": [["A", "B", "C"]], "clusters": [[[0,0],[2,2],[7,9]]]}', 1),
    "e.jsonlines": ('{"text": "A B C", "clusters": [[[0,1],[4,5],[1,2]]]}', 1),
    "f.tsv": (
        "#FORMAT=WebAnno TSV 3.3\n#T_SP=S|\n#T_RL=R|label|BT_S\n1-1\t0-1\tA\t*\tcoref\t1-3\n"
        "1-2\t2-3\tB\t_\t_\t_\n1-3\t4-5\tC\t*\tcoref\t1-2\n",
        6,
    ),
    "g.ann": ("T1\tX 0 1\tA\nT2\tX 2 3\tZ\nT3\tX 4 5\tC\n*\tCoref T1 T3\n", 2),
} | {
    f"{number}.conllu": (
        "".join(
            f"{i}\tw\t_\t_\t_\t_\t_\t_\t_\tEntity={value}\n"
            for i, value in enumerate(["(e1--1)", entity, "(e1--1)"], 1)
        ),
        2,
    )
    for number, entity in enumerate(["(e2", "e2)", "(e2--4)", "(e2[1/2])", "(e2[2/2])", "e2"])
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_mention_is_named_or_dropped(name, run):
    (content, line), mended = BROKEN[name], "out" + Path(name).suffix.replace("ann", "conllu")
    Path(name).write_text(content)
    Path("g.txt").write_text("A B C")
    refusal = run("convert", name, mended, status=1).stderr
    assert f"{name}:{line}: " in refusal
    assert "broken=drop" in refusal
    assert f"{name}:{line}: " in run("convert", f"{name},broken=drop", mended).stderr
    assert spans_of(read(mended)) == [[(0, 1), (2, 3)]]


@pytest.mark.parametrize("name", ["GUM_academic_art", "GUM_bio_byron", "GUM_court_loan"])
def test_gums_exports_have_the_chains_of_their_twins(data, name):
    export = read(data / "exports" / "webanno-gum" / f"{name}.tsv")
    twin = read(data / "gum" / "dep" / f"{name}.conllu")
    assert (export.document.words, export.clusters) == (twin.document.words, twin.clusters)


def test_the_formats_own_chain_files(data):
    found = {e.document.id: spans_of(e) for e in featcoref.read(data / "exports" / "webanno-dkpro")}
    assert found == {
        "MultiTokenChain": [[(0, 2), (2, 4)]],
        "SimpleChain": [[(0, 1), (1, 2), (2, 3)]],
        "StackedChain": [[(0, 1), (1, 2), (2, 3)]],
        "SubtokenChain": [[(0, 1), (1, 2), (3, 4)]],
    }


def test_every_span_and_link_of_real_brat_files_is_kept(data):
    for example in featcoref.read(data / "exports" / "brat-fr-litbank"):
        lines = Path(example.source.path).read_text("utf-8").splitlines()
        spans = ["".join(line.split("\t")[2].split()) for line in lines if line[0] == "T"]
        found = [m.text(example.document).replace(" ", "") for c in example.clusters for m in c]
        assert sorted(found) == sorted(spans)
        assert len(found) - len(example.clusters) == sum(line[0] == "R" for line in lines)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text("a_|[]\\*;->#😀é", min_size=1), min_size=5, max_size=5), clusterings(5))
def test_webanno_round_trips(tmp_path, words, clusters):
    featcoref.write(
        [featcoref.Example(featcoref.Document("d", tuple(words), (0,)), clusters)],
        path := tmp_path / "d.tsv",
    )
    again = read(path)
    assert (again.document.words, again.clusters) == (tuple(words), clusters)
    text = " ".join(words).encode("utf-16-le")
    for row, word in zip(path.read_text("utf-8").splitlines()[-5:], words, strict=True):
        start, end = map(int, row.split("\t")[1].split("-"))
        assert text[2 * start : 2 * end].decode("utf-16-le") == word


def test_predictions_go_out_for_correction_and_come_back_as_training_data(run, sample_dev):
    named = [replace(e, document=replace(e.document, id=f"a/{e.document.id}")) for e in sample_dev]
    featcoref.write([replace(e, source=None) for e in named], "in.conllu")
    assert "FOLDER --to webanno" in run("convert", "in.conllu", "all.tsv", status=2).stderr
    run("convert", "in.conllu", "out", "--to", "webanno")
    assert (
        "may hold corrections"
        in run("convert", "in.conllu", "out", "--to", "webanno", status=2).stderr
    )
    back = {example.document.id: example for example in featcoref.read("out")}
    for example in named:
        again = back[example.document.id]
        assert again.clusters == example.clusters
        for layer in ("words", "sentence_starts", "tags", "lemmas", "dependencies"):
            assert getattr(again.document, layer) == getattr(example.document, layer)
    run("train", "--train", "out,broken=drop,weight=2", "--system", "ranker")


def test_an_exported_project_is_named_by_its_documents(tmp_path):
    for name in ("one.txt", "two.txt"):
        (folder := tmp_path / "curation" / name).mkdir(parents=True)
        (folder / "CURATION_USER.tsv").write_text(RELATIONS)
    assert [example.document.id for example in featcoref.read(tmp_path)] == ["one", "two"]


def test_brats_texts_resolve_as_text_or_as_the_keys_tokens(run, tmp_path):
    (folder := tmp_path / "brat").mkdir()
    brat(folder)
    assert '"start": 20, "end": 23, "text": "She"' in run("resolve", folder).stdout
    run("resolve", folder, "-o", "response.conllu")
    assert read("response.conllu").document.words == read(folder).document.words
    assert "CoNLL" in run("score", folder, "response.conllu").stdout
    run("resolve", folder / "d.txt", "-o", "response.tsv")
    assert ANNA in spans_of(read("response.tsv"))


EDITS = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.integers(0, 12),
        st.sampled_from(["", *"\t\n |_*[]\\;:#1-0T²", "->", "[1]", "9" * 30, "#T_RL=x|", "1-1.1"]),
    ),
    min_size=1,
    max_size=3,
)


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from([RELATIONS, UNUSED, ANNOTATIONS]), EDITS, st.sampled_from(["refuse", "drop"])
)
def test_a_mutated_export_gives_a_result_or_a_line(tmp_path, original, edits, broken):
    content = original
    for share, removed, added in edits:
        at = int(share * len(content))
        content = content[:at] + added + content[at + removed :]
    path = (
        brat(tmp_path, TEXT, content) / "d.ann"
        if original is ANNOTATIONS
        else tsv(tmp_path, content)
    )
    try:
        examples = list(featcoref.read(f"{path},broken={broken}"))
    except InputError as error:
        assert error.line
    else:
        featcoref.write(examples, tmp_path / "out.conllu")
        again = featcoref.read(tmp_path / "out.conllu")
        assert [len(e.document.words) for e in again if e.document.words] == [
            len(e.document.words) for e in examples if e.document.words
        ]
