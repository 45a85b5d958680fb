"""Sharing a model does not share its corpus."""

import json
import re
from collections import Counter

import featcoref
from featcoref import shipped
from featcoref.classical.features.registry import ATOMS
from featcoref.classical.templates import sets
from featcoref.classical.templates.template import Template


def stored_words(folder):
    templates = json.loads((folder / "inspection.json").read_bytes())["templates"]
    values = (value["value"] for template in templates for value in template["values"])
    return set(re.findall(r"\w+", " ".join(values)))


def test_no_atom_lets_a_name_or_a_rare_word_through_unless_asked(sample_train, tmp_path):
    names = (name for name, atom in ATOMS.items() if atom.side != "antecedent" and name != "stack")
    (feats := tmp_path / "all.toml").write_text(sets.dumps(list(map(Template.parse, names))))
    documents = [example.document for example in sample_train[:12]]
    texts_with = Counter(word for d in documents for word in set(map(str.lower, d.words)))
    tagged = {pair for d in documents for pair in zip(d.words, d.tags, strict=True)}
    private = {word for word, tag in tagged if tag == "NNP" and len(word) > 3}
    private |= {word for word, tag in tagged if tag == "VBD" and texts_with[word] == 1}
    private -= {"added", "dropped"}  # which are also values of our own
    found = []
    for keep in (True, False):
        options = {"system": "ranker", "feats": str(feats), "settings": {"keep_names": keep}}
        featcoref.train(sample_train[:12], **options).save(folder := tmp_path / str(keep))
        found.append(stored_words(folder))
    assert len(private & found[0]) > 30
    assert (private | set(map(str.lower, private))) & found[1] == set()
    assert {"the", "nominal", "nsubj", "NP"} <= found[1]


def test_the_shipped_model_can_be_inspected_and_names_nobody(run):
    assert "anaphor.shape" in run("inspect", "en", "--top", 1).stdout
    capitalised = {word for word in stored_words(shipped.MODELS["en"]) if word.istitle()}
    assert capitalised <= {"S", "X"}  # labels of trees
