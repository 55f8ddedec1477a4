#include "array/check.h"
#include "array/indices.h"
#include "runtime/parallel.h"
#include "select/gather.h"

typedef struct {
    nds_view indices;
    int64_t bound;
    nds_mode mode;
} index_reader;

static int64_t read_indices(const void *self, int64_t first, int64_t n, int64_t *positions) {
    const index_reader *reader = self;
    return nds_read_indices(&reader->indices, first, n, reader->bound, reader->mode, positions);
}

nds_status nds_take(const nds_array *array, nds_axes axes, const nds_array *indices, nds_mode mode,
                    const nds_array *out, nds_fault *fault) {
    NDS_REQUIRE(nds_have_like_items(array, out),
                "array and out are not valid arrays of one item size");
    NDS_REQUIRE(nds_has_axes(array, axes), "axes are out of range");
    NDS_REQUIRE(nds_holds_integers(indices), "indices is not a valid array of integers");
    NDS_REQUIRE(nds_is_mode(mode), "mode is not valid");
    NDS_REQUIRE(nds_has_shape_of(out, array, axes, indices->ndim, indices->shape),
                "out does not have the shape of array with that of indices in place of axes");
    nds_transfer transfer;
    nds_transfer_init(&transfer, array, axes, out, (nds_axes){axes.first, indices->ndim});
    index_reader reader;
    nds_view_init(&reader.indices, indices);
    reader.bound = transfer.from.size;
    reader.mode = mode;
    int64_t position = nds_gather_by_indices(
        &transfer, (nds_position_reader){read_indices, &reader, 8}, &reader.indices);
    return nds_report(position, NDS_OUT_OF_BOUNDS, fault);
}
