"""Functions that treat each position on its own."""

import functools
import math
from collections.abc import Callable
from typing import Any

import dask.array as da
import numpy as np

from ..._arguments import checks
from ..._arguments.dtypes import PYTHON_SCALARS, promoted, type_of
from ..._arguments.inputs import as_indices
from ..._types import Array
from .. import dense
from ..dense.choose import typed
from .chunks import as_lazy, require_no_out
from .graph import run_alone


def _on_chunks(
    function: Callable[..., Any], *chunks: Array, unknown: list[list[int]], result: Any
) -> Array:
    for axis in set().union(*unknown):
        if (
            len(
                {each.shape[axis] for each, own in zip(chunks, unknown, strict=True) if axis in own}
            )
            > 1
        ):
            raise ValueError("chunks of unknown size do not line up; call compute_chunk_sizes()")
    try:
        return np.asarray(run_alone(function, *chunks), result)
    except ValueError as error:
        raise ValueError(f"within one chunk, {error}") from None


def _map(
    label: str,
    function: Callable[..., Any],
    operands: list[Any],
    dtype: Any,
    rows: int | None = None,
) -> Any:
    """Broadcast operands. With ``rows``, the function puts an axis of that length in front."""
    checks.broadcast_shape(
        [tuple(1 if math.isnan(n) else n for n in x.shape) for x in operands], "the operands"
    )
    axes = list(range(-max(each.ndim for each in operands), 0))
    own = [axes[len(axes) - each.ndim :] for each in operands]
    unknown = [
        [axis for axis in at if math.isnan(x.shape[axis])]
        for x, at in zip(operands, own, strict=True)
    ]
    new_axes = {} if rows is None else {0: rows}
    return da.blockwise(
        functools.partial(_on_chunks, function, unknown=unknown, result=dtype),
        (*new_axes, *axes),
        *(
            part
            for pair in zip(map(_without_empty_chunks, operands), own, strict=True)
            for part in pair
        ),
        new_axes=new_axes,
        meta=np.empty((0,) * (len(new_axes) + len(axes)), dtype),
        token=label,
    )


def _without_empty_chunks(x: Any) -> Any:
    """Dask broadcasts an axis of length 1 only if it is a single chunk."""
    return x.rechunk({axis: 1 for axis in range(x.ndim) if x.shape[axis] == 1 < x.numblocks[axis]})


def unravel_index(indices: Any, shape: Any, order: Any, dtype: Any, out: Any) -> Any:
    require_no_out(out)
    indices, shape = as_lazy(indices, "indices", as_indices), checks.shape_tuple(shape, "shape")
    unravel = functools.partial(
        dense.unravel_index, shape=shape, order=order, dtype=dtype, out=None
    )
    sample = unravel(np.empty(0, int) if shape or indices.ndim else 0)
    return _map("unravel_index", unravel, [indices], sample.dtype, len(shape))


def _ravel(options: tuple[Any, ...], *coords: Array) -> Any:
    return dense.ravel_multi_index(coords, *options, out=None)  # type: ignore[misc]


def ravel_multi_index(
    multi_index: Any, dims: Any, mode: Any, order: Any, dtype: Any, out: Any
) -> Any:
    require_no_out(out)
    coords = [as_lazy(each, f"multi_index[{k}]", as_indices) for k, each in enumerate(multi_index)]
    ravel = functools.partial(_ravel, (checks.shape_tuple(dims, "dims"), mode, order, dtype))
    return _map("ravel_multi_index", ravel, coords, ravel(*[np.empty(0, int)] * len(coords)).dtype)


def where(condition: Any, x: Any, y: Any, out: Any) -> Any:
    require_no_out(out)
    given = {k: v if type(v) in PYTHON_SCALARS else as_lazy(v, k) for k, v in (("x", x), ("y", y))}
    dtype = promoted(*map(type_of, given.values()))
    x, y = (
        as_lazy(typed(v, dtype, k), k) if type(v) in PYTHON_SCALARS else v for k, v in given.items()
    )
    choose = functools.partial(dense.where, out=None)
    return _map("where", choose, [as_lazy(condition, "condition"), x, y], dtype)
