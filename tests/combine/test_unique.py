"""unique, against NumPy's and against a plain dict."""

import itertools

import numpy as np
import pytest

import ndsift
from ndsift import _core
from support.arrays import NUMBERS, TIMES, any_layout, assert_same, random_items
from support.runtime import in_another_thread, runtime

STRINGS = ["S1", "S3", "S17", "S70", "U1", "U5", ">U3", "U40"]
EVERY_FLAG = list(itertools.product([False, True], repeat=3))


def expected(a, axis=None, equal_nan=True, sort=True):
    """With the index NumPy sorts stably, so each value is the first of its kind."""
    values, index, inverse, counts = np.unique(a, True, True, True, axis, equal_nan=equal_nan)
    inverse = inverse.reshape(np.shape(a) if axis is None else -1)
    if sort:
        return values, index, inverse, counts
    order = np.argsort(index)
    renumbered = np.asarray(np.argsort(order)[inverse])
    return values.take(order, axis or 0), index[order], renumbered, counts[order]


def check(a, axis=None, equal_nan=True, sort=True, flags=((True,) * 3, (False,) * 3)):
    values, *others = expected(a, axis, equal_nan, sort)
    for wanted in flags:
        found = ndsift.unique(a, *wanted, axis, equal_nan=equal_nan, sorted=sort)
        assert_same(found, (values, *itertools.compress(others, wanted)) if any(wanted) else values)


