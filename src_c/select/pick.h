/* The commonest gather and scatter, in one pass: of one lane, by contiguous native indices of 4 or
 * 8 bytes. */
#ifndef NDS_PICK_H
#define NDS_PICK_H

#include "array/view.h"

typedef struct {
    const char *indices;
    int64_t index_width;
    int64_t index_count;
    int64_t bound;
    int64_t step; /* between the lane's items */
    int64_t width;
    bool prefetch;
} nds_picker;

/* Returns false if the indices or the lane are not of that kind. */
bool nds_picker_init(nds_picker *picker, const nds_view *indices, const nds_walk *lane,
                     int64_t width);

/* Packs the items that indices [first, first + n) name. Stops before one that is outside
 * [0, bound), and returns how many it has done. */
int64_t nds_pick(const nds_picker *picker, char *dst, const char *lane, int64_t first, int64_t n);

/* The inverse: puts packed items where the indices say, in order. */
int64_t nds_place(const nds_picker *picker, char *lane, const char *src, int64_t first, int64_t n);

#endif
