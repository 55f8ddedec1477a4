"""Jobs on sparse matrices in CSR form."""

from functools import partial
from typing import Any

import numpy as np

import ndsift

from ..case import Case, Work, close, equal, generator, values
from .loops import compiled, prange, serial


def _offsets(lengths: Any) -> Any:
    return np.concatenate([[0], np.cumsum(lengths)])


@compiled
def _neighbours_loop(indptr: Any, indices: Any, nodes: Any, k: int) -> Any:
    """Sample each row by Floyd's method."""
    starts = np.zeros(len(nodes) + 1, np.int64)
    for i in range(len(nodes)):
        starts[i + 1] = starts[i] + min(k, indptr[nodes[i] + 1] - indptr[nodes[i]])
    out = np.empty(starts[-1], indices.dtype)
    for i in prange(len(nodes)):
        first, degree = indptr[nodes[i]], indptr[nodes[i] + 1] - indptr[nodes[i]]
        start, count = starts[i], starts[i + 1] - starts[i]
        for j in range(count):
            last = degree - count + j
            pick = np.random.randint(0, last + 1) if degree > k else j
            for earlier in range(j):
                if out[start + earlier] == pick:
                    pick = last
            out[start + j] = pick
        for j in range(count):
            out[start + j] = indices[first + out[start + j]]
    return out


@compiled
def _relabel_loop(visited: Any, features: Any) -> Any:
    numbers, nodes = np.full(len(features), -1, np.int32), np.empty_like(visited)
    local, count = np.empty(len(visited), np.int64), 0
    for i, node in enumerate(visited):
        if numbers[node] < 0:
            numbers[node], nodes[count] = count, node
            count += 1
        local[i] = numbers[node]
    rows = np.empty((count, features.shape[1]), features.dtype)
    for i in prange(count):
        for column in range(features.shape[1]):
            rows[i, column] = features[nodes[i], column]
    return nodes[:count], local, rows


def sample_neighbours() -> Work:
    """A mini-batch for a graph network. Degrees follow a power law, with a mean of about 30."""
    size, rng = 1_000_000, generator()
    degrees = np.minimum(10 * (1 + rng.pareto(1.5, size)), 5000).astype(np.int64)
    indptr = _offsets(degrees)
    indices = rng.integers(size, size=indptr[-1], dtype=np.int32)
    features, seeds = values(size, 32), rng.choice(size, 8192, replace=False).astype(np.int32)
    graph = ndsift.Ragged(indices, indptr)

    def with_ndsift() -> Any:
        hops = [seeds]
        for k in 15, 10:
            rows = graph[hops[-1]]
            hops.append(ndsift.choice_along_axis(rows, k, replace=False, seed=k).flat_values)
        nodes, local = ndsift.unique(np.concatenate(hops), return_inverse=True, sorted=False)
        return nodes, local, ndsift.take(features, nodes, axis=0)

    def by_floyd(nodes: Any, k: int) -> Any:
        """Take each step of Floyd's method in all rows at once."""
        firsts = indptr[nodes]
        lengths = indptr[nodes + 1] - firsts
        picks, spare = np.empty((k, len(nodes)), np.int32), np.maximum(lengths - k, 0)
        for j in range(k):
            pick = (rng.random(len(nodes)) * (spare + j + 1)).astype(np.int32)
            picks[j] = np.where((picks[:j] == pick).any(0), spare + j, pick)
        return indices.take((firsts + picks).T[(picks < lengths).T])

    def visit(sample: Any) -> Any:
        near = sample(seeds, 15)
        return np.concatenate([seeds, near, sample(near, 10)])

    def by_sorting() -> Any:
        nodes, local = np.unique(visit(by_floyd), return_inverse=True)
        return nodes, local, features.take(nodes, 0)

    def by_table() -> Any:
        visited, seen, numbers = visit(by_floyd), np.zeros(size, bool), np.empty(size, np.int64)
        seen[visited] = True
        nodes = np.flatnonzero(seen)
        numbers[nodes] = np.arange(len(nodes))
        return nodes, numbers.take(visited), features.take(nodes, 0)

    def with_numba() -> Any:
        return _relabel_loop(visit(partial(_neighbours_loop, indptr, indices)), features)

    edges = np.sort(np.repeat(np.arange(size), degrees) * size + indices)

    def is_batch(result: Any) -> bool:
        nodes, local, rows = result
        sources, rest = np.split(nodes[local].astype(np.int64), [len(seeds)])
        is_right = equal(sources, seeds) and equal(rows, features[nodes])
        for k in 15, 10:
            counts = np.minimum(degrees[sources], k)
            targets, rest = np.split(rest, [counts.sum()])
            drawn = np.repeat(sources, counts) * size + targets
            is_right &= equal(edges.take(edges.searchsorted(drawn), mode="clip"), drawn)
            sources = targets
        return is_right and not len(rest) and len(np.unique(nodes)) == len(nodes)

    return Work(
        [],
        with_ndsift,
        {"numpy": lambda np: [by_sorting, by_table]},
        lambda ours, theirs: is_batch(ours) and is_batch(theirs),
        loop=lambda _: [with_numba],
    )


