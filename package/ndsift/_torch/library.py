"""Registering an operator: its kernel, fake kernel, gradient and batching rule."""

import functools
import sys
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import torch

from .._interop import torch_private as private
from .layout import device_of

_LIBRARY = torch.library.Library("ndsift", "DEF")
_Rule = TypeVar("_Rule", bound=Callable[..., Any])

ops = torch.ops.ndsift
# A CUDA graph may hold these. The others may wait for the GPU, or read a seed on the host.
_CAPTURABLE = "where", "count_nonzero", "top_k_indices"


class Outline(NamedTuple):
    """All that a gradient needs of a tensor whose items were only moved."""

    shape: Any
    dtype: Any
    device: Any
    needs_gradient: bool
    tensor: Any = None  # the tensor itself, if the rule asked to keep it


def _run(kernel: Callable[..., Any], *args: Any) -> Any:
    """A kernel calls the public function, which must now compute and not call the operator."""
    before, private.thread.in_kernel = private.thread.in_kernel, True
    try:
        found = kernel(*args)  # contiguous, as the fake kernels promise
        return [each.contiguous() for each in found] if type(found) is tuple else found.contiguous()
    finally:
        private.thread.in_kernel = before


@functools.cache
def _untraced_run() -> Any:
    return torch.compiler.disable(_run)


def _has_derivative(tensor: Any) -> bool:
    if tensor is None:
        return False
    if tensor.requires_grad and torch.is_grad_enabled():
        return True
    # A graph enters the forward mode without telling `forward_ad`. A tracer would record the test.
    return private.count_modes() > 0 or private.unpack_dual(tensor, 0)[1] is not None


def _no_entries(overload: Any, structure: Any, pairs: list[tuple[Any, Any]]) -> Any:
    """Return an empty batch, shaped by the fake kernel. ``pairs`` are arguments and their axes."""

    def entry(x: Any, dim: int | None) -> Any:
        shape = [n for axis, n in enumerate(x.shape) if axis != dim]
        return torch.empty(shape, dtype=x.dtype, device="meta")

    def batch(like: Any) -> Any:
        # Nothing of each argument goes in, so that a backward pass reaches it.
        parts = [x.flatten()[:0].to(device, like.dtype) for x in given if x.requires_grad]
        nothing = torch.empty(0, dtype=like.dtype, device=device)
        return torch.cat([nothing, *parts]).reshape(0, *like.shape)

    given = [x for x, _ in pairs if isinstance(x, torch.Tensor)]
    device = device_of(*given)
    metas = [entry(x, dim) if isinstance(x, torch.Tensor) else x for x, dim in pairs]
    found = overload(*structure.unflatten(metas))
    return list(map(batch, found)) if isinstance(found, list) else batch(found)


def _each_entry(overload: Any, size: int, dims: Any, args: Any) -> Any:
    """Batch a call by making it once for each entry."""
    leaves, structure = private.tree_flatten(args)
    places = [
        place
        for arg, dim in zip(args, dims, strict=True)
        for place in (dim if isinstance(dim, list) else [dim] * len(private.tree_leaves(arg)))
    ]
    pairs = list(zip(leaves, places, strict=True))
    if not size:
        return _no_entries(overload, structure, pairs)
    entries = ([x if dim is None else x.select(dim, i) for x, dim in pairs] for i in range(size))
    found = [overload(*structure.unflatten(entry)) for entry in entries]
    if isinstance(found[0], list):
        return [_stacked(each) for each in zip(*found, strict=True)]
    return _stacked(found)


def _stacked(results: Any) -> Any:
    if any(each.shape != results[0].shape for each in results):
        raise ValueError(
            "under vmap, the entries give results of different shapes; pass the size of the "
            "result, such as ngroups, or call the function for each entry"
        )
    return torch.stack(results)


def _batch_first(arg: Any, dim: Any) -> Any:
    if isinstance(arg, torch.Tensor):
        return arg.unsqueeze(0) if dim is None else arg.movedim(dim, 0)
    return list(map(_batch_first, arg, dim)) if isinstance(dim, list) else arg


