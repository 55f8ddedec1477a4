/* Sharing out an indexed write. There are four ways, and the work of none grows with the team:
 *
 * - With few cells, each chunk of the writes fills a partial table, and these are merged in order.
 * - With enough lanes, each thread takes whole lanes.
 * - A few threads each take a range of cells, read all the keys, and keep their own.
 * - Otherwise the writes are first sorted by block of cells, in partition.c. */
#include "combine/writer.h"

#include "array/check.h"
#include "combine/block.h"
#include "combine/partition.h"
#include "combine/table.h"
#include "runtime/float_mode.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"

/* A table of this size is always allowed, and one of the second never. */
enum { SMALL_TABLE = 1 << 20, LARGEST_TABLE = 32 << 20 };
enum { UNITS_PER_THREAD = 4, FEW_THREADS = 2 };

/* One parallel loop over a slab. Each of its units is `length` writes, lanes or cells. */
typedef struct {
    const nds_slab *slab;
    int64_t length;
    int axis; /* that is cut, for lanes */
    /* Each chunk of the writes has one partial table, or NDS_TABLE_COPIES of them. */
    int64_t chunks;
    int64_t copies;
    char *tables;
    int64_t table_step;
} sharing;

static char *table_in(const nds_job *job, char *scratch) {
    return job->in_target.width ? NULL : scratch + sizeof(nds_buffers);
}

static int64_t scratch_for(const nds_job *job, int64_t cells) {
    return (int64_t)sizeof(nds_buffers) + (job->in_target.width ? 0 : nds_table_bytes(job, cells));
}

/* ---- Partial tables ---- */

static nds_cell_block partial_table(const sharing *self, int64_t table, char *buffers) {
    return nds_block_of(self->slab, buffers, 0, self->slab->cells,
                        self->tables + table * self->table_step);
}

static int64_t fill_partial_tables(const void *context, nds_range chunks) {
    const sharing *self = context;
    nds_float_mode mode = nds_default_float_mode();
    for (int64_t chunk = chunks.first; chunk < chunks.end; chunk++) {
        nds_range writes = {chunk * self->length,
                            nds_min((chunk + 1) * self->length, self->slab->writes), NULL};
        for (int64_t copy = 0; copy < self->copies; copy++) {
            nds_cell_block block = partial_table(self, chunk * self->copies + copy, NULL);
            nds_clear_table(&block);
        }
        nds_cell_block block = partial_table(self, chunk * self->copies, chunks.scratch);
        block.copy_step = self->copies > 1 ? self->table_step : 0;
        nds_scan_writes(&writes, &block, nds_combine_batch);
    }
    nds_restore_float_mode(mode);
    return NDS_NO_FAULT;
}

static nds_cell_block narrowed(nds_cell_block block, int64_t first, int64_t count) {
    block.table += first * block.slab->job->columns * block.slab->job->in_table.width;
    block.counts += block.slab->job->counted ? first : 0;
    block.first = first;
    block.count = count;
    return block;
}

static int64_t merge_partial_tables(const void *context, nds_range cells) {
    const sharing *self = context;
    int64_t most = nds_max(NDS_BATCH / self->slab->job->columns, 1);
    nds_float_mode mode = nds_default_float_mode();
    for (int64_t first = cells.first; first < cells.end; first += most) {
        int64_t count = nds_min(most, cells.end - first);
        nds_cell_block block = narrowed(partial_table(self, 0, cells.scratch), first, count);
        for (int64_t table = 1; table < self->chunks * self->copies; table++) {
            nds_cell_block later = narrowed(partial_table(self, table, NULL), first, count);
            nds_merge_table(&block, &later);
        }
        nds_finish_table(&block);
    }
    nds_restore_float_mode(mode);
    return NDS_NO_FAULT;
}

