/* Each cell belongs to one thread, which reads the indices in order, so no sum depends on the team.
 * Threads share out the first axis of the result, or if that is short, one of the other two. */
#include "select/add_along.h"

#include <string.h>

#include "array/check.h"
#include "array/indices.h"
#include "runtime/float_mode.h"
#include "runtime/parallel.h"

enum { ENTRY, PLACE, COLUMN, AXES };
/* A box is cleared just before it is added to, so it should fit in the cache. */
enum { BOX_BYTES = 1 << 16, SHORTEST_LINE = 4, AHEAD = 24 };

typedef struct {
    const nds_array *values;
    const nds_array *indices;
    const nds_array *out;
    nds_mode mode;
    bool by_lines; /* one index serves all columns */
    int cut;       /* the axis on which each entry is cut into parts */
    int64_t parts;
} add_job;

/* A part of the result. */
typedef struct {
    int64_t first[AXES];
    int64_t extent[AXES];
} add_box;

NDS_INLINE void add_item(char *cell, const char *value, int64_t width) {
    if (width == sizeof(float)) {
        *(float *)cell += *(const float *)value;
    } else {
        *(double *)cell += *(const double *)value;
    }
}

NDS_INLINE void add_line(char *cells, const char *values, int64_t step, int64_t n, int64_t width) {
    if (step == width) {
        NDS_INDEPENDENT
        for (int64_t i = 0; i < n; i++) {
            add_item(cells + i * width, values + i * width, width);
        }
        return;
    }
    for (int64_t i = 0; i < n; i++) {
        add_item(cells + i * width, values + i * step, width);
    }
}

/* Moves the places that lie in the box to the front, counted from its start, and lists where each
 * stood. There is no branch, since a thread may own any share of them. */
NDS_INLINE int64_t keep_own(int64_t *places, int64_t n, const add_box *box, int16_t *stood) {
    uint64_t first = (uint64_t)box->first[PLACE], extent = (uint64_t)box->extent[PLACE];
    int64_t kept = 0;
    for (int64_t i = 0; i < n; i++) {
        uint64_t place = (uint64_t)places[i] - first;
        places[kept] = (int64_t)place;
        stood[kept] = (int16_t)i;
        kept += place < extent;
    }
    return kept;
}

/* Adds a tile in which every index names a single cell of the box. */
NDS_INLINE void add_all(const add_job *job, const nds_walk *walk, nds_tile tile, char *cells,
                        const char *values, const int64_t *places, int64_t width) {
    int64_t from = nds_walk_inner(walk).step[NDS_SRC], to = nds_walk_inner(walk).step[NDS_DST];
    int64_t next_values = nds_walk_line_step(walk, NDS_SRC);
    int64_t next_cells = nds_walk_line_step(walk, NDS_DST), scale = job->out->strides[PLACE];
    int64_t prefetched = job->out->strides[ENTRY] > 16 * BOX_BYTES ? tile.length - AHEAD : 0;
    for (int64_t line = 0; line < tile.lines; line++, places += tile.length) {
        char *lane = cells + line * next_cells;
        const char *items = values + line * next_values;
        int64_t i = 0;
        for (; i < prefetched; i++) {
            NDS_PREFETCH(lane + (i + AHEAD) * to + places[i + AHEAD] * scale);
            add_item(lane + i * to + places[i] * scale, items + i * from, width);
        }
        for (; i < tile.length; i++) {
            add_item(lane + i * to + places[i] * scale, items + i * from, width);
        }
    }
}

NDS_INLINE void add_tile(const add_job *job, const add_box *box, const nds_walk *walk,
                         nds_tile tile, char *cells, const char *values, int64_t *places,
                         int64_t width) {
    if (!job->by_lines && job->mode != NDS_MISSING &&
        box->extent[PLACE] == job->out->shape[PLACE]) {
        add_all(job, walk, tile, cells, values, places, width);
        return;
    }
    int64_t from = nds_walk_inner(walk).step[NDS_SRC], to = nds_walk_inner(walk).step[NDS_DST];
    int64_t scale = job->out->strides[PLACE], step = job->values->strides[COLUMN];
    int64_t columns = box->extent[COLUMN];
    int16_t stood[NDS_BATCH];
    for (int64_t line = 0; line < tile.lines; line++, places += tile.length) {
        char *lane = cells + line * nds_walk_line_step(walk, NDS_DST);
        const char *items = values + line * nds_walk_line_step(walk, NDS_SRC);
        int64_t kept = keep_own(places, tile.length, box, stood);
        for (int64_t i = 0; i < kept; i++) {
            if (i + AHEAD < kept) {
                NDS_PREFETCH(lane + stood[i + AHEAD] * to + places[i + AHEAD] * scale);
            }
            char *cell = lane + stood[i] * to + places[i] * scale;
            if (job->by_lines) {
                add_line(cell, items + stood[i] * from, step, columns, width);
            } else {
                add_item(cell, items + stood[i] * from, width);
            }
        }
    }
}

static void clear_box(const nds_array *out, const add_box *box, char *cells) {
    if (box->extent[COLUMN] == out->shape[COLUMN]) {
        memset(cells, 0, (size_t)(box->extent[ENTRY] * box->extent[PLACE] * out->strides[PLACE]));
        return;
    }
    for (int64_t place = 0; place < box->extent[PLACE]; place++) {
        memset(cells + place * out->strides[PLACE], 0,
               (size_t)(box->extent[COLUMN] * out->itemsize));
    }
}

