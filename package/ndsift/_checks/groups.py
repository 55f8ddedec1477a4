"""Combining by key: the options, result dtypes and errors that every engine shares."""

import math
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._types import FLOAT64, INT64, SEQUENCES, Array, DType, Shape
from . import shapes
from .dtypes import promoted, stand_in, stands_for
from .faults import cannot_combine, quote, sum_of_dates

SUMS, EXTREMES, POSITIONS = ("sum", "mean"), ("min", "max"), ("argmin", "argmax")
SEARCHES, ENDS = (*EXTREMES, *POSITIONS), ("first", "last")
OPS = (*SUMS, *SEARCHES, "count", *ENDS)
NUMBER_THEM = "number the keys first, as unique(keys, return_inverse=True) does"
# Without `ngroups`, a key above both of these is taken for a sparse id.
_DENSE_GROUPS, _GROUPS_PER_KEY = 2**24, 16
_UINT64 = np.dtype(np.uint64)

# Each coordinate of the keys, by the name that an error gives it.
Keys = dict[str, Any]


class Grouping(NamedTuple):
    """The checked options of `group_reduce`. Each result has the shape ``groups + further``."""

    ops: tuple[str, ...]
    dtypes: tuple[DType, ...]  # of each op's result
    fills: tuple[Any, ...]  # `empty` as an item of each result. None: not given, or for "count"
    shape: Shape  # keys and weights broadcast to it, and values to ``shape + further``
    further: Shape
    groups: Shape | None  # None: each coordinate's largest key plus one
    ignore: int | None
    skipnan: bool
    dtype: DType | None = None  # the caller's own, which `dtypes` already follow

    def only(self, places: list[int]) -> "Grouping":
        """Return the options for the ops at some places."""
        parts: list[Any] = [tuple([part[at] for at in places]) for part in self[:3]]
        return self._replace(ops=parts[0], dtypes=parts[1], fills=parts[2])


class Distinct(NamedTuple):
    """The checked options of `unique`."""

    wanted: tuple[bool, bool, bool] = (False, False, False)  # the index, inverse and counts
    equal_nan: bool = True
    sort: bool = True
    dtype: DType = INT64  # of the index and the inverse


def checked_ops(op: Any) -> tuple[str, ...]:
    if type(op) is str and op in OPS:
        return (op,)
    ops = tuple(op) if isinstance(op, SEQUENCES) and op else (op,)
    for each in ops:
        if not isinstance(each, str) or each not in OPS:
            listed = ", ".join(map(repr, OPS))
            raise ValueError(f"op must be one of {listed}, or a tuple of those, not {each!r}")
    return ops


def paired_shapes(values: Shape, keys: Shape) -> tuple[Shape, Shape]:
    """Return the shape to which the keys and the values' leading axes broadcast, and the rest."""
    leading, further = values[: len(keys)], values[len(keys) :]
    if len(leading) == len(keys) and (leading == keys or not shapes.differ(leading, keys)):
        return keys, further
    pairs = zip(reversed(leading), reversed(keys), strict=False)
    if any(n != 1 and m != 1 and shapes.differ((n,), (m,)) for n, m in pairs):
        raise ValueError(
            f"values of shape {values} must start with the keys' shape {keys}, or with one that "
            "broadcasts with it"
        )
    return shapes.broadcast([leading, keys], "values and keys"), further


def require_weights_fit(weights: Any, name: str, shape: Shape) -> None:
    """``name`` is that of the operand whose ``shape`` the weights must broadcast to."""
    if weights.dtype.kind in "cmM":
        raise TypeError(
            f"weights must be real numbers, not {weights.dtype}; pass them as the values of "
            "group_reduce"
        )
    own = weights.shape
    if len(own) == len(shape) and own == shape:
        return
    pairs = zip(reversed(own), reversed(shape), strict=False)
    if len(own) > len(shape) or any(n != 1 and shapes.differ((n,), (m,)) for n, m in pairs):
        raise ValueError(
            f"weights has shape {own}, which does not broadcast to the shape {shape} of {name}"
        )


def sum_dtype(dtype: Any) -> DType:
    """Read the ``dtype`` that a caller asks for, which may be torch's."""
    name = str(dtype)[6:] if type(dtype).__module__ == "torch" else dtype
    if name is not dtype and not hasattr(np, name):
        return stand_in(name, dtype.itemsize)
    return np.dtype(name).newbyteorder("=")


