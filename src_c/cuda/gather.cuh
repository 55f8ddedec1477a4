/* `take`, for other kernels' use. With NDS_CLIP, which suits trusted indices, it does not wait. */
#pragma once

#include "cuda/kernels.h"
#include "cuda/system.cuh"

namespace nds {

void take(System &system, const nds_array *array, nds_axes axes, const nds_array *indices,
          nds_mode mode, const nds_array *out);

} // namespace nds
