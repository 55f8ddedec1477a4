"""The checks of a sample: its size, the weights that kernels can read, and errors for bad ones."""

import math
from decimal import Decimal
from numbers import Real

import numpy as np

from .. import _core
from .._types import Array
from .options import exceeds


def draw_count(draws: int) -> int:
    if exceeds(draws, _core.MAX_LANE):
        raise ValueError(f"the sample would have {draws} draws; the most is 2**47")
    return draws


def _as_float64(p: Array) -> Array:
    """Round the real numbers that the kernels cannot read."""
    _core.check_memory(8 * p.size)
    if p.dtype == object:
        is_real = all(isinstance(each, Real | Decimal | np.bool) for each in p.flat)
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


def readable(p: Array) -> Array:
    if p.size > _core.MAX_LANE:
        raise ValueError(f"p has {p.size} weights; the most is 2**47")
    return p if _core.is_ordered(p) and p.dtype.kind not in "mM" else _as_float64(p)


def bad_weight(p: Array, position: int, coords: list[int]) -> ValueError:
    """``position`` is flat in ``p``, and ``coords`` is how the caller would index that weight."""
    item = p.flat[position : position + 1]
    if p.dtype.kind == "V":  # bfloat16, which is the top half of a float32
        item = (item.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    weight = item[0]
    flaw = "NaN" if math.isnan(weight) else "infinite" if weight == math.inf else "negative"
    return ValueError(f"p{coords} = {weight} is {flaw}")


def too_few(positive: int, asked: str, lane: str = "p") -> ValueError:
    if positive:
        return ValueError(
            f"{asked} asks for more draws without replacement than the {positive} positive weights "
            f"in {lane}"
        )
    return ValueError(f"the weights in {lane} are all zero")
