/* Finds the draws of Fisher-Yates without making its swaps in order, by following the dependences
 * between steps (Shun, Gu, Blelloch, Fineman and Gibbons, 2015).
 *
 * A step "writes" to its partner position. So a position holds its own number until a step writes
 * to it, and after that it holds what was at the position of its last writer. There are three
 * parallel passes:
 *
 * 1. Each block of steps sorts its partners stably into buckets by their low bits.
 * 2. Each bucket visits its steps in order, and links each to the earlier step with that partner.
 * 3. A step with no link draws its partner's own number. Any other follows the last writers back
 *    from its link, to a position that nobody wrote to. These chains have O(log n) steps. */
#include "sample/distinct_parallel.h"

#include <string.h>

#include "array/view.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "sample/partners.h"

enum {
    NO_STEP = -1,
    SORT_COST = 24,
    LINK_COST = 32,
    FOLLOW_COST = 8,
    TABLE_ENTRIES_PER_STEP = 8,
    BLOCKS_PREFETCHED = 2,
};

typedef struct {
    int64_t size, n;
    int block_bits, bucket_bits;
    int64_t blocks, buckets;
    /* At first, the partners. In pass 2, the bucket of a step that has a link replaces its
     * partner by ~link. Pass 3 replaces those by draws. */
    int64_t *out;

    /* In pass 1, each block writes its own part of the next three. */
    int64_t *sorted_partners;
    int32_t *sorted_steps;
    int32_t *bucket_starts; /* for each block, buckets + 1 indices into the two arrays above */

    /* The last writer of each position below `listed`, bucket by bucket. In pass 2, each bucket
     * writes its own part. Greater positions are never followed, and go to a hash table in scratch.
     */
    int32_t *last_writers;
    int64_t listed, listed_per_bucket;
    int table_bits;
} distinct_job;

NDS_INLINE int32_t *starts_of(const distinct_job *job, int64_t block) {
    return job->bucket_starts + block * (job->buckets + 1);
}

/* A counting sort. */
static int64_t sort_blocks(const void *context, nds_range blocks) {
    const distinct_job job = *(const distinct_job *)context;
    int64_t mask = job.buckets - 1;
    for (int64_t block = blocks.first; block < blocks.end; block++) {
        int64_t first = block << job.block_bits;
        int64_t end = nds_min((block + 1) << job.block_bits, job.size);
        /* Clearing brings the targets into the cache in order, which the scattered stores cannot.
         */
        memset(job.sorted_partners + first, 0, (size_t)(end - first) * sizeof(int64_t));
        memset(job.sorted_steps + first, 0, (size_t)(end - first) * sizeof(int32_t));
        int32_t *starts = starts_of(&job, block), *next = starts + 1;
        memset(next, 0, (size_t)job.buckets * sizeof *next);
        for (int64_t step = first; step < end; step++) {
            next[job.out[step] & mask]++;
        }
        int32_t start = starts[0] = (int32_t)first;
        for (int64_t bucket = 0; bucket < job.buckets; bucket++) {
            int32_t count = next[bucket];
            next[bucket] = start;
            start += count;
        }
        /* Each of `next` ends at the start of the following bucket, which completes `starts`. */
        for (int64_t step = first; step < end; step++) {
            int64_t partner = job.out[step];
            int32_t at = next[partner & mask]++;
            job.sorted_partners[at] = partner;
            job.sorted_steps[at] = (int32_t)step;
        }
    }
    return NDS_NO_FAULT;
}

/* Records that the sorted step `at` writes to its partner, and returns the step that last did. The
 * table holds indices of sorted steps, and uses linear probing. */
NDS_INLINE int32_t replace_in_table(const distinct_job *job, int32_t *table, int32_t at) {
    int64_t partner = job->sorted_partners[at];
    uint64_t entry = nds_hash_position(partner) >> (64 - job->table_bits);
    while (NDS_UNLIKELY(table[entry] != NO_STEP) && job->sorted_partners[table[entry]] != partner) {
        entry = (entry + 1) & ((UINT64_C(1) << job->table_bits) - 1);
    }
    int32_t before = table[entry];
    table[entry] = at;
    return before == NO_STEP ? NO_STEP : job->sorted_steps[before];
}

static int64_t link_steps(const void *context, nds_range buckets) {
    const distinct_job job = *(const distinct_job *)context;
    int32_t *table = (int32_t *)(void *)buckets.scratch;
    for (int64_t bucket = buckets.first; bucket < buckets.end; bucket++) {
        int32_t *last_writers = job.last_writers + bucket * job.listed_per_bucket;
        memset(last_writers, NO_STEP, (size_t)job.listed_per_bucket * sizeof *last_writers);
        memset(table, NO_STEP, sizeof *table << job.table_bits);
        for (int64_t block = 0; block < job.blocks; block++) {
            const int32_t *soon =
                starts_of(&job, nds_min(block + BLOCKS_PREFETCHED, job.blocks - 1)) + bucket;
            for (int64_t at = soon[0]; at < soon[1]; at += NDS_CACHE_LINE / 8) {
                NDS_PREFETCH(job.sorted_partners + at);
            }
            const int32_t *starts = starts_of(&job, block) + bucket;
            for (int32_t at = starts[0], end = starts[1]; at < end; at++) {
                int64_t partner = job.sorted_partners[at];
                int32_t link;
                if (partner < job.listed) {
                    link = last_writers[partner >> job.bucket_bits];
                    last_writers[partner >> job.bucket_bits] = job.sorted_steps[at];
                } else {
                    link = replace_in_table(&job, table, at);
                }
                if (link != NO_STEP) {
                    job.out[job.sorted_steps[at]] = ~(int64_t)link;
                }
            }
        }
    }
    return NDS_NO_FAULT;
}

