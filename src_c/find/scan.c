#include "find/scan.h"

#include "array/check.h"
#include "array/items.h"
#include "find/bit_arrays.h"
#include "find/truth.h"
#include "runtime/parallel.h"
#include "simd/copy.h"
#include "simd/masks.h"

enum {
    STAGING_BYTES = 16 << 10,
    LONG_LINE_BYTES = 4 << 10,
    STRIP = 512,
    FEWEST_LINES = 48,
    FEWEST_COLUMNS = 16,
    COLUMNS_AHEAD = 2
};

typedef struct {
    nds_view items;
    nds_item_test test;
    const uint64_t *bits; /* the words of a bit array, which needs no test; otherwise NULL */
    /* An array whose contiguous axis is not its last is a batch of matrices, stored by column. */
    nds_walk matrices;
    int64_t lines;
    nds_walk columns;
} scan_job;

/* `staging` may hold the items. */
static int64_t pack(const scan_job *job, uint64_t *words, const char *items, int64_t n,
                    void *staging) {
    if (job->items.swapped && job->test.needs_native_order) {
        NDS_SIMD(copy)->swap_bytes(staging, items, n, job->items.width);
        items = staging;
    }
    return job->test.pack(job->test.context, words, items, n, job->items.width);
}

static int64_t scan_block(const void *context, uint64_t *words, int64_t first, int64_t n) {
    const scan_job *job = context;
    int64_t staging[STAGING_BYTES / 8], count = 0;
    int64_t batch = nds_min(NDS_TRUTH_BATCH, STAGING_BYTES / job->items.width);
    nds_dim line = nds_walk_inner(&job->items.walk);
    bool has_long_lines = !job->items.contiguous && line.step[NDS_SRC] == job->items.width &&
                          line.extent * job->items.width >= LONG_LINE_BYTES;
    for (int64_t done = 0, some; done < n; done += some) {
        const char *items = NULL;
        some = nds_min(batch, n - done);
        if (has_long_lines) {
            /* Only a word that straddles two lines needs staging. */
            int64_t offset = first + done, left = line.extent - offset % line.extent;
            some = some <= left ? some : nds_min(some, nds_max(left / 64 * 64, 64));
            if (some <= left) {
                int64_t scale = nds_walk_locate(&job->items.walk, &offset, 1);
                items = job->items.data + offset * scale;
            }
        }
        items = items ? items : nds_view_read(&job->items, first + done, some, staging);
        count += pack(job, words + done / 64, items, some, staging);
    }
    return count;
}

static int64_t scan_block_of_bits(const void *context, uint64_t *words, int64_t first, int64_t n) {
    const scan_job *job = context;
    uint8_t flags[NDS_BLOCK_ITEMS];
    nds_unpack_walk(flags, job->bits, &job->items.walk, first, n);
    return NDS_SIMD(masks)->pack(words, flags, n);
}

typedef struct {
    const scan_job *scan;
    uint64_t *words;
} transpose_job;

/* Adds `lines` lines, which start at the offset `start` in the array, and at bit `first` of the
 * result. */
static void scan_strip(const transpose_job *job, int64_t start, int64_t first, int64_t lines) {
    const scan_job *scan = job->scan;
    int64_t staging[STRIP], offsets[64], length = scan->columns.size;
    uint64_t packed[64][STRIP / 64];
    for (int64_t column = 0; column < length; column += 64) {
        int64_t n = nds_min(64, length - column);
        for (int64_t i = 0; i < n; i++) {
            offsets[i] = column + i;
        }
        int64_t scale = nds_walk_locate(&scan->columns, offsets, n);
        memset(packed, 0, sizeof packed);
        for (int64_t i = 0; i < n; i++) {
            if (scan->bits) {
                int64_t bit = start + offsets[i] * scale;
                NDS_SIMD(masks)->shift(packed[i], (const uint8_t *)scan->bits + bit / 8,
                                       (int)(bit % 8), lines);
                continue;
            }
            const char *data = scan->items.data + start;
            nds_prefetch_span(data + offsets[nds_min(i + COLUMNS_AHEAD, n - 1)] * scale, 0,
                              lines * scan->items.width);
            pack(scan, packed[i], data + offsets[i] * scale, lines, staging);
        }
        for (int64_t line = 0; line < lines; line += 64) {
            NDS_SIMD(masks)->add_transposed(job->words, first + line * length + column,
                                            nds_min(64, lines - line), length,
                                            &packed[0][line / 64], STRIP / 64);
        }
    }
}

