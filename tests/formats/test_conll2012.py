import gzip
from dataclasses import replace

import pytest
from builders import clusters, spans_of

import featcoref
from featcoref.core.document import Document, NamedEntity
from featcoref.core.errors import InputError

WORDS = ["The", "old", "ferry", "sank", ".", "It", "rusted"]
CHAINS = ["(1", "-", "1)", "-", "-", "(1)", "-"]

ONTONOTES = """#begin document (bc/show/00/show_0001); part 000
bc/show/00/show_0001  0  0  Odile    NNP  (TOP(S(NP*  -     -   -  Ann_Lee  (PERSON*  (ARG0*  (3
bc/show/00/show_0001  0  1  Varenne  NNP           *) -     -   -  Ann_Lee        *)      *)  3)
bc/show/00/show_0001  0  2  won      VBD        (VP*  win   01  1  Ann_Lee         *    (V*)   -
bc/show/00/show_0001  0  3  #        #          (NP*  -     -   -  Ann_Lee         *  (ARG1*   -
bc/show/00/show_0001  0  4  1        CD          *))  -     -   -  Ann_Lee   (MONEY)      *)   -
bc/show/00/show_0001  0  5  /.       .           *))  -     -   -  Ann_Lee         *       *   -

bc/show/00/show_0001  0  0  -LRB-    XX        (TOP*  -     -   -  -               *   -
bc/show/00/show_0001  0  1  her      XX            *) -     -   -  -               *  (3)

#end document
#begin document (bc/show/00/show_0001); part 001
bc/show/00/show_0001  1  0  Yes      UH  (TOP(INTJ*)) -     -   -  -               *   -

#end document
""".replace("*) -", "*)  -")


def conll(
    columns=5, separator="\t", blank="-", title="#begin document (d); part 000", chains=CHAINS
):
    lines = [title]
    for i, (word, chain) in enumerate(zip(WORDS, chains, strict=True)):
        start = [str(i), word] if columns == 3 else ["d", "0", str(i), word]
        padding = ["_"] * (columns - len(start) - 1)
        lines.append(separator.join([*start, *padding, blank if chain == "-" else chain]))
    return "\n".join([*lines, "", "#end document", ""])


SAVED_WAYS = {
    **{f"{n} columns": conll(n) for n in (3, 5, 12, 15)},
    **{f"{n} columns, empty last": conll(n, blank="") for n in (3, 5, 12)},
    "spaces": conll(12, "   "),
    "spaces, empty last": conll(5, " ", ""),
    "underscores": conll(blank="_"),
    "crlf": conll().replace("\n", "\r\n"),
    "bom": conll().encode("utf-8-sig"),
    "utf-16": conll().encode("utf-16"),
    "gzip": gzip.compress(conll().encode()),
    "trailing blank lines": conll() + "\n\n\n",
    "no final newline": conll().rstrip(),
    "spaced title": conll(title="# begin document (d); part 000"),
    "no name": conll(title="# begin document "),
}


@pytest.mark.parametrize("way", SAVED_WAYS)
def test_every_way_of_saving_reads_alike_and_can_be_written_back(way, read_text, tmp_path):
    (example,) = read_text(SAVED_WAYS[way])
    assert list(example.document.words) == WORDS
    assert spans_of(example) == [[(0, 3), (5, 6)]]
    assert example.document.tags is example.document.trees is None
    changed = replace(example, clusters=clusters([(1, 2), (3, 5)]))
    featcoref.write([changed], tmp_path / "out.conll")
    (again,) = featcoref.read(tmp_path / "out.conll")
    assert (again.document.words, again.clusters) == (example.document.words, changed.clusters)


@pytest.mark.parametrize("filler", ["-", "_", "*", "na"])
def test_a_filled_column_is_an_absent_layer(filler, read_text):
    (example,) = read_text(conll(12).replace("_", filler))
    assert example.document == Document("d", tuple(WORDS), (0,))


def test_a_row_with_an_empty_word_keeps_its_chains(read_text):
    (example,) = read_text(conll(3).replace("It", ""))
    assert spans_of(example) == [[(0, 3), (5, 6)]]


