/* The kernels of ndsift. Callers own all memory and pass shapes that agree, as each function
 * describes; the kernels check every value that they read from an array. Outputs must not overlap
 * inputs or themselves unless a function says so. */
#ifndef NDSIFT_H
#define NDSIFT_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define NDS_MAX_DIMS 64
#define NDS_MAX_THREADS 1024
#define NDS_MAX_LANE (INT64_C(1) << 47) /* the longest lane that can be shuffled */

typedef enum {
    NDS_OK,
    NDS_NO_MEMORY,
    NDS_OUT_OF_BOUNDS,
    NDS_REPEATED,
    NDS_NO_SUCH_SIMD,
} nds_status;

/* Where a kernel met bad input: the lowest C-order position, and which operand held it. */
typedef struct {
    int64_t position;
    int operand;
} nds_fault;

/* How to compare an item. Kernels that only move items look at the item size alone. */
typedef enum {
    NDS_OPAQUE,
    NDS_BOOL,    /* 1 byte; any value but 0 is true */
    NDS_INT,     /* 1, 2, 4 or 8 bytes */
    NDS_UINT,    /* 1, 2, 4 or 8 bytes */
    NDS_FLOAT,   /* IEEE 754: 2, 4 or 8 bytes */
    NDS_BFLOAT,  /* 2 bytes */
    NDS_COMPLEX, /* 8 or 16 bytes */
    NDS_TIME,    /* int64 whose lowest value is "not a time" */
} nds_kind;

/* Any strided array. Strides are in bytes, and data need not be aligned. */
typedef struct {
    char *data;
    nds_kind kind;
    bool swapped; /* the byte order is not this machine's */
    int64_t itemsize;
    int ndim;
    int64_t shape[NDS_MAX_DIMS];
    int64_t strides[NDS_MAX_DIMS];
} nds_array;

/* `count` adjacent axes, read in C order as if they were one. */
typedef struct {
    int first;
    int count;
} nds_axes;

/* What becomes of an index outside [0, n). */
typedef enum {
    NDS_STRICT,   /* a fault */
    NDS_FROM_END, /* [-n, 0) counts from the end; anything else is a fault */
    NDS_WRAP,
    NDS_CLIP,
    NDS_MISSING, /* a negative index is no fault, and stands for "none" */
} nds_mode;

/* ---- Runtime ---- */

/* Call once, before anything else. Fails if NDSIFT_SIMD names a tier that cannot run here. */
nds_status nds_init(void);

const char *nds_simd_name(void);
/* The tiers that can run here, slowest first; NULL past the last. */
const char *nds_simd_available(int index);
nds_status nds_use_simd(const char *name);

/* A count up to NDS_MAX_THREADS for the whole process; 0 restores the default. */
void nds_set_num_threads(int count);
int nds_get_num_threads(void);
/* What decided the thread count, in words. */
const char *nds_thread_reason(void);
/* The OpenMP version as yyyymm, or 0 in a build without it. */
int nds_openmp_version(void);

/* ---- Coordinates. Results are native int32 or int64; a shape holds below 2**63 items. ---- */

/* `out` has the shape (ndim, *indices.shape). One of its rows may be `indices` itself. */
nds_status nds_unravel_index(const nds_array *indices, int ndim, const int64_t *shape,
                             bool fortran_order, const nds_array *out, nds_fault *fault);

/* `coords` and `modes` have `ndim` entries, and each of `coords` has the shape of `out`. */
nds_status nds_ravel_multi_index(const nds_array *coords, int ndim, const int64_t *shape,
                                 const nds_mode *modes, bool fortran_order, const nds_array *out,
                                 nds_fault *fault);

/* ---- Find. The array that is searched has any kind but NDS_OPAQUE. ---- */

/* A private record of where an array is nonzero, at one bit per item. */
typedef struct nds_hits nds_hits;

/* Finds the first `limit` hits at most; INT64_MAX finds them all. */
nds_status nds_hits_find(const nds_array *array, int64_t limit, nds_hits **hits);
int64_t nds_hits_count(const nds_hits *hits);
void nds_hits_free(nds_hits *hits);

/* Writes each hit's coordinates in `shape`, whose size is the searched array's, as integers of
 * `width` 4 or 8. `out` is contiguous: (count, ndim) if `interleaved`, else (ndim, count). */
void nds_hits_coords(const nds_hits *hits, int ndim, const int64_t *shape, bool interleaved,
                     void *out, int64_t width);

/* Bit k of `reduced` selects axis k. `out` is int64; it lacks those axes, or has them with
 * length 1. */
nds_status nds_count_nonzero(const nds_array *array, uint64_t reduced, const nds_array *out);

enum { NDS_MAXIMUM = 1, NDS_SKIP_NAN = 2 };

/* Writes the C-order position, among the reduced axes, of each first minimum or maximum; the rest
 * is as for nds_count_nonzero(). NaN and NaT win unless they are skipped. A slice with nothing to
 * choose from gets -1, and sets `any_empty`. Complex items have no order. */
nds_status nds_arg_extremum(const nds_array *array, uint64_t reduced, unsigned options,
                            const nds_array *out, bool *any_empty);

