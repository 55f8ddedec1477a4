"""Compiling the loops that a practitioner would write for numba."""

from collections.abc import Callable
from typing import Any

from .. import peers

_numba = peers.load("numba")
prange: Callable[..., range] = _numba.prange if _numba else range
threads: Callable[[], int] = _numba.get_num_threads if _numba else lambda: 1
SCRAMBLE = 0x5851F42D4C957F2D  # the high bits of a key times this are its hash


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on the first call, with a thread for each core in a `prange`."""
    return _numba.njit(parallel=True, fastmath={"reassoc"})(function) if _numba else function


def serial(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a loop that has no `prange`."""
    return _numba.njit(function) if _numba else function
