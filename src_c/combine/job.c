#include "combine/job.h"

#include <string.h>

static void push_axis(nds_job *job, nds_write_axis axis) {
    nds_write_axis *outer = &job->axes[job->ndim - (job->ndim > 0)];
    if (axis.extent == 1) {
        return;
    }
    if (job->ndim > 0 && outer->is_lane && axis.is_lane &&
        outer->key_stride == axis.key_stride * axis.extent &&
        outer->value_stride == axis.value_stride * axis.extent &&
        outer->target_stride == axis.target_stride * axis.extent) {
        axis.extent *= outer->extent;
        *outer = axis;
    } else {
        job->axes[job->ndim++] = axis;
    }
}

static void list_axes(nds_job *job) {
    const nds_write *write = job->write;
    const nds_array *keys = write->keys, *values = write->values, *target = write->target;
    const nds_array *shaped = values ? values : keys;
    job->ndim = 0;
    for (int at = 0, paired = 0; at < shaped->ndim; at++) {
        nds_write_axis axis = {shaped->shape[at], at < keys->ndim ? keys->strides[at] : 0,
                               values ? values->strides[at] : 0, 0, false};
        if (at >= keys->ndim || (write->lane_axes >> at & 1)) {
            while (write->indexed_axes >> paired & 1) {
                paired++;
            }
            /* Where the target is broadcast, all writes go to one lane. */
            axis.is_lane = target->shape[paired] > 1;
            axis.target_stride = target->strides[paired++];
        }
        push_axis(job, axis);
    }
    push_axis(job, (nds_write_axis){job->parts, 0, job->value_width, job->target_width, true});
    job->bound = 1;
    for (int at = 0; at < target->ndim; at++) {
        job->bound *= write->indexed_axes >> at & 1 ? target->shape[at] : 1;
    }
}

/* Trailing lanes that share their key and are adjacent in the target become columns. A row that is
 * only copied becomes one wide item. */
static void find_columns(nds_job *job) {
    bool copies = job->write->reduction == NDS_LAST;
    bool allowed = job->write->values && (!copies || job->write->in_place);
    job->columns = 1;
    job->packed_rows = true;
    for (job->row_axes = job->ndim; allowed && job->row_axes > 0; job->row_axes--) {
        const nds_write_axis *axis = &job->axes[job->row_axes - 1];
        bool packed = axis->value_stride == job->columns * job->value_width;
        if (!axis->is_lane || axis->key_stride != 0 || (copies && !packed) ||
            axis->target_stride != job->columns * job->target_width) {
            break;
        }
        job->packed_rows &= packed;
        job->columns *= axis->extent;
    }
    if (copies) {
        job->value_width = job->target_width *= job->columns;
        job->columns = 1;
        job->ndim = job->row_axes;
    }
}

static bool is_zero(const char *item, int64_t width) {
    return !item || (item[0] == 0 && memcmp(item, item + 1, (size_t)(width - 1)) == 0);
}

static void choose_sum(nds_job *job) {
    const nds_write *write = job->write;
    bool swapped = write->values && write->values->swapped;
    nds_value_form plain = swapped ? NDS_FORM_NATIVE : NDS_FORM_AS_GIVEN;
    job->counted = write->reduction == NDS_MEAN || !job->fills_zeros;
    if (!write->values) {
        job->in_target = job->in_table = (nds_combiner){8, NDS_STEP_COUNT, NDS_FORM_NONE};
    } else if (write->ordered) {
        job->in_target = (nds_combiner){job->target_width, NDS_STEP_ADD_REAL, plain};
    } else if (job->target_kind == NDS_INT || job->target_kind == NDS_UINT) {
        job->in_table =
            (nds_combiner){8, NDS_STEP_ADD_INTEGER, job->value_width == 8 ? plain : NDS_FORM_INT64};
        job->in_target =
            (nds_combiner){job->counted ? 0 : job->target_width, NDS_STEP_ADD_INTEGER,
                           job->value_width == job->target_width ? plain : NDS_FORM_INT64};
    } else if (job->value_kind != NDS_FLOAT || job->value_width == 2) {
        job->in_table = (nds_combiner){8, NDS_STEP_ADD_REAL, NDS_FORM_DOUBLE};
    } else if (job->value_width == 4) {
        job->in_table = (nds_combiner){8, NDS_STEP_ADD_FLOAT, plain};
    } else {
        job->in_table = (nds_combiner){8, NDS_STEP_ADD_REAL, plain};
        job->in_target = (nds_combiner){write->in_place ? 8 : 0, NDS_STEP_ADD_TOTAL, plain};
    }
}

