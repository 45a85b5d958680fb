"""String matches between spans. A frozen encoder cannot learn to make these itself."""

import torch
from torch import Tensor

FEATURES = 8


def matches(forms: Tensor, attention: Tensor, start: int, count: int) -> Tensor:
    """String features, (anaphors, k, FEATURES). The anaphors are the spans from ``start`` on.

    ``forms`` is (k, W), with -1 past a span's end, and is counted in ``count`` columns. The
    span's own ``attention`` stands for its head word, so no syntax is needed.
    """
    inside = forms >= 0
    lengths = inside.sum(1, keepdim=True)
    columns, anaphors = forms.clamp(min=0) % count, slice(start, None)
    places = torch.arange(1, forms.shape[1] + 1, device=forms.device)
    is_repeat = (columns[:, :, None] == columns[:, None]) & (places[:, None] > places)
    sizes = (inside & ~is_repeat.any(2)).sum(1)
    if forms.is_cpu:  # only the anaphors' words can match; to find those, a GPU would have to wait
        is_used = forms.new_zeros(count).scatter(0, columns[anaphors].flatten(), 1)
        columns = (is_used.cumsum(0) * is_used)[columns]
        count = is_used.nonzero().shape[0] + 1
    empty = attention.new_zeros(forms.shape[0], count)
    heads = empty.scatter_add(1, columns, attention)
    words = empty.scatter_add(1, columns, inside.to(attention.dtype)).clamp(max=1)
    mixed = ((forms + 1) * 2654435761 + places * 40503) % 2147483647
    text = mixed * mixed % 4294967291

    def same(values: Tensor) -> Tensor:
        return (values[anaphors, None] == values).to(attention.dtype)

    shared = words[anaphors] @ words.T
    features = [
        same((text * inside).sum(1)),
        same(forms[:, 0]),
        same(forms.gather(1, lengths - 1).squeeze(1)),
        heads[anaphors] @ heads.T,
        heads[anaphors] @ words.T,
        words[anaphors] @ heads.T,
        shared / sizes[anaphors, None],
        shared / sizes,
    ]
    return torch.stack(features, 2)
