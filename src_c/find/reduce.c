#include "find/reduce.h"

#include <string.h>

#include "array/check.h"
#include "array/copy.h"
#include "find/fold.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "simd/extremum.h"

enum { LONG_ENOUGH = 16, SIDE_BY_SIDE = 32, UNITS_PER_THREAD = 4 };

/* A unit of work is one part of the reduced positions, for one group of results. */
typedef struct {
    nds_fold_plan plan;
    char *data;
    char *out;
    int64_t group;
    int64_t groups;
    int64_t parts;
    int64_t *partials; /* with several parts: [part][values, positions, tiebreaks][result] */
} reduce_job;

/* One thread's scratch. */
typedef struct {
    nds_fold_buffers fold;
    int64_t values[NDS_ACROSS_LENGTH];
    int64_t positions[NDS_ACROSS_LENGTH];
    int64_t tiebreaks[NDS_ACROSS_LENGTH];
} buffers;

/* Aligned, so that no vector straddles two cache lines. */
static buffers *buffers_in(nds_range range) {
    return (buffers *)(void *)(range.scratch + (0 - (uintptr_t)range.scratch) % NDS_CACHE_LINE);
}

static nds_status for_units(const reduce_job *job, int64_t count, int64_t cost, nds_body body) {
    return nds_parallel_for_with_scratch(count, cost, sizeof(buffers) + NDS_CACHE_LINE, body, job);
}

static nds_partials partials_of_part(const reduce_job *job, int64_t part) {
    int64_t n = job->plan.kept.size, *values = job->partials + 3 * part * n;
    return (nds_partials){values, values + n, values + 2 * n};
}

static void write_results(const reduce_job *job, nds_partials results, nds_tile tile) {
    const nds_fold_plan *plan = &job->plan;
    nds_grid out = {job->out + tile.offset[NDS_DST], nds_walk_line_step(&plan->kept, NDS_DST),
                    nds_walk_inner(&plan->kept).step[NDS_DST]};
    const int64_t *answers =
        plan->reducer->finish(plan->reducer, results, tile.lines * tile.length);
    nds_copy_grid(out, (nds_grid){(char *)answers, 8 * tile.length, 8}, tile.lines, tile.length, 8);
}

static int64_t reduce_windows(const void *context, nds_range range) {
    const reduce_job *job = context;
    buffers *own = buffers_in(range);
    nds_partials results = {own->values, own->positions, own->tiebreaks};
    for (int64_t unit = range.first; unit < range.end; unit++) {
        nds_cursor cursor;
        nds_cursor_start(&cursor, &job->plan.kept, unit * job->group,
                         nds_min((unit + 1) * job->group, job->plan.kept.size));
        for (nds_tile tile; nds_next_tile(&cursor, &tile);) {
            nds_start_partials(job->plan.reducer, results, tile.lines * tile.length);
            nds_fold_windows(&job->plan, &own->fold, results, job->data + tile.offset[NDS_SRC],
                             tile);
            write_results(job, results, tile);
        }
    }
    return NDS_NO_FAULT;
}

static int64_t reduce_units(const void *context, nds_range range) {
    const reduce_job *job = context;
    buffers *own = buffers_in(range);
    nds_partials results = {own->values, own->positions, own->tiebreaks};
    int64_t part_size = nds_ceil_div(job->plan.reduced.size, job->parts);
    for (int64_t unit = range.first; unit < range.end; unit++) {
        int64_t part = unit / job->groups, result = unit % job->groups * job->group;
        int64_t first = nds_min(part * part_size, job->plan.reduced.size);
        int64_t end = first + nds_min(part_size, job->plan.reduced.size - first);
        nds_cursor cursor;
        nds_cursor_start(&cursor, &job->plan.kept, result,
                         nds_min(result + job->group, job->plan.kept.size));
        for (nds_tile run; nds_next_run(&cursor, INT64_MAX, &run); result += run.length) {
            nds_start_partials(job->plan.reducer, results, run.length);
            nds_fold(&job->plan, &own->fold, results, job->data + run.offset[NDS_SRC], run.length,
                     first, end);
            if (job->parts == 1) {
                write_results(job, results, run);
            } else {
                nds_partials kept = nds_partials_from(partials_of_part(job, part), result);
                size_t bytes = (size_t)run.length * sizeof(int64_t);
                memcpy(kept.values, results.values, bytes);
                memcpy(kept.positions, results.positions, bytes);
                memcpy(kept.tiebreaks, results.tiebreaks, bytes);
            }
        }
    }
    return NDS_NO_FAULT;
}

