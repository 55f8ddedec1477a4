/* A lazy permutation finds the item at any position without storing the order. A short one is a
 * table that each call draws again. A long one is a Feistel network, which permutes a slightly
 * larger range, with cycle walking to stay below n (Black and Rogaway, 2002). */
#include "array/check.h"
#include "array/indices.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "sample/distinct.h"
#include "simd/integers.h"
#include "simd/random.h"

enum { LONGEST_TABLE = 4096, ITEM_COST = 64 };

typedef struct {
    nds_lazy_slice slice;
    bool inverse;          /* whether to find the positions of items, not the items at positions */
    const nds_view *input; /* NULL for every position in turn */
    int64_t *out;
    int64_t *table; /* NULL for a network */
    nds_network network;
} lazy_job;

static nds_network network_for(nds_lazy_slice slice) {
    nds_network network = {.low_bits = (nds_ceil_log2((uint64_t)slice.n) + 1) / 2};
    network.high_count = (uint32_t)((slice.n - 1) >> network.low_bits) + 1;
    nds_word_buffer buffer;
    const uint32_t *words = nds_random_words((nds_random){slice.key, slice.n, NDS_USE_LAZY_KEYS}, 0,
                                             2 * NDS_NETWORK_ROUNDS, 0, &buffer);
    for (int round = 0; round < NDS_NETWORK_ROUNDS; round++) {
        network.keys[round] = nds_pair_at(words, round);
    }
    return network;
}

/* `table` holds 2 * n values. For an inverse, the order is drawn into its second half. */
static nds_status fill_table(int64_t *table, nds_lazy_slice slice, bool inverse) {
    int64_t *order = inverse ? table + slice.n : table;
    NDS_TRY(
        nds_draw_distinct((nds_random){slice.key, slice.n, NDS_USE_LAZY_TABLE}, slice.n, order));
    for (int64_t i = 0; inverse && i < slice.n; i++) {
        table[order[i]] = i;
    }
    return NDS_OK;
}

/* Cycle walking: the few values that land past `n` go through the network again. */
static void walk_network(const lazy_job *job, int64_t *values, int64_t count) {
    NDS_SIMD(random)->run_network(values, count, &job->network, job->inverse);
    if (NDS_SIMD(integers)->all_below(values, count, job->slice.n)) {
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        while (values[i] >= job->slice.n) {
            NDS_SIMD(random)->run_network(values + i, 1, &job->network, job->inverse);
        }
    }
}

static void permute(const lazy_job *job, int64_t *values, int64_t count) {
    if (!job->table) {
        walk_network(job, values, count);
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        values[i] = job->table[values[i]];
    }
}

static int64_t find_items(const lazy_job *job, int64_t first, int64_t count, int64_t *values) {
    nds_lazy_slice slice = job->slice;
    if (job->input) {
        int64_t fault =
            nds_read_indices(job->input, first, count, slice.length, NDS_FROM_END, values);
        if (fault != NDS_NO_FAULT) {
            return fault;
        }
    }
    for (int64_t i = 0; i < count; i++) {
        values[i] = slice.start + slice.step * (job->input ? values[i] : first + i);
    }
    permute(job, values, count);
    return NDS_NO_FAULT;
}

static int64_t find_positions(const lazy_job *job, int64_t first, int64_t count, int64_t *values) {
    nds_lazy_slice slice = job->slice;
    int64_t fault = nds_read_indices(job->input, first, count, slice.n, NDS_STRICT, values);
    count = nds_min(count, fault - first);
    permute(job, values, count);
    for (int64_t i = 0; i < count; i++) {
        int64_t offset = values[i] - slice.start;
        values[i] = slice.step == 1 ? offset : offset / slice.step;
        if (values[i] < 0 || values[i] >= slice.length || values[i] * slice.step != offset) {
            return first + i;
        }
    }
    return fault;
}

static int64_t look_up_batches(const void *context, nds_range range) {
    const lazy_job *job = context;
    int64_t values[NDS_BATCH];
    for (int64_t first = range.first; first < range.end; first += NDS_BATCH) {
        int64_t count = nds_min(NDS_BATCH, range.end - first);
        int64_t fault = (job->inverse ? find_positions : find_items)(job, first, count, values);
        if (fault != NDS_NO_FAULT) {
            return fault;
        }
        NDS_SIMD(integers)->narrow((char *)(job->out + first), values, count, 8);
    }
    return NDS_NO_FAULT;
}

static bool is_slice(nds_lazy_slice slice) {
    if (slice.n < 0 || slice.length < 0 || slice.start < 0 || slice.step == 0 ||
        slice.step == INT64_MIN) {
        return false;
    }
    int64_t reach = slice.step > 0 ? slice.n - 1 - nds_min(slice.start, slice.n) : slice.start;
    return slice.length == 0 ||
           (slice.start < slice.n && slice.length - 1 <= reach / nds_abs(slice.step));
}

static nds_status look_up(nds_lazy_slice slice, bool inverse, const nds_array *input, int64_t *out,
                          nds_fault *fault) {
    NDS_REQUIRE(is_slice(slice), "the slice does not lie within 0 .. n-1");
    nds_view view;
    lazy_job job = {.slice = slice, .inverse = inverse, .input = input ? &view : NULL, .out = out};
    if (input) {
        nds_view_init(&view, input);
    }
    int64_t count = input ? view.walk.size : slice.length;
    NDS_REQUIRE(out || count == 0, "out is NULL");
    if (count == 0 || slice.length == 0) {
        return nds_report(count ? 0 : NDS_NO_FAULT, NDS_OUT_OF_BOUNDS, fault);
    }
    nds_status status = NDS_OK;
    if (slice.n > LONGEST_TABLE) {
        job.network = network_for(slice);
    } else {
        job.table = nds_allocate(2 * slice.n, sizeof *job.table);
        status = job.table ? fill_table(job.table, slice, inverse) : NDS_NO_MEMORY;
    }
    if (status == NDS_OK) {
        int64_t position = nds_parallel_for(count, ITEM_COST, look_up_batches, &job);
        status = nds_report(position, NDS_OUT_OF_BOUNDS, fault);
    }
    nds_free(job.table);
    return status;
}

nds_status nds_lazy_items(nds_lazy_slice slice, const nds_array *positions, int64_t *out,
                          nds_fault *fault) {
    NDS_REQUIRE(!positions || nds_holds_integers(positions),
                "positions is not a valid array of integers");
    return look_up(slice, false, positions, out, fault);
}

nds_status nds_lazy_positions(nds_lazy_slice slice, const nds_array *values, int64_t *out,
                              nds_fault *fault) {
    NDS_REQUIRE(nds_holds_integers(values), "values is not a valid array of integers");
    return look_up(slice, true, values, out, fault);
}
