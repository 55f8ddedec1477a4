import mmap
import sys
import tracemalloc

import numpy as np
import pytest

import ndsift
from ndsift import _core
from support.arrays import OWNING, WIDTHS, any_layout, assert_same, random_items, random_shape
from support.process import linux_only, run_python
from support.runtime import in_another_thread, runtime


def assert_puts(a, mask, values, axis=0, given_mask=None):
    """Also checks every other byte of the memory that `a` is a view of."""
    expected = a.copy()
    expected[*[slice(None)] * (axis % a.ndim), mask] = values
    before, base = a.copy(), np.asarray(a if a.base is None else a.base)
    base_before = base.copy()
    assert ndsift.put_masked(a, mask if given_mask is None else given_mask, values, axis) is None
    assert_same(a, expected)
    a[...] = before
    assert_same(base, base_before)


@pytest.mark.parametrize("dtype", WIDTHS + OWNING, ids=str)
def test_any_axis_layout_and_broadcast(every_runtime, rng, dtype):
    for _ in range(12):
        ndim = rng.integers(1, 5)
        a = random_items(rng, random_shape(rng, ndim, rng.choice([10, 3000])), dtype)
        axis = rng.integers(ndim)
        count = rng.integers(1, ndim - axis + 1)
        mask = rng.random(a.shape[axis : axis + count]) < rng.choice([0, 0.03, 0.5, 0.97, 1])
        shape = (*a.shape[:axis], mask.sum(), *a.shape[axis + count :])
        shape = tuple(1 if rng.random() < 0.25 else n for n in shape)
        values = random_items(rng, shape[rng.choice([0, 0, rng.integers(len(shape) + 1)]) :], dtype)
        given = rng.choice([ndsift.Mask, lambda m: any_layout(rng, m)])(mask)
        axis -= ndim * rng.integers(2)
        assert_puts(any_layout(rng, a), mask, any_layout(rng, values), axis, given)


@pytest.mark.parametrize("dtype", ["u1", "f2", "S3", "f4", "f8", "c16", "S32"])
@pytest.mark.parametrize("share", [0.002, 0.15, 0.5, 0.999])
def test_long_lanes(every_runtime, rng, dtype, share):
    a = random_items(rng, (2, 20_011), dtype)
    mask = rng.random(a.shape[1]) < share
    mask[8000:8300], mask[9000:17_000] = True, rng.random() < 0.2
    values = random_items(rng, (2, mask.sum()), dtype)
    for each in (values, values[0], values[:, :1], values[:, ::-1]):
        assert_puts(a.copy(), mask, each, 1)


@pytest.mark.parametrize("threads", [1, 2, 7, 64])
def test_it_inverts_boolean_mask_on_any_team(rng, threads):
    with runtime(_core.simd_name(), threads, 2000):
        for shape, axis in [((100_003,), 0), ((9001, 9), 0), ((40, 3000), 1), ((5, 30_000), 0)]:
            for share in (0.02, 0.6):
                a, mask = rng.random(shape, np.float32), rng.random(shape[axis]) < share
                assert_puts(a, mask, -ndsift.boolean_mask(a, mask, axis), axis)
                assert_puts(a, mask, np.float32(7), axis)


def test_python_values():
    a = np.zeros((3, 2), np.int8)
    ndsift.put_masked(a, [True, False, True], 5)
    ndsift.put_masked(a, [False, True], [[1], [2], [3]], axis=1)
    assert a.tolist() == [[5, 1], [0, 2], [5, 3]]
    records, things = np.zeros(2, "i4,f4"), np.zeros(2, object)
    ndsift.put_masked(records, [False, True], (3, 4.5))
    ndsift.put_masked(things, [False, True], "word")
    assert (records.tolist(), things.tolist()) == ([(0, 0), (3, 4.5)], [0, "word"])


@pytest.mark.parametrize("dtype", [np.int32, object])
def test_values_and_the_mask_may_overlap_the_array(every_runtime, rng, dtype):
    a, mask = np.arange(30_000).astype(dtype), rng.random(30_000) < 0.5
    for values in (lambda: a[: mask.sum()], lambda: a[::-1][: mask.sum()], lambda: a[-1:]):
        expected = a.copy()
        expected[mask] = values().copy()
        ndsift.put_masked(a, mask, values())
        assert_same(a, expected)
    expected = mask & ~mask[::-1]
    ndsift.put_masked(mask, mask[::-1], False)
    assert_same(mask, expected)