static nds_status write_by_partial_tables(sharing self) {
    const nds_slab *slab = self.slab;
    nds_job *job = slab->job;
    /* Whether trailing lanes have become columns depends on the layout, and a chunk must not. */
    int64_t together = 1;
    for (int axis = job->row_axes - 1; axis >= 0 && job->axes[axis].is_lane; axis--) {
        together *= job->axes[axis].extent;
    }
    self.length = nds_ceil_div(slab->writes / together, self.chunks) * together;
    self.chunks = nds_ceil_div(slab->writes, self.length);
    /* The spare line keeps neighbours from sharing one. */
    self.table_step = (nds_table_bytes(job, slab->cells) / NDS_CACHE_LINE + 2) * NDS_CACHE_LINE;
    self.tables = nds_allocate(self.chunks * self.copies, self.table_step);
    if (!self.tables) {
        return NDS_NO_MEMORY;
    }
    nds_status status =
        nds_parallel_for_with_scratch(self.chunks, nds_slab_cost(slab) / self.chunks + 1,
                                      sizeof(nds_buffers), fill_partial_tables, &self);
    if (status == NDS_OK && !nds_atomic_load(&job->bad_key)) {
        int64_t cost = nds_table_bytes(job, self.chunks * self.copies + 2);
        status = nds_parallel_for_with_scratch(slab->cells, cost, sizeof(nds_buffers),
                                               merge_partial_tables, &self);
    }
    nds_free(self.tables);
    return status;
}

/* What follows decides the last bits of a sum of floats. So for those it looks only at the shapes
 * and the keys, and never at the team or the layout. */
enum { SHORTEST_CHUNK = 1 << 15, MOST_CHUNKS = 256, ENOUGH_CHUNKS = 32, MANY_LANES = 64 };
enum { FEW_SLOTS = 1 << 15, WRITES_PER_SLOT = 8 };

/* Judges by a sample whether writes that are close together often have one cell. */
static bool has_common_cells(const nds_slab *slab) {
    enum { SAMPLES = 16, SAMPLED = 8, OFTEN = 6 };
    int64_t cells[SAMPLED], pairs = 0, equal = 0;
    for (int64_t sample = 0; sample < SAMPLES; sample++) {
        if (!nds_read_cells(slab, sample * (slab->writes / SAMPLES), SAMPLED, cells)) {
            return false;
        }
        for (int i = 0; i < SAMPLED; i++) {
            for (int j = 0; j < i; j++) {
                pairs += cells[i] >= 0 && cells[j] >= 0;
                equal += cells[i] >= 0 && cells[i] == cells[j];
            }
        }
    }
    return OFTEN * equal > pairs;
}

static int64_t chunks_for_reals(const nds_slab *slab, int64_t per_slot) {
    int64_t columns = slab->job->columns;
    int64_t chunks = nds_max(nds_min(2 * per_slot / WRITES_PER_SLOT, ENOUGH_CHUNKS),
                             nds_min(per_slot / (8 * WRITES_PER_SLOT), MOST_CHUNKS));
    bool pays = chunks >= ENOUGH_CHUNKS / 4 || slab->cells * columns <= FEW_SLOTS;
    chunks = nds_min(chunks, slab->writes * columns / SHORTEST_CHUNK);
    /* A power of two shares out evenly among the commonest teams. */
    return pays && chunks > 0 ? INT64_C(1) << nds_highest_bit((uint64_t)chunks) : 0;
}

/* Any number of chunks gives the same result. */
static int64_t chunks_for_exact(const nds_slab *slab, int64_t per_slot, int team) {
    const nds_job *job = slab->job;
    /* Tables of positions are larger than the target, and must be read again. */
    bool ranges_win = job->in_table.form == NDS_FORM_POSITION && team <= FEW_THREADS &&
                      nds_table_bytes(job, slab->cells) > SMALL_TABLE;
    if (ranges_win || per_slot < team * WRITES_PER_SLOT / 2) {
        return 0;
    }
    return team == 1 ? 1 : team * nds_clamp(per_slot / (64 * team), 1, UNITS_PER_THREAD);
}