/* A step that is its own partner is the last writer of its position. No chain reaches it, since no
 * later step has that partner. */
static int64_t follow_links(const void *context, nds_range steps) {
    const distinct_job job = *(const distinct_job *)context;
    /* The chains of a batch advance together, so that their cache misses overlap. */
    uint16_t unfinished[NDS_BATCH];
    for (int64_t first = steps.first; first < steps.end; first += NDS_BATCH) {
        int64_t *out = job.out + first, count = 0;
        for (int64_t i = 0, n = nds_min(NDS_BATCH, steps.end - first); i < n; i++) {
            unfinished[count] = (uint16_t)i;
            count += out[i] < 0;
        }
        for (int64_t i = 0; i < count; i++) {
            out[unfinished[i]] = ~out[unfinished[i]];
        }
        while (count > 0) {
            int32_t writers[NDS_BATCH];
            for (int64_t i = 0; i < count; i++) {
                int64_t position = out[unfinished[i]], bucket = position & (job.buckets - 1);
                writers[i] = job.last_writers[bucket * job.listed_per_bucket +
                                              (position >> job.bucket_bits)];
            }
            int64_t left = 0;
            for (int64_t i = 0; i < count; i++) {
                uint16_t step = unfinished[left] = unfinished[i];
                int64_t written = writers[i] != NO_STEP;
                out[step] += (writers[i] - out[step]) * written;
                left += written;
            }
            count = left;
        }
    }
    return NDS_NO_FAULT;
}

/* The table is sparse for a bucket of the usual size, and never full for the largest. */
static int table_bits_for(const distinct_job *job) {
    if (job->listed == job->n) {
        return 1;
    }
    int64_t largest = 0;
    for (int64_t bucket = 0; bucket < job->buckets; bucket++) {
        int64_t steps = 0;
        for (int64_t block = 0; block < job->blocks; block++) {
            steps += starts_of(job, block)[bucket + 1] - starts_of(job, block)[bucket];
        }
        largest = nds_max(largest, steps);
    }
    int64_t usual = job->size / job->buckets;
    return nds_ceil_log2((uint64_t)nds_max(TABLE_ENTRIES_PER_STEP * usual, 2 * largest));
}

static nds_status run_passes(distinct_job *job) {
    nds_parallel_for(job->blocks, (int64_t)SORT_COST << job->block_bits, sort_blocks, job);
    job->table_bits = table_bits_for(job);
    NDS_TRY(nds_parallel_for_with_scratch(job->buckets, LINK_COST * job->size / job->buckets,
                                          (int64_t)sizeof(int32_t) << job->table_bits, link_steps,
                                          job));
    nds_parallel_for(job->size, FOLLOW_COST, follow_links, job);
    return NDS_OK;
}

nds_status nds_swap_partners_in_parallel(int64_t *partners, int64_t size, int64_t n) {
    /* Blocks and buckets both grow as the square root of the size, so that each fits the cache and
     * a block has 128 steps or so for each bucket. */
    int bits = nds_ceil_log2((uint64_t)size);
    distinct_job job = {.size = size, .n = n, .out = partners, .block_bits = bits / 2 + 4};
    job.bucket_bits = (int)nds_clamp(job.block_bits - 7, 0, bits);
    job.blocks = nds_ceil_div(size, INT64_C(1) << job.block_bits);
    job.buckets = INT64_C(1) << job.bucket_bits;
    job.listed = nds_is_dense_sample(size, n) ? n : size;
    job.listed_per_bucket = nds_ceil_div(job.listed, job.buckets);
    job.sorted_partners = nds_allocate(size, sizeof *job.sorted_partners);
    job.sorted_steps = nds_allocate(size, sizeof *job.sorted_steps);
    job.bucket_starts = nds_allocate(job.blocks * (job.buckets + 1), sizeof *job.bucket_starts);
    job.last_writers = nds_allocate(job.buckets * job.listed_per_bucket, sizeof *job.last_writers);
    bool allocated =
        job.sorted_partners && job.sorted_steps && job.bucket_starts && job.last_writers;
    nds_status status = allocated ? run_passes(&job) : NDS_NO_MEMORY;
    nds_free(job.sorted_partners);
    nds_free(job.sorted_steps);
    nds_free(job.bucket_starts);
    nds_free(job.last_writers);
    return status;
}
