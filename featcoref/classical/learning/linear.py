"""A linear model over hashed templates."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from featcoref import storage
from featcoref.classical.mentions.candidates import Mentions
from featcoref.classical.mentions.columns import Floats
from featcoref.classical.mentions.pairs import Pairs
from featcoref.classical.templates.hashing import slots
from featcoref.classical.templates.template import Template
from featcoref.core.errors import InputError
from featcoref.core.explanation import Reason


class LinearModel:
    """A linear model: a pair's score is the sum of the weights of its templates' values."""

    def __init__(self, templates: Sequence[Template], weights: Floats) -> None:
        self.templates = tuple(templates)
        # Rounded now as they will be on disk, so that a saved model gives the very same answers.
        self.weights: Floats = weights.astype(np.float16).astype(np.float32)
        self.bits = len(weights).bit_length() - 1
        self._by_side = {
            side: [template.atoms for template in templates if template.side == side]
            for side in ("antecedent", "anaphor", "pair")
        }

    def score(self, pairs: Pairs) -> Floats:
        """Each pair's score. Templates that see one mention are summed once for that mention."""
        scores = []
        for block in pairs.blocks():
            scores.append(total := np.zeros(len(block), np.float32))
            for atoms in self._by_side["pair"]:
                total += self.weights.take(slots(atoms, block, self.bits))
        result = np.concatenate(scores)
        for side in ("antecedent", "anaphor"):
            result += self.score_mentions(pairs.mentions, side).take(getattr(pairs, side))
        return result

    def score_mentions(self, mentions: Mentions, side: str = "anaphor") -> Floats:
        """For each mention, the sum over the templates that see only that side of a pair."""
        total = np.zeros(len(mentions), np.float32)
        for atoms in self._by_side[side]:
            total += self.weights.take(slots(atoms, mentions, self.bits))
        return total

    def reasons(self, pairs: Pairs, rows: Sequence[int]) -> list[list[Reason]]:
        """The scores of some pairs, by template. Those that all rivals share make one reason."""
        chosen, found = pairs.select(np.array(rows, np.int64)), [list[Reason]() for _ in rows]
        shared = np.zeros(len(rows))
        for template in self.templates if rows else ():
            name, weights = str(template), self.weights[slots(template.atoms, chosen, self.bits)]
            if template.side == "anaphor":
                shared += weights
                continue
            for row in np.flatnonzero(weights).tolist():
                found[row].append(
                    Reason(name, str(template.show(chosen, row)), float(weights[row]))
                )
        for of_row, weight in zip(found, shared.tolist(), strict=True):
            of_row.append(Reason("the anaphor alone", "how readily it links at all", weight))
        return found

    def save(self, path: Path) -> None:
        """Write the weights that are not zero, with a bitmap of where they go."""
        used = self.weights != 0
        weights = self.weights[used].astype(np.float16)
        np.savez_compressed(path, used=np.packbits(used), weights=weights)

    @classmethod
    def load(cls, templates: Sequence[Template], path: Path) -> "LinearModel":
        """Read the weights of some templates."""
        arrays = storage.read_arrays(path)
        try:
            used = np.unpackbits(arrays["used"]).view(np.bool_)
            weights = np.zeros(len(used), np.float32)
            weights[used] = arrays["weights"]
        except (KeyError, TypeError, ValueError):
            raise InputError(path, None, f"these are not weights; {storage.RESTORE}") from None
        return cls(templates, weights)
