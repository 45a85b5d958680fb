"""Resolving speed on one core, beside spaCy's parser and xrenner, in one run.

    python experiments/benchmarks/peers.py ontogum:dev MODEL...

It needs spaCy with en_core_web_sm, and `pip install --no-deps xrenner six xmltodict`. Every tool
gets documents that are already in memory. Our time includes converting the trees to dependencies.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import featcoref
from featcoref import Document


def rate(work: Callable[[Any], object], inputs: Sequence[Any], tokens: int, runs: int) -> float:
    """Tokens a second, over one warm-up document and the best of some runs."""
    work(inputs[0])
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        for one in inputs:
            work(one)
        seconds.append(time.perf_counter() - start)
    return tokens / min(seconds)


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
    rates = {
        "en_core_web_sm": rate(spacy_parser(), documents, tokens, 3),
        "xrenner": rate(xrenner_resolver(), list(map(ten_columns, documents)), tokens, 1),
    }
    for model in map(featcoref.load, models):
        rates[model.manifest["system"]] = rate(model.resolve, documents, tokens, 3)
    print("| Tool | Tokens a second | × en_core_web_sm | × xrenner |\n|---|--:|--:|--:|")
    for name, own in rates.items():
        ratios = own / rates["en_core_web_sm"], own / rates["xrenner"]
        print(f"| {name} | {own:,.0f} | {ratios[0]:.1f} | {ratios[1]:.1f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
