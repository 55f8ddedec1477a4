/* Writing by index. */
#include "cuda/groups.cuh"
#include "cuda/indices.cuh"
#include "cuda/kernels.h"

namespace nds {
namespace {

/* Most scatters name no place twice. So values go straight to their places, and each marks a bit.
 * Neighbouring places have their bits in neighbouring words, where atomics do not collide. Once a
 * bit is found marked, the blocks that follow only check their indices. */
struct Marks {
    u32 *words;
    int word_bits;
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
    bool writes_on = !is_futile, has_values = writes.values.data;
    u32 repeats = 0;
    visit_writes<true>(writes, writes_on && has_values, [&](const Write &write) {
        if (write.slot == BAD_KEY) {
            *bad_key = 1;
        } else if (write.slot >= 0 && writes_on) {
            u32 bit = u32{1} << (write.slot >> marks.word_bits);
            repeats |=
                bit & atomicOr(&marks.words[write.slot & ~(~u64{0} << marks.word_bits)], bit);
            int own = has_values ? writes.values.type.width : width;
            store(out + write.slot * width, has_values ? write.value : write.position, own);
            if (own < width) {
                store(out + write.slot * width + own, write.imaginary, own);
            }
        }
    });
    if (repeats) {
        marks.repeated.raise();
    }
}

/* Returns whether no place was named twice. Either way it checks the indices. A job without values
 * writes its positions. */
bool write_if_distinct(Job &job, const nds_array *out, const Operand &rest) {
    System &system = job.system;
    int64_t *mailbox = system.mailbox();
    int word_bits = nds_ceil_log2(nds_ceil_div(job.cells, 32));
    int64_t size = 1 + nds_ceil_div(INT64_C(1) << word_bits, 2);
    u64 *flag_and_words;
    Scratch scratch(system, {{flag_and_words, size}});
    system.set_bytes(flag_and_words, 0, size * sizeof *flag_and_words);
    Marks marks{
        reinterpret_cast<u32 *>(flag_and_words + 1), word_bits, {flag_and_words, mailbox + 2}};
    int width = static_cast<int>(out->itemsize);
    if (job.general.count < job.cells) {
        fill(system, rest, out);
    }
    job.with_writes(job.general.values.data, [&](const auto &writes) {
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
        Job job = job_in_lanes(system, permutation, nullptr, 1, out);
        if (n > 0 && !write_if_distinct(job, out, Operand(nds_cuda_item{}, 0))) {
            system.set_bytes(inverse, 0xFF, n * sizeof *inverse);
            for_each(system, n, KeepFirst{values, reinterpret_cast<u64 *>(inverse)});
            int64_t position = lowest_of(system, n, PositionIfRepeated{values, inverse});
            throw Failure{NDS_REPEATED, {position, 0, nullptr}};
        }
    });
}
