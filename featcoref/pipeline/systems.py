"""The systems by name. Each is imported only when asked for."""

from importlib import import_module

from featcoref.core.errors import unknown
from featcoref.core.system import System

_BUILT_IN = {
    "stacked": "featcoref.classical.systems.stacked:Stacked",
    "stacked-2012": "featcoref.classical.systems.stacked:Stacked2012",
    "ranker": "featcoref.classical.systems.ranker:Ranker",
    "boosted": "featcoref.classical.systems.boosted:Boosted",
}


def system_type(name: str) -> type[System]:
    """The class behind ``--system NAME``."""
    if name not in _BUILT_IN:
        raise unknown("system", name, _BUILT_IN)
    module, _, attribute = _BUILT_IN[name].partition(":")
    found: type[System] = getattr(import_module(module), attribute)
    return found
