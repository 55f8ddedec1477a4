/* A stable counting sort of positions by key. Many groups take more than one pass, as in an MSD
 * radix sort: the first pass sorts into buckets by the key's high bits, and leaves an *entry* for
 * each key, which holds the key's other bits above its position. */
#include "array/check.h"
#include "array/for_rows.h"
#include "array/items.h"
#include "combine/keys.h"
#include "runtime/atomic.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "runtime/prefault.h"
#include "simd/cells.h"
#include "simd/integers.h"
#include "simd/masks.h"
#include "simd/rows.h"
#include "simd/select.h"

enum { MOST_BUCKET_BITS = 11, SPLIT_BUCKET_BITS = 9, BUFFERED = 32, KEY_COST = 24 };
enum { CACHED_KEYS = 1 << 15, CHUNKS_PER_THREAD = 4, FEW_GROUPS = 24 };

/* A part of the result that is still to be sorted. */
typedef struct {
    int64_t count; /* of its keys or entries, with any that are ignored */
    int64_t groups;
    int position_bits;
    int64_t base;  /* where it starts in the whole result */
    int64_t *ends; /* of its groups */
    char *out;
    int64_t width; /* of a position there */
} unsorted;

typedef struct {
    unsorted all;
    const nds_keys *keys;   /* the caller's, in the first pass */
    const int64_t *entries; /* in later ones */
    int kept_bits;          /* of a key, for the next pass */
    /* Where the pass writes. That is the result, unless it is too narrow for entries. */
    char *target;
    int64_t target_width;
    int64_t buckets;
    int64_t chunks;
    /* [chunks + 1][buckets]. The thread that counts a chunk fills its row. The caller then turns
     * the counts into starts, which are only read. */
    int64_t *starts;
    /* Set to 1 by any thread that meets a bad key, or that reads other keys than were counted. */
    nds_atomic failed;
} pass;

/* Up to NDS_BATCH keys or entries, without those that are ignored. */
typedef struct {
    int64_t n;
    const int64_t *items;
    const int64_t *positions; /* NULL if they count up from `first` */
    int64_t first;
} batch;

/* One thread's scratch. Entries gather in a small buffer for each bucket, and reach memory as whole
 * cache lines: software write-combining. */
typedef struct {
    int64_t keys[NDS_BATCH];
    int64_t kept[NDS_BATCH + NDS_BATCH_SLACK];
    int64_t positions[NDS_BATCH + NDS_BATCH_SLACK];
    uint64_t matches[FEW_GROUPS][NDS_BATCH / 64];
    /* Two sets, so that a run of one bucket does not wait on one counter. */
    uint32_t counts[1 << MOST_BUCKET_BITS][2];
    uint32_t next[1 << MOST_BUCKET_BITS];   /* each buffer's first free slot */
    int64_t cursors[1 << MOST_BUCKET_BITS]; /* where each buffer goes in the result */
    uint64_t buffers[];
} sorter;

NDS_INLINE void sort_at_width(unsorted part, const int64_t *entries, int64_t width) {
    int64_t position_mask = (INT64_C(1) << part.position_bits) - 1;
    memset(part.ends, 0, (size_t)part.groups * sizeof *part.ends);
    for (int64_t i = 0; i < part.count; i++) {
        part.ends[entries[i] >> part.position_bits]++;
    }
    for (int64_t group = 0, start = part.base; group < part.groups; group++) {
        int64_t count = part.ends[group];
        part.ends[group] = start;
        start += count;
    }
    for (int64_t i = 0; i < part.count; i++) {
        nds_store_index(part.out, part.ends[entries[i] >> part.position_bits]++ - part.base,
                        entries[i] & position_mask, width);
    }
}

static void sort_in_cache(unsorted part, const int64_t *entries) {
    if (part.width == 4) {
        sort_at_width(part, entries, 4);
    } else {
        sort_at_width(part, entries, 8);
    }
}

static nds_range chunk_of(const pass *self, int64_t chunk) {
    int64_t length = nds_ceil_div(self->all.count, self->chunks);
    return (nds_range){chunk * length, nds_min((chunk + 1) * length, self->all.count), NULL};
}

/* Few counters would each wait for their own last step, so vectors match each group in turn. */
static bool matches_keys(const pass *self) {
    return self->keys && self->all.groups <= FEW_GROUPS && NDS_SIMD(rows)->match_keys;
}