static void merge_parts(const reduce_job *job) {
    nds_partials results = partials_of_part(job, 0);
    for (int64_t part = 1; part < job->parts; part++) {
        job->plan.reducer->merge(results, partials_of_part(job, part), job->plan.kept.size);
    }
    nds_cursor cursor;
    nds_cursor_start(&cursor, &job->plan.kept, 0, job->plan.kept.size);
    for (nds_tile run; nds_next_run(&cursor, INT64_MAX, &run);) {
        write_results(job, results, run);
        results = nds_partials_from(results, run.length);
    }
}

static void split_axes(nds_fold_plan *plan, const nds_array *array, uint64_t reduced,
                       const nds_array *out) {
    int64_t position_steps[NDS_MAX_DIMS];
    int64_t step = plan->reducer->uses_positions;
    for (int axis = array->ndim - 1; axis >= 0; axis--) {
        position_steps[axis] = step;
        step *= reduced >> axis & 1 ? array->shape[axis] : 1;
    }
    nds_walk_init(&plan->kept);
    nds_walk_init(&plan->reduced);
    for (int axis = 0, out_axis = 0; axis < array->ndim; axis++) {
        bool is_reduced = reduced >> axis & 1;
        bool once = is_reduced && plan->reducer->reads_repeats_once && array->strides[axis] == 0;
        nds_walk_push(is_reduced ? &plan->reduced : &plan->kept,
                      once ? nds_min(array->shape[axis], 1) : array->shape[axis],
                      array->strides[axis],
                      is_reduced ? position_steps[axis] : out->strides[out_axis]);
        out_axis += !is_reduced || out->ndim == array->ndim;
    }
    nds_walk_sort(&plan->kept, NDS_SRC);
    nds_walk_sort(&plan->reduced, NDS_SRC);
}

/* Vectors run best along the most closely packed of the long dimensions, or else the longest. */
static bool suits_vectors_better(nds_dim a, nds_dim b) {
    if (a.extent < LONG_ENOUGH || b.extent < LONG_ENOUGH) {
        return a.extent > b.extent;
    }
    uint64_t a_step = (uint64_t)nds_abs(a.step[NDS_SRC]),
             b_step = (uint64_t)nds_abs(b.step[NDS_SRC]);
    return a_step - 1 < b_step - 1; /* a broadcast dimension comes last */
}

static int best_dimension(const nds_walk *walk) {
    int best = walk->ndim - 1;
    for (int d = best - 1; d >= 0; d--) {
        best = suits_vectors_better(walk->dims[d], walk->dims[best]) ? d : best;
    }
    return best;
}

static void choose_direction(nds_fold_plan *plan) {
    int kept = best_dimension(&plan->kept), reduced = best_dimension(&plan->reduced);
    nds_dim results = plan->kept.dims[kept], lane = plan->reduced.dims[reduced];
    plan->across = suits_vectors_better(results, lane) ||
                   (lane.extent < plan->reducer->shortest_along && results.extent >= lane.extent);
    nds_dim packed = nds_walk_inner(&plan->reduced);
    if (packed.step[NDS_SRC] == plan->width && packed.extent >= plan->reducer->shortest_along) {
        plan->across = false;
        reduced = plan->reduced.ndim - 1;
    } else if (nds_lines_join(plan)) {
        plan->across = true;
        kept = plan->kept.ndim - 1;
    }
    nds_walk *walk = plan->across ? &plan->kept : &plan->reduced;
    int d = plan->across ? kept : reduced;
    nds_dim vector = walk->dims[d];
    for (; d < walk->ndim - 1; d++) {
        walk->dims[d] = walk->dims[d + 1];
    }
    walk->dims[d] = vector;
    plan->staged = plan->swap || vector.step[NDS_SRC] != plan->width;
}