/* Returns whether every index was good. */
static bool fill_box(const add_job *job, const add_box *box) {
    nds_array some = *job->indices;
    const char *values = job->values->data;
    char *cells = job->out->data;
    nds_walk walk;
    nds_walk_init(&walk);
    for (int axis = 0; axis < AXES; axis++) {
        cells += box->first[axis] * job->out->strides[axis];
        if (axis != PLACE) {
            some.shape[axis] = axis == COLUMN && job->by_lines ? 1 : box->extent[axis];
            some.data += box->first[axis] * some.strides[axis];
            values += box->first[axis] * job->values->strides[axis];
        }
        nds_walk_push(&walk, some.shape[axis], job->values->strides[axis],
                      axis == PLACE ? 0 : job->out->strides[axis]);
    }
    clear_box(job->out, box, cells);
    nds_view indices;
    nds_view_init(&indices, &some);
    int64_t batch[NDS_BATCH];
    for (int64_t first = 0; first < walk.size; first += NDS_BATCH) {
        int64_t n = nds_min(NDS_BATCH, walk.size - first), *places = batch;
        if (nds_read_indices(&indices, first, n, job->out->shape[PLACE], job->mode, places) !=
            NDS_NO_FAULT) {
            return false;
        }
        nds_cursor cursor;
        nds_cursor_start(&cursor, &walk, first, first + n);
        for (nds_tile tile; nds_next_tile(&cursor, &tile); places += tile.lines * tile.length) {
            char *to = cells + tile.offset[NDS_DST];
            const char *from = values + tile.offset[NDS_SRC];
            if (job->out->itemsize == sizeof(float)) {
                add_tile(job, box, &walk, tile, to, from, places, sizeof(float));
            } else {
                add_tile(job, box, &walk, tile, to, from, places, sizeof(double));
            }
        }
    }
    return true;
}

static int64_t fill_parts(const void *context, nds_range range) {
    const add_job *job = context;
    const int64_t *shape = job->out->shape;
    int64_t most = job->parts > 1 ? 1 : nds_ceil_div(BOX_BYTES, job->out->strides[ENTRY]);
    int64_t share = nds_ceil_div(shape[job->cut], job->parts);
    nds_float_mode mode = nds_default_float_mode();
    bool good = true;
    for (int64_t unit = range.first; good && unit < range.end; unit += most) {
        add_box box = {{unit / job->parts, 0, 0},
                       {nds_min(most, range.end - unit), shape[PLACE], shape[COLUMN]}};
        box.first[job->cut] = unit % job->parts * share;
        box.extent[job->cut] = nds_min(share, shape[job->cut] - box.first[job->cut]);
        good = box.extent[job->cut] <= 0 || fill_box(job, &box);
    }
    nds_restore_float_mode(mode);
    return good ? NDS_NO_FAULT : 0;
}

nds_status nds_add_along(const nds_array *values, const nds_array *indices, bool skip_negative,
                         const nds_array *out, nds_fault *fault) {
    NDS_REQUIRE(nds_have_like_items(values, out) && values->kind == NDS_FLOAT &&
                    values->itemsize >= 4 && nds_is_contiguous(out),
                "values and out are not float32 or float64 alike, or out is not contiguous");
    NDS_REQUIRE(nds_holds_integers(indices), "indices is not a valid array of integers");
    NDS_REQUIRE(values->ndim == AXES && out->ndim == AXES && nds_have_one_shape(values, indices) &&
                    values->shape[ENTRY] == out->shape[ENTRY] &&
                    values->shape[COLUMN] == out->shape[COLUMN],
                "the shapes of values, indices and out do not agree");
    int64_t entries = out->shape[ENTRY], columns = out->shape[COLUMN], width = out->itemsize;
    if (nds_shape_size(AXES, out->shape) == 0) {
        return NDS_OK;
    }
    nds_array packed = *out; /* an axis of length 1 may have come with any stride */
    packed.strides[COLUMN] = width;
    packed.strides[PLACE] = columns * width;
    packed.strides[ENTRY] = out->shape[PLACE] * columns * width;
    bool by_lines = indices->strides[COLUMN] == 0 && columns >= SHORTEST_LINE;
    add_job job = {values,   indices, &packed, skip_negative ? NDS_MISSING : NDS_FROM_END,
                   by_lines, PLACE,   1};

    int64_t additions = nds_min(values->shape[PLACE] * columns, INT64_C(1) << 48);
    int64_t cost = packed.strides[ENTRY] + additions * (by_lines ? 2 * width : 32);
    int team = nds_team_size(entries * 1024, nds_ceil_div(cost, 1024));
    if (entries < 2 * team) {
        /* A thread that owns some places must read all the indices, so there are no spare parts. */
        job.parts = entries % team ? team : 1;
        job.cut = !by_lines && columns * width >= job.parts * NDS_CACHE_LINE ? COLUMN : PLACE;
    }
    return nds_report(nds_parallel_for(entries * job.parts, cost / job.parts, fill_parts, &job),
                      NDS_OUT_OF_BOUNDS, fault);
}
