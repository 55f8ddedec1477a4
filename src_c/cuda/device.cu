#include "cuda/system.cuh"

bool nds_cuda_is_on_host(void) {
    return THRUST_DEVICE_SYSTEM != THRUST_DEVICE_SYSTEM_CUDA;
}

nds_status nds_cuda_check_device(nds_cuda_call *call) {
    return nds::guarded(call, [](nds::System &) {});
}
