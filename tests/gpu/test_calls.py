"""What a call on a GPU costs, how it reads its operands, and what it leaves behind."""

import ctypes
import gc
import pickle
import sys
import weakref
from types import SimpleNamespace

import numpy as np
import pytest

import ndsift
from support.agreement import agree
from support.arrays import assert_same
from support.gpu_calls import GPU_CALLS, NEVER_WAIT, WAIT, assert_as_on_host, operands, placed

NUMBERS = ["?", "i1", "u1", "i2", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"]


@pytest.fixture
def emulator(gpu):
    if not gpu.on_host:
        pytest.skip("needs the emulator")
    library = ctypes.CDLL(sys.modules["ndsift._cuda"].__file__)
    capturing = ctypes.c_bool.in_dll(library, "nds_emulator_is_capturing")
    yield SimpleNamespace(
        waits=ctypes.c_int64.in_dll(library, "nds_emulator_waits"), capturing=capturing
    )
    capturing.value = False


def test_a_call_waits_only_for_a_count_or_a_bad_index_and_then_once(gpu, emulator):
    for name, call in (NEVER_WAIT | WAIT).items():
        d, before = placed(gpu.put, operands()), emulator.waits.value
        result = call(d)
        assert emulator.waits.value - before == (name in WAIT), name
        assert_as_on_host(gpu, result, call, operands())


def test_only_what_a_graph_would_replay_wrongly_is_refused_during_a_capture(gpu, emulator):
    d = placed(gpu.put, operands())
    emulator.capturing.value = True
    for call in NEVER_WAIT.values():
        call(d)
    for call in *WAIT.values(), GPU_CALLS["take a list"]:
        with pytest.raises(ValueError, match="CUDA graph cannot capture"):
            call(d)
    for seed in None, np.random.default_rng(0):
        for function in (
            ndsift.permutation,
            ndsift.permuted,
            ndsift.shuffle,
            ndsift.permute_together,
        ):
            with pytest.raises(ValueError, match="same order on every replay"):
                function(d.x, seed=seed)


@pytest.mark.parametrize("name", NEVER_WAIT | WAIT)
def test_a_call_makes_tens_of_python_calls(gpu, name):
    d, events = placed(gpu.put, operands(columns=6)), []
    GPU_CALLS[name](d)

    def note(frame, event, _):
        if event == "call" and "tests" not in frame.f_code.co_filename.split("/")[-3:]:
            events.append(frame.f_code.co_qualname)

    sys.setprofile(note)
    try:
        GPU_CALLS[name](d)
    finally:
        sys.setprofile(None)
    assert 5 < len(events) < 100, events


def test_a_call_takes_one_block_of_scratch_at_most(cupy):
    d, allocate, sizes = placed(cupy.put, operands()), cupy.module.cuda.get_allocator(), []
    with cupy.module.cuda.using_allocator(lambda size: sizes.append(size) or allocate(size)):
        for name, blocks in {"where of a number": 1, "take": 1, "group_reduce": 4 + 1}.items():
            sizes.clear()
            GPU_CALLS[name](d)
            assert len(sizes) == blocks, name


def test_no_operand_is_left_to_the_garbage_collector(torch):
    gc.disable()
    try:
        for name, call in (GPU_CALLS | {"fails": lambda d: ndsift.take(d.x, d.order, 0)}).items():
            d = placed(torch.put, operands())
            alive = [weakref.ref(each) for each in vars(d).values()]
            try:
                call(d)
            except IndexError:
                assert name == "fails"
            del d
            assert not any(each() is not None for each in alive), name
    finally:
        gc.enable()


def test_the_call_after_one_on_an_absent_gpu_works(cupy):
    with pytest.raises(RuntimeError, match="cannot use GPU 63"):
        ndsift.argmax(cupy.claiming_device(63))
    assert agree(cupy, ndsift.permutation, np.arange(3000), seed=1) is None


def test_subnormal_floats_survive_a_copy_and_a_cast(gpu):
    tiny = np.arange(1, 7, dtype="u4").view("f4")
    out = gpu.put(np.zeros(12, "f4"))
    ndsift.take(gpu.put(tiny), gpu.put(np.arange(6)), out=out[::2])
    assert_same(gpu.get(out)[::2].copy(), tiny)
    assert agree(gpu, ndsift.where, tiny > 0, tiny, np.zeros(6)) is None
    assert agree(gpu, ndsift.where, tiny > 0, np.arange(6, dtype="u2").view("f2"), tiny) is None


@pytest.mark.parametrize("target", NUMBERS)
def test_assigned_values_are_cast_and_checked_as_on_the_cpu(cupy, target):
    def put_masked(a, mask, values):
        ndsift.put_masked(a, mask, values)
        return a

    samples = [0, 1, -1, 255, 2049, 70_000, 2**53 + 1, np.uint64(2**63 + 2**39 + 1)]
    samples += [0.5, 1e-7, 1e39, np.inf, -np.nan, 1j]
    for source in NUMBERS:
        for sample in samples:
            given = np.array([False, sample])
            with np.errstate(all="ignore"):
                values = (given if source[0] == "c" else given.real).astype(source)
            agree(cupy, put_masked, np.zeros(2, target), np.ones(2, bool), values)
    assert 30 < cupy.returned["put_masked"] <= cupy.tried["put_masked"]


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn", "float8_e5m2", "uint16", "uint64"])
def test_dtypes_that_numpy_or_torchs_kernels_lack(torch, name):
    dtype, items = getattr(torch.module, name), np.arange(240.0).reshape(12, 20) % 8
    mask = np.arange(20) % 3 == 0
    for call in [
        lambda x, mask: ndsift.take(x.T, [3, 1], 0),
        lambda x, mask: ndsift.where(mask, x, 2),
        lambda x, mask: ndsift.argmax(x, 1),
        lambda x, mask: ndsift.flatnonzero(x),
        lambda x, mask: ndsift.top_k(x, 3).values,
        lambda x, mask: ndsift.take_along_axis(x, [[-1, 2]], 1, fill_value=3),
        lambda x, mask: ndsift.scatter([4, 0, 4], x[0, :3], 6, fill_value=1),
        lambda x, mask: ndsift.scatter([4, 0], x[0, :2], 6),
    ]:
        found = call(torch.put(items).to(dtype), torch.put(mask))
        assert found.dtype in (dtype, torch.module.int64)
        assert found.cpu().double().tolist() == call(items, mask).tolist()


def test_lazy_conjugates_and_negations(torch):
    a = (np.arange(60) * (1 - 2j)).astype(np.complex64).reshape(6, 10)
    z = torch.put(a).conj()
    assert z.imag.is_neg()
    assert_same(torch.get(ndsift.take(z, [5, 1], 0)), a.conj()[[5, 1]])
    assert_same(torch.get(ndsift.argmax(z.imag, 1)), ndsift.argmax(a.conj().imag, 1))
    with pytest.raises(TypeError, match="lazy conjugate"):
        ndsift.shuffle(z, seed=1)


def test_a_tensor_whose_storage_was_freed_is_refused(torch):
    x = torch.put(np.arange(100.0))
    x.untyped_storage().resize_(0)
    with pytest.raises(TypeError, match="storage was freed"):
        ndsift.argmax(x)


def test_a_parameter_and_a_subclass(torch):
    class Tagged(torch.module.Tensor):
        pass

    a = np.arange(12.0).reshape(3, 4)
    assert_same(torch.get(ndsift.argmax(torch.module.nn.Parameter(torch.put(a)), 1)), a.argmax(1))
    x, out = (torch.put(each).as_subclass(Tagged) for each in (a, a[:2]))
    assert type(ndsift.take(x, [2, 0], 0)) is Tagged
    assert ndsift.take(x, [2, 0], 0, out=out).tolist() == a[[2, 0]].tolist()


def test_a_result_is_laid_out_as_on_the_cpu(gpu):
    x = np.arange(360.0).reshape(4, 5, 6, 3).transpose(0, 3, 1, 2)
    for call in [
        lambda x: ndsift.permutation(x, 2, seed=1),
        lambda x: ndsift.permuted(x, 2, seed=1),
        lambda x: ndsift.where(x, x, -1),
        lambda x: ndsift.boolean_mask(x, [True, False, True, True]),
    ]:
        found, wanted = call(gpu.put(x)), call(x)
        strides = getattr(found, "strides", None) or tuple(8 * step for step in found.stride())
        assert strides == wanted.strides != np.ascontiguousarray(wanted).strides
        assert_same(gpu.get(found), wanted)


def test_torchs_lack_of_memory_is_both_errors(torch):
    x = torch.put(np.zeros((1, 2**20), "u1"))
    rows = 2**30 if torch.on_host else 2**20
    with pytest.raises(torch.module.OutOfMemoryError) as raised:
        ndsift.take(x, torch.put(np.zeros(1, "i1")).expand(rows), 0)
    assert isinstance(pickle.loads(pickle.dumps(raised.value)), MemoryError)
    assert agree(torch, ndsift.permuted, np.arange(99), seed=1) is None


@pytest.mark.parametrize("protocol", ["interface", "dlpack"])
def test_another_librarys_device_array_is_refused_with_a_way_in(gpu, protocol):
    foreign = SimpleNamespace(shape=(2,), ndim=1)
    if protocol == "dlpack":
        foreign.__dlpack__, foreign.__dlpack_device__ = None, lambda: (2, 0)
    else:
        foreign.__cuda_array_interface__ = {}
    way = "from_dlpack" if protocol == "dlpack" else "as(array|_tensor)"
    with pytest.raises(TypeError, match=rf"on a GPU.*pass {gpu.module.__name__}\.{way}\(indices"):
        ndsift.take(gpu.put(np.arange(5)), foreign)
    with pytest.raises(TypeError, match=rf"on a GPU.*pass cupy\.{way}\(a"):
        ndsift.argmax(foreign)


def test_a_tensor_brings_torchs_generator_also_after_a_cupy_array(cupy):
    torch, a = pytest.importorskip("torch"), np.arange(50)
    torch.manual_seed(1)
    wanted = ndsift.permutation(torch.tensor(a))
    torch.manual_seed(1)
    assert_same(cupy.get(ndsift.permute_together(cupy.put(a), torch.tensor(a))[0]), wanted.numpy())
