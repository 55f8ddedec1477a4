import operator
from functools import partial
from typing import Literal

import numpy as np

import ndsift

from ..inputs import ITEMS, NUMBERS, Inputs
from ..trial import Trial


def compare(draw: Inputs) -> Trial:
    """NumPy need not pack its result."""
    a = draw.array(NUMBERS)
    op: Literal[">", "=="] = draw.pick([">", "=="], ">")
    b = True if a.dtype == bool else 100
    theirs = partial(operator.gt if op == ">" else operator.eq, a, b)
    bools = a.size if a.dtype.kind == "c" and op == ">" else 0  # as docs/masks.md has it
    return Trial(partial(ndsift.compare, a, op, b), [theirs], a.size // 8 + bools)


def count_of_mask(draw: Inputs) -> Trial:
    flags = draw.mask(draw.shape())
    axis = draw.axis(flags.ndim)
    ours = partial(ndsift.count_nonzero, ndsift.Mask(flags), axis)
    return Trial(ours, [partial(np.count_nonzero, flags, axis)])


def where_by_mask(draw: Inputs) -> Trial:
    x = draw.array(ITEMS)
    flags, y = draw.mask(x.shape), x.copy("K")
    return Trial(partial(ndsift.where, ndsift.Mask(flags), x, y), [partial(np.where, flags, x, y)])


TRIALS = {"compare": compare, "count of a Mask": count_of_mask, "where by a Mask": where_by_mask}
