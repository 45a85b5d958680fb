"""The names of the boosted trees' columns.

A model finds its columns by name, so evidence may be added. What a name stands for never changes.
"""

from collections.abc import Sequence

from featcoref.classical.boosted.dense import as_anaphor
from featcoref.classical.features.registry import ATOMS, Atom
from featcoref.classical.templates.template import Template

SIDES = ("antecedent", "anaphor")
DETECTOR_SCORE, MENTION_SCORE = "detector's score", "mention score"
_ALWAYS = ("anaphor.gender", "anaphor.animacy", "anaphor.person", "exact_match", "stack")


def atoms_of(templates: Sequence[Template]) -> tuple[list[Atom], list[Atom]]:
    """The atoms of mentions that the trees see, and those of pairs."""
    atoms = [atom for template in templates for atom in template.atoms]
    atoms += [ATOMS[name] for name in _ALWAYS]
    names = sorted({(atom if atom.side == "pair" else as_anaphor(atom)).name for atom in atoms})
    atoms = [ATOMS[name] for name in names]
    return [a for a in atoms if a.side != "pair"], [a for a in atoms if a.side == "pair"]
