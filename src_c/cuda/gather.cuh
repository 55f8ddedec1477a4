/* The gathers, for other kernels' use. With NDS_CLIP, which suits trusted indices, none waits. */
#pragma once

#include "cuda/kernels.h"
#include "cuda/system.cuh"

namespace nds {

void take(System &system, const nds_array *array, nds_axes axes, const nds_array *indices,
          nds_mode mode, const nds_array *out);
/* `indices` has the shape of `out`. */
void take_along(System &system, const nds_array *array, uint64_t axes, const nds_array *indices,
                nds_mode mode, const nds_array *out, const nds_cuda_item *fill = nullptr);

} // namespace nds
