import math
from functools import partial
from typing import Any

import numpy as np

import ndsift

from ..inputs import Inputs
from ..trial import Trial


def group_indices(draw: Inputs) -> Trial:
    groups = min(draw.pick([2, 100, 10**4, 10**6], 100, "{} groups"), draw.size)
    keys = draw.laid_out(draw.indices(groups, draw.shape()))

    def with_numpy() -> Any:
        flat = keys.ravel()
        return flat.astype(np.min_scalar_type(groups)).argsort(kind="stable"), np.bincount(flat)

    def agrees(ours: Any, theirs: Any) -> bool:
        return np.array_equal(ours.values, theirs[0]) and np.array_equal(ours.lengths, theirs[1])

    return Trial(partial(ndsift.group_indices, keys), [with_numpy], agrees=agrees)


def _keys(draw: Inputs, shape: tuple[int, ...]) -> tuple[Any, int]:
    groups = min(draw.pick([2, 100, 10**4, 10**6], 100, "{} groups"), draw.size)
    keys = draw.indices(groups, shape)
    spread = draw.pick(["random", "random", "sorted", "power law", "all equal"], "random")
    if spread == "sorted":
        keys.sort()
    elif spread != "random":
        keys = groups // (keys + 1) - 1 if spread == "power law" else np.full_like(keys, 1)
    return draw.laid_out(keys), groups


def _near(ours: Any, theirs: Any) -> bool:
    return bool(np.allclose(ours, theirs, rtol=1e-5))


def bincount(draw: Inputs) -> Trial:
    keys, _ = _keys(draw, (draw.size,))
    kind = draw.pick([None, None, "f4", "f8", "i4"], None, "weights {}")
    weights = kind and draw.values(keys.shape, np.dtype(kind))
    ours, theirs = (partial(each.bincount, keys, weights) for each in (ndsift, np))
    return Trial(ours, [theirs], 32 * keys.size, _near)


def group_reduce(draw: Inputs) -> Trial:
    columns = draw.pick([(), (), (3,), (32,)], (), "further axes {}")
    keys, groups = _keys(draw, (draw.size // math.prod(columns),))
    x = draw.laid_out(draw.values(keys.shape + columns, draw.dtype(["u1", "i4", "i8", "f4", "f8"])))
    op = draw.pick(["sum", "max"], "sum")
    # NumPy is quickest when nothing needs a cast, so it gets its values in the wide dtype.
    wide = x.astype(np.float64 if x.dtype.kind == "f" else np.int64) if op == "sum" else x

    def with_numpy() -> Any:
        result = np.zeros((groups, *columns), wide.dtype)
        (np.add if op == "sum" else np.maximum).at(result, keys, wide)
        return result

    ours = partial(ndsift.group_reduce, x, keys, op, groups, empty=0)
    return Trial(ours, [with_numpy], 2 * (keys.nbytes + x.nbytes), _near)


TRIALS = {"group_indices": group_indices, "bincount": bincount, "group_reduce": group_reduce}
