"""What the universal language reads from UD's layers, and learns from a corpus."""

from dataclasses import replace

import pytest
from builders import forests
from hypothesis import given
from hypothesis import strategies as st

import featcoref
from featcoref.classical.features.registry import ATOMS
from featcoref.classical.mentions.candidates import CandidateSettings
from featcoref.classical.mentions.extraction import extract
from featcoref.classical.mentions.pairs import candidate_pairs
from featcoref.classical.mentions.reach import reach
from featcoref.classical.mentions.scheme import UNLEARNT
from featcoref.classical.mentions.scheme_fitting import learn_scheme
from featcoref.classical.mentions.tokens import Tokens
from featcoref.core.document import Dependencies, Document, EmptyNode
from featcoref.languages import get_language
from featcoref.languages.language import Gender, Kind, Number
from featcoref.syntax.trees import to_brackets

UD = get_language("und")
SPANISH = """
1 La el DET _ Definite=Def|Gender=Fem|Number=Sing 2 det _ _
2 artista artista NOUN _ Number=Sing 6 nsubj _ _
3 y y CCONJ _ _ 4 cc _ _
4 Juan Juan PROPN _ _ 2 conj _ _
5 Ruiz Ruiz PROPN _ _ 4 flat _ _
6 cantan cantar VERB _ Number=Plur|Person=3 0 root _ _

0.1 _ _ PRON _ _ _ _ 2:nsubj _
1 Hemos haber AUX _ Number=Plur|Person=1 2 aux _ _
2 oído oír VERB _ Gender=Masc|Number=Sing 0 root _ _
3 de de ADP _ _ 5 case _ _
4 sus su DET _ Number=Plur|Person=3|Poss=Yes|PronType=Prs 5 det _ _
5 obras obra NOUN _ Gender=Fem|Number=Plur 2 obl _ _
6 . . PUNCT _ _ 5 punct _ _
"""


def mentions_of(document, scheme=UNLEARNT):
    return extract(Tokens(document, UD, scheme), CandidateSettings())


def by_text(mentions):
    texts = (" ".join(mentions.tokens.document.words[start:end]) for start, end in mentions.spans)
    return dict(zip(texts, mentions.profiles, strict=True))


def test_a_worked_example(read_text):
    (example,) = read_text(SPANISH)
    found = by_text(mentions := mentions_of(example.document))
    assert list(found) == [
        "La artista y Juan Ruiz",
        "La artista",
        "Juan Ruiz",
        "∅",
        "sus obras",
        "sus",
    ]
    assert found["La artista y Juan Ruiz"].number == Number.PLURAL
    assert (found["La artista"].gender, found["La artista"].determiner) == (
        Gender.FEMININE,
        "definite",
    )
    assert (found["Juan Ruiz"].kind, found["Juan Ruiz"].stem) == (Kind.NAME, "ruiz")
    assert found["∅"][:4] == (Kind.PRONOUN, 1, Gender.UNKNOWN, Number.PLURAL)
    assert (found["sus"].number, found["sus"].determiner) == (Number.UNKNOWN, "possessive")
    assert found["sus obras"].determiner == "possessive"
    zero, name = mentions.mention(3), mentions.mention(2)
    assert (zero.start, zero.end, zero.empty_nodes, name.head) == (6, 6, (5.501,), 3)
    assert mentions.mention(4) == featcoref.Mention(9, 11)


def test_phrases_are_projected_only_when_asked_for(read_text):
    (example,) = read_text(SPANISH)
    pairs = candidate_pairs(mentions_of(example.document), CandidateSettings())
    ATOMS["dependency_path"].column(pairs)
    assert "with_trees" not in vars(tokens := pairs.mentions.tokens)
    assert to_brackets(tokens.trees, tokens.document.words)[1] == (
        "(TOP (S (NP (PRS ∅)) (VP (AUX Hemos) (VERB oído) "
        "(PP (ADP de) (NP (PRS sus) (NOUN obras)))) (PUNCT .)))"
    )


def test_a_scheme_is_learnt(invented):
    """An oblique is no mention. In a copy it is, with its preposition, and articles are not."""

    def copy(example):
        nights = [i for i, word in enumerate(example.document.words) if word == "nox"]
        bare = [
            [replace(m, start=m.end - 1) if m.end - m.start > 1 else m for m in c]
            for c in example.clusters
        ]
        return replace(example, clusters=(*bare, [featcoref.Mention(i - 1, i + 1) for i in nights]))

    own, other = (
        set(by_text(mentions_of(invented[0].document, learn_scheme(3 * corpus, UD))))
        for corpus in (invented, list(map(copy, invented)))
    )
    first = " ".join(invented[0].document.words[:2])
    assert (first in own, "nox" in own, "en nox" in own) == (True, False, False)
    assert (first in other, first[3:] in other, "en nox" in other) == (False, True, True)


def test_affixes_are_learnt_from_lemmas_of_morphemes(invented):
    lemmas = (*(f"stem{number}+of" for number in range(12)), "sea+side+of", "side")
    example = replace(invented[0], document=replace(invented[0].document, lemmas=lemmas * 4))
    assert learn_scheme([example], UD).stemmed(example.document).lemmas[11:14] == (
        "stem11",
        "seaside",
        "side",
    )


@given(forests(), st.data())
def test_any_tree_gives_distinct_candidates_and_every_atom(governors, data):
    def column(choices):
        return tuple(
            data.draw(st.lists(st.sampled_from(choices.split()), min_size=size, max_size=size))
        )

    size = len(governors)
    tags = column("NOUN PROPN PRON VERB PUNCT DET")
    arcs = Dependencies(tuple(governors), column("nsubj conj flat punct case acl"))
    zero = EmptyNode(data.draw(st.integers(0, size - 1)) + 0.001, arcs=((0, "nsubj"),))
    document = Document("d", column("a B «"), (0,), tags, dependencies=arcs, empty_nodes=(zero,))
    pairs = candidate_pairs(mentions := mentions_of(document), CandidateSettings())
    found = list(map(mentions.mention, range(len(mentions))))
    assert len(set(found)) == len(found) > 0
    assert [(m.start, m.end) for m in mentions.placed(found).values()] == mentions.spans
    for atom in ATOMS.values():
        table = pairs if atom.side == "pair" else mentions
        assert len(atom.column(table).values) == len(table)


@pytest.mark.parametrize(("code", "by_heads", "exactly"), [("es", 99, 92), ("ko", 98, 83)])
def test_the_candidates_reach_real_mentions(corefud, code, by_heads, exactly):
    found = reach(list(featcoref.read(corefud[code])), get_language(code))
    assert found["reached"] > by_heads
    assert found["exactly"] > exactly
