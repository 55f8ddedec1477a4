"""The engine for calls with a Dask array. It builds graphs whose tasks call the dense engine."""

from .elementwise import ravel_multi_index, unravel_index, where
from .extremum import arg_extremum, arg_extremum_coords
from .find import argwhere, boolean_mask, count_nonzero, flatnonzero, nonzero
from .shuffles import permutation, permuted, shuffle

__all__ = [
    "arg_extremum",
    "arg_extremum_coords",
    "argwhere",
    "boolean_mask",
    "count_nonzero",
    "flatnonzero",
    "nonzero",
    "permutation",
    "permuted",
    "ravel_multi_index",
    "shuffle",
    "unravel_index",
    "where",
]
