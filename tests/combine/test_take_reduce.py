"""take_reduce, against NumPy on the gather that it never builds, and against SciPy and torch."""

import math

import numpy as np
import pytest

import ndsift
from ndsift import Ragged, _core, asragged, take_reduce
from support.arrays import NUMBERS, TIMES, any_layout, assert_same
from support.runtime import runtime

TABLE = np.array([[1.0, 10.0], [2.0, 20.0], [4.0, 40.0]])
BAGS = asragged([[0, 2], [], [1, -1, 1]])
INNER = [(), (), (1,), (2,), (3,), (2, 4), (16,), (39,), (128,), (5, 47), (600,)]


def bags(rng, size, lengths, dtype="i8"):
    low = 0 if "u" in dtype else -size
    indices = rng.integers(low, size, sum(lengths)).astype(dtype)
    return Ragged.from_lengths(any_layout(rng, indices), lengths)


def by_numpy(a, rows, op, weights, empty):
    """Return a result for each of `rows`, which is a list of arrays, as `weights` may be."""

    def one(indices, factors):
        taken = a[indices]
        if factors is None:
            return getattr(np, op)(taken, 0)
        total = (taken.T * factors).T.sum(0)
        return total if op == "sum" else total / factors.sum()

    like = one([0], None if weights is None else np.ones(1, weights[0].dtype))
    pairs = zip(rows, weights or [None] * len(rows), strict=True)
    return np.array([one(i, w) if len(i) else np.full_like(like, empty) for i, w in pairs])


