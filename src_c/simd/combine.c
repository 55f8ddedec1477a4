#include "simd/combine.h"

#include "array/items.h"
#include "simd/slots.h"

enum {
    SLOTS_AHEAD = 32,
    KEYS_AHEAD = 64,
    VALUES_AHEAD = 1024,
    ROWS_AHEAD = 12,
    SAMPLED = 32,
    SHORTEST_RUN = 8,
    PARTS = 4
};
enum { LONGEST_SHORT_ROW = 4, NEAR_BYTES = 128 << 10 };

/* ---- One value and one slot ---- */

/* What a loop is compiled for. */
typedef struct {
    nds_step step;
    int64_t width;
    nds_key_kind ranked;
    bool rarely_wins;
    int64_t columns; /* of a short row, or 1 */
} variant;

/* A NaN in the slot stays as it is, so that adding -0.0 changes no slot. */
NDS_INLINE void add_total(char *slot, double total, int64_t width) {
    double held = width == 4 ? load_float(slot) : load_double(slot), sum = held + total;
    if (NDS_UNLIKELY(sum != sum)) {
        if (held == held) {
            store_integer(slot, width == 4 ? 0x7FC00000 : UINT64_C(0x7FF8) << 48, width);
        }
    } else if (width == 4) {
        store_float(slot, (float)sum);
    } else {
        store_double(slot, sum);
    }
}

NDS_INLINE void add_to_swapped(char *slot, double total) {
    char native[8];
    for (int k = 0; k < 8; k++) {
        native[k] = slot[7 - k];
    }
    add_total(native, total, 8);
    for (int k = 0; k < 8; k++) {
        slot[7 - k] = native[k];
    }
}

NDS_INLINE void keep_lowest(char *slot, const char *value, int64_t width, bool rarely_wins) {
    int64_t held = load_signed(slot, 8), offered = load_signed(value, 8);
    if (rarely_wins && !NDS_UNLIKELY(offered <= held)) {
        return;
    }
    nds_store64(slot, (uint64_t)nds_min(held, offered));
    if (width == 16) {
        uint64_t position = nds_load64(slot + 8);
        /* The highest key must still beat a slot that has no position yet. */
        uint64_t wins = 0 - (uint64_t)((offered < held) | (position == INT64_MAX));
        nds_store64(slot + 8, position ^ ((position ^ nds_load64(value + 8)) & wins));
    }
}

NDS_INLINE void keep_best(char *slot, const char *value, const nds_ranking *by, variant of) {
    int64_t best = nds_better_item(load_signed(slot, of.width), load_signed(value, of.width),
                                   nds_ranking_as(*by, of.ranked, of.width));
    store_integer(slot, (uint64_t)best, of.width);
}

NDS_INLINE void add_times(char *slot, const char *value) {
    nds_time_sum held, more;
    memcpy(&held, slot, sizeof held);
    memcpy(&more, value, sizeof more);
    held = nds_add_times(held, more);
    memcpy(slot, &held, sizeof held);
}

NDS_INLINE void combine_one(char *slot, const char *value, const nds_ranking *by, variant of) {
    switch (of.step) {
    case NDS_STEP_COPY: nds_copy_item(slot, value, of.width); break;
    case NDS_STEP_COUNT: nds_store64(slot, nds_load64(slot) + 1); break;
    case NDS_STEP_ADD_INTEGER:
        store_integer(
            slot, (uint64_t)load_signed(slot, of.width) + (uint64_t)load_signed(value, of.width),
            of.width);
        break;
    case NDS_STEP_ADD_REAL:
        if (of.width == 4) {
            store_float(slot, load_float(slot) + load_float(value));
        } else {
            store_double(slot, load_double(slot) + load_double(value));
        }
        break;
    case NDS_STEP_ADD_FLOAT: store_double(slot, load_double(slot) + load_float(value)); break;
    case NDS_STEP_ADD_TOTAL: add_total(slot, load_double(value), of.width); break;
    case NDS_STEP_ADD_SWAPPED: add_to_swapped(slot, load_double(value)); break;
    case NDS_STEP_ADD_TIMES: add_times(slot, value); break;
    case NDS_STEP_LOWEST: keep_lowest(slot, value, of.width, of.rarely_wins); break;
    case NDS_STEP_KEEP_BEST: keep_best(slot, value, by, of); break;
    }
}

