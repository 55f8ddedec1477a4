import itertools
import math
import tracemalloc

import numpy as np
import pytest

import ndsift
from support.arrays import NUMBERS, TIMES, any_layout, assert_same, blank_like, random_shape

NAN = np.nan
SEARCHES = [
    (ndsift.argmin, ndsift.argmin_coords, np.argmin),
    (ndsift.argmax, ndsift.argmax_coords, np.argmax),
]
each_search = pytest.mark.parametrize(("search", "coords", "numpys"), SEARCHES, ids=["min", "max"])


def lanes_of(a, axes):
    moved = np.moveaxis(a, sorted(axes), range(-len(axes), 0))
    return moved.reshape(*moved.shape[: a.ndim - len(axes)], math.prod(a.shape[k] for k in axes))


def plain_skipping(lanes, numpys):
    found = np.full(lanes.shape[:-1], -1)
    for index in np.ndindex(found.shape):
        (valid,) = np.nonzero(lanes[index] == lanes[index])
        if len(valid):
            found[index] = valid[numpys(lanes[index][valid])]
    return found[()]


def awkward_values(dtype):
    """The ends of the range, the values beside zero, and for floats NaN of either sign."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        return np.array([low, low + 1, 0, 1, high // 2, high // 2 + 1, high - 1, high], dtype)
    if dtype.kind in "mM":
        counts = np.array([-(2**63), 1 - 2**63, -1, 0, 1, 2**63 - 1], dtype.byteorder + "i8")
        return counts.view(dtype)
    tiny, big = np.finfo(dtype).smallest_subnormal, np.finfo(dtype).max
    return np.array([NAN, -NAN, np.inf, -np.inf, 0, -0.0, tiny, -tiny, big, -big, 1, -1], dtype)


@each_search
@pytest.mark.parametrize("dtype", NUMBERS + TIMES)
def test_every_pair_of_awkward_values(every_runtime, rng, dtype, search, coords, numpys):
    values = awkward_values(dtype)
    pairs = values[list(itertools.product(range(len(values)), repeat=2))]
    for length in (2, 19, 150, 2100):
        # Each row is one value throughout, but for one place that holds the other.
        a = pairs[:, :1].repeat(length, 1)
        a[range(len(a)), rng.integers(length, size=len(a))] = pairs[:, 1]
        native = a.astype(a.dtype.newbyteorder("="))
        for laid_out in (a, a.copy("F")):
            assert_same(search(laid_out, 1), numpys(native, 1))
            assert_same(search(laid_out, 1, skipnan=True, empty=-1), plain_skipping(native, numpys))


@each_search
@pytest.mark.parametrize("dtype", ["?", "u1", ">i2", "f2", "f4", "f8", "M8[s]", "c8", "U3", "O"])
def test_any_axes_and_layout(every_runtime, rng, dtype, search, coords, numpys):
    shapes = [(150, 1100), (1100, 3)] if dtype in ("u1", "f4") else []
    for shape in shapes + [random_shape(rng, ndim, 6000) for ndim in (1, 2, 3, 3, 4)]:
        a = rng.integers(rng.choice([3, 250]), size=shape).astype(dtype)
        for count in range(1, a.ndim + 1):
            for axes in itertools.combinations(range(a.ndim), count):
                expected = numpys(lanes_of(a, axes), -1)
                named = tuple(rng.permutation(axes).tolist())
                assert_same(search(any_layout(rng, a), named), expected)
                by_axis = np.unravel_index(expected.ravel(), [shape[k] for k in axes])
                assert_same(
                    coords(any_layout(rng, a), tuple(k - a.ndim for k in named)),
                    tuple(by_axis[axes.index(k)].reshape(expected.shape)[()] for k in named),
                )
                kept = np.expand_dims(expected, axes)
                out = blank_like(rng, kept)
                assert search(a, named, out, keepdims=True) is out
                assert_same(out, kept)


@each_search
def test_bfloat16(every_runtime, rng, search, coords, numpys):
    bits = rng.integers(2**16, size=(300, 90), dtype=np.uint16)
    a = bits.view(pytest.importorskip("ml_dtypes").bfloat16)
    exact = (bits.astype(np.uint32) << 16).view(np.float32)
    for axis in (0, 1):
        assert_same(search(a, axis), numpys(exact, axis))
        assert_same(search(a, axis, skipnan=True), plain_skipping(lanes_of(exact, [axis]), numpys))


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "g", "c16"])
def test_nan_wins_unless_skipped(dtype):
    a = np.array([4, NAN, -2, NAN], dtype)
    assert ndsift.argmin(a) == ndsift.argmax(a) == 1
    assert (ndsift.argmin(a, skipnan=True), ndsift.argmax(a, skipnan=True)) == (2, 0)
    assert ndsift.argmin(np.array([NAN, np.inf], dtype), skipnan=True) == 1


def test_inputs_that_have_broken_other_libraries():
    assert ndsift.argmax(np.array([-8, -0.5, -3], "f2")) == 1
    assert ndsift.argmax(np.full(3, -np.inf, "f2")) == 0
    assert ndsift.argmax(np.array([1, 256, 2], ">i4")) == 1
    assert ndsift.argmax(np.array([0, 1, 255, 2], "u1").view(bool)) == 1
    a = np.array([[1, 9, 3], [4, 5, 6]])
    assert (ndsift.argmax(a[::-1, ::-1]), ndsift.argmax(a.copy("F"))) == (4, 1)
    with pytest.raises(TypeError, match="int8"):
        ndsift.argmin(-np.arange(300), out=np.zeros((), np.int8))


@pytest.mark.parametrize("dtype", ["?", "u1", "f4"])
def test_the_first_of_equal_peaks_wins(every_runtime, dtype):
    a = np.zeros(2_000_000, dtype)
    for peak in (1_900_000, 900_000, 10):
        a[peak] = 255
        assert ndsift.argmax(a) == peak
        assert ndsift.argmax(a.reshape(2000, 1000).copy("F")) == peak
        assert ndsift.argmax_coords(a.reshape(-1, 1000)) == divmod(peak, 1000)


def test_scalars_broadcasts_and_strings():
    assert_same(ndsift.argmin(5), np.int64(0))
    assert ndsift.argmin_coords(5) == ()
    assert_same(ndsift.argmax(np.broadcast_to([1, 3, 2], (100, 3)), 1), np.ones(100, np.int64))
    assert_same(ndsift.argmax(np.ones((2, 3)), ()), np.zeros((2, 3), np.int64))
    words = np.array([["pear", NAN, "fig"]], np.dtypes.StringDType(na_object=NAN))
    assert ndsift.argmin_coords(words, skipnan=True) == (0, 2)
    a = np.array([[3, 1], [0, 2]])
    assert_same(ndsift.argmin_coords(a, keepdims=True), (np.array([[1]]), np.array([[0]])))
    assert ndsift.argmin(a, 1, out=a[:, 0]).tolist() == [1, 0]


@pytest.mark.parametrize("dtype", ["f4", "c8"])
def test_slices_with_nothing_to_choose_from(dtype):
    a = np.array([[[1, 0], [2, 3]], [[NAN] * 2] * 2], dtype)
    with pytest.raises(ValueError, match=r"result \[1\].*empty=-1"):
        ndsift.argmin(a, (1, 2), skipnan=True)
    assert ndsift.argmin(a, (1, 2), skipnan=True, empty=7).tolist() == [1, 7]
    found = ndsift.argmin_coords(a, (1, 2), skipnan=True, empty=-1)
    assert np.array(found).tolist() == [[0, -1], [1, -1]]
    nothing = np.zeros((2, 0), dtype)
    for search in (ndsift.argmax, ndsift.argmax_coords):
        with pytest.raises(ValueError, match=r"^a is empty"):
            search(nothing)
    assert ndsift.argmax(nothing, 1, empty=-1).tolist() == [-1, -1]
    assert ndsift.argmax_coords(nothing, empty=-2) == (-2, -2)
    assert ndsift.argmax(nothing, 0).shape == (0,)
    with pytest.raises(TypeError, match="empty"):
        ndsift.argmax(a, empty=NAN)


@each_search
@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "f2", "i4", "f4", "i8", "f8"])
def test_lanes_of_every_length(every_runtime, rng, dtype, search, coords, numpys):
    """Each length and position of a vector's tail, around the sizes where the method changes."""
    for length in [*range(1, 70), 127, 250, 251, 500, 501, 1008, 2016, 4033, 8064, 8065, 9000]:
        a = (rng.normal(rng.choice([-40, 0, 40]), 9, (7, length))).astype(int).astype(dtype)
        assert_same(search(a, 1), numpys(a, 1))
        assert_same(search(a, 0), numpys(a, 0))
        assert_same(search(a.T), numpys(a.T))


