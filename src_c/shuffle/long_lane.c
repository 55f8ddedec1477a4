#include "shuffle/long_lane.h"

#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "shuffle/fisher_yates.h"

/* With so many lanes, a copy of one of them is a small share of the array. */
enum { MANY_LANES = 16 };

typedef struct {
    const nds_label_sort *sort;
    int64_t origin;
    nds_grid sorted;
    nds_grid dst;
} lane_job;

static int64_t shuffle_buckets(const void *context, nds_range labels) {
    const lane_job *job = context;
    const nds_label_sort *sort = job->sort;
    nds_draws draws;
    nds_draws_init(&draws, sort->stream, NDS_FOR_PARTNERS,
                   job->origin + nds_bucket_start(sort, labels.end));
    for (int64_t label = labels.first; label < labels.end; label++) {
        int64_t start = nds_bucket_start(sort, label),
                n = nds_bucket_start(sort, label + 1) - start;
        nds_grid bucket = nds_items_from(job->sorted, start);
        nds_complete_bucket(sort, label, job->sorted);
        nds_fisher_yates(&draws, job->origin + start, bucket, 1, n, sort->width);
        if (job->sorted.data != job->dst.data && n > 0) {
            nds_copy_grid(nds_items_from(job->dst, start), bucket, 1, n, sort->width);
        }
    }
    return NDS_NO_FAULT;
}

static void shuffle_lane(const lane_job *job, nds_grid src) {
    const nds_label_sort *sort = job->sort;
    nds_sort_by_label(sort, job->origin, job->sorted, src);
    nds_parallel_for(sort->labels, sort->n / sort->labels * NDS_SHUFFLE_COST, shuffle_buckets, job);
}

void nds_long_order(const nds_label_sort *sort, int64_t origin, char *out) {
    nds_grid order = {out, 0, sort->width};
    shuffle_lane(&(lane_job){sort, origin, order, order}, (nds_grid){NULL, 0, 0});
}

nds_status nds_shuffle_long_lanes(const nds_transfer *transfer, nds_stream stream, int64_t origin,
                                  int64_t origin_step) {
    int64_t n = transfer->from.size, width = transfer->width;
    int64_t src_step = transfer->from.dims[0].step[NDS_SRC];
    int64_t dst_step = transfer->to.dims[0].step[NDS_DST];
    bool in_place = transfer->src == transfer->dst;
    /* A strided lane is sorted into packed scratch, and each bucket is then copied to its place. */
    bool staged = dst_step != width && (!in_place || transfer->lanes.size >= MANY_LANES);
    nds_label_sort sort;
    NDS_TRY(nds_label_sort_init(&sort, stream, n, width, in_place && !staged));
    char *scratch = staged ? nds_allocate(n, width) : NULL;
    if (staged && !scratch) {
        nds_label_sort_free(&sort);
        return NDS_NO_MEMORY;
    }
    nds_cursor cursor;
    nds_cursor_start(&cursor, &transfer->lanes, 0, transfer->lanes.size);
    for (nds_tile run; nds_next_run(&cursor, 1, &run); origin += origin_step) {
        nds_grid dst = {transfer->dst + run.offset[NDS_DST], 0, dst_step};
        lane_job job = {&sort, origin, staged ? (nds_grid){scratch, 0, width} : dst, dst};
        shuffle_lane(&job, (nds_grid){transfer->src + run.offset[NDS_SRC], 0, src_step});
    }
    nds_free(scratch);
    nds_label_sort_free(&sort);
    return NDS_OK;
}
