"""Functions that move values.

Where a gradient must flow, the kernels work out positions and torch moves the values. Autograd then
saves only those positions, which are private, so no later write can change a gradient.
"""

from typing import Any

import numpy as np
import torch

from ..._arguments import checks, targets, tensors
from ..._arguments.dtypes import PYTHON_SCALARS, promoted, stands_for
from ..._arguments.inputs import as_mask, is_instance, is_tracked
from ..._types import ABSENT, Shape
from ..dense.choose import as_operand, typed
from .plain import call, comparable


def _first_tracked(*values: Any) -> Any:
    return next((x for x in values if isinstance(x, torch.Tensor) and is_tracked(x)), None)


def _numbered(like: Any, shape: Shape) -> Any:
    return torch.arange(int(np.prod(shape)), device=like.device).reshape(shape)


def _deliver(result: Any, out: Any) -> Any:
    if out is None:
        return result
    if not isinstance(out, torch.Tensor):
        raise TypeError("out must be a tensor, or the gradient would be lost; or detach the inputs")
    targets.require_dtype(out.dtype, result.dtype)
    targets.require_shape(tuple(out.shape), tuple(result.shape))
    targets.require_no_self_overlap(
        "out", out.shape, [n * out.itemsize for n in out.stride()], out.itemsize
    )
    return out.copy_(result)


def _pick(values: Any, positions: Any, fill_value: Any = ABSENT) -> Any:
    """Return the items at flat positions, where -1 stands for ``fill_value``."""
    items = values.reshape(-1)
    if fill_value is not ABSENT:
        fill = tensors.as_scalar(fill_value, items.dtype, "fill_value")
        fill = fill if _first_tracked(fill_value) is None else fill_value.to(items.dtype)
        items = torch.cat([items, fill.reshape(1).to(items.device)])
    return items[positions.reshape(-1)].reshape(positions.shape)


def _fill_for(values: Any, fill_value: Any) -> Any:
    if fill_value is None or not isinstance(values, torch.Tensor):
        return fill_value
    return tensors.as_numpy(tensors.as_scalar(fill_value, values.dtype, "fill_value"))


def boolean_mask(a: Any, mask: Any, axis: Any, out: Any) -> Any:
    if (tracked := _first_tracked(a, out)) is None:
        return call("boolean_mask", a=a, mask=mask, axis=axis, out=out)
    mask = mask if isinstance(mask, torch.Tensor) else as_mask(mask, "mask")
    a, mask = (tensors.as_tensor(*each, tracked.device) for each in ((a, "a"), (mask, "mask")))
    first = checks.masked_axis(
        tuple(a.shape), tuple(mask.shape), tensors.numpy_dtype(mask.dtype), axis
    )
    positions = call("flatnonzero", a=mask, limit=None, dtype=None).to(a.device)
    result = a.flatten(first, first + mask.ndim - 1).index_select(first, positions)
    if isinstance(out, torch.Tensor):
        out = out[targets.filled_part(tuple(out.shape), tuple(result.shape), first)]
    return _deliver(result, out)


def take(a: Any, indices: Any, axis: Any, out: Any, mode: int) -> Any:
    if (tracked := _first_tracked(a, out)) is None:
        return call("take", a=a, indices=indices, axis=axis, out=out, mode=mode)
    a = tensors.as_tensor(a, "a", tracked.device)
    a = a.reshape(-1) if axis is None or a.ndim == 0 else a
    first = 0 if axis is None else checks.axis_index(axis, a.ndim)
    numbers = _numbered(a, (*(1,) * first, a.shape[first]))
    positions = call(
        "take",
        a=numbers,
        indices=indices,
        axis=None if axis is None else first,
        out=None,
        mode=mode,
    )
    shape = (*a.shape[:first], *positions.shape[first:], *a.shape[first + 1 :])
    return _deliver(a.index_select(first, positions.reshape(-1)).reshape(shape), out)


