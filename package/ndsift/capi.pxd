# The functions of ndsift.h, which documents them, as they are in the installed package. Cython
# fetches them when a module that cimports this one is imported, so there is nothing to link.

from libc.stdint cimport int64_t, uint64_t

from ndsift.capi_types cimport *  # no-cython-lint

# Named for NDS_ABI_VERSION, so that a module built for another cannot import. Cython fetches in
# order of type, which puts this first.
cdef char built_for_ndsift_abi_version_1

cdef nds_array (*nds_contiguous)(
    const void *data, nds_kind kind, int64_t itemsize, int ndim,
    const int64_t *shape) noexcept nogil
cdef const char *(*nds_status_text)(nds_status status) noexcept nogil
cdef const char *(*nds_simd_name)() noexcept nogil
cdef void (*nds_set_num_threads)(int count) noexcept nogil
cdef int (*nds_get_num_threads)() noexcept nogil
cdef nds_status (*nds_unravel_index)(
    const nds_array *indices, int ndim, const int64_t *shape, nds_bool fortran_order,
    const nds_array *out, nds_fault *fault) noexcept nogil
cdef nds_status (*nds_ravel_multi_index)(
    const nds_array *coords, int ndim, const int64_t *shape, const nds_mode *modes,
    nds_bool fortran_order, const nds_array *out, nds_fault *fault) noexcept nogil
cdef nds_status (*nds_hits_find)(
    const nds_array *array, int64_t limit, nds_hits **hits, nds_fault *fault) noexcept nogil
cdef int64_t (*nds_hits_count)(const nds_hits *hits) noexcept nogil
cdef void (*nds_hits_free)(nds_hits *hits) noexcept nogil
cdef nds_status (*nds_hits_coords)(
    const nds_hits *hits, int ndim, const int64_t *shape, nds_bool interleaved, void *out,
    int64_t width, nds_fault *fault) noexcept nogil
cdef nds_status (*nds_count_nonzero)(
    const nds_array *array, uint64_t reduced, const nds_array *out, nds_fault *fault) noexcept nogil
cdef nds_status (*nds_arg_extremum)(
    const nds_array *array, uint64_t reduced, unsigned options, const nds_array *out,
    nds_bool *any_empty, nds_fault *fault) noexcept nogil
cdef nds_status (*nds_boolean_mask)(
    const nds_array *array, nds_axes axes, const nds_hits *hits, const nds_array *out,
    nds_fault *fault) noexcept nogil
cdef nds_status (*nds_take)(
    const nds_array *array, nds_axes axes, const nds_array *indices, nds_mode mode,
    const nds_array *out, nds_fault *fault) noexcept nogil
cdef nds_status (*nds_where)(
    const nds_array *condition, const nds_array *x, const nds_array *y, const nds_array *out,
    nds_fault *fault) noexcept nogil
cdef nds_status (*nds_take_along)(
    const nds_array *array, uint64_t axes, const nds_array *indices, const void *fill,
    const nds_array *out, nds_fault *fault) noexcept nogil
cdef nds_status (*nds_scatter)(
    const nds_array *indices, const nds_array *values, int batch_dims, const void *fill,
    const nds_array *out, nds_fault *fault) noexcept nogil
cdef nds_status (*nds_permutation)(
    int64_t n, uint64_t key, void *out, int64_t width, nds_fault *fault) noexcept nogil
cdef nds_status (*nds_shuffle)(
    const nds_array *array, nds_axes axes, uint64_t key, const nds_array *out,
    nds_fault *fault) noexcept nogil
cdef nds_status (*nds_permuted)(
    const nds_array *array, int axis, uint64_t key, const nds_array *out,
    nds_fault *fault) noexcept nogil
cdef nds_status (*nds_invert_permutation)(
    const nds_array *permutation, int64_t *out, nds_fault *fault) noexcept nogil
cdef nds_status (*nds_ragged_kept_offsets)(
    const nds_hits *hits, nds_rows rows, int64_t *out, nds_fault *fault) noexcept nogil
cdef nds_status (*nds_ragged_coords)(
    const nds_hits *hits, int depth, const nds_rows *levels, int ndim, const int64_t *shape,
    nds_bool interleaved, void *out, int64_t width, nds_fault *fault) noexcept nogil
cdef nds_status (*nds_ragged_count_nonzero)(
    const nds_array *values, nds_rows rows, const nds_array *out, nds_fault *fault) noexcept nogil
cdef nds_status (*nds_ragged_arg_extremum)(
    const nds_array *values, nds_rows rows, unsigned options, const nds_array *out,
    nds_bool *any_empty, nds_fault *fault) noexcept nogil
cdef nds_status (*nds_ragged_permuted)(
    const nds_array *values, nds_rows rows, uint64_t key, const nds_array *out,
    nds_fault *fault) noexcept nogil
