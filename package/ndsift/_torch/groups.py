"""The operator that combines by key, and the derivatives of its sums and means."""

import math
from typing import Any

import torch

from .._checks.groups import POSITIONS, SUMS, result_dtype, weight_type
from .._checks.options import exceeds
from .._combine import reduce
from .._interop import tensors
from .._types import ABSENT
from . import layout
from .library import Outline, operator, ops

_WITHOUT_ITEMS = ("count", *POSITIONS)


# ``values`` has at least the keys' dimensions, and ``names`` has the ops with spaces between.
@operator(
    "Tensor values, Tensor? weights, Tensor? empty, Tensor[] keys, str names, SymInt[]? groups, "
    "Scalar? ignore, bool skipnan, ScalarType? dtype",
    linear="values weights empty",
    results="Tensor[]",
)
def group_reduce(values: Any, weights: Any, empty: Any, keys: Any, names: str, *rest: Any) -> Any:
    groups, ignore, skipnan, dtype = rest
    return reduce.group_reduce(
        values,
        tuple(keys) if len(keys) > 1 else keys[0],
        tuple(names.split()),
        groups,
        weights=weights,
        skipnan=skipnan,
        dtype=dtype,
        empty=ABSENT if empty is None else empty,
        ignore=ignore,
    )


def _rank(keys: list[Any]) -> int:
    return int(max(each.ndim for each in keys))


def reduced_dtype(op: str, values: Any, weights: Any, dtype: Any = None) -> Any:
    """`result_dtype` in torch's terms. The operands are tensors or their outlines."""
    own, kind = tensors.numpy_dtype(values.dtype), None
    if weights is not None:
        kind = weight_type(tensors.numpy_dtype(weights.dtype), len(weights.shape), own)
    return tensors.torch_dtype(result_dtype(op, own, kind, dtype and tensors.numpy_dtype(dtype)))


@group_reduce.fake
def _(values: Any, weights: Any, empty: Any, keys: Any, names: str, *rest: Any) -> Any:
    groups, _, _, dtype = rest
    shape = *(groups or [layout.unknown_count() for _ in keys]), *values.shape[_rank(keys) :]
    dtypes = [reduced_dtype(op, values, weights, dtype) for op in names.split()]
    others = [] if weights is None else [weights]
    return [layout.result(shape, each, values, *keys, *others) for each in dtypes]


@group_reduce.batched(shared="weights empty keys")
def _(size: int, values: Any, *others: Any) -> Any:
    return [each.movedim(-1, 0) for each in ops.group_reduce(values.movedim(0, -1), *others)]


def _require_derivative(names: str) -> None:
    """Refuse the ops that would drop a gradient of the values or of ``empty``."""
    for op in names.split():
        if op not in SUMS and op not in _WITHOUT_ITEMS:
            raise TypeError(
                f"group_reduce with op={op!r} does not take tensors that need a gradient; detach "
                "them, use Tensor.scatter_reduce, or pick the values with the positions of "
                "'argmin' or 'argmax'"
            )


def needs_gradient(values: Any, empty: Any) -> bool:
    is_wanted = values.requires_grad or (empty is not None and empty.requires_grad)
    return bool(is_wanted and torch.is_grad_enabled())


def require_gradient(values: Any, empty: Any, names: str) -> None:
    if needs_gradient(values, empty):
        _require_derivative(names)


class _Terms:
    """What both modes need of a call. A term is a value, which may be broadcast, and its weight."""

    def __init__(
        self,
        values: Outline,
        weights: Outline | None,
        keys: Any,
        groups: Any,
        ignore: Any,
        skipnan: bool,
    ) -> None:
        self.keys, self.groups, self.ignore, self.values = keys, groups, ignore, values
        self.rank = _rank(keys)
        self.further = (..., *[None] * (len(values.shape) - self.rank))
        self.weights: Any = None if weights is None else weights.tensor
        if weights is not None and not weights.dtype.is_floating_point:
            self.weights = weights.tensor.double()  # torch cannot promote its wider unsigned types
        self.skipnan, self.is_complex = skipnan, values.dtype.is_complex
        if skipnan:
            self.present = ~values.tensor.isnan()
        else:
            ones = torch.ones((), dtype=torch.bool, device=values.device)
            self.present = ones.expand(values.shape[: self.rank])[self.further]
        self.cells = keys[0].long()
        for coordinate, extent in zip(keys[1:], groups[1:], strict=True):
            self.cells = self.cells * extent + coordinate.long()
        if ignore is not None:
            as_long = ignore - 2**64 if exceeds(ignore, 2**63 - 1) else ignore
            for coordinate in keys:
                self.cells = torch.where(coordinate.long() == as_long, -1, self.cells)

    def total(self, items: Any, weights: Any = None) -> Any:
        wide = torch.complex128 if items.is_complex() else torch.float64
        if self.skipnan and weights is not None:  # a weight goes with the value that is left out
            items, weights = items.to(wide) * self.counted(weights[self.further]), None
        options = self.groups, self.ignore, False, wide
        return ops.group_reduce(items, weights, None, self.keys, "sum", *options)[0]

    def is_empty(self) -> Any:
        return self.total(self.present) == 0

    def divisor(self) -> Any:
        """Return what a mean divides by, or 1 for an empty group."""
        if self.weights is None:
            return self.total(self.present).clamp(min=1)
        return torch.where(self.is_empty(), 1, self.total(self.present, self.weights))

    def of_group(self, results: Any) -> Any:
        """Give each term its group's result, or zero if it is left out."""
        rows = results.reshape(math.prod(self.groups), *results.shape[len(self.keys) :])
        places = self.cells.flatten()[self.further]
        found = ops.take_along_axis(rows, places, [0], rows.new_zeros(()))
        return self.unless_nan(found.reshape((*self.cells.shape, *rows.shape[1:])))

    def unless_nan(self, terms: Any) -> Any:
        return torch.where(self.present, terms, 0) if self.skipnan else terms

    def counted(self, terms: Any) -> Any:
        """Put zero for what is left out, since even a zero gradient would not cancel a NaN."""
        is_kept = None if self.ignore is None else (self.cells >= 0)[self.further]
        return self.unless_nan(terms if is_kept is None else torch.where(is_kept, terms, 0))

    def pull(self, op: str, dtype: Any) -> Any:
        """Return how each term's weight moves the sum, or the mean times its divisor."""
        items = self.counted(self.values.tensor)
        if op == "sum":
            return items.to(dtype)
        means = self.total(items, self.weights) / self.divisor()
        return (items - self.of_group(means)).to(dtype)


