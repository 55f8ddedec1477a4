/* complex128, whose two keys do not fit in one. Entries are sorted by the real part, and then each
 * run of ties by the imaginary one. */
#include <string.h>

#include "array/items.h"
#include "order/arena.h"
#include "order/lanes.h"

enum { WIDTH = 16, BATCH = NDS_KEY_BATCH / 2, FEWEST_SPARE = 24, MOST_INSERTED = 4 };

typedef struct {
    int64_t real;
    int64_t imag;
} key_pair;

static const key_pair NAN_KEYS = {INT64_MAX, 0}, NO_LIMIT = {INT64_MAX, INT64_MAX};

typedef struct {
    const nds_lanes_job *job;
    nds_sample_plan sample;
    int64_t capacity; /* in entries */
} search_plan;

/* As nds_candidates. Each of the sorter's entries has the key of a real part, and in place of a
 * position an index into `imags` and `positions`. */
typedef struct {
    nds_sorter sorter;
    int64_t *imags;
    int64_t *positions;
    int64_t count;
    key_pair limit; /* only lower keys can be among the best */
    char *items;
    key_pair *keys;
} complex_candidates;

static complex_candidates claim_candidates(nds_arena *arena, const search_plan *plan) {
    complex_candidates own = {.sorter =
                                  nds_claim_sorter(arena, plan->job->keying.loops, plan->capacity)};
    own.imags = nds_claim(arena, plan->capacity, sizeof *own.imags);
    own.positions = nds_claim(arena, plan->capacity, sizeof *own.positions);
    own.items = nds_claim(arena, nds_min(plan->job->items.size, BATCH), WIDTH);
    own.keys = nds_claim(arena, nds_min(plan->job->items.size, BATCH) + NDS_FILTERED_KEYS, WIDTH);
    return own;
}

NDS_INLINE int64_t *reals_of(const complex_candidates *own) {
    return (int64_t *)own->sorter.entries.keys;
}

NDS_INLINE int64_t *indices_of(const complex_candidates *own) {
    return (int64_t *)own->sorter.entries.positions;
}

NDS_INLINE bool is_below(key_pair key, key_pair limit) {
    return key.real < limit.real || (key.real == limit.real && key.imag < limit.imag);
}

static void insert_candidates(const complex_candidates *own, int64_t k) {
    key_pair best[MOST_INSERTED + 1];
    int64_t *reals = reals_of(own), *indices = indices_of(own);
    for (int64_t i = 0; i < own->count; i++) {
        int64_t index = indices[i], at = nds_min(i, k);
        key_pair key = {reals[i], own->imags[index]};
        for (; at > 0 && is_below(key, best[at - 1]); at--) {
            best[at] = best[at - 1];
            indices[at] = indices[at - 1];
        }
        best[at] = key;
        indices[at] = index;
    }
    for (int64_t i = 0; i < k; i++) {
        reals[i] = best[i].real;
    }
}

/* Puts the best k first, in order. The others are left unspecified. */
static void sort_candidates(const complex_candidates *own, int64_t k) {
    if (k <= MOST_INSERTED) {
        insert_candidates(own, k);
        return;
    }
    int64_t *reals = reals_of(own), *indices = indices_of(own), count = own->count;
    nds_sort_first(&own->sorter, count, count);
    for (int64_t first = 0, end; first < k; first = end) {
        int64_t real = reals[first];
        for (end = first + 1; end < count && reals[end] == real; end++) {
        }
        if (end - first > 1) {
            for (int64_t i = first; i < end; i++) {
                reals[i] = own->imags[indices[i]];
            }
            nds_sorter ties = own->sorter;
            ties.entries = nds_entries_from(ties.entries, first, sizeof real);
            nds_sort_first(&ties, end - first, nds_min(end, k) - first);
            for (int64_t i = first; i < nds_min(end, k); i++) {
                reals[i] = real;
            }
        }
    }
}

/* A later item must beat the last one kept, since a tie goes to the first. */
static void keep_best(complex_candidates *own, int64_t k) {
    sort_candidates(own, k);
    int64_t *indices = indices_of(own), *imags = (int64_t *)own->sorter.spare.keys;
    int64_t *positions = (int64_t *)own->sorter.spare.positions;
    for (int64_t i = 0; i < k; i++) {
        imags[i] = own->imags[indices[i]];
        positions[i] = own->positions[indices[i]];
        indices[i] = i;
    }
    memcpy(own->imags, imags, (size_t)k * sizeof *imags);
    memcpy(own->positions, positions, (size_t)k * sizeof *positions);
    own->count = k;
    own->limit = (key_pair){reals_of(own)[k - 1], imags[k - 1]};
}

