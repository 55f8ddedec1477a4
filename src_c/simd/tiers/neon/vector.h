/* The vector helpers of simd/tiers/vector.h, for 64-bit Arm. */
#ifndef NDS_SIMD_NEON_VECTOR_H
#define NDS_SIMD_NEON_VECTOR_H

#include <arm_neon.h>

#include "runtime/compiler.h"

typedef uint8x16_t vec;
enum { VEC_BYTES = 16 };

#define AS(bits, a) vreinterpretq_s##bits##_u8(a)
#define FROM(type, a) vreinterpretq_u8_##type(a)

NDS_INLINE vec vec_load(const void *from) {
    return vld1q_u8((const uint8_t *)from);
}

NDS_INLINE void vec_store(void *to, vec a) {
    vst1q_u8((uint8_t *)to, a);
}

NDS_INLINE vec vec_repeat(int64_t value, int64_t width) {
    return width == 1   ? vdupq_n_u8((uint8_t)value)
           : width == 2 ? FROM(s16, vdupq_n_s16((int16_t)value))
           : width == 4 ? FROM(s32, vdupq_n_s32((int32_t)value))
                        : FROM(s64, vdupq_n_s64(value));
}

NDS_INLINE int64_t vec_first(vec a, int64_t width) {
    return width == 1   ? vgetq_lane_s8(AS(8, a), 0)
           : width == 2 ? vgetq_lane_s16(AS(16, a), 0)
           : width == 4 ? vgetq_lane_s32(AS(32, a), 0)
                        : vgetq_lane_s64(AS(64, a), 0);
}

NDS_INLINE vec vec_equal(vec a, vec b, int64_t width) {
    return width == 1   ? vceqq_u8(a, b)
           : width == 2 ? FROM(u16, vceqq_s16(AS(16, a), AS(16, b)))
           : width == 4 ? FROM(u32, vceqq_s32(AS(32, a), AS(32, b)))
                        : FROM(u64, vceqq_s64(AS(64, a), AS(64, b)));
}

NDS_INLINE vec vec_select(vec flags, vec a, vec b, int64_t width) {
    (void)width;
    return vbslq_u8(flags, a, b);
}

NDS_INLINE vec vec_min(vec a, vec b, int64_t width) {
    return width == 1   ? FROM(s8, vminq_s8(AS(8, a), AS(8, b)))
           : width == 2 ? FROM(s16, vminq_s16(AS(16, a), AS(16, b)))
           : width == 4 ? FROM(s32, vminq_s32(AS(32, a), AS(32, b)))
                        : vbslq_u8(FROM(u64, vcgtq_s64(AS(64, a), AS(64, b))), b, a);
}

NDS_INLINE vec vec_lowest(vec a, int64_t width) {
    return width == 1   ? vec_repeat(vminvq_s8(AS(8, a)), 1)
           : width == 2 ? vec_repeat(vminvq_s16(AS(16, a)), 2)
           : width == 4 ? vec_repeat(vminvq_s32(AS(32, a)), 4)
                        : vec_min(a, vextq_u8(a, a, 8), 8);
}

#undef AS
#undef FROM

#endif
