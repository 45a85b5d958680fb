"""Windows, segments and graphs, against worked examples."""

import numpy as np
import pytest
from builders import ODILE, parsed
from hypothesis import given
from hypothesis import strategies as st

torch = pytest.importorskip("torch", reason="needs the extra `neural`")

from featcoref import Example
from neuralcoref_gat.inputs.graph import Graph, Nodes
from neuralcoref_gat.inputs.windows import Pieces, Windows
from neuralcoref_gat.settings import Settings

SANK = "(S (NP (PRP It)) (VP (VBD sank)))"  # nodes: TOP 0, S 1, NP 2, PRP 3, VP 4, VBD 5


def test_the_worked_windows():
    windows = Windows.overlapping(14, 8)
    assert windows.starts.tolist() == [0, 4, 8]
    assert windows.owner.tolist() == [0] * 6 + [1] * 4 + [2] * 4


@given(st.integers(1, 200), st.integers(2, 40))
def test_every_piece_lies_in_the_window_that_owns_it(length, size):
    windows, pieces = Windows.overlapping(length, size), np.arange(length)
    assert all((windows.starts[windows.owner] <= pieces) & (pieces < windows.ends[windows.owner]))
    assert all(windows.ends[:-1] < length)


def test_speakers_are_announced_at_each_change_and_count_in_segments():
    pieces = Pieces.of([[1], [2, 3], [4], [5], [6]], "AAABB", lambda name: [ord(name)])
    assert pieces.ids.tolist() == [65, 1, 2, 3, 4, 66, 5, 6]
    assert [part.tolist() for part in pieces.of_words(1, 4)] == [[2, 3, 4, 6], [1, 1, 2, 3]]
    assert pieces.segments([0, 3], 7) == [(0, 3), (3, 5)]
    assert pieces.segments([0, 3], 4) == [(0, 2), (2, 5)]  # the long sentence is cut between words


def graph_of(document, word_edges, first=0, kind="constituents", **changes):
    return Graph.of(Nodes.of(document, kind, {}), first, np.array(word_edges), Settings(**changes))


def pairs(edges):
    return sorted(map(tuple, edges.T.tolist()))


def test_the_edge_sets_of_a_worked_tree():
    graph = graph_of(parsed(SANK), [0, 1, 4])  # "sank" has three pieces
    loops = [(node, node) for node in range(6)]
    parents = [(0, 1), (1, 2), (2, 3), (1, 4), (4, 5)]
    grandparents = [(0, 2), (1, 3), (0, 4), (1, 5)]
    down, up = graph.edges
    for order, expected in enumerate([parents, grandparents]):
        assert pairs(down[order]) == sorted(expected + loops)
        assert pairs(up[order]) == sorted([pair[::-1] for pair in expected] + loops)
    spans = {0: (0, 3), 1: (0, 3), 2: (0, 0), 3: (0, 0), 4: (1, 3), 5: (1, 3)}
    assert pairs(graph.to_tokens) == [(node, token) for node in spans for token in spans[node]]
    ((plain,),) = graph_of(parsed(SANK), [0, 1, 4], plain_tree=True).edges
    assert set(pairs(plain)) == set(pairs(down[0]) + pairs(up[0]))


def test_roots_are_joined_as_parent_and_child_only():
    joined, apart = (graph_of(parsed(SANK, SANK), range(5), root_edges=on) for on in (True, False))
    assert set(pairs(joined.edges[0][0])) - set(pairs(apart.edges[0][0])) == {(0, 6)}
    assert pairs(joined.edges[0][1]) == pairs(apart.edges[0][1])


def test_an_excerpt_keeps_only_its_own_trees():
    whole = graph_of(parsed(ODILE, SANK), range(3), first=5)
    alone = graph_of(parsed(SANK), range(3))
    assert pairs(whole.edges[0][0]) == pairs(alone.edges[0][0])
    assert pairs(whole.to_tokens) == pairs(alone.to_tokens)


def test_dependency_edges_run_from_governors():
    down = graph_of(parsed(ODILE), range(6), kind="dependencies").edges[0]
    assert {(3, 2), (3, 4)} < set(pairs(down[0]))


def test_a_token_gets_the_vector_of_the_window_that_owns_it(training, annotated):
    passages = training(preset="paper-base", window=34).passages
    encoder, prepared = passages.encoder.eval(), passages.prepare(annotated[0].document).inputs
    ids, windows, tokenizer = prepared.pieces.ids, prepared.windows, encoder.tokenizer
    assert tokenizer.convert_ids_to_tokens(ids[:3]) == ["[unused19]", "-", "[unused73]"]
    found = encoder(passages.source(prepared, 20, 120))[:, 0]
    for token, position in list(enumerate(prepared.pieces.of_words(20, 120)[0]))[::7]:
        start, end = windows.starts[windows.owner[position]], windows.ends[windows.owner[position]]
        alone = torch.tensor([[tokenizer.cls_token_id, *ids[start:end], tokenizer.sep_token_id]])
        expected = encoder.network(alone).last_hidden_state[0, 1 + position - start]
        assert torch.allclose(found[token], expected, atol=1e-5)


def test_a_changed_tree_changes_the_output(training):
    flat = "(S (NNP Odile) (NNP Varenne) (MD will) (VB introduce) (PRP herself))"
    run = training(
        [Example(parsed(ODILE)), Example(parsed(flat))], residual=False
    )  # which starts at 0
    first, second = (run.passages.passage(prepared, 0, 5) for prepared in run.prepared)
    assert torch.equal(first.source, second.source)
    assert (run.model.eval().tokens(first) - run.model.tokens(second)).abs().max() > 0.01


def test_the_tree_filter_keeps_the_spans_of_listed_nodes(training):
    run = training([Example(parsed(ODILE))], graph="none", tree_filter=True)
    chosen = run.passages.passage(run.prepared[0], 0, 5).chosen.tolist()
    assert [divmod(index, 10) for index in chosen] == [(0, 0), (0, 1), (1, 0), (3, 0), (4, 0)]


def test_the_cache_is_used_and_a_damaged_entry_is_made_again(training, tmp_path, monkeypatch):
    run = training()
    expected = run.passages.source(run.prepared[0].inputs, 0, 9)
    with monkeypatch.context() as patch:
        patch.setattr(run.passages.encoder, "forward", None)
        assert torch.equal(run.passages.source(run.prepared[0].inputs, 3, 9), expected[3:])
    for path in (tmp_path / "home" / "encodings").iterdir():
        path.write_bytes(path.read_bytes()[:100])
    assert torch.equal(run.passages.source(run.prepared[0].inputs, 0, 9), expected)
