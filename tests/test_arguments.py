"""The rules that hold for every function's inputs and targets."""

import array
from functools import partial

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided

import ndsift
from support.arrays import LAYOUTS, assert_same

MASK = [True, False, True]

# Every place where an array goes in. Each takes three integers from range(3).
READERS = {
    "unravel_index": lambda x: ndsift.unravel_index(x, (3, 3)),
    "ravel_multi_index": lambda x: ndsift.ravel_multi_index((x, 0), (3, 3)),
    "ravel_multi_index of a block": lambda x: ndsift.ravel_multi_index(x, (3, 3, 3)),
    "nonzero": ndsift.nonzero,
    "flatnonzero": ndsift.flatnonzero,
    "argwhere": ndsift.argwhere,
    "count_nonzero": ndsift.count_nonzero,
    "boolean_mask": lambda x: ndsift.boolean_mask(x, MASK),
    "take": lambda x: ndsift.take(x, [2, 0]),
    "take's indices": lambda x: ndsift.take([4, 5, 6], x),
    "argmin": ndsift.argmin,
    "argmax_coords": ndsift.argmax_coords,
    "where's condition": lambda x: ndsift.where(x, 1, 2),
    "where's x": lambda x: ndsift.where(MASK, x, 2),
    "where_rows": lambda x: ndsift.where_rows(MASK, 2, x),
    "take_along_axis": lambda x: ndsift.take_along_axis(x, [2, 0]),
    "take_along_axis's indices": lambda x: ndsift.take_along_axis([4, 5, 6], x),
    "scatter": lambda x: ndsift.scatter([0, 1, 2], x, 4),
    "permutation": partial(ndsift.permutation, seed=1),
    "permuted": partial(ndsift.permuted, seed=1),
    "permute_together": lambda x: ndsift.permute_together(MASK, x, seed=1),
    "invert_permutation": ndsift.invert_permutation,
}

# Every call that takes `out`. Each result is int64 of shape (2, 3).
GRID = np.arange(6).reshape(2, 3)
WRITERS = {
    "unravel_index": lambda out: ndsift.unravel_index([1, 2, 3], (2, 2), out=out),
    "ravel_multi_index": lambda out: ndsift.ravel_multi_index([GRID], (6,), out=out),
    "boolean_mask": lambda out: ndsift.boolean_mask(GRID, [True, True], out=out),
    "take": lambda out: ndsift.take(GRID, [1, 0], 0, out),
    "argmin": lambda out: ndsift.argmin([GRID, 5 - GRID], 0, out),
    "where": lambda out: ndsift.where(MASK, GRID, 9, out=out),
    "scatter": lambda out: ndsift.scatter([4], [9], (2, 3), out=out),
    "permuted": lambda out: ndsift.permuted(GRID, seed=1, out=out),
}

each_reader = pytest.mark.parametrize("call", READERS.values(), ids=READERS)
each_writer = pytest.mark.parametrize("call", WRITERS.values(), ids=WRITERS)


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
    for call in [*READERS.values(), lambda mask: ndsift.boolean_mask([1, 2, 3], mask)]:
        with pytest.raises(TypeError, match=advice):
            call(value)


@pytest.mark.parametrize(
    ("module", "make"),
    [
        ("builtins", lambda _: (2, 0, 1)),
        ("builtins", lambda _: array.array("q", [2, 0, 1])),
        ("pandas", lambda pd: pd.Series([2, 0, 1])),
        ("polars", lambda pl: pl.Series([2, 0, 1])),
        ("pyarrow", lambda pa: pa.chunked_array([[2], [0, 1]])),
        ("awkward", lambda ak: ak.Array([2, 0, 1])),
    ],
)
def test_other_containers_read_as_arrays(module, make):
    value = make(pytest.importorskip(module))
    for call in READERS.values():
        assert_same(call(value), call(np.array([2, 0, 1])))


@each_reader
def test_read_only_memory_map(call, tmp_path):
    np.save(tmp_path / "x.npy", [2, 0, 1])
    assert_same(call(np.load(tmp_path / "x.npy", mmap_mode="r")), call(np.array([2, 0, 1])))


@each_reader
def test_an_uneven_list_is_refused(call):
    with pytest.raises(ValueError, match="uneven"):
        call([[[0], [1, 2]]] * 3)


@each_writer
def test_out_must_match_exactly(call):
    for dtype in ("i1", "u8", ">i8"):
        with pytest.raises(TypeError, match="out has dtype"):
            call(np.zeros((2, 3), dtype))
    with pytest.raises(ValueError, match="out has shape"):
        call(np.zeros((3, 2), np.int64))


@each_writer
def test_out_must_be_writable_in_place(call):
    with pytest.raises(TypeError, match="writable NumPy array"):
        call(GRID.tolist())
    with pytest.raises(TypeError, match="masked"):
        call(np.ma.zeros((2, 3), np.int64))
    with pytest.raises(ValueError, match="read-only"):
        call(np.frombuffer(bytes(48), np.int64).reshape(2, 3))
    for strides in [(0, 8), (16, 8), (24, 4)]:
        with pytest.raises(ValueError, match="overlaps itself"):
            call(as_strided(np.zeros(9, np.int64), (2, 3), strides))


@each_writer
def test_out_may_be_interleaved_or_a_memory_map(call, tmp_path):
    expected = np.array(call(None))
    interleaved = as_strided(np.zeros(8, np.int64), (2, 3), (24, 16))
    for out in (interleaved, np.memmap(tmp_path / "out", np.int64, "w+", shape=(2, 3))):
        call(out)
        assert_same(np.asarray(out), expected)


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