@each_search
@pytest.mark.parametrize("dtype", ["G", "g", "U3"])
def test_rare_dtypes_in_small_pieces(monkeypatch, rng, dtype, search, coords, numpys):
    monkeypatch.setattr("ndsift._backend.cpu.numpy_search._PIECE_BYTES", 40)
    for share in (0, 0.05, 0.9, 1):
        a = np.where(rng.random((5, 1, 3, 9)) < share, NAN, rng.integers(9, size=(5, 1, 3, 9)))
        a = a.astype(dtype)
        for axes in (0,), (1,), (3,), (0, 2), (1, 3), (0, 1, 2, 3):
            lanes = lanes_of(a, axes).astype(a.dtype.newbyteorder("="))
            expected = np.expand_dims(numpys(lanes, -1), axes)
            out = blank_like(rng, expected)
            assert_same(search(any_layout(rng, a), axes, out, keepdims=True), expected)
            skipping = search(any_layout(rng, a), axes, skipnan=True, empty=-1)
            assert_same(skipping, plain_skipping(lanes, numpys))


@pytest.mark.parametrize("skipnan", [False, True])
@pytest.mark.parametrize("axis", [None, 0, 1])
def test_rare_dtypes_are_not_copied(axis, skipnan):
    a = np.zeros((2000, 2000), "U2")[:, ::2]
    tracemalloc.start()
    ndsift.argmin(a, axis, skipnan=skipnan)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < a.nbytes / 8


