from functools import partial
from typing import Any

import numpy as np

import ndsift

from ..case import Case, N, Peer, Work, generator, mask, values
from ..peers import bound


def put_masked(share: float) -> Work:
    flags = mask(share, N)
    items = values(int(flags.sum()))

    def written(put: Any) -> Any:
        def call(target: Any) -> Any:
            put(target)
            return target

        return partial(call, np.zeros(N, np.float32))

    def by_numpy(np: Any) -> Any:
        return [
            written(lambda a: a.__setitem__(flags, items)),
            written(lambda a: a.__setitem__(np.flatnonzero(flags), items)),
            written(lambda a: np.place(a, flags, items)),
        ]

    peers: dict[str, Peer] = {
        "numpy": by_numpy,
        "torch": lambda torch: [
            bound(torch.from_numpy, torch.zeros(N).masked_scatter_, flags, items)
        ],
    }
    ours = written(lambda a: ndsift.put_masked(a, flags, items))
    return Work([flags, items], ours, peers, scratch_limit=N // 8)


def repeat(has_one_huge_count: bool) -> Work:
    x, counts = values(N // 4), generator().integers(9, size=N // 4)
    if has_one_huge_count:
        counts //= 8
        counts[len(counts) // 3] = N
    peers: dict[str, Peer] = {
        "numpy": lambda np: [partial(np.repeat, x, counts)],
        "torch": lambda torch: [bound(torch.from_numpy, torch.repeat_interleave, x, counts)],
    }
    return Work([x, counts], partial(ndsift.repeat, x, counts), peers, scratch_limit=9 * len(x))


CASES = [
    Case("`put_masked`, N, 1%", 3, partial(put_masked, 0.01)),
    Case("`put_masked`, N, 50%", 5, partial(put_masked, 0.5)),
    Case("`repeat`, N / 4 values, 0 to 8 times each", 4, partial(repeat, False)),
    Case("`repeat`, N / 4 values, one of them N times", 1, partial(repeat, True)),
]
