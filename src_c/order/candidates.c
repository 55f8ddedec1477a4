#include "order/candidates.h"

#include "array/items.h"
#include "simd/copy.h"
#include "simd/keys.h"
#include "simd/order.h"
#include "simd/ranking.h"

enum { SHORTEST_SAMPLED = 256, FEWEST_SPARE = 32, GENEROUS_SPARE = 512 };

nds_keying nds_keying_for(const nds_array *array, bool largest, int64_t longest) {
    bool narrow = array->itemsize <= 4 && longest <= INT32_MAX;
    unsigned options = NDS_SKIP_NAN | (largest ? NDS_MAXIMUM : 0);
    nds_ranking ranking = array->kind == NDS_COMPLEX
                              ? nds_ranking_for(NDS_FLOAT, array->itemsize / 2, options)
                              : nds_ranking_for(array->kind, array->itemsize, options);
    ranking.unbeatable = array->kind == NDS_COMPLEX ? INT64_MIN : ranking.unbeatable;
    return (nds_keying){narrow ? &NDS_SIMD(order)->narrow : &NDS_SIMD(order)->wide, array->itemsize,
                        ranking, array->swapped};
}

int64_t nds_make_keys(const nds_keying *keying, char *keys, const char *items, int64_t n) {
    int64_t native[NDS_KEY_BATCH], parts = keying->width > keying->ranking.width ? 2 : 1;
    if (keying->swapped) {
        NDS_SIMD(copy)->swap_bytes((char *)native, items, parts * n, keying->ranking.width);
        items = (const char *)native;
    }
    if (parts == 1) {
        return NDS_SIMD(keys)->make(keys, keying->loops->width, items, n, &keying->ranking);
    }
    NDS_SIMD(keys)->make(keys, 4, items, parts * n, &keying->ranking);
    return NDS_SIMD(keys)->join_complex(keys, n);
}

/* The count at which the list is cut back to k. At least k entries arrive between two cuts, which
 * spreads the cost of their sorts. */
static int64_t full_at(int64_t k) {
    return k + nds_max(k, nds_clamp(3 * nds_min(k, GENEROUS_SPARE), FEWEST_SPARE, GENEROUS_SPARE));
}

int64_t nds_candidates_capacity(int64_t n, int64_t k) {
    return k >= n / 2 ? n : nds_min(n, full_at(k) + NDS_FILTERED_KEYS);
}

void nds_add_candidates(nds_candidates *list, const nds_keying *keying, const char *keys, int64_t n,
                        int64_t first) {
    const nds_key_loops *loops = keying->loops;
    int64_t k = list->k, full = full_at(k);
    if (list->count == 0 && 2 * k <= nds_min(n, NDS_FEW_KEYS)) {
        list->limit = nds_min(list->limit, loops->bound(keys, n, k));
    }
    for (int64_t done = 0; done < n && !list->closed;) {
        if (list->count >= full) {
            nds_sort_first(&list->sorter, list->count, k);
            /* A later key must beat the last one kept, since a tie goes to the first. */
            int64_t last = nds_load_index(list->sorter.entries.keys, k - 1, loops->width);
            list->count = k;
            list->closed = last == keying->ranking.unbeatable;
            list->limit = last - !list->closed;
        } else {
            done += loops->filter(list->sorter.entries, &list->count, full,
                                  keys + done * loops->width, n - done, list->limit, first + done);
        }
    }
}

nds_sample_plan nds_plan_sample(int64_t n, int64_t k) {
    nds_sample_plan plan = {0, 0, 0};
    /* For a small k in a single batch, nds_add_candidates() gets a limit from `loops->bound`
     * that is both certain and tighter. */
    if (n < SHORTEST_SAMPLED || (n <= NDS_KEY_BATCH && 2 * k <= NDS_FEW_KEYS)) {
        return plan;
    }
    int64_t root = INT64_C(1) << nds_highest_bit((uint64_t)n) / 2;
    int64_t size = nds_clamp(nds_max(root, k / 32), NDS_FEW_KEYS, NDS_KEY_BATCH);
    plan.stride = n / size;
    /* The rank is the sample's expected share of the best k, plus at least three standard
     * deviations. */
    int64_t expected = k / plan.stride, deviation = 1;
    while (deviation * deviation <= expected) {
        deviation++;
    }
    plan.rank = nds_min(expected + 3 * deviation + 1, k);
    plan.size = 4 * plan.rank <= 3 * size ? size : 0;
    return plan;
}

int64_t nds_guess_limit(const nds_sorter *sorter, nds_sample_plan plan) {
    if (2 * plan.rank <= NDS_FEW_KEYS && plan.size >= 4 * NDS_FEW_KEYS) {
        return sorter->loops->bound(sorter->entries.keys, plan.size, plan.rank);
    }
    nds_sort_first(sorter, plan.size, plan.rank);
    return nds_load_index(sorter->entries.keys, plan.rank - 1, sorter->loops->width);
}
