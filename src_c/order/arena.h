/* An arena (a bump allocator) lays several buffers out in one block. The code that claims them runs
 * twice: without a block to learn the size, and then with one. */
#ifndef NDS_ARENA_H
#define NDS_ARENA_H

#include "order/sort.h"

typedef struct {
    char *block;
    int64_t used; /* stops at a size that no allocation can have */
} nds_arena;

NDS_INLINE void *nds_claim(nds_arena *arena, int64_t count, int64_t width) {
    const int64_t too_much = INT64_C(1) << 58;
    char *start = arena->block ? arena->block + arena->used : NULL;
    int64_t lines = nds_min(count, too_much) * width / NDS_CACHE_LINE + 1;
    arena->used = nds_min(arena->used + lines * NDS_CACHE_LINE, too_much);
    return start;
}

NDS_INLINE nds_entries nds_claim_entries(nds_arena *arena, int64_t count, int64_t width) {
    char *keys = nds_claim(arena, count, width);
    return (nds_entries){keys, nds_claim(arena, count, width)};
}

NDS_INLINE nds_sorter nds_claim_sorter(nds_arena *arena, const nds_key_loops *loops, int64_t n) {
    nds_sorter sorter = {.loops = loops};
    sorter.entries = nds_claim_entries(arena, n, loops->width);
    sorter.spare = nds_claim_entries(arena, n, loops->width);
    sorter.counts = nds_claim(arena, nds_sort_counts(n), sizeof *sorter.counts);
    return sorter;
}

#endif
