import inspect

import numpy as np
import pytest

import ndsift
from support.arrays import assert_same

T, F = True, False
GRID = np.arange(12).reshape(3, 4)
CUBE = np.arange(24).reshape(2, 3, 4)


def test_gather_swaps_columns():
    swapped = ndsift.tf.gather(np.arange(10).reshape(5, 2), [1, 0], axis=1)
    assert swapped.tolist() == [[1, 0], [3, 2], [5, 4], [7, 6], [9, 8]]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("unravel_index", {"indices": np.int32(7), "dims": np.array([3, 4], np.int32)}),
        ("unravel_index", {"indices": np.array([1, 11]), "dims": [3, 2, 2]}),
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
        ("gather", {"params": GRID, "indices": [[2], [0], [3]], "batch_dims": 1, "name": "g"}),
        ("gather", {"params": CUBE, "indices": [1, 0], "batch_dims": 1}),
        ("gather", {"params": CUBE, "indices": [[[3, 0]], [[1, 1]]], "axis": 2, "batch_dims": 1}),
        ("gather", {"params": CUBE, "indices": [[0], [1]], "batch_dims": -1}),
        ("gather", {"params": CUBE, "indices": CUBE % 4, "batch_dims": 2}),
        ("gather", {"params": [1.5, 2], "indices": [1]}),
        ("gather", {"params": ["é", "a\0"], "indices": [1, 0]}),
        ("gather", {"params": ["é", b"\xff"], "indices": [1, 0]}),
        ("gather", {"params": [np.float32(1), 0.1], "indices": [1]}),
        ("unravel_index", {"indices": range(3), "dims": [2, 2]}),
        ("gather", {"params": [1, 2**40], "indices": [0]}),
        ("boolean_mask", {"tensor": [1, 2], "mask": [T, F], "name": "m"}),
        ("unravel_index", {"indices": [1, 3], "dims": [2, 2], "name": "u"}),
        ("where", {"condition": [T, F], "x": np.ones(2, "f4"), "y": [0.1, 0.2], "name": "w"}),
        ("where", {"condition": [T, F], "x": np.ones(2, "f4"), "y": np.full(2, 0.1)}),
        ("where", {"condition": [T, F], "x": 0.1, "y": 2}),
        ("where", {"condition": [T, F], "x": [1, 2], "y": 3}),
        ("where", {"condition": [T, F], "x": np.array([b"a", b"b"]), "y": "é"}),
        ("where_v1", {"condition": [T, F], "x": [1.5, 2], "y": [3, 4], "name": "w"}),
    ],
)
def test_same_as_tensorflow(name, arguments):
    tf = pytest.importorskip("tensorflow")
    theirs = tf.compat.v1.where if name == "where_v1" else getattr(tf, name)
    ours = getattr(ndsift.tf, name)
    assert list(inspect.signature(ours).parameters) == list(inspect.signature(theirs).parameters)
    assert_same(ours(**arguments), theirs(**arguments).numpy())


def test_a_tensor_sets_the_dtype():
    tf = pytest.importorskip("tensorflow")
    for tensor, other in (tf.ones(2, "float16"), [0.1, 3]), (tf.constant(["a", "b"]), "é"):
        for x, y in (tensor, other), (other, tensor):
            assert_same(ndsift.tf.where([T, F], x, y), tf.where([T, F], x, y).numpy())
    with pytest.raises(TypeError, match="x has dtype float32 and y has dtype float64"):
        ndsift.tf.where([T, F], tf.ones(2), tf.ones(2, "float64"))


def test_a_tensor_in_a_list_sets_its_dtype():
    tf = pytest.importorskip("tensorflow")
    for params in [tf.constant(1.0), 0.1], [0.1, tf.constant(1.0, "float64")]:
        assert_same(ndsift.tf.gather(params, [0, 1]), tf.gather(params, [0, 1]).numpy())


def test_pandas_text_is_not_mixed_with_bytes():
    words = pytest.importorskip("pandas").Series(["a", "b"])
    assert ndsift.tf.where([T, F], words, "c").tolist() == ["a", "c"]


def test_ragged_gather():
    tf = pytest.importorskip("tensorflow")
    rows, deep = (
        tf.ragged.constant([[1, 2, 3], [4, 5]]),
        tf.ragged.constant([[[1, 2], [3]], [[4], [5, 6]]]),
    )
    picks = tf.ragged.constant([[0, 1, 1], []], "int32")
    for params, indices, axis, batch_dims in [
        (rows, [1, 0], 1, 0),
        (rows, 1, 1, 0),
        (rows, [[1], [0]], -1, 0),
        (rows, picks, 1, 0),
        (rows, [2, 0], None, 1),
        (rows, [[2], [0]], None, 1),
        (rows, picks, None, 1),
        (deep, [1, 0], 1, 0),
        (deep, [0], 2, 0),
        (deep, picks, 1, 1),
        (deep, [[0], [0]], 2, 1),
        (deep, tf.ragged.constant([[1, 0], [0, 1]]), 2, 2),
        (CUBE, picks, 1, 1),
        (CUBE, picks, 2, 0),
    ]:
        ours, theirs = (
            f(params, indices, None, axis, batch_dims) for f in (ndsift.tf.gather, tf.gather)
        )
        as_lists = [
            x.to_list() if hasattr(x, "to_list") else np.asarray(x).tolist() for x in (ours, theirs)
        ]
        assert as_lists[0] == as_lists[1]
    for index in 2, -1:
        with pytest.raises(IndexError, match=f"index {index} is out of bounds"):
            ndsift.tf.gather(rows, [index], axis=1)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda tf: tf.gather(GRID, [0, -1]), IndexError, r"indices\[1\] = -1"),
        (lambda tf: tf.gather(GRID, [0, -1, 0], batch_dims=1), IndexError, r"indices\[1\] = -1"),
        (lambda tf: tf.gather(GRID, [[0]], batch_dims=1), ValueError, "differ in their first 1"),
        (lambda tf: tf.gather(GRID, [0] * 3, None, 0, 1), ValueError, "past axis 0"),
        (lambda tf: tf.where([T], 1, 2.5), TypeError, "y has dtype float64"),
        (lambda tf: tf.where([T], "a", 1), TypeError, "y has dtype int64"),
        (lambda tf: tf.where([T], 1, 2**40), OverflowError, "y does not fit"),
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
