"""2**20 rows of 0 to 32 items, with masks that are half true."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import ndsift

from ..case import Case, Work, generator, mask, values
from ..flat import counts_per_row, offsets_of, positions_of
from ..floor import lines_holding
from ..peers import arrow_mask, bound, polars_mask

ROWS = 2**20


def rows(fill: Callable[[int], Any], seed: int = 0) -> Any:
    lengths = np.random.default_rng(seed).integers(33, size=ROWS)
    return ndsift.Ragged.from_lengths(fill(int(lengths.sum())), lengths)


def storage(*arrays: Any) -> list[Any]:
    return [part for each in arrays for part in (each.values, each.offsets)]


def same_rows(ours: Any, theirs: Any) -> bool:
    """A tuple is flat NumPy's result: the values and the offsets."""
    theirs = ndsift.Ragged(*theirs) if isinstance(theirs, tuple) else ndsift.asragged(theirs)
    return np.array_equal(ours.lengths, theirs.lengths) and np.array_equal(
        ours.flat_values, theirs.flat_values
    )


def in_tensorflow(tf: Any, function: Any, *arrays: Any) -> list[Any]:
    return [
        partial(
            function,
            *(
                tf.RaggedTensor.from_row_splits(each.values, each.offsets)
                if isinstance(each, ndsift.Ragged)
                else tf.constant(each)
                for each in arrays
            ),
        )
    ]


def in_awkward(function: Any, *arrays: Any) -> list[Any]:
    return [partial(function, *(each.to_awkward() for each in arrays))]


def scratch(*arrays: Any) -> int:
    """Each operand's offsets are copied, so that they cannot change during the call."""
    return sum(each.offsets.nbytes for each in arrays)


def argwhere() -> Work:
    c = rows(partial(mask, 0.5))

    def with_numpy() -> Any:
        flat = np.flatnonzero(c.values)
        row = np.repeat(np.arange(ROWS), counts_per_row(c.values, c.offsets))
        return np.stack([row, flat - c.offsets[row]], axis=1)

    return Work(
        storage(c),
        lambda: ndsift.argwhere(c),
        {"numpy": lambda np: [with_numpy], "tensorflow": lambda tf: in_tensorflow(tf, tf.where, c)},
        scratch_limit=scratch(c) + len(c.values) // 8,
    )


def boolean_mask() -> Work:
    x, c = rows(values), rows(partial(mask, 0.5))

    def with_numpy() -> Any:
        return x.values.compress(c.values), offsets_of(counts_per_row(c.values, c.offsets))

    return Work(
        storage(x, c),
        lambda: ndsift.boolean_mask(x, c),
        {
            "numpy": lambda np: [with_numpy],
            "awkward": lambda ak: in_awkward(lambda x, c: ak.to_packed(x[c]), x, c),
            "tensorflow": lambda tf: in_tensorflow(tf, tf.ragged.boolean_mask, x, c),
        },
        same_rows,
        scratch(x, c) + len(c.values) // 8,
    )


def where() -> Work:
    c, x = rows(partial(mask, 0.5)), rows(values)
    y = -x

    def flat(where: Callable[[], Any]) -> Any:
        if not (np.array_equal(c.offsets, x.offsets) and np.array_equal(c.offsets, y.offsets)):
            raise ValueError("the rows differ in length")
        return where(), c.offsets

    return Work(
        storage(c, x, y),
        lambda: ndsift.where(c, x, y),
        {
            "numpy": lambda np: [partial(flat, partial(np.where, c.values, x.values, y.values))],
            "awkward": lambda ak: in_awkward(ak.where, c, x, y),
            "tensorflow": lambda tf: in_tensorflow(tf, tf.where, c, x, y),
        },
        same_rows,
        scratch(c, x, y),
    )


