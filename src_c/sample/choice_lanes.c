/* The entry points of choice_along_axis, and how its lanes are shared among threads. Threads get
 * equal shares of the work, not of the lanes. A lane that is more than one thread's share is left
 * until last, and then all threads work on it. uniform_lanes.c and weighted_lanes.c make the draws.
 */
#include "array/check.h"
#include "array/check_rows.h"
#include "array/for_rows.h"
#include "runtime/memory.h"
#include "sample/distinct.h"
#include "sample/lanes.h"
#include "sample/weight_reader.h"

enum {
    /* Times, in the units of nds_parallel_for(). */
    LANE_COST = 64,
    DISTINCT_DRAW_COST = 48,
    WEIGHTED_DRAW_COST = 128,
    WEIGHTED_DISTINCT_DRAW_COST = 1024,
    /* A group of lanes goes through two passes, between which its draws should stay in the cache.
     */
    MOST_LANES_IN_GROUP = 512,
    MOST_GRAINS_IN_GROUP = 2,
    /* The total cost is shared out in pieces. No lane starts within most pieces of a huge one, and
     * with no limit, just visiting those would take long. */
    MOST_PIECES = 1 << 16,
};

typedef struct {
    nds_sample_lanes lanes;
    int64_t item_cost, draw_cost, total_cost, piece_cost;
    int64_t shares; /* a long lane costs more than total_cost / shares */
} schedule;

/* The cost of all lanes before this one. */
static int64_t cost_before(const schedule *plan, int64_t lane) {
    return LANE_COST * lane + plan->item_cost * nds_first_item(&plan->lanes, lane) +
           plan->draw_cost * nds_first_draw(&plan->lanes, lane);
}

