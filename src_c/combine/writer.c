/* Sharing out an indexed write. There are three ways, and the work of none grows with the team:
 *
 * - With enough lanes, each thread takes whole lanes.
 * - Threads scan the keys. Each takes a chunk of them, and fills a partial table for all the cells.
 *   Where chunks are too few, a few threads each keep a range of the cells.
 * - Otherwise the writes are first sorted by block of cells, in partition.c. */
#include "combine/writer.h"

#include <string.h>

#include "array/check.h"
#include "combine/block.h"
#include "combine/partition.h"
#include "combine/table.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"

/* A table of this size is always allowed, and one of the second never. */
enum { SMALL_TABLE = 1 << 20, LARGEST_TABLE = 32 << 20 };
enum { UNITS_PER_THREAD = 4, FEW_THREADS = 2 };

/* ---- Whole lanes ---- */

typedef struct {
    const nds_slab *slab;
    int axis; /* that is cut */
    int64_t length;
} slabs_of;

/* A slab is too large for a small stack, so it comes first in the scratch. */
static int64_t write_slabs(const void *context, nds_range slabs) {
    const slabs_of *self = context;
    nds_job *job = self->slab->job;
    nds_slab *slab = (nds_slab *)(void *)slabs.scratch;
    for (int64_t at = slabs.first; at < slabs.end; at++) {
        int64_t first = at * self->length;
        nds_cut_slab(slab, job, self->axis, first,
                     nds_min(self->length, job->axes[self->axis].extent - first));
        nds_cell_block block =
            nds_block_in((char *)(slab + 1), slab, nds_usual_combiner(job), 0, slab->cells);
        nds_write_block(&block, nds_scan_writes, &(nds_range){0, slab->writes, NULL});
    }
    return NDS_NO_FAULT;
}

/* Chooses the outermost lane axis that is long enough for the team, or else the longest. Returns
 * false if another way would be quicker. */
static bool cut_into_slabs(slabs_of *self, int team) {
    const nds_slab *slab = self->slab;
    const nds_job *job = slab->job;
    int64_t extent = 1;
    for (int axis = 0; axis < job->row_axes && extent < UNITS_PER_THREAD * team; axis++) {
        const nds_write_axis *lanes = &job->axes[axis];
        /* Threads that write within one cache line would only take it from each other. */
        if (lanes->is_lane && lanes->extent > extent &&
            nds_abs(lanes->target_stride) * lanes->extent >= team * NDS_CACHE_LINE) {
            self->axis = axis;
            extent = lanes->extent;
        }
    }
    /* A partition keeps all threads busy, but is about twice the work. */
    if (extent == 1 || 2 * extent < team) {
        return false;
    }
    /* A slab is cleared just before it is written, so it should fit the cache. On an inner axis,
     * however, narrow slabs would mean short runs. */
    bool outermost = self->axis == 0 && slab->key_scale == 1;
    self->length = outermost
                       ? nds_clamp(nds_grain() / (nds_slab_cost(slab) / extent + 1), 1, extent)
                       : nds_ceil_div(extent, team);
    if (job->in_target.count == 0) {
        self->length =
            nds_min(self->length, SMALL_TABLE / (slab->cells / extent) / job->in_table.cell_bytes);
    }
    return self->length > 0 && self->length < extent;
}

static nds_status write_by_lanes(const slabs_of *self) {
    const nds_slab *slab = self->slab;
    int64_t extent = slab->job->axes[self->axis].extent, slabs = nds_ceil_div(extent, self->length);
    return nds_parallel_for_with_scratch(
        slabs, nds_slab_cost(slab) / slabs + 1,
        (int64_t)sizeof(nds_slab) + nds_block_scratch(slab->job, nds_usual_combiner(slab->job),
                                                      slab->cells / extent * self->length),
        write_slabs, self);
}

/* ---- Scans ---- */

typedef struct {
    const nds_partials *partials;
    int64_t length; /* of a range of cells */
} scans;

/* Busy cells are combined in the chunk's table like the others, and moved out as each cut ends. */
static void end_cuts(const nds_partials *partials, const nds_cell_block *all, int64_t chunk,
                     int64_t shortest_cuts) {
    const nds_chunks *chunks = partials->chunks;
    int64_t cell_bytes = partials->combiner->cell_bytes;
    for (const nds_busy_block *busy = chunks->busy; busy < chunks->busy + chunks->busy_count;
         busy++) {
        int64_t length = chunks->most_cuts / busy->cuts;
        if (shortest_cuts % length == 0) {
            nds_cell_block block =
                nds_cut_block(partials, busy, chunk, shortest_cuts / length - 1, NULL);
            char *own = all->table + block.first * cell_bytes;
            memcpy(block.table, own, (size_t)(block.count * cell_bytes));
            block.table = own;
            nds_clear_block(&block);
        }
    }
}