NDS_INLINE int64_t value_width(variant of) {
    return of.step == NDS_STEP_ADD_FLOAT ? 4 : of.step == NDS_STEP_ADD_TOTAL ? 8 : of.width;
}

/* A short row is loaded whole before it is stored, so that it can become one vector. Its slots are
 * doubles, or the words of NDS_STEP_LOWEST. */
NDS_INLINE void combine(char *slots, const char *values, const nds_ranking *by, variant of) {
    if (of.columns == 1) {
        combine_one(slots, values, by, of);
    } else if (of.step == NDS_STEP_LOWEST) {
        int64_t lowest[LONGEST_SHORT_ROW];
        for (int64_t k = 0; k < of.columns; k++) {
            lowest[k] = nds_min(load_signed(slots + 8 * k, 8), load_signed(values + 8 * k, 8));
        }
        for (int64_t k = 0; k < of.columns; k++) {
            nds_store64(slots + 8 * k, (uint64_t)lowest[k]);
        }
    } else {
        double sums[LONGEST_SHORT_ROW];
        for (int64_t k = 0; k < of.columns; k++) {
            sums[k] = load_double(slots + 8 * k) + (of.step == NDS_STEP_ADD_FLOAT
                                                        ? load_float(values + 4 * k)
                                                        : load_double(values + 8 * k));
        }
        for (int64_t k = 0; k < of.columns; k++) {
            store_double(slots + 8 * k, sums[k]);
        }
    }
}

/* ---- A batch of values. The loops take a copy of the updates, which their stores cannot alias. */

NDS_INLINE nds_spread spread_as(const char *items, int64_t cell_bytes, int64_t width) {
    int64_t changes = 0;
    uint64_t distance = 0;
    for (int64_t i = 0; i < SAMPLED; i++) {
        uint64_t step = (uint64_t)load_signed(items + (i + 1) * width, width) -
                        (uint64_t)load_signed(items + i * width, width);
        changes += step != 0;
        distance |= step ^ (0 - (step >> 63));
    }
    return changes <= SAMPLED / SHORTEST_RUN                ? NDS_IN_RUNS
           : distance < (uint64_t)(NEAR_BYTES / cell_bytes) ? NDS_NEAR
                                                            : NDS_SCATTERED;
}

static nds_spread spread_of(const char *items, int64_t n, int64_t width, int64_t cell_bytes) {
    return n <= SAMPLED ? NDS_SCATTERED
           : width == 4 ? spread_as(items, cell_bytes, 4)
                        : spread_as(items, cell_bytes, 8);
}

NDS_INLINE bool may_have_copies(variant of) {
    return of.width == 8 && (of.step == NDS_STEP_COUNT || of.step == NDS_STEP_ADD_INTEGER ||
                             of.step == NDS_STEP_ADD_REAL || of.step == NDS_STEP_ADD_FLOAT);
}

NDS_INLINE void update_copies(nds_updates u, variant of) {
    int64_t i = 0;
    for (; i + NDS_TABLE_COPIES <= u.n; i += NDS_TABLE_COPIES) {
#pragma GCC unroll 8
        for (int k = 0; k < NDS_TABLE_COPIES; k++) {
            combine(u.slots + k * u.copy_step + u.cells[i + k] * u.cell_step,
                    u.values + (i + k) * u.value_step, NULL, of);
        }
    }
    for (char *copy = u.slots; i < u.n; i++, copy += u.copy_step) {
        combine(copy + u.cells[i] * u.cell_step, u.values + i * u.value_step, NULL, of);
    }
}

/* Keeps the slot in a register during a run, so that no step waits for the store before it. The
 * order of the steps is the same as in the plain loop. */
