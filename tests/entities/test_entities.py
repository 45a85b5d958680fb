"""Entities and known entities, as a user meets them."""

import csv
import io
import json
from itertools import pairwise, permutations
from pathlib import Path

import pytest
from builders import ENGLISH
from hypothesis import given, settings
from hypothesis import strategies as st

import featcoref
from featcoref import Document, FeatcorefError, Mention
from featcoref.core.linking import Evidence
from featcoref.entities.facts import Reading
from featcoref.entities.findings import Findings
from featcoref.entities.weights import Choosers
from featcoref.languages.language import Text

NEWS = (
    "ILSE MARON WINS\n\nSenator Ilse Maron, 52, won in Oslo on Sunday. "
    'She said: "I am glad." Maron will join the National Rail Board. The NRB welcomed her.'
)
CAST = [
    {"id": "c1", "name": "Odile Varenne", "aliases": ["Odi", "the customer"], "pronouns": ["she"]},
    {"id": 2, "name": "Bram Varenne", "type": "person", "notes": "her brother"},
]


def mentions(result):
    return {one.name: [mention.text for mention in one.mentions] for one in result.entities}


@pytest.mark.parametrize("name", ["default_model", "shipped"])
def test_an_entity_has_a_clean_name_and_its_variants(name, request):
    result = request.getfixturevalue(name)(NEWS)
    found = {one.name: one for one in result.entities}
    maron, board, oslo = found["Ilse Maron"], found["National Rail Board"], found["Oslo"]
    assert (maron.type, maron.aliases, board.aliases) == ("person", ["Maron"], ["NRB"])
    assert (oslo.type, oslo.cluster, len(oslo.mentions)) == ("place", None, 1)
    assert maron.mentions == result.clusters[maron.cluster]
    assert result.entities[result.quotations[0].speaker] is maron


def test_a_name_is_joined_beyond_the_networks_reach(default_model):
    text = (
        f"Ivo Brandt sailed away. {'The rain fell on the hills all day. ' * 800} Brandt came back."
    )
    assert mentions(default_model(text))["Ivo Brandt"] == ["Ivo Brandt", "Brandt"]


@pytest.mark.parametrize("name", ["default_model", "shipped", "own"])
def test_known_entities_join_their_aliases_and_stay_apart(name, request, model_folder):
    model = featcoref.load(model_folder) if name == "own" else request.getfixturevalue(name)
    text = "The customer rang. Bram answered. Odi said that she was cold. Varenne Street froze."
    result = model(text, known=CAST)
    assert [(one.id, one.name) for one in result.entities][:2] == [
        (c["id"], c["name"]) for c in CAST
    ]
    assert mentions(result)["Odile Varenne"][:2] == ["The customer", "Odi"]
    assert mentions(result)["Bram Varenne"][0] == "Bram"
    assert name == "own" or "that Odile Varenne was cold" in result.rewrite()
    assert model({"text": text, "known": CAST}).entities == result.entities


def test_an_alias_that_two_share_belongs_to_neither_by_itself(default_model):
    cast = [
        {"id": n, "name": name, "aliases": ["Sam"]} for n, name in enumerate(["Al Roy", "Bo Fry"])
    ]
    assert [one.id for one in default_model("Sam rang.", known=cast).entities] == [None]


def test_a_common_word_is_not_taken_for_an_alias(default_model):
    result = default_model("Will you come? They will, and Will.", known=[{"id": 1, "name": "Will"}])
    (will,) = (one for one in result.entities if one.id)
    assert [m.start for m in will.mentions if m.text.lower() == "will"] == [30]


def test_a_speakers_i_is_their_known_entity(default_model):
    turns = [{"speaker": "Odi", "text": "I lost my key."}, {"speaker": "Agent", "text": "I see."}]
    first = default_model({"turns": turns}, known=CAST).entities[0]
    assert (first.id, [mention.text for mention in first.mentions]) == ("c1", ["I", "my"])


@pytest.mark.parametrize(
    ("cast", "message"),
    [
        ({"id": 1, "name": "A"}, "Expected `array`"),
        ([{"name": "A"}], "missing required field `id`"),
        ([{"id": 1, "name": "A", "aliases": "Al"}], r"\[0\].aliases"),
        ([{"id": 1, "name": " "}], r"\[0\].name"),
        ([{"id": 1, "name": "A"}, {"id": 1, "name": "B"}], "two known entities have the id 1"),
    ],
)
def test_a_faulty_cast_is_named(cast, message, default_model, run):
    with pytest.raises(FeatcorefError, match=message):
        default_model("Hello.", known=cast)
    Path("cast.json").write_text(json.dumps(cast))
    Path("a.txt").write_text("Hello.")
    assert "cast.json" in run("resolve", "a.txt", "--known", "cast.json", status=1).stderr


def test_the_command_gives_a_row_for_each_mention(run):
    Path("cast.json").write_text(json.dumps(CAST))
    own = {"id": 2, "text": "Zed left.", "known": [{"id": "=z", "name": "Zed Ames"}]}
    Path("a.jsonl").write_text(f'{{"id": 1, "text": "Odi left. She ran."}}\n{json.dumps(own)}\n')
    printed = run("resolve", "a.jsonl", "--known", "cast.json", "--to", "csv", "--jobs", 2).stdout
    rows = [(r["id"], r["known_id"], r["text"]) for r in csv.DictReader(io.StringIO(printed))]
    assert rows == [("1", "c1", "Odi"), ("1", "c1", "She"), ("2", "'=z", "Zed")]


def test_the_page_lists_entities_and_shows_who_speaks(run, browse):
    Path("a.txt").write_text(NEWS)
    run("resolve", "a.txt", "-o", "a.html")
    page = browse("a.html")
    assert page.locator(".chains li").first.inner_text().startswith("Ilse Maron person")
    assert page.locator("cite").get_attribute("data-speaker") == "Ilse Maron"


