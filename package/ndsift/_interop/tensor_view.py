"""NumPy views of a tensor's memory. torch must hear of each write, or a gradient goes wrong."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._types import Array
from .libraries import is_instance


def tensor_under(array: Array) -> Any:
    """Return the tensor whose memory an array views, or None."""
    owner: Any = array.base
    while isinstance(owner, np.ndarray):
        owner = owner.base
    return owner if owner is not None and is_instance(owner, "torch", "Tensor") else None


def note_write(array: Array) -> None:
    """If a tensor owns the memory, tell torch, so that a backward pass that saved it raises."""
    if (tensor := tensor_under(array)) is not None:
        tensor.as_strided((0,), (1,)).zero_()  # a write of no items, under torch's own rules


def plain(value: Any) -> Any:
    """Return a `TensorView` as a plain array that is writable again, and anything else as it is."""
    if type(value) is not TensorView:
        return value
    array = value.view(np.ndarray)
    array.flags.writeable = array.flags.writeable or tensor_under(array) is not None
    return array


def for_writing(value: Any) -> Any:
    if type(value) is TensorView:
        note_write(value)
    return plain(value)


def _writing(name: str) -> Callable[..., Any]:
    return lambda self, *args, **options: getattr(for_writing(self), name)(*args, **options)


class TensorView(np.ndarray[Any, Any]):
    """NumPy takes it for read-only, so the only writes are those below, which tell torch."""

    __setitem__ = _writing("__setitem__")
    fill, put = _writing("fill"), _writing("put")
    partition, sort = _writing("partition"), _writing("sort")

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        first, outs = for_writing(inputs[0]) if method == "at" else inputs[0], options.get("out")
        options = {name: plain(each) for name, each in options.items()}
        if outs:
            options["out"] = tuple(map(for_writing, outs))
        result = getattr(ufunc, method)(*map(plain, (first, *inputs[1:])), **options)
        if not outs:
            return result
        made = result if len(outs) > 1 else (result,)
        results = tuple(new if out is None else out for out, new in zip(outs, made, strict=True))
        return results if len(outs) > 1 else results[0]

    def __reduce_ex__(self, protocol: Any) -> Any:
        return plain(self).__reduce_ex__(protocol)

    def __repr__(self) -> str:
        return repr(plain(self))
