"""Which pairs a pair classifier trains on."""

import numpy as np

from featcoref.classical.features.strings import head_match
from featcoref.classical.learning.gold import Gold
from featcoref.classical.mentions.columns import Bools
from featcoref.classical.mentions.pairs import Pairs
from featcoref.classical.mentions.ranges import sums_before


def soon(pairs: Pairs, gold: Gold) -> Bools:
    """Soon et al. (2001): each anaphor with its closest antecedent and every mention between."""
    found = sums_before(gold.corefer(pairs.antecedent, pairs.anaphor))
    nearer_antecedents = found[:-1] - found[pairs.offsets[pairs.anaphor]]
    return np.asarray(gold.anaphoric[pairs.anaphor] & (nearer_antecedents == 0))


def instances(pairs: Pairs, gold: Gold, negatives: float, random: np.random.Generator) -> Bools:
    """Soon's pairs, and a share of the pairs whose anaphor has no antecedent at all.

    Soon's method never shows the classifier such a mention, though most candidates are one.
    Those with matching heads are the hard cases, so they are always kept.
    """
    chosen = soon(pairs, gold)
    if not negatives:
        return chosen
    hard = head_match(pairs.select(slice(None))).values > 0
    sampled = hard | (random.random(len(pairs)) < negatives)
    wrong = ~gold.corefer(pairs.antecedent, pairs.anaphor)
    return np.asarray(chosen | (sampled & wrong & ~gold.anaphoric[pairs.anaphor]))
