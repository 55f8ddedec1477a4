from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import NDArray

from .._types import Dense, Tensor, TensorLike

__all__ = ["invert_permutation"]

@overload
def invert_permutation(p: Dense, axis: SupportsIndex = ...) -> NDArray[np.int64]: ...
@overload
def invert_permutation(p: TensorLike[Tensor], axis: SupportsIndex = ...) -> Tensor: ...
@overload
def invert_permutation(p: Any, axis: SupportsIndex = ...) -> Any: ...
