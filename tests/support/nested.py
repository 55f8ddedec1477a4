"""Ragged arrays at random, and plain nested-list reference code for them."""

import numpy as np

from ndsift import Ragged
from support.arrays import any_layout


def random_levels(rng, depth, rows, longest=6):
    """The lengths at each level, many of them zero."""
    levels = []
    for _ in range(depth):
        lengths = rng.integers(longest + 1, size=rows) * (rng.random(rows) < 0.8)
        levels.append(lengths)
        rows = int(lengths.sum())
    return levels


def stored_any_way(rng, levels, values):
    """Rows around `values`, with either width of offsets and with storage that is not visible."""
    result = values
    for lengths in reversed(levels):
        before, after = rng.integers(3, size=2) if len(result) else (0, 0)
        padded = np.r_[np.zeros(before, int), np.arange(len(result)), np.zeros(after, int)]
        result = _pick(rng, result, padded)
        offsets = np.r_[0, np.cumsum(lengths)] + before
        result = Ragged(result, any_layout(rng, offsets.astype(rng.choice(["i4", "i8"]))))
    return result


def _pick(rng, items, rows):
    if not isinstance(items, Ragged):
        return any_layout(rng, items[rows])
    offsets = items.offsets
    inner = [i for row in rows for i in range(offsets[row], offsets[row + 1])]
    lengths = offsets[rows + 1] - offsets[rows]
    return Ragged(_pick(rng, items.values, np.array(inner, int)), np.r_[0, np.cumsum(lengths)])


def nested(levels, values):
    rows = values.tolist()
    for lengths in reversed(levels):
        items = iter(rows)
        rows = [[next(items) for _ in range(n)] for n in lengths]
    return rows


def listed(result):
    return result.to_list() if isinstance(result, Ragged) else result.tolist()


def at_depth(depth, function, *rows):
    """Apply a function to the entries so many lists down."""
    if depth == 0:
        return function(*rows)
    return [at_depth(depth - 1, function, *each) for each in zip(*rows, strict=True)]


def leaves(rows, path=()):
    """Yield the coordinates and value of each item."""
    if not isinstance(rows, list):
        yield path, rows
        return
    for i, row in enumerate(rows):
        yield from leaves(row, (*path, i))


def kept(row, flags):
    return [item for item, flag in zip(row, flags, strict=True) if flag]
