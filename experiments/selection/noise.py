"""Does selection accept noise? Offers the ranker 100 random atoms on top of bl-2012.

Then twelve, on each of seven small corpora, to the ranker and to the default system.

python experiments/selection/noise.py
"""

import logging
import zlib

import numpy as np

import featcoref
from featcoref.classical.features.registry import pair_atom
from featcoref.classical.selection.selector import Plan, Selector
from featcoref.classical.templates.template import Template
from featcoref.core.system import Options
from featcoref.pipeline.training import Trainer


def add_noise(number: int) -> Template:
    """An atom of 2 to 32 values, drawn for each antecedent, anaphor or pair in turn."""

    @pair_atom("noise", f"noise_{number}", "Random values.")
    def _(pairs):
        random = np.random.default_rng(
            [number, zlib.crc32(pairs.mentions.tokens.document.id.encode())]
        )
        first, second = random.integers(2 << number % 5, size=(2, len(pairs.mentions)))
        sides = first[pairs.antecedent], second[pairs.anaphor]
        return (*sides, sides[0] ^ sides[1])[number % 3]

    return Template.parse(f"noise_{number}")


def main() -> None:
    logging.disable(logging.WARNING)
    trainer = Trainer(Options("ranker", "bl-2012"))
    examples = trainer.annotate(featcoref.read("ontogum:train"))[0]
    pool = tuple(map(add_noise, range(100)))
    selector = Selector(trainer.system, Plan())
    selector.pool = pool
    for corpus in (examples[::6], examples):
        accepted = len(selector.run(corpus).steps) - 1
        print(f"{len(corpus)} documents: {accepted} of {len(pool)} accepted")
    for system in ("ranker", "stacked"):
        selector, accepted = Selector(Trainer(Options(system)).system, Plan(grow=False)), 0
        for number in range(7):
            selector.pool = pool[12 * number :][:12]
            accepted += len(selector.run(examples[number::7]).steps) - 1
        print(f"Seven corpora of 25 documents, {system}: {accepted} of 84 accepted")


if __name__ == "__main__":
    main()
