"""The engine for calls with a ragged argument. The type it works on is in `ndsift._ragged`."""

from .choose import where, where_rows, where_v1
from .find import arg_extremum, arg_extremum_coords, argwhere, count_nonzero, nonzero
from .gather import boolean_mask, take, take_along_axis
from .shuffles import permutation, permuted

__all__ = [
    "arg_extremum",
    "arg_extremum_coords",
    "argwhere",
    "boolean_mask",
    "count_nonzero",
    "nonzero",
    "permutation",
    "permuted",
    "take",
    "take_along_axis",
    "where",
    "where_rows",
    "where_v1",
]
