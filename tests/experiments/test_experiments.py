import csv
import json
import re
from pathlib import Path

import pytest
from builders import wait_for

import featcoref
from featcoref import storage
from featcoref.report.tables import Table

EXAMPLE = re.search(
    r"```toml\n(.*?)```",
    (Path(__file__).parents[2] / "docs" / "experiments.md").read_text("utf-8"),
    re.DOTALL,
)[1]
HOSTILE = "=SUM(A1) <script>alert(1)</script> 50% & $5_x |"


def write(text):
    Path("e").mkdir(exist_ok=True)
    Path("e/experiment.toml").write_text(text, "utf-8")


def table(name, folder="e"):
    with Path(folder, "tables", f"{name}.csv").open(encoding="utf-8") as lines:
        return {row["System"]: row for row in csv.DictReader(lines)}


def test_the_manuals_experiment_from_run_to_report(run, sample_dev, browse):
    write(f'{EXAMPLE}\n[[run]]\nname = "{HOSTILE}"\nresponse = "other.conll"\n')
    run("experiment", "run", "e", "--jobs", 2)
    scores = table("scores")
    trained = json.loads(run("train", "--system", "ranker", "--feats", "bl", "--json").stdout)
    assert scores["No syntax"]["CoNLL"] == f"{trained['conll']:.1f}"
    assert scores["Both kinds"]["Seeds"].startswith("2 (±")
    assert scores[f"'{HOSTILE}"]["MUC"] == "not run"
    assert (
        trained["signature"].replace("|", r"\textbar{}") in Path("e/tables/scores.tex").read_text()
    )
    stored = {path: path.read_bytes() for path in Path("e/results").iterdir()}
    assert not any(b"Corran" in content for content in stored.values())

    featcoref.write(sample_dev, "e/other.conll")
    assert run("experiment", "run", "e").stderr.count("Finished") == 1
    assert all(path.read_bytes() == content for path, content in stored.items())
    assert table("pronouns")[f"'{HOSTILE}"]["All"] == "100.0"
    whole = Path("e/table.md").read_bytes()
    Path("e/table.md").unlink()
    run("experiment", "table", "e")
    assert Path("e/table.md").read_bytes() == whole

    run("experiment", "report", "e")
    page = browse("e/report.html")
    assert page.get_by_role("cell", name=HOSTILE).count() == 3
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 2
    page.locator("summary").first.click()
    page.locator("details a").first.click()
    assert page.locator(":target").get_attribute("class") == "fixed"
    assert page.locator("details .broken").count() == 0

    assert (
        "--out"
        in run(
            "experiment", "run", "e", "--train", "sample:dev", "--dev", "sample:train", status=1
        ).stderr
    )
    write(EXAMPLE.replace('"bl"', '"ps"'))
    assert "has changed since" in run("experiment", "table", "e", status=1).stderr


def test_folds_selection_and_gold_mentions_on_a_cluster(run, cluster):
    address, start_worker = cluster
    start_worker()
    write(
        'train = "sample:dev"\nfolds = 2\n[defaults]\nsystem = "ranker"\nfeats = "bl-2012"\n'
        '[[run]]\nname = "gold"\ngold_mentions = true\n'
        '[[run]]\nname = "chosen"\nselect = { pool = "pool.toml", clearance = 0.0, folds = 2 }\n'
    )
    Path("e/pool.toml").write_text('pair = ["{compatible_rank, match} * anaphor.kind"]')
    run("experiment", "run", "e", "--scheduler", address, "--out", "out")
    gold, chosen = (
        json.loads(Path(f"out/results/{n}.0.json").read_text()) for n in ("gold", "chosen")
    )
    assert len(gold["documents"]) == 9
    assert all(
        one["counts"]["mentions"][2] == one["counts"]["mentions"][3] for one in gold["documents"]
    )
    assert len(chosen["model"]["templates"]) > len(gold["model"]["templates"])


