"""Selection's trials a second, against retraining with scikit-learn from scratch. One core.

    python experiments/benchmarks/trials.py

Both sides try templates of the default pool on top of bl-2012, train on three quarters of OntoGUM's
train and score the rest. From scratch means computing the features, fitting a regression to
every pair, as the ranker sees every pair, and decoding. Finding the mentions is left out of both.
"""

import logging
import time

import numpy as np

import featcoref
from featcoref.classical.learning import logistic
from featcoref.classical.learning.decoding import link_by_pairs
from featcoref.classical.learning.linear import LinearModel
from featcoref.classical.selection.selector import Plan, Selector
from featcoref.classical.templates.hashing import encode
from featcoref.core.system import Options
from featcoref.pipeline.training import Trainer


def from_scratch(templates, training, held_out, bits: int) -> None:
    for document in (*training, *held_out):
        document.pairs.mentions.cache.clear()
    rows = np.vstack([encode(templates, document.pairs, bits).T for document in training])
    labels = np.concatenate([document.labels for document in training])
    model = LinearModel(
        templates, logistic.fit(rows, labels, np.ones(len(rows)), bits, 0.25, 0.1, 0)
    )
    for document in held_out:
        scores = model.score(document.pairs)
        decoded = link_by_pairs(document.pairs, scores, (-1.0,) * 4, "best-first", True)
        document.gold.counts(decoded.clusters)


def main() -> None:
    logging.disable(logging.WARNING)
    trainer = Trainer(Options("ranker", "bl-2012"))
    system, examples = trainer.system, trainer.annotate(featcoref.read("ontogum:train"))[0]
    selector = Selector(system, Plan(protocol="paper"))
    trials, start, pool = selector.trials(examples)[0], system.templates, selector.pool
    corpus = list(zip(system.label(examples), trials.folds, strict=True))
    split = [[document for document, fold in corpus if fold == wanted] for wanted in (-1, 0)]
    trials.screen((start, pool[:1]))  # the baseline, which all the trials of a round share
    ways = {
        "scikit-learn from scratch": (pool[::200], lambda t: from_scratch((*start, t), *split, 22)),
        "retrained from cached columns": (
            pool[::10],
            lambda t: trials.compare((start, (*start, t))),
        ),
        "screened": ([pool], lambda templates: trials.screen((start, templates))),
    }
    slowest = None
    for name, (items, work) in ways.items():
        before = time.process_time()
        for item in items:
            work(item)
        rate = (len(pool) if name == "screened" else len(items)) / (time.process_time() - before)
        slowest = slowest or rate
        print(f"{name}: {rate:.2f} trials a second ({rate / slowest:.0f}×)")


if __name__ == "__main__":
    main()
