"""Digests, by which journals, checkpoints, results and caches know what they were made from."""

import dataclasses
import hashlib
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

Digests = dict[str, str]  # by the name that a message would give to what was hashed


def digest(**fields: object) -> str:
    """A hash of some named values: JSON's types, sets, bytes, arrays, and dataclasses of those.

    The order of names does not count, nor does a field that is ``None``, false, zero or empty. So
    a field may be added, with such a value for what came before, and stored digests still match.
    """
    text = json.dumps(_without_unset(fields), sort_keys=True, default=_as_json)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _without_unset(fields: Mapping[str, object]) -> dict[str, object]:
    return {k: v for k, v in fields.items() if (v.size if isinstance(v, np.ndarray) else v)}


def _as_json(value: Any) -> object:
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, hashlib.sha256(value.ravel().data).hexdigest()
    if isinstance(value, bytes):
        return hashlib.sha256(value).hexdigest()
    if isinstance(value, set | frozenset):
        return sorted(value)
    if not dataclasses.is_dataclass(value):
        return value.item() if isinstance(value, np.generic) else str(value)
    return _without_unset({one.name: getattr(value, one.name) for one in dataclasses.fields(value)})


def changed(then: Mapping[str, object], now: Mapping[str, object]) -> str | None:
    """The first name that has different values in the two. A name that one lacks is skipped."""
    return next((name for name, value in then.items() if now.get(name, value) != value), None)
