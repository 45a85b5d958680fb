"""Calibrating the confidences of a network's links, on held-out documents."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from featcoref import storage
from featcoref.core.calibration import Calibration
from featcoref.core.coreference import Example, Link, Resolution
from featcoref.core.document import Document
from featcoref.languages.language import Language

GROUPS = 3  # other anaphors, third-person pronouns, and the first and second person


def groups(links: Sequence[Link], document: Document, language: Language) -> list[int]:
    """The group of each link's anaphor."""
    text = language.text_of(document)
    pronouns = (language.pronoun(text, link.anaphor.start, link.anaphor.end) for link in links)
    return [0 if pronoun is None else 1 if pronoun.person == 3 else 2 for pronoun in pronouns]


def calibrate(
    answers: Iterable[tuple[Example, Resolution]], language: Language
) -> Calibration | None:
    """Fit, unless there are too few links. One is right if its ends are in one gold chain."""
    rows = []
    for example, resolution in answers:
        chain = {m: number for number, cluster in enumerate(example.clusters) for m in cluster}
        links = resolution.links
        for link, group in zip(links, groups(links, example.document, language), strict=True):
            is_right = chain.get(link.anaphor, -1) == chain.get(link.antecedent, -2)
            rows.append((group, link.confidence, is_right))
    fitted = Calibration.fit(GROUPS, *np.array(rows).reshape(-1, 3).T)
    return None if fitted == Calibration.none(GROUPS) else fitted


def saved_calibration(folder: Path) -> Calibration | None:
    """Read a model folder's calibration, if it has one."""
    is_there = (folder / storage.CALIBRATION).exists()
    return storage.read_calibration(folder, GROUPS) if is_there else None
