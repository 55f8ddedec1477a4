"""Filtering by a comparison, which is timed too."""

from functools import partial
from typing import Any

import numpy as np

import ndsift

from ..case import Case, N, Work, values
from ..peers import bound


def above(share: float) -> Work:
    x, cut = values(N), float(np.float32(1 - share))
    return Work(
        [x],
        lambda: ndsift.boolean_mask(x, ndsift.compare(x, ">", cut)),
        {
            "numpy": lambda np: [lambda: x[x > cut], lambda: np.compress(x > cut, x)],
            "torch": lambda torch: [bound(torch.from_numpy, lambda x: x[x > cut], x)],
            "polars": lambda pl: [
                bound(pl.Series, lambda x: x.filter(x > cut), x),
                partial(_filtered, pl, pl.DataFrame({"key": x}), cut, lambda kept: kept["key"]),
            ],
            "pyarrow": lambda pa: [
                bound(pa.array, lambda x: x.filter(pa.compute.greater(x, np.float32(cut))), x)
            ],
        },
        scratch_limit=N // 8,
    )


def _filtered(pl: Any, frame: Any, cut: float, columns_of: Any) -> Any:
    return columns_of(frame.filter(pl.col("key") > cut))


def columns() -> Work:
    table = [column.copy() for column in values(16, N // 4)]
    named = dict(zip(["key", *map(str, range(15))], table, strict=True))

    def ours() -> Any:
        mask = ndsift.compare(table[0], ">", 0.5)
        return [ndsift.boolean_mask(column, mask) for column in table]

    def by_positions() -> Any:
        positions = np.flatnonzero(table[0] > 0.5)
        return [column.take(positions) for column in table]

    def in_arrow(pa: Any, table: Any) -> Any:
        return table.filter(pa.compute.greater(table["key"], np.float32(0.5))).columns

    return Work(
        table,
        ours,
        {
            "numpy": lambda np: [by_positions],
            "polars": lambda pl: [
                partial(_filtered, pl, pl.DataFrame(named), 0.5, pl.DataFrame.get_columns)
            ],
            "pyarrow": lambda pa: [partial(in_arrow, pa, pa.table(named))],
        },
        scratch_limit=N // 32,
    )


CASES = [
    Case("`compare` and `boolean_mask`, N, 1%", 2.5, partial(above, 0.01)),
    Case("`compare` and `boolean_mask`, N, 50%", 1.5, partial(above, 0.5)),
    Case("`compare` and `boolean_mask`, 16 columns of N / 4, 50%", 1.2, columns),
]
