"""A few real steps of `paper-base` on one OntoGUM document, with BERT in SpanBERT's place.

python experiments/neural/paper_steps.py
"""

import logging

import featcoref
from featcoref.core.system import Options
from featcoref.pipeline.training import Trainer
from neuralcoref_gat.trainer import Training

if __name__ == "__main__":
    logging.disable(logging.WARNING)
    changes = {"preset": "paper-base", "encoder": "google-bert/bert-base-cased", "epochs": 6}
    trainer = Trainer(Options("gat", settings=changes))
    shortest = min(featcoref.read("ontogum:train"), key=lambda e: len(e.document.words))
    training = Training(
        trainer.annotate([shortest])[0], trainer.system.settings, trainer.language, 0
    )
    print(shortest.document.id, len(shortest.document.words), "words")
    for step in range(training.steps):
        print(f"step {step + 1}: loss {training.step(step):.1f}", flush=True)
