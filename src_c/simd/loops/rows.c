#include "simd/loops/rows.h"

#include "simd/loops/row_windows.h"

#ifdef __AVX2__
#include "simd/loops/row_lowest.h"
#endif

enum { SLOTS = 8 };

#define BY_ADDEND(type, body, ...)                                                                 \
    switch (type) {                                                                                \
    case NDS_ADD_FLOATS: body(__VA_ARGS__, NDS_ADD_FLOATS); break;                                 \
    case NDS_ADD_DOUBLES: body(__VA_ARGS__, NDS_ADD_DOUBLES); break;                               \
    default: body(__VA_ARGS__, NDS_ADD_INTEGERS);                                                  \
    }

static bool all_rising(const int64_t *offsets, int64_t count, int64_t most) {
    const uint64_t *at = (const uint64_t *)offsets;
    uint64_t signs = 0;
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) {
        signs |= at[i + 1] | (at[i + 1] - at[i]);
    }
    return signs >> 63 == 0 && (count == 0 || offsets[count] <= most);
}

#ifdef __AVX2__
static void match_keys(uint64_t (*words)[NDS_BATCH / 64], int64_t *counts, const int64_t *keys,
                       int64_t n, int64_t groups) {
    int8_t bytes[NDS_BATCH + 64];
    for (int64_t i = 0; i < n; i++) {
        bytes[i] = (int8_t)keys[i];
    }
    memset(bytes + n, -1, 64);
    for (int64_t group = 0; group < groups; group++) {
        const __m256i wanted = _mm256_set1_epi8((char)group);
        int64_t count = 0;
        for (int64_t word = 0; word * 64 < n; word++) {
            const __m256i *at = (const void *)(bytes + word * 64);
            uint32_t low =
                (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(at), wanted));
            uint32_t high = (uint32_t)_mm256_movemask_epi8(
                _mm256_cmpeq_epi8(_mm256_loadu_si256(at + 1), wanted));
            count += nds_popcount(words[group][word] = (uint64_t)high << 32 | low);
        }
        counts[group] = count;
    }
}
#endif

static void interleave(char *out, const int64_t *a, const int64_t *b, int64_t n, bool past_cache) {
    int64_t i = 0;
#ifdef __AVX2__
    if (past_cache && (uintptr_t)out % 16 == 0) {
        for (; i + 2 <= n; i += 2) {
            __m128i x = _mm_loadu_si128((const void *)(a + i)),
                    y = _mm_loadu_si128((const void *)(b + i));
            _mm_stream_si128((void *)(out + 16 * i), _mm_unpacklo_epi64(x, y));
            _mm_stream_si128((void *)(out + 16 * i + 16), _mm_unpackhi_epi64(x, y));
        }
        _mm_sfence();
    }
#endif
    (void)past_cache;
    for (; i < n; i++) {
        nds_store_index(out, 2 * i, a[i], 8);
        nds_store_index(out, 2 * i + 1, b[i], 8);
    }
}

NDS_INLINE float float_of(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

NDS_INLINE double double_of(uint64_t bits) {
    return (nds_total){.integer = bits}.real;
}

NDS_INLINE float float_of_half(uint32_t bits) {
    uint32_t magnitude = bits & 0x7FFF, result;
    uint32_t bias = magnitude >= 0x7C00 ? 255 - 31 : 127 - 15;
    float subnormal = (float)(int32_t)magnitude / (1 << 24);
    memcpy(&result, &subnormal, sizeof result);
    uint32_t is_normal = 0 - (uint32_t)(magnitude >= 0x400);
    result = (result & ~is_normal) | (((magnitude << 13) + (bias << 23)) & is_normal);
    return float_of(result | (bits & 0x8000) << 16);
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
        CONVERT(NDS_FLOAT, 16, float_of_half(item))
        CONVERT(NDS_BFLOAT, 16, float_of((uint32_t)item << 16))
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
        *real += (double)float_of(nds_load32(items + 4 * i) & (uint32_t)keep);
    } else if (type == NDS_ADD_DOUBLES) {
        *real += double_of(nds_load64(items + 8 * i) & (uint64_t)keep);
    } else {
        *integer += nds_load64(items + 8 * i) & (uint64_t)keep;
    }
}

