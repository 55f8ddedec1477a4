/* What the binding gives every device kernel. The kernels trust the shapes that they are given, but
 * check every index. Arrays are in device memory, aligned and in native byte order. An `out` is
 * contiguous unless its function says otherwise, and overlaps no input. Arguments mean what they do
 * in ndsift.h. A function returns once its work is queued, unless it must wait to learn of a fault.
 */
#ifndef NDS_CUDA_CALL_H
#define NDS_CUDA_CALL_H

#include <stddef.h>

#include "ndsift.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Where one call runs, and how it fails. */
typedef struct {
    int device;
    void *stream;
    void *allocator;
    void *(*allocate)(void *allocator, size_t bytes); /* NULL if there is no room */
    void (*release)(void *allocator, void *block);    /* queued work may still be using it */
    nds_fault fault;
    char device_error[256]; /* not empty if CUDA itself failed; the status then means nothing */
} nds_cuda_call;

/* One item, such as a fill. If it is in host memory, it is copied at once. NULL stands for zero. */
typedef struct {
    const void *data;
    bool on_host;
} nds_cuda_item;

/* Whether this is the build for the emulator, which runs the same code on the CPU. */
bool nds_cuda_is_on_host(void);
/* Fails if there is no driver, or no such device. */
nds_status nds_cuda_check_device(nds_cuda_call *call);
nds_status nds_cuda_is_capturing(nds_cuda_call *call, bool *is_capturing);

#ifdef __cplusplus
}
#endif

#endif
