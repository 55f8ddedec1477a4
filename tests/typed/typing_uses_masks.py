"""What a type checker must make of masks. mypy checks this file; nothing runs it."""

from typing import Any, assert_type

import numpy as np
from numpy.typing import NDArray

import ndsift
from ndsift import Mask

Floats = NDArray[np.float32]
Indices = NDArray[np.signedinteger[Any]]


def masks_go_where_bools_do(x: Floats, flags: NDArray[np.bool]) -> None:
    mask = ndsift.compare(x, ">", 0.5) & ~Mask(x) | flags
    assert_type(mask, Mask)
    assert_type(mask.count, int)
    assert_type(ndsift.boolean_mask(x, mask), Floats)
    assert_type(ndsift.where(mask, x, 0), Floats)
    assert_type(ndsift.where_rows(mask, x, x), Floats)
    assert_type(ndsift.argwhere(mask), Indices)
    assert_type(ndsift.nonzero(mask), tuple[Indices, ...])
    assert_type(ndsift.count_nonzero(mask), np.intp)


def mistakes(x: Floats) -> None:
    ndsift.compare(x, "=", 0)  # type: ignore[arg-type]
    Mask(x).count = 0  # type: ignore[misc]
