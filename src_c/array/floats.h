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

/* The nearest float of two bytes to the double with these bits, with ties to even. Of their lower
 * half it matters only whether any is set. With 32 bits and no branch, loops over it vectorise. */
NDS_INLINE uint16_t nds_short_float_of(uint64_t bits, int fraction_bits) {
    const int32_t infinity = INT16_MAX >> fraction_bits << fraction_bits, one = 1 << 20;
    uint32_t upper = (uint32_t)(bits >> 32) | ((uint32_t)bits != 0);
    int32_t magnitude = (int32_t)(upper & INT32_MAX), digits = (magnitude & (one - 1)) + one;
    int32_t exponent = (magnitude >> 20) - 1023 + (infinity >> fraction_bits) / 2;
    int32_t dropped = 20 - fraction_bits + (exponent < 1 ? 1 - exponent : 0);
    dropped = dropped < 30 ? dropped : 30;
    digits = (digits + (1 << (dropped - 1)) - 1 + (digits >> dropped & 1)) >> dropped;
    int32_t number = ((exponent > 1 ? exponent - 1 : 0) << fraction_bits) + digits;
    number = (number < infinity ? number : infinity) | (int32_t)(upper >> 31 << 15);
    int32_t quiet_nan = infinity | 1 << (fraction_bits - 1);
    return (uint16_t)(number ^ ((number ^ quiet_nan) & -(int32_t)(magnitude > 0x7FF * one)));
}

#endif