/* Returns false if another way would be quicker. */
static bool plan_partial_tables(sharing *self, int team) {
    const nds_slab *slab = self->slab;
    const nds_job *job = slab->job;
    bool reals = nds_adds_reals(job);
    int64_t lanes = 1, per_slot = slab->writes / slab->cells;
    for (int axis = 0; axis < job->ndim && job->axes[axis].is_lane; axis++) {
        lanes *= job->axes[axis].extent;
    }
    if (job->in_table.width == 0 || lanes >= (reals ? MANY_LANES : UNITS_PER_THREAD * team)) {
        return false;
    }
    if (!nds_finds_winners(job) && !slab->has_lanes && job->columns == 1 &&
        slab->writes >= SHORTEST_CHUNK && per_slot >= NDS_TABLE_COPIES * WRITES_PER_SLOT &&
        has_common_cells(slab)) {
        self->copies = NDS_TABLE_COPIES;
        self->chunks = reals ? chunks_for_reals(slab, per_slot / NDS_TABLE_COPIES)
                             : chunks_for_exact(slab, per_slot / NDS_TABLE_COPIES, team);
        if (self->chunks > 0) {
            return true;
        }
    }
    self->copies = 1;
    self->chunks =
        reals ? chunks_for_reals(slab, per_slot) : chunks_for_exact(slab, per_slot, team);
    /* Even one table beats comparing items in the target, if most writes then store nothing. */
    bool compares = job->in_target.step == NDS_STEP_KEEP_BEST && per_slot >= 4 * WRITES_PER_SLOT;
    return self->chunks >= (compares ? 1 : 2);
}

/* ---- Whole lanes ---- */

static int64_t write_slabs(const void *context, nds_range slabs) {
    const sharing *self = context;
    nds_job *job = self->slab->job;
    for (int64_t at = slabs.first; at < slabs.end; at++) {
        int64_t first = at * self->length;
        nds_slab slab;
        nds_cut_slab(&slab, job, self->axis, first,
                     nds_min(self->length, job->axes[self->axis].extent - first));
        nds_cell_block block =
            nds_block_of(&slab, slabs.scratch, 0, slab.cells, table_in(job, slabs.scratch));
        nds_write_block(&block, nds_scan_writes, &(nds_range){0, slab.writes, NULL});
    }
    return NDS_NO_FAULT;
}

/* Chooses the outermost lane axis that is long enough for the team, or else the longest. Returns
 * false if another way would be quicker. */
static bool cut_into_slabs(sharing *self, int team) {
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
    if (job->in_target.width == 0) {
        self->length =
            nds_min(self->length, SMALL_TABLE / nds_table_bytes(job, slab->cells / extent));
    }
    return self->length > 0 && self->length < extent;
}

static nds_status write_by_lanes(const sharing *self) {
    const nds_slab *slab = self->slab;
    int64_t extent = slab->job->axes[self->axis].extent, slabs = nds_ceil_div(extent, self->length);
    return nds_parallel_for_with_scratch(
        slabs, nds_slab_cost(slab) / slabs + 1,
        scratch_for(slab->job, slab->cells / extent * self->length), write_slabs, self);
}

/* ---- Ranges of cells ---- */

static int64_t write_ranges(const void *context, nds_range ranges) {
    const sharing *self = context;
    const nds_slab *slab = self->slab;
    for (int64_t at = ranges.first; at < ranges.end; at++) {
        int64_t first = at * self->length;
        nds_cell_block block =
            nds_block_of(slab, ranges.scratch, first, nds_min(self->length, slab->cells - first),
                         table_in(slab->job, ranges.scratch));
        nds_write_block(&block, nds_scan_writes, &(nds_range){0, slab->writes, NULL});
    }
    return NDS_NO_FAULT;
}

static nds_status write_by_ranges(const nds_slab *slab, int64_t ranges) {
    sharing self = {.slab = slab, .length = nds_ceil_div(slab->cells, ranges)};
    ranges = nds_ceil_div(slab->cells, self.length);
    return nds_parallel_for_with_scratch(ranges, nds_slab_cost(slab) / ranges + 1,
                                         scratch_for(slab->job, self.length), write_ranges, &self);
}