def test_ontonotes_is_read_whole(read_text):
    first, second = (example.document for example in read_text(ONTONOTES))
    assert (first.id, second.id) == ("bc/show/00/show_0001", "bc/show/00/show_0001_1")
    assert first.name == second.name
    assert first.genre == "bc"
    assert first.words == ("Odile", "Varenne", "won", "#", "1", "/.", "-LRB-", "her")
    assert first.sentence_starts == (0, 6)
    assert first.entities == (NamedEntity(0, 2, "PERSON"), NamedEntity(4, 5, "MONEY"))
    assert first.speakers == ("Ann_Lee",) * 6 + ("", "")
    assert first.trees.labels[:4] == ("TOP", "S", "NP", "NNP")


def test_writing_back_changes_only_the_last_column(read_text, tmp_path):
    examples = [replace(example, clusters=()) for example in read_text(ONTONOTES)]
    featcoref.write(examples, tmp_path / "out.conll")
    written = (tmp_path / "out.conll").read_text().split("\n")
    for before, after in zip(ONTONOTES.split("\n"), written, strict=True):
        is_row = before.startswith("bc")
        assert after == (before.rpartition(" ")[0] + " -" if is_row else before)


@pytest.mark.parametrize("suffix", ["conllu", "jsonlines"])
def test_ontonotes_layers_survive_other_formats(suffix, read_text, tmp_path):
    examples = read_text(ONTONOTES)
    featcoref.write(examples, tmp_path / f"a.{suffix}")
    featcoref.write(featcoref.read(tmp_path / f"a.{suffix}"), tmp_path / "b.conll")
    assert list(featcoref.read(tmp_path / "b.conll")) == examples


def test_a_folder_is_searched_and_skeletons_beside_their_files_are_skipped(tmp_path):
    folder = tmp_path / "data" / "bc" / "00"
    folder.mkdir(parents=True)
    (folder / "show.v4_gold_conll").write_text(ONTONOTES)
    (folder / "show.v4_gold_skel").write_text(conll().replace("ferry", "[WORD]"))
    (folder / "README").write_text("Not a corpus")
    assert len(list(featcoref.read(tmp_path / "data"))) == 2


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (conll(chains=["(1)", "-", "1)", *"----"]), 4, "entity 1 is closed here but was never"),
        (conll(chains=["-", "(2", *"-----"]), 3, "entity 2 is opened here but never closed"),
        (conll(chains=["(e1)", *"------"]), 2, "last column is coreference"),
        (conll().replace("#end document", ""), 1, "no '#end document'"),
        (conll().replace("d\t0\t3\tsank\t-", "d\t0"), 5, "only 2 columns"),
        ("#begin document\nd 0 0 [WORD] -\n#end document", 2, "words are missing"),
        (ONTONOTES.replace("(VP*", "(VP(VP*"), 7, "lacks 1"),
        (ONTONOTES.replace("(MONEY)", "(MONEY*"), 6, "never closed"),
        (conll().replace("old", "café").encode("cp1252"), 3, "encoding=cp1252"),
        ("Just some prose.", 1, "not CoNLL-2012"),
    ],
)
def test_a_fault_is_named_with_its_line(text, line, words, read_text):
    with pytest.raises(InputError, match=words) as caught:
        read_text(text)
    assert caught.value.line == line


def test_a_repeated_span_stays_in_the_entity_that_occurs_first(read_text, caplog):
    (example,) = read_text(conll(chains=["(7)", "-", "(2)|(7)", "(2)", "(2)|(2)", "-", "-"]))
    assert spans_of(example) == [[(0, 1), (2, 3)], [(3, 4), (4, 5)]]
    assert "the spans 'ferry', " in caplog.text
    assert featcoref.score([example], [example]).conll == 100


def test_a_misnamed_file_is_read_as_what_it_is(read_text, caplog):
    assert len(read_text(conll(), "wrong.conllu")) == 1
    assert "read as CoNLL-2012" in caplog.text
