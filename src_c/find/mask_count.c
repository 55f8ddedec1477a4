/* Counts of a mask's hits along some of its axes, straight from the bits. */
#include "find/mask_count.h"

#include "array/copy.h"
#include "array/items.h"
#include "find/hits.h"
#include "find/reduce.h"
#include "runtime/parallel.h"
#include "simd/masks.h"

/* The mask's steps are in bits. One of the walks has its innermost axis, whose step is 1. */
typedef struct {
    const uint64_t *words;
    char *out;
    nds_walk kept;
    nds_walk reduced;
} count_job;

static void count_run(const count_job *job, nds_tile results, int64_t *counts) {
    int64_t kept_step = nds_walk_inner(&job->kept).step[NDS_SRC];
    int64_t reduced_step = nds_walk_inner(&job->reduced).step[NDS_SRC];
    nds_cursor cursor;
    nds_cursor_start(&cursor, &job->reduced, 0, job->reduced.size);
    for (nds_tile run; nds_next_run(&cursor, INT64_MAX, &run);) {
        int64_t first = results.offset[NDS_SRC] + run.offset[NDS_SRC];
        if (reduced_step == 1) {
            NDS_SIMD(masks)->count_along(counts, job->words, first, results.length, kept_step,
                                         run.length);
        } else {
            NDS_SIMD(masks)->count_across(counts, job->words, first, run.length, reduced_step,
                                          results.length);
        }
    }
}

/* A unit of work is 64 results, so that no thread gets less than a word of each line. */
static int64_t count_results(const void *context, nds_range range) {
    const count_job *job = context;
    int64_t counts[NDS_BATCH];
    nds_cursor cursor;
    nds_cursor_start(&cursor, &job->kept, 64 * range.first,
                     nds_min(64 * range.end, job->kept.size));
    for (nds_tile run; nds_next_run(&cursor, NDS_BATCH, &run);) {
        memset(counts, 0, (size_t)run.length * sizeof *counts);
        count_run(job, run, counts);
        nds_grid out = {job->out + run.offset[NDS_DST], 0,
                        nds_walk_inner(&job->kept).step[NDS_DST]};
        nds_copy_grid(out, (nds_grid){(char *)counts, 0, 8}, 1, run.length, 8);
    }
    return NDS_NO_FAULT;
}

nds_status nds_count_bits(const nds_array *bits, int64_t count, uint64_t reduced,
                          const nds_array *out, nds_fault *fault) {
    NDS_TRY(nds_check_reduction(bits, reduced, out, fault));
    count_job job;
    job.words = (const uint64_t *)(void *)bits->data;
    job.out = out->data;
    nds_walk_init(&job.kept);
    nds_walk_init(&job.reduced);
    for (int axis = 0, out_axis = 0; axis < bits->ndim; axis++) {
        bool is_reduced = reduced >> axis & 1;
        nds_walk_push(is_reduced ? &job.reduced : &job.kept, bits->shape[axis], bits->strides[axis],
                      is_reduced ? 0 : out->strides[out_axis]);
        out_axis += !is_reduced || out->ndim == bits->ndim;
    }
    nds_walk_sort(&job.kept, NDS_SRC);
    nds_walk_sort(&job.reduced, NDS_SRC);
    if (job.kept.size == 1) {
        nds_store64(job.out, (uint64_t)count);
    } else if (job.kept.size > 0) {
        nds_parallel_for(nds_ceil_div(job.kept.size, 64), 64 * (8 + job.reduced.size / 2),
                         count_results, &job);
    }
    return NDS_OK;
}

nds_status nds_hits_count_along(const nds_hits *hits, int ndim, const int64_t *shape,
                                uint64_t reduced, const nds_array *out, nds_fault *fault) {
    nds_array bits;
    NDS_TRY(nds_hits_lay_out(hits, ndim, shape, &bits, fault));
    return nds_count_bits(&bits, hits->count, reduced, out, fault);
}
