"""Every figure of the shipped models' card but speed. Only dev splits are read.

for name in ontogum gap winobias; do featcoref corpus get $name; done
python experiments/shipped/evaluate.py [MODEL[,PARSER]]... [--cases pronouns.jsonl]
"""

import argparse
import json
import logging
import re
from collections import defaultdict
from pathlib import Path

from data import ENGLISH, bare, gap
from measures import (
    Judged,
    anaphoric_pronouns,
    gap_f1,
    judged_edits,
    judged_links,
    right_at_precision,
)

import featcoref
from featcoref import Example, Model
from featcoref.annotate.annotator import Annotator
from featcoref.core.editing import SAFE


def on_gap(model: Model) -> dict[str, float]:
    """The bundled parser finds the heads of a model that has no parse of its own."""
    records, parser = gap("dev"), Annotator(ENGLISH, "given", "bundled", cached=True)
    results = list(model.pipe(record["text"] for record in records))
    documents = parser.complete([result.document for result in results])
    answers = [Example(d, r.resolution.clusters) for d, r in zip(documents, results, strict=True)]
    return gap_f1(records, answers)


def winobias(model: Model) -> dict[str, float]:
    """The CoNLL score of each part."""
    parts = defaultdict(list)
    for example in featcoref.read("winobias:dev"):
        kind, side = example.document.id.split("/")[1:3]
        parts[f"{kind[4:]} {'anti' if side.startswith('not') else 'pro'}"].append(
            bare(example, False)
        )
    return {
        name: featcoref.score(examples, model.predict(examples)).conll
        for name, examples in sorted(parts.items())
    }


def by_confidence(title: str, answers: Judged, pronouns: int) -> None:
    """Coverage is the right answers, as a share of the pronouns that have an antecedent."""
    print(f"| Least confidence | {title} | Right | Coverage |\n|---|--:|--:|--:|")
    for least in sorted({0, 0.5, 0.7, 0.8, SAFE, 0.9, 0.95}):
        kept = [is_right for confidence, is_right in answers if confidence >= least]
        shares = f"{sum(kept) / max(len(kept), 1):.1%} | {sum(kept) / pronouns:.1%}"
        print(f"| {least} | {len(kept)} | {shares} |")
    print(f"{title} at 90% precision cover {right_at_precision(answers, 0.9) / pronouns:.1%}")


def passes(model: Model, case: dict) -> bool:
    """The pronoun's chain has the word ``antecedent``, and no other mention with ``not``."""
    chains = model(case["text"]).clusters
    chain = next(
        (phrases for phrases in chains if case["pronoun"] in [[p.start, p.end] for p in phrases]),
        [],
    )
    texts = [phrase.text for phrase in chain if phrase.text.lower() not in ENGLISH.pronouns]
    if case["antecedent"] is None:
        return not texts

    def has(word: str | None, text: str) -> bool:
        return bool(word and re.search(rf"\b{re.escape(word)}\b", text))

    others = [text for text in texts if not has(case["antecedent"], text)]
    return others != texts and not any(has(case.get("not"), text) for text in others)


def attachment(model: Model, gold: list[Example]) -> str:
    tags = heads = labelled = total = 0
    for example in gold:
        key = example.document
        (parse,) = model.annotator.parser.parse([bare(example).document], False)
        total += len(key.words)
        tags += sum(map(str.__eq__, key.tags, parse.tags))
        arcs = (
            zip(d.dependencies.governors, d.dependencies.relations, strict=True)
            for d in (key, parse)
        )
        for first, second in zip(*arcs, strict=True):
            heads, labelled = heads + (first[0] == second[0]), labelled + (first == second)
    return f"tags {tags / total:.1%}, UAS {heads / total:.1%}, LAS {labelled / total:.1%}"


def report(name: str, parser: str | None, gold: list[Example], cases: list[dict]) -> None:
    model = featcoref.load(name, parser=parser)
    is_bundled = model.annotator.parser_name == "bundled"
    print(f"\n{name}", parser or "", attachment(model, gold) if is_bundled else "")
    for title, speakers in {"with": True, "without": False}.items():
        response = model.predict([bare(example, speakers) for example in gold])
        print(f"OntoGUM {title} speakers: {featcoref.score(gold, response).conll:.1f}")
    for title, scores in {"GAP": on_gap(model), "WinoBias": winobias(model)}.items():
        print(title, ", ".join(f"{part} {value:.1f}" for part, value in scores.items()))
    if cases:
        print(f"Cases: {sum(passes(model, case) for case in cases)} of {len(cases)}")
    by_confidence("Links", judged_links(model, gold), anaphoric_pronouns(gold))
    by_confidence("Edits", judged_edits(model, gold), anaphoric_pronouns(gold))


def main() -> None:
    arguments = argparse.ArgumentParser()
    arguments.add_argument("models", nargs="*", default=["en", "en-neural"])
    arguments.add_argument("--cases", type=Path, help="JSON Lines: text, pronoun, antecedent, not")
    given = arguments.parse_args()
    logging.disable(logging.WARNING)
    cases = list(map(json.loads, given.cases.read_bytes().splitlines())) if given.cases else []
    for name, _, parser in (model.partition(",") for model in given.models):
        report(name, parser or None, list(featcoref.read("ontogum:dev")), cases)


if __name__ == "__main__":
    main()
