"""Jobs on a mesh of triangles."""

from typing import Any

import numpy as np

import ndsift

from ..case import Case, Work, close, equal, generator
from .loops import SCRAMBLE, compiled, prange, serial


def _triangles(side: int) -> Any:
    """Cover a square of nodes. As from a mesher, triangles come patch by patch."""
    corners = np.arange(side * side, dtype=np.int32).reshape(side, side)[:-1, :-1].ravel()
    faces = (corners[:, None, None] + [[0, 1, side], [1, side + 1, side]]).reshape(-1, 3)
    patches = faces[:, 0] // side // 32 * side + faces[:, 0] % side // 32
    return faces[np.lexsort([generator().random(len(faces)), patches])].astype(np.int32)


@serial
def _weld_loop(soup: Any) -> Any:
    """Vertices go through a hash table, and each keeps a chain of its edges."""
    corners = soup.reshape(-1, 3)
    words, bits = corners.view(np.int32), int(np.log2(len(corners)))
    table, faces = np.full(1 << bits, -1, np.int32), np.empty(len(corners), np.int32)
    vertices, count = np.empty_like(corners), 0
    for i in range(len(words)):
        x, y, z = corners[i, 0], corners[i, 1], corners[i, 2]
        mixed = ((words[i, 0] * SCRAMBLE + words[i, 1]) * SCRAMBLE + words[i, 2]) * SCRAMBLE
        at = (mixed >> 64 - bits) & len(table) - 1
        while True:
            v = table[at]
            if v < 0 or (vertices[v, 0] == x and vertices[v, 1] == y and vertices[v, 2] == z):
                break
            at = at + 1 & len(table) - 1
        if v < 0:
            table[at], v = count, count
            vertices[v, 0], vertices[v, 1], vertices[v, 2] = x, y, z
            count += 1
        faces[i] = v
    newest, older = np.full(count, -1, np.int32), np.empty(len(faces), np.int32)
    edges, found = np.empty(len(faces), np.int64), 0
    for i in range(len(faces)):
        a, b = faces[i], faces[i - 2 if i % 3 == 2 else i + 1]
        low, edge = min(a, b), min(a, b) << 32 | max(a, b)
        link = newest[low]
        while link >= 0 and edges[link] != edge:
            link = older[link]
        if link < 0:
            edges[found], older[found], newest[low] = edge, newest[low], found
            found += 1
    return vertices[:count], faces, edges[:found]


def _sides(numbers: Any) -> Any:
    """Return each side of each triangle as one integer, with its lower end in the high half."""
    faces = numbers.reshape(-1, 3)
    others, ends = np.roll(faces, -1, 1), np.empty((*faces.shape, 2), np.int32)
    np.maximum(faces, others, out=ends[..., 0], casting="unsafe")
    np.minimum(faces, others, out=ends[..., 1], casting="unsafe")
    return ends.view(np.int64).ravel()


def weld() -> Work:
    """An STL file lists the corners of each triangle, so a vertex stands in it six times."""
    side = 1000
    x, y = np.indices((side, side)).reshape(2, -1) + generator().random((2, side * side)) / 2
    soup = np.stack([x, y, 40 * np.sin(x / 90) * np.cos(y / 70)], 1).astype("f4")[_triangles(side)]
    corners = soup.reshape(-1, 3)

    def with_ndsift() -> Any:
        vertices, faces = ndsift.unique(corners, False, True, axis=0, sorted=False, dtype=np.int32)
        return vertices, faces, ndsift.unique(_sides(faces))

    def in_polars(pl: Any) -> list[Any]:
        frame = pl.DataFrame(corners, list("xyz"))

        def by_join() -> Any:
            vertices = frame.unique()
            numbered = vertices.with_row_index()
            faces = frame.join(numbered, list("xyz"), maintain_order="left")["index"].to_numpy()
            return vertices, faces, pl.Series(_sides(faces)).unique()

        return [by_join]

    def is_welded(mesh: Any) -> bool:
        vertices, faces, edges = map(np.asarray, mesh)
        return (
            len(vertices) == side * side
            and equal(vertices[faces], corners)
            and equal(np.sort(edges), np.unique(_sides(faces)))
        )

    return Work(
        [soup],
        with_ndsift,
        {"polars": in_polars},
        lambda ours, theirs: is_welded(ours) and is_welded(theirs),
        loop=lambda numba: [lambda: _weld_loop(soup)],
    )


