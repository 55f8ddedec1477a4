/* Making offsets that the other ragged kernels can trust. */
#include "array/check.h"
#include "array/indices.h"
#include "array/pin.h"
#include "find/hits.h"
#include "ragged/internal.h"
#include "ragged/rows.h"
#include "simd/masks.h"
#include "simd/rows.h"

nds_status nds_check_row_work(const nds_array *values, nds_rows rows, const nds_array *out,
                              int64_t length, nds_fault *fault) {
    NDS_REQUIRE(values->ndim > 0 && nds_has_shape_of(out, values, (nds_axes){0, 1}, 1, &length) &&
                    nds_is_contiguous(out),
                "values has no axis, or out is not contiguous with the right shape");
    return nds_check_rows(rows, values->shape[0], fault);
}

typedef struct {
    nds_view source;
    int64_t base;
    int64_t most;
    int64_t *out;
} copy_job;

/* The copy is checked, and not the source, which another thread may change. Pairs that cross a
 * boundary between batches are left to the caller. */
static int64_t copy_batches(const void *context, nds_range batches) {
    const copy_job *job = context;
    int64_t bad = NDS_NO_FAULT;
    for (int64_t batch = batches.first; batch < batches.end; batch++) {
        int64_t first = batch * NDS_BATCH, n = nds_min(NDS_BATCH, job->source.walk.size - first);
        int64_t *out = job->out + first;
        nds_load_indices(&job->source, first, n, out);
        for (int64_t i = 0; job->base != 0 && i < n; i++) {
            out[i] = (int64_t)((uint64_t)out[i] - (uint64_t)job->base);
        }
        *out = first == 0 ? 0 : *out;
        bad = nds_min(bad, nds_first_bad_offset(job->out, first, first + n - 1, job->most));
    }
    return bad;
}

nds_status nds_offsets_copy(const nds_array *offsets, int64_t items, int64_t *out, int64_t *base,
                            nds_fault *fault) {
    copy_job job;
    nds_view_init(&job.source, offsets);
    job.out = out;
    nds_load_indices(&job.source, 0, 1, &job.base);
    if (job.base < 0 || job.base > items) {
        return nds_report(0, NDS_OUT_OF_BOUNDS, fault);
    }
    *base = job.base;
    job.most = items - job.base;
    int64_t size = job.source.walk.size;
    int64_t bad =
        nds_parallel_for(nds_ceil_div(size, NDS_BATCH), 16 * NDS_BATCH, copy_batches, &job);
    for (int64_t boundary = NDS_BATCH; boundary < size; boundary += NDS_BATCH) {
        bad = nds_min(bad, nds_first_bad_offset(out, boundary - 1, boundary, job.most));
    }
    return nds_report(bad, NDS_OUT_OF_BOUNDS, fault);
}

static int64_t find_difference(const void *context, nds_range range) {
    const nds_view *views = context;
    int64_t a[NDS_BATCH], b[NDS_BATCH];
    for (int64_t first = range.first; first < range.end; first += NDS_BATCH) {
        int64_t n = nds_min(NDS_BATCH, range.end - first);
        nds_load_indices(&views[0], first, n, a);
        nds_load_indices(&views[1], first, n, b);
        if (memcmp(a, b, (size_t)n * sizeof *a) != 0) {
            return first;
        }
    }
    return NDS_NO_FAULT;
}

bool nds_are_offsets_equal(const nds_array *a, const nds_array *b) {
    nds_view views[2];
    nds_view_init(&views[0], a);
    nds_view_init(&views[1], b);
    return nds_parallel_for(views[0].walk.size, 16, find_difference, views) == NDS_NO_FAULT;
}

typedef struct {
    const int64_t *starts;
    int64_t items;
    int64_t *ends; /* each is replaced by the offset at which its span ends */
} spans_job;

static uint64_t total_of_spans(const void *context, int64_t first, int64_t end) {
    const spans_job job = *(const spans_job *)context;
    uint64_t total = 0;
    for (int64_t row = first; row < end; row++) {
        total += (uint64_t)job.ends[row] - (uint64_t)(job.starts ? job.starts[row] : 0);
    }
    return total;
}

