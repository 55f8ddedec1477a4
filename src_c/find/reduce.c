#include "find/reduce.h"

#include <string.h>

#include "array/check.h"
#include "array/copy.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "simd/simd.h"

enum { STAGING_BYTES = 16384, LONG_ENOUGH = 32, STAGED_ROW = 256, UNITS_PER_THREAD = 4 };
enum { PADDED_TO = 32, SHORT_ROW_BYTES = 256 };

/* A unit of work is one part of the reduced positions, for one group of results. */
typedef struct {
    nds_reducer *reducer;
    char *data;
    char *out;
    int64_t width;
    nds_walk kept;    /* offsets in the array and in `out` */
    nds_walk reduced; /* offsets in the array, and positions */
    bool across;      /* vectors span results, not the items of one result */
    bool swap;
    bool staged;
    int64_t group;
    int64_t groups;
    int64_t parts;
    int64_t *partials; /* with several parts: [part][values, positions][result] */
} reduce_job;

static nds_partials from_result(nds_partials partials, int64_t first) {
    return (nds_partials){partials.values + first, partials.positions + first};
}

static nds_partials partials_of_part(const reduce_job *job, int64_t part) {
    int64_t *values = job->partials + 2 * part * job->kept.size;
    return (nds_partials){values, values + job->kept.size};
}

/* Packs rows `pitch` bytes apart. */
static const char *stage(const reduce_job *job, nds_grid items, int64_t rows, int64_t length,
                         int64_t pitch, void *buffer) {
    nds_copy_grid((nds_grid){buffer, pitch, job->width}, items, rows, length, job->width);
    if (job->swap) {
        nds_simd->swap_bytes(buffer, buffer, rows * pitch / job->width, job->width);
    }
    return buffer;
}

/* Both of these fold reduced positions [first, end) into `n` results, whose items start at `data`.
 */
static void fold_across(const reduce_job *job, nds_partials results, char *data, int64_t n,
                        int64_t first, int64_t end) {
    nds_dim inner = nds_walk_inner(&job->reduced);
    int64_t staging[STAGING_BYTES / 8];
    /* A short row is padded to whole vectors, which beats a scalar tail. The results that the
     * padding gives are never used. */
    int64_t padded = (n + PADDED_TO - 1) / PADDED_TO * PADDED_TO, pitch = padded * job->width;
    bool staged = job->staged || (padded > n && pitch <= SHORT_ROW_BYTES);
    int64_t longest = staged ? nds_min(NDS_ACROSS_ROWS, STAGING_BYTES / pitch) : NDS_ACROSS_ROWS;
    for (int64_t i = n; staged && i < padded; i++) {
        results.values[i] = results.positions[i] = 0;
    }
    nds_cursor cursor;
    nds_cursor_start(&cursor, &job->reduced, first, end);
    for (nds_tile run; nds_next_run(&cursor, longest, &run);) {
        nds_series series = {run.offset[NDS_DST], inner.step[NDS_DST]};
        nds_grid rows = {data + run.offset[NDS_SRC], inner.step[NDS_SRC],
                         nds_walk_inner(&job->kept).step[NDS_SRC]};
        const char *items = staged ? stage(job, rows, run.length, n, pitch, staging) : rows.data;
        job->reducer->across(job->reducer, results, items, staged ? padded : n, run.length,
                             staged ? pitch : rows.row_step, series);
    }
}

/* Feeds lanes to the reducer, in pieces that fit the staging buffer if they need it. */
static void fold_lanes(const reduce_job *job, nds_partials results, nds_lanes all,
                       nds_series series) {
    int64_t staging[STAGING_BYTES / 8], step = nds_walk_inner(&job->reduced).step[NDS_SRC];
    int64_t longest = job->staged ? nds_min(all.length, STAGING_BYTES / job->width) : all.length;
    int64_t most =
        nds_min(job->staged ? STAGING_BYTES / job->width / longest : all.count, NDS_ALONG_LANES);
    for (int64_t done = 0; done < all.length; done += longest) {
        for (int64_t lane = 0; lane < all.count; lane += most) {
            nds_lanes some = all;
            some.items += lane * all.step + done * step;
            some.length = nds_min(longest, all.length - done);
            some.count = nds_min(most, all.count - lane);
            if (job->staged) {
                nds_grid grid = {(char *)some.items, all.step, step};
                some.step = some.length * job->width;
                some.items = stage(job, grid, some.count, some.length, some.step, staging);
            }
            int64_t position = series.first + lane * all.position_step + done * series.step;
            job->reducer->along(job->reducer, from_result(results, all.shared ? 0 : lane), &some,
                                (nds_series){position, series.step});
        }
    }
}

