"""Arrow data. pyarrow's own conversion turns nulls into NaN, and drops time zones."""

import contextlib
from datetime import datetime
from types import SimpleNamespace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import _core
from .._ragged_layout import Layout, checked, deepened, joined_levels, offsets_of_lengths
from .._types import Array
from . import columns, nulls
from .arrow_encodings import AS_STORED, decoded, is_view, picked, plain
from .columns import Column, Kind, Operator, Request
from .refused import TABLE

_LISTS = pa.ListType | pa.LargeListType | pa.ListViewType | pa.LargeListViewType
_LISTS |= pa.FixedSizeListType
# The extension types that are understood.
EXTENSIONS = (*AS_STORED, "arrow.bool8", "arrow.fixed_shape_tensor", "arrow.uuid")
_FUNCTIONS = {"lt": "less", "le": "less_equal", "gt": "greater", "ge": "greater_equal"}
_FUNCTIONS |= {"eq": "equal", "ne": "not_equal"}
# Arrow cannot join what outgrows its offsets or indices, nor every kind of dictionary.
_CANNOT_JOIN = pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowCapacityError
_SUMMED_DIGITS = 76 - 19  # 2**63 decimals of so many digits cannot overflow the widest type


def unknown_extension(extension: str, name: str) -> TypeError:
    advice = "convert it, or pass its storage"
    return Request(name).unreadable(f"the extension type {extension}", advice)


def _require_no_extension(field: Any, name: str) -> None:
    """pyarrow leaves an extension type that it does not know in the metadata."""
    if extension := (field.metadata or {}).get(b"ARROW:extension:name"):
        raise unknown_extension(extension.decode(), name)


def _read_extension(array: Any, request: Request) -> Layout:
    kind, name = array.type, array.type.extension_name
    if name not in EXTENSIONS:
        raise unknown_extension(name, request.name)
    if name == "arrow.bool8":
        return _read(pc.not_equal(array.storage, 0), request)
    present = array.storage.drop_null()
    if name == "arrow.uuid":
        return _filled(_objects(pa.ExtensionArray.from_storage(kind, present)), array, request)
    items = _read(present.flatten(), Request(request.name, fill=request.fill)).values
    items = items.reshape(len(present), *kind.shape)
    order = kind.permutation or range(len(kind.shape))
    return _filled(items.transpose(0, *[1 + axis for axis in order]), array, request)


def _valid(array: Any) -> Array:
    return np.asarray(array.is_valid().to_numpy(zero_copy_only=False))


def _filled(present: Array, array: Any, request: Request) -> Layout:
    if not array.null_count:
        return columns.leaf(present)
    is_typed = not pa.types.is_null(array.type)
    return columns.leaf(nulls.filled(present, _valid(array), request, is_typed))


def _objects(array: Any) -> Array:
    return np.fromiter(array.to_pylist(), object, len(array))


def _zoned_objects(array: Any, name: str) -> Array:
    """Give what `to_pylist` does, which is slow since it looks up the zone for each item."""
    epoch = pa.scalar(0, array.type).as_py()
    zone = epoch.tzinfo
    if type(epoch) is not datetime:  # pandas' own, for nanoseconds
        return np.asarray(array.to_pandas(), object)
    try:
        spans = array.cast(pa.int64()).cast(pa.duration(array.type.unit)).cast(pa.duration("us"))
        in_utc = map(datetime(1970, 1, 1, tzinfo=zone).__add__, np.asarray(spans).tolist())
        return np.fromiter(map(zone.fromutc, in_utc), object, len(array))
    except (OverflowError, pa.ArrowInvalid):
        raise TypeError(
            f"{name} holds a zoned time that a datetime cannot represent; drop the time zone first"
        ) from None


def _strings(array: Any) -> Array:
    strings = np.empty(len(array), np.dtypes.StringDType())
    if len(array):
        array.validate(full=True)  # NumPy trusts its strings to be UTF-8
        _, offsets, text = array.buffers()
        width = np.int32 if pa.types.is_string(array.type) else np.int64
        starts = np.frombuffer(offsets, width, array.offset + len(array) + 1)[array.offset :]
        _core.pack_strings(starts.astype(np.int64), np.frombuffer(text or b"", np.uint8), strings)
    return strings


def _keys_of_best(array: Any, count: int, largest: bool) -> Array:
    """Return ranks for the best items and their ties, and one worse rank for all the others."""
    order = [("", "descending" if largest else "ascending")]
    limit = array[pc.select_k_unstable(array, count, order)[-1].as_py()]
    is_kept = (pc.greater_equal if largest else pc.less_equal)(array, limit)
    keys = np.full(len(array), 0 if largest else len(array) + 1)
    keys[np.asarray(is_kept)] = pc.rank(array.filter(is_kept), tiebreaker="dense")
    return keys


