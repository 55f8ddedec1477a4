#include "array/pattern.h"

#include "simd/copy.h"

#include <string.h>

enum { FEWEST_ITEMS = 4 };

bool nds_pattern_init(nds_pattern *pattern, int64_t step, const int64_t *positions, int64_t n,
                      int64_t scale, int64_t width) {
    int64_t capacity = NDS_SIMD(copy)->picked_bytes, reach = 0;
    if (step < 1 || step > NDS_WIDEST_VECTOR || scale < 0 || width < 1 || n < 1 ||
        width > capacity || n * width > capacity) {
        return false;
    }
    for (int64_t i = 0; i < n; i++) {
        if (positions[i] < 0) {
            return false; /* a reversed axis puts items before the record's start */
        }
        reach = nds_max(reach, positions[i] * scale + width);
    }
    if (reach > capacity) {
        return false;
    }
    int64_t records = nds_min(capacity / (n * width), (capacity - reach) / step + 1);
    if (records * n < FEWEST_ITEMS) {
        return false;
    }
    nds_byte_picks *picks = &pattern->picks;
    pattern->records = records;
    picks->step = records * step;
    picks->reach = (records - 1) * step + reach;
    picks->count = 0;
    memset(picks->from, 0, sizeof picks->from);
    for (int64_t i = 0; i < n; i++) {
        for (int64_t byte = 0; byte < width; byte++) {
            picks->from[picks->count++] = (uint8_t)(positions[i] * scale + byte);
        }
    }
    /* Doubling, so that the copies are few and long. */
    for (int64_t total = records * picks->count, shift = step; picks->count < total; shift *= 2) {
        int64_t more = nds_min(picks->count, total - picks->count);
        const uint8_t *restrict done = picks->from;
        uint8_t *restrict next = picks->from + picks->count;
        for (int64_t i = 0; i < more; i++) {
            next[i] = (uint8_t)(done[i] + shift);
        }
        picks->count += more;
    }
    return true;
}
