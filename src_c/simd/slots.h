/* Loads and stores at any alignment, for the indexed writer's two topics. */
#ifndef NDS_SIMD_SLOTS_H
#define NDS_SIMD_SLOTS_H

#include "array/items.h"

NDS_INLINE int64_t load_signed(const char *item, int64_t width) {
    return width == 1   ? (int8_t)nds_load8(item)
           : width == 2 ? (int16_t)nds_load16(item)
           : width == 4 ? (int32_t)nds_load32(item)
                        : (int64_t)nds_load64(item);
}

NDS_INLINE void store_integer(char *item, uint64_t value, int64_t width) {
    switch (width) {
    case 1: nds_store8(item, (uint8_t)value); break;
    case 2: nds_store16(item, (uint16_t)value); break;
    case 4: nds_store32(item, (uint32_t)value); break;
    default: nds_store64(item, value);
    }
}

NDS_INLINE float load_float(const char *item) {
    float value;
    memcpy(&value, item, sizeof value);
    return value;
}

NDS_INLINE double load_double(const char *item) {
    double value;
    memcpy(&value, item, sizeof value);
    return value;
}

NDS_INLINE void store_float(char *item, float value) {
    memcpy(item, &value, sizeof value);
}

NDS_INLINE void store_double(char *item, double value) {
    memcpy(item, &value, sizeof value);
}

/* Each kind and width of key that a loop is compiled for. */
#define EVERY_RANKING                                                                              \
    RANKED(NDS_KEY_BOOL, 1)                                                                        \
    RANKED(NDS_KEY_INTEGER, 1)                                                                     \
    RANKED(NDS_KEY_INTEGER, 2)                                                                     \
    RANKED(NDS_KEY_INTEGER, 4)                                                                     \
    RANKED(NDS_KEY_INTEGER, 8)                                                                     \
    RANKED(NDS_KEY_FLOAT, 2)                                                                       \
    RANKED(NDS_KEY_FLOAT, 4)                                                                       \
    RANKED(NDS_KEY_FLOAT, 8)

#endif
