"""What a public function asks of the engine that runs it.

An engine handles one kind of array. A definition has it read the operands, checks them, and ends in
one call of its method for that function. `signatures.pyi` lists those methods, and an engine offers
the functions that it has a method for.
"""

from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar

from .. import _core
from .._checks import shapes, targets
from .._checks.dtypes import PYTHON_SCALARS, promoted, type_of
from .._checks.seed import key_for
from .._interop.items import as_item, as_items, beside
from .._interop.roles import ALTERNATIVE, ARRAY, TESTABLE, Role
from .._types import DType, Shape

if TYPE_CHECKING:
    from .signatures import Functions
else:
    Functions = object


class Engine(Functions):
    arrays: str  # what it works on, in words
    advice: str = ""  # the way round a function that it lacks
    instead: ClassVar[dict[str, str]] = {}  # better advice, for some functions
    variants: tuple[str, ...] = ()  # the options that it takes, of those that not every engine does
    # Whether no operand brings rules, such as labels, beyond those that the engine follows.
    plain: bool = False
    # The `Column` of each operand that is one, by the operand's id. While they are held, an Arrow
    # stream is not exported a second time.
    columns: Mapping[int, Any] = MappingProxyType({})

    def offers(self, function: str) -> bool:
        """``function`` names a method, and perhaps a variant, as in "scatter with reduce='sum'"."""
        method, _, variant = function.partition(" with ")
        return hasattr(self, method) and variant in ("", *self.variants)

    def refusal(self, function: str) -> TypeError:
        advice = self.instead.get(function.split()[0], self.advice)
        return TypeError(f"{function} does not take {self.arrays}; {advice}")

    def read(self, value: Any, name: str, role: Role = ARRAY, /) -> Any:
        """Return the engine's form of an array, which has a shape, ndim, size and NumPy dtype.

        An extent is None if it is ragged, and NaN if it is not yet known.
        """
        raise NotImplementedError

    def read_first_hits(self, a: Any, limit: int) -> Any:
        """Read an array to test. What follows its first ``limit`` hits may be left out."""
        return self.read(a, "a", TESTABLE)

    def target(self, value: Any, name: str) -> Any:
        """Read an array that will be written."""
        return self.read(value, name)

    def assigned(self, values: Any, target: Any, name: str) -> Any:
        """Read values that will be written to a `target`."""
        return self.read(values, name)

    def addends(self, values: Any, target: Any, name: str) -> Any:
        """As `assigned`, for a sum. Floats must not be rounded to the target's dtype first."""
        return self.assigned(values, target, name)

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

    def per_axis(self, block: Any, /) -> tuple[Any, ...]:
        """Split a block of coordinates that a method has returned."""
        return _core.per_axis(block)


class Backend(Engine):
    """An engine with memory and kernels. Its methods allocate, call a kernel and deliver."""

    def empty(self, shape: Shape, dtype: DType, /, *models: Any) -> Any:
        """Allocate a result, whose axes may lie in memory as the models' do."""
        raise NotImplementedError

    def can_fill(self, target: Any, inputs: tuple[Any, ...], may_be: tuple[Any, ...]) -> bool:
        raise NotImplementedError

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
        raise NotImplementedError

    def where_rows(self, condition: Any, x: Any, y: Any, dtype: DType) -> Any:
        column = condition.shape + (1,) * (max(x.ndim, y.ndim) - 1)
        shape = x.shape
        if not shape or shape != y.shape:
            shape = shapes.broadcast([column, x, y], "condition, x and y")
        return self.where(condition.reshape(column), x, y, shape, dtype, None)


def in_one_lane(arr: Any, indices: Any, fill: Any, taken: Any) -> tuple[Any, int, Any, Any, Any]:
    """Return a ``take_along`` kernel's arguments for all axes, where the indices make one lane."""
    items = arr if arr.ndim else arr.reshape((1,))
    lane = (1,) * (items.ndim - 1) + (indices.size,)
    return items, _core.bits_of(None, items.ndim), indices.reshape(lane), fill, taken.reshape(lane)
