"""Dependencies: paths between two mentions' heads, and the local trees around one."""

import numpy as np

from featcoref.classical.features.lexical import token_position
from featcoref.classical.features.registry import cached, mention_feature, pair_feature
from featcoref.classical.mentions.candidates import Mentions
from featcoref.classical.mentions.columns import MISSING, Buckets, Column, Ints, Values
from featcoref.classical.mentions.pairs import Pairs
from featcoref.syntax.paths import arc_path, local_tree, node_path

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
def _governor(m: Mentions) -> Ints:
    return np.asarray(m.tokens.arcs.parents[word(m)])


def _dependent(m: Mentions, index: int) -> Ints:
    below = m.tokens.dependents
    return np.array([below[t][index] if below[t] else -1 for t in word(m).tolist()], np.int64)


def _sibling(m: Mentions, step: int) -> Ints:
    governors = m.tokens.arcs.parents[:-1]
    order = np.argsort(governors, kind="stable")[::step]
    related = (governors[order[:-1]] == governors[order[1:]]) & (governors[order[1:]] >= 0)
    siblings = np.full(len(governors), -1)
    siblings[order[:-1][related]] = order[1:][related]
    return np.asarray(siblings[word(m)])


token_position("word", "the token that carries the mention's arc", "dependency", word)
token_position("governor", "the governor", "dependency", _governor)
token_position("left_dependent", "the leftmost dependent", "dependency", lambda m: _dependent(m, 0))
token_position(
    "right_dependent", "the rightmost dependent", "dependency", lambda m: _dependent(m, -1)
)
token_position("left_sibling", "the nearest left sibling", "dependency", lambda m: _sibling(m, -1))
token_position("right_sibling", "the nearest right sibling", "dependency", lambda m: _sibling(m, 1))


@cached
def _top(p: Pairs) -> Ints:
    """The lowest token above both, or -1 across sentences."""
    top, rows = np.full(len(p), -1), np.flatnonzero(p.in_one_sentence)
    top[rows] = p.mentions.tokens.arcs.common_ancestor(*p.select(rows).both(word(p.mentions)))
    return top


def _path(p: Pairs, trait: str, across: bool) -> Column:
    tokens, words = p.mentions.tokens, word(p.mentions)
    names: Column = getattr(tokens, trait or "relation")
    applies = p.in_one_sentence != across
    rows = np.flatnonzero(applies)
    target, source = p.select(rows).both(words)
    top = np.full(len(rows), -1) if across else _top(p)[rows]
    values = np.zeros(len(p), np.int64)
    values[rows] = tokens.arcs.path_codes(names.values, source, top, target)
    if trait:  # a label belongs to an arc, but a tag or a word to the token at the top as well
        values[rows] += names.take(top).values

    def show(row: int) -> str:
        ends = int(words[p.anaphor[row]]), int(words[p.antecedent[row]])
        return (node_path if trait else arc_path)(*ends, tokens.dependencies.governors, names.show)

    return Column(values, show, applies)


def _local_trees(m: Mentions, heads: Ints, trait: str) -> list[str]:
    below, name = m.tokens.dependents, getattr(m.tokens, trait or "relation").show
    trees = {t: local_tree(t, below[t], name) if t >= 0 else MISSING for t in set(heads.tolist())}
    return [trees[token] for token in heads.tolist()]


def _register(trait: str, what: str) -> None:
    suffix = f".{trait}" if trait else ""
    doc = f"The {what} passed from the anaphor to the antecedent,"
    pair_feature("dependency", f"dependency_path{suffix}", f"{doc} in one sentence.")(
        lambda p: _path(p, trait, across=False)
    )
    pair_feature("dependency", f"dependency_cross_path{suffix}", f"{doc} across two.")(
        lambda p: _path(p, trait, across=True)
    )
    doc = "and of its dependents, in order."
    mention_feature("dependency", f"dependents{suffix}", f"The {what} of the head {doc}")(
        lambda m: _local_trees(m, word(m), trait)
    )
    mention_feature(
        "dependency", f"governor_dependents{suffix}", f"The {what} of the governor {doc}"
    )(lambda m: _local_trees(m, _governor(m), trait))


for _trait, _what in _NAMES.items():
    _register(_trait, _what)


@mention_feature("dependency")
def dependency_depth(m: Mentions) -> Values:
    """How many arcs lie between it and the root."""
    return _DEPTHS(m.tokens.arcs.depth[word(m)] - 1)


@pair_feature("dependency")
def governors(p: Pairs) -> Values:
    """Whether one word governs both, as it does co-arguments, or two copies of a word do."""
    above = _governor(p.mentions)
    twins = p.same(p.mentions.tokens.lower.take(above).values) & (above >= 0)[p.anaphor]
    return Column.named(twins * (1 + p.same(above)), ("different", "same word", "same token"))
