"""The embedding table of a recommender."""

from typing import Any

import numpy as np

import ndsift

from ..case import Case, Work, equal, generator, values
from .loops import compiled, prange, threads
from .skewed import power_law


@compiled
def _bags_loop(table: Any, items: Any, offsets: Any, upstream: Any, parts: int) -> Any:
    """For the gradient, each thread reads all the items and adds those of its own rows."""
    width, pooled = table.shape[1], np.zeros_like(upstream)
    for bag in prange(len(upstream)):
        for i in range(offsets[bag], offsets[bag + 1]):
            for j in range(width):
                pooled[bag, j] += table[items[i], j]
    slots = np.zeros(len(table), np.int32)
    for i in prange(len(items)):
        slots[items[i]] = 1
    rows = np.flatnonzero(slots)
    for i in prange(len(rows)):
        slots[rows[i]] = i
    gradient = np.zeros((len(rows), width), np.float32)
    for part in prange(parts):
        for bag in range(len(upstream)):
            for i in range(offsets[bag], offsets[bag + 1]):
                if (items[i] & 0xFFF) * parts >> 12 == part:
                    slot = slots[items[i]]
                    for j in range(width):
                        gradient[slot, j] += upstream[bag, j]
    return pooled, rows, gradient


def bags() -> Work:
    """The result is the sum of each bag, the rows that were used, and their gradient."""
    rng, count = generator(), 65_536
    table, upstream = values(1_000_000, 64), values(count, 64)
    offsets = np.append(0, np.cumsum(rng.geometric(1 / 30, count)))
    items = power_law(rng, len(table), offsets[-1])
    lists = ndsift.Ragged(items, offsets)

    def with_ndsift() -> Any:
        rows, slots = ndsift.unique(items, return_inverse=True, dtype=np.int32)
        uses = ndsift.group_indices(slots, len(rows), dtype=np.int32)
        gradient = ndsift.take_reduce(upstream, ndsift.take(lists.row_ids, uses), "sum")
        return ndsift.take_reduce(table, lists, "sum"), rows, gradient

    def in_torch(torch: Any) -> list[Any]:
        weights, picks, later = map(torch.from_numpy, (table, items, upstream))
        bounds, pool = torch.from_numpy(offsets).int(), torch.nn.functional.embedding_bag

        def by_autograd() -> Any:
            leaf = weights.detach().requires_grad_()
            pooled = pool(picks, leaf, bounds[:-1], mode="sum", sparse=True)
            gradient = torch.autograd.grad(pooled, leaf, later)[0].coalesce()
            return pooled.detach(), gradient.indices()[0], gradient.values()

        def by_two_bags() -> Any:
            ordered, order = picks.sort(stable=True)
            rows, counts = ordered.unique_consecutive(return_counts=True)
            users = torch.repeat_interleave(bounds.diff().long())[order]
            gradient = pool(users, later, counts.cumsum(0) - counts, mode="sum")
            return pool(picks, weights, bounds[:-1], mode="sum"), rows, gradient

        return [by_autograd, by_two_bags]

    def agrees(ours: Any, theirs: Any) -> bool:
        sums = [np.allclose(ours[k], np.asarray(theirs[k]), rtol=1e-3) for k in (0, 2)]
        return equal(ours[1], theirs[1]) and all(sums)

    return Work(
        [items, upstream],
        with_ndsift,
        {"torch": in_torch},
        agrees,
        loop=lambda numba: [lambda: _bags_loop(table, items, offsets, upstream, threads())],
    )


UNEVEN_JOBS = [Case("65,536 embedding bags, and their sparse gradient", 1, bags)]
