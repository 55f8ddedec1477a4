"""Functions that treat each position on its own."""

import functools
import math
from collections.abc import Callable
from typing import Any

import dask.array as da
import numpy as np

from .._backend.base import Engine
from .._checks import shapes
from .._checks.options import Mode
from .._ops.coords import coordinate_block, ravel_multi_index
from .._ops.where import where
from .._types import Array, DType, Shape
from .chunks import is_known, lazy, misaligned, without_empty_chunks
from .graph import on_chunks


def _on_aligned(
    function: Callable[..., Any], *chunks: Array, unknown: list[list[int]], result: Any
) -> Array:
    for axis in set().union(*unknown):
        pairs = zip(chunks, unknown, strict=True)
        if len({each.shape[axis] for each, own in pairs if axis in own}) > 1:
            raise misaligned()
    try:
        return np.asarray(on_chunks(function, range(len(chunks)), *chunks), result)
    except ValueError as error:
        raise ValueError(f"within one chunk, {error}") from None


def _map(label: str, function: Any, operands: list[Any], dtype: DType, rows: Shape = ()) -> Any:
    """Broadcast operands. The function may put an axis in front, whose length ``rows`` holds."""
    arrays = [without_empty_chunks(lazy(each)) for each in operands]
    unknown = [[axis for axis in range(-x.ndim, 0) if math.isnan(x.shape[axis])] for x in arrays]
    axes = (*range(len(rows)), *range(-max(each.ndim for each in arrays), 0))
    return da.blockwise(
        functools.partial(_on_aligned, function, unknown=unknown, result=dtype),
        axes,
        *(part for each in arrays for part in (each, tuple(range(-each.ndim, 0)))),
        new_axes=dict(enumerate(rows)),
        meta=np.empty((0,) * len(axes), dtype),
        token=label,
    )


def _ravel(*coords: Array, **options: Any) -> Any:
    return ravel_multi_index(coords, **options)


class Elementwise(Engine):
    def unravel_index(
        self, indices: Any, shape: Shape, fortran: bool, dtype: DType, out: None
    ) -> Any:
        order: Any = "F" if fortran else "C"
        unravel = functools.partial(coordinate_block, shape=shape, order=order, dtype=dtype)
        return _map("unravel_index", unravel, [indices], dtype, (len(shape),))

    def ravel_multi_index(
        self,
        coords: list[Any],
        dims: Shape,
        modes: list[Mode],
        fortran: bool,
        result: Shape,
        dtype: DType,
        out: None,
    ) -> Any:
        order = "F" if fortran else "C"
        ravel = functools.partial(_ravel, dims=dims, mode=modes, order=order, dtype=dtype)
        return _map("ravel_multi_index", ravel, coords, dtype)

    def where(self, condition: Any, x: Any, y: Any, result: Shape, dtype: DType, out: None) -> Any:
        return _map("where", where, [condition, x, y], dtype)

    def where_rows(self, condition: Any, x: Any, y: Any, dtype: DType) -> Any:
        shape = shapes.broadcast([x, y], "x and y")
        if is_known(condition.shape) or (shape and is_known(shape[:1])):
            for name, operand in ("condition", condition), ("x", x), ("y", y):
                shapes.require_known(operand.shape[:1], name)
        # Dask cannot reshape empty chunks.
        return self.where(condition[:, *[None] * (len(shape) - 1)], x, y, shape, dtype, None)
