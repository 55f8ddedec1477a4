#include "simd/sums.h"

#include "array/floats.h"
#include "array/items.h"
#include "simd/row_windows.h"

enum { SLOTS = NDS_SUM_SLOTS };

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
        uint64_t keep = (uint64_t)(mask ? nds_load_index(mask, i, nds_addend_width(type)) : -1);
        if (type == NDS_ADD_FLOATS) {
            sums->real[i] += (double)nds_float_of(nds_load32(items + 4 * i) & (uint32_t)keep);
        } else if (type == NDS_ADD_DOUBLES) {
            sums->real[i] += nds_double_of(nds_load64(items + 8 * i) & keep);
        } else {
            sums->integer[i] += nds_load64(items + 8 * i) & keep;
        }
    }
}

NDS_INLINE nds_total total_of(const slots *sums, nds_addend type) {
    return type == NDS_ADD_INTEGERS ? (nds_total){.integer = NDS_FOLDED(sums->integer)}
                                    : (nds_total){NDS_FOLDED(sums->real)};
}
#endif

/* A slot is never -0, so the +0 that stands for each item beyond the row changes nothing. */
NDS_INLINE void sum_rows_by(nds_total *totals, const char *items, const int64_t *offsets,
                            int64_t count, nds_addend type, int64_t window) {
    const int64_t width = nds_addend_width(type), base = offsets[0], last = offsets[count];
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
    NDS_BY_ADDEND(type, sum_rows_as, totals, items, offsets, count);
}

static void merge(nds_total *totals, const nds_total *later, int64_t n, bool are_reals) {
    for (int64_t i = 0; i < n; i++) {
        if (are_reals) {
            totals[i].real += later[i].real;
        } else {
            totals[i].integer += later[i].integer;
        }
    }
}

NDS_INLINE void divide_run(nds_total *totals, int64_t row, int64_t n, double divisor) {
    if (n == 1) {
        totals[row].real /= divisor;
        return;
    }
    double *reals = &totals[row * n].real; /* GCC vectorises no loop over a union's members. */
    for (int64_t i = 0; i < n; i++) {
        reals[i] /= divisor;
    }
}

static void divide(nds_total *totals, const double *divisors, int64_t count, int64_t n) {
    for (int64_t row = 0; row < count; row++) {
        divide_run(totals, row, n, divisors[row]);
    }
}

static void store_reals(char *out, nds_total *totals, const int64_t *offsets, int64_t count,
                        int64_t n, nds_kind kind, int64_t width) {
    for (int64_t row = 0; offsets && row < count; row++) {
        divide_run(totals, row, n, (double)(offsets[row + 1] - offsets[row]));
    }
    const int fraction_bits = kind == NDS_BFLOAT ? 7 : 10; /* of a float of two bytes */
    /* CPUs differ in which NaN a sum gives. */
    for (int64_t i = 0; width == 2 && i < count * n; i++) {
        nds_store16(out + 2 * i, nds_short_float_of(totals[i].integer, fraction_bits));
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
    .merge = merge,
    .divide = divide,
    .store_reals = store_reals,
};
