/* Sequentially consistent operations on one integer. MSVC has no <stdatomic.h> by default. */
#ifndef NDS_ATOMIC_H
#define NDS_ATOMIC_H

#include "runtime/compiler.h"

#ifdef _MSC_VER
typedef volatile int64_t nds_atomic;

NDS_INLINE int64_t nds_atomic_load(nds_atomic *cell) {
#ifdef _M_X64
    int64_t value = *cell;
    _ReadWriteBarrier();
    return value;
#else
    return (int64_t)__ldar64((volatile uint64_t *)cell);
#endif
}

NDS_INLINE void nds_atomic_store(nds_atomic *cell, int64_t value) {
    _InterlockedExchange64(cell, value);
}

NDS_INLINE int64_t nds_atomic_add(nds_atomic *cell, int64_t step) {
    return _InterlockedExchangeAdd64(cell, step);
}

NDS_INLINE bool nds_atomic_replace(nds_atomic *cell, int64_t expected, int64_t value) {
    return _InterlockedCompareExchange64(cell, value, expected) == expected;
}

#else
#include <stdatomic.h>

typedef _Atomic int64_t nds_atomic;

NDS_INLINE int64_t nds_atomic_load(nds_atomic *cell) {
    return atomic_load(cell);
}

NDS_INLINE void nds_atomic_store(nds_atomic *cell, int64_t value) {
    atomic_store(cell, value);
}

/* Returns the value from before. */
NDS_INLINE int64_t nds_atomic_add(nds_atomic *cell, int64_t step) {
    return atomic_fetch_add(cell, step);
}

/* Stores `value` if the cell holds `expected`, and says whether it did. */
NDS_INLINE bool nds_atomic_replace(nds_atomic *cell, int64_t expected, int64_t value) {
    return atomic_compare_exchange_strong(cell, &expected, value);
}
#endif

/* For a loop that waits on a cell: leaves the core to its other hardware thread. */
NDS_INLINE void nds_relax(void) {
#if defined(_MSC_VER) && defined(_M_X64)
    _mm_pause();
#elif defined(__x86_64__)
    __builtin_ia32_pause();
#endif
}

#endif
