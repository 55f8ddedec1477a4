"""Calls on a float tensor and an index tensor, written as a model would write them."""

import numpy as np
import pytest

import ndsift

torch = pytest.importorskip("torch")


def inputs(seed=0, rows=6):
    generator = torch.Generator().manual_seed(seed)
    x = torch.randn(rows, 5, 4, generator=generator, dtype=torch.float64)
    return x, torch.randint(4, (rows, 5, 3), generator=generator)


def _changed(x, write):
    copy = x.clone()
    write(copy)
    return copy


# Results that have no gradient.
POSITIONS = {
    "unravel_index": lambda x, i: ndsift.unravel_index(i, x.shape, "F"),
    "unravel to int32": lambda x, i: ndsift.unravel_index(i, [2, 2], dtype=np.int32),
    "ravel_multi_index": lambda x, i: ndsift.ravel_multi_index((i, 7, i[0]), (4, 5, 3), "wrap"),
    "ravel a block": lambda x, i: ndsift.ravel_multi_index(i[:2], (4, 5), dtype=torch.int32),
    "count_nonzero": lambda x, i: ndsift.count_nonzero(i, (0, 2), keepdims=True),
    "argmin": lambda x, i: ndsift.argmin(x),
    "argmax": lambda x, i: ndsift.argmax(x, -1, out=torch.zeros_like(i[..., 0] + x[..., 0].long())),
    "argmax_coords": lambda x, i: ndsift.argmax_coords(x, (2, 0), skipnan=True, empty=-1),
    "invert_permutation": lambda x, i: ndsift.invert_permutation(x.argsort(1), 1),
    "choice by weight": lambda x, i: ndsift.choice(x.shape[0], 3, False, x[:, 0, 0].abs(), seed=3),
    "where of numbers": lambda x, i: ndsift.where(i, 1.0, 0),
}
MOVES = {
    "take": lambda x, i: ndsift.take(x, i[0] - 2, 1),
    "take wraps": lambda x, i: ndsift.take(x, 500 * i[0, 0], mode="wrap"),
    "take a list": lambda x, i: ndsift.take(x, [[1, -1]], -1),
    "take_along_axis": lambda x, i: ndsift.take_along_axis(x, i - 1, fill_value=0.5),
    "take along rows": lambda x, i: ndsift.take_along_axis(x, i[:, :, :1], 1),
    "take along two": lambda x, i: ndsift.take_along_axis(x, 5 * i[:2], (0, 2)),
    "take along all": lambda x, i: ndsift.take_along_axis(x, i[0] - 1, None, fill_value=x[0, 0, 0]),
    "scatter": lambda x, i: ndsift.scatter(i, x[0, :, :3], (x.shape[0], 9), batch_dims=1),
    "put_along_axis": lambda x, i: _changed(
        x + 0 * i[0, 0, :1], lambda y: ndsift.put_along_axis(y, i, 2 * x[0, :, :3], 2)
    ),
    "put along all": lambda x, i: _changed(
        x + 0 * i[0, 0, :1], lambda y: ndsift.put_along_axis(y, i[0], 0.5, None)
    ),
    "put_masked": lambda x, i: _changed(
        x + 0 * i[0, 0, :1],
        lambda y: ndsift.put_masked(y, [True, False, True, True], x[..., 1:], 2),
    ),
    "put one under a mask": lambda x, i: _changed(
        x + 0 * i[0, 0, :1], lambda y: ndsift.put_masked(y, i[..., 0] > 1, 3 * x[0, 0])
    ),
    "scatter adds": lambda x, i: ndsift.scatter(
        i, x[0, :, :3], (x.shape[0], 9), batch_dims=1, fill_value=x[1, 1, 1], reduce="sum"
    ),
    "put adds": lambda x, i: _changed(
        x + 0 * i[0, 0, :1], lambda y: ndsift.put_along_axis(y, i, x[0, :, :3], 2, reduce="sum")
    ),
    "group sums": lambda x, i: ndsift.group_reduce(x, i[..., 0] - 1, "sum", 5, ignore=-1),
    "group means": lambda x, i: ndsift.group_reduce(
        x, (i[..., 0], i[0, :, 1] > 1), "mean", (5, 2), empty=x[0, 0, 0]
    ),
    "bags": lambda x, i: ndsift.take_reduce(x[0].T, i - 1, "mean", weights=x[0, 0, :3] ** 2 + 1),
    "where": lambda x, i: ndsift.where(i[..., :1], x, x[0] ** 2),
    "where_rows": lambda x, i: ndsift.where_rows(i[:, 0, 0] > 1, x, 0.5),
    "permutation": lambda x, i: ndsift.permutation(x, 1, seed=2**64 - 1),
    "permuted": lambda x, i: ndsift.permuted(x, 1, seed=(3, 4)),
    "permuted whole": lambda x, i: ndsift.permuted(x, seed=i[0, 0, 0]),
    "permute_together": lambda x, i: ndsift.permute_together(x, i, seed=5),
    "shuffle": lambda x, i: _changed(x, lambda y: ndsift.shuffle(y, seed=2)),
    "top_k": lambda x, i: tuple(ndsift.top_k(x, x.shape[0], axis=(0, 2), mode="smallest")),
    "choice": lambda x, i: ndsift.choice(x, (2, 3), seed=3),
}
FIXED_SHAPE = POSITIONS | MOVES
# Results whose shape depends on values.
MASKS = {
    "nonzero": lambda x, i: ndsift.nonzero(i),
    "flatnonzero": lambda x, i: ndsift.flatnonzero(i, limit=9),
    "argwhere": lambda x, i: ndsift.argwhere(x > 0, dtype="int32"),
    "boolean_mask": lambda x, i: ndsift.boolean_mask(x, x[0] > 0, 1),
    "a masked update": lambda x, i: _changed(
        x, lambda y: ndsift.put_masked(y, x > 0, 2 * ndsift.boolean_mask(x, x > 0))
    ),
    "boolean_mask by a list": lambda x, i: ndsift.boolean_mask(x, [True, False] * 2, -1),
}


def assert_equal(ours, theirs):
    torch.testing.assert_close(ours, theirs, rtol=0, atol=0)


def loss_of(result):
    """A number that depends on every float of a result, and on where it stands."""
    leaves = torch.utils._pytree.tree_leaves(result)
    floats = [each.reshape(-1) for each in leaves if each.is_floating_point()]
    return sum((each.sin() * torch.arange(each.shape[0])).sum() for each in floats)
