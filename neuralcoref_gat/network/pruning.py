"""Keeping the best spans that do not cross, with no loop over spans and no wait for the device.

The paper goes down the spans by score, taking each unless it crosses one already taken. The same
spans come out of parallel rounds: take every span that outranks all the undecided spans that cross
it, and drop every span that crosses a taken one. ``onnx.runtime.prune`` is the plain loop.
"""

import torch
from torch import Tensor
from torch.nn import functional

# Trained scores settle in about ten. A span still undecided after these is dropped.
_ROUNDS = 48


class _Crossing:
    """Finds, for each span (first token, width), the highest rank among those that cross it.

    A GPU spends its time here on launching kernels, so the padding and indices are made once.
    """

    def __init__(self, ranks: Tensor) -> None:
        size, widest = ranks.shape
        rows, columns = (torch.arange(count, device=ranks.device) for count in ranks.shape)
        self.padded = ranks.new_zeros(size + 2 * widest, widest)
        self.inner = self.padded[widest:-widest]
        self.index = {way: widest + rows[:, None] + way * columns for way in (-1, 1)}

    def _shifted(self, grid: Tensor, direction: int) -> Tensor:
        """``result[t, w] = grid[t + direction * w, w]``, and 0 outside the grid."""
        self.inner.copy_(grid)
        return self.padded.gather(0, self.index[direction])

    def _beyond(self, grid: Tensor, direction: int) -> Tensor:
        """[t, w]: the best span that has its anchor within w - 1 tokens of t, and passes t."""
        longer = functional.pad(grid.flip(1).cummax(1).values.flip(1), (-1, 1))
        return functional.pad(self._shifted(longer, direction).cummax(1).values, (1, -1))

    def __call__(self, ranks: Tensor) -> Tensor:
        past_its_end = self._shifted(self._beyond(ranks, -1), 1)
        before_its_start = self._beyond(self._shifted(ranks, -1), 1)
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
    best_crossing = _Crossing(ranks)
    # A GPU posts its answer here when it gets to it. Rounds that run meanwhile change nothing.
    settled = torch.zeros((), dtype=torch.bool, pin_memory=scores.is_cuda)
    for _ in range(_ROUNDS):
        rival = best_crossing(state)
        state = torch.where(state > rival, top, state * (rival < top))
        if not scores.is_meta:
            taken = state == top
            ahead = (taken & (ranks > state.masked_fill(taken, 0).max())).sum()
            if settled.copy_(ahead >= count, non_blocking=scores.is_cuda):
                break
    return (ranks * (state == top)).flatten().topk(count).indices.sort().values
