/* The C API of ndsift: index kernels whose results never depend on threads or CPU.
 *
 * - The caller owns all memory, apart from the opaque types, which each have a function that frees
 *   them. Nothing prints, aborts or needs setting up.
 * - Any thread may call, also from inside a parallel region or in a forked child.
 * - A kernel checks its arguments, and every index and offset that it reads. It cannot check that a
 *   pointer leads to enough memory.
 * - An output must not overlap itself, or an input unless its function allows that. It may be
 *   partly written when a call fails, unless its function says otherwise.
 * - `fault` may be NULL. */
#ifndef NDSIFT_H
#define NDSIFT_H

#include <stdbool.h>
#include <stdint.h>

#define NDS_VERSION_MAJOR 0
#define NDS_VERSION_MINOR 4
#define NDS_VERSION_PATCH 0
/* Rises whenever code that was compiled for the one before would no longer work. */
#define NDS_ABI_VERSION 2

#define NDS_MAX_DIMS 64
#define NDS_MAX_THREADS 1024
#define NDS_MAX_LANE (INT64_C(1) << 47) /* the longest lane that can be shuffled */

#ifndef NDS_BUILDING_SHARED
#define NDS_API
#elif defined(_WIN32)
#define NDS_API __declspec(dllexport)
#else
#define NDS_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    NDS_OK,
    NDS_NO_MEMORY,
    NDS_BAD_ARGUMENT,  /* see the fault's message; nothing was written */
    NDS_OUT_OF_BOUNDS, /* an index or an offset: see the fault's position */
    NDS_REPEATED,      /* a value of a permutation: see the fault's position */
    NDS_OVERFLOW,      /* a sum of times: the fault's position is its place in the result */
} nds_status;

/* Set by a call that fails for any reason but NDS_NO_MEMORY. */
typedef struct {
    int64_t position;    /* of the first bad value, in C order */
    int operand;         /* which array held it, where a function takes a list of them */
    const char *message; /* static text */
} nds_fault;

/* How to compare an item. Kernels that only move items look at the item size alone. */
typedef enum {
    NDS_OPAQUE,  /* any size */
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
    char *data; /* never NULL */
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
} nds_mode;

/* Describes a C-contiguous array in this machine's byte order. `data` may be NULL if it is empty.
 */
NDS_API nds_array nds_contiguous(const void *data, nds_kind kind, int64_t itemsize, int ndim,
                                 const int64_t *shape);

/* ---- Runtime ---- */

NDS_API const char *nds_status_text(nds_status status);

/* The instruction set in use: the best there is, or the one that NDSIFT_SIMD named when the library
 * was loaded. If that one cannot run here, it is "portable". */
NDS_API const char *nds_simd_name(void);

/* A count up to NDS_MAX_THREADS for the whole process; 0 restores the default. */
NDS_API void nds_set_num_threads(int count);
NDS_API int nds_get_num_threads(void);

/* Gives back to the system the freed memory that is kept for reuse. Call it before capping the
 * address space: under a cap nothing more is kept. */
NDS_API void nds_release_memory(void);

/* ---- Coordinates. Results are int32 or int64; a shape holds below 2**63 items. ---- */

/* `out` has the shape (ndim, *indices.shape). One of its rows may be `indices` itself. */
NDS_API nds_status nds_unravel_index(const nds_array *indices, int ndim, const int64_t *shape,
                                     bool fortran_order, const nds_array *out, nds_fault *fault);

/* `coords` and `modes` have `ndim` entries, and each of `coords` has the shape of `out`. */
NDS_API nds_status nds_ravel_multi_index(const nds_array *coords, int ndim, const int64_t *shape,
                                         const nds_mode *modes, bool fortran_order,
                                         const nds_array *out, nds_fault *fault);

/* ---- Find. The array that is searched has any kind but NDS_OPAQUE. ---- */

/* A private record of where an array is nonzero, at one bit per item. */
typedef struct nds_hits nds_hits;