def _items(array: Any, request: Request) -> Array:
    kind = array.type
    if pa.types.is_null(kind):
        return np.zeros(0)
    if pa.types.is_interval(kind):
        return _objects(array)
    if kind == pa.time64("ns") and (array.view(pa.int64()).to_numpy() % 1000).any():
        raise request.unreadable(f"{kind} with nanoseconds", "cast it to a duration first")
    if pa.types.is_decimal(kind) and request.purpose == "order":
        with contextlib.suppress(pa.ArrowInvalid):  # unless some digits outgrow int64
            wide = array.cast(pa.decimal128(min(kind.precision, 38), kind.scale))
            return np.asarray(wide.view(pa.decimal128(38, 0)).cast(pa.int64()))
    is_text = pa.types.is_string(kind) or pa.types.is_large_string(kind)
    is_costly = is_text or pa.types.is_binary(kind) or pa.types.is_large_binary(kind)
    if is_costly and request.best and 0 < 16 * request.best[0] < len(array):
        return _keys_of_best(array, *request.best)
    values: Array = _strings(array) if is_text else array.to_numpy(zero_copy_only=False)
    return values


def _read_lists(array: Any, request: Request) -> Layout:
    kind = array.type
    _require_no_extension(kind.value_field, request.name)
    inner = _read(array.flatten(), request._replace(best=None))  # which leaves out null rows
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


def _ranked(array: Any) -> Any:
    """Return the rank of each category: by declaration if that is the order, and else by value."""
    values = array.dictionary
    ranks = np.arange(len(values)) if array.type.ordered else pc.rank(values, tiebreaker="dense")
    return pa.array(np.asarray(ranks), mask=~_valid(values)).take(array.indices)


def _read(array: Any, request: Request) -> Layout:
    array = plain(array)
    kind = array.type
    if isinstance(kind, pa.BaseExtensionType):
        return _read_extension(array, request)
    if isinstance(kind, pa.DictionaryType):
        if request.purpose == "order" and (kind.ordered or _kind(kind.value_type) == "other"):
            return _read(_ranked(array), request)
        return _read(decoded(array), request)
    if getattr(kind, "tz", None) and request.purpose != "order":
        raise request.unreadable(kind, "drop the time zone first")
    if isinstance(kind, pa.MapType) or pa.types.is_union(kind):
        raise request.unreadable(kind)
    if array.null_count and pa.types.is_nested(kind):
        request.require_fill()
    if isinstance(kind, _LISTS):
        return _read_lists(array, request)
    if isinstance(kind, pa.StructType):
        for field in kind:
            _require_no_extension(field, request.name)
        fields = list(zip(kind.names, array.flatten(), strict=True))
        return columns.records(fields, len(array), request, _read)
    present = array.drop_null() if array.null_count else array
    return _filled(_items(present, request), array, request)


def _joined(chunked: Any) -> Any:
    return chunked.chunk(0) if chunked.num_chunks == 1 else chunked.combine_chunks()


def _ordered_dictionary(array: Any) -> Any:
    while isinstance(array.type, _LISTS | pa.RunEndEncodedType):
        array = array.values
    return array.dictionary if getattr(array.type, "ordered", False) and len(array) else None


def _read_chunks(chunks: list[Any], request: Request) -> Layout:
    if request.purpose == "order":
        orders = [each for each in map(_ordered_dictionary, chunks) if each is not None]
        if not all(each.equals(orders[0]) for each in orders):
            raise TypeError(
                f"the chunks of {request.name} declare different orders of their categories; "
                "give them one dictionary first"
            )
    with contextlib.suppress(*_CANNOT_JOIN):
        chunks = [pa.concat_arrays(chunks)] if len(chunks) > 1 else chunks
    if len(chunks) == 1:
        return checked(_read(chunks[0], request))
    if request.purpose == "order" and not orders:  # ranks would count within each chunk
        request = Request(request.name, fill=request.fill)
    layouts = [checked(_read(chunk, request)) for chunk in chunks]
    # A null makes uniform rows ragged, in its own chunk only.
    layouts = [deepened(layout, max(each.depth for each in layouts)) for layout in layouts]
    typed = [layout.values for layout in layouts if len(layout.values)] or [layouts[0].values]
    return Layout(joined_levels(layouts), np.concatenate(typed), layouts[0].narrow)


def _imported(value: Any) -> Any:
    """Return a chunked array of anything that offers Arrow's capsules, from a single export."""
    if isinstance(value, pa.Array | pa.ChunkedArray):
        return pa.chunked_array([value]) if isinstance(value, pa.Array) else value
    name, is_stream = f"the {type(value).__name__}", hasattr(value, "__arrow_c_stream__")
    if is_stream:
        stream = value.__arrow_c_stream__()
        schema = _core.schema_of_stream(stream)
    else:
        schema, array = value.__arrow_c_array__()
    field = pa.field(SimpleNamespace(__arrow_c_schema__=lambda: schema))
    _require_no_extension(field, name)
    if not is_stream:
        capsules = field.__arrow_c_schema__(), array
        return pa.chunked_array([pa.array(SimpleNamespace(__arrow_c_array__=lambda _: capsules))])
    if isinstance(field.type, pa.StructType) and not hasattr(value, "__arrow_c_array__"):
        raise TypeError(f"{name} is {TABLE}")
    return pa.chunked_array(SimpleNamespace(__arrow_c_stream__=lambda _: stream))


