"""The operator that gathers and reduces, and the two that its derivatives need."""

import math
from typing import Any

import numpy as np
import torch

from .. import _core
from .._checks import faults
from .._checks.groups import SUMS
from .._combine import group_indices as grouping
from .._combine import take_reduce as definition
from .._interop import tensors
from .._ops.select import take
from .._ragged.array import Ragged
from .._types import ABSENT, FLOAT64
from . import layout
from .groups import needs_gradient, reduced_dtype, summed_to
from .library import Outline, operator, ops


# With ``offsets`` the indices are flat. Without, their last axis is reduced.
@operator(
    "Tensor a, Tensor? weights, Tensor? empty, Tensor indices, Tensor? offsets, str op",
    linear="a weights empty",
)
def take_reduce(a: Any, weights: Any, empty: Any, indices: Any, offsets: Any, op: Any) -> Any:
    rows = indices if offsets is None else Ragged(indices, offsets)
    fill = ABSENT if empty is None else empty
    return definition.take_reduce(a, rows, op, weights=weights, empty=fill)


@take_reduce.fake
def _(a: Any, weights: Any, empty: Any, indices: Any, offsets: Any, op: str) -> Any:
    rows = indices.shape[:-1] if offsets is None else (offsets.shape[0] - 1,)
    return layout.result((*rows, *a.shape[1:]), reduced_dtype(op, a, weights), a, indices)


@take_reduce.batched(shared="weights empty indices offsets")
def _(size: int, a: Any, *others: Any) -> Any:
    return ops.take_reduce(a.movedim(0, -1), *others).movedim(-1, 0)


@operator("Tensor indices, Tensor offsets, SymInt size", results="Tensor[]")
def index_uses(indices: Any, offsets: Any, size: int) -> Any:
    """Transpose rows of indices. Return the offsets, and for each use its row and its position."""
    rows = Ragged(indices, offsets)
    picks = rows.flat_values
    if picks.size and picks.min() < 0:
        picks = np.where(picks < 0, picks.astype(np.int64) + size, picks)
    try:
        uses = grouping.group_indices(picks, size)
    except ValueError:
        raise faults.in_gradient() from None
    parts = uses.offsets, take(rows.row_ids, uses.flat_values), uses.flat_values
    return tuple(map(torch.from_numpy, parts))


@index_uses.fake
def _(indices: Any, offsets: Any, size: int) -> Any:
    return [offsets.new_empty(shape) for shape in ((size + 1,), indices.shape, indices.shape)]


index_uses.batch_by_entry()


@operator("Tensor a, Tensor vectors, Tensor indices, Tensor offsets", linear="a vectors")
def take_dots(a: Any, vectors: Any, indices: Any, offsets: Any) -> Any:
    """Return each ``a[index] @ vectors[row]`` as float64, for two real matrices of one dtype."""
    if (a.ndim, vectors.shape, vectors.dtype) != (2, (len(offsets) - 1, a.shape[-1]), a.dtype) or (
        a.dtype not in (torch.float32, torch.float64)
    ):
        raise ValueError(
            "take_dots needs a table of float32 or float64, and a like vector for each row"
        )
    rows, dots = Ragged(indices, offsets), _core.empty((indices.numel(),), FLOAT64)
    table, by_row = (tensors.unwrapped(each.contiguous(), "a") for each in (a, vectors))
    try:
        _core.take_dots(table, rows.flat_values, rows.offsets.astype(np.int64), by_row, dots)
    except _core.OutOfBounds:
        raise faults.in_gradient() from None
    return torch.from_numpy(dots)


@take_dots.fake
def _(a: Any, vectors: Any, indices: Any, offsets: Any) -> Any:
    return a.new_empty(indices.shape, dtype=torch.float64)


take_dots.batch_by_entry()


def _sums(a: Any, weights: Any, indices: Any, offsets: Any) -> Any:
    return ops.take_reduce(a, weights, None, indices, offsets, "sum")


def _transposed_sums(by_row: Any, weights: Any, rows: Any, size: Any) -> Any:
    """Give each of ``size`` slices the sum of the rows that picked it."""
    starts, users, positions = ops.index_uses(*rows, size)
    return _sums(by_row, None if weights is None else weights[positions], users, starts)


def _dots_backward(gradient: Any, a: Outline, vectors: Outline, *rows: Any) -> Any:
    of_a = of_vectors = None
    if gradient is not None and a.needs_gradient:
        of_a = _transposed_sums(vectors.tensor, gradient, rows, a.shape[0])
    if gradient is not None and vectors.needs_gradient:
        of_vectors = _sums(a.tensor, gradient, *rows)
    return of_a, of_vectors


def _dots_tangent(tangents: Any, a: Outline, vectors: Outline, *rows: Any) -> Any:
    pairs = (tangents[0], vectors.tensor), (a.tensor, tangents[1])
    return sum(ops.take_dots(x, y, *rows) for x, y in pairs if x is not None and y is not None)