static void fill_partial_table(const nds_partials *partials, nds_cell_block block, int64_t chunk) {
    const nds_chunks *chunks = partials->chunks;
    for (int64_t copy = chunks->copies - 1; copy >= 0; copy--) {
        block.table = nds_chunk_table(partials, chunk, block.first) + copy * partials->table_step;
        if (!partials->cleared) {
            nds_clear_block(&block);
        }
    }
    block.cleared = partials->cleared ? &partials->cleared[chunk] : NULL;
    block.gap_shift = partials->gap_shift;
    block.copy_step = chunks->copies > 1 ? partials->table_step : 0;
    for (int64_t cut = 0; cut < chunks->most_cuts; cut++) {
        nds_range writes =
            nds_part_of(nds_writes_of(chunks, block.slab, chunk), cut, chunks->most_cuts);
        nds_combine_writes(&block, nds_scan_writes, &writes);
        end_cuts(partials, &block, chunk, cut + 1);
    }
}

static int64_t scan_units(const void *context, nds_range units) {
    const scans *self = context;
    const nds_partials *partials = self->partials;
    const nds_slab *slab = partials->slab;
    for (int64_t unit = units.first; unit < units.end; unit++) {
        int64_t first = unit / partials->chunks->count * self->length;
        nds_cell_block block = nds_block_in(units.scratch, slab, partials->combiner, first,
                                            nds_min(self->length, slab->cells - first));
        if (partials->tables) {
            fill_partial_table(partials, block, unit % partials->chunks->count);
        } else {
            nds_write_block(&block, nds_scan_writes, &(nds_range){0, slab->writes, NULL});
        }
    }
    return NDS_NO_FAULT;
}

static bool needs_partials(const nds_chunks *chunks) {
    return chunks->count * chunks->copies > 1 || chunks->busy_count > 0;
}

/* With busy blocks there must be one range. */
static nds_status write_by_scans(nds_partials *partials, int64_t ranges) {
    const nds_slab *slab = partials->slab;
    bool keeps_tables = needs_partials(partials->chunks) || partials->spaced;
    if (!keeps_tables && !nds_may_start(slab)) {
        return NDS_OK;
    }
    scans self = {partials, nds_ceil_div(slab->cells, ranges)};
    int64_t units = nds_ceil_div(slab->cells, self.length) * partials->chunks->count;
    bool lazily = ranges == 1 && partials->chunks->copies == 1 && partials->chunks->busy_count == 0;
    nds_status status = nds_allocate_partials(partials, keeps_tables, lazily);
    if (status == NDS_OK) {
        status = nds_parallel_for_with_scratch(
            units, nds_slab_cost(slab) / units + 1,
            nds_block_scratch(slab->job, partials->combiner, keeps_tables ? 0 : self.length),
            scan_units, &self);
    }
    return nds_finish_partials(partials, status);
}

/* ---- The choice ---- */

/* How many ranges of cells to scan each chunk for, or 0 for a partition. */
static int64_t count_ranges(const nds_partials *partials, int team) {
    enum { FILTER_COST = 6 };
    const nds_slab *slab = partials->slab;
    const nds_chunks *chunks = partials->chunks;
    const nds_combiner *combiner = partials->combiner;
    int64_t sharers = nds_ceil_div(team, chunks->count); /* the threads for each chunk */
    int64_t bytes = nds_min(slab->cells, INT64_MAX / combiner->cell_bytes) * combiner->cell_bytes;
    int64_t input =
        nds_min(slab->writes, LARGEST_TABLE) *
        nds_min(slab->keys.views->width + combiner->row_bytes[NDS_VALUES], LARGEST_TABLE);
    if (combiner == &slab->job->in_table && chunks->count * chunks->copies == 1 &&
        bytes > nds_clamp(2 * input, 4 * nds_grain(), LARGEST_TABLE)) {
        return 0;
    }
    /* Within the cache, a write of one value takes no longer than sorting or filtering it. */
    if (sharers == 1 || chunks->copies > 1 ||
        (bytes <= 2 * nds_grain() && combiner->moves_rows && sharers <= 2 * FEW_THREADS)) {
        return 1;
    }
    bool filters_cheaply = slab->writes <= nds_slab_cost(slab) / (2 * FILTER_COST * sharers);
    if (chunks->busy_count == 0 && (filters_cheaply || team <= FEW_THREADS)) {
        return sharers;
    }
    /* A partition is about three times the work. */
    return chunks->count >= NDS_ENOUGH_CHUNKS || sharers <= (chunks->count > 1 ? 3 : 2);
}

