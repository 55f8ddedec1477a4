"""Picking the engine for a call, from the types of its operands."""

import functools
import importlib
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from .._backend.base import Engine
from .._backend.cpu import CPU, Cpu
from .._backend.gpu_libraries import library_of
from .._interop import nested
from .._interop.libraries import is_instance
from .._types import ABSENT

# The keys of a dict, since older versions of Dynamo cannot look into a set.
_PLAIN = dict.fromkeys([np.ndarray, list, tuple, range, bool, int, float, complex, str, type(None)])
_PLAIN |= dict.fromkeys([type(ABSENT), *np.sctypeDict.values()])


def treat_as_plain(cls: type) -> None:
    """Let a type of ours, which any engine can read as a NumPy array, pick no engine."""
    _PLAIN[cls] = None


@functools.cache
def _load(module: str, name: str) -> Callable[..., Engine]:
    """An engine is imported on first use, since it may import torch or Dask."""
    return getattr(importlib.import_module(f"..{module}", __package__), name)  # type: ignore[no-any-return]


def ragged_engine(out: Any = None) -> Engine:
    return _load("_ragged.ops.engine", "RaggedEngine")((), out)


def is_ragged(value: Any) -> bool:
    return is_instance(value, "ndsift", "Ragged") or nested.is_foreign(value)


def engine_for(*operands: Any, out: Any = None, fill: Any = None) -> Engine:
    """``fill`` does not pick a library, but it may need a gradient."""
    for operand in operands:
        if type(operand) not in _PLAIN:
            break
    else:
        if (out is None or type(out) in _PLAIN) and (fill is None or type(fill) in _PLAIN):
            return CPU
    return _look_closer(operands, out, fill, moves_items=True)


def engine_of(operand: Any, out: Any = None) -> Engine:
    """Pick for a function that gives positions or counts, which have no gradient."""
    return CPU if type(operand) in _PLAIN and out is None else _look_closer((operand,), out)


def _look_closer(
    operands: tuple[Any, ...], out: Any, fill: Any = None, moves_items: bool = False
) -> Engine:
    """Each engine refuses, by name, the operands of a later one that it cannot read."""
    others = [each for each in (*operands, out) if type(each) not in _PLAIN]
    tensor = getattr(sys.modules.get("torch"), "Tensor", ())
    tensors = [each for each in others if isinstance(each, tensor)]
    if len(tensors) < len(others):
        if any(map(is_ragged, others)):
            return ragged_engine(out)
        if any(is_instance(each, "dask.array", "Array") for each in others):
            return _load("_dask.engine", "DaskEngine")(others, out)
    if seen := [*tensors, fill] if isinstance(fill, tensor) else tensors:
        plain = len(tensors) == len(others)
        if _is_dynamo_tracing():
            from .._torch.dynamo import TracedEngine  # Dynamo cannot follow `_load`

            return TracedEngine(seen, out, plain)
        if _load("_interop.tensors", "is_observed")(seen, moves_items):
            return _load("_torch.engine", "TorchEngine")(seen, out, plain)
    for each in others:
        if not isinstance(each, tensor):
            if library := library_of(each):
                return _load("_backend.cuda", "Cuda")(library)
        elif each.is_cuda:
            return _load("_backend.tensor_rules", "TensorCuda")(library_of(each))
    return _load("_backend.tensor_cpu", "TensorCpu")() if tensors else Cpu()


def _is_dynamo_tracing() -> bool:
    return sys.modules["torch"].compiler.is_dynamo_compiling()  # type: ignore[no-any-return]


def cpu_for(function: str, *operands: Any) -> Cpu:
    """Return the backend for a function that has only CPU kernels."""
    on = engine_for(*operands)
    if isinstance(on, Cpu):
        return on
    if on.has_kernels:
        raise TypeError(f"{function} does not take {on.arrays}; move them to the host")
    if on.has_operators and _is_dynamo_tracing():
        from .._torch.dynamo import outside_graph

        eager: Cpu = outside_graph(cpu_for, function, *operands)
        return eager
    on.refuse(function)
