"""Time ndsift on Dask arrays beside Dask's own spellings, then shuffle more than fits in memory.

Usage: python -m bench.chunked
"""

import logging
import statistics
import tempfile
import time
from collections.abc import Callable
from typing import Any

import dask.array as da
import distributed
import numpy as np

import ndsift

from .case import N, mask
from .cases.shuffle import numbered, shuffles_of

CHUNKS = 16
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


def _first_items(chunk: Any) -> Any:
    """Every row counts up from its first item, so this also shows that it arrived whole."""
    return np.where((chunk - chunk[:, :1] == np.arange(chunk.shape[1])).all(1), chunk[:, 0], -1)


def shuffle_from_disk() -> None:
    rows, width = 2**21 + 2**16, 256
    x = da.arange(rows, chunks=2**15, dtype=np.int32)[:, None] + np.arange(width, dtype=np.int32)
    with tempfile.TemporaryDirectory() as folder:
        da.to_npy_stack(f"{folder}/in", x)
        cluster = distributed.LocalCluster(
            n_workers=WORKERS,
            threads_per_worker=1,
            memory_limit=WORKER_BYTES,
            host="127.0.0.1",
            dashboard_address=None,
            local_directory=folder,
            silence_logs=logging.ERROR,
        )
        with cluster, cluster.get_client() as client:
            workers = set(client.nthreads())
            start = time.perf_counter()
            source = da.from_npy_stack(f"{folder}/in", mmap_mode=None)
            da.to_npy_stack(f"{folder}/out", ndsift.permutation(source, seed=1))
            seconds = time.perf_counter() - start
            if set(client.nthreads()) != workers:
                raise SystemExit("a worker ran out of memory and was restarted")
        order = da.from_npy_stack(f"{folder}/out").map_blocks(_first_items, drop_axis=1, dtype=int)
        if not np.array_equal(order.compute(), ndsift.permutation(rows, seed=1)):
            raise SystemExit("the rows on disk are not in the order of the seed")
    print(
        f"\nShuffled {x.nbytes / 2**30:.2f} GiB in {x.npartitions} chunks from disk to disk "
        f"in {seconds:.0f} s, on {WORKERS} workers of {WORKER_BYTES >> 20} MiB. "
        "The order is the one in memory."
    )


def main() -> None:
    print("| Case | ndsift, ms | Dask, ms | Ratio | Target |\n|---|--:|--:|--:|--:|")
    for shape in (N // 4,), (2**20, 16), (2**14, 2**10):
        race_on(shape)
    shuffle_from_disk()


if __name__ == "__main__":
    main()