def where_rows() -> Work:
    c, x, y = mask(0.5, ROWS), rows(values), rows(values, seed=1)

    def pick(ak: Any, x: Any, y: Any) -> Any:
        return ak.to_packed(ak.concatenate([x, y])[np.arange(ROWS) + ROWS * ~c])

    def with_numpy() -> Any:
        lengths = np.where(c, x.lengths, y.lengths)
        starts = np.where(c, x.offsets[:-1], y.offsets[:-1] + len(x.values))
        both = np.concatenate([x.values, y.values])
        return both.take(positions_of(starts, lengths)), offsets_of(lengths)

    needed = [lines_holding(r.values, np.repeat(m, r.lengths)) for r, m in ((x, c), (y, ~c))]
    return Work(
        [c, x.offsets, y.offsets, *needed],
        lambda: ndsift.where_rows(c, x, y),
        {
            "numpy": lambda np: [with_numpy],
            "awkward": lambda ak: in_awkward(partial(pick, ak), x, y),
            "pyarrow": lambda pa: [
                bound(
                    ndsift.Ragged.to_arrow,
                    lambda x, y: pa.compute.if_else(arrow_mask(c), x, y),
                    x,
                    y,
                )
            ],
            "polars": lambda pl: [
                bound(
                    lambda r: pl.Series(r.to_arrow()),
                    lambda x, y: x.zip_with(polars_mask(c), y),
                    x,
                    y,
                )
            ],
            "tensorflow": lambda tf: in_tensorflow(tf, tf.compat.v1.where, c, x, y),
        },
        same_rows,
        2 * scratch(x, y),
    )


def argmin() -> Work:
    x = rows(values)

    def with_numpy() -> Any:
        lengths = x.lengths
        filled = lengths > 0
        starts = x.offsets[:-1][filled]
        lowest = np.minimum.reduceat(x.values, starts)
        hits = np.flatnonzero(x.values == np.repeat(lowest, lengths[filled]))
        found = np.full(ROWS, -1)
        found[filled] = hits[np.searchsorted(hits, starts)] - starts
        return found

    def agrees(ours: Any, theirs: Any) -> bool:
        found = theirs if isinstance(theirs, np.ndarray) else theirs.to_list()
        return bool(ours.tolist() == [-1 if each is None else each for each in found])

    return Work(
        storage(x),
        lambda: ndsift.argmin(x, axis=1, empty=-1),
        {
            "numpy": lambda np: [with_numpy],
            "awkward": lambda ak: in_awkward(partial(ak.argmin, axis=1), x),
            "polars": lambda pl: [pl.Series(x.to_arrow()).list.arg_min],
        },
        agrees,
        scratch(x),
    )


def permuted() -> Work:
    x = rows(lambda count: np.arange(count, dtype=np.uint32).view(np.float32))
    row_of = np.repeat(np.arange(ROWS), x.lengths)

    def is_shuffle(result: Any) -> bool:
        origins = ndsift.asragged(result).flat_values.view(np.uint32)
        stays_in_row = np.array_equal(row_of[origins], row_of)
        moved = bool((np.diff(origins.astype(int)) < 0).any())
        return stays_in_row and moved and bool((np.bincount(origins) == 1).all())

    def with_numpy() -> Any:
        """Rows of one length make a matrix."""
        rng, lengths, result = generator(), x.lengths, np.empty_like(x.values)
        for length in range(1, lengths.max() + 1):
            cells = x.offsets[:-1][lengths == length, None] + np.arange(length)
            result[cells] = rng.permuted(x.values[cells], axis=1)
        return x.with_flat_values(result)

    def in_polars(pl: Any) -> list[Any]:
        column = pl.Series(x.to_arrow())
        return [partial(column.list.sample, fraction=1.0, shuffle=True)]

    return Work(
        storage(x),
        lambda: ndsift.permuted(x, axis=1, seed=1),
        {"numpy": lambda np: [with_numpy], "polars": in_polars},
        lambda ours, theirs: is_shuffle(ours) and is_shuffle(theirs),
        scratch(x),
    )


HEADLINE = [
    Case("ragged `argwhere`", 20, argwhere),
    Case("ragged `boolean_mask`", 5, boolean_mask),
    Case("ragged `where`", 5, where),
    Case("ragged `where_rows`", 2, where_rows),
    Case("ragged `argmin` per row", 1.5, argmin),
    Case("ragged `permuted`", 15, permuted),
]
