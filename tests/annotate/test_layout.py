"""What is not prose stays out of the words, and every offset stays true."""
# ruff: noqa: E501

import re

import pytest
from builders import ENGLISH
from hypothesis import given
from hypothesis import strategies as st

from featcoref import FeatcorefError, Link, Mention, Resolution, load
from featcoref.annotate.annotator import Annotator
from featcoref.core.raw_text import RawText

TAGGER = Annotator(ENGLISH, None, "tagger")


def read(text, **options):
    return TAGGER.read([RawText("d", text, **options)])[0]


def sentences(text, **options):
    document = read(text, **options)
    return " | ".join(" ".join(document.words[slice(*span)]) for span in document.sentences())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. J. Oster can't go to the U.S. He won't.", "Dr. J. Oster ca n't go to the U.S. | He wo n't ."),
        ('"Stop!" she said. "Why?" (No. 5 is $3.50.) ok', '" Stop ! " she said . | " Why ? " | ( No. 5 is $ 3.50 . ) | ok'),
        ("O'Neil’s well-known co-author cannot", "O'Neil 's well - known co-author can not"),
        ("Odile Varenne.[3][4] She[a] won.[citation needed] It [sic] is", "Odile Varenne . | She won . | It [ sic ] is"),
        ("See [the gate](https://a.example/it) and **Bram**.", "See the gate and Bram ."),
        ("Run `for it in x` at https://a.example/it, or it@a.example.", "Run `foritinx` at https://a.example/it , or it@a.example ."),
        ("He said `yes' and `no'.", "He said ` yes ' and ` no ' ."),
        ("Load it\n```js\nfor (const it of x)\n```\nit works", "Load it | it works"),
        ("Note: it rains\non us.", "Note : it rains on us ."),
    ],
    ids=range(9),
)  # fmt: skip
def test_words_and_sentences(text, expected):
    assert sentences(text) == expected


def test_markdown():
    text = "---\ntitle: it\n---\n# The gate\nIt _is_ red\n\n    it = 1\n\n- one\n- two\n\n"
    text += "| a | b |\n|---|---|\n| c | d |\n"
    assert sentences(text, is_markdown=True) == "The gate | It is red | one | two | a | b | c | d"


def test_a_transcript_is_read_as_turns_with_offsets_into_the_whole_text(shipped):
    text = "Customer: my parcel is late\nAgent: sorry\n[10:02] Agent: It is at the depot"
    result = shipped(text)
    document = result.document
    assert [document.speakers[start] for start in document.sentence_starts] == [
        "Customer",
        *["Agent"] * 2,
    ]
    assert tuple(text[slice(*span)] for span in document.offsets) == document.words
    assert all("Agent" not in edit.text for edit in result.rewriting(min_confidence=0).edits)


def test_code_and_addresses_hold_no_mention_and_are_never_rewritten(shipped):
    text = "The loader is slow. It calls `it.next()` on /srv/it/data.\n\n```\nfor (it of x)\n```\n"
    result = shipped(text + "Then `it.next()` stops it.")
    assert not any("it." in p.text or "/it" in p.text for own in result.clusters for p in own)
    rewritten = result.rewriting(min_confidence=0).text
    assert rewritten.count("`it.next()`") == 2
    assert text[text.index(" calls") :] in rewritten


@given(st.lists(st.integers(0, 9), min_size=1, max_size=8), st.sets(st.integers(0, 8)))
def test_dropping_mentions_leaves_the_rest_of_each_chain_whole(choices, dropped):
    mentions = [Mention(i, i + 1) for i in range(len(choices) + 1)]
    links = [Link(mentions[i + 1], mentions[to], 0.5) for i, to in enumerate(choices) if to <= i]
    whole, gone = Resolution.from_links(links), {Mention(i, i + 1) for i in dropped}
    expected = {tuple(m for m in chain if m not in gone) for chain in whole.clusters}
    assert set(whole.without(gone, False).clusters) == {own for own in expected if len(own) > 1}


PIECES = [
    "it",
    " ",
    "\n",
    "\r\n",
    "```",
    "`",
    "[1]",
    "[",
    "](",
    ")",
    "*",
    "# ",
    "A: ",
    "B:",
    "|",
    "-",
]


@given(st.lists(st.sampled_from([*PIECES, "a@b.c", "é", "."]), max_size=30), st.booleans())
def test_every_word_is_its_slice_of_any_marked_up_text(pieces, is_markdown):
    document = read(text := "".join(pieces), is_markdown=is_markdown)
    edges = [edge for span in document.offsets for edge in span]
    assert edges == sorted(edges)
    for word, span in zip(document.words, document.offsets, strict=True):
        assert word
        assert (
            word == text[slice(*span)].replace(" ", "")
            or "`" in word
            or re.search(r"-\s", text[slice(*span)])
        )


def test_the_tagger_tells_her_from_her_and_gives_no_syntax():
    assert read("We saw her. Her dog barked.").tags == ("PRP", "VBD", "PRP", ".", "PRP$", "NN", "VBD", ".")  # fmt: skip
    with pytest.raises(FeatcorefError, match="read no syntax"):
        load("en", parser="tagger")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("```\n\nx = it\n```\nShe left.\n- ```sh\ny\n```", "She left ."),
        ("Go.\n\n~~~ Part Two\n\nShe left.\n\n~~~", "Go . Part Two She left ."),
        ("Use <br> if a<b and she wins c>d", "Use if a < b and she wins c > d"),
        ('Ann<img alt="a < b, she said">Bo&#39;s She&shy;la', "Ann Bo 's Shela"),
        ('<script>a="`x";</script><pre>Hi</pre><script>b="y`";</script>', "Hi"),
        ("<p>One<svg></p>Two<svg><text>x</text></svg>", "One Two"),
        ("Paris-\nbased may-\nor knew it-\nhe", "Paris - based mayor knew it - he"),
    ],
)
def test_all_the_prose_is_read_and_nothing_else(text, words):
    assert " ".join(read(text).words) == words


@pytest.mark.parametrize(
    ("text", "speakers"),
    [
        ("Ann: I got this.\n> Dear you\nBo: I too.\nAnn: I left.", ["Ann", "Bo", "Ann"]),
        ("On Mon, 3 May, Ann <a@x.org>\nwrote:\n> I go.\n> Bo wrote:\n> > I ask.", ["Ann", "Bo"]),
    ],
)
def test_each_i_has_its_own_writer(text, speakers):
    document = read(text)
    pairs = zip(document.words, document.speakers, strict=True)
    assert [speaker for word, speaker in pairs if word == "I"] == speakers
