"""What a type checker must make of the samples. mypy checks this file; nothing runs it."""

from typing import Any, assert_type

import numpy as np
from numpy.typing import NDArray

import ndsift
from ndsift import LazyPermutation, Ragged

Floats = NDArray[np.float32]
Indices = NDArray[np.signedinteger[Any]]


def choices(x: Floats, rows: Ragged) -> None:
    assert_type(ndsift.choice(10), int)
    assert_type(ndsift.choice(10, 3, p=x), Indices)
    assert_type(ndsift.choice(x, (2, 3), replace=False, seed=1), Floats)
    assert_type(ndsift.choice(rows, 3), Ragged)
    ndsift.choice(x, 1.5)  # type: ignore[call-overload]


def choices_along_an_axis(x: Floats, rows: Ragged) -> None:
    assert_type(ndsift.choice_along_axis(10, 1, p=x), Indices)
    assert_type(ndsift.choice_along_axis(x, 3, 0, replace=False, seed=1), Floats)
    assert_type(ndsift.choice_along_axis(rows, 3, p=rows), Ragged)
    ndsift.choice_along_axis(x, (2, 3))  # type: ignore[call-overload]


def lazy_permutations(order: LazyPermutation, x: Floats, picks: NDArray[np.int64]) -> None:
    assert_type(order[3], int)
    assert_type(order[1::2], LazyPermutation)
    assert_type(order[picks], Indices)
    assert_type(order.index(3), int)
    assert_type(order.index(picks), Indices)
    assert_type(next(iter(order)), int)
    ndsift.take(x, order)
    order[1.5]  # type: ignore[call-overload]
