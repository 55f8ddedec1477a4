"""A tensor gets the same treatment with and without a gradient, and under torch's modes."""

import functools
import sys

import numpy as np
import pytest

import ndsift
from support.calls import CALLS, EVERY_CALL, expected, parts
from support.engines import takes
from support.process import run_python

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.filterwarnings("ignore:.*(torch.jit.|Dynamo|Graph break)")


def counting_flops(call):
    from torch.utils.flop_counter import FlopCounterMode

    with FlopCounterMode(display=False):
        return call()


def checkpointing_selectively(call):
    from torch.utils import checkpoint

    def step(x):
        results.append(call())
        return x.sin().sin()

    results, x = [], torch.ones(2, requires_grad=True)
    keep = functools.partial(checkpoint.create_selective_checkpoint_contexts, [])
    checkpoint.checkpoint(step, x, use_reentrant=False, context_fn=keep).sum().backward()
    return results[-1]


@pytest.mark.parametrize("mode", [counting_flops, checkpointing_selectively])
def test_a_mode_that_only_watches_changes_nothing(mode):
    for name, call in EVERY_CALL.items():
        results = parts(mode(functools.partial(call, torch.tensor)))
        for result, wanted in zip(results, expected(name), strict=True):
            np.testing.assert_array_equal(np.asarray(result), wanted, name)


def test_a_tracer_would_miss_a_mask():
    from torch.fx.experimental.proxy_tensor import make_fx

    with pytest.raises(TypeError, match="compare does not take"):
        make_fx(lambda x: ndsift.where(ndsift.compare(x, ">", 0), x, 0))(torch.ones(3))


@pytest.mark.parametrize(
    "call",
    [
        lambda x: ndsift.where(x > 0, x, 0),
        lambda x: ndsift.where(x[0] > 0, 1.0, x),
        lambda x: ndsift.where(x > 0, x, x.contiguous()),
        lambda x: ndsift.where_rows([True, False], x, -x),
        lambda x: ndsift.permutation(x, 2, seed=1),
        lambda x: ndsift.permuted(x, 1, seed=1),
        lambda x: ndsift.boolean_mask(x, [True, False, True], 1),
    ],
)
def test_the_layout_is_kept_with_a_gradient(call, rng):
    x = torch.tensor(rng.normal(size=(2, 3, 4, 5))).contiguous(memory_format=torch.channels_last)
    plain, tracked = call(x), call(x.requires_grad_())
    assert tracked.equal(plain)
    assert tracked.stride() == plain.stride()
    assert torch.autograd.gradcheck(call, x, fast_mode=True)


class Tagged(torch.Tensor):
    pass


@pytest.mark.parametrize("gradient", [False, True])
def test_a_subclass_comes_back(gradient):
    def convert(a):
        tensor = torch.tensor(a, requires_grad=gradient and a.dtype.kind == "f")
        return tensor.clone().as_subclass(Tagged)

    for name, call in CALLS.items():
        if takes("gradients", name) or not gradient:
            assert {type(each) for each in parts(call(convert))} == {Tagged}, name
    weights = torch.nn.Parameter(torch.ones(3), requires_grad=gradient)
    assert type(ndsift.take(weights, [0])) is torch.Tensor  # as in torch


WRITES = [
    lambda x: ndsift.shuffle(x, seed=1),
    lambda x: ndsift.permuted(x, 0, seed=1, out=x),
    lambda x: ndsift.put_along_axis(x, torch.zeros_like(x), 7, 0),
    lambda x: ndsift.where(x > 1, 0, x, out=x),
]


@pytest.mark.parametrize("write", WRITES)
def test_an_inference_tensor_is_written_only_in_inference_mode(write):
    with torch.inference_mode():
        x = torch.arange(9)
    with pytest.raises(RuntimeError, match="inference tensor"):
        write(x)
    assert x.tolist() == list(range(9))
    with torch.inference_mode():
        write(x)
    assert x.tolist() != list(range(9))


@pytest.mark.parametrize("write", WRITES)
def test_a_compiled_write_to_overlapping_memory_is_refused(write):
    torch.compiler.reset()
    base = torch.arange(6)
    with pytest.raises(ValueError, match="overlaps itself"):
        torch.compile(write, backend="eager")(base.unfold(0, 3, 1))
    assert base.tolist() == list(range(6))
    torch.compiler.reset()
    ours, theirs = (torch.arange(24).reshape(4, 6) for _ in range(2))
    torch.compile(write, backend="eager", fullgraph=True)(ours.T[::2])
    write(theirs.T[::2])
    assert ours.equal(theirs)


@pytest.mark.parametrize("gradient", [False, True])
def test_labels_and_values_are_checked_with_a_gradient_too(gradient):
    pd = pytest.importorskip("pandas")
    x = torch.zeros(3, requires_grad=gradient).clone()
    indices, values = pd.Series([0, 1], list("ab")), pd.Series([5.0, 6.0], list("ba"))
    with pytest.raises(ValueError, match="labels"):
        ndsift.put_along_axis(x, indices, values, 0)
    ndsift.put_along_axis(x, indices, values.sort_index(), 0)
    assert x.tolist() == [6, 5, 0]


def test_an_empty_search_fails_when_it_is_traced():
    with pytest.raises(ValueError, match="is empty") as eager:
        ndsift.argmax(torch.ones(2, 0), 1)
    for search in ndsift.argmax, ndsift.argmax_coords:
        with pytest.raises(ValueError, match="is empty") as traced:
            search(torch.ones(2, 0, device="meta"), 1)
        assert str(traced.value) == str(eager.value)


@pytest.mark.parametrize(
    "convert", [np.array, torch.tensor, lambda x: torch.tensor(x).requires_grad_()]
)
def test_top_k_of_a_single_number(convert):
    values, indices = ndsift.top_k(convert(3.0), 1, axis=None)
    assert (values.tolist(), indices.tolist()) == ([3.0], [0])


def test_a_torch_without_a_private_name_says_which_versions_work():
    script = """
        import torch
        import ndsift
        del torch._C._after_autograd_keyset
        try:
            ndsift.argmax(torch.ones(2))
        except ImportError as error:
            print(error)
    """
    assert "known to work: 2.11" in run_python(script).stdout


def python_calls(call):
    names = []
    call()
    sys.setprofile(lambda frame, event, _: event == "call" and names.append(frame.f_code.co_name))
    try:
        call()
    finally:
        sys.setprofile(None)
    return names


@pytest.mark.parametrize(
    "convert", [torch.tensor, lambda a: torch.nn.Parameter(torch.tensor(a), False)]
)
def test_plain_tensors_are_picked_read_and_wrapped_in_the_binding(convert):
    x, indices = np.arange(6.0), np.array([2, 0])
    on_arrays = python_calls(functools.partial(ndsift.take, x, indices))
    on_tensors = python_calls(functools.partial(ndsift.take, convert(x), convert(indices)))
    assert len(on_arrays) < len(on_tensors) <= len(on_arrays) + 3


def test_a_function_mode_sees_the_result():
    class Noting(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            seen.append(function.__name__)
            return function(*args, **kwargs or {})

    seen, x = [], torch.arange(3)
    with Noting():
        assert ndsift.argmax(x) == 2
    assert "_first" in seen
