/* Repeating slices. The counts are copied and added up a block at a time. Threads then share out
 * the slices that are written, so one huge count still uses them all. */
#include "simd/repeat.h"
#include "array/check.h"
#include "array/indices.h"
#include "array/items.h"
#include "array/offsets.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"

enum { BLOCK = NDS_BATCH, STAGED_BYTES = 8192, PATTERN_BYTES = 4096 };
/* Stands for the total of a block whose counts may be negative, or may overflow. */
enum { NEEDS_CHECK = -1 };

/* A block's counts are kept as bytes if they all fit, which leaves an eighth as much to read. */
typedef struct {
    nds_counts counts;
    int64_t largest; /* no count is larger */
} count_block;

/* nds_repeats_read() fills it in, and nothing writes to it afterwards. There, each thread writes
 * the counts, the `blocks` entry and the total of its own blocks. */
struct nds_repeats {
    int64_t size;
    int64_t block_count;
    count_block *blocks;
    uint8_t *bytes;
    int64_t *wide;    /* the counts of the blocks that do not fit bytes, or NULL */
    int64_t before[]; /* for each block and for the end, the sum of the counts before it */
};

typedef struct {
    nds_view source;
    nds_repeats *repeats;
} read_job;

static int64_t read_as_bytes(const void *context, nds_range range) {
    const read_job *job = context;
    nds_repeats *repeats = job->repeats;
    for (int64_t block = range.first; block < range.end; block++) {
        int64_t first = block * BLOCK, n = nds_min(BLOCK, repeats->size - first), loaded[BLOCK];
        count_block *own = &repeats->blocks[block];
        nds_load_indices(&job->source, first, n, loaded);
        int64_t total =
            NDS_SIMD(repeat)->narrow_counts(repeats->bytes + first, loaded, n, &own->largest);
        own->counts = (nds_counts){repeats->bytes + first, total < 0};
        repeats->before[block + 1] = total;
    }
    return NDS_NO_FAULT;
}

static int64_t read_wide_blocks(const void *context, nds_range range) {
    const read_job *job = context;
    nds_repeats *repeats = job->repeats;
    for (int64_t block = range.first; block < range.end; block++) {
        count_block *own = &repeats->blocks[block];
        if (!own->counts.wide) {
            continue;
        }
        int64_t first = block * BLOCK, n = nds_min(BLOCK, repeats->size - first);
        int64_t *counts = (int64_t *)own->counts.data;
        nds_load_indices(&job->source, first, n, counts);
        uint64_t total = 0, bits = 0;
        for (int64_t i = 0; i < n; i++) {
            total += (uint64_t)counts[i], bits |= (uint64_t)counts[i];
        }
        /* Counts below 2**52 cannot overflow one block's total. */
        repeats->before[block + 1] = bits >> 52 ? NEEDS_CHECK : (int64_t)total;
        own->largest = INT64_MAX;
    }
    return NDS_NO_FAULT;
}

/* One allocation holds the struct, the sums, the blocks and the bytes. */
static nds_repeats *allocate_repeats(int64_t size) {
    int64_t blocks = nds_ceil_div(size, BLOCK);
    int64_t words = (int64_t)sizeof(nds_repeats) / 8 + 2 +
                    blocks * (2 + (int64_t)sizeof(count_block) / 8) + size / 8 + 1;
    nds_repeats *repeats = nds_allocate(words, 8);
    if (repeats) {
        repeats->size = size, repeats->block_count = blocks, repeats->wide = NULL;
        repeats->blocks = (count_block *)(void *)(repeats->before + blocks + 1);
        repeats->bytes = (uint8_t *)(repeats->blocks + blocks);
    }
    return repeats;
}

/* Copies the counts, and leaves each block's total in `before`. */
static nds_status copy_counts(const read_job *job) {
    nds_repeats *repeats = job->repeats;
    int64_t cost = BLOCK * (4 + nds_view_cost(&job->source)), wide_blocks = 0;
    nds_parallel_for(repeats->block_count, cost, read_as_bytes, job);
    for (int64_t block = 0; block < repeats->block_count; block++) {
        wide_blocks += repeats->blocks[block].counts.wide;
    }
    if (wide_blocks == 0) {
        return NDS_OK;
    }
    if (!(repeats->wide = nds_allocate(wide_blocks, BLOCK * 8))) {
        return NDS_NO_MEMORY;
    }
    for (int64_t block = 0, placed = 0; block < repeats->block_count; block++) {
        if (repeats->blocks[block].counts.wide) {
            repeats->blocks[block].counts.data = repeats->wide + BLOCK * placed++;
        }
    }
    cost = 1 + (cost + 8 * BLOCK) / (repeats->block_count / wide_blocks);
    nds_parallel_for(repeats->block_count, cost, read_wide_blocks, job);
    return NDS_OK;
}

