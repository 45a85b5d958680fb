"""From templates to slots in a table of weights: the one path of training, selection and resolving.

Each atom's value is hashed once, salted with the atom's name. A conjunction is the exclusive-or of
its atoms' hashes (tabulation hashing), so one more template costs one more array operation.
Slot 0 means "nothing", and its weight is always zero.
"""

import hashlib
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from featcoref.classical.features.registry import Atom
from featcoref.classical.mentions.candidates import Mentions
from featcoref.classical.mentions.columns import Bools, Ints
from featcoref.classical.mentions.pairs import Pairs
from featcoref.classical.templates.template import Template

Slots = NDArray[np.int32]
Hashed = tuple[NDArray[Any], Bools | None]  # the hashes, and the rows that they apply to


@cache
def _salt(name: str) -> tuple[np.uint64, np.uint64]:
    digest = hashlib.blake2b(name.encode(), digest_size=16).digest()
    first, second = (int.from_bytes(half, "little") for half in (digest[:8], digest[8:]))
    return np.uint64(first | 1), np.uint64(second)


def hashed(atom: Atom, table: Mentions | Pairs, bits: int) -> Hashed:
    """One atom's hashes, for each mention or each pair."""
    key = atom.name, bits
    if key not in table.cache:
        if isinstance(table, Pairs) and atom.side != "pair":
            rows = getattr(table, atom.side)
            hashes, applies = hashed(atom, table.mentions, bits)
            table.cache[key] = hashes.take(rows), None if applies is None else applies[rows]
        else:
            column, (multiplier, offset) = atom.column(table), _salt(atom.name)
            mixed = column.values.view(np.uint64) * multiplier
            mixed += offset
            mixed >>= np.uint64(64 - bits)
            table.cache[key] = mixed.view(np.int64), column.applies
    found: Hashed = table.cache[key]
    return found


def conjoin(parts: Sequence[Hashed]) -> NDArray[Any]:
    """The slots of a conjunction."""
    result = parts[0][0]
    for hashes, _ in parts[1:]:
        result = result ^ hashes
    for _, applies in parts:
        if applies is not None:
            result = result * applies
    return result


def slots(atoms: Sequence[Atom], table: Mentions | Pairs, bits: int) -> Ints:
    """The slot of a template's value, for each pair, or each mention if it looks at only one."""
    return conjoin([hashed(atom, table, bits) for atom in atoms])


def encode(templates: Sequence[Template], table: Mentions | Pairs, bits: int) -> Slots:
    """The slots of several templates, shaped (templates, rows)."""
    encoded, done = np.empty((len(templates), len(table)), np.int32), 0
    for block in table.blocks() if isinstance(table, Pairs) else [table]:
        for row, template in zip(encoded, templates, strict=True):
            row[done : done + len(block)] = slots(template.atoms, block, bits)
        done += len(block)
    return encoded


def drop_rare(templates: Sequence[Template], encoded: Slots) -> None:
    """Blank, in place, the training values seen less often than their template demands."""
    for row, template in zip(encoded, templates, strict=True):
        if template.min_count > 1:
            row *= np.bincount(row)[row] >= template.min_count
