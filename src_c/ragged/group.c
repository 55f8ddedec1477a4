/* A stable counting sort of positions by key. Many groups take more than one pass: the first deals
 * by the key's high bits, and leaves the other bits above each position. */
#include "array/check.h"
#include "array/indices.h"
#include "array/items.h"
#include "ragged/rows.h"
#include "runtime/memory.h"
#include "runtime/touch.h"
#include "simd/loops/rows.h"

enum { MOST_LABEL_BITS = 11, SPLIT_LABEL_BITS = 9, TRAY = 32, KEY_COST = 24 };
enum { CACHED_KEYS = 1 << 15, CHUNKS_PER_THREAD = 4, FEW_GROUPS = 24 };

/* A stretch of the result that is still to be sorted. */
typedef struct {
    int64_t count;
    int64_t groups;
    int position_bits;
    int64_t base;  /* where it starts in the whole result */
    int64_t *ends; /* of its groups */
    int64_t *out;
} stretch;

typedef struct {
    stretch all;
    const nds_view *keys;   /* the caller's, in the first pass */
    const int64_t *entries; /* a key above a position, in later ones */
    int kept_bits;          /* of a key, for the next pass */
    int64_t labels;
    int64_t chunks;
    int64_t *starts; /* [chunks + 1][labels]; at first, counts */
    volatile bool keys_changed;
} pass;

static void sort_in_cache(stretch part, const int64_t *entries) {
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
        part.out[part.ends[entries[i] >> part.position_bits]++ - part.base] =
            entries[i] & position_mask;
    }
}

static nds_range chunk_of(const pass *self, int64_t chunk) {
    int64_t length = nds_ceil_div(self->all.count, self->chunks);
    return (nds_range){chunk * length, nds_min((chunk + 1) * length, self->all.count), NULL};
}

/* Returns NULL if there is a bad key, whose position goes to `bad`. */
static const int64_t *read_batch(const pass *self, int64_t first, int64_t n, int64_t *buffer,
                                 int64_t *bad) {
    if (self->entries) {
        return self->entries + first;
    }
    *bad = nds_read_indices(self->keys, first, n, self->all.groups, NDS_STRICT, buffer);
    return *bad == NDS_NO_FAULT ? buffer : NULL;
}

static int label_shift(const pass *self) {
    return self->kept_bits + (self->entries ? self->all.position_bits : 0);
}

/* Few counters would each wait for their own last step, so vectors match each group in turn. */
static bool matches_keys(const pass *self) {
    return self->keys && self->all.groups <= FEW_GROUPS && nds_simd->rows->match_keys;
}

static int64_t count_labels(const void *context, nds_range chunks) {
    const pass *self = context;
    const int shift = label_shift(self);
    int64_t buffer[NDS_BATCH], bad = NDS_NO_FAULT;
    for (int64_t chunk = chunks.first; chunk < chunks.end; chunk++) {
        /* Two sets, so that a run of one label does not wait on one counter. */
        uint32_t counts[1 << MOST_LABEL_BITS][2];
        memset(counts, 0, (size_t)self->labels * sizeof *counts);
        for (nds_range left = chunk_of(self, chunk); left.first < left.end;
             left.first += NDS_BATCH) {
            int64_t n = nds_min(NDS_BATCH, left.end - left.first);
            const int64_t *batch = read_batch(self, left.first, n, buffer, &bad);
            if (!batch) {
                return bad;
            }
            if (matches_keys(self)) {
                uint64_t words[FEW_GROUPS][NDS_BATCH / 64];
                int64_t found[FEW_GROUPS];
                nds_simd->rows->match_keys(words, found, batch, n, self->labels);
                for (int64_t label = 0; label < self->labels; label++) {
                    counts[label][0] += (uint32_t)found[label];
                }
                continue;
            }
#pragma GCC unroll 2
            for (int64_t i = 1; i < n; i += 2) {
                counts[batch[i - 1] >> shift][0]++;
                counts[batch[i] >> shift][1]++;
            }
            counts[batch[n - 1] >> shift][0] += (uint32_t)(n % 2);
        }
        for (int64_t label = 0; label < self->labels; label++) {
            self->starts[chunk * self->labels + label] = counts[label][0] + counts[label][1];
        }
    }
    return NDS_NO_FAULT;
}