/* A table finds the position of each cell's winner, which is then copied as it is. */
static void choose_extremum(nds_job *job) {
    const nds_write *write = job->write;
    bool maximum = write->reduction != NDS_MIN && write->reduction != NDS_ARGMIN;
    job->by = nds_ranking_for(job->value_kind, job->value_width, maximum ? NDS_MAXIMUM : 0);
    bool one_word = job->value_width <= 4 &&
                    nds_shape_size(write->values->ndim, write->values->shape) < UINT32_MAX;
    job->in_table = (nds_combiner){one_word ? 8 : 16, NDS_STEP_LOWEST, NDS_FORM_RANK};
    job->in_target = (nds_combiner){write->in_place ? job->target_width : 0, NDS_STEP_KEEP_BEST,
                                    NDS_FORM_AS_GIVEN};
}

void nds_plan_job(nds_job *job, const nds_write *write) {
    const nds_array *values = write->values ? write->values : write->target;
    bool adds = write->reduction == NDS_SUM || write->reduction == NDS_MEAN;
    job->write = write;
    job->parts = adds && values->kind == NDS_COMPLEX ? 2 : 1;
    job->value_kind = job->parts == 2 ? NDS_FLOAT : values->kind;
    job->target_kind = job->parts == 2 ? NDS_FLOAT : write->target->kind;
    job->value_width = values->itemsize / job->parts;
    job->target_width = write->target->itemsize / job->parts;
    job->in_target = job->in_table = (nds_combiner){0, NDS_STEP_COPY, NDS_FORM_NONE};
    job->counted = false;
    job->by.nan_key = 0;
    job->fills_zeros = is_zero(write->fill, write->target->itemsize);
    job->coordinates = NULL;
    nds_atomic_store(&job->bad_key, 0);
    nds_atomic_store(&job->first_empty, INT64_MAX);
    list_axes(job);
    find_columns(job);
    if (write->reduction == NDS_LAST) {
        job->in_target = (nds_combiner){job->target_width, NDS_STEP_COPY, NDS_FORM_AS_GIVEN};
        job->in_table = (nds_combiner){8, NDS_STEP_COPY, NDS_FORM_POSITION};
    } else if (adds && job->target_kind != NDS_BOOL) { /* a sum of bools is their maximum */
        choose_sum(job);
    } else {
        choose_extremum(job);
    }
}

/* Numbers the cells in the target's own order, so that a transposed target is still one run of
 * them. Sets the cells from one lane to the next along each axis. */
static void number_cells(nds_slab *slab, const int64_t *extents, int64_t *lane_steps) {
    const nds_job *job = slab->job;
    const nds_array *target = job->write->target;
    int order[NDS_MAX_DIMS], count = 0, outer = 0;
    for (int axis = 0; axis < job->row_axes; axis++) {
        lane_steps[axis] = 0;
        if (job->axes[axis].is_lane) {
            int at = count++;
            for (; at > 0 && nds_abs(job->axes[order[at - 1]].target_stride) <
                                 nds_abs(job->axes[axis].target_stride);
                 at--) {
                order[at] = order[at - 1];
            }
            order[at] = axis;
        }
    }
    int64_t widest = 0;
    for (int axis = 0; axis < target->ndim; axis++) {
        bool indexed = (job->write->indexed_axes >> axis & 1) && target->shape[axis] > 1;
        widest = nds_max(widest, indexed ? nds_abs(target->strides[axis]) : 0);
    }
    nds_walk *rows = &slab->cell_rows;
    nds_walk_init(rows);
    for (; outer < count && nds_abs(job->axes[order[outer]].target_stride) > widest; outer++) {
        nds_walk_push(rows, extents[order[outer]], job->axes[order[outer]].target_stride, 0);
    }
    for (int axis = 0; axis < target->ndim; axis++) {
        if (job->write->indexed_axes >> axis & 1) {
            nds_walk_push(rows, target->shape[axis], target->strides[axis], 0);
        }
    }
    slab->key_scale = 1;
    for (int at = outer; at < count; at++) {
        nds_walk_push(rows, extents[order[at]], job->axes[order[at]].target_stride, 0);
        slab->key_scale *= extents[order[at]];
    }
    int64_t step = 1;
    for (int at = count - 1; at >= 0; at--) {
        step *= at == outer - 1 ? job->bound : 1;
        lane_steps[order[at]] = step;
        step *= extents[order[at]];
    }
    slab->cells = rows->size;
    slab->has_lanes = slab->cells > job->bound;
}

