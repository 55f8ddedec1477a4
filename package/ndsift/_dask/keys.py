"""Pairing the chunks of keys with those of other operands, and saying where a bad key lies."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._checks import shapes
from .._types import Array, Shape
from .chunks import bounds, is_known, misaligned, require_known, without_empty_chunks
from .graph import chunk

# Partial results can be as large as chunks, so a task merges few of them.
MERGED = 4

Chunks = tuple[tuple[Any, ...], ...]


def common_chunks(operands: dict[str, Any], ndim: int) -> Chunks:
    """Cut the first ``ndim`` axes wherever an operand that is not broadcast along them is cut."""
    chunks: list[tuple[Any, ...]] = []
    for axis in range(ndim):
        own = {name: x.chunks[axis] for name, x in operands.items() if x.shape[axis] != 1}
        unknown = {name: len(sizes) for name, sizes in own.items() if not is_known(sizes)}
        if not unknown:
            cuts = sorted({at for sizes in own.values() or [(1,)] for at in bounds(sizes)})
            chunks.append(tuple(np.diff(cuts).tolist()) or (0,))
            continue
        if len(unknown) < len(own):
            name = next(iter(unknown))
            require_known(operands[name], [axis], name)
        if len(set(unknown.values())) > 1:
            raise misaligned()
        chunks.append((math.nan,) * max(unknown.values()))
    return tuple(chunks)


def with_ndim(x: Any, ndim: int) -> Any:
    return without_empty_chunks(x)[(None,) * (ndim - x.ndim)]


def cut_as(x: Any, chunks: Chunks) -> Any:
    own = {k: sizes for k, sizes in enumerate(chunks) if x.shape[k] != 1 and is_known(sizes)}
    return x.rechunk(own) if any(x.chunks[k] != sizes for k, sizes in own.items()) else x


def paired_chunk(x: Any, block: Shape) -> Any:
    return chunk(x, tuple(at % count for at, count in zip(block, x.numblocks, strict=False)))


def chunk_shape(chunks: Sequence[Array], spans: Sequence[Sequence[bool]]) -> Shape:
    """``spans`` says, for each operand and axis, whether the whole of it is not broadcast."""
    shape = []
    for axis, flags in enumerate(zip(*spans, strict=True)):
        extents = {x.shape[axis] for x, flag in zip(chunks, flags, strict=True) if flag}
        if len(extents) > 1:
            raise misaligned()
        shape.append(extents.pop() if extents else 1)
    return tuple(shape)


class BadKey(NamedTuple):
    block: Shape
    coords: Shape  # within that chunk
    coordinate: int
    value: int


class Findings(NamedTuple):
    """The first bad key of some chunks, and the extents that place them in the whole array."""

    bad: list[BadKey]
    extents: dict[tuple[int, int], int]  # by the axis, and the chunk's number along it

    @classmethod
    def of_chunk(cls, block: Shape, shape: Shape, bad: list[BadKey]) -> "Findings":
        return cls(bad, dict(zip(enumerate(block), shape, strict=True)))

    @classmethod
    def joined(cls, parts: Sequence["Findings"]) -> "Findings":
        extents = {place: extent for part in parts for place, extent in part.extents.items()}
        return cls([key for part in parts for key in part.bad], extents)

    def first(self) -> BadKey:
        """Return the first bad key in C order, with its coordinates in the whole array."""
        sizes: dict[int, list[int]] = {}
        for (axis, _), extent in sorted(self.extents.items()):
            sizes.setdefault(axis, []).append(extent)
        edges = [bounds(own) for own in sizes.values()]

        def placed(key: BadKey) -> BadKey:
            parts = zip(edges, key.block, key.coords, strict=True)
            return key._replace(block=(), coords=tuple(own[at] + c for own, at, c in parts))

        return min(map(placed, self.bad))


def bad_keys(
    keys: Sequence[Array], groups: Sequence[float], ignore: int | None, block: Shape
) -> list[BadKey]:
    """Return the first of each coordinate. Where that is broadcast, it lies at 0."""
    found = []
    for coordinate, (given, count) in enumerate(zip(keys, groups, strict=True)):
        own = given.astype(np.uint64 if given.dtype.kind == "u" else np.int64)
        if (is_bad := ((own < 0) | (own >= count)) & (own != ignore)).any():
            coords = tuple(shapes.coordinates(int(is_bad.argmax()), own.shape))
            found.append(BadKey(block, coords, coordinate, given[coords].item()))
    return found


def quoted(name: str, shape: Shape, key: BadKey) -> str:
    """``shape`` is that of the operand, which may be broadcast."""
    pairs = zip(key.coords[len(key.coords) - len(shape) :], shape, strict=True)
    return f"{name}{[0 if extent == 1 else at for at, extent in pairs] or ''} = {key.value}"