@serial
def _count_genes_loop(indptr: Any, indices: Any, cells: Any, genes: int) -> Any:
    counts = np.zeros(genes, np.int64)
    for cell in cells:
        for at in range(indptr[cell], indptr[cell + 1]):
            counts[indices[at]] += 1
    return counts


@compiled
def _normalise_loop(indptr: Any, indices: Any, data: Any, cells: Any, numbers: Any) -> Any:
    starts, totals = np.zeros(len(cells) + 1, np.int64), np.empty(len(cells))
    for i in prange(len(cells)):
        count, total = 0, 0.0
        for at in range(indptr[cells[i]], indptr[cells[i] + 1]):
            if numbers[indices[at]] >= 0:
                count += 1
                total += data[at]
        starts[i + 1], totals[i] = count, total
    starts = np.cumsum(starts)
    new_data, new_indices = np.empty(starts[-1], data.dtype), np.empty(starts[-1], indices.dtype)
    for i in prange(len(cells)):
        to, scale = starts[i], np.float32(1e4 / totals[i])
        for at in range(indptr[cells[i]], indptr[cells[i] + 1]):
            if numbers[indices[at]] >= 0:
                new_data[to], new_indices[to] = data[at] * scale, numbers[indices[at]]
                to += 1
    return new_data, new_indices, starts


def filter_cells() -> Work:
    """Keep the cells with enough genes, then the genes in enough cells; scale each cell's sum."""
    size, fewest_genes, fewest_cells, rng = 20_000, 500, 400, generator()
    levels = np.minimum(rng.lognormal(-3.5, 1, size), 1).astype(np.float32)
    depths = rng.lognormal(0, 0.5, size).astype(np.float32)
    rows = [np.flatnonzero(rng.random(size, np.float32) < levels * each) for each in depths]
    indptr = _offsets([len(each) for each in rows]).astype(np.int32)
    indices = np.concatenate(rows).astype(np.int32)
    data = rng.geometric(0.5, len(indices)).astype(np.float32)

    def renumbered(kept: Any) -> Any:
        return np.where(kept, kept.cumsum() - 1, -1).astype(np.int32)

    def with_ndsift() -> Any:
        cells = np.diff(indptr) >= fewest_genes
        genes, counts = (ndsift.Ragged(each, indptr)[cells] for each in (indices, data))
        is_common = ndsift.bincount(genes.flat_values, minlength=size) >= fewest_cells
        numbers = ndsift.take(renumbered(is_common), genes)
        keep = numbers >= 0
        counts = counts[keep]
        scaled = counts.flat_values
        scaled *= ndsift.repeat(np.float32(1e4) / counts.sum(axis=1), counts.lengths)
        return scaled, numbers[keep].flat_values, counts.offsets

    def with_scipy(matrix: Any) -> Any:
        matrix = matrix[np.diff(matrix.indptr) >= fewest_genes]
        matrix = matrix[:, np.bincount(matrix.indices, minlength=size) >= fewest_cells]
        matrix.data *= np.repeat(np.float32(1e4) / matrix.sum(axis=1), np.diff(matrix.indptr))
        return matrix.data, matrix.indices, matrix.indptr

    def in_scipy(scipy: Any) -> list[Any]:
        return [partial(with_scipy, scipy.sparse.csr_array((data, indices, indptr), (size, size)))]

    def with_numba() -> Any:
        cells = np.flatnonzero(np.diff(indptr) >= fewest_genes)
        is_common = _count_genes_loop(indptr, indices, cells, size) >= fewest_cells
        return _normalise_loop(indptr, indices, data, cells, renumbered(is_common))

    def agrees(ours: Any, theirs: Any) -> bool:
        return close(ours[:1], theirs[:1]) and equal(ours[1:], theirs[1:])

    return Work(
        [data, indices], with_ndsift, {"scipy": in_scipy}, agrees, loop=lambda _: [with_numba]
    )


OTHER_JOBS = [
    Case("Sample 15 and then 10 neighbours of 8,192 graph nodes", 1, sample_neighbours),
    Case("Filter and normalise a 20,000 x 20,000 CSR matrix", 1, filter_cells),
]
