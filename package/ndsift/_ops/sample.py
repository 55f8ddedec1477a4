"""Samples that cost only their size. A seed gives the same one on every machine and release."""

import math
from decimal import Decimal
from numbers import Real
from typing import Any, SupportsIndex

import numpy as np

from .. import _core
from .._backend import objects
from .._backend.base import Engine
from .._checks import options
from .._checks.options import exceeds
from .._interop import labels
from .._interop.libraries import is_instance
from .._interop.roles import PICKED
from .._types import INT64, INT64_MAX, Array, Seed, Shape, ShapeLike
from .dispatch import pick_engine
from .find import count_nonzero
from .lazy_permutation import LazyPermutation, population_size
from .select import take

__all__ = ["LazyPermutation", "choice"]


def _range_length(a: range) -> int:
    """`len` overflows on a long range."""
    return population_size(a.index(a[-1]) + 1 if a else 0, "len(a)")


def _range_items(a: range, positions: Array) -> Array:
    """Return items in the first of int64, uint64 and object that holds the whole range."""
    least, most = sorted((a[0], a[-1])) if a else (0, 0)
    is_signed = least >= -INT64_MAX - 1 and most <= INT64_MAX
    if not is_signed and (least < 0 or most >= 2**64):
        return np.asarray(positions.astype(object) * a.step + a.start, object)
    # A product may wrap, but the sum wraps back.
    items = positions.view(np.uint64)
    items *= a.step % 2**64
    items += a.start % 2**64
    return positions if is_signed else items


def _population(on: Engine, a: Any, axis: Any) -> tuple[Any, int, int]:
    """Return what to pick from (None for an integer), its axis and that axis's length."""
    if type(a) is not int:
        source = on.read(a, "a", PICKED)
        if source.ndim:
            along = options.axis_index(axis, source.ndim)
            return source, along, source.shape[along]
        a = a.item() if hasattr(a, "item") else a
        if not hasattr(a, "__index__"):
            raise ValueError(f"a must be an integer or an array with an axis, not {a!r}")
    return None, 0, population_size(a, "a")


def _require_enough(n: int, size: int, replace: bool) -> None:
    if exceeds(size, _core.MAX_LANE):
        raise ValueError(f"size asks for {size} draws; the most is 2**47")
    if exceeds(size, n):
        if n == 0:
            raise ValueError("cannot draw from an empty population")
        if not replace:
            raise ValueError(f"cannot draw {size} items from {n} without replacement")


def _require_one_each(weights: Shape, n: int) -> None:
    if len(weights) != 1 or exceeds(weights[0], n) or exceeds(n, weights[0]):
        raise ValueError(f"p has shape {weights}, but needs one weight for each of {n} items")
    if exceeds(n, _core.MAX_LANE):
        raise ValueError(f"p has {n} weights; the most is 2**47")


def _as_float64(p: Array) -> Array:
    """Round the real numbers that the kernels cannot read."""
    if p.dtype == object:
        is_real = all(isinstance(each, Real | Decimal | np.bool) for each in p)
    else:
        is_real = np.can_cast(p.dtype, np.longdouble)
    if not is_real:
        raise TypeError(f"p must hold real numbers, not items of dtype {p.dtype}")
    try:
        with np.errstate(over="ignore", under="ignore"):
            rounded = p.astype(np.float64)
        lost = (rounded == 0) | np.isinf(rounded)
        if (p[lost] == rounded[lost]).all():
            return rounded
    except OverflowError:
        pass
    raise ValueError("p has a weight outside the range of float64; scale the weights first")


def _readable(weights: Array) -> Array:
    is_readable = _core.is_ordered(weights) and weights.dtype.kind not in "mM"
    return weights if is_readable else _as_float64(weights)


def _bad_weight(weights: Array, position: int) -> ValueError:
    if weights.dtype.kind == "V":  # bfloat16, which is the top half of a float32
        weights = (weights.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    weight = weights[position]
    flaw = "NaN" if math.isnan(weight) else "infinite" if weight == math.inf else "negative"
    return ValueError(f"p[{position}] = {weight} is {flaw}")


def _too_few_weights(weights: Array) -> ValueError:
    if positive := count_nonzero(weights):
        return ValueError(
            f"size asks for more draws without replacement than the {positive} positive weights"
        )
    return ValueError("the weights in p are all zero")


def _items_at(a: range | LazyPermutation, positions: Any) -> Any:
    if type(positions) is not np.ndarray:  # the weights were a tensor, so ``a`` is no larger
        return take(a, positions)
    return _range_items(a, positions) if isinstance(a, range) else np.asarray(a[positions])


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
    if type(a) is range or type(a) is LazyPermutation:  # their items follow from their positions
        options.axis_index(axis, 1)
        n = _range_length(a) if type(a) is range else len(a)
        items = _items_at(a, choice(n, shape, replace, p, seed=seed))
        return items[()] if size is None else items
    if p is not None and is_instance(p, "torch", "Tensor"):
        p = p.detach()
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
    weights, key = None if p is None else _readable(weights), on.key(seed)
    try:
        if source is None:
            _core.choice(n, replace, weights, key, result)
        else:
            draw = objects.choice_slices if source.dtype.hasobject else _core.choice_slices
            draw(source, along, replace, weights, key, result)
    except _core.OutOfBounds as fault:
        raise _bad_weight(weights, fault.position) from None
    except ValueError:  # only the kernel counts the weights, and all else has been checked
        raise _too_few_weights(weights) from None
    drawn = on.deliver(result, None, size is None)
    return int(drawn) if source is None and isinstance(drawn, np.integer) else drawn
