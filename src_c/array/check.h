/* Tests for the arguments of an entry point. The first group takes any pointer, even NULL; the
 * others take arrays that have passed one of those. */
#ifndef NDS_CHECK_H
#define NDS_CHECK_H

#include "runtime/status.h"

/* The extents are not negative, and their product is below 2**63. */
bool nds_is_shape(int ndim, const int64_t *shape);
/* The kind suits the item size, and no offset in bytes can overflow. */
bool nds_is_array(const nds_array *array);
bool nds_holds_integers(const nds_array *array);
bool nds_is_searchable(const nds_array *array);
bool nds_is_ordered(const nds_array *array);
/* Native int32 or int64, wide enough for values below `bound`. */
bool nds_can_hold_indices(const nds_array *array, int64_t bound);
/* `array` is valid, and `other` is too, with items of the same size. */
bool nds_have_like_items(const nds_array *array, const nds_array *other);

bool nds_is_contiguous(const nds_array *array);
bool nds_has_axes(const nds_array *array, nds_axes axes);
/* Whether `array` has the shape of `like`, once `axes` of that are replaced by `ndim` extents. */
bool nds_has_shape_of(const nds_array *array, const nds_array *like, nds_axes axes, int ndim,
                      const int64_t *extents);
/* Two arrays of one shape that start at one place must be the very same. */
bool nds_are_same_or_apart(const nds_array *a, const nds_array *b);

int64_t nds_longest_extent(int ndim, const int64_t *shape, int first_axis);

NDS_INLINE bool nds_have_one_shape(const nds_array *a, const nds_array *b) {
    return nds_has_shape_of(a, b, (nds_axes){0, 0}, 0, NULL);
}

/* Bit k of `axes` stands for axis k. */
NDS_INLINE bool nds_has_axis_bits(const nds_array *array, uint64_t axes) {
    return array->ndim == 64 || axes >> array->ndim == 0;
}

NDS_INLINE bool nds_is_index_width(int64_t width, int64_t bound) {
    return width == 8 || (width == 4 && bound <= INT64_C(1) << 31);
}

NDS_INLINE bool nds_is_mode(nds_mode mode) {
    return (unsigned)mode <= NDS_CLIP;
}

#endif
