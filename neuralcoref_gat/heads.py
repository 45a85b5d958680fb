"""Output heads: classifiers over the kept spans, which are learnt beside the links.

To add one, write a function that labels an example's mentions, list it in ``HEADS`` under the name
of a new boolean setting, and read its output from ``SpanScores.heads`` in ``decoding``. Building,
training, saving and exporting it need no further code.
"""

from collections.abc import Callable, Mapping

from featcoref.core.coreference import Example, Mention
from neuralcoref_gat.settings import Settings

# The gold label of some mentions. Any other span has the label "". None, if the example has no
# such annotation, and so teaches the head nothing.
Labeller = Callable[[Example], Mapping[Mention, str] | None]

HEADS: dict[str, Labeller] = {}


def heads_of(settings: Settings) -> dict[str, Labeller]:
    """The heads that the settings turn on."""
    return {name: labeller for name, labeller in HEADS.items() if getattr(settings, name)}
