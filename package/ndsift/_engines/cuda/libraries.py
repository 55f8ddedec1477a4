"""What the engine needs of CuPy and of torch: their device, stream and allocator."""

import math
import sys
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._arguments.dtypes import stands_for
from ..._arguments.inputs import is_instance
from ..._types import Array, DType, Shape


@dataclass
class View:
    """Device memory as the kernels see it."""

    array: Any  # keeps the memory alive
    address: int
    dtype: DType
    shape: Shape
    strides: Shape
    writeable: bool
    given: Array | None = None  # the Python values that it was copied from

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __getitem__(self, coords: Shape) -> Any:
        """Fetch one item, for an error message."""
        return self.array[coords].item() if self.given is None else self.given[coords]


def c_strides(shape: Shape, itemsize: int) -> Shape:
    return tuple([itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape))])


def _view(array: Any, interface: dict[str, Any], dtype: DType) -> View:
    """Read the CUDA array interface. Its stream is the current one, which the kernels use too."""
    (address, read_only), shape = interface["data"], tuple(interface["shape"])
    strides = interface.get("strides") or c_strides(shape, dtype.itemsize)
    return View(array, address, dtype, shape, tuple(strides), not read_only)


class Library(ABC):
    """One library on one device. The methods are called within `current()`."""

    device: int

    @abstractmethod
    def current(self) -> AbstractContextManager[Any]: ...
    @abstractmethod
    def stream(self) -> int: ...
    @abstractmethod
    def view(self, array: Any) -> View: ...
    @abstractmethod
    def empty(self, shape: Shape, dtype: DType) -> View: ...
    @abstractmethod
    def upload(self, array: Array) -> View: ...


@dataclass
class CuPy(Library):
    device: int

    def __str__(self) -> str:
        return f"a CuPy array on GPU {self.device}"

    def current(self) -> Any:
        return sys.modules["cupy"].cuda.Device(self.device)

    def stream(self) -> int:
        return int(sys.modules["cupy"].cuda.get_current_stream().ptr)

    def view(self, array: Any) -> View:
        return _view(array, array.__cuda_array_interface__, array.dtype)

    def empty(self, shape: Shape, dtype: DType) -> View:
        return self.view(sys.modules["cupy"].empty(shape, dtype))

    def upload(self, array: Array) -> View:
        return self.view(sys.modules["cupy"].asarray(array))


@dataclass
class Torch(Library):
    place: Any

    def __post_init__(self) -> None:
        from ..._arguments import tensors

        self.device = self.place.index or 0
        self._tensors, self._torch = tensors, sys.modules["torch"]

    def __str__(self) -> str:
        return f"a torch tensor on GPU {self.device}"

    def current(self) -> Any:
        return self._torch.cuda.device(self.place)

    def stream(self) -> int:
        return int(self._torch.cuda.current_stream(self.place).cuda_stream)

    def view(self, array: Any) -> View:
        dtype = self._tensors.numpy_dtype(array.dtype)
        # The interface has no name for the likes of bfloat16.
        bits = array.view(self._torch_dtype(f"u{dtype.itemsize}")) if stands_for(dtype) else array
        return _view(array, bits.__cuda_array_interface__, dtype)

    def empty(self, shape: Shape, dtype: DType) -> View:
        try:
            tensor = self._torch.empty(shape, dtype=self._torch_dtype(dtype), device=self.place)
        except self._torch.cuda.OutOfMemoryError as error:
            raise MemoryError(*error.args) from None
        return self.view(tensor)

    def upload(self, array: Array) -> View:
        return self.view(self._tensors.as_tensor(array, "an operand", self.place))

    def _torch_dtype(self, dtype: Any) -> Any:
        return self._tensors.torch_dtype(np.dtype(dtype))


def library_of(value: Any) -> Library | None:
    """Return None for anything that is not on a GPU."""
    if is_instance(value, "cupy", "ndarray"):
        return CuPy(value.device.id)
    return Torch(value.device) if is_instance(value, "torch", "Tensor") else None
