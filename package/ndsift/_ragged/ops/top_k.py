"""The best k."""

from ..._backend.base import Composite


class TopK(Composite):
    pass
