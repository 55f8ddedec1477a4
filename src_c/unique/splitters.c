/* A binary search over all the splitters would take eleven steps for each key. So a table of two
 * levels first narrows it down. The first level cuts the splitters' range into equal spans, and the
 * second cuts each span into more cells the more splitters it has. One or two steps then remain,
 * unless the keys are clustered on several scales at once. */
#include "unique/splitters.h"

#include "runtime/memory.h"
#include "unique/key_table.h"
#include "unique/rank_keys.h"

enum {
    SAMPLES_PER_BUCKET = 16,
    MOST_SPANS = 4096,
    SPANS_PER_SPLITTER = 32,
    CELLS_PER_SPLITTER = 4,
    MOST_CELLS = MOST_SPANS + 2 * CELLS_PER_SPLITTER * NDS_MOST_BUCKETS,
};

typedef struct {
    uint16_t first_cell;
    uint16_t cell_shift;
} span;

struct nds_splitters {
    int64_t count;
    int64_t highest_key; /* that the source's width allows */
    int span_shift;
    int first_step;                     /* of the binary search: a power of two */
    int64_t keys[2 * NDS_MOST_BUCKETS]; /* They rise, and INT64_MAX follows them. */
    span spans[MOST_SPANS];
    uint16_t below_cell[MOST_CELLS]; /* how many splitters lie below the start of each cell */
};

static void add_splitter(nds_splitters *self, int64_t key) {
    bool is_new = self->count == 0 || key > self->keys[self->count - 1];
    if (is_new && self->count < NDS_MOST_BUCKETS - 1) {
        self->keys[self->count++] = key;
    }
}

/* The sample is stratified, with one key from a random place in each stretch of the source. */
static nds_status draw_splitters(nds_splitters *self, const nds_key_source *source, int64_t buckets,
                                 uint64_t seed) {
    int64_t n = nds_min(buckets * SAMPLES_PER_BUCKET, source->count), stretch = source->count / n;
    int64_t *sample = nds_allocate(1, 16 * n + nds_rank_keys_bytes(n));
    if (!sample) {
        return NDS_NO_MEMORY;
    }
    uint32_t *ranks = (uint32_t *)(sample + n), *repeats = ranks + n;
    for (int64_t i = 0; i < n; i++) {
        uint64_t offset = nds_multiply_high(nds_hash_key((uint64_t)i, seed), (uint64_t)stretch);
        source->read(source->context, i * stretch + (int64_t)offset, 1, &sample[i]);
        repeats[i] = 0;
    }
    int64_t distinct = nds_rank_keys(sample, n, ranks, (char *)(sample + 2 * n), seed);
    for (int64_t i = 0; i < n; i++) {
        repeats[ranks[i]]++;
    }
    for (int64_t i = 0, in_bucket = 0; i < distinct; in_bucket += repeats[i++]) {
        if (repeats[i] >= 2 * SAMPLES_PER_BUCKET && sample[i] < self->highest_key) {
            add_splitter(self, sample[i]);
            add_splitter(self, sample[i] + 1);
            in_bucket = -(int64_t)repeats[i];
        } else if (in_bucket >= SAMPLES_PER_BUCKET || repeats[i] >= 2 * SAMPLES_PER_BUCKET) {
            add_splitter(self, sample[i]);
            in_bucket = 0;
        }
    }
    if (self->count == 0) {
        add_splitter(self, sample[distinct - 1]);
    }
    nds_free(sample);
    return NDS_OK;
}

static uint64_t offset_of(const nds_splitters *self, int64_t splitter) {
    return (uint64_t)self->keys[splitter] - (uint64_t)self->keys[0];
}

static void build_table(nds_splitters *self) {
    uint64_t range = offset_of(self, self->count - 1);
    int span_bits = nds_ceil_log2((uint64_t)nds_min(SPANS_PER_SPLITTER * self->count, MOST_SPANS));
    int shift = self->span_shift = (int)nds_max(nds_highest_bit(range | 1) + 1 - span_bits, 0);
    int64_t cell = 0, splitter = 0, most_in_a_cell = 1;
    for (uint64_t index = 0; index <= range >> shift; index++) {
        int64_t end = splitter;
        while (end < self->count && offset_of(self, end) >> shift == index) {
            end++;
        }
        int64_t wanted = end - splitter > 1 ? CELLS_PER_SPLITTER * (end - splitter) : 1;
        int cell_bits = (int)nds_min(nds_ceil_log2((uint64_t)wanted), shift);
        self->spans[index] = (span){(uint16_t)cell, (uint16_t)(shift - cell_bits)};
        for (uint64_t inner = 0; inner >> cell_bits == 0; inner++) {
            int64_t first = splitter;
            self->below_cell[cell++] = (uint16_t)first;
            while (splitter < end && offset_of(self, splitter) >> (shift - cell_bits) ==
                                         (index << cell_bits | inner)) {
                splitter++;
            }
            most_in_a_cell = nds_max(most_in_a_cell, splitter - first);
        }
    }
    self->first_step = 1 << nds_highest_bit((uint64_t)most_in_a_cell);
    for (int i = 0; i < 2 * self->first_step; i++) {
        self->keys[self->count + i] = INT64_MAX;
    }
}

nds_splitters *nds_choose_splitters(const nds_key_source *source, int64_t buckets, uint64_t seed) {
    nds_splitters *self = nds_allocate(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    self->count = 0;
    self->highest_key = source->width == 4 ? INT32_MAX : INT64_MAX;
    if (draw_splitters(self, source, buckets, seed) != NDS_OK) {
        nds_free(self);
        return NULL;
    }
    build_table(self);
    return self;
}

int64_t nds_count_buckets(const nds_splitters *self) {
    return self->count + 1;
}

int64_t nds_start_of_bucket(const nds_splitters *self, int64_t bucket) {
    return self->keys[bucket - 1];
}

bool nds_is_equality_bucket(const nds_splitters *self, int64_t bucket, int64_t *key) {
    *key = bucket > 0 ? self->keys[bucket - 1] : INT64_MIN;
    return bucket < self->count ? self->keys[bucket] > *key && self->keys[bucket] - 1 == *key
                                : *key == self->highest_key;
}

void nds_find_buckets(const nds_splitters *self, const int64_t *keys, int64_t n,
                      uint16_t *buckets) {
    const int64_t *splitters = self->keys, count = self->count;
    int64_t lowest = splitters[0], highest = splitters[count - 1];
    int shift = self->span_shift, step = self->first_step;
    uint64_t within_span = (UINT64_C(1) << shift) - 1;
    for (int64_t i = 0; i < n; i++) {
        uint64_t offset = (uint64_t)nds_clamp(keys[i], lowest, highest) - (uint64_t)lowest;
        span own = self->spans[offset >> shift];
        buckets[i] = self->below_cell[own.first_cell + ((offset & within_span) >> own.cell_shift)];
    }
    /* The searches go in step, with no branch, so that their loads overlap. */
    for (; step > 0; step /= 2) {
        for (int64_t i = 0; i < n; i++) {
            int64_t bucket = buckets[i];
            bucket += step & -(int64_t)(splitters[bucket + step - 1] <= keys[i]);
            buckets[i] = (uint16_t)nds_min(bucket, count);
        }
    }
}