/* Reads the first batch of the range. It is empty if a key is bad. */
static batch read_batch(pass *self, sorter *state, nds_range range) {
    int64_t n = nds_min(NDS_BATCH, range.end - range.first);
    if (self->entries) {
        return (batch){n, self->entries + range.first, NULL, range.first};
    }
    if (!nds_read_keys(self->keys, range.first, n, state->keys)) {
        nds_atomic_store(&self->failed, 1);
        n = 0;
    }
    int64_t kept = n;
    if (self->keys->ignore && n > 0 && !matches_keys(self)) { /* an ignored key matches no group */
        uint8_t flags[NDS_BATCH];
        uint64_t words[NDS_BATCH / 64];
        NDS_SIMD(cells)->flag_within(flags, state->keys, n, 0, self->all.groups);
        kept = NDS_SIMD(masks)->pack(words, flags, n);
        if (kept > 0 && kept < n) {
            NDS_SIMD(select)->compress((char *)state->kept, (char *)state->keys, words, kept, 8);
            NDS_SIMD(masks)->decode(state->positions, words, 0, kept, range.first, kept * 1000 / n);
            return (batch){kept, state->kept, state->positions, range.first};
        }
    }
    return (batch){kept, state->keys, NULL, range.first};
}

static int bucket_shift(const pass *self) {
    return self->kept_bits + (self->entries ? self->all.position_bits : 0);
}

static void count_batch(const pass *self, sorter *state, batch some) {
    const int shift = bucket_shift(self);
    if (matches_keys(self)) {
        int64_t found[FEW_GROUPS];
        NDS_SIMD(rows)->match_keys(state->matches, found, some.items, some.n, self->buckets);
        for (int64_t bucket = 0; bucket < self->buckets; bucket++) {
            state->counts[bucket][0] += (uint32_t)found[bucket];
        }
        return;
    }
#pragma GCC unroll 2
    for (int64_t i = 1; i < some.n; i += 2) {
        state->counts[some.items[i - 1] >> shift][0]++;
        state->counts[some.items[i] >> shift][1]++;
    }
    state->counts[some.items[some.n - 1] >> shift][0] += (uint32_t)(some.n % 2);
}

static int64_t count_chunks(const void *context, nds_range chunks) {
    pass *self = (pass *)context;
    sorter *state = (sorter *)(void *)chunks.scratch;
    for (int64_t chunk = chunks.first; chunk < chunks.end; chunk++) {
        memset(state->counts, 0, (size_t)self->buckets * sizeof *state->counts);
        for (nds_range left = chunk_of(self, chunk); left.first < left.end;
             left.first += NDS_BATCH) {
            batch some = read_batch(self, state, left);
            if (some.n > 0) {
                count_batch(self, state, some);
            }
        }
        for (int64_t bucket = 0; bucket < self->buckets; bucket++) {
            self->starts[chunk * self->buckets + bucket] =
                state->counts[bucket][0] + state->counts[bucket][1];
        }
    }
    return NDS_NO_FAULT;
}

/* The row past the last chunk gets each bucket's end. Returns the total. */
static int64_t counts_to_starts(const pass *self) {
    int64_t *ends = self->starts + self->chunks * self->buckets, total = 0;
    memset(ends, 0, (size_t)self->buckets * sizeof *ends);
    for (const int64_t *counts = self->starts; counts < ends; counts += self->buckets) {
        for (int64_t bucket = 0; bucket < self->buckets; bucket++) {
            ends[bucket] += counts[bucket];
        }
    }
    for (int64_t bucket = 0; bucket < self->buckets; bucket++) {
        ends[bucket] = total += ends[bucket];
    }
    for (int64_t at = self->chunks * self->buckets - 1; at >= 0; at--) {
        self->starts[at] = self->starts[at + self->buckets] - self->starts[at];
    }
    return total;
}

NDS_INLINE void write_buffer(char *restrict to, const uint64_t *buffer, int64_t count,
                             int64_t width) {
    for (int64_t i = 0; i < count; i++) {
        nds_store_index(to, i, (int64_t)buffer[i], width);
    }
    nds_prefetch_span(to, BUFFERED * width + NDS_CACHE_LINE - 1, BUFFERED * width);
}

