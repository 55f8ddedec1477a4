"""Samples that cost only their size. A seed gives the same one on every machine and release."""

import math
from typing import Any, SupportsIndex

import numpy as np

from .. import _core
from .._backend import objects
from .._backend.base import Engine
from .._checks import options, shapes
from .._checks.options import exceeds
from .._checks.samples import bad_weight, draw_count, readable, too_few
from .._interop import labels
from .._interop.libraries import is_instance
from .._interop.roles import DEFERRED
from .._types import INT64, Array, Seed, Shape, ShapeLike
from .dispatch import pick_engine
from .find import count_nonzero
from .lazy_permutation import LazyPermutation, population_size

__all__ = ["LazyPermutation", "choice", "choice_along_axis"]


def _population(on: Engine, a: Any, axis: Any) -> tuple[Any, int, int]:
    """Return what to pick from (None for an integer), its axis and that axis's length."""
    if type(a) is not int:
        source = on.read(a, "a", DEFERRED)
        if source.ndim:
            along = options.axis_index(axis, source.ndim)
            return source, along, source.shape[along]
        a = a.item() if hasattr(a, "item") else a
        if not hasattr(a, "__index__"):
            raise ValueError(f"a must be an integer or an array with an axis, not {a!r}")
    return None, 0, population_size(a, "a")


def _require_enough(n: int, size: int, replace: bool) -> None:
    draw_count(size)
    if exceeds(size, n):
        if n == 0:
            raise ValueError("cannot draw from an empty population")
        if not replace:
            raise ValueError(f"cannot draw {size} items from {n} without replacement")


def _require_one_each(weights: Shape, n: int) -> None:
    if len(weights) != 1 or exceeds(weights[0], n) or exceeds(n, weights[0]):
        raise ValueError(f"p has shape {weights}, but needs one weight for each of {n} items")


def _detached(p: Any) -> Any:
    return p.detach() if p is not None and is_instance(p, "torch", "Tensor") else p


def choice(
    a: Any,
    size: ShapeLike | None = None,
    replace: bool = True,
    p: Any = None,
    axis: SupportsIndex = 0,
    shuffle: bool = True,
    *,
    seed: Seed = None,
) -> Any:
    """Draw a random sample, as `numpy.random.Generator.choice` does.

    Without weights, time and memory follow ``size`` and not the population. A sample is the start
    of every larger one with the same seed. The draws are ndsift's own, not NumPy's.

    Parameters
    ----------
    a
        An array, or an integer up to 2**63 - 1 that stands for ``range(a)``.
    size
        The shape of the sample, which replaces ``axis`` in the result. None draws one.
    replace
        Whether an item may be drawn again.
    p
        A weight for each item, with any positive sum. An item of weight zero is never drawn. As in
        ``torch.multinomial``, no gradient flows to the weights.
    axis
        The slices along this axis are drawn whole. A ragged array gives its rows.
    shuffle
        Has no effect: the order is always random, at no extra cost.
    seed
        As for `permutation`.

    Examples
    --------
    >>> ndsift.choice(10**9, 3, replace=False, seed=42)
    array([835991611, 699915007, 863072228])
    >>> ndsift.choice(["a", "b", "c"], (2, 4), p=[5, 0, 2], seed=1)
    array([['c', 'c', 'a', 'c'],
           ['a', 'c', 'a', 'a']], dtype='<U1')
    """
    shape = () if size is None else options.shape_tuple(size, "size")
    p = _detached(p)
    on, replace = pick_engine("choice", a, p), bool(replace)
    source, along, n = _population(on, a, axis)
    _require_enough(n, math.prod(shape), replace)
    weights: Any = None
    if p is not None:
        weights = on.read(p, "p")
        _require_one_each(weights.shape, n)
        if not on.plain:
            labels.require_lined_up({"a": (a, -along), "p": (p, 0)})
    if not on.has_kernels:
        population = n if source is None else source
        return on.choice(population, along, shape, replace, weights, on.key(seed))
    if source is None:
        result = on.empty(shape, INT64)
    else:
        result = on.empty(source.shape[:along] + shape + source.shape[along + 1 :], source.dtype)
    weights, key = None if p is None else readable(weights), on.key(seed)
    try:
        if source is None:
            _core.choice(n, replace, weights, key, result)
        else:
            draw = objects.choice_slices if on.movers(source) is objects else _core.choice_slices
            draw(source, along, replace, weights, key, result)
    except _core.OutOfBounds as fault:
        raise bad_weight(weights, fault.position, [fault.position]) from None
    except ValueError:  # All else was checked above, so too few weights are positive.
        raise too_few(count_nonzero(weights), "size") from None
    drawn = on.deliver(result, None, size is None)
    return int(drawn) if source is None and isinstance(drawn, np.integer) else drawn