@pytest.mark.filterwarnings("ignore:invalid value")
def test_every_dtype_and_layout_agrees_with_numpy(every_runtime, rng):
    for dtype in [*NUMBERS, "m8[s]", ">m8[s]"]:
        inner = INNER[rng.integers(len(INNER))]
        # Small integers, so that every order of adding gives the same sum.
        a = rng.integers(0 if "u" in dtype else -3, 4, (40, *inner)).astype(dtype)
        if a.dtype.kind == "c":
            a.imag = a.real[::-1]
        if a.dtype.kind in "fm":
            a.flat[rng.integers(a.size)] = "nan" if a.dtype.kind == "f" else "NaT"
        a, two = any_layout(rng, a), np.array(2).astype(dtype)[()]
        lengths = [0, *rng.integers(rng.choice([3, 12, 40]), size=20), 530, 0]
        rows = bags(rng, 40, lengths, rng.choice(["i8", "i4", "i1", ">u2"]))
        factors = rng.integers(1, 3, sum(lengths)).astype(
            rng.choice(["?", "i2", "f4", ">f8", "f8"])
        )
        factors = Ragged.from_lengths(any_layout(rng, factors), lengths)
        for op in "sum", "mean", "min", "max":
            for weights in [None, factors][: 1 + (op in ("sum", "mean") and a.dtype.kind != "m")]:
                found = take_reduce(a, rows, op, weights=weights, empty=two)
                expected = by_numpy(
                    a, list(rows), op, None if weights is None else list(weights), two
                )
                kind = None if weights is None else weights.flat_values[:1]
                assert found.dtype == ndsift.group_reduce(a[:1], [0], op, weights=kind).dtype
                if op == "mean" and a.dtype.kind != "m":
                    tolerance = 4 * float(max(np.finfo(x.dtype).eps for x in (found, expected)))
                    np.testing.assert_allclose(found, expected, tolerance, tolerance)
                else:
                    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("inner", [(), (3,), (16,), (200,)])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_sums_have_the_bits_of_ragged_sums_on_any_tier_threads_and_layout(rng, inner, dtype):
    a = (rng.normal(size=(300, *inner)) * 10.0 ** rng.integers(-6, 6, (300, *inner))).astype(dtype)
    lengths = [*rng.integers(20, size=60), 513, 40_000 // math.prod(inner) + 1100, 3]
    rows = Ragged.from_lengths(rng.integers(300, size=sum(lengths)), lengths)
    weights = rng.normal(size=sum(lengths))
    products = (a[rows.values].T.astype("f8") * weights).T  # each is rounded before it is added
    plain, weighted = ndsift.take(a, rows, 0).sum(1), rows.with_flat_values(products).sum(1)
    for at, tier in enumerate(_core.simd_available()):
        for threads, grain in (1, 0), (2 + at, 300):
            with runtime(tier, threads, grain):
                for table in a, any_layout(rng, a.astype(a.dtype.newbyteorder())):
                    assert_same(take_reduce(table, rows, "sum"), plain)
                    assert_same(take_reduce(table, rows, "sum", weights=weights), weighted)


@pytest.mark.filterwarnings("ignore:invalid value", "ignore:overflow")
@pytest.mark.parametrize("dtype", ["f2", "bfloat16", "f4", "f8"])
def test_every_width_of_floats(every_runtime, rng, dtype):
    dtype = pytest.importorskip("ml_dtypes").bfloat16 if dtype == "bfloat16" else dtype
    wide = rng.normal(size=(50, 270)) * 10.0 ** rng.integers(-7, 4, (50, 270))
    wide[0, ::5], wide[1, ::7] = np.inf, np.nan
    wide = wide.astype(dtype)
    rows = Ragged.from_lengths(rng.integers(50, size=1120), [9, 0, 1, 1100, 10])
    for weights in None, rng.normal(size=1120).astype(dtype):
        # A table of doubles, each column of which is a stride apart, goes through other loops.
        factors = None if weights is None else weights.astype("f8")
        exact = take_reduce(np.asfortranarray(wide, "f8"), rows, "sum", weights=factors)
        expected = exact.astype(dtype)
        for width in [*range(2, 140), 259, 270]:
            found = take_reduce(wide[:, :width], rows, "sum", weights=weights)
            assert found.dtype == dtype
            np.testing.assert_array_equal(found.astype("f8"), expected[:, :width].astype("f8"))


@pytest.mark.parametrize("shape", [(7,), (0,), (700, 8), (3, 4, 5), (2, 3000), (4, 0), (0, 3)])
def test_dense_indices_are_rows_of_one_length(every_runtime, rng, shape):
    indices = any_layout(rng, rng.integers(-50, 50, shape))
    count = math.prod(shape[:-1])
    rows = Ragged.from_lengths(indices.ravel(), np.full(count, shape[-1]))
    for inner in (), (2, 3):
        a = rng.normal(size=(50, *inner))
        for op, weights in (
            ("sum", rng.random(shape)),
            ("mean", rng.random(shape[-1])),
            ("max", None),
        ):
            flat = None if weights is None else np.broadcast_to(weights, shape).ravel()
            expected = take_reduce(a, rows, op, weights=flat, empty=7).reshape(shape[:-1] + inner)
            assert_same(take_reduce(a, indices, op, weights=weights, empty=7), expected[()])


@pytest.mark.parametrize("length", [1, 3, 8, 13, 512])
def test_single_floats_in_dense_rows_have_those_bits_too(every_runtime, rng, length):
    indices, weights = rng.integers(50, size=(300, length)), rng.normal(size=(300, length))
    for dtype, width in [("f4", "i4"), ("f4", "i8"), ("f8", "i4"), ("f8", "i8")]:
        a, picks = rng.normal(size=50).astype(dtype), any_layout(rng, indices.astype(width))
        rows = Ragged.from_lengths(indices.ravel(), [length] * 300)
        for given in None, any_layout(rng, weights), weights[0].astype("f4"):
            flat = None if given is None else np.broadcast_to(given, indices.shape).ravel()
            expected = take_reduce(a, rows, "sum", weights=flat)
            assert_same(take_reduce(a, picks, "sum", weights=given), expected)


def test_a_tie_in_a_search_keeps_the_first_item(every_runtime):
    a, long = np.array([0.0, -0.0, 1.0], "f4"), [2] * 3000
    rows = asragged([[0, 1], [1, 0], [*long, 1, *long, 0]])
    for table in a, np.repeat(a[:, None], 20, 1):
        assert np.signbit(take_reduce(table, rows, "min")).reshape(3, -1).T.tolist()[-1] == [
            0,
            1,
            1,
        ]


@pytest.mark.parametrize("dtype", TIMES)
def test_times_are_exact(dtype):
    a = np.array([2**62, 2**62 + 3, -5]).astype(dtype)
    means = take_reduce(a, asragged([[0, 1] * 400, [], [2, 2]]), "mean")
    assert means.view("i8").tolist() == [2**62 + 1, -(2**63), -5]
    with pytest.raises(OverflowError if "m" in dtype else TypeError, match=r"coarser|of dates"):
        take_reduce(a, [[0, 1]], "sum")


def test_empty_rows():
    assert take_reduce(TABLE, BAGS, "sum")[1].tolist() == [0, 0]
    assert np.isnan(take_reduce(TABLE, BAGS, "mean", weights=2.0)[1]).all()
    assert take_reduce(TABLE + 0j, BAGS, "sum", empty=1 + 2j)[1].tolist() == [1 + 2j] * 2
    assert take_reduce(TABLE[:0], asragged([[], []]), "max", empty=3).tolist() == [[3, 3]] * 2
    assert take_reduce(TABLE[:, :0], BAGS, "sum").shape == (3, 0)


def test_outer_rows_are_kept():
    nested = Ragged(BAGS, [0, 0, 3])
    assert take_reduce(TABLE[:, 0], nested, "sum", weights=nested * 0 + 2).to_list() == [
        [],
        [10, 0, 16],
    ]
    corners = Ragged(np.array([[0, 1], [1, 2], [2, 2]]), [0, 1, 3])
    assert take_reduce(TABLE[:, 0], corners, "sum", weights=[1, 0]).to_list() == [[1], [2, 4]]
    assert take_reduce(TABLE[:, 0], BAGS[1:], "sum", weights=[[], [1, 2, 3]]).tolist() == [0, 16]


def test_dtypes_that_no_kernel_reads():
    assert take_reduce(np.array([10**30, 1, 2]), BAGS, "sum").tolist() == [10**30 + 2, 0, 4]
    assert take_reduce(["b", "a", "c"], [[0, 2], [2, 1]], "min").tolist() == ["b", "a"]


def test_tensors_that_no_kernel_reads():
    torch = pytest.importorskip("torch")
    found = take_reduce(torch.tensor(TABLE).to(torch.float8_e4m3fn), BAGS, "max", empty=0)
    assert (found.dtype, found.tolist()) == (torch.float8_e4m3fn, [[4, 40], [0, 0], [4, 40]])


def test_a_table_of_fixed_size_lists():
    pa = pytest.importorskip("pyarrow")
    table = pa.array(TABLE.tolist(), pa.list_(pa.float64(), 2))
    with pytest.raises(TypeError, match=r"asragged\(a\)\.to_dense\(\)"):
        take_reduce(table, BAGS, "sum")
    assert_same(
        take_reduce(asragged(table).to_dense(), BAGS, "sum"), take_reduce(TABLE, BAGS, "sum")
    )


def test_lists_of_arrow():
    pa = pytest.importorskip("pyarrow")
    weights = pa.array([[1.0, 2.0], [], [1.0, 0.0, 0.0]])
    assert take_reduce(TABLE[:, 0], pa.array(BAGS.to_list()), "sum", weights=weights).tolist() == [
        9,
        0,
        2,
    ]


@pytest.mark.parametrize("inner", [(), (5,)])
def test_the_first_bad_index_is_named(every_runtime, inner):
    indices = np.zeros((3000, 4), np.int32)
    indices[1777, 2], indices[2500, 0] = -10, 9
    for a in np.ones((9, *inner)), np.ones((9, *inner, 0)):
        with pytest.raises(IndexError, match=r"^indices\[1777, 2\] = -10 is out of .* size 9"):
            take_reduce(a, indices, "sum")
        with pytest.raises(IndexError, match=r"flat values of indices, indices\[7110\] = -10"):
            take_reduce(a, Ragged(indices.ravel(), [0, 5, 12_000]), "max")


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: take_reduce(TABLE, BAGS, "argmax"), ValueError, "op must be one of"),
        (lambda: take_reduce(TABLE, BAGS, "min"), ValueError, "row 1 is empty.*pass empty="),
        (lambda: take_reduce(TABLE, np.ones((2, 2, 0), int), "max"), ValueError, r"row \[0, 0\]"),
        (lambda: take_reduce(TABLE, BAGS, "max", weights=1), ValueError, "only a sum or mean"),
        (lambda: take_reduce([1], [[0]], "sum", empty=0.5), ValueError, "empty = 0.5"),
        (
            lambda: take_reduce(TABLE, [[0, 1]], "sum", weights=[1] * 3),
            ValueError,
            r"\(3,\).*\(1, 2\)",
        ),
        (lambda: take_reduce(TABLE, BAGS, "sum", weights=[1] * 3), ValueError, r"\(3,\).*\(5,\)"),
        (
            lambda: take_reduce(TABLE, BAGS, "sum", weights=BAGS[::-1]),
            ValueError,
            "row 0 has length 2",
        ),
        (
            lambda: take_reduce(TABLE, BAGS, "sum", weights=BAGS[1:]),
            ValueError,
            r"\(2, None\).*\(3, None\)",
        ),
        (lambda: take_reduce(TABLE, [[0]], "sum", weights=1j), TypeError, "real numbers"),
        (lambda: take_reduce(TABLE, [[0.0]], "sum"), TypeError, "indices"),
        (lambda: take_reduce(TABLE, 0, "sum"), ValueError, "indices must have at least one"),
        (lambda: take_reduce(1.0, [0], "sum"), ValueError, "a must have at least one"),
        (lambda: take_reduce(TABLE[:0], [[0]], "sum"), IndexError, "with size 0"),
        (lambda: take_reduce(TABLE, [[2**70]], "sum"), IndexError, str(2**70)),
        (
            lambda: take_reduce(TABLE, np.array([2**64 - 1], "u8"), "sum"),
            IndexError,
            "out of bounds",
        ),
        (lambda: take_reduce(BAGS, [[0]], "sum"), TypeError, "does not take ragged"),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_products_with_a_sparse_matrix(every_runtime, rng):
    sparse = pytest.importorskip("scipy.sparse")
    matrix = sparse.csr_array(rng.normal(size=(300, 200)) * (rng.random((300, 200)) < 0.1))
    rows = Ragged(matrix.indices, matrix.indptr)
    for x in rng.normal(size=200), rng.normal(size=(200, 9)):
        product = take_reduce(x, rows, "sum", weights=Ragged(matrix.data, matrix.indptr))
        np.testing.assert_allclose(product, matrix @ x, atol=1e-13)


