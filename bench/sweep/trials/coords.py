import math
from functools import partial

import numpy as np

import ndsift

from ..inputs import Inputs
from ..trial import Trial, namesake


def _dims(draw: Inputs) -> tuple[int, ...]:
    options = [(1000, 777), (61, 223, 227), (5,) * 8, (2**20 + 1, 2**20 + 3, 2**20 + 5)]
    return draw.pick(options, (1000, 777), "in {}")


def unravel_index(draw: Inputs) -> Trial:
    dims = _dims(draw)
    flat = draw.indices(min(math.prod(dims), 2**31 - 1), draw.shape())
    flat = draw.laid_out(flat)
    # NumPy 2.4.6 misreads some layouts, so it is given a clean copy, untimed.
    theirs = partial(np.unravel_index, flat.copy(), dims)
    return Trial(partial(ndsift.unravel_index, flat, dims), [theirs])


def ravel_multi_index(draw: Inputs) -> Trial:
    dims = _dims(draw)
    coords = draw.laid_out(draw.indices(min(dims), draw.shape()))
    mode = draw.pick(["raise", "wrap", "clip"], "raise")
    apart = [coords.copy("K") if coords.flags.forc else coords for _ in dims]
    return namesake("ravel_multi_index", apart, dims, mode)


TRIALS = {
    "unravel_index": unravel_index,
    "ravel_multi_index": ravel_multi_index,
}
