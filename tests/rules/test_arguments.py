"""The rules that hold for every function's inputs and targets."""

import array
from collections import deque
from functools import partial

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided

import ndsift
from support.arrays import LAYOUTS, assert_same
from support.calls import EVERY_CALL, expected, parts

MASK = [True, False, True]
WRITERS = {name: call for name, call in EVERY_CALL.items() if "out" in call.parameters}

each_call = pytest.mark.parametrize("name", EVERY_CALL)
each_writer = pytest.mark.parametrize("call", WRITERS.values(), ids=WRITERS)


def with_each_array_as(convert):
    """Yield every call, once for each place where an array goes in."""
    for name, call in EVERY_CALL.items():
        for variant in call.each_array_as(convert):
            yield name, variant


def assert_as_expected(name, result):
    assert_same(tuple(map(np.asarray, parts(result))), expected(name))


def room_for(call):
    """An array like the call's result. Coordinates are written as one block."""
    return np.zeros_like(np.asarray(call(np.asarray)), order="C")


@pytest.mark.parametrize(
    ("module", "make", "advice"),
    [
        ("numpy.ma", lambda ma: ma.array([2, 0, 1], mask=MASK), "filled"),
        ("numpy.ma", lambda ma: [[1], [ma.masked], [0]], "filled"),
        ("astropy.units", lambda units: [2, 0, 1] * units.m, "units"),
        ("astropy.units", lambda units: [2 * units.m] * 3, "units"),
        ("pint", lambda pint: pint.Quantity(np.array([2, 0, 1]), "m"), "units"),
        ("scipy.sparse", lambda sparse: sparse.csr_matrix(np.eye(3)), "toarray"),
        ("scipy.sparse", lambda sparse: sparse.coo_array(np.eye(3)), "toarray"),
        ("pandas", lambda pd: pd.DataFrame({"a": [2, 0, 1]}), "to_numpy"),
        ("pandas", lambda pd: pd.Series([2, None, 1], dtype="Int64"), "nulls"),
        ("polars", lambda pl: pl.DataFrame({"a": [2, 0, 1]}), "to_numpy"),
        ("polars", lambda pl: pl.Series([2, None, 1]), "nulls"),
        ("pyarrow", lambda pa: pa.table({"a": [2, 0, 1]}), "columns"),
        ("pyarrow", lambda pa: pa.array([2, None, 1]), "nulls"),
        ("pyarrow", lambda pa: pa.chunked_array([[2], [None, 1]]), "nulls"),
        ("awkward", lambda ak: ak.Array([2, None, 1]), "nulls"),
    ],
)
def test_nothing_is_dropped_in_silence(module, make, advice):
    value = make(pytest.importorskip(module))
    # These read a list by its own entries, or give nulls a meaning.
    exempt = ["asragged", "ravel_multi_index of a block"] if type(value) is list else []
    has_nulls = advice == "nulls" or (advice == "filled" and type(value) is not list)
    exempt += ["take_along_axis"] if has_nulls else []
    skips_nulls = ("argmin", "argmax", "top_k", "compare", "unique", "group_reduce", "take_reduce")
    for name, call in EVERY_CALL.items():
        variants = [] if name in exempt else list(call.each_array_as(lambda _: value))
        if has_nulls and module != "awkward" and name.startswith(skips_nulls):
            del variants[: 2 if name.startswith("compare") else 1]
        for variant in variants:
            with pytest.raises(TypeError, match=advice):
                variant()


@pytest.mark.parametrize(
    ("module", "make"),
    [
        ("builtins", lambda _, a: array.array(a.dtype.char, a) if a.dtype != bool else deque(a)),
        ("pandas", lambda pd, a: pd.Series(a)),
        ("polars", lambda pl, a: pl.Series(a)),
        ("pyarrow", lambda pa, a: pa.chunked_array([a[:1], a[1:]])),
        ("awkward", lambda ak, a: ak.Array(a)),
    ],
)
def test_other_containers_read_as_arrays(module, make):
    library = pytest.importorskip(module)
    for name, call in with_each_array_as(lambda a: make(library, a) if a.ndim == 1 else a):
        assert_as_expected(name, call())
    items = np.array([2, 0, 1])
    for function in ndsift.argmin, ndsift.nonzero, partial(ndsift.permuted, seed=1):
        assert_same(function(make(library, items)), function(items))


