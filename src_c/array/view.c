#include "array/view.h"

#include "array/copy.h"
#include "simd/copy.h"

enum { WORTH_TRANSPOSING = 8192, SHORTEST_TRANSPOSED = 16 };

nds_array nds_contiguous(const void *data, nds_kind kind, int64_t itemsize, int ndim,
                         const int64_t *shape) {
    /* A bad rank or shape is passed on, for the kernel to refuse. */
    nds_array array = {(char *)data, kind, false, itemsize, ndim && !shape ? -1 : ndim, {0}, {0}};
    uint64_t stride = (uint64_t)itemsize;
    for (int axis = (int)nds_clamp(array.ndim, 0, NDS_MAX_DIMS) - 1; axis >= 0; axis--) {
        array.shape[axis] = shape[axis];
        array.strides[axis] = (int64_t)stride;
        stride *= (uint64_t)shape[axis];
    }
    static char nowhere;
    array.data = !data && stride == 0 ? &nowhere : array.data;
    return array;
}

void nds_view_over_walk(nds_view *view, const nds_array *array, int64_t width) {
    view->data = array->data;
    view->kind = array->kind;
    view->swapped = array->swapped;
    view->width = width;
    view->contiguous =
        view->walk.size <= 1 || (view->walk.ndim == 1 && view->walk.dims[0].step[NDS_SRC] == width);
}

void nds_view_init_from(nds_view *view, const nds_array *array, int first_axis) {
    nds_walk_axes(&view->walk, array, (nds_axes){first_axis, array->ndim - first_axis});
    nds_view_over_walk(view, array, array->itemsize);
}

void nds_view_init_in_order(nds_view *view, const nds_array *array, int first_axis,
                            const int *order, int count) {
    nds_walk_init(&view->walk);
    for (int i = 0; i < count; i++) {
        int axis = first_axis + order[i];
        nds_walk_push(&view->walk, array->shape[axis], array->strides[axis], array->strides[axis]);
    }
    nds_view_over_walk(view, array, array->itemsize);
}

void nds_view_init(nds_view *view, const nds_array *array) {
    nds_view_init_from(view, array, 0);
}

/* Copies into lines that are packed, from items that are packed across the lines. */
static void transpose(nds_grid dst, nds_grid src, int64_t lines, int64_t length, int64_t width) {
    enum { BAND = 32 };
    for (int64_t n; lines > 0; lines -= n, dst.data += n * dst.line_step, src.data += n * width) {
        n = nds_min(lines, BAND);
        int64_t done = NDS_SIMD(copy)->transpose(dst, src, n, length, width);
        if (done < length) {
            nds_copy_grid((nds_grid){dst.data + done * width, dst.line_step, width},
                          (nds_grid){src.data + done * src.step, width, src.step}, n, length - done,
                          width);
        }
    }
}

static void stage(const nds_view *view, int64_t shift, int64_t first, int64_t n, char *buffer,
                  bool into_buffer) {
    int64_t line_step = nds_walk_line_step(&view->walk, NDS_SRC);
    int64_t step = nds_walk_inner(&view->walk).step[NDS_SRC];
    nds_cursor cursor;
    nds_cursor_start(&cursor, &view->walk, first, first + n);
    for (nds_tile tile; nds_next_tile(&cursor, &tile);) {
        nds_grid strided = {view->data + shift + tile.offset[NDS_SRC], line_step, step};
        nds_grid packed = {buffer, tile.length * view->width, view->width};
        nds_grid dst = into_buffer ? packed : strided, src = into_buffer ? strided : packed;
        bool transposes = tile.lines * tile.length >= WORTH_TRANSPOSING &&
                          nds_min(tile.lines, tile.length) >= SHORTEST_TRANSPOSED &&
                          line_step == view->width && (view->width == 4 || view->width == 8);
        if (transposes && into_buffer) {
            transpose(dst, src, tile.lines, tile.length, view->width);
        } else if (transposes) {
            transpose(nds_transposed(dst), nds_transposed(src), tile.length, tile.lines,
                      view->width);
        } else if (tile.lines >= 4 && nds_abs(step) >= NDS_CACHE_LINE && line_step != 0 &&
                   nds_abs(line_step) < nds_abs(step)) {
            /* Going down the columns uses a whole cache line at once. */
            nds_copy_grid(nds_transposed(dst), nds_transposed(src), tile.length, tile.lines,
                          view->width);
        } else {
            nds_copy_grid(dst, src, tile.lines, tile.length, view->width);
        }
        buffer += tile.lines * packed.line_step;
    }
}

const char *nds_view_read(const nds_view *view, int64_t first, int64_t n, void *buffer) {
    if (view->contiguous) {
        return view->data + first * view->width;
    }
    stage(view, 0, first, n, buffer, true);
    return buffer;
}

void nds_view_copy(const nds_view *view, int64_t first, int64_t n, void *buffer) {
    stage(view, 0, first, n, buffer, true);
}

void nds_view_commit(const nds_view *view, int64_t shift, int64_t first, int64_t n, void *buffer) {
    if (!view->contiguous) {
        stage(view, shift, first, n, buffer, false);
    }
}
