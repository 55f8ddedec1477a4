#include "array/walk.h"

#include "array/divisor.h"
#include "simd/coords.h"

void nds_walk_init(nds_walk *walk) {
    walk->ndim = 1;
    walk->size = 1;
    walk->dims[0] = (nds_dim){1, {0, 0}};
}

void nds_walk_push(nds_walk *walk, int64_t extent, int64_t src_step, int64_t dst_step) {
    if (extent == 1) {
        return;
    }
    nds_dim *inner = &walk->dims[walk->ndim - 1];
    walk->size *= extent;
    bool merges = inner->extent == 1 || (inner->step[NDS_SRC] == src_step * extent &&
                                         inner->step[NDS_DST] == dst_step * extent);
    if (merges) {
        *inner = (nds_dim){inner->extent * extent, {src_step, dst_step}};
    } else {
        walk->dims[walk->ndim++] = (nds_dim){extent, {src_step, dst_step}};
    }
}

void nds_walk_axes(nds_walk *walk, const nds_array *array, nds_axes axes) {
    nds_walk_init(walk);
    for (int axis = axes.first; axis < axes.first + axes.count; axis++) {
        nds_walk_push(walk, array->shape[axis], array->strides[axis], array->strides[axis]);
    }
}

void nds_walk_sort(nds_walk *walk, int operand) {
    nds_dim sorted[NDS_MAX_DIMS];
    int ndim = walk->ndim;
    if (ndim == 1) {
        return;
    }
    for (int next = 0; next < ndim; next++) {
        nds_dim dim = walk->dims[next];
        int at = next;
        for (; at > 0 && nds_abs(sorted[at - 1].step[operand]) < nds_abs(dim.step[operand]); at--) {
            sorted[at] = sorted[at - 1];
        }
        sorted[at] = dim;
    }
    nds_walk_init(walk);
    for (int d = 0; d < ndim; d++) {
        nds_walk_push(walk, sorted[d].extent, sorted[d].step[NDS_SRC], sorted[d].step[NDS_DST]);
    }
}

int64_t nds_walk_locate(const nds_walk *walk, int64_t *positions, int64_t n) {
    if (walk->ndim == 1 || walk->size == 0) {
        return walk->dims[0].step[NDS_SRC];
    }
    /* An offset is the position times the inner step, corrected for each carry into an outer
     * dimension. Sums may wrap on the way. */
    nds_carry carries[NDS_MAX_DIMS];
    int64_t within = 1, step = nds_walk_inner(walk).step[NDS_SRC];
    bool narrow = walk->size <= INT32_MAX && step == (int32_t)step;
    for (int d = walk->ndim - 2; d >= 0; d--) {
        nds_dim inner = walk->dims[d + 1];
        within *= inner.extent;
        carries[d] = (nds_carry){nds_divisor_for(within, walk->size),
                                 walk->dims[d].step[NDS_SRC] - inner.extent * inner.step[NDS_SRC]};
        narrow &= carries[d].step == (int32_t)carries[d].step;
    }
    int64_t i =
        narrow ? NDS_SIMD(coords)->locate_narrow(positions, n, step, carries, walk->ndim - 1) : 0;
    for (; i < n; i++) {
        uint64_t position = (uint64_t)positions[i], offset = position * (uint64_t)step;
        for (int d = 0; d < walk->ndim - 1; d++) {
            nds_divisor by = carries[d].divisor;
            offset += (uint64_t)carries[d].step * (by.narrow ? nds_narrow_quotient(position, by)
                                                             : nds_wide_quotient(position, by));
        }
        positions[i] = (int64_t)offset;
    }
    return 1;
}

int64_t nds_walk_span(const nds_walk *walk) {
    int64_t span = 0;
    for (int d = 0; d < walk->ndim; d++) {
        span += (walk->dims[d].extent - 1) * nds_abs(walk->dims[d].step[NDS_SRC]);
    }
    return span;
}

int nds_memory_order(const nds_array *array, int first_axis, int *order) {
    const int64_t *strides = array->strides + first_axis;
    int count = 0;
    for (int axis = 0; axis < array->ndim - first_axis; axis++) {
        if (array->shape[first_axis + axis] != 1) {
            int at = count++;
            for (; at > 0 && nds_abs(strides[order[at - 1]]) < nds_abs(strides[axis]); at--) {
                order[at] = order[at - 1];
            }
            order[at] = axis;
        }
    }
    return count;
}

int64_t nds_shape_size(int ndim, const int64_t *shape) {
    /* Unsigned, since the product may overflow on its way to a zero. */
    uint64_t size = 1;
    for (int axis = 0; axis < ndim; axis++) {
        size *= (uint64_t)shape[axis];
    }
    return (int64_t)size;
}

void nds_cursor_start(nds_cursor *cursor, const nds_walk *walk, int64_t first, int64_t end) {
    cursor->walk = walk;
    cursor->left = end - first;
    cursor->offset[NDS_SRC] = cursor->offset[NDS_DST] = 0;
    for (int d = walk->ndim - 1; d >= 0 && cursor->left > 0; d--) {
        const nds_dim *dim = &walk->dims[d];
        int64_t outer = first < dim->extent ? 0 : first / dim->extent;
        int64_t index = first - outer * dim->extent;
        cursor->index[d] = index;
        cursor->offset[NDS_SRC] += index * dim->step[NDS_SRC];
        cursor->offset[NDS_DST] += index * dim->step[NDS_DST];
        first = outer;
    }
}

/* Moves along dimension `d`, at most to its end, and carries into the outer ones. */
NDS_INLINE void advance(nds_cursor *cursor, int d, int64_t count) {
    for (; d >= 0; d--, count = 1) {
        const nds_dim *dim = &cursor->walk->dims[d];
        bool carries = cursor->index[d] + count == dim->extent;
        int64_t move = carries ? -cursor->index[d] : count;
        cursor->index[d] += move;
        cursor->offset[NDS_SRC] += move * dim->step[NDS_SRC];
        cursor->offset[NDS_DST] += move * dim->step[NDS_DST];
        if (!carries) {
            return;
        }
    }
}

bool nds_next_run(nds_cursor *cursor, int64_t longest, nds_tile *run) {
    if (cursor->left <= 0) {
        return false;
    }
    int inner = cursor->walk->ndim - 1;
    int64_t length = nds_min(nds_min(nds_left_in_line(cursor), longest), cursor->left);
    *run = (nds_tile){{cursor->offset[NDS_SRC], cursor->offset[NDS_DST]}, 1, length};
    cursor->left -= length;
    advance(cursor, inner, length);
    return true;
}

bool nds_next_tile(nds_cursor *cursor, nds_tile *tile) {
    int inner = cursor->walk->ndim - 1;
    int64_t length = cursor->walk->dims[inner].extent;
    if (inner == 0 || cursor->left <= length || cursor->index[inner] != 0) {
        return nds_next_run(cursor, INT64_MAX, tile);
    }
    int64_t lines = cursor->walk->dims[inner - 1].extent - cursor->index[inner - 1];
    if (lines * length > cursor->left) {
        lines = cursor->left / length;
    }
    *tile = (nds_tile){{cursor->offset[NDS_SRC], cursor->offset[NDS_DST]}, lines, length};
    cursor->left -= lines * length;
    advance(cursor, inner - 1, lines);
    return true;
}
