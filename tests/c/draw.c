#include "draw.h"

#include <string.h>

#include "check.h"

enum { MOST_BUFFERS = 32 };

static struct {
    const uint8_t *bytes;
    size_t left;
    uint64_t state;
    int buffers;
    char *data[MOST_BUFFERS];
    int64_t sizes[MOST_BUFFERS];
} source;

static uint64_t noise(void) {
    source.state = source.state * UINT64_C(6364136223846793005) + 1;
    return source.state ^ source.state >> 32;
}

void start_drawing(const uint8_t *bytes, size_t count) {
    source.bytes = bytes;
    source.left = count;
    source.state = hash_bytes(0, bytes, count);
    source.buffers = 0;
}

uint64_t finish_drawing(void) {
    uint64_t hash = 0;
    for (int i = 0; i < source.buffers; i++) {
        hash = hash_bytes(hash, source.data[i], (size_t)source.sizes[i]);
        free(source.data[i]);
    }
    return hash;
}

int64_t draw(int64_t bound) {
    uint64_t value = 0;
    for (int64_t range = bound - 1; range > 0; range >>= 8) {
        value = value << 8 | (source.left ? (source.left--, *source.bytes++) : noise() & 255);
    }
    return bound > 0 ? (int64_t)(value % (uint64_t)bound) : 0;
}

bool one_in(int64_t count) {
    return draw(count) == count - 1;
}

static int64_t extreme(void) {
    const int64_t values[] = {-1, INT64_MIN, INT64_MAX, INT32_MIN, INT32_MAX, INT64_C(1) << 62};
    return values[draw(6)];
}

int64_t or_wrong(int64_t value) {
    if (!one_in(40)) {
        return value;
    }
    return one_in(2) ? extreme() : (int64_t)((uint64_t)value + (uint64_t)draw(5) - 2);
}

shape draw_shape(int least_ndim, int64_t most_items) {
    shape result = {least_ndim + (int)draw(4), {0}};
    for (int k = 0, first = (int)draw(result.ndim); k < result.ndim; k++) {
        int64_t extent = one_in(20) ? 0 : 1 + draw(one_in(2) ? nds_min(most_items, 6) : most_items);
        result.extents[(first + k) % result.ndim] = extent;
        most_items /= nds_max(extent, 1);
    }
    return result;
}

shape spliced(shape outer, nds_axes axes, shape inner) {
    shape result = outer;
    result.ndim = axes.first;
    for (int axis = 0; axis < inner.ndim; axis++) {
        result.extents[result.ndim++] = inner.extents[axis];
    }
    for (int axis = axes.first + axes.count; axis < outer.ndim; axis++) {
        result.extents[result.ndim++] = outer.extents[axis];
    }
    return result;
}

int64_t size_of(shape of, nds_axes axes) {
    int64_t size = 1;
    for (int axis = axes.first; axis < axes.first + axes.count; axis++) {
        size *= of.extents[axis];
    }
    return size;
}

nds_axes draw_axes(shape of) {
    int first = (int)draw(of.ndim);
    return (nds_axes){first, of.ndim == 0 ? 0 : 1 + (int)draw(of.ndim - first)};
}

void *buffer(int64_t bytes) {
    char *data = calloc((size_t)nds_max(bytes, 1), 1);
    CHECK(data && source.buffers < MOST_BUFFERS);
    source.sizes[source.buffers] = bytes;
    return source.data[source.buffers++] = data;
}

nds_array draw_contiguous(shape of, nds_kind kind, int64_t itemsize) {
    void *data = buffer(size_of(of, (nds_axes){0, of.ndim}) * itemsize);
    return nds_contiguous(data, kind, itemsize, of.ndim, of.extents);
}

static nds_array lay_out(shape of, nds_kind kind, int64_t itemsize, bool may_broadcast) {
    if (one_in(2) || size_of(of, (nds_axes){0, of.ndim}) == 0) {
        return draw_contiguous(of, kind, itemsize);
    }
    nds_array array = nds_contiguous(NULL, kind, itemsize, of.ndim, of.extents);
    int64_t span = itemsize, start = draw(2), unaligned = start;
    for (int k = 0, first = (int)draw(of.ndim); k < of.ndim; k++) {
        int axis = (first + of.ndim - k) % of.ndim;
        int64_t step = may_broadcast && one_in(6) ? 0 : span + (one_in(4) ? itemsize : 0);
        int64_t reach = (of.extents[axis] - 1) * step;
        bool reversed = one_in(4);
        array.strides[axis] = reversed ? -step : step;
        start += reversed ? reach : 0;
        span += reach;
    }
    array.data = (char *)buffer(unaligned + span) + start;
    return array;
}

