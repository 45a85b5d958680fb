"""The compiled loops that train a linear model by AdaGrad. Resolving never imports this file.

``pair`` holds slots shaped (templates, pairs) and ``anaphor`` (templates, mentions); only the
templates in ``pair_rows`` and ``anaphor_rows`` are used. Mention ``m`` owns the pairs
``offsets[m]:offsets[m + 1]``. ``state`` is (slots, 2): a weight beside its summed squared gradient.
"""

import numpy as np

from featcoref.classical.learning.compiling import compiled
from featcoref.classical.mentions.columns import Bools, Floats, Ints
from featcoref.classical.templates.hashing import Slots

_NEGLIGIBLE = 2e-3  # most pairs are settled at once; skipping their updates triples the speed


@compiled
def _sum_weights(
    scores: Floats, state: Floats, slots: Slots, rows: Ints, first: int, last: int
) -> None:
    for row in rows:
        of_template = slots[row, first:last]
        for j in range(last - first):
            scores[j] += state[np.uint32(of_template[j]), 0]


@compiled
def _step(state: Floats, slots: Slots, rows: Ints, at: int, gradient: float, rate: float) -> None:
    for row in rows:
        slot = slots[row, at]
        if slot:
            state[slot, 1] += gradient * gradient
            state[slot, 0] -= rate * gradient / np.sqrt(state[slot, 1])


@compiled
def _to_gradients(scores: Floats, labels: Bools, ranking: bool) -> float:
    """Replace one anaphor's scores by the loss's gradients, and return the loss.

    Ranking maximises the total probability of the right antecedents, under a softmax that includes
    a null antecedent of score 0. Otherwise each pair is a logistic regression of its own.
    """
    if not ranking:
        loss = 0.0
        for j in range(len(scores)):
            probability = 1 / (1 + np.exp(-scores[j]))
            loss -= np.log(max(probability if labels[j] else 1 - probability, 1e-12))
            scores[j] = probability - labels[j]
        return loss
    top = max(scores.max(), 0)
    null = np.exp(-np.float64(top))
    total, right = null, 0.0
    for j in range(len(scores)):
        scores[j] = np.exp(max(scores[j] - top, -60))
        total += scores[j]
        right += scores[j] * labels[j]
    for j in range(len(scores)):
        scores[j] = scores[j] / total - (scores[j] / right if labels[j] else 0)
    return -np.log((right if right > 0 else null) / total)


@compiled
def train(
    state: Floats,
    pair: Slots,
    pair_rows: Ints,
    anaphor: Slots,
    anaphor_rows: Ints,
    offsets: Ints,
    base: Floats,
    order: Ints,
    labels: Bools,
    weights: Floats,
    ranking: bool,
    rate: float,
) -> None:
    """One update for each mention in ``order``. The model learns on top of the ``base`` scores."""
    buffer = np.empty(np.diff(offsets).max(), np.float32)
    for m in order:
        first, last = offsets[m], offsets[m + 1]
        if first == last:
            continue
        scores, shared = buffer[: last - first], np.float32(0)
        for row in anaphor_rows:
            shared += state[anaphor[row, m], 0]
        for j in range(last - first):
            scores[j] = base[first + j] + shared
        _sum_weights(scores, state, pair, pair_rows, first, last)
        _to_gradients(scores, labels[first:last], ranking)
        if weights[m] != 1:
            scores *= weights[m]
        for j in range(last - first):
            if abs(scores[j]) > _NEGLIGIBLE:
                _step(state, pair, pair_rows, first + j, scores[j], rate)
        total = scores.sum()
        if abs(total) > _NEGLIGIBLE:
            _step(state, anaphor, anaphor_rows, m, total, rate)


@compiled
def add_scores(
    state: Floats,
    pair: Slots,
    pair_rows: Ints,
    anaphor: Slots,
    anaphor_rows: Ints,
    offsets: Ints,
    scores: Floats,
    first: int,
    last: int,
) -> None:
    """Add the model's score to ``scores``, for the pairs of the mentions ``first:last``."""
    for m in range(first, last):
        of_anaphor, shared = scores[offsets[m] : offsets[m + 1]], np.float32(0)
        for row in anaphor_rows:
            shared += state[anaphor[row, m], 0]
        of_anaphor += shared
        _sum_weights(of_anaphor, state, pair, pair_rows, offsets[m], offsets[m + 1])


@compiled
def losses(scores: Floats, offsets: Ints, labels: Bools, ranking: bool) -> Floats:
    """The loss of each mention."""
    result, scores = np.zeros(len(offsets) - 1, np.float32), scores.copy()
    for m in range(len(result)):
        first, last = offsets[m], offsets[m + 1]
        if first < last:
            result[m] = _to_gradients(scores[first:last], labels[first:last], ranking)
    return result
