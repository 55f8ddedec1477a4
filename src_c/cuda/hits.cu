/* Where an array is nonzero: pack it to bits and count them by tile, then scan the counts. */
#include "cuda/hits.cuh"

namespace nds {
namespace {

/* Some tiles that are packed and scanned together. Under a limit each wave has several times the
 * reach of those before it, and reads nothing if they found enough. */
struct Wave {
    static constexpr int64_t FIRST_REACH = 256, GROWTH = 8, MOST_TILES = 1 << 16;

    NDS_DEVICE int64_t hits_before() const {
        return first ? tiles.starts[first] : 0;
    }
    NDS_DEVICE int64_t own_word() const {
        return first * THREADS + thread_number();
    }
    NDS_DEVICE void save(u32 word) const {
        tiles.bits[own_word()] = word;
        int count;
        block_scan(__popc(word), count);
        if (threadIdx.x == 0) {
            tiles.counts[first + blockIdx.x] = count;
            if (tiles.total == 1) {
                place(0, 0, count);
            }
        }
    }
    NDS_DEVICE void place(int64_t tile, int64_t start, int64_t count) const {
        if (tile == 0) {
            tiles.starts[0] = 0;
        }
        tiles.starts[tile + 1] = start + count;
        if (report && start < limit && (start + count >= limit || tile + 1 == tiles.total)) {
            report[0] = nds_min(start + count, limit);
            report[1] = tile + 1;
        }
    }

    Tiles tiles;
    int64_t limit;
    int64_t *report; /* gets the number of hits, and of the tiles that hold them */
    int64_t first = 0, end = 0;
};

NDS_DEVICE u32 nonzero_bytes(uint4 bytes) {
    auto four = [](u32 w) {
        return ((((w & 0x7F7F7F7F) + 0x7F7F7F7F) | w) & 0x80808080) * 0x00204081 >> 28;
    };
    return four(bytes.x) | four(bytes.y) << 4 | four(bytes.z) << 8 | four(bytes.w) << 12;
}

/* For contiguous bytes that start on a multiple of 16. */
__global__ void pack_bytes(const char *mask, int64_t size, Wave wave) {
    int64_t first = wave.own_word() * 32;
    u32 word = 0;
    size = wave.hits_before() < wave.limit ? size : 0;
    if (first + 32 <= size) {
        word = nonzero_bytes(load_as<uint4>(mask + first)) |
               nonzero_bytes(load_as<uint4>(mask + first + 16)) << 16;
    } else {
        for (int i = 0; first + i < size; i++) {
            word |= u32{mask[first + i] != 0} << i;
        }
    }
    wave.save(word);
}

/* For any layout. Neighbours read neighbours, and several loads come before their ballots. */
template <class Item>
__global__ void pack_items(const char *data, const __grid_constant__ Layout layout, uint64_t truth,
                           Wave wave) {
    constexpr int IN_FLIGHT = 8;
    int thread = threadIdx.x % 32;
    int64_t origin = (wave.own_word() - thread) * 32;
    int count = wave.hits_before() < wave.limit ? nds_clamp(layout.size - origin, 0, 32 * 32) : 0;
    u32 word = 0;
    NDS_KEEP_LOOP
    for (int row = 0; 32 * row < count; row += IN_FLIGHT) {
        Item held[IN_FLIGHT] = {};
        layout.specialize([&](const auto &offset_of) {
            NDS_UNROLL
            for (int j = 0; j < IN_FLIGHT; j++) {
                if (int i = 32 * (row + j) + thread; i < count) {
                    held[j] = load_as<Item>(data + offset_of(origin + i));
                }
            }
        });
        NDS_UNROLL
        for (int j = 0; j < IN_FLIGHT; j++) {
            u32 votes = __ballot_sync(WHOLE_WARP, is_nonzero(held[j], truth));
            word = thread == row + j ? votes : word;
        }
    }
    wave.save(word);
}

constexpr int SCAN_THREADS = 1024;

/* Each block adds up the wave's earlier counts for itself, so that none waits for another. */
__global__ void __launch_bounds__(SCAN_THREADS) scan_counts(Wave wave) {
    int64_t origin = wave.first + blockIdx.x * int64_t{blockDim.x}, tile = origin + threadIdx.x;
    u64 earlier = 0, total;
    NDS_UNROLL_BY(8)
    for (int64_t other = wave.first + threadIdx.x; other < origin; other += blockDim.x) {
        earlier += wave.tiles.counts[other];
    }
    /* A wave has fewer than 2**32 hits, so one scan serves both sums. */
    u32 count = tile < wave.end ? wave.tiles.counts[tile] : 0;
    u32 within = static_cast<u32>(block_scan(earlier << 32 | count, total));
    if (tile < wave.end) {
        wave.place(tile, wave.hits_before() + (total >> 32) + within, count);
    }
}

void pack(System &system, const nds_array *array, const Wave &wave) {
    Layout layout(array);
    int64_t blocks = wave.end - wave.first;
    if (array->itemsize == 1 && layout.is_contiguous(1) && bits_of(array->data) % 16 == 0) {
        return system.launch(pack_bytes, blocks, THREADS, array->data, layout.size, wave);
    }
    by_width(array->itemsize, [&](auto item) {
        system.launch(pack_items<decltype(item)>, blocks, THREADS, array->data, layout,
                      Truth(array).bits, wave);
    });
}

struct Positions {
    char *out;
    int64_t width;
    NDS_DEVICE void operator()(TileHits hits) const {
        for (int i = threadIdx.x; i < hits.count; i += THREADS) {
            store_index(out + (hits.first + i) * width, hits.origin + hits.places[i], width);
        }
    }
};

/* A thread writes one coordinate at a time, and its neighbour the next one in memory. */
struct Coordinates {
    struct Digit {
        Divisor weight, extent;
    };

