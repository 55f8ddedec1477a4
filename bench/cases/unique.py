from functools import partial
from typing import Any

import numpy as np

import ndsift

from ..case import Case, N, Peer, Work, generator
from ..peers import bound


def _encoded_by_arrow(a: Any) -> Any:
    encoded = a.dictionary_encode()
    return encoded.dictionary, encoded.indices


def _same_items(ours: Any, theirs: Any) -> bool:
    """Some peers do not sort, so each one's inverse is applied to its own values."""
    values, inverse = map(np.asarray, theirs)
    return len(values) == len(ours[0]) and np.array_equal(values[inverse], ours[0][ours[1]])


def ids_with_inverse(distinct: int) -> Work:
    ids = generator().integers(2**62, size=distinct)[generator().integers(distinct, size=N)]
    peers: dict[str, Peer] = {
        "numpy": lambda np: [partial(np.unique, ids, return_inverse=True)],
        "torch": lambda torch: [
            bound(torch.from_numpy, partial(torch.unique, return_inverse=True), ids)
        ],
        "pyarrow": lambda pa: [bound(pa.array, _encoded_by_arrow, ids)],
    }
    ours = partial(ndsift.unique, ids, return_inverse=True)
    return Work([ids], ours, peers, _same_items, scratch_limit=16 * N)


def _same_rows(ours: Any, theirs: Any) -> bool:
    rows = np.asarray(theirs)
    return np.array_equal(ours, rows[np.lexsort(rows.T[::-1])])


def coordinates() -> Work:
    rows = generator().integers(100, size=(2**21, 3))
    peers: dict[str, Peer] = {
        "numpy": lambda np: [partial(np.unique, rows, axis=0)],
        "polars": lambda pl: [pl.DataFrame(rows).unique],  # unsorted
    }
    ours = partial(ndsift.unique, rows, axis=0)
    return Work([rows], ours, peers, _same_rows, scratch_limit=rows.nbytes)


CASES = [
    Case("`unique` with the inverse, N ids, 1,000 distinct", 3, partial(ids_with_inverse, 1000)),
    Case("`unique` with the inverse, N ids, 2**20 distinct", 3, partial(ids_with_inverse, 2**20)),
    Case("`unique` rows of (2**21, 3) coordinates below 100", 3, coordinates),
]
