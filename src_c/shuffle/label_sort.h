/* Step 1 of a long lane's shuffle: a stable counting sort by label, on all threads.
 *
 * The lane is cut into one chunk for each thread. A first pass counts each chunk's labels, which
 * tells where its items of each label go. A second pass distributes the items.
 *
 * Writing each item straight to one of hundreds of buckets would miss the TLB every time. So the
 * second pass uses software write-combining: a chunk collects its items in one small buffer for
 * each label, and flushes a buffer when it is full. Think of the sorted lane as cut into blocks of
 * a buffer's length. A buffer always collects the items of one such block.
 *
 * In place, that block may still hold unread items. So a full buffer is flushed to a block that
 * its chunk has already read, and the blocks are put in order afterwards, as in IPS4o (Axtmann et
 * al., 2017). A chunk's items of one label seldom start or end where a block does. Those before
 * their first whole block wait in `heads`, and those after their last wait in the buffer, until
 * nds_complete_bucket(). Many items are thus outside the array at once, so this is only for private
 * memory: see target.h. */
#ifndef NDS_LABEL_SORT_H
#define NDS_LABEL_SORT_H

#include "shuffle/lane.h"
#include "shuffle/stream.h"

/* All the scratch for lanes of one length and width, so that no lane can fail halfway. While items
 * are counted and distributed, an entry under [chunk] is used only by the thread on that chunk. */
typedef struct {
    nds_stream stream;
    int64_t n;
    int64_t width;
    int64_t labels;
    int64_t chunks;
    /* The entries that a chunk has in a [chunk][label] table. Spare ones follow the labels, so that
     * two threads never write to one cache line. */
    int64_t chunk_stride;
    int64_t block_length; /* in items, a power of two */
    int64_t *cursors;     /* [chunk][label]: where the buffer's items go in the sorted lane */
    uint32_t *next_slots; /* [chunk][label]: the buffer's next free slot, among all its chunk's */
    char *buffers;        /* [chunk][label][block_length] */
    /* The rest are NULL unless the sort is in place. */
    char *heads;         /* [chunk][label][block_length] */
    int64_t *sources;    /* [block], as in nds_blocks; set by the chunk that flushes its items */
    int64_t *first_free; /* [chunk]: the first of its blocks that no buffer was flushed to */
} nds_label_sort;

nds_status nds_label_sort_init(nds_label_sort *sort, nds_stream stream, int64_t n, int64_t width,
                               bool in_place);
void nds_label_sort_free(nds_label_sort *sort);

/* Sorts the lane at `origin`. In place, `sorted` is `src`. A `src` without data stands for the
 * integers 0 .. n-1, of `width` 4 or 8. */
void nds_sort_by_label(const nds_label_sort *sort, int64_t origin, nds_lane sorted, nds_lane src);

/* After the sort: copies in those of a bucket's items that still wait outside the lane. */
void nds_complete_bucket(const nds_label_sort *sort, int64_t label, nds_lane sorted);

/* After the sort, for a label up to `labels`. A bucket starts where the last chunk's cursor for the
 * label before it has stopped. */
NDS_INLINE int64_t nds_bucket_start(const nds_label_sort *sort, int64_t label) {
    return label > 0 ? sort->cursors[(sort->chunks - 1) * sort->chunk_stride + label - 1] : 0;
}

#endif
