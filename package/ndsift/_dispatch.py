"""Picking the engine for a call, from the types of all its operands."""

import functools
import importlib
from types import SimpleNamespace
from typing import Any, NoReturn

from numpy import ndarray

from ._arguments.dtypes import PYTHON_SCALARS
from ._arguments.inputs import as_array, is_instance
from ._engines import dense
from ._ragged import convert
from ._ragged.array import Ragged, asragged
from ._types import ABSENT

_DENSE_TYPES = frozenset([ndarray, list, tuple, bool, int, float, str, type(None), type(ABSENT)])

# (engine, module, class)
_LIBRARIES = [
    ("dask", "dask.array", "Array"),
    ("torch", "torch", "Tensor"),
    ("cuda", "cupy", "ndarray"),
]

# Each engine's arrays in words, and the way round a function that it lacks.
_ENGINES = {
    "ragged": ("ragged arrays", "pass their flat_values"),
    "dask": ("Dask arrays", "compute them first, or call it on each chunk with map_blocks"),
}


def _refuse(function: str, name: str, *_: Any) -> NoReturn:
    arrays, advice = _ENGINES[name]
    raise TypeError(f"{function} does not take {arrays}; {advice}")


@functools.cache
def engine(name: str) -> Any:
    module = importlib.import_module(f"{__package__}._engines.{name}")
    refusals = {each: functools.partial(_refuse, each, name) for each in dense.__all__}
    return SimpleNamespace(**refusals | {each: getattr(module, each) for each in module.__all__})


def engine_for(*operands: Any) -> Any:
    for operand in operands:
        if type(operand) not in _DENSE_TYPES:
            return _look_closer(operands)
    return dense


def _look_closer(operands: tuple[Any, ...]) -> Any:
    """Each engine refuses, by name, the operands of a later one that it cannot read."""
    others = [each for each in operands if type(each) not in _DENSE_TYPES]
    if any(isinstance(each, Ragged) or convert.is_foreign(each) for each in others):
        return engine("ragged")
    for name, module, class_name in _LIBRARIES:
        if any(is_instance(each, module, class_name) for each in others):
            return engine(name)
    return dense


def with_shapes(operands: dict[str, Any]) -> list[Any]:
    """Return named operands as Python scalars or arrays, which go to the same engines."""
    ragged = engine("ragged")
    lists_are_ragged = engine_for(*operands.values()) is ragged
    shaped = []
    for name, value in operands.items():
        own = engine_for(value)
        if own is ragged or (lists_are_ragged and convert.is_nested_list(value)):
            value = asragged(value)
        elif own is dense and type(value) not in PYTHON_SCALARS:
            value = as_array(value, name)
        shaped.append(value)
    return shaped
