import copy
import itertools
import operator
import pickle
import tracemalloc
import warnings

import numpy as np
import pytest

import ndsift
from ndsift import Mask, compare, tf
from support.arrays import (
    LAYOUTS,
    NUMBERS,
    TIMES,
    any_layout,
    assert_same,
    random_items,
    random_shape,
)

OPERATORS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
EDGES = [
    2**bits + step for bits in (7, 8, 11, 15, 16, 24, 31, 32, 53, 63, 64) for step in (-1, 0, 1)
]
INTS = [0, 1, 2, -1, *EDGES, *(-edge for edge in EDGES)]
FLOATS = [0.0, 0.1, 0.5, 1.0, 127.5, 65504.0, 65520.0, 6e-8, 1e-45, 5e-324, 2.0**24, 2.0**53]
FLOATS += [2.0**53 - 1, 2.0**63, 2.0**64, 3.4028235e38, 1e300, np.inf, np.nan]
FLOATS += [-each for each in FLOATS]


def assert_holds(mask, expected):
    expected = np.asarray(expected)
    assert type(mask) is Mask
    assert (mask.shape, mask.ndim, mask.size) == (expected.shape, expected.ndim, expected.size)
    assert mask.count == np.count_nonzero(expected)
    assert_same(np.asarray(mask), expected)


def awkward_items(dtype):
    """The edges of every type, as this one holds them, and their neighbours."""
    with np.errstate(all="ignore"):
        wrapped = np.array([each % 2**64 for each in INTS], np.uint64).view(np.int64).astype(dtype)
        if wrapped.dtype.kind not in "fc":
            return wrapped
        items = np.concatenate([wrapped, np.array(FLOATS).astype(dtype)])
        beside = [np.nextafter(items.real, items.real.dtype.type(end)) for end in (np.inf, -np.inf)]
        return np.concatenate([items, *beside]).astype(dtype)


