"""Taking documents as gold. A file may hold a system's answers beside the key, or in its place."""

from collections.abc import Iterable
from dataclasses import replace

from featcoref.core.coreference import Example
from featcoref.core.errors import InputError


def as_key(examples: Iterable[Example]) -> list[Example]:
    """The examples with their gold clusters, wherever their file has those beside predictions."""
    key = []
    for example in examples:
        source = example.source
        if source and source.is_predicted and example.clusters is source.clusters:
            if source.gold is None:
                problem = 'it has predictions and no "clusters", so it is no key'
                fix = "give the key first, or name the field to take as gold: PATH,layer=FIELD"
                raise InputError(source.path, source.line, f"{problem}; {fix}")
            example = replace(example, clusters=source.gold)
        key.append(example)
    return key
