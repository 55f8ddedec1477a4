"""Jobs that combine measurements by key: points, pixels and events."""

from functools import partial
from typing import Any

import numpy as np

import ndsift

from ..case import Case, Work, close, generator, values
from .loops import SCRAMBLE, compiled, prange, serial


@serial
def _voxel_loop(points: Any, size: float, side: int) -> Any:
    """Sum in a hash table with linear probing, since a dense grid would not fit in memory."""
    bits = int(np.log2(len(points))) + 1
    keys, numbers = np.full(1 << bits, -1), np.empty(1 << bits, np.int32)
    sums, count = np.zeros((len(points), 4)), 0
    for x, y, z in points:
        key = (int(x / size) * side + int(y / size)) * side + int(z / size)
        at = (key * SCRAMBLE >> 64 - bits) & len(keys) - 1
        while keys[at] != key and keys[at] >= 0:
            at = at + 1 & len(keys) - 1
        if keys[at] < 0:
            keys[at], numbers[at] = key, count
            count += 1
        sums[numbers[at], 0] += x
        sums[numbers[at], 1] += y
        sums[numbers[at], 2] += z
        sums[numbers[at], 3] += 1
    return (sums[:count, :3] / sums[:count, 3:]).astype(np.float32)


def voxel_means() -> Work:
    """The points lie near a surface, in a grid of 2,048 voxels a side. Voxels come in any order."""
    rng, size, side = generator(), 0.125, 2048
    x, y = rng.normal(128, 16, (2, 3_000_000)).clip(0, 255)
    z = 128 + 20 * np.sin(x / 9) * np.cos(y / 7) + rng.normal(0, 0.02, len(x))
    points = np.stack([x, y, z], 1).astype(np.float32)

    def voxels_of(points: Any) -> Any:
        return (points * np.float32(1 / size)).astype(np.int32)

    def with_ndsift() -> Any:
        voxels, numbers = ndsift.unique(voxels_of(points), False, True, axis=0, sorted=False)
        return ndsift.group_reduce(points, numbers, "mean", len(voxels))

    def with_numpy() -> Any:
        keys = np.ravel_multi_index(voxels_of(points).T, (side,) * 3)
        _, numbers, counts = np.unique(keys, return_inverse=True, return_counts=True)
        return np.stack([np.bincount(numbers, each) / counts for each in points.T], 1, dtype="f4")

    def in_polars(pl: Any) -> list[Any]:
        x, y, z = ((pl.col(each) * (1 / size)).cast(pl.Int64) for each in "xyz")
        key = ((x * side + y) * side + z).alias("key")
        query = pl.DataFrame(points, list("xyz")).lazy().group_by(key).mean().drop("key")
        return [query.collect]

    def in_order(means: Any) -> Any:
        means = np.asarray(means)
        return [np.sort(each) for each in (*means.T, means @ [1, 2, 3])]

    return Work(
        [points],
        with_ndsift,
        {"numpy": lambda np: [with_numpy], "polars": in_polars},
        lambda ours, theirs: close(in_order(ours), in_order(theirs)),
        loop=lambda _: [partial(_voxel_loop, points, size, side)],
    )


@serial
def _blobs_loop(labels: Any, image: Any, count: int) -> Any:
    areas, sums = np.zeros(count, np.int64), np.zeros((3, count))
    peaks = np.full(count, -np.inf, image.dtype)
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            label = labels[y, x]
            if label:
                areas[label] += 1
                sums[0, label] += image[y, x]
                sums[1, label] += y
                sums[2, label] += x
                peaks[label] = max(peaks[label], image[y, x])
    sizes = areas[1:]
    return sizes, sums[0, 1:] / sizes, peaks[1:], sums[1, 1:] / sizes, sums[2, 1:] / sizes


