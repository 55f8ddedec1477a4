/* Each cell is written by one thread, which reads the indices in order, so the last value wins.
 * Threads share out the batch entries. If those are too few, they share out each entry's cells, and
 * all of them read its indices. */
#include "array/check.h"
#include "array/copy.h"
#include "array/indices.h"
#include "array/items.h"
#include "runtime/parallel.h"
#include "select/pick.h"

enum { AHEAD = 24, ENTRIES_PER_THREAD = 4, WORTH_PLACING = 32 };

/* A unit of work is one part of one group of entries. */
typedef struct {
    nds_view indices;
    nds_view values;
    nds_view out;
    const void *fill;
    int64_t entries;
    int64_t cells;   /* per entry */
    int64_t written; /* indices per entry */
    int64_t group;
    int64_t parts;
    bool prefetch;
    bool zeros; /* the fill is, and the cells are contiguous */
    bool places;
    nds_picker picker;
} scatter_job;

static void fill_cells(const scatter_job *job, int64_t first, int64_t end) {
    if (job->zeros) {
        memset(job->out.data + first * job->out.width, 0, (size_t)((end - first) * job->out.width));
        return;
    }
    const nds_walk *walk = &job->out.walk;
    nds_cursor cursor;
    nds_cursor_start(&cursor, walk, first, end);
    for (nds_tile tile; nds_next_tile(&cursor, &tile);) {
        nds_grid cells = {job->out.data + tile.offset[NDS_SRC], nds_walk_line_step(walk, NDS_SRC),
                          nds_walk_inner(walk).step[NDS_SRC]};
        nds_copy_grid(cells, (nds_grid){(char *)job->fill, 0, 0}, tile.lines, tile.length,
                      job->out.width);
    }
}

/* Makes indices count from the start of the array, not of their entry. */
static void add_entry_starts(const scatter_job *job, int64_t *cells, int64_t first, int64_t n) {
    int64_t entry = first / job->written;
    for (int64_t i = 0; i < n; entry++) {
        int64_t start = entry * job->cells;
        for (int64_t end = nds_min(n, (entry + 1) * job->written - first); i < end; i++) {
            cells[i] += start;
        }
    }
}

/* Keeps the cells in [low, high), noting the position of each. Returns how many. */
static int64_t keep_own(int64_t *cells, int64_t *positions, int64_t first, int64_t n, int64_t low,
                        int64_t high) {
    int64_t kept = 0;
    for (int64_t i = 0; i < n; i++) {
        int64_t cell = cells[kept] = cells[i];
        positions[kept] = first + i;
        kept += (uint64_t)(cell - low) < (uint64_t)(high - low);
    }
    return kept;
}

/* Writes value i to cell i, or with `picks` the values at those offsets. */
NDS_INLINE void write_cells(const scatter_job *job, int64_t *cells, const char *values,
                            int64_t step, const int64_t *picks, int64_t n, int64_t width) {
    int64_t scale = nds_walk_locate(&job->out.walk, cells, n), i = 0;
    char *out = job->out.data;
    for (int64_t end = job->prefetch ? n - AHEAD : 0; i < end; i++) {
        NDS_PREFETCH(out + cells[i + AHEAD] * scale);
        nds_copy_item(out + cells[i] * scale, values + (picks ? picks[i] : i) * step, width);
    }
#pragma GCC unroll 4
    for (; i < n; i++) {
        nds_copy_item(out + cells[i] * scale, values + (picks ? picks[i] : i) * step, width);
    }
}

static void write_batch(const scatter_job *job, int64_t *cells, int64_t first, int64_t n,
                        int64_t low, int64_t high) {
    const nds_view *values = &job->values;
    if (job->parts == 1 && values->walk.ndim == 1) {
        int64_t step = values->walk.dims[0].step[NDS_SRC];
        NDS_BY_WIDTH(values->width, write_cells, job, cells, values->data + first * step, step,
                     NULL, n)
        return;
    }
    int64_t picks[NDS_BATCH];
    n = keep_own(cells, picks, first, n, low, high);
    int64_t step = nds_walk_locate(&values->walk, picks, n);
    NDS_BY_WIDTH(values->width, write_cells, job, cells, values->data, step, picks, n)
}

