"""What the CUDA backend needs of CuPy and of torch: their device, stream and allocator."""

import math
import sys
from dataclasses import dataclass
from typing import Any

from .._checks.dtypes import stands_for
from .._interop.libraries import is_instance
from .._interop.roles import ARRAY, Role
from .._types import Array, DType, Shape


def c_strides(shape: Shape, itemsize: int) -> Shape:
    return tuple([itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape))])


class View:
    """Device memory as the kernels see it. They use the current stream, as its interface does."""

    def __init__(self, library: "Library", array: Any, bits: Any, dtype: DType) -> None:
        interface = bits.__cuda_array_interface__
        self.library, self.array, self.dtype, self.itemsize = library, array, dtype, dtype.itemsize
        self.address, self.writeable = interface["data"][0], not interface["data"][1]
        self.shape: Shape = tuple(interface["shape"])
        self.strides = tuple(interface.get("strides") or c_strides(self.shape, self.itemsize))
        self.ndim, self.size = len(self.shape), math.prod(self.shape)
        self.given: Any = None  # the Python ints that it was copied from

    def reshape(self, shape: Shape) -> "View":
        with self.library.current():
            return self.library.view(self.array.reshape(shape))

    def assign(self, source: "View") -> "View":
        with self.library.current():
            self.array[...] = source.array
        return self

    def __getitem__(self, coords: Shape) -> Any:
        """Fetch one item, for an error message."""
        return self.array[coords].item()


@dataclass
class CuPy:
    device: int

    def __str__(self) -> str:
        return f"a CuPy array on GPU {self.device}"

    def current(self) -> Any:
        return sys.modules["cupy"].cuda.Device(self.device)

    def stream(self) -> int:
        return int(sys.modules["cupy"].cuda.get_current_stream().ptr)

    def view(self, array: Any, name: str = "", role: Role = ARRAY) -> View:
        return View(self, array, array, array.dtype)

    def empty(self, shape: Shape, dtype: DType) -> View:
        return self.view(sys.modules["cupy"].empty(shape, dtype))

    def upload(self, array: Array) -> View:
        with self.current():
            return self.view(sys.modules["cupy"].asarray(array))

    def begin_write(self, array: Any, name: str) -> None:
        pass


@dataclass
class Torch:
    place: Any

    def __post_init__(self) -> None:
        from .._interop import tensors

        self.device, self.begin_write = self.place.index or 0, tensors.begin_write
        self._tensors, self._torch = tensors, sys.modules["torch"]

    def __str__(self) -> str:
        return f"a torch tensor on GPU {self.device}"

    def current(self) -> Any:
        return self._torch.cuda.device(self.place)

    def stream(self) -> int:
        return int(self._torch.cuda.current_stream(self.place).cuda_stream)

    def view(self, array: Any, name: str = "", role: Role = ARRAY) -> View:
        array = self._tensors.resolved(array, name, role)
        dtype = self._tensors.numpy_dtype(array.dtype)
        # The interface has no name for the likes of bfloat16.
        bits = getattr(self._torch, f"uint{8 * dtype.itemsize}") if stands_for(dtype) else None
        return View(self, array, array.view(bits) if bits else array, dtype)

    def empty(self, shape: Shape, dtype: DType) -> View:
        own = self._tensors.torch_dtype(dtype)
        try:
            return self.view(self._torch.empty(shape, dtype=own, device=self.place))
        except self._torch.cuda.OutOfMemoryError as error:
            raise MemoryError(*error.args) from None

    def upload(self, array: Array) -> View:
        return self.view(self._tensors.as_tensor(array, "an operand", self.place))


Library = CuPy | Torch


def library_of(value: Any) -> Library | None:
    """Return None for anything that is not on a GPU."""
    if is_instance(value, "cupy", "ndarray"):
        return CuPy(value.device.id)
    return Torch(value.device) if is_instance(value, "torch", "Tensor") and value.is_cuda else None
