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

    dtype = draw.pick(["i8", "i8", "i4"], "i8", "as {}")
    scratch = 8 * keys.size if groups > 2048 else 0  # as docs/memory.md has it
    return Trial(partial(ndsift.group_indices, keys, dtype=dtype), [with_numpy], scratch, agrees)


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


def group_statistics(draw: Inputs) -> Trial:
    """Several ops at once, with weights or with NaN to pass over."""
    keys, groups = _keys(draw, (draw.size,))
    x = draw.laid_out(draw.values(keys.shape, draw.dtype(["f4", "f8"])))
    option = draw.pick(["", "weights", "skipnan"], "")
    weights = draw.values(keys.shape, x.dtype) if option == "weights" else None
    if option == "skipnan":
        x[::7] = np.nan

    def with_numpy() -> Any:
        kept = ~np.isnan(x) if option == "skipnan" else slice(None)
        places, items = keys[kept], x[kept]
        last = np.zeros(groups, x.dtype)
        last[places] = items
        sums = np.bincount(places, items if weights is None else items * weights, groups)
        return sums, np.bincount(places, minlength=groups), last

    options: Any = {"weights": weights, "skipnan": option == "skipnan", "empty": 0}
    ours = partial(ndsift.group_reduce, x, keys, ("sum", "count", "last"), groups, **options)
    return Trial(ours, [with_numpy], 64 * keys.size, _near)


def group_histograms(draw: Inputs) -> Trial:
    """A sum for each bin of each feature, where a row's value serves all of its features."""
    features = draw.pick([3, 28], 28, "{} features")
    bins = draw.laid_out(draw.indices(255, (draw.size // features + 1, features)).astype("u1"))
    x = draw.values((len(bins), 1), draw.dtype(["f4", "f8"]))

    def with_numpy() -> Any:
        return np.stack([np.bincount(column, x[:, 0], 255) for column in bins.T])

    ours = partial(ndsift.group_reduce, x, (np.arange(features), bins), "sum", (features, 255))
    return Trial(ours, [with_numpy], 32 * bins.size, _near)


TRIALS = {
    "group_indices": group_indices,
    "bincount": bincount,
    "group_reduce": group_reduce,
    "group_reduce of several ops": group_statistics,
    "group_reduce of broadcast values": group_histograms,
}
