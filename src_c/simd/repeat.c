#include "simd/repeat.h"

#include "array/items.h"
#include "simd/tiers/vector.h"

static int64_t narrow_counts(uint8_t *out, const int64_t *counts, int64_t n, int64_t *largest) {
    uint64_t bits = 0;
    NDS_INDEPENDENT
    for (int64_t i = 0; i < n; i++) {
        bits |= (uint64_t)counts[i];
        out[i] = (uint8_t)counts[i];
    }
    uint32_t sum = 0;
    uint8_t most = 0;
    for (int64_t i = 0; i < n; i++) {
        sum += out[i];
        most = out[i] > most ? out[i] : most;
    }
    *largest = most;
    return bits > UINT8_MAX ? -1 : (int64_t)sum;
}

NDS_INLINE vec item_in_every_slot(const char *item, int64_t width) {
    return vec_repeat(width == 1   ? (int8_t)nds_load8(item)
                      : width == 2 ? (int16_t)nds_load16(item)
                                   : nds_load_index(item, 0, width),
                      width);
}

/* Each item is first stored `group_bytes` wide whatever its count, so the usual counts cause no
 * branch. The next item overwrites the excess. */
NDS_INLINE int64_t repeat_in_groups(char **out, const char *end, const char *items,
                                    nds_counts counts, int64_t n, int64_t group_bytes,
                                    int64_t width) {
    char *to = *out;
    int64_t i = 0;
    for (int64_t left = end - to - group_bytes; i < n; i++) {
        int64_t bytes = nds_count_at(counts, i) * width, done = 0;
        if (NDS_UNLIKELY((left -= bytes) < 0)) {
            break;
        }
        vec copies = item_in_every_slot(items + i * width, width);
        do {
            for (int64_t at = 0; at < group_bytes; at += VEC_BYTES) {
                vec_store(to + done + at, copies);
            }
        } while (NDS_UNLIKELY((done += group_bytes) < bytes));
        to += bytes;
    }
    *out = to;
    return i;
}

NDS_INLINE int64_t repeat_of_width(char **out, const char *end, const char *items,
                                   nds_counts counts, int64_t n, int64_t usual, int64_t width) {
    if (usual <= VEC_BYTES / width) {
        return repeat_in_groups(out, end, items, counts, n, VEC_BYTES, width);
    }
    return usual <= 2 * VEC_BYTES / width
               ? repeat_in_groups(out, end, items, counts, n, 2 * VEC_BYTES, width)
               : repeat_in_groups(out, end, items, counts, n, 4 * VEC_BYTES, width);
}

/* The same for other widths, which fill up to `vectors` vectors. Each copy overwrites the excess of
 * the one before, and `group` copies are stored whatever the count. */
NDS_INLINE int64_t repeat_overlapping(char **out, const char *end, const char *items,
                                      nds_counts counts, int64_t n, int64_t group, int vectors,
                                      int64_t width) {
    const int64_t reach = vectors * VEC_BYTES, readable = n - (reach - 1) / width;
    char *to = *out;
    int64_t i = 0;
    for (int64_t left = end - to - group * width - reach; i < readable; i++) {
        int64_t bytes = nds_count_at(counts, i) * width, done = 0;
        if (NDS_UNLIKELY((left -= bytes) < 0)) {
            break;
        }
        vec low = vec_load(items + i * width),
            high = vec_load(items + i * width + reach - VEC_BYTES);
        do {
            for (int64_t copy = 0; copy < group; copy++, done += width) {
                vec_store(to + done, low);
                if (vectors > 1) {
                    vec_store(to + done + VEC_BYTES, high);
                }
            }
        } while (NDS_UNLIKELY(done < bytes));
        to += bytes;
    }
    *out = to;
    return i;
}

NDS_INLINE int64_t repeat_of_any_width(char **out, const char *end, const char *items,
                                       nds_counts counts, int64_t n, int64_t usual, int64_t width) {
    if (width > VEC_BYTES) {
        return width > 2 * VEC_BYTES
                   ? 0
                   : repeat_overlapping(out, end, items, counts, n, nds_min(usual, 4), 2, width);
    }
    return usual <= 2   ? repeat_overlapping(out, end, items, counts, n, 2, 1, width)
           : usual <= 5 ? repeat_overlapping(out, end, items, counts, n, 4, 1, width)
                        : repeat_overlapping(out, end, items, counts, n, 8, 1, width);
}

NDS_INLINE int64_t repeat_by_width(char **out, const char *end, const char *items,
                                   nds_counts counts, int64_t n, int64_t usual, int64_t width) {
    switch (width) {
    case 1: return repeat_of_width(out, end, items, counts, n, usual, 1);
    case 2: return repeat_of_width(out, end, items, counts, n, usual, 2);
    case 4: return repeat_of_width(out, end, items, counts, n, usual, 4);
    case 8: return repeat_of_width(out, end, items, counts, n, usual, 8);
    default: return repeat_of_any_width(out, end, items, counts, n, usual, width);
    }
}

static int64_t repeat(char **out, const char *end, const char *items, nds_counts counts, int64_t n,
                      int64_t usual, int64_t width) {
    nds_counts wide = {counts.data, true}, narrow = {counts.data, false};
    return counts.wide ? repeat_by_width(out, end, items, wide, n, usual, width)
                       : repeat_by_width(out, end, items, narrow, n, usual, width);
}

NDS_DEFINE_TOPIC(repeat) = {.narrow_counts = narrow_counts, .repeat = repeat};
