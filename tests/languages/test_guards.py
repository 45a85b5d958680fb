"""What an English model with `guards` may not join, whatever its scores."""

import numpy as np
import pytest
from builders import ENGLISH

from featcoref.core.raw_text import RawText


def guards_of(shipped, text, *phrases):
    (document,) = shipped.annotator.read([RawText("d", text)])
    starts, ends = zip(*document.offsets, strict=True)
    places = ((text.rindex(phrase), len(phrase)) for phrase in phrases)
    spans = [(starts.index(at), ends.index(at + size) + 1) for at, size in places]
    return ENGLISH.guards(ENGLISH.text_of(document), spans)


@pytest.mark.parametrize(
    ("text", "first", "second", "may_join"),
    [
        ("Clara Voss married Henrik Voss.", "Clara Voss", "Henrik Voss", False),
        ("Clara Voss sang, and Dr. Voss bowed.", "Clara Voss", "Dr. Voss", True),
        ("Christopher Voss is Chris Voss.", "Christopher Voss", "Chris Voss", True),
        ("Mr. Voss met Mrs. Voss.", "Mr. Voss", "Mrs. Voss", False),
        ("Peter admires Clara. They avoid rain.", "Clara", "They", False),
        ("Peter and Clara came. They sat.", "Peter and Clara", "They", True),
        ("Robin said that they would come.", "Robin", "they", True),
    ],
)
def test_marks(shipped, text, first, second, may_join):
    ours, theirs = np.array(guards_of(shipped, text, first, second).marks).T
    assert all((ours == theirs) | (ours == 0) | (theirs == 0)) == may_join


def test_a_title_is_barred_and_its_bearer_is_not(shipped):
    found = guards_of(shipped, "Captain Bram Oster sailed.", "Captain Bram Oster", "Captain")
    assert found.barred == [False, True]


def test_the_shipped_model_keeps_a_wife_and_her_husband_apart(shipped):
    text = "Clara Voss was a chemist. She married Henrik Voss in 1921. "
    result = shipped(text + "After the death of Henrik Voss, she ran the laboratory.")
    chains = [[phrase.text for phrase in chain] for chain in result.clusters]
    assert chains == [["Clara Voss", "She", "she"], ["Henrik Voss", "Henrik Voss"]]


def test_the_shipped_model_joins_no_plural_to_one_person(shipped):
    for chain in shipped("Bram admires Odile. They both avoid Tavish, who envies them.").clusters:
        assert {phrase.text for phrase in chain} <= {"They", "They both", "them"}
