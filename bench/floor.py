"""The memory floor, built for this CPU and sharing no code with ndsift."""

import ctypes
import functools
import itertools
import os
import subprocess
import tempfile
import timeit
from pathlib import Path
from typing import Any

import numpy as np

LINE = 64
SECONDS = 0.3  # of trying, at least
SLICE_BYTES = 1024, 8192, 2**20


@functools.cache
def _library() -> ctypes.CDLL:
    source = Path(__file__).with_name("floor.c")
    with tempfile.TemporaryDirectory() as folder:
        built = f"{folder}/floor.so"
        flags = ["-O3", "-march=native", "-fopenmp", "-shared", "-fPIC"]
        subprocess.run([os.environ.get("CC", "cc"), *flags, source, "-o", built], check=True)
        return ctypes.CDLL(built)


def lines_holding(a: Any, wanted: Any) -> Any:
    """Return as much of `a` as the cache lines with a wanted item come to: no more need be read."""
    items, per_line = np.broadcast_to(wanted, a.shape).ravel(), LINE // a.itemsize
    touched = items[: items.size // per_line * per_line].reshape(-1, per_line).any(1)
    return a.ravel()[: int(touched.sum()) * per_line]


def seconds(inputs: list[Any], out_bytes: int, in_place: bool) -> float:
    """Return the best time of any way to read the inputs and fill memory that is already mapped."""
    block = np.ones(out_bytes + LINE, np.uint8)
    out = block[-block.ctypes.data % LINE :][:out_bytes]
    inputs = [out] if in_place else inputs
    pointers = (ctypes.c_void_p * len(inputs))(*(each.ctypes.data for each in inputs))
    sizes = (ctypes.c_int64 * len(inputs))(*(each.nbytes for each in inputs))
    target = ctypes.c_void_p(out.ctypes.data), ctypes.c_int64(out_bytes)
    run = functools.partial(_library().floor_pass, len(inputs), pointers, sizes, *target)
    largest = max([out_bytes, *sizes])
    slices = [ctypes.c_int64(max(largest // each, 16)) for each in SLICE_BYTES]
    ways = [functools.partial(run, *way) for way in itertools.product(slices, (0, 1), (0, 1))]
    times: list[float] = []
    while len(times) < 3 * len(ways) or sum(times) < SECONDS:
        times += [min(timeit.repeat(way, number=1, repeat=2)) for way in ways]
    return min(times)