@compiled
def _assembly_loop(faces: Any, nodes: int, stiffness: Any) -> Any:
    """List each node's corners. Then each row of the matrix can be built by one thread."""
    flat, starts = faces.ravel(), np.zeros(nodes + 2, np.int32)
    for node in flat:
        starts[node + 2] += 1
    starts, corners = np.cumsum(starts), np.empty(len(flat), np.int32)
    for i in range(len(flat)):
        corners[starts[flat[i] + 1]] = i
        starts[flat[i] + 1] += 1
    columns, lengths = np.empty(3 * len(flat), np.int32), np.zeros(nodes + 1, np.int64)
    for row in prange(nodes):
        first = end = 3 * starts[row]
        for i in range(starts[row], starts[row + 1]):
            for j in range(3):
                column, at = faces[corners[i] // 3, j], first
                while at < end and columns[at] < column:
                    at += 1
                if at == end or columns[at] != column:
                    for later in range(end, at, -1):
                        columns[later] = columns[later - 1]
                    columns[at] = column
                    end += 1
        lengths[row + 1] = end - first
    offsets = np.cumsum(lengths)
    places, slots = np.empty(offsets[-1], np.int64), np.empty(3 * len(flat), np.int32)
    for row in prange(nodes):
        first = 3 * starts[row]
        for at in range(lengths[row + 1]):
            places[offsets[row] + at] = np.int64(row) * nodes + columns[first + at]
        for i in range(starts[row], starts[row + 1]):
            for j in range(3):
                at = first
                while columns[at] != faces[corners[i] // 3, j]:
                    at += 1
                slots[3 * corners[i] + j] = offsets[row] + at - first
    entries = np.zeros((len(stiffness), len(places)))
    for step in prange(len(stiffness)):
        for i in range(len(slots)):
            entries[step, slots[i]] += stiffness[step, i]
    return places, entries


def assembly() -> Work:
    """The result is the sorted flat places of the matrix's entries, and three sets of values."""
    side = 700
    faces, nodes = _triangles(side), side * side
    stiffness = generator().random((3, 9 * len(faces)))

    def places_of_terms() -> Any:
        return (np.repeat(faces.astype(np.int64) * nodes, 3, 1) + np.tile(faces, 3)).ravel()

    def with_ndsift() -> Any:
        ends = ndsift.repeat(faces, 3, axis=1), ndsift.take(faces, [0, 1, 2] * 3, axis=1)
        terms = ndsift.ravel_multi_index(ends, (nodes, nodes)).ravel()
        places, slots = ndsift.unique(terms, return_inverse=True, dtype=np.int32)
        return places, [ndsift.group_reduce(each, slots, "sum", len(places)) for each in stiffness]

    def with_numpy() -> Any:
        places, slots = np.unique(places_of_terms(), return_inverse=True)
        return places, [np.bincount(slots, each) for each in stiffness]

    def in_polars(pl: Any) -> list[Any]:
        def by_rank() -> Any:
            terms = pl.Series(places_of_terms())
            slots = (terms.rank("dense") - 1).cast(pl.Int64).to_numpy()
            return terms.unique().sort(), [np.bincount(slots, each) for each in stiffness]

        return [by_rank]

    def in_scipy(scipy: Any) -> list[Any]:
        def by_conversion() -> Any:
            ends = np.repeat(faces, 3, 1).ravel(), np.tile(faces, 3).ravel()
            matrices = [scipy.sparse.csr_array((each, ends), (nodes, nodes)) for each in stiffness]
            return matrices[0], [each.data for each in matrices]

        return [by_conversion]

    def agrees(ours: Any, theirs: Any) -> bool:
        places, entries = theirs
        if hasattr(places, "tocoo"):
            places = np.ravel_multi_index(places.tocoo().coords, places.shape)
        return equal(ours[0], places) and close(ours[1], entries)

    return Work(
        [faces, stiffness],
        with_ndsift,
        {"scipy": in_scipy, "polars": in_polars, "numpy": lambda np: [with_numpy]},
        agrees,
        loop=lambda numba: [lambda: _assembly_loop(faces, nodes, stiffness)],
    )


UNEVEN_JOBS = [
    Case("Weld the vertices of 2M triangles, and list the edges", 1, weld),
    Case("Assemble a matrix of 1M finite elements, three times", 1, assembly),
]
