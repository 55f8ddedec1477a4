#include "array/check.h"
#include "array/indices.h"
#include "ragged/row_totals.h"
#include "ragged/rows.h"
#include "runtime/memory.h"

typedef struct {
    nds_view indices;
    int64_t bound;
} check_job;

static int64_t check_indices(const void *context, nds_range range) {
    const check_job *job = context;
    int64_t batch[NDS_BATCH], bad = NDS_NO_FAULT;
    for (int64_t first = range.first; first < range.end && bad == NDS_NO_FAULT;
         first += NDS_BATCH) {
        bad = nds_read_indices(&job->indices, first, nds_min(NDS_BATCH, range.end - first),
                               job->bound, NDS_FROM_END, batch);
    }
    return bad;
}

/* For an array with no elements, of which the reduction reads no index. */
static nds_status only_check(const nds_array *array, const nds_array *indices, nds_fault *fault) {
    check_job job = {.bound = array->shape[0]};
    nds_view_init(&job.indices, indices);
    int64_t bad = nds_parallel_for(job.indices.walk.size, 8, check_indices, &job);
    return nds_report(bad, NDS_OUT_OF_BOUNDS, fault);
}

static nds_status sum_weights(nds_row_reduction work, double *sums) {
    nds_array out = nds_contiguous(sums, NDS_FLOAT, 8, 1, &work.rows.count);
    nds_row_reduction weights = {.values = work.weights,
                                 .flat = true,
                                 .rows = work.rows,
                                 .length = work.length,
                                 .reduction = NDS_SUM,
                                 .out = &out};
    return nds_total_rows(weights, NULL, NULL);
}

static nds_status take_weighted_mean(nds_row_reduction work, nds_fault *fault) {
    double *sums = nds_allocate(work.rows.count, sizeof *sums);
    nds_status status = sums ? sum_weights(work, sums) : NDS_NO_MEMORY;
    work.divisors = sums;
    status = status == NDS_OK ? nds_total_rows(work, NULL, fault) : status;
    nds_free(sums);
    return status;
}

nds_status nds_take_reduce(const nds_array *array, const nds_array *indices, nds_rows rows,
                           const nds_array *weights, nds_reduction reduction, const void *empty,
                           const nds_array *out, int64_t *first_empty, nds_fault *fault) {
    NDS_REQUIRE(nds_is_searchable(array) && array->ndim > 0,
                "array is not valid, has no axis, or its kind is opaque");
    NDS_REQUIRE(nds_holds_integers(indices), "indices is not a valid array of integers");
    NDS_REQUIRE(!weights || (nds_is_array(weights) && nds_have_one_shape(weights, indices)),
                "weights is not valid, or lacks the shape of indices");
    NDS_REQUIRE(reduction == NDS_SUM || reduction == NDS_MEAN || reduction == NDS_MIN ||
                    reduction == NDS_MAX,
                "reduction is not a sum, a mean or an extreme");
    NDS_REQUIRE(nds_suits_row_totals(out, array, weights, reduction),
                "out is not valid, or the types of array, weights and out do not suit each other");
    NDS_REQUIRE(nds_has_shape_of(out, array, (nds_axes){0, 1}, 1, &rows.count) &&
                    nds_is_contiguous(out),
                "out is not contiguous with the right shape");
    int64_t size = nds_shape_size(indices->ndim, indices->shape);
    NDS_REQUIRE(size <= NDS_MAX_LANE, "there are too many indices");
    nds_row_reduction work = {.values = array,
                              .indices = indices,
                              .weights = weights,
                              .rows = rows,
                              .length = size / nds_max(rows.count, 1),
                              .reduction = reduction,
                              .empty = empty,
                              .out = out};
    if (rows.offsets) {
        NDS_TRY(nds_check_rows(rows, size, fault));
    } else {
        NDS_REQUIRE(work.length * rows.count == size, "the rows cannot all have one length");
    }
    if (nds_shape_size(array->ndim, array->shape) == 0) {
        NDS_TRY(only_check(array, indices, fault));
    }
    if (first_empty) {
        *first_empty = -1;
    }
    return weights && reduction == NDS_MEAN ? take_weighted_mean(work, fault)
                                            : nds_total_rows(work, first_empty, fault);
}