/* ---- Select ---- */

/* `hits` come from a mask over `axes`, found with no limit. In `out`, one axis of the hits'
 * count replaces those axes. */
void nds_boolean_mask(const nds_array *array, nds_axes axes, const nds_hits *hits,
                      const nds_array *out);

/* In `out`, the axes of `indices` replace `axes`. */
nds_status nds_take(const nds_array *array, nds_axes axes, const nds_array *indices, nds_mode mode,
                    const nds_array *out, nds_fault *fault);

/* All four have one shape. `out` may be the very same array as `x` or `y`. */
void nds_where(const nds_array *condition, const nds_array *x, const nds_array *y,
               const nds_array *out);

/* Each index counts in C order within the axes whose bits are set in `axes`. `indices` has the
 * shape of `out`, and on the other axes so has `array`, or else length 1. A negative index gives
 * the item at `fill`, or if that is NULL counts from the end. */
nds_status nds_take_along(const nds_array *array, uint64_t axes, const nds_array *indices,
                          const void *fill, const nds_array *out, nds_fault *fault);

/* Sets `out` to the item at `fill`, then writes `values` at `indices`, which have one shape. An
 * index counts in C order within its entry of the first `batch_dims` axes, which `indices` and
 * `out` share. Of the values for one place, the last wins. */
nds_status nds_scatter(const nds_array *indices, const nds_array *values, int batch_dims,
                       const void *fill, const nds_array *out, nds_fault *fault);

/* ---- Shuffle, in the order that docs/shuffle.md defines. `out` has the shape of `array`, and may
 * be the very same array. Nothing is written when a call fails. ---- */

/* Fills `out` with a permutation of 0 .. n-1, as integers of `width` 4 or 8. */
nds_status nds_permutation(int64_t n, uint64_t key, void *out, int64_t width);

/* Puts the slices along `axes` in one new order. */
nds_status nds_shuffle(const nds_array *array, nds_axes axes, uint64_t key, const nds_array *out);

/* Gives each lane along `axis` an order of its own. */
nds_status nds_permuted(const nds_array *array, int axis, uint64_t key, const nds_array *out);

/* `out` has as many items as `permutation`, and is partly written when the call fails. */
nds_status nds_invert_permutation(const nds_array *permutation, int64_t *out, nds_fault *fault);

/* ---- Ragged. `values` holds exactly the rows' items along its first axis, and every `out` is
 * contiguous. ---- */

/* Row i is items [offsets[i], offsets[i + 1]). The offsets start at 0, never fall, and do not
 * change during a call: the nds_offsets functions make such offsets from untrusted ones. */
typedef struct {
    const int64_t *offsets;
    int64_t count;
} nds_rows;

/* Copies integers, less the first, which goes to `base`. They must stay in [0, items] and not fall.
 */
nds_status nds_offsets_copy(const nds_array *offsets, int64_t items, int64_t *out, int64_t *base,
                            nds_fault *fault);

/* On entry, span i runs from starts[i], or 0 if `starts` is NULL, to offsets[i + 1], and must lie
 * within [0, items]. On return, `offsets` lays the spans end to end. */
nds_status nds_offsets_of_spans(const int64_t *starts, int64_t count, int64_t items,
                                int64_t *offsets, nds_fault *fault);

/* The offsets of the rows once only the hits are left. They were found with no limit. */
void nds_offsets_of_hits(const nds_hits *hits, nds_rows rows, int64_t *out);

/* Row i is filled from source item starts[i] on, or with `repeat` by that one item. NULL `starts`
 * stand for 0, 1, 2 and so on. */
typedef struct {
    nds_rows rows;
    const int64_t *starts;
    bool repeat;
} nds_spans;

/* Writes the items from `first` on, as many as `out` has. Two sources are numbered as if joined,
 * and no span crosses the join. With none, the items are their own int64 numbers. */
void nds_copy_spans(const nds_array *sources, int source_count, nds_spans spans, int64_t first,
                    const nds_array *out);

/* As nds_hits_coords(), for values of `shape` under `depth` levels of rows, the outermost first. */
void nds_ragged_coords(const nds_hits *hits, int depth, const nds_rows *levels, int ndim,
                       const int64_t *shape, bool interleaved, void *out, int64_t width);

/* Turns the indices in each of `index_rows`, which count within that one of `rows`, into positions
 * among all items. A negative index counts from the end, or with `allow_missing` gives -1. */
nds_status nds_ragged_positions(nds_rows rows, const nds_array *indices, nds_rows index_rows,
                                bool allow_missing, int64_t *out, nds_fault *fault);

/* One result per row and inner element. */
nds_status nds_ragged_count_nonzero(const nds_array *values, nds_rows rows, const nds_array *out);
nds_status nds_ragged_arg_extremum(const nds_array *values, nds_rows rows, unsigned options,
                                   const nds_array *out, bool *any_empty);

/* Gives each row an order of its own. `out` is partly written when the call fails. */
nds_status nds_ragged_permuted(const nds_array *values, nds_rows rows, uint64_t key,
                               const nds_array *out);

#ifdef __cplusplus
}
#endif

#endif