/* Finds the first `limit` hits at most; INT64_MAX finds them all. */
NDS_API nds_status nds_hits_find(const nds_array *array, int64_t limit, nds_hits **hits,
                                 nds_fault *fault);
NDS_API int64_t nds_hits_count(const nds_hits *hits);
NDS_API void nds_hits_free(nds_hits *hits);

/* Writes each hit's coordinates in `shape`, whose size is the searched array's, as integers of
 * `width` 4 or 8. `out` is contiguous: (count, ndim) if `interleaved`, else (ndim, count). */
NDS_API nds_status nds_hits_coords(const nds_hits *hits, int ndim, const int64_t *shape,
                                   bool interleaved, void *out, int64_t width, nds_fault *fault);

/* Bit k of `reduced` selects axis k. `out` is int64; it lacks those axes, or has them with
 * length 1. */
NDS_API nds_status nds_count_nonzero(const nds_array *array, uint64_t reduced, const nds_array *out,
                                     nds_fault *fault);

enum { NDS_MAXIMUM = 1, NDS_SKIP_NAN = 2 };

/* Writes the C-order position, among the reduced axes, of each first minimum or maximum; the rest
 * is as for nds_count_nonzero(). NaN and NaT win unless they are skipped. A slice with nothing to
 * choose from gets -1, and sets `any_empty` if that is not NULL. Complex items rank by their real
 * part first, and are NaN if either part is. */
NDS_API nds_status nds_arg_extremum(const nds_array *array, uint64_t reduced, unsigned options,
                                    const nds_array *out, bool *any_empty, nds_fault *fault);

/* ---- Masks: hits that are made once and used many times. Those that a function takes must be all
 * the hits of a mask. Those that it makes are released with nds_hits_free(). ---- */

typedef enum {
    NDS_LESS,
    NDS_LESS_EQUAL,
    NDS_GREATER,
    NDS_GREATER_EQUAL,
    NDS_EQUAL,
    NDS_NOT_EQUAL,
} nds_comparison;

/* Finds where `item comparison value` holds, in C order. `value` is one item of the array's kind
 * and size, in this machine's byte order. Only NDS_NOT_EQUAL holds for NaN and NaT. Complex items
 * have no order, and are refused. */
NDS_API nds_status nds_hits_compare(const nds_array *array, nds_comparison comparison,
                                    const void *value, nds_hits **hits, nds_fault *fault);

/* Copies `size` bits from bit `offset` on. The lowest bit of a byte comes first, as in Arrow. */
NDS_API nds_status nds_hits_from_bits(const void *bits, int64_t offset, int64_t size,
                                      nds_hits **hits, nds_fault *fault);

typedef enum { NDS_AND, NDS_OR, NDS_XOR } nds_logic;

/* `a` and `b` are from masks of one size. */
NDS_API nds_status nds_hits_combine(const nds_hits *a, nds_logic logic, const nds_hits *b,
                                    nds_hits **hits, nds_fault *fault);
NDS_API nds_status nds_hits_invert(const nds_hits *a, nds_hits **hits, nds_fault *fault);

/* What nds_hits_find() would have found with this limit. */
NDS_API nds_status nds_hits_first(const nds_hits *a, int64_t limit, nds_hits **hits,
                                  nds_fault *fault);

/* Writes the mask, which has `size` items: one byte of 0 or 1 for each, or if `packed` one bit, in
 * Arrow's order and padded with zeros to a byte. */
NDS_API nds_status nds_hits_store(const nds_hits *hits, int64_t size, bool packed, void *out,
                                  nds_fault *fault);

/* nds_count_nonzero() of a mask of that shape. */
NDS_API nds_status nds_hits_count_along(const nds_hits *hits, int ndim, const int64_t *shape,
                                        uint64_t reduced, const nds_array *out, nds_fault *fault);

/* nds_where() for a mask of that shape, which broadcasts to the shape of `out` as in NumPy. */
NDS_API nds_status nds_hits_where(const nds_hits *hits, int ndim, const int64_t *shape,
                                  const nds_array *x, const nds_array *y, const nds_array *out,
                                  nds_fault *fault);

