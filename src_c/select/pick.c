#include "select/pick.h"

#include "array/items.h"

enum { AHEAD = 32 };

bool nds_picker_init(nds_picker *picker, const nds_view *indices, const nds_walk *lane,
                     int64_t width) {
    *picker = (nds_picker){.indices = indices->data,
                           .index_width = indices->width,
                           .index_count = indices->walk.size,
                           .bound = lane->size,
                           .step = lane->dims[0].step[NDS_SRC],
                           .width = width,
                           .prefetch = nds_needs_prefetch(nds_walk_span(lane), width)};
    return lane->ndim == 1 && indices->contiguous && !indices->swapped && indices->width >= 4 &&
           ((uintptr_t)indices->data & (uintptr_t)(indices->width - 1)) == 0;
}

/* Volatile, so that the index that is checked is the one that is used, even if another thread is
 * rewriting it. One with its top bit set is out of bounds, whether or not its type is signed. */
NDS_INLINE uint64_t index_at(const char *indices, int64_t i, int64_t index_width) {
    return (uint64_t)(index_width == 4 ? ((const volatile int32_t *)indices)[i]
                                       : ((const volatile int64_t *)indices)[i]);
}

typedef enum { TO_PACKED, TO_LANE } direction;

NDS_INLINE void move_item(char *packed, char *in_lane, direction way, int64_t width) {
    nds_copy_item(way == TO_LANE ? in_lane : packed, way == TO_LANE ? packed : in_lane, width);
}

NDS_INLINE int64_t move_run(nds_picker by, char *packed, char *lane, int64_t first, int64_t n,
                            direction way, int64_t index_width, int64_t width) {
    int64_t i = 0;
    const char *indices = by.indices + first * index_width;
    for (int64_t end = by.prefetch ? nds_min(n, by.index_count - first - AHEAD) : 0; i < end; i++) {
        uint64_t index = index_at(indices, i, index_width);
        uint64_t later = index_at(indices, i + AHEAD, index_width);
        if (NDS_UNLIKELY(index >= (uint64_t)by.bound || later >= (uint64_t)by.bound)) {
            break;
        }
        nds_prefetch_item(lane + (int64_t)later * by.step, width);
        move_item(packed + i * width, lane + (int64_t)index * by.step, way, width);
    }
#pragma GCC unroll 4
    for (; i < n; i++) {
        uint64_t index = index_at(indices, i, index_width);
        if (NDS_UNLIKELY(index >= (uint64_t)by.bound)) {
            break;
        }
        move_item(packed + i * width, lane + (int64_t)index * by.step, way, width);
    }
    return i;
}

NDS_INLINE void move_items(int64_t *done, nds_picker by, char *packed, char *lane, int64_t first,
                           int64_t n, direction way, int64_t width) {
    *done = by.index_width == 4 ? move_run(by, packed, lane, first, n, way, 4, width)
                                : move_run(by, packed, lane, first, n, way, 8, width);
}

int64_t nds_pick(const nds_picker *picker, char *dst, const char *lane, int64_t first, int64_t n) {
    int64_t done;
    NDS_BY_WIDTH(picker->width, move_items, &done, *picker, dst, (char *)lane, first, n, TO_PACKED)
    return done;
}

int64_t nds_place(const nds_picker *picker, char *lane, const char *src, int64_t first, int64_t n) {
    int64_t done;
    NDS_BY_WIDTH(picker->width, move_items, &done, *picker, (char *)src, lane, first, n, TO_LANE)
    return done;
}