def _draw_lanes(shape: Shape, axis: int, k: int, replace: bool, p: Any, key: int) -> Array:
    """Return the positions drawn along an axis. The kernel wants that axis last."""
    others = shape[:axis] + shape[axis + 1 :]
    draw_count(math.prod(others) * k)
    drawn = _core.empty((math.prod(others), k), INT64)
    lanes = p if p is None or axis == len(others) else np.moveaxis(p, axis, -1)
    try:
        _core.choice_lanes(shape[axis], replace, lanes, key, drawn)
    except _core.OutOfBounds as fault:
        *at, within = shapes.coordinates(fault.position, lanes.shape)
        raise bad_weight(lanes, fault.position, [*at[:axis], within, *at[axis:]]) from None
    except _core.Fault as fault:
        at = shapes.coordinates(fault.position, others)
        lane = ", ".join(map(str, [*at[:axis], ":", *at[axis:]]))
        raise too_few(count_nonzero(lanes[tuple(at)]), f"k = {k}", f"p[{lane}]") from None
    drawn = drawn.reshape(*others, k)
    return drawn if axis == len(others) else np.moveaxis(drawn, -1, axis)


def choice_along_axis(
    a: Any,
    k: SupportsIndex,
    axis: SupportsIndex = -1,
    *,
    replace: bool = True,
    p: Any = None,
    seed: Seed = None,
) -> Any:
    """Draw ``k`` items from each lane, independently: a batched ``multinomial``.

    It is to `choice` as `permuted` is to `permutation`. Without weights the chances are exact, and
    the cost follows ``k``, not the length of the lanes. With weights each chance is within 2**-32
    of exact.

    Parameters
    ----------
    a
        An array, or an integer that is the length of the axis. An integer gives positions, and the
        other axes are then those of ``p``.
    k
        The length of ``axis`` in the result.
    axis
        The axis to draw along. For a ragged array it is the innermost ragged one.
    replace
        Whether an item may be drawn again from its lane. If not, a ragged row with fewer than ``k``
        items gives them all, in random order. An empty row always gives an empty row.
    p
        A weight for each item, with any positive sum in each lane. An item of weight zero is never
        drawn, and a ragged row counts as if it lacked that item. No gradient flows to the weights.
    seed
        As for `permutation`.

    Examples
    --------
    >>> ndsift.choice_along_axis(3, 4, p=[[0.9, 0.1, 0], [0, 1, 1]], seed=1)
    array([[0, 1, 0, 0],
           [2, 1, 1, 1]])
    >>> rows = ndsift.asragged([[1, 2, 3, 4], [], [5]])
    >>> ndsift.choice_along_axis(rows, 2, replace=False, seed=1).to_list()
    [[4, 3], [], [5]]
    """
    k, replace, p = options.integer(k, "k"), bool(replace), _detached(p)
    if k < 0:
        raise ValueError(f"k = {k} is negative")
    on = pick_engine("choice_along_axis", a, p)
    weights = None if p is None else on.read(p, "p")
    source, along, n = _population(on, a, axis)
    if source is None:
        shape = () if weights is None else weights.shape
        along = options.axis_index(axis, len(shape) or 1)
        shape = (*shape[:along], n, *shape[along + 1 :])
    else:
        shape = source.shape
    if p is not None and not on.plain:
        labels.require_lined_up({"a": (a, 0), "p": (p, 0)})
    if not on.has_kernels:
        return on.choice_along_axis(source, k, along, replace, weights, on.key(seed))
    _require_enough(n, k, replace)
    if weights is not None:
        if weights.shape != shape:
            raise ValueError(f"p has shape {weights.shape}, but needs the shape {shape}")
        weights = readable(weights)
    drawn = _draw_lanes(shape, along, k, replace, weights, on.key(seed))
    if source is None:
        return on.deliver(np.ascontiguousarray(drawn))
    result = on.empty(drawn.shape, source.dtype)
    on.movers(source).take_along(source, 1 << along, drawn, None, result)
    return on.deliver(result)
