/* Sequentially consistent operations on one integer. MSVC has no <stdatomic.h> by default. */
#ifndef NDS_ATOMIC_H
#define NDS_ATOMIC_H

#include "runtime/compiler.h"

#ifdef _MSC_VER
typedef volatile int64_t nds_atomic;

NDS_INLINE int64_t nds_atomic_load(nds_atomic *atomic) {
#ifdef _M_X64
    int64_t value = *atomic;
    _ReadWriteBarrier();
    return value;
#else
    return (int64_t)__ldar64((volatile uint64_t *)atomic);
#endif
}

NDS_INLINE void nds_atomic_store(nds_atomic *atomic, int64_t value) {
    _InterlockedExchange64(atomic, value);
}

NDS_INLINE int64_t nds_atomic_add(nds_atomic *atomic, int64_t step) {
    return _InterlockedExchangeAdd64(atomic, step);
}

NDS_INLINE bool nds_atomic_replace(nds_atomic *atomic, int64_t expected, int64_t value) {
    return _InterlockedCompareExchange64(atomic, value, expected) == expected;
}

#else
#include <stdatomic.h>

typedef _Atomic int64_t nds_atomic;

NDS_INLINE int64_t nds_atomic_load(nds_atomic *atomic) {
    return atomic_load(atomic);
}

NDS_INLINE void nds_atomic_store(nds_atomic *atomic, int64_t value) {
    atomic_store(atomic, value);
}

/* Returns the value from before. */
NDS_INLINE int64_t nds_atomic_add(nds_atomic *atomic, int64_t step) {
    return atomic_fetch_add(atomic, step);
}

/* Stores `value` if the atomic holds `expected`, and says whether it did. */
NDS_INLINE bool nds_atomic_replace(nds_atomic *atomic, int64_t expected, int64_t value) {
    return atomic_compare_exchange_strong(atomic, &expected, value);
}
#endif

/* Stores `value` if that is lower than what the atomic holds. */
NDS_INLINE void nds_atomic_lower(nds_atomic *atomic, int64_t value) {
    for (int64_t held;
         (held = nds_atomic_load(atomic)) > value && !nds_atomic_replace(atomic, held, value);) {
    }
}

/* For a loop that waits on a atomic: leaves the core to its other hardware thread. */
NDS_INLINE void nds_relax(void) {
#if defined(_MSC_VER) && defined(_M_X64)
    _mm_pause();
#elif defined(__x86_64__)
    __builtin_ia32_pause();
#endif
}

#endif
