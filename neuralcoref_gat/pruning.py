"""Keeping the best spans that do not cross, with no loop over spans and no wait for the device.

The paper goes down the spans by score, taking each unless it crosses one already taken. The same
spans come out of parallel rounds: take every span that outranks all the undecided spans that cross
it, and drop every span that crosses a taken one.
"""

import torch
from torch import Tensor
from torch.nn import functional

# Trained scores settle in about ten. A span still undecided after these is dropped.
_ROUNDS = 48


def _shifted(grid: Tensor, direction: int) -> Tensor:
    """``result[t, w] = grid[t + direction * w, w]``, and 0 outside the grid."""
    size, widest = grid.shape
    padded = functional.pad(grid, (0, 0, widest, widest))
    rows, columns = (torch.arange(count, device=grid.device) for count in grid.shape)
    return padded.gather(0, widest + rows[:, None] + direction * columns)[:size]


def _best_crossing(ranks: Tensor) -> Tensor:
    """For each span (first token, width), the highest rank among those that cross it."""

    def beyond(grid: Tensor, direction: int) -> Tensor:
        # [t, w]: the best span that has its anchor within w - 1 tokens of t, and reaches past t.
        longer = functional.pad(grid.flip(1).cummax(1).values.flip(1), (-1, 1))
        return functional.pad(_shifted(longer, direction).cummax(1).values, (1, -1))

    past_its_end = _shifted(beyond(ranks, -1), 1)
    before_its_start = beyond(_shifted(ranks, -1), 1)
    return torch.maximum(past_its_end, before_its_start)


def prune(scores: Tensor, candidates: Tensor, count: int) -> Tensor:
    """The indices of the ``count`` spans kept from (n, W), by first token and then width.

    One-token spans cross nothing, so there are always enough for any count up to n.
    """
    order = scores.flatten().argsort(descending=True, stable=True)
    top = len(order) + 1
    descending = torch.arange(top - 1, 0, -1, device=scores.device)
    ranks = torch.empty_like(order).scatter(0, order, descending).view_as(scores)
    state = ranks * candidates  # its rank while undecided, then `top` if taken or 0 if dropped
    for _ in range(_ROUNDS):
        rival = _best_crossing(state)
        state = torch.where(state > rival, top, state * (rival < top))
        best = (ranks * (state > 0)).flatten().topk(count, sorted=False).indices
        # Only a CPU can look at the answer for free.
        if scores.is_cpu and bool((state.flatten()[best] == top).all()):
            break
    return (ranks * (state == top)).flatten().topk(count).indices.sort().values
