#include "find/fold.h"

#include "array/copy.h"
#include "simd/copy.h"
#include "simd/extremum.h"

enum { PADDED_TO = 32, SHORT_LINE_BYTES = 256 };
enum { SHORT_RUN = 64, LARGEST_WINDOW = 256 };
enum { JOINED_LENGTH = 128, WORTH_JOINING = 4 };

/* Packs lines `pitch` bytes apart. */
static const char *stage(const nds_fold_plan *plan, nds_grid items, int64_t lines, int64_t length,
                         int64_t pitch, void *buffer) {
    nds_copy_grid((nds_grid){buffer, pitch, plan->width}, items, lines, length, plan->width);
    if (plan->swap) {
        NDS_SIMD(copy)->swap_bytes(buffer, buffer, lines * pitch / plan->swap, plan->swap);
    }
    return buffer;
}

/* Folds `count` lines of `n` items. */
static void fold_lines(const nds_fold_plan *plan, nds_fold_buffers *buffers, nds_partials results,
                       nds_grid lines, int64_t count, int64_t n, nds_series series) {
    /* A short line is padded to whole vectors, which beats a scalar tail. The results that the
     * padding gives are never used. */
    int64_t padded = (n + PADDED_TO - 1) / PADDED_TO * PADDED_TO, pitch = padded * plan->width;
    bool staged = plan->staged || (padded > n && pitch <= SHORT_LINE_BYTES);
    int64_t most =
        staged ? nds_min(NDS_ACROSS_LINES, NDS_FOLD_STAGING_BYTES / pitch) : NDS_ACROSS_LINES;
    nds_start_partials(plan->reducer, nds_partials_from(results, n), staged ? padded - n : 0);
    for (int64_t done = 0; done < count; done += most) {
        nds_grid some = {lines.data + done * lines.line_step, lines.line_step, lines.step};
        int64_t length = nds_min(most, count - done);
        const char *items =
            staged ? stage(plan, some, length, n, pitch, buffers->staging) : some.data;
        plan->reducer->across(plan->reducer, results, items, staged ? padded : n, length,
                              staged ? pitch : lines.line_step,
                              (nds_series){series.first + done * series.step, series.step});
    }
}

/* How many lines of `n` items to read as one, which then fills whole vectors; 1 if they are too few
 * or do not follow on from each other. */
static int64_t lines_to_join(nds_grid lines, int64_t count, int64_t n) {
    if (n > PADDED_TO || lines.line_step != n * lines.step) {
        return 1;
    }
    int64_t joined = PADDED_TO >> nds_lowest_bit((uint64_t)n);
    if (joined * n > NDS_LONGEST_JOINED) {
        joined /= 2;
    }
    while (2 * joined * n <= JOINED_LENGTH) {
        joined *= 2;
    }
    return count >= WORTH_JOINING * joined ? joined : 1;
}

bool nds_lines_join(const nds_fold_plan *plan) {
    nds_dim line = nds_walk_inner(&plan->kept), column = nds_walk_inner(&plan->reduced);
    nds_grid lines = {NULL, column.step[NDS_SRC], line.step[NDS_SRC]};
    return line.extent > 1 && lines_to_join(lines, column.extent, line.extent) > 1;
}

/* Folds `count` times `joined` lines into `joined` sets of results, and then merges those. */
static void fold_joined_lines(const nds_fold_plan *plan, nds_fold_buffers *buffers,
                              nds_partials results, nds_grid lines, int64_t count, int64_t joined,
                              int64_t n, nds_series series) {
    nds_partials sets = {buffers->joined[0], buffers->joined[1], buffers->joined[2]};
    nds_start_partials(plan->reducer, sets, joined * n);
    lines.line_step *= joined;
    fold_lines(plan, buffers, sets, lines, count, joined * n,
               (nds_series){series.first, series.step * joined});
    for (int64_t set = 0; set < joined; set++) {
        for (int64_t i = set * n; i < (set + 1) * n; i++) {
            sets.positions[i] += set * series.step;
        }
        plan->reducer->merge(results, nds_partials_from(sets, set * n), n);
    }
}

static void fold_across(const nds_fold_plan *plan, nds_fold_buffers *buffers, nds_partials results,
                        char *data, int64_t n, int64_t first, int64_t end) {
    nds_dim inner = nds_walk_inner(&plan->reduced);
    nds_cursor cursor;
    nds_cursor_start(&cursor, &plan->reduced, first, end);
    for (nds_tile run; nds_next_run(&cursor, INT64_MAX, &run);) {
        nds_series series = {run.offset[NDS_DST], inner.step[NDS_DST]};
        nds_grid lines = {data + run.offset[NDS_SRC], inner.step[NDS_SRC],
                          nds_walk_inner(&plan->kept).step[NDS_SRC]};
        int64_t joined = lines_to_join(lines, run.length, n), done = 0;
        if (joined > 1) {
            fold_joined_lines(plan, buffers, results, lines, run.length / joined, joined, n,
                              series);
            done = run.length / joined * joined;
        }
        if (done < run.length) {
            lines.data += done * lines.line_step, series.first += done * series.step;
            fold_lines(plan, buffers, results, lines, run.length - done, n, series);
        }
    }
}

