"""Call ndsift's C API from code that numba compiles. It needs numba."""

import ctypes

import numba
import numpy as np
from numba.extending import get_cython_function_address
from numpy.typing import NDArray

import ndsift

# As ndsift.h declares it: (n, key, out, width, fault), and a status that is 0 for success.
SIGNATURE = ctypes.CFUNCTYPE(
    ctypes.c_int, ctypes.c_int64, ctypes.c_uint64, ctypes.c_void_p, ctypes.c_int64, ctypes.c_void_p
)
permutation = SIGNATURE(get_cython_function_address("ndsift.capi", "nds_permutation"))


@numba.njit  # type: ignore[untyped-decorator]
def first_of_each_epoch(n: int, epochs: int) -> NDArray[np.int64]:
    order, firsts = np.empty(n, np.int64), np.empty(epochs, np.int64)
    for epoch in range(epochs):
        if permutation(n, epoch, order.ctypes.data, order.itemsize, 0) != 0:
            raise RuntimeError("nds_permutation failed")
        firsts[epoch] = order[0]
    return firsts


print("from numba: ", first_of_each_epoch(100_000, 4).tolist())
print("from Python:", [int(ndsift.permutation(100_000, seed=epoch)[0]) for epoch in range(4)])