/* ---- The best k items, in the order of a stable sort: NaN and NaT come last either way, and a tie
 * goes to the first position. Items are not opaque. Complex ones rank by
 * their real part first. Results are contiguous: `indices` is int64, and `values`, which may be
 * NULL, gets the items' bytes as they are. ---- */

/* Searches the axes whose bits are set in `axes`, of which there is at least one. In the results,
 * one axis stands for them where the lowest of them stood, and its length is k. Indices count in C
 * order within those axes. */
NDS_API nds_status nds_top_k(const nds_array *array, uint64_t axes, bool largest,
                             const nds_array *values, const nds_array *indices, nds_fault *fault);

/* ---- Select ---- */

/* `hits` are all those of a mask over `axes`. In `out`, one axis of the hits' count replaces those
 * axes. */
NDS_API nds_status nds_boolean_mask(const nds_array *array, nds_axes axes, const nds_hits *hits,
                                    const nds_array *out, nds_fault *fault);

/* The inverse of nds_boolean_mask(): `values` has the shape of its `out`, and a stride of 0
 * broadcasts. Only the selected items are written, and none when the call fails. */
NDS_API nds_status nds_put_masked(const nds_array *array, nds_axes axes, const nds_hits *hits,
                                  const nds_array *values, nds_fault *fault);

/* In `out`, the axes of `indices` replace `axes`. */
NDS_API nds_status nds_take(const nds_array *array, nds_axes axes, const nds_array *indices,
                            nds_mode mode, const nds_array *out, nds_fault *fault);

/* A private copy of some counts, which says how often to repeat each slice. */
typedef struct nds_repeats nds_repeats;

/* Reads integer `counts` in C order. One that is negative, or with which their total overflows, is
 * NDS_OUT_OF_BOUNDS. */
NDS_API nds_status nds_repeats_read(const nds_array *counts, nds_repeats **repeats,
                                    nds_fault *fault);
NDS_API int64_t nds_repeats_total(const nds_repeats *repeats);
NDS_API void nds_repeats_free(nds_repeats *repeats);

/* Repeats each slice along `axes`. There is a count for each slice, or one for all. In `out`, which
 * is contiguous, one axis of all the copies replaces `axes`. */
NDS_API nds_status nds_repeat(const nds_array *array, nds_axes axes, const nds_repeats *repeats,
                              const nds_array *out, nds_fault *fault);

/* All four have one shape; a stride of 0 broadcasts. `out` may be the very same array as `x` or
 * `y`. */
NDS_API nds_status nds_where(const nds_array *condition, const nds_array *x, const nds_array *y,
                             const nds_array *out, nds_fault *fault);

/* Each index counts in C order within the axes whose bits are set in `axes`. `indices` has the
 * shape of `out`, and on the other axes so has `array`, or else length 1. A negative index gives
 * the item at `fill`, or if that is NULL counts from the end. */
NDS_API nds_status nds_take_along(const nds_array *array, uint64_t axes, const nds_array *indices,
                                  const void *fill, const nds_array *out, nds_fault *fault);

/* ---- Combine: writing by index, and reducing by key. Keys are integers or bools. Floats are added
 * as float64 and rounded once, in an order that only the shapes and the keys decide. Sums of
 * integers wrap. Times are added exactly, and their mean is rounded towards zero. In a search NaN
 * and NaT win, and a tie goes to the first value in C order. ---- */

typedef enum {
    NDS_LAST,
    NDS_SUM,
    NDS_MEAN,
    NDS_MIN,
    NDS_MAX,
    NDS_ARGMIN,
    NDS_ARGMAX,
    NDS_COUNT,
    NDS_FIRST,
} nds_reduction;

