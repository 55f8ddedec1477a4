"""Fetching slices from the chunks that hold them.

A *key* names a slice: its high bits number a source chunk, and the rest is the position in that
chunk. The key -1 asks for the fill value.
"""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._types import Array
from .exchange import Parcel, assemble, deal, exchange, joined, picked
from .graph import FAN, Graph


class Plan(NamedTuple):
    axis: int | None  # None picks single items, by flat position
    sources: int
    fill: Array | None


def position_bits(chunks: int) -> int:
    """Return the bits of a key that are left beside the number of a chunk."""
    return 63 - chunks.bit_length()


def _requests(keys: Array, firsts: list[int]) -> list[Parcel]:
    """Return the places and keys for each source, given the first key of each."""
    keys = keys.ravel()
    _, piles = deal(np.searchsorted(firsts, keys, "right"), len(firsts) + 1)
    return [(places, picked(keys, places)) for places in piles[1:]]


def _answer(plan: Plan, source: Any, *requests: Parcel) -> Parcel:
    places, keys = (joined(0, *each) for each in zip(*requests, strict=True))
    return picked(source, keys & (1 << position_bits(plan.sources)) - 1, plan.axis), places


def _answer_one(plan: Plan, source: Any, requests: list[Parcel], at: int) -> Parcel:
    return _answer(plan, source, requests[at])


def _shaped(plan: Plan, items: Array, keys: Array) -> Array:
    axis = plan.axis or 0
    return items.reshape(items.shape[:axis] + keys.shape + items.shape[axis + 1 :])


def _fetch(plan: Plan, source: Any, keys: Array) -> Array:
    return _shaped(plan, _answer(plan, source, (keys, keys.ravel()))[0], keys)


def _collect(plan: Plan, keys: Array, first: int, *answers: Parcel) -> Array:
    if plan.fill is not None:
        places = first + np.flatnonzero(keys < 0)
        answers += ((np.broadcast_to(plan.fill, places.shape), places),)
    return _shaped(plan, assemble(plan.axis or 0, first, *answers), keys)


def _ask(keys: Array, first: int) -> Parcel:
    places = np.flatnonzero(keys >= 0)
    return first + places, picked(keys, places, None)


def _in_pairs(
    graph: Graph, plan: Plan, keys: Any, wanted: Sequence[int], columns: list[list[Any]]
) -> list[Any]:
    """One task for each source that one chunk of keys may name."""
    if len(wanted) == 1 and plan.fill is None:
        return [graph.task(_fetch, plan, column[wanted[0]], keys) for column in columns]
    requests = graph.task(_requests, keys, _firsts(wanted, plan.sources))
    answers = [
        [graph.task(_answer_one, plan, column[n], requests, at) for at, n in enumerate(wanted)]
        for column in columns
    ]
    return [graph.task(_collect, plan, keys, 0, *own) for own in answers]


def _in_rounds(
    graph: Graph, plan: Plan, keys: list[Any], wanted: list[int], column: list[Any], asked: Any
) -> list[Any]:
    firsts = _firsts(range(len(keys)), len(keys))
    senders = [
        [graph.task(_answer, plan, column[number], *requests)]
        for number, requests in zip(wanted, asked, strict=True)
    ]
    received = exchange(graph, plan.axis or 0, senders, firsts)
    return [
        graph.task(_collect, plan, own, first, *answers)
        for own, first, answers in zip(keys, firsts, received, strict=True)
    ]


def _firsts(numbers: Sequence[int], chunks: int) -> list[int]:
    return [number << position_bits(chunks) for number in numbers]


def gather(
    graph: Graph,
    plan: Plan,
    keys: list[Any],
    wanted: list[Sequence[int]],
    columns: list[list[Any]],
) -> list[Sequence[Any]]:
    """Return, for each column of sources, the result for each chunk of keys.

    ``wanted`` has the sources that each chunk of keys may name: at least one. No other is read.
    """
    distinct = {id(own): own for own in wanted}.values()
    used = sorted(set(itertools.chain(*distinct)))
    if sum(map(len, wanted)) <= FAN * (len(keys) + len(used)):
        pairs = zip(keys, wanted, strict=True)
        return list(zip(*[_in_pairs(graph, plan, *pair, columns) for pair in pairs], strict=True))
    firsts = _firsts(range(len(keys)), len(keys))
    senders = [[graph.task(_ask, *pair)] for pair in zip(keys, firsts, strict=True)]
    asked = exchange(graph, 0, senders, _firsts(used, plan.sources))
    return [_in_rounds(graph, plan, keys, used, column, asked) for column in columns]
