"""Fast index kernels whose results never depend on threads or CPU."""

import typing as _typing

from . import _load as _load
from . import tf as tf
from ._combine.bincount import *
from ._combine.group_indices import *
from ._combine.reduce import *
from ._combine.take_reduce import *
from ._ops.along import *
from ._ops.coords import *
from ._ops.extremum import *
from ._ops.find import *
from ._ops.invert import *
from ._ops.masks import *
from ._ops.put import *
from ._ops.put_masked import *
from ._ops.repeat import *
from ._ops.runtime import *
from ._ops.sample import *
from ._ops.select import *
from ._ops.shuffle import *
from ._ops.top_k import *
from ._ops.unique import *
from ._ops.where import *
from ._ragged.array import *

if not _typing.TYPE_CHECKING:  # a type checker follows the imports instead
    __all__ = [name for name in dir() if not name.startswith("_") or name == "__version__"]
