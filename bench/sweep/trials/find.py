from functools import partial

import numpy as np

import ndsift

from ..inputs import NUMBERS, Inputs
from ..trial import Trial, namesake


def finding(name: str, draw: Inputs) -> Trial:
    a = draw.truths()
    return namesake(name, a, scratch_limit=a.size // 8)


def count_nonzero(draw: Inputs) -> Trial:
    a = draw.truths()
    return namesake("count_nonzero", a, draw.axis(a.ndim, True))


def extremum(name: str, draw: Inputs) -> Trial:
    a = draw.array(NUMBERS)
    return namesake(name, a, draw.axis(a.ndim, True))


def argmin_coords(draw: Inputs) -> Trial:
    a = draw.array(NUMBERS)
    return Trial(
        partial(ndsift.argmin_coords, a), [lambda: np.unravel_index(np.argmin(a), a.shape)]
    )


TRIALS = {
    **{name: partial(finding, name) for name in ("flatnonzero", "nonzero", "argwhere")},
    **{name: partial(extremum, name) for name in ("argmin", "argmax")},
    "count_nonzero": count_nonzero,
    "argmin_coords": argmin_coords,
}
