/* choice_along_axis without weights. One pass makes all the bounded integers of a group of lanes.
 * With replacement those are the draws. Without it they are the partners of Fisher-Yates, which a
 * second pass turns into draws. Neither pass looks at more than the draws. */
#include "sample/distinct.h"
#include "sample/lanes.h"

/* Up to this many draws, comparing all pairs of them beats a hash table. */
enum { MOST_COMPARED = 16 };

/* Lemire's method on `count` draws of one lane, whose first attempts are in `words`. The first is
 * uniform in [least, end), and `least` then grows by `rise` with each. */
NDS_INLINE void scale_to_lane(nds_random stream, int64_t draw, const uint32_t *words, int64_t count,
                              int64_t least, int64_t rise, int64_t end, int64_t *out, bool pairs) {
    for (int64_t i = 0; i < count; i++, least += rise) {
        uint64_t bound = (uint64_t)(end - least);
        uint64_t product = (pairs ? nds_pair_at(words, i) : words[i]) * bound;
        uint64_t value = pairs ? nds_multiply_high(nds_pair_at(words, i), bound) : product >> 32;
        if (NDS_UNLIKELY(pairs ? !nds_is_fair(nds_pair_at(words, i), bound)
                               : (uint32_t)product < bound)) {
            value = nds_random_below(stream, draw + i, bound);
        }
        out[i] = least + (int64_t)value;
    }
}

NDS_INLINE void draw_integers_from(const nds_lane_group *group, nds_range range, bool pairs) {
    const nds_sample_lanes lanes = *group->lanes;
    int64_t lane = group->first, origin = nds_first_draw(&lanes, lane);
    int64_t words_each = pairs ? 2 : 1, rise = !lanes.replace;
    nds_word_buffer buffer;
    for (int64_t draw = origin + range.first, end = origin + range.end; draw < end;) {
        int64_t batch_end = nds_min(draw + NDS_BATCH, end);
        const uint32_t *words = nds_random_words(lanes.stream, words_each * draw,
                                                 words_each * (batch_end - draw), 0, &buffer);
        while (draw < batch_end) {
            int64_t lane_end = nds_first_draw(&lanes, lane + 1);
            int64_t count = nds_min(lane_end, batch_end) - draw;
            int64_t length = nds_first_item(&lanes, lane + 1) - nds_first_item(&lanes, lane);
            scale_to_lane(lanes.stream, draw, words, count,
                          rise * (draw - nds_first_draw(&lanes, lane)), rise, length,
                          lanes.out + draw, pairs);
            words += words_each * count;
            draw += count;
            lane += draw == lane_end;
        }
    }
}

/* The range counts from the group's first draw. Only a group of one lane is cut into ranges. */
static int64_t draw_integers(const void *context, nds_range range) {
    const nds_lane_group *group = context;
    if (nds_draws_use_pairs(group->lanes->stream)) {
        draw_integers_from(group, range, true);
    } else {
        draw_integers_from(group, range, false);
    }
    return NDS_NO_FAULT;
}

/* Traces each partner back through the earlier swaps, to the position where its item began. */
NDS_INLINE void swap_few_partners(int64_t *partners, int64_t count) {
    for (int64_t step = count - 1; step > 0; step--) {
        int64_t position = partners[step];
        for (int64_t earlier = step - 1; earlier >= 0; earlier--) {
            position = position == partners[earlier] ? earlier : position;
        }
        partners[step] = position;
    }
}

int64_t nds_sample_uniform_lanes(nds_lane_group group) {
    const nds_sample_lanes lanes = *group.lanes;
    int64_t draws = nds_first_draw(&lanes, group.end) - nds_first_draw(&lanes, group.first);
    nds_run_loop(group.threaded, draws, NDS_DRAW_COST, draw_integers, &group);
    for (int64_t lane = group.first; !lanes.replace && lane < group.end; lane++) {
        int64_t first = nds_first_draw(&lanes, lane),
                count = nds_first_draw(&lanes, lane + 1) - first;
        int64_t length = nds_first_item(&lanes, lane + 1) - nds_first_item(&lanes, lane);
        if (count <= MOST_COMPARED) {
            swap_few_partners(lanes.out + first, count);
        } else if (nds_swap_partners(lanes.out + first, count, length, group.threaded) != NDS_OK) {
            return NDS_LANES_NO_MEMORY;
        }
    }
    return NDS_NO_FAULT;
}
