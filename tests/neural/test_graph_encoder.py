"""The graph encoder against a twin that follows the paper's equations, a node at a time."""

import numpy as np
import pytest
from builders import ODILE, parsed

torch = pytest.importorskip("torch", reason="needs the extra `neural`")

from torch.nn import functional

from neuralcoref_gat.inputs.graph import Graph, Nodes
from neuralcoref_gat.network.graph_encoder import GraphEncoder
from neuralcoref_gat.settings import Settings

DOCUMENT = parsed(ODILE, "(S (NP (PRP It)) (VP (VBD sank)))")
WORD_EDGES = [0, 2, 3, 4, 7, 8, 9, 10]  # "introduce" has an inner piece, which no edge reaches
WIDTH = 8


def block(layer, target, sources, with_target):
    """LayerNorm(o + ELU(message)), for one target."""
    message = []
    for weight in layer.project.weight.chunk(layer.heads):
        z = [weight @ source for source in sources]
        z_target = weight @ target if with_target else torch.zeros(len(weight))
        logits = [functional.leaky_relu(layer.attention[0] @ torch.cat([j, z_target])) for j in z]
        shares = torch.stack(logits).softmax(0) if z else []
        message.append(sum(map(torch.mul, shares, z), torch.zeros(len(weight))))
    return layer.norm(target + functional.elu(torch.cat(message)))


def integrated(integration, views):
    if len(views) == 1:
        return views[0]
    scorer = integration.scorer
    betas = torch.cat([scorer.output(scorer.hidden(view).relu()) for view in views]).softmax(0)
    return sum(beta * view for beta, view in zip(betas, views, strict=True))


def tree_rounds(encoder, x, nodes, settings):
    parents, count = nodes.parents.tolist(), len(nodes.parents)
    first = [WORD_EDGES[start] for start in nodes.starts]
    last = [WORD_EDGES[end] - 1 for end in nodes.ends]
    order_1 = [(parent, child) for child, parent in enumerate(parents) if parent >= 0]
    order_2 = [(parents[parent], child) for parent, child in order_1 if parents[parent] >= 0]
    order_1.append(tuple(node for node in range(count) if parents[node] < 0))  # the two roots

    def attend(layer, u, node, pairs):
        sources = [u[source] for source, target in pairs if target == node]
        return block(layer, u[node], [*sources, u[node]], with_target=True)

    def new_vector(u, node):
        if settings.plain_tree:
            pairs = order_1 + [pair[::-1] for pair in order_1]
            return attend(encoder.directions[0], u, node, pairs)
        down, up = encoder.directions
        views = [
            attend(down, u, node, pairs) + attend(up, u, node, [pair[::-1] for pair in pairs])
            for pairs in (order_1, order_2)
        ]
        return integrated(encoder.integrate, views)

    for _ in range(settings.rounds):
        u = [encoder.labels.weight[label] for label in nodes.labels]
        if not settings.label_only:
            u = [torch.cat([x[first[c]], x[last[c]], u[c]]) for c in range(count)]
        u = list(map(encoder.narrow, u))
        v = [new_vector(u, node) for node in range(count)]
        ends = [*enumerate(first), *enumerate(last)]
        x = [
            block(encoder.to_tokens, x[t], [v[c] for c, end in ends if end == t], with_target=False)
            for t in range(len(x))
        ]
    return x


@pytest.mark.parametrize("node_size", [0, 6])
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"rounds": 3},
        {"plain_tree": True},
        {"gate": False},
        {"residual": True},
        {"residual": False},
        {"label_only": True},
        {"graph": "both"},
    ],
    ids=str,
)
def test_rounds_integration_and_gate(changes, node_size):
    torch.manual_seed(0)
    settings = Settings(heads=2, label_size=4, node_size=node_size, hidden_size=5, **changes)
    labels = {label: n for n, label in enumerate([*DOCUMENT.trees.labels, "root", "nsubj"])}
    trees = [Nodes.of(DOCUMENT, kind, labels) for kind in settings.graphs]
    encoder = GraphEncoder([30] * len(trees), WIDTH, settings).eval()
    for weight in encoder.parameters():  # initial weights are so small that a wrong term would hide
        torch.nn.init.normal_(weight, std=0.5)
    tokens = torch.randn(WORD_EDGES[-1], WIDTH)
    found = encoder(tokens, [Graph.of(nodes, 0, np.array(WORD_EDGES), settings) for nodes in trees])
    views = [
        tree_rounds(one, list(tokens), nodes, settings)
        for one, nodes in zip(encoder.trees, trees, strict=True)
    ]
    for token, (h, *xs) in enumerate(zip(tokens, *views, strict=True)):
        x = integrated(encoder.integrate, xs)
        x = h + encoder.residual(x) if settings.residual else x
        f = encoder.gate(torch.cat([h, x])).sigmoid() if settings.gate else 0
        torch.testing.assert_close(found[token], f * h + (1 - f) * x, atol=1e-4, rtol=1e-4)


def test_with_a_residual_gat_begins_as_span_and_its_graph_still_learns(training):
    gat, span = training(residual=True), training(graph="none")
    tokens = []
    for run in (gat, span):
        passage = run.passages.passage(run.prepared[0], 0, 20)
        tokens.append(run.model.eval().tokens(passage))
    torch.testing.assert_close(*tokens)
    labels = gat.model.graph.trees[0].labels.weight
    for step in range(2):
        gat.step(step)
    assert gat.optimizer.state[labels]["exp_avg"].abs().max() > 0
