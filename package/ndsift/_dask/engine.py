"""Reading the operands of a call that has a Dask array. The families add the functions."""

from typing import Any, ClassVar

import dask.array as da
import numpy as np

from .._interop.refused import refuse_lossy
from .._interop.roles import ARRAY, INDICES, MASK, Role
from .chunks import lazy
from .elementwise import Elementwise
from .extremum import Extremum
from .find import Find
from .shuffle import Shuffle
from .take import Take
from .top_k import TopK


class DaskEngine(Elementwise, Find, Take, TopK, Extremum, Shuffle):
    arrays, advice = "Dask arrays", "compute them first, or call it on each chunk with map_blocks"
    instead: ClassVar = {
        "choice": "use take(a, choice(a.shape[axis], size), axis)",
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
        role.convert(np.empty(0, value.dtype), name)
        if value.size == 0 and value.npartitions > 1:  # Dask cannot rechunk it
            return da.from_array(np.empty(value.shape, value.dtype), -1)
        return value