NDS_INLINE void update_runs(nds_updates u, const nds_ranking *by, variant of) {
    for (int64_t i = 0; i < u.n;) {
        int64_t cell = u.cells[i];
        char held[16], *slot = u.slots + cell * u.cell_step;
        memcpy(held, slot, (size_t)of.width);
        for (; i + 4 <= u.n && ((u.cells[i] ^ cell) | (u.cells[i + 1] ^ cell) |
                                (u.cells[i + 2] ^ cell) | (u.cells[i + 3] ^ cell)) == 0;
             i += 4) {
#pragma GCC unroll 4
            for (int k = 0; k < 4; k++) {
                combine(held, u.values + (i + k) * u.value_step, by, of);
            }
        }
        for (; i < u.n && u.cells[i] == cell; i++) {
            combine(held, u.values + i * u.value_step, by, of);
        }
        memcpy(slot, held, (size_t)of.width);
    }
}

static bool has_one_cell(const int64_t *cells, int64_t n) {
    int64_t differences = cells[0] ^ cells[n - 1];
    for (int64_t i = 0, end = differences ? 0 : n; i < end; i++) {
        differences |= cells[i] ^ cells[0];
    }
    return differences == 0;
}

/* With no cells to compare, the exact steps become vector loops. */
NDS_INLINE void update_one_cell(nds_updates u, const nds_ranking *by, variant of) {
    char held[16], *slot = u.slots + u.cells[0] * u.cell_step;
    memcpy(held, slot, (size_t)of.width);
    for (int64_t i = 0; i < u.n; i++) {
        combine(held, u.values + i * value_width(of), by, of);
    }
    memcpy(slot, held, (size_t)of.width);
}

/* Cuts a batch of rising cells between runs, into parts of about one size. No two parts then share
 * a cell. Returns false if the cells do not rise, or if a run is too long. */
static bool cut_between_runs(const int64_t *cells, int64_t n, int64_t *cuts) {
    int64_t falls = 0;
    for (int64_t i = 1; i < n; i++) {
        falls |= cells[i] - cells[i - 1];
    }
    cuts[0] = 0;
    cuts[PARTS] = n;
    for (int k = 1; k < PARTS && falls >= 0; k++) {
        int64_t at = k * n / PARTS, next = (k + 1) * n / PARTS;
        if (cells[at] == cells[next - 1]) {
            return false;
        }
        while (cells[at] == cells[at - 1]) {
            at++;
        }
        cuts[k] = at;
    }
    return falls >= 0;
}

/* Takes one value from each part in turn. Their steps overlap in time, with no branch at the end of
 * a run, and each cell still gets its values in order. */
NDS_INLINE void update_parts(nds_updates u, const nds_ranking *by, variant of,
                             const int64_t *cuts) {
    int64_t starts[PARTS], shortest = u.n;
    for (int k = 0; k < PARTS; k++) {
        starts[k] = cuts[k];
        shortest = nds_min(shortest, cuts[k + 1] - cuts[k]);
    }
    for (int64_t i = 0; i < shortest; i++) {
#pragma GCC unroll 8
        for (int k = 0; k < PARTS; k++) {
            int64_t at = starts[k] + i;
            combine(u.slots + u.cells[at] * u.cell_step, u.values + at * u.value_step, by, of);
        }
    }
    for (int k = 0; k < PARTS; k++) {
        for (int64_t at = cuts[k] + shortest; at < cuts[k + 1]; at++) {
            combine(u.slots + u.cells[at] * u.cell_step, u.values + at * u.value_step, by, of);
        }
    }
}

