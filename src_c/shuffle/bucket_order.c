/* Step p of Fisher-Yates swaps position p with its partner j <= p. No earlier step has touched p,
 * so the step leaves item p at j, and p receives whatever j held.
 *
 * What j holds comes from the last step that had j as its partner. If there was none, it is what j
 * received in its own step. We write that unknown as the reference ~j, which is negative. Steps
 * with different partners then no longer depend on each other, and there are four parallel passes:
 *
 * 1. Each chunk of steps draws its partners, and groups its steps by the partner's chunk.
 * 2. Each chunk of partners replays its steps in order, and notes what each step receives.
 * 3. Each chunk of steps puts those notes back in the order of the steps.
 * 4. Each chunk of the result follows its references until they lead to items.
 *
 * Shun et al. (2015) study the same dependences between steps. */
#include "shuffle/bucket_order.h"

#include <string.h>

#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "shuffle/fisher_yates.h"
#include "shuffle/parts.h"
#include "simd/integers.h"

enum { CHUNK = 8192, MOST_CHUNKS = NDS_ONE_BUCKET / CHUNK, SMALLEST_TEAM = 6, BATCH = 1024 };

/* Each array but `group_starts` has one entry for each position. A pass writes only the entries of
 * its own chunk, except that pass 2 writes its own group's `values` in every chunk. */
typedef struct {
    nds_stream stream;
    int64_t address;
    int64_t n;
    int64_t chunks;
    int32_t *out;
    int64_t *wide_out; /* If there is one, pass 4 copies `out` to it. */
    int32_t *received; /* by step: its partner in pass 1, and from pass 3 on what it received */
    int32_t *values;   /* the same, but grouped; pass 2 turns the one into the other */
    uint16_t *steps;   /* which step of its chunk each of `values` belongs to */
    uint16_t (*group_starts)[MOST_CHUNKS + 1]; /* [chunk of steps][chunk of partners] */
} order_job;

static int64_t chunk_length(const order_job *job, int64_t chunk) {
    return nds_min(CHUNK, job->n - chunk * CHUNK);
}

/* Pass 1, a counting sort within each chunk. */
static int64_t group_steps(const void *context, nds_range chunks) {
    const order_job *job = context;
    nds_draws draws;
    nds_draws_init(&draws, job->stream, NDS_FOR_PARTNERS, job->address + job->n);
    for (int64_t chunk = chunks.first; chunk < chunks.end; chunk++) {
        int64_t first = chunk * CHUNK, n = chunk_length(job, chunk);
        uint32_t *partners = (uint32_t *)job->received + first, cursors[MOST_CHUNKS + 1] = {0};
        for (int64_t i = 0; i < n;) {
            i += nds_draw_partners(&draws, job->address, first + i, n - i, partners + i);
        }
        for (int64_t i = 0; i < n; i++) {
            cursors[partners[i] / CHUNK]++;
        }
        for (uint32_t group = 0, start = 0; group <= MOST_CHUNKS; group++) {
            uint32_t count = cursors[group];
            job->group_starts[chunk][group] = (uint16_t)(cursors[group] = start);
            start += count;
        }
        int32_t *values = job->values + first;
        uint16_t *steps = job->steps + first;
        for (int64_t i = 0; i < n; i++) {
            uint32_t partner = partners[i], place = cursors[partner / CHUNK]++;
            values[place] = (int32_t)partner;
            steps[place] = (uint16_t)i;
        }
    }
    return NDS_NO_FAULT;
}

/* Pass 2. Early partners have the most steps, so the units alternate between the two ends. */
static int64_t replay_steps(const void *context, nds_range units) {
    const order_job *job = context;
    int32_t *out = job->out;
    for (int64_t unit = units.first; unit < units.end; unit++) {
        int64_t group = unit % 2 ? job->chunks - 1 - unit / 2 : unit / 2;
        for (int64_t j = group * CHUNK, end = j + chunk_length(job, group); j < end; j++) {
            out[j] = (int32_t)~j;
        }
        for (int64_t chunk = group; chunk < job->chunks; chunk++) {
            int32_t first = (int32_t)chunk * CHUNK, *values = job->values + first;
            const uint16_t *steps = job->steps + first, *start = job->group_starts[chunk] + group;
            for (int64_t i = start[0], end = start[1]; i < end; i++) {
                int32_t partner = values[i];
                values[i] = out[partner];
                out[partner] = first + steps[i];
            }
        }
    }
    return NDS_NO_FAULT;
}

/* Pass 3. A step that is its own partner gets a reference to itself, but nothing refers to it. */
static int64_t ungroup_steps(const void *context, nds_range chunks) {
    const order_job *job = context;
    for (int64_t chunk = chunks.first; chunk < chunks.end; chunk++) {
        int64_t first = chunk * CHUNK;
        for (int64_t i = first, end = first + chunk_length(job, chunk); i < end; i++) {
            job->received[first + job->steps[i]] = job->values[i];
        }
    }
    return NDS_NO_FAULT;
}

