"""Which names are one entity's, and which no one person can share."""

import pytest
from builders import ENGLISH

from featcoref.entities.names import ProperName, fullest


def name(text):
    words, _, kind = text.partition("/")
    kind = kind or "person"
    return ProperName.of(words.split(), ENGLISH.entity_words, kind, kind == "person")


@pytest.mark.parametrize(
    ("short", "others", "full"),
    [
        ("Voss", ["Clara Voss"], "Clara Voss"),
        ("Dr. Voss", ["Senator Clara Voss"], "Senator Clara Voss"),
        ("C. Voss", ["Clara Voss", "Henrik Voss"], "Clara Voss"),
        ("Mr Voss", ["Clara Voss", "Henrik Voss"], "Henrik Voss"),
        ("Voss", ["Clara Voss", "Henrik Voss"], None),
        ("Mrs. Voss", ["Clara Voss"], "Mrs. Voss"),
        ("Henry Voss", ["Mrs. Henry Voss"], "Henry Voss"),
        ("Ivo Lund", ["Ivo Lund Sr.", "Ivo Lund Jr."], None),
        (
            "NRB/organization",
            ["National Rail Board/organization"],
            "National Rail Board/organization",
        ),
        ("Tarn/organization", ["Tarn Mills Ltd./organization"], "Tarn Mills Ltd./organization"),
        ("Leeds/place", ["Leeds University/organization"], "Leeds/place"),
    ],
)
def test_a_name_has_the_one_fullest_form_that_fits(short, others, full):
    assert fullest(list(map(name, [short, *others])))[name(short)] == (full and name(full))


@pytest.mark.parametrize(
    ("first", "second", "clash"),
    [
        ("Mr. Voss", "Mrs. Voss", True),
        ("Miss Voss", "Mrs. Voss", True),
        ("Ivo Lund Sr.", "Ivo Lund Jr.", True),
        ("Ivo Lund", "Clara Voss", True),
        ("Dr. Voss", "Mrs. Voss", False),
        ("Bill Lund", "William Lund", False),
        ("Clara", "Mrs. Lund", False),
    ],
)
def test_names_that_no_one_person_has(first, second, clash):
    assert name(first).clashes(name(second)) == name(second).clashes(name(first)) == clash
