"""Seeded shuffles. A seed gives the same order on every machine and in every release."""

import array
from collections import deque
from typing import Any, SupportsIndex

import numpy as np
from numpy import ndarray
from numpy.exceptions import AxisError
from numpy.typing import DTypeLike

from .._backend.base import Engine
from .._backend.cpu import CPU, Cpu
from .._checks import options, shapes
from .._checks.options import exceeds
from .._core import MAX_DIMS, MAX_LANE
from .._interop import files, labels
from .._interop.libraries import origin_of
from .._interop.nested import is_nested_list
from .._types import INT64, Seed
from .dispatch import is_ragged, pick_engine, ragged_engine

__all__ = ["permutation", "permute_together", "permuted", "shuffle"]

# Python's own containers that can be written item by item.
_MUTABLE = (list, deque, bytearray, array.array)
_INTEGERS = (int, np.integer)


def _lane_axis(shape: tuple[Any, ...], axis: Any) -> Any:
    if type(axis) is not int or not 0 <= axis < len(shape):
        try:
            axis = options.axis_index(axis, len(shape))
        except AxisError as error:
            if abs(axis) <= len(shape) + 1:
                raise
            raise AxisError(f"{error}; if {axis} is a seed, pass seed={axis}") from None
    if exceeds(shape[axis], MAX_LANE):
        options.lane_length(shape[axis])
    return axis


def permutation(
    x: Any,
    axis: SupportsIndex = 0,
    *,
    seed: Seed = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    allow_file: bool = False,
) -> Any:
    """Return a permutation of ``range(x)``, or a copy of an array shuffled along an axis.

    ``permutation(x, axis, seed=s)`` equals ``take(x, permutation(x.shape[axis], seed=s), axis)``.
    The order is ndsift's own, not NumPy's.

    Parameters
    ----------
    x
        An integer, or an array.
    axis
        The slices along this axis move whole.
    seed
        A non-negative integer, a sequence of them such as ``(42, epoch)``, a ``SeedSequence``, or
        a ``Generator``, which advances by one draw. None takes fresh entropy, or for a tensor
        one draw from torch's default generator.
    dtype
        int32 or int64, when ``x`` is an integer.
    out
        An array of the result's shape and dtype to fill, such as the memory map of a second file.
        ``out=x`` works in place.
    allow_file
        As for `shuffle`, when ``out`` overlaps ``x``.

    Examples
    --------
    >>> ndsift.permutation(10, seed=42)
    array([4, 5, 3, 0, 6, 1, 8, 2, 9, 7])
    >>> ndsift.permutation([[0, 1, 2], [10, 11, 12]], axis=1, seed=1)
    array([[ 2,  1,  0],
           [12, 11, 10]])
    """
    if type(x) is not ndarray and isinstance(x, _INTEGERS):
        n = x if type(x) is int else options.integer(x, "x")
        if axis != 0 or type(axis) is not int or not 0 <= n <= MAX_LANE:
            _lane_axis((options.lane_length(n),), axis)
        on = CPU if out is None else pick_engine("permutation with an integer and out", out=out)
        index = INT64 if dtype is None else options.index_dtype(dtype, n)
        return on.permutation_of_range(n, index, seed, out)
    if dtype is not None:
        raise TypeError("dtype applies only when x is an integer; an array keeps its own")
    on = pick_engine("permutation", x, out=out)
    x = on.read(x, "x")
    along = _lane_axis(x.shape, axis)
    if out is not None and type(x) is ndarray:
        files.require_safe_out(x, on.target(out, "out"), out, "permutation", allow_file)
    return on.permutation(x, along, seed, out)


def shuffle(
    x: Any, axis: SupportsIndex = 0, *, seed: Seed = None, allow_file: bool = False
) -> None:
    """Shuffle a writable array, list or deque in place, into the order of `permutation`.

    Parameters
    ----------
    x, axis, seed
        As for `permutation`.
    allow_file
        Whether ``x`` may be a file's memory map, which is otherwise a ValueError. If the process is
        killed halfway, such a file loses up to one slice for each thread.
        ``permutation(x, out=other)`` has no such risk.

    Examples
    --------
    >>> x = np.arange(10)
    >>> ndsift.shuffle(x, seed=42)
    >>> x
    array([4, 5, 3, 0, 6, 1, 8, 2, 9, 7])
    """
    if type(x) is not ndarray and isinstance(x, _MUTABLE):
        if options.integer(axis, "axis") != 0:
            raise ValueError(
                f"a {type(x).__name__} is shuffled along axis 0, not {axis}; pass an array"
            )
        return CPU.shuffle_sequence(x, seed)
    on = pick_engine("shuffle", x)
    items = on.target(x, "x")
    if type(items) is ndarray and items.base is not None and not allow_file:
        files.require_no_file(items, x, "permutation")
    return on.shuffle(items, _lane_axis(items.shape, axis), seed)


