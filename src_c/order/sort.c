/* A most-significant-digit radix sort. Each round distributes entries into buckets by the highest
 * bits in which their keys differ, so no input takes more than a few rounds. Buckets past the first
 * k entries are dropped, and small ones are finished by comparing each key with every other. */
#include "order/sort.h"

#include <string.h>

#include "array/for_rows.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"

enum { FEWEST_BITS = 6, MOST_BITS = 11, MOST_BUCKETS = 1 << MOST_BITS, LEAF_BYTES = 128 };
enum { PARTS_PER_THREAD = 2 };

/* Entries to sort. They now lie in the sorter's spare if `moved`, and end up in its entries. */
typedef struct {
    int64_t first;
    int64_t n;
    bool moved;
} segment;

static int digit_bits(int64_t n) {
    return (int)nds_clamp(nds_ceil_log2((uint64_t)n) - 1, FEWEST_BITS, MOST_BITS);
}

/* Each level of the recursion needs counts of its own, and uses up a digit of the key's 64 bits. */
int64_t nds_sort_counts(int64_t n) {
    int bits = digit_bits(n);
    return n <= NDS_FEW_KEYS ? 0 : (64 / bits + 2) * ((INT64_C(1) << bits) + 2);
}

void nds_move_entries(nds_entries to, nds_entries from, int64_t n, int64_t width) {
    if (to.keys != from.keys) {
        memmove(to.keys, from.keys, (size_t)(n * width));
        memmove(to.positions, from.positions, (size_t)(n * width));
    }
}

static nds_entries entries_at(const nds_sorter *sorter, int64_t first, bool moved) {
    return nds_entries_from(moved ? sorter->spare : sorter->entries, first, sorter->loops->width);
}

static void move_to_entries(const nds_sorter *sorter, segment some, int64_t k) {
    nds_move_entries(entries_at(sorter, some.first, false),
                     entries_at(sorter, some.first, some.moved), nds_min(some.n, k - some.first),
                     sorter->loops->width);
}

/* Finishes entries that are in order already, or in the opposite one. */
static bool finish_monotonic(const nds_sorter *sorter, segment some, int64_t k,
                             nds_key_summary summary) {
    if (summary.descents > 0 && summary.ascents > 0) {
        return false;
    }
    if (summary.descents > 0) {
        sorter->loops->reverse(entries_at(sorter, some.first, some.moved), some.n,
                               summary.descents < some.n - 1);
    }
    move_to_entries(sorter, some, k);
    return true;
}

/* Returns the number of buckets. */
static int64_t choose_digits(nds_digits *digits, nds_key_summary summary, int64_t n) {
    uint64_t range = (uint64_t)summary.highest - (uint64_t)summary.lowest;
    int shift = (int)nds_max(nds_highest_bit(range) + 1 - digit_bits(n), 0);
    *digits = (nds_digits){summary.lowest, shift};
    return (int64_t)(range >> shift) + 1;
}

static void sort_segment(const nds_sorter *sorter, segment some, int64_t k, int64_t *counts);

/* Neighbours that are small together are sorted as one. */
static void sort_buckets(const nds_sorter *sorter, nds_rows buckets, bool moved, int64_t k,
                         int64_t *counts) {
    const int64_t *starts = buckets.offsets, leaf = LEAF_BYTES / sorter->loops->width;
    for (int64_t bucket = 0, end; bucket < buckets.count && starts[bucket] < k; bucket = end) {
        int64_t first = starts[bucket];
        for (end = bucket + 1; end < buckets.count && starts[end + 1] - first <= leaf;) {
            end++;
        }
        if (starts[end] > first) {
            sort_segment(sorter, (segment){first, starts[end] - first, moved}, k, counts);
        }
    }
}

static void sort_segment(const nds_sorter *sorter, segment some, int64_t k, int64_t *counts) {
    const nds_key_loops *loops = sorter->loops;
    nds_entries from = entries_at(sorter, some.first, some.moved);
    if (some.n <= NDS_FEW_KEYS) {
        loops->sort_few(entries_at(sorter, some.first, false), from, some.n);
        return;
    }
    nds_key_summary summary = loops->summarize(from.keys, some.n);
    if (finish_monotonic(sorter, some, k, summary)) {
        return;
    }
    nds_digits digits;
    int64_t buckets = choose_digits(&digits, summary, some.n);
    /* After the prefix sum, counts[d + 1] is where bucket d starts. Distributing moves it on to
     * where that ends. */
    memset(counts, 0, (size_t)(buckets + 2) * sizeof *counts);
    loops->count_digits(counts + 2, from.keys, some.n, digits);
    for (int64_t i = 0, start = some.first; i <= buckets; i++) {
        counts[i] = start += counts[i];
    }
    some.moved = !some.moved;
    loops->distribute(entries_at(sorter, 0, some.moved), from, some.n, digits, counts + 1);
    if (digits.shift == 0) {
        move_to_entries(sorter, some, k);
    } else {
        sort_buckets(sorter, (nds_rows){counts, buckets}, some.moved, k, counts + buckets + 2);
    }
}

void nds_sort_first(const nds_sorter *sorter, int64_t n, int64_t k) {
    sort_segment(sorter, (segment){0, n, false}, k, sorter->counts);
}

/* One round on every thread. Each part of the entries has its own place in each bucket. */
typedef struct {
    nds_key_summary summary;
    int64_t next[MOST_BUCKETS];
} part_state;