static void fold_along(const reduce_job *job, nds_partials results, char *data, int64_t n,
                       int64_t first, int64_t end) {
    int64_t result_step = nds_walk_inner(&job->kept).step[NDS_SRC];
    int64_t row_step = nds_walk_row_step(&job->reduced, NDS_SRC);
    int64_t row_positions = nds_walk_row_step(&job->reduced, NDS_DST);
    nds_cursor cursor;
    nds_cursor_start(&cursor, &job->reduced, first, end);
    for (nds_tile tile; nds_next_tile(&cursor, &tile);) {
        /* The lanes of one call are the rows of the tile or the results, whichever are more. */
        bool shared = tile.rows > n;
        for (int64_t i = 0; i < (shared ? n : tile.rows); i++) {
            nds_lanes lanes = {data + tile.offset[NDS_SRC] + i * (shared ? result_step : row_step),
                               tile.length,
                               shared ? tile.rows : n,
                               shared ? row_step : result_step,
                               shared,
                               shared ? row_positions : 0};
            nds_series series = {tile.offset[NDS_DST] + (shared ? 0 : i * row_positions),
                                 nds_walk_inner(&job->reduced).step[NDS_DST]};
            fold_lanes(job, from_result(results, shared ? i : 0), lanes, series);
        }
    }
}

static void write_results(const reduce_job *job, nds_partials results, nds_tile run) {
    nds_grid out = {job->out + run.offset[NDS_DST], 0, nds_walk_inner(&job->kept).step[NDS_DST]};
    const int64_t *answers = job->reducer->finish(job->reducer, results, run.length);
    nds_copy_grid(out, (nds_grid){(char *)answers, 0, 8}, 1, run.length, 8);
}

static int64_t reduce_units(const void *context, nds_range range) {
    const reduce_job *job = context;
    int64_t values[NDS_ACROSS_LENGTH], positions[NDS_ACROSS_LENGTH];
    int64_t part_size = nds_ceil_div(job->reduced.size, job->parts);
    for (int64_t unit = range.first; unit < range.end; unit++) {
        int64_t part = unit / job->groups, result = unit % job->groups * job->group;
        int64_t first = nds_min(part * part_size, job->reduced.size);
        int64_t end = first + nds_min(part_size, job->reduced.size - first);
        nds_cursor cursor;
        nds_cursor_start(&cursor, &job->kept, result, nds_min(result + job->group, job->kept.size));
        for (nds_tile run; nds_next_run(&cursor, INT64_MAX, &run); result += run.length) {
            nds_partials results = {values, positions};
            for (int64_t i = 0; i < run.length; i++) {
                results.values[i] = job->reducer->initial_value;
                results.positions[i] = INT64_MAX;
            }
            (job->across ? fold_across : fold_along)(job, results, job->data + run.offset[NDS_SRC],
                                                     run.length, first, end);
            if (job->parts == 1) {
                write_results(job, results, run);
            } else {
                nds_partials kept = from_result(partials_of_part(job, part), result);
                memcpy(kept.values, values, (size_t)run.length * sizeof *values);
                memcpy(kept.positions, positions, (size_t)run.length * sizeof *positions);
            }
        }
    }
    return NDS_NO_FAULT;
}

static void merge_parts(const reduce_job *job) {
    nds_partials results = partials_of_part(job, 0);
    for (int64_t part = 1; part < job->parts; part++) {
        job->reducer->merge(results, partials_of_part(job, part), job->kept.size);
    }
    nds_cursor cursor;
    nds_cursor_start(&cursor, &job->kept, 0, job->kept.size);
    for (nds_tile run; nds_next_run(&cursor, INT64_MAX, &run);) {
        write_results(job, results, run);
        results = from_result(results, run.length);
    }
}

