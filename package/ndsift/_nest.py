"""The former name of `_ragged_layout`, until its last importers have moved."""

from ._ragged_layout import Layout as Nest
from ._ragged_layout import (
    checked,
    deepened,
    joined_levels,
    offsets_error,
    offsets_of_lengths,
    uniform_offsets,
)

__all__ = [
    "Nest",
    "checked",
    "deepened",
    "joined_levels",
    "offsets_error",
    "offsets_of_lengths",
    "uniform_offsets",
]
