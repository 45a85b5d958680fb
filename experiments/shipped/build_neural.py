"""Train `en-neural` on the chains of `en-large` and then on gold, and export it.

It resumes if stopped. Run build_large.py first.

python experiments/shipped/build_neural.py [--bf16]
"""

import logging
import random
from pathlib import Path

from build_large import TARGET as TEACHER
from copies import untidy
from data import SHIPPED, open_documents, raw_texts
from fit_entities import fit
from known_links import Partial
from labelling import labelled
from stages import SHARED, both_ways, gold, pronouns, short, stage

import featcoref
from featcoref import Corpus

TARGET = SHIPPED / "en" / "neural"
FROZEN = {"encoder": "google/flan-t5-small", "depth": 1.0, "window": 384, "overlap": False}
FROZEN |= {"hidden_size": 192, "antecedents": 25, "keep_likely": True, "epochs": 6}
# The first layer holds the position biases, and attention is faster if they stay.
TUNED = {"tuned_layers": 7, "encoder_rate": 2e-4, "tuned_rate": 4e-4}


def mix(taught: float) -> list[Corpus]:
    """Gold, and the teacher's chains, of which an epoch visits the share ``taught``."""
    raw, chance = labelled(TEACHER, list(map(Partial, raw_texts()))), random.Random(0)
    messy = [untidy(example, chance) for example in raw]
    return [
        gold(2),
        short(open_documents(), 1, 100),
        both_ways(raw, 0.9 * taught),
        Corpus(messy, weight=0.1 * taught, chainless="keep"),
        short(raw, 0.1, round(300 * taught)),
        *pronouns(TEACHER, taught),
    ]


def trained() -> Path:
    frozen = stage("small-frozen", None, lambda: [gold(1)], **SHARED, **FROZEN)
    taught = stage("small-taught", frozen, lambda: mix(1), **TUNED, tuned_epochs=4)
    rates = {"encoder_rate": 1e-4, "tuned_rate": 2e-4}
    return stage("small-last", taught, lambda: mix(0.05), **rates, tuned_epochs=2)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    featcoref.load(trained()).export(TARGET, overwrite=True)
    fit(str(TARGET))
