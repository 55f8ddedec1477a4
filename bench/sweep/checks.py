"""The general promises: no cliffs, small calls, growth and memory."""

import statistics
import time
from collections import ChainMap
from collections.abc import Iterator
from typing import NamedTuple

import ndsift

from ..case import Call
from ..memory import scratch_allowance, scratch_of
from ..modules import defined_in
from .inputs import Inputs
from .tensors import on_tensors
from .trial import Trial

TRIALS = dict(ChainMap(*reversed(defined_in("bench.sweep.trials", "TRIALS"))))
SHORTEST_SAMPLE = 0.001
# Each size, and the share of the draws that it gets: large ones are slow.
SIZES = {10_000: 1, 2**17: 1, 2**20: 1 / 3, 2**24: 1 / 30}
TENSORS_EVERY = 4
GROWTH_SIZES = [2**27 // 10**power for power in (2, 1, 0)]


class Row(NamedTuple):
    ratio: float  # NumPy's time over ours
    name: str
    seconds: float
    over_memory: bool = False


def _sample(call: Call) -> float:
    calls, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < SHORTEST_SAMPLE or not calls:
        call()
        calls += 1
    return elapsed / calls


def _race(name: str, trial: Trial, spellings: list[Call]) -> Row:
    """A close race is run for longer, so that noise does not decide it."""
    if not trial.agrees(trial.ours(), spellings[0]()):
        raise SystemExit(f"{name}: the results of ndsift and NumPy differ")
    calls = [trial.ours, *spellings]
    times: list[list[float]] = [[] for _ in calls]
    for done in range(1, 10):
        for call, own in zip(calls, times, strict=True):
            own.append(_sample(call))
        ours, *theirs = map(statistics.median, times)
        if min(theirs) > (1.2 if done >= 3 else 3) * ours and (done >= 3 or ours > 0.005):
            break
    return Row(min(theirs) / ours, name, ours)


def cliffs(function: str, draws: int, seed: int) -> Iterator[Row]:
    all_threads = ndsift.get_num_threads()
    for size, share in SIZES.items():
        for number in range(round(draws * share)):
            inputs = Inputs(size, f"{seed} {function} {size} {number}")
            trial = TRIALS[function](inputs)
            ndsift.set_num_threads(inputs.pick([1, all_threads], 1, "threads {}"))
            if number % TENSORS_EVERY == 1 and (converted := on_tensors(trial)):
                trial = converted
                inputs.words.append("tensors")
            row = _race(f"`{function}`, {', '.join(inputs.words)}", trial, trial.numpy)
            if size == max(SIZES):
                scratch = scratch_of(trial.ours) or 0
                row = row._replace(over_memory=scratch > trial.scratch_limit + scratch_allowance())
            ndsift.set_num_threads(None)
            yield row


def small_call(function: str) -> tuple[Row, Row | None]:
    """Time a call on arrays, and on tensors if it can have them."""
    trial = TRIALS[function](Inputs(16, function, plain=True))
    name, converted, peer = f"`{function}`", on_tensors(trial), trial.numpy[:1]
    return _race(name, trial, peer), _race(name, converted, peer) if converted else None


def growth(function: str) -> tuple[list[float], list[float]]:
    """Return our seconds per item at each size, and NumPy's."""
    ours, theirs = [], []
    for size in GROWTH_SIZES:
        trial = TRIALS[function](Inputs(size, function, plain=True))
        ours.append(statistics.median(_sample(trial.ours) for _ in range(5)) / size)
        rounds = 1 if size == GROWTH_SIZES[-1] else 5
        theirs.append(statistics.median(_sample(trial.numpy[0]) for _ in range(rounds)) / size)
    return ours, theirs