@each_search
@pytest.mark.parametrize("dtype", ["c8", "c16", ">c8", ">c16"])
def test_complex_parts_of_every_awkward_kind(every_runtime, rng, dtype, search, coords, numpys):
    parts = awkward_values(np.finfo(dtype).dtype)
    for shape in (400, 2), (60, 9), (20, 70), (3, 2500), (2500, 3):
        for usable in parts, parts[2:], parts[4:8]:
            native = rng.choice(usable, (*shape, 2)).view(np.dtype(dtype).newbyteorder("="))[..., 0]
            a = any_layout(rng, native.astype(dtype))
            assert_same(search(a), numpys(native))
            assert_same(search(a, 1), numpys(native, 1))
            assert_same(search(a, 0), numpys(native, 0))
            assert_same(search(a, 1, skipnan=True, empty=-1), plain_skipping(native, numpys))


@each_search
@pytest.mark.parametrize("dtype", ["?", "u1", ">i2", "f4", "f8", "c16"])
def test_few_columns_of_many_rows(every_runtime, rng, dtype, search, coords, numpys):
    """Several rows are read as one, and ties between them must still go to the first."""
    for columns in range(2, 35):
        a = rng.integers(200, size=(2, 300 + 7 * columns, 2 * columns)).astype(dtype)
        for view in a[0, :, :columns].copy(), a[0, :, ::2], a[0, ::-1, ::-2], a[..., ::2]:
            assert_same(search(view, -2), numpys(view, -2))
            assert_same(ndsift.count_nonzero(view, -2), np.count_nonzero(view, -2))


@each_search
@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
def test_subnormals_are_told_apart_when_they_are_flushed(rng, dtype, search, coords, numpys):
    torch = pytest.importorskip("torch")
    tiny = np.finfo(dtype).smallest_subnormal
    a = (rng.integers(-500, 500, (40, 300)) * tiny).astype(dtype)
    expected = [numpys(a, axis) for axis in (None, 0, 1)]
    if not torch.set_flush_denormal(True):
        pytest.skip("this CPU cannot flush subnormals")
    try:
        found = [search(a, axis) for axis in (None, 0, 1)]
        still_flushed = not (tiny > 0)
    finally:
        torch.set_flush_denormal(False)
    assert_same(tuple(found), tuple(expected))
    assert still_flushed


@each_search
@pytest.mark.parametrize("dtype", ["?", "u1", ">f2", "f4", "i8", "c8"])
def test_small_windows(every_runtime, rng, dtype, search, coords, numpys):
    for down, across, channels in (
        (2, 2, 1),
        (3, 3, 1),
        (2, 2, 70),
        (4, 5, 3),
        (8, 8, 1),
        (9, 15, 1),
    ):
        a = rng.integers(7, size=(23, down, 57, across, channels)).astype(dtype)
        repeated = np.broadcast_to(a[:, :, :, :1], a.shape)
        for windows in a, a[::-1, ::-1], a.copy("F"), repeated:
            lanes = lanes_of(windows, (1, 3))
            assert_same(search(windows, (1, 3)), numpys(lanes, -1))
            assert_same(ndsift.count_nonzero(windows, (1, 3)), np.count_nonzero(lanes, -1))
