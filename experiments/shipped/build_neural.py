"""Train `en-neural` on gold chains and the teacher's, and export it. It resumes if stopped.

for name in ontogum gap litbank; do featcoref corpus get $name; done
python experiments/shipped/build_neural.py [--bf16]
"""

import logging
import sys

from calibrating import calibrate_edits, calibrate_links
from data import ENGLISH, HERE, SHIPPED, bare, excerpts, open_documents, teacher_labelled

import featcoref
from featcoref import Corpus
from featcoref.annotate.annotator import Annotator

TARGET, IN_PYTORCH = SHIPPED / "en" / "neural", HERE / "models" / "en-neural"
SETTINGS = {
    "encoder": "google/flan-t5-small",
    "depth": 1.0,
    "window": 384,
    "overlap": False,
    "segments": 2,
    "epochs": 6,
    "tuned_layers": 7,  # the first holds the position biases, and attention is faster if they stay
    "tuned_epochs": 6,
    "encoder_rate": 2e-4,
    "tuned_rate": 4e-4,
    "threshold": 0.3,
    "guards": True,
    "one_speaker": True,
    "full_stops": True,
    "predict_singletons": "no",
    "held_out": 0,
    "checkpoint_every": 500,
    "precision": "bf16" if "--bf16" in sys.argv else "auto",
}


def corpora() -> list[Corpus]:
    """A weight is a document's visits an epoch, and a visit reads up to about 550 words."""
    gold = list(map(bare, open_documents()))
    snippets, novels = teacher_labelled(Annotator(ENGLISH, None, "tagger"))
    short = [*excerpts(gold, 1), *excerpts(snippets + novels, 0.25)]
    return [
        Corpus(gold, weight=3),
        Corpus(snippets, weight=0.3),
        Corpus(novels, weight=1.5),
        Corpus(short, weight=150 / len(short)),
    ]


def main() -> None:
    logging.disable(logging.WARNING)
    if not IN_PYTORCH.exists():
        options = {"parser": "tagger", "settings": SETTINGS, "checkpoints": f"{IN_PYTORCH}.run"}
        featcoref.train(corpora(), system="span", **options).save(IN_PYTORCH)
    featcoref.load(IN_PYTORCH).export(TARGET, overwrite=True)
    calibrate_links(TARGET)
    calibrate_edits(TARGET)


if __name__ == "__main__":
    main()