/* Returns the position of the first index that is left to do. */
static int64_t place_entries(const scatter_job *job, int64_t entry, int64_t end_entry) {
    for (; entry < end_entry; entry++) {
        int64_t first = entry * job->written, width = job->out.width;
        int64_t done = nds_place(&job->picker, job->out.data + entry * job->cells * width,
                                 job->values.data + first * width, first, job->written);
        if (done < job->written) {
            return first + done;
        }
    }
    return end_entry * job->written;
}

static bool is_zero(const char *item, int64_t width) {
    return width > 0 && item[0] == 0 && memcmp(item, item + 1, (size_t)(width - 1)) == 0;
}

static int64_t scatter_units(const void *context, nds_range range) {
    const scatter_job *job = context;
    int64_t cells[NDS_BATCH];
    for (int64_t unit = range.first; unit < range.end; unit++) {
        int64_t entry = unit / job->parts * job->group;
        int64_t end_entry = nds_min(entry + job->group, job->entries);
        int64_t share = nds_ceil_div((end_entry - entry) * job->cells, job->parts);
        int64_t low = entry * job->cells + unit % job->parts * share;
        int64_t high = nds_max(low, nds_min(low + share, end_entry * job->cells));
        fill_cells(job, low, high);
        int64_t first = job->places ? place_entries(job, entry, end_entry) : entry * job->written;
        for (int64_t end = end_entry * job->written; first < end; first += NDS_BATCH) {
            int64_t n = nds_min(NDS_BATCH, end - first);
            int64_t fault =
                nds_read_indices(&job->indices, first, n, job->cells, NDS_STRICT, cells);
            if (fault != NDS_NO_FAULT) {
                return fault;
            }
            if (job->entries > 1) {
                add_entry_starts(job, cells, first, n);
            }
            write_batch(job, cells, first, n, low, high);
        }
    }
    return NDS_NO_FAULT;
}

nds_status nds_scatter(const nds_array *indices, const nds_array *values, int batch_dims,
                       const void *fill, const nds_array *out, nds_fault *fault) {
    NDS_REQUIRE(nds_holds_integers(indices), "indices is not a valid array of integers");
    NDS_REQUIRE(nds_have_like_items(values, out),
                "values and out are not valid arrays of one item size");
    NDS_REQUIRE(nds_have_one_shape(indices, values), "indices and values differ in shape");
    NDS_REQUIRE(batch_dims >= 0 && batch_dims <= nds_min(indices->ndim, out->ndim) &&
                    memcmp(indices->shape, out->shape, (size_t)batch_dims * sizeof(int64_t)) == 0,
                "batch_dims is not a number of leading axes that indices and out share");
    NDS_REQUIRE(fill, "fill is NULL");
    scatter_job job;
    nds_view_init(&job.indices, indices);
    nds_view_init(&job.values, values);
    nds_view_init(&job.out, out);
    job.fill = fill;
    job.entries = nds_shape_size(batch_dims, out->shape);
    if (job.entries == 0) {
        return NDS_OK;
    }
    job.cells = job.out.walk.size / job.entries;
    job.written = job.indices.walk.size / job.entries;
    int64_t entry_cost = 1 + job.cells * job.out.width + nds_min(job.written, INT32_MAX) * 32;
    int team = nds_team_size(2 * job.entries, entry_cost / 2);
    job.prefetch = job.cells * job.out.width > 4 * nds_grain();
    /* Within the cache, reading all indices costs a thread as much as writing all values would. */
    bool whole =
        job.entries >= ENTRIES_PER_THREAD * team || job.entries % team == 0 || !job.prefetch;
    job.parts = whole ? 1 : team;
    job.zeros = job.out.contiguous && is_zero(fill, job.out.width);
    nds_walk entry;
    nds_walk_axes(&entry, out, (nds_axes){batch_dims, out->ndim - batch_dims});
    job.places = job.parts == 1 && job.written >= WORTH_PLACING && job.out.contiguous &&
                 job.values.contiguous &&
                 nds_picker_init(&job.picker, &job.indices, &entry, job.out.width);
    job.picker.prefetch = job.prefetch;
    job.group = nds_max(nds_grain() / entry_cost, 1);
    int64_t position = nds_parallel_for(nds_ceil_div(job.entries, job.group) * job.parts,
                                        job.group * entry_cost / job.parts, scatter_units, &job);
    return nds_report(position, NDS_OUT_OF_BOUNDS, fault);
}
