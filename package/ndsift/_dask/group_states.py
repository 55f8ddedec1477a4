"""The state of `group_reduce` after some chunks: making one, merging several, and the results.

A state has an array, shaped like a result, for each of a few fields. Sums are held as widely as the
kernel holds them, and a mean as its sum and its divisor.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._backend.cpu import CPU
from .._backend.unique import is_nan
from .._checks.groups import (
    POSITIONS,
    SUMS,
    Grouping,
    Keys,
    mean_of_nothing,
    require_filled,
    result_dtype,
)
from .._checks.options import narrowest_index
from .._ops.where import where
from .._types import FLOAT64, INT64, Array, DType, Shape

State = dict[str, Array]

_ADDED = ("count", "sum", "mean", "divisor")
_NOT_A_TIME = -(2**63)


def _wide(dtype: DType) -> DType:
    if dtype.kind in "iu":
        return np.dtype(dtype.kind + "8")
    return dtype if dtype.char in "gGOmM" else np.dtype("c16") if dtype.kind == "c" else FLOAT64


def _reduced(
    values: Array, keys: Keys, weights: Any, ops: dict[str, DType], how: Grouping
) -> State:
    """An empty group gets zeros."""
    fills = tuple(np.zeros((), dtype) for dtype in ops.values())
    widest = next((ops[op] for op in SUMS if op in ops), None)
    own = how._replace(ops=tuple(ops), dtypes=tuple(ops.values()), fills=fills, dtype=widest)
    return dict(zip(ops, CPU.group_reduce(values, keys, weights, own), strict=True))


def _exact_sums(times: Array, keys: Keys, found: State, how: Grouping) -> Array:
    """Return sums of times as Python's integers, or NaN for NaT.

    The mean places a sum to within the count, and a wrapping sum gives the rest. A NaT that was
    passed over changes only the top bit of that.
    """
    ticks = times.view(INT64.newbyteorder(times.dtype.byteorder))
    means, counts = found["mean"].view(INT64), found["count"]
    wrapped = _reduced(ticks, keys, None, {"sum": INT64}, how)["sum"]
    sums = means.astype(object) * counts + ((wrapped - means * counts) << 1 >> 1)
    return np.where(means == _NOT_A_TIME, math.nan, sums)


def state_of(values: Array, keys: Keys, weights: Array | None, how: Grouping) -> State:
    own = result_dtype("min", values.dtype)
    dtypes: dict[str, DType] = {}
    sums = {op: _wide(dtype) for op, dtype in zip(how.ops, how.dtypes, strict=True) if op in SUMS}
    for op, dtype in zip(how.ops, how.dtypes, strict=True):
        if op in POSITIONS:  # the extremes decide between positions
            dtypes[op.removeprefix("arg")] = own
        if op not in SUMS:
            dtypes[op] = dtype
    if how.ops != ("sum",) or how.fills[0] is not None or own.hasobject:
        dtypes["count"] = INT64
    if sums and own.kind in "mM":
        found = _reduced(values, keys, None, dtypes | {"count": INT64, "mean": own}, how)
        found["sum"] = _exact_sums(values, keys, found, how)
        del found["mean"]
        return found
    # The sum serves a mean too, unless it is of integers, which wrap.
    dtypes |= {"sum": sums.get("sum") or sums["mean"]} if sums else {}
    found = _reduced(values, keys, weights, dtypes, how)
    if "mean" in sums and sums["mean"] != dtypes["sum"]:
        found["mean"] = _reduced(values, keys, weights, {"sum": sums["mean"]}, how)["sum"]
    if "mean" in sums and weights is not None:
        one = np.ones((), own if own.hasobject else np.float32)  # decimals do not mix with floats
        counted = np.broadcast_to(one, values.shape)
        if how.skipnan:  # a zero would not cancel a weight that is NaN or infinite
            counted = np.where(is_nan(values), math.nan, one)
        found["divisor"] = _reduced(counted, keys, weights, {"sum": _wide(one.dtype)}, how)["sum"]
    return found


def shifted(state: State, offset: int) -> State:
    """Return the state of chunks that start so many positions later."""
    return state | {op: state[op] + offset for op in POSITIONS if op in state}


def _among_filled(states: Sequence[State], field: str, op: str) -> Array:
    """Reduce each place of a field over the states that have a value for it."""
    like = states[0][field]
    values = np.stack([state[field].reshape(-1) for state in states], dtype=like.dtype)
    is_filled = np.stack([state["count"].reshape(-1) > 0 for state in states])
    if like.dtype.hasobject and is_filled.any():  # objects may not compare with an empty one's zero
        values[~is_filled] = values[is_filled][:1]
    keys = {"keys": where(is_filled, np.arange(like.size, dtype=narrowest_index(like.size)), -1)}
    how = Grouping((), (), (), values.shape, (), (like.size,), -1, False)
    dtype = INT64 if op in POSITIONS else like.dtype
    return _reduced(values, keys, None, {op: dtype}, how)[op].reshape(like.shape)


def merged(states: Sequence[State], are_times: bool) -> State:
    """The states are in C order of their chunks, if it matters."""
    result = {}
    for field, first in states[0].items():
        if field in POSITIONS:
            positions = np.stack([state[field] for state in states])
            result[field] = positions.take(_among_filled(states, field.removeprefix("arg"), field))
        elif field not in _ADDED:
            result[field] = _among_filled(states, field, field)
        elif first.dtype.hasobject and not are_times:  # which may have no zero
            result[field] = _among_filled(states, field, "sum")
        else:
            result[field] = total = first.copy()
            with np.errstate(all="ignore"):
                for state in states[1:]:
                    total += state[field]
    return result


def _times(sums: Array, divisors: Array | int, dtype: DType) -> Array:
    """The quotient is rounded towards zero."""
    is_time = sums == sums
    sums = np.where(is_time, sums, 0)
    ticks = abs(sums) // divisors * np.where(sums < 0, -1, 1)
    if (abs(ticks) >= 2**63).any():
        raise OverflowError("a sum of times does not fit in 64 bits; cast them to a coarser unit")
    return np.where(is_time, ticks, _NOT_A_TIME).astype(INT64).view(dtype)


def _result(state: State, op: str, dtype: DType) -> Any:
    if op not in SUMS:
        return state[op].copy()
    total: Any = state.get(op, state["sum"])
    divisors: Any = 1
    if op == "mean":
        divisors = np.where(state["count"] > 0, state.get("divisor", state["count"]), 1)
    if dtype.kind in "mM":
        return _times(total, divisors, dtype)
    if op == "mean" and total.dtype.kind == "c":  # where a complex division would spread NaN
        total = (total[..., None].view(total.real.dtype) / divisors[..., None]).view(total.dtype)
        return total[..., 0].astype(dtype)
    return (total / divisors if op == "mean" else total).astype(dtype)


def results_of(state: State, groups: Shape, how: Grouping) -> tuple[Array, ...]:
    is_empty = state["count"] == 0 if "count" in state else np.False_
    if is_empty.any():
        require_filled(int(is_empty.argmax()) // (is_empty.size // math.prod(groups)), groups, how)
    found = []
    for op, dtype, fill in zip(how.ops, how.dtypes, how.fills, strict=True):
        with np.errstate(all="ignore"):
            found.append(_result(state, op, dtype))
        if fill is None and op == "mean":
            fill = mean_of_nothing(dtype)
        if fill is not None:
            np.copyto(found[-1], fill, where=is_empty)
    return tuple(found)
