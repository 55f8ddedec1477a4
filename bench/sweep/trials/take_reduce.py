from typing import Any

import numpy as np

import ndsift

from ..inputs import Inputs
from ..trial import Trial


def _close(ours: Any, theirs: Any) -> bool:
    return bool(np.allclose(ours, theirs, rtol=1e-2))


def take_reduce(draw: Inputs) -> Trial:
    width = draw.pick([1, 1, 3, 16, 128], 1, "slices of {}")
    length = draw.pick([2, 8, 50], 8, "rows of {}")
    op: Any = draw.pick(["sum", "sum", "mean", "max"], "sum")
    dtype = draw.dtype(["u1", "i4", "f2", "f4", "f4", "i8", "f8"])
    count = max(draw.size // width // length, 1)
    a = draw.laid_out(draw.values((count * length, width)[: 1 + (width > 1)], dtype))
    indices, weights = draw.indices(len(a), (count, length)), None
    if op == "sum" and draw.pick([False, True], False, "weighted {}"):
        weights = draw.values(indices.shape, np.dtype("f4"))

    def with_numpy() -> Any:
        taken = a.take(indices, 0)
        return (
            getattr(taken, op)(1)
            if weights is None
            else np.einsum("ij...,ij->i...", taken, weights)
        )

    return Trial(
        lambda: ndsift.take_reduce(a, indices, op, weights=weights), [with_numpy], 0, _close
    )


TRIALS = {"take_reduce": take_reduce}