@pytest.mark.usefixtures("run")
@pytest.mark.parametrize("is_on_a_cluster", [False, True])
def test_a_plugin_with_seeds_and_selection_inside_folds(is_on_a_cluster, spawn, request):
    write(
        'train = "sample:train"\nfolds = 2\nplugin = "mine.py"\n[[run]]\nname = "a"\n'
        'system = "ranker"\nfeats = "start.toml"\nseeds = [0, 1]\n'
        'select = { pool = "pool.toml", folds = 2 }\n'
    )
    Path("e/start.toml").write_text('pair = ["sentence_distance"]')
    Path("e/pool.toml").write_text('pair = ["same_last"]')
    Path("e/mine.py").write_text(
        "import featcoref\n\n@featcoref.pair_feature\ndef same_last(d, a, b):\n"
        "    return d.words[a.end - 1].lower() == d.words[b.end - 1].lower()\n"
    )
    workers = ["--jobs", 2]
    if is_on_a_cluster:
        address, start_worker = request.getfixturevalue("cluster")
        start_worker()
        workers = ["--scheduler", address]
    assert spawn("featcoref", "experiment", "run", "e", *workers).wait(180) == 0
    for seed in (0, 1):
        result = json.loads(Path(f"e/results/a.{seed}.json").read_bytes())
        assert "same_last" in result["model"]["templates"]
    assert table("scores")["a"]["Seeds"].startswith("2")


def test_kept_models_score_the_test_documents_later(run, sample_dev):
    featcoref.write(sample_dev[:5], "dev.conllu")
    featcoref.write(sample_dev[5:], "test.conllu")
    top = 'train = "sample:train"\ndev = "dev.conllu"\nkeep = true\n'
    row = '[[run]]\nname = "a"\nsystem = "ranker"\n'
    Path("experiment.toml").write_text(top + row)
    run("experiment", "run", ".")
    assert not Path("tables/test-scores.csv").exists()
    trained_at = Path("models/a.0/manifest.json").stat().st_mtime_ns
    Path("experiment.toml").write_text(f'{top}test = "test.conllu"\n{row}')
    run("experiment", "run", ".")
    assert Path("models/a.0/manifest.json").stat().st_mtime_ns == trained_at
    for split, response, name in (("dev", "a.0", "scores"), ("test", "a.0.test", "test-scores")):
        scored = run("score", f"{split}.conllu", f"responses/{response}.jsonlines", "--json")
        assert table(name, ".")["a"]["CoNLL"] == f"{json.loads(scored.stdout)['conll']:.1f}"


def test_a_retrained_run_replaces_its_kept_model(run):
    write('format = 2\ncorpus = "sample"\n[[run]]\nname = "a"\nsystem = "ranker"\nfeats = "bl"')
    run("experiment", "run", "e", "--keep")
    write(Path("e/experiment.toml").read_text().replace('"bl"', '"bl-2012"'))
    Path("e/results/a.0.json").unlink()
    run("experiment", "run", "e")
    run("experiment", "run", "e", "--test", "sample:dev")
    assert table("test-scores")["a"]["CoNLL"] == table("scores")["a"]["CoNLL"]


def test_a_share_of_a_few_is_withheld_and_its_count_is_shown(run, sample_dev):
    featcoref.write(sample_dev[:1], "one.conllu")
    write('train = "sample:train"\ndev = "../one.conllu"\n[[run]]\nname = "a"\nsystem = "ranker"')
    run("experiment", "run", "e")
    shares, counts = table("pronouns").values()
    kinds = [kind for kind, count in counts.items() if count.isdigit()]
    assert [shares[kind] == "–" for kind in kinds] == [int(counts[kind]) < 20 for kind in kinds]
    assert "–" in shares.values()


def words_of(examples):
    """Each twice, so that none is spelt out letter by letter, which is slow."""
    return [word for example in examples for word in example.document.words] * 2


def test_a_classical_and_a_neural_row_and_one_that_fails(run, sample_dev, tmp_path):
    pytest.importorskip("torch", reason="needs the extra `neural`")
    from neuralcoref_gat.encoder.untrained import build

    encoder = build(tmp_path / "encoder", words_of(sample_dev), "tiny").as_posix()
    write(
        'train = "sample:dev"\ndev = "sample:dev"\nallow_overlap = true\n'
        '[[run]]\nname = "bad"\nsystem = "span"\nsettings = { encoder = "." }\n'
        '[[run]]\nname = "ranker"\nsystem = "ranker"\n'
        '[[run]]\nname = "gat"\nsystem = "gat"\nagainst = "ranker"\ngold_mentions = true\n'
        f'settings = {{ encoder = "{encoder}", epochs = 3 }}\n'
    )
    assert "bad, seed 0: the encoder" in run("experiment", "run", "e", status=1).stderr
    assert float(table("scores")["gat"]["CoNLL"]) > 35
    assert float(table("costs")["gat"]["Model (MB)"]) > 0


