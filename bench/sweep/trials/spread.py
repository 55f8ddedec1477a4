from typing import Any

import numpy as np

import ndsift

from ..inputs import ITEMS, Inputs
from ..trial import Trial, namesake


def put_masked(draw: Inputs) -> Trial:
    a = draw.values(draw.shape(), draw.dtype(ITEMS))
    a = np.asarray(a, order=draw.pick(["C", "C", "F"], "C"))
    flags = draw.mask(a.shape[: draw.pick([1, a.ndim], 1, "a mask of {} axes")])
    items = a[flags][::-1].copy() if draw.pick([True, False], True, "array {}") else a.flat[0]
    ours, theirs = a.copy("K"), a.copy("K")

    def with_ndsift() -> Any:
        ndsift.put_masked(ours, flags, items)
        return ours

    def with_numpy() -> Any:
        theirs[flags] = items
        return theirs

    return Trial(with_ndsift, [with_numpy], flags.size // 8)


def repeat(draw: Inputs) -> Trial:
    a = draw.array()
    axis, most = draw.axis(a.ndim, optional=True), draw.pick([1, 2, 4], 2, "up to {} times")
    length = a.size if axis is None else a.shape[axis]
    counts = most if draw.pick([False, True], False, "one count {}") else None
    counts = counts or draw.indices(most + 1, (length,))
    return namesake("repeat", a, counts, axis, scratch_limit=2 * length)


TRIALS = {"put_masked": put_masked, "repeat": repeat}
