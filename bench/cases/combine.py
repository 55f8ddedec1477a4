from functools import partial
from typing import Any

import numpy as np

import ndsift

from ..case import Case, N, Peer, Work, close, values
from ..keys import SPREADS, keys_of
from ..peers import bound


def bincount(bins: int, spread: str = "random") -> Work:
    keys = keys_of(bins, spread=spread)
    peers: dict[str, Peer] = {
        "numpy": lambda np: [partial(np.bincount, keys)],
        "torch": lambda torch: [bound(torch.from_numpy, torch.bincount, keys)],
    }
    return Work([keys], partial(ndsift.bincount, keys), peers, scratch_limit=2 * keys.nbytes)


def _near_sums(ours: Any, theirs: Any) -> bool:
    """The peers add in float32, which drifts over the millions of values of a common key."""
    return bool(np.allclose(ours, theirs, rtol=0.02, atol=1e-4))


def sums(groups: int, spread: str = "random") -> Work:
    keys, x = keys_of(groups, spread=spread), values(N)

    def by_add_at() -> Any:
        np.add.at(totals := np.zeros(groups, np.float32), keys, x)
        return totals

    def in_torch(torch: Any) -> Any:
        own, wide, addends = map(torch.from_numpy, (keys, keys.astype(np.int64), x))
        return [
            lambda: torch.bincount(own, addends, groups),
            lambda: torch.zeros(groups).index_add_(0, own, addends),
            lambda: torch.zeros(groups).scatter_add_(0, wide, addends),
        ]

    peers: dict[str, Peer] = {
        "numpy": lambda np: [partial(np.bincount, keys, x, groups), by_add_at],
        "torch": in_torch,
    }
    ours = partial(ndsift.group_reduce, x, keys, "sum", groups)
    return Work([keys, x], ours, peers, _near_sums, 4 * keys.nbytes)


def maxima(groups: int, spread: str = "random") -> Work:
    keys, x = keys_of(groups, spread=spread), values(N)

    def by_maximum_at() -> Any:
        np.maximum.at(found := np.zeros(groups, np.float32), keys, x)
        return found

    def in_torch(torch: Any) -> Any:
        wide, items = map(torch.from_numpy, (keys.astype(np.int64), x))
        return [lambda: torch.zeros(groups).scatter_reduce_(0, wide, items, "amax")]

    peers: dict[str, Peer] = {"numpy": lambda np: [by_maximum_at], "torch": in_torch}
    ours = partial(ndsift.group_reduce, x, keys, "max", groups, empty=0)
    return Work([keys, x], ours, peers, scratch_limit=4 * keys.nbytes)


def sums_of_rows() -> Work:
    groups, keys, rows = 2**16, keys_of(2**16, 2**20), values(2**20, 32)

    def in_torch(torch: Any) -> Any:
        wide, addends = map(torch.from_numpy, (keys.astype(np.int64), rows))
        spread = wide[:, None].expand(rows.shape)
        return [
            lambda: torch.zeros(groups, 32).index_add_(0, wide, addends),
            lambda: torch.zeros(groups, 32).scatter_add_(0, spread, addends),
        ]

    ours = partial(ndsift.group_reduce, rows, keys, "sum", groups)
    return Work([keys, rows], ours, {"torch": in_torch}, close, 2 * rows.nbytes)


def put_into_one_lane() -> Work:
    """The same value goes to each repeat of an index, since torch lets any of them win."""
    indices = keys_of(N).astype(np.int64)
    x = values(N)[indices]

    def written(put: Any, target: Any) -> Any:
        put(target)
        return target

    def in_torch(torch: Any) -> Any:
        places, items = map(torch.from_numpy, (indices, x))
        return [
            partial(torch.zeros(N).scatter_, 0, places, items),
            partial(torch.zeros(N).index_put_, (places,), items),
        ]

    def by_numpy(target: Any) -> None:
        target[indices] = x

    put = partial(ndsift.put_along_axis, indices=indices, values=x, axis=0)
    peers: dict[str, Peer] = {
        "numpy": lambda np: [partial(written, by_numpy, np.zeros_like(x))],
        "torch": in_torch,
    }
    ours = partial(written, put, np.zeros_like(x))
    return Work([indices, x], ours, peers, scratch_limit=2 * (indices.nbytes + x.nbytes))


CASES = [
    Case("`bincount`, N keys, 1,000 bins", 3, partial(bincount, 1000)),
    Case("`bincount`, N keys, 2**20 bins", 2.5, partial(bincount, 2**20)),
    Case("`group_reduce` sum, N values, 1,000 groups", 2.5, partial(sums, 1000)),
    Case("`group_reduce` max, N values, 1,000 groups", 2.5, partial(maxima, 1000)),
    Case("`group_reduce` sum, N values, 2**20 groups", 1.5, partial(sums, 2**20)),
    Case("`group_reduce` max, N values, 2**20 groups", 1.5, partial(maxima, 2**20)),
    Case("`group_reduce` sum, (2**20, 32) rows, 2**16 groups", 1.5, sums_of_rows),
    *(
        Case(f"`group_reduce` {op}, 2**20 groups, keys {each}", 1.5, partial(work, 2**20, each))
        for op, work in (("sum", sums), ("max", maxima))
        for each in SPREADS
        if each != "random"
    ),
    Case("`put_along_axis`, N random indices, one lane", 1.5, put_into_one_lane),
]
