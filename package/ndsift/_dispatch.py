"""Picking the engine for a call, from the types of all its operands."""

import functools
import importlib
from types import SimpleNamespace
from typing import Any, NoReturn

from numpy import ndarray

from ._engines import dense
from ._ragged import convert
from ._ragged.array import Ragged
from ._types import ABSENT

_DENSE_TYPES = frozenset([ndarray, list, tuple, bool, int, float, str, type(None), type(ABSENT)])

# Each engine's arrays in words, and the way round a function that it lacks.
_ENGINES = {
    "ragged": ("ragged arrays", "pass their flat_values"),
}


def _refuse(function: str, name: str, *_: Any) -> NoReturn:
    arrays, advice = _ENGINES[name]
    raise TypeError(f"{function} does not take {arrays}; {advice}")


@functools.cache
def engine(name: str) -> Any:
    module = importlib.import_module(f"{__package__}._engines.{name}")
    return SimpleNamespace(
        **{
            function: getattr(module, function)
            if function in module.__all__
            else functools.partial(_refuse, function, name)
            for function in dense.__all__
        }
    )


def engine_for(*operands: Any) -> Any:
    for operand in operands:
        if type(operand) not in _DENSE_TYPES:
            return _look_closer(operands)
    return dense


def _look_closer(operands: tuple[Any, ...]) -> Any:
    others = [each for each in operands if type(each) not in _DENSE_TYPES]
    if any(isinstance(each, Ragged) or convert.is_foreign(each) for each in others):
        return engine("ragged")
    return dense
