/* One value and one slot, for the topics of the indexed writer. Nothing need be aligned. */
#ifndef NDS_SIMD_STEPS_H
#define NDS_SIMD_STEPS_H

#include "simd/integers.h"
#include "simd/updates.h"

/* If none of so many values would win, a branch beats a store. */
enum { TRIED = 16 };

NDS_INLINE int64_t load_signed(const char *item, int64_t width) {
    return nds_load_integer(item, true, width);
}

NDS_INLINE void store_integer(char *item, uint64_t value, int64_t width) {
    switch (width) {
    case 1: nds_store8(item, (uint8_t)value); break;
    case 2: nds_store16(item, (uint16_t)value); break;
    case 4: nds_store32(item, (uint32_t)value); break;
    default: nds_store64(item, value);
    }
}

NDS_INLINE float load_float(const char *item) {
    float value;
    memcpy(&value, item, sizeof value);
    return value;
}

NDS_INLINE double load_double(const char *item) {
    double value;
    memcpy(&value, item, sizeof value);
    return value;
}

NDS_INLINE void store_float(char *item, float value) {
    memcpy(item, &value, sizeof value);
}

NDS_INLINE void store_double(char *item, double value) {
    memcpy(item, &value, sizeof value);
}

/* Each kind and width of key that a loop is compiled for. */
#define EVERY_RANKING                                                                              \
    RANKED(NDS_KEY_BOOL, 1)                                                                        \
    RANKED(NDS_KEY_INTEGER, 1)                                                                     \
    RANKED(NDS_KEY_INTEGER, 2)                                                                     \
    RANKED(NDS_KEY_INTEGER, 4)                                                                     \
    RANKED(NDS_KEY_INTEGER, 8)                                                                     \
    RANKED(NDS_KEY_FLOAT, 2)                                                                       \
    RANKED(NDS_KEY_FLOAT, 4)                                                                       \
    RANKED(NDS_KEY_FLOAT, 8)

/* The steps and widths that have a loop for the caller's keys too. */
#define EVERY_COMMON_STEP                                                                          \
    STEP(NDS_STEP_COUNT, 8)                                                                        \
    STEP(NDS_STEP_ADD_INTEGER, 1)                                                                  \
    STEP(NDS_STEP_ADD_INTEGER, 2)                                                                  \
    STEP(NDS_STEP_ADD_INTEGER, 4)                                                                  \
    STEP(NDS_STEP_ADD_INTEGER, 8)                                                                  \
    STEP(NDS_STEP_ADD_REAL, 4)                                                                     \
    STEP(NDS_STEP_ADD_REAL, 8)                                                                     \
    STEP(NDS_STEP_ADD_FLOAT, 8)                                                                    \
    STEP(NDS_STEP_ADD_TOTAL, 8)                                                                    \
    STEP(NDS_STEP_LOWEST, 8)                                                                       \
    STEP(NDS_STEP_LOWEST, 16)

/* What a loop is compiled for. */
typedef struct {
    nds_step step;
    int64_t width;
    nds_key_kind ranked;
    bool rarely_wins;
    int64_t columns; /* of a short row, or 1 */
} variant;

/* A NaN in the slot stays as it is, so that adding -0.0 changes no slot. */
NDS_INLINE void add_total(char *slot, double total, int64_t width) {
    double held = width == 4 ? load_float(slot) : load_double(slot), sum = held + total;
    if (NDS_UNLIKELY(sum != sum)) {
        if (held == held) {
            store_integer(slot, width == 4 ? 0x7FC00000 : UINT64_C(0x7FF8) << 48, width);
        }
    } else if (width == 4) {
        store_float(slot, (float)sum);
    } else {
        store_double(slot, sum);
    }
}

NDS_INLINE void add_to_swapped(char *slot, double total) {
    char native[8];
    for (int k = 0; k < 8; k++) {
        native[k] = slot[7 - k];
    }
    add_total(native, total, 8);
    for (int k = 0; k < 8; k++) {
        slot[7 - k] = native[k];
    }
}

NDS_INLINE bool may_win(const char *slot, const char *value) {
    return load_signed(value, 8) <= load_signed(slot, 8);
}