static int64_t write_span_offsets(const void *context, int64_t first, int64_t end, int64_t offset) {
    const spans_job job = *(const spans_job *)context;
    for (int64_t row = first; row < end; row++) {
        int64_t start = job.starts ? job.starts[row] : 0, stop = job.ends[row];
        if (NDS_UNLIKELY(start < 0 || stop < start || stop > job.items ||
                         stop - start > INT64_MAX - offset)) {
            return row;
        }
        job.ends[row] = offset += stop - start;
    }
    return NDS_NO_FAULT;
}

nds_status nds_offsets_of_spans(const int64_t *starts, int64_t count, int64_t items,
                                int64_t *offsets, nds_fault *fault) {
    static const nds_length_sums sums = {16, total_of_spans, write_span_offsets};
    offsets[0] = 0;
    return nds_report(nds_prefix_sum(count, &sums, &(spans_job){starts, items, offsets + 1}),
                      NDS_OUT_OF_BOUNDS, fault);
}

typedef struct {
    nds_view source;
    int64_t rows;
    int64_t *offsets;
} rows_job;

static int64_t load_lengths(const void *context, nds_range range) {
    const rows_job *job = context;
    for (int64_t first = range.first; first < range.end; first += NDS_BATCH) {
        nds_load_indices(&job->source, first, nds_min(NDS_BATCH, range.end - first),
                         job->offsets + 1 + first);
    }
    return NDS_NO_FAULT;
}

nds_status nds_offsets_of_lengths(const nds_array *lengths, int64_t *offsets, nds_fault *fault) {
    rows_job job;
    nds_view_init(&job.source, lengths);
    job.rows = job.source.walk.size, job.offsets = offsets;
    nds_parallel_for(job.rows, 16, load_lengths, &job);
    return nds_offsets_of_spans(NULL, job.rows, INT64_MAX, offsets, fault);
}

/* The item at which the ids rise starts every row after the last id, up to its own. */
static int64_t mark_row_starts(const void *context, nds_range range) {
    const rows_job *job = context;
    int64_t row = 0, ids[NDS_BATCH], *offsets = job->offsets;
    if (range.first > 0) {
        nds_load_indices(&job->source, range.first - 1, 1, &row);
        if (row < 0 || row >= job->rows) {
            return range.first - 1;
        }
    }
    for (int64_t first = range.first; first < range.end; first += NDS_BATCH) {
        int64_t n = nds_min(NDS_BATCH, range.end - first);
        nds_load_indices(&job->source, first, n, ids);
        for (int64_t i = 0; i < n; i++) {
            if (ids[i] < row || ids[i] >= job->rows) {
                return first + i;
            }
            while (row < ids[i]) {
                offsets[++row] = first + i;
            }
        }
    }
    while (range.end == job->source.walk.size && row < job->rows) {
        offsets[++row] = range.end;
    }
    return NDS_NO_FAULT;
}

nds_status nds_offsets_of_row_ids(const nds_array *ids, int64_t rows, int64_t *offsets,
                                  nds_fault *fault) {
    rows_job job;
    nds_view_init(&job.source, ids);
    job.rows = rows, job.offsets = offsets;
    int64_t items = job.source.walk.size;
    memset(offsets, 0, (size_t)(items > 0 ? 1 : rows + 1) * sizeof *offsets);
    NDS_TRY(
        nds_report(nds_parallel_for(items, 24, mark_row_starts, &job), NDS_OUT_OF_BOUNDS, fault));
    /* Ids that another thread rewrote meanwhile can leave any offsets at all. */
    bool valid = nds_check_rows((nds_rows){offsets, rows}, items, NULL) == NDS_OK;
    return nds_report(valid ? NDS_NO_FAULT : 0, NDS_OUT_OF_BOUNDS, fault);
}

