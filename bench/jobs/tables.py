from typing import Any

import numpy as np

import ndsift

from ..case import Case, Work, equal, generator, values

ROWS = 4_000_000


def filter_columns() -> Work:
    rng = generator()
    dtypes = ["f4", "f8", "i4", "i8", "f4"] * 4
    table = {f"c{i}": (rng.random(ROWS, "f4") * 100).astype(each) for i, each in enumerate(dtypes)}

    def with_ndsift() -> Any:
        keep = (
            ndsift.compare(table["c0"], ">", 20)
            & ndsift.compare(table["c1"], "<", 75)
            & ndsift.compare(table["c2"], ">=", 30)
        )
        return [ndsift.boolean_mask(column, keep) for column in table.values()]

    def in_polars(pl: Any) -> list[Any]:
        frame = pl.DataFrame(table)
        keep = (pl.col("c0") > 20) & (pl.col("c1") < 75) & (pl.col("c2") >= 30)

        def by_series() -> Any:
            return frame.filter((frame["c0"] > 20) & (frame["c1"] < 75) & (frame["c2"] >= 30))

        return [lambda: frame.filter(keep), frame.lazy().filter(keep).collect, by_series]

    def agrees(ours: Any, frame: Any) -> bool:
        return equal(ours, frame.get_columns())

    return Work(list(table.values()), with_ndsift, {"polars": in_polars}, agrees)


def stratified_split() -> Work:
    """A fifth of each class goes to the test set. Both sets are in random order."""
    classes = 10
    features = values(ROWS, 16)
    features[:, 0] = np.arange(ROWS)
    labels = (np.random.default_rng(1).random(ROWS) ** 2 * classes).astype(np.int64)

    def with_ndsift() -> Any:
        order = ndsift.permutation(ROWS, seed=1, dtype=np.int32)
        shuffled = ndsift.take(labels, order)
        is_test = np.zeros(ROWS, bool)
        is_test[ndsift.group_indices(shuffled)[:, 4::5].flat_values] = True
        return [
            (
                ndsift.take(features, ndsift.boolean_mask(order, part), axis=0),
                ndsift.boolean_mask(shuffled, part),
            )
            for part in (~is_test, is_test)
        ]

    def with_numpy() -> Any:
        order = generator().permutation(ROWS)
        shuffled = labels.take(order)
        by_class = shuffled.astype(np.uint8).argsort(kind="stable")
        is_test = np.zeros(ROWS, bool)
        for members in np.split(by_class, np.bincount(labels).cumsum()[:-1]):
            is_test[members[: len(members) // 5]] = True
        return [(features.take(order[part], 0), shuffled[part]) for part in (~is_test, is_test)]

    def is_split(parts: Any) -> bool:
        origins = [rows[:, 0].astype(np.int64) for rows, _ in parts]
        return (
            equal(parts, [(features[each], labels[each]) for each in origins])
            and equal(np.bincount(np.concatenate(origins)), np.ones(ROWS))
            and equal(np.bincount(parts[1][1]), np.bincount(labels) // 5)
            and all(0.49 < (np.diff(each) > 0).mean() < 0.51 for each in origins)
        )

    return Work(
        [features, labels],
        with_ndsift,
        {"numpy": lambda np: [with_numpy]},
        lambda ours, theirs: is_split(ours) and is_split(theirs),
    )


JOBS = [
    Case("Filter 20 columns of 4M rows on three conditions", 1, filter_columns),
    Case("Stratified train and test split of (4M, 16)", 1, stratified_split),
]
