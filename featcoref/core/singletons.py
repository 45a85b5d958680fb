"""Whether a model should output mentions that corefer with nothing. Its corpus decides."""

from collections.abc import Iterable
from typing import Literal

from featcoref.core.coreference import Example

Choice = Literal["auto", "yes", "no"]
DOC = "Output mentions that stand alone. auto does if the training data marks them"
_LEAST_SHARE = 0.1  # of the clusters; a scheme without singletons still has a few by accident


def decide(choice: Choice, examples: Iterable[Example]) -> Choice:
    """Whether to predict singletons, ``yes`` or ``no``. For ``auto``, the corpus decides."""
    if choice != "auto":
        return choice
    whole = (example for example in examples if example.judged is None)
    alone = [len(cluster) == 1 for example in whole for cluster in example.clusters]
    return "yes" if sum(alone) > _LEAST_SHARE * len(alone) else "no"
