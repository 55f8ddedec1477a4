#include "shuffle/parts.h"

#include "array/items.h"
#include "shuffle/fisher_yates.h"

void nds_labels(nds_stream stream, int64_t address, int64_t n, int bits, uint16_t *out) {
    nds_draws draws;
    nds_draws_init(&draws, stream, NDS_FOR_LABELS, (address + n + 1) / 2);
    int shift = 16 - bits;
    uint64_t four_labels = (0xFFFFu >> shift) * UINT64_C(0x0001000100010001);
    for (int64_t end = address + n; address < end;) {
        int64_t words = NDS_DRAW_WORDS;
        const char *halves =
            (const char *)nds_draws_at(&draws, address / 2, &words) + address % 2 * 2;
        int64_t count = nds_min(2 * words - address % 2, end - address);
        int64_t i = 0;
        for (; i + 4 <= count; i += 4) {
            nds_store64((char *)(out + i), nds_load64(halves + 2 * i) >> shift & four_labels);
        }
        for (; i < count; i++) {
            out[i] = (uint16_t)(nds_load16(halves + 2 * i) >> shift);
        }
        out += count;
        address += count;
    }
}

void nds_bucket_order(nds_stream stream, int64_t address, char *out, int64_t n, int64_t width) {
    for (int64_t i = 0; i < n; i++) {
        nds_store_index(out, i, i, width);
    }
    nds_draws draws;
    nds_draws_init(&draws, stream, NDS_FOR_PARTNERS, address + n);
    nds_fisher_yates(&draws, address, (nds_grid){out, 0, width}, 1, n, width);
}
