import sys
from types import SimpleNamespace

import pytest

from featcoref.experiments import costs


@pytest.mark.parametrize(("allocated", "card", "expected"), [(1, "A card", 60), (0, None, 2)])
def test_a_run_that_imports_torch_is_timed_by_one_clock(allocated, card, expected, monkeypatch):
    now = {"wall": 9000, "processor": 1}
    clocks = SimpleNamespace(
        perf_counter=lambda: now["wall"], process_time=lambda: now["processor"]
    )
    monkeypatch.setattr(costs, "time", clocks)
    monkeypatch.delitem(sys.modules, "torch", raising=False)
    seconds = costs.stopwatch()
    cuda = SimpleNamespace(
        is_initialized=lambda: True,
        max_memory_allocated=lambda: allocated,
        get_device_name=lambda: "A card",
    )
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(cuda=cuda, get_num_threads=lambda: 1))
    now.update(wall=9060, processor=3)
    assert seconds() == expected
    assert costs.hardware()["gpu"] == card
