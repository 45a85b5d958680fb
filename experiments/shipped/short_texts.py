"""How many spans `en-neural` should keep of a short text.

    python experiments/shipped/short_texts.py

Runs of one to three sentences, from the training documents that the model never saw.
"""

import logging
from dataclasses import replace

from copies import excerpts
from data import bare, held_out_documents

import featcoref


def main() -> None:
    logging.disable(logging.WARNING)
    texts = list(excerpts(list(map(bare, held_out_documents())), 1))
    short = [text for text in texts if len(text.document.words) <= 20]
    model = featcoref.load("en-neural")
    for fewest in (0, 4, 8, 12, 16, 24):
        model._resolver.settings = replace(model._resolver.settings, fewest_kept=fewest)
        for key in (short, texts):
            conll = featcoref.score(key, model.predict(key)).conll
            print(f"fewest_kept={fewest}: {conll:.1f} on {len(key)} texts")


if __name__ == "__main__":
    main()
