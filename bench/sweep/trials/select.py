from functools import partial
from typing import Any

import numpy as np

import ndsift

from ..inputs import ITEMS, Inputs
from ..trial import Trial, namesake


def boolean_mask(draw: Inputs) -> Trial:
    a = draw.array()
    axis = draw.axis(a.ndim, a.ndim > 1)
    if axis is None:
        mask = draw.laid_out(draw.mask(a.shape), "{} mask")
        spellings = [lambda: np.compress(mask.ravel(), a), lambda: a[mask]]
    else:
        mask, index = draw.mask((a.shape[axis],)), (slice(None),) * axis
        spellings = [partial(np.compress, mask, a, axis), lambda: a[*index, mask]]
    return Trial(partial(ndsift.boolean_mask, a, mask, axis or 0), spellings, mask.size // 8)


def take(draw: Inputs) -> Trial:
    a = draw.array()
    axis = draw.axis(a.ndim, True)
    length = a.size if axis is None else a.shape[axis]
    return namesake("take", a, draw.indices(length, (length,)), axis)


def take_along_axis(draw: Inputs) -> Trial:
    a = draw.array()
    axis = draw.axis(a.ndim)
    return namesake("take_along_axis", a, draw.indices(a.shape[axis], a.shape), axis)


def where(draw: Inputs) -> Trial:
    shape, dtype = draw.shape(), draw.dtype(ITEMS)
    condition = draw.laid_out(draw.mask(shape), "{} condition")
    x = draw.laid_out(draw.values(shape, dtype), "{} x")
    if draw.pick(["array y", "scalar y"], "array y") == "scalar y":
        return namesake("where", condition, x, np.zeros((), dtype))
    return namesake("where", condition, x, draw.laid_out(draw.values(shape, dtype), "{} y"))


def where_rows(draw: Inputs) -> Trial:
    x = draw.array()
    condition, y = draw.mask(x.shape[:1]), x.copy("K")
    column = (slice(None),) + (None,) * (x.ndim - 1)
    return Trial(
        partial(ndsift.where_rows, condition, x, y), [lambda: np.where(condition[column], x, y)]
    )


def scatter(draw: Inputs) -> Trial:
    values = draw.array()
    cells = values.shape[-1] * draw.pick([1, 4], 1, "{} cells per value")
    shape, indices = (*values.shape[:-1], cells), draw.indices(cells, values.shape)

    def put() -> Any:
        result = np.zeros(shape, values.dtype)
        np.put_along_axis(result, indices, values, -1)
        return result

    def assign() -> Any:
        result = np.zeros(shape, values.dtype)
        result[indices] = values
        return result

    ours = partial(ndsift.scatter, indices, values, shape, batch_dims=values.ndim - 1)
    return Trial(ours, [put, assign] if values.ndim == 1 else [put])


TRIALS = {
    "boolean_mask": boolean_mask,
    "take": take,
    "take_along_axis": take_along_axis,
    "where": where,
    "where_rows": where_rows,
    "scatter": scatter,
}
