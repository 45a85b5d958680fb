import gzip
import json
from itertools import count, islice
from pathlib import Path

import pytest
from builders import wait_for

import featcoref
from featcoref.pipeline.model import Model
from featcoref.workers import workers

SENTENCES = "Odile repaired the gate. She was pleased. Bram thanked her for it. "


def collection(documents):
    """Of 300, 5 and 40 words in turn."""
    texts = [SENTENCES * 25, "Odile waved and she left", SENTENCES * 3]
    lines = (json.dumps({"id": f"d{i}", "text": texts[i % 3]}) + "\n" for i in range(documents))
    Path("in.jsonl").write_text("".join(lines))


def records(text):
    return list(map(json.loads, text.splitlines()))


def test_one_worker_four_and_a_cluster_write_the_same_bytes(run, cluster):
    address, start_worker = cluster
    start_worker()
    collection(130)
    alone = run("resolve", "in.jsonl").stdout
    assert [record["id"] for record in records(alone)] == [f"d{i}" for i in range(130)]
    assert run("resolve", "in.jsonl", "--jobs", 4).stdout == alone
    assert run("resolve", "in.jsonl", "--scheduler", address).stdout == alone


def test_workers_read_only_a_little_ahead():
    numbers = count()
    with workers(2, jobs=2, processes=True) as pool:
        assert list(islice(pool.map(pow, numbers), 5)) == [1, 2, 4, 8, 16]
    assert next(numbers) < 20


@pytest.mark.parametrize(("name", "model"), [("out.json", "en-neural"), ("out.conllu.gz", "en")])
def test_a_killed_run_resumes_to_the_same_bytes(name, model, run, spawn):
    collection(190)
    resolve = "resolve", "in.jsonl", "--model", model, "-o"
    run(*resolve, f"whole-{name}")
    process = spawn("featcoref", *resolve, name)
    wait_for(Path(f"{name}.progress").exists)
    process.kill()
    process.wait()
    with Path(f"{name}.partial").open("ab") as partial:
        partial.write(b"half a rec")
    assert not Path(name).exists()
    assert "--resume" in run(*resolve, name, status=2).stderr
    other = run(*resolve, name, "--resume", "--min-confidence", 0.5, status=1)
    assert "other documents, options" in other.stderr
    assert "Resuming after" in run(*resolve, name, "--resume").stderr
    assert Path(name).read_bytes() == Path(f"whole-{name}").read_bytes()
    assert list(Path().glob(f"{name}.*")) == []


def test_a_bad_document_gets_a_record_and_the_run_goes_on(run, monkeypatch):
    good = json.dumps({"id": "good", "text": SENTENCES}).encode()
    bad = [b'{"id": "cut", "te', b'{"id": 7, "body": "x"}', b'{"text": "caf\xe9"}', b"[1]"]
    bad += [
        json.dumps({"id": "long", "text": "a " * 2_500_001}).encode(),
        b'{"id": "bug", "text": "x"}',
    ]
    Path("in.jsonl").write_bytes(b"\n".join([bad[0], good, *bad[1:], good]))
    real = Model.results

    def faulty(model, raws, *rest):
        return 1 / 0 if any(raw.id == "bug" for raw in raws) else real(model, raws, *rest)

    monkeypatch.setattr(Model, "results", faulty)
    result = run("resolve", "in.jsonl", status=1)
    found = records(result.stdout)
    places = [record.get("error", "").partition(" ")[0] for record in found]
    assert places == [f"in.jsonl:{line}:" if line not in (2, 8) else "" for line in range(1, 9)]
    assert [found[i]["id"] for i in (2, 5, 6)] == [7, "long", "bug"]
    assert found[1] == found[7]
    assert "6 of 8 documents" in result.stderr


