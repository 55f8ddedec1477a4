"""The same bad argument gives the same error, whichever engine the arrays go to."""

import importlib.util

import numpy as np
import pytest

import ndsift
from support import devices
from support.calls import EVERY_CALL

BAD_OPTIONS = {
    "axis": [9, -9, 0.5, "0", (0, 0)],
    "batch_dims": [0.5, 9],
    "dims": [(-4, 5), (4.0, 5), (4,)],
    "dtype": [float, "u1"],
    "empty": [0.5, 2**63],
    "fill_value": ["text", [1, 2]],
    "k": [-1, 0.5],
    "limit": [-1, 0.5],
    "mode": ["clamp", 7],
    "order": ["K"],
    "seed": [-1, 0.5, True],
    "shape": [(-2, 2), "2"],
}
# These cannot be floats.
BAD_ARRAYS = ["indices", "mask"]


def ragged(a):
    return ndsift.asragged(a) if a.ndim > 1 else a


@pytest.fixture(params=["ragged", "dask", "torch", "gradients", "cuda"])
def convert(request, monkeypatch):
    """Turn an array into one that an engine takes."""
    name = request.param
    if name == "ragged":
        return ragged
    if name == "dask":
        return pytest.importorskip("dask.array").from_array
    torch = pytest.importorskip("torch")
    if name != "cuda":
        return lambda a: torch.tensor(
            a, requires_grad=name != "torch" and a.dtype.kind == "f"
        ).clone()
    if not importlib.util.find_spec("ndsift._cuda"):
        pytest.skip("needs a build with NDSIFT_CUDA=ON or HOST")
    from ndsift._cuda import ON_HOST

    return devices.Torch(ON_HOST, monkeypatch).put


def error_of(call, convert, **overrides):
    try:
        call(convert, **overrides)
    except (TypeError, ValueError, IndexError, OverflowError) as error:
        return type(error), str(error)
    return None


def test_bad_options(convert):
    compared = 0
    for name, call in EVERY_CALL.items():
        if error_of(call, convert):  # the engine lacks it
            continue
        for option in call.parameters.keys() & BAD_OPTIONS.keys():
            for value in BAD_OPTIONS[option]:
                if wanted := error_of(call, np.asarray, **{option: value}):
                    compared += 1
                    assert error_of(call, convert, **{option: value}) == wanted, (name, option)
    assert compared >= 30


def test_bad_dtypes(convert):
    compared = 0
    for name, call in EVERY_CALL.items():
        for argument in call.parameters.keys() & BAD_ARRAYS if not error_of(call, convert) else ():
            floats = np.array(call.bound.arguments[argument], float)
            wanted = error_of(call, np.asarray, **{argument: floats})
            assert wanted[0] is TypeError
            assert error_of(call, convert, **{argument: convert(floats)}) == wanted, name
            compared += 1
    assert compared >= 2


def test_the_list_has_every_public_function():
    runtime = {"get_include", "get_num_threads", "set_num_threads", "show_config", "release_memory"}
    public = {getattr(module, name) for module in (ndsift, ndsift.tf) for name in module.__all__}
    listed = {call.function for call in EVERY_CALL.values()}
    missing = {each.__name__ for each in public - listed if callable(each)}
    assert missing == {*runtime, "LazyPermutation", "TopKResult"}  # these take no array
