"""The backend for NumPy arrays, and for whatever can be read as one."""

from .coords import Coords
from .extremum import Extremum
from .find import Find
from .groups import Groups
from .masks import Masks
from .put import Put
from .put_masked import PutMasked
from .sample import Sample
from .select import Select
from .shuffle import Shuffle
from .take_reduce import TakeReduce
from .top_k import TopK
from .unique import Unique
from .where import Where


class Cpu(
    Coords,
    Extremum,
    Find,
    Groups,
    Masks,
    Put,
    PutMasked,
    Sample,
    Select,
    Shuffle,
    TakeReduce,
    TopK,
    Unique,
    Where,
):
    pass


CPU = Cpu(plain=True)
