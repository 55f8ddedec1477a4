"""A shuffled range that is never built."""

import itertools
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, SupportsIndex, cast

import numpy as np
from numpy.typing import DTypeLike

from .. import _core
from .._checks import faults, options
from .._checks.seed import key_for
from .._interop.deferred import Deferred
from .._interop.roles import INDICES
from .._types import INT64, INT64_MAX, Array, Indices, Seed
from .dispatch import cpu_for

# The items that iteration works out at once.
_CHUNK = 4096


def population_size(value: Any, name: str) -> int:
    n = options.integer(value, name)
    if not 0 <= n <= INT64_MAX:
        raise ValueError(f"{name} = {n} is outside 0 to 2**63 - 1")
    return n


def _is_one_integer(value: Any) -> bool:
    """A tensor of one item has ``__index__`` too, but must keep its shape."""
    return hasattr(value, "__index__") and (
        isinstance(value, np.integer) or not hasattr(value, "shape")
    )


class _Iterator(itertools.chain[int]):
    """A chain gives each item without running Python code. This one can also be pickled."""

    _rest: Callable[[], "LazyPermutation"]

    @classmethod
    def over(cls, order: "LazyPermutation") -> "_Iterator":
        end, current = 0, iter(list[int]())

        def chunks() -> Iterator[Iterator[int]]:
            nonlocal end, current
            for chunk in order._chunks():
                end, current = end + len(chunk), iter(chunk.tolist())
                yield current

        iterator = cast(_Iterator, cls.from_iterable(chunks()))
        iterator._rest = lambda: order._slice(slice(end - operator.length_hint(current), None))
        return iterator

    def __reduce__(self) -> tuple[Any, ...]:
        return iter, (self._rest(),)


class LazyPermutation(Sequence[int]):
    """A shuffled ``range(n)`` whose items are worked out when they are asked for.

    It acts like a ``range``: slices are lazy again, and `index` and ``in`` take constant time. An
    array of positions gives an array of items, and ``np.asarray`` gives all of them. It pickles
    small, serves as a ``DataLoader``'s sampler, and goes wherever indices do. The order is not that
    of `permutation`, and is the same on every pass: make a new one for each epoch.

    Parameters
    ----------
    n
        The length, up to 2**63 - 1.
    seed
        As for `permutation`. It is used once, here.

    Examples
    --------
    >>> order = ndsift.LazyPermutation(10**9, seed=42)
    >>> order[1], order.index(752113119)
    (752113119, 1)
    >>> rank, world, done = 3, 8, 1000
    >>> left = order[rank::world][done:]
    >>> left
    LazyPermutation(1000000000, seed=42)[8003:999999996:8]
    >>> order[[2, 0]]
    array([339674935, 366137239])
    """

    __module__ = "ndsift"  # so that pickles do not name a private module
    __slots__ = ("_state",)
    # (n, key, start, step, length). Pickles store it: see docs/format.md.
    _state: tuple[int, int, int, int, int]

    def __init__(self, n: SupportsIndex, *, seed: Seed = None) -> None:
        length = population_size(n, "n")
        self._state = length, key_for(seed), 0, 1, length

    def __getstate__(self) -> tuple[int, int, int, int, int]:
        return self._state

    def __setstate__(self, state: tuple[int, int, int, int, int]) -> None:
        self._state = state

    def __len__(self) -> int:
        return self._state[4]

    def _positions(self) -> range:
        _, _, start, step, length = self._state
        return range(start, start + step * length, step)

    def _slice(self, cut: slice) -> "LazyPermutation":
        kept = self._positions()[cut]
        part = object.__new__(type(self))
        # A start or step that picks nothing need not fit in 64 bits.
        start, step = kept.start if kept else 0, kept.step if len(kept) > 1 else 1
        part._state = self._state[0], self._state[1], start, step, len(kept)
        return part

    def _look_up(self, given: Any, name: str, inverse: bool) -> Any:
        on = cpu_for("LazyPermutation", given)
        is_one = _is_one_integer(given)
        indices = on.read(options.integer(given, name) if is_one else given, name, INDICES)
        found = on.empty(indices.shape, INT64)
        try:
            _core.lazy_lookup(self._state, indices, inverse, found)
        except _core.Fault as fault:
            bad = faults.quote(name, indices, fault.position)
            if inverse:
                raise ValueError(f"{bad} is not in the LazyPermutation") from None
            raise IndexError(f"{bad} is out of bounds for length {len(self)}") from None
        return found.item() if is_one else on.deliver(found, None, True)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return self._slice(index)
        if isinstance(index, tuple):
            raise TypeError("index must be an integer, a slice or an array, not a tuple")
        return self._look_up(index, "index", False)

    def index(self, value: Any) -> Any:  # type: ignore[override]
        """Return the position of an item, or of each in an array. An absent one is a ValueError."""
        return self._look_up(value, "value", True)

    def __contains__(self, value: Any) -> bool:
        try:
            return bool(int(value) == value) and self.index(int(value)) >= 0
        except (TypeError, ValueError, OverflowError):
            return False

    def count(self, value: Any) -> int:
        """Return 1 if the value is an item, and otherwise 0."""
        return int(value in self)

    def _items(self) -> Indices:
        items = _core.empty((len(self),), INT64)
        _core.lazy_lookup(self._state, None, False, items)
        return items

    def _deferred(self) -> Deferred:
        return Deferred(len(self), INT64, self.__getitem__)

    def _chunks(self) -> Iterator[Indices]:
        return (self[first : first + _CHUNK]._items() for first in range(0, len(self), _CHUNK))

    def __iter__(self) -> Iterator[int]:
        return _Iterator.over(self)

    def __reversed__(self) -> Iterator[int]:
        return iter(self._slice(slice(None, None, -1)))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("a LazyPermutation stores no items, so an array of it is a copy")
        items = self._items()
        if dtype is None:
            return items
        if np.dtype(dtype).kind in "iu" and items.max(initial=0) > np.iinfo(dtype).max:
            raise OverflowError(f"the item {items.max()} does not fit dtype {np.dtype(dtype)}")
        return items.astype(dtype, copy=False)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, LazyPermutation):
            return NotImplemented
        # Long ones that were made differently differ within the first chunk.
        return self._state == other._state or (
            len(self) == len(other) and all(map(np.array_equal, self._chunks(), other._chunks()))
        )

    def __hash__(self) -> int:
        return hash((len(self), *self[:4]))

    def __repr__(self) -> str:
        n, key, start, step, length = self._state
        whole = f"LazyPermutation({n}, seed={key})"
        if (step, length) == (1, n):
            return whole
        stop = start + step * (length - 1) + (1 if step > 0 else -1)
        return f"{whole}[{start}:{stop if stop >= 0 else ''}{f':{step}' if step != 1 else ''}]"
