/* The steps of simd/tiers/words.h, for 64-bit Arm. */
#ifndef NDS_SIMD_NEON_WORDS_H
#define NDS_SIMD_NEON_WORDS_H

#include <arm_neon.h>

#include "simd/tiers/tables.h"

NDS_INLINE uint64_t pack_word(const uint8_t *flags) {
    /* Give each nonzero flag its place value, then add neighbours until eight share a byte. */
    uint8x16_t places = vreinterpretq_u8_u64(vdupq_n_u64(UINT64_C(0x8040201008040201)));
    uint8x16_t bits[4];
    for (int i = 0; i < 4; i++) {
        uint8x16_t bytes = vld1q_u8(flags + 16 * i);
        bits[i] = vandq_u8(vtstq_u8(bytes, bytes), places);
    }
    uint8x16_t sums = vpaddq_u8(vpaddq_u8(bits[0], bits[1]), vpaddq_u8(bits[2], bits[3]));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
}

NDS_INLINE void decode_word(int64_t *out, uint64_t word, int64_t base) {
    uint64_t counts = vget_lane_u64(vreinterpret_u64_u8(vcnt_u8(vcreate_u8(word))), 0);
    for (int byte = 0; byte < 8; byte++, word >>= 8, counts >>= 8) {
        int64x2_t bases = vdupq_n_s64(base + 8 * byte);
        int16x8_t positions =
            vreinterpretq_s16_u16(vmovl_u8(vld1_u8(nds_bit_positions[word & 255])));
        int32x4_t low = vmovl_s16(vget_low_s16(positions)), high = vmovl_high_s16(positions);
        vst1q_s64(out, vaddw_s32(bases, vget_low_s32(low)));
        vst1q_s64(out + 2, vaddw_high_s32(bases, low));
        vst1q_s64(out + 4, vaddw_s32(bases, vget_low_s32(high)));
        vst1q_s64(out + 6, vaddw_high_s32(bases, high));
        out += counts & 255;
    }
}

NDS_INLINE void compress_word(char *out, const char *items, uint64_t word, int64_t width) {
    int group = nds_items_per_shuffle(width);
#pragma GCC unroll 16
    for (int done = 0; done < 64; done += group, word >>= group, items += group * width) {
        uint64_t bits = word & ((1u << group) - 1);
        uint8x16_t bytes = vld1q_u8(nds_compress_shuffles[width - 1][bits]);
        vst1q_u8((uint8_t *)out, vqtbl1q_u8(vld1q_u8((const uint8_t *)items), bytes));
        out += nds_bit_counts[bits] * width; /* a scalar popcount would go through a vector */
    }
}

NDS_INLINE void unpack_group(uint8_t *flags, uint64_t bits) {
    uint8x16_t places = vreinterpretq_u8_u64(vdupq_n_u64(UINT64_C(0x8040201008040201)));
    uint8x16_t bytes = vreinterpretq_u8_u64(vdupq_n_u64(bits));
    for (uint8_t byte = 0; byte < 4; byte += 2) {
        uint8x16_t repeated =
            vqtbl1q_u8(bytes, vcombine_u8(vdup_n_u8(byte), vdup_n_u8((uint8_t)(byte + 1))));
        vst1q_u8(flags + 8 * byte, vminq_u8(vandq_u8(repeated, places), vdupq_n_u8(1)));
    }
}

#endif