/* The inverse of nds_take_along(): writes `values` into `array` at `indices`, which have one shape.
 * Each index counts in C order within the axes whose bits are set in `axes`, or from the end if it
 * is negative. On the other axes `array` has their length, or else 1. Of the values for one place,
 * the last in C order wins. Nothing is written when the call fails. */
NDS_API nds_status nds_put_along(const nds_array *array, uint64_t axes, const nds_array *indices,
                                 const nds_array *values, nds_fault *fault);

/* Sets `out` to the item at `fill`, then writes `values` at `indices`, which have one shape. An
 * index counts in C order within its entry of the first `batch_dims` axes, which `indices` and
 * `out` share. Of the values for one place, the last wins. */
NDS_API nds_status nds_scatter(const nds_array *indices, const nds_array *values, int batch_dims,
                               const void *fill, const nds_array *out, nds_fault *fault);

/* The two above, which combine the values for one place by NDS_LAST, NDS_SUM, NDS_MIN or NDS_MAX.
 * What `array` holds counts as the first value, but `fill` is only for places that get none. Only
 * the places that are named in `array` are written.
 *
 * Either array may have either byte order. For an extreme they have one type, which is neither
 * complex nor opaque. A sum goes into items of the values' own kind and any size, where that of
 * bools is their "or". Bools and integers also go into any integers, and all real numbers into any
 * floats. A sum of times that does not fit is NDS_OVERFLOW, which here gives no position. */
NDS_API nds_status nds_put_along_reduce(const nds_array *array, uint64_t axes,
                                        const nds_array *indices, const nds_array *values,
                                        nds_reduction reduction, nds_fault *fault);
NDS_API nds_status nds_scatter_reduce(const nds_array *indices, const nds_array *values,
                                      int batch_dims, nds_reduction reduction, const void *fill,
                                      const nds_array *out, nds_fault *fault);

/* What nds_group_reduce_many() reads. Fields that are not wanted are zero, and a stride of 0
 * broadcasts. */
typedef struct {
    /* `key_count` arrays of one shape, which give coordinates on the first axes of the results. */
    const nds_array *keys;
    int key_count;
    /* A value is left out if one of its coordinates, as an int64_t, equals `*ignore`. Coordinate k
     * is not compared if bit k of `exempt` is set. Any other key out of bounds is a fault. */
    const int64_t *ignore;
    uint64_t exempt;
    /* It has the shape of the keys, and then the further axes of the results. A count needs none.
     */
    const nds_array *values;
    /* Real numbers with the shape of the keys. A sum adds each value times its weight, and a mean
     * divides that by the sum of the weights. Times cannot be weighted. */
    const nds_array *weights;
    /* Bools with the shape of the values. Every reduction passes over a value where it is false. */
    const nds_array *valid;
    bool skip_nan; /* and over NaN and NaT */
} nds_group_inputs;

/* `out` is contiguous. Positions among the keys and counts are native int64. An extreme, a first
 * and a last value have the type of the values. The type of a sum or a mean is as for
 * nds_put_along_reduce(), but never bools, and integers only for a sum without float weights.
 *
 * A group with no values gets the item at `empty`. If that is NULL it gets zero bytes, or NaN or
 * NaT as a mean. */
typedef struct {
    nds_reduction reduction;
    const void *empty;
    const nds_array *out;
} nds_group_result;

/* Reduces the values of each group in several ways, from one reading of the inputs. The results
 * have one shape. `first_empty` may be NULL. If a reduction picks one of the values, that is set to
 * the first group that has none in some column, and otherwise to -1. */
NDS_API nds_status nds_group_reduce_many(const nds_group_inputs *inputs,
                                         const nds_group_result *results, int result_count,
                                         int64_t *first_empty, nds_fault *fault);

/* The same for one result. If `values` is NULL, NDS_SUM counts the keys. */
NDS_API nds_status nds_group_reduce(const nds_array *values, const nds_array *keys, int key_count,
                                    const int64_t *ignore, nds_reduction reduction,
                                    const void *empty, const nds_array *out, int64_t *first_empty,
                                    nds_fault *fault);

