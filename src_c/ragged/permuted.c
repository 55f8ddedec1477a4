/* A shuffle of each row. A row is shuffled as the lane that starts at its offset would be. */
#include "array/check.h"
#include "array/view.h"
#include "ragged/rows.h"
#include "shuffle/fisher_yates.h"
#include "shuffle/shuffle.h"

enum { PASS_BYTES = 16 << 10 };

typedef struct {
    const nds_array *values;
    nds_view view;
    nds_rows rows;
    nds_stream stream;
    const nds_array *out;
    int64_t inner; /* elements in an item */
} permuted_job;

static nds_status shuffle_short_rows(const void *context, int64_t first, int64_t end) {
    const permuted_job *job = context;
    const int64_t *offsets = job->rows.offsets;
    int64_t width = job->inner * job->view.width;
    nds_draws draws;
    nds_draws_init(&draws, job->stream, NDS_FOR_PARTNERS, offsets[end]);
    /* As many rows as fit the cache are copied to the result, and then shuffled there. */
    for (nds_rows some; first < end; first += some.count) {
        some = (nds_rows){offsets + first, end - first};
        int64_t start = offsets[first], stop = start + PASS_BYTES / width;
        some.count = stop < offsets[end] ? nds_row_of(some, stop) + 1 : some.count;
        nds_view_copy(&job->view, start * job->inner,
                      (some.offsets[some.count] - start) * job->inner,
                      job->out->data + start * width);
        nds_fisher_yates_rows(&draws, job->out->data, some, width);
    }
    return NDS_OK;
}

static nds_status shuffle_long_row(const void *context, int64_t row) {
    const permuted_job *job = context;
    const int64_t *offsets = job->rows.offsets + row;
    nds_array src = *job->values, dst = *job->out;
    nds_narrow_to(&src, job->values, offsets[0], offsets[1]);
    nds_narrow_to(&dst, job->out, offsets[0], offsets[1]);
    return nds_shuffle_slices(&src, (nds_axes){0, 1}, job->stream, offsets[0], &dst);
}

nds_status nds_ragged_permuted(const nds_array *values, nds_rows rows, uint64_t key,
                               const nds_array *out, nds_fault *fault) {
    NDS_REQUIRE(nds_have_like_items(values, out),
                "values and out are not valid arrays of one item size");
    NDS_TRY(nds_check_row_work(values, rows, out, values->shape[0], fault));
    NDS_REQUIRE(values->shape[0] <= NDS_MAX_LANE, "there are more than NDS_MAX_LANE items");
    permuted_job job = {.values = values, .rows = rows, .out = out};
    job.stream = (nds_stream){key, rows.offsets[rows.count]};
    job.inner = nds_shape_size(values->ndim - 1, values->shape + 1);
    nds_view_init(&job.view, values);
    int64_t width = job.inner * values->itemsize;
    nds_row_work work = {NDS_SHUFFLE_COST + width, NDS_ONE_BUCKET + 1, shuffle_short_rows,
                         shuffle_long_row};
    return width > 0 ? nds_for_rows(rows, &work, &job) : NDS_OK;
}