/* The row past the last chunk gets each label's end. */
static void counts_to_starts(const pass *self) {
    int64_t start = 0;
    for (int64_t label = 0; label < self->labels; label++) {
        int64_t *at = self->starts + label;
        for (int64_t chunk = 0; chunk < self->chunks; chunk++, at += self->labels) {
            int64_t count = *at;
            *at = start;
            start += count;
        }
        *at = start;
    }
}

/* Entries gather in a small tray for each label, and reach memory as whole cache lines. */
typedef struct {
    uint32_t next[1 << MOST_LABEL_BITS]; /* each tray's first free slot */
    int64_t cursors[1 << MOST_LABEL_BITS];
    uint64_t slots[];
} trays;

/* Writes no more than was counted, even if another thread has changed the keys since. */
NDS_INLINE void empty_tray(pass *self, trays *held, const int64_t *limits, int64_t label,
                           int64_t count) {
    int64_t *to = self->all.out + held->cursors[label];
    held->next[label] = (uint32_t)label * TRAY;
    if (NDS_UNLIKELY(count > limits[label] - held->cursors[label])) {
        self->keys_changed = true;
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        to[i] = (int64_t)held->slots[label * TRAY + i];
    }
    nds_prefetch_span((char *)to, TRAY * sizeof *to + NDS_CACHE_LINE - 1, TRAY * sizeof *to);
    held->cursors[label] += count;
}

NDS_INLINE void deal_batch(pass *self, trays *held, const int64_t *limits, const int64_t *batch,
                           int64_t first, int64_t n, int shift, bool are_keys) {
    const int position_bits = self->all.position_bits;
    const uint64_t mask = (UINT64_C(1) << (self->kept_bits + position_bits)) - 1;
#pragma GCC unroll 4
    for (int64_t i = 0; i < n; i++) {
        uint64_t value = (uint64_t)batch[i], position = (uint64_t)(first + i);
        int64_t label = (int64_t)(value >> shift);
        uint32_t slot = held->next[label]++;
        held->slots[slot] = !are_keys    ? value & mask
                            : shift == 0 ? position
                                         : (value << position_bits | position) & mask;
        if (NDS_UNLIKELY(slot % TRAY == TRAY - 1)) {
            empty_tray(self, held, limits, label, TRAY);
        }
    }
}

static void deal_matches(pass *self, int64_t *cursors, const int64_t *limits, const int64_t *keys,
                         int64_t first, int64_t n) {
    uint64_t words[FEW_GROUPS][NDS_BATCH / 64];
    int64_t found[FEW_GROUPS], staged[NDS_BATCH + NDS_BATCH_SLACK];
    nds_simd->rows->match_keys(words, found, keys, n, self->labels);
    for (int64_t label = 0; label < self->labels; label++) {
        int64_t count = found[label], room = limits[label] - cursors[label];
        int64_t *to = self->all.out + cursors[label];
        if (count > room) {
            self->keys_changed = true;
        } else if (count > 0) {
            bool in_place = count + NDS_BATCH_SLACK <= room;
            nds_simd->decode(in_place ? to : staged, words[label], 0, count, first,
                             count * 1000 / n);
            memcpy(to, staged, in_place ? 0 : (size_t)count * sizeof *to);
            nds_prefetch_span((char *)(to + count), NDS_CACHE_LINE, count * 8);
            cursors[label] += count;
        }
    }
}

