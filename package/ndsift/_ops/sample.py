"""Samples that cost only their size. A seed gives the same one on every machine and release."""

import math
from decimal import Decimal
from numbers import Real
from typing import Any, SupportsIndex

import numpy as np

from .. import _core
from .._backend.base import Engine
from .._backend.cpu import Cpu
from .._checks import options
from .._interop import labels
from .._interop.libraries import is_instance
from .._interop.roles import PICKED
from .._types import INT64, INT64_MAX, Array, Seed, ShapeLike
from .dispatch import cpu_for, engine_for, is_ragged
from .find import count_nonzero
from .lazy_permutation import LazyPermutation, population_size
from .select import take

__all__ = ["LazyPermutation", "choice"]


def _detached(value: Any) -> Any:
    return value.detach() if is_instance(value, "torch", "Tensor") else value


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
        if type(a) in (range, LazyPermutation):  # their items follow from their positions
            return a, options.axis_index(axis, 1), _range_length(a) if type(a) is range else len(a)
        source = on.read(a, "a", PICKED)
        if source.ndim:
            along = options.axis_index(axis, source.ndim)
            if along and is_ragged(a):
                raise ValueError(f"choice picks a ragged array's rows, along axis 0, not {axis}")
            return source, along, source.shape[along]
        a = a.item() if hasattr(a, "item") else a
        if not hasattr(a, "__index__"):
            raise ValueError(f"a must be an integer or an array with an axis, not {a!r}")
    return None, 0, population_size(a, "a")


def _require_enough(n: int, size: int, replace: bool) -> None:
    """The tests are spelled and ordered so that torch need not fix a symbolic ``n``."""
    if size > _core.MAX_LANE:
        raise ValueError(f"size asks for {size} draws; the most is 2**47")
    if n == 0 and size != 0:
        raise ValueError("cannot draw from an empty population")
    if not replace and size > n:
        raise ValueError(f"cannot draw {size} items from {n} without replacement")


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


def _weights(on: Cpu, p: Any, n: int) -> Array:
    weights = on.read(p, "p")
    if weights.shape != (n,):
        raise ValueError(f"p has shape {weights.shape}, but needs one weight for each of {n} items")
    if n > _core.MAX_LANE:
        raise ValueError(f"p has {n} weights; the most is 2**47")
    is_readable = _core.is_ordered(weights) and weights.dtype.kind not in "mM"
    return weights if is_readable else _as_float64(weights)


def _bad_weight(weights: Array, position: int) -> ValueError:
    if weights.dtype.kind == "V":  # bfloat16, which is the top half of a float32
        weights = (weights.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    weight = weights[position]
    flaw = "NaN" if math.isnan(weight) else "infinite" if weight == math.inf else "negative"
    return ValueError(f"p[{position}] = {weight} is {flaw}")


def _draw(
    source: Array | int, weights: Any, replace: bool, key: int, out: Array, axis: int = 0
) -> Array:
    """Fill ``out`` with slices of an array, or with integers below one."""
    try:
        if isinstance(source, int):
            _core.choice(source, replace, weights, key, out)
        else:
            _core.choice_slices(source, axis, replace, weights, key, out)
    except _core.OutOfBounds as fault:
        raise _bad_weight(weights, fault.position) from None
    except ValueError:
        # Only the kernel counts the weights; all else has been checked.
        positive = count_nonzero(weights)
        raise ValueError(
            f"size asks for more draws without replacement than the {positive} positive weights"
            if positive
            else "the weights in p are all zero"
        ) from None
    return out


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
    on, replace = engine_for(a, p), bool(replace)
    if isinstance(on, Cpu):
        host = on
    elif not on.has_kernels and on.has_operators:
        source, along, n = _population(on, a, axis)
        _require_enough(n, math.prod(shape), replace)
        drawn = on.choice(n, shape, replace, p, seed)
        return drawn if source is None else take(a, drawn, along)
    elif is_instance(a, "dask.array", "Array"):
        raise TypeError(
            "choice does not take Dask arrays; use take(a, choice(a.shape[axis], size), axis)"
        )
    else:
        # Ragged rows, and tensors with a gradient, go through `take`.
        host = cpu_for("choice", None if is_ragged(a) else _detached(a), _detached(p))
    source, along, n = _population(on, a, axis)
    _require_enough(n, math.prod(shape), replace)
    weights = None if p is None else _weights(host, _detached(p), n)
    if p is not None and not on.plain:
        labels.require_lined_up({"a": (a, -along), "p": (p, 0)})

    if on is host and type(source) is np.ndarray:
        result = host.empty(source.shape[:along] + shape + source.shape[along + 1 :], source.dtype)
        if source.dtype.hasobject:
            indices = _draw(n, weights, replace, host.key(seed), host.empty(shape, INT64))
            host.movers(source.dtype).take(source, along, 1, indices, options.STRICT, result)
        else:
            _draw(source, weights, replace, host.key(seed), result, along)
        return host.deliver(result, None, size is None)

    indices = _draw(n, weights, replace, host.key(seed), host.empty(shape, INT64))
    if type(source) is range:
        indices = _range_items(source, indices)
    elif type(source) is LazyPermutation:
        indices = np.asarray(source[indices])
    elif source is not None:
        return take(a, indices, along)
    result = host.deliver(indices, None, size is None)
    return int(result) if source is None and isinstance(result, np.integer) else result
