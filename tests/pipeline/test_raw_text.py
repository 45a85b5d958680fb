"""Raw text as users have it, through the shipped model and parser."""

import json
import textwrap
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from featcoref import FeatcorefError, Phrase

STORY = (
    "Odile Varenne repaired the town's clock last spring. She said, \"It wasn't hard.\" "
    "The mayor thanked her, and he paid for the clock's new hands."
)


def chains(result):
    return [[" ".join(phrase.text.split()) for phrase in own] for own in result.clusters]


def records(result):
    return list(map(json.loads, result.stdout.splitlines()))


def test_offsets_are_code_points_with_exclusive_ends(shipped):
    ((odile, she),) = shipped("🚲 Odile waved. She left.").clusters
    assert (odile, she.start, she.end) == (Phrase(2, 7, "Odile"), 15, 18)


def test_empty_documents_each_get_a_record(run):
    texts = [STORY, "", STORY, " \n\t", STORY, "Yes", STORY]
    lines = "".join(json.dumps({"id": i, "text": text}) + "\n" for i, text in enumerate(texts))
    found = records(run("resolve", "-", stdin=lines))
    assert [(r["id"], bool(r["clusters"])) for r in found] == [(i, i % 2 == 0) for i in range(7)]
    Path("empty.txt").write_text("")
    assert records(run("resolve", "empty.txt"))[0]["clusters"] == []


def check_spans(result, text):
    for phrase in (phrase for own in result.clusters for phrase in own):
        assert 0 <= phrase.start < phrase.end <= len(text)
        assert text[phrase.start : phrase.end] == phrase.text == phrase.text.strip()


@pytest.mark.parametrize(
    "text",
    [
        "Odile fetched a ladder. Then the neighbours thanked her",
        "   The twins’ kite  tore .\r\nThey\u00a0mended  it.",
        f"Odile sent {'A=' * 50_000} and she waited.",
    ],
    ids=range(3),
)
def test_a_mention_is_its_slice_of_the_untouched_text(text, shipped):
    check_spans(result := shipped(text), text)
    assert result.clusters


WORDS = "Odile|she|her|it|It's|the gate|they|'ll|'d|of|and|,|.|(|)|\"|--|...|🙂|e\u0301|\ud800|\x00"
GAPS = st.sampled_from([" ", " ", " ", "", "\n", "\r\n\r\n", "\u00a0", "\u200b", "\t "])


NOISE = st.lists(st.tuples(st.sampled_from(WORDS.split("|")), GAPS), max_size=25).map(
    lambda parts: "".join(map("".join, parts))
)
SENTENCES = [
    "She smiled.",
    "Her kite tore.",
    "We thanked her.",
    "She’ll stay.",
    "She lost her key.",
]


def check_edits(rewriting, text):
    undone = rewriting.text
    for edit in reversed(rewriting.edits):
        end = edit.new_start + len(edit.text)
        assert rewriting.text[edit.new_start : end] == edit.text
        assert list(map(rewriting.original_offset, (edit.new_start, end))) == [edit.start, edit.end]
        undone = undone[: edit.new_start] + text[edit.start : edit.end] + undone[end:]
    assert undone == text


@given(NOISE)
def test_any_text_keeps_its_offsets(shipped, text):
    check_spans(result := shipped(text), text)
    check_edits(result.rewriting(min_confidence=0), text)


@given(NOISE, st.lists(st.tuples(st.sampled_from(SENTENCES), GAPS), max_size=4), NOISE)
def test_edits_map_back_whatever_is_around_them(shipped, before, middle, after):
    story = "Mary Voss opened the shop. She was pleased. "
    story += "".join(sentence + (gap or " ") for sentence, gap in middle)
    rewriting = shipped(text := f"{before}\n\n{story}\n\n{after}").rewriting(min_confidence=0)
    assert rewriting.edits
    check_edits(rewriting, text)


def test_a_mention_of_punctuation_has_its_head_inside(shipped):
    from builders import pairs_of, parsed

    mentions = pairs_of(
        parsed("(S (NP (: --) (. !)) (VP (VBD hit) (NP (PRP it))))"), candidates="published"
    ).mentions
    assert (mentions.spans[0], mentions.head[0] < 2) == ((0, 2), True)
    for text in ('"..." said it all. "..." -- ?!', 'The club calls itself "ORB".'):
        check_spans(shipped(text), text)


