"""Awkward input costs no more than any other, answers do not wait, and stopping stops."""

import json
import os
import signal
import subprocess
import sys
import tracemalloc
from contextlib import suppress
from pathlib import Path

import pytest
from builders import clusters, wait_for
from hypothesis import given
from hypothesis import strategies as st

import featcoref
from featcoref import Document, Example
from featcoref.evaluation import assignment
from featcoref.pipeline.result import Result

COMMAND = [sys.executable, "-m", "featcoref"]
linux = pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="needs /proc")


def test_thousands_of_chains_in_one_block_need_no_table_of_them_all():
    document = Document("d", ("it",) * 20_001, (0,))
    key, response = (
        [
            Example(
                document, clusters(*([(i, i + 1), (i + 1, i + 2)] for i in range(first, 20_000, 2)))
            )
        ]
        for first in (0, 1)
    )
    featcoref.score(key[:0], response[:0])
    tracemalloc.start()
    scores = featcoref.score(key, response)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert scores["ceafe"].f1 == pytest.approx(50)
    assert peak < 100e6  # the table alone would take 800 MB


@given(
    st.dictionaries(st.tuples(*[st.integers(0, 9)] * 2), st.sampled_from([0.1, 1 / 3, 0.5, 2])),
    st.sampled_from([0, 4]),
)
def test_sparse_assignment_is_as_good_as_dense(weights, cells):
    dense = assignment.best_assignment(weights)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(assignment, "_DENSE", cells)
        sparse = assignment.best_assignment(weights)
    assert len({row for row, _ in sparse}) == len({column for _, column in sparse}) == len(sparse)
    assert sum(map(weights.get, sparse)) == pytest.approx(sum(map(weights.get, dense)))


@pytest.mark.parametrize(
    "rule", ["=" * 79, "=" * 290, "*-" * 40, "─" * 60, "Title" + "." * 70 + "9"]
)
def test_a_ruled_line_is_one_token(rule, shipped):
    result = shipped(f"{rule}\n" * 20 + "Odile waved. She left.")
    assert len(result.document.words) <= 3 * 20 + 6
    assert [phrase.text for phrase in result.clusters[-1]] == ["Odile", "She"]


def test_spaces_in_a_title_do_not_backtrack(read_text):
    gap = " " * 100_000  # which a pattern of more than linear cost would never finish
    (example,) = read_text(f"#begin document (a{gap}b){gap};{gap}part 2{gap}\nIt -\n#end document")
    assert (example.document.name, example.document.part) == (f"a{gap}b", 2)


def test_explanations_are_printed_as_they_are_made(run, monkeypatch):
    printed, account = [], Result._account

    def watched(result, explanation):
        sys.stdout.flush()
        printed.append(sys.stdout.buffer.tell())
        return account(result, explanation)

    text = "Odile waved. " + "She left. " * 4
    command = "explain", "--text", text, "--model", "en", "--json"
    whole = run(*command).stdout
    monkeypatch.setattr(Result, "_account", watched)
    monkeypatch.setattr("featcoref.classical.resolver._EXPLAINED", 3)
    assert run(*command).stdout == whole
    assert len(set(printed)) == len(json.loads(whole)["explanations"]) == 4
    assert json.loads(run("explain", "--text", "Hello.", "--json").stdout) == {"explanations": []}


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_each_answer_comes_before_the_next_document(jobs, tmp_path):
    call, output = [*COMMAND, "resolve", "-", "--jobs", jobs], tmp_path / "out"
    with (
        output.open("wb") as sink,
        subprocess.Popen(call, stdin=subprocess.PIPE, stdout=sink) as process,
    ):
        for number in range(1, 4):
            process.stdin.write(json.dumps({"id": number, "text": "Bram waved."}).encode() + b"\n")
            process.stdin.flush()
            wait_for(lambda number=number: output.read_bytes().count(b"\n") == number)
    assert process.returncode == 0


def running_children(process):
    """Those that have begun to compute: a pool's helpers stay small."""
    found = []
    for listing in Path(f"/proc/{process.pid}/task").glob("*/children"):
        with suppress(OSError):
            children = listing.read_text().split()
            found += [pid for pid in children if "numba" in Path(f"/proc/{pid}/maps").read_text()]
    return found


def is_alive(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    return False


@linux
@pytest.mark.parametrize(("how", "jobs"), [("SIGKILL", 1), ("SIGINT", 2)])
def test_workers_end_with_their_parent(how, jobs, run):
    endless = '[[run]]\nname = "a"\nsystem = "ranker"\nseeds = [0, 1, 2]\n'
    endless += "settings = { epochs = 10000000 }\n"
    Path("experiment.toml").write_text(f'corpus = "sample"\n{endless}')
    # A shell starts background jobs deaf to Ctrl-C, and Python would leave it so.
    code = "import signal, featcoref.cli; signal.signal(2, signal.default_int_handler);"
    call = [sys.executable, "-c", code + "featcoref.cli.main()", "experiment", "run", "."]
    process, workers = subprocess.Popen([*call, "--jobs", str(jobs)]), []
    try:
        wait_for(lambda: len(running_children(process)) == jobs)
        workers = running_children(process)
        process.send_signal(getattr(signal, how))
        wait_for(lambda: process.poll() is not None and not any(map(is_alive, workers)))
    finally:
        process.kill()
        for pid in filter(is_alive, workers):
            os.kill(int(pid), signal.SIGKILL)
    assert process.wait() == (130 if how == "SIGINT" else -signal.SIGKILL)


def test_an_escape_sequence_in_a_name_stays_text(run):
    name = "a\x1b[2Jb"
    Path("in.conll").write_text(f"#begin document ({name})\nIt (1)|(2)\n#end document\n" * 2)
    Path("in.jsonl").write_text('{"text": 3}')
    commands = ("resolve", name), ("score", name, name), ("corpus", "info", "in.conll")
    if os.name == "posix":
        Path("in.jsonl").rename(f"{name}.jsonl")
        commands += (("resolve", f"{name}.jsonl"),)
    for command in commands:
        done = subprocess.run(
            [*COMMAND, *command], capture_output=True, env=os.environ | {"FORCE_COLOR": ""}
        )
        assert b"[2Jb" in done.stdout + done.stderr
        assert b"\x1b[2J" not in done.stdout + done.stderr
