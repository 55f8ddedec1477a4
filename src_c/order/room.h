/* Laying several buffers out in one block. The same code runs twice: without a block to learn the
 * size, and then with one. */
#ifndef NDS_ROOM_H
#define NDS_ROOM_H

#include "order/sort.h"

typedef struct {
    char *block;
    int64_t used; /* stops at a size that no allocation can have */
} nds_room;

NDS_INLINE void *nds_claim(nds_room *room, int64_t count, int64_t width) {
    const int64_t too_much = INT64_C(1) << 58;
    char *start = room->block ? room->block + room->used : NULL;
    int64_t lines = nds_min(count, too_much) * width / NDS_CACHE_LINE + 1;
    room->used = nds_min(room->used + lines * NDS_CACHE_LINE, too_much);
    return start;
}

NDS_INLINE nds_entries nds_claim_entries(nds_room *room, int64_t count, int64_t width) {
    char *keys = nds_claim(room, count, width);
    return (nds_entries){keys, nds_claim(room, count, width)};
}

NDS_INLINE nds_sorter nds_claim_sorter(nds_room *room, const nds_key_loops *loops, int64_t n) {
    nds_sorter sorter = {.loops = loops};
    sorter.entries = nds_claim_entries(room, n, loops->width);
    sorter.spare = nds_claim_entries(room, n, loops->width);
    sorter.counts = nds_claim(room, nds_sort_counts(n), sizeof *sorter.counts);
    return sorter;
}

#endif
