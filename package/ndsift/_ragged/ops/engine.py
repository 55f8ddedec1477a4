"""Reading the operands of a call that has a ragged one. The families add the functions."""

from typing import Any

from ..._interop.roles import ARRAY, Role
from ..._nest import Nest, checked
from ..storage import stored_or_nested
from .find import Find
from .select import Select
from .shuffle import Shuffle
from .top_k import TopK
from .where import Where


class RaggedEngine(Find, TopK, Select, Where, Shuffle):
    arrays, advice = "ragged arrays", "pass their items, asragged(x).flat_values"

    def __init__(self, operands: Any, out: Any) -> None:
        if out is not None:
            raise TypeError("out is not supported with ragged arguments")

    def read(self, value: Any, name: str, role: Role = ARRAY, /) -> Nest:
        nest = stored_or_nested(value, name, role)
        if nest is None:
            return Nest((), role.convert(value, name))
        if role.ready == ARRAY.ready:
            return nest
        nest = checked(nest)
        # Rows that are all empty have no dtype of their own.
        values = role.convert(nest.values if nest.values.size else [], name)
        return nest.around(values.reshape(nest.values.shape))
