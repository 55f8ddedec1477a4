"""The CUDA engine gives the CPU's results and errors. See support/devices.py for where it runs."""

import ctypes

import numpy as np
import pytest
from hypothesis import strategies as st

import ndsift
from ndsift import tf
from support import devices
from support.agreement import agree, on_drawn_cases
from support.arrays import assert_same
from support.calls import CALLS, X, expected, parts
from support.draws import SEEDS
from support.engines import taken_by


@pytest.mark.parametrize("name", taken_by("cuda"))
def test_results_are_the_cpus(gpu, name):
    assert_same(tuple(map(gpu.get, parts(CALLS[name](gpu.put)))), expected(name))


@on_drawn_cases
def test_coordinates(gpu, d):
    dims = d.shape(0, 2 ** d.one_of([8, 31, 32, 50])) + (2,) * d.one_of([0, 0, 9])
    size, order = int(np.prod(dims)), d.one_of("CF")
    flat = d.indices(d.shape(0, 3000), 0, max(size + d.one_of([0, 0, 2]), 1))
    agree(gpu, ndsift.unravel_index, flat, dims, order, dtype=d.one_of(["i4", "i8"]))
    if dims:
        mode = d.one_of(["raise", "wrap", "clip"])
        reach = d.one_of([0, 1])
        coords = tuple(d.indices(flat.shape, -n * reach, n + n * reach + (n == 0)) for n in dims)
        agree(gpu, ndsift.ravel_multi_index, coords, dims, mode, order)


@on_drawn_cases
def test_finding(gpu, d):
    a = d.numbers(d.shape(0))
    for function in ndsift.nonzero, ndsift.flatnonzero, ndsift.argwhere:
        agree(gpu, function, a, limit=d.one_of([None, 0, 3, 700]), dtype=d.one_of(["i4", "i8"]))
    axes, keepdims = d.axes(a) if a.ndim else None, d.one_of([False, True])
    agree(gpu, ndsift.count_nonzero, a, axes, keepdims=keepdims)
    options = {"skipnan": d.one_of([False, True]), "empty": d.one_of([None, -1, 77])}
    for function in ndsift.argmin, ndsift.argmax, ndsift.argmin_coords, ndsift.argmax_coords:
        agree(gpu, function, a, axes, keepdims=keepdims, **options)


@on_drawn_cases
def test_selecting(gpu, d):
    a = d.items(d.shape(size=3000))
    axis = d.axis(a) % a.ndim
    mask = d.mask(a.shape[axis : d.draw(st.integers(axis + 1, a.ndim))])
    agree(gpu, ndsift.boolean_mask, a, mask, axis)
    reach = a.shape[axis] + d.one_of([0, 0, 1]) or 1
    picks, mode = d.indices(d.shape(0, 40), -reach, reach), d.one_of(["raise", "wrap", "clip"])
    agree(gpu, ndsift.take, a, picks, d.one_of([axis, None]), mode=mode)
    agree(gpu, ndsift.take_along_axis, a, picks, None)
    shape = [d.one_of([1, n]) for n in a.shape]
    shape[axis] = d.one_of([0, 1, 9])
    picks, axes = d.indices(shape, -reach, reach), d.one_of([axis, tuple({axis, *d.axes(a)})])
    agree(gpu, ndsift.take_along_axis, a, picks, axes, fill_value=d.one_of([None, 3]))


def promotes_as_numpy(torch, *operands):
    """Tensors promote as in torch, which test_torch.py checks."""
    samples = [
        torch.from_numpy(np.empty(each.shape, each.dtype)) if type(each) is np.ndarray else each
        for each in operands
    ]
    try:
        return str(torch.result_type(*samples)) == f"torch.{np.result_type(*operands)}"
    except RuntimeError:  # where torch has no rule, NumPy's holds
        return True


@on_drawn_cases
def test_where(gpu, d):
    shape = d.shape(0)
    c, x, y = (d.numbers([d.one_of([n, n, 1]) for n in shape]) for _ in range(3))
    y = d.one_of([y, y, 300, -0.5, True, 1j])
    if isinstance(gpu, devices.Torch) and not promotes_as_numpy(gpu.module, x, y):
        y = np.flip(x).reshape(x.shape)
    agree(gpu, ndsift.where, c, x, y)


