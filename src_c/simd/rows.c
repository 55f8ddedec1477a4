#include "simd/rows.h"

#include "array/offsets.h"
#include "simd/tiers/vector.h"

static bool all_rising(const int64_t *offsets, int64_t count, int64_t most) {
    const uint64_t *at = (const uint64_t *)offsets;
    uint64_t signs = 0;
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) {
        signs |= at[i + 1] | (at[i + 1] - at[i]);
    }
    return signs >> 63 == 0 && (count == 0 || offsets[count] <= most);
}

/* Handles a whole window whatever the row's length, so that no branch depends on that length. */
static void split_by_row(int64_t *restrict row_numbers, int64_t *restrict within,
                         int64_t *restrict items, int64_t n, nds_rows rows) {
    enum { WINDOW = 16, NEARBY = 64 };
    const int64_t *offsets = rows.offsets;
    for (int k = 0; k < WINDOW; k++) {
        items[n + k] = INT64_MAX;
    }
    for (int64_t i = 0, row = 0, count; i < n; i += count) {
        if (row + NEARBY < rows.count && offsets[row + NEARBY] <= items[i]) {
            row = nds_row_of(rows, items[i]);
        }
        while (offsets[row + 1] <= items[i]) {
            row++;
        }
        int64_t start = offsets[row], end = offsets[row + 1];
        count = 0;
#pragma GCC unroll 4
        for (int k = 0; k < WINDOW; k++) {
            row_numbers[i + k] = row;
            within[i + k] = items[i + k] - start;
            count += items[i + k] < end;
        }
        row += count < WINDOW;
    }
}

#if TIER_X86
static void match_keys(uint64_t (*words)[NDS_BATCH / 64], int64_t *counts, const int64_t *keys,
                       int64_t n, int64_t groups) {
    int8_t bytes[NDS_BATCH + 64];
    for (int64_t i = 0; i < n; i++) {
        bytes[i] = (int8_t)keys[i];
    }
    memset(bytes + n, -1, 64);
    for (int64_t group = 0; group < groups; group++) {
        const vec wanted = vec_repeat(group, 1);
        int64_t count = 0;
        for (int64_t word = 0; word * 64 < n; word++) {
            const int8_t *at = bytes + word * 64;
            uint64_t low = vec_flag_bits(vec_equal(vec_load(at), wanted, 1), 1);
            uint64_t high = vec_flag_bits(vec_equal(vec_load(at + VEC_BYTES), wanted, 1), 1);
            count += nds_popcount(words[group][word] = high << 32 | low);
        }
        counts[group] = count;
    }
}
#endif

NDS_DEFINE_TOPIC(rows) = {
    .all_rising = all_rising,
    .split_by_row = split_by_row,
#if TIER_X86
    .match_keys = match_keys,
#endif
};