int64_t nds_plan_windows(nds_fold_plan *plan) {
    const nds_walk *window = &plan->reduced;
    int64_t run = nds_walk_inner(&plan->kept).extent, last_position = 0;
    bool in_pieces = plan->staged || window->ndim > 1 || (plan->kept.ndim > 1 && run < SHORT_RUN);
    if (!plan->across || !in_pieces || window->size < 1 || window->size > NDS_ACROSS_LINES ||
        window->size * plan->width > LARGEST_WINDOW) {
        return 0;
    }
    for (int d = 0; d < window->ndim; d++) {
        last_position += (window->dims[d].extent - 1) * window->dims[d].step[NDS_DST];
    }
    if (last_position >= window->size) {
        return 0; /* a broadcast axis leaves gaps between the positions */
    }
    nds_walk_sort(&plan->reduced, NDS_DST);
    int64_t most =
        nds_min(NDS_FOLD_STAGING_BYTES / (window->size * plan->width), NDS_ACROSS_LENGTH);
    return most > run ? most - most % run : most;
}

/* Line i of the staging buffer holds item i of every window, so one call folds them all. */
void nds_fold_windows(const nds_fold_plan *plan, nds_fold_buffers *buffers, nds_partials results,
                      char *data, nds_tile tile) {
    int64_t n = tile.lines * tile.length;
    nds_grid from = {NULL, nds_walk_line_step(&plan->kept, NDS_SRC),
                     nds_walk_inner(&plan->kept).step[NDS_SRC]};
    char *line = (char *)buffers->staging;
    nds_cursor cursor;
    nds_cursor_start(&cursor, &plan->reduced, 0, plan->reduced.size);
    for (nds_tile item; nds_next_run(&cursor, 1, &item); line += n * plan->width) {
        from.data = data + item.offset[NDS_SRC];
        stage(plan, from, tile.lines, tile.length, tile.length * plan->width, line);
    }
    plan->reducer->across(plan->reducer, results, (const char *)buffers->staging, n,
                          plan->reduced.size, n * plan->width, (nds_series){0, 1});
}

/* Feeds lanes to the reducer, in pieces that fit the staging buffer if they need it. */
static void fold_lanes(const nds_fold_plan *plan, nds_fold_buffers *buffers, nds_partials results,
                       nds_lanes all, nds_series series) {
    int64_t step = nds_walk_inner(&plan->reduced).step[NDS_SRC];
    int64_t longest =
        plan->staged ? nds_min(all.length, NDS_FOLD_STAGING_BYTES / plan->width) : all.length;
    int64_t most = nds_min(
        plan->staged ? NDS_FOLD_STAGING_BYTES / plan->width / longest : all.count, NDS_ALONG_LANES);
    for (int64_t done = 0; done < all.length; done += longest) {
        for (int64_t lane = 0; lane < all.count; lane += most) {
            nds_lanes some = all;
            some.items += lane * all.step + done * step;
            some.length = nds_min(longest, all.length - done);
            some.count = nds_min(most, all.count - lane);
            if (plan->staged) {
                nds_grid grid = {(char *)some.items, all.step, step};
                some.step = some.length * plan->width;
                some.items =
                    stage(plan, grid, some.count, some.length, some.step, buffers->staging);
            }
            int64_t position = series.first + lane * all.position_step + done * series.step;
            plan->reducer->along(plan->reducer, nds_partials_from(results, all.shared ? 0 : lane),
                                 &some, (nds_series){position, series.step});
        }
    }
}

static void fold_along(const nds_fold_plan *plan, nds_fold_buffers *buffers, nds_partials results,
                       char *data, int64_t n, int64_t first, int64_t end) {
    int64_t result_step = nds_walk_inner(&plan->kept).step[NDS_SRC];
    int64_t line_step = nds_walk_line_step(&plan->reduced, NDS_SRC);
    int64_t line_positions = nds_walk_line_step(&plan->reduced, NDS_DST);
    nds_cursor cursor;
    nds_cursor_start(&cursor, &plan->reduced, first, end);
    for (nds_tile tile; nds_next_tile(&cursor, &tile);) {
        /* The lanes of one call are the lines of the tile or the results, whichever are more. */
        bool shared = tile.lines > n;
        for (int64_t i = 0; i < (shared ? n : tile.lines); i++) {
            nds_lanes lanes = {data + tile.offset[NDS_SRC] + i * (shared ? result_step : line_step),
                               tile.length,
                               shared ? tile.lines : n,
                               shared ? line_step : result_step,
                               shared,
                               shared ? line_positions : 0};
            nds_series series = {tile.offset[NDS_DST] + (shared ? 0 : i * line_positions),
                                 nds_walk_inner(&plan->reduced).step[NDS_DST]};
            fold_lanes(plan, buffers, nds_partials_from(results, shared ? i : 0), lanes, series);
        }
    }
}

void nds_fold(const nds_fold_plan *plan, nds_fold_buffers *buffers, nds_partials results,
              char *data, int64_t n, int64_t first, int64_t end) {
    (plan->across ? fold_across : fold_along)(plan, buffers, results, data, n, first, end);
}
