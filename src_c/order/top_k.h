/* The parts of nds_top_k() that nds_ragged_top_k() uses too. */
#ifndef NDS_TOP_K_H
#define NDS_TOP_K_H

#include "order/lanes.h"

/* Checks the kinds and the layout of the results. `values` may be NULL. */
nds_status nds_check_top_k(const nds_array *array, const nds_array *values,
                           const nds_array *indices, nds_fault *fault);

/* Chooses the method that suits the lanes' length and k, and runs it. */
nds_status nds_best_of_lanes(const nds_lanes_job *job);

#endif
