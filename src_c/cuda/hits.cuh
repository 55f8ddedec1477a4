/* The hits of a mask, packed to a bit each and counted by tile. A block visits one tile's hits. */
#pragma once

#include "cuda/block.cuh"
#include "cuda/items.cuh"
#include "cuda/masks.h"

namespace nds {

/* A thread has one word of a tile's bits. */
constexpr int TILE = THREADS * 32;

/* Where things lie in the block of an nds_cuda_hits. */
struct Tiles {
    explicit Tiles(const nds_cuda_hits *hits)
        : total(nds_ceil_div(hits->size, TILE)), starts(static_cast<int64_t *>(hits->block)),
          bits(reinterpret_cast<u32 *>(starts + total + 1)), counts(bits + total * THREADS) {}

    static int64_t bytes_for(int64_t size) {
        return 8 + nds_ceil_div(size, TILE) * (8 + 4 * THREADS + 4);
    }

    int64_t total;
    int64_t *starts; /* the hits before each tile, and then all of them */
    u32 *bits, *counts;
};

/* Hit `first + i` is at `origin + places[i]`. */
struct TileHits {
    int64_t first, origin;
    const uint16_t *places;
    int count;
};

/* The hits go to shared memory first, so that neighbouring threads can write neighbours. */
template <class Visit>
__global__ void visit_tile(Tiles tiles, int64_t limit, const __grid_constant__ Visit visit) {
    __shared__ uint16_t places[TILE];
    u32 word = tiles.bits[thread_number()];
    int64_t first = tiles.starts[blockIdx.x];
    int count;
    for (int at = block_scan(__popc(word), count); word; word &= word - 1) {
        places[at++] = static_cast<uint16_t>(threadIdx.x * 32 + __ffs(word) - 1);
    }
    __syncthreads();
    visit(TileHits{first, blockIdx.x * int64_t{TILE}, places,
                   static_cast<int>(nds_min(count, limit - first))});
}

template <class Visit>
void visit_hits(System &system, const nds_cuda_hits *hits, const Visit &visit) {
    system.launch(visit_tile<Visit>, hits->tiles, THREADS, Tiles(hits), hits->count, visit);
}

/* Stores the flat positions of the hits, as integers of 4 or 8 bytes. */
void write_positions(System &system, const nds_cuda_hits *hits, char *out, int64_t width);

} // namespace nds
