"""Grouping keys, and the methods of ragged arrays on the rows of ragged.py."""

from functools import partial
from typing import Any

import numpy as np

import ndsift

from ..case import Case, N, Work, generator, values
from ..flat import offsets_of, padded
from .ragged import ROWS, in_awkward, rows, same_rows, scratch, storage


def group_indices(groups: int, dtype: str) -> Work:
    keys = generator().integers(groups, size=N, dtype=np.dtype(dtype))

    def with_numpy() -> Any:
        return np.argsort(keys, kind="stable"), offsets_of(np.bincount(keys, minlength=groups))

    def by_packed_keys() -> Any:
        packed = keys.astype(np.int64) << 32 | np.arange(N)
        packed.sort()
        return packed & 0xFFFFFFFF, offsets_of(np.bincount(keys, minlength=groups))

    return Work(
        [keys],
        lambda: ndsift.group_indices(keys, groups),
        {
            "numpy": lambda np: (
                [with_numpy, by_packed_keys] if keys.itemsize <= 2 else [by_packed_keys]
            )
        },
        same_rows,
    )


def row_sums() -> Work:
    x = rows(values)

    def with_numpy() -> Any:
        filled, sums = x.offsets[1:] > x.offsets[:-1], np.zeros(ROWS, x.dtype)
        sums[filled] = np.add.reduceat(x.values, x.offsets[:-1][filled])
        return sums

    return Work(
        storage(x),
        lambda: x.sum(axis=1),
        {
            "numpy": lambda np: [with_numpy],
            "awkward": lambda ak: in_awkward(partial(ak.sum, axis=1), x),
            "polars": lambda pl: [pl.Series(x.to_arrow()).list.sum],
        },
        lambda ours, theirs: np.allclose(ours, np.asarray(theirs), rtol=1e-5),
        scratch(x),
    )


def to_dense() -> Work:
    x, width = rows(values), 16
    items, offsets = storage(x)

    def with_awkward(ak: Any, x: Any) -> Any:
        return ak.to_numpy(ak.fill_none(ak.pad_none(x, width, clip=True), np.float32(0)))

    return Work(
        [offsets, x[:, :width].values],
        lambda: x.to_dense(width=width),
        {
            "numpy": lambda np: [lambda: padded(items, offsets[:-1], np.diff(offsets), width)],
            "awkward": lambda ak: in_awkward(partial(with_awkward, ak), x),
        },
        scratch_limit=scratch(x),
    )


CASES = [
    Case("`group_indices`, 1,000 groups", 10, partial(group_indices, 1000, "i2")),
    Case("`group_indices`, 2**20 groups", 3, partial(group_indices, 2**20, "i4")),
    Case("ragged `sum` per row", 2.5, row_sums),
    Case("ragged `to_dense(width=16)`", 8, to_dense),
]
