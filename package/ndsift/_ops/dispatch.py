"""Picking the engine for a call, from the types of its operands.

`_backend/base.py` says what an engine is. Each picker takes the name of the function, and refuses
by that name the arrays of an engine that lacks it.
"""

import functools
import importlib
import sys
from collections.abc import Callable
from typing import Any, cast

from .._backend.base import Engine
from .._backend.cpu import CPU, Cpu
from .._backend.cuda import engine_on_gpu
from .._interop import nested
from .._interop.libraries import PLAIN, origin_of
from .._interop.owners import column_of


def treat_as_plain(cls: type) -> None:
    """Let a type of ours, which any engine can read as a NumPy array, pick no engine."""
    PLAIN[cls] = None


def pick_engine(
    function: str, *operands: Any, out: Any = None, fill: Any = None, gradients: bool = True
) -> Engine:
    """``fill`` picks no library, but may need a gradient, unless the result can have none."""
    for operand in operands:
        if type(operand) not in PLAIN:
            return _pick(function, operand, operands, out, fill, gradients)
    if (out is None or type(out) in PLAIN) and (fill is None or type(fill) in PLAIN):
        return CPU
    return _pick(function, out, operands, out, fill, gradients)


def pick_index_engine(function: str, operand: Any, out: Any = None) -> Engine:
    """Pick for a function that gives indices or counts, which have no gradient."""
    if type(operand) in PLAIN and out is None:
        return CPU
    return _pick(function, operand, (operand,), out, None, False)


def cpu_for(function: str, operand: Any) -> Cpu:
    """Pick for a method of one of our own types, which live on the CPU."""
    return cast(Cpu, pick_engine(function, operand))


def ragged_engine(out: Any = None) -> Engine:
    return cast(Engine, _load("_ragged.ops.engine").RaggedEngine(out))


def is_ragged(value: Any) -> bool:
    return origin_of(value).library == "ragged" or nested.is_foreign(value)


def untraced(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call what Dynamo cannot trace, between two of its graphs if it is tracing."""
    if (torch := sys.modules.get("torch")) and torch.compiler.is_dynamo_compiling():
        from .._torch.dynamo import outside_graph

        return outside_graph(function, *arguments)
    return function(*arguments)


@functools.cache
def _load(module: str) -> Any:
    """An engine is imported on first use, since it may import torch or Dask."""
    return importlib.import_module(f"..{module}", __package__)


def _pick(
    function: str, first: Any, operands: tuple[Any, ...], out: Any, fill: Any, gradients: bool
) -> Engine:
    """``first`` is an operand that is not plain. If it is a tensor, the others mostly are."""
    torch: Any = sys.modules.get("torch")
    on: Engine | None = None
    if isinstance(first, getattr(torch, "Tensor", ())) and not torch.compiler.is_dynamo_compiling():
        backend = _load("_backend.tensors")
        if (lead := backend.leading(operands, out, fill, gradients)) is not None:
            if not lead.is_cuda:
                on_host: Engine = backend.TENSOR_CPU
                return on_host
            on = engine_on_gpu("torch", lead, [], True)
    if on is None:
        on = _engine_of_types(function, operands, out, fill, gradients)
    if not on.offers(function):
        raise on.refusal(function)
    return on


def _engine_of_types(
    function: str, operands: tuple[Any, ...], out: Any, fill: Any, gradients: bool
) -> Engine:
    """The first kind that is present wins. Its engine refuses the operands that it cannot read."""
    arrays, libraries, columns = [], [], {}
    has_rows = False
    for each in (*operands, out):
        if type(each) in PLAIN:
            continue
        library, _, is_column = origin_of(each)
        if library in ("torch", "cupy"):
            arrays.append((library, each))
            continue
        libraries.append(library)
        if is_column and library != "ragged" and (column := column_of(each)):
            columns[id(each)] = column
            has_rows = has_rows or column.kind == "lists"
        else:
            has_rows = has_rows or is_ragged(each)
    if has_rows:
        on = ragged_engine(out)
    elif "dask" in libraries:
        on = _load("_dask.engine").DaskEngine(out)
    else:
        on = _in_memory(function, arrays, fill, not libraries, gradients)
    on.columns = columns
    return on


def _in_memory(
    function: str, arrays: list[tuple[str, Any]], fill: Any, plain: bool, gradients: bool
) -> Any:
    """``arrays`` are the operands that may be on a GPU, each after its library's name."""
    tensors = [each for library, each in arrays if library == "torch"]
    if seen := [*tensors, fill] if origin_of(fill).library == "torch" else tensors:
        if sys.modules["torch"].compiler.is_dynamo_compiling():
            from .._torch.dynamo import TracedEngine, outside_graph  # Dynamo cannot follow `_load`

            if (traced := TracedEngine(seen, plain)).offers(function):
                return traced
            return outside_graph(_in_memory, function, arrays, fill, plain, gradients)
        # A mode that only watches, such as a profiler's, is shown an operator if there is one.
        state = _load("_interop.torch_private")
        if (required := state.is_observed(seen, gradients)) or state.is_watched():
            operators = _load("_torch.engine").TorchEngine(seen, plain)
            if required or operators.offers(function):
                return operators
    for library, each in arrays:
        if library == "cupy" or each.is_cuda:
            return engine_on_gpu(library, each, tensors, plain)
    return _load("_backend.tensors").TensorCpu(tensors, plain) if tensors else Cpu()