class Operator:
    """``linear`` names the arguments whose items it moves or adds, and which so get gradients."""

    def __init__(
        self, kernel: Callable[..., Any], signature: str, linear: str, results: str
    ) -> None:
        self._name = name = kernel.__name__
        tags = [torch.Tag.pt2_compliant_tag] + [torch.Tag.cudagraph_unsafe] * (
            name not in _CAPTURABLE
        )
        _LIBRARY.define(f"{name}({signature}) -> {results}", tags=tags)
        self._overload = getattr(ops, name).default
        self._names = [each.split()[-1] for each in signature.split(",")]
        self._linear = [self._names.index(each) for each in linear.split()]

        def run(*args: Any) -> Any:
            # Importing Dynamo takes seconds, so a program that never compiles is spared it.
            return (_untraced_run() if "torch._dynamo" in sys.modules else _run)(kernel, *args)

        _LIBRARY.impl(name, run, "CompositeExplicitAutograd")
        if not linear:
            _LIBRARY.impl(name, torch.library.fallthrough_kernel, "Autograd")

    def fake(self, rule: _Rule) -> _Rule:
        torch.library.register_fake(self._overload, rule, lib=_LIBRARY)
        return rule

    def batched(self, shared: str = "") -> Callable[[_Rule], _Rule]:
        """Register a rule that takes the batch's size and the arguments, and gives the batch first.

        Each tensor comes with the batch as its first axis, of length 1 if all entries share it.
        The arguments named in ``shared`` come as they are. If entries differ in one of those, the
        operator is called for each entry instead.
        """
        fixed = [self._names.index(each) for each in shared.split()]

        def register(rule: _Rule) -> _Rule:
            def batch(info: Any, dims: Any, *args: Any) -> tuple[Any, int]:
                if any(dim is not None for i in fixed for dim in private.tree_leaves(dims[i])):
                    return _each_entry(self._overload, info.batch_size, dims, args), 0
                moved = [x if i in fixed else _batch_first(x, dims[i]) for i, x in enumerate(args)]
                return rule(info.batch_size, *moved), 0

            torch.library.register_vmap(self._overload, batch, lib=_LIBRARY)
            return rule

        return register

    def batch_by_entry(self) -> None:
        self.batched(" ".join(self._names))(self._overload)

    def gradient(
        self,
        rule: _Rule,
        tangent: Callable[..., Any] | None = None,
        kept: Callable[..., str] = lambda *args: "",
        constant: Callable[..., list[int]] | None = None,
    ) -> _Rule:
        """Register a rule that takes the result's gradient and the arguments, with an `Outline` for
        each linear one, and gives their gradients.

        The forward mode needs no rule of its own, unless those arguments are multiplied together.
        Then ``tangent`` takes their tangents and the arguments, and ``kept`` takes the arguments
        and names those whose outlines must hold their tensors. An operator with a list of results
        has ``constant``, which takes the arguments and gives the places of those with no gradient.

        `torch.library.register_autograd` would give neither that mode nor `torch.func.grad`. Like
        torch's own operators, this records one level of a transform and passes the call on.
        """
        overload, linear = self._overload, self._linear

        def forward(ctx: Any, call: Callable[[], Any], whole: str, *args: Any) -> Any:
            ctx.args, ctx.saved_at, saved = list(args), [], []
            for i, arg in enumerate(args):
                parts = [
                    each for each in private.tree_leaves(arg) if isinstance(each, torch.Tensor)
                ]
                if parts and i in linear:
                    ctx.args[i] = Outline(arg.shape, arg.dtype, arg.device, arg.requires_grad)
                    parts = parts if self._names[i] in whole.split() else []
                elif parts:
                    ctx.args[i] = [] if isinstance(arg, list) else None
                ctx.saved_at += [i] * len(parts)
                saved += parts
            ctx.save_for_backward(*saved)
            ctx.save_for_forward(*saved)
            ctx.set_materialize_grads(tangent is None)
            if constant is None:
                return call()
            results = tuple(call())
            ctx.mark_non_differentiable(*[results[at] for at in constant(*args)])
            return results

        def arguments(ctx: Any) -> list[Any]:
            args = list(ctx.args)
            for i, tensor in zip(ctx.saved_at, ctx.saved_tensors, strict=True):
                if i in linear:
                    args[i] = args[i]._replace(tensor=tensor)
                else:
                    args[i] = tensor if args[i] is None else [*args[i], tensor]
            return args

        def backward(ctx: Any, *gradients: Any) -> tuple[Any, ...]:
            found = rule(gradients if constant else gradients[0], *arguments(ctx))
            by_place = dict(zip(linear, found if len(linear) > 1 else [found], strict=True))
            return None, None, *map(by_place.get, range(len(ctx.args)))

        def jvp(ctx: Any, _: None, __: None, *tangents: Any) -> Any:
            args = arguments(ctx)
            with private.set_forward_mode(True):  # for an outer transform
                for i in linear:
                    if (like := args[i]) is None:
                        continue
                    if tangent is None:
                        args[i] = tangents[i]
                        if args[i] is None:
                            args[i] = torch.zeros(like.shape, dtype=like.dtype, device=like.device)
                    elif like.tensor is not None:  # a tangent must have none of its own
                        args[i] = like._replace(tensor=private.unpack_dual(like.tensor, 0)[0])
                return tangent([tangents[i] for i in linear], *args) if tangent else overload(*args)

        steps: list[Any] = [forward, backward, jvp]
        methods = {each.__name__: staticmethod(each) for each in steps}
        title = "Ndsift" + self._name.title().replace("_", "")
        function: Any = type(title, (private.SingleLevelFunction,), methods)

        def record(keys: Any, *args: Any) -> Any:
            def pass_on() -> Any:
                with private.below_autograd():
                    return overload.redispatch(keys & private.KEYS_AFTER_AUTOGRAD, *args)

            if not private.is_transforming():
                needed = any(_has_derivative(args[i]) for i in linear)
                return function.apply(pass_on, kept(*args), *args) if needed else pass_on()
            modes = torch.is_grad_enabled(), private.is_forward_mode_on()

            def pass_outwards() -> Any:
                # `apply` turns both modes off, but outer transforms have yet to record the call.
                with torch.set_grad_enabled(modes[0]), private.set_forward_mode(modes[1]):
                    return pass_on()

            with private.allow_single_level():
                return function.apply(pass_outwards, kept(*args), *args)

        _LIBRARY.impl(overload, record, "Autograd", with_keyset=True)
        return rule


def operator(
    signature: str, linear: str = "", results: str = "Tensor"
) -> Callable[[Callable[..., Any]], Operator]:
    """Define an operator that is named after its kernel, and gives a new tensor or several."""
    return lambda kernel: Operator(kernel, signature, linear, results)
