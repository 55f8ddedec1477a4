"""Arrow's encodings and chunks, which few of its own functions take."""

from typing import Any

import numpy as np
import pyarrow as pa

from .._types import Array

AS_STORED = ("awkward", "arrow.json")  # the extension types whose storage means the same
_VIEWS = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
_WIDE = {pa.string(): pa.large_string(), pa.binary(): pa.large_binary()}


def _is_stored(kind: Any) -> bool:
    return getattr(kind, "extension_name", None) in AS_STORED


def is_view(kind: Any) -> bool:
    return bool(pa.types.is_string_view(kind) or pa.types.is_binary_view(kind))


def plain(array: Any) -> Any:
    """Undo all encodings but a dictionary."""
    kind = array.type
    if isinstance(kind, pa.RunEndEncodedType):
        return _take(array, np.arange(len(array)))
    if (
        isinstance(kind, pa.DictionaryType)
        and (values := plain(array.dictionary)).type != kind.value_type
    ):
        return pa.DictionaryArray.from_arrays(
            array.indices, values, ordered=kind.ordered, safe=False
        )
    if _is_stored(kind):
        return plain(array.storage)
    if pa.types.is_decimal(kind) and kind.bit_width < 128:
        return array.cast(pa.decimal128(kind.precision, kind.scale))
    return array.cast(_VIEWS[kind]) if is_view(kind) else array


def decoded(array: Any) -> Any:
    array = plain(array)
    is_dictionary = isinstance(array.type, pa.DictionaryType)
    return decoded(_widened(array.dictionary).take(array.indices)) if is_dictionary else array


def _widened(array: Any) -> Any:
    """Text that is repeated or joined may outgrow 32-bit offsets."""
    is_narrow = pa.types.is_string(array.type) or pa.types.is_binary(array.type)
    return array.cast(_WIDE[array.type]) if is_narrow else array


def _take(array: Any, positions: Array) -> Any:
    """Return plain items, and touch no others."""
    kind = array.type
    if isinstance(kind, pa.RunEndEncodedType):
        return _take(
            array.values, np.searchsorted(array.run_ends, positions + array.offset, "right")
        )
    if _is_stored(kind):
        return _take(array.storage, positions)
    if is_view(kind) and len(array):  # each is 16 bytes, which point into the further buffers
        valid, views, *texts = array.buffers()
        whole = pa.Array.from_buffers(
            pa.binary(16), len(array), [valid, views], offset=array.offset
        )
        part = whole.take(positions)
        return plain(pa.Array.from_buffers(kind, len(part), part.buffers() + texts))
    return plain(plain(array).take(positions))


def picked(chunks: list[Any], positions: Array) -> Any:
    """Take from each chunk by itself. Arrow would first join them all."""
    if len(chunks) == 1 or not len(positions):
        return _take(chunks[0], positions)
    starts = np.cumsum([0, *map(len, chunks)])
    order = np.argsort(positions, kind="stable")
    rising = positions[order].astype(np.int64)
    parts = np.split(rising, np.searchsorted(rising, starts[1:-1]))
    pieces = [
        _widened(decoded(_take(chunk, part - start)))
        for chunk, part, start in zip(chunks, parts, starts, strict=False)
        if len(part)
    ]
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return pa.concat_arrays(pieces).take(places)
