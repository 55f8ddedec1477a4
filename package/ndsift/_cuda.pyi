from collections.abc import Sequence
from typing import Any, Literal, final, overload

from ._checks.groups import Grouping
from ._checks.options import Mode
from ._interop.roles import Role
from ._types import Array, DType, Reduce, Shape

ON_HOST: bool

@final
class View:
    owner: Any
    dtype: DType
    shape: Shape
    strides: Shape
    ndim: int
    size: int
    itemsize: int
    on_host: bool
    given: Any
    def is_contiguous(self) -> bool: ...
    def is_aligned(self) -> bool: ...
    def may_overlap(self, other: View, /) -> bool: ...
    def transposed(self, order: Sequence[int], /) -> View: ...
    def reshape(self, shape: Shape, /) -> View: ...
    def __getitem__(self, coords: Shape, /) -> Any: ...

class Call:
    device: int
    placed: str
    def read(self, value: Any, name: str, role: Role = ..., /) -> View: ...
    def view(self, array: Any, /) -> View | None: ...
    def empty(self, shape: Shape, dtype: DType, /, *order: Shape | None) -> View: ...
    def is_capturing(self) -> bool: ...

class CuPyCall(Call):
    def __init__(self, cupy: Any, device: int) -> None: ...

class TorchCall(Call):
    def __init__(self, torch: Any, place: Any) -> None: ...

def memory_order(shape: Shape, *models: View) -> Shape | None: ...

# cuda_copy.pxi
def copy(call: Call, source: View, target: View) -> None: ...
@overload
def cast(call: Call, source: View, dtype: DType, checked: Literal[False] = False) -> View: ...
@overload
def cast(call: Call, source: View, dtype: DType, checked: bool) -> View | None: ...
def upload(call: Call, array: Array) -> View: ...
def download(view: View, /) -> Array: ...

# cuda_coords.pxi
def unravel_index(
    call: Call, indices: View, shape: Shape, fortran_order: bool, out: View, trusted: bool = False
) -> None: ...
def ravel_multi_index(
    call: Call, coords: list[View], shape: Shape, modes: list[Mode], fortran_order: bool, out: View
) -> None: ...

# cuda_select.pxi
def take(
    call: Call, array: View, first_axis: int, axis_count: int, indices: View, mode: Mode, out: View
) -> None: ...
def take_along(
    call: Call,
    array: View,
    axes: int,
    indices: View,
    fill: View | None,
    out: View,
) -> None: ...
def invert_permutation(call: Call, order: View, out: View) -> None: ...

# cuda_combine.pxi
def largest_keys(call: Call, keys: list[View], ignore: int | None) -> tuple[list[int], bool]: ...
def group_reduce(
    call: Call,
    values: View,
    keys: list[View],
    checked: bool,
    weights: View | None,
    how: Grouping,
    results: list[View],
) -> int: ...
def bincount(
    call: Call, keys: View, checked: bool, weights: View | None, axis: int, out: View
) -> None: ...
def scatter(
    call: Call,
    indices: View,
    values: View,
    batch_dims: int,
    fill: View,
    reduce: Reduce | None,
    out: View,
) -> None: ...

# cuda_masks.pxi
@final
class Hits:
    def __init__(self, call: Call, array: View, limit: int, counted: bool = True) -> None: ...
    @property
    def count(self) -> int: ...

def hit_positions(call: Call, hits: Hits, out: View) -> None: ...
def hit_coords(call: Call, hits: Hits, array: View, interleaved: bool, out: View) -> None: ...
def boolean_mask(
    call: Call, array: View, first_axis: int, axis_count: int, hits: Hits, out: View
) -> None: ...
def put_masked(
    call: Call,
    array: View,
    first_axis: int,
    axis_count: int,
    hits: Hits,
    values: View,
    selection: Shape,
) -> None: ...
def where(call: Call, condition: View, x: View, y: View, out: View) -> None: ...

# cuda_find.pxi
def count_nonzero(call: Call, array: View, reduced: int, out: View) -> None: ...
def arg_extremum(
    call: Call,
    array: View,
    reduced: int,
    maximum: bool,
    skipnan: bool,
    empty: int | None,
    out: View,
) -> bool: ...
def are_negative(positions: View) -> View: ...
def top_k(
    call: Call, array: View, axes: int, largest: bool, values: View, indices: View
) -> None: ...

# cuda_shuffle.pxi
def shuffle(
    call: Call, array: View, first_axis: int, axis_count: int, key: int, out: View
) -> None: ...
def permuted(call: Call, array: View, axis: int, key: int, out: View) -> None: ...
