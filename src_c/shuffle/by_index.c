#include "shuffle/by_index.h"

#include "array/check.h"
#include "array/items.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "select/gather.h"
#include "shuffle/bucket_order.h"
#include "shuffle/fisher_yates.h"
#include "shuffle/long_lane.h"
#include "shuffle/parts.h"
#include "shuffle/swaps.h"
#include "simd/integers.h"

enum { WIDE_SLICE = 512, HUGE_SLICE = 256 << 10, FEW_SLICES = 256, CACHED_GRAINS = 32 };

nds_status nds_permutation(int64_t n, uint64_t key, void *out, int64_t width, nds_fault *fault) {
    NDS_REQUIRE(n >= 0 && n <= NDS_MAX_LANE, "n is not from 0 to NDS_MAX_LANE");
    NDS_REQUIRE(nds_is_index_width(width, n), "width is not 4 or 8, or is too narrow");
    NDS_REQUIRE(out || n == 0, "out is NULL");
    nds_stream stream = {key, n};
    if (nds_is_bucket_worth_sharing(n)) {
        nds_parallel_bucket_order(stream, 0, out, n, width);
        return NDS_OK;
    }
    if (n <= NDS_ONE_BUCKET) {
        nds_bucket_order(stream, 0, out, n, width);
        return NDS_OK;
    }
    nds_label_sort sort;
    NDS_TRY(nds_label_sort_init(&sort, stream, n, width, false));
    nds_long_order(&sort, 0, out);
    nds_label_sort_free(&sort);
    return NDS_OK;
}

/* Cycles work for any slices in any memory, and copy each slice only once. Swaps need no order to
 * be worked out first, so they are faster for narrow slices unless cycles can use more threads. */
static nds_order_method choose_method(const nds_transfer *transfer, nds_target target) {
    if (transfer->src != transfer->dst) {
        return NDS_BY_GATHER;
    }
    int64_t n = transfer->from.size, width = transfer->width, lanes = transfer->lanes.size;
    bool swaps_whole_slices = lanes == 1 && width <= NDS_WHOLE_SWAP;
    if (n > NDS_ONE_BUCKET || target.fields.count > 0 ||
        !(target.is_private || swaps_whole_slices)) {
        return NDS_BY_CYCLES;
    }
    /* Cycles win if they can use at least `factor` times as many threads as swaps can. */
    bool is_wide = lanes == 1 && width >= WIDE_SLICE && width <= HUGE_SLICE && n >= FEW_SLICES;
    int64_t factor = is_wide ? 1 : lanes == 1 && width >= NDS_SMALL_SLICE ? 2 : 4;
    if (!is_wide && n * lanes * width < CACHED_GRAINS * nds_grain()) {
        return NDS_BY_SWAPS;
    }
    int64_t swap_threads = nds_min(nds_most_swap_threads(transfer), nds_get_num_threads());
    return nds_cycles_team(transfer) >= factor * swap_threads ? NDS_BY_CYCLES : NDS_BY_SWAPS;
}

nds_status nds_order_init(nds_order *order, nds_stream stream, const nds_transfer *transfer,
                          nds_target target) {
    int64_t n = transfer->from.size;
    *order = (nds_order){.method = choose_method(transfer, target),
                         .stream = stream,
                         .fields = target.fields,
                         .n = n,
                         .index_width = n <= INT32_MAX ? 4 : 8};
    order->index = nds_allocate(n, order->index_width);
    nds_status status = order->index ? NDS_OK : NDS_NO_MEMORY;
    if (status == NDS_OK && n > NDS_ONE_BUCKET) {
        status = nds_label_sort_init(&order->sort, stream, n, order->index_width, false);
    }
    if (status == NDS_OK && order->method == NDS_BY_CYCLES) {
        status = nds_cycles_init(&order->cycles, transfer);
    }
    if (status != NDS_OK) {
        nds_order_free(order);
    }
    return status;
}

void nds_order_free(nds_order *order) {
    nds_free(order->index);
    nds_label_sort_free(&order->sort);
    nds_cycles_free(&order->cycles);
}

static const uint32_t *draw_partners(const nds_order *order, int64_t origin) {
    nds_draws draws;
    nds_draws_init(&draws, order->stream, NDS_FOR_PARTNERS, origin + order->n);
    uint32_t *partners = (uint32_t *)(void *)order->index;
    for (int64_t p = 0; p < order->n;) {
        p += nds_draw_partners(&draws, origin, p, order->n - p, partners + p);
    }
    return partners;
}

static void find_sources(const nds_order *order, int64_t origin) {
    if (order->n > NDS_ONE_BUCKET) {
        nds_long_order(&order->sort, origin, order->index);
    } else {
        nds_parallel_bucket_order(order->stream, origin, order->index, order->n,
                                  order->index_width);
    }
}

static int64_t read_sources(const void *self, int64_t first, int64_t n, int64_t *positions) {
    const nds_order *order = self;
    int64_t width = order->index_width;
    NDS_SIMD(integers)->widen(positions, order->index + first * width, n, true, width);
    return NDS_NO_FAULT;
}

void nds_order_apply(const nds_order *order, int64_t origin, const nds_transfer *transfer) {
    switch (order->method) {
    case NDS_BY_GATHER:
        find_sources(order, origin);
        nds_gather(transfer, (nds_position_reader){read_sources, order, 8});
        break;
    case NDS_BY_SWAPS: nds_swap_slices(transfer, draw_partners(order, origin)); break;
    case NDS_BY_CYCLES:
        find_sources(order, origin);
        if (order->n <= NDS_ONE_BUCKET) {
            nds_find_cycle_starts(order->stream, origin, order->cycles.candidates, order->n);
        }
        nds_follow_cycles(&order->cycles, transfer, order->fields, order->index, order->index_width,
                          order->n <= NDS_ONE_BUCKET);
        break;
    }
}
