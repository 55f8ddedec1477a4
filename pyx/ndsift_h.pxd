from libc.stdint cimport int64_t, uint16_t, uint64_t

from ndsift.capi_types cimport *  # no-cython-lint


cdef extern from "ndsift.h" nogil:
    nds_array nds_contiguous(
        const void *data, nds_kind kind, int64_t itemsize, int ndim, const int64_t *shape)
    const char *nds_status_text(nds_status status)
    const char *nds_simd_name()
    void nds_set_num_threads(int count)
    int nds_get_num_threads()
    nds_status nds_unravel_index(
        const nds_array *indices, int ndim, const int64_t *shape, nds_bool fortran_order,
        const nds_array *out, nds_fault *fault)
    nds_status nds_ravel_multi_index(
        const nds_array *coords, int ndim, const int64_t *shape, const nds_mode *modes,
        nds_bool fortran_order, const nds_array *out, nds_fault *fault)
    nds_status nds_hits_find(
        const nds_array *array, int64_t limit, nds_hits **hits, nds_fault *fault)
    int64_t nds_hits_count(const nds_hits *hits)
    void nds_hits_free(nds_hits *hits)
    nds_status nds_hits_coords(
        const nds_hits *hits, int ndim, const int64_t *shape, nds_bool interleaved, void *out,
        int64_t width, nds_fault *fault)
    nds_status nds_count_nonzero(
        const nds_array *array, uint64_t reduced, const nds_array *out, nds_fault *fault)
    nds_status nds_arg_extremum(
        const nds_array *array, uint64_t reduced, unsigned options, const nds_array *out,
        nds_bool *any_empty, nds_fault *fault)
    nds_status nds_boolean_mask(
        const nds_array *array, nds_axes axes, const nds_hits *hits, const nds_array *out,
        nds_fault *fault)
    nds_status nds_take(
        const nds_array *array, nds_axes axes, const nds_array *indices, nds_mode mode,
        const nds_array *out, nds_fault *fault)
    nds_status nds_where(
        const nds_array *condition, const nds_array *x, const nds_array *y, const nds_array *out,
        nds_fault *fault)
    nds_status nds_take_along(
        const nds_array *array, uint64_t axes, const nds_array *indices, const void *fill,
        const nds_array *out, nds_fault *fault)
    nds_status nds_scatter(
        const nds_array *indices, const nds_array *values, int batch_dims, const void *fill,
        const nds_array *out, nds_fault *fault)
    nds_status nds_permutation(int64_t n, uint64_t key, void *out, int64_t width, nds_fault *fault)
    nds_status nds_shuffle(
        const nds_array *array, nds_axes axes, uint64_t key, const nds_array *out, nds_fault *fault)
    nds_status nds_permuted(
        const nds_array *array, int axis, uint64_t key, const nds_array *out, nds_fault *fault)
    nds_status nds_invert_permutation(const nds_array *permutation, int64_t *out, nds_fault *fault)
    nds_status nds_ragged_kept_offsets(
        const nds_hits *hits, nds_rows rows, int64_t *out, nds_fault *fault)
    nds_status nds_ragged_coords(
        const nds_hits *hits, int depth, const nds_rows *levels, int ndim, const int64_t *shape,
        nds_bool interleaved, void *out, int64_t width, nds_fault *fault)
    nds_status nds_ragged_count_nonzero(
        const nds_array *values, nds_rows rows, const nds_array *out, nds_fault *fault)
    nds_status nds_ragged_arg_extremum(
        const nds_array *values, nds_rows rows, unsigned options, const nds_array *out,
        nds_bool *any_empty, nds_fault *fault)
    nds_status nds_ragged_permuted(
        const nds_array *values, nds_rows rows, uint64_t key, const nds_array *out,
        nds_fault *fault)


cdef extern from "ragged/steps.h" nogil:
    ctypedef struct nds_spans:
        nds_rows rows
        const int64_t *starts
        nds_bool repeat

    nds_status nds_offsets_copy(
        const nds_array *offsets, int64_t items, int64_t *out, int64_t *base, nds_fault *fault)
    nds_status nds_offsets_of_spans(
        const int64_t *starts, int64_t count, int64_t items, int64_t *offsets, nds_fault *fault)
    void nds_copy_spans(
        const nds_array *sources, int source_count, nds_spans spans, int64_t first,
        const nds_array *out)
    nds_status nds_ragged_positions(
        nds_rows rows, const nds_array *indices, nds_rows index_rows, nds_bool allow_missing,
        int64_t *out, nds_fault *fault)


cdef extern from "runtime/parallel.h" nogil:
    void nds_set_grain(int64_t cost)


cdef extern from "runtime/threads.h" nogil:
    void nds_work_alone(nds_bool alone)
    const char *nds_thread_reason()
    int nds_openmp_version()


cdef extern from "shuffle/parts.h" nogil:
    ctypedef struct nds_stream:
        uint64_t key
        int64_t total

    int nds_label_bits(int64_t n)
    void nds_labels(nds_stream stream, int64_t address, int64_t n, int bits, uint16_t *out)
    void nds_bucket_order(nds_stream stream, int64_t address, char *out, int64_t n, int64_t width)
    nds_status nds_permuted_lanes(
        const nds_array *array, int axis, nds_stream stream, int64_t origin, const nds_array *out)


cdef extern from "simd/simd.h" nogil:
    const char *nds_simd_available(int index)
    nds_bool nds_use_simd(const char *name)