def take_along_axis(arr: Any, indices: Any, axis: Any, fill_value: Any) -> Any:
    options = {"indices": indices, "axis": axis}
    if (tracked := _first_tracked(arr, fill_value)) is None:
        return call("take_along_axis", arr=arr, fill_value=_fill_for(arr, fill_value), **options)
    arr, none = tensors.as_tensor(arr, "arr", tracked.device), None if fill_value is None else -1
    positions = call("take_along_axis", arr=_numbered(arr, arr.shape), fill_value=none, **options)
    return _pick(arr, positions, ABSENT if fill_value is None else fill_value)


def scatter(
    indices: Any, values: Any, shape: Any, batch_dims: Any, fill_value: Any, out: Any
) -> Any:
    options = {"indices": indices, "shape": shape, "batch_dims": batch_dims}
    if (tracked := _first_tracked(values, fill_value, out)) is None:
        return call(
            "scatter", values=values, fill_value=_fill_for(values, fill_value), out=out, **options
        )
    values = tensors.as_tensor(values, "values", tracked.device)
    numbers = _numbered(values, values.shape)
    positions = call("scatter", values=numbers, fill_value=-1, out=None, **options)
    return _deliver(_pick(values, positions, fill_value), out)


def _operand(value: Any, name: str) -> Any:
    is_array = isinstance(value, torch.Tensor) or is_instance(value, "cupy", "ndarray")
    return value if is_array else as_operand(value, name)


def _type_of(operand: Any) -> Any:
    if isinstance(operand, torch.Tensor):
        return tensors.numpy_dtype(operand.dtype)
    return operand if type(operand) in PYTHON_SCALARS else operand.dtype


def _cast(value: Any, name: str, dtype: Any, device: Any) -> Any:
    if type(value) in PYTHON_SCALARS and not stands_for(dtype):
        value = typed(value, dtype, name)
    return tensors.as_tensor(value, name, device).to(tensors.torch_dtype(dtype))


def where(condition: Any, x: Any, y: Any, out: Any) -> Any:
    operands = _operand(x, "x"), _operand(y, "y")
    types, tracked = list(map(_type_of, operands)), _first_tracked(x, y, out)
    # Only torch can cast to and from the dtypes that NumPy lacks.
    if tracked is not None or any(
        isinstance(each, np.dtype) and stands_for(each) for each in types
    ):
        dtype = promoted(*types)
        device = next(
            each for each in (tracked, x, y, condition, out) if torch.is_tensor(each)
        ).device
        if tensors.torch_dtype(dtype) is None:
            raise TypeError(f"x and y promote to dtype {dtype}, which torch lacks")
        x, y = _cast(x, "x", dtype, device), _cast(y, "y", dtype, device)
    if tracked is None:
        return call("where", condition=comparable(condition), x=x, y=y, out=out)
    flags = call("where", condition=comparable(condition), x=True, y=False, out=None)
    shapes = [tuple(each.shape) for each in (flags, x, y)]
    checks.broadcast_shape(shapes, "condition, x and y")
    return _deliver(torch.where(flags.to(device), x, y), out)


def permutation(x: Any, axis: Any, seed: Any, dtype: Any) -> Any:
    if not is_tracked(x):
        return call("permutation", x=x, axis=axis, seed=seed, dtype=dtype)
    x, axis = tensors.as_tensor(x, "x", x.device), checks.axis_index(axis, x.ndim)
    order = call("permutation", x=_numbered(x, (x.shape[axis],)), axis=0, seed=seed, dtype=dtype)
    return x.index_select(axis, order)


def shuffle(x: Any, axis: Any, seed: Any) -> None:
    if is_tracked(x):
        _deliver(permutation(x, axis, seed, None), x)
    else:
        call("shuffle", "x", x=x, axis=axis, seed=seed)


def permuted(x: Any, axis: Any, seed: Any, out: Any) -> Any:
    if (tracked := _first_tracked(x, out)) is None:
        return call("permuted", x=x, axis=axis, seed=seed, out=out)
    x = tensors.as_tensor(x, "x", tracked.device)
    positions = call("permuted", x=_numbered(x, x.shape), axis=axis, seed=seed, out=None)
    return _deliver(_pick(x, positions), out)
