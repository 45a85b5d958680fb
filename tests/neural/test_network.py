"""Each fast part of the network against a slow twin."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

torch = pytest.importorskip("torch", reason="needs the extra `neural`")

from torch.nn import functional

from featcoref import Mention
from neuralcoref_gat.decoding import SpanScores, decode
from neuralcoref_gat.devices import to_device
from neuralcoref_gat.network.attention import GraphAttention
from neuralcoref_gat.network.layers import Dropout, bucket
from neuralcoref_gat.network.loss import GoldSpans, antecedent_loss
from neuralcoref_gat.network.matching import matches
from neuralcoref_gat.network.pruning import prune
from neuralcoref_gat.network.spans import SpanScorer
from neuralcoref_gat.settings import PRESETS, Settings


def dense_attention(block, sources, edges, targets):
    """Masked attention over every pair of nodes. A doubled edge counts twice."""
    residual = sources if targets is None else targets
    counts = torch.zeros(len(residual), len(sources))
    counts.index_put_((edges[1], edges[0]), torch.ones(edges.shape[1]), accumulate=True)
    messages = []
    for z in block.project(sources).chunk(block.heads, 1):
        own = z if targets is None else torch.zeros(len(targets), z.shape[1])
        joined = torch.cat(torch.broadcast_tensors(z[None], own[:, None]), 2)
        odds = counts * functional.leaky_relu(joined @ block.attention[0], 0.01).exp()
        messages.append(odds / odds.sum(1, keepdim=True).clamp(min=1e-30) @ z)
    return block.norm(residual + functional.elu(torch.cat(messages, 1)))


@pytest.mark.parametrize("backend", ["torch", "dgl"])
@pytest.mark.parametrize("to_tokens", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_attention_agrees_with_a_dense_reference(backend, to_tokens, seed, monkeypatch):
    monkeypatch.setenv("DGLBACKEND", "pytorch")
    pytest.importorskip(backend, reason="needs the extra `dgl`")
    torch.manual_seed(seed)
    block = GraphAttention(12, 8 if to_tokens else 12, 4, 0, backend)
    sources = torch.randn(9, 12, requires_grad=True)
    targets = torch.randn(14, 8, requires_grad=True) if to_tokens else None
    edges = torch.randint(8, (2, 30))  # the last targets have none
    edges[:, 0] = edges[:, 1]
    outputs = block(sources, [edges], targets)[0], dense_attention(block, sources, edges, targets)
    inputs = [sources, *block.parameters(), *[targets] * to_tokens]
    direction = torch.randn_like(outputs[0])
    torch.testing.assert_close(*outputs)
    gradients = [torch.autograd.grad(output, inputs, direction) for output in outputs]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)
    assert all(gradient.abs().max() > 0.01 for gradient in gradients[0])


def slow_prune(scores, candidates, count):
    taken, widest = [], scores.shape[1]
    for index in scores.flatten().argsort(descending=True, stable=True).tolist():
        start, width = divmod(index, widest)
        end = start + width
        crosses = any(s < start <= e < end or start < s <= end < e for s, e in taken)
        if candidates[start, width] and not crosses and len(taken) < count:
            taken.append((start, end))
    return [start * widest + end - start for start, end in sorted(taken)]


@given(st.lists(st.integers(1, 25), min_size=1, max_size=4), st.integers(1, 12), st.integers(0, 99))
def test_pruning_in_rounds_is_the_greedy_choice(lengths, widest, seed):
    random = np.random.default_rng(seed)
    room = torch.cat([torch.arange(length, 0, -1) for length in lengths])
    candidates = torch.arange(widest) < room[:, None]
    scores = torch.tensor(random.normal(size=candidates.shape).round(seed % 3))  # with ties
    count = int(random.integers(len(room))) + 1
    assert prune(scores, candidates, count).tolist() == slow_prune(scores, candidates, count)


def shaken(module):
    """Initial weights are so small that a wrong term would hide."""
    for weight in module.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    return module.eval()


def test_scoring_all_spans_agrees_with_scoring_each():
    scorer, tokens = shaken(SpanScorer(6, Settings())), torch.randn(150, 6)
    fits = (torch.arange(150)[:, None] + torch.arange(30) < 150).flatten().nonzero()[:, 0]
    each = scorer(tokens, fits)
    torch.testing.assert_close(
        scorer.score_all(tokens).flatten()[fits], each.scores, atol=1e-4, rtol=0
    )
    attended = scorer.head(tokens[1:4])[:, 0].softmax(0) @ tokens[1:4]
    expected = torch.cat([tokens[1], tokens[3], scorer.widths.weight[2], attended])
    torch.testing.assert_close(each.vectors[32], expected)


def test_pair_scores_follow_the_papers_formula_in_any_chunks(training, monkeypatch):
    monkeypatch.setattr("neuralcoref_gat.inputs.document._ANAPHORS", 7)
    run = training(preset="paper-base", antecedents=5, window=32)
    scorer, passage = shaken(run.model.antecedents), run.passages.passage(run.prepared[0], 0, 60)
    kept, choices, _ = run.model.eval().predict([passage])
    g, tables = kept.vectors, [table.weight for table in scorer.features.values()]
    for i in (0, 3, len(g) - 1):
        expected = {}
        for j in range(i):
            distance, windows = bucket(torch.tensor(i - j)), min(kept.window[i] - kept.window[j], 2)
            coarse = kept.scores[i] + kept.scores[j] + scorer.bilinear(g[i]) @ g[j]
            coarse += scorer.prior(scorer.prior_distances(distance))[0]
            features = tables[0][passage.genre], tables[1][distance], tables[2][windows]
            fine = scorer.fine(torch.cat([g[i], g[j], g[i] * g[j], *features]))
            expected[j] = coarse.item(), (coarse + fine).item()
        best = sorted(expected, key=expected.get, reverse=True)[:5]
        assert choices.antecedents[i, : len(best)].tolist() == best
        totals = [expected[j][1] for j in best] + [-math.inf] * (5 - len(best))
        assert choices.scores[i].tolist() == pytest.approx(totals, abs=1e-3)


def test_distance_buckets():
    distances = torch.tensor([0, 1, 4, 5, 7, 8, 15, 16, 31, 32, 63, 64, 9999])
    assert bucket(distances).tolist() == [0, 1, 4, 5, 5, 6, 6, 7, 7, 8, 8, 9, 9]


def test_dropout_keeps_the_mean():
    dropped = Dropout(0.3)(torch.ones(333, 301))
    assert (dropped == 0).float().mean() == pytest.approx(0.3, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.01)


def test_string_matches():
    forms = torch.tensor([[0, 1, 2], [2, 0, -1], [0, 2, -1], [0, 2, -1]])  # the old ferry, ...
    heads = torch.tensor([[0, 0, 1.0], [0, 1, 0], [0, 1, 0], [0, 1, 0]])
    found = matches(forms, heads, 3, 3)[0]
    assert found[0].tolist() == pytest.approx([0, 1, 1, 1, 1, 1, 1, 2 / 3])
    assert found[1].tolist() == [0, 0, 0, 0, 1, 1, 1, 1]
    assert found[2].tolist() == [1] * 8


def test_the_loss_of_a_worked_example():
    odds = torch.tensor([[0, 0], [3, 0], [2, 5], [4, 1.0]])
    antecedents = torch.tensor([[0, 2], [0, 1], [0, 1], [0, 2]])
    entity = torch.tensor([7, -1, 7, 7])
    expected = -math.log(1 * 1 / 4 * 2 / 8 * 5 / 6)
    assert antecedent_loss(odds.log(), antecedents, entity).item() == pytest.approx(expected)


@pytest.mark.parametrize(("decoder", "last"), [("best", 2), ("mass", 0)])
def test_decoding_widens_to_words_and_keeps_the_first_of_equals(decoder, last):
    words = torch.tensor([0, 0, 1, 2, 3])  # the first two spans are pieces of one word
    odds = torch.tensor([[0, 0, 0], [9, 0, 0], [9, 0, 0], [0.1, 0, 0], [4, 3, 5]])
    antecedents = torch.tensor([[0, 0, 0], [0, 0, 0], [1, 0, 0], [0, 0, 0], [0, 2, 3]])
    scores = SpanScores(words.numpy(), words.numpy(), None, antecedents.numpy(), odds.log().numpy())
    links = decode(scores, Settings(decoder=decoder)).links
    expected = [(Mention(1, 2), Mention(0, 1)), (Mention(3, 4), Mention(last, last + 1))]
    assert [(link.anaphor, link.antecedent) for link in links] == expected


ABLATIONS = [
    {},
    {"plain_tree": True},
    {"gate": False},
    {"label_only": True},
    {"overlap": False},
    {"graph": "dependencies"},
    {"graph": "both"},
    {"graph": "none"},
    {"graph": "none", "tree_filter": True},
]


@pytest.mark.parametrize("preset", ["frozen", "paper-base"])
@pytest.mark.parametrize("changes", ABLATIONS, ids=str)
def test_every_weight_learns_and_no_step_waits_for_the_device(preset, changes, training, annotated):
    run = training(preset=preset, window=64, **changes)
    passage = run.passages.passage(run.prepared[0], 0, 100)
    inputs = passage, GoldSpans.of(annotated[0], passage, np.random.default_rng(0))
    if run.model.graph:  # its residual starts at zero, which holds back the first gradient
        shaken(run.model.graph).train()
    run.model(*inputs).backward()
    learnt = {name: w for name, w in run.model.named_parameters() if w.requires_grad}
    assert [name for name, w in learnt.items() if w.grad is None or w.grad.isnan().any()] == []
    # A bias that is added to every option of a softmax has no gradient.
    idle = {name for name, w in learnt.items() if not w.grad.any() and "bias" not in name}
    # Nor has the attention to a word's one dependency node, as there is nothing to choose.
    graphs = enumerate(run.settings.graphs)
    assert idle <= {
        f"graph.trees.{i}.to_tokens.attention" for i, g in graphs if g == "dependencies"
    }
    # The meta device has shapes but no values, so whatever needs a value raises.
    loss = run.model.to("meta")(*to_device(inputs, torch.device("meta")))
    assert loss.is_meta


@pytest.mark.parametrize("preset", PRESETS)
def test_heads_divide_the_published_widths(preset):
    settings, width = PRESETS[preset], 1024 if "large" in preset else 768
    nodes = settings.node_size or 2 * width + settings.label_size
    assert (
        nodes
        == {"frozen": 128, "tuned": 128, "paper-base": 1836, "paper-large": 2304}[
            preset.removesuffix("-zh")
        ]
    )
    assert nodes % settings.heads == 0


def test_a_whole_document_is_learnt_with_links_from_its_end_to_its_start(training, annotated):
    run = training(annotated[:1], whole_documents=True, window=24, segments=2, epochs=3)
    edges = [edge for _, words in run.units for edge in words]
    assert (edges[0], edges[-1]) == (0, len(annotated[0].document.words))
    assert edges[1:-1:2] == edges[2::2] != []
    assert run.steps == 3 * len(run.units)
    reached = []
    run.model.antecedents.register_forward_hook(
        lambda _, given, __: reached.append((int(given[0].first_word.min()), given[3]))
    )
    assert all(run.step(step).isfinite() for step in range(run.steps)[-len(run.units) :])
    assert max(first_word for first_word, _ in reached) < edges[1]
    assert sum(earlier > 0 for _, earlier in reached) == len(run.units) - 1
