"""An output never replaces, feeds or mixes with what the user already has."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from builders import wait_for

import featcoref
from featcoref.batch.writers import WRITERS
from featcoref.cli import resolve

COMMAND = [sys.executable, "-m", "featcoref"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links and descriptors")


@pytest.fixture
def corpus(run, sample_dev):
    """A folder with two gold files, and their bytes."""
    featcoref.write(sample_dev[:1], "c/train.conll")
    featcoref.write(sample_dev[1:2], "c/dev.jsonlines")
    return {path: path.read_bytes() for path in Path("c").iterdir()}


def unchanged(files):
    return all(path.read_bytes() == content for path, content in files.items())


@pytest.mark.parametrize(
    "command",
    [
        "resolve c -o c/dev.jsonlines",
        "resolve . -o c/../c/dev.jsonlines",
        "resolve c/*lines -o c/dev.jsonlines",
        "convert c c/dev.jsonlines",
        "convert c/dev.jsonlines c/dev.jsonlines --to conll",
    ],
)
def test_a_gold_file_among_the_inputs_is_not_replaced(command, corpus, run):
    assert "own input" in run(*command.split(), status=2).stderr
    assert unchanged(corpus)


@posix
def test_nor_is_one_that_the_inputs_link_to(corpus, run):
    Path("links").mkdir()
    Path("links/dev.jsonlines").symlink_to("../c/dev.jsonlines")
    run("resolve", "links", "-o", "c/dev.jsonlines", status=2)
    assert unchanged(corpus)


def test_nor_is_the_file_behind_standard_input(corpus):
    with Path("c/dev.jsonlines").open("rb") as source:
        done = subprocess.run([*COMMAND, "resolve", "-", "-o", "c/dev.jsonlines"], stdin=source)
    assert done.returncode == 2
    assert unchanged(corpus)


def test_our_own_output_is_replaced_until_someone_edits_it(corpus, run):
    for _ in range(2):
        run("resolve", "c", "-o", "c/out.jsonlines")
    assert len(list(featcoref.read("c/out.jsonlines"))) == 2
    shutil.copy("c/dev.jsonlines", "c/out.jsonlines")
    assert "not an earlier output" in run("resolve", "c", "-o", "c/out.jsonlines", status=2).stderr


def test_convert_never_reads_its_output(corpus, run):
    for _ in range(3):
        run("convert", "c", "c/all.jsonlines")
        assert len(list(featcoref.read("c/all.jsonlines"))) == 2


def test_a_file_may_be_saved_again_in_its_own_format(corpus, run):
    run("convert", "c/train.conll", "c/train.conll")
    assert unchanged(corpus)


def test_a_second_run_is_refused_until_the_first_is_killed(corpus, run):
    arguments = "resolve", "-", "-o", "out.jsonlines", "--resume"
    document = Path("c/dev.jsonlines").read_bytes()
    with subprocess.Popen([*COMMAND, *arguments], stdin=subprocess.PIPE) as first:
        first.stdin.write(document)
        first.stdin.flush()
        wait_for(Path("out.jsonlines.partial").exists)
        assert "another run is writing" in run(*arguments, stdin=document, status=1).stderr
        assert Path("out.jsonlines.partial").exists()
        first.kill()
    run(*arguments, stdin=document)
    assert [path.name for path in Path().glob("*out*")] == ["out.jsonlines"]


@posix
@pytest.mark.parametrize(
    "command", ["convert c/train.conll /dev/stdout", "resolve c/train.conll -o /dev/fd/1"]
)
def test_a_redirected_log_is_appended_to(command, corpus):
    Path("log").write_text("earlier\n")
    with Path("log").open("ab") as log:
        subprocess.run([*COMMAND, *command.split(), "--to", "jsonlines"], stdout=log, check=True)
    earlier, record = Path("log").read_text("utf-8").splitlines()
    assert (earlier, "sentences" in json.loads(record)) == ("earlier", True)


@pytest.mark.parametrize("judged", [0, 2])
def test_partial_annotation_is_stored_or_its_loss_is_named(judged, sample_dev, tmp_path, caplog):
    example = sample_dev[0]
    partial = replace(example, judged=frozenset(example.clusters[0][:judged]))
    for written in (partial, replace(partial, source=None)):
        featcoref.write([written], tmp_path / "partial.jsonlines")
        assert list(featcoref.read(tmp_path / "partial.jsonlines")) == [partial]
    assert not caplog.text
    for suffix in ("conll", "conllu"):
        with pytest.raises(featcoref.FeatcorefError, match="read back as complete"):
            featcoref.write([partial], tmp_path / f"partial.{suffix}")
        featcoref.write([partial], tmp_path / f"partial.{suffix}", lose=["judged"])


def test_predictions_are_not_marked_as_partial(run, sample_dev):
    featcoref.write([replace(sample_dev[0], judged=frozenset())], "partial.jsonlines")
    assert "judged" not in json.loads(run("resolve", "partial.jsonlines").stdout)


def test_json_never_goes_into_a_web_page(corpus, run):
    assert "not html" in run("resolve", "c", "--rewrite", "-o", "page.html", status=2).stderr
    assert not Path("page.html").exists()


def test_every_writer_can_be_asked_for():
    (option,) = (option for option in resolve.command.params if option.name == "to")
    assert sorted(option.type.choices) == sorted(WRITERS)


@pytest.mark.parametrize("command", ["resolve missing -o c", "convert missing c --to conll"])
def test_a_folder_as_output_is_named_before_any_work(command, corpus, run):
    assert "c is a folder" in run(*command.split(), status=2).stderr


@posix
def test_a_loop_of_links_is_one_failure(corpus, run):
    Path("c/loop.txt").symlink_to("loop.txt")
    assert "1 of 3 documents" in run("resolve", "c", "-o", "out.json", status=1).stderr
    for command in ("resolve c/train.conll -o", "convert c/train.conll --to conll", "train --out"):
        assert "form a loop" in run(*command.split(), "c/loop.txt", status=1).stderr


def test_a_private_file_stays_private_when_it_is_replaced(sample_dev, tmp_path):
    (path := tmp_path / "out.conll").touch(0o600)
    featcoref.write(sample_dev[:1], path)
    assert (path.stat().st_mode & 0o777, path.stat().st_size > 0) == (0o600, True)
