#include "order/batch.h"

#include "array/items.h"
#include "simd/integers.h"

nds_batcher nds_claim_batcher(nds_arena *arena, const nds_keying *keying, int64_t items,
                              int64_t longest) {
    char *keys = nds_claim(arena, items + NDS_FILTERED_KEYS, keying->loops->width);
    return (nds_batcher){keying, keys, nds_claim_sorter(arena, keying->loops, longest)};
}

static int64_t guess_limit(const nds_sorter *sorter, const char *keys, int64_t n, int64_t k) {
    nds_sample_plan plan = nds_plan_sample(n, k);
    int64_t width = sorter->loops->width;
    for (int64_t i = 0; i < plan.size; i++) {
        nds_store_index(sorter->entries.keys, i,
                        nds_load_index(keys, nds_sampled_position(plan, i), width), width);
    }
    return plan.size ? nds_guess_limit(sorter, plan) : sorter->loops->highest_key;
}

static void order_row(const nds_batcher *batcher, int64_t *indices, const char *keys, int64_t n,
                      int64_t k) {
    const nds_sorter *sorter = &batcher->sorter;
    nds_candidates list = {*sorter, k, 0, guess_limit(sorter, keys, n, k), false};
    nds_add_candidates(&list, batcher->keying, keys, n, 0);
    if (list.count < k) {
        list = (nds_candidates){*sorter, k, 0, sorter->loops->highest_key, false};
        nds_add_candidates(&list, batcher->keying, keys, n, 0);
    }
    nds_sort_first(sorter, list.count, k);
    NDS_SIMD(integers)->widen(indices, sorter->entries.positions, k, true, sorter->loops->width);
}

NDS_INLINE void fetch_values(char *values, const int64_t *indices, const int64_t *best,
                             const char *items, nds_rows rows, int64_t width) {
    /* Each row's first result is marked with where the row starts, so that one loop with no branch
     * on a row's length serves them all. */
    int16_t starts[NDS_KEY_BATCH + 1];
    int64_t n = best[rows.count] - best[0], start = 0;
    memset(starts, 0, (size_t)n * sizeof *starts);
    for (int64_t row = 0; row < rows.count; row++) {
        starts[best[row] - best[0]] = (int16_t)(rows.offsets[row] - rows.offsets[0]);
    }
    for (int64_t i = 0; i < n; i++) {
        start = nds_max(start, starts[i]);
        nds_copy_item(values + i * width, items + (start + indices[i]) * width, width);
    }
}

void nds_best_of_batch(const nds_batcher *batcher, const char *items, nds_rows rows,
                       const int64_t *best, char *values, int64_t *indices) {
    const nds_key_loops *loops = batcher->keying->loops;
    const int64_t *offsets = rows.offsets;
    nds_make_keys(batcher->keying, batcher->keys, items, offsets[rows.count] - offsets[0]);
    for (int64_t row = 0, done; row < rows.count; row += nds_max(done, 1)) {
        const char *keys = batcher->keys + (offsets[row] - offsets[0]) * loops->width;
        int64_t *out = indices + (best[row] - best[0]), k = best[row + 1] - best[row];
        done = loops->order_rows(out, best + row, keys, offsets + row, rows.count - row);
        if (done == 0 && k > 0) {
            order_row(batcher, out, keys, offsets[row + 1] - offsets[row], k);
        }
    }
    if (values) {
        NDS_BY_WIDTH(batcher->keying->width, fetch_values, values, indices, best, items, rows)
    }
}
