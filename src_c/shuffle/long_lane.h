/* Lanes of more than one bucket: a stable counting sort by label, then Fisher-Yates on each bucket
 * while it is in the cache, both on all threads. */
#ifndef NDS_LONG_LANE_H
#define NDS_LONG_LANE_H

#include "select/transfer.h"
#include "shuffle/label_sort.h"

/* Items up to NDS_NARROW_ITEM bytes are faster to move directly than through an index. In place,
 * slices under NDS_SMALL_SLICE bytes move directly too, since an index would be too large. */
enum { NDS_NARROW_ITEM = 16, NDS_SMALL_SLICE = 64 };

/* Lane i of `transfer` takes the order at `origin` + i * `origin_step`. Only a sole lane may run
 * through several axes. In place, the memory must be private. Fails before it moves anything. */
nds_status nds_shuffle_long_lanes(const nds_transfer *transfer, nds_stream stream, int64_t origin,
                                  int64_t origin_step);

/* Writes the order at `origin` as integers, through a sort of `width` 4 or 8 that is not in place.
 */
void nds_long_order(const nds_label_sort *sort, int64_t origin, char *out);

#endif
