"""Input past a limit is refused by name, and input at the limit is not."""

import gzip
import json
from pathlib import Path

import pytest

from featcoref import FeatcorefError
from featcoref.core import limits


def conll(*rows):
    return "\n".join(["#begin document", *rows, "#end document", ""])


def deep_phrases(depth):
    return conll(f"d 0 0 It PRP {'(NP' * depth}*{')' * depth} -")


def deep_dependencies(depth):
    return "".join(f"{i + 1}\tit\t_\t_\tPRP\t_\t{i}\tdep\t_\t_\n" for i in range(depth))


CASES = [
    ("TOKENS", "tokens", lambda n: conll(*["It -"] * n)),
    ("TOKENS", "tokens", lambda n: json.dumps({"sentences": [["It"]] * n})),
    ("SENTENCE", "tokens", lambda n: conll(*["It -"] * n)),
    ("CHAIN", "mentions", lambda n: conll(*["It (1)\n"] * n)),
    ("DEPTH", "levels", deep_phrases),
    ("DEPTH", "levels", deep_dependencies),
    ("HELD_LINES", "lines", lambda n: conll("It -", *[""] * (n - 3))),
    ("HELD_CHARACTERS", "characters", lambda n: conll("x" * (n - 30) + " -")),
    ("LINE", "characters", lambda n: conll("x" * (n - 3) + " -")),
]


@pytest.mark.parametrize(("name", "unit", "make"), CASES)
def test_a_limit_is_exact(name, unit, make, read_text, monkeypatch):
    monkeypatch.setattr(limits, name, 40)
    assert len(read_text(make(40))) == 1
    with pytest.raises(FeatcorefError, match=rf"input.txt:\d+: .* over the limit of 40 {unit}; "):
        read_text(make(41))


def test_the_limits_are_for_each_document_and_not_for_the_file(read_text, monkeypatch):
    monkeypatch.setattr(limits, "HELD_LINES", 5)
    monkeypatch.setattr(limits, "HELD_CHARACTERS", 50)
    assert len(read_text(conll("It -") * 20)) == 20


@pytest.mark.parametrize("make", [deep_phrases, deep_dependencies])
def test_the_deepest_tree_needs_no_recursion(make, run):
    Path("deep.txt").write_text(make(limits.DEPTH))
    run("resolve", "deep.txt", "-o", "out.jsonlines")
    assert json.loads(run("corpus", "info", "out.jsonlines", "--json").stdout)["layers"]["tags"]


@pytest.mark.parametrize(
    "command", [("resolve",), ("corpus", "info"), ("train", "--feats"), ("experiment", "table")]
)
def test_a_gzip_bomb_is_refused_by_every_reader(command, run):
    # In lines, since gzip reads ahead, and one long line might meet its own limit first.
    line = b'{"sentences": [["a"]], "clusters": []}' + b" " * 1_000_000 + b"\n"
    Path("bomb.gz").write_bytes(gzip.compress(line) * 10_000)
    assert "unzip it first" in run(*command, "bomb.gz", status=1).output
