"""A small corpus in an invented language that marks gender, and drops its subjects."""

import random

import pytest

import featcoref

NOUNS = {"Fem": ["lira", "mesa", "tora", "vela"], "Masc": ["boro", "gano", "pino", "rumo"]}
ARTICLES, PRONOUNS = {"Fem": "ka", "Masc": "ko"}, {"Fem": "sha", "Masc": "sho"}


def row(number, form, upos, feats="_", head="_", relation="_", arcs="_", entity=""):
    cells = (
        number,
        form,
        form,
        upos,
        "_",
        feats,
        head,
        relation,
        arcs,
        entity and f"Entity={entity}",
    )
    return "\t".join(str(cell) or "_" for cell in cells)


def noun_phrase(first, gender, noun, head, relation, entity):
    return [
        row(
            first, ARTICLES[gender], "DET", "Definite=Def", first + 1, "det", entity=f"({entity}--2"
        ),
        row(
            first + 1,
            noun,
            "NOUN",
            f"Gender={gender}|Number=Sing",
            head,
            relation,
            entity=f"{entity})",
        ),
    ]


def episode(choose, name):
    """*The A sees the B. ∅ follows him at night.* Only gender tells who *him* is."""
    genders, swapped = choose.sample(list(NOUNS), 2), choose.random() < 0.5
    first, second = (f"e{name}{letter}" for letter in "ab")
    nouns = [choose.choice(NOUNS[gender]) + "x" * int(name[-1]) for gender in genders]
    seen = (genders[0], first, second) if swapped else (genders[1], second, first)
    verb = "Number=Sing|Person=3|VerbForm=Fin"
    pronoun = f"Gender={seen[0]}|Number=Sing|Person=3|PronType=Prs"
    return [
        [
            *noun_phrase(1, genders[0], nouns[0], 3, "nsubj", first),
            row(3, "vidi", "VERB", verb, 0, "root"),
            *noun_phrase(4, genders[1], nouns[1], 3, "obj", second),
            row(6, ".", "PUNCT", "_", 3, "punct"),
        ],
        [
            row("0.1", "_", "PRON", arcs="1:nsubj", entity=f"({seen[2]}--1)"),
            row(1, "segi", "VERB", verb, 0, "root"),
            row(2, PRONOUNS[seen[0]], "PRON", pronoun, 1, "obj", entity=f"({seen[1]}--1)"),
            row(3, "en", "ADP", "_", 4, "case"),
            row(4, "nox", "NOUN", "_", 1, "obl"),
            row(5, ".", "PUNCT", "_", 1, "punct"),
        ],
    ]


def invented_text():
    choose, lines = random.Random(0), []
    for document in range(16):
        lines += [f"# newdoc id = d{document}", "# global.Entity = eid-etype-head-other"]
        for number in range(4):
            for sentence in episode(choose, f"{document}n{number}"):
                lines += [*sentence, ""]
    return "\n".join(lines)


@pytest.fixture(scope="session")
def invented_file(tmp_path_factory):
    (path := tmp_path_factory.mktemp("invented") / "corpus.conllu").write_text(invented_text())
    return path


@pytest.fixture(scope="session")
def invented(invented_file):
    return list(featcoref.read(invented_file))


@pytest.fixture(scope="session")
def corefud(data):
    return {path.name[:2]: path for path in data.glob("corefud/*/*.conllu")}
