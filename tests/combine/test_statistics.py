"""`group_reduce` with several ops, weights, NaN to pass over, and values that broadcast."""

import numpy as np
import pytest

import ndsift
from support.arrays import any_layout, assert_same

OPS = ("sum", "mean", "min", "max", "argmin", "argmax", "count", "first", "last")


def definition(values, keys, op, groups, weights, skipnan):
    """For values and weights with the keys' shape. An empty group gives -1."""
    values, keys, weights = values.ravel(), keys.ravel(), weights.ravel()
    results = []
    for group in range(groups):
        places = np.flatnonzero((keys == group) & ((values == values) | (not skipnan)))
        items, factors = values[places], weights[places]
        if op == "count" or not len(places):
            results.append(len(places) if op == "count" else -1)
        elif op in ("sum", "mean"):
            results.append((items * factors).sum() / (factors.sum() if op == "mean" else 1))
        elif op in ("first", "last"):
            results.append(items[0 if op == "first" else -1])
        else:
            found = getattr(np, op)(items)
            results.append(places[found] if op.startswith("arg") else found)
    return results


@pytest.mark.parametrize("dtype", ["i2", "f4", ">f8", "c16", "g", "O"])
def test_every_option_against_the_definition(every_runtime, rng, dtype):
    rows = 40 if dtype in "gO" else 1500
    for leading, further in ((rows, 6), ()), ((rows, 1), (2,)), ((1, 6), ()), ((), ()):
        keys = any_layout(rng, rng.integers(-1, 5, (rows, 6)))
        values = np.asarray(rng.integers(-9, 9, leading + further).astype(dtype))
        if dtype != "i2":
            values[rng.random(values.shape) < 0.05] = np.nan
        weights = [None, rng.integers(1, 4, (rows, 1)), rng.integers(1, 9, 6) / 4][rng.integers(3)]
        ops, skipnan = tuple(rng.permutation(OPS).tolist()), bool(rng.integers(2))
        options = {"weights": weights, "skipnan": skipnan, "empty": -1, "ignore": -1}
        found = ndsift.group_reduce(values, keys, ops, 6, **options)
        whole = np.broadcast_to(values, keys.shape + further).reshape(*keys.shape, -1)
        whole = whole.astype("c16" if dtype == "c16" else "f8")
        factors = np.broadcast_to(1 if weights is None else weights, keys.shape)
        for op, result in zip(ops, found, strict=True):
            assert result.shape == (6, *further)
            for column, own in zip(np.moveaxis(whole, -1, 0), result.reshape(6, -1).T, strict=True):
                expected = definition(column, keys, op, 6, factors, skipnan)
                np.testing.assert_allclose(own.astype(whole.dtype), expected, 1e-6, err_msg=op)


def test_a_tuple_gives_what_each_op_gives_alone(every_runtime, rng):
    keys, (values, weights) = rng.integers(300, size=50_000), rng.standard_normal((2, 50_000))
    found = ndsift.group_reduce(values, keys, (*OPS, "sum"), weights=weights)
    for op, result in zip((*OPS, "sum"), found, strict=True):
        own = weights if op in ("sum", "mean") else None
        assert_same(result, ndsift.group_reduce(values, keys, op, weights=own))
    assert type(ndsift.group_reduce(values, keys, ("sum",))) is tuple


def test_against_pandas_and_torch(every_runtime, rng):
    pd, torch = pytest.importorskip("pandas"), pytest.importorskip("torch")
    keys, (values, weights) = rng.integers(200, size=30_000), rng.random((2, 30_000))
    products = torch.from_numpy(values * weights)
    expected = products.new_zeros(200).index_add_(0, torch.from_numpy(keys), products)
    found = ndsift.group_reduce(torch.from_numpy(values), keys, "sum", weights=weights)
    torch.testing.assert_close(found, expected)
    values[rng.random(len(keys)) < 0.3] = np.nan
    groups = pd.Series(values).groupby(keys)
    for op, result in zip(OPS, ndsift.group_reduce(values, keys, OPS, skipnan=True), strict=True):
        np.testing.assert_allclose(result, groups.agg(op.replace("arg", "idx")), 1e-12)


@pytest.mark.parametrize("dtype", ["?", "U3", "S2", "T", "O", ">m8[s]", "c8", "G", "i2,f4", "V3"])
def test_the_ends_of_any_dtype(dtype):
    items = np.arange(6).astype("S3" if dtype == "V3" else "i8").astype(dtype).reshape(3, 2)
    first, count, last = ndsift.group_reduce(items, [1, 0, 1], ("first", "count", "last"))
    assert (first.tolist(), last.tolist()) == (items[[1, 0]].tolist(), items[[1, 2]].tolist())
    assert_same(count, np.array([[1, 1], [2, 2]]))


@pytest.mark.parametrize(
    ("values", "weights", "dtype", "sum_dtype", "mean_dtype"),
    [
        ("f4", None, "f8", "f8", "f8"),
        ("f8", None, np.float16, "f2", "f2"),
        ("f4", None, complex, "c16", "c16"),
        ("u1", None, "f4", "f4", "f4"),
        ("f4", np.ones(2, "f4"), None, "f4", "f4"),
        ("f4", np.ones(2), None, "f8", "f8"),
        ("f4", 1.0, None, "f4", "f4"),
        ("u1", np.ones(2, "u1"), None, "u8", "f8"),
        ("u1", 1, None, "i8", "f8"),
        ("i4", 1.0, None, "f8", "f8"),
        ("c8", np.ones(2, bool), None, "c8", "c8"),
    ],
)
def test_dtypes(values, weights, dtype, sum_dtype, mean_dtype):
    items = np.array([200, 100], values)
    found = ndsift.group_reduce(items, [0, 0], ("sum", "mean", "max"), weights=weights, dtype=dtype)
    assert [each.dtype for each in found] == [sum_dtype, mean_dtype, values]
    assert [each[0] for each in found] == [300, 150, 200]


def test_products_keep_their_digits():
    large = ndsift.group_reduce([2**31 + 1], [0], "sum", weights=[2**31 + 1])
    assert large.tolist() == [(2**31 + 1) ** 2]
    odd = np.float32([2**23 + 1])
    assert ndsift.group_reduce(odd, [0], "sum", weights=odd, dtype="f8") == (2**23 + 1) ** 2


def test_keys_that_broadcast_against_the_values():
    values = np.array([[1, 5, 2], [7, 0, 3]])
    found = ndsift.group_reduce(values, [[1], [0]], ("sum", "argmax", "count"))
    assert [each.tolist() for each in found] == [[10, 8], [3, 1], [3, 3]]
