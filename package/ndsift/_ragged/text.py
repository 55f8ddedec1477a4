"""The ``repr`` of a ragged array."""

from typing import Any


def _brief(entry: Any, ndim: int, separator: str = ", ", edge: int = 3) -> str:
    """Spell nested rows, with only the ends of a long one."""
    if not ndim:
        return repr(str(entry)) if isinstance(entry, str) else str(entry)
    count = len(entry)
    shown = range(count) if count <= 3 * edge + 1 else [*range(edge), None, *range(-edge, 0)]
    deeper = edge if ndim <= 2 else max(edge - 1, 1)
    parts = ("..." if i is None else _brief(entry[i], ndim - 1, edge=deeper) for i in shown)
    return f"[{separator.join(parts)}]"


def repr_of(ragged: Any) -> str:
    rows = _brief(ragged, ragged.ndim)
    if len(rows) > 70 and len(ragged) > 1:
        rows = _brief(ragged, ragged.ndim, ",\n        ")
    shape = f", shape={ragged.shape}" if "..." in rows else ""
    return f"Ragged({rows}{shape}, dtype={ragged.dtype})"
