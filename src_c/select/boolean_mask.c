/* Dense masks over narrow items stream through vector permutes. Everything else is a
 * gather from the positions of the hits. */
#include "array/check.h"
#include "find/hits.h"
#include "runtime/parallel.h"
#include "select/gather.h"
#include "simd/masks.h"
#include "simd/select.h"

/* Below one hit in so many bytes, skipping cache lines beats streaming them. */
enum { DENSE_BYTES_PER_HIT = 64, SHORTEST_STREAM = 128, STAGING_BYTES = 16 << 10 };

typedef struct {
    nds_transfer transfer;
    const nds_hits *hits;
} mask_job;

static int64_t read_hits(const void *hits, int64_t first, int64_t n, int64_t *positions) {
    nds_hits_read(hits, first, n, positions);
    return NDS_NO_FAULT;
}

static bool is_contiguous(const nds_transfer *transfer) {
    return transfer->from.ndim == 1 && transfer->from.dims[0].step[NDS_SRC] == transfer->width;
}

/* Packs a lane's items a batch at a time, from `first` on, to compress them. */
static void compress_strided(const mask_job *job, char *out, char *lane, int64_t first,
                             int64_t end) {
    int64_t staging[STAGING_BYTES / 8], width = job->transfer.width;
    int64_t batch = STAGING_BYTES / width / 64 * 64;
    nds_view items = {.data = lane, .width = width, .walk = job->transfer.from};
    for (int64_t n; first < end; first += n) {
        int64_t count = 0;
        n = nds_min(batch, end - first);
        NDS_SIMD(masks)->count_along(&count, job->hits->words, first, 1, 0, n);
        if (count > 0) {
            NDS_SIMD(select)->compress(out, nds_view_read(&items, first, n, staging),
                                       job->hits->words + first / 64, count, width);
            out += count * width;
        }
    }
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
        int64_t first = block * NDS_BLOCK_ITEMS;
        const int64_t *before = hits->before + block;
        char *out = transfer->dst + lane.offset[NDS_DST] + *before * width;
        char *items = transfer->src + lane.offset[NDS_SRC];
        if (is_contiguous(transfer)) {
            (past_cache ? NDS_SIMD(select)->compress_past_cache : NDS_SIMD(select)->compress)(
                out, items + first * width, hits->words + first / 64, before[blocks] - *before,
                width);
        } else {
            compress_strided(job, out, items, first,
                             nds_min(first + blocks * NDS_BLOCK_ITEMS, hits->size));
        }
        unit += blocks;
    }
    return NDS_NO_FAULT;
}

static bool streams(const nds_transfer *transfer, const nds_hits *hits) {
    int64_t width = transfer->width;
    if (width > NDS_COMPRESS_WIDEST || hits->count < SHORTEST_STREAM ||
        transfer->to.dims[0].step[NDS_DST] != width) {
        return false;
    }
    if (is_contiguous(transfer)) {
        return hits->count >= hits->size / DENSE_BYTES_PER_HIT * width;
    }
    /* A gather from several axes divides for each hit, so packing pays sooner. */
    return width <= 8 && transfer->lanes.size == 1 &&
           hits->count >= hits->size / (transfer->from.ndim > 1 ? 4 : 2);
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
