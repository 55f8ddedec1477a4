"""The families of functions put together, and the backend for CuPy arrays."""

from typing import Any, cast

from ... import _cuda
from ..._cuda import View
from ..._interop.roles import Role
from .combine import Combine
from .coords import Coords
from .find import Find
from .masks import Masks
from .select import Select
from .shuffle import Shuffle


class Cuda(Combine, Coords, Find, Masks, Select, Shuffle):
    pass


class CuPyCuda(Cuda, _cuda.CuPyCall):
    library = "CuPy array"

    def own_view(self, array: Any, name: str, role: Role) -> View:
        return cast(View, self.view(array))
