"""A check of the GPU path that needs no network: ``python -m neuralcoref_gat.check``."""

import math
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import click
import torch

import featcoref
from featcoref.core.coreference import Example
from featcoref.core.errors import FeatcorefError
from featcoref.core.system import Options
from featcoref.corpora.catalogue import language_of
from featcoref.languages import get_language
from featcoref.pipeline.training import Trainer
from neuralcoref_gat.devices import best_device, device_name, stable_kernels, to_device
from neuralcoref_gat.encoder import untrained
from neuralcoref_gat.settings import PRESETS, Settings, settings_of
from neuralcoref_gat.training.trainer import Training

_TOLERANCE = 1e-3


@torch.no_grad()
def difference_from_cpu(training: Training) -> float:
    """The largest difference in a token's vector or a span's score, over a few documents."""
    model, passages, outputs = training.model.eval(), training.passages, []
    for device in (torch.device("cpu"), training.accelerator.device):
        training.resolver.to(device)
        found = []
        for prepared in training.prepared[:3]:
            with stable_kernels(device):
                passage = passages.passage(prepared, *prepared.inputs.segments[0])
                tokens = model.tokens(to_device(passage, device))
                found += [tokens.flatten(), model.spans.score_all(tokens).flatten()]
        outputs.append(torch.cat(found).cpu())
    return float((outputs[0] - outputs[1]).abs().max())


def _seconds_a_step(training: Training, steps: int) -> float:
    for step in range(steps):  # the first visit of each shape picks its kernels
        float(training.step(step))
    start = time.perf_counter()
    float(torch.stack([training.step(step) for step in range(steps)]).sum())
    return (time.perf_counter() - start) / steps


def _report(train: Sequence[Example], changes: dict[str, object], steps: int) -> Iterator[str]:
    language = get_language(language_of("sample"))

    def training(settings: Settings) -> Training:
        return Training(train, settings, language, 0)

    for preset in PRESETS:
        run = training(settings_of(changes | {"preset": preset}, True, language))
        difference, loss = difference_from_cpu(run), float(run.step(0))
        yield f"{preset}: largest difference from the CPU {difference:.1e}; first loss {loss:.1f}"
        if not (difference < _TOLERANCE and math.isfinite(loss)):
            raise FeatcorefError("that is too large; please report it, with the card's name")
        del run
    settings = settings_of(changes, with_graph=True, language=language)
    plain = training(replace(settings, precision="fp32"))
    plain.passages.encoder.network.set_attn_implementation("eager")
    slow = _seconds_a_step(plain, steps)
    del plain
    fast = _seconds_a_step(training(settings), steps)
    yield f"A step: {fast:.3f} s; in fp32 with plain attention, {slow:.3f} s ({slow / fast:.2f}×)"
    dev = list(featcoref.read("sample:dev"))
    for system, preset in product(("span", "gat"), ("frozen", "tuned", "paper-base")):
        model = featcoref.train(train, system=system, settings=changes | {"preset": preset})
        conll = featcoref.score(dev, model.predict(dev)).conll
        yield f"{system}, {preset}: CoNLL {conll:.1f} on sample:dev"


@click.command(context_settings={"show_default": True})
@click.option("--encoder", metavar="DIR", help="[default: an untrained BERT of base size]")
@click.option("--epochs", type=click.IntRange(1), default=10)
@click.option("--tiny", is_flag=True, help="Use a tiny network, which runs on a CPU too.")
def main(encoder: str | None, epochs: int, tiny: bool) -> None:
    """Compare the GPU with the CPU, time a step, and train both systems in each way."""
    device = best_device()
    if device.type == "cpu" and not tiny:
        raise click.ClickException("PyTorch sees no GPU; --tiny runs the same steps on the CPU")
    click.echo(f"{device_name(device)}, PyTorch {torch.__version__}")
    train = Trainer(Options("gat")).annotate(featcoref.read("sample:train"))[0]
    changes: dict[str, object] = {"preset": "paper-base", "epochs": epochs, "tuned_epochs": 1}
    changes |= {"hidden_size": 32, "label_size": 8} if tiny else {}
    with tempfile.TemporaryDirectory() as folder:
        words = (word for example in train for word in example.document.words)
        size = "tiny" if tiny else "base"
        changes["encoder"] = encoder or untrained.build(Path(folder), words, size)
        try:
            for line in _report(train[:10] if tiny else train, changes, 3 if tiny else 20):
                click.echo(line)
        except FeatcorefError as error:
            raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
