/* The flat table, for callers that have not yet moved to NDS_SIMD(topic). */
#ifndef NDS_SIMD_SIMD_H
#define NDS_SIMD_SIMD_H

#include "simd/compare.h"
#include "simd/coords.h"
#include "simd/copy.h"
#include "simd/extremum.h"
#include "simd/integers.h"
#include "simd/masks.h"
#include "simd/random.h"
#include "simd/rows.h"
#include "simd/select.h"
#include "simd/sums.h"

struct nds_flat_table {
    __typeof__(((struct nds_integers_loops *)0)->widen) widen;
    __typeof__(((struct nds_integers_loops *)0)->narrow) narrow;
    __typeof__(((struct nds_integers_loops *)0)->all_below) all_below;
    __typeof__(((struct nds_copy_loops *)0)->picked_bytes) picked_bytes;
    __typeof__(((struct nds_copy_loops *)0)->pick_bytes) pick_bytes;
    __typeof__(((struct nds_copy_loops *)0)->pack_strided) pack_strided;
    __typeof__(((struct nds_copy_loops *)0)->swap_bytes) swap_bytes;
    __typeof__(((struct nds_coords_loops *)0)->locate_narrow) locate_narrow;
    __typeof__(((struct nds_coords_loops *)0)->ravel_narrow) ravel_narrow;
    __typeof__(((struct nds_coords_loops *)0)->append_digits) append_digits;
    __typeof__(((struct nds_coords_loops *)0)->divide_narrow) divide_narrow;
    __typeof__(((struct nds_masks_loops *)0)->truth) truth;
    __typeof__(((struct nds_masks_loops *)0)->count_true) count_true;
    __typeof__(((struct nds_masks_loops *)0)->count_true_across) tally;
    __typeof__(((struct nds_masks_loops *)0)->pack) pack;
    __typeof__(((struct nds_masks_loops *)0)->decode) decode;
    __typeof__(((struct nds_masks_loops *)0)->rank) rank;
    __typeof__(((struct nds_select_loops *)0)->compress) compress;
    __typeof__(((struct nds_select_loops *)0)->compress_past_cache) compress_past_cache;
    __typeof__(((struct nds_select_loops *)0)->blend) blend;
    __typeof__(((struct nds_random_loops *)0)->philox) philox;
    __typeof__(((struct nds_random_loops *)0)->steps_back) steps_back;
    __typeof__(((struct nds_rows_loops *)0)->split_by_row) split_by_row;
    __typeof__(((struct nds_extremum_loops *)0)->lowest_across) lowest_across;
    __typeof__(((struct nds_extremum_loops *)0)->lowest_complex) lowest_complex;
    __typeof__(((struct nds_extremum_loops *)0)->lowest_of_lanes) lowest_of_lanes;
    __typeof__(((struct nds_extremum_loops *)0)->lowest_of_short_rows) lowest_of_short_rows;
    struct {
        __typeof__(((struct nds_copy_loops *)0)->interleave) interleave;
        __typeof__(((struct nds_rows_loops *)0)->all_rising) all_rising;
        __typeof__(((struct nds_rows_loops *)0)->match_keys) match_keys;
        __typeof__(((struct nds_sums_loops *)0)->to_doubles) to_doubles;
        __typeof__(((struct nds_sums_loops *)0)->sum_rows) sum_rows;
        __typeof__(((struct nds_sums_loops *)0)->add_across) add_across;
        __typeof__(((struct nds_sums_loops *)0)->store_reals) store_reals;
    } rows[1];
    struct {
        __typeof__(((struct nds_masks_loops *)0)->shift) shift;
        __typeof__(((struct nds_masks_loops *)0)->combine) combine;
        __typeof__(((struct nds_masks_loops *)0)->add_transposed) add_transposed;
        __typeof__(((struct nds_masks_loops *)0)->unpack) spread;
        __typeof__(((struct nds_masks_loops *)0)->count_along) count_along;
        __typeof__(((struct nds_masks_loops *)0)->count_across) count_across;
        __typeof__(((struct nds_compare_loops *)0)->pack_in_range) pack_in_range;
        __typeof__(((struct nds_select_loops *)0)->blend_past_cache) blend_past_cache;
        __typeof__(((struct nds_select_loops *)0)->end_past_cache) end_past_cache;
    } compare[1];
    struct {
        __typeof__(((struct nds_random_loops *)0)->partners) partners;
    } shuffle[1];
    struct {
        __typeof__(((struct nds_random_loops *)0)->scale_words) scale_words;
        __typeof__(((struct nds_random_loops *)0)->run_network) run_network;
    } sample[1];
};

extern struct nds_flat_table nds_simd[1];
void nds_fill_flat_table(void);

#endif
