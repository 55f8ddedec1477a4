#include "ragged/take_dots.h"

#include "ragged/line_reader.h"
#include "ragged/rows.h"
#include "runtime/float_mode.h"
#include "runtime/status.h"
#include "simd/picks.h"

enum { ROW_BATCH = 256 };

typedef struct {
    nds_line_source *source;
    nds_rows rows;
    const char *vectors;
    double *out;
} dots_job;

static int64_t find_dots(const void *context, nds_range range) {
    const dots_job *job = context;
    int64_t picks[NDS_BATCH], offsets[ROW_BATCH + 1], columns = job->source->inner;
    nds_float_mode mode = nds_default_float_mode();
    for (int64_t first = range.first, count; first < range.end; first = offsets[count]) {
        int64_t row = nds_row_of(job->rows, first),
                end = nds_min(first + NDS_MOST_PICKS, range.end);
        offsets[0] = first;
        for (count = 0; count < ROW_BATCH && offsets[count] < end; count++) {
            offsets[count + 1] = nds_min(job->rows.offsets[row + count + 1], end);
        }
        nds_lines lines = nds_pick_lines(
            job->source, (nds_patch){first, offsets[count] - first, 0, columns}, picks);
        NDS_SIMD(picks)->dots(job->out + first, &lines,
                              job->vectors + row * columns * job->source->elements.width, offsets,
                              count);
    }
    nds_restore_float_mode(mode);
    return NDS_NO_FAULT;
}

nds_status nds_take_dots(const nds_array *table, const nds_array *indices, nds_rows rows,
                         const nds_array *vectors, double *out, nds_fault *fault) {
    int64_t size = nds_shape_size(indices->ndim, indices->shape);
    NDS_TRY(nds_check_rows(rows, size, fault));
    NDS_TRY(
        nds_report(size > 0 && table->shape[0] == 0 ? 0 : NDS_NO_FAULT, NDS_OUT_OF_BOUNDS, fault));
    nds_line_source source;
    nds_line_source_init(&source, table, false, indices, NULL, NDS_AS_REALS);
    nds_parallel_for(size, 8 + 2 * nds_line_cost(&source, source.inner), find_dots,
                     &(dots_job){&source, rows, vectors->data, out});
    return nds_report(nds_atomic_load(&source.first_bad), NDS_OUT_OF_BOUNDS, fault);
}
