"""The atoms for binding, roles, salience and names, on sentences worked by hand."""

import pytest
from builders import pairs_of, parsed, row_of

from featcoref.classical.features.registry import ATOMS

CLARA, HENRIK = "(NP (NNP Clara) (NNP Voss))", "(NP (NNP Henrik) (NNP Voss))"
STORY = (
    f"(S {CLARA} (VP (VBD said) (SBAR (IN that) (S {HENRIK} (VP (VBD blamed) (NP (PRP her)))))))",
    "(S (NP (NNP Mrs.) (NNP Voss)) (VP (VBD blamed) (NP (DT the) (NN ferry))) (. .))",
    "(S (NP (PRP It)) (VP (VBZ seems) (SBAR (IN that) (S (NP (DT a) (NN ferry)) (VP (VBD hit))))))",
    "(S (NP (NP (NNP Clara)) (, ,) (NP (DT the) (NN pilot))) (VP (VBD left)) (. !))",
)


@pytest.mark.parametrize(
    ("atom", "antecedent", "anaphor", "value"),
    [
        ("binding", "Henrik Voss", "her", "subject co-argument"),
        ("binding", "Clara Voss", "her", "higher subject"),
        ("binding", "Clara Voss", "Mrs. Voss", None),
        ("antecedent.role", "her", "Mrs. Voss", "object"),
        ("antecedent.clause_kind", "her", "Mrs. Voss", "complement"),
        ("anaphor.clause_kind", "her", "Mrs. Voss", "main"),
        ("parallel", "Henrik Voss", "Mrs. Voss", "same role and word"),
        ("parallel", "Clara Voss", "Mrs. Voss", "same role"),
        ("parallel", "her", "Mrs. Voss", "different"),
        ("anaphor.frame", "the ferry", "It", "VBZ that"),
        ("apposition", "Clara", "the pilot", "appositive"),
        ("name_parts", "Clara Voss", "Henrik Voss", "given names clash"),
        ("name_parts", "Clara Voss", "Mrs. Voss", "last part"),
        ("name_parts", "Clara Voss", "Clara", "first part"),
        ("anaphor.name_form", "Clara Voss", "Mrs. Voss", "1 with title"),
        ("anaphor.recent_heads", "Clara Voss", "Mrs. Voss", "2"),
        ("anaphor.previous_gap", "the ferry", "a ferry", "2"),
        ("antecedent.next_gap", "the ferry", "a ferry", "2"),
        ("antecedent.new_words", "the ferry", "a ferry", "1"),
        ("anaphor.new_words", "the ferry", "a ferry", "0"),
        ("heads_between", "Clara Voss", "Mrs. Voss", "1"),
        ("anaphor.sentence_end", "Clara Voss", "the pilot", "!"),
    ],
)
def test_the_story(atom, antecedent, anaphor, value):
    pairs = pairs_of(parsed(*STORY))
    assert ATOMS[atom].show(pairs, row_of(pairs, antecedent, anaphor)) == value