def _kind(kind: Any) -> Kind:
    types = pa.types
    if isinstance(kind, pa.BaseExtensionType):
        return _kind(kind.storage_type) if kind.extension_name in AS_STORED else "opaque"
    if isinstance(kind, pa.DictionaryType | pa.RunEndEncodedType):
        inner = _kind(kind.value_type)
        return "categories" if types.is_dictionary(kind) and inner != "lists" else inner
    if types.is_timestamp(kind):
        return "zoned times" if kind.tz else "times"
    if types.is_integer(kind) or types.is_floating(kind) or types.is_boolean(kind):
        return "numbers"
    if isinstance(kind, _LISTS) and not types.is_map(kind):
        return "lists"
    if types.is_nested(kind) or types.is_interval(kind) or types.is_null(kind):
        return "untyped" if types.is_null(kind) else "opaque"
    return "dates" if types.is_date(kind) else "durations" if types.is_duration(kind) else "other"


class ArrowColumn(Column):
    def __init__(self, value: Any) -> None:
        self._producer, self.source = value, _imported(value)
        self.kind = _kind(self.source.type)

    def _chunks(self) -> list[Any]:
        return [each for each in self.source.chunks if len(each)] or [pa.nulls(0, self.source.type)]

    def _plain(self) -> Any:
        return pa.chunked_array(map(plain, self._chunks()))

    def read(self, request: Request) -> Layout:
        try:
            return _read_chunks(self._chunks(), request)
        except pa.ArrowNotImplementedError as error:
            raise request.unreadable(self.source.type) from error

    def _hides_nulls(self) -> bool:
        """Whether the nulls may be among the values that its items refer to."""
        return isinstance(self.source.type, pa.DictionaryType | pa.RunEndEncodedType)

    def has_nulls(self) -> bool:
        return not self.valid().all() if self._hides_nulls() else bool(self.source.null_count)

    def valid(self) -> Array:
        return _valid(self._plain() if self._hides_nulls() else self.source)

    def split_nulls(self) -> tuple[Any, Any]:
        column = self._plain()
        zero = pa.scalar(False if pa.types.is_boolean(column.type) else 0, column.type)
        return column.fill_null(zero), column.is_valid()

    def take(self, positions: Array) -> Column:
        return ArrowColumn(picked(self._chunks(), positions))

    def compare(self, operator: Operator, other: Any) -> Any:
        if isinstance(other, pa.ChunkedArray):
            other = ArrowColumn(other)._plain()
        elif isinstance(other, pa.Scalar):
            other = decoded(pa.repeat(other, 1))[0]
        return pc.call_function(_FUNCTIONS[operator.__name__], [self._plain(), other])

    def bits(self) -> _core.Bits | None:
        if not pa.types.is_boolean(self.source.type):
            return None
        whole = self.source if self.source.num_chunks == 1 else [self.source.combine_chunks()]
        return _core.bits_from_arrow(pa.chunked_array(whole).__arrow_c_stream__())

    def encoded(self) -> tuple[Array, Column]:
        whole = self._as_dictionary()
        codes, values = whole.indices, whole.dictionary
        if codes.null_count or values.null_count:
            codes = codes if pa.types.is_signed_integer(codes.type) else codes.cast(pa.int64())
            codes = pc.if_else(whole.is_valid(), codes, pa.scalar(-1, codes.type))
        return np.asarray(codes), ArrowColumn(values)

    def _as_dictionary(self) -> Any:
        if self.kind == "categories":
            with contextlib.suppress(*_CANNOT_JOIN):
                return _joined(self._plain())
        if not self.size():
            return self._decoded().chunk(0).dictionary_encode()
        return _joined(
            (self.source if is_view(self.source.type) else self._decoded()).dictionary_encode()
        )

    def _decoded(self) -> Any:
        return pa.chunked_array(map(decoded, self._chunks()))

    def distinct(self) -> Column:
        return ArrowColumn(self._decoded().unique())  # of views, it would make a null ""

    def order(self) -> Array:
        return np.asarray(pc.sort_indices(self._decoded())).view(np.int64)

    def aggregate(self, cells: Array, op: str) -> tuple[Array, Column]:
        values = self._decoded()
        try:
            if op in ("sum", "mean") and pa.types.is_decimal(values.type):
                values = values.cast(pa.decimal256(_SUMMED_DIGITS, values.type.scale))
            table = pa.table({"cell": cells, "value": values})
            found = table.group_by("cell").aggregate([("value", op)])
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
            raise TypeError(str(error)) from error
        return np.asarray(found["cell"]), ArrowColumn(found[f"value_{op}"])

    def items(self, name: str) -> Array:
        if self.kind == "categories":
            return ArrowColumn(self._decoded()).items(name)
        return (
            _zoned_objects(self._decoded(), name) if self.is_timed() else Column.items(self, name)
        )

    def from_times(self, times: Array) -> Column:
        return ArrowColumn(pa.array(times.view(np.int64)).view(plain(self._chunks()[0][:0]).type))


def read_scalar(value: Any, request: Request) -> Layout:
    one = ArrowColumn(pa.repeat(value, 1)).read(request)
    return one.from_axis(1) if one.levels else columns.leaf(one.values[0, ...])
