"""Picking the engine for a call, from the types of its operands.

`_backend/base.py` says what an engine is. Each picker takes the name of the function, and refuses
by that name the arrays of an engine that lacks it.
"""

import functools
import importlib
import sys
from typing import Any, cast

import numpy as np

from .._backend.base import Engine
from .._backend.cpu import CPU, Cpu
from .._backend.gpu_libraries import library_of
from .._interop import nested
from .._interop.libraries import is_instance, offers_arrow
from .._interop.owners import column_of
from .._types import ABSENT

# The keys of a dict, since older versions of Dynamo cannot look into a set.
_PLAIN = dict.fromkeys([np.ndarray, list, tuple, range, bool, int, float, complex, str, type(None)])
_PLAIN |= dict.fromkeys([type(ABSENT), *np.sctypeDict.values()])


def treat_as_plain(cls: type) -> None:
    """Let a type of ours, which any engine can read as a NumPy array, pick no engine."""
    _PLAIN[cls] = None


def pick_engine(function: str, *operands: Any, out: Any = None, fill: Any = None) -> Engine:
    """Pick for a function that moves items. ``fill`` picks no library, but may need a gradient."""
    for operand in operands:
        if type(operand) not in _PLAIN:
            break
    else:
        if (out is None or type(out) in _PLAIN) and (fill is None or type(fill) in _PLAIN):
            return CPU
    return _pick(function, operands, out, fill, True)


def pick_index_engine(function: str, operand: Any, out: Any = None) -> Engine:
    """Pick for a function that gives indices or counts, which have no gradient."""
    if type(operand) in _PLAIN and out is None:
        return CPU
    return _pick(function, (operand,), out, None, False)


def cpu_for(function: str, *operands: Any, gradients: bool = True) -> Cpu:
    """Pick for a function that only the CPU backends offer, and so needs no branch.

    A tensor that needs a gradient is refused, unless the result can have no ``gradients``.
    """
    for operand in operands:
        if type(operand) not in _PLAIN:
            return cast(Cpu, _pick(function, operands, None, None, gradients))
    return CPU


def ragged_engine(out: Any = None) -> Engine:
    return cast(Engine, _load("_ragged.ops.engine").RaggedEngine(out))


def is_ragged(value: Any) -> bool:
    return is_instance(value, "ndsift", "Ragged") or nested.is_foreign(value)


@functools.cache
def _load(module: str) -> Any:
    """An engine is imported on first use, since it may import torch or Dask."""
    return importlib.import_module(f"..{module}", __package__)


def _pick(function: str, operands: tuple[Any, ...], out: Any, fill: Any, gradients: bool) -> Engine:
    columns = [column_of(each) for each in operands if offers_arrow(each)]
    on: Engine = _engine_of_types(function, operands, out, fill, gradients)
    on.columns = columns
    if not on.offers(function):
        raise on.refusal(function)
    return on


def _engine_of_types(
    function: str, operands: tuple[Any, ...], out: Any, fill: Any, gradients: bool
) -> Any:
    """The first kind that is present wins. Its engine refuses the operands that it cannot read."""
    others = [each for each in (*operands, out) if type(each) not in _PLAIN]
    tensor = getattr(sys.modules.get("torch"), "Tensor", ())
    tensors = [each for each in others if isinstance(each, tensor)]
    plain = len(tensors) == len(others)
    if not plain and any(map(is_ragged, others)):
        return ragged_engine(out)
    if not plain and any(is_instance(each, "dask.array", "Array") for each in others):
        return _load("_dask.engine").DaskEngine(out)
    if seen := [*tensors, fill] if isinstance(fill, tensor) else tensors:
        if sys.modules["torch"].compiler.is_dynamo_compiling():
            from .._torch.dynamo import TracedEngine, outside_graph  # Dynamo cannot follow `_load`

            if (traced := TracedEngine(seen, plain)).offers(function):
                return traced
            return outside_graph(_engine_of_types, function, operands, out, fill, gradients)
        # A mode that only watches, such as a profiler's, is shown an operator if there is one.
        state = _load("_interop.torch_private")
        if (required := state.is_observed(seen, gradients)) or state.is_watched():
            operators = _load("_torch.engine").TorchEngine(seen, plain)
            if required or operators.offers(function):
                return operators
    for each in others:
        if isinstance(each, tensor):
            if each.is_cuda:
                return _load("_backend.tensors").TensorCuda(tensors, library_of(each))
        elif library := library_of(each):
            return _load("_backend.cuda").Cuda(library)
    return _load("_backend.tensors").TensorCpu(tensors) if tensors else Cpu()
