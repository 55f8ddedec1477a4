from libc.stdint cimport int64_t, uint64_t

from ndsift.capi_types cimport nds_array, nds_axes, nds_bool, nds_fault, nds_mode, nds_status


cdef extern from "cuda/kernels.h" nogil:
    ctypedef struct nds_cuda_call:
        int device
        void *stream
        void *allocator
        void *(*allocate)(void *allocator, size_t bytes) noexcept nogil
        void (*release)(void *allocator, void *block) noexcept nogil
        nds_fault fault
        char device_error[256]

    nds_bool nds_cuda_is_on_host()
    nds_status nds_cuda_check_device(
        nds_cuda_call *call)
    nds_status nds_cuda_unravel_index(
        nds_cuda_call *call, const nds_array *indices, nds_mode mode, int ndim,
        const int64_t *shape, nds_bool fortran_order, const nds_array *out)
    nds_status nds_cuda_ravel_multi_index(
        nds_cuda_call *call, const nds_array *coords, int ndim, const int64_t *shape,
        const nds_mode *modes, nds_bool fortran_order, const nds_array *out)
    nds_status nds_cuda_count_hits(
        nds_cuda_call *call, const nds_array *array, int64_t limit, int64_t *count,
        int64_t *searched)
    nds_status nds_cuda_flatnonzero(
        nds_cuda_call *call, const nds_array *array, int64_t searched, const nds_array *out)
    nds_status nds_cuda_count_nonzero(
        nds_cuda_call *call, const nds_array *array, uint64_t reduced, const nds_array *out)
    nds_status nds_cuda_arg_extremum(
        nds_cuda_call *call, const nds_array *array, uint64_t reduced, unsigned options,
        const nds_array *out)
    nds_status nds_cuda_take(
        nds_cuda_call *call, const nds_array *array, nds_axes axes, const nds_array *indices,
        nds_mode mode, const nds_array *out)
    nds_status nds_cuda_take_along(
        nds_cuda_call *call, const nds_array *array, uint64_t axes, const nds_array *indices,
        nds_mode mode, const void *fill, const nds_array *out)
    nds_status nds_cuda_where(
        nds_cuda_call *call, const nds_array *condition, const nds_array *x, const nds_array *y,
        const nds_array *out)
    nds_status nds_cuda_scatter(
        nds_cuda_call *call, const nds_array *indices, const nds_array *values, int batch_dims,
        const void *fill, const nds_array *out)
    nds_status nds_cuda_orders(
        nds_cuda_call *call, uint64_t key, const nds_array *out)
    nds_status nds_cuda_invert_permutation(
        nds_cuda_call *call, const nds_array *permutation, const nds_array *out)
