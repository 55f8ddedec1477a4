/* Floats from their bits, and the two-byte floats that C lacks. */
#ifndef NDS_FLOATS_H
#define NDS_FLOATS_H

#include <string.h>

#include "runtime/compiler.h"

NDS_INLINE float nds_float_of(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

NDS_INLINE double nds_double_of(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

NDS_INLINE float nds_float_of_half(uint32_t bits) {
    uint32_t magnitude = bits & 0x7FFF, result;
    uint32_t bias = magnitude >= 0x7C00 ? 255 - 31 : 127 - 15;
    float subnormal = (float)(int32_t)magnitude / (1 << 24);
    memcpy(&result, &subnormal, sizeof result);
    uint32_t is_normal = 0 - (uint32_t)(magnitude >= 0x400);
    result = (result & ~is_normal) | (((magnitude << 13) + (bias << 23)) & is_normal);
    return nds_float_of(result | (bits & 0x8000) << 16);
}

/* The nearest float of two bytes to the double with these bits, with ties to even. */
NDS_INLINE uint16_t nds_short_float_of(uint64_t bits, int fraction_bits) {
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

#endif