def _is_known(claim: Any) -> bool:
    """Torch's symbols take seconds to import, so a program that never traces is spared them."""
    if type(claim) is bool:
        return claim
    from torch.fx.experimental.symbolic_shapes import statically_known_true

    return bool(statically_known_true(claim))


def summed_to(terms: Any, shape: Any, further: int, keeps_further: bool) -> Any:
    """Add up the terms that were broadcast from one item, in the same order on every run."""
    own = tuple(shape) if keeps_further else (*shape, *[1] * further)
    terms = torch.broadcast_tensors(terms, terms.new_empty(()).expand(own))[0]
    if _is_known(terms.numel() == math.prod(own)):
        return terms.reshape(shape)
    leading = own[: len(own) - further] if keeps_further else own
    places = layout.numbered(leading, terms.device)
    places = places[(None,) * (terms.ndim - len(own))]
    options = "sum", [math.prod(leading)], None, False, None
    return ops.group_reduce(terms, None, None, [places], *options)[0].reshape(shape)


def _plus(total: Any, addend: Any) -> Any:
    return addend if total is None else total + addend


def _kept(values: Any, weights: Any, empty: Any, keys: Any, names: str, *rest: Any) -> str:
    require_gradient(values, empty, names)  # a transform may have hidden that from the engine
    return "values weights" if weights is not None else "values" if rest[2] else ""


def _tangent(
    tangents: Any, values: Outline, weights: Any, empty: Any, keys: Any, names: str, *rest: Any
) -> Any:
    of_values, of_weights, of_empty = tangents
    if of_values is not None or of_empty is not None:
        _require_derivative(names)
    zeros = ops.group_reduce(
        torch.zeros((), dtype=values.dtype, device=values.device).expand(values.shape),
        None if weights is None else weights.tensor.detach(),
        torch.zeros((), dtype=torch.bool, device=values.device),
        keys,
        names,
        *rest,
    )
    terms = _Terms(values, weights, keys, zeros[0].shape[: len(keys)], *rest[1:3])
    results: list[Any] = []
    for op, zero in zip(names.split(), zeros, strict=True):
        if op not in SUMS or not (zero.is_floating_point() or zero.is_complex()):
            results.append(None)
            continue
        total = torch.zeros_like(zero)
        if of_values is not None:
            total = total + terms.total(terms.unless_nan(of_values), terms.weights)
        if of_weights is not None:
            wide = torch.complex128 if terms.is_complex else torch.float64
            total = total + terms.total(terms.pull(op, wide), of_weights)
        total = total / terms.divisor() if op == "mean" else total
        total = total if of_empty is None else torch.where(terms.is_empty(), of_empty, total)
        results.append(total.to(zero.dtype))
    return tuple(results)


def _backward(
    gradients: Any, values: Outline, weights: Any, empty: Any, keys: Any, names: str, *rest: Any
) -> Any:
    pairs = zip(names.split(), gradients, strict=True)
    used = [(op, each) for op, each in pairs if op in SUMS and each is not None]
    if not used:
        return None, None, None
    terms = _Terms(values, weights, keys, used[0][1].shape[: len(keys)], *rest[1:3])
    shares: Any = None
    of_values = of_weights = of_empty = None
    for op, gradient in used:
        if empty is not None and empty.needs_gradient:
            of_empty = _plus(of_empty, torch.where(terms.is_empty(), gradient, 0).sum())
        # A count can overflow the smallest floats, and each gradient is to be rounded once.
        dtype = torch.promote_types(gradient.dtype, torch.float32)
        share = (gradient / terms.divisor() if op == "mean" else gradient).to(dtype)
        shares = _plus(shares, share)
        if weights is not None and weights.needs_gradient:
            of_weights = _plus(
                of_weights, (terms.of_group(share) * terms.pull(op, dtype).conj()).real
            )
    further = len(terms.further) - 1
    if values.needs_gradient:
        of_values = terms.of_group(shares if values.dtype.is_complex else shares.real)
        if weights is not None:
            of_values = of_values * terms.counted(terms.weights[terms.further])
        of_values = summed_to(of_values, values.shape, further, True)
    if of_weights is not None:
        of_weights = summed_to(of_weights, weights.shape, further, False)
    if of_empty is not None and not empty.dtype.is_complex:
        of_empty = of_empty.real
    return of_values, of_weights, of_empty


def _constant(
    values: Any, weights: Any, empty: Any, keys: Any, names: str, *rest: Any
) -> list[int]:
    return [at for at, op in enumerate(names.split()) if op not in SUMS]


group_reduce.gradient(_backward, _tangent, _kept, _constant)
