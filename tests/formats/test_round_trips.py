from dataclasses import replace

import pytest
from builders import clusterings
from hypothesis import given
from hypothesis import strategies as st

import featcoref
from featcoref.core.coreference import Example
from featcoref.core.document import Document
from featcoref.core.text_files import read_text
from featcoref.formats.files import FORMATS, format_of_name

WORD = st.sampled_from(["a", "#", "-", "_", "(", "1", "(1)", "é", "🚲", "*", "|", '"', "{"])


@st.composite
def examples(draw):
    words = tuple(draw(st.lists(WORD, min_size=1, max_size=12)))
    starts = sorted({0} | draw(st.sets(st.integers(0, len(words) - 1))))
    genre = draw(st.sampled_from([None, "news"]))
    document = Document("d", words, tuple(starts), genre=genre)
    return Example(document, draw(clusterings(len(words))))


@pytest.mark.parametrize("name", FORMATS)
@given(example=examples())
def test_what_is_written_is_read(name, example):
    module = FORMATS[name]
    assert list(map(module.parse, module.split(module.write([example]), "f"))) == [example]


@pytest.mark.parametrize("name", ["conllu", "jsonlines", "conll"])
def test_the_sample_keeps_its_layers(name, sample_dev, tmp_path):
    bare = [replace(example, source=None) for example in sample_dev]
    featcoref.write(bare, tmp_path / f"dev.{name}.gz")
    if name == "conll":  # it has no columns for dependencies
        bare = [replace(e, document=replace(e.document, dependencies=None)) for e in bare]
    assert list(featcoref.read(tmp_path / f"dev.{name}.gz")) == bare


def test_real_files_keep_every_line_and_chain(data):
    patterns = (
        "gum/dep/*_news_*",
        "gum/coref/ontogum/*/*_news_*",
        "winobias/*conll",
        "litbank/dev/*",
    )
    files = [file for pattern in patterns for file in data.glob(pattern)]
    assert len(files) > 40
    for file in files:
        module, original = FORMATS[format_of_name(file)], list(featcoref.read(file))
        assert "\n".join(module.write(original)).strip() == read_text(file).strip()
        rewritten = module.write(replace(e, clusters=(*e.clusters,)) for e in original)
        assert list(map(module.parse, module.split(rewritten, str(file)))) == original
