/* Each chunk of the source is counting-sorted by bucket, within its own stretch of the entries. So
 * the keys are read once, and a bucket consists of one run from each chunk. */
#include "unique/buckets.h"

#include <string.h>

#include "array/items.h"
#include "runtime/atomic.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "simd/integers.h"
#include "simd/quicksort.h"
#include "unique/key_table.h"
#include "unique/rank_keys.h"
#include "unique/splitters.h"

enum {
    /* A position in a chunk fits 16 bits. A power of two would put all runs in one cache set. */
    LONGEST_CHUNK = 63 << 10,
    KEYS_PER_RUN = 64,
    USUAL_BUCKETS = 1024, /* Buckets grow larger before they grow more numerous than this. */
    /* Buckets and runs are up to this many times as long for a quicksort. */
    QUICKSORTED_FACTOR = 8,
    STEP_COST = 64,      /* of splitting one key, or of ranking it */
    QUICKSORT_COST = 24, /* of either step, for a quicksort */
    WRITE_COST = 24,
    RUNS_AHEAD = 4,
    MOST_SEGMENTS = 16,
    SCRATCH_PER_THREAD = 3 << 20,
    SCRATCH_PER_KEY = 4,
    BYTES_PER_KEY = 16, /* that an entry and its share of the lists may take */
};

typedef struct {
    int64_t size;     /* its keys, with their repeats */
    int64_t distinct; /* and without them */
    int64_t first_id; /* that of its lowest key */
    char *keys;       /* the distinct ones, at the source's width, if they are wanted */
    /* Of each. They are NULL if they are not wanted, or would take too much memory. They are then
     * found from the ranks in the entries, as they are written. */
    int64_t *firsts, *counts;
} bucket;

/* Within a parallel loop, only the thread that has a chunk or a bucket writes what belongs to it.
 */
struct nds_buckets {
    nds_key_source source;
    unsigned wanted; /* besides the keys */
    bool keeps_keys;
    bool quicksorts; /* Without positions to carry along, vectors can split and sort the keys. */
    uint64_t seed;
    nds_splitters *splitters; /* NULL if there is one bucket */
    int64_t chunk_size, chunk_count, bucket_count, largest_bucket, tasks;
    /* One for each key, of the source's width. It holds the key, and later the key's rank in its
     * bucket, except in an equality bucket. */
    char *entries;
    uint16_t *positions;  /* of each entry in its chunk; NULL if nothing wanted needs them */
    uint16_t *run_starts; /* bucket_count + 1 for each chunk */
    bucket *buckets;      /* One more follows, whose first_id is the count of distinct keys. */
    /* The buckets' lists lie in segments, which are allocated as they are needed. A bucket claims
     * its place by raising `stored`, and the first to need a segment sets that one's address. */
    nds_atomic stored, segments[MOST_SEGMENTS];
    nds_atomic out_of_memory; /* Any thread may set it. */
};

bool nds_can_quicksort(unsigned wanted) {
    return !(wanted & (NDS_UNIQUE_INDEX | NDS_UNIQUE_INVERSE)) && NDS_SIMD(quicksort)->partition;
}

int64_t nds_keys_per_bucket(void) {
    return nds_max(nds_grain() / 16, 16);
}

static uint16_t *run_starts_of(const nds_buckets *self, int64_t chunk) {
    return self->run_starts + chunk * (self->bucket_count + 1);
}

/* The entries that one chunk has of one bucket. */
static nds_range run_of(const nds_buckets *self, int64_t chunk, int64_t index) {
    const uint16_t *starts = run_starts_of(self, chunk) + index;
    int64_t origin = chunk * self->chunk_size;
    return (nds_range){origin + starts[0], origin + starts[1], NULL};
}

static bool is_equality_bucket(const nds_buckets *self, int64_t index, int64_t *key) {
    return self->splitters && nds_is_equality_bucket(self->splitters, index, key);
}

