"""Objects of libraries that ndsift has never heard of: read by a protocol, or refused by name."""

import array
import datetime as dt
import tracemalloc
import warnings
from collections import UserList, deque
from collections.abc import Sequence
from decimal import Decimal

import numpy as np
import pytest

import ndsift
from ndsift import asragged
from support.arrays import assert_same
from support.calls import EVERY_CALL, expected, parts

BIG = 2**53 + 1


class OnlyDLPack:
    def __init__(self, a):
        self.kept = a

    def __dlpack__(self, **options):
        return self.kept.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.kept.__dlpack_device__()


class OnlyInterface:
    def __init__(self, a):
        self.kept, self.__array_interface__ = a, a.__array_interface__


class OnlyArray:
    def __init__(self, a):
        self.kept = a

    def __array__(self, dtype=None, copy=None):
        return self.kept


@pytest.mark.parametrize("hold", [OnlyDLPack, OnlyInterface, OnlyArray, memoryview])
def test_protocols(hold):
    for name, call in EVERY_CALL.items():
        for variant in call.each_array_as(hold):
            assert_same(tuple(map(np.asarray, parts(variant()))), expected(name))


def test_protocols_inside_a_list():
    rows = [OnlyDLPack(np.zeros(5)), deque([0, 0, 0, 0, 1]), UserList([0] * 5)]
    assert ndsift.argwhere(rows).tolist() == [[1, 4]]


@pytest.mark.parametrize(
    "value",
    [(i for i in range(3)), iter([1]), {"a": [1, 2]}, {1, 2}, {1: 2}.keys(), object(), len],
    ids=lambda value: type(value).__name__,
)
def test_anything_else_is_refused_by_name(value):
    calls = ndsift.count_nonzero, ndsift.argmin, ndsift.permutation, ndsift.permuted, asragged
    for call in [*calls, lambda a: ndsift.take(a, [0]), lambda a: ndsift.where(a, 1, 2)]:
        with pytest.raises(TypeError, match=f"is a {type(value).__name__}, which is not an array"):
            call(value)


def test_plain_objects_are_values():
    for value in object(), {"a": 1}, Decimal(1), dt.date(2020, 1, 2), None:
        assert ndsift.where([True, False], value, 0).tolist() == [value, 0]
        assert ndsift.take([value, 0], [0]).tolist() == [value]
        assert ndsift.scatter([0], np.zeros(1, object), 2, fill_value=value)[1] is value


def test_masks_are_never_dropped():
    masked = np.ma.array([1, 2], mask=[True, False])
    for value in deque([masked]), UserList([masked]), [deque([masked])], OnlyArray(masked):
        for call in ndsift.count_nonzero, asragged:
            with pytest.raises(TypeError, match="masked array"):
                call(value)


def test_a_sparse_matrix_is_pointed_to_its_own_indexing():
    matrix = pytest.importorskip("scipy.sparse").csr_array(np.eye(3))
    with pytest.raises(TypeError, match=r"own indexing.*toarray.*Ragged\(m.data, m.indptr\)"):
        ndsift.take(matrix, [0], 0)


def test_an_empty_row_has_no_say():
    for empty in np.array([]), [], np.zeros((0, 4), "U3"):
        r = asragged([np.array([BIG]), empty])
        assert (r.dtype, r.to_list()) == (np.int64, [[BIG], []])
    assert asragged([[], np.zeros((0, 4), "i2")]).values.shape == (0, 4)


def test_rows_are_never_mixed_up_or_rounded():
    with pytest.raises(ValueError, match="differ only in their first axis"):
        asragged([[[]], np.ones((2, 3))])
    with pytest.raises(TypeError, match="would round"):
        asragged([np.array([BIG]), np.array([0.5])])
    assert asragged([np.array([3]), np.array([0.5])]).to_list() == [[3.0], [0.5]]
    assert asragged([[[1], [2, 3]], np.ones((1, 2), int)]).to_list() == [[[1], [2, 3]], [[1, 1]]]
    assert asragged([asragged([[1], []]), asragged([[2]])]).to_list() == [[[1], []], [[2]]]


def test_a_column_of_objects_keeps_its_values():
    for rows in [[("a", 1)], []], [[BIG, 0.5], []], [[b"a\0"], []], [["a\0"], []]:
        got = asragged(np.fromiter(rows, object)).to_list()
        assert got == [[list(x) if type(x) is tuple else x for x in row] for row in rows]


@pytest.mark.parametrize("library", ["h5py", "zarr"])
def test_a_large_array_on_disk_is_not_loaded_for_a_few_items(tmp_path, library):
    def stored(name, shape):
        if library == "zarr":
            return pytest.importorskip("zarr").zeros(shape, store=tmp_path / name, dtype="f4")
        return (
            pytest.importorskip("h5py").File(tmp_path / name, "w").create_dataset("x", shape, "f4")
        )

    large, small = stored("large", (10**5, 1000)), stored("small", (9, 2))
    for call in (
        lambda a: ndsift.take(a, [0, 5], 0),
        lambda a: ndsift.take_along_axis(a, [[0], [5]], 0),
        lambda a: ndsift.choice(a, 2),
        lambda a: ndsift.tf.gather(a, [0, 5]),
    ):
        with pytest.raises(TypeError, match=r"381 MiB.*Dask"):
            call(large)
        assert call(small).tolist() == [[0, 0]] * 2


