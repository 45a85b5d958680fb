"""Taking documents as gold. A file may hold a system's answers beside the key, or in its place."""

import logging
from collections.abc import Iterable
from dataclasses import replace

from featcoref.core.coreference import Example

log = logging.getLogger(__name__)


def as_key(examples: Iterable[Example]) -> list[Example]:
    """The examples with their gold clusters, wherever their file has those beside predictions."""
    key, without_gold = [], dict[str, None]()
    for example in examples:
        source = example.source
        if source and source.is_predicted and example.clusters is source.clusters:
            if source.gold is None:
                without_gold[source.path] = None
            else:
                example = replace(example, clusters=source.gold)
        key.append(example)
    for path in without_gold:
        log.warning('%s has no "clusters", so its "predicted_clusters" stand for gold', path)
    return key
