#include "find/truth.h"

#include "simd/simd.h"

int64_t nds_pack_truth(uint64_t *words, const char *items, int64_t n, uint64_t bits,
                       int64_t width) {
    if (width == 1) {
        return nds_simd->pack(words, (const uint8_t *)items, n);
    }
    uint8_t flags[NDS_TRUTH_BATCH];
    nds_simd->truth(flags, items, n, bits, width);
    return nds_simd->pack(words, flags, n);
}
