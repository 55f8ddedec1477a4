/* Reductions by key, for other kernels' use. */
#pragma once

#include "cuda/writes.cuh"

namespace nds {

/* Fills the results of a job. It waits if its keys are not `checked`, or if it adds floats, or if
 * a search has no fill. Returns the first cell for which such a search found nothing, or -1. */
int64_t reduce_by_key(Job &job, bool checked, const nds_cuda_result *results, int result_count);

void require_keys_in_bounds(Job &job);

/* The job of keys that each name a cell within a lane of `out`, along its `indexed` axes. */
Job job_in_lanes(System &system, const nds_array *keys, const nds_array *values, uint64_t indexed,
                 const nds_array *out);

} // namespace nds
