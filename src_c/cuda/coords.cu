/* Flat indices to coordinates, and back. A launch handles a fixed number of dimensions. */
#include "cuda/indices.cuh"

namespace nds {
namespace {

struct Unravel {
    static constexpr int MOST = 8;
    Indices indices;
    char *out;
    Layout row;
    int64_t width;
    int *alarm;
    int digits = 0;
    bool skips = false;
    Divisor skipped = {}; /* the digits of earlier launches */
    Divisor extents[MOST] = {};
    int64_t row_offsets[MOST] = {};

    NDS_ANYWHERE void operator()(int64_t position) const {
        int64_t rest = indices(position);
        if (rest < 0) {
            *alarm = 1;
            return;
        }
        if (skips) {
            skipped.peel(rest);
        }
        char *item = out + row(position);
        NDS_UNROLL
        for (int digit = 0; digit < MOST; digit++) {
            if (digit < digits) {
                store_index(item + row_offsets[digit], extents[digit].peel(rest), width);
            }
        }
    }
};

struct Ravel {
    static constexpr int MOST = 4;
    Indices coords[MOST];
    int digits;
    bool continues;
    char *out;
    int64_t width;
    int *alarm;

    NDS_ANYWHERE void operator()(int64_t position) const {
        char *item = out + position * width;
        int64_t flat = continues ? load(item, width) : 0;
        NDS_UNROLL
        for (int digit = 0; digit < MOST; digit++) {
            if (digit < digits) {
                int64_t coord = coords[digit](position);
                if (coord < 0) {
                    *alarm = 1;
                }
                flat = flat * coords[digit].bound + nds_max(coord, 0);
            }
        }
        store_index(item, flat, width);
    }
};

int64_t product(int ndim, const int64_t *shape) {
    uint64_t size = 1; /* it may overflow on its way to a zero */
    for (int axis = 0; axis < ndim; axis++) {
        size *= static_cast<uint64_t>(shape[axis]);
    }
    return static_cast<int64_t>(size);
}

} // namespace
} // namespace nds

using namespace nds;

nds_status nds_cuda_unravel_index(nds_cuda_call *call, const nds_array *indices, nds_mode mode,
                                  int ndim, const int64_t *shape, bool fortran_order,
                                  const nds_array *out) {
    return guarded(call, [&](System &system) {
        int64_t size = product(ndim, shape), bound = size;
        Indices flat(indices, size, mode);
        if (size == 0 || ndim == 0) {
            return require_in_bounds(system, flat);
        }
        Alarm alarm(system, flat.can_be_bad());
        for (int done = 0; done < ndim;) {
            Unravel unravel{flat, out->data, Layout(out, ~UINT64_C(1)), out->itemsize, alarm.get()};
            unravel.skips = done > 0;
            unravel.skipped = Divisor(size / bound, size);
            for (; done < ndim && unravel.digits < Unravel::MOST; done++) {
                int axis = fortran_order ? done : ndim - 1 - done;
                unravel.extents[unravel.digits] = Divisor(shape[axis], bound);
                unravel.row_offsets[unravel.digits++] = axis * out->strides[0];
                bound /= shape[axis];
            }
            for_each(system, flat.layout.size, unravel);
        }
        alarm.check(flat);
    });
}

nds_status nds_cuda_ravel_multi_index(nds_cuda_call *call, const nds_array *coords, int ndim,
                                      const int64_t *shape, const nds_mode *modes,
                                      bool fortran_order, const nds_array *out) {
    return guarded(call, [&](System &system) {
        auto of_axis = [&](int axis) { return Indices(&coords[axis], shape[axis], modes[axis]); };
        auto from_slowest = [&](int rank) {
            rank = static_cast<int>(nds_min(rank, ndim - 1));
            return of_axis(fortran_order ? ndim - 1 - rank : rank);
        };
        bool can_be_bad = false;
        for (int axis = 0; axis < ndim; axis++) {
            can_be_bad |= of_axis(axis).can_be_bad();
        }
        Alarm alarm(system, can_be_bad);
        if (ndim == 0) {
            system.set_bytes(out->data, 0, size_of(out) * out->itemsize);
        }
        bool is_empty = product(ndim, shape) == 0;
        for (int done = 0; done < ndim && !is_empty; done += Ravel::MOST) {
            Ravel ravel{{from_slowest(done), from_slowest(done + 1), from_slowest(done + 2),
                         from_slowest(done + 3)},
                        ndim - done,
                        done > 0,
                        out->data,
                        out->itemsize,
                        alarm.get()};
            for_each(system, size_of(out), ravel);
        }
        nds_fault first = {INT64_MAX, 0, nullptr};
        for (int axis = 0, end = (is_empty && can_be_bad) || alarm.is_set() ? ndim : 0; axis < end;
             axis++) {
            int64_t position = first_bad(system, of_axis(axis));
            first = position < first.position ? nds_fault{position, axis, nullptr} : first;
        }
        if (first.position != INT64_MAX) {
            throw Failure{NDS_OUT_OF_BOUNDS, first};
        }
    });
}
