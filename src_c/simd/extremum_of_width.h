/* The searches for items of BITS bits. extremum.c includes this once for each width. */

NDS_INLINE KEY NAMED(lower)(KEY a, KEY b) {
    return a < b ? a : b;
}

NDS_INLINE KEY NAMED(key_at)(const char *items, int64_t i, nds_ranking by) {
    return NAMED(nds_key_of)((KEY)NAMED(nds_load)(items + i * WIDTH), by);
}

NDS_INLINE void NAMED(lowest_across)(int64_t *restrict keys, int64_t *restrict lines_found,
                                     const char *items, int64_t n, int64_t lines, int64_t line_step,
                                     nds_ranking by) {
#if BITS == 64
    KEY *lowest = keys, *found = lines_found;
#else
    KEY lowest[NDS_ACROSS_LENGTH], found[NDS_ACROSS_LENGTH];
#endif
    for (int64_t i = 0; i < n; i++) {
        lowest[i] = NAMED(key_at)(items, i, by);
        found[i] = 0;
    }
    int64_t ahead = line_step * nds_max(LINES_AHEAD, BYTES_AHEAD / (n * WIDTH));
    for (KEY line = 1; line < lines; line++) {
        items += line_step;
        nds_prefetch_span(items, ahead, nds_min(n * WIDTH, 512));
        for (int64_t i = 0; i < n; i++) {
            KEY key = NAMED(key_at)(items, i, by), old = lowest[i];
            /* Lines only count up, so a maximum records the last improvement without a branch. */
            KEY candidate = ALL_IF(key < old) & line;
            found[i] = candidate > found[i] ? candidate : found[i];
            lowest[i] = key < old ? key : old;
        }
    }
    for (int64_t i = 0; BITS < 64 && i < n; i++) {
        keys[i] = lowest[i];
        lines_found[i] = found[i];
    }
}

/* A step takes a group of four vectors, which start `starts` items in. Each slot of a vector keeps
 * its lowest key and the step that found it, so only one group is read twice. The last step
 * overlaps the one before, and in a short lane the vectors overlap, so there is no scalar tail. */
NDS_INLINE void NAMED(search_groups)(int64_t *key, int64_t *position, const char *items, int64_t n,
                                     int slots, int64_t reach, nds_ranking by) {
    const int64_t starts[] = {0, nds_min(slots, reach), nds_min(2 * slots, reach), reach};
    const int64_t span = reach + slots, last = n - span;
    KEY low[REGISTER_BYTES / WIDTH], found[REGISTER_BYTES / WIDTH], step = 0;
    ONE_VECTOR
    for (int i = 0; i < slots; i++) {
        low[i] = KEY_MAX;
        found[i] = 0;
    }
    for (int64_t first = 0; first < n; first += span, step++) {
        const char *group = items + nds_min(first, last) * WIDTH;
        nds_prefetch_span(group, NDS_STREAM_AHEAD, 4 * slots * WIDTH);
        ONE_VECTOR
        for (int i = 0; i < slots; i++) {
            KEY a = NAMED(key_at)(group, i, by), b = NAMED(key_at)(group, starts[1] + i, by),
                c = NAMED(key_at)(group, starts[2] + i, by),
                d = NAMED(key_at)(group, starts[3] + i, by);
            KEY least = NAMED(lower)(NAMED(lower)(a, b), NAMED(lower)(c, d));
            KEY better = ALL_IF(least < low[i]);
            found[i] = (KEY)((found[i] & ~better) | (step & better));
            low[i] = NAMED(lower)(least, low[i]);
        }
    }

    KEY lowest = KEY_MAX, first_step = KEY_MAX;
    ONE_VECTOR
    for (int i = 0; i < slots; i++) {
        lowest = NAMED(lower)(low[i], lowest);
    }
    ONE_VECTOR
    for (int i = 0; i < slots; i++) {
        KEY candidate = (KEY)(found[i] | (ALL_IF(low[i] != lowest) & KEY_MAX));
        first_step = NAMED(lower)(candidate, first_step);
    }
    const int64_t first = nds_min(first_step * span, last);
    UNSIGNED place = (UNSIGNED)(span - 1); /* in case another thread has changed the items */
    ONE_VECTOR
    for (int i = 0; i < slots; i++) {
        UNSIGNED candidate = (UNSIGNED)-1;
        for (int vector = 3; vector >= 0; vector--) {
            bool same = NAMED(key_at)(items, first + starts[vector] + i, by) == lowest;
            candidate = same ? (UNSIGNED)((UNSIGNED)starts[vector] + (UNSIGNED)i) : candidate;
        }
        place = candidate < place ? candidate : place;
    }
    *key = lowest;
    *position = first + (int64_t)place;
}

NDS_INLINE void NAMED(search_items)(int64_t *key, int64_t *position, const char *items, int64_t n,
                                    nds_ranking by) {
    int64_t lowest = INT64_MAX, found = 0;
    for (int64_t i = 0; i < n; i++) {
        int64_t own = NAMED(key_at)(items, i, by);
        found = own < lowest ? i : found;
        lowest = nds_min(own, lowest);
    }
    *key = lowest, *position = found;
}

NDS_INLINE void NAMED(lowest_of_lanes)(int64_t *restrict keys, int64_t *restrict positions,
                                       const char *items, int64_t n, int64_t lanes,
                                       int64_t lane_step, nds_ranking by) {
    enum { WIDE = REGISTER_BYTES / WIDTH, NARROW = 16 / WIDTH };
    int64_t lane = 0;
#if TIER_X86
    lane = lowest_of_wide_lanes(keys, positions, items, n, lanes, lane_step, by);
#endif
    for (; lane < lanes; lane++) {
        const char *own = items + lane * lane_step;
        if (n >= 4 * WIDE) {
            NAMED(search_groups)(keys + lane, positions + lane, own, n, WIDE, 3 * WIDE, by);
        } else if (n >= NARROW) {
            int64_t reach = nds_min(n - NARROW, 3 * NARROW);
            NAMED(search_groups)(keys + lane, positions + lane, own, n, NARROW, reach, by);
        } else {
            NAMED(search_items)(keys + lane, positions + lane, own, n, by);
        }
    }
}

#include "simd/extremum_rows.h"
#if BITS >= 32
#include "simd/extremum_complex.h"
#endif

#undef BITS