/* Groups results, and cuts the reduction into parts if the groups are too few for the threads. */
static int64_t divide_work(reduce_job *job) {
    int64_t item_cost = job->plan.staged ? job->plan.width + 8 : job->plan.width;
    int64_t read =
        job->plan.reducer->is_quick ? 0 : nds_min(job->plan.reduced.size, INT64_C(1) << 40);
    int64_t result_cost = 16 + read * item_cost;
    if (job->plan.across) {
        job->group = job->plan.staged ? NDS_STAGED_RESULTS : NDS_ACROSS_LENGTH;
    } else {
        /* Staged lanes may share cache lines, so several are read side by side. */
        job->group = nds_clamp(nds_grain() / result_cost, job->plan.staged ? SIDE_BY_SIDE : 1,
                               NDS_STAGED_RESULTS);
    }
    job->group = nds_min(job->group, job->plan.kept.size);
    job->groups = nds_ceil_div(job->plan.kept.size, job->group);
    int64_t group_cost = job->group * result_cost;
    int team = nds_team_size(job->groups * 2, group_cost / 2);
    int64_t wanted = team > 1 ? UNITS_PER_THREAD * team / job->groups : 1;
    job->parts = nds_max(nds_min(wanted, job->plan.reduced.size), 1);
    return group_cost / job->parts;
}

nds_status nds_check_reduction(const nds_array *array, uint64_t reduced, const nds_array *out,
                               nds_fault *fault) {
    NDS_REQUIRE(nds_has_axis_bits(array, reduced), "reduced names an axis that is out of range");
    NDS_REQUIRE(nds_can_hold_indices(out, INT64_MAX), "out is not a valid int64 array");
    bool keeps_axes = out->ndim == array->ndim;
    bool fits = keeps_axes || out->ndim == array->ndim - nds_popcount(reduced);
    for (int axis = 0, out_axis = 0; fits && axis < array->ndim; axis++) {
        bool is_reduced = reduced >> axis & 1;
        if (keeps_axes || !is_reduced) {
            fits = out->shape[out_axis++] == (is_reduced ? 1 : array->shape[axis]);
        }
    }
    NDS_REQUIRE(fits, "out does not have the shape of the axes that are kept");
    return NDS_OK;
}

nds_status nds_reduce(const nds_array *array, uint64_t reduced, nds_reducer *reducer,
                      const nds_array *out) {
    reduce_job job;
    job.plan.reducer = reducer;
    job.data = array->data;
    job.out = out->data;
    job.plan.width = array->itemsize;
    job.plan.swap = array->swapped && reducer->needs_native_order
                        ? array->itemsize / (array->kind == NDS_COMPLEX ? 2 : 1)
                        : 0;
    job.partials = NULL;
    split_axes(&job.plan, array, reduced, out);
    if (job.plan.kept.size == 0) {
        return NDS_OK;
    }
    nds_dim lane = job.plan.reduced.dims[0];
    if (job.plan.kept.size == 1 && job.plan.reduced.ndim == 1 &&
        lane.step[NDS_SRC] == job.plan.width && !job.plan.swap && lane.extent > 0 &&
        lane.extent * job.plan.width < nds_grain()) {
        /* One short lane needs no plan. */
        int64_t value, position, tiebreak;
        nds_partials result = {&value, &position, &tiebreak};
        nds_start_partials(reducer, result, 1);
        nds_lanes lanes = {.items = job.data, .length = lane.extent, .count = 1};
        reducer->along(reducer, result, &lanes, (nds_series){0, lane.step[NDS_DST]});
        memcpy(job.out, reducer->finish(reducer, result, 1), sizeof value);
        return NDS_OK;
    }
    choose_direction(&job.plan);
    job.group = nds_plan_windows(&job.plan);
    if (job.group > 0) {
        int64_t cost = job.group * (16 + job.plan.reduced.size * (job.plan.width + 8));
        return for_units(&job, nds_ceil_div(job.plan.kept.size, job.group), cost, reduce_windows);
    }
    int64_t unit_cost = divide_work(&job);
    if (job.parts > 1) {
        job.partials = nds_allocate(3 * job.parts * job.plan.kept.size, sizeof *job.partials);
        if (!job.partials) {
            return NDS_NO_MEMORY;
        }
    }
    nds_status status = for_units(&job, job.parts * job.groups, unit_cost, reduce_units);
    if (status == NDS_OK && job.parts > 1) {
        merge_parts(&job);
    }
    nds_free(job.partials);
    return status;
}
