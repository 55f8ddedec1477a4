/* The vector helpers of simd/tiers/vector.h, for both x86 tiers. */
#ifndef NDS_SIMD_AVX2_VECTOR_H
#define NDS_SIMD_AVX2_VECTOR_H

#include <immintrin.h>

#include "array/items.h"

typedef __m256i vec;
enum { VEC_BYTES = 32 };

#define AS_FLOATS(a) _mm256_castsi256_ps(a)
#define AS_DOUBLES(a) _mm256_castsi256_pd(a)

NDS_INLINE vec vec_load(const void *from) {
    return _mm256_loadu_si256((const __m256i *)from);
}

NDS_INLINE void vec_store(void *to, vec a) {
    _mm256_storeu_si256((__m256i *)to, a);
}

NDS_INLINE vec vec_repeat(int64_t value, int64_t width) {
    return width == 1   ? _mm256_set1_epi8((char)value)
           : width == 2 ? _mm256_set1_epi16((short)value)
           : width == 4 ? _mm256_set1_epi32((int)value)
                        : _mm256_set1_epi64x(value);
}

NDS_INLINE int64_t vec_first(vec a, int64_t width) {
    __m128i half = _mm256_castsi256_si128(a);
    int32_t first = _mm_cvtsi128_si32(half);
    return width == 1   ? (int8_t)first
           : width == 2 ? (int16_t)first
           : width == 4 ? first
                        : _mm_cvtsi128_si64(half);
}

NDS_INLINE vec vec_equal(vec a, vec b, int64_t width) {
    return width == 1   ? _mm256_cmpeq_epi8(a, b)
           : width == 2 ? _mm256_cmpeq_epi16(a, b)
           : width == 4 ? _mm256_cmpeq_epi32(a, b)
                        : _mm256_cmpeq_epi64(a, b);
}

NDS_INLINE vec vec_greater(vec a, vec b, int64_t width) {
    return width == 1   ? _mm256_cmpgt_epi8(a, b)
           : width == 2 ? _mm256_cmpgt_epi16(a, b)
           : width == 4 ? _mm256_cmpgt_epi32(a, b)
                        : _mm256_cmpgt_epi64(a, b);
}

NDS_INLINE vec vec_select(vec flags, vec a, vec b, int64_t width) {
#if TIER_AVX512
    (void)width;
    return _mm256_ternarylogic_epi32(flags, a, b, 0xCA); /* a select, bit by bit */
#else
    return width == 8 ? _mm256_castpd_si256(
                            _mm256_blendv_pd(AS_DOUBLES(b), AS_DOUBLES(a), AS_DOUBLES(flags)))
                      : _mm256_blendv_epi8(b, a, flags);
#endif
}

NDS_INLINE vec vec_min(vec a, vec b, int64_t width) {
    if (width < 8) {
        return width == 1   ? _mm256_min_epi8(a, b)
               : width == 2 ? _mm256_min_epi16(a, b)
                            : _mm256_min_epi32(a, b);
    }
#if TIER_AVX512
    return _mm256_min_epi64(a, b);
#else
    return vec_select(vec_greater(a, b, 8), b, a, 8);
#endif
}

/* Bit i is the flag of slot i. Only x86 has this. */
NDS_INLINE uint32_t vec_flag_bits(vec flags, int64_t width) {
    if (width == 2) {
        return (uint32_t)_mm_movemask_epi8(
            _mm_packs_epi16(_mm256_castsi256_si128(flags), _mm256_extracti128_si256(flags, 1)));
    }
    return (uint32_t)(width == 1   ? _mm256_movemask_epi8(flags)
                      : width == 4 ? _mm256_movemask_ps(AS_FLOATS(flags))
                                   : _mm256_movemask_pd(AS_DOUBLES(flags)));
}

NDS_INLINE int64_t vec_first_flag(const vec *flags, int count, int64_t width) {
    const int slots = (int)(VEC_BYTES / width);
    uint64_t bits = UINT64_C(1) << count * slots;
#pragma GCC unroll 8
    for (int i = 0; i < count; i++) {
        bits |= (uint64_t)vec_flag_bits(flags[i], width) << i * slots;
    }
    return nds_lowest_bit(bits);
}

/* Swaps neighbouring groups of 16, 8 or 4 bytes. Only x86 has this. */
NDS_INLINE vec vec_swap_neighbours(vec a, int64_t bytes) {
    return bytes == 16  ? _mm256_permute2x128_si256(a, a, 1)
           : bytes == 8 ? _mm256_shuffle_epi32(a, _MM_SHUFFLE(1, 0, 3, 2))
                        : _mm256_shuffle_epi32(a, _MM_SHUFFLE(2, 3, 0, 1));
}

NDS_INLINE vec vec_lowest(vec a, int64_t width) {
    a = vec_min(a, vec_swap_neighbours(a, 16), width);
    a = vec_min(a, vec_swap_neighbours(a, 8), width);
    a = width == 8 ? a : vec_min(a, vec_swap_neighbours(a, 4), width);
    a = width >= 4 ? a : vec_min(a, _mm256_srli_epi32(a, 16), width);
    a = width >= 2 ? a : vec_min(a, _mm256_srli_epi16(a, 8), width);
    return width == 1   ? _mm256_broadcastb_epi8(_mm256_castsi256_si128(a))
           : width == 2 ? _mm256_broadcastw_epi16(_mm256_castsi256_si128(a))
                        : a;
}

/* Only x86 has the helpers from here on. */

NDS_INLINE vec vec_zero(void) {
    return _mm256_setzero_si256();
}

