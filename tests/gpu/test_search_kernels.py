"""Counts, extremes and top_k on a device, at sizes that reach each path of their kernels."""

import numpy as np
import pytest

import ndsift
from support.agreement import agree, device_layouts, on_drawn_cases
from support.arrays import assert_same, random_items

DTYPES = ["?", "i1", "u2", "f2", "i4", "f4", "u8", "f8", "c8", "c16"]


def numbers(rng, shape, dtype, kind="bits"):
    """Arbitrary bits, NaN among them; or a few values with many ties; or rising ones."""
    if kind == "bits" and dtype != "?":
        return random_items(rng, shape, dtype)
    if kind == "rising":
        return np.sort(numbers(rng, shape, dtype), None).reshape(shape)
    few = [0, 1, 2] if dtype[0] in "?iu" else [0.0, -0.0, 1, -np.inf, np.nan]
    few += [1 + 1j, 1 - 1j, complex(0, np.nan)] if dtype[0] == "c" else []
    return rng.choice(np.array(few, dtype), shape)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    ("shape", "axes"),
    [
        ((70_001,), 0),
        ((300, 3), 1),
        ((9, 1001), 1),
        ((9001, 3), 0),
        ((150, 70), 0),
        ((30, 4, 90), (0, 2)),
    ],
)
def test_reductions_along_and_across(cupy, rng, dtype, shape, axes):
    for i, a in enumerate(device_layouts(numbers(rng, shape, dtype, rng.choice(["bits", "ties"])))):
        assert agree(cupy, ndsift.count_nonzero, a, axes) is None
        search = ndsift.argmax if i % 2 else ndsift.argmin
        assert agree(cupy, search, a, axes, skipnan=i % 3 != 1, empty=-1) is None


@pytest.mark.parametrize("dtype", ["u1", "i4", "i8"])
def test_the_worst_value_is_found_if_there_is_no_other(cupy, dtype):
    assert agree(cupy, ndsift.argmin, np.full((3, 5000), np.iinfo(dtype).max, dtype), 1) is None


def test_the_best_item_is_found_wherever_it_lies(cupy):
    """Each lane starts at another offset from a multiple of 16 bytes."""
    a = np.eye(67, dtype="i1")
    assert agree(cupy, ndsift.argmax, a, 1) is None
    assert agree(cupy, ndsift.count_nonzero, a, 1) is None


def test_the_first_slice_of_only_nan_is_named(gpu):
    a = np.ones((4, 20_000), "f4")
    a[2:] = np.nan
    assert isinstance(agree(gpu, ndsift.argmin, a, 1, skipnan=True), ValueError)
    assert (
        agree(gpu, ndsift.argmax_coords, a.reshape(4, 100, 200), (1, 2), skipnan=True, empty=9)
        is None
    )


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    ("lanes", "length", "k"),
    [
        (9, 5, 5),  # a warp for each lane
        (3, 700, 32),
        (5, 90, 40),  # a block sorts the whole lane
        (5, 2051, 3),  # one level of maxima
        (1, 20_003, 5),  # two
        (1, 9000, 130),  # smaller groups
        (2, 4100, 1500),  # a sort of everything
    ],
)
def test_top_k_by_each_method(cupy, rng, dtype, lanes, length, k):
    for kind in "bits", "ties", "rising":
        views = device_layouts(numbers(rng, (lanes, length), dtype, kind))
        a = views[rng.integers(len(views))]
        assert agree(cupy, ndsift.top_k, a, k, mode=rng.choice(["largest", "smallest"])) is None


@pytest.mark.parametrize("k", [2, 40, 1100])
def test_top_k_of_every_layout(cupy, rng, k):
    for a in device_layouts(numbers(rng, (70, 2, 60), "f4")):
        assert agree(cupy, ndsift.top_k, a, k, axis=(0, 2)) is None
    assert agree(cupy, ndsift.top_k, numbers(rng, (2, 4200, 2), "f2"), k, axis=1) is None


@on_drawn_cases
def test_top_k(gpu, d):
    a = d.numbers(d.shape(size=600))
    k, axes = d.one_of([0, 1, 1, 2, 5, 33]), d.one_of([d.axis(a), d.axes(a), None])
    agree(gpu, ndsift.top_k, a, k, axis=axes, mode=d.one_of(["largest", "smallest"]))


def test_top_k_of_float8_gives_its_own_items(torch, rng):
    eights = torch.put(rng.normal(size=(4, 3, 5))).to(torch.module.float8_e4m3fn)
    values, indices = ndsift.top_k(eights, 2, axis=(2, 0))
    wanted = ndsift.top_k(torch.get(eights.float()), 2, axis=(2, 0))
    assert values.dtype == eights.dtype
    assert_same((torch.get(values.float()), torch.get(indices)), tuple(wanted))