def blob_statistics() -> Work:
    """Round blobs cover a third of the image. The background is labelled 0."""
    side, tile, rng = 4096, 32, generator()
    tiles, image = side // tile, values(side, side)
    distances = np.hypot(*np.ogrid[-tile // 2 : tile // 2, -tile // 2 : tile // 2])
    inside = distances[None, :, None, :] < rng.uniform(4, 16, (tiles, 1, tiles, 1))
    numbers = np.arange(1, tiles**2 + 1, dtype=np.int32).reshape(tiles, 1, tiles, 1)
    labels, count = (inside * numbers).reshape(side, side), tiles**2 + 1

    def with_ndsift() -> Any:
        inside = ndsift.Mask(labels)
        keys, levels = ndsift.boolean_mask(labels, inside), ndsift.boolean_mask(image, inside)
        areas = ndsift.bincount(keys, minlength=count)[1:]
        peaks = ndsift.group_reduce(levels, keys, "max", count, empty=0)[1:]
        addends = levels, *ndsift.nonzero(inside, dtype=np.int32)
        mean, y, x = (ndsift.group_reduce(a, keys, "sum", count)[1:] / areas for a in addends)
        return areas, mean, peaks, y, x

    def with_numpy() -> Any:
        flat = np.flatnonzero(labels != 0)
        keys, levels = labels.take(flat).astype(np.intp), image.take(flat)
        areas, peaks = np.bincount(keys)[1:], np.full(count, -np.inf, np.float32)
        np.maximum.at(peaks, keys, levels)
        rows = flat // side
        mean, y, x = (np.bincount(keys, a)[1:] / areas for a in (levels, rows, flat - rows * side))
        return areas, mean, peaks[1:], y, x

    return Work(
        [labels, image],
        with_ndsift,
        {"numpy": lambda np: [with_numpy]},
        close,
        loop=lambda _: [partial(_blobs_loop, labels, image, count)],
    )


@compiled
def _frames_loop(times: Any, y: Any, x: Any, signs: Any, shape: Any, period: int) -> Any:
    frames = np.zeros(shape, np.int32)
    starts = np.searchsorted(times, np.arange(shape[0] + 1) * period)
    for frame in prange(shape[0]):
        for event in range(starts[frame], starts[frame + 1]):
            frames[frame, y[event], x[event]] += signs[event]
    return frames


def event_frames() -> Work:
    """An event camera reports a time, a pixel and a sign for each change of brightness."""
    rng, events, shape, period = generator(), 10_000_000, (50, 260, 346), 20_000
    times = np.sort(rng.integers(shape[0] * period, size=events, dtype=np.int32))
    y, x = (rng.integers(each, size=events, dtype=np.int16) for each in shape[1:])
    signs = rng.integers(2, size=events, dtype=np.int8) * 2 - 1

    def per_frame() -> Any:
        return np.diff(times.searchsorted(np.arange(shape[0] + 1, dtype=np.int32) * period))

    def with_ndsift() -> Any:
        frame = ndsift.repeat(np.arange(shape[0], dtype=np.int16), per_frame())
        return ndsift.group_reduce(signs, (frame, y, x), "sum", shape)

    def flat() -> Any:
        firsts = np.arange(shape[0], dtype=np.int32) * (shape[1] * shape[2])
        return np.repeat(firsts, per_frame()) + (y * np.int32(shape[2]) + x)

    def by_add_at() -> Any:
        frames = np.zeros(shape, np.int32)
        np.add.at(frames.reshape(-1), flat(), signs.astype(np.int32))
        return frames

    def by_bincount() -> Any:
        return np.bincount(flat(), signs, np.prod(shape)).reshape(shape)

    return Work(
        [y, x, signs],
        with_ndsift,
        {"numpy": lambda np: [by_add_at, by_bincount]},
        loop=lambda _: [partial(_frames_loop, times, y, x, signs, shape, period)],
    )


OTHER_JOBS = [
    Case("The mean of 3M points in each occupied voxel", 1, voxel_means),
    Case("Five statistics of each blob in a 4096 x 4096 image", 1, blob_statistics),
    Case("Sum 10M camera events into frames", 1, event_frames),
]
