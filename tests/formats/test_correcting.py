"""Predictions go out to annotation tools and come back with the same text and chains."""

import tempfile
from pathlib import Path
from random import Random

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import featcoref
from featcoref import Example, Mention
from featcoref.annotate.annotator import Annotator
from featcoref.core.raw_text import RawText
from featcoref.languages import get_language

PIECES = ["Imke", "didn't", '"', "“she”", ".", ",", "don’t", "[3]", "<p>", "&amp;", "a|b", "\\s"]
PIECES += [
    " ",
    " ",
    "  ",
    "\n",
    "\n\n",
    "\r\n",
    "\t",
    "\xa0",
    "\u2028",
    "😀",
    "é",
    "wa-\nter",
    "#",
    "_",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=25).map("".join)
TOKENIZER = Annotator(get_language("en"), None, "tagger", any_language=True)


def by_characters(item, text):
    """Each mention as the places of its characters, less white space."""
    offsets = item.document.offsets
    return sorted(
        sorted(
            [at for at in range(offsets[m.start][0], offsets[m.end - 1][1]) if text[at].strip()]
            for m in chain
        )
        for chain in item.clusters
    )


@given(TEXTS, st.randoms(use_true_random=False))
@example('Imke didn\'t go, so "she" stayed.\n', Random(0))
def test_any_text_goes_to_brat_and_back(text, random):
    text = f"It {text.replace(chr(0), '')} is."
    document = TOKENIZER.tokens(RawText("notes/a b.txt", text))
    words = [t for t, (a, b) in enumerate(document.offsets) if any(map(str.isalnum, text[a:b]))]
    ends = sorted(random.sample(words, min(len(words), 6)))
    mentions = [Mention(*pair) for pair in zip(ends, [end + 1 for end in ends], strict=True)]
    chains = [mentions[::2], mentions[1::2], [Mention(ends[0], ends[-1] + 1)] * (len(ends) > 1)]
    predicted = Example(document, tuple(tuple(chain) for chain in chains if chain), text=text)
    with tempfile.TemporaryDirectory() as name:
        featcoref.write([predicted], between := Path(name, "predicted.conllu"))
        featcoref.write(featcoref.read(between), folder := Path(name, "out"), "brat")
        assert (folder / "a b.txt").read_bytes().decode() == text
        (back,) = featcoref.read(folder)
    assert by_characters(back, text) == by_characters(predicted, text)


@pytest.mark.parametrize(
    "text", ['Imke didn\'t go, so "she" stayed.', "Ann[3] left.  She's *here*."]
)
def test_from_texts_to_both_tools(text, run):
    for name in ("texts/a.txt", "texts/more/a.txt"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, "utf-8")
    run("resolve", "texts", "-o", "predicted.conllu")
    assert "SpaceAfter=No" in Path("predicted.conllu").read_text("utf-8")
    for tool in ("brat", "webanno"):
        run("convert", "predicted.conllu", tool, "--to", tool)
        assert len(list(featcoref.read(tool))) == 2
    assert Path("brat/a.txt").read_text("utf-8") == text
    words = next(featcoref.read("webanno/a.tsv")).document
    assert [text[start:end] for start, end in words.offsets] == list(words.words)
    assert "".join(words.words) == "".join(text.split())
    assert "may hold corrections" in run("convert", "brat", "brat", "--to", "brat", status=2).stderr


def test_a_corpus_keeps_its_chains_and_its_spacing_in_brat(ontogum, run):
    run("convert", ontogum["dev"], "anna", "--to", "brat")
    assert "I don't" in "".join(path.read_text("utf-8") for path in Path("anna").glob("*.txt"))
    assert featcoref.score(featcoref.read(ontogum["dev"]), featcoref.read("anna")).conll == 100


def test_agreement_is_the_same_either_way_round(run, sample_dev):
    featcoref.write(sample_dev, "anna", "brat")
    featcoref.write([Example(e.document, e.clusters[1:]) for e in sample_dev], "ben", "brat")
    one, other = (run("score", *pair).stdout for pair in (("anna", "ben"), ("ben", "anna")))
    (line,) = (line for line in one.splitlines() if line.startswith("CoNLL"))
    assert line in other and 0 < float(line.split()[-1]) < 100
