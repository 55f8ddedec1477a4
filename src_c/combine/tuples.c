/* A cell is the sum of its coordinates, each times a scale. The keys are seen as lines of one
 * length. A coordinate that is broadcast along the lines, or from one line to the next, is read
 * once for each line or column, and not once for each key. */
#include "combine/tuples.h"

#include <string.h>

#include "array/indices.h"
#include "simd/cells.h"

enum { SHORTEST_LINE = 4, LONGEST_PATTERN = 256, MOST_LINES = NDS_BATCH / SHORTEST_LINE + 2 };

typedef enum { BY_KEY, BY_LINE, BY_COLUMN } variation;

static variation variation_of(const nds_walk *walk, int64_t length) {
    nds_dim line = nds_walk_inner(walk);
    if (line.extent != length || length < SHORTEST_LINE) {
        return BY_KEY;
    }
    if (line.step[NDS_SRC] == 0) {
        return BY_LINE;
    }
    bool repeats = walk->ndim == 2 && walk->dims[0].step[NDS_SRC] == 0;
    return repeats && length <= LONGEST_PATTERN ? BY_COLUMN : BY_KEY;
}

/* The length of the lines of the last broadcast coordinate, or 0 if there is none. */
static int64_t line_length(const nds_tuple *keys) {
    for (int axis = keys->count - 1; axis >= 0; axis--) {
        const nds_walk *walk = &keys->views[axis].walk;
        if (variation_of(walk, nds_walk_inner(walk).extent) != BY_KEY) {
            return nds_walk_inner(walk).extent;
        }
    }
    return 0;
}

static void view_line_starts(nds_view *starts, const nds_view *view) {
    nds_walk_init(&starts->walk);
    for (const nds_dim *dim = view->walk.dims; dim < view->walk.dims + view->walk.ndim - 1; dim++) {
        nds_walk_push(&starts->walk, dim->extent, dim->step[NDS_SRC], 0);
    }
    starts->data = view->data, starts->width = view->width;
    starts->kind = view->kind, starts->swapped = view->swapped;
    starts->contiguous =
        starts->walk.ndim == 1 && starts->walk.dims[0].step[NDS_SRC] == view->width;
}

/* Adds up the coordinates that vary in one way, for `n` keys, lines or columns. */
static bool add_coordinates(const nds_tuple *keys, variation kind, int64_t length, int64_t first,
                            int64_t n, int64_t *totals) {
    uint64_t scale = 1;
    for (int axis = keys->count - 1; axis >= 0; scale *= (uint64_t)keys->bounds[axis--]) {
        const nds_view *view = &keys->views[axis];
        if (variation_of(&view->walk, length) != kind) {
            continue;
        }
        nds_view starts;
        if (kind == BY_LINE) {
            view_line_starts(&starts, view);
            view = &starts;
        }
        if (view->kind == NDS_BOOL ||
            !nds_add_indices(view, first, n, keys->bounds[axis], (int64_t)scale, totals)) {
            return false;
        }
    }
    return true;
}

static bool read_broadcast(const nds_tuple *keys, int64_t length, int64_t first, int64_t n,
                           int64_t *out) {
    int64_t by_line[MOST_LINES], by_column[LONGEST_PATTERN + NDS_PATTERN_SLACK];
    int64_t line = first / length, column = first % length,
            lines = nds_ceil_div(column + n, length);
    int64_t columns = length <= LONGEST_PATTERN ? length : 0;
    memset(by_line, 0, (size_t)lines * sizeof *by_line);
    memset(by_column, 0, (size_t)(columns + NDS_PATTERN_SLACK) * sizeof *by_column);
    if (!add_coordinates(keys, BY_LINE, length, line, lines, by_line) ||
        !add_coordinates(keys, BY_COLUMN, length, 0, columns, by_column)) {
        return false;
    }
    NDS_SIMD(cells)->add_outer(out, n, by_line, columns ? by_column : NULL, column, length);
    return true;
}

bool nds_read_plain_tuple(const nds_tuple *keys, int64_t first, int64_t n, int64_t *out) {
    int64_t length = line_length(keys);
    if (length == 0) {
        memset(out, 0, (size_t)n * sizeof *out);
    } else if (!read_broadcast(keys, length, first, n, out)) {
        return false;
    }
    return add_coordinates(keys, BY_KEY, length, first, n, out);
}
