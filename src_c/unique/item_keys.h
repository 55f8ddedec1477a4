/* Reading items as integer keys that sort as NumPy sorts the items. Both zeros have one key. NaN
 * and NaT have the highest, which is the ranking's `skipped_key`. */
#ifndef NDS_ITEM_KEYS_H
#define NDS_ITEM_KEYS_H

#include "array/view.h"
#include "simd/copy.h"
#include "simd/keys.h"
#include "unique/key_table.h"

NDS_INLINE nds_ranking nds_sorting_order(nds_kind kind, int64_t width) {
    return nds_ranking_for(kind, width, NDS_SKIP_NAN);
}

/* Writes the keys of up to NDS_KEY_BATCH items, from `first` on. */
static inline void nds_read_item_keys(const nds_view *items, int64_t first, int64_t n,
                                      int64_t *keys) {
    char buffer[NDS_KEY_BATCH * 8 + NDS_BATCH_SLACK];
    const char *batch = nds_view_read(items, first, n, buffer);
    if (items->swapped && items->width > 1) {
        NDS_SIMD(copy)->swap_bytes(buffer, batch, n, items->width);
        batch = buffer;
    }
    nds_ranking order = nds_sorting_order(items->kind, items->width);
    NDS_SIMD(keys)->make((char *)keys, 8, batch, n, &order);
}

#endif
