"""The engine for CuPy arrays and torch tensors on a GPU."""

from .coords import ravel_multi_index, unravel_index
from .find import arg_extremum, arg_extremum_coords, argwhere, count_nonzero, flatnonzero, nonzero
from .select import boolean_mask, scatter, take, take_along_axis, where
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
