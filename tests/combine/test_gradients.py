"""The derivatives of `group_reduce`, and its operator under torch's compiler and transforms."""

import math

import pytest

import ndsift

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.filterwarnings("ignore:.*torch.jit.")

KEYS = torch.tensor([[0, 3, 0], [-1, 0, 3], [1, 1, -1], [3, 0, 0]])
OPS = ("mean", "count", "sum", "argmax")


def drawn(*shape, dtype=torch.float64):
    generator = torch.Generator().manual_seed(len(shape))
    return (torch.rand(shape, dtype=dtype, generator=generator) + 0.5).requires_grad_()


@pytest.mark.parametrize(
    ("values", "weights", "skipnan"),
    [
        (drawn(4, 3), drawn(4, 3), False),
        (drawn(4, 1, 2), drawn(3), True),
        (drawn(4, 3, 2), None, True),
        (drawn(), drawn(4, 1), False),
        (drawn(4, 3, dtype=torch.complex128), drawn(), False),
    ],
)
def test_derivatives_against_differences(values, weights, skipnan):
    gaps = torch.zeros(values.shape, dtype=torch.float64)
    gaps.view(-1)[1::3] = math.nan if skipnan else 0

    def call(values, empty, weights=None):
        options = {"weights": weights, "skipnan": skipnan, "empty": empty, "ignore": -1}
        mean, _, total = ndsift.group_reduce(values + gaps, KEYS, OPS[:3], **options)
        return mean, total

    inputs = values, drawn(), *([] if weights is None else [weights])
    assert torch.autograd.gradcheck(call, inputs, check_forward_ad=True, fast_mode=True)
    assert torch.autograd.gradgradcheck(call, inputs, check_fwd_over_rev=True, fast_mode=True)


def test_a_gradient_changes_no_result():
    values, weights = drawn(4, 1, 2, dtype=torch.float32), drawn(3, dtype=torch.float32)
    options = {"ignore": -1, "empty": -1, "dtype": torch.float64}
    found = ndsift.group_reduce(values, KEYS, OPS, weights=weights, **options)
    plain = ndsift.group_reduce(values.detach(), KEYS, OPS, weights=weights.detach(), **options)
    torch.testing.assert_close(found, plain, rtol=0, atol=0)
    assert [each.requires_grad for each in found] == [True, False, True, False]
    peak, total = ndsift.group_reduce(
        values.detach(), KEYS, ("max", "sum"), weights=weights, **options
    )
    assert (peak.requires_grad, total.requires_grad) == (False, True)


@pytest.mark.parametrize("of_gap", [5, math.nan, math.inf])
def test_what_is_left_out_gets_a_zero_gradient(of_gap):
    values = torch.tensor([2.0, math.nan, math.inf, 4], requires_grad=True)
    weights = torch.tensor([1.0, of_gap, math.nan, 3], requires_grad=True)
    options = {"weights": weights, "skipnan": True, "ignore": -1}
    ndsift.group_reduce(values, [0, 0, -1, 0], "mean", **options).backward()
    assert values.grad.tolist() == [0.25, 0, 0, 0.75]
    assert weights.grad.tolist() == [-0.375, 0, 0, 0.125]

    def mean(values, weights):
        return ndsift.group_reduce(values, [0, 0, -1, 0], "mean", **options | {"weights": weights})

    assert torch.func.jvp(mean, (values, weights), (torch.ones(4), weights))[1].tolist() == [1]


@pytest.mark.parametrize("dtype", [torch.uint16, torch.uint64, torch.bool])
def test_whole_weights_of_complex_values(dtype):
    values, weights = drawn(2, dtype=torch.complex128), torch.tensor([1, 0]).to(dtype)
    total = ndsift.group_reduce(values, [0, 0], "sum", weights=weights, ignore=-1)
    assert torch.autograd.grad(total.real, values)[0].tolist() == [1, 0]


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_the_mean_of_a_large_group_of_small_floats(dtype):
    values = torch.ones(70_000, dtype=dtype, requires_grad=True)
    mean = ndsift.group_reduce(values, torch.zeros(70_000, dtype=torch.uint8), "mean")
    ours, theirs = (torch.autograd.grad(each, values)[0] for each in (mean, values.mean()))
    assert torch.equal(ours, theirs)
    assert ours[0] > 0


def test_any_integer_can_be_ignored():
    values, keys = drawn(3), torch.tensor([1, 2**64 - 1, 0], dtype=torch.uint64)
    total = ndsift.group_reduce(values, keys, "sum", ignore=2**64 - 1).sum()
    assert torch.autograd.grad(total, values)[0].tolist() == [1, 0, 1]
    for far in 2**64, -(2**70):
        assert ndsift.group_reduce(values, [0, 0, 0], "count", ignore=far).tolist() == [3]


def test_no_derivative_is_dropped():
    def peaks(values):
        return ndsift.group_reduce(values, [0, 1, 0], ("sum", "last"))[1]

    x = drawn(2, 3).detach()
    for transformed in torch.func.jacrev(torch.vmap(peaks)), torch.func.jacfwd(torch.vmap(peaks)):
        with pytest.raises(TypeError, match="op='last' does not take"):
            transformed(x)


def test_saved_keys_must_not_change():
    keys = torch.tensor([0, 1, 0])
    total = ndsift.group_reduce(drawn(3), keys, "sum")[0]
    keys[0] = 1
    with pytest.raises(RuntimeError, match="inplace"):
        total.backward()


def bars(values, weights, keys):
    ops = ("first", "max", "mean", "count")
    options = {"weights": weights, "skipnan": True, "ignore": -1, "empty": 0}
    return ndsift.group_reduce(values, (keys, torch.arange(3)), ops, (4, 3), **options)


def test_a_batch_of_calls():
    values, weights = drawn(2, 4, 1).detach(), drawn(2, 4, 3).detach()
    for dims in (0, None), (0, 0), (None, 0):
        given = [x if dim == 0 else x[0] for x, dim in zip((values, weights), dims, strict=True)]
        entries = [
            bars(*[x[at] if dim == 0 else x for x, dim in zip(given, dims, strict=True)], KEYS)
            for at in range(2)
        ]
        expected = tuple(map(torch.stack, zip(*entries, strict=True)))
        torch.testing.assert_close(torch.vmap(bars, (*dims, None))(*given, KEYS), expected)


@pytest.mark.parametrize("backend", ["aot_eager", pytest.param("inductor", marks=pytest.mark.slow)])
def test_one_graph(backend):
    def model(values, weights, keys):
        narrow = ndsift.group_reduce(values, keys, "sum", 4, ignore=-1, dtype=torch.float32)
        means, counts = ndsift.group_reduce(
            values, keys, OPS[:2], 4, weights=0.5, ignore=-1, empty=0
        )
        return narrow, means, counts, *bars(values.detach(), weights, keys)

    torch.compiler.reset()
    inputs = drawn(4, 1), drawn(4, 3)
    results = [
        f(*inputs, KEYS) for f in (model, torch.compile(model, fullgraph=True, backend=backend))
    ]
    torch.testing.assert_close(*results)
    losses = [sum(each.square().sum() for each in found) for found in results]
    torch.testing.assert_close(*(torch.autograd.grad(each, inputs) for each in losses))


def test_a_batch_of_keys_with_different_numbers_of_groups():
    with pytest.raises(ValueError, match="such as ngroups"):
        torch.vmap(lambda keys: ndsift.group_reduce(torch.ones(3), keys, "sum"))(KEYS.abs())
