/* Reading the keys of a grouping, or the indices of a write. As in array/indices.h, they are copied
 * before they are checked, and only the copy is used. */
#ifndef NDS_KEYS_H
#define NDS_KEYS_H

#include "array/view.h"
#include "runtime/status.h"

/* One array of keys, or one for each coordinate of them. */
typedef struct {
    const nds_view *views;
    const int64_t *bounds;
    int count;
    nds_mode mode;
    const int64_t *ignore; /* NULL, or a key to leave out; the mode is then NDS_STRICT */
    uint64_t exempt;       /* bit k: coordinate k has no such key */
} nds_keys;

/* Whether `array` is a valid array of integers or bools. */
bool nds_holds_keys(const nds_array *array);

/* Fills `out` with up to NDS_BATCH keys from `first` on, as flat C-order indices within the bounds.
 * One that is left out is -1. Returns false if some key is out of bounds. */
bool nds_read_keys(const nds_keys *keys, int64_t first, int64_t n, int64_t *out);

/* Whether nds_read_keys() can give -1. */
bool nds_leaves_keys_out(const nds_keys *keys);

/* Returns the first position whose key is out of bounds, or NDS_NO_FAULT. */
int64_t nds_check_keys(const nds_keys *keys);

/* Reports the first key that is out of bounds, once a reader has met one. Each position stands for
 * `columns` of the caller's. */
nds_status nds_report_bad_key(const nds_keys *keys, int64_t columns, nds_fault *fault);

/* The largest key but `ignore`, which may be NULL, or -1 if none is larger. An unsigned key above
 * INT64_MAX counts as INT64_MAX. */
int64_t nds_largest_key(const nds_array *keys, const int64_t *ignore);

#endif
