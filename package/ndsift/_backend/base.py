"""The protocol between a public function and the engine that runs it.

An engine handles one kind of array. A definition has it read the operands, checks them, and then
branches once, on `has_kernels`:

- A `Backend` has memory and kernels. The definition allocates, calls a kernel and delivers.
- A `Composite` has a method for the whole function, which it builds out of calls on its parts.
"""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

import numpy as np

from .._checks import targets
from .._checks.dtypes import PYTHON_SCALARS, promoted, type_of
from .._checks.options import Mode
from .._checks.seed import key_for
from .._core import reduced_shape
from .._interop.deferred import Deferred
from .._interop.items import as_item, as_items, beside
from .._interop.roles import ALTERNATIVE, ARRAY, TESTABLE, Role
from .._types import INT64, DType, Shape


class Hits(Protocol):
    count: int

    def flat(self, dtype: DType, /) -> Any: ...
    def coords(self, shape: Shape, interleaved: bool, dtype: DType, /) -> Any: ...


class Kernels(Protocol):
    """As ndsift.h documents them. They fill ``out``, and raise `_core.Fault` for a bad index."""

    def find_hits(self, a: Any, limit: int, /) -> Hits: ...
    def count_nonzero(self, a: Any, reduced: int, out: Any, /) -> None: ...
    def unravel_index(
        self, flat: Any, shape: Shape, fortran: bool, out: Any, trusted: bool = False, /
    ) -> None: ...
    def ravel_multi_index(
        self, coords: list[Any], shape: Shape, modes: list[Mode], fortran: bool, out: Any, /
    ) -> None: ...


class Movers(Protocol):
    """The kernels that move items."""

    def boolean_mask(self, a: Any, first: int, count: int, hits: Any, out: Any, /) -> None: ...
    def take(self, a: Any, first: int, count: int, picks: Any, mode: Mode, out: Any, /) -> None: ...
    def take_along(self, a: Any, axes: int, picks: Any, fill: Any, out: Any, /) -> None: ...
    def scatter(self, places: Any, a: Any, batch_dims: int, fill: Any, out: Any, /) -> None: ...
    def shuffle(self, a: Any, first: int, count: int, key: int, out: Any, /) -> None: ...
    def permuted(self, a: Any, axis: int, key: int, out: Any, /) -> None: ...


