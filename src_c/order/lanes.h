/* The best k of each lane of a dense array. */
#ifndef NDS_ORDER_LANES_H
#define NDS_ORDER_LANES_H

#include "array/copy.h"
#include "array/walk.h"
#include "order/candidates.h"
#include "runtime/parallel.h"

/* `values` and `indices` are contiguous and have one shape, so an offset in items serves both. */
typedef struct {
    nds_keying keying;
    char *data;
    nds_walk lanes;      /* each one's offset in `data`, and its first result's */
    nds_walk items;      /* within a lane, in C order */
    int64_t k;           /* at least 1 */
    int64_t result_step; /* in items, from one of a lane's results to the next */
    char *values;        /* may be NULL */
    char *indices;
    bool threaded; /* false inside a parallel loop */
} nds_lanes_job;

/* Prepares nds_top_k() for valid arguments with results to find. `values` may be NULL. */
void nds_lanes_job_init(nds_lanes_job *job, const nds_array *array, uint64_t axes, int64_t k,
                        bool largest, char *values, char *indices);

/* For a few results from each of many short lanes. */
bool nds_suits_columns(const nds_lanes_job *job);
nds_status nds_best_of_columns(const nds_lanes_job *job);
/* The first is for lanes of up to NDS_KEY_BATCH items, and the second for longer ones. */
nds_status nds_best_of_short_lanes(const nds_lanes_job *job);
nds_status nds_best_of_long_lanes(const nds_lanes_job *job);
/* For items of 16 bytes, which none of the others take. */
nds_status nds_best_of_complex_lanes(const nds_lanes_job *job);

/* Whether neighbouring lanes lie closer than a lane's items do, and so are best read together. */
NDS_INLINE bool nds_lanes_are_interleaved(const nds_lanes_job *job) {
    nds_dim lanes = nds_walk_inner(&job->lanes);
    return lanes.extent > 1 &&
           nds_abs(lanes.step[NDS_SRC]) < nds_abs(nds_walk_inner(&job->items).step[NDS_SRC]);
}

NDS_INLINE bool nds_lanes_are_packed(const nds_lanes_job *job) {
    return job->items.ndim == 1 && job->items.dims[0].step[NDS_SRC] == job->keying.width;
}

/* What finding the results of one lane costs, for nds_parallel_for(). */
NDS_INLINE int64_t nds_lane_cost(const nds_lanes_job *job) {
    const int64_t most = INT64_C(1) << 40;
    int64_t item_cost = job->keying.loops->width + (nds_lanes_are_packed(job) ? 0 : 8);
    return nds_min(job->items.size, most) * item_cost + (nds_min(job->k, most) + 2) * NDS_SORT_COST;
}

/* Copies items [first, first + n) of `count` neighbouring lanes into the rows of `tile`. */
void nds_read_lanes(const nds_lanes_job *job, nds_grid tile, char *lane, int64_t count,
                    int64_t first, int64_t n);

/* Copies the rows of `results` to the places in `out` of a run of lanes. */
void nds_write_lanes(const nds_lanes_job *job, char *out, nds_tile run, nds_grid results,
                     int64_t width);

/* nds_parallel_for_with_scratch(), if the job may use threads. */
nds_status nds_for_lanes(const nds_lanes_job *job, int64_t count, int64_t cost,
                         int64_t scratch_bytes, nds_body body, const void *context);

#endif