def permuted(
    x: Any,
    axis: SupportsIndex | None = None,
    *,
    seed: Seed = None,
    out: Any = None,
    allow_file: bool = False,
) -> Any:
    """Give each lane along an axis an order of its own.

    Parameters
    ----------
    x
        An array.
    axis
        None shuffles all items as one lane, and keeps the shape.
    seed
        As for `permutation`.
    out
        An array of the same shape and dtype to fill. ``out=x`` works in place.
    allow_file
        As for `shuffle`, when ``out`` overlaps ``x``.

    Examples
    --------
    >>> ndsift.permuted(np.tile(np.arange(5), (3, 1)), axis=1, seed=42)
    array([[1, 2, 4, 3, 0],
           [2, 0, 3, 4, 1],
           [1, 2, 3, 4, 0]])
    """
    on = pick_engine("permuted", x, out=out)
    x = on.read(x, "x")
    along = None if axis is None else _lane_axis(x.shape, axis)
    if along is None:
        options.lane_length(x.size)
    if out is not None and type(x) is ndarray:
        files.require_safe_out(x, on.target(out, "out"), out, "permuted", allow_file)
    return on.permuted(x, along, seed, out)


def _engine_for_each(arrays: tuple[Any, ...]) -> tuple[list[Engine], bool]:
    """Also say whether all are plain. Plain arrays of one type on the CPU share one pick."""
    for x in arrays:
        if type(x) is not type(arrays[0]):
            break
    else:
        if (on := pick_engine("permutation", *arrays)).plain and isinstance(on, Cpu):
            return [on] * len(arrays), True
    engines = [pick_engine("permutation", x) for x in arrays]
    return engines, all(on.plain for on in engines)


def permute_together(*arrays: Any, axis: SupportsIndex = 0, seed: Seed = None) -> tuple[Any, ...]:
    """Return copies of arrays, all shuffled along an axis into the order of `permutation`.

    Examples
    --------
    >>> ndsift.permute_together(np.arange(10), list("abcdefghij"), seed=42)[1]
    array(['e', 'f', 'd', 'a', 'g', 'b', 'i', 'c', 'j', 'h'], dtype='<U1')
    """
    engines, is_plain = _engine_for_each(arrays)
    beside_ragged = not is_plain and any(map(is_ragged, arrays))
    lanes: list[tuple[Engine, Any, int]] = []
    keeper: Engine = CPU  # any tensor brings torch's generator, and a GPU may be capturing
    for i, given in enumerate(arrays):
        on = ragged_engine() if beside_ragged and is_nested_list(given) else engines[i]
        library = on is not CPU and origin_of(given).library
        if library == "torch" or (library == "cupy" and keeper is CPU):
            keeper = on
        x = on.read(given, f"arrays[{i}]")
        along = _lane_axis(x.shape, axis)
        shapes.require_known(x.shape[along : along + 1], f"arrays[{i}]")
        lanes.append((on, x, along))
        length, first = x.shape[along], lanes[0][1].shape[lanes[0][2]]
        if length != first and None not in (length, first):
            raise ValueError(
                f"arrays[{i}] has {length} items along axis {axis}, but arrays[0] has {first}"
            )
    if not is_plain:
        # Only the shuffled axis is paired, and it stands at place 0.
        places = {f"arrays[{i}]": (x, -lanes[i][2]) for i, x in enumerate(arrays)}
        labels.require_lined_up(places, {*range(-MAX_DIMS, MAX_DIMS)} - {0})
    key = keeper.key(seed)  # which each engine takes in its own form
    return tuple([on.permutation(x, along, key, None) for on, x, along in lanes])
