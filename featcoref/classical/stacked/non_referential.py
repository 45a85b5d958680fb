"""The filter that drops pronouns which refer to nothing, such as the *it* of *it is raining*."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from featcoref.classical.mentions.columns import Bools
from featcoref.classical.mentions.tokens import Tokens
from featcoref.core.coreference import Example
from featcoref.core.folds import cross_fit

_TOLERANCE = 0.01
Weights = dict[str, dict[str, float]]  # by pronoun, and then by feature


@dataclass(frozen=True, slots=True)
class _Pronoun:
    token: int
    word: str
    features: list[str]


class _Case(NamedTuple):
    pronoun: _Pronoun
    is_non_referential: bool
    cost: float


def _pronouns(tokens: Tokens) -> Iterator[_Pronoun]:
    language, genre = tokens.language, tokens.document.genre or ""
    for token, word in enumerate(tokens.text.lower):
        if cues := language.non_referential.get(word):
            start, end = tokens.sentence_bounds[tokens.sentence[token] :][:2].tolist()
            yield _Pronoun(token, word, ["bias", *cues(tokens.text, token, (start, end), genre)])


@dataclass(frozen=True, slots=True)
class Filter:
    """The non-referential filter: one sparse maximum-entropy model for each pronoun."""

    weights: Weights
    threshold: float

    def dropped(self, tokens: Tokens) -> list[int]:
        """The positions of the pronouns that very probably refer to nothing."""
        return self.among(list(_pronouns(tokens))) if self.weights else []

    def among(self, pronouns: Sequence[_Pronoun]) -> list[int]:
        """The positions of those of some pronouns that very probably refer to nothing."""

        def probability(pronoun: _Pronoun) -> float:
            weights = self.weights[pronoun.word]
            return (1 + math.tanh(sum(weights.get(f, 0) for f in pronoun.features) / 2)) / 2

        known = (pronoun for pronoun in pronouns if pronoun.word in self.weights)
        return [pronoun.token for pronoun in known if probability(pronoun) >= self.threshold]


def train(
    documents: Sequence[Tokens],
    examples: Sequence[Example],
    folds: Sequence[int],
    threshold: float,
    cost: float,
) -> tuple[Filter, list[list[int]]]:
    """The filter, and what held-out filters drop from each training document."""
    pronouns = [list(_pronouns(tokens)) for tokens in documents]
    edges = [{t for c in e.clusters for m in c for t in (m.start, m.end - 1)} for e in examples]

    def fit(training: Bools) -> Filter:
        kept = np.flatnonzero(training).tolist()
        cases = [
            _Case(pronoun, pronoun.token not in edges[index], cost * examples[index].weight)
            for index in kept
            for pronoun in pronouns[index]
        ]
        words = sorted({case.pronoun.word for case in cases})
        weights = {word: _fit([c for c in cases if c.pronoun.word == word]) for word in words}
        return Filter(weights, threshold)

    def dropped(held_out: Filter, index: int) -> list[int]:
        return held_out.among(pronouns[index])

    everything = np.ones(len(documents), np.bool_)
    return fit(everything), cross_fit(folds, fit, dropped, "Non-referential filter")


def _fit(cases: Sequence[_Case]) -> dict[str, float]:
    from featcoref.classical.stacked import lasso

    labels = np.array([case.is_non_referential for case in cases])
    if labels.all() or not labels.any():
        return {}
    cases_of = defaultdict[str, list[int]](list)
    for index, case in enumerate(cases):
        for cue in case.pronoun.features:
            cases_of[cue].append(index)
    # Most cues occur once, and would only be memorised.
    columns = {cue: np.array(rows) for cue, rows in cases_of.items() if len(rows) > 1}
    costs = np.array([case.cost for case in cases])
    weights = lasso.fit(list(columns.values()), labels, costs, _TOLERANCE).round(4).tolist()
    return {cue: weight for cue, weight in zip(columns, weights, strict=True) if weight}
