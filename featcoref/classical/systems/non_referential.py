"""The filter that drops pronouns which refer to nothing, such as the *it* of *it is raining*."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from featcoref import storage
from featcoref.classical.learning.logistic import liblinear
from featcoref.classical.mentions.tokens import Tokens
from featcoref.core.coreference import Clustering
from featcoref.core.errors import InputError
from featcoref.core.progress import track

_COST = 10.0  # LIBLINEAR's C: an L1 weight of 0.1 on the summed log-loss


@dataclass(frozen=True, slots=True)
class _Pronoun:
    token: int
    word: str
    features: list[str]


def _pronouns(tokens: Tokens) -> Iterator[_Pronoun]:
    language, genre = tokens.language, tokens.document.genre or ""
    for token, word in enumerate(tokens.text.lower):
        if cues := language.non_referential.get(word):
            start, end = tokens.sentence_bounds[tokens.sentence[token] :][:2].tolist()
            yield _Pronoun(token, word, ["bias", *cues(tokens.text, token, (start, end), genre)])


@dataclass(frozen=True, slots=True)
class Filter:
    """One sparse maximum-entropy model for each pronoun."""

    weights: Mapping[str, Mapping[str, float]]
    threshold: float

    def dropped(self, tokens: Tokens) -> list[int]:
        """The positions of the pronouns that very probably refer to nothing."""
        return self._dropped(list(_pronouns(tokens))) if self.weights else []

    def _dropped(self, pronouns: Sequence[_Pronoun]) -> list[int]:
        def probability(pronoun: _Pronoun) -> float:
            weights = self.weights[pronoun.word]
            return (1 + math.tanh(sum(weights.get(f, 0) for f in pronoun.features) / 2)) / 2

        known = (pronoun for pronoun in pronouns if pronoun.word in self.weights)
        return [pronoun.token for pronoun in known if probability(pronoun) >= self.threshold]

    def save(self, path: Path) -> None:
        """Write the weights as JSON."""
        storage.write_json(path, self.weights)

    @classmethod
    def load(cls, path: Path, threshold: float) -> "Filter":
        """Read what ``save`` wrote."""
        weights = storage.read_json(path)
        for model in weights.values():
            if not isinstance(model, dict) or not all(type(w) is float for w in model.values()):
                raise InputError(path, None, f"these are not weights; {storage.RESTORE}")
        return cls(weights, threshold)


def train(
    documents: Sequence[Tokens],
    answers: Sequence[Clustering],
    folds: Sequence[int],
    threshold: float,
) -> tuple[Filter, list[list[int]]]:
    """The filter, and what held-out filters drop from each training document."""
    pronouns = [list(_pronouns(tokens)) for tokens in documents]
    edges = [{t for c in clusters for m in c for t in (m.start, m.end - 1)} for clusters in answers]

    def fit(without: int) -> Filter:
        kept = [index for index, fold in enumerate(folds) if fold != without]
        cases = [(p, p.token not in edges[index]) for index in kept for p in pronouns[index]]
        words = sorted({pronoun.word for pronoun, _ in cases})
        return Filter({w: _fit([c for c in cases if c[0].word == w]) for w in words}, threshold)

    held_out = {fold: fit(fold) for fold in track(sorted(set(folds)), "Non-referential filter")}
    return fit(-1), [held_out[f]._dropped(own) for f, own in zip(folds, pronouns, strict=True)]


def _fit(cases: Sequence[tuple[_Pronoun, bool]]) -> dict[str, float]:
    from sklearn.feature_extraction import DictVectorizer

    labels = [label for _, label in cases]
    if len(set(labels)) < 2:
        return {}
    names = DictVectorizer()
    matrix = names.fit_transform(dict.fromkeys(pronoun.features, 1) for pronoun, _ in cases)
    matrix.indices, matrix.indptr = matrix.indices.astype("int32"), matrix.indptr.astype("int32")
    found = liblinear(matrix, labels, C=_COST, l1_ratio=1, tol=0.01, random_state=0)
    weights = zip(names.feature_names_, found.round(4).tolist(), strict=True)
    return {name: weight for name, weight in weights if weight}