    NDS_DEVICE void write(TileHits hits, int axis, int first, int step) const {
        Digit digit = digits[axis];
        char *to = out + hits.first * hit_step + axis * axis_step;
        for (int i = first; i < hits.count; i += step) {
            int64_t rest = hits.origin + hits.places[i];
            digit.weight.peel(rest);
            store_index(to + i * hit_step, digit.extent.peel(rest), width);
        }
    }
    NDS_DEVICE void operator()(TileHits hits) const {
        int thread = threadIdx.x, together = axis_step == width ? ndim : 1,
            step = THREADS / together;
        for (int axis = thread % together; axis < ndim && thread < step * together;
             axis += together) {
            write(hits, axis, thread / together, step);
        }
    }

    char *out;
    int64_t width, hit_step, axis_step;
    int ndim;
    Digit digits[NDS_MAX_DIMS] = {};
};

} // namespace

void write_positions(System &system, const nds_cuda_hits *hits, char *out, int64_t width) {
    visit_hits(system, hits, Positions{out, width});
}

} // namespace nds

using namespace nds;

int64_t nds_cuda_hits_bytes(int64_t size) {
    return Tiles::bytes_for(size);
}

nds_status nds_cuda_find_hits(nds_cuda_call *call, const nds_array *array, int64_t limit,
                              bool wants_count, nds_cuda_hits *hits) {
    return guarded(call, [&](System &system) {
        hits->size = size_of(array);
        hits->count = nds_min(hits->size, limit);
        hits->is_counted = wants_count || !hits->count;
        hits->tiles = hits->count ? Tiles(hits).total : 0;
        Wave wave{Tiles(hits), limit, wants_count && hits->count ? system.mailbox() : nullptr};
        for (; wave.first < hits->tiles; wave.first = wave.end) {
            int64_t reach = nds_max(Wave::GROWTH * wave.first, Wave::FIRST_REACH);
            reach = nds_min(limit < hits->size ? reach : INT64_MAX, Wave::MOST_TILES);
            wave.end = nds_min(wave.first + reach, hits->tiles);
            pack(system, array, wave);
            if (hits->tiles > 1) {
                system.launch(scan_counts, nds_ceil_div(wave.end - wave.first, SCAN_THREADS),
                              SCAN_THREADS, wave);
            }
        }
        if (wave.report) {
            system.wait();
            hits->count = wave.report[0];
            hits->tiles = hits->count ? wave.report[1] : 0;
        }
    });
}

nds_status nds_cuda_hit_positions(nds_cuda_call *call, const nds_cuda_hits *hits,
                                  const nds_array *out) {
    return guarded(
        call, [&](System &system) { write_positions(system, hits, out->data, out->itemsize); });
}

nds_status nds_cuda_hit_coords(nds_cuda_call *call, const nds_cuda_hits *hits, int ndim,
                               const int64_t *shape, bool interleaved, const nds_array *out) {
    return guarded(call, [&](System &system) {
        if (size_of(out) == 0) {
            return;
        }
        int64_t width = out->itemsize, weight = 1;
        Coordinates coordinates{out->data, width, interleaved ? ndim * width : width,
                                interleaved ? width : hits->count * width, ndim};
        for (int axis = ndim - 1; axis >= 0; weight *= shape[axis--]) {
            coordinates.digits[axis] = {Divisor(weight, hits->size),
                                        Divisor(shape[axis], hits->size / weight)};
        }
        visit_hits(system, hits, coordinates);
    });
}