static int64_t scan_strips(const void *context, nds_range range) {
    const transpose_job *job = context;
    const scan_job *scan = job->scan;
    int64_t strips = nds_ceil_div(scan->lines, STRIP);
    for (int64_t unit = range.first; unit < range.end; unit++) {
        int64_t matrix = unit / strips, line = unit % strips * STRIP, offset = matrix;
        int64_t scale = nds_walk_locate(&scan->matrices, &offset, 1);
        scan_strip(job, offset * scale + line * scan->items.width,
                   (matrix * scan->lines + line) * scan->columns.size,
                   nds_min(STRIP, scan->lines - line));
    }
    return NDS_NO_FAULT;
}

/* Reads the items in memory order, and transposes their bits, which costs less than transposing
 * them. */
static void scan_columns(const void *context, uint64_t *words, int64_t count) {
    const scan_job *scan = context;
    memset(words, 0, (size_t)count * sizeof *words);
    transpose_job job = {scan, words};
    nds_range all = {0, scan->matrices.size * nds_ceil_div(scan->lines, STRIP), NULL};
    if (scan->matrices.size > 1 && scan->lines * scan->columns.size % 64 != 0) {
        scan_strips(&job, all); /* threads would share words */
    } else {
        int64_t cost = nds_min(STRIP, scan->lines) * scan->columns.size * scan->items.width;
        nds_parallel_for(all.end, cost, scan_strips, &job);
    }
}

static int64_t count_block(const void *context, uint64_t *words, int64_t first, int64_t n) {
    (void)context, (void)first;
    int64_t count = 0;
    NDS_SIMD(masks)->count_along(&count, words, 0, 1, 0, n);
    return count;
}

static bool find_columns(scan_job *job, const nds_array *array) {
    const nds_walk *walk = &job->items.walk;
    int axis = walk->ndim - 2;
    while (axis >= 0 && walk->dims[axis].step[NDS_SRC] != array->itemsize) {
        axis--;
    }
    if (axis < 0 || nds_walk_inner(walk).step[NDS_SRC] == array->itemsize) {
        return false;
    }
    nds_walk_init(&job->matrices);
    nds_walk_init(&job->columns);
    for (int other = 0; other < walk->ndim; other++) {
        nds_dim dim = walk->dims[other];
        if (other != axis) {
            nds_walk_push(other < axis ? &job->matrices : &job->columns, dim.extent,
                          dim.step[NDS_SRC], dim.step[NDS_SRC]);
        }
    }
    job->lines = walk->dims[axis].extent;
    return job->lines >= FEWEST_LINES && job->columns.size >= FEWEST_COLUMNS;
}

static nds_status find_hits(const nds_array *array, nds_item_test test, const uint64_t *bits,
                            int64_t limit, nds_hits **hits) {
    scan_job job;
    nds_view_init(&job.items, array);
    job.test = test;
    job.bits = bits;
    nds_block_source source = {bits ? scan_block_of_bits : scan_block, &job,
                               NDS_BLOCK_ITEMS * nds_view_cost(&job.items), NULL};
    if (limit >= job.items.walk.size && find_columns(&job, array)) {
        source = (nds_block_source){count_block, &job, NDS_BLOCK_ITEMS / 4, scan_columns};
    }
    return nds_hits_build(source, job.items.walk.size, limit, hits);
}

nds_status nds_scan(const nds_array *array, nds_item_test test, int64_t limit, nds_hits **hits) {
    return find_hits(array, test, NULL, limit, hits);
}

nds_status nds_scan_bits(const nds_array *bits, nds_hits **hits) {
    return find_hits(bits, (nds_item_test){NULL, NULL, false}, (const uint64_t *)(void *)bits->data,
                     INT64_MAX, hits);
}

static int64_t pack_nonzero(const void *bits, uint64_t *words, const char *items, int64_t n,
                            int64_t width) {
    return nds_pack_truth(words, items, n, *(const uint64_t *)bits, width);
}

nds_status nds_hits_find(const nds_array *array, int64_t limit, nds_hits **hits, nds_fault *fault) {
    NDS_REQUIRE(nds_is_searchable(array), "array is not valid, or its kind is opaque");
    NDS_REQUIRE(limit >= 0 && hits, "limit is negative, or hits is NULL");
    uint64_t bits = nds_truth_bits(array);
    return nds_scan(array, (nds_item_test){pack_nonzero, &bits, false}, limit, hits);
}