NDS_INLINE void update_items(nds_updates u, const nds_ranking *by, variant of) {
    const int64_t step = of.columns * value_width(of);
    int64_t i = 0;
    if (u.prefetch) {
        for (int64_t k = 0; k < nds_min(u.n, SLOTS_AHEAD); k++) {
            NDS_PREFETCH(u.slots + u.cells[k] * u.cell_step);
        }
        for (; i < u.n - SLOTS_AHEAD; i++) {
            NDS_PREFETCH(u.slots + u.cells[i + SLOTS_AHEAD] * u.cell_step);
            combine(u.slots + u.cells[i] * u.cell_step, u.values + i * u.value_step, by, of);
        }
    } else if (of.columns == 1 && u.cell_step == of.width && u.value_step == step) {
#pragma GCC unroll 8
        for (; i < u.n; i++) {
            combine(u.slots + u.cells[i] * of.width, u.values + i * step, by, of);
        }
    }
#pragma GCC unroll 4
    for (; i < u.n; i++) {
        combine(u.slots + u.cells[i] * u.cell_step, u.values + i * u.value_step, by, of);
    }
}

NDS_INLINE void update_single_values(nds_updates u, const nds_ranking *by, variant of) {
    bool runs = of.step != NDS_STEP_COPY && u.spread == NDS_IN_RUNS;
    int64_t cuts[PARTS + 1];
    if (may_have_copies(of) && u.copy_step) {
        update_copies(u, of);
    } else if (runs && (of.step == NDS_STEP_COUNT || u.value_step == value_width(of)) &&
               has_one_cell(u.cells, u.n)) {
        update_one_cell(u, by, of);
    } else if (of.step == NDS_STEP_LOWEST && u.rarely_wins) {
        of.rarely_wins = true;
        update_items(u, by, of);
    } else if (!runs) {
        update_items(u, by, of);
    } else if (u.n > SAMPLED && cut_between_runs(u.cells, u.n, cuts)) {
        update_parts(u, by, of, cuts);
    } else {
        update_runs(u, by, of);
    }
}

/* A row has `count` times the variant's columns. */
NDS_INLINE void update_rows(nds_updates u, const nds_ranking *by, variant of, int64_t count) {
    int64_t columns = count * of.columns;
    for (int64_t i = 0; i < u.n; i++) {
        if (i + ROWS_AHEAD < u.n && u.prefetch) {
            nds_prefetch_item(u.slots + u.cells[i + ROWS_AHEAD] * u.cell_step, columns * of.width);
        }
        if (i + ROWS_AHEAD < u.n && u.picks) {
            nds_prefetch_item(u.values + u.picks[i + ROWS_AHEAD] * u.value_step,
                              columns * value_width(of));
        }
        char *slots = u.slots + u.cells[i] * u.cell_step;
        const char *values = u.values + (u.picks ? u.picks[i] : i) * u.value_step;
        NDS_INDEPENDENT
        for (int64_t k = 0; k < count; k++) {
            combine(slots + k * of.width, values + k * value_width(of), by, of);
        }
    }
}

/* Points, colours and joined terms are too short for a loop of vectors. */
NDS_INLINE void update_short_rows(nds_updates u, variant of, int64_t columns) {
    of.columns = columns;
    if (!u.picks) {
        update_items(u, NULL, of);
    } else if (u.prefetch || !u.picks_repeat) {
        update_rows(u, NULL, of, 1);
    } else {
#pragma GCC unroll 4
        for (int64_t i = 0; i < u.n; i++) {
            combine(u.slots + u.cells[i] * u.cell_step, u.values + u.picks[i] * u.value_step, NULL,
                    of);
        }
    }
}

