#include "find/hits.h"

#include "array/check.h"
#include "array/offsets.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "simd/masks.h"

typedef struct {
    nds_block_source source;
    nds_hits *hits;
} pack_job;

/* Packs the blocks that follow those already held, leaving each one's own count in `before`. */
static int64_t pack_blocks(const void *context, nds_range range) {
    const pack_job *job = context;
    nds_hits *hits = job->hits;
    for (int64_t block = hits->blocks + range.first; block < hits->blocks + range.end; block++) {
        int64_t first = block * NDS_BLOCK_ITEMS;
        hits->before[block + 1] =
            job->source.pack(job->source.context, hits->words + first / 64, first,
                             nds_min(NDS_BLOCK_ITEMS, hits->size - first));
    }
    return NDS_NO_FAULT;
}

static nds_status pack_more_blocks(const pack_job *job, int64_t blocks) {
    nds_hits *hits = job->hits;
    int64_t end = hits->blocks + blocks;
    int64_t word_count = nds_min(end * NDS_BLOCK_WORDS, nds_ceil_div(hits->size, 64));
    uint64_t *words = nds_reallocate(hits->words, word_count + 1, sizeof *words);
    if (!words) {
        return NDS_NO_MEMORY;
    }
    hits->words = words;
    words[word_count] = 0;
    int64_t *before = nds_reallocate(hits->before, end + 1, sizeof *before);
    if (!before) {
        return NDS_NO_MEMORY;
    }
    hits->before = before;
    before[hits->blocks] = hits->count;
    if (job->source.fill) {
        job->source.fill(job->source.context, words, word_count);
    }
    nds_parallel_for(blocks, job->source.cost, pack_blocks, job);
    for (; hits->blocks < end; hits->blocks++) {
        before[hits->blocks + 1] += before[hits->blocks];
    }
    hits->count = before[end];
    return NDS_OK;
}

nds_status nds_hits_build(nds_block_source source, int64_t size, int64_t limit, nds_hits **result) {
    nds_hits *hits = nds_allocate(1, sizeof *hits);
    if (!hits) {
        return NDS_NO_MEMORY;
    }
    *hits = (nds_hits){.size = size};
    pack_job job = {source, hits};
    int64_t all_blocks = nds_ceil_div(hits->size, NDS_BLOCK_ITEMS);
    while (hits->blocks < all_blocks && hits->count < limit) {
        /* Under a limit, each round reads a quarter as much again as all before it, so little is
         * read in vain. */
        int64_t more = limit < hits->size ? hits->blocks / 4 + 1 : all_blocks;
        if (pack_more_blocks(&job, nds_min(more, all_blocks - hits->blocks)) != NDS_OK) {
            nds_hits_free(hits);
            return NDS_NO_MEMORY;
        }
    }
    hits->count = nds_min(hits->count, limit);
    *result = hits;
    return NDS_OK;
}

int64_t nds_hits_count(const nds_hits *hits) {
    return hits ? hits->count : 0;
}

bool nds_hits_are_all_of(const nds_hits *hits, int64_t size) {
    return hits && hits->size == size && hits->blocks == nds_ceil_div(size, NDS_BLOCK_ITEMS) &&
           (size == 0 || hits->count == hits->before[hits->blocks]);
}

nds_status nds_hits_lay_out(const nds_hits *hits, int ndim, const int64_t *shape, nds_array *mask,
                            nds_fault *fault) {
    NDS_REQUIRE(nds_is_shape(ndim, shape) && nds_hits_are_all_of(hits, nds_shape_size(ndim, shape)),
                "hits are not all those of a mask of that shape");
    *mask = nds_contiguous(hits->words, NDS_BOOL, 1, ndim, shape);
    return NDS_OK;
}

void nds_hits_free(nds_hits *hits) {
    if (hits) {
        nds_free(hits->words);
        nds_free(hits->before);
        nds_free(hits);
    }
}

void nds_hits_read(const nds_hits *hits, int64_t first, int64_t n, int64_t *positions) {
    int64_t end = first + n;
    nds_rows blocks = {hits->before, hits->blocks};
    for (int64_t block = nds_row_of(blocks, first); first < end; block++) {
        const int64_t *before = hits->before + block;
        int64_t wanted = nds_min(end, before[1]) - first;
        if (wanted > 0) {
            int64_t base = block * NDS_BLOCK_ITEMS;
            int64_t items = nds_min(NDS_BLOCK_ITEMS, hits->size - base);
            NDS_SIMD(masks)->decode(positions, hits->words + block * NDS_BLOCK_WORDS,
                                    first - before[0], wanted, base,
                                    (before[1] - before[0]) * 1000 / items);
            positions += wanted;
            first += wanted;
        }
    }
}

int64_t nds_hits_read_cost(const nds_hits *hits) {
    int64_t items_per_hit = hits->blocks * NDS_BLOCK_ITEMS / nds_max(hits->count, 1);
    return 8 + nds_min(items_per_hit, NDS_BLOCK_ITEMS) / 2;
}
