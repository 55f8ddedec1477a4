"""Forward and backward passes through torch."""

from functools import partial
from typing import Any

import numpy as np

import ndsift

from .. import peers
from ..case import Case, Work, generator, values


def take_along_axis(shape: tuple[int, ...], picks: tuple[int, ...], axis: int) -> Work:
    torch, data = peers.load("torch"), values(*shape)
    if torch is None:
        return Work([data], int, {})
    x = torch.from_numpy(data).requires_grad_()
    indices = torch.from_numpy(generator().integers(shape[axis], size=picks))
    result = (*picks[:-1], shape[-1]) if picks[-1] == 1 else picks
    gradient = torch.from_numpy(values(*result))

    def both_ways(pick: Any) -> Any:
        taken = pick()
        return taken.detach(), torch.autograd.grad(taken, x, gradient)[0]

    def by_gather() -> Any:
        return x.gather(axis, indices.expand(result))

    def by_flat_rows() -> Any:
        rows = indices[..., 0] + shape[1] * torch.arange(shape[0])[:, None]
        return x.flatten(0, 1).index_select(0, rows.flatten()).view(result)

    spellings = [by_gather, by_flat_rows] if picks[-1] == 1 else [by_gather]
    return Work(
        [indices.numpy(), indices.numpy(), gradient.numpy()],
        partial(both_ways, partial(ndsift.take_along_axis, x, indices, axis)),
        {"torch": lambda _: [partial(both_ways, each) for each in spellings]},
        lambda ours, theirs: all(map(np.allclose, ours, theirs)),
    )


CASES = [
    Case(
        "take_along_axis and its gradient, items of (4096, 4096)",
        1.2,
        partial(take_along_axis, (4096, 4096), (4096, 4096), 1),
    ),
    Case(
        "take_along_axis and its gradient, 49 rows of (64, 196, 768)",
        1.2,
        partial(take_along_axis, (64, 196, 768), (64, 49, 1), 1),
    ),
]
