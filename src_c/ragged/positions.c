/* From indices that count within rows to positions among all items. */
#include "array/indices.h"
#include "ragged/internal.h"
#include "ragged/rows.h"
#include "select/gather.h"

typedef struct {
    nds_rows rows;
    nds_rows index_rows;
    nds_view indices;
    int64_t inner; /* elements in an item of `indices` */
    bool allow_missing;
    int64_t *out;
} positions_job;

/* Turns indices into positions, and returns how many come before the first bad one. All bits of
 * `from_end` are set if a negative index counts from the end, and all of `missing` if it gives -1.
 * `marks` holds a row's number where its indices start, and zero elsewhere. */
NDS_INLINE int64_t resolve(int64_t *positions, int64_t n, const int64_t *offsets, int64_t row,
                           const int64_t *marks, int64_t from_end, int64_t missing) {
#pragma GCC unroll 2
    for (int64_t i = 0; i < n; i++) {
        row = nds_max(row, marks[i]);
        int64_t start = offsets[row], length = offsets[row + 1] - start, index = positions[i];
        int64_t negative = -(int64_t)(index < 0), none = negative & missing;
        index = (index + (length & negative & from_end)) & ~none;
        if (NDS_UNLIKELY((uint64_t)index >= (uint64_t)(length - none))) {
            return i;
        }
        positions[i] = (start + index) | none;
    }
    return n;
}

/* Marks where each row of indices starts, so that no branch depends on a row's length. */
static int64_t resolve_batch(const void *context, int64_t first, int64_t n, int64_t *positions) {
    const positions_job *job = context;
    const int64_t *offsets = job->rows.offsets, *index_offsets = job->index_rows.offsets;
    const int64_t inner = job->inner;
    int64_t row = nds_row_of(job->index_rows, first / inner), marks[NDS_BATCH];
    memset(marks, 0, (size_t)n * sizeof *marks);
    for (int64_t next = row + 1; index_offsets[next] * inner < first + n; next++) {
        marks[index_offsets[next] * inner - first] = next;
    }
    nds_load_indices(&job->indices, first, n, positions);
    int64_t good = resolve(positions, n, offsets, row, marks, 0, 0);
    if (good < n && job->indices.kind == NDS_INT) {
        row = nds_row_of(job->index_rows, (first + good) / inner);
        good += resolve(positions + good, n - good, offsets, row, marks + good, -1,
                        -(int64_t)job->allow_missing);
    }
    return good == n ? NDS_NO_FAULT : first + good;
}

static int64_t resolve_range(const void *context, nds_range range) {
    const positions_job *job = context;
    int64_t bad = NDS_NO_FAULT;
    for (int64_t first = range.first; first < range.end && bad == NDS_NO_FAULT;
         first += NDS_BATCH) {
        bad = resolve_batch(job, first, nds_min(NDS_BATCH, range.end - first), job->out + first);
    }
    return bad;
}

static void start_job(positions_job *job, nds_rows rows, const nds_array *indices,
                      nds_rows index_rows, bool allow_missing) {
    job->rows = rows, job->index_rows = index_rows, job->allow_missing = allow_missing;
    job->inner = nds_shape_size(indices->ndim - 1, indices->shape + 1);
    nds_view_init(&job->indices, indices);
}

nds_status nds_ragged_positions(nds_rows rows, const nds_array *indices, nds_rows index_rows,
                                bool allow_missing, int64_t *out, nds_fault *fault) {
    positions_job job;
    start_job(&job, rows, indices, index_rows, allow_missing);
    job.out = out;
    return nds_report(nds_parallel_for(job.indices.walk.size, 32, resolve_range, &job),
                      NDS_OUT_OF_BOUNDS, fault);
}

nds_status nds_ragged_take(const nds_array *values, nds_rows rows, const nds_array *indices,
                           nds_rows index_rows, const nds_array *out, nds_fault *fault) {
    positions_job job;
    start_job(&job, rows, indices, index_rows, false);
    nds_transfer transfer;
    nds_transfer_init(&transfer, values, (nds_axes){0, 1}, out, (nds_axes){0, 1});
    return nds_report(nds_gather(&transfer, (nds_position_reader){resolve_batch, &job, 32}),
                      NDS_OUT_OF_BOUNDS, fault);
}
