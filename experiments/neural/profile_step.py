"""Where a training step goes: python profile_step.py SYSTEM [KEY=VALUE]..."""

import logging
import sys
import time

import torch
from torch.profiler import ProfilerActivity, profile

import featcoref
from featcoref.core.system import Options
from featcoref.pipeline.training import Trainer
from neuralcoref_gat.devices import device_name
from neuralcoref_gat.training.trainer import Training

DOCUMENTS = 9


def prepared(system, changes):
    trainer = Trainer(Options(system, settings=changes))
    examples = trainer.annotate(list(featcoref.read("ontogum:train"))[:90:10])[0]
    return Training(examples, trainer.system.settings, trainer.language, 0)


def seconds_a_step(training):
    """Of one epoch. Reading its loss waits for the device."""
    started = time.perf_counter()
    float(sum(training.step(step) for step in range(DOCUMENTS)))
    return (time.perf_counter() - started) / DOCUMENTS


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    training = prepared(sys.argv[1], dict(change.split("=") for change in sys.argv[2:]))
    device = training.accelerator.device
    seconds_a_step(training)  # each shape's first visit picks its kernels
    print(f"{device_name(device)}: a step takes {1e3 * seconds_a_step(training):.0f} ms")
    on_card = device.type == "cuda"
    with profile(
        activities=[ProfilerActivity.CUDA if on_card else ProfilerActivity.CPU]
    ) as profiler:
        seconds_a_step(training)
    column = "self_device_time_total" if on_card else "self_cpu_time_total"
    for event in sorted(profiler.key_averages(), key=lambda e: -getattr(e, column))[:16]:
        milliseconds = getattr(event, column) / DOCUMENTS / 1e3
        print(f"{milliseconds:7.1f} ms {event.count / DOCUMENTS:6.0f} × {event.key[:80]}")
    if on_card:
        print(f"Peak memory on the card: {torch.cuda.max_memory_allocated() / 1e9:.1f} GB")
