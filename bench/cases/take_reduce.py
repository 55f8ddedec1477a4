from functools import partial
from typing import Any

import numpy as np

import ndsift

from ..case import Case, Peer, Work, close, generator, values
from ..jobs.loops import compiled, prange


def _close(ours: Any, theirs: Any) -> bool:
    return close([ours], [np.asarray(theirs)])


def _rows(count: int, mean_length: int, bound: int, dtype: Any) -> tuple[Any, Any]:
    offsets = np.append(0, np.cumsum(generator().integers(1, 2 * mean_length, count)))
    return generator().integers(bound, size=offsets[-1], dtype=dtype), offsets.astype(dtype)


def bags(length: int, width: int) -> Work:
    table, (items, offsets) = values(length, width), _rows(2**15, 20, length, np.int64)

    def in_torch(torch: Any) -> list[Any]:
        picks, weights, starts = map(torch.from_numpy, (items, table, offsets[:-1]))
        return [partial(torch.nn.functional.embedding_bag, picks, weights, starts, mode="sum")]

    ours = partial(ndsift.take_reduce, table, ndsift.Ragged(items, offsets), "sum")
    return Work([items], ours, {"torch": in_torch}, _close, scratch_limit=offsets.nbytes)


def sparse_product() -> Work:
    size = 2**18
    columns, offsets = _rows(size, 27, size, np.int32)
    x, data = generator().random(size), generator().random(len(columns))

    def in_scipy(scipy: Any) -> list[Any]:
        from scipy.sparse import csr_array

        return [partial(csr_array((data, columns, offsets), (size, size)).dot, x)]

    ours = partial(ndsift.take_reduce, x, ndsift.Ragged(columns, offsets), "sum", weights=data)
    return Work([columns, data], ours, {"scipy": in_scipy}, _close, scratch_limit=8 * len(offsets))


@compiled
def _corners_loop(mesh: Any, corners: Any, shares: Any) -> Any:
    read = np.empty(len(corners), mesh.dtype)
    for point in prange(len(corners)):
        total = 0.0
        for corner in range(8):
            total += mesh[corners[point, corner]] * shares[point, corner]
        read[point] = total
    return read


def mesh_corners() -> Work:
    side, count = 128, 2**20
    steps: Any = np.ravel_multi_index(tuple(np.indices((2, 2, 2)).reshape(3, 8)), (side,) * 3)
    corners = generator().integers(side**3 - steps[-1], size=(count, 1)) + steps
    mesh, shares = generator().random(side**3), generator().random((count, 8))

    def in_torch(torch: Any) -> list[Any]:
        picks, table, weights = map(torch.from_numpy, (corners, mesh[:, None], shares))
        pool = partial(torch.nn.functional.embedding_bag, mode="sum", per_sample_weights=weights)
        return [lambda: pool(picks, table)[:, 0], lambda: (table.take(picks) * weights).sum(1)]

    peers: dict[str, Peer] = {
        "numpy": lambda np: [lambda: np.einsum("ij,ij->i", mesh.take(corners), shares)],
        "torch": in_torch,
        "numba": lambda numba: [partial(_corners_loop, mesh, corners, shares)],
    }
    ours = partial(ndsift.take_reduce, mesh, corners, "sum", weights=shares)
    return Work([corners, shares], ours, peers, _close)


CASES = [
    Case("`take_reduce`, 2**15 bags from 2**20 rows of 16", 1, partial(bags, 2**20, 16)),
    Case("`take_reduce`, 2**15 bags from 2**20 rows of 128", 1, partial(bags, 2**20, 128)),
    Case("`take_reduce`, 2**15 bags from 2**12 rows of 128", 1, partial(bags, 2**12, 128)),
    Case("`take_reduce`, a CSR matrix of 2**18 rows times a vector, float64", 1, sparse_product),
    Case("`take_reduce`, 2**20 points from eight corners of a mesh, float64", 1, mesh_corners),
]
