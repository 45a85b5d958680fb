"""What goes wrong around a command: the disk, the keyboard, the pipe and the locale."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from builders import wait_for

import featcoref

COMMAND = [sys.executable, "-m", "featcoref"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


@posix
@pytest.mark.parametrize(
    "arguments",
    [
        ("convert", "sample:train", "kept.conll"),
        ("resolve", "sample:train", "-o", "kept.conll"),
        ("train", "--train", "sample:dev", "--system", "ranker", "--out", "model"),
    ],
)
def test_a_full_disk_is_named_and_harms_nothing(arguments, run):
    Path("kept.conll").write_text("years of work")
    # Under the limit, Python 3.11 would cache cut-off bytecode, and break the installed packages.
    small_disk = ["sh", "-c", 'ulimit -f 8 && PYTHONDONTWRITEBYTECODE=1 exec "$@"', "sh"]
    run(*[argument.replace("kept", "warm").replace("model", "warm") for argument in arguments])
    before = set(Path().iterdir())
    done = subprocess.run([*small_disk, *COMMAND, *arguments], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert arguments[-1] in done.stderr
    assert Path("kept.conll").read_text() == "years of work"
    assert set(Path().iterdir()) == before


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_standard_output_gets_one_line():
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([*COMMAND, "corpus", "list"], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)
    assert b"No space left" in done.stderr


def test_a_closed_pipe_ends_the_command_quietly():
    call = [*COMMAND, "convert", "sample:train", "-", "--to", "conllu"]
    with subprocess.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 1)


@posix
def test_ctrl_c_keeps_the_old_file_and_leaves_no_other(run, sample_train):
    featcoref.write(sample_train, "kept.conll")  # more than a file's buffer holds
    old = Path("kept.conll").read_bytes()
    # A shell starts background jobs deaf to the signal, and Python would leave it so.
    code = "import signal, featcoref.cli; signal.signal(2, signal.default_int_handler);"
    call = [sys.executable, "-c", code + "featcoref.cli.main()", "convert", "-", "kept.conll"]
    with subprocess.Popen(call, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(old)
        process.stdin.flush()
        wait_for(lambda: any(path.stat().st_size for path in Path().glob(".kept*")))
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
        assert process.stderr.read().strip().startswith(b"Interrupted")
    assert [(path.name, path.read_bytes()) for path in Path().iterdir()] == [("kept.conll", old)]


def test_nothing_assumes_a_utf8_locale(run):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    strict = [sys.executable, "-X", "warn_default_encoding", "-W", "always::EncodingWarning"]
    for arguments in (
        ["train", "--corpus", "sample-zh", "--system", "ranker", "--out", "model"],
        ["resolve", "sample-zh:dev", "--model", "model", "--to", "json"],
    ):
        call = [*strict, "-m", "featcoref", *arguments]
        done = subprocess.run(call, env=os.environ | ascii_only, capture_output=True)
        assert done.returncode == 0, done.stderr
        assert str(Path(featcoref.__file__).parent).encode() not in done.stderr
    assert "她".encode() in done.stdout