NDS_INLINE void update_as(const nds_updates *updates, nds_step step, nds_key_kind ranked,
                          int64_t width) {
    const variant of = {step, width, ranked, false, 1};
    const nds_updates u = *updates;
    nds_ranking by;
    if (step == NDS_STEP_KEEP_BEST) {
        by = *u.by;
    }
    bool has_short_rows = width == 8 && (step == NDS_STEP_ADD_REAL || step == NDS_STEP_ADD_FLOAT ||
                                         step == NDS_STEP_LOWEST);
    if (u.columns == 1 && !u.picks) {
        update_single_values(u, &by, of);
    } else if (step == NDS_STEP_COPY || step == NDS_STEP_COUNT) {
        update_rows(u, &by, of, 1);
    } else if (has_short_rows && u.columns <= LONGEST_SHORT_ROW) {
        switch (u.columns) {
        case 1: update_short_rows(u, of, 1); break;
        case 2: update_short_rows(u, of, 2); break;
        case 3: update_short_rows(u, of, 3); break;
        default: update_short_rows(u, of, 4);
        }
    } else if (step == NDS_STEP_ADD_REAL && u.columns == 2) {
        update_rows(u, &by, of, 2);
    } else if (step == NDS_STEP_ADD_REAL && u.columns == 3) {
        update_rows(u, &by, of, 3);
    } else if (step == NDS_STEP_ADD_REAL && u.columns == 4) {
        update_rows(u, &by, of, 4);
    } else {
        update_rows(u, &by, of, u.columns);
    }
}

static void update_best(const nds_updates *u) {
    switch (u->by->kind * 32 + u->width) {
#define RANKED(kind, width)                                                                        \
    case kind * 32 + width: update_as(u, NDS_STEP_KEEP_BEST, kind, width); break;
        EVERY_RANKING
#undef RANKED
    }
}

#define EVERY_SUM_AND_SEARCH                                                                       \
    STEP(NDS_STEP_COUNT, 8)                                                                        \
    STEP(NDS_STEP_ADD_INTEGER, 1)                                                                  \
    STEP(NDS_STEP_ADD_INTEGER, 2)                                                                  \
    STEP(NDS_STEP_ADD_INTEGER, 4)                                                                  \
    STEP(NDS_STEP_ADD_INTEGER, 8)                                                                  \
    STEP(NDS_STEP_ADD_REAL, 4)                                                                     \
    STEP(NDS_STEP_ADD_REAL, 8)                                                                     \
    STEP(NDS_STEP_ADD_FLOAT, 8)                                                                    \
    STEP(NDS_STEP_ADD_TOTAL, 4)                                                                    \
    STEP(NDS_STEP_ADD_TOTAL, 8)                                                                    \
    STEP(NDS_STEP_ADD_TIMES, 16)                                                                   \
    STEP(NDS_STEP_LOWEST, 8)                                                                       \
    STEP(NDS_STEP_LOWEST, 16)

static void update(const nds_updates *u) {
    if (u->step == NDS_STEP_COPY) {
        NDS_BY_WIDTH(u->width, update_as, u, NDS_STEP_COPY, NDS_KEY_INTEGER)
        return;
    }
    switch (u->step * 32 + u->width) {
#define STEP(step, width)                                                                          \
    case step * 32 + width: update_as(u, step, NDS_KEY_INTEGER, width); break;
        EVERY_SUM_AND_SEARCH
#undef STEP
    case NDS_STEP_ADD_SWAPPED * 32 + 8:
        update_rows(*u, NULL, (variant){NDS_STEP_ADD_SWAPPED, 8, NDS_KEY_INTEGER, false, 1},
                    u->columns);
        break;
    default: update_best(u);
    }
}

/* ---- The same in one pass over the caller's keys ---- */

/* Volatile, so that the key that is checked is the one that is used, even if another thread is
 * rewriting it. */
NDS_INLINE bool read_key(nds_raw_keys keys, int64_t i, int64_t *key) {
    *key = keys.width == 4 ? ((const volatile int32_t *)keys.data)[i]
                           : ((const volatile int64_t *)keys.data)[i];
    if (NDS_UNLIKELY((uint64_t)*key >= (uint64_t)keys.bound)) {
        *key += keys.from_end && *key < 0 ? keys.bound : 0;
        return (uint64_t)*key < (uint64_t)keys.bound;
    }
    return true;
}

