"""A call straight after another library's parallel operation, whose threads are still spinning."""

import statistics
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import ndsift

from .. import peers
from ..case import Call, values

PAUSE = 0.001
SETTLE = 0.15  # Every library's threads are asleep by then.
ITEMS = 2**17 * ndsift.get_num_threads()


def matmul() -> Call:
    matrix = values(300, 300)
    return lambda: matrix @ matrix


def torch_operation() -> Call:
    tensor = peers.load("torch").from_numpy(values(ITEMS))
    result = tensor.clone()
    return lambda: peers.load("torch").exp(tensor, out=result).sum()


def numba_loop() -> Call:
    numba, items = peers.load("numba"), values(ITEMS)

    def total_of_roots(x: np.ndarray) -> float:
        total = 0.0
        for i in numba.prange(len(x)):
            total += np.sqrt(x[i])
        return total

    compiled = numba.njit(parallel=True)(total_of_roots)
    compiled(items)
    return lambda: compiled(items)


class Other(NamedTuple):
    module: str
    operation: Callable[[], Call]


OTHERS = {
    "a BLAS matmul": Other("numpy", matmul),
    "torch": Other("torch", torch_operation),
    "numba": Other("numba", numba_loop),
}


def _in_turn(theirs: Call, ours: Call, seconds: float) -> tuple[float, float]:
    """Return the mean times of both. The first turn is left out, as it wakes their threads."""
    time.sleep(SETTLE)
    turns: list[tuple[float, float]] = []
    end = time.perf_counter() + seconds
    while (start := time.perf_counter()) < end or len(turns) < 4:
        theirs()
        between = time.perf_counter()
        ours()
        turns.append((between - start, time.perf_counter() - between))
    their_times, our_times = zip(*turns[1:], strict=True)
    return statistics.fmean(their_times), statistics.fmean(our_times)


def compare(theirs: Call, ours: Call, seconds: float) -> tuple[float, float]:
    """Return the time of our call after theirs over that after a pause, and the time of theirs
    after ours over that after ours on one thread."""
    ndsift.set_num_threads(1)
    undisturbed, _ = _in_turn(theirs, ours, seconds / 3)
    ndsift.set_num_threads(None)
    _, after_pause = _in_turn(lambda: time.sleep(PAUSE), ours, seconds / 3)
    after_ours, after_theirs = _in_turn(theirs, ours, seconds / 3)
    return after_theirs / after_pause, after_ours / undisturbed
