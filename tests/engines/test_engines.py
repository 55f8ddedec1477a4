"""The same bad argument gives the same error, whichever engine the arrays go to, traced or not."""

import contextlib
import importlib.util
import re

import numpy as np
import pytest

import ndsift
from support import devices
from support.calls import EVERY_CALL, OWN_TYPES
from support.engines import takes

CALLS = {name: call for name, call in EVERY_CALL.items() if name not in OWN_TYPES}
BAD_OPTIONS = {
    "axis": [9, -9, 0.5, "0", (0, 0)],
    "batch_dims": [0.5, 9],
    "dims": [(-4, 5), (4.0, 5), (4,)],
    "dtype": [float, "u1"],
    "empty": [0.5, 2**63],
    "fill_value": ["text", [1, 2]],
    "k": [-1, 0.5, 99],
    "limit": [-1, 0.5],
    "mode": ["clamp", 7],
    "order": ["K"],
    "seed": [-1, 0.5, True],
    "shape": [(-2, 2), "2"],
}
# These cannot be floats.
INTEGER_ARRAYS = ["indices", "mask"]
ERRORS = (TypeError, ValueError, IndexError, OverflowError)


class Engine:
    """`run` makes a call on the engine's arrays. `lacks` says whether a refusal is expected."""

    def __init__(self, name, convert):
        self.name, self.convert = name, convert

    def run(self, call, **overrides):
        arrays = {k: self.convert(v) for k, v in overrides.items() if type(v) is np.ndarray}
        return call(self.convert, **overrides | arrays)

    def lacks(self, name):
        engine = "graphs" if self.name in ("meta", "export") else self.name
        return engine != "torch" and not takes(engine, name)

    def error_of(self, call, **overrides):
        try:
            self.run(call, **overrides)
        except ERRORS as error:
            return type(error), str(error)
        return None


class Export(Engine):
    def run(self, call, **overrides):
        torch, arrays = pytest.importorskip("torch"), []
        with contextlib.suppress(*ERRORS):
            Engine("", lambda a: arrays.append(torch.tensor(a)) or a.copy()).run(call, **overrides)

        class Model(torch.nn.Module):
            def forward(self, *tensors):
                rest = iter(tensors)
                return Engine("", lambda a: next(rest).clone()).run(call, **overrides)

        return torch.export.export(Model(), tuple(arrays), strict=False)


NUMPY = Engine("numpy", np.array)
# Their shapes depend on values, which a meta tensor lacks.
COUNTED = {"nonzero", "flatnonzero", "argwhere", "boolean_mask"}
COUNTED |= {"boolean_mask by a list", "tf.boolean_mask", "group_reduce by coordinates"}


@pytest.fixture(params=["ragged", "dask", "torch", "gradients", "meta", "export", "cuda"])
def engine(request, monkeypatch):
    name = request.param
    if name == "ragged":
        return Engine(name, lambda a: ndsift.asragged(a) if a.ndim > 1 else a)
    if name == "dask":
        return Engine(name, pytest.importorskip("dask.array").from_array)
    torch = pytest.importorskip("torch")
    if name == "export":
        return Export(name, None)
    if name != "cuda":

        def convert(a):
            tracked = name == "gradients" and a.dtype.kind == "f"
            device = "meta" if name == "meta" else "cpu"
            return torch.tensor(a, requires_grad=tracked, device=device).clone()

        return Engine(name, convert)
    if not importlib.util.find_spec("ndsift._cuda"):
        pytest.skip("needs a build with NDSIFT_CUDA=ON or HOST")
    from ndsift._cuda import ON_HOST

    return Engine(name, devices.Torch(ON_HOST, monkeypatch).put)


def offered(engine):
    return {name: call for name, call in CALLS.items() if not engine.lacks(name)}


def test_a_good_call_works_or_is_refused_by_name(engine):
    for name, call in CALLS.items():
        if not engine.lacks(name):
            if engine.name != "meta" or name not in COUNTED:
                engine.run(call)
        elif error := engine.error_of(call):
            by_name = error[0] is TypeError and f"{call.function.__name__} " in error[1]
            for_its_rows = engine.name == "ragged" and re.search("ragged|rows", error[1])
            assert (by_name and "does not take" in error[1]) or for_its_rows, name
        else:
            assert engine.name in ("ragged", "gradients"), name


def test_bad_options(engine):
    compared = 0
    for name, call in offered(engine).items():
        for option in call.parameters.keys() & BAD_OPTIONS.keys():
            for value in BAD_OPTIONS[option]:
                if wanted := NUMPY.error_of(call, **{option: value}):
                    compared += 1
                    assert engine.error_of(call, **{option: value}) == wanted, (name, option)
    assert compared >= 30


def test_bad_dtypes(engine):
    compared = 0
    for name, call in offered(engine).items():
        for argument in call.parameters.keys() & INTEGER_ARRAYS:
            floats = {argument: np.array(call.bound.arguments[argument], float)}
            wanted = NUMPY.error_of(call, **floats)
            assert wanted[0] is TypeError
            assert engine.error_of(call, **floats) == wanted, name
            compared += 1
    assert compared >= 2


def test_bad_shapes(engine, rng):
    """Each array in turn gets another shape."""
    if engine.name == "ragged":
        pytest.skip("ragged operands pair up by their rows")
    compared = 0
    for name, call in offered(engine).items():
        for argument, array in call.bound.arguments.items():
            if type(array) is not np.ndarray or call.function is ndsift.invert_permutation:
                continue
            longer = np.add(array.shape, rng.permutation(array.ndim) == 0)
            # A single number is the size of a population, which only its value tells.
            smallest = (0,) if call.function is ndsift.choice else ()
            for shape in smallest, (2, *array.shape), longer, np.minimum(array.shape, 1):
                other = {argument: np.full(shape, argument == "p", array.dtype)}
                wanted = NUMPY.error_of(call, **other)
                # A lazy or traced call has not seen the indices yet, nor counted a mask.
                if wanted and not re.search(r"out of bounds|items, of shape [\d(), ]+$", wanted[1]):
                    compared += 1
                    assert engine.error_of(call, **other) == wanted, (name, argument, shape)
    assert compared >= 40


def test_the_list_has_every_public_function():
    runtime = {"get_include", "get_num_threads", "set_num_threads", "show_config", "release_memory"}
    public = {getattr(module, name) for module in (ndsift, ndsift.tf) for name in module.__all__}
    listed = {call.function for call in EVERY_CALL.values()}
    missing = {each.__name__ for each in public - listed if callable(each)}
    assert missing == {*runtime, "LazyPermutation", "TopKResult"}  # these take no array
