"""The engine for NumPy arrays, and for whatever NumPy can read as one."""

from .along import scatter, take_along_axis
from .choose import where
from .coords import ravel_multi_index, unravel_index
from .extremum import arg_extremum, arg_extremum_coords
from .find import argwhere, count_nonzero, flatnonzero, nonzero
from .gather import boolean_mask, take
from .shuffles import invert_permutation, permutation, permuted, shuffle

__all__ = [
    "arg_extremum",
    "arg_extremum_coords",
    "argwhere",
    "boolean_mask",
    "count_nonzero",
    "flatnonzero",
    "invert_permutation",
    "nonzero",
    "permutation",
    "permuted",
    "ravel_multi_index",
    "scatter",
    "shuffle",
    "take",
    "take_along_axis",
    "unravel_index",
    "where",
]
