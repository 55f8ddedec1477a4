#include "shuffle/fisher_yates.h"

#include "array/items.h"

NDS_INLINE void shuffle_bucket(nds_draws *draws, int64_t address, char *items, int64_t step,
                               int64_t n, int64_t width) {
    for (int64_t p = 0; p < n;) {
        int64_t count = n - p;
        const uint32_t *word = nds_draws_at(draws, address + p, &count);
#pragma GCC unroll 2
        for (int64_t end = p + count; p < end; p++) {
            int64_t partner = nds_draw_below(&draws->stream, address + p, *word++, (uint32_t)p + 1);
            nds_swap_items(items + p * step, items + partner * step, width);
        }
    }
}

NDS_INLINE void shuffle_rows(nds_draws *draws, int64_t address, nds_grid buckets, int64_t rows,
                             int64_t n, int64_t width) {
    for (int64_t row = 0; row < rows; row++, address += n) {
        char *items = buckets.data + row * buckets.row_step;
        if (buckets.step == width) {
            shuffle_bucket(draws, address, items, width, n, width);
        } else {
            shuffle_bucket(draws, address, items, buckets.step, n, width);
        }
    }
}

void nds_fisher_yates(nds_draws *draws, int64_t address, nds_grid buckets, int64_t rows, int64_t n,
                      int64_t width) {
    NDS_BY_WIDTH(width, shuffle_rows, draws, address, buckets, rows, n)
}
