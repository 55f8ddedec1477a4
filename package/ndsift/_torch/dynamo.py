"""What Dynamo needs in order to trace a call. Only Dynamo imports this module, as it traces."""

# mypy: allow-untyped-decorators

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch.fx.experimental.symbolic_shapes import statically_known_true

from .. import _core
from .._checks import options
from .._checks.dtypes import PYTHON_SCALARS
from .._interop import tensors
from .._interop.roles import INDICES, MASK, Clamped, Role, wrapping
from .._types import SEQUENCES
from . import operands
from .engine import Operand, TorchEngine, takes_indices

# Dynamo would take NumPy calls for torch's. It runs these functions instead of reading them.
for _function in operands.as_operand, operands.as_fill, operands.as_dtype, operands.as_key:
    torch.compiler.allow_in_graph(_function)
torch.compiler.assume_constant_result(tensors.promoted)


@torch.compiler.substitute_in_graph(_core.per_axis, skip_signature_check=True)
def _per_axis(block: Any) -> tuple[Any, ...]:
    return tuple([block[axis] for axis in range(len(block))])


@torch.compiler.substitute_in_graph(wrapping)
def _wrapping(bound: int | None) -> Role:
    """The two roles differ only for integers beyond int64, which `_as_indices` refuses."""
    return INDICES


@torch.compiler.substitute_in_graph(options.exceeds)
def _exceeds(a: Any, b: Any) -> bool:
    """Dynamo passes a symbol off as an int, and a comparison would tie the graph to its value."""
    return bool(statically_known_true(a > b))


@torch.compiler.allow_in_graph
def _as_mask(value: Any, name: str, device: Any) -> Any:
    return operands.as_operand(value, name, device, MASK)


@torch.compiler.allow_in_graph
def _as_indices(value: Any, name: str, device: Any) -> Any:
    if type(value) not in operands.SYMBOLS and type(INDICES.convert(value, name)) is Clamped:
        raise OverflowError(f"{name} must fit int64 under torch.compile")
    return operands.as_operand(value, name, device, INDICES)


@torch.compiler.disable
def outside_graph(function: Callable[..., Any], *args: Any) -> Any:
    return function(*args)


def _fits_graph(value: Any) -> bool:
    if isinstance(value, SEQUENCES):
        return all(_fits_graph(each) for each in value)
    return value is None or isinstance(value, PYTHON_SCALARS)


class TracedEngine(TorchEngine):
    def convert(self, function: Callable[..., Any], value: Any, *rest: Any) -> Any:
        if _fits_graph(value) or (function is operands.as_key and _holds_tensors(value)):
            return function(value, *rest)
        return outside_graph(function, value, *rest)

    def read(self, value: Any, name: str, role: Role | None = None, /) -> Operand:
        if isinstance(value, np.ndarray):
            return Operand(torch.as_tensor(value, device=self._device).clone())
        if isinstance(value, torch.Tensor) or not _fits_graph(value):
            return super().read(value, name, role)
        is_indices = takes_indices(role)
        convert = _as_mask if role is MASK else _as_indices if is_indices else operands.as_operand
        return Operand(convert(value, name, self._device))


def _holds_tensors(seed: Any) -> bool:
    if isinstance(seed, SEQUENCES):
        return all(_fits_graph(each) or _holds_tensors(each) for each in seed)
    return isinstance(seed, torch.Tensor)
