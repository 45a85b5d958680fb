"""Small documents for tests."""

import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import strategies as st

from featcoref.annotate.syntax import with_syntax
from featcoref.classical.mentions.candidates import CandidateSettings
from featcoref.classical.mentions.extraction import extract
from featcoref.classical.mentions.pairs import candidate_pairs
from featcoref.classical.mentions.tokens import Tokens
from featcoref.core.coreference import Example, Mention, in_text_order
from featcoref.core.document import Document
from featcoref.languages import get_language
from featcoref.syntax.trees import TreeBuilder, leaves

ENGLISH = get_language("en")
SYSTEMS = {  # the classical ones, with settings that train quickly
    "stacked": {"stacking_folds": 3},
    "stacked-2012": {"stacking_folds": 3},
    "ranker": {},
    "boosted": {"tuning_folds": 2},
}
# A point under what each scores on sample:dev, which has only nine documents.
FLOORS = {"stacked": 72.5, "stacked-2012": 60, "ranker": 78.5, "boosted": 81.5}
# Neural settings that fit a few documents in a hundred steps, even around a random encoder.
QUICK = {
    "token_size": 64,
    "span_size": 64,
    "node_size": 32,
    "dropout": 0,
    "token_dropout": 0,
    "rate": 0.005,
}
FITTING = QUICK | {"epochs": 100, "hidden_size": 128, "rate": 0.003, "widest_span": 16}
ODILE = "(S (NP (NNP Odile) (NNP Varenne)) (VP (MD will) (VP (VB introduce) (NP (PRP herself)))))"


def parsed(*trees, **layers):
    builder, words, starts = TreeBuilder(), [], []
    for tree in trees:
        starts.append(len(words))
        builder.add_brackets(tree)
        words += leaves(tree)
    document = Document(
        "d", tuple(words), tuple(starts), tuple(builder.tags), trees=builder.build()
    )
    return with_syntax(replace(document, **layers), ENGLISH, "converted")


def opening(example, sentences):
    document = example.document
    end = document.sentence_starts[sentences]
    chains = (tuple(m for m in cluster if m.end <= end) for cluster in example.clusters)
    cut = Document(document.id, document.words[:end], document.sentence_starts[:sentences])
    return Example(cut, tuple(chain for chain in chains if len(chain) > 1))


def pairs_of(document, **settings):
    settings = CandidateSettings(**settings)
    tokens = Tokens(with_syntax(document, ENGLISH, "converted"), ENGLISH)
    return candidate_pairs(extract(tokens, settings), settings)


def texts(mentions):
    return [mentions.mention(i).text(mentions.tokens.document) for i in range(len(mentions))]


def row_of(pairs, antecedent, anaphor):
    names = texts(pairs.mentions)
    ends = zip(pairs.antecedent, pairs.anaphor, strict=True)
    return [(names[a], names[m]) for a, m in ends].index((antecedent, anaphor))


def clusters(*spans):
    return in_text_order([Mention(*span) for span in cluster] for cluster in spans)


def spans_of(example):
    return [[(m.start, m.end) for m in cluster] for cluster in example.clusters]


@st.composite
def clusterings(draw, size):
    """Clusters over ``size`` tokens in which no two mentions cross."""
    position = st.integers(0, size - 1)
    found = {}
    for a, b, entity in draw(
        st.lists(st.tuples(position, position, st.integers(0, 3)), max_size=9)
    ):
        start, end = min(a, b), max(a, b) + 1
        if not any(s < start < e < end or start < s < end < e for s, e in found):
            found[start, end] = entity
    return clusters(*([span for span in found if found[span] == e] for e in range(4)))


@st.composite
def forests(draw, max_size=14):
    """Each node's parent, with no cycles, in no particular order."""
    order = draw(st.permutations(range(draw(st.integers(1, max_size)))))
    parents = [-1] * len(order)
    for place, node in enumerate(order):
        above = draw(st.integers(-1, place - 1))
        parents[node] = order[above] if above >= 0 else -1
    return parents


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def validate(path):
    pytest.importorskip("udtools", reason="needs the extra `test`")
    program = shutil.which("udvalidate", path=Path(sys.executable).parent)
    options = ["--lang", "ud", "--level", "2", "--coref", "--no-warnings"]
    done = subprocess.run([program, *options, str(path)], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def result_of(raw, document, resolution):
    """A result with given chains, in which an edit is as sure as its weakest link."""
    from featcoref import Result
    from featcoref.entities.facts import Reading
    from featcoref.entities.findings import Findings
    from featcoref.entities.weights import Choosers

    edits = {f"{form}: weakest link": 1 for form in ("he", "it", "they")}
    choosers = Choosers.of(dict.fromkeys(Choosers._fields, edits))
    reading = Reading(ENGLISH.text_of(document), ENGLISH)
    return Result(raw, Findings(reading, resolution, choosers, {}), None)
