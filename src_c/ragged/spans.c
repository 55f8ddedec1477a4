/* Filling rows from spans of other arrays. Threads share out the items written. */
#include "array/copy.h"
#include "array/items.h"
#include "array/view.h"
#include "ragged/internal.h"
#include "ragged/rows.h"

enum { ROWS_AHEAD = 16, GROUP = 16 };

typedef struct {
    nds_spans spans;
    nds_view sources[2];
    int source_count;
    int64_t second_from; /* the first item of the second source, or past every start */
    int64_t inner;       /* elements in an item */
    int64_t width;       /* bytes in an item */
    int64_t item_step;   /* bytes from one item of the first source to the next */
    int64_t first;
    char *out;
} spans_job;

static void copy_items(const spans_job *job, char *out, int64_t item, int64_t n) {
    bool second = item >= job->second_from;
    nds_copy_items(&job->sources[second], job->inner, item - second * job->second_from, n, out);
}

static void fill_span(const spans_job *job, char *out, int64_t first, int64_t n) {
    const int64_t step = job->spans.step, width = job->width;
    if (step == 1) {
        copy_items(job, out, first, n);
    } else if (step == 0) {
        copy_items(job, out, first, 1);
        nds_copy_grid((nds_grid){out + width, 0, width}, (nds_grid){out, 0, 0}, 1, n - 1, width);
    } else {
        for (int64_t i = 0; i < n; i++) {
            copy_items(job, out + i * width, first + i * step, 1);
        }
    }
}

NDS_INLINE void fill_by_windows(const spans_job *job, nds_range range, int64_t window) {
    const int64_t *offsets = job->spans.rows.offsets, *starts = job->spans.starts;
    const int64_t width = job->width, last_row = job->spans.rows.count - 1;
    const int64_t end = job->first + range.end, join = job->second_from * width;
    /* Where each source would start, and where it ends, in the numbering of both. */
    const nds_view *last = &job->sources[job->source_count - 1];
    const uintptr_t origins[] = {(uintptr_t)job->sources[0].data,
                                 (uintptr_t)last->data - (uintptr_t)join};
    const int64_t limits[] = {job->sources[0].walk.size * last->width,
                              join + last->walk.size * last->width};
    int64_t item = job->first + range.first;
    char *out = job->out + range.first * width;
    for (int64_t row = nds_row_of(job->spans.rows, item); item < end; row++) {
        int64_t soon = starts[nds_min(row + ROWS_AHEAD, last_row)] * width;
        nds_prefetch_span((const char *)origins[soon >= join], soon, window + 1);
        int64_t n = nds_min(offsets[row + 1], end) - item;
        int64_t at = (starts[row] + item - offsets[row]) * width;
        nds_copy_span(out, (const char *)(origins[at >= join] + (uintptr_t)at), n * width,
                      nds_min((end - item) * width, limits[at >= join] - at), window);
        item += n;
        out += n * width;
    }
}

/* This is the usual case: a step of 1 through contiguous sources. */
static int64_t fill_from_contiguous(const void *context, nds_range range) {
    const spans_job *job = context;
    nds_rows rows = job->spans.rows;
    int64_t mean_bytes = rows.offsets[rows.count] / rows.count * job->width;
    if (mean_bytes <= 16) {
        fill_by_windows(job, range, 32);
    } else if (mean_bytes <= 32) {
        fill_by_windows(job, range, 64);
    } else {
        fill_by_windows(job, range, 128);
    }
    return NDS_NO_FAULT;
}

