"""Input that looks like something else is read rightly, or named. It is never taken silently."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from builders import spans_of

import featcoref
from featcoref import FeatcorefError

KITE = {"doc_key": "kite", "sentences": [["A", "red", "kite", "rose"], ["It", "fell"]]}
GOLD, WRONG = [[[0, 2], [4, 4]]], [[[1, 1], [5, 5]]]
RANKER = "--system", "ranker", "--set", "hash_bits=12"


def save(name, *records):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))
    return name


def conll(run, *arguments):
    return json.loads(run("score", *arguments, "--json").stdout)["conll"]


def test_a_key_is_clusters_and_a_response_is_predicted_clusters(run):
    both = save("both.jsonlines", KITE | {"clusters": GOLD, "predicted_clusters": WRONG})
    right = save("right.jsonlines", KITE | {"clusters": GOLD})
    assert [conll(run, both, both), conll(run, both, right), conll(run, right, both)] == [0, 100, 0]
    assert featcoref.score(featcoref.read(both), featcoref.read(both)).conll == 0
    assert "--gold" in run("convert", both, "predicted.conll", status=1).stderr
    run("convert", both, "predicted.conll", "--lose", "key")
    assert conll(run, right, "predicted.conll") == 0
    for name in ("gold.conll", "gold.jsonlines"):
        run("convert", both, name, "--gold")
        assert conll(run, right, name) == 100
    only = save("only.jsonlines", KITE | {"predicted_clusters": WRONG})
    assert "it is no key" in run("score", only, only, status=1).stderr
    assert conll(run, f"{only},layer=predicted_clusters", only) == 100


def test_training_learns_the_gold_beside_predictions(run, sample_train):
    featcoref.write(sample_train[:4], "gold.jsonlines")
    lines = Path("gold.jsonlines").read_bytes().splitlines()
    save("both.jsonlines", *(json.loads(line) | {"predicted_clusters": WRONG} for line in lines))
    scores = [
        run("train", "--train", name, "--dev", name, "--allow-overlap", *RANKER, "--json").stdout
        for name in ("gold.jsonlines", "both.jsonlines")
    ]
    assert scores[0] == scores[1]
    gold, both = (
        featcoref.train(featcoref.read(name), system="ranker").manifest["training_data"]
        for name in ("gold.jsonlines", "both.jsonlines")
    )
    assert gold == both


def test_starred_brackets_are_chains(read_text):
    rows = "#begin document\nA\t(4*\nkite\t4*)\nrose\t*\n\nIt\t{}\n#end document\n"
    assert spans_of(*read_text(rows.format("(4*)"))) == [[(0, 2), (3, 4)]]
    with pytest.raises(FeatcorefError, match=r":6: .*\(e4\*\)"):
        read_text(rows.format("(e4*)"))


@pytest.mark.parametrize(
    ("content", "notation"),
    [
        (json.dumps(KITE | {"coref_chains": [[[0, 0, 3], [1, 0, 1]]]}), '"coref_chains"'),
        ("1\tIt\tit\tPRON\tPRP\t_\t0\troot\t_\tClusterId=c7|MentionSpan=1\n", "ClusterId="),
    ],
)
def test_chains_in_another_notation_are_named(content, notation, run):
    Path("in").write_text(content)
    for command in ("convert in out.conll", "score in in", "train --train in", "corpus info in"):
        assert notation in run(*command.split(), status=1).output
    assert notation in run("resolve", "in").stderr


RECORDS = [{"id": 1, "text": "A kite rose. It fell."}] * 3


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("-", json.dumps(RECORDS), 3),
        ("a.json", "[\n" + ",\n".join(map(json.dumps, RECORDS)) + "\n]", 3),
        ("a.json", json.dumps(RECORDS[0], indent=2), 1),
        ("a.txt", json.dumps([RECORDS[0]["text"]] * 2), 2),
        ("a.CSV", "id,text\n1,A kite rose. It fell.\n", 1),
    ],
    ids=range(5),
)
def test_records_are_never_taken_for_prose(name, content, texts, run):
    Path(name).write_text(content)
    found = map(json.loads, run("resolve", name, stdin=content).stdout.splitlines())
    assert [[p["start"] for p in record["clusters"][0]] for record in found] == [[0, 13]] * texts


def test_a_record_with_no_text_has_its_fields_listed(run):
    message = run("resolve", "-", stdin='{"body": "A kite rose."}\n', status=1).stderr
    assert "its fields are 'body'" in message
    assert "--text-field" in message


@pytest.mark.parametrize(("who", "what"), [("Speaker", "Text"), ("role", "content")])
def test_speakers_under_other_names(who, what, shipped):
    turns = [("A", "I saw Tom."), ("B", "I know him.")]
    usual, other = (
        shipped({"turns": [{speaker: name, text: said} for name, said in turns]})
        for speaker, text in (("speaker", "text"), (who, what))
    )
    assert other.document == usual.document
    assert set(other.document.speakers) == {"A", "B"}


def test_a_turns_unknown_key_is_named(shipped):
    with pytest.raises(FeatcorefError, match="'who', and no speaker"):
        shipped({"turns": [{"who": "A", "text": "I saw Tom."}]})
    with pytest.raises(FeatcorefError, match="'said'"):
        shipped({"turns": [{"speaker": "A", "said": "I saw Tom."}]})


@pytest.mark.parametrize(
    "first",
    [
        "1 By the end of the 1906 season Bram left.",
        "# Global.economy notes",
        "# Newdoc ideas",
        "# Begin document review",
        '["Draft"] of a letter',
    ],
)
def test_prose_that_resembles_a_corpus_is_prose(first, run):
    Path("a.txt").write_text(f"{first}\n\nOdile waved. She left.")
    assert "Odile left" in run("resolve", "a.txt", "--to", "text").stdout


@pytest.mark.parametrize("key", ["(kite); part 000", None])
def test_a_header_as_an_id_or_none(key, run):
    run("convert", save("kite.jsonlines", KITE | {"clusters": GOLD}), "kite.conll")
    other = save("other.jsonlines", KITE | {"doc_key": key, "clusters": GOLD})
    assert conll(run, "kite.conll", other) == 100
    assert next(featcoref.read(other)).document.id == ("kite" if key else "other")


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("a.conll", "#begin document\nA {}\nb {}\n#end document\n"),
        (
            "a.conllu",
            "1\tA\t_\t_\t_\t_\t_\t_\t_\tEntity={}\n2\tb\t_\t_\t_\t_\t_\t_\t_\tEntity={}\n\n",
        ),
    ],
)
def test_a_copy_that_is_dropped_is_not_written(name, rows, run):
    bar = "|" if name == "a.conll" else ""
    Path(name).write_text(rows.format(bar.join(["(7", "(8", "(7)", "(7)"]), f"8){bar}7)"))
    assert run("convert", name, f"out-{name}").stderr.count("marked twice") == 1
    assert Path(f"out-{name}").read_text() == rows.format(f"(7{bar}(7)", "7)")


def test_nor_is_it_in_jsonlines(run):
    run("convert", save("a.jsonlines", KITE | {"clusters": [*GOLD, [[4, 4]]]}), "b.jsonlines")
    assert json.loads(Path("b.jsonlines").read_text())["clusters"] == GOLD


def test_repeated_documents_are_refused_and_a_pattern_chooses(run, sample_train):
    for number, example in enumerate(sample_train[:3]):
        for kind in ("gold", "auto"):
            featcoref.write([example], f"onto/nw/{number}/x.v4_{kind}_conll")
    message = run("train", "--train", "onto", *RANKER, status=1).stderr
    assert "'FOLDER/**/*.v4_gold_conll'" in message
    run("train", "--train", "onto/**/*.v4_gold_conll", *RANKER, "--out", "model")
    assert featcoref.load("model").manifest["training_data"]["documents"] == 3


def test_documents_without_chains_are_named_and_can_be_left_out(run, sample_train):
    blank = [replace(example, clusters=()) for example in sample_train[2:6]]
    featcoref.write([*sample_train[:2], *blank], "t.conll")
    assert "4 of 6" in run("train", "--train", "t.conll", *RANKER, status=1).stderr
    run("train", "--train", "t.conll,chainless=keep", *RANKER)
    result = run("train", "--train", "t.conll,chainless=skip", *RANKER, "--out", "model")
    assert "warning" not in result.stderr
    assert featcoref.load("model").manifest["training_data"]["documents"] == 2


def test_dev_documents_that_are_trained_on_are_refused(run, sample_train):
    featcoref.write(sample_train[:3], "train.conll")
    featcoref.write(sample_train[2:4], "dev.conll")
    command = "train", "--train", "train.conll", "--dev", "dev.conll", *RANKER, "--json"
    assert "1 of 2 dev documents are also" in run(*command, status=1).stderr
    assert json.loads(run(*command, "--allow-overlap").stdout)["also_trained_on"] == {"dev": 1}


@pytest.mark.parametrize(
    "tags",
    ["NE VVFIN ART NN KON PPER VVFIN PPER ADV", "PROPN VERB DET NOUN CCONJ PRON VERB PRON ADV"],
)
def test_another_language_is_never_silently_english(tags, run):
    words = "Lena kaufte einen Drachen und sie verlor ihn sofort".split()
    layers = {"pos": [tags.split()], "heads": [[2, 0, 4, 2, 7, 7, 2, 7, 7]]}
    layers["deprels"] = ["nsubj root det obj cc nsubj conj obj advmod".split()]
    save("de.jsonlines", {"sentences": [words], "clusters": [[[0, 0], [5, 5]]], **layers})
    command = "train", "--train", "de.jsonlines", *RANKER
    assert "not in the language en" in run(*command, status=2).stderr
    run(*command, "--any-language")


def test_english_is_not_taken_for_another_language(run):
    assert "language" not in run("train", *RANKER).stderr
    assert "language" not in run("resolve", "sample:dev").stderr


@pytest.mark.parametrize(
    "text", ["Zoë left.", "It’s", "“Fees” – €5, £4… ±3° © 2020", "é = f(x) || {a: [1]}; // ## ==>"]
)
def test_windows_prose_is_read_only_when_its_encoding_is_named(text, run):
    Path("a.txt").write_bytes(text.encode("cp1252"))
    command = "resolve", "a.txt", "--to", "text"
    assert "a.txt:1: byte" in run(*command, status=1).stderr
    assert run(*command, "--encoding", "cp1252").stdout == text + "\n"


@pytest.mark.parametrize(
    "data",
    [
        "Мария починила ворота. Она была рада.".encode("cp1251"),
        "Η Μαρία έφυγε νωρίς.".encode("cp1253"),
        "林曉梅修好了鐘。她很高興。".encode("big5"),
        "彼女は門を直した。".encode("shift_jis"),
        "Zoë’s café closed. ".encode() + b"The rest is plain. " * 50 + b"Jos\xe9 left.",
        "Odile waved. She left.".encode("utf-16-le"),
    ],
    ids=range(6),
)
def test_other_encodings_are_refused(data, run):
    Path("a.txt").write_bytes(data)
    assert "UTF-8" in run("resolve", "a.txt", status=1).stderr
