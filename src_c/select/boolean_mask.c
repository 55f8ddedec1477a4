/* Dense masks over narrow contiguous items stream through vector permutes. Everything else is a
 * gather from the positions of the hits. */
#include "array/check.h"
#include "find/hits.h"
#include "runtime/parallel.h"
#include "select/gather.h"
#include "simd/simd.h"

/* Below one hit in so many bytes, skipping cache lines beats streaming them. */
enum { DENSE_BYTES_PER_HIT = 64, SHORTEST_STREAM = 128 };

typedef struct {
    nds_transfer transfer;
    const nds_hits *hits;
} mask_job;

static int64_t read_hits(const void *hits, int64_t first, int64_t n, int64_t *positions) {
    nds_hits_read(hits, first, n, positions);
    return NDS_NO_FAULT;
}

/* A unit of work is one block of one lane. */
static int64_t compress_blocks(const void *context, nds_range range) {
    const mask_job *job = context;
    const nds_transfer *transfer = &job->transfer;
    const nds_hits *hits = job->hits;
    int64_t width = transfer->width;
    bool past_cache = nds_outgrows_cache(transfer->lanes.size * hits->count * width) &&
                      hits->size >= NDS_BLOCK_ITEMS;
    int64_t unit = range.first, block = unit % hits->blocks;
    nds_cursor cursor;
    nds_cursor_start(&cursor, &transfer->lanes, unit / hits->blocks, transfer->lanes.size);
    for (nds_tile lane; unit < range.end && nds_next_run(&cursor, 1, &lane); block = 0) {
        int64_t blocks = nds_min(hits->blocks - block, range.end - unit);
        const int64_t *before = hits->before + block;
        (past_cache ? nds_simd->compress_past_cache : nds_simd->compress)(
            transfer->dst + lane.offset[NDS_DST] + *before * width,
            transfer->src + lane.offset[NDS_SRC] + block * NDS_BLOCK_ITEMS * width,
            hits->words + block * NDS_BLOCK_WORDS, before[blocks] - *before, width);
        unit += blocks;
    }
    return NDS_NO_FAULT;
}

static bool streams(const nds_transfer *transfer, const nds_hits *hits) {
    int64_t width = transfer->width;
    return width <= NDS_COMPRESS_WIDEST && hits->count >= SHORTEST_STREAM &&
           hits->count >= hits->size / DENSE_BYTES_PER_HIT * width && transfer->from.ndim == 1 &&
           transfer->from.dims[0].step[NDS_SRC] == width &&
           transfer->to.dims[0].step[NDS_DST] == width;
}

nds_status nds_boolean_mask(const nds_array *array, nds_axes axes, const nds_hits *hits,
                            const nds_array *out, nds_fault *fault) {
    NDS_REQUIRE(nds_have_like_items(array, out),
                "array and out are not valid arrays of one item size");
    NDS_REQUIRE(nds_has_axes(array, axes), "axes are out of range");
    NDS_REQUIRE(nds_hits_are_all_of(hits, nds_shape_size(axes.count, array->shape + axes.first)),
                "hits are not all those of a mask over axes");
    NDS_REQUIRE(nds_has_shape_of(out, array, axes, 1, &hits->count),
                "out does not have the shape of array with the hits' count in place of axes");
    mask_job job;
    job.hits = hits;
    nds_transfer_init(&job.transfer, array, axes, out, (nds_axes){axes.first, 1});
    if (nds_transfer_is_empty(&job.transfer)) {
        return NDS_OK;
    }
    if (streams(&job.transfer, hits)) {
        int64_t block_cost = 2 * nds_min(hits->size, NDS_BLOCK_ITEMS) * job.transfer.width;
        nds_parallel_for(job.transfer.lanes.size * hits->blocks, block_cost, compress_blocks, &job);
    } else {
        nds_gather(&job.transfer, (nds_position_reader){read_hits, hits, nds_hits_read_cost(hits)});
    }
    return NDS_OK;
}
