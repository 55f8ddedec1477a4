# The types and constants of ndsift.h, which documents them. ndsift.capi passes them on.

from libc.stdint cimport int64_t


cdef extern from "ndsift.h" nogil:
    ctypedef bint nds_bool "bool"

    enum:
        NDS_VERSION_MAJOR
        NDS_VERSION_MINOR
        NDS_VERSION_PATCH
        NDS_ABI_VERSION
        NDS_MAX_DIMS
        NDS_MAX_THREADS
        NDS_MAXIMUM
        NDS_SKIP_NAN
    const int64_t NDS_MAX_LANE

    ctypedef enum nds_status:
        NDS_OK
        NDS_NO_MEMORY
        NDS_BAD_ARGUMENT
        NDS_OUT_OF_BOUNDS
        NDS_REPEATED

    ctypedef enum nds_kind:
        NDS_OPAQUE
        NDS_BOOL
        NDS_INT
        NDS_UINT
        NDS_FLOAT
        NDS_BFLOAT
        NDS_COMPLEX
        NDS_TIME

    ctypedef enum nds_mode:
        NDS_STRICT
        NDS_FROM_END
        NDS_WRAP
        NDS_CLIP

    ctypedef struct nds_fault:
        int64_t position
        int operand
        const char *message

    ctypedef struct nds_array:
        char *data
        nds_kind kind
        nds_bool swapped
        int64_t itemsize
        int ndim
        int64_t shape[NDS_MAX_DIMS]
        int64_t strides[NDS_MAX_DIMS]

    ctypedef struct nds_axes:
        int first
        int count

    ctypedef struct nds_hits:
        pass

    ctypedef struct nds_rows:
        const int64_t *offsets
        int64_t count
