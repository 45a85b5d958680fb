"""Typed settings: declared in a frozen dataclass, documented there, and checked on arrival."""

import dataclasses
import math
import typing
from collections.abc import Mapping
from typing import Any, Literal, TypeVar

from featcoref.core.errors import UsageError, unknown

T = TypeVar("T")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def setting(default: T, doc: str, *, least: float | None = None, most: float | None = None) -> T:
    """Declare a field of a settings dataclass, with its inclusive bounds."""
    metadata = {"doc": doc, "least": least, "most": most}
    return dataclasses.field(default=default, metadata=metadata)


def override(settings: T, changes: Mapping[str, object]) -> T:
    """Apply changes, given as values or as the text of ``--set KEY=VALUE``."""
    current: Any = settings
    fields = {field.name: field for field in dataclasses.fields(current)}
    types = typing.get_type_hints(type(settings))
    checked = {}
    for key, value in changes.items():
        if key not in fields:
            raise unknown("setting", key, fields)
        checked[key] = _convert(key, value, types[key])
        _check_bounds(key, checked[key], fields[key].metadata)
    return typing.cast(T, dataclasses.replace(current, **checked))


def _convert(key: str, value: object, kind: Any) -> Any:
    text = str(value).strip()
    if type(None) in typing.get_args(kind):  # optional, and here it is given
        kind = typing.get_args(kind)[0]
    if typing.get_origin(kind) is Literal:
        if text not in typing.get_args(kind):
            raise unknown(f"value for {key}:", text, typing.get_args(kind))
        return text
    try:
        converted = _BOOLEANS[text.lower()] if kind is bool else kind(text)
        if kind is not float or math.isfinite(converted):
            return converted
    except (KeyError, ValueError):
        pass
    wanted = {bool: "true or false", int: "a whole number", float: "a number"}[kind]
    raise UsageError(f"setting {key} must be {wanted}, not {text!r}")


def _check_bounds(key: str, value: Any, bounds: Mapping[str, Any]) -> None:
    if bounds.get("least") is not None and value < bounds["least"]:
        raise UsageError(f"setting {key} must be at least {bounds['least']}, not {value}")
    if bounds.get("most") is not None and value > bounds["most"]:
        raise UsageError(f"setting {key} must be at most {bounds['most']}, not {value}")
