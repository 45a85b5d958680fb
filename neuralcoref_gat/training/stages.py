"""Training from end to end: a frozen or whole run, and then perhaps one for the top layers."""

import logging
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

from featcoref.core.coreference import Example
from featcoref.core.system import Parent, Run
from featcoref.languages.language import Language
from neuralcoref_gat import cache
from neuralcoref_gat.devices import from_first_process, memory_advice, own_random_numbers
from neuralcoref_gat.resolver import NeuralResolver
from neuralcoref_gat.settings import Settings
from neuralcoref_gat.training.checkpoints import CHECKPOINT, FROZEN_STAGE
from neuralcoref_gat.training.parents import opened
from neuralcoref_gat.training.trainer import Training

log = logging.getLogger("featcoref")

_HEADS = "heads"  # the cache of finished frozen runs
_ADVICE = (
    "try --set recompute=true, --set segments=1, a smaller encoder or --set preset=frozen, "
    "or with CUDA_VISIBLE_DEVICES= train on the CPU"
)


def train(
    examples: Sequence[Example],
    settings: Settings,
    language: Language,
    seed: int,
    run: Run,
    parent: Parent | None = None,
) -> NeuralResolver:
    """Train a model, leaving the caller's random numbers as they were."""
    with memory_advice("training", _ADVICE), own_random_numbers():
        with opened(parent) if parent else nullcontext() as start:
            training = Training(examples, settings, language, seed, start)
        is_resumed = run.checkpoints and (run.checkpoints / CHECKPOINT).exists()
        if settings.tuned_layers and not parent and not from_first_process(is_resumed):
            frozen = Training(examples, settings.frozen_stage, language, seed)
            training.model.restore(_head(frozen, run))
            del frozen
        return _finished(training, run)


def _finished(training: Training, run: Run) -> NeuralResolver:
    resolver = training.run(run)
    if training.model.encoder is None and training.accelerator.is_main_process:
        cache.store(_HEADS, training.cache_key(run.dev), training.model.trained_state())
    return resolver


def _head(frozen: Training, run: Run) -> cache.Tensors:
    """The weights that a frozen run ends with. Only here is an earlier run's result reused."""
    if head := from_first_process(cache.load(_HEADS, frozen.cache_key(run.dev))):
        log.info("Starting from an earlier frozen run with the same data, settings and seed")
        return head
    folder = run.checkpoints and run.checkpoints / FROZEN_STAGE
    return _finished(frozen, replace(run, checkpoints=folder)).model.trained_state()
