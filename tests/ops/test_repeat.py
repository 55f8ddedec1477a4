import time

import numpy as np
import pytest

import ndsift
from ndsift import _core
from support.arrays import any_layout
from support.runtime import in_another_thread, once_accepted, runtime

DTYPES = ["u1", ">i2", "f4", "M8[s]", "c16", "S3", "U5", "U11", "U150", "i1,f8", "O", "T"]


def drawn_counts(rng, n):
    """Small, sparse, long and heavy-tailed counts, and tiny ones with one huge among them."""
    kind = rng.integers(6)
    counts = rng.integers([2, 9, 40, 3, 2, 1][kind], size=n)
    if kind == 3:
        counts = np.minimum(rng.pareto(1.2, n), 3000).astype(int)
    elif kind == 4:
        counts *= rng.random(n) < 0.01
    if kind > 3 and n:
        counts[rng.integers(n)] = rng.choice([255, 256, 5000])
    dtype = rng.choice(["i8", "i8", ">i4", "u2", "u8"])
    return any_layout(rng, counts.astype(dtype))


@pytest.mark.parametrize("dtype", DTYPES)
def test_agrees_with_numpy(every_runtime, rng, dtype):
    shapes = [(), (0,), (1,), (2500,), (1024,), (3, 1100), (700, 3), (9, 5, 2), (4, 0, 2), (2, 600)]
    for shape in shapes * (1 if dtype in "OT" else 2):
        a = any_layout(rng, np.asarray(rng.integers(99, size=shape)).astype(dtype))
        axis = None if not shape or rng.random() < 0.3 else int(rng.integers(-a.ndim, a.ndim))
        counts = drawn_counts(rng, a.size if axis is None else a.shape[axis])
        if a.size > len(counts) > 0:  # keep the result small
            counts = np.minimum(counts, 300)
        for repeats in counts, int(rng.choice([0, 1, 2, 7, 33])):
            result = ndsift.repeat(a, repeats, axis)
            expected = np.repeat(a, np.asarray(repeats, int), axis)
            assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
            assert np.array_equal(result, expected)


@pytest.mark.parametrize("threads", [1, 2, 7, 64])
def test_any_team_gives_one_result(rng, threads):
    a, counts = rng.random(9000, np.float32), rng.integers(9, size=9000)
    counts[2000:5000] = 0
    with runtime(_core.simd_name(), threads, 500):
        for huge in 8, 200_000:
            counts[7777] = huge
            assert np.array_equal(ndsift.repeat(a, counts), np.repeat(a, counts))
        assert np.array_equal(ndsift.repeat(a[:3], 70_000), np.repeat(a[:3], 70_000))
        table = a.reshape(-1, 3)
        assert np.array_equal(ndsift.repeat(table, [1, 0, 4], 1), np.repeat(table, [1, 0, 4], 1))


def test_arguments_as_numpy_takes_them():
    assert ndsift.repeat(5, 2, axis=-1).tolist() == [5, 5]
    assert ndsift.repeat(range(3), [True, False, True]).tolist() == [0, 2]
    assert ndsift.repeat(a=[1, 2], repeats=[2], axis=0).tolist() == [1, 1, 2, 2]
    assert ndsift.repeat([1, 2], True).tolist() == [1, 2]
    assert ndsift.repeat([], []).shape == (0,)
    assert ndsift.repeat(np.empty((0, 2)), 2**40, axis=1).shape == (0, 2**41)
    a = np.arange(3)
    assert not np.shares_memory(ndsift.repeat(a, 1), a)


@pytest.mark.parametrize(
    ("repeats", "error", "message"),
    [
        (-1, ValueError, "repeats = -1 is negative"),
        ([1, 1, -2, -3], ValueError, r"repeats\[2\] = -2 is negative"),
        ([2**62, 1, 2**62, 0], ValueError, r"repeats\[2\] = \d+ .* overflow"),
        (np.array([0, 2**63, 0, 0], "u8"), ValueError, r"repeats\[1\] = 9223372036854775808"),
        ([1, 2**70, 0, 0], ValueError, rf"repeats\[1\] = {2**70}"),
        (2**61, ValueError, "overflow"),
        (2**55, MemoryError, None),
        ([1, 2], ValueError, r"shape \(2,\).* each of 4"),
        ([[1, 1, 1, 1]], ValueError, "shape"),
        (1.5, TypeError, "integers"),
    ],
)
def test_bad_counts(repeats, error, message):
    with pytest.raises(error, match=message):
        ndsift.repeat(np.arange(4), repeats)


def test_the_first_bad_count_is_reported(every_runtime):
    counts = np.full(9000, 2**51)
    with pytest.raises(ValueError, match=r"repeats\[4095\]"):
        ndsift.repeat(np.empty(9000), counts)
    counts[[3000, 8000]] = -1
    with pytest.raises(ValueError, match=r"repeats\[3000\] = -1"):
        ndsift.repeat(np.empty(9000), counts)


def test_a_gradient_is_refused_with_the_function_to_use():
    torch = pytest.importorskip("torch")
    with pytest.raises(TypeError, match="repeat_interleave"):
        ndsift.repeat(torch.ones(2, requires_grad=True), 2)
    halves = torch.arange(2, dtype=torch.bfloat16)
    assert torch.equal(ndsift.repeat(halves, torch.tensor([1, 2])), halves[[0, 1, 1]])


@pytest.mark.parametrize("dtype", ["i4", "O"])
def test_counts_rewritten_during_a_call(dtype):
    a, counts = np.arange(20_000).astype(dtype), np.ones(20_000, int)

    def rewrite():
        for value in 0, 300, 2, -1, 1:
            counts[::500].fill(value)
            time.sleep(1e-5)

    with in_another_thread(rewrite):
        for _ in range(60):
            result = once_accepted(ndsift.repeat, a, counts).astype(int)
            assert result[-1] == 19_999
            assert set(np.diff(result)) <= {0, 1, 2}
