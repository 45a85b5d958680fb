"""Where a training step goes on a GPU: python profile_step.py SYSTEM [KEY=VALUE]..."""

import sys
import time
from itertools import islice

import torch
from torch.profiler import ProfilerActivity, profile

import featcoref
from featcoref.core.system import Options
from featcoref.pipeline.training import Trainer
from neuralcoref_gat.devices import device_name
from neuralcoref_gat.trainer import Training

DOCUMENTS = 40


def seconds_a_step(training, first, steps):
    torch.cuda.synchronize()
    started = time.perf_counter()
    for step in range(first, first + steps):
        training.step(step)
    torch.cuda.synchronize()
    return (time.perf_counter() - started) / steps


def prepared(system, changes):
    trainer = Trainer(Options(system, settings=changes))
    examples = trainer.annotate(islice(featcoref.read("ontogum:train"), DOCUMENTS))[0]
    return Training(examples, trainer.system.settings, trainer.language, 0)


if __name__ == "__main__":
    training = prepared(sys.argv[1], dict(change.split("=") for change in sys.argv[2:]))
    seconds_a_step(training, 0, 2 * DOCUMENTS)  # each shape's first visit picks its kernels
    seconds = seconds_a_step(training, 2 * DOCUMENTS, DOCUMENTS)
    with profile(activities=[ProfilerActivity.CUDA]) as profiler:
        seconds_a_step(training, 3 * DOCUMENTS, 10)
    kernels = [event for event in profiler.key_averages() if event.self_device_time_total]
    busy = sum(kernel.self_device_time_total for kernel in kernels) / 10e3
    print(f"{device_name(training.accelerator.device)}: a step takes {1e3 * seconds:.1f} ms")
    print(f"{sum(k.count for k in kernels) / 10:.0f} kernels keep the card busy for {busy:.1f} ms")
    print(f"Peak memory on the card: {torch.cuda.max_memory_allocated() / 1e9:.1f} GB")
    for kernel in sorted(kernels, key=lambda own: -own.self_device_time_total)[:5]:
        print(f"{kernel.self_device_time_total / 10e3:6.2f} ms  {kernel.key[:90]}")
