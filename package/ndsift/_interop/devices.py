"""Which GPU an array is on, and what may stand beside it."""

from typing import Any, NamedTuple

from .libraries import is_instance


class Place(NamedTuple):
    library: str
    device: int

    def __str__(self) -> str:
        return f"a {self.library} on GPU {self.device}"


def place_of(value: Any) -> Place | None:
    """Return None for anything but a CuPy array or a CUDA tensor."""
    if is_instance(value, "torch", "Tensor"):
        return Place("torch tensor", value.device.index or 0) if value.is_cuda else None
    if is_instance(value, "cupy", "ndarray"):
        return Place("CuPy array", value.data.device_id)
    return None


def is_foreign(value: Any) -> bool:
    """Whether an array with no `Place`, such as one of JAX or numba, is on a GPU."""
    if hasattr(value, "__dlpack_device__"):
        return bool(value.__dlpack_device__()[0] == 2)  # DLPack's number for CUDA
    return hasattr(value, "__cuda_array_interface__")


def foreign_refusal(value: Any, name: str, library: str = "CuPy array") -> TypeError:
    if hasattr(value, "__dlpack__"):
        call = "cupy.from_dlpack(%s)" if library == "CuPy array" else "torch.from_dlpack(%s)"
    else:
        call = (
            "cupy.asarray(%s)" if library == "CuPy array" else "torch.as_tensor(%s, device='cuda')"
        )
    return TypeError(
        f"{name} is a {type(value).__name__} on a GPU, where ndsift takes CuPy arrays and torch "
        f"tensors; pass {call % name}, which makes no copy"
    )


def require_small(value: Any, name: str, beside: Place) -> None:
    """Of what has no `Place`, only single values and lists are copied to a GPU."""
    if is_foreign(value):
        raise foreign_refusal(value, name, beside.library)
    if getattr(value, "ndim", 0) and 0 not in value.shape:
        raise TypeError(f"{name} is in host memory, but the call has {beside}; move it there")