/* Counts the keys of each lane along `axis`, or sums their `weights` unless that is NULL. `out` has
 * the shape of `keys`, with the bins on that axis, and its type is as for nds_group_reduce(). A key
 * with no bin is a fault. */
NDS_API nds_status nds_bincount(const nds_array *keys, const nds_array *weights, int axis,
                                const nds_array *out, nds_fault *fault);

/* Lists the C-order positions of `keys`, group by group and ascending within each. Writes
 * `groups` + 1 offsets, and one position for each key. A key outside [0, groups) is a fault. */
NDS_API nds_status nds_group_indices(const nds_array *keys, int64_t groups, int64_t *offsets,
                                     int64_t *positions, nds_fault *fault);

/* The same, but leaves out the keys that equal `*ignore`, unless that is NULL. */
NDS_API nds_status nds_group_indices_ignoring(const nds_array *keys, int64_t groups,
                                              const int64_t *ignore, int64_t *offsets,
                                              int64_t *positions, nds_fault *fault);

/* The same for `key_count` arrays of one shape, which give coordinates within `groups`. There is an
 * offset for each cell in C order, and one more. Positions are integers of `width` 4 or 8. `ignore`
 * and `exempt` are as in nds_group_inputs. */
NDS_API nds_status nds_group_positions(const nds_array *keys, int key_count, const int64_t *groups,
                                       const int64_t *ignore, uint64_t exempt, int64_t *offsets,
                                       void *positions, int64_t width, nds_fault *fault);

/* The distinct items of an array. Their number sizes the results, which are written later. */
typedef struct nds_unique nds_unique;

enum {
    /* The results that nds_unique_write() may be asked for, besides the values. */
    NDS_UNIQUE_INDEX = 1,
    NDS_UNIQUE_INVERSE = 2,
    NDS_UNIQUE_COUNTS = 4,
    NDS_UNIQUE_NANS_DIFFER = 8, /* what holds a NaN or a NaT equals nothing else */
    NDS_UNIQUE_UNSORTED = 16,   /* in the order of first appearance */
    NDS_UNIQUE_FLAT = 32,       /* of single items in C order, whatever the shape */
};

/* Finds the distinct slices along the first axis, such as items or rows. Items are neither
 * opaque nor complex, and their memory must stay valid until `*unique` is freed. */
NDS_API nds_status nds_unique_find(const nds_array *items, unsigned options, nds_unique **unique,
                                   nds_fault *fault);
NDS_API int64_t nds_unique_count(const nds_unique *unique);
NDS_API void nds_unique_free(nds_unique *unique);

/* For each distinct item, writes its value, its first position and how often it appears. `inverse`
 * gets each item's place among the distinct ones. Results are contiguous, and any may be NULL. */
NDS_API nds_status nds_unique_write(nds_unique *unique, void *values, int64_t *index,
                                    int64_t *inverse, int64_t *counts, nds_fault *fault);

/* The same, where `index` and `inverse` are integers of `width` 4 or 8. */
NDS_API nds_status nds_unique_write_as(nds_unique *unique, void *values, void *index, void *inverse,
                                       int64_t width, int64_t *counts, nds_fault *fault);

/* ---- Shuffle, in the order that docs/format.md defines: `key` is Python's integer seed. `out`
 * has the shape of `array`, and may be the very same array. Nothing is written when a call fails.
 * If the process is killed during a shuffle in place, a mapped file or shared memory loses at most
 * one slice for each thread. ---- */

/* Fills `out` with a permutation of 0 .. n-1, as integers of `width` 4 or 8. */
NDS_API nds_status nds_permutation(int64_t n, uint64_t key, void *out, int64_t width,
                                   nds_fault *fault);

/* Puts the slices along `axes` in one new order. */
NDS_API nds_status nds_shuffle(const nds_array *array, nds_axes axes, uint64_t key,
                               const nds_array *out, nds_fault *fault);