/* 0, 1, 2 and so on. */
NDS_INLINE vec vec_slot_numbers(int64_t width) {
    return width == 4 ? _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7) : _mm256_setr_epi64x(0, 1, 2, 3);
}

NDS_INLINE vec vec_and(vec a, vec b) {
    return _mm256_and_si256(a, b);
}

/* a & ~b. */
NDS_INLINE vec vec_and_not(vec a, vec b) {
    return _mm256_andnot_si256(b, a);
}

NDS_INLINE vec vec_or(vec a, vec b) {
    return _mm256_or_si256(a, b);
}

NDS_INLINE vec vec_xor(vec a, vec b) {
    return _mm256_xor_si256(a, b);
}

NDS_INLINE vec vec_add(vec a, vec b, int64_t width) {
    return width == 4 ? _mm256_add_epi32(a, b) : _mm256_add_epi64(a, b);
}

NDS_INLINE vec vec_subtract(vec a, vec b, int64_t width) {
    return width == 1   ? _mm256_sub_epi8(a, b)
           : width == 2 ? _mm256_sub_epi16(a, b)
           : width == 4 ? _mm256_sub_epi32(a, b)
                        : _mm256_sub_epi64(a, b);
}

NDS_INLINE vec vec_max32(vec a, vec b) {
    return _mm256_max_epi32(a, b);
}

/* Flags for the negative slots. */
NDS_INLINE vec vec_negative(vec a, int64_t width) {
    return width == 2   ? _mm256_srai_epi16(a, 15)
           : width == 4 ? _mm256_srai_epi32(a, 31)
                        : vec_greater(vec_zero(), a, width);
}

/* For slots of 8 bytes: the product of their low halves, and a shift that brings in zeros. */
NDS_INLINE vec vec_multiply_halves(vec a, vec b, bool is_signed) {
    return is_signed ? _mm256_mul_epi32(a, b) : _mm256_mul_epu32(a, b);
}

NDS_INLINE vec vec_shift_right(vec a, vec counts) {
    return _mm256_srlv_epi64(a, counts);
}

/* These three read the slots as floats, so they need the default floating-point mode. */
#define COMPARE_FLOATS(a, b, test, width)                                                          \
    ((width) == 4 ? _mm256_castps_si256(_mm256_cmp_ps(AS_FLOATS(a), AS_FLOATS(b), test))           \
                  : _mm256_castpd_si256(_mm256_cmp_pd(AS_DOUBLES(a), AS_DOUBLES(b), test)))

NDS_INLINE vec vec_equal_floats(vec a, vec b, int64_t width) {
    return COMPARE_FLOATS(a, b, _CMP_EQ_OQ, width);
}

NDS_INLINE vec vec_either_nan(vec a, vec b, int64_t width) {
    return COMPARE_FLOATS(a, b, _CMP_UNORD_Q, width);
}

NDS_INLINE vec vec_min_floats(vec a, vec b, int64_t width) {
    return width == 4 ? _mm256_castps_si256(_mm256_min_ps(AS_FLOATS(a), AS_FLOATS(b)))
                      : _mm256_castpd_si256(_mm256_min_pd(AS_DOUBLES(a), AS_DOUBLES(b)));
}

NDS_INLINE __m128i vec_load_half(const void *from) {
    return _mm_loadu_si128((const __m128i *)from);
}

/* Loads one unsigned byte into each slot. */
NDS_INLINE vec vec_load_bytes(const uint8_t *from, int64_t width) {
    return width == 1   ? vec_load(from)
           : width == 2 ? _mm256_cvtepu8_epi16(vec_load_half(from))
           : width == 4
               ? _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)from))
               : _mm256_cvtepu8_epi64(_mm_cvtsi32_si128((int)nds_load32((const char *)from)));
}

/* Reads only the slots of 4 or 8 bytes whose flags are set. The others are zero. */
NDS_INLINE vec vec_load_where(vec flags, const void *from) {
    return _mm256_maskload_epi32((const int *)from, flags);
}

/* A non-temporal store to an aligned address. The fence must follow before another thread reads. */
NDS_INLINE void vec_store_past_cache(void *to, vec a) {
    _mm256_stream_si256((__m256i *)to, a);
}

NDS_INLINE void vec_fence_stores(void) {
    _mm_sfence();
}

/* As vec_flag_bits(), for the 32 flags in `width` vectors. Packing keeps the halves of a vector
 * apart, so a permute then puts the flags in order. */
NDS_INLINE uint32_t vec_32_flag_bits(const vec *flags, int64_t width) {
#define PACK_2(i) _mm256_packs_epi16(flags[i], flags[i + 1])
#define PACK_4(i) _mm256_packs_epi16(PACK_2(i), PACK_2(i + 2))
    vec bytes = flags[0];
    if (width == 2) {
        bytes = _mm256_permute4x64_epi64(PACK_2(0), _MM_SHUFFLE(3, 1, 2, 0));
    } else if (width == 4) {
        bytes = _mm256_permutevar8x32_epi32(PACK_4(0), _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    } else if (width == 8) {
        __m128i order = _mm_setr_epi8(0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15);
        bytes = _mm256_packs_epi16(PACK_4(0), PACK_4(4));
        bytes = _mm256_shuffle_epi8(_mm256_permute4x64_epi64(bytes, _MM_SHUFFLE(3, 1, 2, 0)),
                                    _mm256_broadcastsi128_si256(order));
    }
    return vec_flag_bits(bytes, 1);
#undef PACK_2
#undef PACK_4
}

#endif
