#include "sample/weight_reader.h"

#include <string.h>

#include "array/copy.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "simd/copy.h"

/* The side of a square that is transposed at once, and the shortest lane for which that pays. */
enum { TILE = 64, SHORTEST_COPIED = 33 };

static nds_weight_format format_of(const nds_view *view) {
    if (view->kind != NDS_FLOAT) {
        return view->kind == NDS_BFLOAT ? NDS_AS_BFLOAT16 : NDS_AS_WEIGHT;
    }
    return view->width == 2 ? NDS_AS_FLOAT16 : view->width == 4 ? NDS_AS_FLOAT32 : NDS_AS_FLOAT64;
}

void nds_weight_reader_init(nds_weight_reader *reader, const nds_view *view) {
    reader->view = view;
    reader->format = format_of(view);
    bool is_float = reader->format != NDS_AS_WEIGHT;
    reader->width = is_float ? view->width : (int64_t)sizeof(nds_weight);
    reader->in_place =
        is_float && view->contiguous && !view->swapped ? view->walk.size - NDS_BLOCK_WEIGHTS : 0;
    reader->first = reader->end = 0;
}

void nds_fill_weight_window(nds_weight_reader *reader, int64_t first, int64_t count) {
    const nds_view *view = reader->view;
    char *window = (char *)reader->window;
    count = nds_min(count, view->walk.size - first);
    if (reader->format == NDS_AS_WEIGHT) {
        nds_convert_weights(view, first, count, reader->window);
    } else {
        nds_view_copy(view, first, count, window);
        if (view->swapped) {
            NDS_SIMD(copy)->swap_bytes(window, window, count, view->width);
        }
    }
    memset(window + count * reader->width, 0, (size_t)(NDS_BLOCK_WEIGHTS * reader->width));
    reader->first = first;
    reader->end = first + count;
}

/* The view's last dimension runs along a lane, and the one before it across the lanes. */
typedef struct {
    const nds_view *view;
    char *copy;
    int64_t lanes, length;
    int64_t tiles_across, tiles_along;
} copy_job;

static int64_t copy_tiles(const void *context, nds_range tiles) {
    const copy_job job = *(const copy_job *)context;
    const nds_walk *walk = &job.view->walk;
    int64_t width = job.view->width;
    for (int64_t tile = tiles.first; tile < tiles.end; tile++) {
        int64_t lane = tile % job.tiles_across * TILE, rest = tile / job.tiles_across;
        int64_t item = rest % job.tiles_along * TILE, plane = rest / job.tiles_along;
        int64_t position = (plane * job.lanes + lane) * job.length + item;
        nds_cursor cursor;
        nds_cursor_start(&cursor, walk, position, position + 1);
        nds_grid from = {job.view->data + cursor.offset[NDS_SRC], width,
                         nds_walk_inner(walk).step[NDS_SRC]};
        nds_grid to = {job.copy + position * width, job.length * width, width};
        int64_t lanes = nds_min(TILE, job.lanes - lane), length = nds_min(TILE, job.length - item);
        int64_t done = NDS_SIMD(copy)->transpose(to, from, lanes, length, width);
        if (done < length) {
            to.data += done * width, from.data += done * from.step;
            nds_copy_grid(to, from, lanes, length - done, width);
        }
    }
    return NDS_NO_FAULT;
}

char *nds_copy_interleaved_weights(const nds_view *view) {
    const nds_walk *walk = &view->walk;
    nds_dim along = nds_walk_inner(walk);
    if (nds_walk_line_step(walk, NDS_SRC) != view->width || along.extent < SHORTEST_COPIED ||
        nds_abs(along.step[NDS_SRC]) < NDS_CACHE_LINE / 2) {
        return NULL;
    }
    int64_t lanes = walk->dims[walk->ndim - 2].extent;
    copy_job job = {view,
                    nds_allocate(walk->size, view->width),
                    lanes,
                    along.extent,
                    nds_ceil_div(lanes, TILE),
                    nds_ceil_div(along.extent, TILE)};
    if (job.copy) {
        int64_t tiles = walk->size / lanes / along.extent * job.tiles_across * job.tiles_along;
        nds_parallel_for(tiles, 4 * nds_min(lanes, TILE) * TILE * view->width, copy_tiles, &job);
    }
    return job.copy;
}
