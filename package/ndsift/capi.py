"""Where Cython finds the functions of ``cimport ndsift.capi``. See docs/embedding.md."""

from ._core import __pyx_capi__

__all__ = ["__pyx_capi__"]