def agrees(a, op, b):
    """Returns whether there was an answer, rather than the same error as NumPy's."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        warnings.simplefilter("ignore", DeprecationWarning)  # NumPy's, for a timedelta of no unit
        try:
            expected = OPERATORS[op](a, b)
        except (TypeError, OverflowError) as error:
            with pytest.raises(type(error)):
                compare(a, op, b)
            return False
        assert np.array_equal(compare(a, op, b), expected), (a.dtype, op, b)
        return True


@pytest.fixture(scope="module")
def scalars():
    typed = [each for code in "?bBqQefd" for each in np.unique(awkward_items(code))[::3]]
    return [True, False, 10**30, -(10**400), 1j, np.longdouble(1) / 3, *INTS, *FLOATS, *typed]


@pytest.mark.parametrize("dtype", NUMBERS)
def test_compare_with_every_kind_of_scalar(scalars, dtype):
    a = awkward_items(dtype)
    answers = [agrees(a, op, b) for op in OPERATORS for b in scalars]
    assert np.mean(answers) > 0.9


@pytest.mark.parametrize("dtype", TIMES)
def test_compare_times(dtype):
    a = np.array([0, 1, -1, 60, 365, 86400, -(2**63), 2**16, -(2**16)]).astype(dtype)
    others = [0, 1, 1.5, np.datetime64("NaT", "s"), np.timedelta64("NaT", "s")]
    for make, unit in itertools.product(
        [np.datetime64, np.timedelta64], ["Y", "D", "m", "s", "ms", "ns"]
    ):
        others += [make(count, unit) for count in (0, 1, -1500)]
    assert sum(agrees(a, op, b) for op in OPERATORS for b in others) > 100


def test_compare_in_vectors_and_on_threads(every_runtime, rng):
    for dtype in ["?", "i1", "u1", "i2", ">u2", "u4", "i8", "u8", "f2", "f4", ">f4", "f8", "m8[s]"]:
        for op in OPERATORS:
            shape = random_shape(rng, rng.integers(1, 4), rng.choice([50, 30_000]))
            a = any_layout(rng, random_items(rng, shape, dtype))
            b = a.flat[rng.integers(a.size)]
            with np.errstate(invalid="ignore"):
                assert_holds(compare(a, op, b), OPERATORS[op](a, b))


@pytest.mark.parametrize("shape", [(1100, 70), (64, 128), (3, 601, 17), (2, 50, 5, 7), (4, 48, 16)])
def test_a_transposed_array(every_runtime, rng, shape):
    for dtype, axis in itertools.product(["u1", ">f8"], [0, 1]):
        a = rng.integers(3, size=shape).astype(dtype)
        a = np.moveaxis(np.moveaxis(a, axis, -1).copy(), -1, axis)
        assert_holds(Mask(a), a != 0)
        assert_holds(compare(a[..., ::-1], ">", 1), a[..., ::-1] > 1)


def test_compare_other_operands(rng):
    a = rng.integers(5, size=(4, 70))
    for op, function in OPERATORS.items():
        for b in a[::-1], a[0] / 2, a[:, :1].tolist(), np.array(2):
            assert_holds(compare(a, op, b), function(a, b))
        assert_holds(compare(["b", "a", "c"], op, "b"), function(np.array(["b", "a", "c"]), "b"))
        assert_holds(compare(a.astype(object), op, 2), function(a, 2))
        assert_holds(compare(3, op, 2), function(3, 2))
        assert_holds(compare(np.zeros((0, 3)), op, 2), np.zeros((0, 3), bool))
    assert_holds(compare(np.array([None, 1]), "==", None), [True, False])


def test_compare_refuses():
    for op in "=", operator.lt, ["<"]:
        with pytest.raises(ValueError, match="op must be one of <, <="):
            compare([1], op, 1)
    with pytest.raises(ValueError, match=r"b has shape \(2, 1\)"):
        compare([1, 2], "<", [[1], [2]])
    with pytest.raises(ValueError, match="broadcast"):
        compare([1, 2], "<", [1, 2, 3])
    rows = ndsift.asragged([[1], []])
    for call in lambda: compare(rows, "<", 1), lambda: compare([1], "<", rows), lambda: Mask(rows):
        with pytest.raises(TypeError, match="flat_values"):
            call()


def peak_of(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_no_bool_array_is_made(rng):
    x = rng.random((1000, 1000), np.float32)
    small, mask = (x * 200).astype("u1"), compare(x, ">", 0.999)
    for call in [
        lambda: compare(x, ">", np.float64(0.1)),
        lambda: compare(small, "<", 300),
        lambda: compare(small, ">=", 0.5),
        lambda: ~mask & mask,
        lambda: ndsift.argwhere(mask),
        lambda: ndsift.boolean_mask(x, mask),
        lambda: ndsift.count_nonzero(mask, 0),
        lambda: ndsift.where(mask, x, 0, out=x),
    ]:
        assert peak_of(call) < x.size // 10


@pytest.mark.parametrize("shape", [(), (0,), (2, 0), (63,), (64,), (5, 13), (3, 8192), (20_001,)])
def test_operators(every_runtime, rng, shape):
    a, b = (np.array(rng.random(shape) < 0.5) for _ in "ab")
    assert_holds(~Mask(a), ~a)
    for function in operator.and_, operator.or_, operator.xor, operator.eq, operator.ne:
        assert_holds(function(Mask(a), Mask(b)), function(a, b))
        assert_holds(function(Mask(a), any_layout(rng, b)), function(a, b))
    for function in operator.and_, operator.or_, operator.xor:
        assert_holds(function(a, Mask(b)), function(a, b))


def test_a_mask_is_an_immutable_snapshot():
    a = np.array([1.0, -0.0, np.nan])
    mask = Mask(a)
    a[:] = 0
    np.asarray(mask)[:] = False
    same = mask
    same &= [False] * 3
    assert_holds(mask, [True, False, True])
    assert_holds(Mask(mask), [True, False, True])
    assert_holds(Mask(["", "a"]), [False, True])
    with pytest.raises(AttributeError):
        mask.shape = (1, 3)
    with pytest.raises(TypeError, match="immutable"):
        np.logical_not(a, out=mask)
    with pytest.raises(ValueError, match="truth value"):
        bool(mask)
    with pytest.raises(ValueError, match="without a copy"):
        np.asarray(mask, copy=False)
    for other in [True], True, Mask([[1, 1, 1]]):
        with pytest.raises(ValueError, match="equal shapes"):
            mask & other
    with pytest.raises(TypeError, match="dtype bool"):
        np.arange(3) | mask


def test_numpy_reads_a_mask_as_bools():
    x, mask, flags = np.arange(3), Mask([1, 0, 1]), np.array([True, True, False])
    assert_same(x[mask], x[::2])
    assert_same(x * mask, np.array([0, 0, 2]))
    assert np.sum(mask) == np.sum(x, where=mask) == 2
    alias = flags
    alias &= mask
    assert flags.tolist() == [True, False, False]


def test_pickles(rng):
    flags = rng.random((7, 1500)) < 0.5
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        assert_holds(pickle.loads(pickle.dumps(Mask(flags), protocol)), flags)
    assert len(pickle.dumps(Mask(flags))) < flags.size // 8 + 100
    assert_holds(copy.deepcopy(Mask(flags[:0])), flags[:0])
    stored = b"\x80\x03cndsift\nMask\nq\x00\x89\x85q\x01Rq\x02"
    stored += b"K\x02K\x05\x86q\x03C\x02\x05\x02q\x04\x86q\x05b."
    assert_holds(pickle.loads(stored), np.isin(np.arange(10), [0, 2, 9]).reshape(2, 5))
    assert pickle.dumps(pickle.loads(stored), 3) == stored
    with pytest.raises(ValueError, match="not the bits"):
        pickle.loads(stored.replace(b"K\x05", b"K\x50"))


def uses(rng, x, flags):
    """Each call that takes a mask, as a function of it."""
    axes = tuple(np.flatnonzero(rng.random(flags.ndim) < 0.5))
    limit, y = rng.integers(flags.size + 1), any_layout(rng, x[::-1])
    return [
        ndsift.nonzero,
        ndsift.argwhere,
        ndsift.count_nonzero,
        ndsift.where,
        tf.where,
        lambda m: ndsift.flatnonzero(m, limit=limit // 4, dtype=np.int32),
        lambda m: ndsift.count_nonzero(m, axes, keepdims=limit % 2 == 0),
        lambda m: ndsift.boolean_mask(x, m),
        lambda m: ndsift.boolean_mask(x.astype(object), m),
        lambda m: ndsift.boolean_mask(np.stack([x, y]), m, 1),
        lambda m: ndsift.boolean_mask(x, m, out=np.zeros(x.size, x.dtype)),
        lambda m: ndsift.where(m, x, y),
        lambda m: ndsift.where(m, np.stack([x, y]), 0),
        lambda m: ndsift.where(m, x, y, out=np.zeros_like(y)),
        lambda m: ndsift.where(m, x, y.astype("c16")),
        lambda m: ndsift.where(m, x, None),
        lambda m: tf.boolean_mask(x, m),
        lambda m: tf.where_v1(m, x, y),
    ]


def test_a_mask_goes_where_bools_do(every_runtime, rng):
    for _ in range(12):
        shape = random_shape(rng, rng.integers(1, 5), rng.choice([40, 20_000]))
        flags = rng.random(shape) < rng.choice([0.01, 0.5, 1])
        x = any_layout(
            rng, rng.integers(99, size=shape).astype(rng.choice(["u1", "i2", "f4", "f8"]))
        )
        for call in uses(rng, x, flags):
            assert_same(call(Mask(flags)), call(flags))


def test_counts_along_every_set_of_axes(every_runtime, rng):
    for shape in (300, 3, 37), (2, 1, 1100), (0, 4, 2), (5, 1, 1):
        flags = rng.random(shape) < 0.99
        for count in range(4):
            for axes in itertools.combinations(range(3), count):
                assert_same(ndsift.count_nonzero(Mask(flags), axes), flags.sum(axes))


@pytest.mark.parametrize("layout", ["c", "fortran", "spaced"])
def test_a_mask_broadcasts(every_runtime, rng, layout):
    x = LAYOUTS[layout](rng.random((50, 3, 70), np.float32))
    for shape in (), (70,), (3, 1), (50, 1, 1), (50, 1, 70), (50, 3, 1):
        flags = rng.random(shape) < 0.5
        assert_same(ndsift.where(Mask(flags), x, -x), np.where(flags, x, -x))
    rows = rng.random(50) < 0.5
    assert_same(ndsift.where_rows(Mask(rows), x, 0), np.where(rows[:, None, None], x, 0))
    with pytest.raises(ValueError, match="broadcast"):
        ndsift.where(Mask(rows), x, 0)
    with pytest.raises((ValueError, IndexError), match="shape"):
        ndsift.boolean_mask(x, Mask(rows), 1)


def test_beside_ragged_arrays():
    rows, mask = ndsift.asragged([[1, 2], [], [3]]), Mask([1, 0, 1])
    assert ndsift.boolean_mask(rows, mask).to_list() == [[1, 2], [3]]
    assert ndsift.where_rows(~mask, 0, rows).to_list() == [[1, 2], [], [3]]
    assert ndsift.where(Mask([[0], [1], [1]]), rows, 0).to_list() == [[0, 0], [], [3]]
    square = np.arange(4).reshape(2, 2)
    assert ndsift.boolean_mask(square, Mask(square), keep_rows=True).to_list() == [[1], [2, 3]]


def test_beside_tensors():
    torch = pytest.importorskip("torch")
    for needs_gradient in False, True:
        x = torch.tensor([0.5, 2.0, 3.0], requires_grad=needs_gradient)
        mask = compare(x, ">", 1) & Mask(x) & torch.ones(3, dtype=bool)
        results = (
            ndsift.boolean_mask(x, mask),
            ndsift.where(mask, x, 0),
            ndsift.where_rows(mask, 0, x),
        )
        assert [each.tolist() for each in results] == [[2, 3], [0, 2, 3], [0.5, 0, 0]]
    (results[0].sum() + results[1].sum()).backward()
    assert x.grad.tolist() == [0, 2, 2]
    halves = torch.tensor([0.1, -0.0, 1, float("nan"), float("inf")], dtype=torch.bfloat16)
    for (op, function), b in itertools.product(
        OPERATORS.items(), [0.1, 0, halves[0], halves.flip(0)]
    ):
        assert_holds(compare(halves, op, b), function(halves, b).numpy())


@pytest.mark.filterwarnings("ignore")
def test_in_a_compiled_function():
    torch = pytest.importorskip("torch")
    kept = torch.compile(lambda x: ndsift.boolean_mask(x, compare(x, ">", 1)), backend="eager")
    assert kept(torch.tensor([0.5, 2, 3], requires_grad=True)).tolist() == [2, 3]
    assert kept(torch.tensor([4.0, 0, 1], requires_grad=True)).tolist() == [4]


def test_beside_dask_arrays(rng):
    da = pytest.importorskip("dask.array")
    x, flags = rng.random(50), rng.random(50) < 0.5
    lazy = da.from_array(x, 7)
    assert_same(ndsift.boolean_mask(lazy, Mask(flags)).compute(), x[flags])
    for choose in ndsift.where, ndsift.where_rows:
        assert_same(choose(Mask(flags), lazy, 0).compute(), np.where(flags, x, 0))
    with pytest.raises(TypeError, match="compare does not take Dask arrays"):
        compare(lazy, "<", 1)


@pytest.mark.parametrize("library", ["pyarrow", "polars", "pandas"])
def test_bools_of_arrow_stay_packed(rng, library):
    pa, module = pytest.importorskip("pyarrow"), pytest.importorskip(library)
    wrap = {
        "pyarrow": lambda column: column,
        "polars": lambda column: module.from_arrow(column, rechunk=False),
        "pandas": lambda column: module.Series(module.arrays.ArrowExtensionArray(column)),
    }[library]
    flags = rng.random(1_000_000) < 0.001
    flags[:200] = rng.random(200) < 0.5
    column = pa.array(flags)
    for first, size in itertools.product([0, 1, 7, 8, 67], [1, 63, 64, 65, 8193]):
        assert_holds(Mask(wrap(column[first : first + size])), flags[first : first + size])
    assert Mask(wrap(column[:0])).shape == (0,)
    chunked = wrap(pa.chunked_array([column[:3], column[3:3], column[3:]]))
    assert_same(ndsift.flatnonzero(chunked), np.flatnonzero(flags))
    assert peak_of(lambda: ndsift.boolean_mask(flags, chunked)) < flags.size // 10
    assert_holds(Mask(wrap(pa.array([False, True, None, True])[1:])), [True, False, True])


def test_labels_and_categories_are_not_ignored():
    pd, pl = pytest.importorskip("pandas"), pytest.importorskip("polars")
    series = pd.Series([1, 2, 3])
    assert_holds(compare(series, "<", series * 2 - 2), [False, False, True])
    with pytest.raises(ValueError, match="do not line up"):
        compare(series, "<", series[::-1])
    sizes = ["low", "high"]
    ranked = pd.Series(pd.Categorical(sizes, sizes, ordered=True))
    for column in ranked, pl.Series(sizes, dtype=pl.Enum(sizes)):
        assert_holds(compare(column, "==", "high"), [False, True])
        assert_holds(compare(column, "<", "high"), [True, False])
        with pytest.raises(TypeError, match="declared order"):
            compare(np.array(sizes), "<", column)


def test_times_of_other_libraries():
    pd = pytest.importorskip("pandas")
    days = np.array(["2020-01-01", "2020-01-02", "NaT"], "M8[ns]")
    series, stamp = pd.Series(days), pd.Timestamp("2020-01-02")
    for op, function in OPERATORS.items():
        assert_holds(compare(days, op, stamp), function(days, stamp))
        for b in "2020-01-02", stamp, stamp.to_pydatetime():
            assert_holds(compare(series, op, b), function(series, b))


def test_any_and_all():
    for flags in np.array([[1, 0], [0, 0]], bool), np.ones(70, bool), np.zeros((0, 2), bool):
        for name in "any", "all":
            assert getattr(Mask(flags), name)() is bool(getattr(flags, name)())
            for options in {"axis": 0}, {"keepdims": True}, {}:
                function = getattr(np, name)
                assert np.array_equal(function(Mask(flags), **options), function(flags, **options))


def test_reshape(rng):
    flags = rng.random((6, 35)) < 0.5
    for shape in (-1,), (7, -1), ((2, 3, 35),), ([210, 1],):
        for order in "CF":
            assert_holds(
                Mask(flags).reshape(*shape, order=order), flags.reshape(*shape, order=order)
            )
    assert_holds(np.reshape(Mask(flags.T), 210), flags.T.ravel())
    assert_holds(Mask([1]).reshape(()), True)
    with pytest.raises(ValueError, match="cannot reshape"):
        Mask(flags).reshape(4, -1)


@pytest.mark.parametrize("dtype", [bool, "boolean", "bool[pyarrow]"])
def test_a_pandas_series_on_the_left(dtype):
    pd = pytest.importorskip("pandas")
    pytest.importorskip("pyarrow")
    flags, mask = np.array([True, True, False]), Mask([1, 0, 0])
    series = pd.Series(flags, [7, 8, 9], dtype)
    for function in operator.and_, operator.or_, operator.xor, operator.eq:
        assert_holds(function(series, mask), function(flags, np.asarray(mask)))
    assert (pd.Series([4, 5, 6]) * mask + mask).tolist() == [5, 0, 0]


@pytest.mark.parametrize("dtype", ["m8[s]", ">m8[10ns]", "m8[M]"])
def test_an_integer_beside_durations_counts_in_their_unit(dtype):
    spans = np.array([-1, 0, "NaT", 2], dtype)
    for zero in 0, np.int8(0):
        assert np.asarray(ndsift.compare(spans, ">=", zero)).tolist() == [False, True, False, True]
    assert (ndsift.Ragged(spans, [0, 4]) != 2).to_list() == [[True, True, True, False]]