/* Gives each lane along `axis` an order of its own. */
NDS_API nds_status nds_permuted(const nds_array *array, int axis, uint64_t key,
                                const nds_array *out, nds_fault *fault);

/* `out` has as many items as `permutation`, and is partly written when the call fails. */
NDS_API nds_status nds_invert_permutation(const nds_array *permutation, int64_t *out,
                                          nds_fault *fault);

/* As nds_invert_permutation(), for each lane along `axis`. `out` is contiguous, with the shape of
 * `permutations`. The fault is the first value out of bounds, or else the first repeat. */
NDS_API nds_status nds_invert_permutations(const nds_array *permutations, int axis, int64_t *out,
                                           nds_fault *fault);

/* ---- Samples and lazy permutations, as docs/format.md defines them. ---- */

/* Fills `out` with `size` draws from 0 .. n-1, where `size` is at most NDS_MAX_LANE. `weights` is
 * NULL, or holds `n` bools, integers or floats in C order. One that is negative, NaN or infinite is
 * NDS_OUT_OF_BOUNDS. Too few that are positive are NDS_BAD_ARGUMENT, with their count as the
 * fault's position. */
NDS_API nds_status nds_choice(int64_t n, int64_t size, bool replace, const nds_array *weights,
                              uint64_t key, int64_t *out, nds_fault *fault);

/* Takes the slices along `axes` that nds_choice() would name. In `out`, the axes of the sample,
 * which may be any number, replace `axes`. */
NDS_API nds_status nds_choice_slices(const nds_array *array, nds_axes axes, bool replace,
                                     const nds_array *weights, uint64_t key, const nds_array *out,
                                     nds_fault *fault);

/* choice_along_axis: draws `k` positions from each of `lanes` lanes of `n` items, into `out`, lane
 * after lane. `weights` is NULL, or holds those of every lane in C order. A bad one is as for
 * nds_choice(). Too few that are positive are NDS_BAD_ARGUMENT, with their lane as the fault's
 * position. */
NDS_API nds_status nds_choice_lanes(int64_t lanes, int64_t n, int64_t k, bool replace,
                                    const nds_array *weights, uint64_t key, int64_t *out,
                                    nds_fault *fault);

/* `length` items of the lazy permutation of 0 .. n-1: those at start, start + step, and so on. */
typedef struct {
    int64_t n;
    uint64_t key;
    int64_t start;
    int64_t step;
    int64_t length;
} nds_lazy_slice;

/* Fills `out` with the slice's items at `positions`, which count from the end if negative, or with
 * all of them if that is NULL. */
NDS_API nds_status nds_lazy_items(nds_lazy_slice slice, const nds_array *positions, int64_t *out,
                                  nds_fault *fault);

/* Fills `out` with the position of each of `values` in the slice. One that it does not hold is
 * NDS_OUT_OF_BOUNDS. */
NDS_API nds_status nds_lazy_positions(nds_lazy_slice slice, const nds_array *values, int64_t *out,
                                      nds_fault *fault);

/* ---- Ragged. `values` holds the rows' items along its first axis, and every `out` is contiguous.
 * To mask inside rows, pair nds_boolean_mask() on the values with nds_ragged_kept_offsets(). ----
 */

/* Row i is items [offsets[i], offsets[i + 1]). The `count` + 1 offsets rise from 0 to the number of
 * items, and must not change during a call. */
typedef struct {
    const int64_t *offsets;
    int64_t count;
} nds_rows;

/* Writes the offsets of the rows once only the hits are left, which are all those of a mask. */
NDS_API nds_status nds_ragged_kept_offsets(const nds_hits *hits, nds_rows rows, int64_t *out,
                                           nds_fault *fault);

/* As nds_hits_coords(), for values of `shape` under `depth` levels of rows, the outermost first.
 * Each hit has `depth` + `ndim` coordinates. */
NDS_API nds_status nds_ragged_coords(const nds_hits *hits, int depth, const nds_rows *levels,
                                     int ndim, const int64_t *shape, bool interleaved, void *out,
                                     int64_t width, nds_fault *fault);

