"""The protocol between a public function and the engine that runs it.

An engine handles one kind of array. A definition has it read the operands, checks them, and then
branches once, on `has_kernels`:

- A `Backend` has memory and kernels. The definition allocates, calls a kernel and delivers.
- A `Composite` has a method for the whole function, which it builds out of calls on its parts.

`signatures.pyi` lists the kernels and those methods.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Protocol

from .._checks import targets
from .._checks.dtypes import PYTHON_SCALARS, promoted, type_of
from .._checks.seed import key_for
from .._core import reduced_shape
from .._interop.items import as_item, as_items, beside
from .._interop.roles import ALTERNATIVE, ARRAY, TESTABLE, Role
from .._types import INT64, DType, Shape

if TYPE_CHECKING:
    from .signatures import Functions, Kernels, Movers
else:
    Functions = object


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
    def kernels(self) -> "Kernels": ...
    def movers(self, items: Any) -> "Movers":
        """Return the kernels that can copy the items of an array."""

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
            if target.dtype == dtype and self.can_fill(target, inputs, may_be):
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


class Composite(Reader, Functions):
    """Made for one call, from the operands that chose it and ``out``."""

    has_kernels: ClassVar[Literal[False]] = False
    variants: tuple[str, ...] = ()  # the options that it takes, of those that not every engine does

    def offers(self, function: str) -> bool:
        """``function`` names a method, and perhaps a variant, as in "scatter with reduce='sum'"."""
        method, _, variant = function.partition(" with ")
        return hasattr(self, method) and variant in ("", *self.variants)


Engine = Backend | Composite
