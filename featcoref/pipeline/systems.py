"""The systems by name. Each is imported only when asked for."""

from importlib import import_module

from featcoref.core.errors import unknown
from featcoref.core.system import System

_BUILT_IN = {
    "stacked": "featcoref.classical.stacked.system:Stacked",
    "stacked-2012": "featcoref.classical.stacked.system:Stacked2012",
    "ranker": "featcoref.classical.ranker.system:Ranker",
    "boosted": "featcoref.classical.boosted.system:Boosted",
}


def system_type(name: str) -> type[System]:
    """The class behind ``--system NAME``. The neural ones come by entry point."""
    known = _BUILT_IN
    if name not in known:
        from importlib.metadata import entry_points

        known = known | {
            point.name: point.value for point in entry_points(group="featcoref.systems")
        }
    if name not in known:
        raise unknown("system", name, known)
    module, _, attribute = known[name].partition(":")
    found: type[System] = getattr(import_module(module), attribute)
    return found
