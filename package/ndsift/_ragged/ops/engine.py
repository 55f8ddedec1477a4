"""Reading the operands of a call that has a ragged one. The families add the functions."""

from typing import Any, ClassVar

from ..._backend.cpu import CPU
from ..._checks.dtypes import added_as
from ..._interop.libraries import is_instance, is_tracked
from ..._interop.roles import ARRAY, DEFERRED, Role
from ..._interop.tensor_view import note_write
from ..._ops.dispatch import pick_engine
from ..._ragged_layout import Layout, checked
from ..assignment import read_values, require_writable
from ..storage import Storage, stored, stored_or_nested
from .find import Find
from .select import Select
from .shuffle import Shuffle


def _require_no_gradient(value: Any, name: str) -> None:
    if is_instance(value, "torch", "Tensor") and is_tracked(value):
        raise TypeError(
            f"{name} needs a gradient, which a call with ragged indices or another ragged operand "
            "cannot carry; pass that operand's flat_values, and keep its lengths beside them"
        )


class RaggedEngine(Find, Select, Shuffle):
    arrays, advice = "ragged arrays", "pass their items, asragged(x).flat_values"
    variants = "reduce='sum'", "reduce='min'", "reduce='max'"
    instead: ClassVar = {
        "shuffle": "use r = permutation(r) to reorder the rows, "
        "or r = permuted(r, axis=-1) to shuffle within them",
        "put_masked": "write r[mask] = values",
        "take_reduce": "a must be dense, as from asragged(a).to_dense(), and so must the weights "
        "unless the indices are ragged",
    }

    def __init__(self, out: Any) -> None:
        if out is not None:
            raise TypeError("out is not supported with ragged arguments")

    def read(self, value: Any, name: str, role: Role = ARRAY, /) -> Layout:
        _require_no_gradient(value, name)
        layout = stored_or_nested(value, name, role)
        if layout is None:
            items = role.unconverted(value, name) if role is DEFERRED else None
            return Layout((), role.convert(value, name) if items is None else items)
        if role.ready == ARRAY.ready:
            return layout
        layout = checked(layout)
        # Rows that are all empty have no dtype of their own.
        values = role.convert(layout.values if layout.values.size else [], name)
        return layout.with_values(values.reshape(layout.values.shape))

    def target(self, value: Any, name: str) -> Layout:
        _require_no_gradient(value, name)
        if isinstance(value, Storage):
            layout = checked(stored(value))
            require_writable(stored(value).values)
            note_write(layout.values)
            return layout
        on = pick_engine("put_along_axis", value) if is_instance(value, "torch", "Tensor") else CPU
        return Layout((), on.target(value, name))

    def assigned(self, values: Any, target: Layout, name: str) -> Layout:
        _require_no_gradient(values, name)
        return read_values(values, target.dtype, max(target.ndim, 2), 1)

    def addends(self, values: Any, target: Layout, name: str) -> Layout:
        _require_no_gradient(values, name)
        own = getattr(values, "dtype", None)
        dtype = own if own is target.dtype else added_as(target.dtype)
        return read_values(values, dtype, max(target.ndim, 2), 1)
