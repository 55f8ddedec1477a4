"""Samples that cost only their size. A seed gives the same one on every machine and release."""

import math
from typing import Any, SupportsIndex

from .._backend.base import Engine
from .._checks import options
from .._checks.options import exceeds
from .._checks.samples import draw_count
from .._interop import labels
from .._interop.libraries import is_instance
from .._interop.roles import DEFERRED
from .._types import Seed, Shape, ShapeLike
from .dispatch import pick_engine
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
    shape = None if size is None else options.shape_tuple(size, "size")
    p = _detached(p)
    on, replace = pick_engine("choice", a, p), bool(replace)
    source, along, n = _population(on, a, axis)
    _require_enough(n, math.prod(shape or ()), replace)
    weights: Any = None
    if p is not None:
        weights = on.read(p, "p")
        _require_one_each(weights.shape, n)
        if not on.plain:
            labels.require_lined_up({"a": (a, -along), "p": (p, 0)})
    return on.choice(source, n, along, shape, replace, weights, seed)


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
    the cost follows ``k``, not the length of the lanes. With weights each chance is within 2**-36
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
    own = shape if weights is None else weights.shape
    if None not in shape and None not in own:  # rows are checked by their engine
        _require_enough(n, k, replace)
        if own != shape:
            raise ValueError(f"p has shape {own}, but needs the shape {shape}")
    return on.choice_along_axis(source, shape, k, along, replace, weights, seed)
