"""Reading the operands of a call that has a ragged one. The families add the functions."""

from typing import Any, ClassVar

from ..._interop.libraries import is_instance, is_tracked
from ..._interop.roles import ARRAY, Role
from ..._ragged_layout import Layout, checked
from ..storage import stored_or_nested
from .find import Find
from .select import Select
from .shuffle import Shuffle


class RaggedEngine(Find, Select, Shuffle):
    arrays, advice = "ragged arrays", "pass their items, asragged(x).flat_values"
    instead: ClassVar = {
        "shuffle": "use r = permutation(r) to reorder the rows, "
        "or r = permuted(r, axis=-1) to shuffle within them"
    }

    def __init__(self, out: Any) -> None:
        if out is not None:
            raise TypeError("out is not supported with ragged arguments")

    def read(self, value: Any, name: str, role: Role = ARRAY, /) -> Layout:
        if is_instance(value, "torch", "Tensor") and is_tracked(value):
            raise TypeError(
                f"{name} needs a gradient, but ragged indices or any other ragged operand make the "
                "result a Ragged, which cannot carry one; pass that operand's flat_values, and "
                "split the result by its lengths"
            )
        layout = stored_or_nested(value, name, role)
        if layout is None:
            return Layout((), role.convert(value, name))
        if role.ready == ARRAY.ready:
            return layout
        layout = checked(layout)
        # Rows that are all empty have no dtype of their own.
        values = role.convert(layout.values if layout.values.size else [], name)
        return layout.with_values(values.reshape(layout.values.shape))
