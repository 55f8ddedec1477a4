import numpy as np
import pytest

import ndsift
from support.arrays import assert_same
from support.calls import CALLS, X, expected, parts

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.filterwarnings("ignore:.*torch.jit.script")


def transposed(a):
    return torch.tensor(a.T.copy()).permute(*reversed(range(a.ndim)))


def tracked(a):
    return torch.tensor(a, requires_grad=a.dtype.kind == "f")


@pytest.mark.parametrize("convert", [torch.tensor, transposed, tracked])
@pytest.mark.parametrize("name", CALLS)
def test_results_are_numpys_as_tensors(name, convert):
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
        (lambda x: torch.func.grad(lambda x: ndsift.take(x, 0))(x), "torch.func"),
        (lambda x: torch.func.vmap(ndsift.permutation)(x.detach()), "torch.func"),
        (lambda x: ndsift.argwhere(x.to("meta")), "device meta"),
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
