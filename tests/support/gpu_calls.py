"""A call of each function that a GPU has, on named operands."""

from types import SimpleNamespace

import numpy as np

import ndsift

from .arrays import assert_same
from .calls import parts

ROWS = 24


def operands(seed=0, columns=50):
    """The floats are small whole numbers, so that no sum depends on its order."""
    rng = np.random.default_rng(seed)
    return {
        "x": rng.integers(-9, 9, (ROWS, columns)).astype(np.float32),
        "y": rng.integers(1, 9, (ROWS, columns)).astype(np.float32),
        "mask": rng.random((ROWS, columns)) < 0.3,
        "rows": rng.random(ROWS) < 0.5,
        "i": rng.integers(0, ROWS, 70),
        "j": rng.integers(0, columns, (ROWS, columns)),
        "order": rng.permutation(500),
    }


def placed(put, arrays):
    return SimpleNamespace(**{name: put(each) for name, each in arrays.items()})


def assert_as_on_host(gpu, result, call, arrays):
    wanted = parts(call(placed(np.array, arrays)))
    assert_same(tuple(map(gpu.get, parts(result))), tuple(map(np.asarray, wanted)))


def _shuffled(d):
    ndsift.shuffle(d.y, 1, seed=3)
    return d.y


def _put_masked(d):
    ndsift.put_masked(d.y, d.rows, d.x[0])
    return d.y


# They need no count, and can meet no bad index.
NEVER_WAIT = {
    "take clips": lambda d: ndsift.take(d.x, d.i, 0, mode="clip"),
    "take wraps": lambda d: ndsift.take(d.x, d.j, mode="wrap"),
    "ravel clips": lambda d: ndsift.ravel_multi_index((d.j, 3), (20, 900), mode="clip"),
    "where": lambda d: ndsift.where(d.mask, d.x, d.y),
    "where of a number": lambda d: ndsift.where(d.mask, d.x, 0.5),
    "where casts": lambda d: ndsift.where(d.mask, d.x, d.mask),
    "where_rows": lambda d: ndsift.where_rows(d.rows, d.x, d.y),
    "count_nonzero": lambda d: ndsift.count_nonzero(d.mask, 0),
    "argmax": lambda d: ndsift.argmax(d.x, 1),
    "argmax may find none": lambda d: ndsift.argmax(d.x, 1, skipnan=True, empty=-1),
    "argmin_coords": lambda d: ndsift.argmin_coords(d.x),
    "top_k": lambda d: ndsift.top_k(d.x, 5),
    "permutation": lambda d: ndsift.permutation(d.x, seed=1),
    "permuted": lambda d: ndsift.permuted(d.x, 1, seed=2),
    "shuffle": _shuffled,
}
WAIT = {
    "take": lambda d: ndsift.take(d.x, d.i, 0),
    "take_along_axis": lambda d: ndsift.take_along_axis(d.x, d.j, 1, fill_value=2.5),
    "boolean_mask": lambda d: ndsift.boolean_mask(d.x, d.mask),
    "nonzero": lambda d: ndsift.nonzero(d.mask),
    "argwhere": lambda d: ndsift.argwhere(d.mask, limit=77),
    "unravel_index": lambda d: ndsift.unravel_index(d.j, (7, 10, 10)),
    "scatter": lambda d: ndsift.scatter(d.j, d.x, tuple(d.x.shape), batch_dims=1, fill_value=-1),
    "scatter to distinct places": lambda d: ndsift.scatter(d.order, 1, 600),
    "scatter adds": lambda d: ndsift.scatter(d.j, d.x, 900, batch_dims=0, reduce="sum"),
    "invert_permutation": lambda d: ndsift.invert_permutation(d.order),
    "bincount": lambda d: ndsift.bincount(d.i),
    "bincount by weight": lambda d: ndsift.bincount(d.j, d.x, 900, axis=1),
    "group_reduce": lambda d: ndsift.group_reduce(
        d.x, d.j, ("sum", "max", "count", "last"), 900, weights=d.y, empty=0
    ),
}
GPU_CALLS = NEVER_WAIT | WAIT | {"put_masked": _put_masked}
GPU_CALLS["take a list"] = lambda d: ndsift.take(d.x, [3, -1, 7], 0, mode="clip")
