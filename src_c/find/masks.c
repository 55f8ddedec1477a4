/* Hits from other hits or from bits, and back. */

#include <string.h>

#include "find/hits.h"
#include "runtime/parallel.h"
#include "simd/masks.h"

enum { COPY_COST = NDS_BLOCK_ITEMS / 2 };

typedef struct {
    const uint8_t *bytes;
    int skip;
} bit_source;

static int64_t shift_block(const void *context, uint64_t *words, int64_t first, int64_t n) {
    const bit_source *source = context;
    return NDS_SIMD(masks)->shift(words, source->bytes + first / 8, source->skip, n);
}

nds_status nds_hits_from_bits(const void *bits, int64_t offset, int64_t size, nds_hits **hits,
                              nds_fault *fault) {
    NDS_REQUIRE(offset >= 0 && size >= 0 && offset <= INT64_MAX - size,
                "offset or size is negative, or their sum is too large");
    NDS_REQUIRE((bits || size == 0) && hits, "bits or hits is NULL");
    bit_source source = {size ? (const uint8_t *)bits + offset / 8 : NULL, (int)(offset % 8)};
    return nds_hits_build((nds_block_source){shift_block, &source, COPY_COST, NULL}, size,
                          INT64_MAX, hits);
}

nds_status nds_hits_first(const nds_hits *a, int64_t limit, nds_hits **hits, nds_fault *fault) {
    NDS_REQUIRE(nds_hits_are_whole(a), "a is not all the hits of a mask");
    NDS_REQUIRE(limit >= 0 && hits, "limit is negative, or hits is NULL");
    bit_source source = {(const uint8_t *)a->words, 0};
    return nds_hits_build((nds_block_source){shift_block, &source, COPY_COST, NULL}, a->size, limit,
                          hits);
}

typedef struct {
    const uint64_t *a;
    const uint64_t *b;
    nds_truth_table table;
} operands;

static int64_t combine_block(const void *context, uint64_t *words, int64_t first, int64_t n) {
    const operands *from = context;
    return NDS_SIMD(masks)->combine(words, from->a + first / 64, from->b + first / 64, n,
                                    from->table);
}

static nds_status combine(const nds_hits *a, const nds_hits *b, nds_truth_table table,
                          nds_hits **hits, nds_fault *fault) {
    NDS_REQUIRE(nds_hits_are_whole(a) && nds_hits_are_all_of(b, a->size),
                "the operands are not all the hits of masks of one size");
    NDS_REQUIRE(hits, "hits is NULL");
    operands from = {a->words, b->words, table};
    return nds_hits_build((nds_block_source){combine_block, &from, COPY_COST, NULL}, a->size,
                          INT64_MAX, hits);
}

nds_status nds_hits_combine(const nds_hits *a, nds_logic logic, const nds_hits *b, nds_hits **hits,
                            nds_fault *fault) {
    static const nds_truth_table tables[] = {[NDS_AND] = 0x8, [NDS_OR] = 0xE, [NDS_XOR] = 0x6};
    NDS_REQUIRE((unsigned)logic <= NDS_XOR, "logic is not an nds_logic");
    return combine(a, b, tables[logic], hits, fault);
}

nds_status nds_hits_invert(const nds_hits *a, nds_hits **hits, nds_fault *fault) {
    const nds_truth_table not_a = 0x3;
    return combine(a, a, not_a, hits, fault);
}

typedef struct {
    const uint64_t *words;
    uint8_t *out;
} unpack_job;

static int64_t unpack_items(const void *context, nds_range items) {
    const unpack_job *job = context;
    NDS_SIMD(masks)->unpack(job->out + items.first, job->words, items.first, 1, 0,
                            items.end - items.first, 1);
    return NDS_NO_FAULT;
}

nds_status nds_hits_store(const nds_hits *hits, int64_t size, bool packed, void *out,
                          nds_fault *fault) {
    NDS_REQUIRE(nds_hits_are_all_of(hits, size), "hits are not all those of a mask of that size");
    NDS_REQUIRE(out || size == 0, "out is NULL");
    if (packed && size > 0) {
        memcpy(out, hits->words, (size_t)nds_ceil_div(size, 8));
    } else {
        nds_parallel_for(size, 1, unpack_items, &(unpack_job){hits->words, out});
    }
    return NDS_OK;
}
