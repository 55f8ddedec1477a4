/* An array as one sequence in C order. Kernels work on contiguous batches of it: in place where the
 * layout allows, and otherwise through a buffer small enough to stay in L1. */
#ifndef NDS_VIEW_H
#define NDS_VIEW_H

#include "array/walk.h"

/* The items in a batch, and the spare ones after them that a whole-vector store may overwrite. */
enum { NDS_BATCH = 1024, NDS_BATCH_SLACK = 80 };

typedef struct {
    char *data;
    nds_kind kind;
    bool swapped;
    bool contiguous;
    int64_t width;
    nds_walk walk;
} nds_view;

void nds_view_init(nds_view *view, const nds_array *array);
/* A view of the axes from `first_axis` on. */
void nds_view_init_from(nds_view *view, const nds_array *array, int first_axis);

/* The same, but visiting `count` of those axes in the given order. */
void nds_view_init_in_order(nds_view *view, const nds_array *array, int first_axis,
                            const int *order, int count);

/* Completes a view whose walk the caller has built. */
void nds_view_over_walk(nds_view *view, const nds_array *array, int64_t width);

/* What reading or writing one item costs, for nds_parallel_for(). */
NDS_INLINE int64_t nds_view_cost(const nds_view *view) {
    return view->contiguous ? view->width : view->width + 8;
}

/* Returns items [first, first + n), which are in `buffer` unless they were contiguous. */
const char *nds_view_read(const nds_view *view, int64_t first, int64_t n, void *buffer);

/* The same, but always into `buffer`. */
void nds_view_copy(const nds_view *view, int64_t first, int64_t n, void *buffer);

/* Where to put the items from `first` on; nds_view_commit() then completes the write. `shift`
 * moves the whole view by so many bytes. */
NDS_INLINE char *nds_view_target(const nds_view *view, int64_t shift, int64_t first, void *buffer) {
    return view->contiguous ? view->data + shift + first * view->width : (char *)buffer;
}
void nds_view_commit(const nds_view *view, int64_t shift, int64_t first, int64_t n, void *buffer);

#endif
