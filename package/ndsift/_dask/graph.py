"""Building the tasks of one call."""

import functools
import operator
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import Task, TaskRef

from .. import _core
from .._interop.read import as_array
from .._types import Shape

# The most inputs or outputs that one task has.
FAN = 32


def _is_in_worker_process() -> bool:
    try:
        return not sys.modules["distributed"].get_worker().address.startswith("inproc:")
    except (KeyError, AttributeError, ValueError):
        return False


def _run_alone(function: Callable[..., Any], *arguments: Any) -> Any:
    """Dask keeps the CPUs busy with other tasks, so a team of threads would only compete."""
    if _is_in_worker_process():
        # It pauses until spilling has lowered its resident memory, which kept blocks would prevent.
        _core.close_pool()
    _core.work_alone(True)
    try:
        return function(*arguments)
    finally:
        _core.work_alone(False)


def on_chunks(function: Callable[..., Any], places: Iterable[int], *arguments: Any) -> Any:
    """Run a task that has the caller's chunks at some places among its arguments.

    They need not be what the array's meta declares, and NumPy would drop a mask or a unit.
    """
    read = list(arguments)
    for place in places:
        if type(read[place]) is not np.ndarray:
            read[place] = as_array(read[place], "a chunk")
    return _run_alone(function, *read)


def chunk(x: Any, block: Shape) -> Any:
    return TaskRef((x.name, *block))


def in_columns(parts: dict[Shape, Any], axes: Sequence[int]) -> dict[Shape, list[Any]]:
    """Group a part for each chunk by the chunk's numbers on the other axes, in the order given."""
    columns: dict[Shape, list[Any]] = {}
    for block, part in parts.items():
        kept = tuple(number for axis, number in enumerate(block) if axis not in axes)
        columns.setdefault(kept, []).append(part)
    return columns


def columns_of(x: Any, axes: Sequence[int]) -> dict[Shape, list[Any]]:
    return in_columns({block: chunk(x, block) for block in np.ndindex(x.numblocks)}, axes)


def _collected(
    name: str, tasks: Any, inputs: list[Any], chunks: tuple[Any, ...], dtype: Any
) -> Any:
    graph = HighLevelGraph.from_collections(name, tasks, inputs)
    return da.Array(graph, name, chunks, meta=np.empty((0,) * len(chunks), dtype))


class Graph:
    """``settings`` and ``inputs`` must together decide the result, since they name it."""

    def __init__(self, label: str, inputs: list[Any], *settings: Any) -> None:
        self._token = tokenize(label, [(each.name, each.chunks) for each in inputs], settings)
        self._name = f"{label}-{self._token}"
        self._inputs, self._input_names = inputs, {each.name for each in inputs}
        self._tasks: dict[Any, Any] = {}

    def task(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Add a task, and return what stands for its result among another's arguments."""
        key = (f"{function.__name__.strip('_')}-task-{self._token}", len(self._tasks))
        places = [
            place
            for place, each in enumerate(arguments)
            if type(each) is TaskRef and each.key[0] in self._input_names
        ]
        self._tasks[key] = Task(key, functools.partial(on_chunks, function, places), *arguments)
        return TaskRef(key)

    def fold(
        self, merge: Callable[..., Any], settings: Any, parts: list[Any], fan: int = FAN
    ) -> Any:
        """Reduce parts in order, as a tree of ``merge(settings, *some)``."""
        while len(parts) > 1:
            parts = [
                self.task(merge, settings, *parts[i : i + fan]) for i in range(0, len(parts), fan)
            ]
        return parts[0]

    def array(self, results: Iterable[Any], chunks: Iterable[tuple[Any, ...]], dtype: Any) -> Any:
        """Return the array whose chunks, in C order, come from tasks that no other uses."""
        chunks = tuple(chunks)
        for block, result in zip(np.ndindex(*map(len, chunks)), results, strict=True):
            task, key = self._tasks.pop(result.key), (self._name, *block)
            self._tasks[key] = Task(key, task.func, *task.args)
        return _collected(self._name, self._tasks, self._inputs, chunks, dtype)


def part_of(tuples: Any, at: int, chunks: Iterable[tuple[Any, ...]], dtype: Any) -> Any:
    """Return one of the arrays that were computed together, in an array whose chunks are tuples."""
    name, chunks = f"part-{at}-{tuples.name}", tuple(chunks)
    keys = [(name, *block) for block in np.ndindex(*map(len, chunks))]
    pairs = zip(keys, np.ndindex(tuples.numblocks), strict=True)
    tasks = {key: Task(key, operator.getitem, chunk(tuples, block), at) for key, block in pairs}
    return _collected(name, tasks, [tuples], chunks, dtype)