static nds_status share_out(const nds_slab *slab) {
    enum { WRITES_PER_WIN = 32 };
    const nds_job *job = slab->job;
    int team = nds_team_size(nds_slab_cost(slab) / 64, 64);
    nds_chunks chunks;
    nds_plan_chunks(&chunks, slab, team);
    slabs_of lanes = {.slab = slab};
    if (!needs_partials(&chunks) && cut_into_slabs(&lanes, team)) {
        return nds_may_start(slab) ? write_by_lanes(&lanes) : NDS_OK;
    }
    /* With many writes for each cell, even one table may beat the target. Most writes of an extreme
     * then store nothing, and a table can have gaps. Float sums must keep to the chunks' order. */
    bool table_is_cheap = job->in_target.count && slab->writes / WRITES_PER_WIN >= slab->cells;
    bool compares = table_is_cheap && job->in_target.terms->step == NDS_STEP_KEEP_BEST;
    bool may_space = table_is_cheap && job->in_table.count && !job->write->copies &&
                     !nds_find_term(&job->in_table, NDS_TERM_REALS);
    nds_partials partials = {.slab = slab, .chunks = &chunks};
    partials.spaced = (needs_partials(&chunks) || may_space) && nds_needs_gaps(slab);
    partials.combiner = needs_partials(&chunks) || compares || partials.spaced
                            ? &job->in_table
                            : nds_usual_combiner(job);
    int64_t ranges = count_ranges(&partials, team);
    return ranges ? write_by_scans(&partials, ranges) : nds_write_partitioned(&partials, team);
}

/* These are too large for a small stack. */
typedef struct {
    nds_job job;
    nds_slab slab;
    nds_view keys[];
} call_state;

/* An empty target takes no values, but its keys may still be out of bounds. */
static nds_status check_keys_only(const nds_write *write, const nds_view *views, nds_fault *fault) {
    int64_t bound = 1;
    for (int axis = 0; axis < write->results->out->ndim; axis++) {
        bound *= write->indexed_axes >> axis & 1 ? write->results->out->shape[axis] : 1;
    }
    nds_keys keys = {views,
                     write->key_count > 1 ? write->results->out->shape : &bound,
                     write->key_count,
                     write->mode,
                     write->ignore,
                     write->exempt};
    return nds_check_keys(&keys) == NDS_NO_FAULT ? NDS_OK : nds_report_bad_key(&keys, 1, fault);
}

static nds_status run(call_state *state, const nds_write *write, nds_fault *fault) {
    for (int k = 0; k < write->key_count; k++) {
        nds_view_init(&state->keys[k], &write->keys[k]);
    }
    int64_t keys = state->keys->walk.size;
    if (write->results->out->itemsize *
                nds_shape_size(write->results->out->ndim, write->results->out->shape) ==
            0 ||
        (keys == 0 && write->in_place)) {
        return check_keys_only(write, state->keys, fault);
    }
    nds_job *job = &state->job;
    nds_plan_job(job, write);
    job->coordinates = write->key_count > 1 ? state->keys : NULL;
    nds_cut_slab(&state->slab, job, NDS_NO_AXIS, 0, 0);
    /* In place, no time is written until all their sums are known to fit. */
    job->dry_run = write->in_place && nds_find_term(&job->in_table, NDS_TERM_TIMES);
    NDS_TRY(share_out(&state->slab));
    if (job->dry_run && !nds_atomic_load(&job->bad_key) &&
        nds_atomic_load(&job->first_overflow) == NDS_NO_FAULT) {
        job->dry_run = false;
        NDS_TRY(share_out(&state->slab));
    }
    if (nds_atomic_load(&job->bad_key)) {
        /* A write stands for several of the caller's keys where those are broadcast. */
        return nds_report_bad_key(&state->slab.keys, keys / state->slab.writes, fault);
    }
    bool found_empty = nds_atomic_load(&job->first_empty) < INT64_MAX;
    if (found_empty && nds_atomic_load(&job->looks_unset)) { /* Only positions can tell. */
        nds_write again = *write;
        again.keeps_positions = true;
        return run(state, &again, fault);
    }
    if (write->first_empty && found_empty) {
        *write->first_empty = nds_atomic_load(&job->first_empty);
    }
    return nds_report(nds_atomic_load(&job->first_overflow), NDS_OVERFLOW, fault);
}

nds_status nds_write_indexed(const nds_write *write, nds_fault *fault) {
    if (write->first_empty) {
        *write->first_empty = -1;
    }
    call_state *state =
        nds_allocate(1, (int64_t)(sizeof *state + (size_t)write->key_count * sizeof *state->keys));
    nds_status status = state ? run(state, write, fault) : NDS_NO_MEMORY;
    nds_free(state);
    return status;
}

static bool is_real(nds_kind kind) {
    return kind == NDS_FLOAT || kind == NDS_BFLOAT;
}

static bool can_sum_into(const nds_array *values, const nds_array *out) {
    bool whole = nds_holds_keys(values);
    switch (out->kind) {
    case NDS_INT:
    case NDS_UINT: return whole;
    case NDS_FLOAT:
    case NDS_BFLOAT: return whole || is_real(values->kind);
    default: return out->kind != NDS_OPAQUE && out->kind == values->kind;
    }
}

bool nds_can_reduce_into(const nds_array *values, const nds_array *out, nds_reduction reduction) {
    switch (reduction) {
    case NDS_LAST: return values->itemsize == out->itemsize;
    case NDS_SUM: return can_sum_into(values, out);
    case NDS_MIN:
    case NDS_MAX:
        return nds_is_ordered(values) && values->kind == out->kind &&
               values->itemsize == out->itemsize;
    default: return false;
    }
}