@on_drawn_cases
def test_scatter(gpu, d):
    batch, cells = d.shape(0, 20), d.one_of([1, 7, 300])
    picks = d.indices(batch + d.shape(0, 200), d.one_of([0, 0, 0, -1]), cells)
    values = d.items(picks.shape[d.one_of([0, 1]) :])
    agree(gpu, ndsift.scatter, picks, values, (*batch, cells), batch_dims=len(batch), fill_value=2)


@on_drawn_cases
def test_shuffles(gpu, d):
    a, seed = d.items(d.shape(size=4000)), d.draw(SEEDS)
    agree(gpu, ndsift.permutation, a, d.axis(a), seed=seed)
    agree(gpu, ndsift.permuted, a, d.one_of([d.axis(a), None]), seed=seed)
    order = ndsift.permutation(a.size, seed=seed)
    order[d.rng.integers(a.size or 1, size=min(a.size, d.one_of([0, 0, 2])))] += 1
    agree(gpu, ndsift.invert_permutation, d.layout(order))


def test_extremes_of_special_floats(gpu):
    specials = np.array([0.0, -0.0, np.inf, -np.inf, np.nan, -np.nan, 1e-40, -1])
    lanes = np.stack(np.meshgrid(specials, specials, specials), -1)
    pairs = np.ascontiguousarray(np.stack([lanes, lanes[::-1, ::-1].T.reshape(lanes.shape)], -1))
    for a in lanes, lanes.astype("f4"), lanes.astype("f2"), pairs.view("c16")[..., 0]:
        for function in ndsift.argmin, ndsift.argmax:
            for skipnan in False, True:
                assert agree(gpu, function, a, -1, skipnan=skipnan, empty=-1) is None


BAD_CALLS = [
    (ndsift.unravel_index, np.array([1, 2**64 - 1], np.uint64), (7, 6)),
    (ndsift.unravel_index, np.array([1.0]), (7, 6)),
    (ndsift.ravel_multi_index, (np.array([1, 2]), [0, 2**70]), (7, 6)),
    (ndsift.ravel_multi_index, np.array(3), (7,)),
    (ndsift.take, X, np.array([[0, 6], [7, 1]]), 0),
    (ndsift.take, X[:0], [0], 0),
    (tf.gather, X, np.array([-1])),
    (ndsift.boolean_mask, X, np.ones(6, int)),
    (ndsift.scatter, np.array([0, -1]), 1.0, (3,)),
    (ndsift.invert_permutation, np.array([2, 0, 2, 0])),
    (ndsift.argmin, X[:, :0], 1),
]


@pytest.mark.parametrize("call", BAD_CALLS, ids=lambda call: call[0].__name__)
def test_an_error_is_the_cpus_and_the_device_still_works(gpu, call):
    assert agree(gpu, *call) is not None
    assert agree(gpu, ndsift.take, X, np.array([1])) is None


def test_lists_are_copied_to_the_device(gpu):
    flags = [True, False] * 3
    assert agree(gpu, ndsift.where_rows, flags, X.astype(float), [1, 2, 3, 4]) is None
    assert agree(gpu, tf.where_v1, flags, X[:, 0, 0], [1.5] * 6) is None
    assert agree(gpu, ndsift.take, [5, 6, 7], np.array([2, 0])) is None


def test_writes_reach_the_target(gpu):
    a = np.arange(60).reshape(10, 6)
    base = gpu.put(a)
    ndsift.shuffle(base[:, 1], seed=1)
    ndsift.shuffle(a[:, 1], seed=1)
    assert ndsift.permuted(base, 1, seed=2, out=base) is base
    ndsift.permuted(a, 1, seed=2, out=a)
    ndsift.take(base[:5], [4, 3, 2, 1, 0], 0, out=base[2:7])
    ndsift.take(a[:5], [4, 3, 2, 1, 0], 0, out=a[2:7])
    kept = ndsift.boolean_mask(base[0], [False, True] * 3, out=base[9])
    assert_same(gpu.get(kept), ndsift.boolean_mask(a[0], [False, True] * 3, out=a[9]))
    assert_same(gpu.get(base), a)
    with pytest.raises(ValueError, match="overlaps itself"):
        ndsift.shuffle(gpu.put(np.broadcast_to(1, 5)))
    with pytest.raises(TypeError, match="out has dtype int64"):
        ndsift.take(gpu.put(X), [0] * 6, out=base[0])


