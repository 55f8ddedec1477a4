"""What else the machine is doing. Each load gives a function that takes one sample."""

import contextlib
import functools
import multiprocessing
import operator
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import astuple, dataclass
from typing import Any

import ndsift

from ..case import Call
from .calls import KERNELS
from .handover import OTHERS, Other

CORES = ndsift.get_num_threads()
PAUSE = 0.005


@dataclass(frozen=True)
class Trial:
    kernel: str
    size: int
    threads: int | None
    seconds: float


@dataclass
class Sample:
    turns: int = 0
    seconds: float = 0
    cpu_seconds: float = 0
    paused_seconds: float = 0

    def __add__(self, other: "Sample") -> "Sample":
        return Sample(*map(operator.add, astuple(self), astuple(other)))

    @property
    def mean(self) -> float:
        return self.seconds / self.turns

    @property
    def share_of_a_core(self) -> float:
        return self.cpu_seconds / (self.seconds + self.paused_seconds)


Sampler = Callable[[Trial], Sample]


@functools.lru_cache(maxsize=1)
def _call(kernel: str, size: int) -> Call:
    return KERNELS[kernel](size)


def _prepared(trial: Trial) -> Call:
    ndsift.set_num_threads(trial.threads)
    return _call(trial.kernel, trial.size)


def _repeat(call: Call, seconds: float, between: Call = lambda: None) -> Sample:
    turns, start, cpu_start = 0, time.perf_counter(), time.process_time()
    while (elapsed := time.perf_counter() - start) < seconds:
        call()
        between()
        turns += 1
    return Sample(turns, elapsed, time.process_time() - cpu_start)


def _back_to_back(trial: Trial) -> Sample:
    return _repeat(_prepared(trial), trial.seconds)


@contextlib.contextmanager
def busy_processes(count: int) -> Iterator[Sampler]:
    spin = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: sum(range(10**6))"
    processes = [subprocess.Popen([sys.executable, "-c", spin]) for _ in range(count)]
    try:
        yield _back_to_back
    finally:
        for process in processes:
            process.kill()
            process.wait()


def _in_step(barrier: Any, trial: Trial) -> Sample:
    call = _prepared(trial)
    barrier.wait()
    return _repeat(call, trial.seconds)


@contextlib.contextmanager
def a_process_per_core() -> Iterator[Sampler]:
    spawn = multiprocessing.get_context("spawn")  # a forked child would have one thread
    with spawn.Manager() as manager, ProcessPoolExecutor(CORES, spawn) as pool:
        sample = functools.partial(_in_step, manager.Barrier(CORES))
        yield lambda trial: sum(pool.map(sample, [trial] * CORES), Sample())


@contextlib.contextmanager
def python_threads(count: int) -> Iterator[Sampler]:
    with ThreadPoolExecutor(count) as pool:
        yield lambda trial: sum(
            pool.map(_repeat, [_prepared(trial)] * count, [trial.seconds] * count), Sample()
        )


@contextlib.contextmanager
def in_turn_with(other: Other) -> Iterator[Sampler]:
    operation = other.operation()
    yield lambda trial: _repeat(_prepared(trial), trial.seconds, operation)


@contextlib.contextmanager
def with_pauses() -> Iterator[Sampler]:
    """The pauses count towards the share of a core, but not towards the time of a call."""

    def sample(trial: Trial) -> Sample:
        paused = 0.0

        def pause() -> None:
            nonlocal paused
            start = time.perf_counter()
            time.sleep(PAUSE)
            paused += time.perf_counter() - start

        whole = _repeat(_prepared(trial), trial.seconds, pause)
        return Sample(whole.turns, whole.seconds - paused, whole.cpu_seconds, paused)

    yield sample


PAUSED = "Calls 5 ms apart"
LOADS: dict[str, Callable[[], AbstractContextManager[Sampler]]] = {
    "Idle machine": lambda: busy_processes(0),
    PAUSED: with_pauses,
    "One busy process": lambda: busy_processes(1),
    "A busy process per core": lambda: busy_processes(CORES),
    "An ndsift process per core": a_process_per_core,
    "Two Python threads per core": lambda: python_threads(2 * CORES),
    **{
        f"In turn with {name}": functools.partial(in_turn_with, other)
        for name, other in OTHERS.items()
    },
}
