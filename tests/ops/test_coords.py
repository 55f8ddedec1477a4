import math

import numpy as np
import pytest

import ndsift
from support.arrays import INTEGERS, any_layout, assert_same, blank_like, layouts, random_shape


def plain_unravel(flat, shape, order="C"):
    rest, coords = np.asarray(flat).astype(np.int64), []
    for extent in shape[::-1] if order == "C" else shape:
        rest, coord = np.divmod(rest, extent)
        coords.append(coord)
    return tuple(coords[::-1] if order == "C" else coords)


def test_rows_and_columns():
    rows, columns = ndsift.unravel_index([22, 41, 37], (7, 6))
    assert (rows.tolist(), columns.tolist()) == ([3, 6, 6], [4, 5, 1])
    assert rows.base is columns.base
    assert ndsift.ravel_multi_index((rows, columns), (7, 6)).tolist() == [22, 41, 37]


EDGE_SHAPES = [
    (2**63 - 1,),
    (1, 2**63 - 1, 1),
    (7, 7, 73, 127, 337, 92737, 649657),
    (2**31, 1),
    (1, 2**31),
    (2, 2**30),
    (3, 715827883),
    (2**31 - 1, 2**32 + 1),
    (2**32 + 1, 2**31 - 1),
    (2, 2**62 - 1),
    (2,) * 62,
    (1,) * 63 + (5,),
]


@pytest.mark.parametrize("order", "CF")
def test_exact_for_any_shape(every_runtime, rng, order):
    drawn = [random_shape(rng, rng.integers(1, 9), 2 ** rng.uniform(1, 55)) for _ in range(100)]
    for shape in EDGE_SHAPES + drawn:
        size = math.prod(shape)
        flat = rng.integers(size, size=1500)
        # Division goes wrong first beside multiples of the divisor, and at the top of the range.
        flat[:500] -= flat[:500] % shape[-1 if order == "C" else 0]
        flat[:250] = np.maximum(flat[:250] - 1, 0)
        flat[-2:] = 0, size - 1
        coords = ndsift.unravel_index(flat, shape, order)
        assert_same(coords, plain_unravel(flat, shape, order))
        assert_same(ndsift.ravel_multi_index(coords, shape, order=order), flat)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_any_index_dtype_and_layout(every_runtime, rng, dtype):
    flat = rng.integers(120, size=(5, 37, 11))
    expected = np.unravel_index(flat, (4, 5, 6))
    for indices in layouts(flat.astype(dtype)):
        assert_same(ndsift.unravel_index(indices, (4, 5, 6)), expected)
        coords = [any_layout(rng, each.astype(dtype)) for each in expected]
        assert_same(ndsift.ravel_multi_index(coords, (4, 5, 6)), flat)


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_out_in_any_layout(every_runtime, rng, dtype):
    flat = rng.integers(600, size=(41, 67)).astype(dtype)
    expected = np.array(plain_unravel(flat, (20, 5, 6)), dtype)
    for block in layouts(np.zeros_like(expected)):
        coords = ndsift.unravel_index(flat, (20, 5, 6), dtype=dtype, out=block)
        assert_same(block, expected)
        assert all(np.shares_memory(each, block) for each in coords)
        out = blank_like(rng, flat)
        assert ndsift.ravel_multi_index(block, (20, 5, 6), dtype=dtype, out=out) is out
        assert_same(out, flat)


def test_out_may_overlap_the_indices():
    block = np.array([np.arange(5000)[::-1], np.zeros(5000, int)])
    ndsift.unravel_index(block[0, ::-1], (50, 100), out=block)
    assert_same(block, np.array(np.divmod(np.arange(5000), 100)))
    ndsift.ravel_multi_index(block, (50, 100), out=block[1, ::-1])
    assert_same(block[1], np.arange(5000)[::-1])


def test_large_input(every_runtime, rng):
    flat = rng.integers(61 * 223 * 227, size=300_001)
    coords = ndsift.unravel_index(flat, (61, 223, 227))
    assert_same(coords, plain_unravel(flat, (61, 223, 227)))
    assert_same(ndsift.ravel_multi_index(coords, (61, 223, 227)), flat)


@pytest.mark.parametrize("mode", ["wrap", "clip", ("clip", "wrap", "raise")])
def test_modes_and_broadcasting(every_runtime, rng, mode):
    coords = rng.integers(-50, 50, (60, 1)), rng.integers(-12, 12, 70), 2
    expected = np.ravel_multi_index(coords, (7, 9, 3), mode)
    assert_same(ndsift.ravel_multi_index(coords, (7, 9, 3), mode), expected)


def test_modes_at_full_width():
    top = np.array([2**64 - 1], np.uint64)
    assert ndsift.ravel_multi_index([top], (7,), "wrap") == (2**64 - 1) % 7
    assert ndsift.ravel_multi_index([top], (7,), "clip") == 6
    assert ndsift.ravel_multi_index([-(2**63)], (2**63 - 1,), "wrap") == 2**63 - 2
    assert ndsift.ravel_multi_index([-(10**30), 10**30], (7, 9), "wrap") == -(10**30) % 7 * 9 + 1


