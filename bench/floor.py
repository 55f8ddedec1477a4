"""The memory floor, built for this CPU and sharing no code with ndsift."""

import ctypes
import functools
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from .case import Call


@functools.cache
def _library() -> ctypes.CDLL:
    source = Path(__file__).with_name("floor.c")
    with tempfile.TemporaryDirectory() as folder:
        built = f"{folder}/floor.so"
        flags = ["-O3", "-march=native", "-fopenmp", "-shared", "-fPIC"]
        subprocess.run([os.environ.get("CC", "cc"), *flags, source, "-o", built], check=True)
        return ctypes.CDLL(built)


def calls(inputs: list[Any], out_bytes: int, in_place: bool) -> list[Call]:
    """Return the ways to reach the floor; the best time of any counts."""
    pointers = (ctypes.c_void_p * len(inputs))(*(each.ctypes.data for each in inputs))
    sizes = (ctypes.c_int64 * len(inputs))(*(each.nbytes for each in inputs))
    reused = np.ones(out_bytes, np.uint8) if in_place else None

    def run(mixed: bool) -> Any:
        out = np.empty(out_bytes, np.uint8) if reused is None else reused
        target = ctypes.c_void_p(out.ctypes.data)
        _library().floor_pass(
            len(inputs), pointers, sizes, target, ctypes.c_int64(out_bytes), mixed
        )
        return out

    return [functools.partial(run, mixed) for mixed in (False, True)]
