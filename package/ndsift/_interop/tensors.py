"""torch tensors as NumPy sees them, and back. Importing this module imports torch."""

import functools
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch

from .. import _core
from .._checks import dtypes, targets
from .._checks.dtypes import stand_in, stands_for
from .._types import Array, DType
from .libraries import PLAIN
from .read import as_array
from .roles import ARRAY, Role
from .torch_private import WATCHERS, increment_versions, is_stand_in

_SHARED = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64"
NUMPY_DTYPES = {
    getattr(torch, name): np.dtype(name) for name in [*_SHARED.split(), "complex64", "complex128"]
}
_ALL_DTYPES = {
    each: stand_in(str(each).removeprefix("torch."), each.itemsize)
    for each in vars(torch).values()
    if isinstance(each, torch.dtype)
} | NUMPY_DTYPES
# The dtypes that the kernels can compare and add.
KERNEL_DTYPES = NUMPY_DTYPES | {torch.bfloat16: _ALL_DTYPES[torch.bfloat16]}
PLAIN_TENSORS = _core.PlainTensors(
    torch, (torch.Tensor, torch.nn.Parameter), PLAIN, KERNEL_DTYPES, WATCHERS
)
# The dtypes that all of torch's own operators take.
COMPUTABLE = [torch.bool, torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64]
COMPUTABLE += [torch.float16, torch.bfloat16, torch.float32, torch.float64]


def random_key() -> Any:
    """Draw from torch's default generator, in a way that compilers and checkpoints know."""
    return torch.randint(-(2**63), 2**63 - 1, (), device="cpu")


def key_of(tensor: Any) -> int:
    return int(tensor.item()) % 2**64


def numpy_dtype(dtype: Any) -> DType:
    return _ALL_DTYPES[dtype]


@functools.lru_cache
def torch_dtype(dtype: DType) -> Any:
    """Return None if torch has no such dtype."""
    found = getattr(torch, stands_for(dtype) or dtype.name, None)
    return found if isinstance(found, torch.dtype) else None


@functools.cache
def _promoted(x: Any, y: Any, default: Any) -> Any:
    samples = []
    for kind in x, y:
        if isinstance(kind, type):
            samples.append(kind())
        else:
            dtype, is_0d, is_list = kind
            if is_list and (dtype.is_floating_point or dtype.is_complex):
                dtype = default.to_complex() if dtype.is_complex else default
            samples.append(torch.empty(() if is_0d else (0,), dtype=dtype, device="meta"))
    try:
        return torch.result_type(*samples)
    except RuntimeError:  # torch has no rule for the likes of uint32 beside int64
        kinds = [numpy_dtype(s.dtype) if isinstance(s, torch.Tensor) else s for s in samples]
        return torch_dtype(dtypes.promoted(*kinds))


def promoted(x: Any, y: Any, default: Any) -> Any:
    """Return the dtype that `torch.where` gives, while ``default`` is torch's default dtype.

    An operand is the type of a Python scalar, or a dtype and whether it is 0-d and was a list.
    """
    return _promoted(x, y, default)


def require_dense(tensor: Any, name: str) -> None:
    if tensor.layout != torch.strided or tensor.is_nested or tensor.is_quantized:
        raise TypeError(f"{name} is a sparse, nested or quantized tensor; pass a plain one")


def require_plain(tensor: Any, name: str) -> None:
    require_dense(tensor, name)
    if is_stand_in(tensor):
        raise TypeError(f"{name} is a {type(tensor).__name__}; pass a plain tensor")
    if not (tensor.is_cpu or tensor.is_cuda):
        raise TypeError(f"{name} is on the device {tensor.device}; pass {name}.cpu()")