static void split_axes(reduce_job *job, const nds_array *array, uint64_t reduced,
                       const nds_array *out) {
    int64_t position_steps[NDS_MAX_DIMS];
    int64_t step = job->reducer->uses_positions;
    for (int axis = array->ndim - 1; axis >= 0; axis--) {
        position_steps[axis] = step;
        step *= reduced >> axis & 1 ? array->shape[axis] : 1;
    }
    nds_walk_init(&job->kept);
    nds_walk_init(&job->reduced);
    for (int axis = 0, out_axis = 0; axis < array->ndim; axis++) {
        bool is_reduced = reduced >> axis & 1;
        /* Of items that are all one, the first is chosen. */
        bool ties = is_reduced && job->reducer->uses_positions && array->strides[axis] == 0;
        nds_walk_push(is_reduced ? &job->reduced : &job->kept,
                      ties ? nds_min(array->shape[axis], 1) : array->shape[axis],
                      array->strides[axis],
                      is_reduced ? position_steps[axis] : out->strides[out_axis]);
        out_axis += !is_reduced || out->ndim == array->ndim;
    }
    nds_walk_sort(&job->kept, NDS_SRC);
    nds_walk_sort(&job->reduced, NDS_SRC);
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

static void choose_direction(reduce_job *job) {
    int kept = best_dimension(&job->kept), reduced = best_dimension(&job->reduced);
    job->across = suits_vectors_better(job->kept.dims[kept], job->reduced.dims[reduced]);
    nds_dim packed = nds_walk_inner(&job->reduced);
    if (packed.step[NDS_SRC] == job->width && packed.extent >= job->reducer->shortest_along) {
        job->across = false;
        reduced = job->reduced.ndim - 1;
    }
    nds_walk *walk = job->across ? &job->kept : &job->reduced;
    int d = job->across ? kept : reduced;
    nds_dim vector = walk->dims[d];
    for (; d < walk->ndim - 1; d++) {
        walk->dims[d] = walk->dims[d + 1];
    }
    walk->dims[d] = vector;
    job->staged = job->swap || vector.step[NDS_SRC] != job->width;
}

/* Groups results, and cuts the reduction into parts if the groups are too few for the threads. */
static int64_t divide_work(reduce_job *job) {
    int64_t item_cost = job->staged ? job->width + 8 : job->width;
    int64_t read = job->reducer->is_quick ? 0 : nds_min(job->reduced.size, INT64_C(1) << 40);
    int64_t result_cost = 16 + read * item_cost;
    if (job->across) {
        job->group = job->staged ? STAGED_ROW : NDS_ACROSS_LENGTH;
    } else {
        /* Staged lanes may share cache lines, so several are read side by side. */
        job->group =
            nds_clamp(nds_grain() / result_cost, job->staged ? LONG_ENOUGH : 1, STAGED_ROW);
    }
    job->group = nds_min(job->group, job->kept.size);
    job->groups = nds_ceil_div(job->kept.size, job->group);
    int64_t group_cost = job->group * result_cost;
    int team = nds_team_size(job->groups * 2, group_cost / 2);
    int64_t wanted = team > 1 ? UNITS_PER_THREAD * team / job->groups : 1;
    job->parts = nds_max(nds_min(wanted, job->reduced.size), 1);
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
    job.reducer = reducer;
    job.data = array->data;
    job.out = out->data;
    job.width = array->itemsize;
    job.swap = array->swapped && reducer->needs_native_order;
    job.partials = NULL;
    split_axes(&job, array, reduced, out);
    if (job.kept.size == 0) {
        return NDS_OK;
    }
    nds_dim lane = job.reduced.dims[0];
    if (job.kept.size == 1 && job.reduced.ndim == 1 && lane.step[NDS_SRC] == job.width &&
        !job.swap && lane.extent > 0 && lane.extent * job.width < nds_grain()) {
        /* One short lane needs no plan. */
        int64_t value = reducer->initial_value, position = INT64_MAX;
        nds_partials result = {&value, &position};
        nds_lanes lanes = {.items = job.data, .length = lane.extent, .count = 1};
        reducer->along(reducer, result, &lanes, (nds_series){0, lane.step[NDS_DST]});
        memcpy(job.out, reducer->finish(reducer, result, 1), sizeof value);
        return NDS_OK;
    }
    choose_direction(&job);
    int64_t unit_cost = divide_work(&job);
    if (job.parts > 1) {
        job.partials = nds_allocate(2 * job.parts * job.kept.size, sizeof *job.partials);
        if (!job.partials) {
            return NDS_NO_MEMORY;
        }
    }
    nds_parallel_for(job.parts * job.groups, unit_cost, reduce_units, &job);
    if (job.parts > 1) {
        merge_parts(&job);
        free(job.partials);
    }
    return NDS_OK;
}
