"""Reading the operands of a call that has a Dask array. The families add the functions."""

from typing import Any, ClassVar

import dask.array as da
import numpy as np

from .._interop.entries import WEIGHTS
from .._interop.refused import refuse_lossy
from .._interop.roles import ARRAY, INDICES, MASK, Role
from .bincount import Bincount
from .chunks import lazy
from .elementwise import Elementwise
from .extremum import Extremum
from .find import Find
from .groups import Groups
from .shuffle import Shuffle
from .take import Take
from .top_k import TopK
from .unique import Unique


class DaskEngine(Elementwise, Find, Take, TopK, Extremum, Shuffle, Bincount, Groups, Unique):
    arrays, advice = "Dask arrays", "compute them first"
    instead: ClassVar = {
        "choice": "use take(a, choice(a.shape[axis], size), axis)",
        "compare": "use an operator, as in a > 0",
        "group_indices": "compute the keys first, or combine the values with group_reduce",
        "group_reduce": "pass ngroups, such as int(keys.max()) + 1",
        "put_masked": "they cannot be written in place, so use a = where(mask, values, a)",
        "take_reduce": "use take(a, indices, axis=0), and Dask's own sum, mean, min or max of that",
        "unique": "use dask.array.unique for the index and the inverse, or compute them first",
        "shuffle": "one cannot be shuffled in place, so use x = permutation(x)",
    }

    def __init__(self, out: Any) -> None:
        if da.Array is not da.core.Array:
            raise TypeError(
                "Dask arrays are not supported with the setting array.query-planning; "
                "set it to False before dask.array is imported"
            )
        if out is not None:
            raise TypeError(
                "out is not supported with Dask arrays; use dask.array.store on the result"
            )

    def read(self, value: Any, name: str, role: Role = ARRAY, /) -> Any:
        if not isinstance(value, da.Array):
            array = role.convert(value, name)
            if role.ready == INDICES.ready:  # they say which chunks to read
                return array
            # A mask in memory stays there, to be cut as the array is.
            return np.asarray(array) if role is MASK else lazy(array)
        refuse_lossy(value._meta, f"each chunk of {name}")
        dtype = role.convert(np.empty(0, value.dtype), name).dtype
        value = value.astype(dtype) if role is WEIGHTS else value
        if value.size == 0 and value.npartitions > 1:  # Dask cannot rechunk it
            return da.from_array(np.empty(value.shape, value.dtype), -1)
        return value