@pytest.mark.parametrize(("op", "is_weighted"), [("sum", False), ("sum", True), ("mean", False)])
@pytest.mark.parametrize("width", [3, 40])
def test_embedding_bags_and_their_gradients(every_runtime, rng, op, is_weighted, width):
    torch = pytest.importorskip("torch")
    lengths = [*rng.integers(9, size=400), 2000]
    rows = Ragged.from_lengths(rng.integers(90, size=sum(lengths)), lengths)
    shapes = [(100, width), (sum(lengths),)][: 1 + is_weighted]
    inputs = [torch.tensor(rng.normal(size=shape), requires_grad=True) for shape in shapes]
    table, weights = (*inputs, None)[:2]
    ours = take_reduce(table, rows, op, weights=weights, empty=0)
    picks, starts = torch.tensor(rows.values), torch.tensor(rows.offsets[:-1])
    theirs = torch.nn.functional.embedding_bag(
        picks, table, starts, mode=op, per_sample_weights=weights
    )
    torch.testing.assert_close(ours, theirs)
    later = torch.tensor(rng.normal(size=ours.shape))
    torch.testing.assert_close(*(torch.autograd.grad(x, inputs, later) for x in (ours, theirs)))


@pytest.mark.filterwarnings("ignore:.*torch.jit.")
@pytest.mark.parametrize("op", ["sum", "mean"])
@pytest.mark.parametrize(("indices", "weights"), [(BAGS, (5,)), ([[[0, -1], [1, 1]]], (2,))])
@pytest.mark.parametrize(("shape", "dtype"), [((3,), "f8"), ((3, 2), "c16")])
def test_derivatives_of_every_order_and_mode(rng, op, indices, weights, shape, dtype):
    torch = pytest.importorskip("torch")
    a = rng.normal(size=(*shape, np.dtype(dtype).itemsize // 8)).view(dtype)[..., 0]
    inputs = [
        torch.tensor(x, requires_grad=True) for x in (a, rng.random(weights) + 1, np.float64(2))
    ]

    def call(a, weights, empty):
        return take_reduce(a, indices, op, weights=weights, empty=empty)

    assert torch.autograd.gradcheck(call, inputs, check_forward_ad=True, fast_mode=True)
    assert torch.autograd.gradgradcheck(call, inputs, check_fwd_over_rev=True, fast_mode=True)


def test_the_gradient_of_a_long_mean_of_small_floats():
    torch = pytest.importorskip("torch")
    a = torch.ones(2, dtype=torch.float16, requires_grad=True)
    take_reduce(a, np.arange(70_000) % 2, "mean").backward()
    assert a.grad.tolist() == [0.5, 0.5]


def test_compiled_and_batched(rng):
    torch = pytest.importorskip("torch")
    a, weights = (torch.tensor(rng.random(s), requires_grad=True) for s in [(5, 3), (4, 2)])
    indices = torch.tensor(rng.integers(5, size=(4, 2)))

    def call(a, indices, weights):
        return take_reduce(a, indices, "mean", weights=weights).square().sum()

    compiled = torch.compile(call, fullgraph=True, backend="aot_eager")
    found = [torch.autograd.grad(f(a, indices, weights), (a, weights)) for f in (call, compiled)]
    torch.testing.assert_close(*found)
    batch = torch.stack([a, a * 2]).detach()
    gradients = torch.vmap(torch.func.grad(call), (0, None, None))(batch, indices, weights.detach())
    torch.testing.assert_close(gradients, torch.stack([found[0][0], found[0][0] * 2]))
    ragged = torch.compile(lambda a: take_reduce(a, BAGS, "sum"), backend="aot_eager")
    torch.testing.assert_close(ragged(a), take_reduce(a, BAGS, "sum"))
    with pytest.raises(TypeError, match=r"op='max' does not take .*; use take"):
        take_reduce(a, indices, "max")


@pytest.mark.parametrize(("own", "other"), [("u8", "i1"), ("i2", "u8")])
def test_uint64_beside_signed_integers_is_summed_as_floats(own, other):
    a, weights = np.array([3, 2**14], own), np.array([1, 2], other)
    assert_same(take_reduce(a, [[0, 1]], "sum", weights=weights), np.array([3.0 + 2**15]))
