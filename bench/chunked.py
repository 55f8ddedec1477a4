"""Time ndsift on Dask arrays: beside Dask's own spellings, as chunks multiply, and on a cluster.

Usage: python -m bench.chunked [peers] [keys] [growth] [cluster] [disk]
"""

import contextlib
import logging
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import Any

import dask
import dask.array as da
import distributed
import numpy as np

import ndsift

from .case import N, close, equal, mask
from .cases.shuffle import numbered, shuffles_of

CHUNKS = 16
GROWTH = 100, 1_000, 10_000
HEADING = "| {} | ndsift, ms | Dask, ms | Ratio | Target |\n|---|--:|--:|--:|--:|"
WORKERS, WORKER_BYTES = 2, 512 << 20


def finish(result: Any) -> None:
    """On a cluster, `persist` returns before the chunks are there."""
    if futures := distributed.futures_of(dask.persist(result)):
        distributed.wait(futures)


def race(
    name: str,
    target: float,
    ours: Callable[[], Any],
    peers: list[Callable[[], Any]],
    agrees: Callable[[Any, Any], bool],
) -> None:
    """Each time covers building the graph and computing every chunk, on the scheduler in use."""
    if not all(agrees(*da.compute(ours(), peer())) for peer in peers):
        raise SystemExit(f"{name}: the results differ")
    times: list[list[float]] = [[] for _ in range(1 + len(peers))]
    for _ in range(7):
        for build, own in zip([ours, *peers], times, strict=True):
            start = time.perf_counter()
            finish(build())
            own.append(time.perf_counter() - start)
    mine, *theirs = (statistics.median(each) * 1e3 for each in times)
    print(f"| {name} | {mine:.0f} | {min(theirs):.0f} | {min(theirs) / mine:.2f}x | {target:g}x |")


