"""Train the parser `tagger`, on GUM's tags and on those that en_core_web_sm gives other texts.

for name in ontogum gap litbank; do featcoref corpus get $name; done
python experiments/shipped/build_tagger.py
"""

import logging
from collections import Counter
from dataclasses import replace

import numpy as np
from data import ENGLISH, SHIPPED, bare, gap, gap_documents, open_documents
from scipy import sparse
from sklearn.svm import LinearSVC

import featcoref
from featcoref import Document
from featcoref.annotate.annotator import Annotator
from featcoref.annotate.tagger import OFFSETS, WEIGHTS, Tagger, features, padded
from featcoref.annotate.tokenizing import plain

TARGET = SHIPPED / "en" / "tagger"
FEWEST = 3  # occurrences of a feature
STEP, LEAST = 1 / 64, 2  # a weight is a whole number of steps, or else nothing


def as_typed(document: Document) -> Document:
    words = (plain(ENGLISH.normal_word(word), ENGLISH) for word in document.words)
    return replace(document, words=tuple(words))


def main() -> None:
    logging.disable(logging.WARNING)
    teacher = Annotator(ENGLISH, "given", "spacy:en_core_web_sm", cached=True)
    novels = [bare(example).document for example in featcoref.read("litbank:train")]
    documents = [example.document for example in open_documents()]
    documents += gap_documents(gap("train"), teacher) + teacher.complete(novels)
    words, places, tags = [], [], [tag for document in documents for tag in document.tags]
    for padded_words, real in map(padded, map(as_typed, documents)):
        places += [len(words) + place for place in real]
        words += padded_words
    types, numbers, counts = *np.unique(np.array(words, object), return_inverse=True), Counter()
    for word, count in zip(types, np.bincount(numbers), strict=True):
        counts.update(dict.fromkeys(features(word), count))
    names = {name: i for i, name in enumerate(sorted(k for k in counts if counts[k] >= FEWEST))}
    cells = [(i, names[k]) for i, word in enumerate(types) for k in features(word) if k in names]
    of_type = sparse.csr_matrix((np.ones(len(cells)), tuple(zip(*cells, strict=True))))
    rows = sparse.hstack([of_type[numbers[np.array(places) + step]] for step in OFFSETS], "csr")
    model = LinearSVC(C=0.05, dual=True, tol=0.1, fit_intercept=False, random_state=0)
    steps = np.rint(model.fit(rows, tags).coef_.T / STEP).clip(-127, 127).astype(np.int8)
    weights = (steps * (abs(steps) >= LEAST)).reshape(len(OFFSETS), len(names), -1).swapaxes(0, 1)
    arrays = {
        "features": np.frombuffer("\n".join(names).encode(), np.uint8),
        "tags": model.classes_.astype(str),
        "weights": np.ascontiguousarray(weights),
    }
    TARGET.mkdir(exist_ok=True)
    np.savez_compressed(TARGET / WEIGHTS, **arrays)
    dev = [as_typed(example.document) for example in featcoref.read("ontogum:dev")]
    pairs = zip(dev, Tagger(TARGET, ENGLISH).parse(dev, False), strict=True)
    right = [a == b for key, answer in pairs for a, b in zip(key.tags, answer.tags, strict=True)]
    print(f"Tags right on OntoGUM dev: {np.mean(right):.1%}")


if __name__ == "__main__":
    main()
