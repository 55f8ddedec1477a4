"""Reductions of rows, and `group_indices`."""

import math
import platform
import runpy
import time
from pathlib import Path

import numpy as np
import pytest

import ndsift
from ndsift import Ragged, asragged
from support.arrays import any_layout
from support.nested import random_levels, stored_any_way
from support.process import run_python
from support.runtime import in_another_thread

R = asragged([[3, 1, 4], [], [1, 5]])
NUMBERS = ["?", "i1", "u1", ">i2", "u2", "i4", ">u4", "i8", "u8", "f2", "f4", ">f4", "f8", ">f8"]


def row_by_row(function, lengths, values, **options):
    rows = np.split(values, np.cumsum(lengths))[:-1]
    like = function(np.zeros((1, *values.shape[1:]), values.dtype), 0, keepdims=True, **options)
    return np.concatenate([like, *(function(x, 0, keepdims=True, **options) for x in rows)])[1:]


@pytest.mark.filterwarnings("ignore:Mean of empty", "ignore:invalid value", "ignore:divide by zero")
def test_reductions_agree_with_numpy(every_runtime, rng):
    for dtype in [*NUMBERS, "c8", ">c16", "g", "m8[s]"]:
        depth, inner = int(rng.integers(1, 3)), [(), (), (3,), (2, 11)][rng.integers(4)]
        levels = random_levels(rng, depth, 24 // depth**2, rng.choice([5, 15, 45]) // depth)
        # Small integers, so that every order of adding gives the same sum.
        values = rng.integers(0 if "u" in dtype else -9, 9, (levels[-1].sum(), *inner)).astype(
            dtype
        )
        if values.dtype.kind == "c":
            values.imag = values.real[::-1]
        if values.dtype.kind in "fm" and values.size:
            values.flat[rng.integers(values.size)] = "nan" if values.dtype.kind == "f" else "NaT"
        r, two = stored_any_way(rng, levels, values), np.array(2).astype(dtype)[()]
        for name in "sum", "mean", "min", "max", "any", "all":
            options = {"initial": two} if name in ("min", "max") else {}
            expected = row_by_row(getattr(np, name), levels[-1], values, **options)
            result = getattr(r, name)(depth, **options)
            if depth == 2:
                assert result.lengths.tolist() == levels[0].tolist()
                result = result.flat_values
            overall = getattr(np, name)(values, **options)
            for ours, theirs in (result, expected), (getattr(r, name)(**options), overall):
                assert (type(ours), ours.dtype, ours.shape) == (
                    type(theirs),
                    theirs.dtype,
                    theirs.shape,
                )
                if name == "mean" and values.dtype.kind in "fc":
                    np.testing.assert_allclose(ours, theirs, 2 * float(np.finfo(ours.dtype).eps))
                else:
                    np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("dtype", ["i4", "u4", "f4", "i8", "u8", "f8", "M8[s]"])
def test_extremes_of_any_bits_in_rows_of_any_length(every_runtime, rng, dtype):
    for longest in 4, 16, 60, 900:
        lengths = rng.integers(1, longest, 1800 // (longest + 20))
        patterns = rng.choice(
            np.array([0, 0, 0x80, 0x7F, 0xFF], "u1"), (40, np.dtype(dtype).itemsize)
        )
        values = rng.choice(patterns.view(dtype)[rng.random(40) < 0.2, 0], lengths.sum())
        r = Ragged.from_lengths(values, lengths)
        for name in "min", "max", "argmin", "argmax":
            with np.errstate(invalid="ignore"):
                expected = row_by_row(getattr(np, name), lengths, values)
                np.testing.assert_array_equal(getattr(np, name)(r, 1), expected)


def defined_sum(items):
    """The order that docs/ragged.md gives, for a row of float64."""
    if len(items) > 512:
        half = 1 << (len(items) - 1).bit_length() - 1
        return defined_sum(items[:half]) + defined_sum(items[half:])
    if items.ndim > 1:
        return np.cumsum(np.r_[np.zeros((1, *items.shape[1:])), items], 0)[-1]
    slots = defined_sum(np.r_[items, np.zeros(-len(items) % 8)].reshape(-1, 8))
    return ((slots[0] + slots[4]) + (slots[2] + slots[6])) + (
        (slots[1] + slots[5]) + (slots[3] + slots[7])
    )


@pytest.mark.parametrize("inner", [(), (3,), (300,), (2, 300)])
def test_float_sums_have_the_documented_order(every_runtime, rng, inner):
    long_ones = [1100] if math.prod(inner) > 3 else [512, 513, 1025, 2500, 40_000]
    lengths = rng.permutation([*rng.integers(40, size=10 if inner else 100), *long_ones])
    shape = (lengths.sum(), *inner)
    for dtype in "f4", "f8":
        values = np.ldexp(rng.random(shape) - 0.5, rng.integers(-40, 40, shape)).astype(dtype)
        expected = [defined_sum(x) for x in np.split(values.astype("f8"), np.cumsum(lengths))[:-1]]
        for stored in values, any_layout(rng, values):
            sums = Ragged.from_lengths(stored, lengths).sum(1, dtype="f8")
            assert sums.tobytes() == np.array(expected).tobytes()
        assert (
            Ragged.from_lengths(values, lengths).sum(1).tobytes()
            == np.array(expected, dtype).tobytes()
        )


def test_a_huge_float32_row_stays_accurate():
    r = Ragged(np.broadcast_to(np.float32(0.1), 10**8 + 2), [0, 1, 10**8 + 1, 10**8 + 2])
    assert r.sum(1).tolist() == np.float32([0.1, 1e7, 0.1]).tolist()


def test_special_values(every_runtime):
    halves = np.arange(2**16, dtype="u2").view("f2")
    sums = Ragged(halves, np.arange(2**16 + 1)).sum(1)
    with np.errstate(invalid="ignore"):
        assert np.array_equal(sums, halves, equal_nan=True)
    odd = asragged([[np.inf, -np.inf], [-np.nan, np.nan], [-0.0], []])
    assert odd.sum(1).tobytes() == np.array([np.nan, np.nan, 0, 0]).tobytes()
    assert asragged([[2**63 - 1, 1]]).sum(1).tolist() == [-(2**63)]
    assert asragged([[2**63 - 1] * 2]).mean(1).tolist() == [2.0**63]
    assert Ragged(np.array([2, 255, 0, 0], "u1").view(bool), [0, 4]).mean(1).tolist() == [0.5]


def test_sums_of_halves_round_to_nearest_even(every_runtime, rng):
    halves = rng.integers(2**16, size=(20_000, 2), dtype="u2").view("f2")
    r = asragged(halves := halves[np.isfinite(halves).all(1)])
    with np.errstate(over="ignore"):
        for name in "sum", "mean":
            expected = getattr(halves.astype("f8"), name)(1).astype("f2")
            assert getattr(r, name)(1).tobytes() == expected.tobytes()


@pytest.mark.skipif(
    platform.libc_ver()[0] != "glibc" or platform.machine() != "x86_64",
    reason="names x86 glibc's modes",
)
def test_traps_and_rounding_modes_change_nothing():
    run_python("""
        import ctypes, numpy as np, ndsift
        libm = ctypes.CDLL("libm.so.6")
        values = np.random.default_rng(0).random(10**6, "f4")
        values[:5] = np.inf, -np.inf, np.nan, 3e38, 3e38
        r = ndsift.Ragged(values, [0, 0, 2, 3, *range(5, 10**5, 9), 10**6])
        def results():
            return [x.tobytes() for x in (r.sum(1), r.mean(1), r.max(1, initial=0))]
        expected = results()
        upward, invalid_zero_overflow = 0x800, 0x0D
        libm.fesetround(upward)
        libm.feclearexcept(0x3F), libm.feenableexcept(invalid_zero_overflow)
        assert results() == expected
        assert (libm.fegetround(), libm.fedisableexcept(0x3F)) == (upward, invalid_zero_overflow)
    """)


def test_flush_to_zero_changes_nothing():
    torch = pytest.importorskip("torch")
    tiny = np.array([1, 2, 4], "u4").view("f4")
    r, initial = Ragged(tiny, [0, 1, 3]), np.array(3, "u4").view("f4")
    assert torch.set_flush_denormal(True)
    try:
        results = r.sum(1), r.mean(1), r.max(1, initial=initial)
        still_flushed = (tiny + tiny).view("u4")
    finally:
        torch.set_flush_denormal(False)
    assert [each.view("u4").tolist() for each in results] == [[1, 6], [1, 3], [3, 4]]
    assert not still_flushed.any()


def test_other_dtypes_and_options():
    exact = asragged([[10**30, 1], [], [2]])
    assert exact.sum(1).tolist() == [10**30 + 1, 0, 2]
    assert exact.max(1, initial=3).tolist() == [10**30, 3, 3]
    assert asragged([["b", "a"], ["c"]]).astype("T").min(1).tolist() == ["a", "c"]
    assert (R - R.max(1, initial=0, keepdims=True)).to_list() == [[-1, -3, 0], [], [-4, 0]]
    assert R.sum(keepdims=True).tolist() == [[14]]
    assert R.sum(-1, dtype="i1").dtype == np.int8
    assert R[:0].max(1).shape == (0,)


def test_empty_is_the_result_of_empty_rows_only():
    assert R.max(1, empty=9).tolist() == [4, 9, 5]
    assert R.min(1, empty=0, initial=0.0).tolist() == [0, 0, 0]
    assert R.max(1, empty=-1, initial=4).tolist() == [4, -1, 5]
    assert R.sum(1, empty=-1).tolist() == [8, -1, 6]
    assert R.mean(1, empty=0.5, keepdims=True).tolist() == [[8 / 3], [0.5], [3]]
    assert R[1:2].max(empty=7) == 7
    assert R.astype(object).min(1, empty=None).tolist() == [1, None, 1]
    assert R.astype("U1").min(1, empty="none").tolist() == ["1", "none", "1"]


@pytest.mark.parametrize("dtype", ["m8[ns]", ">m8[ns]", "M8[us]"])
@pytest.mark.parametrize("inner", [(), (3,)])
def test_the_mean_of_times_is_exact(every_runtime, rng, dtype, inner):
    lengths = [400, 0, 1, 3000, 2, 5]
    ticks = rng.integers(-(2**62), 2**63 - 1, (sum(lengths), *inner)) * rng.choice([-1, 1])
    ticks[:400] = 365 * 86400 * 10**9
    ticks[-2] = -(2**63)
    r = Ragged.from_lengths(any_layout(rng, ticks.astype(dtype)), lengths)
    totals = row_by_row(np.sum, lengths, ticks.astype(object))
    counts = np.maximum(lengths, 1).reshape(-1, *(1,) * len(inner))
    expected = (abs(totals) // counts * np.where(totals < 0, -1, 1)).astype(np.int64)
    expected[[1, -1]] = -(2**63)
    means = r.mean(1)
    assert means.dtype == np.dtype(dtype).newbyteorder("=")
    np.testing.assert_array_equal(means.view(np.int64), expected)


def test_a_sum_of_durations_fits_or_is_an_error():
    most = 2**63 - 1
    fits = Ragged(np.array([most, most, -most, -most, 0], "m8[ns]"), [0, 3, 5])
    assert fits.sum(1).view(np.int64).tolist() == [most, -most]
    for ticks in [most, 1], [-most, -1], [365 * 86400 * 10**9] * 400:
        with pytest.raises(OverflowError, match="coarser unit"):
            Ragged(np.array(ticks, "m8[ns]"), [0, len(ticks)]).sum(1)


def test_bfloat16():
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    r = Ragged(np.ones(1025, bfloat16), [0, 1024, 1025])
    assert (r.sum(1).dtype, r.sum(1).tolist(), r.mean(1).tolist()) == (bfloat16, [1024, 1], [1, 1])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: R.min(1), ValueError, "row 1 is empty.*pass empty="),
        (lambda: R.astype(object).max(1), ValueError, "row 1 is empty.*pass empty="),
        (lambda: Ragged(R, [0, 0, 3]).min(2), ValueError, r"row \[1, 1\] is empty"),
        (lambda: R[1:2].max(), ValueError, "empty"),
        (lambda: R.max(1, initial=0.5), ValueError, "initial = 0.5"),
        (lambda: R.sum(0), ValueError, "innermost ragged axis, 1"),
        (lambda: R.sum(2), np.exceptions.AxisError, "axis 2"),
        (lambda: R.astype("M8[s]").sum(1), TypeError, "sum of dates"),
        (lambda: R.max(1, empty=0.5), ValueError, "empty = 0.5"),
        (lambda: ndsift.group_indices([0, -1]), ValueError, r"keys\[1\] = -1 is negative"),
        (lambda: ndsift.group_indices([-2]), ValueError, r"keys\[0\] = -2 is negative"),
        (lambda: ndsift.group_indices([[0, 3]], 3), ValueError, r"keys\[0, 1\] = 3 is not below"),
        (lambda: ndsift.group_indices(np.array([2**63], "u8"), 3), ValueError, "not below"),
        (lambda: ndsift.group_indices([1, 2**70]), ValueError, "unique"),
        (lambda: ndsift.group_indices([], -1), ValueError, "ngroups = -1"),
        (lambda: ndsift.group_indices([0.5]), TypeError, "integers"),
        (lambda: ndsift.group_indices(R), TypeError, "flat_values"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize("groups", [1, 7, 23, 2048, 2049, 70_000, 3_000_000])
def test_group_indices(every_runtime, rng, groups):
    even, skewed = rng.integers(groups, size=40_000), groups ** rng.random((200, 190)) - 1
    for keys in even, even[:300], skewed.astype("i8"):
        stored = any_layout(rng, keys.astype(rng.choice([np.min_scalar_type(groups), "i4", ">i8"])))
        given = None if rng.random() < 0.5 else groups + 1
        result = ndsift.group_indices(stored, given)
        assert np.array_equal(result.values, np.argsort(keys, None, kind="stable"))
        assert np.array_equal(result.lengths, np.bincount(keys.ravel(), minlength=given or 0))


def test_group_indices_reports_the_first_bad_key(every_runtime):
    keys = np.arange(100_000) % 5000
    keys[[70_001, 99_000]] = -4, 5000
    with pytest.raises(ValueError, match=r"keys\[70001\] = -4"):
        ndsift.group_indices(keys, 5000)


def test_group_indices_of_few_keys():
    assert ndsift.group_indices([]).to_list() == []
    assert ndsift.group_indices([], 2).to_list() == [[], []]
    assert ndsift.group_indices(1).to_list() == [[], [0]]


@pytest.mark.parametrize("count", [6, 5000])
def test_keys_rewritten_during_a_call(count):
    keys, finished = np.arange(100_000) % count, 0

    def rewrite():
        keys[::7] = count - 1 - keys[::7]
        time.sleep(1e-3)

    with in_another_thread(rewrite) as stop:
        for call in range(40):
            if call == 35:  # so that some succeed, however slow the machine
                stop()
            try:
                groups = ndsift.group_indices(keys, count)
            except ValueError:
                continue
            finished += 1
            assert groups.lengths.min() >= 0
            assert np.bincount(groups.flat_values).tolist() == [1] * len(keys)
    assert finished


def test_the_example_splits_each_class():
    pytest.importorskip("sklearn")
    made = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "groups.py"))
    labels, ink = made["labels"], made["images"].sum(axis=1)
    for digit in range(10):
        train, test = made["train"][digit], made["test"][digit]
        assert sorted([*train, *test]) == np.flatnonzero(labels == digit).tolist()
        assert len(test) == math.ceil((len(train) + len(test)) / 5)
        assert made["heaviest"][digit] == np.argmax(ink * (labels == digit))
    assert np.mean(made["guesses"] == labels[made["held_out"]]) > 0.85
