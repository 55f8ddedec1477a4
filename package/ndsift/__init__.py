"""Fast index kernels whose results never depend on threads, CPU or device."""

from . import tf
from ._api.coords import ravel_multi_index, unravel_index
from ._api.extremum import argmax, argmax_coords, argmin, argmin_coords
from ._api.find import argwhere, count_nonzero, flatnonzero, nonzero
from ._api.runtime import __version__, get_include, get_num_threads, set_num_threads, show_config
from ._api.select import boolean_mask, scatter, take, take_along_axis, where, where_rows
from ._api.shuffle import invert_permutation, permutation, permute_together, permuted, shuffle
from ._ragged.array import Ragged, asragged

__all__ = [
    "Ragged",
    "__version__",
    "argmax",
    "argmax_coords",
    "argmin",
    "argmin_coords",
    "argwhere",
    "asragged",
    "boolean_mask",
    "count_nonzero",
    "flatnonzero",
    "get_include",
    "get_num_threads",
    "invert_permutation",
    "nonzero",
    "permutation",
    "permute_together",
    "permuted",
    "ravel_multi_index",
    "scatter",
    "set_num_threads",
    "show_config",
    "shuffle",
    "take",
    "take_along_axis",
    "tf",
    "unravel_index",
    "where",
    "where_rows",
]
