"""The operators: their registration, the transforms of torch.func, and the sums of gradients."""

import numpy as np
import pytest

import ndsift
from support.calls import parts
from support.tensor_calls import FIXED_SHAPE, MASKS, MOVES, assert_equal, inputs, loss_of, torch

pytestmark = pytest.mark.filterwarnings("ignore:.*torch.jit.")
ALL = FIXED_SHAPE | MASKS


def _operator_calls():
    """Return the arguments that each operator gets, over all calls and their backward passes."""
    from torch.utils._python_dispatch import TorchDispatchMode

    seen = {}

    class Recorder(TorchDispatchMode):
        def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
            if operator.namespace == "ndsift":
                seen.setdefault(operator, []).append(args)
            return operator(*args, **kwargs or {})

    x, i = inputs()
    x = x.permute(2, 1, 0).contiguous().permute(2, 1, 0).requires_grad_()
    with Recorder():
        loss_of([call(x, i) for call in ALL.values()]).backward()
    return seen


def _as_leaf(arg):
    is_float = torch.is_tensor(arg) and arg.is_floating_point()
    return arg.detach().requires_grad_() if is_float else arg


@pytest.mark.parametrize(
    "checks",
    [
        ("test_schema", "test_autograd_registration", "test_faketensor"),
        pytest.param(("test_aot_dispatch_dynamic",), marks=pytest.mark.slow),
    ],
)
def test_opcheck(checks):
    seen = _operator_calls()
    registered = {n for n in torch._C._dispatch_get_all_op_names() if n.startswith("ndsift::")}
    assert {operator.name() for operator in seen} == registered
    for operator, calls in seen.items():
        for args in calls[:3]:
            torch.library.opcheck(operator, tuple(map(_as_leaf, args)), test_utils=checks)


@pytest.mark.parametrize("dims", [(0, 0), (2, None), (None, 1)])
@pytest.mark.parametrize("name", FIXED_SHAPE)
def test_vmap_equals_a_loop(name, dims):
    def step(x, i):
        result = parts(FIXED_SHAPE[name](x, i))
        if name not in MOVES:
            return result
        return *result, torch.func.grad(lambda x: loss_of(MOVES[name](x, i)))(x)

    xs, picks = zip(*map(inputs, range(3)), strict=True)
    columns = [
        each if dim is not None else each[:1] * 3
        for each, dim in zip((xs, picks), dims, strict=True)
    ]
    batches = [
        c[0] if dim is None else torch.stack(c, dim) for c, dim in zip(columns, dims, strict=True)
    ]
    wanted = tuple(map(torch.stack, zip(*map(step, *columns), strict=True)))
    torch.testing.assert_close(torch.func.vmap(step, dims)(*batches), wanted)


@pytest.mark.parametrize("dims", [(0, 0), (None, 1), (2, None)])
@pytest.mark.parametrize("name", FIXED_SHAPE)
def test_vmap_over_no_entries(name, dims):
    def step(x, i):
        if name not in MOVES:
            return parts(FIXED_SHAPE[name](x, i))
        result, backward = torch.func.vjp(lambda x: parts(MOVES[name](x, i))[0], x)
        return result, *backward(result)

    batches = [
        each if dim is None else each.unsqueeze(dim).narrow(dim, 0, 0)
        for each, dim in zip(inputs(), dims, strict=True)
    ]
    found = [(each.shape, each.dtype) for each in torch.func.vmap(step, dims)(*batches)]
    assert found == [((0, *each.shape), each.dtype) for each in step(*inputs())]


def test_a_forward_jacobian_of_a_batch():
    x, picked = inputs()[0][0], torch.func.vmap(lambda row: ndsift.take(row, [2, 0]))
    assert torch.func.jacfwd(picked)(x).equal(torch.func.jacfwd(lambda x: x[:, [2, 0]])(x))


def test_a_backward_pass_goes_through_a_batch_of_no_entries():
    x, seeds = torch.zeros(0, 4, requires_grad=True), torch.zeros(0, dtype=torch.int64)
    torch.func.vmap(lambda row, seed: ndsift.permutation(row, seed=seed))(x, seeds).sum().backward()
    assert x.grad.shape == (0, 4)


def test_vmap_needs_one_mask_for_all():
    x = torch.arange(6.0).reshape(2, 3)
    kept = torch.func.vmap(lambda row: ndsift.boolean_mask(row, x[0] > 0))(x)
    assert kept.tolist() == [[1, 2], [4, 5]]
    for call in ndsift.flatnonzero, ndsift.nonzero, lambda row: ndsift.boolean_mask(row, row > 0):
        with pytest.raises(RuntimeError, match="differ in length"):
            torch.func.vmap(call)(x)


@pytest.mark.parametrize(
    "draw", [ndsift.permutation, ndsift.permuted, lambda x: ndsift.choice(x, 40)]
)
def test_vmap_decides_what_no_seed_means(draw):
    rows = torch.arange(40).expand(2, -1)
    for call in draw, lambda _: draw(rows[0]):
        assert torch.equal(*torch.func.vmap(call, randomness="same")(rows))
        assert not torch.equal(*torch.func.vmap(call, randomness="different")(rows))
        with pytest.raises(RuntimeError, match="randomness"):
            torch.func.vmap(call)(rows)


