"""The training documents that are kept back, to calibrate on and to draw the learning curve."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from featcoref import storage
from featcoref.core.calibration import Calibration
from featcoref.core.coreference import Example, Link, Resolution
from featcoref.core.document import Document
from featcoref.languages.language import Language

GROUPS = 3  # other anaphors, third-person pronouns, and the first and second person


def split(examples: Sequence[Example], texts: int) -> tuple[list[Example], list[Example]]:
    """Those to train on, and some wholly annotated texts, evenly spread by name."""
    names = sorted({example.document.name for example in examples if example.judged is None})
    count = min(texts, len(names) // 10)
    kept_back = {names[int((place + 0.5) * len(names) / count)] for place in range(count)}
    held_out = {
        e.document.id: e for e in examples if e.document.name in kept_back and e.judged is None
    }
    return [e for e in examples if e.document.name not in kept_back], list(held_out.values())


def groups(links: Sequence[Link], document: Document, language: Language) -> list[int]:
    """The group of each link's anaphor."""
    text = language.text_of(document)
    pronouns = (language.pronoun(text, link.anaphor.start, link.anaphor.end) for link in links)
    return [0 if pronoun is None else 1 if pronoun.person == 3 else 2 for pronoun in pronouns]


def calibrate(
    answers: Iterable[tuple[Example, Resolution]], language: Language
) -> Calibration | None:
    """A link is right if both its ends, exactly, are in one gold chain. None, if too few are."""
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
    """That of a model's folder, if it has one."""
    is_there = (folder / storage.CALIBRATION).exists()
    return storage.read_calibration(folder, GROUPS) if is_there else None
