import numpy as np
import pytest

import ndsift
from support.arrays import assert_same
from support.calls import CALLS, X, expected, parts
from support.engines import takes

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.filterwarnings("ignore:.*torch.jit.")


def transposed(a):
    return torch.tensor(a.T.copy()).permute(*reversed(range(a.ndim)))


def tracked(a):
    return torch.tensor(a, requires_grad=a.dtype.kind == "f").clone()  # not a leaf, so writable


@pytest.mark.parametrize("convert", [torch.tensor, transposed, tracked])
@pytest.mark.parametrize("name", CALLS)
def test_results_are_numpys_as_tensors(name, convert):
    if convert is tracked and not takes("gradients", name):
        pytest.skip("it has no gradient")
    results = parts(CALLS[name](convert))
    assert all(type(each) is torch.Tensor for each in results)
    assert_same(tuple(each.detach().numpy() for each in results), expected(name))


@pytest.mark.parametrize("dtype", ["bfloat16", "float8_e5m2"])
@pytest.mark.parametrize("name", CALLS)
def test_dtypes_that_numpy_lacks(name, dtype):
    """ml_dtypes gives NumPy these dtypes, but the tensor path must not need it."""
    numpy_dtype = getattr(pytest.importorskip("ml_dtypes"), dtype)

    def convert(a):
        return torch.tensor(a).to(getattr(torch, dtype)) if a.dtype == X.dtype else torch.tensor(a)

    wanted = parts(CALLS[name](lambda a: a.astype(numpy_dtype) if a.dtype == X.dtype else a))
    for result, array in zip(parts(CALLS[name](convert)), wanted, strict=True):
        assert str(result.dtype) == f"torch.{array.dtype}"
        np.testing.assert_array_equal(result.double(), array.astype(float))


def test_lazy_views_are_resolved():
    z = torch.tensor([1 + 2j, 3 - 4j])
    assert ndsift.take(z.conj(), [1, 0]).tolist() == [3 + 4j, 1 - 2j]
    assert z.conj().imag.is_neg()
    assert ndsift.argmin(z.conj().imag) == 0
    with pytest.raises(TypeError, match="lazy conjugate"):
        ndsift.shuffle(z.conj())


@pytest.mark.parametrize("dtype", [torch.int64, torch.bfloat16])
def test_writes_reach_the_tensor(dtype):
    base = torch.arange(20).reshape(10, 2).to(dtype)
    order = ndsift.permutation(10, seed=1)
    ndsift.shuffle(base[:, 1], seed=1)
    assert base.T.tolist() == [list(range(0, 20, 2)), (2 * order + 1).tolist()]
    out = torch.zeros(5, dtype=dtype)
    assert ndsift.take(base, [4] * 5, out=out) is out
    assert ndsift.boolean_mask(base[:, 0], base[:, 0] < 3, out=out).data_ptr() == out.data_ptr()
    assert out.tolist() == [0, 2, 4, 4, 4]
    with pytest.raises(ValueError, match="overlaps itself"):
        ndsift.shuffle(out.expand(3, 5))


def test_each_array_stays_in_its_kind():
    x, names = ndsift.permute_together(torch.arange(3), ["a", "b", "c"], seed=1)
    assert (type(x), type(names)) == (torch.Tensor, np.ndarray)
    assert ndsift.take(np.array(["a", "b", "c"]), x).tolist() == names.tolist()
    assert ndsift.argwhere(x, dtype=torch.int32).dtype == torch.int32


