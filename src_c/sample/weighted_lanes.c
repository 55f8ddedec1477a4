/* choice_along_axis with weights. Each place in `out` first gets its draw's random pair, and then
 * the draw. A long lane goes to sum_tree.c. The tree of a short lane is a single block, so short
 * lanes are collected and sampled side by side, one in each slot of a vector. */
#include <string.h>

#include "array/items.h"
#include "runtime/memory.h"
#include "sample/lanes.h"
#include "sample/sum_tree.h"

/* What one thread needs for a group of lanes. */
typedef struct {
    nds_weight_reader reader;
    nds_tree_scratch tree_scratch;

    /* The short lanes that have been collected. The first `height` rows of the columns are filled.
     */
    int count;
    int64_t height, most_draws;
    int64_t numbers[NDS_SIDE_BY_SIDE];
    nds_weighted_lane lanes[NDS_SIDE_BY_SIDE];
    nds_weight_columns columns;
} workspace;

static void collect(workspace *space, int64_t number, nds_weighted_lane lane) {
    uint64_t (*bits)[NDS_SIDE_BY_SIDE] = space->columns.bits;
    if (lane.n > space->height) {
        memset(bits + space->height, 0, (size_t)(lane.n - space->height) * sizeof *bits);
        space->height = lane.n;
    }
    const char *weights = nds_read_weights(&space->reader, lane.first, lane.n, NDS_WEIGHT_WINDOW);
    int64_t width = space->reader.width, column = space->count++;
    nds_prefetch_span(weights, NDS_STREAM_AHEAD, lane.n * width);
#pragma GCC unroll 4
    for (int64_t i = 0; i < lane.n; i++) {
        bits[i][column] = width == 4   ? nds_load32(weights + 4 * i)
                          : width == 8 ? nds_load64(weights + 8 * i)
                                       : nds_load16(weights + 2 * i);
    }
    space->numbers[column] = number;
    space->lanes[column] = lane;
    space->most_draws = nds_max(space->most_draws, lane.draws);
}

/* Samples the collected lanes, and forgets them. Returns the first that fails, or NDS_NO_FAULT. */
static int64_t sample_collected(workspace *space, bool replace) {
    nds_weight_columns *columns = &space->columns;
    int64_t height = space->height, most_draws = space->most_draws;
    int count = space->count;
    space->height = space->most_draws = space->count = 0;
    uint32_t failed = NDS_SIMD(weights)->accumulate_columns(columns, height, space->reader.format);
    for (int64_t draw = 0; draw < most_draws; draw++) {
        if (draw > 0 && !replace) {
            NDS_SIMD(weights)->accumulate_columns(columns, height, space->reader.format);
        }
        uint64_t values[NDS_SIDE_BY_SIDE] = {0};
        for (int i = 0; i < count; i++) {
            if (draw < space->lanes[i].draws) {
                uint64_t total = columns->ends[height - 1][i];
                values[i] = nds_multiply_high((uint64_t)space->lanes[i].out[draw], total);
                failed |= (uint32_t)(total == 0) << i;
            }
        }
        /* The last end is the total, which no value reaches. */
        NDS_SIMD(weights)->search_columns(values, columns, height - 1);
        for (int i = 0; i < count; i++) {
            if (draw < space->lanes[i].draws) {
                space->lanes[i].out[draw] = (int64_t)values[i];
                /* With replacement the bits are not read again. */
                columns->bits[values[i]][i] = 0;
            }
        }
    }
    return failed ? space->numbers[nds_lowest_bit(failed)] : NDS_NO_FAULT;
}

/* The range counts from the group's first draw. */
static int64_t write_pairs(const void *context, nds_range range) {
    const nds_lane_group *group = context;
    int64_t origin = nds_first_draw(group->lanes, group->first);
    nds_word_buffer buffer;
    for (int64_t draw = origin + range.first; draw < origin + range.end; draw += NDS_BATCH) {
        int64_t count = nds_min(NDS_BATCH, origin + range.end - draw);
        memcpy(group->lanes->out + draw,
               nds_random_words(group->lanes->stream, 2 * draw, 2 * count, 0, &buffer),
               (size_t)count * sizeof(uint64_t));
    }
    return NDS_NO_FAULT;
}

static int64_t sample_each_lane(nds_lane_group group, workspace *space) {
    const nds_sample_lanes lanes = *group.lanes;
    int64_t failed = NDS_NO_FAULT;
    for (int64_t number = group.first; number < group.end && failed == NDS_NO_FAULT; number++) {
        int64_t first = nds_first_item(&lanes, number), draw = nds_first_draw(&lanes, number);
        nds_weighted_lane lane = {first, nds_first_item(&lanes, number + 1) - first,
                                  lanes.out + draw, nds_first_draw(&lanes, number + 1) - draw};
        /* With many draws, even a short lane keeps a thread busy by itself. */
        if (nds_max(lane.n, lane.draws) > NDS_BLOCK_WEIGHTS) {
            nds_status status = nds_sample_sum_tree(&space->reader, &space->tree_scratch, lane,
                                                    lanes.replace, group.threaded);
            failed = status == NDS_OK          ? NDS_NO_FAULT
                     : status == NDS_NO_MEMORY ? NDS_LANES_NO_MEMORY
                                               : number;
        } else if (lane.n > 0) {
            collect(space, number, lane);
            if (space->count == NDS_SIDE_BY_SIDE) {
                failed = sample_collected(space, lanes.replace);
            }
        }
    }
    return space->count ? nds_min(failed, sample_collected(space, lanes.replace)) : failed;
}

int64_t nds_sample_weighted_lanes(nds_lane_group group) {
    int64_t draws =
        nds_first_draw(group.lanes, group.end) - nds_first_draw(group.lanes, group.first);
    nds_run_loop(group.threaded, draws, NDS_DRAW_COST, write_pairs, &group);
    workspace *space = nds_allocate(1, sizeof *space);
    if (!space) {
        return NDS_LANES_NO_MEMORY;
    }
    nds_weight_reader_init(&space->reader, group.lanes->weights);
    space->tree_scratch = (nds_tree_scratch){NULL, 0};
    space->height = space->most_draws = space->count = 0;
    int64_t failed = sample_each_lane(group, space);
    nds_free(space->tree_scratch.words);
    nds_free(space);
    return failed;
}
