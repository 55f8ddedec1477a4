/* From indices that count within rows to positions among all items. */
#include "array/indices.h"
#include "ragged/rows.h"
#include "ragged/steps.h"

typedef struct {
    nds_rows rows;
    nds_rows index_rows;
    nds_view indices;
    int64_t inner; /* elements in an item of `indices` */
    nds_mode mode;
    int64_t *out;
} positions_job;

static int64_t resolve_range(const void *context, nds_range range) {
    const positions_job *job = context;
    bool is_signed = job->indices.kind == NDS_INT;
    int64_t row = nds_row_of(job->index_rows, range.first / job->inner);
    for (int64_t first = range.first; first < range.end; first += NDS_BATCH) {
        int64_t end = nds_min(first + NDS_BATCH, range.end);
        nds_load_indices(&job->indices, first, end - first, job->out + first);
        for (int64_t i = first; i < end; i++) {
            while (job->index_rows.offsets[row + 1] * job->inner <= i) {
                row++;
            }
            int64_t start = job->rows.offsets[row], length = job->rows.offsets[row + 1] - start;
            int64_t index = job->out[i];
            bool negative = index < 0 && is_signed, missing = negative && job->mode == NDS_MISSING;
            index += negative ? length : 0;
            if ((uint64_t)index >= (uint64_t)length && !missing) {
                return i;
            }
            job->out[i] = missing ? -1 : start + index;
        }
    }
    return NDS_NO_FAULT;
}

nds_status nds_ragged_positions(nds_rows rows, const nds_array *indices, nds_rows index_rows,
                                bool allow_missing, int64_t *out, nds_fault *fault) {
    positions_job job = {.rows = rows, .index_rows = index_rows, .out = out};
    job.mode = allow_missing ? NDS_MISSING : NDS_FROM_END;
    job.inner = nds_shape_size(indices->ndim - 1, indices->shape + 1);
    nds_view_init(&job.indices, indices);
    return nds_report(nds_parallel_for(job.indices.walk.size, 32, resolve_range, &job),
                      NDS_OUT_OF_BOUNDS, fault);
}
