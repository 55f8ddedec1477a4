# cython: language_level=3, boundscheck=False, wraparound=False, auto_pickle=False
# cython: always_allow_keywords=False, binding=False, freethreading_compatible=True
"""The binding: arrays in, the GIL released around each kernel, and a status out as an exception.

Callers have checked that shapes agree and that outputs are writable and overlap nothing.
"""

include "descriptors.pxi"
include "arrays.pxi"
include "pool.pxi"
include "results.pxi"
include "faults.pxi"
include "status.pxi"
include "runtime.pxi"
include "coords.pxi"
include "find.pxi"
include "masks.pxi"
include "top_k.pxi"
include "select.pxi"
include "put_masked.pxi"
include "shuffle.pxi"
include "shuffle_parts.pxi"
include "sample.pxi"
include "ragged.pxi"
include "combine.pxi"
include "group_indices.pxi"
include "unique.pxi"
include "dlpack.pxi"
include "tensors.pxi"
include "capi.pxi"