static void copy_walk(nds_walk *copy, const nds_walk *walk) {
    copy->ndim = walk->ndim;
    copy->size = walk->size;
    memcpy(copy->dims, walk->dims, (size_t)walk->ndim * sizeof *walk->dims);
}

void nds_cut_slab(nds_slab *slab, nds_job *job, int axis, int64_t first, int64_t extent) {
    const nds_write *write = job->write;
    int64_t extents[NDS_MAX_DIMS], lane_steps[NDS_MAX_DIMS];
    for (int at = 0; at < job->row_axes; at++) {
        extents[at] = at == axis ? extent : job->axes[at].extent;
    }
    slab->job = job;
    number_cells(slab, extents, lane_steps);
    nds_walk_init(&slab->key_view.walk);
    nds_walk_init(&slab->value_rows);
    nds_walk_init(&slab->lanes);
    for (int at = 0; at < job->row_axes; at++) {
        nds_walk_push(&slab->key_view.walk, extents[at], job->axes[at].key_stride, 0);
        nds_walk_push(&slab->value_rows, extents[at], job->axes[at].value_stride, 0);
        nds_walk_push(&slab->lanes, extents[at], 0, lane_steps[at]);
    }
    copy_walk(&slab->values.walk, &slab->value_rows);
    copy_walk(&slab->target.walk, &slab->cell_rows);
    for (int at = job->row_axes; at < job->ndim; at++) {
        nds_walk_push(&slab->values.walk, job->axes[at].extent, job->axes[at].value_stride, 0);
    }
    nds_walk_push(&slab->target.walk, job->columns, job->target_width, 0);
    nds_view_over_walk(&slab->key_view, write->keys, write->keys->itemsize);
    nds_view_over_walk(&slab->values, write->values ? write->values : write->keys,
                       job->value_width);
    nds_view_over_walk(&slab->target, write->target, job->target_width);
    if (axis != NDS_NO_AXIS) {
        slab->key_view.data += first * job->axes[axis].key_stride;
        slab->values.data += first * job->axes[axis].value_stride;
        slab->target.data += first * job->axes[axis].target_stride;
    }
    slab->writes = slab->key_view.walk.size;
    slab->keys = job->coordinates
                     ? (nds_keys){job->coordinates, write->target->shape, write->key_count,
                                  write->mode, write->ignore}
                     : (nds_keys){&slab->key_view, &job->bound, 1, write->mode, write->ignore};
}

int64_t nds_slab_cost(const nds_slab *slab) {
    const nds_job *job = slab->job;
    int64_t cell_bytes = job->columns * job->target_width;
    bool cached = job->bound * slab->key_scale * cell_bytes <= NDS_CACHED_BYTES;
    int64_t write_cost = 8 * slab->keys.count + 2 * nds_row_bytes(job) + (cached ? 0 : 24);
    int64_t clearing = job->write->in_place ? 0 : slab->cells * cell_bytes;
    int64_t most = INT64_MAX / 4;
    return nds_min(slab->writes, most / write_cost) * write_cost + nds_min(clearing, most);
}

bool nds_read_cells(const nds_slab *slab, int64_t first, int64_t n, int64_t *cells) {
    if (!nds_read_keys(&slab->keys, first, n, cells)) {
        nds_atomic_store(&slab->job->bad_key, 1);
        return false;
    }
    if (slab->has_lanes) {
        nds_cursor cursor;
        nds_cursor_start(&cursor, &slab->lanes, first, first + n);
        for (nds_tile tile; nds_next_tile(&cursor, &tile); cells += tile.lines * tile.length) {
            NDS_SIMD(combine)->add_lane_starts(cells, tile.lines, tile.length, slab->key_scale,
                                               tile.offset[NDS_DST],
                                               nds_walk_line_step(&slab->lanes, NDS_DST),
                                               nds_walk_inner(&slab->lanes).step[NDS_DST]);
        }
    }
    return true;
}
