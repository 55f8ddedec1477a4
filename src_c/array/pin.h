/* A compiler may load the caller's memory again instead of keeping a value, since C assumes that no
 * other thread writes it. Then the value that was checked is not the one that is used. These hide
 * where a value came from, so that it cannot be loaded again. With GCC and Clang they emit no code.
 */
#ifndef NDS_PIN_H
#define NDS_PIN_H

#include "runtime/compiler.h"

/* `registers` is the constraint for registers of that type, as inline assembly spells it. An
 * emulated vector fits no register. */
#if defined(_MSC_VER) || defined(NDS_EMULATED_TIERS)
#define NDS_PIN(type, variable, registers)                                                         \
    do {                                                                                           \
        type volatile held = variable;                                                             \
        variable = held;                                                                           \
    } while (0)
#else
#define NDS_PIN(type, variable, registers) __asm__ volatile("" : "+" registers(variable))
#endif

NDS_INLINE uint64_t nds_pinned(uint64_t value) {
    NDS_PIN(uint64_t, value, "r");
    return value;
}

/* For a private copy: read it through the result, and the reads cannot go to the original. */
NDS_INLINE void *nds_pinned_copy(void *copy) {
#ifdef _MSC_VER
    NDS_PIN(void *, copy, "r");
#else
    __asm__ volatile("" : "+r"(copy) : : "memory");
#endif
    return copy;
}

#endif
