"""Running a trial on tensors. NumPy keeps its arrays, so it pays for no conversion."""

import warnings
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .. import peers
from .trial import Trial


def _as_tensors(value: Any) -> Any:
    if type(value) in (tuple, list):
        return type(value)(map(_as_tensors, value))
    return peers.load("torch").from_numpy(value) if type(value) is np.ndarray else value


def _as_arrays(result: Any) -> Any:
    if isinstance(result, tuple | list):
        parts = list(map(_as_arrays, result))
        return result._make(parts) if hasattr(result, "_make") else type(result)(parts)
    return result.numpy() if isinstance(result, peers.load("torch").Tensor) else result


def on_tensors(trial: Trial) -> Trial | None:
    """Return None if the trial is not one call, or torch lacks one of its dtypes."""
    call = trial.ours
    if not (isinstance(call, partial) and peers.load("torch")):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):  # about read-only arrays
            args = _as_tensors(call.args)
            options = {name: _as_tensors(value) for name, value in call.keywords.items()}
    except TypeError:
        return None
    return replace(
        trial,
        ours=partial(call.func, *args, **options),
        agrees=lambda ours, theirs: trial.agrees(_as_arrays(ours), theirs),
    )