NDS_INLINE void split_chunk(const nds_buckets *self, int64_t chunk, char *scratch, int64_t width) {
    int64_t origin = chunk * self->chunk_size;
    int64_t n = nds_min(self->chunk_size, self->source.count - origin);
    int64_t *keys = (int64_t *)(void *)scratch;
    uint32_t *next = (uint32_t *)(keys + n);
    uint16_t *buckets = (uint16_t *)(next + self->bucket_count);
    memset(next, 0, (size_t)self->bucket_count * sizeof *next);
    for (int64_t first = 0; first < n; first += NDS_KEY_BATCH) {
        int64_t batch = nds_min(NDS_KEY_BATCH, n - first);
        self->source.read(self->source.context, origin + first, batch, keys + first);
        nds_find_buckets(self->splitters, keys + first, batch, buckets + first);
        for (int64_t i = first; i < first + batch; i++) {
            next[buckets[i]]++;
        }
    }
    uint16_t *starts = run_starts_of(self, chunk);
    starts[0] = 0;
    for (int64_t index = 0; index < self->bucket_count; index++) {
        starts[index + 1] = (uint16_t)(starts[index] + next[index]);
        next[index] = starts[index];
    }
    char *entries = self->entries + origin * width;
    uint16_t *positions = self->positions ? self->positions + origin : NULL;
    nds_prefetch_span(entries, 0, n * width);
    for (int64_t i = 0; i < n; i++) {
        uint32_t place = next[buckets[i]]++;
        nds_store_index(entries, place, keys[i], width);
        if (positions) {
            positions[place] = (uint16_t)i;
        }
    }
}

/* Reads a chunk's keys at the source's width, and returns how many there are. */
static int64_t read_chunk(const nds_buckets *self, int64_t chunk, char *out) {
    int64_t origin = chunk * self->chunk_size, wide[NDS_KEY_BATCH], width = self->source.width;
    int64_t n = nds_min(self->chunk_size, self->source.count - origin);
    for (int64_t first = 0; first < n; first += NDS_KEY_BATCH) {
        int64_t batch = nds_min(NDS_KEY_BATCH, n - first);
        self->source.read(self->source.context, origin + first, batch,
                          width == 8 ? (int64_t *)(void *)out + first : wide);
        if (width == 4) {
            NDS_SIMD(integers)->narrow(out + first * 4, wide, batch, 4);
        }
    }
    return n;
}

/* With one bucket there is nothing to split. */
static void copy_chunk(const nds_buckets *self, int64_t chunk) {
    int64_t origin = chunk * self->chunk_size;
    int64_t n = read_chunk(self, chunk, self->entries + origin * self->source.width);
    uint16_t *positions = self->positions, *starts = run_starts_of(self, chunk);
    for (int64_t i = 0; positions && i < n; i++) {
        positions[origin + i] = (uint16_t)i;
    }
    starts[0] = 0;
    starts[1] = (uint16_t)n;
}

/* Splits n keys of a chunk among some buckets, by halving those as a quicksort does. */
static void split_by_halves(const nds_buckets *self, int64_t chunk, nds_range buckets, char *keys,
                            char *spare, int64_t n) {
    int64_t width = self->source.width, middle = (buckets.first + buckets.end) / 2;
    if (middle == buckets.first || n == 0) {
        uint16_t *starts = run_starts_of(self, chunk), start = starts[buckets.first];
        memcpy(self->entries + (chunk * self->chunk_size + start) * width, keys,
               (size_t)(n * width));
        for (int64_t index = buckets.first; index < buckets.end; index++) {
            starts[index + 1] = (uint16_t)(start + n);
        }
        return;
    }
    int64_t pivot = nds_start_of_bucket(self->splitters, middle);
    int64_t lows = NDS_SIMD(quicksort)->partition(keys, spare, n, pivot, width);
    split_by_halves(self, chunk, (nds_range){buckets.first, middle, NULL}, spare,
                    keys + (n - lows) * width, lows);
    split_by_halves(self, chunk, (nds_range){middle, buckets.end, NULL}, keys, spare, n - lows);
}

static int64_t padded_bytes(int64_t n, int64_t width) {
    return (n * width / NDS_CACHE_LINE + 1) * NDS_CACHE_LINE + NDS_QUICKSORT_SLACK;
}

