"""Pronouns that FEATS do not tell apart, and labels that are not those of training."""

import random
from dataclasses import replace

import pytest

import featcoref
from featcoref import FeatcorefError

PEOPLE = [("Pekka", "han", 1), ("Liisa", "hon", 2)]


def document(number):
    choose = random.Random(number)
    (a, _, x), (b, _, y) = choose.sample(PEOPLE, 2)
    rows = [f"# newdoc id = d{number}", f"1 {a} {a} PROPN _ _ 2 nsubj _ Entity=(e{x})"]
    rows += ["2 ser se VERB _ _ 0 root _ _", f"3 {b} {b} PROPN _ _ 2 obj _ Entity=(e{y})", ""]
    for _, form, entity in choose.choices(PEOPLE, k=6):
        rows.append(f"1 {form} {form} PRON _ Person=3|PronType=Prs 2 nsubj _ Entity=(e{entity})")
        rows += ["2 ler le VERB _ _ 0 root _ _", ""]
    return "\n".join(row if "#" in row else row.replace(" ", "\t") for row in rows) + "\n"


@pytest.fixture
def corpus(read_text):
    return read_text("".join(map(document, range(36))))


@pytest.mark.parametrize("system", ["ranker", "boosted", "stacked", "mass", "best"])
def test_forms_that_the_corpus_never_joins_stay_apart(system, corpus, tmp_path):
    settings = {"hash_bits": 14}
    if system in ("mass", "best"):  # the decoders of span
        pytest.importorskip("torch", reason="needs the extra `neural`")
        from neuralcoref_gat.encoder.untrained import build

        encoder = build(tmp_path / "encoder", corpus[0].document.words, "tiny")
        settings = {"encoder": str(encoder), "epochs": 2, "threshold": 0.01}
        system, settings = "span", settings | {"decoder": system}
    featcoref.train(corpus[:30], system=system, language="sv", settings=settings).save(
        tmp_path / "m"
    )
    predicted = featcoref.load(tmp_path / "m").predict(corpus[30:])
    chains = [{m.text(one.document) for m in chain} for one in predicted for chain in one.clusters]
    assert any("han" in chain for chain in chains)
    assert not any({"han", "hon"} <= chain for chain in chains)


def test_other_relations_than_the_model_learnt_are_refused(corpus):
    model, given = featcoref.train(corpus, system="ranker", language="sv"), corpus[0].document

    def relabelled(*labels):
        relations = (labels * 9)[: len(given.words)]
        return replace(given, dependencies=replace(given.dependencies, relations=relations))

    model.resolve(relabelled("obl", "amod", "case"))  # rare in its corpus, but UD's
    with pytest.raises(FeatcorefError, match="relations sb, oa, nk, which the model never learnt"):
        model.resolve(relabelled("sb", "oa", "nk"))


def test_a_model_with_a_parser_learns_and_is_scored_on_that_parsers_tags(corpus, monkeypatch):
    class Parser:
        fingerprint = "0"

        def trained_on(self, document):
            return None

        def parse(self, documents, split):
            known = {one.document.words: one.document for one in corpus}
            return [replace(known[d.words], tags=("own",) * len(d.words)) for d in documents]

    monkeypatch.setattr("featcoref.annotate.annotator.open_parser", lambda *_: Parser())
    for deps, tag in ((None, "own"), ("given", "PROPN")):
        model = featcoref.train(corpus, system="ranker", language="sv", parser="stanza", deps=deps)
        assert model.annotator.complete([corpus[0].document])[0].tags[0] == tag
