#include "combine/chunks.h"

enum { SHORTEST_CHUNK = 1 << 15, MOST_CHUNKS = 256, MANY_LANES = 64, UNITS_PER_THREAD = 4 };
/* Of one term, in all the chunks' tables. A block's table should fit the cache. */
enum { MOST_SLOTS = 1 << 21, BLOCK_SLOTS = 1 << 15 };
/* A sample of the keys is a few neighbours from each of some spots. */
enum { NEIGHBOURS = 8 };

static int64_t power_of_two_in(int64_t count) {
    return INT64_C(1) << nds_highest_bit((uint64_t)nds_max(count, 1));
}

/* The spots are uneven, so that they cannot fall in step with keys that repeat. */
static bool read_spot(const nds_slab *slab, int64_t spot, int64_t spots, int64_t *cells) {
    int64_t room = slab->writes / spots, offset = spot * 0x9E3779B1 % (room - NEIGHBOURS + 1);
    int64_t first = spot * room + offset;
    return nds_read_cells(slab, first, NEIGHBOURS, cells);
}

/* Whether writes that are close together often have one cell. */
static bool has_common_cells(const nds_slab *slab) {
    enum { SPOTS = 16, OFTEN = 6 };
    int64_t cells[NEIGHBOURS], pairs = 0, equal = 0;
    for (int64_t spot = 0; spot < SPOTS && read_spot(slab, spot, SPOTS, cells); spot++) {
        for (int i = 0; i < NEIGHBOURS; i++) {
            for (int j = 0; j < i; j++) {
                pairs += cells[i] >= 0 && cells[j] >= 0;
                equal += cells[i] >= 0 && cells[i] == cells[j];
            }
        }
    }
    return OFTEN * equal > pairs;
}

/* Each table is cleared and merged, so the more chunks there are, the more writes each must have
 * for a slot. A power of two shares out evenly among the commonest teams. */
static int64_t affordable_chunks(const nds_slab *slab, int64_t copies) {
    int64_t columns = slab->job->row.columns, per_slot = slab->writes / slab->cells / copies;
    int64_t chunks = nds_max(nds_min(per_slot / 2, NDS_ENOUGH_CHUNKS),
                             nds_max(nds_min(per_slot / 8, 32), per_slot / 256));
    chunks = nds_min(chunks, MOST_SLOTS / copies / (slab->cells * columns));
    return power_of_two_in(
        nds_min(chunks, nds_min(slab->writes * columns / SHORTEST_CHUNK, MOST_CHUNKS)));
}

static void find_busy_blocks(nds_chunks *self, const nds_slab *slab) {
    enum { SPOTS = 64, SAMPLED = SPOTS * NEIGHBOURS, FEWEST_BLOCK_BITS = 8 };
    enum { ALL_CUTS = 256, SHORTEST_CUT = 1 << 13, WRITES_PER_SLOT = 4 };
    int64_t columns = slab->job->row.columns, cells[NEIGHBOURS];
    int bits = nds_ceil_log2((uint64_t)slab->cells);
    int64_t shift = nds_clamp(nds_ceil_log2((uint64_t)(BLOCK_SLOTS / columns)),
                              bits - NDS_MOST_BLOCK_BITS, bits - FEWEST_BLOCK_BITS);
    self->shift = (int)nds_max(shift, 0);
    uint16_t counts[1 << NDS_MOST_BLOCK_BITS] = {0};
    for (int64_t spot = 0; spot < SPOTS && read_spot(slab, spot, SPOTS, cells); spot++) {
        for (int i = 0; i < NEIGHBOURS; i++) {
            if (cells[i] >= 0) {
                counts[cells[i] >> self->shift]++;
            }
        }
    }
    int64_t shortest = nds_max(SHORTEST_CUT / columns, (int64_t)WRITES_PER_SLOT << self->shift);
    int64_t most = nds_min(slab->writes / shortest, ALL_CUTS) / self->count;
    for (int64_t block = 0; block <= (slab->cells - 1) >> self->shift; block++) {
        if (counts[block] > SAMPLED / NDS_MOST_BUSY_BLOCKS && most * counts[block] >= 2 * SAMPLED) {
            int64_t cuts = power_of_two_in(most * counts[block] / SAMPLED);
            self->busy[self->busy_count++] = (nds_busy_block){block, cuts, self->all_cuts};
            self->all_cuts += cuts;
            self->most_cuts = nds_max(self->most_cuts, cuts);
        }
    }
}

/* Any number of chunks gives the same result, so the team decides. */
static int64_t chunks_for_exact(const nds_slab *slab, int64_t affordable, int team) {
    enum { SMALL_TABLE = 1 << 20, FEW_THREADS = 2 };
    /* Tables of positions are larger than the target, and the values must be read again. */
    bool ranges_win =
        slab->job->write->copies &&
        (slab->writes / slab->cells < UNITS_PER_THREAD * team ||
         (team <= FEW_THREADS && slab->cells * slab->job->in_table.cell_bytes > SMALL_TABLE));
    int64_t wanted =
        team * nds_clamp(slab->writes / slab->cells / (64 * team), 1, UNITS_PER_THREAD);
    return ranges_win || team == 1 ? 1 : nds_min(wanted, affordable);
}

void nds_plan_chunks(nds_chunks *self, const nds_slab *slab, int team) {
    const nds_job *job = slab->job;
    self->count = self->together = self->copies = self->most_cuts = 1;
    self->all_cuts = self->shift = self->busy_count = 0;
    bool reals = nds_find_term(&job->in_table, NDS_TERM_REALS);
    int64_t lanes = 1, columns = job->row.columns;
    for (int axis = 0; axis < job->ndim && job->axes[axis].is_lane; axis++) {
        lanes *= job->axes[axis].extent;
    }
    if (job->in_table.count == 0 || slab->writes * columns < SHORTEST_CHUNK ||
        lanes >= (reals ? MANY_LANES : UNITS_PER_THREAD * team)) {
        return;
    }
    /* The layout decides whether trailing lanes have become columns, and how the cells of lanes are
     * numbered. */
    for (int axis = job->row_axes - 1; axis >= 0 && job->axes[axis].is_lane; axis--) {
        self->together *= job->axes[axis].extent;
    }
    bool one_lane = !slab->has_lanes && (columns == 1 || job->write->lane_axes == 0);
    int64_t chunks = affordable_chunks(slab, 1);
    if (one_lane && columns == 1 && !nds_is_search(job->in_table.terms->kind) &&
        slab->writes / slab->cells >= 8 * NDS_TABLE_COPIES && slab->cells <= BLOCK_SLOTS &&
        affordable_chunks(slab, NDS_TABLE_COPIES) >= nds_min(chunks, NDS_ENOUGH_CHUNKS) &&
        has_common_cells(slab)) {
        self->copies = NDS_TABLE_COPIES;
        chunks = affordable_chunks(slab, NDS_TABLE_COPIES);
    }
    self->count = reals ? chunks : chunks_for_exact(slab, chunks, team);
    if (one_lane && chunks < NDS_ENOUGH_CHUNKS && (reals || team > self->count) &&
        slab->cells * columns > BLOCK_SLOTS && slab->writes >= nds_max(slab->cells, NDS_BATCH)) {
        find_busy_blocks(self, slab);
    }
}

const nds_busy_block *nds_find_busy_block(const nds_chunks *self, int64_t block) {
    for (int i = 0; i < self->busy_count; i++) {
        if (self->busy[i].block == block) {
            return &self->busy[i];
        }
    }
    return NULL;
}
