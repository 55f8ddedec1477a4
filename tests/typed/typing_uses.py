"""What a type checker must make of the public API. mypy checks this file; nothing runs it.

Each `type: ignore` marks a mistake that must be flagged, since an unused one is itself an error.
"""

from typing import Any, assert_type

import numpy as np
from numpy.typing import NDArray

import ndsift
from ndsift import Ragged

Floats = NDArray[np.float32]
Indices = NDArray[np.signedinteger[Any]]


class Tensor:
    """The part of torch's class that ndsift goes by."""

    def detach(self) -> "Tensor":
        return self

    def is_floating_point(self) -> bool:
        return True


def dtypes_carry_through(x: Floats, mask: NDArray[np.bool], picks: NDArray[np.int64]) -> None:
    assert_type(ndsift.boolean_mask(x, mask), Floats)
    assert_type(ndsift.take(x, picks, np.int64(0)), Floats)
    assert_type(ndsift.take(x, 3), np.float32)
    assert_type(ndsift.take_along_axis(x, picks, (0, 1)), Floats)
    assert_type(ndsift.scatter(picks, x, (4, 4), batch_dims=0), Floats)
    assert_type(ndsift.where(mask, x, x), Floats)
    assert_type(ndsift.where(mask, x, 0), Floats)
    assert_type(ndsift.where_rows(mask, x, x), Floats)
    assert_type(ndsift.permutation(x, seed=(42, np.int64(1))), Floats)
    assert_type(ndsift.permuted(x, axis=np.int64(0)), Floats)
    assert_type(ndsift.permute_together(x, picks), tuple[Floats, NDArray[np.int64]])


def positions_are_integers(x: Floats, picks: NDArray[np.int64]) -> None:
    assert_type(ndsift.nonzero(x), tuple[Indices, ...])
    assert_type(ndsift.where(x), tuple[Indices, ...])
    assert_type(ndsift.flatnonzero(x), Indices)
    assert_type(ndsift.argwhere(x), Indices)
    assert_type(ndsift.count_nonzero(x), np.intp)
    assert_type(ndsift.argmin(x), np.intp)
    assert_type(ndsift.argmax(x, axis=np.int64(0)), NDArray[np.intp])
    assert_type(ndsift.argmin_coords(x), tuple[np.intp, ...])
    assert_type(ndsift.argmax_coords(x, (1, 2)), tuple[NDArray[np.intp], ...])
    assert_type(ndsift.unravel_index(picks, (4, 4)), tuple[Indices, ...])
    assert_type(ndsift.ravel_multi_index((picks, picks), (4, 4)), Indices)
    assert_type(ndsift.permutation(10), Indices)
    assert_type(ndsift.invert_permutation(picks), NDArray[np.int64])


def ragged_gives_ragged(r: Ragged, x: Floats) -> None:
    assert_type(ndsift.asragged([[1], []]), Ragged)
    assert_type(ndsift.boolean_mask(r, r > 0), Ragged)
    assert_type(ndsift.take(r, [0], 0), Ragged)
    assert_type(ndsift.take(x, r), Ragged)
    assert_type(ndsift.where(r, x, 0), Ragged)
    assert_type(ndsift.where_rows([True], r, r), Ragged)
    assert_type(ndsift.permutation(r), Ragged)
    assert_type(ndsift.permuted(r, 1), Ragged)


def tensors_give_tensors(t: Tensor) -> None:
    assert_type(ndsift.boolean_mask(t, t), Tensor)
    assert_type(ndsift.take(t, [0]), Tensor)
    assert_type(ndsift.take_along_axis(t, t), Tensor)
    assert_type(ndsift.where(t, t, 0), Tensor)
    assert_type(ndsift.argmax(t, 1), Tensor)
    assert_type(ndsift.nonzero(t), tuple[Tensor, ...])
    assert_type(ndsift.permutation(t), Tensor)


def combining_by_key(x: Floats, keys: NDArray[np.int64], t: Tensor) -> None:
    assert_type(ndsift.group_reduce(x, keys, "first", skipnan=True), Floats)
    assert_type(ndsift.group_reduce(x, (keys, keys), "count"), NDArray[np.int64])
    assert_type(ndsift.group_reduce(x, keys, "sum", dtype=np.float64), NDArray[Any])
    assert_type(ndsift.group_reduce(x, keys, ("sum", "max"), weights=x), tuple[NDArray[Any], ...])
    assert_type(ndsift.group_reduce(t, keys, ("sum", "count")), tuple[Tensor, ...])
    assert_type(ndsift.group_indices((keys, keys), (2, 3), dtype=np.int32), Ragged)
    assert_type(ndsift.unique(x, return_inverse=True, dtype=np.int32)[0], Floats)
    ndsift.group_reduce(x, keys, "median")  # type: ignore[call-overload]


def mistakes_are_flagged(x: Floats) -> object:
    ndsift.take(x, [0], mode="clamp")  # type: ignore[call-overload]
    ndsift.unravel_index([0], (1,), order="K")  # type: ignore[call-overload]
    ndsift.argmin(x, axis=0.5)  # type: ignore[call-overload]
    ndsift.permutation(x, seed=0.5)  # type: ignore[call-overload]
    ndsift.sort(x)  # type: ignore[attr-defined]
    return ndsift.nonzero(x).shape  # type: ignore[attr-defined]
