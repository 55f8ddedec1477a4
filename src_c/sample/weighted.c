#include "sample/weighted.h"

#include <string.h>

#include "runtime/memory.h"
#include "runtime/parallel.h"

enum {
    /* A guide may be this long even for fewer weights: it is quick to fill, and saves searches. */
    CHEAP_GUIDE = 2048,
    /* A draw looks at so many items after its guide entry before it starts a binary search. */
    NEARBY = 3,
    PREFETCH_DRAWS = 32,
    SUM_COST = 16,
    GUIDE_COST = 24,
    MOST_PARTS = 256,
};

/* A parallel prefix sum, over parts of the weights. The first pass turns each weight into its
 * interval's end within its part. The second adds where the part starts. */
typedef struct {
    uint64_t *values;
    int64_t n, part_size, unit_exponent;
    uint64_t *starts; /* a part writes its total here; the caller then makes those into starts */
} sum_job;

static int64_t sum_parts(const void *context, nds_range parts) {
    const sum_job job = *(const sum_job *)context;
    for (int64_t part = parts.first; part < parts.end; part++) {
        uint64_t sum = 0;
        int64_t end = nds_min((part + 1) * job.part_size, job.n);
        for (int64_t i = part * job.part_size; i < end; i++) {
            /* The length is the scaled weight rounded up, or 0 for a weight of zero. */
            nds_scaled_weight weight = nds_scale_weight(job.values[i], job.unit_exponent);
            weight.digits--;
            sum += (nds_whole_part(weight) + 1) & (0 - (uint64_t)(job.values[i] != 0));
            job.values[i] = sum;
        }
        job.starts[part] = sum;
    }
    return NDS_NO_FAULT;
}

static int64_t add_starts(const void *context, nds_range parts) {
    const sum_job job = *(const sum_job *)context;
    for (int64_t part = nds_max(parts.first, 1); part < parts.end; part++) {
        uint64_t start = job.starts[part];
        int64_t end = nds_min((part + 1) * job.part_size, job.n);
        for (int64_t i = part * job.part_size; i < end; i++) {
            job.values[i] += start;
        }
    }
    return NDS_NO_FAULT;
}

static void weights_to_ends(uint64_t *values, int64_t n, int64_t unit_exponent) {
    uint64_t starts[MOST_PARTS];
    int64_t parts = nds_min(nds_team_size(n, SUM_COST), MOST_PARTS);
    sum_job job = {values, n, nds_ceil_div(n, parts), unit_exponent, starts};
    nds_parallel_for(parts, job.part_size * SUM_COST, sum_parts, &job);
    uint64_t start = 0;
    for (int64_t part = 0; part < parts; part++) {
        uint64_t total = starts[part];
        starts[part] = start;
        start += total;
    }
    nds_parallel_for(parts, job.part_size * SUM_COST, add_starts, &job);
    /* A draw may look past the last item, and must find ends there that no point reaches. */
    memset(values + n, -1, (NEARBY + 1) * sizeof *values);
}

/* Binary search for the item whose interval holds `point`. It is one of items [first, last]. */
static int64_t search(const uint64_t *ends, int64_t first, int64_t last, uint64_t point) {
    int64_t before = first - 1;
    for (int64_t left = last - before; left > 1; left -= left / 2) {
        before += ends[before + left / 2] <= point ? left / 2 : 0;
    }
    return before + 1;
}

/* An entry is the number of intervals that end at or before its point. Each item marks the first
 * entry that counts it, and a running maximum fills the gaps. */
static int64_t fill_guide(const void *context, nds_range entries) {
    const nds_weight_table table = *(const nds_weight_table *)context;
    int shift = table.guide_shift;
    int64_t first = search(table.ends, 0, table.stream.n, (uint64_t)entries.first << shift);
    int64_t end = search(table.ends, first, table.stream.n, (uint64_t)(entries.end - 1) << shift);
    memset(table.guide + entries.first, 0, (size_t)(entries.end - entries.first) * sizeof(int64_t));
    for (int64_t i = first; i < end; i++) {
        table.guide[(table.ends[i] + (UINT64_C(1) << shift) - 1) >> shift] = i + 1;
    }
    for (int64_t entry = entries.first, item = first; entry < entries.end; entry++) {
        table.guide[entry] = item = nds_max(item, table.guide[entry]);
    }
    return NDS_NO_FAULT;
}

