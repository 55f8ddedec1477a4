"""The engine for NumPy arrays, and for whatever NumPy can read as one."""

from .coords import ravel_multi_index, unravel_index
from .find import argwhere, count_nonzero, flatnonzero, nonzero
from .gather import boolean_mask, take
from .shuffles import invert_permutation, permutation, permute_together, permuted, shuffle

__all__ = [
    "argwhere",
    "boolean_mask",
    "count_nonzero",
    "flatnonzero",
    "invert_permutation",
    "nonzero",
    "permutation",
    "permute_together",
    "permuted",
    "ravel_multi_index",
    "shuffle",
    "take",
    "unravel_index",
]
