import itertools

import numpy as np
import pytest

import ndsift
from support.arrays import (
    OWNING,
    WIDTHS,
    any_layout,
    assert_same,
    blank_like,
    random_items,
    random_shape,
)

T, F = True, False


def stretchable(rng, shape):
    """A shape that broadcasts to `shape`."""
    if rng.random() < 0.5:
        return shape
    return tuple(n if rng.random() < 0.5 else 1 for n in shape)[rng.integers(len(shape) + 1) :]


@pytest.mark.parametrize("dtype", WIDTHS + OWNING, ids=str)
def test_any_broadcast_and_layout(every_runtime, rng, dtype):
    for _ in range(25):
        shape = random_shape(rng, rng.integers(1, 5), rng.choice([10, 9000]))
        kind = rng.choice(["?", "?", "i1", ">f4", "c16"])
        c = np.asarray(rng.random(stretchable(rng, shape)) < 0.5).astype(kind)
        x, y = (random_items(rng, stretchable(rng, shape), dtype) for _ in "xy")
        expected = np.where(c, x, y)
        operands = [any_layout(rng, each) for each in (c, x, y)]
        assert_same(ndsift.where(*operands), expected)
        out = blank_like(rng, expected)
        assert ndsift.where(*operands, out=out) is out
        assert_same(out, expected)


OPERANDS = [
    *(np.array([1, 0, 1], dtype) for dtype in ["?", "i1", "u1", ">i4", "u8", "i8", "f2", "f4"]),
    *(np.array([1, 0, 1], dtype) for dtype in ["c8", "m8[s]", "m8[ms]", "M8[D]", "U2", "S1", "O"]),
    *[True, 3, 2.5, 1j, np.float64(2), np.int16(4), "text", None, [1.5, 2, 3]],
]


def test_promotion_is_numpys():
    results = 0
    for x, y in itertools.product(OPERANDS, repeat=2):
        try:
            expected = np.where([T, F, T], x, y)
        except TypeError:
            with pytest.raises(TypeError):
                ndsift.where([T, F, T], x, y)
        else:
            assert_same(ndsift.where([T, F, T], x, y), expected)
            results += 1
    assert results > len(OPERANDS) ** 2 / 2


@pytest.mark.parametrize("dtypes", [("i4", "f4"), ("f4", ">f4"), ("u1", "i8"), ("f4", "f4")])
def test_large_input(every_runtime, rng, dtypes):
    c = rng.random((600, 500)) < 0.5
    x, y = (any_layout(rng, rng.integers(99, size=c.shape).astype(dtype)) for dtype in dtypes)
    assert_same(ndsift.where(c, x, y), np.where(c, x, y))
    assert_same(ndsift.where_rows(c[:, 0], x, y), np.where(c[:, :1], x, y))


def test_the_result_is_laid_out_as_the_operands():
    x = np.ones((30, 40), order="F")
    assert ndsift.where(x, x, 0).flags.f_contiguous
    assert ndsift.where(x, x.copy("C"), 0).flags.c_contiguous


def test_a_python_integer_must_fit():
    with pytest.raises(OverflowError, match=r"y = 300 .* int8"):
        ndsift.where([T, F], np.array([1, 2], np.int8), 300)
    with pytest.raises(OverflowError, match="x = -1"):
        ndsift.where([T, F], -1, np.array([1, 2], np.uint64))
    with pytest.raises(OverflowError):
        ndsift.where([T, F], 2**63, 0)


@pytest.mark.parametrize("dtype", ["i8", "S3", "S100"])
def test_out_may_be_an_input(every_runtime, rng, dtype):
    c, x, y = rng.random(9000) < 0.5, *random_items(rng, (2, 9000), dtype)
    for out in (x, y, x[::-1]):
        expected = np.where(c, x, y)
        assert_same(ndsift.where(c, x, y, out=out), expected)


def test_empty_operands_and_true_bytes():
    assert ndsift.where(np.zeros((0, 1), bool), np.ones(3), 0).shape == (0, 3)
    assert ndsift.where_rows([T, F], np.ones((2, 0)), np.ones((2, 0))).shape == (2, 0)
    flags = np.tile(np.array([0, 2, 255, 0, 128], "u1"), 40)
    assert_same(ndsift.where(flags.view(bool), 1.0, 0.0), (flags != 0).astype(float))


def test_a_condition_alone():
    assert_same(ndsift.where([[T, F], [F, T]]), (np.array([0, 1]), np.array([0, 1])))
    for arguments in ({"x": 1}, {"y": None}):
        with pytest.raises(ValueError, match="both x and y"):
            ndsift.where([T], **arguments)
    with pytest.raises(ValueError, match="out needs"):
        ndsift.where([T], out=np.zeros(1))


def test_rows_follow_the_first_axis():
    assert ndsift.where_rows([T, F], [[1, 2], [3, 4]], [8, 9]).tolist() == [[1, 2], [8, 9]]
    assert ndsift.where_rows([T, F], 1, 2).tolist() == [1, 2]
    with pytest.raises(ValueError, match="1 flags, but x and y have 2 rows"):
        ndsift.where_rows([T], [1, 2], [3, 4])
    with pytest.raises(ValueError, match="one dimension"):
        ndsift.where_rows([[T]], [1], [3])


def test_shapes_must_broadcast():
    with pytest.raises(ValueError, match=r"\(2,\), \(3,\), \(\)"):
        ndsift.where([T, F], [1, 2, 3], 0)


@pytest.mark.parametrize("dtype", ["u1", "f4", "f8", "S12", "c16"])
def test_long_runs_under_one_flag(every_runtime, rng, dtype):
    flags = np.repeat(rng.random(12) < 0.5, rng.integers(1, 20_000, 12))
    x, y = (random_items(rng, (len(flags), 2), dtype) for _ in range(2))
    for a, b in (
        (x[:, 0], y[:, 1]),
        (x[:, 0].copy(), y[0, 0, ...]),
        (x[:, 0].copy(), y[:, 0].copy()),
    ):
        expected = np.where(flags, a, b)
        assert_same(ndsift.where(flags, a, b), expected)
        assert_same(ndsift.where(flags, a, b, out=a), expected)
    assert_same(ndsift.where_rows([0, 1], x.T, y.T), np.array([y[:, 0], x[:, 1]]))