NDS_INLINE void keep_lowest(char *slot, const char *value, int64_t width, bool rarely_wins) {
    int64_t held = load_signed(slot, 8), offered = load_signed(value, 8);
    if (rarely_wins && !NDS_UNLIKELY(may_win(slot, value))) {
        return;
    }
    nds_store64(slot, (uint64_t)nds_min(held, offered));
    if (width == 16) {
        uint64_t position = nds_load64(slot + 8);
        /* The highest key must still beat a slot that has no position yet. */
        uint64_t wins = 0 - (uint64_t)((offered < held) | (position == INT64_MAX));
        nds_store64(slot + 8, position ^ ((position ^ nds_load64(value + 8)) & wins));
    }
}

NDS_INLINE void keep_best(char *slot, const char *value, const nds_ranking *by, variant of) {
    int64_t best = nds_better_item(load_signed(slot, of.width), load_signed(value, of.width),
                                   nds_ranking_as(*by, of.ranked, of.width));
    store_integer(slot, (uint64_t)best, of.width);
}

NDS_INLINE void add_times(char *slot, const char *value) {
    nds_time_sum held, more;
    memcpy(&held, slot, sizeof held);
    memcpy(&more, value, sizeof more);
    held = nds_add_times(held, more);
    memcpy(slot, &held, sizeof held);
}

NDS_INLINE void combine_one(char *slot, const char *value, const nds_ranking *by, variant of) {
    switch (of.step) {
    case NDS_STEP_COPY: nds_copy_item(slot, value, of.width); break;
    case NDS_STEP_COUNT: nds_store64(slot, nds_load64(slot) + 1); break;
    case NDS_STEP_ADD_INTEGER:
        store_integer(
            slot, (uint64_t)load_signed(slot, of.width) + (uint64_t)load_signed(value, of.width),
            of.width);
        break;
    case NDS_STEP_ADD_REAL:
        if (of.width == 4) {
            store_float(slot, load_float(slot) + load_float(value));
        } else {
            store_double(slot, load_double(slot) + load_double(value));
        }
        break;
    case NDS_STEP_ADD_FLOAT: store_double(slot, load_double(slot) + load_float(value)); break;
    case NDS_STEP_ADD_TOTAL: add_total(slot, load_double(value), of.width); break;
    case NDS_STEP_ADD_SWAPPED: add_to_swapped(slot, load_double(value)); break;
    case NDS_STEP_ADD_TIMES: add_times(slot, value); break;
    case NDS_STEP_LOWEST: keep_lowest(slot, value, of.width, of.rarely_wins); break;
    case NDS_STEP_KEEP_BEST: keep_best(slot, value, by, of); break;
    }
}

NDS_INLINE int64_t value_width(variant of) {
    return of.step == NDS_STEP_ADD_FLOAT ? 4 : of.step == NDS_STEP_ADD_TOTAL ? 8 : of.width;
}

/* A short row, whose slots are doubles, is loaded whole before it is stored. So it can become one
 * vector. */
NDS_INLINE void combine(char *slots, const char *values, const nds_ranking *by, variant of) {
    if (of.columns == 1) {
        combine_one(slots, values, by, of);
    } else {
        double sums[NDS_LONGEST_SHORT_ROW];
        for (int64_t k = 0; k < of.columns; k++) {
            sums[k] = load_double(slots + 8 * k) + (of.step == NDS_STEP_ADD_FLOAT
                                                        ? load_float(values + 4 * k)
                                                        : load_double(values + 8 * k));
        }
        for (int64_t k = 0; k < of.columns; k++) {
            store_double(slots + 8 * k, sums[k]);
        }
    }
}

/* Of the values before `end`, those before this one prefetch the slots of a later value. */
NDS_INLINE int64_t prefetching_end(nds_updates u, int64_t end) {
    return u.prefetch ? nds_min(end, u.n + u.later_cells - NDS_CELLS_AHEAD) : 0;
}

/* Volatile, so that the key that is checked is the one that is used, even if another thread is
 * rewriting it. */
NDS_INLINE bool read_key(nds_raw_keys keys, int64_t i, int64_t *key) {
    *key = keys.width == 4 ? ((const volatile int32_t *)keys.data)[i]
                           : ((const volatile int64_t *)keys.data)[i];
    if (NDS_UNLIKELY((uint64_t)*key >= (uint64_t)keys.bound)) {
        *key += keys.from_end && *key < 0 ? keys.bound : 0;
        return (uint64_t)*key < (uint64_t)keys.bound;
    }
    return true;
}

NDS_INLINE bool may_have_copies(variant of) {
    return of.width == 8 && (of.step == NDS_STEP_COUNT || of.step == NDS_STEP_ADD_INTEGER ||
                             of.step == NDS_STEP_ADD_REAL || of.step == NDS_STEP_ADD_FLOAT);
}

#endif
