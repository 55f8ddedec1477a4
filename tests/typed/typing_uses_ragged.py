"""What a type checker must make of ragged arrays. mypy checks this file; nothing runs it."""

from typing import Any, assert_type

import numpy as np
from numpy.typing import NDArray

import ndsift
from ndsift import Ragged


def rows_stay_ragged(r: Ragged, keys: NDArray[np.int32]) -> None:
    assert_type(ndsift.group_indices(keys, np.int64(3)), Ragged)
    assert_type(r[1:], Ragged)
    assert_type(r[:, :4], Ragged)
    assert_type(r[keys, 1:], Ragged)
    assert_type(r.argsort(descending=True), Ragged)
    assert_type(r.astype(np.float32).copy(), Ragged)
    assert_type(r.argsort(None), NDArray[Any])
    assert_type(r.to_dense(width=np.int64(4), side="left"), NDArray[Any])


def bags_are_reduced(r: Ragged, table: NDArray[np.float32], counts: NDArray[np.int16]) -> None:
    assert_type(ndsift.take_reduce(table, r, "mean"), NDArray[np.float32])
    assert_type(ndsift.take_reduce(counts, [[0, 1]], "max", empty=0), NDArray[np.int16])
    assert_type(ndsift.take_reduce(counts, r, "sum", weights=r), NDArray[Any])


def mistakes_are_flagged(r: Ragged) -> None:
    r.to_dense(side="both")  # type: ignore[arg-type]
    r.sum(axis=(0, 1))  # type: ignore[arg-type]
    ndsift.group_indices([1], 2.0)  # type: ignore[arg-type]
    ndsift.take_reduce([1], r, "argmax")  # type: ignore[call-overload]