/* Writes no more than was counted, even if another thread has changed the keys since. */
NDS_INLINE void flush_buffer(pass *self, sorter *state, const int64_t *limits, int64_t bucket,
                             int64_t count) {
    char *to = self->target + state->cursors[bucket] * self->target_width;
    const uint64_t *buffer = state->buffers + bucket * BUFFERED;
    state->next[bucket] = (uint32_t)bucket * BUFFERED;
    if (NDS_UNLIKELY(count > limits[bucket] - state->cursors[bucket])) {
        nds_atomic_store(&self->failed, 1);
        return;
    }
    if (self->target_width == 4) {
        write_buffer(to, buffer, count, 4);
    } else {
        write_buffer(to, buffer, count, 8);
    }
    state->cursors[bucket] += count;
}

NDS_INLINE void move_items(pass *self, sorter *state, const int64_t *limits, batch some, int shift,
                           bool are_keys) {
    const int position_bits = self->all.position_bits;
    const uint64_t mask = (UINT64_C(1) << (self->kept_bits + position_bits)) - 1;
#pragma GCC unroll 4
    for (int64_t i = 0; i < some.n; i++) {
        uint64_t item = (uint64_t)some.items[i];
        uint64_t position = (uint64_t)(some.positions ? some.positions[i] : some.first + i);
        int64_t bucket = (int64_t)(item >> shift);
        uint32_t slot = state->next[bucket]++;
        state->buffers[slot] = !are_keys    ? item & mask
                               : shift == 0 ? position
                                            : (item << position_bits | position) & mask;
        if (NDS_UNLIKELY(slot % BUFFERED == BUFFERED - 1)) {
            flush_buffer(self, state, limits, bucket, BUFFERED);
        }
    }
}

static void move_matches(pass *self, sorter *state, const int64_t *limits, batch some) {
    int64_t found[FEW_GROUPS], width = self->target_width;
    NDS_SIMD(rows)->match_keys(state->matches, found, some.items, some.n, self->buckets);
    for (int64_t bucket = 0; bucket < self->buckets; bucket++) {
        int64_t count = found[bucket], left = limits[bucket] - state->cursors[bucket];
        char *to = self->target + state->cursors[bucket] * width;
        if (count > left) {
            nds_atomic_store(&self->failed, 1);
        } else if (count > 0) {
            bool in_place = width == 8 && count + NDS_BATCH_SLACK <= left;
            NDS_SIMD(masks)->decode(in_place ? (int64_t *)(void *)to : state->positions,
                                    state->matches[bucket], 0, count, some.first,
                                    count * 1000 / some.n);
            NDS_SIMD(integers)->narrow(to, state->positions, in_place ? 0 : count, width);
            nds_prefetch_span(to + count * width, NDS_CACHE_LINE, count * width);
            state->cursors[bucket] += count;
        }
    }
}

static void move_batch(pass *self, sorter *state, const int64_t *limits, batch some) {
    batch in_order = {some.n, some.items, NULL, some.first};
    if (matches_keys(self)) {
        move_matches(self, state, limits, some);
    } else if (self->entries) {
        move_items(self, state, limits, in_order, bucket_shift(self), false);
    } else if (some.positions) {
        move_items(self, state, limits, some, self->kept_bits, true);
    } else if (self->kept_bits == 0) {
        move_items(self, state, limits, in_order, 0, true);
    } else {
        move_items(self, state, limits, in_order, self->kept_bits, true);
    }
}

static int64_t move_chunks(const void *context, nds_range chunks) {
    pass *self = (pass *)context;
    sorter *state = (sorter *)(void *)chunks.scratch;
    for (int64_t chunk = chunks.first; chunk < chunks.end; chunk++) {
        const int64_t *limits = self->starts + (chunk + 1) * self->buckets;
        for (int64_t bucket = 0; bucket < self->buckets; bucket++) {
            state->next[bucket] = (uint32_t)bucket * BUFFERED;
            state->cursors[bucket] = limits[bucket - self->buckets];
        }
        for (nds_range left = chunk_of(self, chunk); left.first < left.end;
             left.first += NDS_BATCH) {
            batch some = read_batch(self, state, left);
            if (some.n > 0) {
                move_batch(self, state, limits, some);
            }
        }
        for (int64_t bucket = 0; bucket < self->buckets; bucket++) {
            flush_buffer(self, state, limits, bucket, state->next[bucket] % BUFFERED);
            /* A key that has since become the ignored one would leave a gap. */
            if (state->cursors[bucket] != limits[bucket]) {
                nds_atomic_store(&self->failed, 1);
            }
        }
    }
    return NDS_NO_FAULT;
}

