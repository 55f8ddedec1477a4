#include "simd/joined.h"

#if TIER_X86
#include "simd/steps.h"
#include "simd/tiers/avx2/joined.h"

NDS_INLINE void update_last_value(nds_updates u, const nds_joined *joined) {
    char *slots = u.slots + u.cells[u.n - 1] * u.cell_step;
    for (int k = 0; k < joined->count; k++) {
        nds_step step = joined->reals >> k & 1      ? NDS_STEP_ADD_REAL
                        : joined->integers >> k & 1 ? NDS_STEP_ADD_INTEGER
                                                    : NDS_STEP_LOWEST;
        combine(slots + 8 * k, joined->words[k] + 8 * (u.n - 1), NULL,
                (variant){step, 8, NDS_KEY_INTEGER, false, 1});
    }
}

NDS_INLINE void update_pair(nds_updates u, const nds_joined *joined, int64_t i, int count) {
    char *cells[2] = {u.slots + u.cells[i] * u.cell_step, u.slots + u.cells[i + 1] * u.cell_step};
    step_two_cells(cells, 0, joined->words, i, count == 2 ? 2 : 4, joined->reals, joined->integers);
    if (count == 8) {
        step_two_cells(cells, 32, joined->words + 4, i, 4, joined->reals >> 4,
                       joined->integers >> 4);
    }
}

/* It takes copies, which its stores cannot alias. */
NDS_INLINE void update_as(nds_updates u, nds_joined joined, int count) {
    for (int64_t first = 0; first < u.n; first += NDS_FETCH_EVERY) {
        int64_t i = first, end = nds_min(first + NDS_FETCH_EVERY, u.n);
        nds_fetch_some(u.ahead);
        for (int64_t stop = prefetching_end(u, end); i + 2 <= stop; i += 2) {
            NDS_PREFETCH(u.slots + u.cells[i + NDS_CELLS_AHEAD] * u.cell_step);
            NDS_PREFETCH(u.slots + u.cells[i + NDS_CELLS_AHEAD + 1] * u.cell_step);
            update_pair(u, &joined, i, count);
        }
#pragma GCC unroll 2
        for (; i + 2 <= end; i += 2) {
            update_pair(u, &joined, i, count);
        }
    }
}

static void update(const nds_updates *u, const nds_joined *joined) {
    switch (joined->count) {
    case 2: update_as(*u, *joined, 2); break;
    case 4: update_as(*u, *joined, 4); break;
    default: update_as(*u, *joined, 8);
    }
    if (u->n % 2) {
        update_last_value(*u, joined);
    }
}

NDS_DEFINE_TOPIC(joined) = {.update = update};
#else
NDS_DEFINE_TOPIC(joined) = {.update = NULL};
#endif
