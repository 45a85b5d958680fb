"""Many documents in one table, against each by itself; and array code against plain loops."""

import gc
from dataclasses import replace

import numpy as np
import pytest
from builders import forests, pairs_of, parsed
from hypothesis import given
from hypothesis import strategies as st

import featcoref
from featcoref.classical.features.registry import ATOMS
from featcoref.classical.features.word_sets import SetRelation, WordSets
from featcoref.classical.mentions.columns import Column
from featcoref.classical.mentions.forest import Forest
from featcoref.classical.mentions.ranges import range_codes
from featcoref.core.system import Options
from featcoref.pipeline.training import Trainer
from featcoref.syntax.paths import local_tree

# Each ends in something that the next could be mistaken to continue.
TEXTS = [
    'Odile Varenne met Bo. She said, "I like it',
    'Varenne," Bo said. He waved at Odile',
    "Varenne waved. She was glad.",
    "Run!",
    '"We left our boat."',
    "Bo said that he had left the boat. It sank, and the boat was lost.",
    {"turns": [{"speaker": "Bo", "text": "I know Ada."}, {"speaker": "Ada", "text": "I see."}]},
    "Ada and Bo came. I saw them, and I waved.",
]


@pytest.fixture(scope="module")
def documents(shipped, sample_dev):
    whole = shipped.annotator.complete([example.document for example in sample_dev[:3]])
    whole[1] = replace(whole[1], genre="other", speakers=None, lemmas=None)
    return [result.document for result in shipped.pipe(TEXTS)] + whole + whole[:1]


@pytest.mark.parametrize("language", ["en", "und"])
@pytest.mark.parametrize("window", [0, 3])
def test_every_atom_keeps_to_its_document(language, window, documents):
    settings = {"window": window, "noun_window": 2, "variants": "none"}
    trainer = Trainer(Options("ranker", None, language, settings))
    if language == "und":
        universal = featcoref.languages.get_language("en").universal_tags
        documents = [replace(d, upos=tuple(universal[tag] for tag in d.tags)) for d in documents]
    system = trainer.system
    whole, each = system.joined_pairs(documents), [system.joined_pairs([d]) for d in documents]
    shifts = zip(each, whole.mentions.document_bounds, strict=False)
    assert whole.antecedent.tolist() == [a + shift for p, shift in shifts for a in p.antecedent]
    each = [pairs for pairs in each if len(pairs.mentions)]
    for name, atom in ATOMS.items():
        columns = [atom.column(p if atom.side == "pair" else p.mentions) for p in (whole, *each)]
        values = [c.values if c.applies is None else c.values * c.applies for c in columns]
        assert values[0].tolist() == np.concatenate(values[1:]).tolist(), name


@pytest.mark.parametrize("system", ["stacked-2012", "stacked", "ranker", "boosted"])
def test_a_batch_has_the_answers_of_its_documents(system, documents, sample_train):
    settings = {"predict_singletons": "yes"} | (
        {"stacking_folds": 2} if "stacked" in system else {}
    )
    model = featcoref.train(sample_train[:8], system=system, settings=settings)
    found = model.resolutions(documents)
    assert found == [model.resolutions([document])[0] for document in documents]
    assert any(resolution.links for resolution in found)


def test_so_has_one_of_the_shipped_model(shipped):
    together = [result.resolution for result in shipped.pipe([*TEXTS, "", "..."])]
    assert together == [shipped(text).resolution for text in [*TEXTS, "", "..."]]


def test_a_batch_leaves_no_garbage_and_the_collector_as_it_was(shipped, documents):
    shipped.resolutions(documents)
    assert gc.isenabled()
    gc.collect()
    gc.disable()
    try:
        shipped.resolutions(documents)
        assert (gc.isenabled(), gc.collect()) == (False, 0)
    finally:
        gc.enable()


@st.composite
def ranges(draw):
    codes = draw(st.lists(st.sampled_from([1, 2, 3, 2**32 - 1]), min_size=1, max_size=12))
    span = st.lists(st.integers(0, len(codes)), min_size=2, max_size=2).map(sorted)
    return np.array(codes), *np.array(draw(st.lists(span, min_size=1, max_size=8))).T


@given(ranges())
def test_ranges_have_one_code_if_they_are_equal(case):
    codes, starts, ends = case
    runs = [tuple(codes[start:end]) for start, end in zip(starts, ends, strict=True)]
    found = range_codes(codes, starts, ends).tolist()
    assert len(set(runs)) == len(set(found)) == len(set(zip(runs, found, strict=True)))


def slow_relation(antecedent, anaphor):
    if not anaphor:
        return SetRelation.DROPPED if antecedent else SetRelation.BOTH_NONE
    if not antecedent:
        return SetRelation.ADDED
    if anaphor <= antecedent:
        return SetRelation.SAME if anaphor == antecedent else SetRelation.FEWER
    if antecedent < anaphor:
        return SetRelation.MORE
    return SetRelation.OVERLAP if antecedent & anaphor else SetRelation.DISJOINT


@given(ranges())
def test_sets_of_words_compare_as_pythons_do(case):
    codes, starts, ends = case
    sets = [set(codes[start:end].tolist()) - {2} for start, end in zip(starts, ends, strict=True)]
    first, second = np.indices((len(sets), len(sets))).reshape(2, -1)
    found = WordSets(codes, codes != 2, starts, ends).compared(first, second)
    assert found.tolist() == [slow_relation(a, b) for a in sets for b in sets]


@given(forests())
def test_local_trees_are_those_written_one_by_one(parents):
    nodes, names = np.arange(len(parents)), Column.of(["NVP"[n % 3] for n in range(len(parents))])
    below = [[child for child in nodes if parents[child] == node] for node in nodes]
    written = [local_tree(node, below[node], names.show) for node in nodes]
    forest = Forest(parents)
    assert forest.local_trees(names, nodes).values.tolist() == Column.of(written).values.tolist()
    assert forest.edge_child(nodes, True).tolist() == [max(row, default=-1) for row in below]


def test_a_token_with_a_space_matches_its_words():
    document = parsed("(S (NP (NNP X)) (VP (VBZ is) (NP (NNP New) (NNP York))))")
    pairs = pairs_of(replace(document, words=("New York", *document.words[1:])))
    assert ATOMS["exact_match"].column(pairs).values.tolist() == [1]


def test_the_examples_before_a_bad_one_are_answered(shipped, sample_dev):
    answers = shipped.predict([*sample_dev[:2], "no example"])
    assert [next(answers).document for _ in range(2)] == [e.document for e in sample_dev[:2]]
    with pytest.raises(featcoref.FeatcorefError, match="predict takes examples"):
        next(answers)