NDS_INLINE bool update_by_keys_of(nds_updates u, nds_raw_keys keys, variant of, int64_t key_width,
                                  int64_t copy_step, bool prefetch) {
    const int64_t step = value_width(of);
    int64_t i = 0, key;
    keys.width = key_width;
    for (; i + NDS_TABLE_COPIES <= u.n; i += NDS_TABLE_COPIES) {
        nds_prefetch_span(keys.data + i * key_width, NDS_STREAM_AHEAD, 1);
        if (of.step != NDS_STEP_COUNT) {
            nds_prefetch_span(keys.values, (i + VALUES_AHEAD) * keys.value_width, 1);
        }
#pragma GCC unroll 8
        for (int k = 0; k < NDS_TABLE_COPIES; k++) {
            if (prefetch) { /* which does no harm, whatever the key */
                key = nds_load_index(keys.data, i + k + KEYS_AHEAD, key_width);
                NDS_PREFETCH(
                    (const char *)((uintptr_t)u.slots + (uintptr_t)key * (uintptr_t)of.width));
            }
            if (!read_key(keys, i + k, &key)) {
                return false;
            }
            combine(u.slots + k * copy_step + key * of.width, u.values + (i + k) * step, NULL, of);
        }
    }
    for (char *copy = u.slots; i < u.n; i++, copy += copy_step) {
        if (!read_key(keys, i, &key)) {
            return false;
        }
        combine(copy + key * of.width, u.values + i * step, NULL, of);
    }
    return true;
}

NDS_INLINE bool update_by_keys_as(nds_updates u, nds_raw_keys keys, variant of, int64_t key_width) {
    if (may_have_copies(of) && u.copy_step) {
        return update_by_keys_of(u, keys, of, key_width, u.copy_step, false);
    }
    if (u.prefetch && u.n + KEYS_AHEAD <= keys.readable) {
        return update_by_keys_of(u, keys, of, key_width, 0, true);
    }
    if (of.step == NDS_STEP_LOWEST && u.rarely_wins) {
        of.rarely_wins = true;
        return update_by_keys_of(u, keys, of, key_width, 0, false);
    }
    return update_by_keys_of(u, keys, of, key_width, 0, false);
}

static bool update_by_keys(const nds_updates *u, const nds_raw_keys *keys) {
    switch (u->step * 32 + u->width) {
#define STEP(step, bytes)                                                                          \
    case step * 32 + bytes: {                                                                      \
        const variant of = {step, bytes, NDS_KEY_INTEGER, false, 1};                               \
        return keys->width == 4 ? update_by_keys_as(*u, *keys, of, 4)                              \
                                : update_by_keys_as(*u, *keys, of, 8);                             \
    }
        STEP(NDS_STEP_COPY, 8)
        EVERY_SUM_AND_SEARCH
#undef STEP
    default: return false;
    }
}

/* ---- From keys to cells ---- */

static bool mark_ignored(int64_t *keys, int64_t n, bool as_bools, int64_t ignore, int64_t bound) {
    uint64_t signs = 0;
    for (int64_t i = 0; as_bools && i < n; i++) {
        keys[i] = keys[i] != 0;
    }
    for (int64_t i = 0; i < n; i++) {
        uint64_t key = (uint64_t)keys[i], ignored = 0 - (uint64_t)(keys[i] == ignore);
        signs |= (key | ((uint64_t)bound - 1 - key)) & ~ignored;
        keys[i] = (int64_t)(key | ignored);
    }
    return signs >> 63 == 0;
}

/* An ignored item is replaced by the lowest there is, which is -1 or 0. */
#define LARGEST(type, bits, lowest)                                                                \
    {                                                                                              \
        type best = lowest, left_out = ignore ? (type) * ignore : lowest, seen = 0;                \
        left_out = ignore && (int64_t)left_out == *ignore ? left_out : lowest;                     \
        for (int64_t i = 0; i < n; i++) {                                                          \
            type item = (type)nds_load##bits(items + i * (bits / 8));                              \
            type kept = (type)(0 - (item != left_out));                                            \
            seen |= kept;                                                                          \
            item = (type)((item & kept) | (lowest & ~kept));                                       \
            best = item > best ? item : best;                                                      \
        }                                                                                          \
        bool all_ignored = n == 0 || (!seen && ignore && (int64_t)left_out == *ignore);            \
        bool too_large = lowest == 0 && (uint64_t)best >> 63;                                      \
        return all_ignored ? least : too_large ? INT64_MAX : nds_max(least, (int64_t)best);        \
    }

