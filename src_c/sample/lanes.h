/* The lanes of choice_along_axis, dense or ragged. Items are numbered through all the lanes in
 * order, and so are draws. */
#ifndef NDS_SAMPLE_LANES_H
#define NDS_SAMPLE_LANES_H

#include "runtime/parallel.h"
#include "sample/random.h"

/* No field changes during a call. The thread that has a lane writes that lane's part of `out`. */
typedef struct {
    int64_t count;
    const int64_t *item_offsets, *draw_offsets; /* NULL for dense lanes */
    int64_t length, k;                          /* of each dense lane */
    bool replace;
    const nds_view *weights; /* NULL for equal chances */
    nds_random stream;
    int64_t *out;
} nds_sample_lanes;

/* These two take any lane up to and including `count`. */
NDS_INLINE int64_t nds_first_item(const nds_sample_lanes *lanes, int64_t lane) {
    return lanes->item_offsets ? lanes->item_offsets[lane] : lane * lanes->length;
}

NDS_INLINE int64_t nds_first_draw(const nds_sample_lanes *lanes, int64_t lane) {
    return lanes->draw_offsets ? lanes->draw_offsets[lane] : lane * lanes->k;
}

/* Consecutive lanes that are sampled together. */
typedef struct {
    const nds_sample_lanes *lanes;
    int64_t first, end;
    bool threaded; /* whether it is one long lane, whose work is to be shared among threads */
} nds_lane_group;

/* nds_parallel_for() if `threaded`, and otherwise a plain call. */
NDS_INLINE int64_t nds_run_loop(bool threaded, int64_t count, int64_t cost, nds_body body,
                                const void *job) {
    return threaded ? nds_parallel_for(count, cost, body, job)
                    : body(job, (nds_range){0, count, NULL});
}

/* These two return NDS_NO_FAULT, the first lane whose weights are bad or too few, or this. */
enum { NDS_LANES_NO_MEMORY = -1 };

int64_t nds_sample_uniform_lanes(nds_lane_group group);
int64_t nds_sample_weighted_lanes(nds_lane_group group);

#endif
