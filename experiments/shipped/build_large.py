"""Train `en-large`. It resumes if stopped. data.py says what it needs.

python experiments/shipped/build_large.py [--bf16]
"""

import logging
import shutil
from pathlib import Path

from data import SHIPPED, open_documents
from fit_entities import fit
from safetensors.torch import load_file, save
from stages import SHARED, gold, pronouns, short, stage

from featcoref import Corpus
from featcoref.pipeline.folder import MANIFEST, new_model_folder, read_manifest, write_manifest
from neuralcoref_gat.resolver import WEIGHTS

TARGET = SHIPPED / "en" / "large"
FROZEN = {"encoder": "google/flan-t5-large", "depth": 0.875, "overlap": False, "epochs": 20}
ADAPTED = {"tuned_layers": 14, "adapter_rank": 12, "encoder_rate": 4e-4, "tuned_rate": 3e-4}


def trained() -> Path:
    """Gold first; then with the corpora that this first model completes; and gold again."""
    # Swapped copies would double the encoding, so they wait until the encoder can learn from them.
    frozen = stage("large-frozen", None, lambda: [Corpus(open_documents())], **SHARED, **FROZEN)
    first = stage("large-first", frozen, lambda: [gold(1)], **ADAPTED, tuned_epochs=3)

    def mix(weight: float) -> list:
        return [gold(1), short(open_documents(), 0.5, 80), *pronouns(first, weight)]

    mixed = stage("large-mixed", first, lambda: mix(0.7), tuned_epochs=3)
    rates = {"encoder_rate": 2e-4, "tuned_rate": 2e-4}
    return stage("large-last", mixed, lambda: mix(0.12), **rates, tuned_epochs=2)


def pack(source: Path) -> None:
    """Store the adapters and the head in half precision."""
    with new_model_folder(TARGET, overwrite=True) as folder:
        unwanted = shutil.ignore_patterns(MANIFEST, "*.png")
        shutil.copytree(source, folder, ignore=unwanted, dirs_exist_ok=True)
        halved = {name: weight.half() for name, weight in load_file(source / WEIGHTS).items()}
        (folder / WEIGHTS).write_bytes(save(halved))  # save_file lets only the owner read it
        write_manifest(folder, read_manifest(source))


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    pack(trained())
    fit(str(TARGET))
