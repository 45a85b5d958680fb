"""How processor time and memory grow. Each size runs in a process of its own. POSIX only.

python experiments/benchmarks/scaling.py corpus SYSTEM    # OntoGUM's train, once and ten times
python experiments/benchmarks/scaling.py document MODEL   # its dev as one text, once and ten times
python experiments/benchmarks/scaling.py start MODEL      # --help, and resolving one short file
"""

import logging
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import featcoref
from featcoref import Document
from featcoref.experiments.costs import peak_megabytes
from featcoref.syntax.trees import TreeBuilder, to_brackets

Measure = tuple[int, float, float]  # tokens, seconds, peak gigabytes


def joined(documents: Sequence[Document]) -> Document:
    """One document of all their sentences, with their trees and speakers."""
    builder, words, speakers, starts = TreeBuilder(), [], [], []
    for document in documents:
        starts += [len(words) + start for start in document.sentence_starts]
        for sentence in to_brackets(document.trees, document.words):
            builder.add_brackets(sentence)
        words += document.words
        speakers += document.speakers or [""] * len(document.words)
    layers = {"tags": tuple(builder.tags), "speakers": tuple(speakers), "trees": builder.build()}
    return Document("joined", tuple(words), tuple(starts), **layers)


def measure(tokens: int, work: Callable[[], object]) -> Measure:
    start = time.process_time()
    work()
    return tokens, time.process_time() - start, peak_megabytes() / 1e3


def corpus(system: str, times: int) -> Measure:
    logging.disable(logging.WARNING)
    examples = [
        replace(example, document=replace(example.document, id=f"{example.document.id}-{copy}"))
        for copy in range(times)
        for example in featcoref.read("ontogum:train")
    ]
    tokens = sum(len(example.document.words) for example in examples)
    return measure(tokens, lambda: featcoref.train(examples, system=system))


def document(folder: str, times: int) -> Measure:
    logging.disable(logging.WARNING)
    model, documents = featcoref.load(folder), [e.document for e in featcoref.read("ontogum:dev")]
    model.resolve(documents[0])
    long = joined(documents * times)
    return measure(len(long.words), lambda: model.resolve(long))


def start(folder: str) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        path = Path(temporary) / "short.conllu"
        featcoref.write([next(featcoref.read("sample:dev"))], path)
        for arguments in (["--help"], ["resolve", str(path), "--model", folder]):
            seconds = []
            for _ in range(5):
                before = time.perf_counter()
                subprocess.run(["featcoref", *arguments], check=True, capture_output=True)
                seconds.append(time.perf_counter() - before)
            print(f"featcoref {arguments[0]}: {sorted(seconds)[2]:.2f} s (median of 5)")


def main(what: str, subject: str) -> None:
    if what == "start":
        return start(subject)
    work, first = {"corpus": corpus, "document": document}[what], None
    for times in (1, 10):
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            tokens, seconds, peak = process.submit(work, subject, times).result()
        first = first or seconds
        print(f"{tokens:,} tokens: {seconds:.1f} s ({seconds / first:.1f}×), {peak:.1f} GB")
    return None


if __name__ == "__main__":
    main(*sys.argv[1:])
