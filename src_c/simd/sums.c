#include "simd/sums.h"

#include "array/floats.h"
#include "array/items.h"
#include "simd/row_windows.h"

enum { SLOTS = 8 };

#define BY_ADDEND(type, body, ...)                                                                 \
    switch (type) {                                                                                \
    case NDS_ADD_FLOATS: body(__VA_ARGS__, NDS_ADD_FLOATS); break;                                 \
    case NDS_ADD_DOUBLES: body(__VA_ARGS__, NDS_ADD_DOUBLES); break;                               \
    default: body(__VA_ARGS__, NDS_ADD_INTEGERS);                                                  \
    }

static void to_doubles(nds_total *out, const char *items, int64_t n, nds_kind kind, int64_t width) {
#define CONVERT(from_kind, bits, conversion)                                                       \
    case from_kind * 16 + bits / 8:                                                                \
        for (int64_t i = 0; i < n; i++) {                                                          \
            uint##bits##_t item = nds_load##bits(items + i * (bits / 8));                          \
            out[i].real = (double)conversion;                                                      \
        }                                                                                          \
        break;
    switch (kind * 16 + width) {
        CONVERT(NDS_INT, 8, (int8_t)item)
        CONVERT(NDS_INT, 16, (int16_t)item)
        CONVERT(NDS_INT, 32, (int32_t)item)
        CONVERT(NDS_INT, 64, (int64_t)item)
        CONVERT(NDS_UINT, 8, item)
        CONVERT(NDS_UINT, 16, item)
        CONVERT(NDS_UINT, 32, item)
        CONVERT(NDS_UINT, 64, item)
        CONVERT(NDS_FLOAT, 16, nds_float_of_half(item))
        CONVERT(NDS_FLOAT, 32, nds_float_of(item))
        CONVERT(NDS_BFLOAT, 16, nds_float_of((uint32_t)item << 16))
    }
#undef CONVERT
}

NDS_INLINE int64_t width_of(nds_addend type) {
    return type == NDS_ADD_FLOATS ? 4 : 8;
}

/* Adds item `i` to an accumulator, or +0 unless `keep` is all ones. */
NDS_INLINE void add_item(double *real, uint64_t *integer, const char *items, int64_t i,
                         int64_t keep, nds_addend type) {
    if (type == NDS_ADD_FLOATS) {
        *real += (double)nds_float_of(nds_load32(items + 4 * i) & (uint32_t)keep);
    } else if (type == NDS_ADD_DOUBLES) {
        *real += nds_double_of(nds_load64(items + 8 * i) & (uint64_t)keep);
    } else {
        *integer += nds_load64(items + 8 * i) & (uint64_t)keep;
    }
}

/* `slots` holds SLOTS running sums. add_slots() adds one item to each, ANDed with `mask` unless
 * that is NULL, and total_of() adds them up in the order that sums.h gives. */
#if TIER_X86
#include "simd/tiers/avx2/sums.h"
#else
typedef struct {
    double real[SLOTS];
    uint64_t integer[SLOTS];
} slots;

NDS_INLINE void add_slots(slots *sums, const char *items, const char *mask, nds_addend type) {
    for (int i = 0; i < SLOTS; i++) {
        add_item(sums->real + i, sums->integer + i, items, i,
                 mask ? nds_load_index(mask, i, width_of(type)) : -1, type);
    }
}

NDS_INLINE nds_total total_of(const slots *sums, nds_addend type) {
#define FOLDED(x) ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7]))
    return type == NDS_ADD_INTEGERS ? (nds_total){.integer = FOLDED(sums->integer)}
                                    : (nds_total){FOLDED(sums->real)};
#undef FOLDED
}
#endif

/* A slot is never -0, so the +0 that stands for each item beyond the row changes nothing. */
NDS_INLINE void sum_rows_by(nds_total *totals, const char *items, const int64_t *offsets,
                            int64_t count, nds_addend type, int64_t window) {
    const int64_t width = width_of(type), base = offsets[0], last = offsets[count];
    char spare[WIDEST_WINDOW * 8] = {0};
    for (int64_t row = 0; row < count; row++) {
        int64_t first = offsets[row], end = offsets[row + 1];
        const char *at = items + (first - base) * width;
        slots sums = {0};
        for (; end - first > window; first += window) {
            nds_prefetch_span(at, WINDOWS_AHEAD_BYTES, window * width);
            for (int64_t i = 0; i < window; i += SLOTS, at += SLOTS * width) {
                add_slots(&sums, at, NULL, type);
            }
        }
        at = last_window(at, end - first, last - first, window, width, spare);
        const char *mask = mask_of((end - first) * width);
        for (int64_t i = 0; i < window; i += SLOTS) {
            add_slots(&sums, at + i * width, mask + i * width, type);
        }
        totals[row] = total_of(&sums, type);
    }
}

