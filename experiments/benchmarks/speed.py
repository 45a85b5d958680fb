"""Every figure of speed and memory, in one run of about 40 minutes on two idle cores. POSIX only.

    for name in ontogum gap; do featcoref corpus get $name; done
    python experiments/benchmarks/speed.py [SECTION]...

It needs en_core_web_sm, and xrenner (see peers.py). A ratio marked × is against that parser alone.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import gc
import json
import logging
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from peers import ten_columns, xrenner_resolver

import featcoref
from featcoref import Document, Example, Model
from featcoref.corpora.catalogue import locate
from featcoref.experiments.costs import megabytes, peak_megabytes
from featcoref.syntax.trees import TreeBuilder, to_brackets
from featcoref.workers import in_own_process

SHORT = 25  # tokens


@cache
def dev() -> list[Document]:
    return [example.document for example in featcoref.read("ontogum:dev")]


@cache
def snippets() -> list[str]:
    lines = Path(locate("gap:train")).read_text(encoding="utf-8").splitlines()
    return [json.loads(line)["text"] for line in lines]


def trained(system: str) -> Model:
    return featcoref.train(featcoref.read("ontogum:train"), system=system)


@cache
def spacy_parser() -> Any:
    import spacy

    return spacy.load("en_core_web_sm", disable=["ner"])


def seconds_of(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def race(title: str, tokens: int, tools: Mapping[str, Callable[[], object]]) -> None:
    """The tools take turns, and each keeps its best of three, as a machine's speed drifts."""
    gc.freeze()  # so that no tool pays for collecting over the others' lexicons
    turns = [{name: seconds_of(work) for name, work in tools.items()} for _ in range(3)]
    best = {name: min(turn[name] for turn in turns) for name in tools}
    for name, seconds in best.items():
        ratio = best["en_core_web_sm"] / seconds
        print(f"{title}, {name}: {tokens / seconds:,.0f} tokens a second, {ratio:.2f}×")


def parsed() -> None:
    """Every tool gets documents that are in memory. Our time includes converting their trees."""
    from spacy.tokens import Doc

    def predicted(model: Model) -> object:
        return list(model.predict(map(Example, dev())))

    nlp, xrenner, columns = spacy_parser(), xrenner_resolver(), list(map(ten_columns, dev()))
    tools = {
        "en_core_web_sm": lambda: [nlp(Doc(nlp.vocab, list(d.words))) for d in dev()],
        "xrenner": lambda: list(map(xrenner, columns)),
    }
    for system in ("ranker", "stacked", "boosted"):
        tools[system] = partial(predicted, trained(system))
    race("Parsed documents", sum(len(document.words) for document in dev()), tools)


def raw() -> None:
    nlp = spacy_parser()
    kinds = {
        "Raw articles": [" ".join(document.words) for document in dev()],
        f"Texts of {SHORT} tokens": [nlp.make_doc(text)[:SHORT].text for text in snippets()[:800]],
    }

    def resolved(model: Model, texts: list[str]) -> object:
        return [result.clusters for result in model.pipe(texts)]

    for title, texts in kinds.items():
        tools = {"en_core_web_sm": lambda texts=texts: list(nlp.pipe(texts))}
        tools |= {n: partial(resolved, featcoref.load(n), texts) for n in ("en", "en-neural")}
        race(title, sum(len(nlp.make_doc(text)) for text in texts), tools)


def growth(title: str, work: Callable[[int], tuple[int, float, float]]) -> None:
    """Each size runs in a process of its own."""
    once, ten_times = (in_own_process(work, times) for times in (1, 10))
    for tokens, seconds, peak in (once, ten_times):
        time_taken = f"{seconds:.1f} s ({seconds / once[1]:.1f} times)"
        print(f"{title}, {tokens:,} tokens: {time_taken}, {peak:,.0f} MB")


def as_one(documents: Sequence[Document]) -> Document:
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


def _resolve_long(folder: str, times: int) -> tuple[int, float, float]:
    documents = [example.document for example in featcoref.read("ontogum:dev")]
    model, document = featcoref.load(folder), as_one(documents * times)
    model.resolve(as_one(documents))  # the caches of words fill
    start = time.process_time()
    links = len(model.resolve(document).links)
    seconds = time.process_time() - start
    print(f"{times} times dev has {links:,} links")  # a copy's mentions all have earlier matches
    return len(document.words), seconds, peak_megabytes()


def _save_boosted(folder: str) -> None:
    trained("boosted").save(folder)


def document() -> None:
    with tempfile.TemporaryDirectory() as folder:
        in_own_process(_save_boosted, f"{folder}/model")
        growth("boosted on one document", partial(_resolve_long, f"{folder}/model"))


def _train(times: int) -> tuple[int, float, float]:
    logging.disable(logging.WARNING)
    examples = [
        replace(example, document=replace(example.document, id=f"{example.document.id}-{copy}"))
        for copy in range(times)
        for example in featcoref.read("ontogum:train")
    ]
    tokens = sum(len(example.document.words) for example in examples)
    return tokens, seconds_of(lambda: featcoref.train(examples)), peak_megabytes()


def training() -> None:
    growth("Training stacked", _train)


def command(*arguments: object) -> tuple[float, float]:
    """The seconds on the clock and the peak megabytes of a command, start-up included."""
    start = time.perf_counter()
    process = subprocess.Popen(["featcoref", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, megabytes(usage.ru_maxrss)


def resolve(texts: Sequence[str], *options: object) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "in.jsonl")
        path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        return command("resolve", path, "-o", f"{path}.json", *options)


def collection() -> None:
    # Each has a word of its own, as a real collection's vocabulary never stops growing.
    words = [text.split() for text in snippets()]
    texts = [f"Ref{n}x: {' '.join(words[n % 2000][n // 2000 % 25 :][:20])}" for n in range(200_000)]
    model = "--model", "en"
    (_, few), (one, many) = resolve(texts[:20_000], *model), resolve(texts, *model)
    print(f"20,000 short texts: {few:.0f} MB; 200,000: {many:.0f} MB ({many / few - 1:+.0%})")
    two, _ = resolve(texts, *model, "--jobs", 2)
    print(f"One worker: {one:.0f} s; two: {two:.0f} s ({one / two:.2f} times as fast)")


def start() -> None:
    def median(work: Callable[[], tuple[float, float]]) -> str:
        return f"{sorted(work()[0] for _ in range(5))[2]:.2f} s"

    print("--help:", median(partial(command, "--help")))
    with tempfile.TemporaryDirectory() as folder:
        featcoref.write([next(featcoref.read("sample:dev"))], path := Path(folder, "short.conllu"))
        print("A short parsed file:", median(partial(command, "resolve", path, "--model", "en")))
    for name in ("en", "en-neural"):
        sentence = partial(resolve, ["Odile said that she would come."], "--model", name)
        print(f"One sentence, {name}:", median(sentence))


def book() -> None:
    text = " ".join("\n\n".join(snippets() * 2).split(" ")[:200_000])
    for name in ("en", "en-neural"):
        seconds, peak = resolve([text], "--model", name, "--rewrite")
        print(f"A book of 200,000 words, {name}: {seconds:.0f} s, {peak:,.0f} MB")


SECTIONS = {f.__name__: f for f in (parsed, raw, document, training, collection, start, book)}

if __name__ == "__main__":
    logging.disable(logging.WARNING)
    if len(sys.argv) == 2:
        SECTIONS[sys.argv[1]]()
    else:  # each by itself, since a process begins with its parent's peak of memory
        for section in sys.argv[1:] or SECTIONS:
            subprocess.run([sys.executable, __file__, section], check=True)
