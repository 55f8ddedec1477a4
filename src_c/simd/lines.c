#include "simd/lines.h"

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

/* The lines of one row. */
typedef struct {
    int64_t first, end;
    bool fresh;
} stretch;

/* The next three keep the totals of `columns` columns in registers while they go down the lines. */
#if TIER_X86
/* The last vector starts at the column `last`, and may overlap the one before. Left to themselves,
 * compilers load two vectors of floats at once and then part them, which takes half as long again.
 */
NDS_INLINE void add_vectors(nds_total *totals, nds_lines lines, stretch row, int count,
                            int64_t last, variant of) {
    const int64_t width = nds_addend_width(of.type);
    reals sums[MOST_REALS];
#define COLUMN(i) ((i) == count - 1 ? last : (i) * PER_VECTOR)
#pragma GCC unroll 16
    for (int i = 0; i < count; i++) {
        sums[i] = row.fresh ? reals_repeat(0)
                            : reals_load((const char *)(totals + COLUMN(i)), NDS_ADD_DOUBLES);
    }
    for (int64_t line = row.first; line < row.end; line++) {
        const char *items = nds_line_at(lines, line, count * PER_VECTOR * width, of.picked);
        reals weight = reals_repeat(of.weighted ? lines.weights[line].real : 0);
#pragma GCC unroll 16
        for (int i = 0; i < count; i++) {
            reals values = reals_load(items + COLUMN(i) * width, of.type);
            sums[i] = reals_add(sums[i], of.weighted ? reals_multiply(weight, values) : values);
        }
    }
#pragma GCC unroll 16
    for (int i = 0; i < count; i++) {
        reals_store(totals + COLUMN(i), sums[i]);
    }
#undef COLUMN
}
#endif

NDS_INLINE void add_columns(nds_total *totals, nds_lines lines, stretch row, int columns,
                            variant of) {
#if TIER_X86
    if (of.type != NDS_ADD_INTEGERS && columns >= PER_VECTOR) {
        add_vectors(totals, lines, row, columns / PER_VECTOR, columns - PER_VECTOR, of);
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
        const char *items =
            nds_line_at(lines, line, columns * nds_addend_width(of.type), of.picked);
        nds_total weight = of.weighted ? lines.weights[line] : (nds_total){0};
#pragma GCC unroll 8
        for (int i = 0; i < columns; i++) {
            if (of.type == NDS_ADD_INTEGERS) {
                integer[i] += nds_load64(items + 8 * i) * (of.weighted ? weight.integer : 1);
            } else {
                double value = nds_real_at(items, i, of.type);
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
            const char *items = nds_line_at(lines, line, columns * (bits / 8), picked);            \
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

NDS_INLINE void reduce_few_columns(batch *some, variant of) {
    reduce_columns(some, 4, of);
    if (!of.searched) {
        reduce_columns(some, 3, of);
        reduce_columns(some, 2, of);
    }
    reduce_columns(some, 1, of);
}

NDS_INLINE void reduce_batch(batch *some, variant of) {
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
    reduce_few_columns(some, of);
}

#if TIER_X86
/* Adds the next `columns`, which take so many vectors. */
NDS_INLINE void add_band(batch *some, int64_t columns, int vectors, variant of) {
    const int64_t *offsets = some->offsets, base = offsets[0], count = some->count;
    const bool fresh = some->fresh;
    nds_total *totals = some->totals + some->done;
    nds_lines lines = some->lines;
    lines.items += some->done * nds_addend_width(of.type);
    for (int64_t row = 0; row < count; row++, totals += lines.columns) {
        stretch own = {offsets[row] - base, offsets[row + 1] - base, fresh};
        add_vectors(totals, lines, own, vectors, columns - PER_VECTOR, of);
    }
}
#endif

/* Each pass over the picks costs a wrong branch for each row, so it takes all the columns that the
 * registers can hold. */
NDS_INLINE void add_picked(batch *some, variant of) {
#if TIER_X86
    if (of.type != NDS_ADD_INTEGERS) {
        for (int64_t columns; some->done + PER_VECTOR <= some->lines.columns;
             some->done += columns) {
            columns = nds_min(some->lines.columns - some->done, MOST_REALS * PER_VECTOR);
            switch (nds_ceil_div(columns, PER_VECTOR)) {
#define VECTORS(n)                                                                                 \
    case n: add_band(some, columns, n <= MOST_REALS ? n : 0, of); break;
#define FOUR_FROM(n) VECTORS(n) VECTORS(n + 1) VECTORS(n + 2) VECTORS(n + 3)
                FOUR_FROM(1) FOUR_FROM(5) FOUR_FROM(9) FOUR_FROM(13)
#undef FOUR_FROM
#undef VECTORS
            }
        }
        reduce_few_columns(some, of);
        return;
    }
#endif
    reduce_batch(some, of);
}

NDS_INLINE void add_as(batch *some, nds_addend type) {
    if (some->lines.weights) {
        add_picked(some, (variant){.type = type, .picked = true, .weighted = true});
    } else if (some->lines.picks || nds_addend_width(type) == 2) {
        add_picked(some, (variant){.type = type, .picked = true});
    } else {
        reduce_batch(some, (variant){.type = type});
    }
}

static void add(nds_total *totals, const nds_lines *lines, const int64_t *offsets, int64_t count,
                bool fresh) {
    batch some = {totals, *lines, offsets, count, fresh, {0}, 0};
    if (lines->type == NDS_ADD_HALVES) {
        add_as(&some, NDS_ADD_HALVES);
    } else if (lines->type == NDS_ADD_BFLOATS) {
        add_as(&some, NDS_ADD_BFLOATS);
    } else {
        NDS_BY_ADDEND(lines->type, add_as, &some)
    }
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
                int64_t time = (int64_t)nds_load64(nds_line_at(lines, line, 8, lines.picks));
                sum = nds_add_times(sum, nds_time_sum_of(time));
            }
            *totals = sum;
        }
    }
}

NDS_DEFINE_TOPIC(lines) = {
    .add = add,
    .add_times = add_times,
    .keep_best = keep_best,
};