class Reader(Protocol):
    """What every engine can do before a definition branches."""

    arrays: str  # what it works on, in words
    advice: str = ""  # the way round a function that it lacks
    instead: ClassVar[dict[str, str]] = {}  # better advice, for some functions
    # Whether no operand brings rules, such as labels, beyond those that the engine follows.
    plain: bool = False
    # The operands' columns. While they are held, an Arrow stream is not exported a second time.
    columns: Sequence[Any] = ()

    def offers(self, function: str) -> bool:
        return True

    def read(self, value: Any, name: str, role: Role = ARRAY, /) -> Any:
        """Return the engine's form of an array, which has a shape, ndim, size and NumPy dtype.

        An extent is None if it is ragged, and NaN if it is not yet known.
        """

    def read_first_hits(self, a: Any, limit: int) -> Any:
        """Read an array to test. What follows its first ``limit`` hits may be left out."""
        return self.read(a, "a", TESTABLE)

    def target(self, value: Any, name: str) -> Any:
        """Read an array that will be written."""
        return self.read(value, name)

    def assigned(self, values: Any, target: Any, name: str) -> Any:
        """Read values that will be written to a `target`."""
        return self.read(values, name)

    def item(self, value: Any, dtype: DType, name: str) -> Any:
        return as_item(value, dtype, name)

    def alternatives(self, x: Any, y: Any) -> tuple[Any, Any, DType]:
        """Read what `where` chooses from, and give the result's dtype."""
        first, second = self.read_both(x, y)
        dtype = promoted(type_of(first), type_of(second))
        return self.cast(first, dtype, "x"), self.cast(second, dtype, "y"), dtype

    def read_both(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Read `where`'s operands. A single value is read as the other's library would take it."""
        first = x if type(x) in PYTHON_SCALARS else self.read(x, "x", ALTERNATIVE)
        second = y if type(y) in PYTHON_SCALARS else self.read(y, "y", ALTERNATIVE)
        if not (self.plain or type(x) in PYTHON_SCALARS or type(y) in PYTHON_SCALARS):
            if (value := beside(x, y, second.dtype, "x")) is not x:
                first = self.read(value, "x", ALTERNATIVE)
            elif (value := beside(y, x, first.dtype, "y")) is not y:
                second = self.read(value, "y", ALTERNATIVE)
        return first, second

    def cast(self, operand: Any, dtype: DType, name: str) -> Any:
        """Turn a Python scalar into an operand. An operand may be left for `where` to cast."""
        is_scalar = type(operand) in PYTHON_SCALARS
        return self.read(as_items(operand, dtype, name), name) if is_scalar else operand

    def key(self, seed: Any) -> int:
        return key_for(seed)


class Backend(Reader, Protocol):
    has_kernels: ClassVar[Literal[True]] = True

    @property
    def kernels(self) -> Kernels: ...
    def movers(self, dtype: DType) -> Movers: ...
    def pickers(self, source: Any) -> Movers:
        """Return the movers for an array that may be a `Deferred`."""
        return self.movers(np.dtype(object) if type(source) is Deferred else source.dtype)

    def where(self, condition: Any, x: Any, y: Any, out: Any) -> None: ...
    def inverse_of(self, permutations: Any, axis: int) -> Any: ...
    def arg_extremum(self, a: Any, reduced: int, maximum: bool, skipnan: bool, out: Any) -> Any:
        """Return flags for the slices with nothing to choose from, or None if there are none."""

    def empty(self, shape: Shape, dtype: DType, /, *models: Any) -> Any:
        """Allocate a result, whose axes may lie in memory as the models' do."""

    def empty_reduced(self, a: Any, reduced: int, keepdims: bool, /) -> Any:
        return self.empty(reduced_shape(a.shape, reduced, keepdims), INT64)

    def can_fill(self, target: Any, inputs: tuple[Any, ...], may_be: tuple[Any, ...]) -> bool: ...
    def prepare(
        self, out: Any, shape: Shape, dtype: DType, *inputs: Any, may_be: tuple[Any, ...] = ()
    ) -> Any:
        """Return the array for a kernel to fill: ``out``, or a temporary that `deliver` copies.

        ``out`` can be filled directly if it overlaps no input, other than by being one of `may_be`.
        """
        if out is not None:
            target = self.target(out, "out")
            targets.require_like_result(target, shape, dtype)
            if self.can_fill(target, inputs, may_be):
                return target
        return self.empty(shape, dtype)

    def deliver(self, filled: Any, out: Any = None, scalar: bool = False, /) -> Any:
        """Return what the caller gets. With ``scalar``, NumPy would unwrap a 0-d result."""


class Search(NamedTuple):
    """The options of the `argmin` family."""

    keepdims: bool
    maximum: bool
    skipnan: bool
    empty: int | None


class Functions(Protocol):
    """The methods that a composite may have.

    Each gets checked options, and operands whose shapes fit as far as they are known. An ``axis``
    or ``axes`` of None is the caller's own None.
    """

    def unravel_index(self, indices: Any, shape: Shape, fortran: bool, dtype: DType) -> Any: ...
    def ravel_multi_index(
        self, coords: list[Any], dims: Shape, modes: list[Mode], fortran: bool, dtype: DType
    ) -> Any: ...
    def flatnonzero(self, a: Any, limit: int, dtype: DType) -> Any: ...
    def coords(self, a: Any, limit: int, dtype: DType, interleaved: bool) -> Any: ...
    def count_nonzero(self, a: Any, axes: Shape | None, keepdims: bool) -> Any: ...
    def arg_extremum(self, a: Any, axes: Shape | None, search: Search) -> Any: ...
    def arg_extremum_coords(self, a: Any, axes: Shape | None, search: Search) -> Any: ...
    def top_k(self, a: Any, k: int, axes: Shape | None, largest: bool) -> Any: ...
    def boolean_mask(self, a: Any, mask: Any, axis: int) -> Any: ...
    def take(self, a: Any, indices: Any, axis: int | None, mode: Mode) -> Any: ...
    def take_along_axis(self, arr: Any, indices: Any, axes: Shape | None, fill: Any) -> Any: ...
    def put_along_axis(self, arr: Any, indices: Any, values: Any, axes: Shape | None) -> None: ...
    def scatter(self, indices: Any, values: Any, shape: Shape, batch: int, fill: Any) -> Any: ...
    def where(self, condition: Any, x: Any, y: Any, dtype: DType) -> Any: ...
    def where_rows(self, condition: Any, x: Any, y: Any, dtype: DType) -> Any: ...
    def permutation(self, x: Any, axis: int, key: int) -> Any: ...
    def shuffle(self, x: Any, axis: int, key: int) -> Any: ...
    def permuted(self, x: Any, axis: int | None, key: int) -> Any: ...
    def invert_permutation(self, p: Any, axis: int) -> Any: ...
    def choice(self, a: Any, axis: int, shape: Shape, replace: bool, p: Any, key: int) -> Any: ...
    def choice_along_axis(
        self, a: Any, k: int, axis: int, replace: bool, p: Any, key: int
    ) -> Any: ...


class Composite(Reader, Functions, Protocol):
    """Made for one call, from the operands that chose it and ``out``."""

    has_kernels: ClassVar[Literal[False]] = False

    def offers(self, function: str) -> bool:
        return getattr(type(self), function, None) is not getattr(Functions, function, None)


Engine = Backend | Composite