MASK = torch.tensor([[True, False, True], [False, False, True]])
DIFFERENTIABLE = {
    "permutation": lambda x: ndsift.permutation(x, 1, seed=1),
    "permuted": lambda x: ndsift.permuted(x, 1, seed=1),
    "permute_together": lambda x: ndsift.permute_together(x, 2 * x, axis=1, seed=1),
    "shuffle": lambda x: (y := x.clone(), ndsift.shuffle(y, 1, seed=1))[0],
    "take": lambda x: ndsift.take(x, [[2, 2], [0, -1]], 1),
    "take into out": lambda x: ndsift.take(x, [5, 0], out=torch.empty(2, dtype=x.dtype)),
    "take_along_axis": lambda x: ndsift.take_along_axis(x, [[1], [-1]], fill_value=x[0, 0]),
    "boolean_mask": lambda x: ndsift.boolean_mask(x, MASK),
    "where": lambda x: ndsift.where(MASK, x, x[0] ** 2),
    "where_rows": lambda x: ndsift.where_rows([True, False], x, 1),
    "scatter": lambda x: ndsift.scatter([[1, 1, 0], [3, 2, 3]], x, (2, 4), batch_dims=1),
    "scatter broadcasts": lambda x: ndsift.scatter(
        [[1, 1, 0], [3, 2, 1]], x[0], 5, batch_dims=0, fill_value=x[1, 1]
    ),
    "put_along_axis": lambda x: (y := 2 * x, ndsift.put_along_axis(y, [[1, 1]], x[:, :2], 1))[0],
    "scatter adds": lambda x: ndsift.scatter(
        [[1, 1, 0], [3, 2, 1]], x[0], 5, batch_dims=0, fill_value=x[1, 1], reduce="sum"
    ),
    "put_along_axis adds": lambda x: (
        y := 2 * x,
        ndsift.put_along_axis(y, [5, 1, -1], x[0], None, reduce="sum"),
    )[0],
    "put_along_axis adds to one row": lambda x: (
        y := 2 * x[:1],
        ndsift.put_along_axis(y, [[1, 1, 0], [2, 1, 0]], x, 1, reduce="sum"),
    )[0],
    "group sums": lambda x: ndsift.group_reduce(x, [[2, 0, 2], [0, 7, 2]], "sum", 4, ignore=7),
    "group means of rows": lambda x: ndsift.group_reduce(x.T, [2, 0, 2], "mean", empty=x[0, 0]),
    "group means of coordinates": lambda x: ndsift.group_reduce(x, ([[1], [0]], [0, 1, 0]), "mean"),
    "only the fill": lambda x: ndsift.take_along_axis(np.ones(3), [-1, 0], fill_value=x[0, 1]),
    "top_k": lambda x: ndsift.top_k(x, 2, axis=None).values,
    "choice": lambda x: ndsift.choice(x, 5, p=[1, 0, 2], axis=1, seed=1),
    "take clips": lambda x: ndsift.take(x, [9, -1, 5], mode="clip"),
    "take_along_axis broadcasts": lambda x: ndsift.take_along_axis(x[:1], [[1, 1], [-1, 0]]),
    "permuted whole": lambda x: ndsift.permuted(x, seed=1),
    "a Mask": lambda x: ndsift.where(
        ndsift.Mask(MASK), ndsift.boolean_mask(x, ndsift.Mask(MASK)), x
    ),
    "a LazyPermutation": lambda x: ndsift.take(x, ndsift.LazyPermutation(6, seed=1)),
    "complex": lambda x: ndsift.take(torch.complex(x, x**2).conj(), [0, 0, 4]),
}


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_gradients(name, rng):
    x = torch.tensor(rng.random((2, 3)), requires_grad=True)
    assert all(each.requires_grad for each in parts(DIFFERENTIABLE[name](x)))
    assert torch.autograd.gradcheck(DIFFERENTIABLE[name], x, check_forward_ad=True)
    assert torch.autograd.gradgradcheck(DIFFERENTIABLE[name], x)


@pytest.mark.parametrize(
    "write",
    [
        lambda w: ndsift.shuffle(w, seed=1),
        lambda w: ndsift.shuffle(w[2:], seed=1),
        lambda w: ndsift.permuted(w, seed=1, out=w),
        lambda w: ndsift.where(w > 2, 0, w, out=w),
    ],
)
def test_torch_notices_a_write_to_a_saved_tensor(write):
    weights = torch.arange(9.0)
    loss = (torch.ones(9, requires_grad=True) * weights).sum()
    write(weights)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_rewriting_indices_later_does_not_change_the_gradient():
    x, picks, flags = torch.ones(2, requires_grad=True), np.array([0]), np.array([True, False])
    loss = ndsift.take(x, picks).sum() + ndsift.where(flags, x, 0).sum()
    picks[0], flags[:] = 1, [False, True]
    loss.backward()
    assert x.grad.tolist() == [2, 0]


