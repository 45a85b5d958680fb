import numpy as np
import pytest
from builders import ENGLISH, ODILE, forests, pairs_of, parsed, row_of, texts
from hypothesis import given

from featcoref.classical.features.examples import worked_pairs
from featcoref.classical.features.registry import ATOMS
from featcoref.classical.mentions.forest import Forest
from featcoref.classical.templates.hashing import slots
from featcoref.core.document import NamedEntity
from featcoref.syntax.paths import route


@pytest.mark.parametrize(
    ("atom", "value"),
    [
        ("ps_path", "PRP↑NP↑VP↑VP↑S↓NP"),
        ("antecedent.rule", "NP→NNP NNP"),
        ("antecedent.parent_rule", "S→NP VP"),
        ("dependency_path", "↑obj↓nsubj"),
        ("ps_cross_path", None),
        ("anaphor.governor_dependents", "root→nsubj aux obj"),
        ("anaphor.verb", "introduce"),
        ("antecedent.first.form", "Odile"),
        ("antecedent.last.form", "∅"),
        ("antecedent.before.form", "∅"),
        ("anaphor.left_sibling.form", "will"),
        ("c_command", "antecedent"),
        ("anaphor.shape", "she reflexive"),
    ],
)
def test_the_worked_sentence(atom, value):
    assert ATOMS[atom].show(pairs_of(parsed(ODILE)), 0) == value


@pytest.mark.parametrize(
    ("atom", "antecedent", "anaphor", "value"),
    [
        ("alias", "Odile Varenne", "Varenne", "true"),
        ("head_in_antecedent", "Odile Varenne", "Varenne", "true"),
        ("head_in_antecedent", "Odile Varenne", "She", "false"),
        ("sentence_distance", "Odile Varenne", "Varenne", "2"),
        ("same_speaker", "herself", "She", "false"),
        ("anaphor.quoted", "She", "me", "true"),
        ("anaphor.quoted", "She", "Varenne", "false"),
        ("nested", "the two old clocks of this town", "this town", "true"),
        ("numerals", "the two old clocks of this town", "The clocks", "dropped"),
        ("number_agreement", "She", "The clocks", "clash"),
        ("anaphor.demonstrative", "She", "this town", "true"),
    ],
)
def test_the_worked_document(atom, antecedent, anaphor, value):
    pairs = worked_pairs(ENGLISH)
    assert ATOMS[atom].show(pairs, row_of(pairs, antecedent, anaphor)) == value


def test_an_organisation_goes_by_its_initials():
    tree = "(S (NP (DT the) (NNP Old) (NNP Mill) (NNP Inc.)) (VBZ is) (NP (NNP O.M.)) (NP (NNP X)))"
    entities = NamedEntity(0, 4, "ORG"), NamedEntity(5, 6, "ORG"), NamedEntity(6, 7, "ORG")
    pairs = pairs_of(parsed(tree, entities=entities))
    assert ATOMS["alias"].column(pairs).values.tolist() == [1, 0, 0]


@pytest.fixture(scope="module")
def sampled_pairs(sample_dev):
    every = [pairs_of(example.document) for example in sample_dev[:4]]
    return [pairs.select(slice(None, None, 7)) for pairs in every]


@pytest.mark.parametrize("name", [name for name in ATOMS if not name.startswith("anaphor.")])
def test_hashes_are_equal_exactly_where_readable_values_are(name, sampled_pairs):
    atom, seen = ATOMS[name], set()
    for pairs in sampled_pairs:
        hashes = slots([atom], pairs, 60).tolist()
        seen |= {(atom.show(pairs, row), hashes[row]) for row in range(len(pairs))}
    assert len(seen) == len({value for value, _ in seen}) == len({code for _, code in seen})
    assert all((value is None) == (code == 0) for value, code in seen)


@given(forests())
def test_common_ancestors_match_the_slow_walk(parents):
    a, b = np.indices((len(parents), len(parents))).reshape(2, -1)
    expected = [route(x, y, parents)[1] for x, y in zip(a, b, strict=True)]
    assert Forest(parents).common_ancestor(a, b).tolist() == expected


SHOP = (
    "(S (NP (NP (PRP$ Her) (NNP Lyon) (NN shop)) (PP (IN in) (NP (NN town))) (, ,))"
    " (VP (VBZ sells) (NP (NN salt) (CC and) (NN oil))))"
)


def test_published_candidates_are_noun_phrases_pronouns_and_entities():
    document = parsed(SHOP, entities=(NamedEntity(1, 2, "GPE"),))
    mentions = pairs_of(document, candidates="published", widest_only=False).mentions
    assert texts(mentions) == [
        *("Her Lyon shop in town ,", "Her Lyon shop", "Her", "Lyon", "town", "salt and oil")
    ]


def test_extended_candidates_are_trimmed_and_reach_inside_flat_phrases():
    assert texts(pairs_of(parsed(SHOP), widest_only=True).mentions) == [
        *("Her Lyon shop in town", "Her", "Lyon", "town", "salt and oil", "salt")
    ]


def test_pruning_keeps_the_window_and_the_nearest_distant_matches():
    nouns = ["ferry", "ferry", "ferry", "a", "b", "c", "ferry"]
    document = parsed(*(f"(NP (DT the) (NN {noun}))" for noun in nouns))
    pairs = pairs_of(document, window=2, noun_window=2, matches=2)
    assert pairs.antecedent[pairs.anaphor == 6].tolist() == [5, 4, 2, 1]
    assert len(pairs_of(document, window=0)) == 21