static int64_t deal_chunks(const void *context, nds_range chunks) {
    pass *self = (pass *)context;
    trays *held = (trays *)(void *)chunks.scratch;
    int64_t buffer[NDS_BATCH], bad;
    for (int64_t chunk = chunks.first; chunk < chunks.end; chunk++) {
        const int64_t *limits = self->starts + (chunk + 1) * self->labels;
        for (int64_t label = 0; label < self->labels; label++) {
            held->next[label] = (uint32_t)label * TRAY;
            held->cursors[label] = limits[label - self->labels];
        }
        for (nds_range left = chunk_of(self, chunk); left.first < left.end;
             left.first += NDS_BATCH) {
            int64_t n = nds_min(NDS_BATCH, left.end - left.first);
            const int64_t *batch = read_batch(self, left.first, n, buffer, &bad);
            if (!batch) {
                self->keys_changed = true;
            } else if (matches_keys(self)) {
                deal_matches(self, held->cursors, limits, batch, left.first, n);
            } else if (self->entries) {
                deal_batch(self, held, limits, batch, left.first, n, label_shift(self), false);
            } else if (self->kept_bits == 0) {
                deal_batch(self, held, limits, batch, left.first, n, 0, true);
            } else {
                deal_batch(self, held, limits, batch, left.first, n, self->kept_bits, true);
            }
        }
        for (int64_t label = 0; label < self->labels; label++) {
            empty_tray(self, held, limits, label, held->next[label] % TRAY);
        }
    }
    return NDS_NO_FAULT;
}

static nds_status sort_in_passes(stretch all, const nds_view *keys, const int64_t *entries,
                                 nds_fault *fault);

/* What one label holds, once its entries are dealt. */
static stretch bucket_of(const pass *self, int64_t label) {
    const int64_t *ends = self->starts + self->chunks * self->labels;
    int64_t start = label > 0 ? ends[label - 1] : 0, first_group = label << self->kept_bits;
    stretch part = self->all;
    part.count = ends[label] - start;
    part.groups = nds_min(INT64_C(1) << self->kept_bits, part.groups - first_group);
    part.base += start, part.out += start, part.ends += first_group;
    return part;
}

static nds_status sort_buckets(const pass *self, int64_t first, int64_t end, bool in_passes) {
    int64_t longest = 0;
    for (int64_t label = first; label < end; label++) {
        longest = nds_max(longest, bucket_of(self, label).count);
    }
    int64_t *entries = nds_allocate(longest, sizeof *entries);
    nds_status status = entries ? NDS_OK : NDS_NO_MEMORY;
    for (int64_t label = first; label < end && status == NDS_OK; label++) {
        stretch part = bucket_of(self, label);
        memcpy(entries, part.out, (size_t)part.count * sizeof *entries);
        if (in_passes) {
            status = sort_in_passes(part, NULL, entries, NULL);
        } else {
            sort_in_cache(part, entries);
        }
    }
    nds_free(entries);
    return status;
}

static nds_status sort_short_buckets(const void *self, int64_t first, int64_t end) {
    return sort_buckets(self, first, end, false);
}

static nds_status sort_long_bucket(const void *self, int64_t label) {
    return sort_buckets(self, label, label + 1, true);
}

static nds_status run_pass(pass *self, nds_fault *fault) {
    int64_t cost = nds_ceil_div(self->all.count, self->chunks) * KEY_COST;
    NDS_TRY(nds_report(nds_parallel_for(self->chunks, cost, count_labels, self), NDS_OUT_OF_BOUNDS,
                       fault));
    counts_to_starts(self);
    if (self->keys) {
        nds_touch_pages((char *)self->all.out, self->all.count * 8);
    }
    int64_t tray_bytes = (int64_t)sizeof(trays) + self->labels * TRAY * 8;
    NDS_TRY(nds_parallel_for_with_scratch(self->chunks, cost, tray_bytes, deal_chunks, self));
    NDS_REQUIRE(!self->keys_changed, "the keys changed during the call");
    int64_t *ends = self->starts + self->chunks * self->labels;
    if (self->kept_bits == 0) {
        for (int64_t label = 0; label < self->labels; label++) {
            self->all.ends[label] = self->all.base + ends[label];
        }
        return NDS_OK;
    }
    ends[-1] = 0; /* that start has served, and the ends become offsets */
    nds_row_work work = {KEY_COST, nds_max(2 * nds_grain(), 256), sort_short_buckets,
                         sort_long_bucket};
    return nds_for_rows((nds_rows){ends - 1, self->labels}, &work, self);
}

