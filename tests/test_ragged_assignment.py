"""Assignment to a Ragged beside the same assignment in NumPy, and which results share memory."""

import datetime
import warnings

import numpy as np
import pytest

import ndsift
from ndsift import Ragged, asragged

ALL = slice(None)
RECORD = np.dtype([("a", "i2"), ("c", "f4")])
DAY = np.datetime64("2020-01-02")
# For each dtype, single values that fit it, and some that do not.
VALUES = {
    "i1": ([7, -128, True, 3.0, np.int64(100), np.uint8(9)], [300, np.int64(300), 2.5, "z", None]),
    ">u2": ([0, 65535, np.int8(4)], [-1, np.int64(-1), 2**70, np.nan]),
    "i8": ([2**63 - 1, -5, 2.0], [2**63, 1j]),
    "f4": ([0.1, 2**40 + 1, np.float64(1 / 3), np.inf], [1e300, 2j]),
    "?": ([True, 0, np.True_], [2]),
    "U2": (["a", "bc", np.str_("d"), 12], ["abc", 123]),
    "T": (["a", "a longer string than fits inline"], []),
    "M8[ns]": ([DAY, "2020-03-04", datetime.datetime(2021, 1, 1)], [np.datetime64("9999-12-31")]),
    "O": (["z", None, 5, {"a": 1}, 2**70], []),
    RECORD: ([(3, 4.5), 6, np.array((1, 2), RECORD)[()]], [(70000, 1.0), (1, 2, 3)]),
}


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def twins(rng, dtype, shape):
    """Return an array whose items are part of a larger base, and that base. Then both again."""
    if dtype == RECORD:
        base = np.zeros(shape, [("a", "i2"), ("b", "u2"), ("c", "f4")])
        base["b"] = rng.integers(1, 999, shape)
        return [(each[["a", "c"]], each) for each in (base, base.copy())]
    base = rng.integers(2, size=(*shape, 2)).astype(dtype)
    return [(each[..., 1], each) for each in (base, base.copy())]


def filled(rng, choices, shape):
    return (
        [filled(rng, choices, shape[1:]) for _ in range(shape[0])] if shape else pick(rng, choices)
    )


def described(base):
    """Tell apart items that are equal but of other types, such as "z" and a 0-d array of it."""
    return [(type(each), repr(each)) for each in base.ravel().tolist()]


def drawn_key(rng, rows, length, inner):
    row, column = int(rng.integers(-rows, rows)), int(rng.integers(-length, length))
    some = slice(int(rng.integers(rows)), None)
    keys = [row, (row, column), (row, slice(1, None)), (row, slice(None, None, -1)), (row, ...)]
    keys += [(row, [1, 0]), ALL, ..., some, (some, ALL)]
    return pick(rng, keys + ([(row, column, 1), (some, ALL, 0), (..., slice(1))] if inner else []))


@pytest.mark.parametrize("dtype", VALUES, ids=str)
def test_assignment_agrees_with_numpy(rng, dtype):
    (fits, misfits), done, refused = VALUES[dtype], 0, 0
    for _ in range(150):
        rows, length, inner = (
            int(rng.integers(1, 4)),
            int(rng.integers(2, 4)),
            pick(rng, [(), (2,)]),
        )
        (items, base), (twin, twin_base) = twins(rng, dtype, (rows * length, *inner))
        r = Ragged.from_lengths(items, [length] * rows)
        left_out = base["b"].copy() if dtype == RECORD else None
        dense, key = twin.reshape(rows, length, *inner), drawn_key(rng, rows, length, inner)
        shape = np.zeros(dense.shape)[key].shape
        shape = shape[rng.integers(len(shape) + 1) :]
        is_misfit = misfits and rng.random() < 0.25
        values = filled(rng, fits, shape)
        if is_misfit:
            values = (
                [*values[:-1], filled(rng, misfits, shape[1:])] if shape else pick(rng, misfits)
            )
            with pytest.raises((OverflowError, ValueError, TypeError)):
                r[key] = values
            refused += 1
        else:
            with warnings.catch_warnings(action="ignore"):
                dense[key] = values
            if shape and rng.random() < 0.3:
                values = np.array(values, dtype)
                dense[key] = values
            r[key] = values
            done += 1
        if dtype == RECORD:  # NumPy itself overwrites the field that the view leaves out
            twin_base["b"] = left_out
        assert described(base) == described(twin_base), (key, values)
    assert done > 90
    assert refused > 20 or not misfits


