"""A user says --language, and all else works."""

import json
import random
from dataclasses import replace
from pathlib import Path

import pytest
from builders import FITTING, SYSTEMS, validate

import featcoref

HEADS = {"match": "head", "singletons": "drop", "zeros": "dependency"}
# A point under what each scores. Half the links are a zero's, whose antecedent is a toss-up.
MUC_FLOORS = {"stacked": 67.5, "stacked-2012": 58, "ranker": 70.5, "boosted": 70.5}


@pytest.fixture(scope="module")
def ranker(invented, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "ranker"
    featcoref.train(invented, system="ranker", language="qaa").save(folder)
    return folder


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_classical_system_links_pronouns_and_zeros(invented, system, tmp_path):
    model = featcoref.train(invented[:12], system=system, language="qaa", settings=SYSTEMS[system])
    model.save(tmp_path / "model")
    predicted = list(featcoref.load(tmp_path / "model").predict(invented[12:]))
    assert predicted == list(model.predict(invented[12:]))
    assert any(m.start == m.end for example in predicted for c in example.clusters for m in c)
    assert featcoref.score(invented[12:], predicted, **HEADS)["muc"].f1 > MUC_FLOORS[system]


def test_gender_decides(invented, ranker):
    model = featcoref.load(ranker)
    for example in invented:
        feats = example.document.feats
        links = [
            k for k in model.resolve(example.document).links if k.anaphor.end - k.anaphor.start == 1
        ]
        assert len(links) == 4
        for link in (k for k in links if k.antecedent.start < k.antecedent.end):
            assert feats[link.anaphor.head][:10] == feats[link.antecedent.head][:10]


def test_explain_and_the_page_show_a_zero(run, invented_file, ranker):
    shown = run("explain", invented_file, "--model", ranker, "--phrase", "∅", "--trees").stdout
    assert "∅ (" in shown
    assert "3 sing zero" in shown
    assert "[NP] anaphor" in shown
    record = json.loads(
        run("resolve", invented_file, "--model", ranker, "--to", "json").stdout.splitlines()[0]
    )
    assert "∅" in [phrase["text"] for chain in record["clusters"] for phrase in chain]
    assert ">∅<" in run("resolve", invented_file, "--model", ranker, "--to", "html").stdout


def test_selection_finds_a_plugins_use_of_morphology(run, invented_file, forget_plugins):
    Path("mine.py").write_text(
        "import featcoref\n"
        "@featcoref.pair_feature\n"
        "def same_gender(document, antecedent, anaphor):\n"
        "    assert featcoref.tree_node(document, anaphor).label() == 'NP'\n"
        "    return document.feats[antecedent.head][:10] == document.feats[anaphor.head][:10]\n"
    )
    Path("start.toml").write_text('format = 2\npair = ["sentence_distance * anaphor.shape"]')
    Path("pool.toml").write_text('format = 2\npair = ["same_gender * anaphor.shape", "nested"]')
    options = ["--train", invented_file, "--language", "qaa", "--system", "ranker"]
    options += ["--plugin", "mine.py", "--feats", "start.toml", "--pool", "pool.toml"]
    run("select-features", *options, "--out", "chosen.toml")
    assert "same_gender" in Path("chosen.toml").read_text()


def test_a_folder_of_experiments_hides_layers_and_counts_zeros(run, invented_file):
    Path("all/qaa").mkdir(parents=True)
    Path("all/qaa/experiment.toml").write_text(
        f'format = 2\ntrain = {json.dumps(str(invented_file))}\nfolds = 2\nlanguage = "qaa"\n'
        'zeros = "dependency"\n[[run]]\nname = "a"\nsystem = "ranker"\nfeats = "bl"\n'
        'hide = ["feats", "xpos"]\n'
    )
    assert "zeros:dependency" in run("experiment", "run", "all", "--keep").stdout
    assert "| Zero |" in Path("all/qaa/table.md").read_text()
    assert len(list(featcoref.read("all/qaa/responses/a.0.conllu"))) == 16
    assert "gender=" not in Path("all/qaa/models/a.0/fold-1/inspection.json").read_text().lower()
    run("experiment", "report", "all/qaa")


def test_what_is_missing_is_named(run, invented, ranker):
    bare = [
        replace(e, document=replace(e.document, dependencies=None), source=None) for e in invented
    ]
    featcoref.write(bare, "bare.conllu")
    Path("raw.txt").write_text("Ka lira vidi ko boro.")
    for command in (
        ["train", "--train", "bare.conllu", "--language", "qaa"],
        ["resolve", "raw.txt", "--model", ranker],
    ):
        assert "--parser stanza or spacy:NAME" in run(*command, status=2).stderr
    assert "add --train" in run("train", "--language", "es", status=2).stderr
    assert "lower case" in run("train", "--language", "EN", status=2).stderr


def test_the_neural_systems_project_their_trees(invented, tmp_path):
    pytest.importorskip("transformers", reason="needs the extra `neural`")
    from neuralcoref_gat.encoder.untrained import build

    words = (word for example in invented for word in example.document.words)
    settings = FITTING | {"encoder": str(build(tmp_path, words, "tiny")), "epochs": 40}
    model = featcoref.train(invented[:4], system="gat", language="qaa", settings=settings)
    assert "PRS" in model._resolver.passages.vocabularies["constituents"]
    assert featcoref.score(invented[:4], model.predict(invented[:4]))["mentions"].precision > 80


@pytest.mark.parametrize("code", ["es", "ko"])
def test_our_conllu_is_valid_and_beats_the_prototype(corefud, code, tmp_path):
    examples = list(featcoref.read(corefud[code]))
    key, rest = examples[::4], [e for number, e in enumerate(examples) if number % 4]
    predicted = list(featcoref.train(rest, system="ranker", language=code, feats="dt").predict(key))
    featcoref.write(predicted, path := tmp_path / "response.conllu")
    validate(path)
    assert featcoref.score(key, featcoref.read(path), **HEADS).conll > {"es": 63.6, "ko": 45}[code]


def train_pipeline(code, documents, updates):
    """A spaCy pipeline in the folder `pipeline`, in place of a pretrained one."""
    import spacy
    from spacy.tokens import Doc
    from spacy.training import Example

    spacy.util.fix_random_seed(0)
    nlp, examples = spacy.blank(code), []
    nlp.add_pipe("morphologizer")
    nlp.add_pipe("parser", config={"min_action_freq": 1})
    for document in documents:
        arcs = document.dependencies
        heads = [token if head < 0 else head for token, head in enumerate(arcs.governors)]
        labels = [label.replace("root", "ROOT") for label in arcs.relations]
        layers = {"pos": list(document.upos), "morphs": list(document.feats)}
        gold = Doc(nlp.vocab, list(document.words), heads=heads, deps=labels, **layers)
        examples.append(Example(Doc(nlp.vocab, list(document.words)), gold))
    optimizer = nlp.initialize(lambda: examples)
    for update in range(updates):
        nlp.update(random.Random(update).sample(examples, 2), sgd=optimizer)
    nlp.to_disk("pipeline")


def test_raw_spanish_through_a_tiny_spacy_pipeline(corefud, run):
    examples = sorted(featcoref.read(corefud["es"]), key=lambda e: len(e.document.words))[:50]
    train_pipeline("es", [example.document for example in examples], 50)
    featcoref.train(examples, system="ranker", language="es", feats="dt").save("model")
    text = "El gobierno aprobó una ley. Los sindicatos dijeron que la ley es injusta."
    found = run("resolve", "-", "--model", "model", "--parser", "spacy:pipeline", stdin=text)
    # Where a mention ends is up to the parser, and this one has barely begun to learn.
    starts = [[phrase["start"] for phrase in own] for own in json.loads(found.stdout)["clusters"]]
    assert starts == [[text.index("una ley"), text.index("la ley")]]


def test_raw_text_through_a_tiny_spacy_pipeline(run, invented, invented_file, ranker):
    train_pipeline("xx", [example.document for example in invented], 60)
    model = featcoref.load(ranker, parser="spacy:pipeline")
    result = model("ko boro vidi ka lira. segi sha en nox.")
    assert [[phrase.text for phrase in chain] for chain in result.clusters] == [["ka lira", "sha"]]
    assert result.document.feats[7].startswith("Gender=Fem")
    assert (result.representatives[0].start, result.rewrite()) == (13, result.text)
    featcoref.write(
        [
            featcoref.Example(
                replace(e.document, tags=None, upos=None, feats=None, dependencies=None), e.clusters
            )
            for e in invented
        ],
        "bare.conllu",
    )
    options = ["--language", "qaa", "--system", "ranker", "--parser", "spacy:pipeline", "--json"]
    report = run(
        "train", "--train", "bare.conllu", "--dev", invented_file, "--allow-overlap", *options
    ).stdout
    assert json.loads(report)["muc"]["f1"] > 60