/* Takes up to a batch of contiguous items, whose positions count from `first`. */
static void add_candidates(const search_plan *plan, complex_candidates *own, const char *items,
                           int64_t n, int64_t first) {
    nds_keying parts = plan->job->keying;
    parts.width = WIDTH / 2;
    nds_make_keys(&parts, (char *)own->keys, items, 2 * n);
    const key_pair *keys = own->keys;
    int64_t *reals = reals_of(own), *indices = indices_of(own), count = own->count,
            capacity = plan->capacity;
    int64_t *imags = own->imags, *positions = own->positions;
    key_pair limit = own->limit;
    for (int64_t i = 0; i < n; i++) {
        key_pair key = keys[i];
        if (key.real > limit.real) {
            continue;
        }
        key = key.real == INT64_MAX || key.imag == INT64_MAX ? NAN_KEYS : key;
        if (!is_below(key, limit)) {
            continue;
        }
        if (NDS_UNLIKELY(count == capacity)) {
            own->count = count;
            keep_best(own, plan->job->k);
            count = own->count;
            limit = own->limit;
        }
        reals[count] = key.real;
        imags[count] = key.imag;
        positions[count] = first + i;
        indices[count] = count;
        count++;
    }
    own->count = count;
}

static void add_candidates_from(const search_plan *plan, complex_candidates *own, char *lane,
                                int64_t start) {
    const nds_lanes_job *job = plan->job;
    for (int64_t first = start; first < job->items.size; first += BATCH) {
        int64_t n = nds_min(BATCH, job->items.size - first);
        bool packed = nds_lanes_are_packed(job);
        if (!packed) {
            nds_read_lanes(job, (nds_grid){own->items, 0, WIDTH}, lane, 1, first, n);
        }
        add_candidates(plan, own, packed ? lane + first * WIDTH : own->items, n, first);
    }
}

/* Overwrites `positions`. */
static void copy_items(const nds_lanes_job *job, char *to, int64_t step, const char *lane,
                       int64_t *positions, int64_t n) {
    int64_t scale = nds_walk_locate(&job->items, positions, n);
    for (int64_t i = 0; i < n; i++) {
        memcpy(to + i * step, lane + positions[i] * scale, WIDTH);
    }
}

/* Without a sample, the lane's last k items are a limit that holds, and tight on sorted input. */
static key_pair guess_limit(const search_plan *plan, complex_candidates *own, char *lane) {
    const nds_lanes_job *job = plan->job;
    nds_sample_plan sample = plan->sample;
    if (!sample.size && 4 * job->k + FEWEST_SPARE > job->items.size) {
        return NO_LIMIT;
    }
    own->count = 0;
    own->limit = NO_LIMIT;
    if (!sample.size) {
        add_candidates_from(plan, own, lane, job->items.size - job->k);
    }
    for (int64_t first = 0; first < sample.size; first += BATCH) {
        int64_t n = nds_min(BATCH, sample.size - first), *positions = (int64_t *)own->keys;
        for (int64_t i = 0; i < n; i++) {
            positions[i] = nds_sampled_position(sample, first + i);
        }
        copy_items(job, own->items, WIDTH, lane, positions, n);
        add_candidates(plan, own, own->items, n, 0);
    }
    keep_best(own, sample.size ? sample.rank : job->k);
    return (key_pair){own->limit.real, own->limit.imag + 1};
}

static void search_lane(const search_plan *plan, complex_candidates *own, char *lane,
                        int64_t result) {
    const nds_lanes_job *job = plan->job;
    int64_t k = job->k, step = job->result_step, *best = indices_of(own);
    key_pair limit = guess_limit(plan, own, lane);
    do {
        own->count = 0;
        own->limit = limit;
        add_candidates_from(plan, own, lane, 0);
        limit = NO_LIMIT;
    } while (own->count < k);
    sort_candidates(own, k);
    for (int64_t i = 0; i < k; i++) {
        best[i] = own->positions[best[i]];
        nds_store64(job->indices + (result + i * step) * 8, (uint64_t)best[i]);
    }
    if (job->values) {
        copy_items(job, job->values + result * WIDTH, step * WIDTH, lane, best, k);
    }
}

static int64_t search_lanes(const void *context, nds_range lanes) {
    const search_plan *plan = context;
    const nds_lanes_job *job = plan->job;
    complex_candidates own = claim_candidates(&(nds_arena){lanes.scratch, 0}, plan);
    nds_dim inner = nds_walk_inner(&job->lanes);
    nds_cursor cursor;
    nds_cursor_start(&cursor, &job->lanes, lanes.first, lanes.end);
    for (nds_tile run; nds_next_run(&cursor, INT64_MAX, &run);) {
        for (int64_t i = 0; i < run.length; i++) {
            search_lane(plan, &own, job->data + run.offset[NDS_SRC] + i * inner.step[NDS_SRC],
                        run.offset[NDS_DST] + i * inner.step[NDS_DST]);
        }
    }
    return NDS_NO_FAULT;
}

nds_status nds_best_of_complex_lanes(const nds_lanes_job *job) {
    int64_t n = job->items.size, k = job->k;
    search_plan plan = {job, nds_plan_sample(n, k), n};
    if (k < n / 2) {
        plan.capacity = nds_min(n, nds_max(k + nds_max(k, FEWEST_SPARE), plan.sample.size));
    }
    nds_arena arena = {NULL, 0};
    claim_candidates(&arena, &plan);
    return nds_for_lanes(job, job->lanes.size, 2 * nds_lane_cost(job), arena.used, search_lanes,
                         &plan);
}