static int64_t split_chunks(const void *job, nds_range chunks) {
    const nds_buckets *self = job;
    for (int64_t chunk = chunks.first; chunk < chunks.end; chunk++) {
        if (!self->splitters) {
            copy_chunk(self, chunk);
        } else if (self->quicksorts) {
            char *spare = chunks.scratch + padded_bytes(self->chunk_size, self->source.width);
            run_starts_of(self, chunk)[0] = 0;
            split_by_halves(self, chunk, (nds_range){0, self->bucket_count, NULL}, chunks.scratch,
                            spare, read_chunk(self, chunk, chunks.scratch));
        } else if (self->source.width == 4) {
            split_chunk(self, chunk, chunks.scratch, 4);
        } else {
            split_chunk(self, chunk, chunks.scratch, 8);
        }
    }
    return NDS_NO_FAULT;
}

static int64_t add_up_sizes(const void *job, nds_range indices) {
    const nds_buckets *self = job;
    for (int64_t index = indices.first; index < indices.end; index++) {
        self->buckets[index] = (bucket){0};
    }
    for (int64_t chunk = 0; chunk < self->chunk_count; chunk++) {
        const uint16_t *starts = run_starts_of(self, chunk);
        for (int64_t index = indices.first; index < indices.end; index++) {
            self->buckets[index].size += starts[index + 1] - starts[index];
        }
    }
    return NDS_NO_FAULT;
}

NDS_INLINE void gather_keys(const nds_buckets *self, int64_t index, int64_t *keys, int64_t width) {
    const char *entries = self->entries;
    for (int64_t chunk = 0; chunk < self->chunk_count; chunk++) {
        if (chunk + RUNS_AHEAD < self->chunk_count) {
            nds_range later = run_of(self, chunk + RUNS_AHEAD, index);
            int64_t bytes = nds_min(later.end - later.first, 2 * KEYS_PER_RUN) * width;
            nds_prefetch_span(entries, later.first * width, bytes);
        }
        nds_range run = run_of(self, chunk, index);
        for (int64_t entry = run.first; entry < run.end; entry++) {
            *keys++ = nds_load_index(entries, entry, width);
        }
    }
}

NDS_INLINE void put_ranks_in_entries(const nds_buckets *self, int64_t index, const uint32_t *ranks,
                                     int64_t width) {
    char *entries = self->entries;
    for (int64_t chunk = 0; chunk < self->chunk_count; chunk++) {
        nds_range run = run_of(self, chunk, index);
        for (int64_t entry = run.first; entry < run.end; entry++) {
            nds_store_index(entries, entry, *ranks++, width);
        }
    }
}

/* For a source whose keys each stand for several. `ranks` is NULL in an equality bucket. */
static void merge_firsts_and_counts(const nds_buckets *self, int64_t index, const uint32_t *ranks) {
    const bucket *own = &self->buckets[index];
    for (int64_t i = 0; own->firsts && i < own->distinct; i++) {
        own->firsts[i] = INT64_MAX;
    }
    for (int64_t chunk = 0; chunk < self->chunk_count; chunk++) {
        nds_range run = run_of(self, chunk, index);
        for (int64_t entry = run.first; entry < run.end; entry++) {
            int64_t position = chunk * self->chunk_size + self->positions[entry];
            int64_t i = ranks ? *ranks++ : 0;
            if (own->firsts) {
                own->firsts[i] = nds_min(own->firsts[i], self->source.firsts[position]);
            }
            if (own->counts) {
                own->counts[i] += self->source.counts[position];
            }
        }
    }
}

/* It goes backwards, so that a key's first position is the last to be stored. */
static void find_firsts(const nds_buckets *self, int64_t index, const uint32_t *ranks) {
    int64_t *firsts = self->buckets[index].firsts, i = self->buckets[index].size;
    const uint16_t *positions = self->positions;
    for (int64_t chunk = self->chunk_count - 1; chunk >= 0; chunk--) {
        nds_range run = run_of(self, chunk, index);
        int64_t origin = chunk * self->chunk_size;
        if (chunk >= RUNS_AHEAD) {
            const uint16_t *later = positions + run_of(self, chunk - RUNS_AHEAD, index).first;
            nds_prefetch_span((const char *)later, 0, 3 * NDS_CACHE_LINE);
        }
        if (!ranks && run.first < run.end) {
            firsts[0] = origin + positions[run.first];
        }
        for (int64_t entry = run.end - 1; ranks && entry >= run.first; entry--) {
            firsts[ranks[--i]] = origin + positions[entry];
        }
    }
}

