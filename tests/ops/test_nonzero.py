import itertools

import numpy as np
import pytest

import ndsift
from support.arrays import NUMBERS, RECORD, TIMES, any_layout, assert_same, layouts, random_shape


def assert_finds(a, truth):
    assert_same(ndsift.flatnonzero(a), np.flatnonzero(truth))
    assert_same(ndsift.nonzero(a), np.nonzero(truth))
    assert_same(ndsift.argwhere(a), np.argwhere(truth))
    assert_same(ndsift.count_nonzero(a), np.int64(truth.sum()))
    assert_same(ndsift.count_nonzero(a, 0), truth.sum(0))


@pytest.mark.parametrize("share", [0, 0.0004, 0.01, 0.04, 0.5, 0.99, 1])
def test_any_density_and_shape(every_runtime, rng, share):
    shapes = [(1,), (63,), (64,), (65,), (8192,), (8193,), (3, 0), (2,) * 12, (1,) * 63 + (9,)]
    shapes += [random_shape(rng, ndim, 70_000) for ndim in range(1, 7)]
    for shape in shapes:
        truth = rng.random(shape) < share
        assert_finds(truth, truth)
        assert ndsift.argwhere(truth).flags.c_contiguous
        assert_same(ndsift.argwhere(truth, dtype=np.int32), np.argwhere(truth).astype(np.int32))
        narrow = tuple(each.astype(np.int32) for each in np.nonzero(truth))
        assert_same(ndsift.nonzero(truth, dtype=np.int32), narrow)


def test_large_mask_with_runs(every_runtime, rng):
    lengths = rng.choice([1, 3, 70, 20_000], 400)
    truth = np.repeat(np.arange(400) % 2 == 0, lengths)
    truth = np.resize(truth, (1500, 1000))
    assert_finds(truth, truth)


@pytest.mark.parametrize("dtype", [*NUMBERS, *TIMES, object], ids=str)
def test_any_dtype_and_layout(every_runtime, rng, dtype):
    truth = rng.random((7, 33, 41)) < 0.4
    for a in layouts((truth * rng.choice([1, 2, 64], truth.shape)).astype(dtype)):
        assert_finds(a, truth)
    wide = np.broadcast_to(truth[:1, :, :1].astype(dtype), truth.shape)
    assert_finds(wide, np.broadcast_to(truth[:1, :, :1], truth.shape))


@pytest.mark.parametrize("dtype", [d for d in NUMBERS + TIMES if d != "g"])
def test_each_bit_of_an_item_counts_as_in_numpy(every_runtime, dtype):
    dtype = np.dtype(dtype)
    a = np.packbits(np.eye(8 * dtype.itemsize, dtype=bool), axis=1).view(dtype).ravel()
    native = a.astype(dtype.newbyteorder("="))
    truth = native.view("u1") != 0 if dtype.kind == "b" else native != np.zeros((), native.dtype)
    assert_finds(np.tile(a, (40, 9)), np.tile(truth, (40, 9)))


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", ">f4", "g", "c8"])
def test_signed_zero_nan_and_subnormals(dtype):
    assert ndsift.flatnonzero(np.array([0, -0.0, np.nan, 2**-24], dtype)).tolist() == [2, 3]


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn"])
def test_machine_learning_floats(name):
    dtype = getattr(pytest.importorskip("ml_dtypes"), name)
    assert ndsift.flatnonzero(np.array([0, -0.0, np.nan, 0.5], dtype)).tolist() == [2, 3]


def test_strings_records_and_objects():
    records = np.zeros(4, RECORD)
    records["xyz"][1, 2] = records["id"][3] = 1
    for a in (
        np.array(["", "0", "", " "]),
        np.array([b"", b"False", b"", b"\0a"]),
        np.array(["", "0", "", " "], np.dtypes.StringDType()),
        np.array([None, [0], "", 2.5], object),
        records,
        records.view(np.recarray),
    ):
        assert_finds(a, np.array([False, True, False, True]))


def test_zero_dimensions():
    for value in (0, 5):
        assert_same(ndsift.argwhere(value), np.argwhere(value))
        assert_same(ndsift.flatnonzero(value), np.flatnonzero(value))
        assert ndsift.count_nonzero(value) == ndsift.count_nonzero(value, 0) == bool(value)
    with pytest.raises(ValueError, match="0-d"):
        ndsift.nonzero(5)


def test_limit(every_runtime, rng):
    truth = rng.random((300, 1000)) < 0.1
    for limit in (0, 1, 777, 20_000, truth.sum(), truth.size, 10**30):
        kept = slice(min(limit, truth.size))
        assert_same(ndsift.flatnonzero(truth, limit=limit), np.flatnonzero(truth)[kept])
        assert_same(ndsift.argwhere(truth, limit=limit), np.argwhere(truth)[kept])
        assert_same(ndsift.nonzero(truth, limit=limit), tuple(c[kept] for c in truth.nonzero()))
    with pytest.raises(ValueError, match="limit = -1"):
        ndsift.flatnonzero(truth, limit=-1)
    with pytest.raises(TypeError, match="limit"):
        ndsift.flatnonzero(truth, limit=1.5)


def test_limit_stops_reading():
    row = np.arange(100_000) == 99_999
    endless = np.broadcast_to(row, (2**40, len(row)))
    assert ndsift.argwhere(endless, limit=3).tolist() == [[0, 99_999], [1, 99_999], [2, 99_999]]


def test_int32_results_must_always_fit():
    big = np.broadcast_to(True, (2**16, 2**16))
    assert ndsift.argwhere(big, limit=2, dtype=np.int32).tolist() == [[0, 0], [0, 1]]
    with pytest.raises(OverflowError):
        ndsift.flatnonzero(big, limit=2, dtype=np.int32)


@pytest.mark.parametrize("dtype", ["?", "i2", ">f4", "f8", "c16"])
def test_count_over_any_axes(every_runtime, rng, dtype):
    shapes = [(0, 3), (300, 1100), (1100, 3), (2, 3, 4)]
    for shape in shapes + [random_shape(rng, ndim, 20_000) for ndim in (2, 3, 3, 4, 4)]:
        truth = rng.random(shape) < 0.97
        for count in range(len(shape) + 1):
            for axes in itertools.combinations(range(len(shape)), count):
                a, keepdims = any_layout(rng, truth.astype(dtype)), rng.random() < 0.5
                counts = ndsift.count_nonzero(a, axes[::-1], keepdims=keepdims)
                assert_same(counts, truth.sum(axes, keepdims=keepdims))


def test_bad_axis():
    with pytest.raises(np.exceptions.AxisError):
        ndsift.count_nonzero([[1]], 2)
    with pytest.raises(ValueError, match="twice"):
        ndsift.count_nonzero([[1]], (1, -1))
    with pytest.raises(TypeError, match="axis"):
        ndsift.count_nonzero([[1]], 1.0)


def test_objects_are_tested_only_as_far_as_the_limit_needs():
    class Untestable:
        def __bool__(self):
            raise AssertionError

    a = np.zeros((100, 300), object)
    a[1, 5], a[-1, -1] = "hit", Untestable()
    assert ndsift.flatnonzero(a, limit=1).tolist() == [305]
    assert ndsift.argwhere(a, limit=1).tolist() == [[1, 5]]
