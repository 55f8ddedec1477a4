/* The hits of a test on each item of an array. */
#include "array/check.h"
#include "find/hits.h"
#include "find/truth.h"
#include "simd/simd.h"

typedef struct {
    nds_view items;
    nds_item_test test;
} test_job;

static int64_t test_block(const void *context, uint64_t *words, int64_t first, int64_t n) {
    const test_job *job = context;
    int64_t staged[2 * NDS_BATCH], width = job->items.width, count = 0;
    int64_t batch = nds_min(NDS_TRUTH_BATCH, (int64_t)sizeof staged / width);
    for (int64_t done = 0; done < n; done += batch) {
        int64_t some = nds_min(batch, n - done);
        const char *items = nds_view_read(&job->items, first + done, some, staged);
        if (job->items.swapped && job->test.needs_native_order) {
            nds_simd->swap_bytes((char *)staged, items, some, width);
            items = (const char *)staged;
        }
        count += job->test.pack(job->test.context, words + done / 64, items, some, width);
    }
    return count;
}

nds_status nds_hits_of_test(const nds_array *array, nds_item_test test, int64_t limit,
                            nds_hits **hits) {
    test_job job;
    nds_view_init(&job.items, array);
    job.test = test;
    nds_block_source source = {test_block, &job, NDS_BLOCK_ITEMS * nds_view_cost(&job.items)};
    return nds_hits_build(source, job.items.walk.size, limit, hits);
}

static int64_t pack_nonzero(const void *bits, uint64_t *words, const char *items, int64_t n,
                            int64_t width) {
    return nds_pack_truth(words, items, n, *(const uint64_t *)bits, width);
}

nds_status nds_hits_find(const nds_array *array, int64_t limit, nds_hits **hits, nds_fault *fault) {
    NDS_REQUIRE(nds_is_searchable(array), "array is not valid, or its kind is opaque");
    NDS_REQUIRE(limit >= 0 && hits, "limit is negative, or hits is NULL");
    uint64_t bits = nds_truth_bits(array);
    return nds_hits_of_test(array, (nds_item_test){pack_nonzero, &bits, false}, limit, hits);
}