static int64_t field_count(const nds_buckets *self) {
    return !!(self->wanted & NDS_UNIQUE_INDEX) + !!(self->wanted & NDS_UNIQUE_COUNTS);
}

/* The segments are measured in words of 8 bytes. */
static int64_t list_words(const nds_buckets *self, int64_t distinct, bool with_fields) {
    return with_fields * field_count(self) * distinct +
           self->keeps_keys * nds_ceil_div(distinct * self->source.width, 8);
}

/* Gives a bucket its lists, and returns false if memory is short. */
static bool claim_lists(nds_buckets *self, bucket *own, int64_t distinct, bool with_fields) {
    int64_t words = list_words(self, distinct, with_fields);
    own->distinct = distinct;
    if (words == 0) {
        return true;
    }
    int64_t all = list_words(self, self->source.count, true) + self->bucket_count;
    int64_t longest = list_words(self, nds_max(self->largest_bucket, 1), true);
    int64_t size = nds_max(all / MOST_SEGMENTS + 1, 4 * longest);
    int64_t place = nds_atomic_add(&self->stored, words);
    nds_atomic *segment = &self->segments[place / size];
    if (!nds_atomic_load(segment)) {
        void *fresh = nds_allocate(nds_min(size + longest, all), 8); /* No list spans two. */
        if (!nds_atomic_replace(segment, 0, (intptr_t)fresh)) {
            nds_free(fresh);
        }
    }
    int64_t *lists = (int64_t *)(intptr_t)nds_atomic_load(segment);
    if (!lists) {
        nds_atomic_store(&self->out_of_memory, true);
        return false;
    }
    lists += place % size;
    bool firsts = with_fields && (self->wanted & NDS_UNIQUE_INDEX);
    bool counts = with_fields && (self->wanted & NDS_UNIQUE_COUNTS);
    own->firsts = firsts ? lists : NULL;
    own->counts = counts ? lists + firsts * distinct : NULL;
    own->keys = (char *)(lists + (firsts + counts) * distinct);
    return true;
}

static void store_distinct(nds_buckets *self, int64_t index, const int64_t *keys, int64_t distinct,
                           const uint32_t *ranks, bool with_fields) {
    bucket *own = &self->buckets[index];
    if (!claim_lists(self, own, distinct, with_fields)) {
        return;
    }
    if (self->keeps_keys) {
        NDS_SIMD(integers)->narrow(own->keys, keys, distinct, self->source.width);
    }
    int64_t *counts = own->counts, size = own->size;
    if (counts) {
        memset(counts, 0, (size_t)distinct * sizeof *counts);
    }
    if (self->source.firsts || self->source.counts) {
        merge_firsts_and_counts(self, index, ranks);
        return;
    }
    if (own->firsts) {
        find_firsts(self, index, ranks);
    }
    if (counts && !ranks) {
        counts[0] = size;
    }
    for (int64_t i = 0; counts && ranks && i < size; i++) {
        counts[ranks[i]]++;
    }
}

static void quicksort_bucket(nds_buckets *self, int64_t index, char *scratch) {
    int64_t width = self->source.width, n = 0,
            bytes = padded_bytes(self->buckets[index].size, width);
    for (int64_t chunk = 0; chunk < self->chunk_count; chunk++) {
        nds_range run = run_of(self, chunk, index);
        memcpy(scratch + n * width, self->entries + run.first * width,
               (size_t)((run.end - run.first) * width));
        n += run.end - run.first;
    }
    char *keys = scratch + 2 * bytes;
    int64_t *counts = self->wanted ? (int64_t *)(void *)(scratch + 3 * bytes) : NULL;
    int64_t distinct = NDS_SIMD(quicksort)->find_distinct(keys, counts, scratch, scratch + bytes, n,
                                                          self->seed, width);
    bucket *own = &self->buckets[index];
    if (claim_lists(self, own, distinct, true)) {
        memcpy(own->keys, keys, (size_t)(distinct * width));
        if (counts) {
            memcpy(own->counts, counts, (size_t)distinct * 8);
        }
    }
}