def test_objects_take_a_list_or_an_array_as_one_item():
    r = Ragged(np.full(3, None), [0, 2, 3])
    array = np.arange(2)
    r[0, 0], r[0, 1], r[1, 0] = [1, 2], array, (3,)
    assert (r[0, 0], r[1, 0]) == ([1, 2], (3,))
    assert r[0, 1] is array
    r[0] = [[1, 2], [3, 4]]
    r[1:] = [[[5, 6]]]
    assert r.to_list() == [[[1, 2], [3, 4]], [[5, 6]]]
    r[:] = [["a", 1], [2.5]]
    assert r.to_list() == [["a", 1], [2.5]]


def test_uneven_values_are_read_in_the_dtype_of_the_target():
    r = Ragged(np.zeros(3, RECORD), [0, 2, 2, 3])
    r[:] = [[(1, 1.5), (2, 2.5)], [], [(3, 3.5)]]
    assert r.to_list() == [[(1, 1.5), (2, 2.5)], [], [(3, 3.5)]]
    r = Ragged(np.zeros(3, "i8"), [0, 2, 2, 3])
    r[:] = [[2**62 + 1, 1.0], [], [3]]
    assert r.to_list() == [[2**62 + 1, 1], [], [3]]
    r[:] = [np.array([4, 5]), [], np.array([6.0])]
    assert r.to_list() == [[4, 5], [], [6]]
    with pytest.raises(ValueError, match="does not fit"):
        r[:] = r / 2
    assert r.to_list() == [[4, 5], [], [6]]


@pytest.mark.parametrize(
    "part",
    [
        lambda r, k: r[:, k:],
        lambda r, k: r[:, : 2**63 - k],
        lambda r, k: r[:, :: k + 1],
        lambda r, k: r[:1, k:],
        lambda r, k: r[:: k + 1],
        lambda r, k: r[:: k + 1, :],
        lambda r, k: r[:, :, k:],
        lambda r, k: r[..., k:, 0],
        lambda r, k: r[0, :, k:],
        lambda r, k: r[np.arange(k, 2)],
        lambda r, k: r[r >= k],
        lambda r, k: np.concatenate([r] * (k + 1)),
        lambda r, k: ndsift.top_k(r[..., 0], 9 - 8 * k)[0],
    ],
)
@pytest.mark.parametrize("k", [0, 1])
def test_a_copy_stays_a_copy_whatever_the_numbers(part, k):
    values = np.arange(12).reshape(6, 2)
    r = Ragged(Ragged(values, [0, 2, 4, 6]), [0, 2, 3])
    s = part(r, k)
    s += 10
    assert s.flat_values.size
    assert values.ravel().tolist() == list(range(12))


@pytest.mark.parametrize("k", [0, 1])
def test_a_slice_of_each_row_is_never_assigned_to(k):
    r = asragged([[1, 2], [3]])
    with pytest.raises(TypeError, match="gives a copy"):
        r[:, k:] += 10
    assert r.to_list() == [[1, 2], [3]]


@pytest.mark.parametrize(
    "write",
    [
        lambda r: r.__setitem__(0, 9),
        lambda r: r.__setitem__((1, 0), 9),
        lambda r: r.__setitem__(ALL, 9),
        lambda r: r[1:].__iadd__(1),
        lambda r: np.negative(r, out=r),
    ],
)
@pytest.mark.parametrize("over", [lambda t: Ragged(t.ravel(), [0, 1, 4]), asragged])
def test_a_write_invalidates_a_tensor_that_backward_has_saved(write, over):
    torch = pytest.importorskip("torch")
    weights, tensor = torch.ones(2, 2, requires_grad=True), torch.ones(2, 2)
    r, loss = over(tensor), (weights * tensor).sum()
    write(r)
    assert not torch.equal(tensor, torch.ones(2, 2))
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