def test_a_leaf_is_shuffled_only_without_gradients():
    x = torch.nn.Parameter(torch.arange(10.0))
    with pytest.raises(RuntimeError, match="leaf"):
        ndsift.shuffle(x, seed=1)
    with torch.no_grad():
        ndsift.shuffle(x, seed=1)
    assert x.tolist() == ndsift.permutation(10, seed=1).tolist()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: ndsift.take(x, [0], out=np.zeros(1, "f4")), "gradient would be lost"),
        (lambda x: ndsift.take([x, x], [0]), "detach"),
        (lambda x: ndsift.Ragged(x, [0, 2]), "detach"),
        (lambda x: ndsift.boolean_mask(x, x > 0, keep_rows=True), "detach"),
        (lambda x: ndsift.argwhere(x.to_sparse()), "sparse"),
        (lambda x: ndsift.permutation(x.to_sparse()), "sparse"),
        (lambda x: ndsift.take(x.to_sparse(), [0]), "sparse"),
        (lambda x: ndsift.where(True, x.to_sparse(), 0), "sparse"),
        (lambda x: ndsift.Ragged(x.detach().bfloat16(), [0, 2]), r"values\.float\(\)"),
        (
            lambda x: ndsift.put_along_axis(np.zeros((2, 2)), [[0, 1]], x, 1),
            "gradient would be lost",
        ),
        (lambda x: torch.func.functionalize(ndsift.Ragged)(x.detach(), [0, 2]), "traced"),
        (lambda x: torch.func.vmap(ndsift.Mask)(x), "transforming"),
        (lambda x: torch.func.functionalize(ndsift.LazyPermutation(3).index)(x.long()), "outside"),
        (lambda x: ndsift.group_reduce(x, [0, 0], "max"), "scatter_reduce"),
        (lambda x: ndsift.scatter([0, 0], x[0], 1, reduce="min"), "scatter_reduce"),
        (lambda x: ndsift.bincount([0, 0], x[0]), "torch.bincount"),
        (lambda x: ndsift.take(x, x), "must be integers"),
    ],
)
def test_nothing_is_dropped_in_silence(call, message):
    with pytest.raises(TypeError, match=message):
        call(torch.ones(2, 2, requires_grad=True))


@pytest.mark.parametrize("gradient", [False, True])
def test_scatter_needs_a_fill_value(gradient):
    with pytest.raises(ValueError, match="fill_value = None"):
        ndsift.scatter([0, 1], torch.ones(2, requires_grad=gradient), 4, fill_value=None)


def test_an_index_tensor_is_saved_as_torch_saves_it():
    picks = torch.tensor([0, 1])
    loss = ndsift.take(torch.ones(3, requires_grad=True), picks).sum()
    picks += 1
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


UNSEEDED = {
    "permutation": ndsift.permutation,
    "permuted": ndsift.permuted,
    "shuffle": lambda x: (y := x.clone(), ndsift.shuffle(y))[0],
    "permute_together": lambda x: ndsift.permute_together(np.arange(len(x)), x)[1],
    "choice": lambda x: ndsift.choice(x, len(x)),
}


@pytest.mark.parametrize("name", UNSEEDED)
def test_no_seed_means_torchs_generator(name):
    x = torch.arange(40.0)
    torch.manual_seed(3)
    first, second = UNSEEDED[name](x), UNSEEDED[name](x)
    torch.manual_seed(3)
    assert UNSEEDED[name](x.requires_grad_()).equal(first)
    assert not second.equal(first)


@pytest.mark.parametrize("reentrant", [False, True])
@pytest.mark.parametrize("name", UNSEEDED)
def test_a_checkpoint_recomputes_the_same_draw(name, reentrant):
    from torch.utils.checkpoint import checkpoint

    x, weights = torch.arange(40.0, requires_grad=True), torch.arange(40.0)
    drawn = checkpoint(lambda x: UNSEEDED[name](x) ** 2, x, use_reentrant=reentrant)
    (drawn * weights).sum().backward()
    picks = drawn.detach().sqrt().long()
    assert x.grad.equal(torch.zeros(40).index_add(0, picks, 2 * picks * weights))


def test_arrays_beside_a_tensor_get_its_order():
    for x in torch.arange(30.0), torch.arange(30.0, requires_grad=True):
        numbers, moved = ndsift.permute_together(np.arange(30), x)
        assert numbers.tolist() == moved.tolist()


