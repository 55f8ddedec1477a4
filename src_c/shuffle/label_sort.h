/* Step 1 of a long lane's shuffle: a stable counting sort by label, on all threads.
 *
 * Writing items straight to hundreds of buckets would miss the TLB on each one. So each chunk of
 * the lane deals its items to a tray per label, which is emptied when full. The sorted lane is cut
 * into cells of a tray's size, and a tray holds one cell's items.
 *
 * In place, a full tray is parked in a cell that its chunk has already read, and the cells are then
 * put in order. A chunk's items of one label seldom start or end with a cell: the part before the
 * first whole cell waits among the `heads`, and the part after the last stays in the tray. */
#ifndef NDS_LABEL_SORT_H
#define NDS_LABEL_SORT_H

#include "array/copy.h"
#include "shuffle/stream.h"

/* Everything that lanes of one length and width need, so that no lane can fail halfway. */
typedef struct {
    nds_stream stream;
    int64_t n;
    int64_t width;
    int64_t labels;
    int64_t
        pitch; /* the trays of a chunk, with spare ones that keep threads off each other's lines */
    int64_t chunks;
    int64_t cell;     /* in items, a power of two */
    int64_t *cursors; /* [chunk][label] */
    uint32_t *slots;  /* [chunk][label]: each tray's next free place among its chunk's */
    char *trays;      /* [chunk][label][cell] */
    char *heads;      /* the same; this and the rest are NULL unless in place */
    int64_t *sources; /* [cell of the lane] */
    int64_t *parked;  /* [chunk]: the first of its cells that has no tray parked in it */
} nds_label_sort;

nds_status nds_label_sort_init(nds_label_sort *sort, nds_stream stream, int64_t n, int64_t width,
                               bool in_place);
void nds_label_sort_free(nds_label_sort *sort);

/* Each grid is one line. In place, `sorted` is `src`; otherwise it is contiguous, and a `src`
 * without data stands for the integers 0 .. n-1, of `width` 4 or 8. */
void nds_sort_by_label(const nds_label_sort *sort, int64_t origin, nds_grid sorted, nds_grid src);

/* After the sort: brings in those of a bucket's items that still wait outside the lane. */
void nds_complete_bucket(const nds_label_sort *sort, int64_t label, nds_grid sorted);

/* After the sort, for a label up to `labels`. The last chunk's cursors end each bucket. */
NDS_INLINE int64_t nds_bucket_start(const nds_label_sort *sort, int64_t label) {
    return label > 0 ? sort->cursors[(sort->chunks - 1) * sort->pitch + label - 1] : 0;
}

NDS_INLINE nds_grid nds_items_from(nds_grid lane, int64_t position) {
    return (nds_grid){lane.data + position * lane.step, 0, lane.step};
}

#endif
