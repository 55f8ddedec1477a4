"""The backend for CuPy arrays and torch tensors on a GPU. It is made for one call.

Only this module can be imported in a build without CUDA.
"""

import functools
import importlib
import sys
from typing import Any, cast

from ..base import Engine

ON_GPU = "arrays on a GPU"


def engine_on_gpu(library: str, lead: Any, tensors: list[Any], plain: bool) -> Engine:
    """``lead`` is the first operand on a GPU. ``tensors`` have a say in the class of a result."""
    if library == "torch":
        on = _load("tensors", "torch tensor").TensorCuda(tensors, sys.modules["torch"], lead.device)
    else:
        on = _load("engine", "CuPy array").CuPyCuda(sys.modules["cupy"], lead.data.device_id)
    on.plain = plain
    return cast(Engine, on)


@functools.cache
def _load(module: str, kind: str) -> Any:
    try:
        importlib.import_module("..._cuda", __package__)
    except ModuleNotFoundError:
        raise TypeError(
            f"this build of ndsift cannot take a {kind} on a GPU. Move it to the host, or "
            "install with pip install . --config-settings=cmake.define.NDSIFT_CUDA=ON"
        ) from None
    return importlib.import_module(f".{module}", __package__)