/* Turns the blocks' totals into running sums. Returns the position of the first bad count. */
static int64_t add_up_blocks(nds_repeats *repeats) {
    int64_t sum = repeats->before[0] = 0;
    for (int64_t block = 0; block < repeats->block_count; block++) {
        int64_t total = repeats->before[block + 1];
        if (total != NEEDS_CHECK && total <= INT64_MAX - sum) {
            sum += total;
        } else {
            for (int64_t i = 0; i < nds_min(BLOCK, repeats->size - block * BLOCK); i++) {
                int64_t count = nds_count_at(repeats->blocks[block].counts, i);
                if (count < 0 || count > INT64_MAX - sum) {
                    return block * BLOCK + i;
                }
                sum += count;
            }
        }
        repeats->before[block + 1] = sum;
    }
    return NDS_NO_FAULT;
}

nds_status nds_repeats_read(const nds_array *counts, nds_repeats **repeats, nds_fault *fault) {
    NDS_REQUIRE(nds_holds_integers(counts), "counts is not a valid array of integers");
    NDS_REQUIRE(repeats, "repeats is NULL");
    read_job job;
    nds_view_init(&job.source, counts);
    job.repeats = allocate_repeats(job.source.walk.size);
    nds_status status = job.repeats ? copy_counts(&job) : NDS_NO_MEMORY;
    if (status == NDS_OK) {
        status = nds_report(add_up_blocks(job.repeats), NDS_OUT_OF_BOUNDS, fault);
    }
    if (status == NDS_OK) {
        *repeats = job.repeats;
    } else {
        nds_repeats_free(job.repeats);
    }
    return status;
}

int64_t nds_repeats_total(const nds_repeats *repeats) {
    return repeats ? repeats->before[repeats->block_count] : 0;
}

void nds_repeats_free(nds_repeats *repeats) {
    nds_free(repeats ? repeats->wide : NULL);
    nds_free(repeats);
}

/* The slices of all lanes form one sequence, in which the counts recur with a period. A period is
 * one lane, or as many short lanes as fit a block. */
typedef struct {
    nds_view source;
    const count_block *blocks; /* those of one period */
    nds_rows starts;           /* where each block's copies start within the copies of a period */
    int64_t period;            /* in slices */
    int64_t block_weight;      /* the time to read a block, as a number of copies written */
    int64_t period_weight;     /* the same for all that a period reads and writes */
    int64_t slices;            /* in the source */
    int64_t copies;            /* in the result */
    int64_t inner;             /* elements in a slice */
    int64_t width;             /* bytes in a slice */
    char *out;
} repeat_job;

NDS_INLINE void copy_each_time(char *out, const char *slice, int64_t count, int64_t width) {
    for (int64_t i = 0; i < count; i++) {
        nds_copy_item(out + i * width, slice, width);
    }
}

/* Writes exactly `count` copies. Many narrow ones are made by doubling a pattern that stays in L1.
 */
NDS_INLINE void write_copies(char *out, const char *slice, int64_t count, int64_t width) {
    const int64_t bytes = count * width;
    if (count <= 32 || width >= PATTERN_BYTES) {
        copy_each_time(out, slice, count, width);
        return;
    }
    copy_each_time(out, slice, 16, width);
    for (int64_t done = 16 * width, pattern = done; done < bytes;) {
        memcpy(out + done, out, (size_t)nds_min(pattern, bytes - done));
        done += pattern;
        pattern = done <= PATTERN_BYTES ? done : pattern;
    }
}

/* Some consecutive slices of the source, and their counts. */
typedef struct {
    const char *data; /* NULL if they are not contiguous, and too wide to stage */
    int64_t first;
    int64_t n;
    nds_counts counts;
} batch;

/* Repeats the slices from `i` on, until `*out` reaches `end`. It leaves out the first `skip`
 * copies. */
NDS_INLINE void repeat_of_width(const repeat_job *job, char **out, const char *end, batch slices,
                                int64_t i, int64_t skip, int64_t width) {
    char *to = *out;
    for (; i < slices.n && to < end; i++, skip = 0) {
        int64_t count = nds_count_at(slices.counts, i) - skip;
        count = NDS_UNLIKELY(count * width > end - to) ? (end - to) / width : count;
        if (slices.data) {
            write_copies(to, slices.data + i * width, count, width);
        } else if (count > 0) {
            nds_view_copy(&job->source, (slices.first + i) * job->inner, job->inner, to);
            write_copies(to + width, to, count - 1, width);
        }
        to += count * width;
    }
    *out = to;
}

static void repeat_exactly(const repeat_job *job, char **out, const char *end, batch slices,
                           int64_t i, int64_t skip) {
    NDS_BY_WIDTH(job->width, repeat_of_width, job, out, end, slices, i, skip)
}