/* As the dense kernels, with one result for each row and inner element. */
NDS_API nds_status nds_ragged_count_nonzero(const nds_array *values, nds_rows rows,
                                            const nds_array *out, nds_fault *fault);
NDS_API nds_status nds_ragged_arg_extremum(const nds_array *values, nds_rows rows, unsigned options,
                                           const nds_array *out, bool *any_empty, nds_fault *fault);

/* `out` has the shape of `values`, with (count, width) for its first axis. Row i gets the first
 * `width` of items [starts[i], ends[i]), and copies of the element at `fill` after them, or with
 * `fill_first` before them. For the rows of an nds_rows, pass offsets and offsets + 1. */
NDS_API nds_status nds_ragged_pad(const nds_array *values, const int64_t *starts,
                                  const int64_t *ends, const void *fill, bool fill_first,
                                  const nds_array *out, nds_fault *fault);

/* The sum or the mean of each row and inner element. `out` is in this machine's byte order. It
 * holds 8-byte integers for a sum of integers or bools, which wraps. Times and complex items give
 * their own kind, and the rest real floats. Floats are added as float64, in an order that only the
 * row's length and the inner shape decide, whatever the floating-point mode. Times are exact, with
 * a mean rounded towards zero. The mean of an empty row is NaN or NaT. */
NDS_API nds_status nds_ragged_sum(const nds_array *values, nds_rows rows, bool mean,
                                  const nds_array *out, nds_fault *fault);

/* Reduces each row of the slices that `indices` pick along the first axis of `array`, by NDS_SUM,
 * NDS_MEAN, NDS_MIN or NDS_MAX. The rows divide the indices in C order; if their offsets are NULL,
 * they have one length. A negative index counts from the end. `out` has a slice for each row. An
 * extreme has the type of `array`, and a sum or a mean is the one that nds_ragged_sum() would give.
 *
 * `weights` is NULL, or has real numbers in the shape of `indices`, which multiply the slices of a
 * sum or a mean. A mean is then divided by their sum. Unless both are integers or bools, the result
 * is as for floats. Times take none. `empty` and `first_empty` are as for nds_group_reduce(). */
NDS_API nds_status nds_take_reduce(const nds_array *array, const nds_array *indices, nds_rows rows,
                                   const nds_array *weights, nds_reduction reduction,
                                   const void *empty, const nds_array *out, int64_t *first_empty,
                                   nds_fault *fault);

/* Copies the element that nds_ragged_arg_extremum() finds, or the one at `initial` if that beats it
 * or there is none. `out` and `initial` are in this machine's byte order. If `initial` is NULL, no
 * element gives zero bytes. */
NDS_API nds_status nds_ragged_extremum(const nds_array *values, nds_rows rows, unsigned options,
                                       const void *initial, const nds_array *out, bool *any_empty,
                                       nds_fault *fault);

/* As nds_top_k(). Searches each of `rows`, separately for each inner element. `best` gives the
 * results' rows, none of which is longer than the one it comes from. With `rows` itself, this is a
 * stable argsort. */
NDS_API nds_status nds_ragged_top_k(const nds_array *items, nds_rows rows, bool largest,
                                    nds_rows best, const nds_array *values,
                                    const nds_array *indices, nds_fault *fault);

/* Gives each row an order of its own. `out` has the shape of `values`. */
NDS_API nds_status nds_ragged_permuted(const nds_array *values, nds_rows rows, uint64_t key,
                                       const nds_array *out, nds_fault *fault);

/* As nds_choice_lanes(), for each of `rows`. `samples` gives the rows of `out`, and so the number
 * of draws from each. A position counts within its row. */
NDS_API nds_status nds_ragged_choice(nds_rows rows, nds_rows samples, bool replace,
                                     const nds_array *weights, uint64_t key, int64_t *out,
                                     nds_fault *fault);

#ifdef __cplusplus
}
#endif

#endif
