"""The operators that give positions or counts, which have no gradient."""

import math
from typing import Any

import torch

from .._checks import faults, results, shapes
from .._checks.options import Mode, exceeds
from .._ops import coords, extremum, find, invert
from .._ops import top_k as best
from . import layout
from .library import operator, ops


@operator("Tensor indices, SymInt[] shape, bool fortran, ScalarType dtype")
def unravel_index(indices: Any, shape: list[int], fortran: bool, dtype: Any) -> Any:
    return coords.coordinate_block(indices, shape, "F" if fortran else "C", dtype)


@unravel_index.fake
def _(indices: Any, shape: list[int], fortran: bool, dtype: Any) -> Any:
    block = results.coordinate_block(tuple(indices.shape), tuple(shape))
    return indices.new_empty(block, dtype=dtype)


@unravel_index.batched()
def _(size: int, indices: Any, shape: list[int], fortran: bool, dtype: Any) -> Any:
    return ops.unravel_index(indices, shape, fortran, dtype).movedim(1, 0)


@operator("Tensor[] parts, SymInt[] dims, int[] modes, bool fortran, ScalarType dtype")
def ravel_multi_index(
    parts: list[Any], dims: list[int], modes: list[int], fortran: bool, dtype: Any
) -> Any:
    checked: Any = [Mode(each) for each in modes]
    return coords.ravel_multi_index(parts, dims, checked, "F" if fortran else "C", dtype=dtype)


@ravel_multi_index.fake
def _(parts: list[Any], dims: list[int], modes: list[int], fortran: bool, dtype: Any) -> Any:
    return layout.result(shapes.broadcast(parts, "multi_index"), dtype, *parts)


@ravel_multi_index.batched()
def _(size: int, parts: list[Any], *options: Any) -> Any:
    return ops.ravel_multi_index(layout.broadcastable(parts), *options)


@operator("Tensor a, SymInt limit, ScalarType dtype, bool flat")
def hits(a: Any, limit: int, dtype: Any, flat: bool) -> Any:
    return (find.flatnonzero if flat else find.argwhere)(a, limit=limit, dtype=dtype)


@hits.fake
def _(a: Any, limit: int, dtype: Any, flat: bool) -> Any:
    return a.new_empty([layout.unknown_count()] + ([] if flat else [a.ndim]), dtype=dtype)


@hits.batched()
def _(size: int, *arguments: Any) -> Any:
    raise layout.uneven_batch("nonzero, flatnonzero or argwhere")


@operator("Tensor a, int[] axes, bool keepdims")
def count_nonzero(a: Any, axes: list[int], keepdims: bool) -> Any:
    return find.count_nonzero(a, axes, keepdims=keepdims)


@count_nonzero.batched()
def _(size: int, a: Any, axes: list[int], keepdims: bool) -> Any:
    return ops.count_nonzero(a, layout.shifted(axes), keepdims)


@count_nonzero.fake
def _(a: Any, axes: list[int], keepdims: bool) -> Any:
    return a.new_empty(results.reduced(tuple(a.shape), tuple(axes), keepdims), dtype=torch.int64)


@operator(
    "Tensor a, int[] axes, bool as_coords, bool keepdims, bool maximum, bool skipnan, SymInt? empty"
)
def arg_extremum(a: Any, axes: list[int], as_coords: bool, *options: Any) -> Any:
    keepdims, maximum, skipnan, empty = options
    return extremum.search(a, axes, None, keepdims, maximum, skipnan, empty, as_coords)


@arg_extremum.fake
def _(a: Any, axes: list[int], as_coords: bool, keepdims: bool, *options: Any) -> Any:
    shape = results.reduced(tuple(a.shape), tuple(axes), keepdims)
    if options[-1] is None and exceeds(1, a.numel()) and exceeds(math.prod(shape), 0):
        raise faults.in_search(0, shape)
    return a.new_empty((len(axes),) * as_coords + shape, dtype=torch.int64)


@arg_extremum.batched()
def _(size: int, a: Any, axes: list[int], as_coords: bool, *options: Any) -> Any:
    found = ops.arg_extremum(a, layout.shifted(axes), as_coords, *options)
    return found.movedim(1, 0) if as_coords else found


@operator("Tensor a, SymInt k, int[] axes, bool largest")
def top_k_indices(a: Any, k: int, axes: list[int], largest: bool) -> Any:
    return best.top_k(a, k, axis=axes, mode="largest" if largest else "smallest").indices


@top_k_indices.fake
def _(a: Any, k: int, axes: list[int], largest: bool) -> Any:
    return a.new_empty(results.best(tuple(a.shape), tuple(axes), k), dtype=torch.int64)


@top_k_indices.batched()
def _(size: int, a: Any, k: int, axes: list[int], largest: bool) -> Any:
    return ops.top_k_indices(a, k, layout.shifted(axes), largest)


@operator("Tensor p, int axis")
def invert_permutation(p: Any, axis: int) -> Any:
    return invert.invert_permutation(p, axis)


@invert_permutation.fake
def _(p: Any, axis: int) -> Any:
    return p.new_empty(p.shape, dtype=torch.int64)


@invert_permutation.batched()
def _(size: int, p: Any, axis: int) -> Any:
    return ops.invert_permutation(p, axis + 1)
