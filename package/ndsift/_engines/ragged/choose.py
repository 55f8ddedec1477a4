"""Choosing between ragged operands by a condition."""

from typing import Any

import numpy as np

from ..._arguments.dtypes import PYTHON_SCALARS, promoted
from ..._ragged.array import operand, wrap
from ..._ragged.broadcast import broadcast, parts
from ..._ragged.nest import Nest, checked, deepened, require_same_rows
from ..._ragged.spans import choose_rows
from .. import dense
from ..dense.choose import typed
from .find import require_no_out


def _choices(x: Any, y: Any) -> tuple[Nest, Nest, Any]:
    """Return both as nests, and the result's dtype."""
    given = {k: v if type(v) in PYTHON_SCALARS else operand(v, k) for k, v in (("x", x), ("y", y))}
    dtype = promoted(*(v.values.dtype if isinstance(v, Nest) else v for v in given.values()))
    x, y = (v if isinstance(v, Nest) else Nest((), typed(v, dtype, k)) for k, v in given.items())
    return x, y, dtype


def _choose(condition: Nest, x: Nest, y: Nest, dtype: Any) -> Any:
    rows, operands = broadcast({"condition": condition, "x": x, "y": y})
    result = np.ndarray(rows.values.shape, dtype)
    for part in parts(result, operands):
        flags, if_true, if_false = (each.items(part) for each in operands)
        dense.where(flags, if_true, if_false, result[part.start : part.stop])
    return wrap(rows.around(result))


def where(condition: Any, x: Any, y: Any, out: Any) -> Any:
    require_no_out(out)
    return _choose(operand(condition, "condition"), *_choices(x, y))


def _choose_rows(condition: Nest, x: Nest, y: Nest, dtype: Any) -> Any:
    if condition.ndim != 1:
        raise ValueError(f"condition must have one dimension, not {condition.ndim}")
    flags = condition.values
    for name, nest in (("x", x), ("y", y)):
        if nest.ndim and nest.count(0) != len(flags):
            raise ValueError(
                f"condition has {len(flags)} flags, but {name} has {nest.count(0)} rows"
            )
    if x.ndim == 0 or y.ndim == 0:
        return _choose(Nest((), flags.reshape(-1, *(1,) * (x.ndim + y.ndim - 1))), x, y, dtype)
    if x.ndim != y.ndim:
        raise ValueError(f"x has {x.ndim} dimensions, but y has {y.ndim}")
    # Inner dimensions that differ become ragged.
    depth = max(x.depth, y.depth)
    while x.values.shape[depth - x.depth + 1 :] != y.values.shape[depth - y.depth + 1 :]:
        depth += 1
    x, y = (deepened(checked(nest), depth) for nest in (x, y))
    x, y = (nest.around(nest.values.astype(dtype, copy=False)) for nest in (x, y))
    return wrap(choose_rows(flags, x, y))


def where_rows(condition: Any, x: Any, y: Any) -> Any:
    return _choose_rows(operand(condition, "condition"), *_choices(x, y))


def where_v1(condition: Any, x: Any, y: Any) -> Any:
    condition = operand(condition, "condition")
    x, y, dtype = _choices(x, y)
    if condition.ndim == 1 and x.ndim and y.ndim:
        return _choose_rows(condition, x, y, dtype)
    nests = {"condition": checked(condition), "x": checked(x), "y": checked(y)}
    shapes = {
        name: (nest.count(0), *[None] * nest.depth, *nest.values.shape[1:]) if nest.ndim else ()
        for name, nest in nests.items()
    }
    for name in "xy":
        if shapes[name] != shapes["condition"]:
            raise ValueError(
                f"condition has shape {shapes['condition']}, but {name} has shape {shapes[name]}; "
                "they must be equal, and ragged on the same axes"
            )
        require_same_rows(nests["condition"], nests[name], condition.depth, ("condition", name))
    condition, x, y = nests.values()
    return wrap(x.around(dense.where(condition.values, x.values, y.values, None)))
