/* Writing by index. */
#include "cuda/groups.cuh"
#include "cuda/indices.cuh"
#include "cuda/kernels.h"

namespace nds {
namespace {

/* Most scatters name no place twice. So values go straight to their places, and each marks a bit.
 * Once a bit is found marked, the blocks that follow only check their indices. */
struct Marks {
    /* A page of words has the bits of 32 times as many places. Neighbouring places have theirs in
     * neighbouring words, where atomics do not collide, and nearby ones share the cached page. */
    static constexpr int PAGE = 1024;

    /* Returns nonzero if the place was marked before. */
    NDS_DEVICE u32 mark(u64 place) const {
        u32 bit = u32{1} << place / PAGE % 32;
        return bit & atomicOr(&words[place / (32 * PAGE) * PAGE + place % PAGE], bit);
    }
    u32 *words;
    Signal repeated;
};

template <class Writes>
__global__ void __launch_bounds__(THREADS)
    write_unless_repeated(const __grid_constant__ Writes writes, char *out, int width, Marks marks,
                          int64_t *bad_key) {
    __shared__ bool is_futile;
    if (threadIdx.x == 0) {
        is_futile = *static_cast<volatile u64 *>(marks.repeated.raised);
    }
    __syncthreads();
    bool writes_on = !is_futile;
    u32 repeats = 0;
    visit_writes<true>(writes, writes_on, [&](const Write &write) {
        if (write.slot == BAD_KEY) {
            *bad_key = 1;
        } else if (write.slot >= 0 && writes_on) {
            repeats |= marks.mark(write.slot);
            int own = writes.values.type.width;
            store(out + write.slot * width, write.value, own);
            if (own < width) {
                store(out + write.slot * width + own, write.imaginary, own);
            }
        }
    });
    if (repeats) {
        marks.repeated.raise();
    }
}

/* Returns whether no place was named twice. Either way it checks the indices. */
bool write_if_distinct(Job &job, const nds_array *out, const Operand &rest) {
    System &system = job.system;
    int64_t *mailbox = system.mailbox();
    int64_t size = 1 + nds_ceil_div(job.cells, 32 * Marks::PAGE) * Marks::PAGE / 2;
    u64 *flag_and_words;
    Scratch scratch(system, {{flag_and_words, size}});
    system.set_bytes(flag_and_words, 0, size * sizeof *flag_and_words);
    Marks marks{reinterpret_cast<u32 *>(flag_and_words + 1), {flag_and_words, mailbox + 2}};
    int width = static_cast<int>(out->itemsize);
    if (job.general.count < job.cells) {
        fill(system, rest, out);
    }
    job.with_writes(true, [&](const auto &writes) {
        using Writes = std::decay_t<decltype(writes)>;
        system.launch(write_unless_repeated<Writes>,
                      nds_ceil_div(writes.count, THREADS * Writes::IN_FLIGHT), THREADS, writes,
                      out->data, width, marks, mailbox);
    });
    system.wait();
    if (mailbox[0]) {
        require_keys_in_bounds(job);
    }
    return !std::exchange(mailbox[2], 0);
}

struct Invert {
    Indices values;
    int64_t *inverse;
    NDS_DEVICE void operator()(int64_t position) const {
        if (int64_t value = values(position); value >= 0) {
            inverse[value] = position;
        }
    }
};

struct AlarmIfUnwritten {
    const int64_t *inverse;
    int *alarm;
    NDS_DEVICE void operator()(int64_t place) const {
        if (inverse[place] < 0) {
            *alarm = 1;
        }
    }
};

/* The values have been checked, but another stream may have rewritten them since. */
struct KeepFirst {
    Indices values;
    u64 *firsts;
    NDS_DEVICE void operator()(int64_t position) const {
        atomicMin(firsts + nds_max(values(position), 0), static_cast<u64>(position));
    }
};

struct PositionIfRepeated {
    Indices values;
    const int64_t *firsts;
    NDS_DEVICE int64_t operator()(int64_t position) const {
        return firsts[nds_max(values(position), 0)] != position ? position : INT64_MAX;
    }
};

} // namespace
} // namespace nds

using namespace nds;

nds_status nds_cuda_scatter(nds_cuda_call *call, const nds_array *indices, const nds_array *values,
                            int batch_dims, const nds_cuda_result *result) {
    return guarded(call, [&](System &system) {
        nds_array items = *values;
        if (result->op == NDS_CUDA_LAST) { /* only their width matters */
            items.kind = items.itemsize == 16 ? NDS_COMPLEX : NDS_OPAQUE;
        }
        Job job = job_in_lanes(system, indices, &items, ~axis_bits(0, batch_dims), result->out);
        int64_t count = job.general.count;
        bool may_be_distinct = result->op == NDS_CUDA_LAST && 0 < count && count <= job.cells;
        if (!may_be_distinct ||
            !write_if_distinct(job, result->out, Operand(result->fill, items.itemsize))) {
            reduce_by_key(job, may_be_distinct || count == 0, result, 1);
        }
    });
}

nds_status nds_cuda_invert_permutation(nds_cuda_call *call, const nds_array *permutation,
                                       const nds_array *out) {
    return guarded(call, [&](System &system) {
        int64_t n = size_of(permutation), *inverse = reinterpret_cast<int64_t *>(out->data);
        Indices values(permutation, n, NDS_STRICT);
        /* Any bad or repeated value leaves some place unwritten. */
        Alarm alarm(system, n > 0);
        system.set_bytes(inverse, 0xFF, n * sizeof *inverse);
        for_each(system, n, Invert{values, inverse});
        for_each(system, n, AlarmIfUnwritten{inverse, alarm.get()});
        if (alarm.is_set()) {
            require_in_bounds(system, values);
            system.set_bytes(inverse, 0xFF, n * sizeof *inverse);
            for_each(system, n, KeepFirst{values, reinterpret_cast<u64 *>(inverse)});
            int64_t position = lowest_of(system, n, PositionIfRepeated{values, inverse});
            throw Failure{NDS_REPEATED, {position, 0, nullptr}};
        }
    });
}