static int64_t bucket_scratch_bytes(const nds_buckets *self, int64_t n) {
    if (self->quicksorts) {
        return 3 * padded_bytes(n, self->source.width) + padded_bytes(self->wanted ? n : 0, 8);
    }
    return 12 * n + 8 + nds_rank_keys_bytes(n);
}

NDS_INLINE void rank_bucket(nds_buckets *self, int64_t index, char *scratch, int64_t width) {
    int64_t n = self->buckets[index].size, only_key;
    if (n == 0) {
        return;
    }
    if (is_equality_bucket(self, index, &only_key)) {
        store_distinct(self, index, &only_key, 1, NULL, true);
        return;
    }
    if (self->quicksorts) {
        quicksort_bucket(self, index, scratch);
        return;
    }
    int64_t *keys = (int64_t *)(void *)scratch;
    uint32_t *ranks = self->wanted ? (uint32_t *)(keys + n) : NULL;
    gather_keys(self, index, keys, width);
    int64_t distinct = nds_rank_keys(keys, n, ranks, (char *)(keys + n + n / 2 + 1), self->seed);
    bool with_fields = !ranks || self->source.firsts || self->source.counts ||
                       8 * list_words(self, distinct, true) <= (BYTES_PER_KEY - width) * n;
    store_distinct(self, index, keys, distinct, ranks, with_fields);
    if ((self->wanted & NDS_UNIQUE_INVERSE) || !with_fields) {
        put_ranks_in_entries(self, index, ranks, width);
    }
}

static int64_t rank_buckets(const void *job, nds_range tasks) {
    nds_buckets *self = *(nds_buckets *const *)job;
    int64_t end = tasks.end * self->bucket_count / self->tasks;
    for (int64_t index = tasks.first * self->bucket_count / self->tasks; index < end; index++) {
        if (self->source.width == 4) {
            rank_bucket(self, index, tasks.scratch, 4);
        } else {
            rank_bucket(self, index, tasks.scratch, 8);
        }
    }
    return NDS_NO_FAULT;
}

static nds_status plan(nds_buckets *self) {
    int64_t n = self->source.count, buckets = nds_ceil_div(n, nds_keys_per_bucket());
    int64_t run = KEYS_PER_RUN;
    if (self->quicksorts) {
        int64_t team = nds_team_size(n, QUICKSORT_COST);
        buckets =
            nds_clamp(team > 1 ? 4 * team : 1, nds_ceil_div(buckets, QUICKSORTED_FACTOR), buckets);
        run *= QUICKSORTED_FACTOR;
    }
    buckets = nds_clamp(buckets / 8, nds_min(buckets, USUAL_BUCKETS), NDS_MOST_BUCKETS);
    self->bucket_count = 1;
    if (buckets > 1) {
        if (!(self->splitters = nds_choose_splitters(&self->source, buckets, self->seed))) {
            return NDS_NO_MEMORY;
        }
        self->bucket_count = nds_count_buckets(self->splitters);
    }
    self->chunk_size = nds_max(run * buckets, nds_keys_per_bucket()) / 64 * 63;
    self->chunk_size = nds_min(buckets > 1 ? self->chunk_size : n, LONGEST_CHUNK);
    self->chunk_count = nds_ceil_div(n, self->chunk_size);
    return NDS_OK;
}

static nds_status allocate_entries(nds_buckets *self) {
    int64_t n = self->source.count;
    bool positions =
        (self->wanted & (NDS_UNIQUE_INDEX | NDS_UNIQUE_INVERSE)) || self->source.counts;
    self->entries = nds_allocate(n, self->source.width);
    self->positions = positions ? nds_allocate(n, sizeof *self->positions) : NULL;
    self->run_starts = nds_allocate(self->chunk_count, (self->bucket_count + 1) * 2);
    self->buckets = nds_allocate(self->bucket_count + 1, sizeof *self->buckets);
    bool all =
        self->entries && self->run_starts && self->buckets && (self->positions || !positions);
    return all ? NDS_OK : NDS_NO_MEMORY;
}