nds_array draw_output(shape of, nds_kind kind, int64_t itemsize) {
    return lay_out(of, kind, itemsize, false);
}

nds_array draw_input(shape of, nds_kind kind, int64_t itemsize) {
    nds_array array = lay_out(of, kind, itemsize, true);
    array.swapped = one_in(5);
    /* Few different bytes make ties, zeros, infinities and NaN common. */
    const uint8_t special[] = {0, 0, 0x80, 0x7F, 0xFF, 0xF0, 0x7C, 1};
    uint64_t zeros = UINT64_C(1) << draw(12);
    bool any_byte = one_in(2);
    char *data = source.data[source.buffers - 1];
    for (int64_t i = 0; i < source.sizes[source.buffers - 1]; i++) {
        uint64_t bits = noise();
        data[i] = (char)(bits >> 8 & (zeros - 1) ? 0 : any_byte ? bits : special[bits % 8]);
    }
    return array;
}

nds_array draw_items(shape of) {
    const int64_t wide[] = {0, 12, 16, 17, 40, 130};
    return draw_input(of, NDS_OPAQUE, one_in(3) ? wide[draw(6)] : 1 + draw(8));
}

nds_array draw_numbers(shape of) {
    const struct {
        nds_kind kind;
        int64_t itemsize;
    } types[] = {{NDS_BOOL, 1},   {NDS_INT, 1},  {NDS_INT, 4},     {NDS_INT, 8},     {NDS_UINT, 1},
                 {NDS_UINT, 2},   {NDS_UINT, 8}, {NDS_FLOAT, 2},   {NDS_FLOAT, 4},   {NDS_FLOAT, 8},
                 {NDS_BFLOAT, 2}, {NDS_TIME, 8}, {NDS_COMPLEX, 8}, {NDS_COMPLEX, 16}};
    int64_t type = draw(sizeof types / sizeof *types);
    return draw_input(of, types[type].kind, types[type].itemsize);
}

nds_array draw_indices(shape of, int64_t bound) {
    nds_array array = lay_out(of, one_in(4) ? NDS_UINT : NDS_INT, 8 >> draw(4), true);
    array.swapped = one_in(5);
    int64_t size = size_of(of, (nds_axes){0, of.ndim}), negative = one_in(4);
    int64_t odd_one = one_in(6) ? draw(size) : -1;
    bound = nds_clamp(bound, 1, INT64_MAX >> (64 - 8 * array.itemsize));
    for (int64_t i = 0; i < size; i++) {
        char *item = array.data;
        for (int64_t axis = of.ndim - 1, rest = i; axis >= 0; rest /= of.extents[axis--]) {
            item += rest % of.extents[axis] * array.strides[axis];
        }
        int64_t value = (int64_t)(noise() % (uint64_t)bound) - (negative & i) * bound;
        value = i != odd_one ? value : one_in(2) ? bound : extreme();
        for (int64_t byte = 0; byte < array.itemsize; byte++) {
            item[array.swapped ? array.itemsize - 1 - byte : byte] = (char)(value >> 8 * byte);
        }
    }
    return array;
}

nds_rows draw_rows(int64_t items) {
    int64_t count = (items > 0) + draw(one_in(2) ? 8 : items / 4 + 8);
    int64_t *offsets = buffer((count + 1) * 8);
    for (int64_t row = 1; row < count; row++) {
        int64_t length = (int64_t)(noise() % (uint64_t)(2 * items / count + 1));
        offsets[row] = nds_min(offsets[row - 1] + length, items);
    }
    offsets[count] = items;
    int64_t spoilt = draw(count + 1);
    offsets[spoilt] = or_wrong(offsets[spoilt]);
    return (nds_rows){offsets, count};
}

const nds_array *passed(nds_array *array) {
    int64_t axis = draw(array->ndim);
    switch (one_in(30) ? draw(8) : -1) {
    case 0: return NULL;
    case 1: array->data = NULL; break;
    case 2: array->kind = (nds_kind)draw(9); break;
    case 3: array->itemsize--; break;
    case 4: array->shape[axis]--; break;
    case 5:
        array->strides[axis] = one_in(2) ? INT64_MIN : INT64_MAX - draw(2), array->shape[axis] = 2;
        break;
    case 6: array->ndim = one_in(2) ? -1 : NDS_MAX_DIMS + 1; break;
    case 7: array->ndim -= array->ndim > 0 && array->shape[array->ndim - 1] > 0; break;
    }
    return array;
}
