#include "simd/keys.h"

#include "array/items.h"
#include "simd/by_width.h"

#define BITS 32
#include "simd/keys_of_width.h"
#define BITS 64
#include "simd/keys_of_width.h"

static int64_t make(char *keys, int64_t key_width, const char *items, int64_t n,
                    const nds_ranking *by) {
    return key_width == 4 ? make_keys32(keys, items, n, by) : make_keys64(keys, items, n, by);
}

static int64_t join_complex(char *keys, int64_t n) {
    int64_t lowest = INT64_MAX;
    for (int64_t i = 0; i < n; i++) {
        uint64_t parts = nds_load64(keys + 8 * i), real = parts & UINT32_MAX, imag = parts >> 32;
        bool is_nan = (real == INT32_MAX) | (imag == INT32_MAX);
        int64_t key = is_nan ? INT64_MAX : (int64_t)(real << 32 | (imag ^ UINT64_C(1) << 31));
        nds_store64(keys + 8 * i, (uint64_t)key);
        lowest = nds_min(lowest, key);
    }
    return lowest;
}

NDS_DEFINE_TOPIC(keys) = {
    .make = make,
    .join_complex = join_complex,
};
