"""The operators that give positions or counts, which have no gradient."""

from typing import Any

import torch

from .._checks import faults, shapes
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
    block = shapes.coordinate_block(tuple(indices.shape), tuple(shape))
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


@operator("Tensor a, SymInt limit, ScalarType dtype")
def flatnonzero(a: Any, limit: int, dtype: Any) -> Any:
    return find.flatnonzero(a, limit=limit, dtype=dtype)


@flatnonzero.fake
def _(a: Any, limit: int, dtype: Any) -> Any:
    return a.new_empty((layout.unknown_count(),), dtype=dtype)


@operator("Tensor a, SymInt limit, ScalarType dtype")
def argwhere(a: Any, limit: int, dtype: Any) -> Any:
    return find.argwhere(a, limit=limit, dtype=dtype)


@argwhere.fake
def _(a: Any, limit: int, dtype: Any) -> Any:
    return a.new_empty((layout.unknown_count(), a.ndim), dtype=dtype)


@flatnonzero.batched()
@argwhere.batched()
def _(size: int, a: Any, limit: int, dtype: Any) -> Any:
    raise layout.uneven_batch("nonzero, flatnonzero or argwhere")


def _reduced(a: Any, axes: list[int], keepdims: bool) -> list[int]:
    kept = [(1 if axis in axes else n, axis) for axis, n in enumerate(a.shape)]
    return [n for n, axis in kept if keepdims or axis not in axes]


@operator("Tensor a, int[] axes, bool keepdims")
def count_nonzero(a: Any, axes: list[int], keepdims: bool) -> Any:
    return find.count_nonzero(a, axes, keepdims=keepdims)


@count_nonzero.batched()
def _(size: int, a: Any, axes: list[int], keepdims: bool) -> Any:
    return ops.count_nonzero(a, layout.shifted(axes), keepdims)


_SEARCH = "Tensor a, int[] axes, bool keepdims, bool maximum, bool skipnan, SymInt? empty"


@operator(_SEARCH)
def arg_extremum(
    a: Any, axes: list[int], keepdims: bool, maximum: bool, skipnan: bool, empty: int | None
) -> Any:
    search = extremum.argmax if maximum else extremum.argmin
    return search(a, axes, keepdims=keepdims, skipnan=skipnan, empty=empty)


@count_nonzero.fake
def _(a: Any, axes: list[int], keepdims: bool) -> Any:
    return a.new_empty(_reduced(a, axes, keepdims), dtype=torch.int64)


@arg_extremum.fake
def _found(a: Any, axes: list[int], keepdims: bool, *options: Any) -> Any:
    found = a.new_empty(_reduced(a, axes, keepdims), dtype=torch.int64)
    if options[-1] is None and exceeds(1, a.numel()) and exceeds(found.numel(), 0):
        raise faults.in_search(0, tuple(found.shape))
    return found


@arg_extremum.batched()
def _(size: int, a: Any, axes: list[int], *options: Any) -> Any:
    return ops.arg_extremum(a, layout.shifted(axes), *options)


@operator(_SEARCH)
def arg_extremum_coords(
    a: Any, axes: list[int], keepdims: bool, maximum: bool, skipnan: bool, empty: int | None
) -> Any:
    search = extremum.argmax_coords if maximum else extremum.argmin_coords
    return torch.stack(search(a, axes, keepdims=keepdims, skipnan=skipnan, empty=empty))


@arg_extremum_coords.fake
def _(a: Any, axes: list[int], *options: Any) -> Any:
    return torch.stack([_found(a, axes, *options)] * len(axes))


@arg_extremum_coords.batched()
def _(size: int, a: Any, axes: list[int], *options: Any) -> Any:
    return ops.arg_extremum_coords(a, layout.shifted(axes), *options).movedim(1, 0)


@operator("Tensor a, SymInt k, int[] axes, bool largest")
def top_k_indices(a: Any, k: int, axes: list[int], largest: bool) -> Any:
    return best.top_k(a, k, axis=axes, mode="largest" if largest else "smallest").indices


@top_k_indices.fake
def _(a: Any, k: int, axes: list[int], largest: bool) -> Any:
    shape = _reduced(a, axes, False)
    return a.new_empty((*shape[: axes[0]], k, *shape[axes[0] :]), dtype=torch.int64)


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