@pytest.mark.parametrize("make", [list, deque, bytearray, lambda x: array.array("d", x)])
def test_pythons_containers_are_shuffled_in_place(make):
    x = make(range(100))
    ndsift.shuffle(x, seed=3)
    assert list(x) == ndsift.permutation(100, seed=3).tolist()


def test_numpys_numbers_for_modes():
    for mode in 0, 1:
        assert_same(
            ndsift.take([4, 5, 6], [4, -1], mode=mode), np.take([4, 5, 6], [4, -1], mode=mode)
        )
    with pytest.raises(IndexError):
        ndsift.take([4], [4], mode=2)


def test_a_seed_given_as_the_axis():
    for x in 10, np.arange(10):
        with pytest.raises(np.exceptions.AxisError, match="seed=42"):
            ndsift.permutation(x, 42)


def test_other_generators_as_seeds():
    random = np.random
    keys = {
        lambda: random.RandomState(1): lambda g: g.randint(2**64, dtype=np.uint64),
        lambda: random.MT19937(1): lambda g: random.Generator(g).integers(2**64, dtype=np.uint64),
    }
    for make, draw in keys.items():
        ours, theirs = make(), make()
        for _ in range(2):
            assert_same(
                ndsift.permutation(50, seed=ours), ndsift.permutation(50, seed=draw(theirs))
            )


def test_a_torch_generator_as_a_seed():
    torch = pytest.importorskip("torch")
    ours, theirs = (torch.Generator().manual_seed(1) for _ in range(2))
    for _ in range(2):
        key = int(torch.empty((), dtype=torch.int64).random_(-(2**63), None, generator=theirs))
        assert_same(ndsift.permutation(50, seed=ours), ndsift.permutation(50, seed=key % 2**64))


@pytest.mark.parametrize("dtype", [object, np.dtypes.StringDType()], ids=str)
def test_a_few_owned_items_cost_only_their_size(dtype):
    a = np.arange(1, 200_001).astype(dtype)
    records = np.zeros(len(a), [("id", "i8"), ("item", object)])
    records["item"] = a
    first, second = a[:2].tolist()
    calls = [
        (lambda: ndsift.take_along_axis(a, [1, 0]), [second, first]),
        (lambda: ndsift.take_along_axis(a, [-1, 0], fill_value=second), [second, first]),
        (lambda: ndsift.flatnonzero(a, limit=1), [0]),
        (lambda: ndsift.argwhere(a[None], limit=1), [[0, 0]]),
        (lambda: ndsift.take(records["item"], [1, 0]), [second, first]),
    ]
    for call, wanted in calls:
        tracemalloc.start()
        result, peak = call(), tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert result.tolist() == wanted
        assert peak < 50_000


def test_a_limit_is_met_late_among_objects():
    a = np.zeros((3, 30_000), object)
    a[0, 5] = a[1, 9000] = a[2, -1] = "hit"
    for limit in range(5):
        assert_same(ndsift.argwhere(a, limit=limit), np.argwhere(a)[:limit])


def test_any_sequence_is_a_row():
    rows = UserList([array.array("i", [1, 2]), UserList([3]), range(0)])
    assert asragged(rows).to_list() == [[1, 2], [3], []]


def test_tuples_in_a_row_of_objects_are_values():
    tagged = np.fromiter([("a", 1), ("b", 2)], object)
    assert asragged([tagged, tagged[:1]]).to_list() == [[("a", 1), ("b", 2)], [("a", 1)]]


def test_any_sequence_of_uneven_rows():
    class Rows(Sequence):
        def __len__(self):
            return 3

        def __getitem__(self, at):
            return [[1, 2], [], [3]][at]

    assert asragged(Rows()).to_list() == [[1, 2], [], [3]]
    assert asragged(memoryview(np.eye(2))).to_list() == [[1, 0], [0, 1]]


def test_a_subclass_that_reads_its_items_in_its_own_way_is_refused():
    class Scaled(np.ndarray):
        def __getitem__(self, key):
            return np.asarray(self)[key] * 10

    class Tagged(np.ndarray):
        pass

    for call in ndsift.permutation, ndsift.shuffle, lambda a: ndsift.argmin([a]), asragged:
        with pytest.raises(TypeError, match=r"is a Scaled.*np.asarray"):
            call(np.arange(3).view(Scaled))
    for cls in Tagged, np.recarray, np.memmap:
        assert ndsift.take(np.arange(3).view(cls), [2]).tolist() == [2]
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        padded = np.char.array(["a ", "b"])
    assert ndsift.compare(padded, "==", "a").count == 1


def test_a_fits_table_is_not_read_as_its_storage(tmp_path):
    fits, table = pytest.importorskip("astropy.io.fits"), pytest.importorskip("astropy.table")
    columns = {"n": np.array([5, 6], "u2"), "good": [True, False], "name": ["a", "bc"]}
    table.Table(columns).write(tmp_path / "t.fits")
    rows, mask = fits.getdata(tmp_path / "t.fits"), [True, False]
    with pytest.raises(TypeError, match=r"FITS_rec.*fields one by one"):
        ndsift.boolean_mask(rows, mask)
    assert [ndsift.boolean_mask(rows[name], mask)[0] for name in columns] == [5, True, "a"]
    read = table.Table.read(tmp_path / "t.fits")
    assert ndsift.boolean_mask(read["n"], ndsift.compare(read["name"], "==", "a")).tolist() == [5]
