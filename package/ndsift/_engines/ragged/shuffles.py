"""Seeded shuffles of rows, and within rows."""

from typing import Any

import numpy as np

from ... import _core
from ..._arguments import checks
from ..._arguments.seed import key_for
from ..._ragged.array import operand, wrap
from ..._ragged.nest import checked
from ..._ragged.spans import take_rows
from .. import dense
from ..dense.owned import take_owned
from .find import require_no_out, require_row_axis


def permutation(x: Any, axis: Any, seed: Any, dtype: Any) -> Any:
    checks.no_dtype(dtype)
    nest = operand(x, "x")
    if checks.axis_index(axis, nest.ndim) != 0:
        raise ValueError(
            f"axis = {axis} is not supported: ragged rows are reordered on axis 0, "
            "and permuted shuffles within them"
        )
    rows = nest.count(0)
    order = _core.permutation(rows, key_for(seed), checks.narrowest_index(rows))
    return wrap(take_rows(nest, order, _core.STRICT))


def permuted(x: Any, axis: Any, seed: Any, out: Any) -> Any:
    require_no_out(out)
    nest = checked(operand(x, "x"))
    values = nest.values
    if axis is None:
        return wrap(nest.around(dense.permuted(values, None, seed, None)))
    require_row_axis(nest, axis)
    checks.lane_length(len(values))
    result = np.ndarray(values.shape, values.dtype)
    if values.dtype.hasobject:
        positions = np.empty(len(values), np.int64)
        _core.ragged_permuted(np.arange(len(values)), nest.levels[-1], key_for(seed), positions)
        take_owned(values, 0, 1, positions, result)
    else:
        _core.ragged_permuted(values, nest.levels[-1], key_for(seed), result)
    return wrap(nest.around(result))