static nds_status sort_in_passes(unsorted all, const nds_keys *keys, const int64_t *entries,
                                 nds_fault *fault);

/* What one bucket holds after the pass. */
static unsorted bucket_of(const pass *self, int64_t bucket) {
    const int64_t *ends = self->starts + self->chunks * self->buckets;
    int64_t start = bucket > 0 ? ends[bucket - 1] : 0, first_group = bucket << self->kept_bits;
    unsorted part = self->all;
    part.count = ends[bucket] - start;
    part.groups = nds_min(INT64_C(1) << self->kept_bits, part.groups - first_group);
    part.base += start, part.out += start * part.width, part.ends += first_group;
    return part;
}

static nds_status sort_buckets(const pass *self, int64_t first, int64_t end, bool in_passes) {
    bool copies = self->target == self->all.out; /* since the positions will replace the entries */
    int64_t longest = 0;
    for (int64_t bucket = first; copies && bucket < end; bucket++) {
        longest = nds_max(longest, bucket_of(self, bucket).count);
    }
    int64_t *copy = nds_allocate(longest, sizeof *copy);
    nds_status status = copy ? NDS_OK : NDS_NO_MEMORY;
    for (int64_t bucket = first; bucket < end && status == NDS_OK; bucket++) {
        unsorted part = bucket_of(self, bucket);
        const char *stored = self->target + (part.base - self->all.base) * self->target_width;
        NDS_SIMD(integers)->widen(copy, stored, copies ? part.count : 0, false, self->target_width);
        const int64_t *entries = copies ? copy : (const int64_t *)(const void *)stored;
        if (in_passes) {
            status = sort_in_passes(part, NULL, entries, NULL);
        } else {
            sort_in_cache(part, entries);
        }
    }
    nds_free(copy);
    return status;
}

static nds_status sort_short_buckets(const void *self, int64_t first, int64_t end) {
    return sort_buckets(self, first, end, false);
}

static nds_status sort_long_bucket(const void *self, int64_t bucket) {
    return sort_buckets(self, bucket, bucket + 1, true);
}

static nds_status run_pass(pass *self, nds_fault *fault) {
    int64_t cost = nds_ceil_div(self->all.count, self->chunks) * KEY_COST + 1;
    NDS_TRY(nds_parallel_for_with_scratch(self->chunks, cost, sizeof(sorter), count_chunks, self));
    if (nds_atomic_load(&self->failed)) {
        return nds_report_bad_key(self->keys, 1, fault);
    }
    int64_t total = counts_to_starts(self);
    if (self->keys) {
        nds_prefault_pages(self->target, total * self->target_width);
    }
    int64_t scratch = (int64_t)sizeof(sorter) + self->buckets * BUFFERED * 8;
    NDS_TRY(nds_parallel_for_with_scratch(self->chunks, cost, scratch, move_chunks, self));
    NDS_REQUIRE(!nds_atomic_load(&self->failed), "the keys changed during the call");
    int64_t *ends = self->starts + self->chunks * self->buckets;
    if (self->kept_bits == 0) {
        for (int64_t bucket = 0; bucket < self->buckets; bucket++) {
            self->all.ends[bucket] = self->all.base + ends[bucket];
        }
        return NDS_OK;
    }
    ends[-1] = 0; /* that start has served, and the ends become offsets */
    nds_row_work work = {KEY_COST, nds_max(2 * nds_grain(), 256), sort_short_buckets,
                         sort_long_bucket};
    return nds_for_rows((nds_rows){ends - 1, self->buckets}, &work, self);
}

static nds_status sort_in_passes(unsorted all, const nds_keys *keys, const int64_t *entries,
                                 nds_fault *fault) {
    pass self = {.all = all, .keys = keys, .entries = entries};
    int key_bits = nds_ceil_log2((uint64_t)all.groups);
    /* Few buckets fill fastest, but each should then fit the cache. */
    int64_t bucket_bits = nds_clamp(all.position_bits - 15, SPLIT_BUCKET_BITS, MOST_BUCKET_BITS);
    self.kept_bits = key_bits <= MOST_BUCKET_BITS ? 0 : key_bits - (int)bucket_bits;
    NDS_REQUIRE(self.kept_bits + all.position_bits < 64, "there are too many keys and groups");
    self.buckets = ((all.groups - 1) >> self.kept_bits) + 1;
    int team = nds_team_size(all.count, KEY_COST);
    self.chunks = team == 1 ? 1
                            : nds_clamp(all.count / (16 * BUFFERED * self.buckets), team,
                                        CHUNKS_PER_THREAD * team);
    self.chunks = nds_max(self.chunks, nds_ceil_div(all.count, UINT32_MAX)); /* counts are 32-bit */
    self.starts = nds_allocate((self.chunks + 1) * self.buckets, sizeof *self.starts);
    self.target_width = self.kept_bits + all.position_bits > 32 ? 8 : all.width;
    bool in_result = self.target_width == all.width;
    char *spare = nds_allocate(in_result ? 0 : all.count, 8);
    self.target = in_result ? all.out : spare;
    nds_status status = self.starts && spare ? run_pass(&self, fault) : NDS_NO_MEMORY;
    nds_free(spare);
    nds_free(self.starts);
    return status;
}

