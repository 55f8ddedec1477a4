# cython: language_level=3, boundscheck=False, wraparound=False, auto_pickle=False
# cython: always_allow_keywords=False, binding=False, freethreading_compatible=True
"""The binding of the device kernels. It does not link the CPU's.

Each kernel takes the `Call` that it runs in, and `View`s whose shapes have been checked.
"""

from ndsift._core import OutOfBounds, Repeated  # no-cython-lint

include "descriptors.pxi"
include "status.pxi"
include "dlpack.pxi"
include "cuda_view.pxi"
include "cuda_call.pxi"
include "cuda_libraries.pxi"
include "cuda_copy.pxi"
include "cuda_coords.pxi"
include "cuda_select.pxi"
include "cuda_combine.pxi"
include "cuda_masks.pxi"
include "cuda_find.pxi"
include "cuda_shuffle.pxi"
