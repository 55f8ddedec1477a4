"""Refusing operands that their own library would pair up differently than by position."""

from collections.abc import Container
from typing import Any

import numpy as np

from .libraries import is_column, is_instance, origin_of
from .roles import as_mask


class _Labels(list[tuple[Any, Any]]):
    """Stands for an array that has these labels."""


def _labels(value: Any) -> list[tuple[Any, Any]]:
    """Return each axis's name and index, either of which may be None."""
    if type(value) is _Labels:
        return value
    library = origin_of(value).library
    if library == "pandas" and is_instance(value, "pandas", "Series"):
        return [(None, value.index)]
    if library == "xarray":
        indexes = value.indexes if is_instance(value, "xarray", "DataArray") else {}
        return [(dim, indexes.get(dim)) for dim in value.dims]
    return []


def require_lined_up(operands: dict[str, tuple[Any, int]], apart: Container[int] = ()) -> None:
    """Each operand comes with the place of its first axis. Places in ``apart`` are not paired."""
    dims: dict[int, tuple[str, Any]] = {}
    indexes: dict[int, tuple[str, Any]] = {}
    for name, (value, first) in operands.items():
        for place, (dim, index) in enumerate(_labels(value), first):
            if dim is not None and place not in apart:
                other, expected = dims.setdefault(place, (name, dim))
                if dim != expected:
                    raise ValueError(
                        f"dimension {dim!r} of {name} would be paired with {expected!r} of "
                        f"{other}; broadcast or transpose them first, or pass their to_numpy()"
                    )
            if index is not None and place not in apart:
                other, expected = indexes.setdefault(place, (name, index))
                if not index.equals(expected):
                    raise ValueError(
                        f"the labels of {other} and {name} do not line up; align them first, "
                        "or pass their to_numpy() to pair them by position"
                    )


def require_selection_lined_up(a: Any, mask: Any, first: int, values: Any) -> None:
    """Check values for the items of ``a`` that a mask selects, from axis ``first`` on."""
    if not (own := _labels(values)):
        return
    flags, operands = as_mask(mask, "mask"), {}
    for name, value, start in ("a", a, 0), ("mask", mask, first):
        if labels := _labels(value):
            dim, index = labels[first - start] if flags.ndim == 1 else (None, None)
            kept = dim, None if index is None else index[flags]
            labels[first - start : first - start + flags.ndim] = [kept]
            operands[f"the selected items of {name}"] = _Labels(labels), start
    require_lined_up(operands | {"values": (values, np.ndim(a) - flags.ndim + 1 - len(own))})


def require_broadcast_alike(operands: dict[str, tuple[Any, Any]]) -> None:
    """Check operands, each given beside its engine's form, that broadcast from the last axis."""
    require_lined_up({name: (value, -read.ndim) for name, (value, read) in operands.items()})
    ranks = {name: read.ndim for name, (_, read) in operands.items() if set(read.shape) - {1}}
    if len(set(ranks.values())) > 1:
        is_ragged = any(None in read.shape for _, read in operands.values())
        for name, (value, read) in operands.items():
            if _aligns_rows(value, read.ndim, is_ragged):
                low = min(ranks, key=ranks.__getitem__)
                raise ValueError(
                    f"the library of {name} would pair {low} with rows, and NumPy with the last "
                    f"axis; give the operands one rank, as with {low}[:, None] for a value per row"
                )


def _aligns_rows(value: Any, ndim: int, beside_ragged: bool) -> bool:
    if is_instance(value, "awkward", "Array"):
        return beside_ragged
    return ndim > 1 and is_column(value)