static nds_status sort_few_keys(unsorted all, const nds_keys *keys, nds_fault *fault) {
    int64_t *entries = nds_allocate(all.count, sizeof *entries), kept = 0;
    if (!entries) {
        return NDS_NO_MEMORY;
    }
    bool good = true;
    for (int64_t first = 0; good && first < all.count; first += NDS_BATCH) {
        good = nds_read_keys(keys, first, nds_min(NDS_BATCH, all.count - first), entries + first);
    }
    if (good) {
        for (int64_t i = 0; i < all.count; i++) {
            int64_t key = entries[i];
            entries[kept] = (int64_t)((uint64_t)key << all.position_bits) | i;
            kept += key >= 0;
        }
        all.count = kept;
        sort_in_cache(all, entries);
    }
    nds_free(entries);
    return good ? NDS_OK : nds_report_bad_key(keys, 1, fault);
}

static nds_status sort_keys(unsorted all, const nds_keys *keys, nds_fault *fault) {
    if (all.groups == 0) {
        return nds_check_keys(keys) == NDS_NO_FAULT ? NDS_OK : nds_report_bad_key(keys, 1, fault);
    }
    return all.count <= nds_min(CACHED_KEYS, nds_grain() / 8)
               ? sort_few_keys(all, keys, fault)
               : sort_in_passes(all, keys, NULL, fault);
}

nds_status nds_group_positions(const nds_array *keys, int key_count, const int64_t *groups,
                               const int64_t *ignore, uint64_t exempt, int64_t *offsets,
                               void *positions, int64_t width, nds_fault *fault) {
    NDS_REQUIRE(key_count > 0 && nds_is_shape(key_count, groups) &&
                    nds_shape_size(key_count, groups) < INT64_C(1) << 47,
                "groups is negative or too large");
    for (int axis = 0; axis < key_count; axis++) {
        NDS_REQUIRE(keys && nds_holds_keys(keys + axis) && nds_have_one_shape(keys + axis, keys),
                    "keys are not valid arrays of integers or bools, of one shape");
    }
    int64_t count = nds_shape_size(keys->ndim, keys->shape);
    NDS_REQUIRE(nds_is_index_width(width, count), "width is not 4 or 8, or is too narrow");
    NDS_REQUIRE(offsets && (positions || count == 0), "offsets or positions is NULL");
    nds_view *views = nds_allocate(key_count, sizeof *views);
    if (!views) {
        return NDS_NO_MEMORY;
    }
    for (int axis = 0; axis < key_count; axis++) {
        nds_view_init(views + axis, keys + axis);
    }
    nds_keys reader = {.views = views,
                       .bounds = groups,
                       .count = key_count,
                       .mode = NDS_STRICT,
                       .ignore = ignore,
                       .exempt = exempt};
    unsorted all = {.count = count,
                    .groups = nds_shape_size(key_count, groups),
                    .position_bits = nds_ceil_log2((uint64_t)count),
                    .ends = offsets + 1,
                    .out = positions,
                    .width = width};
    offsets[0] = 0;
    nds_status status = sort_keys(all, &reader, fault);
    nds_free(views);
    return status;
}

nds_status nds_group_indices_ignoring(const nds_array *keys, int64_t groups, const int64_t *ignore,
                                      int64_t *offsets, int64_t *positions, nds_fault *fault) {
    return nds_group_positions(keys, 1, &groups, ignore, 0, offsets, positions, 8, fault);
}

nds_status nds_group_indices(const nds_array *keys, int64_t groups, int64_t *offsets,
                             int64_t *positions, nds_fault *fault) {
    return nds_group_indices_ignoring(keys, groups, NULL, offsets, positions, fault);
}
