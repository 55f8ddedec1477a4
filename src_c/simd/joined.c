#include "simd/joined.h"

#if TIER_X86
#include "simd/steps.h"
#include "simd/tiers/avx2/joined.h"

/* With a width of 0 there are no keys. */
NDS_INLINE bool find_slots(nds_updates u, nds_raw_keys keys, int64_t i, char **slots) {
    int64_t cell;
    if (keys.width == 0) {
        cell = u.cells[i];
    } else if (!read_key(keys, i, &cell)) {
        return false;
    }
    *slots = u.slots + cell * u.cell_step;
    return true;
}

NDS_INLINE bool update_last_value(nds_updates u, const nds_joined *joined, nds_raw_keys keys) {
    char *slots;
    if (!find_slots(u, keys, u.n - 1, &slots)) {
        return false;
    }
    for (int k = 0; k < joined->count; k++) {
        nds_step step = joined->reals >> k & 1      ? NDS_STEP_ADD_REAL
                        : joined->integers >> k & 1 ? NDS_STEP_ADD_INTEGER
                                                    : NDS_STEP_LOWEST;
        combine(slots + 8 * k, joined->words[k] + 8 * (u.n - 1), NULL,
                (variant){step, 8, NDS_KEY_INTEGER, false, 1});
    }
    return true;
}

NDS_INLINE bool update_pair(nds_updates u, const nds_joined *joined, nds_raw_keys keys, int64_t i,
                            int count) {
    char *cells[2];
    if (!find_slots(u, keys, i, &cells[0]) || !find_slots(u, keys, i + 1, &cells[1])) {
        return false;
    }
    step_two_cells(cells, 0, joined->words, i, count == 2 ? 2 : 4, joined->reals, joined->integers);
    if (count == 8) {
        step_two_cells(cells, 32, joined->words + 4, i, 4, joined->reals >> 4,
                       joined->integers >> 4);
    }
    return true;
}

/* It takes copies, which its stores cannot alias. */
NDS_INLINE bool update_pairs(nds_updates u, nds_joined joined, nds_raw_keys keys, int count) {
    for (int64_t first = 0; first < u.n; first += NDS_FETCH_EVERY) {
        int64_t i = first, end = nds_min(first + NDS_FETCH_EVERY, u.n);
        nds_fetch_some(u.ahead);
        for (int64_t stop = keys.width ? 0 : prefetching_end(u, end); i + 2 <= stop; i += 2) {
            NDS_PREFETCH(u.slots + u.cells[i + NDS_CELLS_AHEAD] * u.cell_step);
            NDS_PREFETCH(u.slots + u.cells[i + NDS_CELLS_AHEAD + 1] * u.cell_step);
            update_pair(u, &joined, keys, i, count);
        }
#pragma GCC unroll 2
        for (; i + 2 <= end; i += 2) {
            if (!update_pair(u, &joined, keys, i, count)) {
                return false;
            }
        }
    }
    return true;
}

NDS_INLINE bool update_as(const nds_updates *u, const nds_joined *joined, nds_raw_keys keys,
                          int64_t key_width) {
    keys.width = key_width;
    bool good = joined->count == 2   ? update_pairs(*u, *joined, keys, 2)
                : joined->count == 4 ? update_pairs(*u, *joined, keys, 4)
                                     : update_pairs(*u, *joined, keys, 8);
    return good && (u->n % 2 == 0 || update_last_value(*u, joined, keys));
}

static bool update(const nds_updates *u, const nds_joined *joined, const nds_raw_keys *keys) {
    return !keys              ? update_as(u, joined, (nds_raw_keys){0}, 0)
           : keys->width == 4 ? update_as(u, joined, *keys, 4)
                              : update_as(u, joined, *keys, 8);
}

NDS_DEFINE_TOPIC(joined) = {.update = update};
#else
NDS_DEFINE_TOPIC(joined) = {.update = NULL};
#endif
