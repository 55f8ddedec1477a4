#include "simd/combine.h"

#include "simd/steps.h"

enum { ROWS_AHEAD = 12, PARTS = 4, SHORTEST_PARTED = 32 };

/* The loops take a copy of the updates, which their stores cannot alias. */

NDS_INLINE void update_copies(nds_updates u, variant of) {
    int64_t i = 0;
    for (; i + NDS_TABLE_COPIES <= u.n; i += NDS_TABLE_COPIES) {
        if (i % NDS_FETCH_EVERY == 0) {
            nds_fetch_some(u.ahead);
        }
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
        nds_fetch_some(u.ahead);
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
    const int64_t *cells[PARTS];
    const char *values[PARTS];
    int64_t shortest = u.n;
    for (int k = 0; k < PARTS; k++) {
        cells[k] = u.cells + cuts[k];
        values[k] = u.values + cuts[k] * u.value_step;
        shortest = nds_min(shortest, cuts[k + 1] - cuts[k]);
    }
    for (int64_t i = 0; i < shortest;) {
        nds_fetch_some(u.ahead);
        for (int64_t end = nds_min(i + NDS_FETCH_EVERY / PARTS, shortest); i < end; i++) {
#pragma GCC unroll 4
            for (int k = 0; k < PARTS; k++) {
                combine(u.slots + cells[k][i] * u.cell_step, values[k] + i * u.value_step, by, of);
            }
        }
    }
    for (int k = 0; k < PARTS; k++) {
        for (int64_t at = cuts[k] + shortest; at < cuts[k + 1]; at++) {
            combine(u.slots + u.cells[at] * u.cell_step, u.values + at * u.value_step, by, of);
        }
    }
}

NDS_INLINE void update_items(nds_updates u, const nds_ranking *by, variant of) {
    for (int64_t first = 0; first < u.n; first += NDS_FETCH_EVERY) {
        int64_t i = first, end = nds_min(first + NDS_FETCH_EVERY, u.n);
        nds_fetch_some(u.ahead);
        for (int64_t stop = prefetching_end(u, end); i < stop; i++) {
            NDS_PREFETCH(u.slots + u.cells[i + NDS_CELLS_AHEAD] * u.cell_step);
            combine(u.slots + u.cells[i] * u.cell_step, u.values + i * u.value_step, by, of);
        }
#pragma GCC unroll 4
        for (; i < end; i++) {
            combine(u.slots + u.cells[i] * u.cell_step, u.values + i * u.value_step, by, of);
        }
    }
}

NDS_INLINE bool wins_rarely(nds_updates u) {
    int wins = 0;
    for (int64_t i = 0; i < nds_min(u.n, TRIED); i++) {
        wins += may_win(u.slots + u.cells[i] * u.cell_step, u.values + i * u.value_step);
    }
    return wins == 0;
}

NDS_INLINE void update_single_values(nds_updates u, const nds_ranking *by, variant of) {
    bool runs = of.step != NDS_STEP_COPY && u.spread == NDS_IN_RUNS;
    /* Pairs of a key and a position make no vector loop, even for one cell. */
    bool has_pairs = of.step == NDS_STEP_LOWEST && of.width == 16;
    int64_t cuts[PARTS + 1];
    if (may_have_copies(of) && u.copy_step) {
        update_copies(u, of);
    } else if (runs && !has_pairs &&
               (of.step == NDS_STEP_COUNT || u.value_step == value_width(of)) &&
               has_one_cell(u.cells, u.n)) {
        update_one_cell(u, by, of);
    } else if (of.step == NDS_STEP_LOWEST && wins_rarely(u)) {
        of.rarely_wins = true;
        update_items(u, by, of);
    } else if (!runs) {
        update_items(u, by, of);
    } else if (u.n > SHORTEST_PARTED && cut_between_runs(u.cells, u.n, cuts)) {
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

/* Points and colours are common addends, and too short for a loop of vectors. */
NDS_INLINE void update_short_rows(nds_updates u, variant of, int64_t columns) {
    bool doubles = of.width == 8;
    of.columns = doubles ? columns : 1;
    if (doubles && !u.picks) {
        update_items(u, NULL, of);
    } else {
        update_rows(u, NULL, of, doubles ? 1 : columns);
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
    bool adds_reals = step == NDS_STEP_ADD_REAL || step == NDS_STEP_ADD_FLOAT;
    if (u.columns == 1 && !u.picks) {
        update_single_values(u, &by, of);
    } else if (step == NDS_STEP_COPY || step == NDS_STEP_COUNT) {
        update_rows(u, &by, of, 1);
    } else if (adds_reals && u.columns == 2) {
        update_short_rows(u, of, 2);
    } else if (adds_reals && u.columns == 3) {
        update_short_rows(u, of, 3);
    } else if (adds_reals && u.columns == 4) {
        update_short_rows(u, of, 4);
    } else {
        update_rows(u, &by, of, u.columns);
    }
}

/* Each variant's loops are a function of their own, which compiles far more quickly. */
#define STEP(step, width)                                                                          \
    static NDS_NOINLINE void update_##step##_##width(const nds_updates *u) {                       \
        update_as(u, step, NDS_KEY_INTEGER, width);                                                \
    }
#define RANKED(kind, width)                                                                        \
    static NDS_NOINLINE void update_##kind##_##width(const nds_updates *u) {                       \
        update_as(u, NDS_STEP_KEEP_BEST, kind, width);                                             \
    }
#define EVERY_STEP EVERY_COMMON_STEP STEP(NDS_STEP_ADD_TOTAL, 4) STEP(NDS_STEP_ADD_TIMES, 16)
EVERY_STEP
EVERY_RANKING
#undef STEP
#undef RANKED

static void update_best(const nds_updates *u) {
    switch (u->by->kind * 32 + u->width) {
#define RANKED(kind, width)                                                                        \
    case kind * 32 + width: update_##kind##_##width(u); break;
        EVERY_RANKING
#undef RANKED
    }
}

static void update(const nds_updates *u) {
    if (u->step == NDS_STEP_COPY) {
        NDS_BY_WIDTH(u->width, update_as, u, NDS_STEP_COPY, NDS_KEY_INTEGER)
        return;
    }
    switch (u->step * 32 + u->width) {
#define STEP(step, width)                                                                          \
    case step * 32 + width: update_##step##_##width(u); break;
        EVERY_STEP
#undef STEP
    case NDS_STEP_ADD_SWAPPED * 32 + 8:
        update_rows(*u, NULL, (variant){NDS_STEP_ADD_SWAPPED, 8, NDS_KEY_INTEGER, false, 1},
                    u->columns);
        break;
    default: update_best(u);
    }
}

NDS_DEFINE_TOPIC(combine) = {
    .update = update,
};
