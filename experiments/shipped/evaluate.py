"""Every figure of the shipped models' card but speed. data.py says what it needs, with winobias.

    python experiments/shipped/evaluate.py [MODEL]... [--only PART]... [--cases FILE.jsonl]...

It reads dev splits, or with --held-out the training documents on which choices are made.
"""

import argparse
import json
import logging
from collections import Counter, defaultdict
from functools import cached_property
from pathlib import Path

import measures
from data import bare, gap, held_out_documents, novels, ontogum, snippets
from keys import Key, of_novels

import featcoref
from featcoref.core.editing import SAFE
from featcoref.shipped import MODELS

KINDS = {
    "news-like text": {"academic", "bio", "essay", "interview", "news", "textbook", "voyage"},
    "conversation": {"conversation", "court", "podcast", "vlog"},
}


class Report:
    """One model's figures. Each public method is a part of them."""

    def __init__(self, name: str, held_out: bool) -> None:
        self._model, self._held_out = featcoref.load(name), held_out
        self._gold = held_out_documents() if held_out else ontogum("dev")
        self._novels = of_novels(novels(True) if held_out else list(featcoref.read("litbank:dev")))

    @cached_property
    def _answers(self) -> list[measures.Answer]:
        return [measures.Answer(self._model, Key(example)) for example in self._gold]

    @cached_property
    def _of_novels(self) -> list[measures.Answer]:
        return [measures.Answer(self._model, key) for key in self._novels]

    def conll(self) -> dict:
        response = self._model.predict(list(map(bare, self._gold)))
        return {"OntoGUM from tokens": featcoref.score(self._gold, response).conll}

    def gap(self) -> dict:
        return measures.gap_f1(self._model, snippets(True) if self._held_out else gap("dev"))

    def winobias(self) -> dict:
        parts = defaultdict(list)
        for example in () if self._held_out else featcoref.read("winobias:dev"):
            kind, side = example.document.id.split("/")[1:3]
            name = f"{kind[4:]} {'anti' if side.startswith('not') else 'pro'}"
            parts[name].append(bare(example, False))
        return {n: featcoref.score(key, self._model.predict(key)).conll for n, key in parts.items()}

    def types(self) -> dict:
        return {"names of the three types": measures.types(self._answers)}

    def speakers(self) -> dict:
        return {"LitBank's quotations": measures.speakers(self._of_novels)}

    def rewriting(self) -> dict:
        """Precision, coverage and distant coverage."""
        sets = {"OntoGUM": self._answers, "novels": self._of_novels}
        for name, genres in KINDS.items():
            sets[name] = [one for one in self._answers if one.key.example.document.genre in genres]
        sets["novels, with a cast"] = [measures.Answer(self._model, k, True) for k in self._novels]
        found = {name: measures.rewriting(answers) for name, answers in sets.items()}
        for name in ("OntoGUM", "novels"):
            for least in sorted({0, 0.7, 0.8, 0.9} - {SAFE}):
                found[f"{name} at {least}"] = measures.rewriting(sets[name], min_confidence=least)
        return found

    def links(self) -> dict:
        """Precision and coverage, for each --min-confidence."""
        found, needed = measures.links(list(map(bare, self._gold)), self._model)
        kept = {p: [right for own, right in found if own >= p] for p in (0, 0.5, 0.7, 0.9)}
        return {p: (100 * sum(k) / len(k), 100 * sum(k) / needed) for p, k in kept.items()}


def main() -> None:
    parts = [name for name in vars(Report) if not name.startswith("_")]
    arguments = argparse.ArgumentParser()
    arguments.add_argument("models", nargs="*", default=list(MODELS))
    arguments.add_argument("--only", action="append", choices=[*parts, "cases"])
    arguments.add_argument("--cases", action="append", type=Path, default=[])
    arguments.add_argument("--held-out", action="store_true")
    given = arguments.parse_args()
    logging.disable(logging.WARNING)
    for name in given.models:
        report = Report(name, given.held_out)
        for part in (part for part in parts if part in (given.only or parts)):
            for title, value in getattr(report, part)().items():
                values = value if isinstance(value, tuple) else [value]
                print(f"{name}, {part}, {title}:", " / ".join(f"{one:.1f}" for one in values))
        for path in given.cases:
            cases = list(map(json.loads, path.read_bytes().splitlines()))
            judge = measures.pronoun_case if "pronoun" in cases[0] else measures.entity_case
            print(f"{name}, {path.name}:", dict(Counter(judge(report._model, c) for c in cases)))


if __name__ == "__main__":
    main()
