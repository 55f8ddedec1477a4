# Fills in package/ndsift/capi.pxd.

cimport ndsift_h as c

nds_contiguous = c.nds_contiguous
nds_status_text = c.nds_status_text
nds_simd_name = c.nds_simd_name
nds_set_num_threads = c.nds_set_num_threads
nds_get_num_threads = c.nds_get_num_threads
nds_unravel_index = c.nds_unravel_index
nds_ravel_multi_index = c.nds_ravel_multi_index
nds_hits_find = c.nds_hits_find
nds_hits_count = c.nds_hits_count
nds_hits_free = c.nds_hits_free
nds_hits_coords = c.nds_hits_coords
nds_count_nonzero = c.nds_count_nonzero
nds_arg_extremum = c.nds_arg_extremum
nds_boolean_mask = c.nds_boolean_mask
nds_take = c.nds_take
nds_where = c.nds_where
nds_take_along = c.nds_take_along
nds_scatter = c.nds_scatter
nds_permutation = c.nds_permutation
nds_shuffle = c.nds_shuffle
nds_permuted = c.nds_permuted
nds_invert_permutation = c.nds_invert_permutation
nds_ragged_kept_offsets = c.nds_ragged_kept_offsets
nds_ragged_coords = c.nds_ragged_coords
nds_ragged_count_nonzero = c.nds_ragged_count_nonzero
nds_ragged_arg_extremum = c.nds_ragged_arg_extremum
nds_ragged_permuted = c.nds_ragged_permuted