typedef struct {
    const nds_array *offsets;
    nds_view indices;
    nds_mode mode;
    int64_t *starts;
    int64_t *ends;
} pick_job;

static int64_t pick_spans(const void *context, nds_range range) {
    const pick_job *job = context;
    const char *offsets = job->offsets->data;
    const int64_t step = job->offsets->strides[0], width = job->offsets->itemsize;
    for (int64_t first = range.first; first < range.end; first += NDS_BATCH) {
        int64_t n = nds_min(NDS_BATCH, range.end - first), rows[NDS_BATCH];
        int64_t bad =
            nds_read_indices(&job->indices, first, n, job->offsets->shape[0] - 1, job->mode, rows);
        if (bad != NDS_NO_FAULT) {
            return bad;
        }
        int64_t *starts = job->starts + first, *ends = job->ends + first;
        for (int64_t i = 0; i < n; i++) {
            const char *pair = offsets + rows[i] * step;
            starts[i] = nds_load_index(pair, 0, width);
            ends[i] = nds_load_index(pair + step, 0, width);
        }
    }
    return NDS_NO_FAULT;
}

nds_status nds_pick_spans(const nds_array *offsets, const nds_array *indices, nds_mode mode,
                          int64_t *starts, int64_t *ends, nds_fault *fault) {
    pick_job job;
    job.offsets = offsets, job.mode = mode, job.starts = starts, job.ends = ends;
    nds_view_init(&job.indices, indices);
    return nds_report(nds_parallel_for(job.indices.walk.size, 48, pick_spans, &job),
                      NDS_OUT_OF_BOUNDS, fault);
}

typedef struct {
    const uint8_t *flags;
    nds_rows x, y;
    int64_t *starts;
    int64_t *ends;
} choose_job;

static int64_t choose_spans(const void *context, nds_range range) {
    const choose_job job = *(const choose_job *)context;
    const int64_t *offsets[] = {job.y.offsets, job.x.offsets},
                  bases[] = {job.x.offsets[job.x.count], 0};
    for (int64_t row = range.first; row < range.end; row++) {
        bool chosen = nds_pinned(job.flags[row]) != 0;
        job.starts[row] = offsets[chosen][row] + bases[chosen];
        job.ends[row] = offsets[chosen][row + 1] + bases[chosen];
    }
    return NDS_NO_FAULT;
}

void nds_choose_spans(const uint8_t *flags, nds_rows x, nds_rows y, int64_t *starts,
                      int64_t *ends) {
    nds_parallel_for(x.count, 32, choose_spans, &(choose_job){flags, x, y, starts, ends});
}

/* Returns the index that a bound of a slice stands for. In a slice that goes backwards, it lies
 * between -1 and the last item. */
NDS_INLINE int64_t place_of(int64_t bound, int64_t length, bool backwards) {
    return bound < 0 ? nds_max(bound + length, -(int64_t)backwards)
                     : nds_min(bound, length - backwards);
}

typedef struct {
    const int64_t *starts;
    const int64_t *offsets;
    nds_slice slice;
    int64_t *firsts;
    int64_t *new_offsets;
} slice_job;

/* Returns `total` plus the lengths of the slices. A constant `step` of 1 spares the division. */
NDS_INLINE int64_t slice_spans(slice_job job, int64_t first, int64_t end, int64_t total,
                               bool writes, int64_t step) {
    bool backwards = step < 0;
    for (int64_t i = first; i < end; i++) {
        int64_t length = job.offsets[i + 1] - job.offsets[i];
        int64_t from = place_of(job.slice.start, length, backwards);
        int64_t to = place_of(job.slice.stop, length, backwards);
        int64_t distance = nds_max(backwards ? from - to : to - from, 0);
        total += nds_abs(step) == 1 ? distance : nds_ceil_div(distance, nds_abs(step));
        if (writes) {
            job.firsts[i] = job.starts[i] + nds_max(from, 0);
            job.new_offsets[i + 1] = total;
        }
    }
    return total;
}

