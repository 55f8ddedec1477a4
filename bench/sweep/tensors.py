"""Running a trial on tensors. NumPy then also pays to view them, and to wrap its results."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .. import peers
from ..case import Call
from .trial import Trial


def _converted(value: Any, kind: type, convert: Callable[[Any], Any]) -> Any:
    if not isinstance(value, tuple | list):
        return convert(value) if isinstance(value, kind) else value
    parts = [_converted(each, kind, convert) for each in value]
    return value._make(parts) if hasattr(value, "_make") else type(value)(parts)


def on_tensors(trial: Trial) -> Trial | None:
    """Return None if the trial is not one call on arrays, or torch lacks one of their dtypes."""
    call, torch, tensors = trial.ours, peers.load("torch"), list[Any]()
    if not (isinstance(call, partial) and torch):
        return None

    def as_tensor(array: Any) -> Any:
        tensors.append(torch.from_numpy(array))
        return tensors[-1]

    try:
        with warnings.catch_warnings(action="ignore"):  # about read-only arrays
            args = _converted(call.args, np.ndarray, as_tensor)
            options = {k: _converted(v, np.ndarray, as_tensor) for k, v in call.keywords.items()}
    except TypeError:
        return None

    def through_numpy(spelling: Call) -> Any:
        for each in tensors:
            each.numpy()
        result = spelling()
        for part in result if type(result) is tuple else (result,):
            # torch takes no negative strides, and a copy would be charged to NumPy unfairly.
            if type(part) is np.ndarray and min(part.strides, default=0) >= 0:
                torch.from_numpy(part)
        return result

    def agrees(ours: Any, theirs: Any) -> bool:
        return trial.agrees(_converted(ours, torch.Tensor, torch.Tensor.numpy), theirs)

    spellings: list[Call] = [partial(through_numpy, each) for each in trial.numpy]
    ours = partial(call.func, *args, **options)
    return Trial(ours, spellings, trial.scratch_limit, agrees) if tensors else None
