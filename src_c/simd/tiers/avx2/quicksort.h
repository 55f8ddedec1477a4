/* The helpers of simd/quicksort.c. A `keys_vec` has signed slots of `width` 4 or 8.
 *
 *   keys_below(a, b), keys_equal(a, b)   a bit for each slot
 *   keys_compress(a, bits)               the slots whose bits are set, at the front
 *   keys_flip(a, flip)                   slot i gets slot i ^ flip
 *   keys_blend(a, b, bit)                b in the slots whose number has that bit, and a elsewhere
 *   keys_first_or(a, n, b)               a in the slots below n, which may be any, and b elsewhere
 */
#ifndef NDS_SIMD_AVX2_QUICKSORT_H
#define NDS_SIMD_AVX2_QUICKSORT_H

#include "simd/tiers/avx2/vector.h"
#include "simd/tiers/tables.h"

typedef vec keys_vec;
enum { KEYS_BYTES = VEC_BYTES };

#define keys_load vec_load
#define keys_store vec_store
#define keys_repeat vec_repeat
#define keys_min vec_min

NDS_INLINE vec keys_max(vec a, vec b, int64_t width) {
    return width == 4 ? vec_max32(a, b) : vec_select(vec_greater(a, b, 8), a, b, 8);
}

NDS_INLINE uint32_t keys_below(vec a, vec b, int64_t width) {
    return vec_flag_bits(vec_greater(b, a, width), width);
}

NDS_INLINE uint32_t keys_equal(vec a, vec b, int64_t width) {
    return vec_flag_bits(vec_equal(a, b, width), width);
}

NDS_INLINE vec keys_compress(vec a, uint32_t bits, int64_t width) {
    return _mm256_permutevar8x32_epi32(a,
                                       vec_load_bytes(nds_compress_shuffles[width / 8][bits], 4));
}

NDS_INLINE vec keys_flip(vec a, int flip, int64_t width) {
    int words = flip * (int)width / 4;
    if (words == 1 || words == 2) {
        return vec_swap_neighbours(a, 4 * words);
    }
    return _mm256_permutevar8x32_epi32(a, vec_xor(vec_slot_numbers(4), vec_repeat(words, 4)));
}

NDS_INLINE vec keys_blend(vec a, vec b, int bit, int64_t width) {
    return bit * width == 4   ? _mm256_blend_epi32(a, b, 0xAA)
           : bit * width == 8 ? _mm256_blend_epi32(a, b, 0xCC)
                              : _mm256_blend_epi32(a, b, 0xF0);
}

NDS_INLINE vec keys_first_or(vec a, int64_t n, vec b, int64_t width) {
    return vec_select(vec_greater(vec_repeat(n, width), vec_slot_numbers(width), width), a, b,
                      width);
}

#endif
