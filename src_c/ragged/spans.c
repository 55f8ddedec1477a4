/* Filling rows from spans of other arrays. Threads share out the items written. */
#include "array/copy.h"
#include "array/items.h"
#include "array/view.h"
#include "ragged/rows.h"

enum { ROWS_AHEAD = 8 };

typedef struct {
    nds_spans spans;
    nds_view sources[2];
    int source_count;
    int64_t second_from; /* the items of the first source */
    int64_t inner;       /* elements in an item */
    int64_t width;       /* bytes in an item */
    int64_t first;
    char *out;
} spans_job;

static void copy_items(const spans_job *job, char *out, int64_t item, int64_t n) {
    bool second = item >= job->second_from;
    const nds_view *source = &job->sources[second];
    item -= second * job->second_from;
    if (source->contiguous) {
        nds_copy_item(out, source->data + item * job->width, n * job->width);
    } else {
        nds_view_copy(source, item * job->inner, n * job->inner, out);
    }
}

static void fill_span(const spans_job *job, char *out, int64_t start, int64_t skipped, int64_t n) {
    if (job->source_count == 0) {
        for (int64_t i = 0; i < n; i++) {
            nds_store_index(out, i, job->spans.repeat ? start : start + skipped + i, 8);
        }
    } else if (job->spans.repeat) {
        copy_items(job, out, start, 1);
        nds_copy_grid((nds_grid){out + job->width, 0, job->width}, (nds_grid){out, 0, 0}, 1, n - 1,
                      job->width);
    } else {
        copy_items(job, out, start + skipped, n);
    }
}

static void prefetch_span(const spans_job *job, int64_t start) {
    bool second = start >= job->second_from;
    if (second < job->source_count && job->sources[second].contiguous) {
        nds_prefetch_span(job->sources[second].data,
                          (start - second * job->second_from) * job->width, 2 * NDS_CACHE_LINE);
    }
}

static int64_t fill_range(const void *context, nds_range range) {
    const spans_job *job = context;
    const int64_t *offsets = job->spans.rows.offsets, *starts = job->spans.starts;
    int64_t item = job->first + range.first, end = job->first + range.end;
    for (int64_t row = nds_row_of(job->spans.rows, item); item < end; row++) {
        if (starts && row + ROWS_AHEAD < job->spans.rows.count) {
            prefetch_span(job, starts[row + ROWS_AHEAD]);
        }
        int64_t n = nds_min(offsets[row + 1], end) - item;
        if (n > 0) {
            fill_span(job, job->out + (item - job->first) * job->width, starts ? starts[row] : row,
                      item - offsets[row], n);
            item += n;
        }
    }
    return NDS_NO_FAULT;
}

void nds_copy_spans(const nds_array *sources, int source_count, nds_spans spans, int64_t first,
                    const nds_array *out) {
    spans_job job;
    job.spans = spans;
    job.source_count = source_count;
    for (int k = 0; k < source_count; k++) {
        nds_view_init(&job.sources[k], &sources[k]);
    }
    job.second_from = source_count == 2 ? sources[0].shape[0] : INT64_MAX;
    job.inner = nds_shape_size(out->ndim - 1, out->shape + 1);
    job.width = job.inner * out->itemsize;
    job.first = first;
    job.out = out->data;
    if (job.width > 0) {
        nds_parallel_for(out->shape[0], 2 * job.width + 4, fill_range, &job);
    }
}
