"""Store what this version writes, in a folder that every later version must open.

FEATCOREF_TEST_DATA=... python tests/released/build.py NAME

Run it for each release. After adding an atom, give a new NAME and --atoms, which stores only the
atoms' values and needs no test data. It never replaces a file: rebuilding one would hide a break.
"""

import os
import shutil
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

sys.path.insert(0, str(Path(__file__).parents[1]))

from released import snapshots
from universal.conftest import invented_text

import featcoref
from featcoref.batch.output import Output
from featcoref.classical.features.plugins import load_plugin
from featcoref.classical.features.registry import ATOMS
from featcoref.classical.templates import sets
from featcoref.cli import main
from featcoref.corpora import catalogue
from neuralcoref_gat.encoder.untrained import build
from neuralcoref_gat.training.checkpoints import Progress

CLASSICAL = {"hash_bits": 12}
NEURAL = {"encoder": "encoder", "epochs": 60, "rate": 0.005, "dropout": 0, "token_dropout": 0}
NEURAL |= dict.fromkeys(["hidden_size", "token_size", "span_size", "node_size"], 24)
NEURAL |= {"label_size": 8, "widest_span": 8}
STACKED = CLASSICAL | {"stacking_folds": 2}
MODELS = {  # the system, the language and the settings
    "stacked": ("stacked", "en", STACKED),
    "stacked-2012": ("stacked-2012", "en", STACKED),
    "ranker": ("ranker", "en", CLASSICAL | {"variants": "possessor,name,modifier,pointer"}),
    "boosted": ("boosted", "en", CLASSICAL | {"tuning_folds": 2, "predict_singletons": "yes"}),
    "ranker-zh": ("ranker", "zh", CLASSICAL),
    "stacked-universal": ("stacked", "xx", STACKED),
    "ranker-universal": ("ranker", "xx", CLASSICAL),
    "boosted-universal": ("boosted", "xx", CLASSICAL | {"tuning_folds": 2}),
    "span": ("span", "en", NEURAL),
    "gat": ("gat", "en", NEURAL | {"graph": "both"}),
    "span-tuned": ("span", "en", NEURAL | {"preset": "tuned", "tuned_layers": 1}),
    "gat-fine-tuned": ("gat", "en", NEURAL | {"preset": "paper-base", "epochs": 150}),
    "ranker-plugin": ("ranker", "en", CLASSICAL),
}
PLUGIN = """import featcoref


@featcoref.pair_feature
def same_initial(document, antecedent, anaphor):
    return document.words[antecedent.head][0] == document.words[anaphor.head][0]
"""
TEMPLATES = 'format = 2\ninclude = ["bl"]\npair = ["same_initial * anaphor.kind"]\n'
EXPERIMENT = """format = 2
corpus = "sample"
test = "test.jsonlines"

[[run]]
name = "ranker"
system = "ranker"

[[run]]
name = "mine"
system = "ranker"
plugin = "plugin.py"
feats = "mine.toml"
against = "ranker"

[[run]]
name = "span"
system = "span"
settings = { encoder = "models/span/encoder", epochs = 1, hidden_size = 8, widest_span = 4 }
"""


def command(*words):
    main(list(words), standalone_mode=False)


def store_atoms():
    Path("atoms").mkdir()
    Path("corpus.conllu").write_text(invented_text(), encoding="utf-8")
    featcoref.write(featcoref.read("corpus.conllu"), "atoms/universal.conllu.gz")
    Path("corpus.conllu").unlink()
    corpora = snapshots.stored_corpora(Path())
    if "--atoms" not in sys.argv:
        data = Path(os.environ["FEATCOREF_TEST_DATA"])
        corpora["ontogum-dev"] = catalogue.get("ontogum", data / "gum")["dev"]
        corpora |= {path.name[:2]: path for path in data.glob("corefud/*/*.conllu")}
    for name, path in corpora.items():
        snapshots.store(f"atoms/{name}.json", snapshots.of_corpus(name, path, ATOMS))


def store_models():
    Path("plugin.py").write_text(PLUGIN, encoding="utf-8")
    Path("mine.toml").write_text(TEMPLATES, encoding="utf-8")
    load_plugin(Path("plugin.py"))
    corpora = {"en": "sample:train", "zh": "sample-zh:train", "xx": "atoms/universal.conllu.gz"}
    for name, (system, language, settings) in MODELS.items():
        train = list(featcoref.read(corpora[language]))[: 2 if "encoder" in settings else 10]
        if "encoder" in settings:
            build(Path("encoder"), (word for own in train for word in own.document.words), "tiny")
        feats = "mine.toml" if name.endswith("plugin") else None
        options = {"system": system, "feats": feats, "language": language, "settings": settings}
        featcoref.train(train, **options).save(folder := Path("models", name))
        shutil.rmtree("encoder", ignore_errors=True)
        answers = (replace(own, source=None) for own in featcoref.load(folder).predict(train[:2]))
        featcoref.write(answers, f"models/{name}.{'conllu' if language == 'xx' else 'jsonlines'}")


def store_selection():
    words = "select-features --system ranker --feats bl-2012 --pool pool-ps --max-added 1"
    command(*words.split(), "--out", "selected.toml")
    Path("selected.png").unlink()
    snapshots.store("selected.json", list(map(str, sets.load("selected.toml", "en"))))


def store_results():
    Path("experiment.toml").write_text(EXPERIMENT, encoding="utf-8")
    featcoref.write(list(featcoref.read("sample:dev"))[:2], "test.jsonlines")
    command("experiment", "run", ".")
    Path("tables/scores.csv").rename("scores.csv")
    shutil.rmtree("tables")
    Path("table.md").unlink()


class Stop(Exception):
    pass


def stop_after(owner, method, calls, words):
    """Run a command until a method has returned so many times."""
    original, returned = getattr(owner, method), []

    def counted(*arguments):
        returned.append(original(*arguments))
        if len(returned) == calls:
            raise Stop

    with patch.object(owner, method, counted), suppress(Stop):
        command(*words)
    assert len(returned) == calls


def store_stopped_runs():
    for name, (source, text, words) in snapshots.RESOLVING.items():
        (folder := Path("stopped", name)).mkdir(parents=True)
        Path(source).write_bytes(text.encode())
        stop_after(Output, "write", 1, words)
        for path in Path().glob(f"{words[-1]}.*"):
            shutil.copy(path, folder)
        command(*words, "--resume")
        Path(words[-1]).rename(folder / "finished")
        Path(source).unlink()
    for name, (checkpoints, words) in snapshots.TRAINING.items():
        shutil.rmtree(Path(os.environ["FEATCOREF_HOME"], "heads"), ignore_errors=True)
        stop_after(Progress, "save", checkpoints, words)
        unwanted = shutil.ignore_patterns("*.png", "*.jsonl")
        shutil.copytree("resumed.checkpoints", folder := Path("stopped", name), ignore=unwanted)
        command(*words)
        Path("resumed/metrics.jsonl").rename(folder / "finished")
        shutil.rmtree("resumed")


def copy_if_new(source, target):
    if not Path(target).exists():
        shutil.copy(source, target)


if __name__ == "__main__":
    release = Path(__file__).absolute().parent / sys.argv[1]
    with tempfile.TemporaryDirectory() as work, tempfile.TemporaryDirectory() as home:
        os.environ["FEATCOREF_HOME"] = home
        os.chdir(work)
        store_atoms()
        if "--atoms" not in sys.argv:
            store_models()
            store_selection()
            store_results()
            store_stopped_runs()
        shutil.copytree(work, release, copy_function=copy_if_new, dirs_exist_ok=True)
