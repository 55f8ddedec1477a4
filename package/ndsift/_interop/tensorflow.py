"""TensorFlow's tensors, variables and ragged tensors."""

from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.ops import gradients_util

from .._ragged_layout import Layout
from . import columns
from .columns import Request
from .refused import TRACED


def read(value: Any, request: Request) -> Layout:
    if isinstance(value, tf.RaggedTensor):
        inner, length = read(value.values, request), value.uniform_row_length
        offsets = read(value.row_splits, request).values
        if length is not None:
            return columns.in_uniform_rows(inner, len(offsets) - 1, int(length))
        return columns.in_rows(inner, offsets)
    tensor = tf.convert_to_tensor(value)
    if tf.is_symbolic_tensor(tensor):
        raise TypeError(f"{request.name} is {TRACED % 'tf.numpy_function'}")
    # No public function says whether a tape is watching.
    moves = request.purpose not in ("order", "truth", "condition")
    if moves and gradients_util.PossibleTapeGradientTypes([tensor]):
        raise TypeError(
            f"a tape is recording the gradient of {request.name}, which would be lost; use "
            f"TensorFlow's own function, or pass tf.stop_gradient({request.name})"
        )
    return columns.leaf(np.asarray(tensor, object if tensor.dtype == tf.string else None))
