"""A neural model on one text of 50,000 tokens, and on the same text in its pieces. POSIX only.

python experiments/neural/long_document.py MODEL

The text is OntoGUM's dev and then some of its train. Mention recall is counted on the dev part.
"""

import logging
import sys
from itertools import chain
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))

from scaling import joined

import featcoref
from featcoref.experiments.costs import peak_megabytes


def main(folder: str) -> None:
    logging.disable(logging.WARNING)
    model, dev = featcoref.load(folder), list(featcoref.read("ontogum:dev"))
    documents, gold, size = [], set(), 0
    for example in chain(dev, featcoref.read("ontogum:train")):
        if size >= 50_000:
            break
        if len(documents) < len(dev):
            gold |= {
                (size + m.start, size + m.end) for cluster in example.clusters for m in cluster
            }
        documents.append(example.document)
        size += len(example.document.words)
    found = {
        (m.start, m.end) for cluster in model.resolve(joined(documents)).clusters for m in cluster
    }
    peak = peak_megabytes() / 1e3
    recall = 100 * len(found & gold) / len(gold)
    print(f"{size:,} tokens as one: mention recall {recall:.1f}, {peak:.1f} GB", flush=True)
    print(f"in pieces: {featcoref.score(dev, model.predict(dev))['mentions'].recall:.1f}")


if __name__ == "__main__":
    main(sys.argv[1])