def test_operands_must_share_a_device(gpu):
    with pytest.raises(TypeError, match=r"indices is in host memory.*move it"):
        ndsift.take(gpu.put(X), np.array([0, 1]))
    with pytest.raises(TypeError, match=r"out must be a .* on GPU 0"):
        ndsift.take(gpu.put(X), [0], out=np.zeros(1, X.dtype))
    with pytest.raises(TypeError, match="a has dtype <U1"):
        ndsift.take(["a"], gpu.put([0]))


def test_libraries_do_not_mix(cupy, torch):
    with pytest.raises(TypeError, match="a is a CuPy array on GPU 0, but indices is a torch"):
        ndsift.take(cupy.put(X), torch.put([0]))


def test_devices_do_not_mix(cupy):
    with pytest.raises(TypeError, match="on GPU 0, but indices is a CuPy array on GPU 1"):
        ndsift.take(cupy.put(X), cupy.claiming_device(1))


def test_too_many_separate_axes_are_refused(cupy):
    with pytest.raises(ValueError, match="at most 8 axes"):
        ndsift.flatnonzero(cupy.put(np.ones((2,) * 9).T))


def test_scratch_comes_from_the_library_and_may_run_out(cupy):
    x, allocate, room = cupy.put(np.arange(1000)), cupy.module.cuda.get_allocator(), [0]

    def rationed(size):
        room[0] -= 1
        if room[0] < 0:
            raise MemoryError("no room")
        return allocate(size)

    for allowed in range(2):  # the result, and then the scratch
        room[0] = allowed
        with (
            cupy.module.cuda.using_allocator(rationed),
            pytest.raises(MemoryError, match="no room"),
        ):
            ndsift.scatter(x, x, 1000, reduce="sum")
    assert_same(cupy.get(ndsift.scatter(x, x, 1000, reduce="sum")), np.arange(1000))


@pytest.mark.parametrize(("mode", "flags"), [("raise", 1), ("wrap", 0), ("clip", 0)])
def test_indices_that_cannot_be_bad_have_no_flag_to_wait_for(cupy, monkeypatch, mode, flags):
    from ndsift import _cuda

    if not _cuda.ON_HOST:
        pytest.skip("only the emulator counts waits")
    waits = ctypes.c_int64.in_dll(ctypes.CDLL(_cuda.__file__), "nds_emulator_waits")
    x, before = cupy.put(np.arange(5)), waits.value
    ndsift.ravel_multi_index((x, x), (5, 5), mode)
    ndsift.take(x, x, mode=mode)
    assert waits.value - before == 2 * flags


@pytest.mark.parametrize("name", taken_by("cuda"))
def test_bfloat16_and_gradients(torch, name):
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    wanted = parts(CALLS[name](lambda a: a.astype(bfloat16) if a.dtype == X.dtype else a))
    for tracked in False, True:

        def put(a, tracked=tracked):
            tensor = torch.put(a)
            return (
                tensor.bfloat16().requires_grad_(tracked).clone() if a.dtype == X.dtype else tensor
            )

        for result, array in zip(parts(CALLS[name](put)), wanted, strict=True):
            assert str(result.dtype) == f"torch.{array.dtype}"
            assert result.requires_grad == (tracked and result.is_floating_point())
            np.testing.assert_array_equal(torch.get(result.double()), array.astype(float))


def test_work_follows_the_current_stream(torch):
    if torch.device == "cpu":
        pytest.skip("needs a GPU")
    x = torch.put(np.zeros(1 << 24, np.int32))
    torch.module.cuda.synchronize()
    with torch.module.cuda.stream(torch.module.cuda.Stream()):
        for _ in range(200):  # still queued when the next call starts
            x += 1
        assert torch.get(ndsift.where(x, x, -1)).min() == 200


def test_a_build_without_cuda_says_what_to_do(monkeypatch):
    if devices.IS_BUILT:
        pytest.skip("needs a build without CUDA")
    x = devices.Torch(True, monkeypatch).put(np.zeros(3))
    with pytest.raises(TypeError, match="NDSIFT_CUDA=ON"):
        ndsift.argmin(x)


def test_a_machine_without_cuda_says_what_to_do(monkeypatch):
    if not devices.IS_BUILT:
        pytest.skip("needs a build with NDSIFT_CUDA=ON or HOST")
    with pytest.raises(RuntimeError, match=r"cannot use GPU 99.*nvidia-smi"):
        ndsift.argmin(devices.CuPy(True, monkeypatch).claiming_device(99))
