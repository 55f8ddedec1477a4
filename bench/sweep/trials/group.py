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


TRIALS = {"group_indices": group_indices}
