"""Backward passes on a GPU give the CPU's gradients."""

import numpy as np
import pytest

import ndsift
from support.gpu_calls import GPU_CALLS, operands, placed

MOVES = {
    name: GPU_CALLS[name]
    for name in [
        *["take", "take clips", "take wraps", "take a list", "take_along_axis", "boolean_mask"],
        *["where", "where of a number", "where_rows", "put_masked", "scatter", "scatter adds"],
        *["permutation", "permuted", "shuffle"],
    ]
} | {
    "top_k": lambda d: ndsift.top_k(d.x, 5).values,
    "a fill": lambda d: ndsift.take_along_axis(d.x, d.j - 9, 1, fill_value=d.y[0, 0]),
    "masked columns": lambda d: ndsift.boolean_mask(d.x.T, d.rows, 1),
    "nothing masked": lambda d: ndsift.boolean_mask(d.x, d.rows & False),
    "sums": lambda d: ndsift.group_reduce(d.x, d.j - 1, "sum", ignore=-1),
    "sums of rows": lambda d: ndsift.group_reduce(d.x, d.rows, "sum", 2),
}
REAL_ONLY = {
    "weighted sums": lambda d: ndsift.group_reduce(d.x, (d.j, d.mask), "sum", weights=d.y),
    "means": lambda d: ndsift.group_reduce(d.x, d.j, ("mean", "argmax", "count"), empty=0)[0],
    "weighted means": lambda d: ndsift.group_reduce(d.x, d.j, "mean", 20, weights=d.y, empty=0),
}


def gradients(torch, call, device, dtype, order=1):
    d = placed(lambda a: torch.tensor(a, device=device), operands(columns=12))
    leaves = [each.to(dtype).requires_grad_() for each in (d.x, d.y)]
    d.x, d.y = (each.clone() for each in leaves)
    result = call(d)
    weights = (torch.arange(result.numel(), device=device) % 3).reshape(result.shape).to(dtype)
    if order == 1:
        result.backward(weights)
        found = [each.grad for each in leaves]
    else:
        first = torch.autograd.grad(
            result, leaves[0], weights.requires_grad_(), create_graph=True, allow_unused=True
        )
        found = first[0] is not None and torch.autograd.grad(first, weights, leaves[0].detach())
    return [each.detach().cpu() for each in (result, *(found or ())) if each is not None]


def assert_same_gradients(gpu, name, dtype, order=1, call=None):
    torch, own = gpu.module, (MOVES | REAL_ONLY)[name]
    found = gradients(torch, call or own, gpu.device, dtype, order)
    with pytest.MonkeyPatch.context() as patch:
        if gpu.on_host:
            patch.setattr(torch.Tensor, "is_cuda", False)
        wanted = gradients(torch, own, "cpu", dtype, order)
    assert order > 1 or len(wanted) > 1
    slack = {} if "means" in name else {"rtol": 0, "atol": 0}
    torch.testing.assert_close(found, wanted, **slack, msg=lambda text: f"{name}, {dtype}: {text}")


@pytest.mark.parametrize("name", MOVES | REAL_ONLY)
def test_gradients_are_the_cpus(torch, name):
    dtypes = torch.module.float32, torch.module.bfloat16, torch.module.complex64
    for dtype in dtypes if name in MOVES else dtypes[:1]:
        assert_same_gradients(torch, name, dtype)
    assert_same_gradients(torch, name, torch.module.float64, order=2)


def test_modes_change_nothing(real_torch):
    """Deterministic mode also fills new tensors with NaN, which shows any unwritten item."""
    torch = real_torch.module
    torch.use_deterministic_algorithms(True)
    try:
        with torch.autocast("cuda", torch.bfloat16), torch.device("cuda"):
            for name in MOVES | REAL_ONLY:
                assert_same_gradients(real_torch, name, torch.float32)
    finally:
        torch.use_deterministic_algorithms(False)


