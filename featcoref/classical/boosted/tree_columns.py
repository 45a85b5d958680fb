"""The names of the boosted trees' columns.

A model finds its columns by name, so evidence may be added. What a name stands for never changes.
"""

from collections.abc import Sequence

from featcoref.classical.boosted.dense import as_anaphor, column_name
from featcoref.classical.features.registry import ATOMS, Atom
from featcoref.classical.templates.template import Template

SIDES = ("antecedent", "anaphor")
DETECTOR_SCORE, MENTION_SCORE = "detector's score", "mention score"
_ALWAYS = ("anaphor.gender", "anaphor.animacy", "anaphor.person", "exact_match", "stack")

# What the first release's trees saw, in their order. Its manifests do not say.
_FIRST_ALWAYS = ("anaphor.gender", "anaphor.animacy", "anaphor.person", "exact_match", "stack")
_FIRST_MENTION_EVIDENCE = (
    "anaphoricity",
    "best share",
    "share as antecedent",
    "best share as antecedent",
    "share from pronouns",
    "earlier in entity",
    "later in entity",
    "head's linking rate",
    "rival spans' linking",
    "container's linking",
    "earlier heads",
    "later heads",
    "tokens",
    "tokens after head",
    "place in document",
)
_FIRST_PAIR_EVIDENCE = (
    "ranker score",
    "ranker share",
    "ranker rank",
    "share of entity",
    "lead of entity",
    "entity size",
    "mentions since entity",
    "sentences since entity",
    "is entity's latest",
    "entity's names",
    "entity's pronouns",
    "entity's first kind",
    "entity's first head matches",
    "entity's best match",
    "entity's gender clash",
    "entity's number clash",
    "entity's animacy clash",
    "entity's person clash",
    "entity holds container",
    "mentions apart",
    "tokens apart",
    "sentences apart",
)


def atoms_of(
    templates: Sequence[Template], always: Sequence[str] = _ALWAYS
) -> tuple[list[Atom], list[Atom]]:
    """The atoms of mentions that the trees see, and those of pairs."""
    atoms = [atom for template in templates for atom in template.atoms]
    atoms += [ATOMS[name] for name in always]
    names = sorted({(atom if atom.side == "pair" else as_anaphor(atom)).name for atom in atoms})
    return (
        [ATOMS[name] for name in names if ATOMS[name].side != "pair"],
        [ATOMS[name] for name in names if ATOMS[name].side == "pair"],
    )


def as_first_released(templates: Sequence[Template], has_detector: bool) -> dict[str, list[str]]:
    """The columns of a model whose manifest names none."""
    of_mentions, of_pairs = atoms_of(templates, _FIRST_ALWAYS)
    mention = [*(column_name(atom.name) for atom in of_mentions), *_FIRST_MENTION_EVIDENCE]
    mention = list(dict.fromkeys(mention))  # evidence hides a plugin's atom of the same name
    if has_detector:
        mention.append(DETECTOR_SCORE)
    pair = [*(atom.name for atom in of_pairs), *_FIRST_PAIR_EVIDENCE]
    pair += [f"{side}.{name}" for side in SIDES for name in (*mention, MENTION_SCORE)]
    return {"mention": mention, "pair": pair}
