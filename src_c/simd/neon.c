/* The tier for 64-bit Arm. */
#include <arm_neon.h>

#define PICKED_BYTES 16

#include "simd/philox.h"
#include "simd/shared/tier.h"
#include "simd/tables.h"

static int64_t pick_bytes(char *out, const char *source, const nds_byte_picks *picks,
                          int64_t times) {
    uint8x16_t from = vld1q_u8(picks->from);
    int64_t whole = whole_picks(picks, times), count = picks->count, step = picks->step;
#pragma GCC unroll 4
    for (int64_t i = 0; i < whole; i++) {
        vst1q_u8((uint8_t *)out + i * count,
                 vqtbl1q_u8(vld1q_u8((const uint8_t *)source + i * step), from));
    }
    return whole;
}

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

NDS_INLINE void divide_narrow_to(int64_t *values, int64_t n, nds_divisor divisor, char *remainders,
                                 int64_t width) {
    uint32x4_t multiplier = vdupq_n_u32((uint32_t)divisor.multiplier);
    uint32x4_t by = vdupq_n_u32((uint32_t)divisor.value);
    int32x4_t shift = vdupq_n_s32(-divisor.log2);
    int64_t i = 0;
    for (; i + 4 <= n; i += 4) {
        uint32x4_t value = vuzp1q_u32(vreinterpretq_u32_s64(vld1q_s64(values + i)),
                                      vreinterpretq_u32_s64(vld1q_s64(values + i + 2)));
        uint32x2_t front =
            vshrn_n_u64(vmull_u32(vget_low_u32(value), vget_low_u32(multiplier)), 31);
        uint32x4_t quotient =
            vshlq_u32(vshrn_high_n_u64(front, vmull_high_u32(value, multiplier), 31), shift);
        uint32x4_t remainder = vmlsq_u32(value, quotient, by);
        vst1q_s64(values + i, vreinterpretq_s64_u64(vmovl_u32(vget_low_u32(quotient))));
        vst1q_s64(values + i + 2, vreinterpretq_s64_u64(vmovl_high_u32(quotient)));
        uint8_t *to = (uint8_t *)remainders + width * i;
        if (width == 8) {
            vst1q_u8(to, vreinterpretq_u8_u64(vmovl_u32(vget_low_u32(remainder))));
            vst1q_u8(to + 16, vreinterpretq_u8_u64(vmovl_high_u32(remainder)));
        } else {
            vst1q_u8(to, vreinterpretq_u8_u32(remainder));
        }
    }
    divide_narrow_from(i, values, n, divisor, remainders, width);
}

/* Half a round: `high` and `low` get the product, and `high` is mixed with `other` and `key`. */
NDS_INLINE void philox_mix(uint32x4_t *high, uint32x4_t *low, uint32x4_t factor,
                           uint32_t multiplier, uint32x4_t other, uint32_t key) {
    uint32x4_t front = vreinterpretq_u32_u64(vmull_n_u32(vget_low_u32(factor), multiplier));
    uint32x4_t back = vreinterpretq_u32_u64(vmull_high_n_u32(factor, multiplier));
    *high = veorq_u32(vuzp2q_u32(front, back), veorq_u32(other, vdupq_n_u32(key)));
    *low = vuzp1q_u32(front, back);
}

static void philox(uint32_t *words, uint64_t key, uint64_t first, uint32_t third, uint32_t fourth,
                   int64_t blocks) {
    enum { CHAINS = 4 }; /* of four blocks each; independent, to hide the multiply's latency */
    for (int64_t done = 0; done < blocks; done += 4 * CHAINS) {
        uint32x4x4_t chains[CHAINS];
        for (int chain = 0; chain < CHAINS; chain++, first += 4) {
            const uint64_t counters[] = {first, first + 1, first + 2, first + 3};
            uint32x4_t front = vreinterpretq_u32_u64(vld1q_u64(counters));
            uint32x4_t back = vreinterpretq_u32_u64(vld1q_u64(counters + 2));
            chains[chain] = (uint32x4x4_t){{vuzp1q_u32(front, back), vuzp2q_u32(front, back),
                                            vdupq_n_u32(third), vdupq_n_u32(fourth)}};
        }
#pragma GCC unroll 10
        for (int round = 0; round < NDS_PHILOX_ROUNDS; round++) {
            for (int chain = 0; chain < CHAINS; chain++) {
                uint32x4x4_t in = chains[chain];
                uint32x4_t *out = chains[chain].val;
                philox_mix(&out[0], &out[1], in.val[2], NDS_PHILOX_MULTIPLIER_1, in.val[1],
                           nds_philox_round_key(key, round, 0));
                philox_mix(&out[2], &out[3], in.val[0], NDS_PHILOX_MULTIPLIER_0, in.val[3],
                           nds_philox_round_key(key, round, 1));
            }
        }
        for (int chain = 0; chain < CHAINS; chain++, words += 16) {
            vst4q_u32(words, chains[chain]);
        }
    }
}

const nds_simd_table nds_simd_neon = NDS_TIER("neon");