NDS_INLINE void sum_rows_as(nds_total *totals, const char *items, const int64_t *offsets,
                            int64_t count, nds_addend type) {
    BY_WINDOW(offsets, count, sum_rows_by, totals, items, offsets, count, type)
}

static void sum_rows(nds_total *totals, const char *items, const int64_t *offsets, int64_t count,
                     nds_addend type) {
    BY_ADDEND(type, sum_rows_as, totals, items, offsets, count);
}

/* Keeps the totals of `columns` columns in registers while it goes down the lines. */
NDS_INLINE void add_columns(nds_total *totals, const char *items, int columns, int64_t lines,
                            int64_t line_step, nds_addend type) {
    double real[2 * SLOTS];
    uint64_t integer[2 * SLOTS];
    void *sums = type == NDS_ADD_INTEGERS ? (void *)integer : real;
    memcpy(sums, totals, (size_t)columns * sizeof *totals);
    for (int64_t line = 0; line < lines; line++) {
#pragma GCC unroll 4
        for (int i = 0; i < columns; i++) {
            add_item(real + i, integer + i, items + line * line_step, i, -1, type);
        }
    }
    memcpy(totals, sums, (size_t)columns * sizeof *totals);
}

NDS_INLINE void add_across_as(nds_total *totals, const char *items, int64_t n, int64_t lines,
                              int64_t line_step, nds_addend type) {
    int64_t i = 0, width = width_of(type);
    for (; i + 2 * SLOTS <= n; i += 2 * SLOTS) {
        add_columns(totals + i, items + i * width, 2 * SLOTS, lines, line_step, type);
    }
    for (; i + 4 <= n; i += 4) {
        add_columns(totals + i, items + i * width, 4, lines, line_step, type);
    }
    switch (n - i) {
    case 3: add_columns(totals + i, items + i * width, 3, lines, line_step, type); break;
    case 2: add_columns(totals + i, items + i * width, 2, lines, line_step, type); break;
    case 1: add_columns(totals + i, items + i * width, 1, lines, line_step, type); break;
    }
}

static void add_across(nds_total *totals, const char *items, int64_t n, int64_t lines,
                       int64_t line_step, nds_addend type) {
    BY_ADDEND(type, add_across_as, totals, items, n, lines, line_step);
}

static void store_reals(char *out, nds_total *totals, const int64_t *offsets, int64_t count,
                        int64_t n, nds_kind kind, int64_t width) {
    for (int64_t row = 0; offsets && row < count; row++) {
        double length = (double)(offsets[row + 1] - offsets[row]);
        if (n == 1) {
            totals[row].real /= length;
            continue;
        }
        for (int64_t i = row * n; i < (row + 1) * n; i++) {
            totals[i].real /= length;
        }
    }
    /* CPUs differ in which NaN a sum gives. */
    for (int64_t i = 0; width == 2 && i < count * n; i++) {
        nds_store16(out + 2 * i,
                    nds_short_float_of(totals[i].integer, kind == NDS_BFLOAT ? 7 : 10));
    }
    for (int64_t i = 0; width == 4 && i < count * n; i++) {
        float value = (float)totals[i].real;
        value = value == value ? value : nds_float_of(0x7FC00000);
        memcpy(out + 4 * i, &value, sizeof value);
    }
    for (int64_t i = 0; width == 8 && i < count * n; i++) {
        double value = totals[i].real;
        value = value == value ? value : nds_double_of(UINT64_C(0x7FF8) << 48);
        memcpy(out + 8 * i, &value, sizeof value);
    }
}

NDS_DEFINE_TOPIC(sums) = {
    .to_doubles = to_doubles,
    .sum_rows = sum_rows,
    .add_across = add_across,
    .store_reals = store_reals,
};
