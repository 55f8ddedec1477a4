#include "simd/lines.h"

#include "array/floats.h"
#include "array/items.h"
#include "array/pin.h"
#if TIER_AVX512
#include "simd/tiers/avx512/reals.h"
#elif TIER_AVX2
#include "simd/tiers/avx2/reals.h"
#endif

enum { PER_VECTOR = REGISTER_BYTES / 8, WIDEST = 8 * PER_VECTOR };

/* What a loop is compiled for. */
typedef struct {
    nds_addend type;
    bool picked, weighted;
    int64_t searched; /* the width of the elements of a search, or 0 for a sum */
    nds_key_kind ranked;
} variant;

NDS_INLINE double real_at(const char *items, int64_t i, nds_addend type) {
    return type == NDS_ADD_FLOATS ? (double)nds_float_of(nds_load32(items + 4 * i))
                                  : nds_double_of(nds_load64(items + 8 * i));
}

/* Returns line i, and prefetches `bytes` of a later one. */
NDS_INLINE const char *line_at(nds_lines lines, int64_t i, int64_t bytes, bool picked) {
    if (picked && lines.ahead) {
        const char *later = lines.items + lines.picks[i + lines.ahead] * lines.step;
        nds_prefetch_span(later, 0, bytes);
        nds_prefetch_span(later, bytes - 1, bytes > 8);
    }
    return lines.items + (picked ? lines.picks[i] : i) * lines.step;
}

/* The lines of one row. */
typedef struct {
    int64_t first, end;
    bool fresh;
} stretch;

/* The next three keep the totals of `columns` columns in registers while they go down the lines. */
#if TIER_X86
/* Compilers load two vectors of floats at once and then part them, which takes half as long again.
 */
NDS_INLINE void add_vectors(nds_total *totals, nds_lines lines, stretch row, int columns,
                            variant of) {
    const int64_t width = nds_addend_width(of.type);
    reals sums[MOST_REALS];
#pragma GCC unroll 16
    for (int i = 0; i < columns / PER_VECTOR; i++) {
        sums[i] = row.fresh ? reals_repeat(0)
                            : reals_load((const char *)(totals + i * PER_VECTOR), NDS_ADD_DOUBLES);
    }
    for (int64_t line = row.first; line < row.end; line++) {
        const char *items = line_at(lines, line, columns * width, of.picked);
        reals weight = reals_repeat(of.weighted ? lines.weights[line].real : 0);
#pragma GCC unroll 16
        for (int i = 0; i < columns / PER_VECTOR; i++) {
            reals values = reals_load(items + i * PER_VECTOR * width, of.type);
            sums[i] = reals_add(sums[i], of.weighted ? reals_multiply(weight, values) : values);
        }
    }
#pragma GCC unroll 16
    for (int i = 0; i < columns / PER_VECTOR; i++) {
        reals_store(totals + i * PER_VECTOR, sums[i]);
    }
}
#endif

NDS_INLINE void add_columns(nds_total *totals, nds_lines lines, stretch row, int columns,
                            variant of) {
#if TIER_X86
    if (of.type != NDS_ADD_INTEGERS && columns >= PER_VECTOR) {
        add_vectors(totals, lines, row, columns, of);
        return;
    }
#endif
    double real[WIDEST];
    uint64_t integer[WIDEST];
    for (int i = 0; i < columns; i++) {
        real[i] = row.fresh ? 0 : totals[i].real;
        integer[i] = row.fresh ? 0 : totals[i].integer;
    }
    for (int64_t line = row.first; line < row.end; line++) {
        const char *items = line_at(lines, line, columns * nds_addend_width(of.type), of.picked);
        nds_total weight = of.weighted ? lines.weights[line] : (nds_total){0};
#pragma GCC unroll 8
        for (int i = 0; i < columns; i++) {
            if (of.type == NDS_ADD_INTEGERS) {
                integer[i] += nds_load64(items + 8 * i) * (of.weighted ? weight.integer : 1);
            } else {
                double value = real_at(items, i, of.type);
                real[i] += of.weighted ? weight.real * value : value;
            }
        }
    }
    for (int i = 0; i < columns; i++) {
        if (of.type == NDS_ADD_INTEGERS) {
            totals[i].integer = integer[i];
        } else {
            totals[i].real = real[i];
        }
    }
}