typedef struct {
    nds_sorter sorter; /* from the first of the round's entries on */
    int64_t n;
    int64_t k;
    bool moved;
    int64_t part_size;
    nds_digits digits;
    enum { SUMMARIZE, COUNT, DISTRIBUTE } step;
    int64_t starts[MOST_BUCKETS + 1];
    part_state parts[];
} round_job;

static int64_t step_parts(const void *context, nds_range range) {
    round_job *job = *(round_job *const *)context;
    const nds_key_loops *loops = job->sorter.loops;
    for (int64_t part = range.first; part < range.end; part++) {
        part_state *state = &job->parts[part];
        int64_t first = part * job->part_size, n = nds_min(job->part_size, job->n - first);
        nds_entries from = entries_at(&job->sorter, first, job->moved);
        if (job->step == SUMMARIZE) {
            /* The next part's first key is included, since it may rise or fall too. */
            state->summary = loops->summarize(from.keys, n + (first + n < job->n));
        } else if (job->step == COUNT) {
            memset(state->next, 0, sizeof state->next);
            loops->count_digits(state->next, from.keys, n, job->digits);
        } else {
            loops->distribute(entries_at(&job->sorter, 0, !job->moved), from, n, job->digits,
                              state->next);
        }
    }
    return NDS_NO_FAULT;
}

static nds_status sort_on_one_thread(const nds_sorter *sorter, nds_rows buckets, bool moved,
                                     int64_t k) {
    int64_t n = buckets.offsets[buckets.count] - buckets.offsets[0];
    int64_t *counts = nds_allocate(nds_sort_counts(n), sizeof *counts);
    if (!counts) {
        return NDS_NO_MEMORY;
    }
    sort_buckets(sorter, buckets, moved, k, counts);
    nds_free(counts);
    return NDS_OK;
}

static nds_status sort_in_parallel(const nds_sorter *sorter, segment some, int64_t k);

static nds_status sort_small_buckets(const void *context, int64_t first, int64_t end) {
    const round_job *job = context;
    return sort_on_one_thread(&job->sorter, (nds_rows){job->starts + first, end - first},
                              !job->moved, job->k);
}

static nds_status sort_large_bucket(const void *context, int64_t bucket) {
    const round_job *job = context;
    const int64_t *starts = job->starts + bucket;
    return sort_in_parallel(&job->sorter, (segment){starts[0], starts[1] - starts[0], !job->moved},
                            job->k);
}

static nds_status run_round(round_job *job, int64_t parts) {
    int64_t cost = job->part_size * NDS_SORT_COST / 4;
    job->step = SUMMARIZE;
    nds_parallel_for(parts, cost, step_parts, &job);
    nds_key_summary all = job->parts[0].summary;
    for (int64_t part = 1; part < parts; part++) {
        nds_key_summary some = job->parts[part].summary;
        all =
            (nds_key_summary){nds_min(all.lowest, some.lowest), nds_max(all.highest, some.highest),
                              all.descents + some.descents, all.ascents + some.ascents};
    }
    if (finish_monotonic(&job->sorter, (segment){0, job->n, job->moved}, job->k, all)) {
        return NDS_OK;
    }
    int64_t buckets = choose_digits(&job->digits, all, job->n), wanted = 0, start = 0;
    job->step = COUNT;
    nds_parallel_for(parts, cost, step_parts, &job);
    job->starts[0] = 0;
    for (int64_t bucket = 0; bucket < buckets; bucket++) {
        wanted += start < job->k;
        for (int64_t part = 0; part < parts; part++) {
            int64_t count = job->parts[part].next[bucket];
            job->parts[part].next[bucket] = start;
            start += count;
        }
        job->starts[bucket + 1] = start;
    }
    job->step = DISTRIBUTE;
    nds_parallel_for(parts, cost, step_parts, &job);
    nds_row_work work = {NDS_SORT_COST, job->part_size + 1, sort_small_buckets, sort_large_bucket};
    return nds_for_rows((nds_rows){job->starts, wanted}, &work, job);
}

static nds_status sort_in_parallel(const nds_sorter *sorter, segment some, int64_t k) {
    int team = some.n > NDS_FEW_KEYS ? nds_team_size(some.n, NDS_SORT_COST / 4) : 1;
    if (team == 1) {
        const int64_t ends[] = {some.first, some.first + some.n};
        return sort_on_one_thread(sorter, (nds_rows){ends, 1}, some.moved, k);
    }
    int64_t part_size = nds_ceil_div(some.n, PARTS_PER_THREAD * team);
    int64_t parts = nds_ceil_div(some.n, part_size);
    round_job *job = nds_allocate(1, (int64_t)(sizeof *job + (size_t)parts * sizeof *job->parts));
    if (!job) {
        return NDS_NO_MEMORY;
    }
    job->sorter = (nds_sorter){sorter->loops, entries_at(sorter, some.first, false),
                               entries_at(sorter, some.first, true), NULL};
    job->n = some.n;
    job->k = k - some.first;
    job->moved = some.moved;
    job->part_size = part_size;
    nds_status status = run_round(job, parts);
    nds_free(job);
    return status;
}

nds_status nds_sort_first_in_parallel(const nds_sorter *sorter, int64_t n, int64_t k) {
    return sort_in_parallel(sorter, (segment){0, n, false}, k);
}