/* Writes a block's copies after the first `skip`, or as many as fit before `end`. */
static void repeat_block(const repeat_job *job, char **out, const char *end, int64_t period,
                         int64_t block, int64_t skip) {
    const int64_t width = job->width, first = period * job->period + block * BLOCK;
    const int64_t length = nds_min(BLOCK, job->period - block * BLOCK);
    const int64_t n = nds_min(length, job->slices - first);
    const int64_t mean = (job->starts.offsets[block + 1] - job->starts.offsets[block]) / length;
    const int64_t usual = nds_min(job->blocks[block].largest, 3 * nds_min(mean, BLOCK) + 2);
    const nds_counts counts = job->blocks[block].counts;
    int64_t staged[STAGED_BYTES / 8], i = 0;
    for (; skip >= nds_count_at(counts, i); i++) {
        skip -= nds_count_at(counts, i);
    }
    for (batch slices; i < n && *out < end; i += slices.n, skip = 0) {
        slices = (batch){NULL, first + i, skip > 0 ? 1 : n - i, nds_counts_from(counts, i)};
        if (job->source.contiguous || width <= STAGED_BYTES / 16) {
            slices.n = job->source.contiguous ? slices.n : nds_min(slices.n, STAGED_BYTES / width);
            slices.data = nds_view_read(&job->source, slices.first * job->inner,
                                        slices.n * job->inner, staged);
        }
        int64_t done = slices.data && skip == 0
                           ? NDS_SIMD(repeat)->repeat(out, end, slices.data, slices.counts,
                                                      slices.n, usual, width)
                           : 0;
        repeat_exactly(job, out, end, slices, done, skip);
    }
}

typedef struct {
    int64_t period;
    int64_t block;
    int64_t skip;   /* copies of that block that come before it */
    int64_t copies; /* all copies that come before it */
} place;

/* Work is numbered by weight, so that a long run of zero counts is shared out too. */
static place place_of(const repeat_job *job, int64_t work) {
    const int64_t *before = job->starts.offsets, within = work % job->period_weight;
    place at = {work / job->period_weight, 0, 0, 0};
    at.block = nds_last_row_by(job->starts, job->block_weight, within);
    at.skip = nds_max(within - before[at.block] - job->block_weight * (at.block + 1), 0);
    at.copies =
        nds_min(at.period * before[job->starts.count] + before[at.block] + at.skip, job->copies);
    return at;
}

static int64_t repeat_range(const void *context, nds_range range) {
    const repeat_job *job = context;
    place at = place_of(job, range.first);
    char *out = job->out + at.copies * job->width;
    const char *end = job->out + place_of(job, range.end).copies * job->width;
    for (; out < end; at.skip = 0) {
        if (job->starts.offsets[at.block + 1] > job->starts.offsets[at.block]) {
            repeat_block(job, &out, end, at.period, at.block, at.skip);
        }
        if (++at.block == job->starts.count) {
            at.block = 0, at.period++;
        }
    }
    return NDS_NO_FAULT;
}

nds_status nds_repeat(const nds_array *array, nds_axes axes, const nds_repeats *repeats,
                      const nds_array *out, nds_fault *fault) {
    NDS_REQUIRE(nds_have_like_items(array, out) && nds_has_axes(array, axes),
                "array and out are not valid arrays of one item size, or axes are out of range");
    NDS_REQUIRE(repeats, "repeats is NULL");
    int64_t length = nds_shape_size(axes.count, array->shape + axes.first);
    int64_t total = nds_repeats_total(repeats), times = repeats->size == 1 ? length : 1;
    NDS_REQUIRE(repeats->size == 1 || repeats->size == length,
                "there is neither one count, nor one for each slice");
    NDS_REQUIRE(total == 0 || times <= INT64_MAX / total, "the result's length overflows");
    int64_t out_length = total * times;
    NDS_REQUIRE(nds_has_shape_of(out, array, axes, 1, &out_length) && nds_is_contiguous(out),
                "out is not contiguous with the right shape");
    if (nds_shape_size(out->ndim, out->shape) == 0 || out->itemsize == 0) {
        return NDS_OK;
    }
    /* With one count for all, each slice is a lane of its own. */
    int64_t lanes = nds_shape_size(axes.first, array->shape) * times;
    int64_t period_lanes = nds_clamp(BLOCK / repeats->size, 1, lanes);
    int64_t tiled[BLOCK], one_block[] = {0, period_lanes * total};
    repeat_job job;
    nds_view_init(&job.source, array);
    job.blocks = repeats->blocks, job.starts = (nds_rows){repeats->before, repeats->block_count};
    count_block tiled_block = repeats->blocks[0];
    if (period_lanes > 1) {
        write_copies((char *)tiled, tiled_block.counts.data, period_lanes,
                     repeats->size * (tiled_block.counts.wide ? 8 : 1));
        tiled_block.counts.data = tiled;
        job.blocks = &tiled_block, job.starts = (nds_rows){one_block, 1};
    }
    job.period = period_lanes * repeats->size;
    job.slices = lanes * repeats->size, job.copies = lanes * total;
    job.inner = nds_shape_size(out->ndim - axes.first - 1, out->shape + axes.first + 1);
    job.width = job.inner * out->itemsize, job.out = out->data;
    job.block_weight = 1 + 8 * nds_min(BLOCK, job.period) / job.width;
    job.period_weight = period_lanes * total + job.block_weight * job.starts.count;
    nds_parallel_for(nds_ceil_div(lanes, period_lanes) * job.period_weight, job.width, repeat_range,
                     &job);
    return NDS_OK;
}
