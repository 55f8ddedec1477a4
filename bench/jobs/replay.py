"""Prioritised replay: draw a batch by priority, give it new priorities, and repeat."""

from typing import Any

import numpy as np

import ndsift

from ..case import Case, Work, generator
from .loops import serial

LEVELS, STEPS, BATCH = 20, 200, 512
SIZE = 1 << LEVELS


@serial
def _replay_loop(priorities: Any, errors: Any, rng: Any) -> Any:
    """A binary tree of sums. A batch is too small for threads to pay."""
    tree, picks = np.empty(2 * SIZE), np.empty((STEPS, BATCH), np.int64)
    tree[SIZE:] = priorities
    for node in range(SIZE - 1, 0, -1):
        tree[node] = tree[2 * node] + tree[2 * node + 1]
    for step in range(STEPS):
        marks, nodes = rng.random(BATCH) * tree[1], np.ones(BATCH, np.int64)
        for _ in range(LEVELS):  # level by level, so that the loads overlap
            for i in range(BATCH):
                left = tree[2 * nodes[i]]
                goes_right = marks[i] >= left
                nodes[i], marks[i] = 2 * nodes[i] + goes_right, marks[i] - goes_right * left
        for i in range(BATCH):
            node, picks[step, i] = nodes[i], nodes[i] - SIZE
            change = errors[node - SIZE] - tree[node]
            while node:
                tree[node] += change
                node >>= 1
    return picks


def replay() -> Work:
    """The result is every batch. A drawn item's priority becomes its error."""
    priorities, errors = generator().lognormal(0, 1, (2, SIZE)).astype(np.float32)

    def with_ndsift() -> Any:
        blocks, width = priorities.reshape(-1, 64).copy(), 64
        totals, picks = blocks @ np.ones(width, np.float32), np.empty((STEPS, BATCH), np.int64)
        for step in range(STEPS):
            rows = ndsift.choice_along_axis(len(blocks), BATCH, p=totals, seed=2 * step)
            weights = ndsift.take(blocks, rows, axis=0)
            columns = ndsift.choice_along_axis(width, 1, axis=1, p=weights, seed=2 * step + 1)
            picks[step] = rows * width + columns[:, 0]
            blocks.reshape(-1)[picks[step]] = errors[picks[step]]
            totals[rows] = ndsift.take(blocks, rows, axis=0) @ np.ones(width, np.float32)
        return picks

    def with_numpy() -> Any:
        rng, tree, picks = generator(), np.empty(2 * SIZE), np.empty((STEPS, BATCH), np.int64)
        tree[SIZE:] = priorities
        for first in 1 << np.arange(LEVELS)[::-1]:
            below = tree[2 * first : 4 * first]
            tree[first : 2 * first] = below[::2] + below[1::2]
        for step in range(STEPS):
            marks, nodes = rng.random(BATCH) * tree[1], np.ones(BATCH, np.int64)
            for _ in range(LEVELS):
                nodes *= 2
                left = tree.take(nodes)
                goes_right = marks >= left
                marks -= goes_right * left
                nodes += goes_right
            picks[step] = nodes - SIZE
            tree[nodes] = errors.take(picks[step])
            for _ in range(LEVELS):
                total = tree.take(nodes) + tree.take(nodes ^ 1)
                nodes >>= 1
                tree[nodes] = total
        return picks

    def follows_priorities(picks: Any) -> bool:
        """The mean priority of what was drawn is the one to expect."""
        current, drawn, expected = priorities.astype(float), 0.0, 0.0
        for batch in picks:
            drawn += current[batch].mean()
            expected += current @ current / current.sum()
            current[batch] = errors[batch]
        return 0.98 < drawn / expected < 1.02

    return Work(
        [priorities],
        with_ndsift,
        {"numpy": lambda np: [with_numpy]},
        lambda ours, theirs: follows_priorities(ours) and follows_priorities(theirs),
        loop=lambda numba: [lambda: _replay_loop(priorities, errors, generator())],
    )


UNEVEN_JOBS = [Case("Prioritised replay, 200 batches from 1M steps", 1, replay)]
