/* Reductions over any axes. Each thread folds a few items, taken so that neighbouring threads read
 * neighbouring ones, and the partial results are then folded in the same way. No fold depends on
 * the order of its items. */
#include "cuda/find.h"
#include "cuda/layout.cuh"
#include "simd/ranking.h"

namespace nds {
namespace {

constexpr int64_t ITEMS_PER_THREAD = 64;

struct Count {
    using Value = int64_t;
    Truth truth;

    NDS_ANYWHERE Value none() const {
        return 0;
    }
    NDS_ANYWHERE Value of(const char *item, int64_t) const {
        return truth(item);
    }
    NDS_ANYWHERE Value merge(Value a, Value b) const {
        return a + b;
    }
    NDS_ANYWHERE int64_t answer(Value value) const {
        return value;
    }
};

/* An item has PARTS keys: a complex number has two. */
template <int PARTS> struct Search {
    struct Value {
        int64_t keys[PARTS];
        int64_t position;
    };
    nds_ranking by;

    NDS_ANYWHERE int64_t key_of(int64_t item) const {
        if (by.kind == NDS_KEY_BOOL) {
            return (item != 0) ^ by.flip;
        }
        if (by.kind == NDS_KEY_INTEGER) {
            return static_cast<int64_t>(static_cast<uint64_t>(item ^ by.flip) +
                                        static_cast<uint64_t>(by.shift));
        }
        int64_t magnitude = item & INT64_MAX >> (64 - 8 * by.width);
        return magnitude > by.infinity ? by.nan_key : (item ^ by.flip) < 0 ? -magnitude : magnitude;
    }
    NDS_ANYWHERE Value none() const {
        Value value;
        value.keys[0] = value.position = INT64_MAX;
        value.keys[PARTS - 1] = INT64_MAX;
        return value;
    }
    NDS_ANYWHERE Value of(const char *item, int64_t position) const {
        Value value;
        value.position = position;
        for (int part = 0; part < PARTS; part++) {
            value.keys[part] = key_of(load(item + part * by.width, by.width));
        }
        if (PARTS == 2 && (value.keys[0] == by.nan_key || value.keys[PARTS - 1] == by.nan_key)) {
            value.keys[0] = by.nan_key;
            value.keys[PARTS - 1] = by.nan_key;
        }
        return value;
    }
    NDS_ANYWHERE Value merge(Value a, Value b) const {
        for (int part = 0; part < PARTS; part++) {
            if (a.keys[part] != b.keys[part]) {
                return a.keys[part] < b.keys[part] ? a : b;
            }
        }
        return a.position < b.position ? a : b;
    }
    NDS_ANYWHERE int64_t answer(Value value) const {
        bool skipped = by.skips && value.keys[0] == by.skipped_key;
        return skipped || value.position == INT64_MAX ? -1 : value.position;
    }
};

/* One thread for each part of each slice. With `across`, neighbours have neighbouring slices. */
struct Grid {
    Grid(int64_t slices, int64_t length, bool across)
        : slices(slices), length(length), parts(nds_max(nds_ceil_div(length, ITEMS_PER_THREAD), 1)),
          across(across), inner(across ? slices : parts, slices * parts) {}
    int64_t slices;
    int64_t length;
    int64_t parts;
    bool across;
    Divisor inner;
};

template <class Reducer> struct FromArray {
    const char *data;
    Layout kept;
    Layout reduced;
    NDS_ANYWHERE int64_t start_of(int64_t slice) const {
        return kept(slice);
    }
    NDS_ANYWHERE typename Reducer::Value at(const Reducer &reducer, int64_t start,
                                            int64_t i) const {
        return reducer.of(data + start + reduced(i), i);
    }
};

template <class Reducer> struct FromPartials {
    const typename Reducer::Value *values;
    int64_t slice_step;
    int64_t step;
    NDS_ANYWHERE int64_t start_of(int64_t slice) const {
        return slice * slice_step;
    }
    NDS_ANYWHERE typename Reducer::Value at(const Reducer &, int64_t start, int64_t i) const {
        return values[start + i * step];
    }
};

template <class Reducer, class Source> struct Fold {
    Reducer reducer;
    Source source;
    Grid grid;
    typename Reducer::Value *partials;
    int64_t *out;

    NDS_ANYWHERE void operator()(int64_t thread) const {
        int64_t outer = thread, inner = grid.inner.peel(outer);
        int64_t start = source.start_of(grid.across ? inner : outer);
        typename Reducer::Value value = reducer.none();
        for (int64_t i = grid.across ? outer : inner; i < grid.length; i += grid.parts) {
            value = reducer.merge(value, source.at(reducer, start, i));
        }
        if (grid.parts == 1) {
            out[thread] = reducer.answer(value);
        } else {
            partials[thread] = value;
        }
    }
};

template <class Reducer, class Source>
void fold(System &system, const Reducer &reducer, const Source &source, Grid grid, int64_t *out) {
    int64_t threads = grid.slices * grid.parts;
    typename Reducer::Value *partials;
    Scratch scratch(system, {{partials, grid.parts > 1 ? threads : 0}});
    for_each(system, threads, Fold<Reducer, Source>{reducer, source, grid, partials, out});
    if (grid.parts > 1) {
        FromPartials<Reducer> next{partials, grid.across ? 1 : grid.parts,
                                   grid.across ? grid.slices : 1};
        fold(system, reducer, next, Grid(grid.slices, grid.parts, grid.across), out);
    }
}

template <class Reducer>
void reduce(System &system, const Reducer &reducer, const nds_array *array, uint64_t reduced,
            const nds_array *out) {
    FromArray<Reducer> source{array->data, Layout(array, ~reduced), Layout(array, reduced)};
    bool across = source.kept.smallest_step() < source.reduced.smallest_step();
    fold(system, reducer, source, Grid(source.kept.size, source.reduced.size, across),
         reinterpret_cast<int64_t *>(out->data));
}

} // namespace
} // namespace nds

using namespace nds;

nds_status nds_cuda_count_nonzero(nds_cuda_call *call, const nds_array *array, uint64_t reduced,
                                  const nds_array *out) {
    return guarded(
        call, [&](System &system) { reduce(system, Count{Truth(array)}, array, reduced, out); });
}

nds_status nds_cuda_arg_extremum(nds_cuda_call *call, const nds_array *array, uint64_t reduced,
                                 unsigned options, const nds_array *out) {
    return guarded(call, [&](System &system) {
        if (array->kind == NDS_COMPLEX) {
            Search<2> search{nds_ranking_for(NDS_FLOAT, array->itemsize / 2, options)};
            reduce(system, search, array, reduced, out);
        } else {
            Search<1> search{nds_ranking_for(array->kind, array->itemsize, options)};
            reduce(system, search, array, reduced, out);
        }
    });
}