#ifdef __AVX2__
typedef struct {
    __m256d low, high;
} slots;

NDS_INLINE __m256d add_vectors(__m256d a, __m256d b, nds_addend type) {
    return type == NDS_ADD_INTEGERS ? _mm256_castsi256_pd(_mm256_add_epi64(_mm256_castpd_si256(a),
                                                                           _mm256_castpd_si256(b)))
                                    : _mm256_add_pd(a, b);
}

NDS_INLINE __m256d load_four(const char *items, const char *mask, nds_addend type) {
    if (type == NDS_ADD_FLOATS) {
        __m128i bits = _mm_loadu_si128((const void *)items);
        bits = mask ? _mm_and_si128(bits, _mm_loadu_si128((const void *)mask)) : bits;
        return _mm256_cvtps_pd(_mm_castsi128_ps(bits));
    }
    __m256i bits = _mm256_loadu_si256((const void *)items);
    return _mm256_castsi256_pd(mask ? _mm256_and_si256(bits, _mm256_loadu_si256((const void *)mask))
                                    : bits);
}

NDS_INLINE void add_slots(slots *sums, const char *items, const char *mask, nds_addend type) {
    int64_t half = SLOTS / 2 * width_of(type);
    sums->low = add_vectors(sums->low, load_four(items, mask, type), type);
    sums->high =
        add_vectors(sums->high, load_four(items + half, mask ? mask + half : NULL, type), type);
}

NDS_INLINE nds_total total_of(const slots *sums, nds_addend type) {
    __m256d four = add_vectors(sums->low, sums->high, type);
    __m256d two = add_vectors(four, _mm256_castpd128_pd256(_mm256_extractf128_pd(four, 1)), type);
    return (nds_total){_mm256_cvtsd_f64(add_vectors(two, _mm256_unpackhi_pd(two, two), type))};
}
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
            nds_prefetch_span(at, BYTES_AHEAD, window * width);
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
                     nds_addend type){BY_ADDEND(type, sum_rows_as, totals, items, offsets, count)}

/* Keeps so many totals in registers while it goes down the lines. */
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
                       int64_t line_step, nds_addend type){
    BY_ADDEND(type, add_across_as, totals, items, n, lines, line_step)}

/* The nearest float of two bytes, with ties to even. */
NDS_INLINE uint16_t short_float_of(uint64_t bits, int fraction_bits) {
    const int64_t infinity = INT16_MAX >> fraction_bits << fraction_bits, one = INT64_C(1) << 52;
    int64_t magnitude = (int64_t)(bits & INT64_MAX), digits = magnitude % one + one;
    if (magnitude > 0x7FF * one) {
        return (uint16_t)(infinity | 1 << (fraction_bits - 1));
    }
    int64_t exponent = magnitude / one - 1023 + (infinity >> fraction_bits) / 2;
    int64_t dropped = nds_min(52 - fraction_bits + nds_max(1 - exponent, 0), 62);
    digits = (digits + (INT64_C(1) << (dropped - 1)) - 1 + (digits >> dropped & 1)) >> dropped;
    magnitude = nds_min((nds_max(exponent - 1, 0) << fraction_bits) + digits, infinity);
    return (uint16_t)((uint64_t)magnitude | bits >> 63 << 15);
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
        nds_store16(out + 2 * i, short_float_of(totals[i].integer, kind == NDS_BFLOAT ? 7 : 10));
    }
    for (int64_t i = 0; width == 4 && i < count * n; i++) {
        float value = (float)totals[i].real;
        value = value == value ? value : float_of(0x7FC00000);
        memcpy(out + 4 * i, &value, sizeof value);
    }
    for (int64_t i = 0; width == 8 && i < count * n; i++) {
        double value = totals[i].real;
        value = value == value ? value : double_of(UINT64_C(0x7FF8) << 48);
        memcpy(out + 8 * i, &value, sizeof value);
    }
}

const struct nds_rows_loops NDS_TIERED(nds_rows_loops) = {
    .all_rising = all_rising,
#ifdef __AVX2__
    .lowest_of_rows = lowest_of_rows,
    .match_keys = match_keys,
#endif
    .interleave = interleave,
    .to_doubles = to_doubles,
    .sum_rows = sum_rows,
    .add_across = add_across,
    .store_reals = store_reals,
};
