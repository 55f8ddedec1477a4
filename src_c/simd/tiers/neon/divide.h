/* The narrow division of simd/coords.c, for 64-bit Arm. */
#ifndef NDS_SIMD_NEON_DIVIDE_H
#define NDS_SIMD_NEON_DIVIDE_H

#include <arm_neon.h>

#include "array/divisor.h"

NDS_INLINE int64_t divide_vectors(int64_t *values, int64_t n, nds_divisor divisor, char *remainders,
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
    return i;
}

#endif
