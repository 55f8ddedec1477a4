#include "find/truth.h"

#include "simd/masks.h"

int64_t nds_pack_truth(uint64_t *words, const char *items, int64_t n, uint64_t bits,
                       int64_t width) {
    if (width == 1) {
        return NDS_SIMD(masks)->pack(words, (const uint8_t *)items, n);
    }
    uint8_t flags[NDS_TRUTH_BATCH];
    NDS_SIMD(masks)->truth(flags, items, n, bits, width);
    return NDS_SIMD(masks)->pack(words, flags, n);
}
