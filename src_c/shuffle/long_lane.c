#include "shuffle/long_lane.h"

#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "shuffle/fisher_yates.h"

/* With so many lanes, a copy of one of them is a small share of the array. */
enum { MANY_LANES = 16 };

typedef struct {
    const nds_label_sort *sort;
    int64_t origin;
    nds_lane sorted;
    nds_lane dst;
} lane_job;

/* With `staging`, a bucket of a view is shuffled there if it fits. */
static void shuffle_buckets_through(const lane_job *job, nds_range labels, char *staging) {
    const nds_label_sort *sort = job->sort;
    nds_draws draws;
    nds_draws_init(&draws, sort->stream, NDS_FOR_PARTNERS,
                   job->origin + nds_bucket_start(sort, labels.end));
    for (int64_t label = labels.first; label < labels.end; label++) {
        int64_t start = nds_bucket_start(sort, label),
                n = nds_bucket_start(sort, label + 1) - start;
        nds_complete_bucket(sort, label, job->sorted);
        if (staging && n * sort->width > NDS_STAGED_RUN) {
            nds_fisher_yates_view(&draws, job->origin + start, job->sorted.view, start, n);
        } else if (n > 0) {
            nds_grid bucket = nds_items_from(job->sorted, start);
            if (staging) {
                bucket = (nds_grid){staging, 0, sort->width};
                nds_read_lane(staging, job->sorted, start, n, sort->width);
            }
            nds_fisher_yates(&draws, job->origin + start, bucket, 1, n, sort->width);
            if (staging || job->sorted.data != job->dst.data) {
                nds_write_lane(job->dst, start, bucket.data, n, sort->width);
            }
        }
    }
}

static int64_t shuffle_buckets(const void *job, nds_range labels) {
    shuffle_buckets_through(job, labels, NULL);
    return NDS_NO_FAULT;
}

/* The sort is done, so the staging of each of its chunks serves an equal share of the buckets. */
static int64_t shuffle_buckets_of_view(const void *context, nds_range chunks) {
    const lane_job *job = context;
    int64_t labels = job->sort->labels, count = job->sort->chunks;
    nds_range own = {labels * chunks.first / count, labels * chunks.end / count, NULL};
    shuffle_buckets_through(job, own, job->sorted.staging + chunks.first * NDS_STAGED_RUN);
    return NDS_NO_FAULT;
}

static void shuffle_lane(const lane_job *job, nds_lane src) {
    const nds_label_sort *sort = job->sort;
    nds_sort_by_label(sort, job->origin, job->sorted, src);
    int64_t units = job->sorted.view ? sort->chunks : sort->labels;
    nds_parallel_for(units, sort->n / units * NDS_SHUFFLE_COST,
                     job->sorted.view ? shuffle_buckets_of_view : shuffle_buckets, job);
}

void nds_long_order(const nds_label_sort *sort, int64_t origin, char *out) {
    nds_lane order = {.data = out, .step = sort->width};
    shuffle_lane(&(lane_job){sort, origin, order, order}, (nds_lane){0});
}

static nds_lane lane_along(char *data, const nds_walk *axes, int64_t width, nds_view *view) {
    if (axes->ndim == 1) {
        return (nds_lane){.data = data, .step = axes->dims[0].step[NDS_SRC]};
    }
    *view = (nds_view){.data = data, .width = width, .walk = *axes};
    return (nds_lane){.data = data, .view = view};
}

nds_status nds_shuffle_long_lanes(const nds_transfer *transfer, nds_stream stream, int64_t origin,
                                  int64_t origin_step) {
    int64_t n = transfer->from.size, width = transfer->width;
    nds_view views[2];
    nds_lane src = lane_along(transfer->src, &transfer->from, width, &views[NDS_SRC]);
    nds_lane dst = lane_along(transfer->dst, &transfer->to, width, &views[NDS_DST]);
    bool in_place = transfer->src == transfer->dst;
    /* One of several strided lanes is sorted into packed scratch, and each bucket is then copied to
     * its place. */
    bool staged = dst.step != width && transfer->lanes.size >= (in_place ? MANY_LANES : 2);
    nds_label_sort sort;
    NDS_TRY(nds_label_sort_init(&sort, stream, n, width, in_place && !staged));
    bool has_view = src.view || dst.view;
    char *scratch = staged     ? nds_allocate(n, width)
                    : has_view ? nds_allocate(sort.chunks, NDS_STAGED_RUN)
                               : NULL;
    src.staging = dst.staging = scratch;
    if ((staged || has_view) && !scratch) {
        nds_label_sort_free(&sort);
        return NDS_NO_MEMORY;
    }
    nds_cursor cursor;
    nds_cursor_start(&cursor, &transfer->lanes, 0, transfer->lanes.size);
    for (nds_tile run; nds_next_run(&cursor, 1, &run); origin += origin_step) {
        src.data = transfer->src + run.offset[NDS_SRC];
        dst.data = transfer->dst + run.offset[NDS_DST];
        lane_job job = {&sort, origin, staged ? (nds_lane){.data = scratch, .step = width} : dst,
                        dst};
        shuffle_lane(&job, src);
    }
    nds_free(scratch);
    nds_label_sort_free(&sort);
    return NDS_OK;
}