/* There is one source, whose items lie `item_step` bytes apart. */
NDS_INLINE void fill_item_by_item(const spans_job *job, nds_range range, int64_t width) {
    const int64_t *offsets = job->spans.rows.offsets, *starts = job->spans.starts;
    const int64_t end = job->first + range.end, step = job->spans.step, item_step = job->item_step;
    const char *data = job->sources[0].data;
    int64_t item = job->first + range.first;
    char *out = job->out + range.first * width;
    for (int64_t row = nds_row_of(job->spans.rows, item), n; item < end;
         row++, item += n, out += n * width) {
        n = nds_min(offsets[row + 1], end) - item;
        int64_t first = (starts ? starts[row] : row) + (item - offsets[row]) * step;
        if (step == 0 && width <= 8 && n > 0 && item + n + GROUP <= end) {
            /* Whole groups are written, so that few branches depend on the length. */
            char repeated[8];
            memcpy(repeated, data + first * item_step, (size_t)width);
            for (int64_t i = 0; i < n; i += GROUP) {
                for (int64_t k = i; k < i + GROUP; k++) {
                    memcpy(out + k * width, repeated, (size_t)width);
                }
            }
            continue;
        }
        for (int64_t i = 0; i < n; i++) {
            nds_copy_item(out + i * width, data + (first + i * step) * item_step, width);
        }
    }
}

static int64_t fill_from_evenly_spaced(const void *context, nds_range range) {
    const spans_job *job = context;
    NDS_BY_WIDTH(job->width, fill_item_by_item, job, range)
    return NDS_NO_FAULT;
}

/* With no source, each item is its own position. Whole groups are written, so that few branches
 * depend on a row's length, and the next row overwrites the excess. */
static int64_t fill_with_positions(const void *context, nds_range range) {
    const spans_job *job = context;
    const int64_t *offsets = job->spans.rows.offsets, *starts = job->spans.starts;
    const int64_t end = job->first + range.end;
    const uint64_t step = (uint64_t)job->spans.step; /* unsigned, since the excess may overflow */
    uint64_t *out = (uint64_t *)(void *)job->out + range.first;
    int64_t item = job->first + range.first;
    for (int64_t row = nds_row_of(job->spans.rows, item), n; item < end;
         row++, item += n, out += n) {
        n = nds_min(offsets[row + 1], end) - item;
        uint64_t position =
            (uint64_t)(starts ? starts[row] : row) + (uint64_t)(item - offsets[row]) * step;
        int64_t i = 0;
        for (; i < n && item + i + GROUP <= end; i += GROUP) {
            for (int64_t k = i; k < i + GROUP; k++, position += step) {
                out[k] = position;
            }
        }
        for (; i < n; i++, position += step) {
            out[i] = position;
        }
    }
    return NDS_NO_FAULT;
}

static int64_t fill_from_any(const void *context, nds_range range) {
    const spans_job *job = context;
    const int64_t *offsets = job->spans.rows.offsets, *starts = job->spans.starts;
    int64_t item = job->first + range.first, end = job->first + range.end;
    for (int64_t row = nds_row_of(job->spans.rows, item); item < end; row++) {
        int64_t n = nds_min(offsets[row + 1], end) - item;
        if (n > 0) {
            fill_span(job, job->out + (item - job->first) * job->width,
                      (starts ? starts[row] : row) + (item - offsets[row]) * job->spans.step, n);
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
    bool contiguous = source_count > 0 && spans.starts && spans.step == 1;
    for (int k = 0; k < source_count; k++) {
        nds_view_init(&job.sources[k], &sources[k]);
        contiguous &= job.sources[k].contiguous;
    }
    job.second_from = source_count > 0 ? sources[0].shape[0] + (source_count == 1) : 0;
    job.inner = nds_shape_size(out->ndim - 1, out->shape + 1);
    job.width = job.inner * out->itemsize;
    job.first = first;
    job.out = out->data;
    bool evenly_spaced = source_count == 1 && (job.inner == 1 || job.sources[0].contiguous);
    job.item_step = evenly_spaced ? sources[0].strides[0] : 0;
    if (job.width > 0) {
        nds_parallel_for(out->shape[0], 2 * job.width + 4,
                         source_count == 0 ? fill_with_positions
                         : contiguous      ? fill_from_contiguous
                         : evenly_spaced   ? fill_from_evenly_spaced
                                           : fill_from_any,
                         &job);
    }
}
