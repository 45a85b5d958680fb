"""What would go wrong on a GPU, as far as a CPU and mocks can show it."""

import pytest

torch = pytest.importorskip("torch", reason="needs the extra `neural`")

from accelerate import Accelerator
from accelerate.state import AcceleratorState

from featcoref import FeatcorefError
from neuralcoref_gat import devices
from neuralcoref_gat.network.attention import GraphAttention
from neuralcoref_gat.network.layers import Scorer


@pytest.fixture
def fresh_state():
    AcceleratorState._reset_state(reset_partial_state=True)
    yield
    AcceleratorState._reset_state(reset_partial_state=True)


def test_accelerate_use_cpu_is_obeyed(monkeypatch, fresh_state):
    monkeypatch.setattr("accelerate.state.PartialState.default_device", torch.device("meta"))
    monkeypatch.setenv("ACCELERATE_USE_CPU", "true")
    assert devices.process_state().device.type == "cpu"


def test_the_callers_generators_are_left_as_they_were(monkeypatch):
    states = {0: "first", 1: "second"}
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "get_rng_state", states.get)
    monkeypatch.setattr(
        torch.cuda, "set_rng_state", lambda state, card: states.update({card: state})
    )
    before = torch.get_rng_state()
    with devices.own_random_numbers():
        torch.manual_seed(1)
        states.update({0: "reseeded", 1: "reseeded"})
    assert states == {0: "first", 1: "second"}
    assert torch.equal(torch.get_rng_state(), before)


def test_the_callers_accelerator_is_explained(training, fresh_state):
    Accelerator(mixed_precision="bf16", cpu=True)
    with pytest.raises(FeatcorefError, match="already has an Accelerator"):
        training()


def is_rounded(scores):
    return torch.equal(scores, scores.bfloat16().float())


def test_scores_are_not_rounded_to_bf16(training):
    torch.manual_seed(0)
    attention, logits = GraphAttention(8, 8, 2, 0, "torch"), []
    attention.messages = lambda values, found, *_: logits.append(found) or values
    run = training()
    passage = run.passages.passage(run.prepared[0], 0, 60)
    scorer, edges = run.model.eval().antecedents, torch.arange(9).expand(2, -1)
    for weight in (*scorer.prior.parameters(), *scorer.coarse_match.parameters()):
        torch.nn.init.zeros_(weight)
    kept = run.model.predict([passage])[0]
    kept.scores.zero_()  # so that only the bilinear product is left in the coarse scores
    with torch.autocast("cpu", torch.bfloat16):
        assert not is_rounded(Scorer(8, 8, 0)(torch.randn(9, 8)))
        attention(torch.randn(9, 8), [edges], torch.randn(9, 8))
        assert not is_rounded(logits[0][logits[0] > 0])
        assert not is_rounded(scorer(kept, passage.genre, passage.forms).coarse)
