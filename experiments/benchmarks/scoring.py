"""How long scoring OntoGUM dev and testing a difference take, beside reading that file."""

import logging
import time
from dataclasses import replace
from pathlib import Path

import featcoref
from featcoref.evaluation.comparison import compare
from featcoref.experiments.results import RunResult

RESULTS = Path(__file__).parents[1] / "systems" / "results"


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


def response(key, name):
    documents = RunResult.read(RESULTS / f"{name}.0.json").documents
    return [replace(e, clusters=answer.clusters) for e, answer in zip(key, documents, strict=True)]


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    score = featcoref.score
    key, reading = timed(lambda: list(featcoref.read("ontogum:dev")))
    first, second = response(key, "ranker"), response(key, "boosted")
    baseline = score(key, first)  # which also pays for the imports
    scores, scoring = timed(lambda: score(key, second))
    _, testing = timed(lambda: compare({"a": baseline.counts, "b": scores.counts}, {"b": ["a"]}))
    for name, seconds in {"reading": reading, "scoring": scoring, "testing": testing}.items():
        print(f"{name}: {seconds:.3f} s, {seconds / reading:.2f}×")