static nds_status split_and_rank(nds_buckets *self) {
    NDS_TRY(plan(self));
    NDS_TRY(allocate_entries(self));
    int64_t n = self->source.count, only_key;
    int64_t cost = self->quicksorts ? QUICKSORT_COST : STEP_COST;
    int64_t bytes = !self->splitters   ? 0
                    : self->quicksorts ? 2 * padded_bytes(self->chunk_size, self->source.width)
                                       : 10 * self->chunk_size + 4 * self->bucket_count;
    NDS_TRY(nds_parallel_for_with_scratch(self->chunk_count,
                                          self->chunk_size * (self->source.cost + cost), bytes,
                                          split_chunks, self));
    nds_parallel_for(self->bucket_count, 8 * self->chunk_count, add_up_sizes, self);
    for (int64_t index = 0; index < self->bucket_count; index++) {
        if (!is_equality_bucket(self, index, &only_key)) {
            self->largest_bucket = nds_max(self->largest_bucket, self->buckets[index].size);
        }
    }
    if (self->largest_bucket > INT32_MAX) {
        return NDS_NO_MEMORY;
    }
    /* No more threads work than there are tasks, which so bounds the scratch of all together. */
    bytes = bucket_scratch_bytes(self, self->largest_bucket);
    int64_t team = nds_team_size(n, cost);
    int64_t allowed = nds_max((SCRATCH_PER_KEY * n + SCRATCH_PER_THREAD * team) / bytes, 1);
    self->tasks = allowed < team ? nds_min(allowed, self->bucket_count) : self->bucket_count;
    NDS_TRY(nds_parallel_for_with_scratch(self->tasks, nds_ceil_div(n, self->tasks) * cost, bytes,
                                          rank_buckets, &self));
    for (int64_t index = 0; index < self->bucket_count; index++) {
        bucket *own = &self->buckets[index];
        own[1].first_id = own->first_id + own->distinct;
    }
    int64_t held = n * self->source.width + 8 * nds_atomic_load(&self->stored);
    if (self->quicksorts && held > BYTES_PER_KEY * n) {
        nds_free(self->entries); /* so that the results can have their memory */
        self->entries = NULL;
    }
    return nds_atomic_load(&self->out_of_memory) ? NDS_NO_MEMORY : NDS_OK;
}

nds_status nds_rank_in_buckets(const nds_key_source *source, unsigned wanted, uint64_t seed,
                               nds_buckets **out) {
    nds_buckets *self = *out = nds_allocate(1, sizeof *self);
    if (!self) {
        return NDS_NO_MEMORY;
    }
    *self = (nds_buckets){.source = *source, .seed = seed};
    self->wanted = wanted & ~(unsigned)NDS_KEYS_WANTED;
    self->quicksorts = nds_can_quicksort(wanted) && !source->counts;
    self->keeps_keys = self->quicksorts || (wanted & NDS_KEYS_WANTED);
    return split_and_rank(self);
}

void nds_free_buckets(nds_buckets *self) {
    if (self) {
        for (int i = 0; i < MOST_SEGMENTS; i++) {
            nds_free((void *)(intptr_t)nds_atomic_load(&self->segments[i]));
        }
        nds_free(self->splitters);
        nds_free(self->buckets);
        nds_free(self->run_starts);
        nds_free(self->positions);
        nds_free(self->entries);
        nds_free(self);
    }
}

int64_t nds_count_distinct_in_buckets(const nds_buckets *self) {
    return self->buckets[self->bucket_count].first_id;
}

void nds_read_keys_from_buckets(const nds_buckets *self, int64_t first, int64_t n, int64_t *out) {
    const bucket *own = self->buckets;
    for (int64_t left = self->bucket_count; left > 1; left -= left / 2) {
        own += own[left / 2].first_id <= first ? left / 2 : 0;
    }
    for (int64_t some, width = self->source.width; n > 0; own++, first += some, n -= some) {
        int64_t at = first - own->first_id;
        some = nds_min(n, own->distinct - at);
        if (some > 0) {
            NDS_SIMD(integers)->widen(out, own->keys + at * width, some, true, width);
        }
        out += some;
    }
}

typedef struct {
    const nds_buckets *self;
    nds_id_output out;
    nds_distinct_field field;
} write_job;

NDS_INLINE int64_t renumbered(nds_id_output out, int64_t id) {
    return out.renumbering ? out.renumbering[id] : id;
}