static int64_t largest(const char *items, int64_t n, bool is_signed, int64_t width,
                       const int64_t *ignore, int64_t least) {
    switch (is_signed ? -width : width) {
    case -1: LARGEST(int8_t, 8, -1)
    case -2: LARGEST(int16_t, 16, -1)
    case -4: LARGEST(int32_t, 32, -1)
    case -8: LARGEST(int64_t, 64, -1)
    case 1: LARGEST(uint8_t, 8, 0)
    case 2: LARGEST(uint16_t, 16, 0)
    case 4: LARGEST(uint32_t, 32, 0)
    default: LARGEST(uint64_t, 64, 0)
    }
}

static void append_coordinate(int64_t *restrict cells, const int64_t *coordinates, int64_t n,
                              int64_t bound) {
    for (int64_t i = 0; i < n; i++) {
        cells[i] = (cells[i] * bound + coordinates[i]) | (cells[i] | coordinates[i]) >> 63;
    }
}

NDS_INLINE void add_starts_as(int64_t *cells, int64_t lines, int64_t length, int64_t scale,
                              int64_t start, int64_t line_step, int64_t step) {
    enum { PATTERN = 64 };
    if (2 * length > PATTERN || lines * length < 2 * PATTERN) {
        for (int64_t line = 0; line < lines; line++, cells += length, start += line_step) {
            int64_t lane = start;
            for (int64_t i = 0; i < length; i++, lane += step) {
                cells[i] = (cells[i] * scale + lane) | cells[i] >> 63;
            }
        }
        return;
    }
    /* Short lines are taken several at a time, so that the inner loop is long. */
    int64_t pattern[PATTERN], together = PATTERN / length, period = together * length;
    for (int64_t line = 0, at = 0; line < together; line++) {
        for (int64_t i = 0; i < length; i++) {
            pattern[at++] = line * line_step + i * step;
        }
    }
    for (int64_t left = lines * length; left > 0; left -= period, start += together * line_step) {
        int64_t n = nds_min(left, period);
        for (int64_t i = 0; i < n; i++) {
            cells[i] = (cells[i] * scale + start + pattern[i]) | cells[i] >> 63;
        }
        cells += n;
    }
}

static void add_lane_starts(int64_t *cells, int64_t lines, int64_t length, int64_t scale,
                            int64_t start, int64_t line_step, int64_t step) {
    if (scale == 1) {
        add_starts_as(cells, lines, length, 1, start, line_step, step);
    } else {
        add_starts_as(cells, lines, length, scale, start, line_step, step);
    }
}

static void count_from(int64_t *out, int64_t n, int64_t first, int64_t step) {
    for (int64_t i = 0; i < n; i++, first += step) {
        out[i] = first;
    }
}

static void flag_within(uint8_t *restrict flags, int64_t *restrict cells, int64_t n, int64_t first,
                        int64_t count) {
    for (int64_t i = 0; i < n; i++) {
        cells[i] -= first;
        flags[i] = (uint64_t)cells[i] < (uint64_t)count;
    }
}

static void find_ends(int64_t *ends, const int64_t *cells, int64_t n) {
    int64_t lowest = INT64_MAX, highest = -1;
    for (int64_t i = 0; i < n; i++) {
        lowest = nds_min(lowest, cells[i] & INT64_MAX);
        highest = nds_max(highest, cells[i]);
    }
    ends[0] = lowest;
    ends[1] = highest;
}

NDS_DEFINE_TOPIC(combine) = {
    .update = update,
    .update_by_keys = update_by_keys,
    .spread_of = spread_of,
    .mark_ignored = mark_ignored,
    .largest = largest,
    .append_coordinate = append_coordinate,
    .add_lane_starts = add_lane_starts,
    .count_from = count_from,
    .flag_within = flag_within,
    .find_ends = find_ends,
};
