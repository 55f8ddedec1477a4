"""Functions whose results are indices or counts, and so have no gradient."""

from typing import Any

from .plain import call, comparable


def unravel_index(indices: Any, shape: Any, order: Any, dtype: Any, out: Any) -> Any:
    return call("unravel_index", indices=indices, shape=shape, order=order, dtype=dtype, out=out)


def ravel_multi_index(
    multi_index: Any, dims: Any, mode: Any, order: Any, dtype: Any, out: Any
) -> Any:
    options = {"dims": dims, "mode": mode, "order": order, "dtype": dtype}
    return call("ravel_multi_index", multi_index=multi_index, out=out, **options)


def nonzero(a: Any, limit: Any, dtype: Any) -> Any:
    return call("nonzero", a=comparable(a), limit=limit, dtype=dtype)


def flatnonzero(a: Any, limit: Any, dtype: Any) -> Any:
    return call("flatnonzero", a=comparable(a), limit=limit, dtype=dtype)


def argwhere(a: Any, limit: Any, dtype: Any) -> Any:
    return call("argwhere", a=comparable(a), limit=limit, dtype=dtype)


def count_nonzero(a: Any, axis: Any, keepdims: bool) -> Any:
    return call("count_nonzero", a=comparable(a), axis=axis, keepdims=keepdims)


def arg_extremum(
    a: Any, axis: Any, out: Any, keepdims: bool, maximum: bool, skipnan: bool, empty: Any
) -> Any:
    options = {"keepdims": keepdims, "maximum": maximum, "skipnan": skipnan, "empty": empty}
    return call("arg_extremum", a=comparable(a), axis=axis, out=out, **options)


def arg_extremum_coords(
    a: Any, axis: Any, keepdims: bool, maximum: bool, skipnan: bool, empty: Any
) -> Any:
    options = {"keepdims": keepdims, "maximum": maximum, "skipnan": skipnan, "empty": empty}
    return call("arg_extremum_coords", a=comparable(a), axis=axis, **options)


def invert_permutation(p: Any) -> Any:
    return call("invert_permutation", p=p)