def race_on(shape: tuple[int, ...]) -> None:
    a, rng = numbered(*shape), np.random.default_rng(1)
    x = da.from_array(a, (shape[0] // CHUNKS, *shape[1:]))
    keep = da.from_array(mask(0.5, shape[0]), x.chunks[:1])
    race(
        f"`permutation`, {shape}",
        2,
        lambda: ndsift.permutation(x, seed=1),
        [lambda: x[rng.permutation(len(x))], lambda: da.random.default_rng(1).permutation(x)],
        shuffles_of(a, 0, True),
    )
    peers = [lambda: x[keep], lambda: da.compress(keep, x, 0)]
    race(
        f"`boolean_mask`, {shape}, 50%",
        1,
        lambda: ndsift.boolean_mask(x, keep),
        peers,
        np.array_equal,
    )


def race_peers() -> None:
    print(HEADING.format("Case"))
    for shape in (N // 4,), (2**20, 16), (2**14, 2**10):
        race_on(shape)


def _maxima(x: Any, keys: Any, groups: int) -> Any:
    maxima = np.full((1, groups), -np.inf, x.dtype)
    np.maximum.at(maxima[0], keys, x)
    return maxima


def race_by_key(groups: int) -> None:
    rng = da.random.default_rng(1)
    x = rng.random(N, np.float32, chunks=N // CHUNKS).persist()
    keys = rng.integers(0, groups, N, chunks=N // CHUNKS).persist()

    def maxima() -> Any:
        meta = np.empty((0, 0), x.dtype)
        by_chunk = da.blockwise(
            _maxima,
            "ig",
            x,
            "i",
            keys,
            "i",
            groups,
            None,
            new_axes={"g": groups},
            adjust_chunks={"i": 1},
            meta=meta,
        )
        return by_chunk.max(0)

    race(
        f"`bincount`, N keys, {groups:,} bins",
        1,
        lambda: ndsift.bincount(keys, minlength=groups),
        [lambda: da.bincount(keys, minlength=groups)],
        equal,
    )
    race(
        f"`group_reduce` sum, {groups:,} groups",
        1,
        lambda: ndsift.group_reduce(x, keys, "sum", groups),
        [lambda: da.bincount(keys, x, groups)],
        lambda ours, theirs: close([ours], [theirs]),
    )
    race(
        f"`group_reduce` max, {groups:,} groups",
        1,
        lambda: ndsift.group_reduce(x, keys, "max", groups, empty=-np.inf),
        [maxima],
        equal,
    )
    race(
        f"`unique`, {groups:,} distinct",
        1,
        lambda: ndsift.unique(keys),
        [lambda: da.unique(keys)],
        equal,
    )
    if groups <= 1000:  # Dask passes over a chunk once for each distinct value
        some = keys[: N // 16].rechunk(N // 16 // CHUNKS).persist()
        race(
            f"`unique` with counts, N/16 keys, {groups:,} distinct",
            1,
            lambda: ndsift.unique(some, return_counts=True),
            [lambda: da.unique(some, return_counts=True)],
            equal,
        )


def grow_by_key() -> None:
    print(
        "| Chunks of 20,000 keys in 1,000 groups | " + " | ".join(f"{n:,}" for n in GROWTH) + " |"
    )
    print("|---|" + "--:|" * len(GROWTH))
    calls: dict[str, Callable[[Any], Any]] = {
        "bincount": ndsift.bincount,
        "group_reduce": lambda k: ndsift.group_reduce(k, k, ("count", "max"), 1000)[0],
        "unique": lambda k: ndsift.unique(k, return_counts=True)[1],
    }
    for name, call in calls.items():
        times = []
        for count in GROWTH:
            keys = da.arange(20_000 * count, chunks=20_000) % 1000
            start = time.perf_counter()
            if (call(keys).compute() != 20 * count).any():
                raise SystemExit(f"{name}: the counts are wrong")
            times.append(f"{(time.perf_counter() - start) / count * 1e3:.2f}")
        print(f"| `{name}`, ms a chunk | {' | '.join(times)} |")


def race_keys() -> None:
    def on(where: str) -> None:
        print(HEADING.format(f"By key, on {where}"))
        for groups in 1000, 2**18:
            race_by_key(groups)
        print()

    on("threads")
    with local_cluster(2 << 30):
        on(f"{WORKERS} worker processes")
    grow_by_key()


def _checksum(chunk: Any, block_id: tuple[int, ...]) -> Any:
    """Weigh each slice's first item by its place, so that the sum depends on the order."""
    places = np.arange(len(chunk), dtype=np.uint32) + np.uint32(block_id[0] * len(chunk))
    return (chunk[:, :1] * places[:, None]).sum(dtype=np.uint32, keepdims=True)


def _numbered_chunk(shape: tuple[int, int], block_id: tuple[int, ...]) -> Any:
    first = block_id[0] * shape[0]
    return np.arange(first, first + shape[0], dtype=np.uint32)[:, None].repeat(shape[1], 1)


def grow(shapes: list[tuple[int, int]], where: str) -> None:
    """Each time covers building the graph, and making, shuffling and summing every chunk."""
    print(f"| Shuffle on {where} | Chunks | Tasks a chunk | Seconds | ms a chunk | Growth |")
    print("|---|--:|--:|--:|--:|--:|")
    meta = np.empty((0, 0), np.uint32)
    for shape in shapes:
        before = None
        for count in GROWTH:
            chunks = (shape[0],) * count, shape[1:]
            x = da.map_blocks(_numbered_chunk, shape, chunks=chunks, meta=meta)
            times = []
            for _ in range(3 if count < GROWTH[-1] else 1):
                start = time.perf_counter()
                shuffled = ndsift.permutation(x, seed=1)
                sums = shuffled.map_blocks(_checksum, chunks=(1, 1), meta=meta).compute()
                times.append(time.perf_counter() - start)
            order = ndsift.permutation(len(x), seed=1, dtype=np.int32).view(np.uint32)
            for number, own in enumerate(order.reshape(count, -1, 1)):
                if _checksum(own, (number,)) != sums[number]:
                    raise SystemExit("the slices are not in the order of the seed")
            seconds, tasks = statistics.median(times), len(shuffled.dask) / count
            growth = f"{seconds / count / before:.2f}x" if before else ""
            before = seconds / count
            print(
                f"| chunks of {shape} uint32 | {count:,} | {tasks:.1f} | {seconds:.2f} "
                f"| {before * 1e3:.2f} | {growth} |"
            )


@contextlib.contextmanager
def local_cluster(worker_bytes: int) -> Iterator[None]:
    with (
        tempfile.TemporaryDirectory() as folder,
        distributed.LocalCluster(
            n_workers=WORKERS,
            threads_per_worker=1,
            memory_limit=worker_bytes,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            local_directory=folder,
            silence_logs=logging.ERROR,
        ) as cluster,
        cluster.get_client() as client,
    ):
        workers = set(client.nthreads())
        yield
        if set(client.nthreads()) != workers:
            raise SystemExit("a worker ran out of memory and was restarted")


def grow_on_threads() -> None:
    grow([(20_000, 1), (100, 200)], "threads")


def grow_on_cluster() -> None:
    with local_cluster(2 << 30):
        grow([(20_000, 1)], f"{WORKERS} worker processes")


def _first_items(chunk: Any) -> Any:
    """Every slice counts up from its first item, so this also shows that it arrived whole."""
    return np.where((chunk - chunk[:, :1] == np.arange(chunk.shape[1])).all(1), chunk[:, 0], -1)


def shuffle_from_disk() -> None:
    length, width = 2**21 + 2**16, 256
    x = da.arange(length, chunks=2**15, dtype=np.int32)[:, None] + np.arange(width, dtype=np.int32)
    with tempfile.TemporaryDirectory() as folder:
        da.to_npy_stack(f"{folder}/in", x)
        with local_cluster(WORKER_BYTES):
            start = time.perf_counter()
            source = da.from_npy_stack(f"{folder}/in", mmap_mode=None)
            da.to_npy_stack(f"{folder}/out", ndsift.permutation(source, seed=1))
            seconds = time.perf_counter() - start
        order = da.from_npy_stack(f"{folder}/out").map_blocks(_first_items, drop_axis=1, dtype=int)
        if not np.array_equal(order.compute(), ndsift.permutation(length, seed=1)):
            raise SystemExit("the slices on disk are not in the order of the seed")
    print(
        f"Shuffled {x.nbytes / 2**30:.2f} GiB in {x.npartitions} chunks from disk to disk "
        f"in {seconds:.0f} s, on {WORKERS} workers of {WORKER_BYTES >> 20} MiB. "
        "The order is the one in memory."
    )


PARTS = {
    "peers": race_peers,
    "keys": race_keys,
    "growth": grow_on_threads,
    "cluster": grow_on_cluster,
    "disk": shuffle_from_disk,
}


def main() -> None:
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
        print()


if __name__ == "__main__":
    main()
