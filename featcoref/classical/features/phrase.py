"""Phrase structure: paths between two mentions, and the local trees around one."""

import numpy as np

from featcoref.classical.features.registry import cached, mention_atom, pair_atom
from featcoref.classical.mentions.candidates import Mentions, covering_node
from featcoref.classical.mentions.columns import MISSING, Buckets, Column, Ints, Values
from featcoref.classical.mentions.forest import Paths
from featcoref.classical.mentions.pairs import Pairs
from featcoref.syntax.paths import node_path

_STEPS = Buckets(0, 1, 2, 3, 4, 6, 9)


@cached
def _anchor(m: Mentions) -> Ints:
    """The mention's node, or the smallest one that covers it."""
    nodes = m.node.copy()
    for index in np.flatnonzero(nodes < 0).tolist():
        nodes[index] = covering_node(m.tokens, m.spans[index])
    return nodes


@cached
def _parent(m: Mentions) -> Ints:
    return np.where(m.node >= 0, m.tokens.phrases.parents[m.node], _anchor(m))


@cached
def _context(m: Mentions) -> Ints:
    """The lowest node that covers more than the mention, or -1."""
    return m.tokens.phrases.nearest(m.tokens.phrases.child_counts > 1)[_parent(m)]


@cached
def _node_heads(m: Mentions) -> Ints:
    return np.array(m.node_heads, np.int64)


@cached
def _clause_depth(m: Mentions) -> Ints:
    return m.tokens.phrases.sum_from_root(m.tokens.labels.among(m.language.tags.clause) * 1)


@cached
def _top(p: Pairs) -> Ints:
    """The lowest node above both mentions, or -1 across sentences."""
    top, rows = np.full(len(p), -1), np.flatnonzero(p.in_one_sentence)
    top[rows] = p.mentions.tokens.phrases.common_ancestor(*p.select(rows).both(_anchor(p.mentions)))
    return top


@cached
def _paths(m: Mentions, trait: str) -> Paths:
    names = getattr(m.tokens, trait).take(_node_heads(m)) if trait else m.tokens.labels.column
    return Paths(m.tokens.phrases, names)


def _path(p: Pairs, trait: str, across: bool) -> Column:
    m, tokens, paths = p.mentions, p.mentions.tokens, _paths(p.mentions, trait)
    names, applies = paths.names, p.in_one_sentence != across
    rows = np.flatnonzero(applies)
    target, source = p.select(rows).both(m.node)
    top = np.full(len(rows), -1) if across else _top(p)[rows]
    codes = paths.codes(source, top, target) + names.take(top).values
    values = np.zeros(len(p), np.int64)
    values[rows] = np.where((source < 0) | (target < 0), 0, codes)

    def show(row: int) -> str:
        ends = int(m.node[p.anaphor[row]]), int(m.node[p.antecedent[row]])
        return MISSING if min(ends) < 0 else node_path(*ends, tokens.trees.parents, names.show)

    return Column(values, show, applies)


for _trait, _what in {"": "labels", "pos": "head tags", "form": "head words"}.items():
    for _name, _where in {"ps_path": "in one sentence", "ps_cross_path": "across two"}.items():

        def _column(p: Pairs, trait: str = _trait, across: bool = _name != "ps_path") -> Column:
            return _path(p, trait, across)

        _doc = f"The {_what} of the nodes from the anaphor to the antecedent, {_where}."
        pair_atom("phrase", f"{_name}.{_trait}".rstrip("."), _doc)(_column)


@pair_atom("phrase")
def common_ancestor(p: Pairs) -> Values:
    """The label of the lowest node above both."""
    return p.mentions.tokens.labels.column.take(_top(p))


@pair_atom("phrase")
def clause_path(p: Pairs) -> Values:
    """In one sentence: the clauses left and entered from anaphor to antecedent, up to two."""
    depth = _clause_depth(p.mentions)
    down, up = (np.minimum(depth[end] - depth[_top(p)], 2) for end in p.both(_anchor(p.mentions)))
    names = [f"↑{left} ↓{entered}" for left in range(3) for entered in range(3)]
    column = Column.named(3 * up + down, names)
    return Column(column.values, column.show, p.in_one_sentence)


@pair_atom("phrase")
def c_command(p: Pairs) -> Values:
    """Which of them c-commands the other: the basis of binding constraints."""
    antecedent, anaphor = (node == _top(p) for node in p.both(_context(p.mentions)))
    values = p.in_one_sentence * (1 + antecedent + 2 * anaphor)
    return Column.named(values, (MISSING, "neither", "antecedent", "anaphor", "both"))


def _productions(m: Mentions, nodes: Ints) -> Column:
    return m.tokens.phrases.local_trees(m.tokens.labels.column, nodes)


@mention_atom("phrase")
def rule(m: Mentions) -> Values:
    """The production at the mention's node."""
    return _productions(m, m.node)


@mention_atom("phrase")
def parent_rule(m: Mentions) -> Values:
    """The production at the parent of the mention's node."""
    return _productions(m, _parent(m))


@mention_atom("phrase")
def context_rule(m: Mentions) -> Values:
    """The production at the lowest node that holds more than the mention."""
    return _productions(m, _context(m))


@mention_atom("phrase")
def parent(m: Mentions) -> Values:
    """The label of the parent of the mention's node."""
    return m.tokens.labels.column.take(_parent(m))


@mention_atom("phrase")
def context(m: Mentions) -> Values:
    """The label of the lowest node that holds more than the mention: S for a subject."""
    return m.tokens.labels.column.take(_context(m))


@mention_atom("phrase")
def outer_context(m: Mentions) -> Values:
    """The label of the node above the context."""
    return m.tokens.labels.column.take(m.tokens.phrases.parents[_context(m)])


@mention_atom("phrase")
def context_head(m: Mentions) -> Values:
    """The head word of the context, in lower case."""
    return m.tokens.lower.take(np.where(_context(m) >= 0, _node_heads(m)[_context(m)], -1))


@mention_atom("phrase")
def verb(m: Mentions) -> Values:
    """The head word of the nearest node above that a verb heads."""
    heads = _node_heads(m)
    nodes = m.tokens.phrases.nearest(m.tokens.tagged(m.language.tags.verb)[heads])[_anchor(m)]
    return m.tokens.form.take(np.where(nodes >= 0, heads[nodes], -1))


@mention_atom("phrase")
def clause_depth(m: Mentions) -> Values:
    """How many clauses it lies in."""
    return _STEPS(_clause_depth(m)[_anchor(m)])
