#include "array/check_rows.h"

#include "array/check.h"
#include "runtime/parallel.h"
#include "simd/rows.h"

int64_t nds_first_bad_offset(const int64_t *offsets, int64_t first, int64_t end, int64_t most) {
    if (offsets[first] >= 0 && NDS_SIMD(rows)->all_rising(offsets + first, end - first, most)) {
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
    return nds_first_bad_offset(job->offsets, range.first, range.end, job->items);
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
