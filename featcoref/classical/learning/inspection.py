"""What a model learnt, in words. Weights are addressed by hashes, so training records this."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from featcoref import storage
from featcoref.classical.learning.linear import LinearModel
from featcoref.classical.learning.privacy import CommonWords
from featcoref.classical.mentions.columns import Bools, Ints
from featcoref.classical.mentions.pairs import Pairs
from featcoref.classical.templates.hashing import Slots
from featcoref.classical.templates.template import Template

FILE = "inspection.json"
Inspection = dict[str, Any]  # "templates", and for boosted trees "trees"


def of_templates(
    model: LinearModel,
    slots: Iterable[tuple[Template, Slots]],
    labels: Bools,
    pairs: Callable[[int], Pairs],
    starts: Ints,
    most: int,
    keep_names: bool,
) -> Inspection:
    """For each template, the ``most`` values with the largest weights, and their training counts.

    ``slots`` and ``labels`` run over some pairs of all documents. Document ``d`` has those from
    ``starts[d]``, which ``pairs(d)`` gives. Those with private words are left out.
    """
    entries: list[dict[str, Any]] = []
    wanted = defaultdict[int, list[tuple[Template, int, dict[str, Any]]]](list)
    row_of = np.zeros(len(model.weights), np.int32)
    for template, row_slots in slots if most and len(labels) else ():
        rows = np.arange(len(row_slots), dtype=np.int32)
        row_of[row_slots[::-1]] = rows[::-1]  # each value's first row, which so stands for it
        firsts = row_of[row_slots]
        counts = np.bincount(firsts)
        seen = np.flatnonzero(counts)
        weights = model.weights[row_slots[seen]]
        mean = np.average(weights, weights=counts[seen])
        spread = np.sqrt(np.average((weights - mean) ** 2, weights=counts[seen]))
        right, values = np.bincount(firsts[labels], minlength=len(counts)), []
        for row in seen[np.argsort(-np.abs(weights), kind="stable")[:most]].tolist():
            if weight := round(float(model.weights[row_slots[row]]), 3):
                seen_in = {"count": int(counts[row]), "right": int(right[row])}
                values.append({"value": None, "weight": weight, **seen_in})
                document = int(starts.searchsorted(row, "right")) - 1
                wanted[document].append((template, row - int(starts[document]), values[-1]))
        entry: dict[str, Any] = {
            "template": str(template),
            "spread": round(float(spread), 3),
            "seen": len(seen),
        }
        entries.append(entry | {"values": values})
    texts = (pairs(document).mentions.text for document in range(len(starts) - 1))
    common = CommonWords(texts, pairs(0).mentions.language) if wanted and not keep_names else None
    for document, asked in wanted.items():
        chosen = pairs(document).select(np.array([row for _, row, _ in asked]))
        for row, (template, _, value) in enumerate(asked):
            worded = (atom for atom in template.atoms if atom.holds_text(chosen))
            if not common or all(common.allow(a, a.show(chosen, row) or "") for a in worded):
                value["value"] = str(template.show(chosen, row)).encode(errors="replace").decode()
        chosen.mentions.cache.clear()
    for entry in entries:
        entry["values"] = [value for value in entry["values"] if value["value"] is not None]
    return {"templates": sorted(entries, key=lambda entry: -entry["spread"])}


def importances(names: Sequence[str], gains: Sequence[float]) -> list[dict[str, Any]]:
    """Each column's share of all that some trees' splits gained, in percent, largest first."""
    total = sum(gains) or 1
    ranked = sorted(zip(names, gains, strict=True), key=lambda pair: -pair[1])
    return [
        {"column": name, "share": round(100 * gain / total, 2)} for name, gain in ranked if gain
    ]


def load(folder: Path) -> Inspection | None:
    """Read a model folder's inspection, if it has one."""
    return storage.read_json(folder / FILE, Inspection) if (folder / FILE).exists() else None
