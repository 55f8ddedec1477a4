/* Making offsets that the other ragged kernels can trust. */
#include "array/check.h"
#include "array/indices.h"
#include "find/hits.h"
#include "ragged/rows.h"
#include "ragged/steps.h"
#include "simd/loops/rows.h"

/* The first of offsets (first, end] that falls or passes `most`. */
static int64_t first_flaw(const int64_t *offsets, int64_t first, int64_t end, int64_t most) {
    if (offsets[first] >= 0 && nds_simd->rows->all_rising(offsets + first, end - first, most)) {
        return NDS_NO_FAULT;
    }
    for (int64_t i = first + 1; i <= end; i++) {
        if (offsets[i] > most || offsets[i] < offsets[i - 1]) {
            return i;
        }
    }
    return NDS_NO_FAULT;
}

typedef struct {
    const int64_t *offsets;
    int64_t items;
} check_job;

static int64_t check_offsets(const void *context, nds_range range) {
    const check_job *job = context;
    return first_flaw(job->offsets, range.first, range.end, job->items);
}

nds_status nds_check_rows(nds_rows rows, int64_t items, nds_fault *fault) {
    NDS_REQUIRE(rows.offsets && rows.count >= 0,
                "offsets is NULL, or the count of rows is negative");
    NDS_TRY(nds_report(rows.offsets[0] == 0 ? NDS_NO_FAULT : 0, NDS_OUT_OF_BOUNDS, fault));
    check_job job = {rows.offsets, items};
    NDS_TRY(
        nds_report(nds_parallel_for(rows.count, 8, check_offsets, &job), NDS_OUT_OF_BOUNDS, fault));
    return nds_report(rows.offsets[rows.count] == items ? NDS_NO_FAULT : rows.count,
                      NDS_OUT_OF_BOUNDS, fault);
}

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

/* Each pair is checked as it was stored, and not as it was read. */
static int64_t copy_batches(const void *context, nds_range batches) {
    const copy_job *job = context;
    int64_t flaw = NDS_NO_FAULT;
    for (int64_t batch = batches.first; batch < batches.end; batch++) {
        int64_t first = batch * NDS_BATCH, n = nds_min(NDS_BATCH, job->source.walk.size - first);
        int64_t *out = job->out + first;
        nds_load_indices(&job->source, first, n, out);
        for (int64_t i = 0; job->base != 0 && i < n; i++) {
            out[i] = (int64_t)((uint64_t)out[i] - (uint64_t)job->base);
        }
        *out = first == 0 ? 0 : *out;
        flaw = nds_min(flaw, first_flaw(job->out, first, first + n - 1, job->most));
    }
    return flaw;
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
    int64_t flaw =
        nds_parallel_for(nds_ceil_div(size, NDS_BATCH), 16 * NDS_BATCH, copy_batches, &job);
    for (int64_t seam = NDS_BATCH; seam < size; seam += NDS_BATCH) {
        flaw = nds_min(flaw, first_flaw(out, seam - 1, seam, job.most));
    }
    return nds_report(flaw, NDS_OUT_OF_BOUNDS, fault);
}

nds_status nds_offsets_of_spans(const int64_t *starts, int64_t count, int64_t items,
                                int64_t *offsets, nds_fault *fault) {
    int64_t total = offsets[0] = 0;
    for (int64_t row = 0; row < count; row++) {
        int64_t start = starts ? starts[row] : 0, end = offsets[row + 1];
        if (NDS_UNLIKELY(start < 0 || end < start || end > items ||
                         end - start > INT64_MAX - total)) {
            return nds_report(row, NDS_OUT_OF_BOUNDS, fault);
        }
        offsets[row + 1] = total += end - start;
    }
    return NDS_OK;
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
        bool chosen = job.flags[row] != 0;
        job.starts[row] = offsets[chosen][row] + bases[chosen];
        job.ends[row] = offsets[chosen][row + 1] + bases[chosen];
    }
    return NDS_NO_FAULT;
}

void nds_choose_spans(const uint8_t *flags, nds_rows x, nds_rows y, int64_t *starts,
                      int64_t *ends) {
    nds_parallel_for(x.count, 32, choose_spans, &(choose_job){flags, x, y, starts, ends});
}

/* Where a bound of a slice falls. Going backwards, that is from -1 to the last item. */
NDS_INLINE int64_t place_of(int64_t bound, int64_t length, bool backwards) {
    return bound < 0 ? nds_max(bound + length, -(int64_t)backwards)
                     : nds_min(bound, length - backwards);
}

NDS_INLINE void slice_spans(const int64_t *starts, nds_rows rows, nds_slice slice, int64_t *firsts,
                            int64_t *offsets) {
    bool backwards = slice.step < 0;
    int64_t total = offsets[0] = 0, stride = nds_abs(slice.step);
    for (int64_t i = 0; i < rows.count; i++) {
        int64_t length = rows.offsets[i + 1] - rows.offsets[i];
        int64_t from = place_of(slice.start, length, backwards);
        int64_t to = place_of(slice.stop, length, backwards);
        int64_t reach = nds_max(backwards ? from - to : to - from, 0);
        firsts[i] = starts[i] + nds_max(from, 0);
        offsets[i + 1] = total += stride == 1 ? reach : nds_ceil_div(reach, stride);
    }
}

void nds_slice_spans(const int64_t *starts, nds_rows rows, nds_slice slice, int64_t *firsts,
                     int64_t *offsets) {
    if (slice.step == 1) {
        slice_spans(starts, rows, (nds_slice){slice.start, slice.stop, 1}, firsts, offsets);
    } else {
        slice_spans(starts, rows, slice, firsts, offsets);
    }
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
            nds_simd->rank(job->out + i, job->offsets + i, end - i,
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
