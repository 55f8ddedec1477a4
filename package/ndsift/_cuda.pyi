from collections.abc import Callable
from typing import Protocol

from ._backend import signatures
from ._backend.gpu_libraries import Library, View
from ._types import DType, Shape

class DeviceKernels(signatures.Kernels, signatures.Movers, Protocol):
    def empty(self, shape: Shape, dtype: DType) -> View: ...
    def where(self, condition: View, x: View, y: View, out: View) -> None: ...
    def invert_permutation(self, p: View, out: View) -> None: ...
    def arg_extremum(
        self, array: View, reduced: int, maximum: bool, skipnan: bool, out: View
    ) -> None: ...

ON_HOST: bool
Kernels: Callable[[Library], DeviceKernels]
