"""Tables and JSON as people save them give what the same texts give as JSON Lines."""

import csv
import datetime
import gzip
import io
import json
import tracemalloc
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from featcoref import FeatcorefError
from featcoref.formats import records
from featcoref.formats.tables import Fields

TEXTS = ['Zoë said, "hello; again".\r\nShe left the café.', "", "Bram bakes. His oven is hot."]
ROWS = [{"Key": f"k{i}", "Body": text, "Topic": "a,b"} for i, text in enumerate(TEXTS)]
OPTIONS = ["--text-field", "body", "--id-field", "Key", "--keep-field", "Topic"]


def as_csv(delimiter=",", rows=ROWS):
    writer = csv.DictWriter(stream := io.StringIO(), rows[0], delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    return stream.getvalue()


def as_parquet(rows=ROWS):
    parquet.write_table(pa.Table.from_pylist(rows), stream := io.BytesIO())
    return stream.getvalue()


FILES = {
    "comma.csv": as_csv().encode(),
    "excel.csv": (as_csv() + ",,\r\n").encode("utf-8-sig"),
    "titled.csv": ("Reviews,,\r\n\r\n" + as_csv()).encode(),
    "european.csv": as_csv(";").encode(),
    "declared.CSV": ("sep=|\r\n" + as_csv("|")).encode(),
    "unicode.tsv": as_csv("\t").encode("utf-16"),
    "zipped.csv.gz": gzip.compress(as_csv().encode()),
    "rows.parquet": as_parquet(),
    "array.json": json.dumps(ROWS).encode(),
    "indented.json": json.dumps(ROWS, indent=2, ensure_ascii=False).encode("utf-8-sig"),
    "objects.json": "".join(json.dumps(row, indent=2) for row in ROWS).encode(),
    "lines.jsonl": "\n".join(map(json.dumps, ROWS)).encode(),
}


def found(result):
    return list(map(json.loads, result.stdout.splitlines()))


@pytest.mark.parametrize("name", FILES)
def test_each_kind_of_file_gives_the_same_records(name, run, default_model):
    Path("folder").mkdir()
    Path("folder", name).write_bytes(FILES[name])
    expected = [
        default_model({"id": row["Key"], "text": row["Body"]}).to_dict()
        | {"fields": {"Topic": "a,b"}}
        for row in ROWS
    ]
    assert found(run("resolve", f"folder/{name}", *OPTIONS)) == expected
    assert found(run("resolve", "folder", *OPTIONS)) == expected
    if not name.endswith(".parquet"):
        assert found(run("resolve", "-", *OPTIONS, stdin=FILES[name])) == expected


@pytest.mark.parametrize("name", sorted(FILES.keys() - {"titled.csv"}))
def test_a_missing_text_field_lists_the_choices(name, run):
    Path(name).write_bytes(FILES[name])
    message = run("resolve", name, "--text-field", "story", status=1).stderr
    assert "no field 'story'; give --text-field one of: 'Key', 'Body', 'Topic'" in message


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", 'id,text\n1,"Two\nlines"\n2,Well, no\n', "a.csv:4: 3 cells under 2 headings"),
        ("a.csv", 'id,text\n1,Fine\n2,"Never closed\n3,Lost\n', "a.csv:3: a stray or unclosed"),
        ("a.csv", "text,Text ,id\nx,y,1\n".replace("Text ", "text"), "two fields are called"),
        ("a.csv", "id,kind,body\n1,text,Hello\n", "a.csv:1: no field 'text'"),
        ("a.json", '[{"text": "Fine"}, {"text": ]', "after item 1"),
        ("a.json", '[{"text": "Fine"}, 7]', "a.json:2: this item is 7"),
        ("a.json", '[{"text": 7}]', "holds 7"),
        ("a.parquet", "PAR1", "not valid Parquet"),
    ],
)
def test_a_fault_is_named_with_its_place(name, content, message, run):
    Path(name).write_text(content)
    assert message in run("resolve", name, status=1).stderr


def test_kept_values_are_json_whatever_parquet_held(run):
    row = {"text": "Hi", "day": datetime.date(2020, 1, 2), "score": float("nan")}
    Path("a.parquet").write_bytes(as_parquet([row]))
    (record,) = found(run("resolve", "a.parquet", "--keep-field", "day", "--keep-field", "score"))
    assert (record["id"], record["fields"]) == ("a.parquet:1", {"day": "2020-01-02", "score": None})
    assert (
        "--to json" in run("resolve", "a.parquet", "--keep-field=day", "--to=text", status=2).stderr
    )


def test_a_folder_has_its_markdown_read_but_not_its_readme_or_other_tables(run):
    Path("in").mkdir()
    files = {"README.md": "Hi", "a.md": "# Bram\n", "sizes.csv": "a,b\n1,2\n", "b.json": '["Hi"]'}
    for name, content in files.items():
        Path("in", name).write_text(content)
    result = run("resolve", "in")
    assert [Path(record["id"]).name for record in found(result)] == ["a.md", "b.json:1"]
    assert "README.md, sizes.csv" in result.stderr


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(sorted(FILES)), st.integers(0, 2000), st.integers(0, 9), st.binary(max_size=3)
)
def test_a_damaged_file_never_raises(tmp_path, name, place, length, noise):
    place %= len(content := FILES[name])
    (path := tmp_path / name).write_bytes(content[:place] + noise + content[place + length :])
    for item in map(records.read, records.records(str(path), fields=Fields("Body", "Key"))):
        assert not isinstance(item, records.Failure) or name in item.message


def test_pipe_carries_a_context_and_keeps_the_place_of_what_is_no_text(shipped, caplog):
    items = [(TEXTS[2], "a"), (float("nan"), "b"), ({"text": "Hi"}, "c")]
    piped = list(shipped.pipe(items, as_tuples=True, on_error="skip"))
    texts = [(result.text, context) for result, context in piped]
    assert texts == [(TEXTS[2], "a"), ("", "b"), ("Hi", "c")]
    assert [bool(result.error) for result, _ in piped] == [False, True, False]
    assert "text 1 is a float" in piped[1][0].to_dict()["error"]
    assert "text 1 is a float" in caplog.text
    with pytest.raises(FeatcorefError, match="text 1 is a float"):
        list(shipped.pipe(items, as_tuples=True))


def test_parquet_holds_one_large_row_at_a_time(tmp_path):
    (path := tmp_path / "a.parquet").write_bytes(as_parquet([{"text": "x" * 100_000}] * 200))
    list(records.records(str(path)))  # which imports what it needs
    tracemalloc.start()
    count = sum(1 for _ in records.records(str(path)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (count, peak < 4_000_000) == (200, True)
