/* Making offsets that the other ragged kernels can trust. */
#include "array/check.h"
#include "array/indices.h"
#include "find/hits.h"
#include "ragged/rows.h"
#include "ragged/steps.h"
#include "simd/simd.h"

typedef struct {
    nds_view source;
    int64_t base;
    int64_t *out;
} copy_job;

static int64_t copy_offsets(const void *context, nds_range range) {
    const copy_job *job = context;
    for (int64_t first = range.first; first < range.end; first += NDS_BATCH) {
        int64_t n = nds_min(NDS_BATCH, range.end - first), *out = job->out + first;
        nds_load_indices(&job->source, first, n, out);
        for (int64_t i = 0; job->base != 0 && i < n; i++) {
            out[i] = (int64_t)((uint64_t)out[i] - (uint64_t)job->base);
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
    const uint64_t *at = (const uint64_t *)job->offsets, most = (uint64_t)job->items;
    uint64_t signs = 0;
    for (int64_t i = range.first; i < range.end; i++) {
        signs |= at[i + 1] | (at[i + 1] - at[i]) | (most - at[i + 1]);
    }
    for (int64_t i = range.first; signs >> 63 && i < range.end; i++) {
        if (at[i + 1] > most || at[i + 1] < at[i]) {
            return i + 1;
        }
    }
    return NDS_NO_FAULT;
}

/* For offsets that start at 0. */
static nds_status check_rising(nds_rows rows, int64_t items, nds_fault *fault) {
    check_job job = {rows.offsets, items};
    return nds_report(nds_parallel_for(rows.count, 8, check_offsets, &job), NDS_OUT_OF_BOUNDS,
                      fault);
}

nds_status nds_check_rows(nds_rows rows, int64_t items, nds_fault *fault) {
    NDS_REQUIRE(rows.offsets && rows.count >= 0,
                "offsets is NULL, or the count of rows is negative");
    NDS_TRY(nds_report(rows.offsets[0] == 0 ? NDS_NO_FAULT : 0, NDS_OUT_OF_BOUNDS, fault));
    NDS_TRY(check_rising(rows, items, fault));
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
    nds_parallel_for(job.source.walk.size, 16, copy_offsets, &job);
    out[0] = 0;
    /* A pass of its own, so that each pair is checked as it was stored, and not as it was read. */
    return check_rising((nds_rows){out, job.source.walk.size - 1}, items - job.base, fault);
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
