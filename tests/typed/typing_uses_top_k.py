"""What a type checker must make of top_k and its relatives. See typing_uses.py."""

from typing import Any, assert_type

import numpy as np
from numpy.typing import NDArray
from typing_uses import Floats, Tensor

import ndsift
from ndsift import Ragged


def both_results_have_types(x: Floats, rows: Ragged, tensor: Tensor) -> None:
    values, indices = ndsift.top_k(x, np.int64(3), axis=(0, 1), mode="smallest")
    assert_type(values, Floats)
    assert_type(indices, NDArray[np.int64])
    assert_type(ndsift.top_k([1, 2], 1).values, NDArray[Any])
    assert_type(ndsift.top_k(rows, 2).indices, Ragged)
    assert_type(ndsift.top_k(tensor, 2).values, Tensor)
    assert_type(ndsift.invert_permutation(indices, axis=0), NDArray[np.int64])
    ndsift.put_along_axis(x, indices, 0, (0, 1))


def mistakes(x: Floats) -> None:
    ndsift.top_k(x, 3, mode="max")  # type: ignore[call-overload]
    ndsift.top_k(x, 3, 0)  # type: ignore[call-overload]
    ndsift.put_along_axis(x, [0], 0)  # type: ignore[call-arg]
