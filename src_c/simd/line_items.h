/* Lines, and how their elements are read, for the topics `lines` and `picks`. */
#ifndef NDS_SIMD_LINE_ITEMS_H
#define NDS_SIMD_LINE_ITEMS_H

#include "array/floats.h"
#include "array/items.h"
#include "simd/sums.h"

enum { NDS_MOST_LINES_AHEAD = 64 };

/* Line i starts at `items + i * step`, or with `picks` at `items + picks[i] * step`. Its elements
 * are contiguous. */
typedef struct {
    const char *items;
    int64_t step;
    int64_t columns;
    nds_addend type;
    const int64_t *picks;     /* NDS_MOST_LINES_AHEAD more follow those that are used */
    const nds_total *weights; /* NULL, or with `picks` a factor for each line of a sum */
    int64_t ahead;            /* how many picks ahead to prefetch, or 0 */
} nds_lines;

NDS_INLINE double nds_real_at(const char *items, int64_t i, nds_addend type) {
    switch (type) {
    case NDS_ADD_HALVES: return nds_float_of_half(nds_load16(items + 2 * i));
    case NDS_ADD_BFLOATS: return nds_float_of((uint32_t)nds_load16(items + 2 * i) << 16);
    case NDS_ADD_FLOATS: return nds_float_of(nds_load32(items + 4 * i));
    default: return nds_double_of(nds_load64(items + 8 * i));
    }
}

/* Returns line i, and prefetches `bytes` of a later one. */
NDS_INLINE const char *nds_line_at(nds_lines lines, int64_t i, int64_t bytes, bool picked) {
    if (picked && lines.ahead) {
        const char *later = lines.items + lines.picks[i + lines.ahead] * lines.step;
        nds_prefetch_span(later, 0, bytes);
        nds_prefetch_span(later, bytes - 1, bytes > 8);
    }
    return lines.items + (picked ? lines.picks[i] : i) * lines.step;
}

#endif
