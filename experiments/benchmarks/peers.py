"""Resolving speed on one core, beside spaCy's parser and xrenner, in one run.

    python experiments/benchmarks/peers.py ontogum:dev MODEL...

It needs spaCy with en_core_web_sm, and `pip install --no-deps xrenner six xmltodict`. Every tool
gets documents that are already in memory. Our time includes converting the trees to dependencies.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import gc
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import featcoref
from featcoref import Document


def seconds(work: Callable[[Any], object], inputs: Sequence[Any]) -> float:
    start = time.process_time()
    for one in inputs:
        work(one)
    return time.process_time() - start


def spacy_parser() -> Callable[[Document], object]:
    import spacy
    from spacy.tokens import Doc

    nlp = spacy.load("en_core_web_sm", disable=["ner"])
    return lambda document: nlp(Doc(nlp.vocab, list(document.words)))


def xrenner_resolver() -> Callable[[str], object]:
    from xrenner import Xrenner

    resolver = Xrenner(no_seq=True, rule_based=True)
    resolver.lex.filters["force_single_type_chains"] = False  # it crashes otherwise
    return lambda columns: resolver.analyze(columns, "conll")


def ten_columns(document: Document) -> str:
    """The dependencies as xrenner reads them."""
    arcs, lines = document.dependencies, []
    for start, end in document.sentences():
        for i in range(start, end):
            head, tag = max(arcs.governors[i] - start + 1, 0), document.tags[i]
            row = i - start + 1, document.words[i], document.lemmas[i] or "_", tag, tag, "_", head
            lines.append("\t".join(map(str, (*row, arcs.relations[i], "_", "_"))))
        lines.append("")
    return "\n".join(lines) + "\n"


def main(path: str, *models: str) -> None:
    documents = [example.document for example in featcoref.read(path)]
    tokens = sum(len(document.words) for document in documents)
    tools = {
        "en_core_web_sm": (spacy_parser(), documents),
        "xrenner": (xrenner_resolver(), list(map(ten_columns, documents))),
    }
    for model in map(featcoref.load, models):
        tools[model.manifest["system"]] = model.resolve, documents
    gc.freeze()  # so that no tool pays for collecting over the others' lexicons
    # The tools take turns, and each keeps its best of three, as a machine's speed drifts.
    turns = [{name: seconds(*tool) for name, tool in tools.items()} for _ in range(3)]
    rates = {name: tokens / min(turn[name] for turn in turns) for name in tools}
    print("| Tool | Tokens a second | × en_core_web_sm | × xrenner |\n|---|--:|--:|--:|")
    for name, own in rates.items():
        ratios = own / rates["en_core_web_sm"], own / rates["xrenner"]
        print(f"| {name} | {own:,.0f} | {ratios[0]:.1f} | {ratios[1]:.1f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
