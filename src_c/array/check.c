#include "array/check.h"

#include "array/view.h"

/* Multiplies two values that are not negative. Anything too large becomes UINT64_MAX. */
static uint64_t capped_product(uint64_t a, uint64_t b) {
    return nds_multiply_high(a, b) || a * b > INT64_MAX ? UINT64_MAX : a * b;
}

bool nds_is_shape(int ndim, const int64_t *shape) {
    if (ndim < 0 || ndim > NDS_MAX_DIMS || (ndim > 0 && !shape)) {
        return false;
    }
    uint64_t size = 1;
    for (int axis = 0; axis < ndim; axis++) {
        if (shape[axis] < 0) {
            return false;
        }
        size = capped_product(size, (uint64_t)shape[axis]);
    }
    return size <= INT64_MAX;
}

static bool suits_its_kind(const nds_array *array) {
    int64_t sizes; /* one bit for each */
    switch (array->kind) {
    case NDS_OPAQUE: return array->itemsize >= 0;
    case NDS_BOOL: sizes = 1; break;
    case NDS_INT:
    case NDS_UINT: sizes = 1 | 2 | 4 | 8; break;
    case NDS_FLOAT: sizes = 2 | 4 | 8; break;
    case NDS_BFLOAT: sizes = 2; break;
    case NDS_COMPLEX: sizes = 8 | 16; break;
    case NDS_TIME: sizes = 8; break;
    default: return false;
    }
    return (array->itemsize & sizes) && (array->itemsize & (array->itemsize - 1)) == 0;
}

bool nds_is_array(const nds_array *array) {
    if (!array || !array->data || !suits_its_kind(array) ||
        !nds_is_shape(array->ndim, array->shape)) {
        return false;
    }
    /* Kernels multiply some of the extents, so an empty axis must not hide an overflow. */
    uint64_t bytes = (uint64_t)nds_max(array->itemsize, 1), span = 0;
    for (int axis = 0; axis < array->ndim; axis++) {
        uint64_t extent = (uint64_t)array->shape[axis], stride = (uint64_t)array->strides[axis];
        uint64_t reach = capped_product(stride >> 63 ? 0 - stride : stride, extent + !extent);
        bytes = capped_product(bytes, extent + !extent);
        span += reach;
        if ((bytes | reach | span) > INT64_MAX) {
            return false;
        }
    }
    return true;
}

bool nds_holds_integers(const nds_array *array) {
    return nds_is_array(array) && (array->kind == NDS_INT || array->kind == NDS_UINT);
}

bool nds_is_searchable(const nds_array *array) {
    return nds_is_array(array) && array->kind != NDS_OPAQUE;
}

bool nds_is_ordered(const nds_array *array) {
    return nds_is_searchable(array) && array->kind != NDS_COMPLEX;
}

bool nds_can_hold_indices(const nds_array *array, int64_t bound) {
    return nds_is_array(array) && array->kind == NDS_INT && !array->swapped &&
           nds_is_index_width(array->itemsize, bound);
}

bool nds_have_like_items(const nds_array *array, const nds_array *other) {
    return nds_is_array(array) && nds_is_array(other) && array->itemsize == other->itemsize;
}

bool nds_is_contiguous(const nds_array *array) {
    nds_view view;
    nds_view_init(&view, array);
    return view.contiguous || array->itemsize == 0;
}

bool nds_has_axes(const nds_array *array, nds_axes axes) {
    return axes.first >= 0 && axes.count >= 0 && axes.first <= array->ndim - axes.count;
}

bool nds_has_shape_of(const nds_array *array, const nds_array *like, nds_axes axes, int ndim,
                      const int64_t *extents) {
    bool same = array->ndim == like->ndim - axes.count + ndim;
    for (int axis = 0; same && axis < array->ndim; axis++) {
        int past = axis - axes.first;
        same = array->shape[axis] == (past < 0      ? like->shape[axis]
                                      : past < ndim ? extents[past]
                                                    : like->shape[axis - ndim + axes.count]);
    }
    return same;
}

bool nds_are_same_or_apart(const nds_array *a, const nds_array *b) {
    for (int axis = 0; a->data == b->data && axis < a->ndim; axis++) {
        if (a->shape[axis] > 1 && a->strides[axis] != b->strides[axis]) {
            return a->itemsize * nds_shape_size(a->ndim, a->shape) == 0;
        }
    }
    return true;
}

int64_t nds_longest_extent(int ndim, const int64_t *shape, int first_axis) {
    int64_t longest = 0;
    for (int axis = first_axis; axis < ndim; axis++) {
        longest = nds_max(longest, shape[axis]);
    }
    return longest;
}
