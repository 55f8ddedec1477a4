#include "select/pick.h"

#include "array/items.h"

/* So many indices fill a cache line at most. */
enum { GROUP = 8 };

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

/* Moves whole groups of items, and stops before a bad index. Returns how many it has moved.
 *
 * Random misses keep the hardware from prefetching the indices and the packed items, so this does
 * it. With `ahead`, it also prefetches the item that is so many indices further on. That index
 * needs no check, since a prefetch may name any address. */
NDS_INLINE int64_t move_groups(nds_picker by, char *packed, char *lane, const char *indices,
                               int64_t n, int64_t ahead, direction way, int64_t index_width,
                               int64_t width) {
    int64_t i = 0;
    while (i + GROUP <= n) {
        nds_prefetch_span(indices + i * index_width, 2 * NDS_STREAM_AHEAD, 1);
        nds_prefetch_span(packed + i * width, NDS_STREAM_AHEAD, width <= 16 ? GROUP * width : 0);
#pragma GCC unroll 8
        for (int k = 0; k < GROUP; k++, i++) {
            uint64_t index = index_at(indices, i, index_width);
            if (NDS_UNLIKELY(index >= (uint64_t)by.bound)) {
                return i;
            }
            if (ahead > 0) {
                uint64_t later = index_at(indices, i + ahead, index_width) * (uint64_t)by.step;
                nds_prefetch_item((const char *)((uintptr_t)lane + (uintptr_t)later), width);
            }
            move_item(packed + i * width, lane + (int64_t)index * by.step, way, width);
        }
    }
    return i;
}

NDS_INLINE int64_t move_run(nds_picker by, char *packed, char *lane, int64_t first, int64_t n,
                            direction way, int64_t index_width, int64_t width) {
    const char *indices = by.indices + first * index_width;
    int64_t i;
    if (by.prefetch) {
        int64_t ahead = nds_items_ahead(width);
        i = move_groups(by, packed, lane, indices, nds_min(n, by.index_count - first - ahead),
                        ahead, way, index_width, width);
    } else {
        i = move_groups(by, packed, lane, indices, n, 0, way, index_width, width);
    }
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