def test_a_view_of_some_fields_leaves_the_others(rng):
    table = random_items(rng, (500,), "i2,i8,S3")
    expected, mask = table.copy(), rng.random(500) < 0.5
    expected[["f0", "f2"]][mask] = (1, b"abc")
    ndsift.put_masked(table[["f0", "f2"]], mask, (1, b"abc"))
    assert_same(table, expected)
    view = table[["f0", "f2"]]
    ndsift.put_masked(view, mask, np.zeros(mask.sum(), view.dtype))
    assert_same(table["f1"], expected["f1"])
    assert not table["f0"][mask].any()


@pytest.mark.parametrize(
    ("mask", "values", "axis", "error", "message"),
    [
        ([True, False, True], np.ones((3, 2), "i1"), 0, ValueError, r"\(3, 2\).*\(2, 2\)"),
        ([True, False, False], np.ones((2, 2), "i1"), 0, ValueError, r"\(2, 2\).*\(1, 2\)"),
        ([True, False, True], np.ones((1, 2, 2), "i1"), 0, ValueError, "do not broadcast"),
        ([True, False], 1, 0, ValueError, "mask has shape"),
        (True, 1, 0, ValueError, "at least one dimension"),
        ([1, 0, 1], 1, 0, TypeError, "mask"),
        ([True, False, True], 1, 2, np.exceptions.AxisError, "axis"),
        ([True, False, True], [[1, 2], [3, 300]], 0, OverflowError, "300"),
        ([True, False, True], 300, 0, OverflowError, "300"),
        ([True, False, True], 2.5, 0, ValueError, "2.5"),
    ],
)
def test_a_refused_call_writes_nothing(mask, values, axis, error, message):
    a = np.zeros((3, 2), np.int8)
    with pytest.raises(error, match=message):
        ndsift.put_masked(a, np.array(mask), values, axis)
    assert not a.any()


def test_targets_that_cannot_be_written():
    with pytest.raises(ValueError, match="read-only"):
        ndsift.put_masked(np.frombuffer(bytes(2), "u1"), np.ones(2, bool), np.ones(2, "u1"))
    with pytest.raises(ValueError, match="overlaps itself"):
        ndsift.put_masked(np.lib.stride_tricks.as_strided(np.zeros(1), (2,), (0,)), [True] * 2, 1)
    with pytest.raises(TypeError, match="writable"):
        ndsift.put_masked([1, 2], [True, False], 0)


def test_reference_counts():
    old, new = object(), object()
    a = np.full(100, old)
    before = sys.getrefcount(old), sys.getrefcount(new)
    ndsift.put_masked(a, np.arange(100) < 30, new)
    assert (sys.getrefcount(old), sys.getrefcount(new)) == (before[0] - 30, before[1] + 30)


def test_values_are_not_copied(rng):
    a, mask = np.zeros((2**16, 8), np.float32), rng.random(2**16) < 0.5
    values = np.ones((mask.sum(), 8), np.float32)
    tracemalloc.start()
    ndsift.put_masked(a, mask, values)
    ndsift.put_masked(a, mask, 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes / 16


@linux_only
def test_other_items_are_not_even_rewritten():
    """The items around the selected ones are in read-only pages, where a store would crash."""
    run_python(f"""
        import ctypes, mmap
        import numpy as np, ndsift
        page = {mmap.PAGESIZE}
        memory = np.frombuffer(mmap.mmap(-1, 3 * page), np.uint8)
        for start in (0, 2 * page):
            address = ctypes.c_void_p(memory.ctypes.data + start)
            assert ctypes.CDLL(None).mprotect(address, ctypes.c_size_t(page), mmap.PROT_READ) == 0
        for tier in ndsift._core.simd_available():
            ndsift._core.use_simd(tier)
            for dtype in ("u1", "u2", "u4", "u8"):
                a = memory[24:].view(dtype)
                first, end = (page - 24) // a.itemsize, (2 * page - 24) // a.itemsize
                mask = np.zeros(len(a), bool)
                mask[first:end] = True
                for values in (7, np.full(end - first, 9, dtype)):
                    ndsift.put_masked(a, mask, values)
                    assert (a[mask] == values).all()
    """)


def test_a_mask_that_another_thread_rewrites(rng):
    padded, mask = np.zeros(3 * 50_000, np.int32), rng.random(50_000) < 0.5
    a = padded[50_000:100_000]
    with in_another_thread(lambda: np.logical_not(mask, out=mask)):
        for _ in range(20):
            ndsift.put_masked(a, mask, 1)
    assert padded.sum() == a.sum() > 0