def weight_type(dtype: DType, ndim: int, values: DType) -> Any:
    """Return what `result_dtype` needs. One weight yields to floats, as a Python scalar does."""
    return dtype if ndim or values.kind in "biu" else 1.0


def result_dtype(op: str, values: DType, weights: Any = None, wanted: DType | None = None) -> DType:
    """``weights`` is their dtype, or a Python scalar. ``wanted`` is the caller's ``dtype``."""
    own = values if values.isnative else values.newbyteorder("=")
    if op not in SUMS:
        return INT64 if op == "count" or op in POSITIONS else own
    if weights is not None or own.kind not in "biufc":
        _require_addable(op, own, weights is not None)
        own = own if weights is None or weights is own else promoted(own, weights)
    if own.kind in "biu":
        own = FLOAT64 if op == "mean" else _UINT64 if own.kind == "u" else INT64
    if wanted is not None and wanted != own and _kind(wanted) not in _HOLDERS.get(_kind(own), ""):
        raise TypeError(
            f"dtype = {_name(wanted)} cannot hold a {op} that would have dtype {_name(own)}; "
            "leave it out, and cast the result"
        )
    return own if wanted is None else wanted


# The kinds of dtype in which a sum of each kind may be asked for.
_HOLDERS = {"i": "iufc", "u": "iufc", "f": "fc", "c": "c"}


def _name(dtype: DType) -> str:
    return stands_for(dtype) or dtype.name


def _kind(dtype: DType) -> str:
    """Types that NumPy lacks are "V", but for bfloat16."""
    if dtype.isbuiltin == 1:  # asking for a name takes longer than a small call
        return dtype.kind
    return "f" if _name(dtype) == "bfloat16" else "V" if dtype.isbuiltin == 2 else dtype.kind


def _require_addable(op: str, dtype: DType, is_weighted: bool) -> None:
    if dtype.kind == "M" and op == "sum":
        raise sum_of_dates()
    if dtype.kind in "Mm" and is_weighted:
        raise TypeError(f"weights need values that are numbers, not {dtype}; divide by a duration")
    if _kind(dtype) in "SUTV":
        raise cannot_combine("sum", _name(dtype))


def mean_of_nothing(dtype: DType) -> Array:
    if _name(dtype) == "bfloat16":  # to which NumPy cannot cast
        return np.array(0x7FC0, np.uint16).view(dtype)
    nan = complex(math.nan, math.nan) if dtype.kind == "c" else math.nan
    return np.array("NaT" if dtype.kind in "mM" else nan).astype(dtype)


def are_sparse(groups: Shape, size: int) -> bool:
    """Whether the default ``ngroups`` of ``size`` keys is so large that they are taken for ids."""
    largest = math.prod(groups) - 1
    return largest > _DENSE_GROUPS and largest > _GROUPS_PER_KEY * size


def sparse_key(name: str, keys: Any, position: int, groups: Shape, size: int) -> ValueError:
    return ValueError(
        f"{quote(name, keys, position)} would make {math.prod(groups)} groups for {size} keys; "
        f"pass ngroups if that is meant, or {NUMBER_THEM}"
    )


def bad_key(quoted: str, is_negative: bool, coordinate: int, groups: Shape) -> ValueError:
    """``quoted`` spells the key's place and value, such as ``keys[7] = 42``."""
    bound = f"ngroups[{coordinate}]" if len(groups) > 1 else "ngroups"
    flaw = "negative" if is_negative else f"not below {bound} = {groups[coordinate]}"
    return ValueError(f"{quoted} is {flaw}; pass it as ignore= to leave that key out")


def out_of_range(fault: _core.Fault, keys: Keys, shape: Shape, groups: Shape) -> ValueError:
    """The fault's position counts within the ``shape`` that the keys were broadcast to."""
    name, given = list(keys.items())[fault.operand]
    quoted = quote(name, given, fault.position, shape)
    return bad_key(quoted, " = -" in quoted, fault.operand, groups)


def negative_bin(quoted: str) -> ValueError:
    return ValueError(f"{quoted} is negative")


def require_filled(first_empty: int, groups: Shape, how: Grouping) -> None:
    """``first_empty`` is the flat place of the first group with no values, or -1."""
    if first_empty >= 0:
        for op, fill in zip(how.ops, how.fills, strict=True):
            if fill is None and op != "count" and op not in SUMS:
                group = ", ".join(map(str, shapes.coordinates(first_empty, groups)))
                raise ValueError(
                    f"group [{group}] is empty, so it has no {op}; pass empty= to allow that"
                )
