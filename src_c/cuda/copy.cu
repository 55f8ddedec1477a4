/* Copies and casts between arrays of any layout. CuPy's own would flush subnormal floats. */
#include "cuda/copy.h"

#include "cuda/indices.cuh"
#include "cuda/numbers.cuh"

namespace nds {
namespace {

struct Copy {
    Operand from;
    char *to;
    Layout in_from, in_to;
    int width;

    NDS_DEVICE void operator()(int64_t position) const {
        copy_item(to + in_to(position), from.get() + in_from(position), width);
    }
};

struct Fill {
    Operand item;
    char *out;
    int width;

    NDS_DEVICE void operator()(int64_t position) const {
        copy_item(out + position * width, item.get(), width);
    }
};

struct Cast {
    const char *from;
    char *to;
    Layout in_from, in_to;
    Number given, wanted;
    int *alarm; /* for a value that is changed by more than rounding */

    /* Through a double, a 64-bit integer would be rounded twice. */
    NDS_DEVICE double nearest_float32(int64_t bits) const {
        return given.is_float()        ? static_cast<float>(given.real(bits))
               : given.kind == NDS_INT ? static_cast<float>(bits)
                                       : static_cast<float>(static_cast<u64>(given.integer(bits)));
    }

    /* Devices differ in which NaN a conversion gives. This keeps the sign and payload, as CPUs do.
     */
    NDS_DEVICE int64_t nan_like(int64_t bits) const {
        u64 payload = static_cast<u64>(bits) << (64 - given.fraction_bits()) | u64{1} << 63;
        u64 exponent = (~u64{0} >> (65 - 8 * wanted.width)) >> wanted.fraction_bits();
        u64 sign = u64{bits < 0} << (8 * wanted.width - 1);
        return sign | exponent << wanted.fraction_bits() | payload >> (64 - wanted.fraction_bits());
    }

    /* NumPy and torch both reach bfloat16 by way of float32. */
    NDS_DEVICE bool to_float(char *item, int64_t bits) const {
        double exact = given.real(bits);
        bool is_direct = wanted.kind == NDS_FLOAT && wanted.width != 4;
        int64_t result = exact != exact ? nan_like(bits)
                                        : wanted.rounded(is_direct ? exact : nearest_float32(bits));
        store(item, result, wanted.width);
        return !std::isinf(wanted.real(result)) || std::isinf(exact);
    }

    NDS_DEVICE bool to_integer(char *item, int64_t bits) const {
        double real = given.real(bits);
        bool is_in_range = real >= -0x1p63 && real < 0x1p64;
        int64_t whole = !given.is_float() ? given.integer(bits)
                        : !is_in_range    ? 0
                        : real < 0        ? static_cast<int64_t>(real)
                                          : static_cast<int64_t>(static_cast<u64>(real));
        store(item, wanted.kind == NDS_BOOL ? real != 0 : whole, wanted.width);
        int64_t result = load(item, wanted.width);
        return wanted.integer(result) == whole && wanted.real(result) == real;
    }

    NDS_DEVICE void operator()(int64_t position) const {
        const char *source = from + in_from(position);
        char *item = to + in_to(position);
        int64_t real = load(source, given.width);
        int64_t imaginary = given.is_complex ? load(source + given.width, given.width) : 0;
        bool is_kept = wanted.is_float() ? to_float(item, real) : to_integer(item, real);
        is_kept &= wanted.is_complex ? to_float(item + wanted.width, imaginary)
                                     : given.real(imaginary) == 0;
        if (!is_kept && alarm) {
            *alarm = 1;
        }
    }
};

} // namespace

void fill(System &system, const Operand &item, const nds_array *out) {
    if (item.is_surely_zero()) {
        system.set_bytes(out->data, 0, size_of(out) * out->itemsize);
    } else {
        for_each(system, size_of(out), Fill{item, out->data, static_cast<int>(out->itemsize)});
    }
}

} // namespace nds

using namespace nds;

nds_status nds_cuda_copy(nds_cuda_call *call, const nds_array *source, bool is_on_host,
                         const nds_array *target) {
    return guarded(call, [&](System &system) {
        Layout in_from(source), in_to(target);
        if (in_from.is_contiguous(target->itemsize) && in_to.is_contiguous(target->itemsize) &&
            !is_on_host) {
            return system.copy_bytes(target->data, source->data, in_to.size * target->itemsize);
        }
        for_each(system, in_to.size,
                 Copy{Operand(source, is_on_host), target->data, in_from, in_to,
                      static_cast<int>(target->itemsize)});
    });
}

nds_status nds_cuda_cast(nds_cuda_call *call, const nds_array *source, const nds_array *target,
                         bool *all_fit) {
    return guarded(call, [&](System &system) {
        Alarm alarm(system, all_fit != nullptr);
        for_each(system, size_of(target),
                 Cast{source->data, target->data, Layout(source), Layout(target), Number(source),
                      Number(target), alarm.get()});
        if (all_fit) {
            *all_fit = !alarm.is_set();
        }
    });
}

nds_status nds_cuda_transfer(nds_cuda_call *call, void *target, const void *source, int64_t bytes,
                             bool is_to_host) {
    return guarded(call, [&](System &system) {
        if (system.is_capturing()) {
            refuse("a CUDA graph cannot capture a copy of a list or from the host; put every "
                   "operand but single numbers on the GPU first");
        }
        system.copy_bytes(target, source,
                          bytes); /* it returns once pageable memory has been read */
        if (is_to_host) {
            system.wait();
        }
    });
}
