"""Loading the libraries to compare with."""

import functools
import importlib
import importlib.util
import os
from typing import Any

import numpy as np

from .case import Call

NAMES = {
    "numpy": "NumPy",
    "torch": "torch",
    "polars": "Polars",
    "pyarrow": "pyarrow",
    "awkward": "Awkward",
    "jax": "JAX",
    "tensorflow": "TensorFlow",
    "scipy": "SciPy",
    "numba": "numba",
}


@functools.cache
def load(module: str) -> Any:
    """Return the library, or None if it is not installed."""
    if importlib.util.find_spec(module) is None:
        return None
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    library = importlib.import_module(module)
    if module == "jax":
        library.config.update("jax_enable_x64", True)  # indices are int64 for everyone
    if module == "pyarrow":
        importlib.import_module("pyarrow.compute")
    return library


def jitted(jax: Any, function: Any, *arrays: Any) -> Call:
    placed = [jax.device_put(each) for each in arrays]
    compiled = jax.jit(function).lower(*placed).compile()
    return lambda: jax.block_until_ready(compiled(*placed))


def bound(convert: Any, function: Any, *arrays: Any) -> Call:
    """Convert the arrays now, and call the function on them later."""
    return functools.partial(function, *map(convert, arrays))


def arrow_mask(mask: Any) -> Any:
    """Pack a NumPy mask for pyarrow. This is many times faster than its own conversion."""
    pa = load("pyarrow")
    bits = pa.py_buffer(np.packbits(mask, bitorder="little"))
    return pa.Array.from_buffers(pa.bool_(), mask.size, [None, bits])


def polars_mask(mask: Any) -> Any:
    return load("polars").Series(arrow_mask(mask))
