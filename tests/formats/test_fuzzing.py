"""Whatever a file holds, reading it gives documents that we can write, or else a message."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import featcoref
from featcoref import FeatcorefError
from featcoref.classical.templates import sets
from featcoref.experiments import spec
from featcoref.formats.losses import KINDS

FORMATS = ("conll", "conllu", "jsonlines")
CONLL = """#begin document (nw/d); part 001
nw/d 1 0 Odile NNP (TOP(S(NP* - - - Ann (PERSON* (1
nw/d 1 1 Roe NNP *) - - - Ann *) 1)
nw/d 1 2 hurt VBD (VP* hurt - - Ann * -
nw/d 1 3 herself PRP (NP*)))) - - - Ann * (1)|(2)

#end document
"""
CONLLU = """# newdoc id = d
# global.Entity = eid-etype-head-other
# meta::part = 1
# constituency = (S (NP (NN a) (NN b)) (VB c))
1-2\tab\t_\t_\t_\t_\t_\t_\t_\t_
1\ta\ta\tX\tNN\t_\t2\tdep\t_\tEntity=(e1[1/2]--1)(e2--2|NER=B-ORG
1.1\t_\t_\t_\t_\t_\t_\t_\t_\tEntity=(e1--1)
2\tb\tb\tX\tNN\t_\t3\tdep\t_\tEntity=e2)
3\tc\tc\tX\tVB\t_\t0\troot\t_\tEntity=(e1[2/2]--1)

"""
JSONLINES = json.dumps(
    {
        "doc_key": "d",
        "part": 1,
        "sentences": [["a", "b"]],
        "pos": [["NN", "VB"]],
        "speakers": [["A", "B"]],
        "trees": ["(S (NP (NN a)) (VB b))"],
        "heads": [[2, 0]],
        "deprels": [["dep", "root"]],
        "ner": [[0, 0, "ORG"]],
        "clusters": [[[0, 0], [1, 1]]],
    }
)
TEMPLATES = """format = 1
include = ["bl-2012"]
anaphor = ["anaphor.{kind, length}"]
pair = ["match × {, anaphor.head-1.lower}", { template = "ps_path", min_count = 2 }]
"""
EXPERIMENT = """corpus = "sample"
[defaults]
seeds = [0, 1]
[[run]]
name = "a"
settings = { c = 1 }
[[run]]
name = "b"
against = "a"
"""
PIECES = [
    *"()[]{}|*#-_.,=/\"' \t\n\r012²٣\0\x85\u2028",
    "",
    "9" * 5000,
    "null",
    "[]",
    "\\ud800",
    "\\n",
]
fuzzed = settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])


@st.composite
def damaged(draw, text):
    for _ in range(draw(st.integers(1, 3))):
        at, size = draw(st.integers(0, len(text))), draw(st.sampled_from([0, 0, 1, 1, 2, 5, 30]))
        text = text[:at] + draw(st.sampled_from(PIECES)) + text[at + size :]
    return text


def check_corpus(text, folder):
    (folder / "in").write_bytes(text.encode())
    try:
        examples = list(featcoref.read(folder / "in"))
    except FeatcorefError as error:
        assert str(error).startswith(str(folder / "in"))
        return
    for name in FORMATS:
        featcoref.write(
            (replace(e, clusters=(*e.clusters,)) for e in examples), folder / "o", name, lose=KINDS
        )
        sizes = [len(example.document.words) for example in featcoref.read(folder / "o")]
        assert sum(sizes) == sum(len(example.document.words) for example in examples)


@pytest.mark.parametrize("text", [CONLL, CONLLU, JSONLINES], ids=FORMATS)
@fuzzed
@given(draws=st.data())
def test_a_damaged_corpus(text, draws, tmp_path):
    check_corpus(draws.draw(damaged(text)), tmp_path)


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (JSONLINES, '"ORG"', '"O(R*G)"'),
        (JSONLINES, '"d"', '"d\\n1 \\ud800"'),
        (JSONLINES, '"dep"', '"d\\tep"'),
        (JSONLINES, '"B"', '"B|Entity=(e9"'),
        (JSONLINES, "(NP", "(\\ud800NP"),
        (CONLLU, "(NP", "(*"),
        (CONLL, "Roe NNP", "Roe N\0NP"),
        (CONLL, "1 0 Odile", "1 0\r Odile"),
        (CONLL, "part 001", "part " + "9" * 5000),
        (CONLLU, "\t2\tdep", "\t" + "9" * 5000 + "\tdep"),
        (CONLLU, "(e2--2", "(e2--" + "9" * 5000),
    ],
    ids=lambda value: value[:12],
)
def test_awkward_values(text, old, new, tmp_path):
    check_corpus(text.replace(old, new), tmp_path)


@pytest.mark.parametrize(
    ("text", "read"),
    [(TEMPLATES, lambda path: sets.read(path, "en")), (EXPERIMENT, lambda p: spec.read(p).rows)],
    ids=["templates", "experiment"],
)
@fuzzed
@given(draws=st.data())
def test_a_damaged_settings_file(text, read, draws, tmp_path):
    Path(path := tmp_path / "in.toml").write_bytes(draws.draw(damaged(text)).encode())
    with suppress(FeatcorefError):
        assert read(path)
