/* The search_groups() of extremum_of_width.h, for items of 4 and 8 bytes on x86. It compares floats
 * as numbers, which takes one operation where their key takes seven, and so it must give up at a
 * NaN. */
#ifndef NDS_SIMD_EXTREMUM_WIDE_LANES_H
#define NDS_SIMD_EXTREMUM_WIDE_LANES_H

#include "simd/ranking.h"
#include "simd/tiers/vector.h"

NDS_INLINE vec same_slots(vec a, vec b, bool floats, int64_t width) {
    return floats ? vec_equal_floats(a, b, width) : vec_equal(a, b, width);
}

NDS_INLINE vec lower_slots(vec a, vec b, bool floats, int64_t width) {
    return floats ? vec_min_floats(a, b, width) : vec_min(a, b, width);
}

/* As vec_lowest(). */
NDS_INLINE vec lowest_slot(vec a, bool floats, int64_t width) {
    a = lower_slots(a, vec_swap_neighbours(a, 16), floats, width);
    a = lower_slots(a, vec_swap_neighbours(a, 8), floats, width);
    return width == 8 ? a : lower_slots(a, vec_swap_neighbours(a, 4), floats, width);
}

/* Returns false at a NaN. The group's last vector starts `reach` items in. */
NDS_INLINE bool search_wide_lane(int64_t *key, int64_t *position, const char *items, int64_t n,
                                 int64_t reach, vec flip, nds_ranking by) {
    const bool floats = by.kind == NDS_KEY_FLOAT;
    const int64_t width = by.width, slots = VEC_BYTES / width, span = reach + slots;
    const int64_t starts[] = {0, nds_min(slots, reach), nds_min(2 * slots, reach), reach};
    const vec one = vec_repeat(1, 4);
    vec low = vec_xor(vec_load(items), flip), nans = vec_zero(), found = nans, step = nans;
    for (int64_t first = 0; first < n; first += span, step = vec_add(step, one, 4)) {
        const char *group = items + nds_min(first, n - span) * width;
        nds_prefetch_span(group, NDS_STREAM_AHEAD, 4 * VEC_BYTES);
        vec a = vec_xor(vec_load(group), flip);
        vec b = vec_xor(vec_load(group + starts[1] * width), flip);
        vec c = vec_xor(vec_load(group + starts[2] * width), flip);
        vec d = vec_xor(vec_load(group + starts[3] * width), flip);
        vec old = low, least = lower_slots(lower_slots(a, b, floats, width),
                                           lower_slots(c, d, floats, width), floats, width);
        low = lower_slots(least, old, floats, width);
        found = vec_max32(found, vec_and_not(step, same_slots(low, old, floats, width)));
        if (floats) {
            nans = vec_or(nans, vec_or(vec_either_nan(a, b, width), vec_either_nan(c, d, width)));
        }
    }
    if (floats && vec_flag_bits(nans, width)) {
        return false;
    }

    vec lowest = lowest_slot(low, floats, width);
    int64_t first = 0;
    if (n > span) {
        found = vec_select(same_slots(low, lowest, floats, width), found, step, width);
        first = nds_min(vec_first(vec_lowest(found, 4), 4) * span, n - span);
    }
    uint32_t matches = 1u << (span - 1); /* in case another thread has changed the items */
    for (int vector = 0; vector < 4; vector++) {
        vec own = vec_xor(vec_load(items + (first + starts[vector]) * width), flip);
        matches |= vec_flag_bits(same_slots(own, lowest, floats, width), width) << starts[vector];
    }
    *position = first + nds_lowest_bit(matches);
    /* The slots are flipped already, and none is a NaN. */
    by.flip = by.shift = 0, by.infinity = INT64_MAX;
    *key = nds_key_of64(vec_first(lowest, width), by);
    return true;
}

/* Returns how many lanes it did. After one NaN there are often more, so it stops there. */
NDS_INLINE int64_t lowest_of_wide_lanes(int64_t *restrict keys, int64_t *restrict positions,
                                        const char *items, int64_t n, int64_t lanes,
                                        int64_t lane_step, nds_ranking by) {
    if (by.width < 4 || n * by.width < VEC_BYTES || by.shift != 0) {
        return 0;
    }
    int64_t sign = ~(INT64_MAX >> (64 - 8 * by.width)), slots = VEC_BYTES / by.width, lane = 0;
    vec flip = vec_repeat(by.kind == NDS_KEY_FLOAT ? by.flip & sign : by.flip, by.width);
    while (lane < lanes &&
           (n >= 4 * slots
                ? search_wide_lane(keys + lane, positions + lane, items, n, 3 * slots, flip, by)
                : search_wide_lane(keys + lane, positions + lane, items, n, n - slots, flip, by))) {
        lane++, items += lane_step;
    }
    return lane;
}

#endif
