"""Fitting a saved model's confidences, on training documents that it never learnt from."""

from pathlib import Path

from data import ENGLISH, bare, held_out_documents
from measures import judged_edits

import featcoref
from featcoref import storage
from featcoref.core.calibration import Calibration
from featcoref.pipeline.folder import MANIFEST, write_manifest
from neuralcoref_gat.calibration import calibrate


def _rewrite_manifest(folder: Path, manifest: dict) -> None:
    (folder / MANIFEST).unlink()
    write_manifest(folder, manifest)


def calibrate_links(folder: Path) -> None:
    """For a neural model that has no calibration yet."""
    model = featcoref.load(folder)
    answers = ((one, model.resolve(bare(one).document)) for one in held_out_documents())
    storage.write_json(folder / storage.CALIBRATION, calibrate(answers, ENGLISH))
    _rewrite_manifest(folder, model.manifest | {"calibrated": True})


def calibrate_edits(folder: Path) -> None:
    """For a model whose edits still have the plain products of their links' confidences."""
    model = featcoref.load(folder)
    edits = judged_edits(model, held_out_documents())
    line = Calibration.fit(1, [0] * len(edits), *zip(*edits, strict=True))
    fitted = {"edit_calibration": [*line.slopes, *line.intercepts]}
    _rewrite_manifest(folder, model.manifest | fitted)
