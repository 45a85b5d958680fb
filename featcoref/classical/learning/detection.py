"""Which candidates are mentions at all: what a scheme with singletons needs to know."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from featcoref.classical.learning.gold import Labelled
from featcoref.classical.learning.linear import LinearModel
from featcoref.classical.mentions.columns import Bools, Floats
from featcoref.classical.templates.hashing import encode
from featcoref.classical.templates.template import Template, unique
from featcoref.core.folds import assign_folds, cross_fit

FILE = "detector.npz"
_BITS, _COST, _TOLERANCE, _FOLDS = 20, 0.2, 0.1, 4
# Saved weights are addressed by these, so they never change. They use no syntax.
_TEMPLATES = (
    "shape",
    "stem",
    "stem * number",
    "noun_class * kind * animacy",
    "noun_class * determiner",
    "candidate_rule * kind * embedding",
    "candidate_rule * before.pos * after.pos",
    "length * kind",
    "first.lower",
    "head-1.lower",
    "before.lower * kind",
    "after.lower * kind",
    "before.lower * noun_class",
    "last.pos * head+1.pos",
    "later_heads * earlier_heads * kind",
)


def _templates(system_templates: Sequence[Template]) -> tuple[Template, ...]:
    fixed = (Template.parse("anaphor." + text.replace("* ", "* anaphor.")) for text in _TEMPLATES)
    return unique(
        [*fixed, *(template for template in system_templates if template.side == "anaphor")]
    )


def fit(
    templates: Sequence[Template], corpus: Sequence[Labelled], seed: int, parent: LinearModel | None
) -> tuple[LinearModel, list[Floats]]:
    """The model of all documents, and each one's log-odds from a model that never saw it."""
    from featcoref.classical.learning import dual_descent

    start = parent.weights if parent else np.zeros(1 << _BITS, np.float32)
    templates, tables = _templates(templates), [document.pairs.mentions for document in corpus]
    rows = np.ascontiguousarray(np.vstack([encode(templates, one, _BITS).T for one in tables]))
    labels = np.concatenate([document.gold.entity >= 0 for document in corpus])
    sizes = list(map(len, tables))
    known = np.array([document.gold.is_whole for document in corpus])
    weights = np.repeat([document.weight for document in corpus], sizes)

    def model(documents: Bools) -> LinearModel:
        costs = _COST * weights * np.repeat(documents & known, sizes)
        found = dual_descent.fit(rows, labels, costs, start, _TOLERANCE, seed)
        return LinearModel(templates, found)

    folds = assign_folds((table.tokens.document for table in tables), _FOLDS)
    scores = cross_fit(folds, model, lambda fitted, index: fitted.score_mentions(tables[index]))
    return model(known), scores


def load(templates: Sequence[Template], folder: Path) -> LinearModel:
    """Read a model folder's detector."""
    return LinearModel.load(_templates(templates), folder / FILE)