PIECES = (
    "I you she he her it they said told Mr. Mrs. Nora Voss Jr. NRB the Board of and , . ? ' \" “ ”"
)


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from([*PIECES.split(), "\n\n", "A:", "`x`"]), max_size=40), st.booleans()
)
def test_any_text_gives_a_consistent_result(default_model, words, is_cut):
    default_model.annotator.any_language = True
    cast = [{"id": 1, "name": "Nora Voss", "aliases": ["I", "the Board"]}] * (len(words) % 2)
    result = default_model(" ".join(words), min_confidence=0.8 * is_cut, known=cast)
    default_model.annotator.any_language = False
    json.dumps(result.to_dict(rewrite=True))
    chains = result.resolution.clusters
    assert featcoref.Resolution.from_links(result.resolution.links).clusters == chains
    assert sorted(e.cluster for e in result.entities if e.cluster is not None) == [
        *range(len(chains))
    ]
    assert all(a.end <= b.start for a, b in pairwise(result.quotations))
    assert len(result.accounts([m for chain in chains for m in chain])) == sum(map(len, chains))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ('The film "Jaws" opened in June. It was a hit.', ["Jaws", "June"]),
        ("Miss Dombey herself opened the door. She smiled.", ["Miss Dombey"]),
        ("The Food and Drug Administration said it would act.", ["Food and Drug Administration"]),
        ("Odile Varenne called. Odile Martin wrote.", ["Odile Varenne", "Odile Martin"]),
        (
            "Rain fell. The Federal Trade Commission (FTC) said it agreed. The FTC left.",
            ["Federal Trade Commission"],
        ),
    ],
)
def test_each_entity_is_listed_once_under_its_own_name(text, names, default_model):
    assert [entity.name for entity in default_model(text).entities] == names


@pytest.mark.parametrize(
    ("text", "speaker"),
    [('"Come in," said the doctor.', "the doctor"), ("`Come in,´ said Anna.", "Anna")],
)
def test_a_speaker_who_is_mentioned_once(text, speaker, default_model):
    (quotation,) = (result := default_model(text)).quotations
    assert [entity.name for entity in result.entities] == [speaker]
    assert quotation.speaker == 0


def test_an_object_her_before_an_adjective(default_model):
    result = default_model("Margaret was tired. Her heart failed her many a time.")
    assert "Margaret's many" not in result.rewriting(min_confidence=0).text


def test_slips_in_a_known_entity_are_named_and_a_speaker_may_be_an_id(default_model):
    odile = {"id": "c1", "name": "Odile Varenne"}
    for slip, words in (({"alias": ["Odi"]}, "call it 'aliases'"), ({"pronouns": ["F"]}, '"she"')):
        with pytest.raises(FeatcorefError, match=words):
            default_model("Odi left.", known=[odile | slip])
    turns = [{"speaker": "c1", "text": "I lost my card."}]
    assert default_model({"turns": turns}, known=[odile]).entities[0].id == "c1"


def test_a_known_name_matches_however_its_accents_are_stored(default_model):
    for typed, listed in permutations(["Zoë", "Zoe\u0308"]):
        known = [{"id": 1, "name": f"{listed} Voss"}]
        for text in (f"We met {typed} Voss.", "Zoë left."):
            assert [entity.id for entity in default_model(text, known=known).entities] == [1]


def test_a_speaker_is_not_the_he_of_their_own_words(default_model):
    result = default_model("Mr. Pell was asleep.\n\n“Where is he?” asked Tom.")
    assert mentions(result)["Tom"] == ["Tom"]


def test_a_thing_keeps_the_s_of_its_name_and_is_no_person(default_model):
    result = default_model("Macy's raised its forecast. It expects a strong quarter.")
    assert [(one.name, one.type) for one in result.entities] == [("Macy's", None)]
    rewritten = result.rewriting(min_confidence=0).text
    assert rewritten == "Macy's raised Macy's forecast. Macy's expects a strong quarter."


def test_a_chain_has_each_phrase_once_and_no_owner_of_it():
    words = "Bo Lind , a baker , met his son .".split()
    tags = "NNP NNP , DT NN , VBD PRP$ NN .".split()
    reading = Reading(
        Text(words, [w.lower() for w in words], tags, Document("d", words, (0,))), ENGLISH
    )
    name, whole, his, son = Mention(0, 2), Mention(0, 5), Mention(7, 8), Mention(7, 9)
    options = {whole: [(name, 0.9)], his: [(whole, 0.9)], son: [(his, 0.9)]}
    weights = {
        f"{form}: {cue}": 1
        for form in ("name", "name again", "he", "noun")
        for cue in ("share", "alone's share")
    }
    found = Findings.decode(
        reading, Evidence(options), Choosers.of(dict.fromkeys(Choosers._fields, weights))
    )
    assert found.resolution.clusters == ((whole, his),)


@pytest.mark.parametrize("name", ["default_model", "shipped"])
def test_a_numeral_is_not_the_narrator_and_a_heading_is_no_name(name, request):
    text = "CHAPTER II\n\nTo Mary I read my book. Charles I was king. He lost a war."
    found = mentions(request.getfixturevalue(name)(text))
    assert (found["Charles I"], found["I"]) == (["Charles I", "He"], ["I", "my"])
    assert found.keys() == {"Charles I", "I", "Mary"}


def test_a_first_word_is_a_name_only_as_a_subject(default_model):
    found = default_model("Thrift stores are cheap. Mix and match. Shell raised prices.")
    assert [entity.name for entity in found.entities] == ["Shell"]