/* The first lane that starts at or after `cost`. */
static int64_t lane_from(const schedule *plan, int64_t cost) {
    int64_t low = 0, high = plan->lanes.count;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (cost_before(plan, middle) < cost) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* A lane is long if it is over its share, and would keep more threads busy by itself than all the
 * lanes of its size would with one each. */
static bool is_long(const schedule *plan, int64_t cost) {
    return cost > plan->total_cost / plan->shares &&
           cost / (MOST_GRAINS_IN_GROUP * nds_grain()) > plan->total_cost / cost;
}

static int64_t sample_group(nds_lane_group group) {
    return group.lanes->weights ? nds_sample_weighted_lanes(group)
                                : nds_sample_uniform_lanes(group);
}

/* Samples the lanes that start within a range of pieces, apart from the long ones. */
static int64_t sample_short_lanes(const void *context, nds_range pieces) {
    const schedule *plan = context;
    int64_t first = lane_from(plan, pieces.first * plan->piece_cost);
    int64_t end = lane_from(plan, pieces.end * plan->piece_cost);
    int64_t fault = NDS_NO_FAULT;
    for (int64_t count; first < end && fault == NDS_NO_FAULT; first += count) {
        int64_t cost;
        for (count = nds_min(MOST_LANES_IN_GROUP, end - first);; count /= 2) {
            cost = cost_before(plan, first + count) - cost_before(plan, first);
            if (count == 1 || cost <= MOST_GRAINS_IN_GROUP * nds_grain()) {
                break;
            }
        }
        if (!is_long(plan, cost)) {
            fault = sample_group((nds_lane_group){&plan->lanes, first, first + count, false});
        }
    }
    return fault;
}

/* Every long lane covers a multiple of one share's cost, so only the lanes there are looked at. */
static int64_t sample_long_lanes(const schedule *plan) {
    int64_t share = nds_max(plan->total_cost / plan->shares, 1), fault = NDS_NO_FAULT;
    for (int64_t at = 0, last = -1; at < plan->total_cost && fault == NDS_NO_FAULT; at += share) {
        int64_t lane = lane_from(plan, at + 1) - 1;
        if (lane != last && is_long(plan, cost_before(plan, lane + 1) - cost_before(plan, lane))) {
            fault = sample_group((nds_lane_group){&plan->lanes, lane, lane + 1, true});
        }
        last = lane;
    }
    return fault;
}

static schedule schedule_for(nds_sample_lanes lanes) {
    schedule plan = {.lanes = lanes};
    int64_t items = lanes.stream.n, draws = nds_first_draw(&lanes, lanes.count);
    bool mostly_serial;
    if (lanes.weights) {
        plan.item_cost = nds_view_cost(lanes.weights);
        plan.draw_cost = lanes.replace ? WEIGHTED_DRAW_COST : WEIGHTED_DISTINCT_DRAW_COST;
        mostly_serial = !lanes.replace && draws * plan.draw_cost > items * plan.item_cost;
    } else {
        plan.draw_cost = lanes.replace ? NDS_DRAW_COST : DISTINCT_DRAW_COST;
        mostly_serial = !lanes.replace && nds_is_dense_sample(draws, items);
    }
    plan.total_cost = cost_before(&plan, lanes.count);
    plan.piece_cost = plan.total_cost / MOST_PIECES + 1;
    /* Lanes whose draws are mostly serial are better off side by side. */
    plan.shares = nds_min(nds_team_size(plan.total_cost, 1), mostly_serial ? 2 : NDS_MAX_THREADS);
    return plan;
}

/* Says what is wrong with the weights of a lane that failed. */
static nds_status report_lane(const nds_sample_lanes *lanes, int64_t lane, nds_fault *fault) {
    int64_t end = nds_first_item(lanes, lane + 1);
    for (int64_t first = nds_first_item(lanes, lane); first < end; first += NDS_BLOCK_WEIGHTS) {
        nds_weight weights[NDS_BLOCK_WEIGHTS];
        int64_t count = nds_min(NDS_BLOCK_WEIGHTS, end - first);
        nds_convert_weights(lanes->weights, first, count, weights);
        for (int64_t i = 0; i < count; i++) {
            if (weights[i] == NDS_BAD_WEIGHT) {
                nds_fault details = {first + i, 0, "a weight is negative, NaN or infinite"};
                return nds_fail(NDS_OUT_OF_BOUNDS, details, fault);
            }
        }
    }
    nds_fault details = {lane, 0, "a lane has too few positive weights"};
    return nds_fail(NDS_BAD_ARGUMENT, details, fault);
}

static nds_status sample_all(nds_sample_lanes lanes, nds_fault *fault) {
    schedule plan = schedule_for(lanes);
    int64_t pieces = nds_ceil_div(plan.total_cost, plan.piece_cost);
    int64_t failed = nds_parallel_for(pieces, plan.piece_cost, sample_short_lanes, &plan);
    failed = nds_min(failed, sample_long_lanes(&plan));
    return failed == NDS_NO_FAULT          ? NDS_OK
           : failed == NDS_LANES_NO_MEMORY ? NDS_NO_MEMORY
                                           : report_lane(&lanes, failed, fault);
}

static nds_status check_and_sample(nds_sample_lanes lanes, const nds_array *weights, uint64_t key,
                                   nds_fault *fault) {
    int64_t items = nds_first_item(&lanes, lanes.count),
            draws = nds_first_draw(&lanes, lanes.count);
    NDS_REQUIRE(draws <= NDS_MAX_LANE, "there are more draws than NDS_MAX_LANE");
    NDS_REQUIRE(lanes.out || draws == 0, "out is NULL");
    NDS_TRY(nds_check_weights(weights, items, fault));
    if (draws == 0 && (!weights || items == 0)) {
        return NDS_OK;
    }
    nds_use uniform = lanes.replace ? NDS_USE_UNIFORM : NDS_USE_DISTINCT;
    lanes.stream = (nds_random){key, items, weights ? NDS_USE_WEIGHTED_LANES : uniform};
    if (!weights) {
        return sample_all(lanes, fault);
    }
    nds_view view;
    nds_view_init(&view, weights);
    char *copy = nds_copy_interleaved_weights(&view);
    if (copy) {
        nds_array packed = nds_contiguous(copy, weights->kind, weights->itemsize, 1, &items);
        packed.swapped = weights->swapped;
        nds_view_init(&view, &packed);
    }
    lanes.weights = &view;
    nds_status status = sample_all(lanes, fault);
    nds_free(copy);
    return status;
}

static bool has_enough(int64_t items, int64_t draws, bool replace) {
    return draws <= items || (replace && items > 0);
}

static int64_t find_short_row(const void *context, nds_range rows) {
    const nds_sample_lanes *lanes = context;
    const int64_t *items = lanes->item_offsets, *draws = lanes->draw_offsets;
    for (int64_t row = rows.first; row < rows.end; row++) {
        if (!has_enough(items[row + 1] - items[row], draws[row + 1] - draws[row], lanes->replace)) {
            return row;
        }
    }
    return NDS_NO_FAULT;
}

nds_status nds_choice_lanes(int64_t lanes, int64_t n, int64_t k, bool replace,
                            const nds_array *weights, uint64_t key, int64_t *out,
                            nds_fault *fault) {
    NDS_REQUIRE(nds_is_shape(2, (int64_t[]){lanes, n}) && nds_is_shape(2, (int64_t[]){lanes, k}),
                "a count is negative, or there are too many items or draws");
    NDS_REQUIRE(has_enough(n, k, replace), "the lanes are too short for their samples");
    nds_sample_lanes dense = {.count = lanes, .length = n, .k = k, .replace = replace, .out = out};
    return check_and_sample(dense, weights, key, fault);
}

nds_status nds_ragged_choice(nds_rows rows, nds_rows samples, bool replace,
                             const nds_array *weights, uint64_t key, int64_t *out,
                             nds_fault *fault) {
    NDS_REQUIRE(rows.offsets && samples.offsets && rows.count >= 0 && samples.count == rows.count,
                "rows and samples are not equally many rows");
    NDS_TRY(nds_check_rows(rows, rows.offsets[rows.count], fault));
    NDS_TRY(nds_check_rows(samples, samples.offsets[rows.count], fault));
    nds_sample_lanes ragged = {.count = rows.count,
                               .item_offsets = rows.offsets,
                               .draw_offsets = samples.offsets,
                               .replace = replace,
                               .out = out};
    NDS_REQUIRE(nds_parallel_for(rows.count, 2 * sizeof(int64_t), find_short_row, &ragged) ==
                    NDS_NO_FAULT,
                "a row is too short for its sample");
    return check_and_sample(ragged, weights, key, fault);
}
