/* What the ragged kernels share: checks of rows, sums of lengths, and copies of rows. */
#ifndef NDS_ROWS_H
#define NDS_ROWS_H

#include "array/check_rows.h"
#include "array/for_rows.h"
#include "array/items.h"
#include "array/offsets.h"
#include "array/view.h"
#include "runtime/parallel.h"

/* As nds_check_rows(), for the rows of valid `values`. Valid `out` must be contiguous, with their
 * inner shape and `length` items. */
nds_status nds_check_row_work(const nds_array *values, nds_rows rows, const nds_array *out,
                              int64_t length, nds_fault *fault);

/* Two ways to add up the lengths of rows [first, end). */
typedef struct {
    int64_t row_cost;
    /* Returns their sum, which may wrap, and writes nothing. */
    uint64_t (*total)(const void *job, int64_t first, int64_t end);
    /* Writes their offsets, given that of `first`. Returns the first bad row, or NDS_NO_FAULT. */
    int64_t (*write)(const void *job, int64_t first, int64_t end, int64_t offset);
} nds_length_sums;

/* A parallel prefix sum over `count` rows, by the reduce-then-scan method. Returns the first bad
 * row, or NDS_NO_FAULT. */
int64_t nds_prefix_sum(int64_t count, const nds_length_sums *sums, const void *job);

/* How many of the next `count` rows to take at once, with at most `most_items` in all. */
NDS_INLINE int64_t nds_rows_within(const int64_t *offsets, int64_t count, int64_t most_items) {
    while (offsets[count] - offsets[0] > most_items) {
        count /= 2;
    }
    return count;
}

/* Makes `row`, a copy of `values`, describe items [first, end) of its first axis. */
NDS_INLINE void nds_narrow_to(nds_array *row, const nds_array *values, int64_t first, int64_t end) {
    row->data = values->data + first * values->strides[0];
    row->shape[0] = end - first;
}

/* Copies items [first, first + n) of a view whose items have `inner` elements. */
NDS_INLINE void nds_copy_items(const nds_view *view, int64_t inner, int64_t first, int64_t n,
                               char *out) {
    if (view->contiguous) {
        nds_copy_item(out, view->data + first * inner * view->width, n * inner * view->width);
    } else {
        nds_view_copy(view, first * inner, n * inner, out);
    }
}

/* Copies a short span in whole windows (blocks of a constant size), so that few branches depend on
 * its length. The caller then overwrites the excess. Both arrays have `available` bytes from here
 * on. */
NDS_INLINE void nds_copy_span(char *out, const char *source, int64_t bytes, int64_t available,
                              int64_t window) {
    if (NDS_UNLIKELY(bytes > 2 * window || available < 2 * window)) {
        memcpy(out, source, (size_t)bytes);
        return;
    }
    memcpy(out, source, (size_t)window);
    if (bytes > window) {
        memcpy(out + window, source + window, (size_t)window);
    }
}

#endif
