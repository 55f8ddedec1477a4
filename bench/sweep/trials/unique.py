from typing import Any

import numpy as np

from ..inputs import Inputs
from ..trial import Trial, namesake

RESULTS = ["", "return_counts", "return_inverse", "return_index"]
SPREADS = ["random", "sorted", "power law"]


def _ids(draw: Inputs, shape: tuple[int, ...]) -> Any:
    distinct = min(draw.pick([2, 100, 10**4, 10**9], 100, "below {}"), 100 * draw.size)
    ids, spread = draw.indices(distinct, shape), draw.pick(SPREADS, "random")
    if spread == "sorted":
        return np.sort(ids, None).reshape(shape)
    return distinct // (ids + 1) if spread == "power law" else ids


def unique(draw: Inputs) -> Trial:
    dtype = draw.dtype(["u1", "i2", "i4", "i8", "f4", "f8", "M8[s]", "S8"])
    a = draw.laid_out(_ids(draw, draw.shape()).astype(dtype))
    wanted = draw.pick(RESULTS, "")
    # One copy of the items if they are not in C order, the entries, and the distinct ones.
    scratch = a.nbytes + 42 * a.size
    return namesake("unique", a, scratch_limit=scratch, **{wanted: True} if wanted else {})


def unique_rows(draw: Inputs) -> Trial:
    columns = draw.pick([2, 3, 16], 3, "{} columns")
    rows = _ids(draw, (draw.size // columns + 1, columns)).astype(draw.dtype(["i4", "i8", "f4"]))
    return namesake(
        "unique", draw.laid_out(rows), axis=0, scratch_limit=rows.nbytes + 42 * len(rows)
    )


TRIALS = {"unique": unique, "unique rows": unique_rows}