def test_a_stopped_neural_run_goes_on_with_its_encoder_from_a_folder(
    run, spawn, sample_train, sample_dev
):
    pytest.importorskip("torch", reason="needs the extra `neural`")
    from neuralcoref_gat.encoder.untrained import build

    write(
        'train = "sample:dev"\ndev = "sample:train"\n[[run]]\nname = "a"\nsystem = "span"\n'
        '[run.settings]\npreset = "paper-base"\nencoder = "maker/model"\nhidden_size = 32\n'
        "epochs = 8\ncheckpoint_every = 4\n"
    )
    build(Path("e/maker/model"), words_of([*sample_train, *sample_dev]), "tiny")
    stopped = spawn("featcoref", "experiment", "run", "e")
    wait_for(lambda: any((storage.home() / "runs").rglob("checkpoint.safetensors")))
    stopped.terminate()
    stopped.wait()
    assert not Path("e/results/a.0.json").exists()
    run("experiment", "run", "e")
    costs = json.loads(Path("e/results/a.0.json").read_bytes())["costs"]
    assert "training_seconds" not in costs  # as it was resumed


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            ('feats = "bl"', 'feat = "bl"'),
            "experiment.toml:11: unknown key 'feat'; did you mean 'feats'?",
        ),
        (("[0, 1]", "2"), "experiment.toml:16: seeds is 2; make it a list"),
        (('against = "No syntax"', 'against = "None"'), "no run is named 'None'"),
        (('"Both kinds"', '"no-syntax"'), "two runs have the name"),
        (('"ps+dt"', '"ps+dp"'), "run 'Both kinds': 'dp' is neither"),
        (("seeds = [0, 1]", "select = { folds = 'x' }"), "run 'Both kinds': setting folds must be"),
        (("format = 3", "format = 99"), "upgrade featcoref"),
        (('corpus = "sample"', "train = []"), "name the data once"),
        (("[defaults]", "[defaults"), "experiment.toml:5: not valid TOML"),
    ],
)
def test_a_slip_is_named_before_anything_runs(change, message, run):
    write(EXAMPLE.replace(*change))
    assert message in run("experiment", "run", "e", status=1).stderr
    assert not Path("e/results").exists()


def test_a_result_is_refused_once_a_file_behind_it_has_changed(run, sample_dev):
    featcoref.write(sample_dev[:3], "own.jsonlines")
    Path("own.toml").write_text('pair = ["match"]')
    top = 'train = "own.jsonlines"\ndev = "own.jsonlines"\nallow_overlap = true\n'
    row = '[[run]]\nname = "a"\nsystem = "ranker"\nfeats = "own.toml"'
    Path("experiment.toml").write_text(top + row)
    run("experiment", "run", ".")
    Path("own.toml").write_text('pair = ["nested"]')
    assert "own.toml has changed" in run("experiment", "run", ".", status=1).stderr
    Path("own.toml").write_text('pair = ["match"]  # a comment is no change')
    Path("own.jsonlines").write_bytes(Path("own.jsonlines").read_bytes().replace(b"NNP", b"NN"))
    assert "the training corpus has changed" in run("experiment", "run", ".", status=1).stderr


def test_text_stays_text_in_every_format():
    shown = Table("t", "T", "c", ["A", "B"], [["=SUM(A1)", "-0.5"], ["50% & $5_x", "<b>|"]])
    assert shown.csv() == "A,B\n'=SUM(A1),-0.5\n50% & $5_x,<b>|\n"
    assert r"50\% \& \$5\_x & \textless{}b\textgreater{}\textbar{} \\" in shown.latex()
    assert r"| 50% \& \$5\_x | \<b\>\| |" in shown.markdown()


