/* Integer loops in plain C, which the compiler vectorises for the tier that includes them. */
#ifndef NDS_SHARED_INTEGERS_H
#define NDS_SHARED_INTEGERS_H

#include "array/items.h"
#include "array/offsets.h"
#include "simd/simd.h"

NDS_INLINE void swap_bytes_of(char *out, const char *items, int64_t n, int64_t width) {
    for (int64_t at = 0; at < n * width; at += width) {
        char item[8];
        memcpy(item, items + at, (size_t)width);
        for (int64_t byte = 0; byte < width; byte++) {
            out[at + byte] = item[width - 1 - byte];
        }
    }
}

static void swap_bytes(char *out, const char *items, int64_t n, int64_t width) {
    switch (width) {
    case 2: swap_bytes_of(out, items, n, 2); break;
    case 4: swap_bytes_of(out, items, n, 4); break;
    case 8: swap_bytes_of(out, items, n, 8); break;
    default: memmove(out, items, (size_t)n);
    }
}

#define WIDEN(bits)                                                                                \
    for (int64_t i = 0; i < n; i++) {                                                              \
        uint##bits##_t value = nds_load##bits(items + i * (bits / 8));                             \
        out[i] = is_signed ? (int64_t)(int##bits##_t)value : (int64_t)value;                       \
    }

static void widen(int64_t *restrict out, const char *items, int64_t n, bool is_signed,
                  int64_t width) {
    switch (width) {
    case 1: WIDEN(8) break;
    case 2: WIDEN(16) break;
    case 4: WIDEN(32) break;
    default: memcpy(out, items, (size_t)n * sizeof *out);
    }
}

static void narrow(char *restrict out, const int64_t *values, int64_t n, int64_t width) {
    if (width == 8) {
        memcpy(out, values, (size_t)n * sizeof *values);
        return;
    }
    for (int64_t i = 0; i < n; i++) {
        nds_store_index(out, i, values[i], 4);
    }
}

/* A value is in range if neither it nor its distance to the last index has the sign bit. */
NDS_INLINE uint64_t range_signs(uint64_t value, int64_t bound) {
    return value | ((uint64_t)bound - 1 - value);
}

static bool all_below(const int64_t *values, int64_t n, int64_t bound) {
    uint64_t signs = 0;
#pragma GCC unroll 4
    for (int64_t i = 0; i < n; i++) {
        signs |= range_signs((uint64_t)values[i], bound);
    }
    return signs >> 63 == 0;
}

NDS_INLINE uint64_t append_run(int64_t *restrict totals, const char *digits, int64_t n,
                               int64_t base) {
    uint64_t signs = 0;
    for (int64_t i = 0; i < n; i++) {
        uint64_t digit = nds_load64(digits + 8 * i);
        signs |= range_signs(digit, base);
        totals[i] = (int64_t)((uint64_t)totals[i] * (uint64_t)base + digit);
    }
    return signs;
}

static bool append_digits(int64_t *totals, const char *digits, int64_t n, int64_t base) {
    enum { RUN = 64 };
    uint64_t signs = 0;
    int64_t i = 0;
    for (; i + RUN <= n; i += RUN) {
        nds_prefetch_span(digits + 8 * i, 8 * n, 8 * RUN);
        signs |= append_run(totals + i, digits + 8 * i, RUN, base);
    }
    return (signs | append_run(totals + i, digits + 8 * i, n - i, base)) >> 63 == 0;
}

static bool steps_back(uint32_t *restrict steps, const uint32_t *words, const uint32_t *bounds,
                       int64_t n) {
    uint32_t doubtful = 0;
    for (int64_t i = 0; i < n; i++) {
        steps[i] = bounds[i] - 1 - (uint32_t)((uint64_t)words[i] * bounds[i] >> 32);
        doubtful |= words[i] * bounds[i] < bounds[i];
    }
    return !doubtful;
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

/* Divides values [first, n): all of them in the portable tier, and the tail in the others. */
NDS_INLINE void divide_narrow_from(int64_t first, int64_t *values, int64_t n, nds_divisor divisor,
                                   char *remainders, int64_t width) {
    for (int64_t i = first; i < n; i++) {
        uint64_t value = (uint64_t)values[i];
        uint64_t quotient = nds_narrow_quotient(value, divisor);
        values[i] = (int64_t)quotient;
        nds_store_index(remainders, i, (int64_t)(value - quotient * divisor.value), width);
    }
}

#endif