#define DEFINE_SEARCH_COLUMNS(bits)                                                                \
    NDS_INLINE void search_columns##bits(nds_total *totals, nds_lines lines, stretch row,          \
                                         int columns, nds_ranking by, bool picked) {               \
        int##bits##_t best[WIDEST], keys[WIDEST];                                                  \
        for (int i = 0; i < columns; i++) {                                                        \
            best[i] =                                                                              \
                (int##bits##_t)(row.fresh ? nds_worst_item(by) : (int64_t)totals[i].integer);      \
            keys[i] = nds_key_of##bits(best[i], by);                                               \
        }                                                                                          \
        for (int64_t line = row.first; line < row.end; line++) {                                   \
            const char *items = line_at(lines, line, columns * (bits / 8), picked);                \
            for (int i = 0; i < columns; i++) {                                                    \
                int##bits##_t item = (int##bits##_t)nds_load##bits(items + i * (bits / 8));        \
                int##bits##_t key = nds_key_of##bits(item, by);                                    \
                best[i] = (int##bits##_t)(best[i] ^                                                \
                                          ((best[i] ^ item) & -(int##bits##_t)(key < keys[i])));   \
                keys[i] = key < keys[i] ? key : keys[i];                                           \
            }                                                                                      \
        }                                                                                          \
        for (int i = 0; i < columns; i++) {                                                        \
            totals[i].integer = (uint64_t)best[i];                                                 \
        }                                                                                          \
    }
DEFINE_SEARCH_COLUMNS(8)
DEFINE_SEARCH_COLUMNS(16)
DEFINE_SEARCH_COLUMNS(32)
DEFINE_SEARCH_COLUMNS(64)

/* Some rows, of which the columns before `done` are finished. */
typedef struct {
    nds_total *totals;
    nds_lines lines;
    const int64_t *offsets;
    int64_t count;
    bool fresh;
    nds_ranking by;
    int64_t done;
} batch;

/* Does as many sets of `columns` columns as are left. */
NDS_INLINE void reduce_columns(batch *some, int columns, variant of) {
    const nds_lines all = some->lines;
    const int64_t *offsets = some->offsets, base = offsets[0], count = some->count;
    const int64_t start = some->done, stop = start + (all.columns - start) / columns * columns;
    const nds_ranking by = nds_ranking_as(
        some->by, of.ranked, of.searched && of.searched < 8 ? of.searched : some->by.width);
    for (int64_t row = 0; start < stop && row < count; row++) {
        stretch own = {offsets[row] - base, offsets[row + 1] - base, some->fresh};
        for (int64_t column = start; column < stop; column += columns) {
            nds_total *totals = some->totals + row * all.columns + column;
            nds_lines lines = all;
            lines.items += column * (of.searched ? of.searched : nds_addend_width(of.type));
            switch (of.searched) {
            case 0: add_columns(totals, lines, own, columns, of); break;
            case 1: search_columns8(totals, lines, own, columns, by, of.picked); break;
            case 2: search_columns16(totals, lines, own, columns, by, of.picked); break;
            case 4: search_columns32(totals, lines, own, columns, by, of.picked); break;
            default: search_columns64(totals, lines, own, columns, by, of.picked);
            }
        }
    }
    some->done = stop;
}

NDS_INLINE void reduce_batch(batch *some, variant of) {
#if TIER_AVX512
    if (of.picked && of.type != NDS_ADD_INTEGERS && !of.searched) {
        reduce_columns(some, MOST_REALS * PER_VECTOR, of);
    }
#endif
    if (of.picked && WIDEST > 32) {
        reduce_columns(some, WIDEST, of);
    }
    if (of.picked && WIDEST > 16) {
        reduce_columns(some, 32, of);
    }
    reduce_columns(some, 16, of);
    if (of.picked) {
        reduce_columns(some, 8, of);
    }
    reduce_columns(some, 4, of);
    if (!of.searched) {
        reduce_columns(some, 3, of);
        reduce_columns(some, 2, of);
    }
    reduce_columns(some, 1, of);
}

NDS_INLINE void add_as(batch *some, nds_addend type) {
    if (some->lines.weights) {
        reduce_batch(some, (variant){.type = type, .picked = true, .weighted = true});
    } else if (some->lines.picks) {
        reduce_batch(some, (variant){.type = type, .picked = true});
    } else {
        reduce_batch(some, (variant){.type = type});
    }
}

static void add(nds_total *totals, const nds_lines *lines, const int64_t *offsets, int64_t count,
                bool fresh) {
    batch some = {totals, *lines, offsets, count, fresh, {0}, 0};
    NDS_BY_ADDEND(lines->type, add_as, &some)
}

NDS_INLINE void search(batch *some, bool picked, int64_t width) {
    if (width > 1 && some->by.kind == NDS_KEY_FLOAT) {
        reduce_batch(some, (variant){.picked = picked, .searched = width, .ranked = NDS_KEY_FLOAT});
    } else {
        reduce_batch(some,
                     (variant){.picked = picked, .searched = width, .ranked = NDS_KEY_INTEGER});
    }
}

static void keep_best(int64_t *totals, const nds_lines *lines, const int64_t *offsets,
                      int64_t count, bool fresh, const nds_ranking *by) {
    batch some = {(nds_total *)totals, *lines, offsets, count, fresh, *by, 0};
    if (!lines->picks) {
        lines->type == NDS_ADD_FLOATS ? search(&some, false, 4) : search(&some, false, 8);
        return;
    }
    switch (by->width) {
    case 1: search(&some, true, 1); break;
    case 2: search(&some, true, 2); break;
    case 4: search(&some, true, 4); break;
    default: search(&some, true, 8);
    }
}

static void add_times(nds_time_sum *totals, const nds_lines *given, const int64_t *offsets,
                      int64_t count, bool fresh) {
    nds_lines lines = *given;
    for (int64_t row = 0; row < count; row++) {
        int64_t first = offsets[row] - offsets[0], end = offsets[row + 1] - offsets[0];
        for (int64_t column = 0; column < lines.columns; column++, totals++) {
            nds_time_sum sum = fresh ? nds_time_sum_of(0) : *totals;
            lines.items = given->items + 8 * column;
            for (int64_t line = first; line < end; line++) {
                int64_t time = (int64_t)nds_load64(line_at(lines, line, 8, lines.picks));
                sum = nds_add_times(sum, nds_time_sum_of(time));
            }
            *totals = sum;
        }
    }
}

NDS_INLINE void gather_as(char *restrict out, int64_t out_step, nds_lines lines, int64_t n,
                          int64_t width) {
    if (lines.ahead) {
        for (int64_t i = 0; i < n; i++) {
            nds_copy_item(out + i * out_step, line_at(lines, i, width, true), width);
        }
        return;
    }
#pragma GCC unroll 4
    for (int64_t i = 0; i < n; i++) {
        nds_copy_item(out + i * out_step, lines.items + lines.picks[i] * lines.step, width);
    }
}

NDS_INLINE void gather_at_width(char *out, int64_t out_step, nds_lines lines, int64_t n,
                                int64_t width) {
    if (lines.step == width && out_step == width) {
        lines.step = width;
        gather_as(out, width, lines, n, width);
    } else {
        gather_as(out, out_step, lines, n, width);
    }
}

static void gather(char *out, int64_t out_step, const nds_lines *lines, int64_t n, int64_t width) {
    NDS_BY_WIDTH(width, gather_at_width, out, out_step, *lines, n);
}

NDS_INLINE void weigh_element(nds_total *out, const char *items, int64_t i, const char *weights,
                              int64_t line, nds_addend weight_type, nds_addend type) {
    if (type == NDS_ADD_INTEGERS) {
        out[i].integer = nds_load64(weights + 8 * line) * nds_load64(items + 8 * i);
    } else {
        out[i].real = real_at(weights, line, weight_type) * real_at(items, i, type);
    }
}

NDS_INLINE void weigh_as(nds_total *out, nds_lines lines, int64_t n, const char *weights,
                         nds_addend weight_type, nds_addend type) {
    if (lines.columns == 1) {
        NDS_INDEPENDENT
        for (int64_t i = 0; i < n; i++) {
            weigh_element(out, lines.items, i, weights, i, weight_type, type);
        }
        return;
    }
    for (int64_t line = 0; line < n; line++) {
        NDS_INDEPENDENT
        for (int64_t i = line * lines.columns; i < (line + 1) * lines.columns; i++) {
            weigh_element(out, lines.items, i, weights, line, weight_type, type);
        }
    }
}

static void weigh(nds_total *out, const nds_lines *lines, int64_t n, const char *weights,
                  nds_addend weight_type) {
    if (weight_type == NDS_ADD_FLOATS) {
        NDS_BY_ADDEND(lines->type, weigh_as, out, *lines, n, weights, NDS_ADD_FLOATS)
    } else {
        NDS_BY_ADDEND(lines->type, weigh_as, out, *lines, n, weights, NDS_ADD_DOUBLES)
    }
}

/* Reads the first pick, and moves on to the next. */
NDS_INLINE bool next_real(double *value, nds_raw_picks *of, bool weighted) {
    uint64_t index = nds_pinned((uint64_t)nds_load_index(of->indices.data, 0, of->index_width));
    if (NDS_UNLIKELY(index >= (uint64_t)of->bound)) {
        return false;
    }
    *value = real_at(of->table + (int64_t)index * of->step, 0, of->type);
    of->indices.data += of->indices.step;
    if (weighted) {
        *value *= real_at(of->weights.data, 0, of->weight_type);
        of->weights.data += of->weights.step;
    }
    return true;
}

NDS_INLINE void prefetch_picks(const nds_raw_picks *of, bool weighted) {
    nds_prefetch_span(of->indices.data, NDS_STREAM_AHEAD, 1);
    nds_prefetch_span(of->weights.data, NDS_STREAM_AHEAD, weighted);
}

NDS_INLINE bool gather_reals_as(nds_total *out, nds_raw_picks of, int64_t n, bool weighted) {
    of.indices.step = of.index_width, of.weights.step = nds_addend_width(of.weight_type);
    int64_t i = 0;
    for (; i + 8 <= n; i += 8) {
        prefetch_picks(&of, weighted);
#pragma GCC unroll 8
        for (int k = 0; k < 8; k++) {
            if (!next_real(&out[i + k].real, &of, weighted)) {
                return false;
            }
        }
    }
    while (i < n && next_real(&out[i].real, &of, weighted)) {
        i++;
    }
    return i == n;
}

NDS_INLINE bool add_to_slots(double *slots, nds_raw_picks *of, int64_t n, bool weighted) {
    prefetch_picks(of, weighted);
#pragma GCC unroll 8
    for (int k = 0; k < NDS_SUM_SLOTS; k++) {
        double value;
        if (k >= n) {
            break;
        }
        if (!next_real(&value, of, weighted)) {
            return false;
        }
        slots[k] += value;
    }
    return true;
}

NDS_INLINE bool sum_reals_as(nds_total *totals, nds_raw_picks all, int64_t length, int64_t count,
                             bool weighted) {
    for (int64_t row = 0; row < count; row++) {
        nds_raw_picks of = all;
        double slots[NDS_SUM_SLOTS] = {0};
        int64_t left = length;
        for (; left >= NDS_SUM_SLOTS; left -= NDS_SUM_SLOTS) {
            if (!add_to_slots(slots, &of, NDS_SUM_SLOTS, weighted)) {
                return false;
            }
        }
        if (left > 0 && !add_to_slots(slots, &of, left, weighted)) {
            return false;
        }
        totals[row].real = NDS_FOLDED(slots);
        all.indices.data += all.indices.line_step;
        if (weighted) {
            all.weights.data += all.weights.line_step;
        }
    }
    return true;
}

/* A `length` of 0 stands for a gather with no sums. */
NDS_INLINE bool read_reals_as(nds_total *out, nds_raw_picks of, int64_t length, int64_t n,
                              nds_addend weight_type, bool weighted) {
    of.weight_type = weight_type;
    return length ? sum_reals_as(out, of, length, n, weighted)
                  : gather_reals_as(out, of, n, weighted);
}

NDS_INLINE bool read_reals_by(nds_total *out, nds_raw_picks of, int64_t length, int64_t n,
                              nds_addend type, int64_t index_width) {
    of.type = type, of.index_width = index_width;
    return !of.weights.data ? read_reals_as(out, of, length, n, NDS_ADD_DOUBLES, false)
           : of.weight_type == NDS_ADD_FLOATS
               ? read_reals_as(out, of, length, n, NDS_ADD_FLOATS, true)
               : read_reals_as(out, of, length, n, NDS_ADD_DOUBLES, true);
}

static bool read_reals(nds_total *out, const nds_raw_picks *picks, int64_t length, int64_t n) {
    if (picks->type == NDS_ADD_FLOATS) {
        return picks->index_width == 4 ? read_reals_by(out, *picks, length, n, NDS_ADD_FLOATS, 4)
                                       : read_reals_by(out, *picks, length, n, NDS_ADD_FLOATS, 8);
    }
    return picks->index_width == 4 ? read_reals_by(out, *picks, length, n, NDS_ADD_DOUBLES, 4)
                                   : read_reals_by(out, *picks, length, n, NDS_ADD_DOUBLES, 8);
}

static bool gather_reals(nds_total *out, const nds_raw_picks *picks, int64_t n) {
    return read_reals(out, picks, 0, n);
}

/* Whole sets of SLOTS products go to a slot each, and the slots are then halved in turn. */
NDS_INLINE double dot(const char *a, const char *b, int64_t n, nds_addend type) {
    enum { SLOTS = 16 };
    double total = 0;
    int64_t done = 0;
    if (n >= SLOTS) {
        double slots[SLOTS] = {0};
        for (; done + SLOTS <= n; done += SLOTS) {
#pragma GCC unroll 1
            for (int i = 0; i < SLOTS; i++) {
                slots[i] += real_at(a, done + i, type) * real_at(b, done + i, type);
            }
        }
#pragma GCC unroll 4
        for (int half = SLOTS / 2; half > 0; half /= 2) {
            for (int i = 0; i < half; i++) {
                slots[i] += slots[i + half];
            }
        }
        total = slots[0];
    }
    for (; done < n; done++) {
        total += real_at(a, done, type) * real_at(b, done, type);
    }
    return total;
}

NDS_INLINE void dots_as(double *out, nds_lines lines, const char *vectors, const int64_t *offsets,
                        int64_t count, nds_addend type) {
    int64_t bytes = lines.columns * nds_addend_width(type);
    for (int64_t row = 0, i = 0; row < count; row++, vectors += bytes) {
        for (int64_t end = offsets[row + 1] - offsets[0]; i < end; i++) {
            const char *line = line_at(lines, i, nds_min(bytes, 8 * NDS_CACHE_LINE), true);
            out[i] = dot(line, vectors, lines.columns, type);
        }
    }
}

static void dots(double *out, const nds_lines *lines, const char *vectors, const int64_t *offsets,
                 int64_t count) {
    if (lines->type == NDS_ADD_FLOATS) {
        dots_as(out, *lines, vectors, offsets, count, NDS_ADD_FLOATS);
    } else {
        dots_as(out, *lines, vectors, offsets, count, NDS_ADD_DOUBLES);
    }
}

NDS_DEFINE_TOPIC(lines) = {
    .add = add,
    .add_times = add_times,
    .keep_best = keep_best,
    .gather = gather,
    .weigh = weigh,
    .gather_reals = gather_reals,
    .sum_reals = read_reals,
    .dots = dots,
};