static uint64_t total_of_slices(const void *context, int64_t first, int64_t end) {
    const slice_job *job = context;
    return (uint64_t)(job->slice.step == 1
                          ? slice_spans(*job, first, end, 0, false, 1)
                          : slice_spans(*job, first, end, 0, false, job->slice.step));
}

static int64_t write_slices(const void *context, int64_t first, int64_t end, int64_t offset) {
    const slice_job *job = context;
    if (job->slice.step == 1) {
        slice_spans(*job, first, end, offset, true, 1);
    } else {
        slice_spans(*job, first, end, offset, true, job->slice.step);
    }
    return NDS_NO_FAULT;
}

void nds_slice_spans(const int64_t *starts, nds_rows rows, nds_slice slice, int64_t *firsts,
                     int64_t *offsets) {
    static const nds_length_sums sums = {32, total_of_slices, write_slices};
    offsets[0] = 0;
    nds_prefix_sum(rows.count, &sums, &(slice_job){starts, rows.offsets, slice, firsts, offsets});
}

typedef struct {
    const int64_t *starts;
    const int64_t *offsets;
    nds_view indices;
    int64_t *positions;
} index_job;

static int64_t index_spans(const void *context, nds_range range) {
    const index_job *job = context;
    const int64_t *starts = job->starts, *offsets = job->offsets;
    const bool is_signed = job->indices.kind == NDS_INT;
    int64_t *positions = job->positions;
    for (int64_t first = range.first; first < range.end; first += NDS_BATCH) {
        int64_t end = nds_min(first + NDS_BATCH, range.end);
        nds_load_indices(&job->indices, first, end - first, positions + first);
        for (int64_t i = first; i < end; i++) {
            int64_t length = offsets[i + 1] - offsets[i];
            int64_t index = positions[i] + (positions[i] < 0 && is_signed ? length : 0);
            if (NDS_UNLIKELY((uint64_t)index >= (uint64_t)length)) {
                return i;
            }
            positions[i] = starts[i] + index;
        }
    }
    return NDS_NO_FAULT;
}

nds_status nds_index_spans(const int64_t *starts, nds_rows rows, const nds_array *indices,
                           int64_t *positions, nds_fault *fault) {
    index_job job;
    job.starts = starts, job.offsets = rows.offsets, job.positions = positions;
    nds_view_init(&job.indices, indices);
    return nds_report(nds_parallel_for(rows.count, 32, index_spans, &job), NDS_OUT_OF_BOUNDS,
                      fault);
}

typedef struct {
    const nds_hits *hits;
    const int64_t *offsets;
    int64_t *out;
} rank_job;

static int64_t rank_offsets(const void *context, nds_range range) {
    const rank_job *job = context;
    const nds_hits *hits = job->hits;
    for (int64_t i = range.first, end; i < range.end; i = end) {
        int64_t block = job->offsets[i] / NDS_BLOCK_ITEMS, base = block * NDS_BLOCK_ITEMS;
        int64_t limit = nds_min(base + NDS_BLOCK_ITEMS, hits->size);
        for (end = i; end < range.end && job->offsets[end] < limit;) {
            end++;
        }
        if (end == i) {
            job->out[end++] = hits->count; /* the end of the mask, where there is no word to read */
        } else {
            NDS_SIMD(masks)->rank(job->out + i, job->offsets + i, end - i,
                                  hits->words + block * NDS_BLOCK_WORDS, base, hits->before[block]);
        }
    }
    return NDS_NO_FAULT;
}

nds_status nds_ragged_kept_offsets(const nds_hits *hits, nds_rows rows, int64_t *out,
                                   nds_fault *fault) {
    NDS_REQUIRE(hits && nds_hits_are_all_of(hits, hits->size), "hits are not all those of a mask");
    NDS_REQUIRE(out, "out is NULL");
    NDS_TRY(nds_check_rows(rows, hits->size, fault));
    rank_job job = {hits, rows.offsets, out};
    nds_parallel_for(rows.count + 1, 32, rank_offsets, &job);
    return NDS_OK;
}