def test_sums_and_gradients_are_the_same_on_every_run(real_torch):
    rng = np.random.default_rng(0)
    keys, values = map(real_torch.put, [rng.integers(5000, size=2**21), rng.standard_normal(2**21)])

    def run():
        x = real_torch.put(np.zeros(5000)).requires_grad_()
        ndsift.take(x, keys).backward(values)
        return x.grad, ndsift.group_reduce(values, keys, "sum")

    first = run()
    real_torch.module.testing.assert_close(*first)
    for _ in range(3):
        real_torch.module.testing.assert_close(run(), first, rtol=0, atol=0)


@pytest.mark.parametrize("needs_gradient", [False, True])
def test_what_may_stand_beside_a_tensor_does_not_depend_on_a_gradient(real_torch, needs_gradient):
    torch, x = real_torch.module, real_torch.put(np.arange(4.0)).requires_grad_(needs_gradient)
    for indices in np.array([1, 2]), torch.tensor([1, 2]):
        with pytest.raises(TypeError, match="indices is in host memory"):
            ndsift.take(x, indices)
    assert ndsift.take(x, torch.tensor(2)).item() == ndsift.take(x, np.int8(2)).item() == 2
    other = torch.tensor(9.0, requires_grad=needs_gradient)
    chosen = ndsift.where(x > 1, x, other)
    assert chosen.tolist() == [9, 9, 2, 3]
    if needs_gradient:
        chosen.sum().backward()
        assert other.grad.item() == 2


@pytest.mark.filterwarnings("ignore")
def test_compiled_and_transformed(real_torch):
    torch = real_torch.module
    with torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True):
        for name in "take", "where of a number", "scatter", "boolean_mask", "sums of rows":
            compiled = torch.compile(MOVES[name], backend="aot_eager", fullgraph=True)
            assert_same_gradients(real_torch, name, torch.float32, call=compiled)
    d = placed(real_torch.put, operands())
    assert torch.equal(torch.vmap(ndsift.take)(d.x, d.j), d.x.gather(1, d.j))
    _, tangent = torch.func.jvp(lambda x: ndsift.permuted(x, 1, seed=1), (d.x,), (d.y,))
    assert torch.equal(tangent, ndsift.permuted(d.y, 1, seed=1))


@pytest.mark.filterwarnings("ignore")
def test_the_compilers_graphs_leave_out_what_waits_or_reads_a_seed(real_torch):
    torch = real_torch.module

    def model(x, i, seed):
        return ndsift.take(x, i, 0), ndsift.permutation(x, seed=seed), ndsift.permuted(x)

    compiled, orders = torch.compile(model, mode="reduce-overhead"), set()
    for seed in range(5):  # it warms up, records, and then replays
        torch.compiler.cudagraph_mark_step_begin()
        d = placed(real_torch.put, operands(seed))
        x = real_torch.put(operands()["x"])
        *seeded, unseeded = compiled(x, d.i, torch.tensor(seed))
        assert all(map(torch.equal, seeded, model(x, d.i, seed)))
        orders.add(str(unseeded.tolist()))
    assert len(orders) == 5


def test_a_trace_for_a_gpu_uploads_no_number_and_takes_no_host_array():
    torch = pytest.importorskip("torch")
    from torch._subclasses import FakeTensorMode
    from torch.fx.experimental.proxy_tensor import make_fx

    with FakeTensorMode():
        x = torch.empty(4, device="cuda")
        with pytest.raises(TypeError, match="indices is in host memory"):
            ndsift.take(x, np.array([1, 2]))
        code = make_fx(lambda x: ndsift.where(x, x, 0.5))(x).code
    assert "aten.full" in code
    assert "_to_copy" not in code


def test_no_operator_is_given_a_number_that_is_still_on_the_host():
    torch = pytest.importorskip("torch")
    from torch._subclasses import FakeTensorMode
    from torch.fx.experimental.proxy_tensor import make_fx

    for call in [
        lambda x, number: ndsift.where(x, x, number),
        lambda x, number: ndsift.take(x, number, 0),
    ]:
        with FakeTensorMode():
            x, number = torch.empty(4, 5, device="cuda"), torch.empty((), dtype=torch.int64)
            graph = make_fx(call)(x, number).graph
        (node,) = [each for each in graph.nodes if "ndsift" in str(each.target)]
        assert all(each.meta["val"].is_cuda for each in node.all_input_nodes)
