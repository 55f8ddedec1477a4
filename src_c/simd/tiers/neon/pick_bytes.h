/* The byte shuffle of simd/copy.c, for 64-bit Arm. */
#ifndef NDS_SIMD_NEON_PICK_BYTES_H
#define NDS_SIMD_NEON_PICK_BYTES_H

#include <arm_neon.h>

enum { PICKED_BYTES = 16 };

static int64_t pick_bytes(char *out, const char *source, const nds_byte_picks *picks,
                          int64_t times) {
    uint8x16_t from = vld1q_u8(picks->from);
    int64_t whole = whole_picks(picks, times, PICKED_BYTES), count = picks->count,
            step = picks->step;
#pragma GCC unroll 4
    for (int64_t i = 0; i < whole; i++) {
        vst1q_u8((uint8_t *)out + i * count,
                 vqtbl1q_u8(vld1q_u8((const uint8_t *)source + i * step), from));
    }
    return whole;
}

#endif
