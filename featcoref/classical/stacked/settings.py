"""The settings of the stacked systems: our defaults, and the values of the 2012 paper."""

from dataclasses import dataclass

from featcoref.classical.stacked.decoders import Order, Strategy
from featcoref.classical.system import ClassicalSettings
from featcoref.core.settings import setting


@dataclass(frozen=True)
class StackedSettings(ClassicalSettings):
    """Settings of ``stacked`` and ``stacked-2012``."""

    filter: bool = setting(True, "Drop non-referential pronouns")
    filter_threshold: float = setting(
        0.95, "The probability at which it drops one", least=0, most=1
    )
    filter_c: float = setting(
        1.0, "The cost of the filter's errors, against an L1 penalty", least=1e-6
    )
    negatives: float = setting(
        0.15,
        "Share of non-anaphoric mentions' pairs to train on; 0 follows Soon et al.",
        least=0,
        most=1,
    )
    c: float = setting(0.05, "The cost of errors: higher fits the training data closer", least=1e-6)
    tolerance: float = setting(
        0.1, "Stop once a pass changes no weight by this share of the largest", least=1e-9
    )
    stacking: bool = setting(True, "Run the first pass, and show it to the second")
    stacking_folds: int = setting(10, "Folds for held-out first passes and filters", least=2)
    order: Order = setting("text", "The order in which the first pass takes mentions")
    lone_threshold: float = setting(0.5, "First pass: to join one mention", least=0.001, most=0.999)
    cluster_threshold: float = setting(
        0.5, "First pass: to join a cluster", least=0.001, most=0.999
    )
    decoder: Strategy = setting("best-first", "The decoder of the second pass")
    nesting: bool = setting(True, "Forbid transitive nesting in the second pass")
    threshold: float = setting(0.5, "Second pass: the probability to link", least=0.001, most=0.999)
    tune: bool = setting(True, "Tune that threshold, and calibrate, on held-out documents")


PUBLISHED = StackedSettings(
    candidates="published",
    variants="none",
    widest_only=False,
    window=0,
    hash_bits=24,
    filter_c=10.0,
    negatives=0,
    c=0.25,
    order="by-kind",
    tune=False,
)
