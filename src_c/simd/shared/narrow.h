/* Index arithmetic whose products have factors of 32 bits. Compilers do not find the one x86
 * instruction for that, so it is written by hand. Other tiers leave it all to the caller. */
#ifndef NDS_SHARED_NARROW_H
#define NDS_SHARED_NARROW_H

#include "array/items.h"
#include "simd/simd.h"

#ifdef __AVX2__
#include <immintrin.h>

enum { NARROW_VECTORS = 4, NARROW_RUN = 4 * NARROW_VECTORS };

static int64_t locate_narrow(int64_t *positions, int64_t n, int64_t step, const nds_carry *carries,
                             int count) {
    for (int64_t first = 0; first + NARROW_RUN <= n; first += NARROW_RUN) {
        __m256i *run = (__m256i *)(positions + first), own[NARROW_VECTORS], offsets[NARROW_VECTORS];
        for (int i = 0; i < NARROW_VECTORS; i++) {
            own[i] = _mm256_loadu_si256(run + i);
            offsets[i] = _mm256_mul_epi32(own[i], _mm256_set1_epi64x(step));
        }
        for (const nds_carry *carry = carries; carry < carries + count; carry++) {
            __m256i multiplier = _mm256_set1_epi64x((int64_t)carry->divisor.multiplier);
            __m256i shift = _mm256_set1_epi64x(31 + carry->divisor.log2);
            __m256i by = _mm256_set1_epi64x(carry->step);
            for (int i = 0; i < NARROW_VECTORS; i++) {
                __m256i quotient = _mm256_srlv_epi64(_mm256_mul_epu32(own[i], multiplier), shift);
                offsets[i] = _mm256_add_epi64(offsets[i], _mm256_mul_epi32(quotient, by));
            }
        }
        for (int i = 0; i < NARROW_VECTORS; i++) {
            _mm256_storeu_si256(run + i, offsets[i]);
        }
    }
    return n - n % NARROW_RUN;
}

static int64_t ravel_narrow(char *out, const nds_coordinate *digits, int count, int64_t first,
                            int64_t end) {
    for (; first + NARROW_RUN <= end; first += NARROW_RUN) {
        __m256i totals[NARROW_VECTORS], signs = _mm256_setzero_si256();
        for (int i = 0; i < NARROW_VECTORS; i++) {
            totals[i] = signs;
        }
        for (const nds_coordinate *own = digits; own < digits + count; own++) {
            const char *run = own->values + 8 * first;
            __m256i base = _mm256_set1_epi64x(own->base);
            __m256i highest = _mm256_sub_epi64(base, _mm256_set1_epi64x(1));
            nds_prefetch_span(run, NDS_STREAM_AHEAD / 2, 8 * NARROW_RUN);
            for (int i = 0; i < NARROW_VECTORS; i++) {
                __m256i digit = _mm256_loadu_si256((const __m256i *)run + i);
                signs = _mm256_or_si256(signs,
                                        _mm256_or_si256(digit, _mm256_sub_epi64(highest, digit)));
                totals[i] = _mm256_add_epi64(_mm256_mul_epu32(totals[i], base), digit);
            }
        }
        if (_mm256_movemask_pd(_mm256_castsi256_pd(signs))) {
            break;
        }
        for (int i = 0; i < NARROW_VECTORS; i++) {
            _mm256_storeu_si256((__m256i *)(out + 8 * first) + i, totals[i]);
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

#endif
