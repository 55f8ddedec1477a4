"""Arrow data. pyarrow's own conversion turns nulls into NaN, and drops time zones."""

import contextlib
from types import SimpleNamespace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .._ragged_layout import Layout, checked, deepened, joined_levels, offsets_of_lengths
from .._types import Array
from . import columns
from .columns import Request
from .libraries import has_ranks
from .refused import TABLE

_LISTS = (pa.ListType, pa.LargeListType, pa.ListViewType, pa.LargeListViewType)
# Extension types whose storage means the same, and those that are understood by their own rule.
_AS_STORED = ("awkward", "arrow.json")
EXTENSIONS = (*_AS_STORED, "arrow.bool8", "arrow.fixed_shape_tensor", "arrow.uuid")
# Few of Arrow's functions take the view types.
_WITHOUT_VIEWS = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}


def unknown_extension(name: str, request: Request) -> TypeError:
    return request.unreadable(f"the extension type {name}", "convert it, or pass its storage")


def _require_no_extension(field: Any, request: Request) -> None:
    """pyarrow leaves an extension type that it does not know in the metadata."""
    if name := (field.metadata or {}).get(b"ARROW:extension:name"):
        raise unknown_extension(name.decode(), request)


def _read_extension(array: Any, request: Request) -> Layout:
    kind, name = array.type, array.type.extension_name
    if name not in EXTENSIONS:
        raise unknown_extension(name, request)
    if name in _AS_STORED:
        return _read(array.storage, request)
    if name == "arrow.bool8":
        return _read(pc.not_equal(array.storage, 0), request)
    present = array.storage.drop_null()
    if name == "arrow.uuid":
        return _filled(_objects(pa.ExtensionArray.from_storage(kind, present)), array, request)
    items = _read(present.flatten(), request).values.reshape(len(present), *kind.shape)
    order = kind.permutation or range(len(kind.shape))
    return _filled(items.transpose(0, *[1 + axis for axis in order]), array, request)


def _valid(array: Any) -> Array:
    return np.asarray(array.is_valid().to_numpy(zero_copy_only=False))


def _filled(present: Array, array: Any, request: Request) -> Layout:
    if not array.null_count:
        return columns.leaf(present)
    return columns.with_fills(present, _valid(array), request, not pa.types.is_null(array.type))


def _objects(array: Any) -> Array:
    return np.fromiter(array.to_pylist(), object, len(array))


def _items(array: Any, request: Request) -> Array:
    kind = array.type
    if pa.types.is_null(kind):
        return np.zeros(0)
    if pa.types.is_interval(kind):
        return _objects(array)
    if kind == pa.time64("ns") and (array.view(pa.int64()).to_numpy() % 1000).any():
        raise request.unreadable(f"{kind} with nanoseconds", "cast it to a duration first")
    values: Array = array.to_numpy(zero_copy_only=False)
    is_text = pa.types.is_string(kind) or pa.types.is_large_string(kind)
    return values.astype(np.dtypes.StringDType()) if is_text else values


def _read_lists(array: Any, request: Request) -> Layout:
    kind = array.type
    _require_no_extension(kind.value_field, request)
    inner = _read(array.flatten(), request)  # which leaves out null rows
    if isinstance(kind, pa.FixedSizeListType):
        rows = columns.in_uniform_rows(inner, len(array) - array.null_count, kind.list_size)
        return (
            columns.with_empty_rows(deepened(rows, 1), _valid(array)) if array.null_count else rows
        )
    if isinstance(kind, pa.ListType | pa.LargeListType) and not array.null_count:
        offsets = array.offsets.to_numpy() if len(array) else np.zeros(1, np.int32)
        return columns.in_rows(inner, offsets - offsets[0])
    lengths = pc.list_value_length(array).fill_null(0).to_numpy()
    return columns.in_rows(inner, offsets_of_lengths(lengths))