def test_scalars_and_empty_input():
    assert_same(ndsift.unravel_index(22, (7, 6)), (np.int64(3), np.int64(4)))
    assert_same(ndsift.unravel_index(np.uint8(3), 7), (np.int64(3),))
    assert_same(ndsift.unravel_index(3, np.array([2, 2], np.uint8)), (np.int64(1), np.int64(1)))
    assert ndsift.unravel_index(0, ()) == ()
    assert_same(ndsift.ravel_multi_index((3, 4), (7, 6)), np.int64(22))
    assert_same(ndsift.ravel_multi_index((), ()), np.int64(0))
    nothing = np.zeros(0, np.int64)
    assert_same(ndsift.unravel_index([], (4, 7)), (nothing, nothing))
    assert_same(ndsift.unravel_index([], (4, 0)), (nothing, nothing))
    assert_same(ndsift.ravel_multi_index(([], []), (4, 0), "wrap"), nothing)


def test_a_column_longer_than_numpys_buffer():
    flat = np.arange(9000).reshape(9000, 1)
    assert_same(ndsift.unravel_index(flat, (90, 100)), np.divmod(flat, 100))


def test_narrow_index_in_a_shape_it_could_not_span():
    assert ndsift.unravel_index(np.int32(100003), (70000, 70000)) == (1, 30003)


def test_int32_results_must_always_fit():
    assert ndsift.unravel_index(2**32 - 1, (2, 2**31), dtype=np.int32) == (1, 2**31 - 1)
    with pytest.raises(OverflowError, match="2147483648"):
        ndsift.unravel_index(0, (2**31 + 1,), dtype=np.int32)
    with pytest.raises(OverflowError):
        ndsift.ravel_multi_index((0, 0), (70000, 70000), dtype=np.int32)
    for dtype in ("u4", "f8", ">i8"):
        with pytest.raises(TypeError, match="int32 or int64"):
            ndsift.unravel_index(0, (2,), dtype=dtype)


@pytest.mark.parametrize(
    "shape", [(-3, -4), (2**32, 2**32), (2**62 + 1, 4), (2**63,), (0, 2**64), (1,) * 65]
)
def test_bad_shape(shape):
    with pytest.raises(ValueError, match=r"^shape"):
        ndsift.unravel_index(5, shape)
    with pytest.raises(ValueError, match=r"^dims"):
        ndsift.ravel_multi_index((0,) * len(shape), shape)


@pytest.mark.parametrize(
    ("index", "shape"),
    [(12, (3, 4)), (-1, (3, 4)), (0, (5, 0, 2)), (1, ()), (2**63, (2**63 - 1,)), (-(10**30), (3,))],
)
def test_index_out_of_bounds(index, shape):
    with pytest.raises(ValueError, match=f"^indices = {index} is out of bounds"):
        ndsift.unravel_index(index, shape)


def test_the_first_bad_value_is_named(every_runtime):
    flat = np.zeros(200_000, np.int64)
    flat[[7, 150_000]] = 42, 43
    with pytest.raises(
        ValueError, match=r"^indices\[7\] = 42 is out of bounds for shape \(7, 6\)$"
    ):
        ndsift.unravel_index(flat, (7, 6))
    with pytest.raises(ValueError, match=r"^multi_index\[1\]\[7\] = 42 .* axis 1 of dims \(7, 6\)"):
        ndsift.ravel_multi_index((np.roll(flat, 1), flat), (7, 6))
    with pytest.raises(ValueError, match=r"^multi_index\[0\]\[1, 0\] = -1 "):
        ndsift.ravel_multi_index(([[0], [-1]], [1, 2, 3]), (7, 6))


@pytest.mark.parametrize("mode", ["raise", "wrap", "clip"])
def test_an_empty_axis_has_no_coordinates(mode):
    with pytest.raises(ValueError, match="out of bounds"):
        ndsift.ravel_multi_index((0, 0), (3, 0), mode)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: ndsift.unravel_index([1.0], (3,)), TypeError, "integers, not float64"),
        (lambda: ndsift.unravel_index([True], (3,)), TypeError, "integers, not bool"),
        (lambda: ndsift.unravel_index(1, (3.0,)), TypeError, r"shape\[0\] must be an integer"),
        (lambda: ndsift.unravel_index(1, (3,), "K"), ValueError, "'K'"),
        (lambda: ndsift.unravel_index([0], ()), ValueError, "single index"),
        (lambda: ndsift.ravel_multi_index((1,), (3, 3)), ValueError, "1 coordinates"),
        (lambda: ndsift.ravel_multi_index(1, (3,)), ValueError, "sequence"),
        (lambda: ndsift.ravel_multi_index((1,), (3,), "skip"), ValueError, "'skip'"),
        (lambda: ndsift.ravel_multi_index((1,), (3,), ["wrap"] * 2), ValueError, "2 entries"),
        (lambda: ndsift.ravel_multi_index(([0] * 2, [0] * 3), (3, 3)), ValueError, "broadcast"),
    ],
)
def test_bad_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize(
    "shape", [(2**32 - 1, 2**31), (2**31, 2**32 - 1), (2**32, 5), (5, 2**32), (2**16, 2**16, 3)]
)
def test_ravel_around_factors_of_32_bits(every_runtime, rng, shape):
    coords = [extent - 1 - rng.integers(3, size=500) for extent in shape]
    assert_same(ndsift.ravel_multi_index(coords, shape), np.ravel_multi_index(coords, shape))
    coords[1][333] += 2**32  # its low half is still in range
    for mode in "wrap", "clip":
        expected = np.ravel_multi_index(coords, shape, mode)
        assert_same(ndsift.ravel_multi_index(coords, shape, mode), expected)
    with pytest.raises(ValueError, match="333"):
        ndsift.ravel_multi_index(coords, shape)