def _alternatives():
    dtypes = [torch.bool, torch.uint8, torch.int32, torch.int64, torch.float16, torch.bfloat16]
    dtypes += [torch.float32, torch.float64, torch.complex64]
    tensors = [torch.full(shape, 3).to(dtype) for dtype in dtypes for shape in [(), (2,)]]
    return [True, 2, 0.1, 1j, *tensors]


@pytest.mark.filterwarnings("ignore:.*support is experimental")
@pytest.mark.parametrize("device", ["cpu", "meta"])
def test_where_promotes_as_torch_does(device):
    """A meta tensor takes the way of the operators."""
    flags = torch.tensor([True, False], device=device)
    operands = [x.to(device) if torch.is_tensor(x) else x for x in _alternatives()]
    for x in operands:
        for y in operands[:: 1 if device == "cpu" else 5]:
            result, dtype = ndsift.where(flags, x, y), torch.result_type(x, y)
            assert result.dtype == dtype, (x, y)
            if device == "cpu" and "complex32" not in str(dtype):
                assert result.equal(torch.where(flags, x, y)), (x, y)


def test_python_floats_take_the_default_dtype():
    flags = torch.tensor([True, False])
    assert ndsift.where(flags, [1.0, 2.0], 0).dtype == torch.float32
    assert ndsift.where(flags, [0.1, 0.2], torch.ones(2).double()).tolist() == [0.1, 1]
    assert ndsift.where(flags, flags.to(torch.uint32), flags.long()).dtype == torch.int64
    torch.set_default_dtype(torch.float64)
    try:
        assert ndsift.where_rows(flags, 1.0, 0.0).dtype == torch.float64
    finally:
        torch.set_default_dtype(torch.float32)


@pytest.mark.parametrize("name", CALLS)
def test_operands_stay_resizable(name):
    given = []
    CALLS[name](lambda a: given.append(torch.tensor(a)) or given[-1])
    assert all(each.resize_(1000).numel() == 1000 for each in given)


@pytest.mark.parametrize("name", sorted(DIFFERENTIABLE.keys() - {"complex", "only the fill"}))
def test_float16_gradients_under_autocast(name):
    x = torch.arange(6.0).reshape(2, 3).requires_grad_()
    (wanted,) = torch.autograd.grad(parts(DIFFERENTIABLE[name](x))[0].sum(), x)
    with torch.autocast("cpu"):
        result = parts(DIFFERENTIABLE[name](x.half()))[0]
        assert result.dtype == torch.float16
        assert torch.autograd.grad(result.sum(), x)[0].equal(wanted)


def test_an_expanded_tensor_is_never_spelled_out():
    row, picks = torch.arange(2.0**20, requires_grad=True), torch.tensor([[5, 7]])
    huge = row.expand(2**20, -1)  # 4 TiB
    assert ndsift.take_along_axis(huge, picks).sum() == 12 * 2**20
    assert ndsift.take(huge, picks + 2**39).tolist() == [[5, 7]]


def _freed():
    x = torch.arange(100.0)[50:]
    x.untyped_storage().resize_(0)
    return x


def _escaped():
    kept = []
    torch.func.vmap(lambda x: kept.append(x) or x)(torch.ones(2, 3))
    return kept[0]


@pytest.mark.parametrize(
    "make",
    [
        _freed,
        _escaped,
        lambda: torch._efficientzerotensor(9),
        lambda: torch._to_functional_tensor(torch.ones(9)),
    ],
)
def test_a_tensor_without_memory_is_refused(make):
    for call in ndsift.argmax, lambda x: ndsift.take(x, [0]):
        with pytest.raises(TypeError, match="no memory"):
            call(make())


@pytest.mark.skipif(not hasattr(torch.jit, "trace"), reason="this torch has no such tracer")
@pytest.mark.parametrize("call", [ndsift.argmax, ndsift.Mask, lambda x: ndsift.argmax([x, x])])
def test_the_old_tracer_is_refused(call):
    with pytest.raises(TypeError, match=r"torch\.export"):
        torch.jit.trace(lambda x: call(x), torch.ones(3))