def test_wrapping_and_curly_quotes_change_no_chain(shipped):
    curly = STORY.replace("'", "’").replace('"It', "“It").replace('."', ".”")
    expected = shipped(STORY).resolution
    for text in (curly, textwrap.fill(STORY, 70), textwrap.fill(curly, 30).replace("\n", "\r\n")):
        assert shipped(text).resolution == expected


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_a_byte_order_mark_outranks_the_encoding_named_and_line_ends_are_kept(encoding, run):
    text = "Zoë’s kite tore.\r\nShe mended it."
    Path("story.txt").write_bytes(text.encode(encoding))
    result = run("resolve", "story.txt", *([] if encoding == "utf-8" else ["--encoding", "cp1252"]))
    found = [phrase for own in records(result)[0]["clusters"] for phrase in own]
    assert [text[p["start"] : p["end"]] for p in found] == [p["text"] for p in found] != []


def test_a_decomposed_accent_changes_no_chain(shipped):
    (chain,) = shipped("Odile left the cafe\u0301. She waved.").clusters
    assert [phrase.text for phrase in chain] == ["Odile", "She"]


def test_chains_reach_the_end_of_a_long_text(shipped):
    text = "Odile repaired the gate. She was pleased. " * 12_000
    result = shipped(text)
    assert result.representatives[0].text == "Odile"
    assert (len(result.clusters[0]), result.clusters[0][-1].start) == (24_000, text.rindex("She"))


def test_a_long_text_without_punctuation(shipped):
    result = shipped(text := "Odile repaired the gate and then she painted it green " * 2000)
    assert max(own[-1].end for own in result.clusters) > len(text) - 60


def test_a_text_over_the_limit_is_refused(shipped):
    with pytest.raises(FeatcorefError, match="over the limit"):
        shipped("a" * 5_000_001)


def test_neither_pronoun_takes_the_pair_or_the_other(shipped):
    for own in chains(shipped("Tavish and Ilvane share a desk. She lends him pens.")):
        assert len({"Tavish and Ilvane", "She", "him"} & set(own)) < 2


def test_each_speakers_i_is_its_own_chain(shipped):
    lines = ["I think you took my pen.", "I did not. You lost it, I swear.", "I never blame you."]
    turns = [{"speaker": "AB"[i % 2], "text": text} for i, text in enumerate(lines)]
    result = shipped({"id": "talk", "turns": turns})
    assert all(lines[p.turn][p.start : p.end] == p.text for own in result.clusters for p in own)
    said_i = [[p.turn for p in own if p.text == "I"] for own in result.clusters]
    assert sorted(filter(None, said_i)) == [[0, 2], [1, 1]]
    assert result.explain(result.clusters[0][-1]).antecedent in result.clusters[0]


def test_a_higher_least_confidence_keeps_only_the_surer_links(shipped):
    links = shipped(STORY).resolution.links
    least = sorted(link.confidence for link in links)[len(links) // 2]
    kept = shipped(STORY, min_confidence=least).resolution.links
    assert kept == tuple(link for link in links if link.confidence >= least) != links


def test_pipe_is_lazy_and_agrees_with_single_calls(shipped):
    from itertools import cycle, islice

    texts = [STORY, "", "Bram bakes. His oven is broken."]
    piped = islice(shipped.pipe(cycle(texts)), 3)
    assert list(map(chains, piped)) == [chains(shipped(text)) for text in texts]


def test_explain_names_the_rivals_and_the_features(run):
    text = "Odile met Bram. She thanked him."
    (found,) = json.loads(
        run("explain", "--text", text, "--phrase", "she", "--model", "en", "--json").stdout
    )["explanations"]
    assert [option["phrase"]["text"] for option in found["options"]] == ["Odile", "Bram"]
    assert "gender_agreement" in " ".join(reason["feature"] for reason in found["deciding"][:3])
    assert "She (16–19) → Odile (0–5), confidence" in run("explain", "--text", text).stdout


def test_a_given_name_joins_the_full_name_and_not_a_part_of_it(shipped):
    text = "Odile Varenne has repaired clocks for years. Odile says she is proud."
    assert chains(shipped(text)) == [["Odile Varenne", "Odile", "she"]]


def test_reasons_come_in_plain_words(shipped):
    result = shipped("Odile met Bram. She thanked him, and he bought a boat.")
    first, second = result.explain("She").options
    assert first.summary == "same gender and number; subject of the sentence before"
    assert second.summary == "different gender; object in the sentence before"
    he, boat = result.explain("he"), result.explain("a boat")
    assert {o.phrase.text: o.entity.text for o in he.options}["him"] == "Bram"
    assert he.alone + sum(option.probability for option in he.options) == pytest.approx(1, abs=0.01)
    assert (he.why_alone, boat.antecedent, boat.alone > 0.5) == ("", None, True)
    assert "indefinite" in boat.why_alone
    assert "did not take these words" in result.explain("met Bram. She").why_alone
