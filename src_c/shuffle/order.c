#include "shuffle/order.h"

#include "array/check.h"
#include "array/items.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "select/gather.h"
#include "shuffle/fisher_yates.h"
#include "shuffle/parts.h"
#include "shuffle/swaps.h"

enum { AHEAD = 32 };

nds_status nds_permutation(int64_t n, uint64_t key, void *out, int64_t width, nds_fault *fault) {
    NDS_REQUIRE(n >= 0 && n <= NDS_MAX_LANE, "n is not from 0 to NDS_MAX_LANE");
    NDS_REQUIRE(nds_is_index_width(width, n), "width is not 4 or 8, or is too narrow");
    NDS_REQUIRE(out || n == 0, "out is NULL");
    nds_stream stream = {key, n};
    if (n <= NDS_ONE_BUCKET) {
        nds_bucket_order(stream, 0, out, n, width);
        return NDS_OK;
    }
    nds_label_sort sort;
    nds_status status = nds_label_sort_init(&sort, stream, n, width, false);
    if (status == NDS_OK) {
        nds_long_order(&sort, 0, out);
        nds_label_sort_free(&sort);
    }
    return status;
}

nds_status nds_order_init(nds_order *order, nds_stream stream, int64_t n, bool in_place) {
    *order = (nds_order){.stream = stream, .n = n, .width = n <= INT32_MAX ? 4 : 8};
    bool is_long = n > NDS_ONE_BUCKET, needs_sources = is_long || !in_place;
    if (is_long && nds_label_sort_init(&order->sort, stream, n, order->width, false) != NDS_OK) {
        return NDS_NO_MEMORY;
    }
    order->sources = needs_sources ? nds_allocate(n, order->width) : NULL;
    order->partners = in_place ? nds_allocate(n, order->width) : NULL;
    if ((needs_sources && !order->sources) || (in_place && !order->partners)) {
        nds_order_free(order);
        return NDS_NO_MEMORY;
    }
    return NDS_OK;
}

void nds_order_free(nds_order *order) {
    nds_free(order->sources);
    nds_free(order->partners);
    nds_label_sort_free(&order->sort);
}

static void draw_partners(const nds_order *order, int64_t origin) {
    nds_draws draws;
    nds_draws_init(&draws, order->stream, NDS_FOR_PARTNERS, origin + order->n);
    uint32_t *partners = (uint32_t *)(void *)order->partners;
    for (int64_t p = 0; p < order->n;) {
        p += nds_draw_partners(&draws, origin, p, order->n - p, partners + p);
    }
}

/* Any order is a Fisher-Yates run. Its last swap is the one that placed the last item, so undoing
 * swaps from the end finds them all, with none of the dependent loads of following cycles.
 * `places` starts as the inverse of `sources` and ends as the partners. */
NDS_INLINE void derive_partners(char *sources, char *places, int64_t n, int64_t width) {
    for (int64_t p = 0; p < n; p++) {
        NDS_PREFETCH(places + nds_load_index(sources, nds_min(p + AHEAD, n - 1), width) * width);
        nds_store_index(places, nds_load_index(sources, p, width), p, width);
    }
    for (int64_t p = n - 1; p > 0; p--) {
        int64_t soon = nds_max(p - AHEAD, 0);
        NDS_PREFETCH(sources + nds_load_index(places, soon, width) * width);
        NDS_PREFETCH(places + nds_load_index(sources, soon, width) * width);
        int64_t partner = nds_load_index(places, p, width);
        int64_t displaced = nds_load_index(sources, p, width);
        nds_store_index(sources, partner, displaced, width);
        nds_store_index(places, displaced, partner, width);
    }
}

static int64_t read_sources(const void *self, int64_t first, int64_t n, int64_t *positions) {
    const nds_order *order = self;
    nds_simd->widen(positions, order->sources + first * order->width, n, true, order->width);
    return NDS_NO_FAULT;
}

void nds_order_apply(const nds_order *order, int64_t origin, const nds_transfer *transfer) {
    bool is_long = order->n > NDS_ONE_BUCKET;
    if (is_long) {
        nds_long_order(&order->sort, origin, order->sources);
    } else if (order->sources) {
        nds_bucket_order(order->stream, origin, order->sources, order->n, order->width);
    }
    if (!order->partners) {
        nds_gather(transfer, (nds_position_reader){read_sources, order, 8});
        return;
    }
    if (!is_long) {
        draw_partners(order, origin);
    } else if (order->width == 4) {
        derive_partners(order->sources, order->partners, order->n, 4);
    } else {
        derive_partners(order->sources, order->partners, order->n, 8);
    }
    nds_swap_slices(transfer, order->partners, order->width);
}
