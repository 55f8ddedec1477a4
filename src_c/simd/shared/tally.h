/* Counting the items that have any of some bits set. */
#ifndef NDS_SHARED_TALLY_H
#define NDS_SHARED_TALLY_H

#include "simd/shared/masks.h"

/* A counter as wide as the items needs no shuffles. */
#define COUNT_ZEROS(bits, item)                                                                    \
    {                                                                                              \
        uint##bits##_t own = 0;                                                                    \
        _Pragma("GCC unroll 4") for (int64_t i = 0; i < n; i++) {                                  \
            own = (uint##bits##_t)(own + (((item) & (uint##bits##_t)truth_bits) == 0));            \
        }                                                                                          \
        return n - (int64_t)own;                                                                   \
    }

static int64_t count_true(const char *items, int64_t n, uint64_t truth_bits, int64_t width) {
    uint64_t words[NDS_LONGEST_COUNT / 64];
    switch (width) {
    case 1: return pack(words, (const uint8_t *)items, n);
    case 2: COUNT_ZEROS(16, nds_load16(items + 2 * i))
    case 4: COUNT_ZEROS(32, nds_load32(items + 4 * i))
    case 8: COUNT_ZEROS(64, nds_load64(items + 8 * i))
    default: COUNT_ZEROS(64, nds_load64(items + 16 * i) | nds_load64(items + 16 * i + 8))
    }
}

NDS_INLINE void tally_lines(uint8_t *restrict sums, const char *items, int64_t n, int64_t lines,
                            int64_t line_step, uint64_t bits, int64_t width) {
    for (int64_t line = 0; line < lines; line++) {
        for (int64_t i = 0; i < n; i++) {
            sums[i] =
                (uint8_t)(sums[i] + has_bits(items + line * line_step + i * width, bits, width));
        }
    }
}

static void tally(int64_t *counts, const char *items, int64_t n, int64_t lines, int64_t line_step,
                  uint64_t bits, int64_t width) {
    uint8_t sums[NDS_ACROSS_LENGTH];
    memset(sums, 0, (size_t)n);
    NDS_BY_WIDTH(width, tally_lines, sums, items, n, lines, line_step, bits)
    for (int64_t i = 0; i < n; i++) {
        counts[i] += sums[i];
    }
}

#endif
