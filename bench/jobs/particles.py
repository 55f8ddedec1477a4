"""A job that moves between particles and a mesh."""

from typing import Any

import numpy as np

import ndsift

from ..case import Case, Work, close, generator
from .loops import compiled, prange, threads

SIDE = 128
CORNERS = np.ravel_multi_index(tuple(np.indices((2, 2, 2)).reshape(3, 8)), (SIDE,) * 3).astype("i4")


@compiled
def _cloud_loop(places: Any, parts: int) -> Any:
    """Each thread spreads its particles on a mesh of its own."""
    count, meshes = places.shape[1], np.zeros((parts, SIDE**3), np.float32)
    for part in prange(parts):
        for p in range(part * count // parts, (part + 1) * count // parts):
            x, y, z = places[0, p], places[1, p], places[2, p]
            cell = (int(x) * SIDE + int(y)) * SIDE + int(z)
            x, y, z = x - int(x), y - int(y), z - int(z)
            for c in range(8):
                share = (x if c & 4 else 1 - x) * (y if c & 2 else 1 - y) * (z if c & 1 else 1 - z)
                meshes[part, cell + CORNERS[c]] += share
    mesh, felt = np.zeros(SIDE**3, np.float32), np.empty(count, np.float32)
    for cell in prange(SIDE**3):
        for part in range(parts):
            mesh[cell] += meshes[part, cell]
    for p in prange(count):
        x, y, z = places[0, p], places[1, p], places[2, p]
        first, total = (int(x) * SIDE + int(y)) * SIDE + int(z), 0.0
        x, y, z = x - int(x), y - int(y), z - int(z)
        for c in range(8):
            share = (x if c & 4 else 1 - x) * (y if c & 2 else 1 - y) * (z if c & 1 else 1 - z)
            total += share * mesh[first + CORNERS[c]]
        felt[p] = total
    return mesh, felt


def _cells_and_shares(xp: Any, places: Any) -> tuple[Any, Any]:
    """Return arrays of shape (8, particles), made by NumPy or by torch."""
    whole = xp.floor(places)
    above = places - whole
    x, y, z = xp.stack([1 - above, above], 1)
    first = xp.asarray((whole[0] * SIDE + whole[1]) * SIDE + whole[2], dtype=xp.int32)
    shares = (x[:, None] * y)[:, :, None] * z
    return first + xp.asarray(CORNERS)[:, None], shares.reshape(8, -1)


def cloud_in_cell() -> Work:
    """The particles lie in 500 halos of uneven mass, and come in no order."""
    rng, count = generator(), 2_000_000
    halos = (500 * rng.random(count) ** 2).astype(int)
    centres = rng.uniform(12, SIDE - 12, (3, 500))
    places = (centres[:, halos] + rng.normal(0, 2, (3, count))).clip(0, SIDE - 2).astype("f4", "C")

    def with_ndsift() -> Any:
        cells, shares = _cells_and_shares(np, places)
        mesh = ndsift.group_reduce(shares, cells, "sum", SIDE**3)
        return mesh, ndsift.take_reduce(mesh, cells.T, "sum", weights=shares.T)

    def with_numpy() -> Any:
        cells, shares = _cells_and_shares(np, places)
        mesh = np.bincount(cells.ravel(), shares.ravel(), SIDE**3).astype(np.float32)
        return mesh, np.einsum("cp,cp->p", mesh.take(cells), shares)

    def in_torch(torch: Any) -> list[Any]:
        def by_index_add() -> Any:
            cells, shares = _cells_and_shares(torch, torch.from_numpy(places))
            mesh = torch.zeros(SIDE**3).index_add_(0, cells.ravel(), shares.ravel())
            return mesh, mesh.index_select(0, cells.ravel()).view(8, -1).mul_(shares).sum(0)

        return [by_index_add]

    return Work(
        [places],
        with_ndsift,
        {"torch": in_torch, "numpy": lambda np: [with_numpy]},
        close,
        loop=lambda numba: [lambda: _cloud_loop(places, threads())],
    )


UNEVEN_JOBS = [Case("Spread 2M particles on 8 mesh cells, and read back", 1, cloud_in_cell)]