def test_a_run_on_fewer_documents_and_on_projected_trees(run, sample_train, sample_dev):
    from featcoref.core.system import Options
    from featcoref.pipeline.training import Trainer, describe

    for name, examples in (("train", sample_train[:6]), ("dev", sample_dev[:2])):
        featcoref.write(Trainer(Options()).annotate(examples)[0], f"{name}.conllu")
    top = 'format = 3\ntrain = "../train.conllu"\ndev = "../dev.conllu"\nkeep = true\n'
    row = '[[run]]\nname = "few"\nsystem = "ranker"\nhide = ["trees"]\ndocuments = '
    write(f"{top}{row}7")
    assert "only 6 texts" in run("experiment", "run", "e", status=1).stderr
    write(f"{top}{row}3")
    run("experiment", "run", "e")
    assert featcoref.load("e/models/few.0").manifest["training_data"] == describe(
        sample_train[:6:2]
    )
    assert 50 < float(table("scores")["few †"]["Bracket F1"]) < 100


PAPER = """
format = 3
corpus = "sample"
[table]
columns = ["MUC P", "muc r", "B3", "CoNLL", "Against", "Gain", "p"]
caption = "Ours & theirs."
label = "tab:main"
[defaults]
documents = 8
[[run]]
name = "A"
system = "ranker"
feats = "bl"
[[run]]
name = "B"
system = "ranker"
feats = "bl"
hide = ["trees"]
deps = "parsed"
parser = "bundled"
[[run]]
name = "C"
from = "../parent"
against = ["A", "B"]
"""


def test_a_table_as_a_paper_wants_it(run, sample_dev):
    pytest.importorskip("spacy", reason="needs the extra `text`")
    run("train", "--system", "ranker", "--feats", "bl", "--out", "parent")
    write(PAPER)
    run("experiment", "run", "e", "--keep")
    rows, latex = table("scores"), Path("e/tables/scores.tex").read_text("utf-8")
    muc = featcoref.score(sample_dev, featcoref.load("e/models/c.0").predict(sample_dev))["muc"]
    assert list(rows["C"]) == ["System", "MUC P", "MUC R", "B³", "CoNLL", "Against", "Gain", "p"]
    assert (rows["C"]["MUC P"], rows["C"]["MUC R"]) == (f"{muc.precision:.1f}", f"{muc.recall:.1f}")
    assert (rows["C"]["Against"], rows[""]["Against"], rows[""]["CoNLL"]) == ("A", "B", "")
    gain = float(rows["C"]["CoNLL"]) - float(rows["B †"]["CoNLL"])
    assert float(rows[""]["Gain"]) == pytest.approx(gain, abs=0.11)
    assert r"\caption{Ours \& theirs. $\dagger$ On trees projected" in latex
    assert r"\label{tab:main}" in latex and latex.isascii()

    run("experiment", "report", "e", "--pair", "A", "C")
    page = Path("e/report.html").read_text("utf-8")
    kinds = re.findall(r"<td>(Name|Common noun|Pronoun|All)</td><td>(\d+)</td><td>\d+</td>", page)
    *parts, whole = (int(fixed) for _, fixed in kinds[-4:])
    assert sum(parts) == whole == page.count('<td class="fixed">') > 0

    run("train", "--system", "ranker", "--feats", "ps", "--out", "parent", "--overwrite")
    assert "../parent has changed" in run("experiment", "run", "e", status=1).stderr
    for slip, words in {("B3", "B4"): "no column is 'B4'", ("tab:main", "a}b"): "label"}.items():
        write(PAPER.replace(*slip))
        assert words in run("experiment", "table", "e", status=1).stderr


def test_the_templates_of_each_fold_are_shown(run):
    select = 'select = { pool = "pool.toml", grow = false, folds = 2, clearance = 0 }'
    row = f'name = "A"\nsystem = "ranker"\nfeats = "few.toml"\n{select}'
    write(f'format = 3\ncorpus = "sample"\nfolds = 2\n[[run]]\n{row}')
    Path("e/few.toml").write_text('format = 3\npair = ["anaphor.kind"]')
    Path("e/pool.toml").write_text(
        'format = 3\npair = ["antecedent.head.lower * anaphor.head.lower", "compatible_rank"]'
    )
    run("experiment", "run", "e")
    assert 'A,compatible_rank,"1, 2"' in Path("e/tables/selected.csv").read_text("utf-8")