/* It goes backwards, as find_firsts() does. */
NDS_INLINE void write_field_from_ranks(const write_job *job, int64_t index, bool counts) {
    const nds_buckets *self = job->self;
    const nds_id_output out = job->out;
    const char *entries = self->entries;
    const uint16_t *positions = self->positions;
    const int64_t first_id = self->buckets[index].first_id, width = self->source.width;
    for (int64_t chunk = self->chunk_count - 1; chunk >= 0; chunk--) {
        if (chunk >= RUNS_AHEAD) {
            int64_t later = run_of(self, chunk - RUNS_AHEAD, index).first;
            nds_prefetch_span(entries, later * width, KEYS_PER_RUN * width);
            nds_prefetch_span((const char *)positions, later * 2, counts ? 0 : 3 * NDS_CACHE_LINE);
        }
        nds_range run = run_of(self, chunk, index);
        int64_t origin = chunk * self->chunk_size;
        for (int64_t entry = run.end - 1; entry >= run.first; entry--) {
            int64_t id = renumbered(out, first_id + nds_load_index(entries, entry, width));
            int64_t value =
                counts ? nds_load_index(out.data, id, out.width) + 1 : origin + positions[entry];
            nds_store_index(out.data, id, value, out.width);
        }
    }
}

static int64_t write_field(const void *context, nds_range indices) {
    const write_job *job = context;
    const nds_id_output out = job->out;
    bool counts = job->field == NDS_DISTINCT_COUNTS;
    for (int64_t index = indices.first; index < indices.end; index++) {
        const bucket own = job->self->buckets[index];
        const int64_t *list = counts ? own.counts : own.firsts;
        for (int64_t i = 0; (list || counts) && i < own.distinct; i++) {
            nds_store_index(out.data, renumbered(out, own.first_id + i), list ? list[i] : 0,
                            out.width);
        }
        if (!list && counts) {
            write_field_from_ranks(job, index, true);
        } else if (!list) {
            write_field_from_ranks(job, index, false);
        }
    }
    return NDS_NO_FAULT;
}

void nds_write_distinct_from_buckets(const nds_buckets *self, nds_distinct_field field,
                                     nds_id_output out) {
    int64_t each = nds_ceil_div(nds_count_distinct_in_buckets(self), self->bucket_count);
    nds_parallel_for(self->bucket_count, each * (out.renumbering ? 2 * WRITE_COST : WRITE_COST),
                     write_field, &(write_job){self, out, field});
}

NDS_INLINE void write_ids_of_chunk(const write_job *job, int64_t chunk, int64_t width,
                                   int64_t out_width) {
    const nds_buckets *self = job->self;
    const char *entries = self->entries;
    const uint16_t *positions = self->positions;
    const nds_id_output all = job->out;
    char *out = all.data + chunk * self->chunk_size * out_width;
    nds_prefetch_span(out, 0, out_width * run_starts_of(self, chunk)[self->bucket_count]);
    for (int64_t index = 0, only_key; index < self->bucket_count; index++) {
        nds_range run = run_of(self, chunk, index);
        int64_t first_id = self->buckets[index].first_id;
        bool has_ranks = !is_equality_bucket(self, index, &only_key);
        for (int64_t entry = run.first; entry < run.end; entry++) {
            int64_t id = first_id + (has_ranks ? nds_load_index(entries, entry, width) : 0);
            nds_store_index(out, positions[entry], renumbered(all, id), out_width);
        }
    }
}

static int64_t write_ids(const void *context, nds_range chunks) {
    const write_job *job = context;
    bool narrow = job->out.width == 4;
    for (int64_t chunk = chunks.first; chunk < chunks.end; chunk++) {
        if (job->self->source.width == 4) {
            narrow ? write_ids_of_chunk(job, chunk, 4, 4) : write_ids_of_chunk(job, chunk, 4, 8);
        } else {
            narrow ? write_ids_of_chunk(job, chunk, 8, 4) : write_ids_of_chunk(job, chunk, 8, 8);
        }
    }
    return NDS_NO_FAULT;
}

void nds_write_ids_from_buckets(const nds_buckets *self, nds_id_output out) {
    nds_parallel_for(self->chunk_count, self->chunk_size * WRITE_COST, write_ids,
                     &(write_job){.self = self, .out = out});
}