@each_call
def test_read_only_memory_map(name, tmp_path):
    def mapped(a):
        np.save(file := tmp_path / f"{len(list(tmp_path.iterdir()))}.npy", a)
        return np.load(file, mmap_mode="r")

    for call in EVERY_CALL[name].each_array_as(mapped):
        assert_as_expected(name, call())


def test_an_uneven_list_is_refused():
    for name, call in with_each_array_as(lambda _: [[[0], [1, 2]]] * 2):
        if name != "asragged":
            with pytest.raises(ValueError, match="uneven"):
                call()


@each_writer
def test_out_must_match_exactly(call):
    room = room_for(call)
    for dtype in ("i1", "u8", room.dtype.newbyteorder()):
        with pytest.raises(TypeError, match="out has dtype"):
            call(np.asarray, out=room.astype(dtype))
    with pytest.raises(ValueError, match="out has shape"):
        call(np.asarray, out=room[None])


@each_writer
def test_out_must_be_writable_in_place(call):
    room = room_for(call)
    with pytest.raises(TypeError, match="writable NumPy array"):
        call(np.asarray, out=[room.tolist()])
    with pytest.raises(TypeError, match="masked"):
        call(np.asarray, out=np.ma.array(room, mask=True))
    with pytest.raises(ValueError, match="read-only"):
        call(np.asarray, out=np.frombuffer(room.tobytes(), room.dtype).reshape(room.shape))
    for strides in [(0, 8), (16, 8), (24, 4)]:
        with pytest.raises(ValueError, match="overlaps itself"):
            call(np.asarray, out=as_strided(np.zeros(9, np.int64), (2, 3), strides))


@each_writer
def test_out_may_be_interleaved_or_a_memory_map(call, tmp_path):
    room = room_for(call)
    strided = np.zeros((*room.shape[::-1], 2), room.dtype)[..., 0].T
    mapped = np.memmap(tmp_path / "out", room.dtype, "w+", shape=room.shape)
    for out in strided, mapped:
        call(np.asarray, out=out)
        assert_same(np.asarray(out), np.asarray(call(np.asarray)))


def test_out_may_weave_through_itself():
    out, grid = as_strided(np.zeros(8, np.int64), (2, 3), (24, 16)), np.arange(6).reshape(2, 3)
    assert ndsift.take(grid, [1, 0], 0, out).tolist() == grid[::-1].tolist()


def test_bfloat16_moves_bit_for_bit():
    bits = np.arange(2**16, dtype=np.uint16)
    x = bits.view(pytest.importorskip("ml_dtypes").bfloat16)
    for call in (
        partial(ndsift.permutation, seed=1),
        partial(ndsift.take, indices=bits[::-1]),
        partial(ndsift.boolean_mask, mask=bits % 3 == 0),
    ):
        assert_same(call(x), call(bits).view(x.dtype))


@pytest.mark.parametrize("layout", ["c", "fortran", "rolled"])
def test_results_are_laid_out_as_their_inputs(layout):
    a = LAYOUTS[layout](np.arange(60).reshape(3, 4, 5))
    results = [
        ndsift.boolean_mask(a, [True] * 4, 1),
        ndsift.permutation(a, 1),
        ndsift.permuted(a, 1),
        ndsift.where(a[:1], a, 0),
        ndsift.ravel_multi_index((a, 0), (60, 2)),
        *ndsift.unravel_index(a, (6, 10)),
    ]
    assert {result.strides for result in results} == {a.strides}
    assert ndsift.take(a, [0, 1], 1).flags.c_contiguous
    assert ndsift.permutation(np.broadcast_to(a[:1], a.shape)).flags.c_contiguous


def test_the_first_fault_in_c_order_is_named_in_any_layout():
    indices = np.asfortranarray([[0, 77], [88, 0]])
    with pytest.raises(ValueError, match="77"):
        ndsift.unravel_index(indices, (3, 3))
    with pytest.raises(ValueError, match="77"):
        ndsift.ravel_multi_index((indices, 0), (3, 3))