static nds_status sort_in_passes(stretch all, const nds_view *keys, const int64_t *entries,
                                 nds_fault *fault) {
    pass self = {.all = all, .keys = keys, .entries = entries};
    int key_bits = nds_ceil_log2((uint64_t)all.groups);
    /* Few labels deal fastest, but each bucket should then fit the cache. */
    int64_t label_bits = nds_clamp(all.position_bits - 15, SPLIT_LABEL_BITS, MOST_LABEL_BITS);
    self.kept_bits = key_bits <= MOST_LABEL_BITS ? 0 : key_bits - (int)label_bits;
    NDS_REQUIRE(self.kept_bits + all.position_bits < 64, "there are too many keys and groups");
    self.labels = ((all.groups - 1) >> self.kept_bits) + 1;
    int team = nds_team_size(all.count, KEY_COST);
    self.chunks = team == 1 ? 1
                            : nds_clamp(all.count / (16 * TRAY * self.labels), team,
                                        CHUNKS_PER_THREAD * team);
    self.chunks = nds_max(self.chunks, nds_ceil_div(all.count, UINT32_MAX)); /* counts are 32-bit */
    self.starts = nds_allocate((self.chunks + 1) * self.labels, sizeof *self.starts);
    nds_status status = self.starts ? run_pass(&self, fault) : NDS_NO_MEMORY;
    nds_free(self.starts);
    return status;
}

static nds_status sort_few_keys(stretch all, const nds_view *keys, nds_fault *fault) {
    int64_t *entries = nds_allocate(all.count, sizeof *entries), bad = NDS_NO_FAULT;
    if (!entries) {
        return NDS_NO_MEMORY;
    }
    for (int64_t first = 0; first < all.count && bad == NDS_NO_FAULT; first += NDS_BATCH) {
        bad = nds_read_indices(keys, first, nds_min(NDS_BATCH, all.count - first), all.groups,
                               NDS_STRICT, entries + first);
    }
    if (bad == NDS_NO_FAULT) {
        for (int64_t i = 0; i < all.count; i++) {
            entries[i] = entries[i] << all.position_bits | i;
        }
        sort_in_cache(all, entries);
    }
    nds_free(entries);
    return nds_report(bad, NDS_OUT_OF_BOUNDS, fault);
}

nds_status nds_group_indices(const nds_array *keys, int64_t groups, int64_t *offsets,
                             int64_t *positions, nds_fault *fault) {
    NDS_REQUIRE(nds_holds_integers(keys), "keys is not a valid array of integers");
    NDS_REQUIRE(groups >= 0 && groups < INT64_C(1) << 47, "groups is negative or too large");
    nds_view view;
    nds_view_init(&view, keys);
    int64_t count = view.walk.size;
    NDS_REQUIRE(offsets && (positions || count == 0), "offsets or positions is NULL");
    stretch all = {count, groups, nds_ceil_log2((uint64_t)count), 0, offsets + 1, positions};
    offsets[0] = 0;
    if (groups == 0) {
        return nds_report(count > 0 ? 0 : NDS_NO_FAULT, NDS_OUT_OF_BOUNDS, fault);
    }
    return count <= nds_min(CACHED_KEYS, nds_grain() / 8) ? sort_few_keys(all, &view, fault)
                                                          : sort_in_passes(all, &view, NULL, fault);
}
