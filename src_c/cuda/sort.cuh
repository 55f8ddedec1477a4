/* CUB's stable radix sort. It is slow to compile, so sort.cu holds the few instances there are. */
#pragma once

#include "cuda/system.cuh"

namespace nds {

/* Sorts `count` pairs by the lowest `bits` of their unsigned keys. Give its `rooms()` to the call's
 * Scratch, fill `keys` and `values`, and run it. They then point to the sorted pairs, and the
 * spares are free for other uses. */
template <class Key, class Value> class Sort {
  public:
    Sort(System &system, int64_t count, int bits) : system(system), count(count), bits(bits) {
        run(); /* without space, CUB only says how much it needs */
    }
    Rooms rooms() {
        return {{keys, count},
                {spare_keys, count},
                {values, count},
                {spare_values, count},
                {space, static_cast<int64_t>(space_bytes)}};
    }
    void run() {
        run(bits);
    }
    /* For no more bits than it was made for. */
    void run(int key_bits);

    Key *keys = nullptr, *spare_keys = nullptr;
    Value *values = nullptr, *spare_values = nullptr;

  private:
    System &system;
    int64_t count;
    int bits;
    char *space = nullptr;
    size_t space_bytes = 0;
};

} // namespace nds
