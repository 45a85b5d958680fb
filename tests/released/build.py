"""Store what this version writes, in a new folder that every later version must open.

python tests/released/build.py NAME

Run it when a format version changes. A folder is never rebuilt: that would hide a break.
"""

import json
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import featcoref
from featcoref.classical.templates import sets
from featcoref.cli import main
from neuralcoref_gat.random_encoder import build

CLASSICAL = {"hash_bits": 12}
NEURAL = {"encoder": "encoder", "epochs": 60, "rate": 0.005, "dropout": 0, "token_dropout": 0}
NEURAL |= dict.fromkeys(["hidden_size", "token_size", "span_size", "node_size"], 24)
NEURAL |= {"label_size": 8, "widest_span": 8}
MODELS = {
    "stacked": ("stacked", "sample", CLASSICAL | {"stacking_folds": 2}),
    "stacked-2012": ("stacked-2012", "sample", CLASSICAL | {"stacking_folds": 2}),
    "ranker": ("ranker", "sample", CLASSICAL | {"variants": "possessor,name,modifier,pointer"}),
    "boosted": ("boosted", "sample", CLASSICAL | {"tuning_folds": 2, "predict_singletons": "yes"}),
    "ranker-zh": ("ranker", "sample-zh", CLASSICAL),
    "span": ("span", "sample", NEURAL),
    "gat": ("gat", "sample", NEURAL),
}
EXPERIMENT = """format = 1
corpus = "sample"

[[run]]
name = "ranker"
system = "ranker"
"""


def store_models():
    for name, (system, corpus, settings) in MODELS.items():
        train = list(featcoref.read(f"{corpus}:train"))[: 2 if settings is NEURAL else 10]
        if settings is NEURAL:
            build(Path("encoder"), (word for own in train for word in own.document.words), "tiny")
        language = corpus.partition("-")[2] or "en"
        model = featcoref.train(train, system=system, language=language, settings=settings)
        model.save(folder := Path("models", name))
        shutil.rmtree("encoder", ignore_errors=True)
        answers = (replace(own, source=None) for own in featcoref.load(folder).predict(train[:2]))
        featcoref.write(answers, f"models/{name}.jsonlines")


def store_selection():
    command = "select-features --system ranker --feats bl-2012 --pool pool-ps --max-added 1"
    main([*command.split(), "--out", "selected.toml"], standalone_mode=False)
    Path("selected.png").unlink()
    names = list(map(str, sets.load("selected.toml", "en")))
    Path("selected.json").write_text(json.dumps(names, indent=0) + "\n", encoding="utf-8")


def store_result():
    Path("experiment.toml").write_text(EXPERIMENT, encoding="utf-8")
    main(["experiment", "run", "."], standalone_mode=False)
    Path("tables/scores.csv").rename("scores.csv")
    shutil.rmtree("tables")
    Path("table.md").unlink()


if __name__ == "__main__":
    (folder := Path(__file__).parent / sys.argv[1]).mkdir()
    os.chdir(folder)
    store_models()
    store_selection()
    store_result()