def resolved(tensor: Any, name: str, role: Role = ARRAY) -> Any:
    """Return a tensor whose memory holds its values."""
    require_plain(tensor, name)
    dtype = tensor.dtype
    is_compared = role.purpose in ("order", "truth", "condition")
    # The kernels can move the smallest floats, but not compare them.
    if dtype not in KERNEL_DTYPES and is_compared:
        tensor = tensor.detach().to(torch.complex64 if dtype.is_complex else torch.float32)
    if tensor.is_conj() or tensor.is_neg():
        tensor = tensor.detach().resolve_conj().resolve_neg()
    if tensor.is_cuda:
        as_numpy(tensor, name)  # only for its check: nothing is read
        return tensor.detach()
    return tensor


def as_numpy(tensor: Any, name: str = "a tensor") -> Array:
    """Return a view of a resolved tensor, which must not outlive the call."""
    dtype = numpy_dtype(tensor.dtype)
    try:  # DLPack lacks some of the dtypes that NumPy lacks
        bits = getattr(torch, f"uint{8 * dtype.itemsize}") if stands_for(dtype) else None
        array = _core.view_of_tensor(tensor.view(bits) if bits else tensor, dtype)
    except RuntimeError:
        array = None
    if array is None:
        raise TypeError(
            f"{name} has no memory that holds its items: its storage was freed, or it has left "
            "the torch.func transform that made it"
        )
    return array


def from_numpy(array: Array) -> Any:
    """Return a view of an array that has a torch dtype, or if torch cannot share it, a copy."""
    dtype = torch_dtype(array.dtype)
    odd_strides = any(stride < 0 or stride % array.itemsize for stride in array.strides)
    flags = array.flags
    if odd_strides or not (array.dtype.isnative and flags.writeable and flags.aligned):
        array = array.astype(array.dtype.newbyteorder("="), "C")
    if dtype in NUMPY_DTYPES:
        return torch.from_numpy(array.view(NUMPY_DTYPES[dtype]))
    return torch.from_numpy(array.view(f"u{array.itemsize}")).view(dtype)


def in_class_of(given: list[Any], result: Any) -> Any:
    """Let the subclasses among the operands choose a result's class, as for any torch function."""
    if torch.overrides.has_torch_function(given):
        return torch.overrides.handle_torch_function(_first, given, result, *given)
    return result


def _first(result: Any, *_: Any) -> Any:
    return result


def as_tensor(value: Any, name: str, device: Any) -> Any:
    """Return a tensor as it is, and anything else as a tensor on ``device``."""
    if isinstance(value, torch.Tensor):
        require_plain(value, name)
        return value
    array = as_array(value, name)
    if torch_dtype(array.dtype) is None:
        raise TypeError(f"{name} has dtype {array.dtype}, which torch lacks")
    return from_numpy(array).to(device)


def converted(array: Array, dtype: DType) -> Array:
    """Cast to or from a stand-in dtype, which only torch can do."""
    if torch_dtype(dtype) is None or torch_dtype(array.dtype) is None:
        raise TypeError(f"torch cannot convert dtype {array.dtype} to {dtype}")
    return as_numpy(from_numpy(array).to(torch_dtype(dtype)))


def require_writable(tensor: Any, name: str) -> None:
    if not torch.func.debug_unwrap(tensor).numel():  # in a batch of no entries, any strides do
        return
    strides = [step * tensor.itemsize for step in tensor.stride()]
    layout = SimpleNamespace(
        shape=tuple(tensor.shape), strides=tuple(strides), itemsize=tensor.itemsize
    )
    targets.require_writable(name, layout, True)


def unwrapped(value: Any, name: str, role: Role = ARRAY) -> Any:
    return as_numpy(resolved(value, name, role), name) if isinstance(value, torch.Tensor) else value


def begin_write(value: Any, name: str) -> None:
    if isinstance(value, torch.Tensor):
        if value.is_conj() or value.is_neg():
            raise TypeError(f"{name} is a lazy conjugate or negative view, which would be copied")
        if value.is_inference() and not torch.is_inference_mode_enabled():
            raise RuntimeError(
                f"{name} is an inference tensor, which cannot be changed in place outside "
                "InferenceMode; pass a clone"
            )
        # So that a backward pass that saved the old values raises.
        increment_versions((value,))