take_dots.gradient(_dots_backward, _dots_tangent, lambda *args: "a vectors")


class _Rows:
    """What both modes need of a call, with flat indices and weights."""

    def __init__(self, a: Outline, weights: Outline | None, indices: Any, offsets: Any) -> None:
        self.shape, self.further = indices.shape, (..., *[None] * (len(a.shape) - 1))
        self.outer = indices.shape[:-1] if offsets is None else (offsets.shape[0] - 1,)
        self.count = math.prod(self.outer)
        if offsets is None:
            offsets = torch.arange(self.count + 1, device=indices.device) * indices.shape[-1]
        self.rows, self.lengths = (indices.flatten(), offsets), offsets.diff()
        self.weights = None if weights is None else self.flat(weights.tensor)

    def flat(self, weights: Any) -> Any:
        return weights.expand(self.shape).flatten()

    def total(self, numbers: Any) -> Any:
        """Add up one number for each index, by row."""
        places = layout.numbered(numbers.shape, numbers.device)
        return _sums(numbers.double(), None, places, self.rows[1])

    def divisor(self) -> Any:
        """Return what a mean divides by, or 1 for an empty row."""
        totals = self.lengths.double() if self.weights is None else self.total(self.weights)
        return torch.where(self.lengths == 0, 1, totals)

    def of_row(self, results: Any) -> Any:
        return results.repeat_interleave(self.lengths, 0, output_size=self.rows[0].shape[0])

    def dots(self, a: Any, by_row: Any) -> Any:
        """Complex numbers count as pairs, which gives the real part with one of them conjugated."""
        parts = [each.to(by_row.dtype).resolve_conj() for each in (a, by_row)]
        parts = [torch.view_as_real(each) if each.is_complex() else each for each in parts]
        return ops.take_dots(*map(layout.flat_entries, parts), *self.rows)


def _widened(tensor: Any) -> Any:
    """A long row's count can overflow the smallest floats."""
    return tensor.to(torch.promote_types(tensor.dtype, torch.float32))


def _require_derivative(op: str) -> None:
    if op not in SUMS:
        raise TypeError(
            f"take_reduce with op={op!r} does not take tensors that need a gradient; use "
            "take(a, indices, axis=0) and torch's amin or amax, or torch's embedding_bag"
        )


def require_gradient(a: Any, empty: Any, op: str) -> None:
    if needs_gradient(a, empty):
        _require_derivative(op)


def _kept(a: Any, weights: Any, empty: Any, indices: Any, offsets: Any, op: str) -> str:
    require_gradient(a, empty, op)  # a transform may have hidden that from the engine
    return "" if weights is None else "a weights"


def _backward(
    gradient: Any, a: Outline, weights: Any, empty: Any, indices: Any, offsets: Any, op: str
) -> Any:
    of_a = of_weights = of_empty = None
    if gradient is None:
        return of_a, of_weights, of_empty
    own = _Rows(a, weights, indices, offsets)
    share = _widened(gradient.reshape(own.count, *a.shape[1:]))
    if empty is not None and empty.needs_gradient:
        of_empty = torch.where(own.lengths[own.further] == 0, share, 0).sum()
        of_empty = of_empty if empty.dtype.is_complex else of_empty.real
    if op == "mean":
        share = (share / own.divisor()[own.further]).to(share.dtype)
    if a.needs_gradient:
        of_a = _transposed_sums(share, own.weights, own.rows, a.shape[0])
    if weights is not None and weights.needs_gradient:
        of_weights = own.dots(a.tensor, share)
        if op == "mean":
            of_weights = of_weights - own.of_row(
                own.total(of_weights * own.weights) / own.divisor()
            )
        of_weights = summed_to(of_weights.reshape(own.shape), weights.shape, 0, True)
    return of_a, of_weights, of_empty


def _tangent(
    tangents: Any, a: Outline, weights: Any, empty: Any, indices: Any, offsets: Any, op: str
) -> Any:
    _require_derivative(op)
    (of_a, of_weights, of_empty), own = tangents, _Rows(a, weights, indices, offsets)
    dtype = reduced_dtype(op, a, weights)
    total = _widened(torch.zeros(own.count, *a.shape[1:], dtype=dtype, device=a.device))
    if of_a is not None:
        total = total + _sums(_widened(of_a), own.weights, *own.rows)
    if of_weights is not None:
        total = total + _sums(_widened(a.tensor), own.flat(of_weights), *own.rows)
    if op == "mean" and of_weights is not None:
        means = _sums(_widened(a.tensor), own.weights, *own.rows) / own.divisor()[own.further]
        total = total - means * own.total(own.flat(of_weights))[own.further]
    total = total / own.divisor()[own.further] if op == "mean" else total
    if of_empty is not None:
        total = torch.where(own.lengths[own.further] == 0, of_empty, total)
    return total.to(dtype).reshape((*own.outer, *a.shape[1:]))


take_reduce.gradient(_backward, _tangent, _kept)
