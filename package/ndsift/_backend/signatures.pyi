# The methods that an engine may have. A definition ends in a call of one of them.

from typing import Any, Protocol

from .._checks.groups import Distinct, Grouping, Keys
from .._checks.options import Mode
from .._core import Bits
from .._types import DType, Reduce, Search, Seed, Shape

class Functions(Protocol):
    """Each gets checked options, and operands that the engine has read, whose shapes fit as far as
    they are known. It returns what the caller gets.

    Axes are ascending, and an ``axis`` or ``axes`` of None is the caller's own None. ``out`` is the
    caller's, unread. ``result`` is the result's shape. A ``seed`` becomes a key only after the
    engine's own checks, since that advances a generator.
    """

    # Coordinates. Those of `unravel_index` and `arg_extremum_coords` come as one block.
    def unravel_index(
        self, indices: Any, shape: Shape, fortran: bool, dtype: DType, out: Any
    ) -> Any: ...
    def ravel_multi_index(
        self,
        coords: list[Any],
        dims: Shape,
        modes: list[Mode],
        fortran: bool,
        result: Shape,
        dtype: DType,
        out: Any,
    ) -> Any: ...

    # Searches
    def nonzero(self, a: Any, limit: int, dtype: DType) -> tuple[Any, ...]: ...
    def flatnonzero(self, a: Any, limit: int, dtype: DType) -> Any: ...
    def argwhere(self, a: Any, limit: int, dtype: DType) -> Any: ...
    def count_nonzero(self, a: Any, axes: Shape | None, keepdims: bool) -> Any: ...
    def arg_extremum(self, a: Any, axes: Shape | None, search: Search, out: Any) -> Any: ...
    def arg_extremum_coords(self, a: Any, axes: Shape | None, search: Search) -> Any: ...
    def top_k(
        self, a: Any, k: int, axes: Shape | None, largest: bool, given: Any
    ) -> tuple[Any, Any]:
        """``a`` was read from ``given`` for its order, so it may only stand for the items."""

    def compare(self, a: Any, comparison: int, b: Any) -> Bits:
        """The operands are the caller's, since their own library may be the one to compare them."""

    # Picking items
    def boolean_mask(self, a: Any, mask: Any, axis: int, out: Any) -> Any: ...
    def take(self, a: Any, indices: Any, axis: int | None, mode: Mode, out: Any) -> Any: ...
    def take_along_axis(
        self, arr: Any, indices: Any, axes: Shape | None, fill: Any, result: Shape
    ) -> Any: ...
    def repeat(self, a: Any, repeats: Any, first: int, count: int) -> Any:
        """Repeat the slices of ``count`` axes from ``first``, which become one axis."""

    def where(
        self, condition: Any, x: Any, y: Any, result: Shape, dtype: DType, out: Any
    ) -> Any: ...
    def where_rows(self, condition: Any, x: Any, y: Any, dtype: DType) -> Any: ...

    # Writing items
    def put_masked(self, a: Any, mask: Any, values: Any, axis: int) -> None: ...
    def put_along_axis(
        self,
        arr: Any,
        indices: Any,
        values: Any,
        axes: Shape | None,
        reduce: Reduce | None,
        written: Shape,
    ) -> None:
        """The indices and the values broadcast to ``written``."""

    def scatter(
        self,
        indices: Any,
        values: Any,
        shape: Shape,
        batch: int,
        fill: Any,
        reduce: Reduce | None,
        out: Any,
    ) -> Any: ...

    # Shuffles and samples. An ``a`` of None stands for ``range(n)``.
    def permutation(self, x: Any, axis: int, seed: Seed, out: Any) -> Any: ...
    def permutation_of_range(self, n: int, dtype: DType, seed: Seed, out: Any) -> Any: ...
    def shuffle(self, x: Any, axis: int, seed: Seed) -> None: ...
    def permuted(self, x: Any, axis: int | None, seed: Seed, out: Any) -> Any: ...
    def invert_permutation(self, p: Any, axis: int) -> Any: ...
    def choice(
        self, a: Any, n: int, axis: int, size: Shape | None, replace: bool, p: Any, seed: Seed
    ) -> Any: ...
    def choice_along_axis(
        self, a: Any, shape: Shape, k: int, axis: int, replace: bool, p: Any, seed: Seed
    ) -> Any:
        """``shape`` is that of ``a``, or of the array that an integer stands for."""

    # By key. Operands are not yet broadcast, and weights may be None.
    def bincount(self, x: Any, weights: Any, minlength: int, axis: int) -> Any: ...
    def group_reduce(self, values: Any, keys: Keys, weights: Any, how: Grouping) -> list[Any]: ...
    def unique(self, a: Any, axis: int | None, how: Distinct) -> tuple[Any, ...]:
        """Return the values, index, inverse and counts. One that is not wanted may be None."""

    def group_indices(
        self, keys: Keys, shape: Shape, groups: Shape | None, ignore: int | None, dtype: DType
    ) -> tuple[Any, Any]:
        """Return the offsets and the positions, as NumPy arrays."""

    def take_reduce(
        self, a: Any, indices: Any, offsets: Any, weights: Any, op: str, dtype: DType, fill: Any
    ) -> Any:
        """``offsets`` is a checked NumPy array that cuts flat indices, or None for dense ones."""
