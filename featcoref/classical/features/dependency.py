"""Dependencies: paths between two mentions' heads, and the local trees around one."""

from collections.abc import Callable
from functools import partial

import numpy as np

from featcoref.classical.features.lexical import token_position, token_trait
from featcoref.classical.features.registry import cached, mention_atom, pair_atom
from featcoref.classical.mentions.candidates import Mentions
from featcoref.classical.mentions.columns import Buckets, Column, Ints, Values
from featcoref.classical.mentions.forest import Forest, Paths
from featcoref.classical.mentions.pairs import Pairs
from featcoref.syntax.paths import arc_path, node_path

_DEPTHS = Buckets(0, 1, 2, 3, 4, 5, 7)
_NAMES = {"": "labels", "pos": "tags", "form": "words"}


@cached
def word(m: Mentions) -> Ints:
    """The token that carries the mention's arc: its head, or the highest token above that in it.

    They differ where dependencies head a phrase otherwise, as UD heads a name by its first part.
    """
    governors, tokens = m.tokens.arcs.parents, m.head
    while (inside := (m.start <= governors[tokens]) & (governors[tokens] < m.end)).any():
        tokens = np.where(inside, governors[tokens], tokens)
    return tokens


@cached
def governor(m: Mentions) -> Ints:
    """The governor of the token that carries the mention's arc, or -1."""
    return np.asarray(m.tokens.arcs.parents[word(m)])


token_position("word", "the token that carries the mention's arc", "dependency", word)
token_position("governor", "the governor", "dependency", governor)
_NEIGHBOURS: dict[str, tuple[str, Callable[[Forest, Ints], Ints]]] = {
    "left_dependent": ("the leftmost dependent", lambda arcs, at: arcs.edge_child(at, False)),
    "right_dependent": ("the rightmost dependent", lambda arcs, at: arcs.edge_child(at, True)),
    "left_sibling": ("the nearest left sibling", lambda arcs, at: arcs.sibling(at, -1)),
    "right_sibling": ("the nearest right sibling", lambda arcs, at: arcs.sibling(at, 1)),
}


def _neighbour(find: Callable[[Forest, Ints], Ints], m: Mentions) -> Ints:
    return find(m.tokens.arcs, word(m))


for _name, (_where, _find) in _NEIGHBOURS.items():
    token_position(_name, _where, "dependency", partial(_neighbour, _find))


@cached
def _top(p: Pairs) -> Ints:
    """The lowest token above both, or -1 across sentences."""
    top, rows = np.full(len(p), -1), np.flatnonzero(p.in_one_sentence)
    top[rows] = p.mentions.tokens.arcs.common_ancestor(*p.select(rows).both(word(p.mentions)))
    return top


@cached
def _paths(m: Mentions, trait: str) -> Paths:
    return Paths(m.tokens.arcs, getattr(m.tokens, trait or "relation"))


def _path(p: Pairs, trait: str, across: bool) -> Column:
    tokens, words, paths = p.mentions.tokens, word(p.mentions), _paths(p.mentions, trait)
    names, applies = paths.names, p.in_one_sentence != across
    rows = np.flatnonzero(applies)
    target, source = p.select(rows).both(words)
    top = np.full(len(rows), -1) if across else _top(p)[rows]
    values = np.zeros(len(p), np.int64)
    values[rows] = paths.codes(source, top, target)
    if trait:  # a label belongs to an arc, but a tag or a word to the token at the top as well
        values[rows] += names.take(top).values

    def show(row: int) -> str:
        ends = int(words[p.anaphor[row]]), int(words[p.antecedent[row]])
        return (node_path if trait else arc_path)(*ends, tokens.dependencies.governors, names.show)

    return Column(values, show, applies)


def _local_trees(m: Mentions, heads: Ints, trait: str) -> Column:
    return m.tokens.arcs.local_trees(getattr(m.tokens, trait or "relation"), heads)


def _register(trait: str, what: str) -> None:
    suffix = f".{trait}" if trait else ""
    doc = f"The {what} passed from the anaphor to the antecedent,"
    pair_atom("dependency", f"dependency_path{suffix}", f"{doc} in one sentence.")(
        lambda p: _path(p, trait, across=False)
    )
    pair_atom("dependency", f"dependency_cross_path{suffix}", f"{doc} across two.")(
        lambda p: _path(p, trait, across=True)
    )
    doc = "and of its dependents, in order."
    mention_atom("dependency", f"dependents{suffix}", f"The {what} of the head {doc}")(
        lambda m: _local_trees(m, word(m), trait)
    )
    mention_atom("dependency", f"governor_dependents{suffix}", f"The {what} of the governor {doc}")(
        lambda m: _local_trees(m, governor(m), trait)
    )


for _trait, _what in _NAMES.items():
    _register(_trait, _what)


@mention_atom("dependency")
def dependency_depth(m: Mentions) -> Values:
    """How many arcs lie between it and the root."""
    return _DEPTHS(m.tokens.arcs.depth[word(m)] - 1)


@pair_atom("dependency")
def governors(p: Pairs) -> Values:
    """Whether one word governs both, as it does co-arguments, or two copies of a word do."""
    above = governor(p.mentions)
    twins = p.same(token_trait(p.mentions, "governor", "lower").values) & (above[p.anaphor] >= 0)
    return Column.named(twins * (1 + p.same(above)), ("different", "same word", "same token"))