nds_status nds_weight_table_init(nds_weight_table *table, const nds_view *weights, int64_t size,
                                 uint64_t key, nds_fault *fault) {
    int64_t n = weights->walk.size;
    nds_weights *copy = nds_allocate(1, sizeof *copy);
    nds_status status = copy ? nds_weights_read(copy, weights, 1, fault) : NDS_NO_MEMORY;
    if (status == NDS_OK) {
        *table =
            (nds_weight_table){.stream = {key, n, NDS_USE_WEIGHTED},
                               .weights = weights,
                               .unit_exponent = nds_unit_exponent(copy->bands, copy->band_count),
                               .ends = copy->values};
    }
    nds_free(copy);
    NDS_TRY(status);
    weights_to_ends(table->ends, n, table->unit_exponent);

    uint64_t total = table->ends[n - 1];
    int64_t wanted = nds_clamp(size, 1, nds_max(n, CHEAP_GUIDE));
    table->guide_shift = nds_ceil_log2(total / (uint64_t)wanted);
    int64_t entries = (int64_t)((total - 1) >> table->guide_shift) + 2;
    table->guide = nds_allocate(entries, sizeof *table->guide);
    if (!table->guide) {
        nds_weight_table_free(table);
        return NDS_NO_MEMORY;
    }
    nds_parallel_for(entries, GUIDE_COST * nds_ceil_div(n, entries), fill_guide, table);
    return NDS_OK;
}

void nds_weight_table_free(nds_weight_table *table) {
    nds_free(table->ends);
    nds_free(table->guide);
}

/* The whole rule for one draw, given the random pair of its first attempt. */
static int64_t draw_one(const nds_weight_table *table, int64_t draw, uint64_t pair) {
    uint64_t total = table->ends[table->stream.n - 1];
    for (uint32_t attempt = 0;; pair = nds_random_pair(table->stream, draw, ++attempt)) {
        if (!nds_is_fair(pair, total)) {
            continue;
        }
        uint64_t point = nds_multiply_high(pair, total);
        const int64_t *entry = table->guide + (point >> table->guide_shift);
        int64_t item = search(table->ends, entry[0], entry[1], point);
        /* Only the last point of an interval can be rejected. */
        if (point + 1 < table->ends[item] ||
            nds_is_accepted(
                table->stream, draw, attempt, point - (item ? table->ends[item - 1] : 0),
                nds_scale_weight(nds_weight_at(table->weights, item), table->unit_exponent))) {
            return item;
        }
    }
}

/* The guide and the ends are read in separate loops, so that the cache misses of many draws
 * overlap. */
void nds_draw_weighted(const nds_weight_table *table, int64_t first, int64_t count, int64_t *out) {
    nds_word_buffer buffer;
    const uint32_t *words = nds_random_words(table->stream, 2 * first, 2 * count, 0, &buffer);
    const uint64_t *ends = table->ends;
    const int64_t *guide = table->guide;
    uint64_t total = ends[table->stream.n - 1];
    int shift = table->guide_shift;
    for (int64_t i = 0; i < count; i++) {
        out[i] = guide[nds_multiply_high(nds_pair_at(words, i), total) >> shift];
    }
    for (int64_t i = 0; i < count; i++) {
        NDS_PREFETCH(ends + out[nds_min(i + PREFETCH_DRAWS, count - 1)] + 1);
        uint64_t pair = nds_pair_at(words, i), point = nds_multiply_high(pair, total);
        int64_t item = out[i];
        for (int next = 0; next < NEARBY; next++) {
            item += ends[out[i] + next] <= point;
        }
        /* The rare cases need the whole rule: the item is further on, the point is the last of its
         * interval, or the attempt may be unfair. */
        bool settled = point + 1 < ends[item] && pair * total >= total;
        out[i] = NDS_UNLIKELY(!settled) ? draw_one(table, first + i, pair) : item;
    }
}
