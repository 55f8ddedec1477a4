"""What a trial of the sweep is."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import ndsift

from ..case import Call, equal


@dataclass
class Trial:
    ours: Call
    numpy: list[Call]  # the first is the function of the same name, or the nearest
    scratch_limit: int = 0
    agrees: Callable[[Any, Any], bool] = equal


def namesake(name: str, *args: Any, scratch_limit: int = 0, **options: Any) -> Trial:
    ours, theirs = (partial(getattr(each, name), *args, **options) for each in (ndsift, np))
    return Trial(ours, [theirs], scratch_limit)