@pytest.mark.parametrize("name", [*MOVES, "boolean_mask"])
def test_derivatives_agree_with_differences(name):
    (x, i), direction, func = inputs(), inputs(1)[0], torch.func

    def loss(x):
        return loss_of(ALL[name](x, i))

    def slope(x):
        return func.jvp(loss, (x,), (direction,))[1]

    def difference(f):
        return (f(x + 1e-6 * direction) - f(x - 1e-6 * direction)) / 2e-6

    first = [slope(x), (func.grad(loss)(x) * direction).sum()]
    second = [
        func.jvp(slope, (x,), (direction,))[1],
        (func.grad(slope)(x) * direction).sum(),
        (func.jvp(func.grad(loss), (x,), (direction,))[1] * direction).sum(),
    ]
    assert [each.item() for each in first] == pytest.approx([difference(loss).item()] * 2, 1e-5)
    assert [each.item() for each in second] == pytest.approx([difference(slope).item()] * 3, 1e-5)


@pytest.mark.parametrize("name", ALL)
def test_functionalize(name):
    assert_equal(torch.func.functionalize(ALL[name])(*inputs()), ALL[name](*inputs()))


@pytest.mark.parametrize("pre_dispatch", [False, True])
def test_a_graph_of_real_tensors_serves_other_inputs(pre_dispatch):
    from torch.fx.experimental.proxy_tensor import make_fx

    def search(x):
        return ndsift.argmax(x, 1)

    graph = make_fx(search, pre_dispatch=pre_dispatch)(inputs()[0])
    assert_equal(graph(inputs(1)[0]), search(inputs(1)[0]))


def test_errors_are_those_of_a_plain_call():
    x, i = inputs()
    for call, error in [
        (lambda x: ndsift.take(x, i + 2, 1), IndexError),
        (lambda x: ndsift.take_along_axis(x, i + 2, 1), IndexError),
        (lambda x: ndsift.take_along_axis(x, i[0]), ValueError),
        (lambda x: ndsift.take_along_axis(x.half(), i, fill_value=1e9), ValueError),
        (lambda x: ndsift.scatter(i[0, 0] + 3, x[0, 0, :3], 3), IndexError),
        (lambda x: ndsift.boolean_mask(x, i), TypeError),
        (lambda x: ndsift.boolean_mask(x, i > 0), ValueError),
        (lambda x: ndsift.where(i, x, 0), ValueError),
        (lambda x: ndsift.top_k(x, 5), ValueError),
        (lambda x: ndsift.permutation(x, seed=(1, -i.max())), ValueError),
        (lambda x: ndsift.permuted(x, out=torch.ones(1, dtype=x.dtype).expand_as(x)), ValueError),
    ]:
        with pytest.raises(error) as plain:
            call(x)
        with pytest.raises(error) as tracked:
            call(x.clone().requires_grad_())
        assert str(tracked.value) == str(plain.value)


# The shapes of the array and the indices, and the axes.
SUMS = [
    ((700,), (9000,), (0,)),
    ((300, 7), (300, 40), (1,)),
    ((3, 500), (3, 2500), (1,)),
    ((30, 70), (90, 70), (0,)),
    ((1, 40, 33), (1, 200, 1), (1,)),
    ((9, 40, 33), (9, 70, 1), (1,)),
    ((5, 6, 7, 3), (4, 1, 2, 3), (0, 2)),
    ((1, 6, 7), (4, 6, 9), (2,)),
    ((4, 1, 6), (1, 5, 9), (0,)),
    ((3, 4), (3, 0), (1,)),
    ((0, 4), (0, 2), (1,)),
]


@pytest.mark.parametrize("fill", [None, 0])
@pytest.mark.parametrize(("shape", "picks", "axes"), SUMS)
def test_gradients_are_added_in_one_order(shape, picks, axes, fill, rng, every_runtime):
    length = np.prod([shape[axis] for axis in axes])
    picks = tuple(
        1 if n not in (1, m) and m != 1 and k not in axes else n
        for k, (n, m) in enumerate(zip(picks, shape, strict=True))
    )
    indices = rng.integers(-length, length, picks).astype(np.int32)
    numbers = np.arange(np.prod(shape)).reshape(shape)
    sources = ndsift.take_along_axis(
        numbers, indices, axes, fill_value=None if fill is None else -1
    )
    for dtype in np.float32, np.float64:
        gradient = rng.standard_normal(sources.shape).astype(dtype, "F" if fill == 0 else "C")
        wanted = np.zeros(numbers.size + 1, dtype)
        np.add.at(wanted, sources.ravel(), gradient.ravel())
        x = torch.from_numpy(numbers.astype(dtype)).requires_grad_()
        ndsift.take_along_axis(x, indices, axes, fill_value=fill).backward(
            torch.from_numpy(gradient)
        )
        np.testing.assert_array_equal(x.grad, wanted[:-1].reshape(shape))


@pytest.mark.parametrize("fill", [None, 0])
def test_the_sums_for_a_gpu_agree_on_the_cpu(fill, monkeypatch):
    from ndsift._torch import sums

    x, i = inputs()
    x.requires_grad_()
    picks = [(i - 1, 2), (i[:, :, :1] - 1, 1), (5 * i[:2] - 1, (0, 2))]
    loss = loss_of([ndsift.take_along_axis(x, *each, fill_value=fill) for each in picks])
    wanted = torch.autograd.grad(loss, x, retain_graph=True)
    monkeypatch.setattr(sums, "_on_cpu", sums._on_gpu)
    torch.testing.assert_close(torch.autograd.grad(loss, x), wanted)


def test_narrow_gradients_are_rounded_once():
    x = torch.ones(2, dtype=torch.bfloat16, requires_grad=True)
    ndsift.take(x, [0] * 4096).sum().backward()
    assert x.grad.tolist() == [4096, 0]


def test_indices_changed_behind_torchs_back_stay_in_bounds():
    picks = np.array([0, 1])
    loss = ndsift.take(torch.ones(3, requires_grad=True), torch.from_numpy(picks)).sum()
    picks[1] = 10**9
    with pytest.raises(IndexError, match="changed after the forward pass"):
        loss.backward()
