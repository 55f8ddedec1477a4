#include "cuda/system.cuh"

#include <mutex>

#include "runtime/poison.h"

namespace nds {
namespace {

/* Pinning memory is slow, and freeing it waits for the whole device, so mailboxes are kept. */
std::mutex mailboxes_lock;
std::vector<int64_t *> &idle_mailboxes = *new std::vector<int64_t *>;

int64_t *take_mailbox() {
    std::lock_guard held(mailboxes_lock);
    void *words;
    if (idle_mailboxes.empty()) {
        require(cudaHostAlloc(&words, System::MAILBOX_WORDS * sizeof(int64_t),
                              cudaHostAllocPortable | cudaHostAllocMapped));
    } else {
        words = idle_mailboxes.back();
        idle_mailboxes.pop_back();
    }
    return static_cast<int64_t *>(std::memset(words, 0, System::MAILBOX_WORDS * sizeof(int64_t)));
}

int64_t padded(int64_t bytes) {
    return nds_ceil_div(bytes, 256) * 256;
}

} // namespace

System::System(nds_cuda_call *call) : call(call), stream(static_cast<cudaStream_t>(call->stream)) {
    require(cudaGetDevice(&previous_device));
    if (previous_device != call->device) {
        require(cudaSetDevice(call->device));
    }
}

System::~System() {
    /* After a failure, queued kernels may still store to the mailbox. */
    if (words && (has_waited || cudaStreamSynchronize(stream) == cudaSuccess)) {
        std::lock_guard held(mailboxes_lock);
        idle_mailboxes.push_back(words);
    }
    if (previous_device != call->device) {
        cudaSetDevice(previous_device);
    }
    cudaGetLastError();
}

void System::set_bytes(void *to, int byte, int64_t bytes) {
    if (bytes > 0) {
        require(cudaMemsetAsync(to, byte, static_cast<size_t>(bytes), stream));
    }
}

void System::copy_bytes(void *to, const void *from, int64_t bytes) {
    if (bytes > 0) {
        require(cudaMemcpyAsync(to, from, static_cast<size_t>(bytes), cudaMemcpyDefault, stream));
    }
}

int System::processors() const {
    int count;
    require(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, call->device));
    return count;
}

bool System::is_capturing() const {
    cudaStreamCaptureStatus status;
    require(cudaStreamIsCapturing(stream, &status));
    return status != cudaStreamCaptureStatusNone;
}

int64_t *System::mailbox() {
    if (!words) {
        if (is_capturing()) {
            refuse("this call waits for a count or a bad index, so a CUDA graph cannot capture it; "
                   "make it outside the capture");
        }
        words = take_mailbox();
    }
    has_waited = false;
    return words;
}

void System::wait() {
    require(cudaStreamSynchronize(stream));
    has_waited = true;
}

Scratch::Scratch(System &system, Rooms some, const Rooms &more)
    : system(system), rooms(std::move(some)) {
    rooms.insert(rooms.end(), more.begin(), more.end());
    for (Room room : rooms) {
        bytes = padded(bytes) + room.bytes;
    }
    if (bytes > 0 &&
        !(block = system.call->allocate(system.call->allocator, static_cast<size_t>(bytes)))) {
        throw std::bad_alloc();
    }
    char *next = static_cast<char *>(block);
    for (Room room : rooms) {
        char *array = room.bytes ? next : nullptr;
        std::memcpy(room.array, &array, sizeof array);
        next += padded(room.bytes);
    }
    poison_gaps();
}

Scratch::~Scratch() {
    if (block) {
        NDS_UNPOISON(block, bytes);
        system.call->release(system.call->allocator, block);
    }
}

void Scratch::zero(void *first, const void *end) {
    NDS_UNPOISON(block, bytes);
    system.set_bytes(first, 0, static_cast<const char *>(end) - static_cast<char *>(first));
    poison_gaps();
}

void Scratch::poison_gaps() const {
    NDS_POISON(block, bytes);
    [[maybe_unused]] int64_t start = 0;
    for (Room room : rooms) {
        NDS_UNPOISON(static_cast<char *>(block) + start, room.bytes);
        start += padded(room.bytes);
    }
}

} // namespace nds

bool nds_cuda_is_on_host(void) {
#ifdef __CUDACC__
    return false;
#else
    return true;
#endif
}

nds_status nds_cuda_check_device(nds_cuda_call *call) {
    return nds::guarded(call, [](nds::System &) {});
}

nds_status nds_cuda_is_capturing(nds_cuda_call *call, bool *is_capturing) {
    return nds::guarded(call, [&](nds::System &system) { *is_capturing = system.is_capturing(); });
}
