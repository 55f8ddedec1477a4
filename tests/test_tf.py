import numpy as np
import pytest

import ndsift
from support.arrays import assert_same

T, F = True, False
GRID = np.arange(12).reshape(3, 4)


def test_gather_swaps_columns():
    swapped = ndsift.tf.gather(np.arange(10).reshape(5, 2), [1, 0], axis=1)
    assert swapped.tolist() == [[1, 0], [3, 2], [5, 4], [7, 6], [9, 8]]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("unravel_index", {"indices": np.int32(7), "dims": np.array([3, 4], np.int32)}),
        ("unravel_index", {"indices": np.array([1, 11]), "dims": np.array([3, 2, 2])}),
        ("where", {"condition": GRID % 3 == 0}),
        ("where", {"condition": [T, F, T, F], "x": GRID, "y": np.int64(-1)}),
        ("where_v1", {"condition": GRID % 3 == 0}),
        ("where_v1", {"condition": GRID % 3 == 0, "x": GRID, "y": -GRID}),
        ("where_v1", {"condition": [T, F, T], "x": GRID[:, :3], "y": -GRID[:, :3]}),
        ("where_v1", {"condition": F, "x": GRID, "y": -GRID}),
        ("boolean_mask", {"tensor": GRID, "mask": GRID > 4}),
        ("boolean_mask", {"tensor": GRID, "mask": [T, F, F, T], "axis": 1}),
        ("gather", {"params": GRID, "indices": [[2], [0]]}),
        ("gather", {"params": GRID, "indices": 3, "axis": -1}),
    ],
)
def test_same_as_tensorflow(name, arguments):
    tf = pytest.importorskip("tensorflow")
    theirs = tf.compat.v1.where if name == "where_v1" else getattr(tf, name)
    tensors = {k: v if k == "axis" else tf.constant(v) for k, v in arguments.items()}
    assert_same(getattr(ndsift.tf, name)(**arguments), theirs(**tensors).numpy())


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda tf: tf.gather(GRID, [0, -1]), IndexError, r"indices\[1\] = -1"),
        (lambda tf: tf.unravel_index([[1]], [2]), ValueError, "vector"),
        (lambda tf: tf.where([T], [1]), ValueError, "y is missing"),
        (lambda tf: tf.where_v1([T], y=[1]), ValueError, "x is missing"),
        (lambda tf: tf.where_v1(GRID > 0, GRID, 0), ValueError, r"y has shape \(\)"),
        (lambda tf: tf.where_v1([T] * 4, GRID, GRID), ValueError, r"condition has shape \(4,\)"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call(ndsift.tf)
