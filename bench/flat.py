"""Ragged rows as a NumPy user holds them: flat values, and offsets."""

from typing import Any

import numpy as np


def offsets_of(lengths: Any) -> Any:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def counts_per_row(flags: Any, offsets: Any) -> Any:
    filled = offsets[1:] > offsets[:-1]
    counts = np.zeros(len(filled), np.int64)
    counts[filled] = np.add.reduceat(flags, offsets[:-1][filled], dtype=np.int32)
    return counts


def positions_of(starts: Any, lengths: Any) -> Any:
    """Return the flat position of every item of these spans."""
    offsets = offsets_of(lengths)
    positions = np.repeat(starts - offsets[:-1], lengths)
    positions += np.arange(offsets[-1])
    return positions


def padded(values: Any, starts: Any, lengths: Any, width: int) -> Any:
    """Return the first `width` items of each span, and zeros after a shorter one."""
    spare = np.concatenate([values, np.zeros(width, values.dtype)])
    dense = np.lib.stride_tricks.sliding_window_view(spare, width)[starts]
    dense *= np.arange(width) < lengths[:, None]
    return dense
