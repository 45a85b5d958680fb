"""A corpus reduced to numbers: every atom computed once, so that a template costs one operation."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from featcoref.classical.features.registry import Atom
from featcoref.classical.learning.constraints import Constraints
from featcoref.classical.learning.gold import Labelled
from featcoref.classical.mentions.candidates import Mentions
from featcoref.classical.mentions.columns import Bools, Ints
from featcoref.classical.mentions.pairs import Pairs
from featcoref.classical.system import TrialSetup
from featcoref.classical.templates.hashing import Slots, conjoin, hashed
from featcoref.classical.templates.template import Template
from featcoref.core.progress import track

_Stored = tuple[Slots, Bools | None]


@dataclass(frozen=True, slots=True)
class Columns:
    """The hashes of atoms over all mentions and pairs, numbered straight through the corpus.

    It holds no text and no code, so a worker needs neither the corpus nor a user's plugin.
    """

    antecedent: Ints
    anaphor: Ints
    kind: Ints
    container: Ints
    constraints: Constraints
    atoms: Mapping[str, _Stored]

    @classmethod
    def of(cls, atoms: Iterable[Atom], corpus: Sequence[Labelled], setup: TrialSetup) -> "Columns":
        """Compute the atoms, and the constraints of the system's decoder."""
        parts: dict[Atom, list[_Stored]] = {atom: [] for atom in atoms}
        for document in track(corpus, "Features"):
            mentions = document.pairs.mentions
            tables: list[Mentions | Pairs] = [*document.pairs.blocks(), mentions]
            for table in tables:
                for atom, found in parts.items():
                    if (atom.side == "pair") != (table is mentions):
                        hashes, applies = hashed(atom, table, setup.learner.bits)
                        found.append((hashes.astype(np.int32), applies))
                table.cache.clear()
        starts = np.cumsum([0, *(len(document.pairs.mentions) for document in corpus)])
        placed = list(zip((document.pairs for document in corpus), starts, strict=False))
        return cls(
            np.concatenate([pairs.antecedent + start for pairs, start in placed]),
            np.concatenate([pairs.anaphor + start for pairs, start in placed]),
            np.concatenate([pairs.kind for pairs, _ in placed]),
            np.concatenate([np.where(p.container < 0, -1, p.container + s) for p, s in placed]),
            Constraints.joined([setup.decoder.constraints(pairs.mentions) for pairs, _ in placed]),
            {atom.name: _joined(parts.pop(atom)) for atom in list(parts)},
        )

    def only(self, kept: Bools) -> "Columns":
        """A copy with the same mentions, and only the ``kept`` pairs."""
        rows = np.flatnonzero(kept)
        atoms = {
            name: stored if _side(name) else _take(stored, rows)
            for name, stored in self.atoms.items()
        }
        antecedent, anaphor = self.antecedent[rows], self.anaphor[rows]
        return replace(self, antecedent=antecedent, anaphor=anaphor, atoms=atoms)

    def slots(self, template: Template) -> Slots:
        """A template's slots: for each mention if it sees only the anaphor, else for each pair."""
        parts = []
        for name in template.names:
            stored, side = self.atoms[name], _side(name)
            spread = side and not sees_only_anaphor(template)
            parts.append(_take(stored, getattr(self, side)) if spread else stored)
        return conjoin(parts)


def _side(name: str) -> str:
    side = name.partition(".")[0]
    return side if side in ("antecedent", "anaphor") else ""


def sees_only_anaphor(template: Template) -> bool:
    """Whether all its atoms are the anaphor's, by their names: a worker may lack a plugin."""
    return all(_side(name) == "anaphor" for name in template.names)


def _take(stored: _Stored, rows: Ints) -> _Stored:
    return stored[0].take(rows), None if stored[1] is None else stored[1].take(rows)


def _joined(parts: Sequence[_Stored]) -> _Stored:
    masks = [applies for _, applies in parts if applies is not None]
    return np.concatenate([hashes for hashes, _ in parts]), np.concatenate(masks) if masks else None