def test_a_bad_corpus_document_is_passed_over_and_a_wholly_bad_file_replaces_nothing(
    run, sample_dev
):
    featcoref.write(sample_dev[:2], "good.conll")
    Path("bad.conll").write_text("#begin document\n0 a (2\n#end document\n")
    Path("mixed.conll").write_text(
        Path("bad.conll").read_text() + Path("good.conll").read_text("utf-8"), "utf-8"
    )
    assert "mixed.conll:2:" in run("resolve", "mixed.conll", "-o", "out.conll", status=1).stderr
    run("resolve", "bad.conll", "-o", "out.conll", status=1)
    assert Path("out.conll").read_bytes() == run("resolve", "good.conll").stdout_bytes


def test_a_folder_is_read_in_order_whatever_it_holds(run, sample_dev):
    Path("texts/b").mkdir(parents=True)
    Path("texts/a.txt").write_text("{Odile} waved.\n# She left.")
    Path("texts/b/c.jsonl.gz").write_bytes(gzip.compress(b'{"text": "Hi"}\n{"text": "Ho"}\n'))
    Path("texts/b/photo.png").write_bytes(b"\x89PNG\0")
    Path("texts/binary.txt").write_bytes(b"\0\1")
    featcoref.write(sample_dev[:1], "texts/d.conllu")
    result = run("resolve", "texts", "--to", "json", status=1)
    names = [Path(record["id"]).name for record in records(result.stdout)]
    assert names == ["a.txt", "c.jsonl.gz:1", "c.jsonl.gz:2", "binary.txt", "match"]
    assert "photo.png" in result.stderr


def test_raw_text_can_be_written_as_a_corpus_or_rewritten(run):
    Path("a.txt").write_text("Odile waved. She left.\n")
    run("resolve", "a.txt", "a.txt", "-o", "out.conllu")
    assert [len(example.clusters) for example in featcoref.read("out.conllu")] == [1, 1]
    assert "(e2" in Path("out.conllu").read_text()
    assert run("resolve", "a.txt", "--to", "text").stdout == "Odile waved. Odile left.\n"
    edit = {"start": 13, "end": 16, "text": "Odile", "new_start": 13, "cluster": 0}
    (found,) = json.loads(run("resolve", "a.txt", "--rewrite").stdout)["edits"]
    assert (found.pop("confidence") >= 0.85, found) == (True, edit)
    (record,) = records(run("resolve", "a.txt", "--rewrite", "--edit-confidence", 1).stdout)
    assert (record["edits"], [one["text"] for one in record["unresolved"]]) == ([], ["She"])
    assert "add --rewrite" in run("resolve", "a.txt", "--sparing", status=2).stderr


def test_an_output_is_never_its_own_input(run):
    Path("texts").mkdir()
    Path("texts/a.txt").write_text("Odile waved. She left.\n")
    for _ in range(2):
        run("resolve", "texts", "-o", "texts/out.txt")
    assert Path("texts/out.txt").read_text() == "Odile waved. Odile left.\n"
    assert "own input" in run("resolve", "texts/a.txt", "-o", "texts/a.txt", status=2).stderr


def test_a_bad_folder_is_one_failure_and_links_are_followed(run):
    for name in ("empty", "texts", "elsewhere"):
        Path(name).mkdir()
    Path("elsewhere/a.txt").write_text("1 thing I said to Odile was that she left")
    for link, target in {"in": "../elsewhere", "loop": ".", "lost.txt": "nowhere"}.items():
        Path("texts", link).symlink_to(target)
    found = records(run("resolve", "empty", "texts", status=1).stdout)
    names = [(Path(record["id"]).name, "error" in record) for record in found]
    assert names == [("empty", True), ("a.txt", False), ("lost.txt", True)]


def test_json_lines_as_exports_and_cuts_leave_them(run):
    lines = ['xt": "cut"}', '{"id": null, "text": "Hi", "sentences": 3}']
    lines += ['{"id": 3, "text": null, "turns": [{"text": "Hi"}]}']
    found = records(run("resolve", "-", stdin="\n".join(lines), status=1).stdout)
    assert [(r["id"], "error" in r) for r in found] == [("-:1", True), ("-:2", False), (3, False)]
