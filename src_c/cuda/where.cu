#include "cuda/layout.cuh"
#include "cuda/masks.h"

namespace nds {
namespace {

struct Where {
    const char *condition, *x, *y;
    char *out;
    Layout in_condition, in_x, in_y;
    Truth truth;
    Pieces pieces;

    NDS_ANYWHERE void operator()(int64_t piece) const {
        int64_t position = piece, offset = pieces.split(position);
        const char *item =
            truth(condition + in_condition(position)) ? x + in_x(position) : y + in_y(position);
        pieces.copy(out + piece * pieces.bytes, item + offset);
    }
};

} // namespace
} // namespace nds

using namespace nds;

nds_status nds_cuda_where(nds_cuda_call *call, const nds_array *condition, const nds_array *x,
                          const nds_array *y, const nds_array *out) {
    return guarded(call, [&](System &system) {
        Layout in_x(x), in_y(y);
        Pieces pieces(in_x.size, out->itemsize,
                      bits_of(x->data) | bits_of(y->data) | bits_of(out->data) | in_x.step_bits() |
                          in_y.step_bits());
        for_each(system, pieces.count,
                 Where{condition->data, x->data, y->data, out->data, Layout(condition), in_x, in_y,
                       Truth(condition), pieces});
    });
}
