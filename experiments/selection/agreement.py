"""Does a trial's gain predict the gain that `featcoref train --folds 4` reports?

    python experiments/selection/agreement.py ranker
    python experiments/selection/agreement.py stacked

On every sixth document of OntoGUM's train, from bl-2012. The 30 templates are spread over the
screen's ranking of the default pool, more thickly at its top, so they run from strong to useless.
"""

import json
import logging
import sys
import tempfile
from pathlib import Path

import numpy as np
from click.testing import CliRunner

import featcoref
from featcoref.classical.selection.selector import Plan, Selector
from featcoref.classical.templates import sets
from featcoref.cli import main as command_line
from featcoref.core.system import Options
from featcoref.pipeline.training import Trainer

TEMPLATES = 30


def cross_validated(system: str, templates, folder: Path) -> float:
    (feats := folder / "feats.toml").write_text(sets.dumps(templates), "utf-8")
    arguments = ["train", "--system", system, "--folds", "4", "--json"]
    arguments += ["--train", str(folder / "corpus.jsonlines"), "--feats", str(feats)]
    result = CliRunner().invoke(command_line, arguments, catch_exceptions=False)
    return json.loads(result.stdout)["cross_validation"]["conll"]


def main(system: str, folder: Path) -> None:
    logging.disable(logging.WARNING)
    corpus = list(featcoref.read("ontogum:train"))[::6]
    featcoref.write(corpus, folder / "corpus.jsonlines")
    trainer = Trainer(Options(system, "bl-2012"))
    selector, start = Selector(trainer.system, Plan()), trainer.system.templates
    trials, real, _ = selector.trials(trainer.annotate(corpus)[0])
    pool = tuple(template for template in selector.pool if template not in start)
    ranked = np.argsort(trials.screen((start, pool)))[::-1]
    places = np.arange(TEMPLATES) + np.linspace(0, 1, TEMPLATES) ** 3 * (len(pool) - TEMPLATES)
    before, gains = cross_validated(system, start, folder), []
    for template in (pool[index] for index in ranked[places.astype(int)]):
        changed = (*start, template)
        first = trials.compare((start, changed)).gain
        last = real.compare((start, changed)).gain if real else first
        gains.append((first, last, cross_validated(system, changed, folder) - before))
        print(*(f"{gain:+.2f}" for gain in gains[-1]), template, flush=True)
    first, last, _ = np.corrcoef(np.transpose(gains))[-1]
    print(f"Correlation with train --folds: first trial {first:.3f}, last word {last:.3f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(sys.argv[1], Path(temporary))
