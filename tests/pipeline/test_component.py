import pickle

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from featcoref import FeatcorefError, shipped

TEXT = "Odile  Varenne waved.\n\nShe left, and Bram followed her. He was late."


def chains(doc):
    return {
        name: ([span.text for span in group], group.attrs["representative"])
        for name, group in doc.spans.items()
    }


@pytest.fixture(scope="module")
def nlp():
    pipeline = spacy.load(shipped.folder("en", "parser"))
    pipeline.add_pipe("featcoref")
    return pipeline


def test_it_uses_the_pipelines_own_parse(independent_parser):
    nlp = spacy.load("en_core_web_sm")
    component = nlp.add_pipe("featcoref", config={"model": "en"})
    assert chains(nlp(TEXT)) == {
        "coref_clusters_1": (["Odile  Varenne", "She", "her"], 0),
        "coref_clusters_2": (["Bram", "He"], 0),
    }
    assert "parser" not in vars(component._model.annotator)


def test_chains_survive_storage_and_other_processes(nlp, tmp_path):
    doc = nlp(TEXT)
    stored = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes())
    nlp.to_disk(tmp_path / "nlp")
    copies = [Doc(nlp.vocab).from_bytes(doc.to_bytes()), *stored.get_docs(nlp.vocab)]
    copies += [*nlp.pipe([TEXT] * 2, n_process=2), spacy.load(tmp_path / "nlp")(TEXT)]
    copies.append(pickle.loads(pickle.dumps(nlp.get_pipe("featcoref")))(doc.copy()))
    assert chains(doc)
    assert all(chains(copy) == chains(doc) for copy in copies)


def test_blank_texts_pass_and_a_missing_parser_is_named(nlp):
    assert [dict(nlp(text).spans) for text in ("", " \n")] == [{}, {}]
    blank = spacy.blank("en")
    blank.add_pipe("featcoref", config={"model": "en"})
    with pytest.raises(FeatcorefError, match="after a tagger and a parser"):
        blank(TEXT)


def test_the_rewritten_text_needs_no_second_parse(nlp):
    doc = nlp("Odile Varenne said that she had run `it`.")
    assert doc._.resolved_text == "Odile Varenne said that Odile Varenne had run `it`."
    sparing = spacy.load(shipped.folder("en", "parser"))
    sparing.add_pipe("featcoref", config={"rewriting": {"sparing": True}})
    assert sparing(doc.text)._.resolved_text == doc.text
