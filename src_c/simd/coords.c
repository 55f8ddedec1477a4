#include "simd/coords.h"

#include "array/items.h"
#include "array/pin.h"
#include "simd/integers.h"
#include "simd/tiers/vector.h"

/* The vector tiers define divide_vectors(), which does what divide_narrow() does for whole vectors
 * of values, and returns how many values that is. */
#if TIER_AVX512
#include "simd/tiers/avx512/divide.h"
#elif TIER_AVX2
#include "simd/tiers/avx2/divide.h"
#elif TIER_NEON
#include "simd/tiers/neon/divide.h"
#endif

NDS_INLINE void divide_narrow_to(int64_t *values, int64_t n, nds_divisor divisor, char *remainders,
                                 int64_t width) {
    int64_t i = 0;
#if !TIER_PORTABLE
    i = divide_vectors(values, n, divisor, remainders, width);
#endif
    for (; i < n; i++) {
        uint64_t value = (uint64_t)values[i];
        uint64_t quotient = nds_narrow_quotient(value, divisor);
        values[i] = (int64_t)quotient;
        nds_store_index(remainders, i, (int64_t)(value - quotient * divisor.value), width);
    }
}

static void divide_narrow(int64_t *values, int64_t n, const nds_divisor *divisor, char *remainders,
                          int64_t width) {
    if (width == 4) {
        divide_narrow_to(values, n, *divisor, remainders, 4);
    } else {
        divide_narrow_to(values, n, *divisor, remainders, 8);
    }
}

enum { RUN = 64 };

NDS_INLINE uint64_t add_run(int64_t *restrict totals, const char *run, int64_t n,
                            const nds_digits *of, bool is_signed, int64_t width) {
    uint64_t signs = 0;
    _Alignas(NDS_CACHE_LINE) char buffer[8 * RUN];
    const char *copy = nds_pinned_copy(memcpy(buffer, run, (size_t)(n * width)));
    for (int64_t i = 0; i < n; i++) {
        uint64_t digit = (uint64_t)nds_load_integer(copy + i * width, is_signed, width);
        signs |= nds_range_signs(digit, of->base);
        totals[i] = (int64_t)((uint64_t)totals[i] + digit * (uint64_t)of->scale);
    }
    return signs;
}

NDS_INLINE bool add_digits_as(int64_t *totals, nds_digits of, int64_t n, bool is_signed,
                              int64_t width) {
    uint64_t signs = 0;
    int64_t i = 0;
    for (; i + RUN <= n; i += RUN) {
        nds_prefetch_span(of.data + width * i, width * n, of.streams ? width * RUN : 0);
        signs |= add_run(totals + i, of.data + width * i, RUN, &of, is_signed, width);
    }
    return (signs | add_run(totals + i, of.data + width * i, n - i, &of, is_signed, width)) >> 63 ==
           0;
}

static bool add_digits(int64_t *totals, const nds_digits *digits, int64_t n) {
    switch (digits->is_signed ? -digits->width : digits->width) {
    case -1: return add_digits_as(totals, *digits, n, true, 1);
    case -2: return add_digits_as(totals, *digits, n, true, 2);
    case -4: return add_digits_as(totals, *digits, n, true, 4);
    case 1: return add_digits_as(totals, *digits, n, false, 1);
    case 2: return add_digits_as(totals, *digits, n, false, 2);
    case 4: return add_digits_as(totals, *digits, n, false, 4);
    default: return add_digits_as(totals, *digits, n, true, 8);
    }
}

/* Compilers do not find the one x86 instruction for a narrow product, so these two loops use the
 * helpers. Other tiers leave all the work to the caller. */
#if TIER_X86
enum { SLOTS = VEC_BYTES / 8, RUN_VECTORS = 4, NARROW_RUN = SLOTS * RUN_VECTORS };

static int64_t locate_narrow(int64_t *positions, int64_t n, int64_t step, const nds_carry *carries,
                             int count) {
    for (int64_t first = 0; first + NARROW_RUN <= n; first += NARROW_RUN) {
        vec own[RUN_VECTORS], offsets[RUN_VECTORS];
        for (int i = 0; i < RUN_VECTORS; i++) {
            own[i] = vec_load(positions + first + i * SLOTS);
            offsets[i] = vec_multiply_halves(own[i], vec_repeat(step, 8), true);
        }
        for (const nds_carry *carry = carries; carry < carries + count; carry++) {
            vec multiplier = vec_repeat((int64_t)carry->divisor.multiplier, 8);
            vec shift = vec_repeat(31 + carry->divisor.log2, 8), by = vec_repeat(carry->step, 8);
            for (int i = 0; i < RUN_VECTORS; i++) {
                vec quotient =
                    vec_shift_right(vec_multiply_halves(own[i], multiplier, false), shift);
                offsets[i] = vec_add(offsets[i], vec_multiply_halves(quotient, by, true), 8);
            }
        }
        for (int i = 0; i < RUN_VECTORS; i++) {
            vec_store(positions + first + i * SLOTS, offsets[i]);
        }
    }
    return n - n % NARROW_RUN;
}

static int64_t ravel_narrow(char *out, const nds_coordinate *digits, int count, int64_t first,
                            int64_t end) {
    for (; first + NARROW_RUN <= end; first += NARROW_RUN) {
        vec totals[RUN_VECTORS], signs = vec_zero(); /* as from nds_range_signs() */
        for (int i = 0; i < RUN_VECTORS; i++) {
            totals[i] = vec_zero();
        }
        for (const nds_coordinate *own = digits; own < digits + count; own++) {
            const char *run = own->values + 8 * first;
            vec base = vec_repeat(own->base, 8), highest = vec_subtract(base, vec_repeat(1, 8), 8);
            nds_prefetch_span(run, NDS_STREAM_AHEAD / 2, 8 * NARROW_RUN);
            for (int i = 0; i < RUN_VECTORS; i++) {
                vec digit = vec_load(run + i * VEC_BYTES);
                NDS_PIN(vec, digit, "x");
                signs = vec_or(signs, vec_or(digit, vec_subtract(highest, digit, 8)));
                totals[i] = vec_add(vec_multiply_halves(totals[i], base, false), digit, 8);
            }
        }
        if (vec_flag_bits(vec_negative(signs, 8), 8)) {
            break;
        }
        for (int i = 0; i < RUN_VECTORS; i++) {
            vec_store(out + 8 * first + i * VEC_BYTES, totals[i]);
        }
    }
    return first;
}
#else
static int64_t locate_narrow(int64_t *positions, int64_t n, int64_t step, const nds_carry *carries,
                             int count) {
    (void)positions, (void)n, (void)step, (void)carries, (void)count;
    return 0;
}

static int64_t ravel_narrow(char *out, const nds_coordinate *digits, int count, int64_t first,
                            int64_t end) {
    (void)out, (void)digits, (void)count, (void)end;
    return first;
}
#endif

NDS_DEFINE_TOPIC(coords) = {
    .locate_narrow = locate_narrow,
    .ravel_narrow = ravel_narrow,
    .add_digits = add_digits,
    .divide_narrow = divide_narrow,
};
