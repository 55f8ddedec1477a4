"""The engine for calls with a torch tensor, on the CPU or a GPU."""

from .indices import (
    arg_extremum,
    arg_extremum_coords,
    argwhere,
    count_nonzero,
    flatnonzero,
    invert_permutation,
    nonzero,
    ravel_multi_index,
    unravel_index,
)
from .values import (
    boolean_mask,
    permutation,
    permuted,
    scatter,
    shuffle,
    take,
    take_along_axis,
    where,
)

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