/* How many ranges to use, or 0 for a partition. */
static int64_t count_ranges(const nds_slab *slab, int team) {
    enum { FILTER_COST = 6 };
    const nds_job *job = slab->job;
    int64_t bytes = slab->cells * job->columns * job->target_width;
    if (job->in_target.width == 0) {
        bytes = nds_table_bytes(job, slab->cells);
        int64_t input = nds_min(slab->writes, LARGEST_TABLE) *
                        nds_min(slab->keys.views->width + nds_row_bytes(job), LARGEST_TABLE);
        if (bytes > nds_clamp(2 * input, 4 * nds_grain(), LARGEST_TABLE)) {
            return 0;
        }
    }
    /* Within the cache, a write of one value takes no longer than sorting or filtering it. */
    if (bytes <= 2 * nds_grain() && nds_row_bytes(job) <= NDS_WIDEST_MOVED &&
        team <= 2 * FEW_THREADS) {
        return 1;
    }
    bool filters_cheaply = slab->writes <= nds_slab_cost(slab) / (2 * FILTER_COST * team);
    return team <= FEW_THREADS || filters_cheaply ? team : 0;
}

/* ---- The choice ---- */

/* For the ways that write as they read. Returns false if a key is bad. */
static bool may_start(const nds_slab *slab) {
    if (slab->job->write->in_place && nds_check_keys(&slab->keys) != NDS_NO_FAULT) {
        nds_atomic_store(&slab->job->bad_key, 1);
    }
    return !nds_atomic_load(&slab->job->bad_key);
}

static nds_status share_out(const nds_slab *slab) {
    int64_t cost = nds_slab_cost(slab);
    int team = nds_team_size(cost / 64, 64);
    sharing self = {.slab = slab};
    if (plan_partial_tables(&self, team)) {
        return write_by_partial_tables(self);
    }
    if (cut_into_slabs(&self, team)) {
        return may_start(slab) ? write_by_lanes(&self) : NDS_OK;
    }
    int64_t ranges = count_ranges(slab, team);
    if (ranges == 0) {
        nds_status status = nds_write_partitioned(slab, team);
        if (status == NDS_OK || slab->job->in_target.width == 0) {
            return status;
        }
        /* Without the memory for a partition, one thread can still do the writes. */
    }
    return may_start(slab) ? write_by_ranges(slab, nds_max(ranges, 1)) : NDS_OK;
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
    for (int axis = 0; axis < write->target->ndim; axis++) {
        bound *= write->indexed_axes >> axis & 1 ? write->target->shape[axis] : 1;
    }
    nds_keys keys = {views, write->key_count > 1 ? write->target->shape : &bound, write->key_count,
                     write->mode, write->ignore};
    return nds_check_keys(&keys) == NDS_NO_FAULT ? NDS_OK : nds_report_bad_key(&keys, 1, fault);
}

static nds_status run(call_state *state, const nds_write *write, nds_fault *fault) {
    for (int k = 0; k < write->key_count; k++) {
        nds_view_init(&state->keys[k], &write->keys[k]);
    }
    int64_t keys = state->keys->walk.size;
    if (write->target->itemsize * nds_shape_size(write->target->ndim, write->target->shape) == 0 ||
        (keys == 0 && write->in_place)) {
        return check_keys_only(write, state->keys, fault);
    }
    nds_job *job = &state->job;
    nds_plan_job(job, write);
    job->coordinates = write->key_count > 1 ? state->keys : NULL;
    nds_cut_slab(&state->slab, job, NDS_NO_AXIS, 0, 0);
    NDS_TRY(share_out(&state->slab));
    if (nds_atomic_load(&job->bad_key)) {
        /* A write stands for several of the caller's keys where those are broadcast. */
        return nds_report_bad_key(&state->slab.keys, keys / state->slab.writes, fault);
    }
    if (write->first_empty && nds_atomic_load(&job->first_empty) < INT64_MAX) {
        *write->first_empty = nds_atomic_load(&job->first_empty);
    }
    return NDS_OK;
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

bool nds_can_reduce_alike(const nds_array *values, const nds_array *target,
                          nds_reduction reduction) {
    bool alike = values->kind == target->kind && !values->swapped && !target->swapped;
    switch (reduction) {
    case NDS_LAST: return true;
    case NDS_SUM: return alike && values->kind != NDS_OPAQUE && values->kind != NDS_TIME;
    case NDS_MIN:
    case NDS_MAX: return alike && nds_is_ordered(values);
    default: return false;
    }
}
