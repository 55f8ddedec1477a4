"""torch.compile and torch.export. Only the slow tests run the default backend's C++ compiler."""

import numpy as np
import pytest

import ndsift
from support.process import run_python
from support.tensor_calls import FIXED_SHAPE, MASKS, MOVES, assert_equal, inputs, loss_of, torch

pytestmark = pytest.mark.filterwarnings("ignore:.*(torch.jit.|Skipping serialization|get_attr)")
slow = pytest.mark.slow
BACKENDS = ["eager", pytest.param("inductor", marks=slow)]


@pytest.fixture(autouse=True)
def _fresh_compiler():
    torch.compiler.reset()
    with torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True):
        yield


def all_of(calls):
    return lambda x, i: {name: call(x, i) for name, call in calls.items()}


@pytest.mark.parametrize(
    ("backend", "dynamic", "dtype"),
    [
        ("eager", False, "bfloat16"),
        pytest.param("aot_eager", True, "float64", marks=slow),
        pytest.param("inductor", False, "float64", marks=slow),
    ],
)
def test_every_function_is_one_graph(backend, dynamic, dtype):
    model = all_of(FIXED_SHAPE | MASKS)
    compiled = torch.compile(model, fullgraph=True, backend=backend, dynamic=dynamic)
    for seed in range(2):
        x, i = inputs(seed, rows=6 + seed * dynamic)
        x = x.to(getattr(torch, dtype)).requires_grad_()
        with torch._dynamo.config.patch(error_on_recompile=True):
            ours, theirs = compiled(x, i), model(x, i)
        assert_equal(ours, theirs)
        torch.testing.assert_close(*(torch.autograd.grad(loss_of(r), x) for r in (ours, theirs)))


def test_a_public_function_compiles_by_itself():
    x = inputs()[0]
    assert torch.compile(ndsift.argmax, fullgraph=True, backend="eager")(x) == x.argmax()


def test_a_result_of_unknown_length_goes_on_through_other_calls():
    def model(x):
        rows = ndsift.permutation(ndsift.boolean_mask(x, x[:, 0, 0] > 0), seed=1)
        peaks = ndsift.take_along_axis(rows, ndsift.argmax(rows, 1, keepdims=True), 1)
        return ndsift.where(peaks > 1, peaks, 0), ndsift.top_k(rows, 2).values

    x = inputs()[0]
    assert_equal(torch.compile(model, fullgraph=True, backend="eager")(x), model(x))


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_new_seed_needs_no_new_graph(backend):
    def model(x, step):
        return ndsift.permutation(x, seed=step), ndsift.permuted(x, seed=(2**127, step + 1))

    compiled, x = torch.compile(model, fullgraph=True, backend=backend), torch.arange(50)
    for calls, step in enumerate([2, 3, 4, 2**40, 2**63 + 5, 9]):
        with torch._dynamo.config.patch(error_on_recompile=calls > 1):
            assert_equal(compiled(x, step), model(x, step))


@pytest.mark.parametrize("backend", ["aot_eager", pytest.param("inductor", marks=slow)])
def test_no_seed_gives_a_new_order_each_time(backend):
    from torch.utils.checkpoint import checkpoint

    def model(x):
        again = checkpoint(ndsift.permutation, x, use_reentrant=False)
        return ndsift.permutation(x), ndsift.permutation(x), again

    compiled = torch.compile(model, fullgraph=True, backend=backend)
    x = torch.arange(50.0, requires_grad=True)
    torch.manual_seed(1)
    orders = [*compiled(x), *compiled(x)]
    assert len({tuple(each.tolist()) for each in orders}) == 6
    torch.manual_seed(1)
    assert_equal(compiled(x), tuple(orders[:3]))
    # Each item's gradient is its own value only if the backward pass has the same order.
    assert_equal(torch.autograd.grad(orders[2], x, orders[2])[0], x)


def test_numbers_that_change_are_not_baked_in():
    def model(x, i, fill, k):
        taken = ndsift.take_along_axis(x, i - 1, fill_value=fill)
        peaks = ndsift.group_reduce(x, i[:, 0, 0].abs(), "mean", 99, empty=fill)
        bags = ndsift.take_reduce(x, i.clamp(0, 1), "mean", empty=fill)
        return taken, peaks, bags, ndsift.where(x > 0, x, fill), ndsift.top_k(x, k, axis=0).values

    compiled = torch.compile(model, fullgraph=True, backend="eager")
    for fill, k in (0.5, 2), (1.5, 3), (2.5, 4):
        assert_equal(compiled(*inputs(), fill, k), model(*inputs(), fill, k))


@slow
@pytest.mark.filterwarnings("ignore:.*(Dynamo|Graph break)")
def test_what_a_graph_cannot_hold_runs_outside_it():
    def model(x, generator):
        mask = ndsift.compare(x, ">", 10) & ndsift.Mask(x % 2)
        lazy = ndsift.LazyPermutation(50, seed=1)
        shuffled = ndsift.permutation(x, seed=generator)
        return shuffled, ndsift.boolean_mask(x, mask), ndsift.take(x, lazy), lazy[x]

    compiled, x = torch.compile(model, backend="eager"), torch.arange(50)
    ours, theirs = np.random.default_rng(1), np.random.default_rng(1)
    for _ in range(2):
        assert_equal(compiled(x, ours), model(x, theirs))


@slow
def test_transforms_compile():
    def model(x, i):
        def loss(x):
            return loss_of([MOVES[name](x, i) for name in ("take", "scatter", "permuted")])

        both = torch.stack([x, 2 * x])
        return torch.func.vmap(torch.func.grad(loss))(both), torch.func.jvp(loss, (x,), (x,))

    compiled = torch.compile(model, fullgraph=True, backend="aot_eager")
    torch.testing.assert_close(compiled(*inputs()), model(*inputs()))


class Model(torch.nn.Module):
    def __init__(self, call):
        super().__init__()
        self.call = call

    def forward(self, x, i):
        return self.call(x, i)


@pytest.mark.parametrize("strict", [False, pytest.param(True, marks=slow)])
def test_export_with_any_number_of_rows(strict):
    model, rows = Model(all_of(FIXED_SHAPE | MASKS)), {0: torch.export.Dim("rows", min=6, max=999)}
    program = torch.export.export(model, inputs(), dynamic_shapes=(rows, rows), strict=strict)
    assert_equal(program.module()(*inputs(1, rows=9)), model(*inputs(1, rows=9)))


def test_export_refuses_to_keep_one_draw_of_a_generator():
    model = Model(lambda x, i: ndsift.permutation(x, seed=np.random.default_rng()))
    with pytest.raises(TypeError, match="make the seed an input"):
        torch.export.export(model, inputs(), strict=False)


@slow
def test_an_exported_program_loads_in_another_process(tmp_path):
    model = Model(lambda x, i: ndsift.permutation(x, seed=42))
    torch.export.save(
        torch.export.export(model, (torch.arange(10), torch.ones(1))), tmp_path / "m.pt2"
    )
    script = f"""
        import torch
        import ndsift
        ndsift.argmax(torch.empty(1, device="meta"))
        program = torch.export.load({str(tmp_path / "m.pt2")!r})
        print(program.module()(torch.arange(10), torch.ones(1)).tolist())
    """
    assert run_python(script).stdout.strip() == "[4, 5, 3, 0, 6, 1, 8, 2, 9, 7]"
