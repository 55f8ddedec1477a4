/* Joining several arrays' rows end to end. Threads share out the items written. */
#include "ragged/internal.h"
#include "ragged/rows.h"

enum { WINDOW = 64 };

typedef struct {
    const nds_row_source *sources;
    int64_t source_count;
    nds_rows joined;
    int64_t width;
    char *out;
} join_job;

static int64_t add_offsets(const void *context, nds_range range) {
    const join_job *job = context;
    int64_t *joined = (int64_t *)job->joined.offsets;
    for (int64_t first = range.first; first < range.end; first += NDS_BATCH) {
        int64_t n = nds_min(NDS_BATCH, range.end - first);
        memset(joined + first, 0, (size_t)n * sizeof *joined);
        for (int64_t k = 0; k < job->source_count; k++) {
            const int64_t *offsets = job->sources[k].offsets;
            for (int64_t i = first; i < first + n; i++) {
                joined[i] += offsets[i];
            }
        }
    }
    return NDS_NO_FAULT;
}

static int64_t join_range(const void *context, nds_range range) {
    const join_job *job = context;
    const nds_row_source *sources = job->sources, *past = sources + job->source_count;
    const int64_t width = job->width, rows = job->joined.count;
    const int64_t first = range.first * width, end = range.end * width;
    char *out = job->out;
    int64_t row = nds_row_of(job->joined, range.first);
    for (int64_t at = job->joined.offsets[row] * width; at < end; row++) {
        for (const nds_row_source *source = sources; source < past; source++) {
            int64_t start = source->offsets[row] * width;
            int64_t bytes = source->offsets[row + 1] * width - start;
            int64_t from = nds_max(at, first), to = nds_min(at + bytes, end);
            if (to >= from) {
                start += from - at;
                nds_copy_span(out + from, source->items + start, to - from,
                              nds_min(end - from, source->offsets[rows] * width - start), WINDOW);
            }
            at += bytes;
        }
    }
    return NDS_NO_FAULT;
}

void nds_join_rows(const nds_row_source *sources, int64_t source_count, int64_t rows, int64_t width,
                   int64_t *offsets, char *out) {
    join_job job = {sources, source_count, {offsets, rows}, width, out};
    nds_parallel_for(rows + 1, 8 * source_count + 8, add_offsets, &job);
    if (width > 0) {
        nds_parallel_for(offsets[rows], 2 * width + 4, join_range, &job);
    }
}
