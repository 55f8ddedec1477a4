"""Time ndsift on Dask arrays: beside Dask's own spellings, as chunks multiply, and on a cluster.

Usage: python -m bench.chunked [peers] [growth] [cluster] [disk]
"""

import contextlib
import logging
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import Any

import dask.array as da
import distributed
import numpy as np

import ndsift

from .case import N, mask
from .cases.shuffle import numbered, shuffles_of

CHUNKS = 16
GROWTH = 100, 1_000, 10_000
WORKERS, WORKER_BYTES = 2, 512 << 20


def race(
    name: str,
    target: float,
    ours: Callable[[], Any],
    peers: list[Callable[[], Any]],
    agrees: Callable[[Any, Any], bool],
) -> None:
    """Each time covers building the graph and computing every chunk, on Dask's threads."""
    if not all(agrees(ours().compute(), peer().compute()) for peer in peers):
        raise SystemExit(f"{name}: the results differ")
    times: list[list[float]] = [[] for _ in range(1 + len(peers))]
    for _ in range(7):
        for build, own in zip([ours, *peers], times, strict=True):
            start = time.perf_counter()
            build().persist()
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
    print("| Case | ndsift, ms | Dask, ms | Ratio | Target |\n|---|--:|--:|--:|--:|")
    for shape in (N // 4,), (2**20, 16), (2**14, 2**10):
        race_on(shape)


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
            dashboard_address=None,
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