def drawn(rng, shape, dtype, distinct):
    """Items with repeats, among which are the dtype's extremes, both zeros, and NaN or NaT."""
    dtype = np.dtype(dtype)
    pool = random_items(rng, (distinct,), dtype).copy()
    special = []
    if dtype.kind == "b":
        pool = rng.random(distinct) < 0.5
    elif dtype.kind in "iu":
        special = [np.iinfo(dtype).min, np.iinfo(dtype).max, 0]
    elif dtype.kind == "f":
        special = [0.0, -0.0, np.nan, -np.nan, np.inf, -np.inf]
    elif dtype.kind in "mM":
        special = np.array([-(2**63), 2**63 - 1, 1 - 2**63]).astype(dtype)
    elif dtype.kind == "U":
        letters = rng.choice([0, 97, 98, 0x3B1, 0x1F600], (distinct, dtype.itemsize // 4))
        pool = letters.astype("u4").view(dtype.newbyteorder("="))[:, 0].astype(dtype)
    pool[: len(special)] = special[:distinct]
    return pool[rng.integers(distinct, size=shape)]


@pytest.mark.parametrize("dtype", [*(d for d in NUMBERS if "c" not in d and d != "g"), *TIMES])
def test_items(every_runtime, rng, dtype):
    for size, distinct in (1, 1), (50, 9), (3000, 40), (3000, 900), (20_000, 30_000):
        a = any_layout(rng, drawn(rng, (size,), dtype, distinct))
        check(a, None, rng.random() < 0.6, rng.random() < 0.6)


@pytest.mark.parametrize("dtype", STRINGS)
def test_strings(every_runtime, rng, dtype):
    for shape, distinct in ((), 1), ((5, 7), 9), ((3000,), 40), ((2000,), 3000):
        check(any_layout(rng, drawn(rng, shape, dtype, distinct)), sort=rng.random() < 0.6)


@pytest.mark.parametrize("dtype", ["?", "u1", ">i2", "i4", "i8", "u8", "f4", ">f8", "m8[s]"])
def test_slices(every_runtime, rng, dtype):
    for shape in (900, 1), (900, 3), (200, 70), (60, 2, 5):
        slices = drawn(rng, shape, dtype, rng.choice([2, 7, 500]))
        a = slices[rng.integers(rng.choice([5, len(slices)]), size=len(slices))]
        a[rng.integers(len(a), size=3), -1] = a[0, -1]  # Some rows differ only at their very end.
        axis = int(rng.integers(a.ndim))
        check(any_layout(rng, np.moveaxis(a, 0, axis)), axis, True, rng.random() < 0.6)


def test_rows_of_float16_have_nan_last_as_other_floats_do(rng):
    """NumPy sorts NaN first in rows of this one dtype."""
    rows = drawn(rng, (500, 2), "f2", 9)
    index = ndsift.unique(rows, return_index=True, axis=0)[1]
    assert_same(index, expected(rows.astype("f4"), 0)[1])


def test_rows_of_strings(rng):
    for dtype in "S3", ">U2":
        check(any_layout(rng, drawn(rng, (500, 2, 2), dtype, 3)), 0)


def test_rows_are_compared_by_value_and_one_with_nan_equals_no_other():
    rows = np.tile([[0.0], [-0.0], [1.0], [1.0], [1.0]], (1, 100))
    rows[3:, -1] = np.nan
    check(rows, 0)
    assert ndsift.unique(rows, axis=0, return_counts=True)[1].tolist() == [2, 1, 1, 1]


N = 70_000
SPREADS = {
    "all equal": lambda rng: np.full(N, 7),
    "all distinct": lambda rng: rng.permutation(N) * 0x5851F42D4C95,
    "rising": lambda rng: np.arange(N) // 3,
    "falling": lambda rng: -np.arange(N) * 1000,
    "cyclic": lambda rng: np.arange(N) % 1500,
    "shared low bits": lambda rng: rng.integers(-9000, 9000, N) << 48,
    "power law": lambda rng: rng.zipf(1.2, N),
    "half zero": lambda rng: rng.integers(2, size=N) * rng.integers(-(2**62), 2**62, N),
    "few, and then many": lambda rng: np.r_[rng.integers(9, size=N), rng.integers(2**40, size=N)],
    "clusters": lambda rng: rng.integers(9000, size=N) + (1 << rng.integers(20, 63, N)),
    "extremes": lambda rng: (
        np.where(rng.random(N) < 0.3, rng.choice([-1, 0], N) ^ 2**63 - 1, 1)
        * np.where(np.arange(N) % 2, 1, np.arange(N))
    ),
    "normal": lambda rng: rng.standard_normal(N),
    "uniform float32": lambda rng: rng.random(N, np.float32),
}


@pytest.mark.parametrize("spread", SPREADS)
def test_any_spread_on_any_number_of_threads(rng, spread):
    a = SPREADS[spread](rng)
    for sort in True, False:
        results = expected(a, sort=sort)
        for threads, grain in (1, 0), (2, 0), (7, 20_000), (64, 3000):
            with runtime(_core.simd_name(), threads, grain):
                assert_same(ndsift.unique(a, True, True, True, sorted=sort), results)
                assert_same(ndsift.unique(a, sorted=sort), results[0])


@pytest.mark.parametrize("distinct", [30, 30_000])
def test_each_choice_of_results(rng, distinct):
    for sort in True, False:
        check(drawn(rng, (200, 150), "f4", distinct), sort=sort, flags=EVERY_FLAG)
        check(drawn(rng, (2000, 2), "i2", distinct), 0, sort=sort, flags=EVERY_FLAG)


def test_unsorted_is_the_order_of_first_appearance(rng):
    a = rng.integers(500, size=3000)
    assert ndsift.unique(a, sorted=False).tolist() == list(dict.fromkeys(a.tolist()))


def test_a_zero_or_nan_has_the_bits_of_the_first(rng):
    a = rng.random(100_000) + 1
    a[[70_000, 80_000, 90_000, 95_000]] = -0.0, 0.0, -np.nan, np.nan
    assert_same(ndsift.unique(a)[[0, -1]], a[[70_000, 90_000]])


def test_any_nonzero_byte_is_true():
    a = np.array([2, 0, 1, 255], np.uint8).view(bool)
    assert ndsift.unique(a, return_counts=True)[1].tolist() == [1, 3]


@pytest.mark.parametrize("dtype", ["f4", "U2", object])
@pytest.mark.parametrize("shape", [(0,), (0, 3), (3, 0), (0, 0), (2, 0, 2)])
def test_empty(shape, dtype):
    for axis in [None] if dtype is object else [None, *range(len(shape))]:
        check(np.zeros(shape, dtype), axis)


@pytest.mark.parametrize("dtype", ["c8", "g", object, "T", "V8", "i4,f4"])
def test_numpy_does_the_other_dtypes(rng, dtype):
    a = rng.integers(20, size=(30, 4))
    a = a.view(dtype) if dtype in ("V8", "i4,f4") else a.astype(dtype)
    for sort in True, False:
        check(a, sort=sort)
        if not a.dtype.hasobject:
            check(a[:, :1], 0, sort=sort)


def test_bfloat16(rng):
    a = rng.integers(-99, 99, 5000).astype(pytest.importorskip("ml_dtypes").bfloat16)
    values, *others = expected(a.astype("f4"))
    assert_same(ndsift.unique(a, True, True, True), (values.astype(a.dtype), *others))


def test_tensors(rng):
    torch = pytest.importorskip("torch")
    for dtype in torch.int32, torch.bfloat16:
        a = torch.from_numpy(rng.integers(-3, 3, (500, 2))).to(dtype)
        for axis in None, 0:
            theirs = torch.unique(a.float(), return_inverse=True, return_counts=True, dim=axis)
            values, *others = ndsift.unique(a, False, True, True, axis)
            assert values.dtype == dtype
            assert all(map(torch.equal, (values.float(), *others), theirs))
    with pytest.raises(TypeError, match=r"use torch\.unique"):
        ndsift.unique(torch.ones(3, requires_grad=True))


def category_columns(codes, names):
    pd, pl, pa = map(pytest.importorskip, ["pandas", "polars", "pyarrow"])
    words = np.array(names)[codes].tolist()
    encoded = pa.DictionaryArray.from_arrays(codes, names)
    yield pd.Series(pd.Categorical.from_codes(codes, names, ordered=True))
    yield pd.Categorical(words)
    yield pl.Series(words, dtype=pl.Categorical)
    yield pl.Series(words, dtype=pl.Enum(names))
    yield encoded
    yield pa.DictionaryArray.from_arrays(codes + np.arange(len(codes)) % 2 * len(names), names * 2)
    yield pa.chunked_array([pa.array(part).dictionary_encode() for part in (words[:2], words[2:])])


@pytest.mark.parametrize("size", [3, 400])
def test_categories_give_what_their_values_would(rng, size):
    names = ["pear", "fig", "unused", "apple", "quince"]
    codes = rng.choice([0, 1, 3, 4], size)
    for column in category_columns(codes, names):
        for sort in True, False:
            values, *others = ndsift.unique(column, True, True, True, sorted=sort)
            words, *theirs = expected(np.array(names)[codes], sort=sort)
            assert values.tolist() == words.tolist()
            assert_same(tuple(others), tuple(theirs))


def test_categories_are_read_by_their_codes():
    pd = pytest.importorskip("pandas")
    comparisons = []

    class Word(str):
        def __lt__(self, other):
            comparisons.append(other)
            return str(self) < str(other)

    names = pd.Index([Word("b"), Word("a")], dtype=object)
    column = pd.Categorical.from_codes(np.arange(5000) % 2, names)
    assert ndsift.unique(column, return_counts=True)[1].tolist() == [2500, 2500]
    assert 0 < len(comparisons) < 10
    assert ndsift.unique(pd.Categorical(["a", None, "a"])).tolist() == ["a", None]


@pytest.mark.parametrize("dtype", [">c8", ">c16", ">g"])
def test_swapped_bytes_with_nan(dtype):
    items = np.array([np.nan, 2, 1, np.nan, 2], dtype)
    expected = ndsift.unique(items.astype(dtype[1:]), True, True, True)
    for found, native in zip(ndsift.unique(items, True, True, True), expected, strict=True):
        np.testing.assert_array_equal(found, native)
    assert expected[-1].tolist() == [1, 2, 2]


@pytest.mark.parametrize("dtype", ["i2", "f8", "U2", "T", "O", "c8"])
def test_the_dtype_of_positions(rng, dtype):
    items = rng.integers(9, size=(40, 2)).astype(dtype)
    for axis in (None,) if dtype == "O" else (None, 0):
        wide = ndsift.unique(items, True, True, True, axis)
        narrow = ndsift.unique(items, True, True, True, axis, dtype=np.int32)
        assert [each.dtype for each in narrow] == [items.dtype, np.int32, np.int32, np.int64]
        assert all(map(np.array_equal, wide, narrow))
    with pytest.raises(OverflowError, match="int32"):
        ndsift.unique(np.broadcast_to(items[0, :1], 2**31 + 1), True, dtype="i4")
    with pytest.raises(TypeError, match="int32 or int64"):
        ndsift.unique(items, dtype="i2")


def test_bad_arguments():
    with pytest.raises(np.exceptions.AxisError):
        ndsift.unique(np.ones((2, 2)), axis=2)
    with pytest.raises(TypeError, match="axis"):
        ndsift.unique(np.ones((2, 2)), axis=0.5)
    with pytest.raises(TypeError, match="unique does not take"):
        ndsift.unique(ndsift.asragged([[1], [2, 3]]))


@pytest.mark.parametrize("dtype", ["i4", "U2"])
def test_an_inverse_too_large_for_memory(dtype):
    with pytest.raises(MemoryError):
        ndsift.unique(np.broadcast_to(np.ones((), dtype), (2**23, 2**23)), return_inverse=True)


@pytest.mark.parametrize("shape", [(60_000,), (6000, 10)])
def test_items_that_another_thread_rewrites(rng, shape):
    versions = [rng.integers(bound, size=shape).astype(float) for bound in (3, 9000, 2**52)]
    versions.append(np.full(shape, np.nan))
    a, turns = versions[0].copy(), itertools.cycle(versions)
    with in_another_thread(lambda: np.copyto(a, next(turns))):
        for turn in range(24):
            options = {"equal_nan": turn % 2, "sorted": turn % 3}
            values, index, inverse, counts = ndsift.unique(a, True, True, True, 0, **options)
            assert counts.sum() == len(a) and 0 <= index.min() <= index.max() < len(a)
            assert 0 <= inverse.min() <= inverse.max() < len(values)
