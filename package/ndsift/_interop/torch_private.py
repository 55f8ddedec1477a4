"""Every name of torch's that ndsift uses and that torch does not promise to keep.

Importing this module imports torch.
"""

import functools
import threading
from typing import Any

import torch

from .libraries import is_tracked

_KNOWN_TO_WORK = "2.11 to 2.16"

try:
    from torch._functorch.utils import enable_single_level_autograd_function
    from torch.autograd import forward_ad
    from torch.autograd.forward_ad import _current_level, _set_fwd_grad_enabled  # noqa: F401
    from torch.utils import _pytree
    from torch.utils._python_dispatch import _get_current_dispatch_mode_stack

    SingleLevelFunction = torch.autograd.function._SingleLevelFunction
    allow_single_level = enable_single_level_autograd_function
    below_autograd = torch._C._AutoDispatchBelowAutograd
    KEYS_AFTER_AUTOGRAD = torch._C._after_autograd_keyset
    is_transforming = torch._C._are_functorch_transforms_active
    is_forward_mode_on = torch._C._is_fwd_grad_enabled
    set_forward_mode = _set_fwd_grad_enabled
    unpack_dual = torch._unpack_dual
    count_modes = torch._C._len_torch_dispatch_stack
    tree_flatten, tree_leaves = _pytree.tree_flatten, _pytree.tree_leaves
    _is_jit_tracing = torch._C._is_tracing
    _is_key_included = torch._C._dispatch_tls_is_dispatch_key_included
    _EXCHANGE_TABLE = torch.Tensor.__dlpack_c_exchange_api__
    _has_function_mode = torch._C._is_torch_function_mode_enabled
    increment_versions = torch._C._increment_version
    _PRE_DISPATCH = torch._C.DispatchKey.PreDispatch
except (ImportError, AttributeError) as error:
    raise ImportError(
        f"ndsift cannot use torch {torch.__version__}: {error}. "
        f"Install one of the versions that are known to work: {_KNOWN_TO_WORK}"
    ) from error

# Each says whether some tracer, transform, mode or forward gradient is on.
WATCHERS = (
    count_modes,
    _has_function_mode,
    is_transforming,
    _is_jit_tracing,
    functools.partial(_is_key_included, _PRE_DISPATCH),
    lambda: forward_ad._current_level >= 0,
)


class _Thread(threading.local):
    in_kernel = False  # whether it is inside one of ndsift's operators


thread = _Thread()


def is_stand_in(tensor: Any) -> bool:
    """Whether its class, such as that of fake tensors, runs operators in its own way."""
    return type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__


def is_watched() -> bool:
    """Whether any dispatch mode is on. Some only look on, as `FlopCounterMode` does."""
    return count_modes() > 0 and not thread.in_kernel


def is_observed(tensors: list[Any], gradients: bool = True) -> bool:
    """Whether torch must see a call on these tensors, which then has to go through an operator."""
    if thread.in_kernel:
        return False
    if _is_jit_tracing():
        raise TypeError("torch.jit.trace would record one input's result; use torch.export")
    # This comes first, since a batched tensor cannot be asked for its tangent.
    if is_transforming() or _is_key_included(_PRE_DISPATCH):
        return True
    for each in tensors:
        if is_stand_in(each) or each.is_meta or (gradients and is_tracked(each)):
            return True
    # The modes of torch's own infrastructure trace, fake or functionalize.
    return count_modes() > 0 and any(m.is_infra_mode() for m in _get_current_dispatch_mode_stack())
