"""Output heads: classifiers over the kept spans, which are learnt beside the links.

To add one, write a function that labels an example's mentions, list it in ``HEADS`` under the name
of a new boolean setting, and read its output from ``SpanScores.heads`` in ``decoding``. Building,
training, saving and exporting it need no further code.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from featcoref.core.coreference import Example, Mention
from neuralcoref_gat.settings import Settings

Labels = Mapping[Mention, str] | None  # None if the example teaches the head nothing


class Head(NamedTuple):
    """How to find a head's gold labels. If it ``detects``, every other span has the label ""."""

    labels: Callable[[Example], Labels]
    detects: bool


def _mentions(example: Example) -> Labels:
    """Every mention, if the annotation has those that stand alone (Zhu et al. 2023)."""
    linked = {mention for chain in example.clusters if len(chain) > 1 for mention in chain}
    every = {mention for chain in example.clusters for mention in chain} | set(example.types or ())
    return dict.fromkeys(every, "mention") if every != linked else None


SINGLETONS, TYPES = "singleton_head", "type_head"
HEADS = {SINGLETONS: Head(_mentions, True), TYPES: Head(lambda example: example.types, False)}


def heads_of(settings: Settings) -> dict[str, Head]:
    """The heads that the settings turn on."""
    return {name: head for name, head in HEADS.items() if getattr(settings, name)}
