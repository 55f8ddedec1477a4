#include "combine/job.h"

#include <string.h>

static bool merges(const nds_write_axis *outer, const nds_write_axis *axis) {
    bool follows = outer->is_lane && axis->is_lane &&
                   outer->key_stride == axis->key_stride * axis->extent &&
                   outer->target_stride == axis->target_stride * axis->extent;
    for (int k = 0; k < NDS_OPERANDS; k++) {
        follows = follows && outer->strides[k] == axis->strides[k] * axis->extent;
    }
    return follows;
}

static void push_axis(nds_job *job, nds_write_axis axis) {
    if (axis.extent == 1) {
        return;
    }
    if (job->ndim > 0 && merges(&job->axes[job->ndim - 1], &axis)) {
        axis.extent *= job->axes[--job->ndim].extent;
    }
    job->axes[job->ndim++] = axis;
}

static void list_axes(nds_job *job) {
    const nds_write *write = job->write;
    const nds_array *keys = write->keys, *target = write->results->out;
    const nds_array *shaped = write->operands[NDS_VALUES] ? write->operands[NDS_VALUES] : keys;
    job->ndim = 0;
    for (int at = 0, paired = 0; at < shaped->ndim; at++) {
        nds_write_axis axis = {.extent = shaped->shape[at],
                               .key_stride = at < keys->ndim ? keys->strides[at] : 0};
        for (int k = 0; k < NDS_OPERANDS; k++) {
            const nds_array *operand = write->operands[k];
            axis.strides[k] = operand && at < operand->ndim ? operand->strides[at] : 0;
        }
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
    job->bound = 1;
    for (int at = 0; at < target->ndim; at++) {
        job->bound *= write->indexed_axes >> at & 1 ? target->shape[at] : 1;
    }
}

/* Trailing lanes that share their key and are adjacent in the target become columns. A row that is
 * only copied becomes one wide item. */
static void find_columns(nds_job *job) {
    const nds_write *write = job->write;
    const nds_array *values = write->operands[NDS_VALUES];
    bool allowed = values && (!write->copies || write->in_place);
    int64_t columns = 1, width = values ? values->itemsize : 0;
    job->target_width = write->results->out->itemsize;
    job->packed_rows = true;
    for (job->row_axes = job->ndim; allowed && job->row_axes > 0; job->row_axes--) {
        const nds_write_axis *axis = &job->axes[job->row_axes - 1];
        bool packed = axis->strides[NDS_VALUES] == columns * width;
        if (!axis->is_lane || axis->key_stride != 0 || (write->copies && !packed) ||
            axis->target_stride != columns * job->target_width) {
            break;
        }
        job->packed_rows &= packed;
        columns *= axis->extent;
    }
    if (write->copies) {
        width = job->target_width *= columns;
        columns = 1;
        job->ndim = job->row_axes;
    }
    job->row = nds_row_type_of(write, width, columns);
}

void nds_plan_job(nds_job *job, const nds_write *write) {
    job->write = write;
    job->coordinates = NULL;
    job->dry_run = false;
    nds_atomic_store(&job->bad_key, 0);
    nds_atomic_store(&job->looks_unset, 0);
    nds_atomic_store(&job->first_empty, INT64_MAX);
    nds_atomic_store(&job->first_overflow, INT64_MAX);
    list_axes(job);
    find_columns(job);
    nds_plan_in_table(&job->in_table, write, &job->row);
    nds_plan_in_target(&job->in_target, write, &job->row);
}

/* Numbers the cells in the target's own order, so that a transposed target is still one run of
 * them. Sets the cells from one lane to the next along each axis. */
static void number_cells(nds_slab *slab, const int64_t *extents, int64_t *lane_steps) {
    const nds_job *job = slab->job;
    const nds_array *target = job->write->results->out;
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

static void view_operand(nds_slab *slab, int k, const int64_t *extents) {
    const nds_job *job = slab->job;
    const nds_array *operand = job->write->operands[k];
    nds_view *view = &slab->operands[k];
    nds_walk_init(&view->walk);
    for (int at = 0; at < (k == NDS_WEIGHTS ? job->row_axes : job->ndim); at++) {
        nds_walk_push(&view->walk, extents[at], job->axes[at].strides[k], 0);
    }
    nds_view_over_walk(view, operand, k == NDS_VALUES ? job->row.width : operand->itemsize);
    view->swapped &= k != NDS_VALUES || job->row.kind != NDS_OPAQUE;
}

void nds_cut_slab(nds_slab *slab, nds_job *job, int axis, int64_t first, int64_t extent) {
    const nds_write *write = job->write;
    const nds_array *target = write->results->out;
    const nds_write_axis cut = axis == NDS_NO_AXIS ? (nds_write_axis){0} : job->axes[axis];
    int64_t extents[NDS_MAX_DIMS], lane_steps[NDS_MAX_DIMS];
    for (int at = 0; at < job->ndim; at++) {
        extents[at] = at == axis ? extent : job->axes[at].extent;
    }
    slab->job = job;
    number_cells(slab, extents, lane_steps);
    nds_walk_init(&slab->key_view.walk);
    nds_walk_init(&slab->value_rows.walk);
    nds_walk_init(&slab->lanes);
    for (int at = 0; at < job->row_axes; at++) {
        nds_walk_push(&slab->key_view.walk, extents[at], job->axes[at].key_stride, 0);
        nds_walk_push(&slab->value_rows.walk, extents[at], job->axes[at].strides[NDS_VALUES], 0);
        nds_walk_push(&slab->lanes, extents[at], 0, lane_steps[at]);
    }
    nds_view_over_walk(&slab->key_view, write->keys, write->keys->itemsize);
    slab->key_view.data += first * cut.key_stride;
    for (int k = 0; k < NDS_OPERANDS; k++) {
        if (write->operands[k]) {
            view_operand(slab, k, extents);
            slab->operands[k].data += first * cut.strides[k];
        }
    }
    if (write->operands[NDS_VALUES]) {
        nds_view_over_walk(&slab->value_rows, write->operands[NDS_VALUES],
                           job->row.columns * job->row.width);
        slab->value_rows.data = slab->operands[NDS_VALUES].data;
    }
    copy_walk(&slab->target.walk, &slab->cell_rows);
    nds_walk_push(&slab->target.walk, job->row.columns, job->target_width, 0);
    nds_view_over_walk(&slab->target, target, job->target_width);
    slab->target.data += first * cut.target_stride;
    slab->writes = slab->key_view.walk.size;
    slab->keys = (nds_keys){.views = job->coordinates ? job->coordinates : &slab->key_view,
                            .bounds = job->coordinates ? target->shape : &job->bound,
                            .count = write->key_count,
                            .mode = write->mode,
                            .ignore = write->ignore,
                            .exempt = write->exempt};
}

int64_t nds_slab_cost(const nds_slab *slab) {
    const nds_job *job = slab->job;
    const nds_combiner *combiner = nds_usual_combiner(job);
    int64_t most = INT64_MAX / 4, write_cost = 8 * (slab->keys.count + combiner->count - 1);
    int64_t cell_bytes = job->row.columns * job->target_width * job->write->result_count;
    write_cost += job->bound * slab->key_scale <= NDS_CACHED_BYTES / cell_bytes ? 0 : 24;
    for (int k = 0; k < NDS_OPERANDS; k++) {
        write_cost += 2 * combiner->row_bytes[k];
    }
    int64_t clearing = job->write->in_place ? 0 : nds_min(slab->cells, most / cell_bytes);
    return nds_min(slab->writes, most / write_cost) * write_cost + clearing * cell_bytes;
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
            NDS_SIMD(cells)->add_lane_starts(cells, tile.lines, tile.length, slab->key_scale,
                                             tile.offset[NDS_DST],
                                             nds_walk_line_step(&slab->lanes, NDS_DST),
                                             nds_walk_inner(&slab->lanes).step[NDS_DST]);
        }
    }
    return true;
}

const char *nds_read_rows(const nds_slab *slab, int operand, int64_t first, int64_t n,
                          void *buffer) {
    int64_t columns = nds_columns_of(slab->job, operand);
    return operand == NDS_VALUES && slab->job->packed_rows
               ? nds_view_read(&slab->value_rows, first, n, buffer)
               : nds_view_read(&slab->operands[operand], first * columns, n * columns, buffer);
}

bool nds_may_start(const nds_slab *slab) {
    if (slab->job->write->in_place && nds_check_keys(&slab->keys) != NDS_NO_FAULT) {
        nds_atomic_store(&slab->job->bad_key, 1);
    }
    return !nds_atomic_load(&slab->job->bad_key);
}