/* Pass 4. A list of the entries that are still references avoids a branch on each one. */
static int64_t follow_references(const void *context, nds_range positions) {
    const order_job *job = context;
    const int32_t *received = job->received;
    uint16_t pending[BATCH];
    for (int64_t first = positions.first; first < positions.end; first += BATCH) {
        int32_t *out = job->out + first;
        int64_t count = 0, length = nds_min(BATCH, positions.end - first);
        for (int64_t i = 0; i < length; i++) {
            pending[count] = (uint16_t)i;
            count += out[i] < 0;
        }
        for (int64_t n; (n = count) > 0;) {
            count = 0;
            for (int64_t k = 0; k < n; k++) {
                uint16_t i = pending[count] = pending[k];
                count += (out[i] = received[~out[i]]) < 0;
            }
        }
        if (job->wide_out) {
            NDS_SIMD(integers)->widen(job->wide_out + first, (char *)out, length, true,
                                      sizeof *out);
        }
    }
    return NDS_NO_FAULT;
}

/* Each of the five passes must repay the waking of the team, so the bucket must also be long. */
bool nds_is_bucket_worth_sharing(int64_t n) {
    return n <= NDS_ONE_BUCKET && nds_team_size(n, NDS_SHUFFLE_COST / 4) >= SMALLEST_TEAM + 2;
}

void nds_parallel_bucket_order(nds_stream stream, int64_t address, char *out, int64_t n,
                               int64_t width) {
    order_job job = {
        .stream = stream, .address = address, .n = n, .chunks = nds_ceil_div(n, CHUNK)};
    if (nds_team_size(n, NDS_SHUFFLE_COST) >= SMALLEST_TEAM) {
        job.wide_out = width == 8 ? (int64_t *)(void *)out : NULL;
        job.out = job.wide_out ? nds_allocate(n, sizeof *job.out) : (void *)out;
        job.received = nds_allocate(n, sizeof *job.received);
        job.values = nds_allocate(n, sizeof *job.values);
        job.steps = nds_allocate(n, sizeof *job.steps);
        job.group_starts = nds_allocate(job.chunks, sizeof *job.group_starts);
    }
    if (job.out && job.received && job.values && job.steps && job.group_starts) {
        nds_parallel_for(job.chunks, CHUNK * NDS_SHUFFLE_COST, group_steps, &job);
        nds_parallel_for(job.chunks, CHUNK * NDS_SHUFFLE_COST, replay_steps, &job);
        nds_parallel_for(job.chunks, CHUNK * NDS_SHUFFLE_COST, ungroup_steps, &job);
        nds_parallel_for(n, NDS_SHUFFLE_COST, follow_references, &job);
    } else {
        nds_bucket_order(stream, address, out, n, width);
    }
    nds_free(job.wide_out ? job.out : NULL);
    nds_free(job.received);
    nds_free(job.values);
    nds_free(job.steps);
    nds_free(job.group_starts);
}

typedef struct {
    nds_stream stream;
    int64_t address;
    int64_t n;
    uint64_t *bits;
} starts_job;

/* Each step of Fisher-Yates adds its position to the cycle of its partner, as in the Chinese
 * restaurant process. So a cycle starts exactly where a position is its own partner. */
static int64_t find_own_partners(const void *context, nds_range words) {
    const starts_job *job = context;
    int64_t end = nds_min(words.end * 64, job->n);
    uint32_t partners[NDS_DRAW_WORDS];
    nds_draws draws;
    nds_draws_init(&draws, job->stream, NDS_FOR_PARTNERS, job->address + end);
    memset(job->bits + words.first, 0, (size_t)(words.end - words.first) * sizeof *job->bits);
    for (int64_t first = words.first * 64, n; first < end; first += n) {
        n = nds_draw_partners(&draws, job->address, first, end - first, partners);
        /* Few batches have one, and this loop runs in vectors. */
        uint32_t found = 0;
        for (uint32_t i = 0; i < (uint32_t)n; i++) {
            found |= partners[i] == (uint32_t)first + i;
        }
        for (int64_t p = first; found && p < first + n; p++) {
            job->bits[p / 64] |= (uint64_t)(partners[p - first] == p) << p % 64;
        }
    }
    return NDS_NO_FAULT;
}

void nds_find_cycle_starts(nds_stream stream, int64_t address, uint64_t *bits, int64_t n) {
    nds_parallel_for(nds_ceil_div(n, 64), 64 * 8, find_own_partners,
                     &(starts_job){stream, address, n, bits});
}
