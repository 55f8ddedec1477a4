"""Reading the operands of a call that has a Dask array. The families add the functions."""

from typing import Any

import dask.array as da
import numpy as np

from .._interop.read import refuse_lossy
from .._interop.roles import ARRAY, MASK, Role
from .elementwise import Elementwise
from .extremum import Extremum
from .find import Find
from .shuffle import Shuffle
from .top_k import TopK


class DaskEngine(Elementwise, Find, TopK, Extremum, Shuffle):
    arrays, advice = "Dask arrays", "compute them first, or call it on each chunk with map_blocks"

    def __init__(self, operands: Any, out: Any) -> None:
        if out is not None:
            raise TypeError(
                "out is not supported with Dask arrays; use dask.array.store on the result"
            )

    def read(self, value: Any, name: str, role: Role = ARRAY, /) -> Any:
        if not isinstance(value, da.Array):
            array = np.asarray(role.convert(value, name))
            # A mask in memory stays there, to be cut as the array is.
            return (
                array
                if role is MASK
                else da.from_array(array, -1 if array.dtype.hasobject else "auto")
            )
        refuse_lossy(value._meta, f"each chunk of {name}")
        role.convert(np.empty(0, value.dtype), name)
        if value.size == 0 and value.npartitions > 1:  # Dask cannot rechunk it
            return da.from_array(np.empty(value.shape, value.dtype), -1)
        return value
