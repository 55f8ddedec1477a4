"""What Dynamo needs in order to trace a call. Only Dynamo imports this module, as it traces."""

# mypy: allow-untyped-decorators

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch.fx.experimental.symbolic_shapes import statically_known_true

from .. import _core
from .._checks import groups, options
from .._checks.dtypes import PYTHON_SCALARS
from .._interop import tensors
from .._interop.roles import INDICES, MASK, Clamped, Role, wrapping
from .._types import SEQUENCES
from . import operands
from .engine import Operand, TorchEngine

# Dynamo would take NumPy calls for torch's. It runs these functions instead of reading them.
for _function in operands.as_fill, operands.as_dtype, operands.as_key:
    torch.compiler.allow_in_graph(_function)
torch.compiler.assume_constant_result(tensors.promoted)
torch.compiler.assume_constant_result(operands.as_sum_dtype)


@torch.compiler.substitute_in_graph(_core.per_axis, skip_signature_check=True)
def _per_axis(block: Any) -> tuple[Any, ...]:
    return tuple([block[axis] for axis in range(len(block))])


@torch.compiler.substitute_in_graph(wrapping)
def _wrapping(bound: int | None) -> Role:
    """The two roles differ only for integers beyond int64, which `_as_operand` refuses."""
    return INDICES


@torch.compiler.substitute_in_graph(options.exceeds)
def _exceeds(a: Any, b: Any) -> bool:
    """Dynamo passes a symbol off as an int, and a comparison would tie the graph to its value."""
    return bool(statically_known_true(a > b))


@torch.compiler.substitute_in_graph(groups.sum_dtype)
def _sum_dtype(dtype: Any) -> Any:
    return dtype


@torch.compiler.substitute_in_graph(groups.result_dtype)
def _result_dtype(op: str, values: Any, weights: Any = None, wanted: Any = None) -> Any:
    """Dynamo cannot follow NumPy's promotion. The operator's fake kernel applies the rule."""
    return values


@torch.compiler.allow_in_graph
def _as_operand(value: Any, name: str, device: Any, is_mask: bool, is_indices: bool) -> Any:
    """A graph cannot hold a role, so it is passed as two flags."""
    is_number = type(value) not in operands.SYMBOLS
    if is_indices and is_number and type(INDICES.convert(value, name)) is Clamped:
        raise OverflowError(f"{name} must fit int64 under torch.compile")
    role = MASK if is_mask else INDICES if is_indices else None
    return operands.as_operand(value, name, device, role)


@torch.compiler.disable
def outside_graph(function: Callable[..., Any], *args: Any) -> Any:
    return function(*args)


def _fits_graph(value: Any, leaves: tuple[type, ...] = PYTHON_SCALARS) -> bool:
    if isinstance(value, SEQUENCES):
        return all(_fits_graph(each, leaves) for each in value)
    return value is None or isinstance(value, leaves)


class TracedEngine(TorchEngine):
    def convert(self, function: Callable[..., Any], value: Any, *rest: Any) -> Any:
        is_seed = function is operands.as_key
        if _fits_graph(value, (*PYTHON_SCALARS, torch.Tensor) if is_seed else PYTHON_SCALARS):
            return function(value, *rest)
        return outside_graph(function, value, *rest)

    def read(self, value: Any, name: str, role: Role | None = None, /) -> Operand:
        if isinstance(value, np.ndarray) and self._device.type != "cuda":
            return Operand(torch.as_tensor(value, device=self._device).clone())
        if isinstance(value, torch.Tensor) or not _fits_graph(value):
            return super().read(value, name, role)
        is_indices = role is not None and role.ready == INDICES.ready
        return Operand(_as_operand(value, name, self._device, role is MASK, is_indices))