def _read(array: Any, request: Request) -> Layout:
    kind = array.type
    if array.null_count:
        request.allow_nulls()
    if isinstance(kind, pa.BaseExtensionType):
        return _read_extension(array, request)
    if isinstance(kind, pa.DictionaryType):
        if kind.ordered and request.purpose == "order":
            ranks = pa.array(np.arange(len(array.dictionary)), mask=~_valid(array.dictionary))
            return _read(ranks.take(array.indices), request)
        return _read(_without_views(array.dictionary).take(array.indices), request)
    if isinstance(kind, pa.RunEndEncodedType):
        places = np.arange(array.offset, array.offset + len(array))
        runs = np.searchsorted(array.run_ends.to_numpy(), places, "right")
        return _read(_without_views(array.values).take(runs), request)
    has_zone = getattr(kind, "tz", None) and request.purpose != "order"
    if isinstance(kind, pa.MapType) or pa.types.is_union(kind) or has_zone:
        raise request.unreadable(kind)
    if isinstance(kind, (*_LISTS, pa.FixedSizeListType)):
        return _read_lists(array, request)
    if isinstance(kind, pa.StructType):
        for field in kind:
            _require_no_extension(field, request)
        fields = list(zip(kind.names, array.flatten(), strict=True))
        return columns.records(fields, len(array), request, _read)
    array = _without_views(array)
    return _filled(
        _items(array.drop_null() if array.null_count else array, request), array, request
    )


def _without_views(array: Any) -> Any:
    is_view = pa.types.is_string_view(array.type) or pa.types.is_binary_view(array.type)
    return array.cast(_WITHOUT_VIEWS[array.type]) if is_view else array


def _dictionaries(array: Any) -> list[Any]:
    """Return the ordered dictionary, if any, that the items stand in."""
    while isinstance(array.type, (*_LISTS, pa.FixedSizeListType, pa.RunEndEncodedType)):
        array = array.values
    return [array.dictionary] if getattr(array.type, "ordered", False) and len(array) else []


def _joined(column: Any, request: Request) -> Layout:
    chunks = [each for each in column.chunks if len(each)] or [pa.nulls(0, column.type)]
    if request.purpose == "order" and has_ranks(column):
        orders = [each for chunk in chunks for each in _dictionaries(chunk)]
        if not all(each.equals(orders[0]) for each in orders):
            raise TypeError(
                f"the chunks of {request.name} declare different orders of their categories; "
                "give them one dictionary first"
            )
    elif len(chunks) > 1:
        # Arrow cannot join what outgrows its offsets or indices, nor every kind of dictionary.
        with contextlib.suppress(
            pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowCapacityError
        ):
            chunks = [pa.concat_arrays(chunks)]
    layouts = [checked(_read(chunk, request)) for chunk in chunks]
    if len(layouts) == 1:
        return layouts[0]
    # A null makes uniform rows ragged, in its own chunk only.
    layouts = [deepened(layout, max(each.depth for each in layouts)) for layout in layouts]
    typed = [layout.values for layout in layouts if len(layout.values)] or [layouts[0].values]
    return Layout(joined_levels(layouts), np.concatenate(typed), layouts[0].narrow)


def imported(value: Any, request: Request) -> Any:
    """Return a chunked array of anything that offers Arrow's capsules."""
    if isinstance(value, pa.ChunkedArray):
        return value
    if isinstance(value, pa.Array):
        return pa.chunked_array([value])
    if hasattr(value, "__arrow_c_array__"):
        schema = SimpleNamespace(__arrow_c_schema__=lambda: value.__arrow_c_array__()[0])
        _require_no_extension(pa.field(schema), request)
        return pa.chunked_array([pa.array(value)])
    if hasattr(value, "__arrow_c_schema__"):
        _require_no_extension(pa.field(value), request)
    column = pa.chunked_array(value)
    if isinstance(column.type, pa.StructType):
        raise TypeError(f"{request.name} is a {type(value).__name__}, which is {TABLE}")
    return column


def has_lists(kind: Any) -> bool:
    if isinstance(kind, pa.DictionaryType | pa.RunEndEncodedType):
        return has_lists(kind.value_type)
    if isinstance(kind, pa.BaseExtensionType):
        return kind.extension_name in _AS_STORED and has_lists(kind.storage_type)
    return isinstance(kind, (*_LISTS, pa.FixedSizeListType)) and not isinstance(kind, pa.MapType)


def read(value: Any, request: Request) -> Layout:
    if isinstance(value, pa.Scalar):
        one = read(pa.repeat(value, 1), request)
        return one.from_axis(1) if one.levels else columns.leaf(one.values[0, ...])
    column = imported(value, request)
    try:
        return _joined(column, request)
    except pa.ArrowNotImplementedError as error:
        raise request.unreadable(column.type) from error
