/* A tier is an instruction set, and a topic is a table of related vector loops. Each topic's C file
 * is compiled once for each tier, and all tiers give the same results. Unless a loop says
 * otherwise, its items are contiguous but need not be aligned. */
#ifndef NDS_SIMD_TIERS_H
#define NDS_SIMD_TIERS_H

#include "ndsift.h"
#include "runtime/compiler.h"

/* The tier in use, as an index. It is written when the library loads, and by nds_use_simd(). */
extern int nds_tier;

/* The loops of a topic, for the tier in use: NDS_SIMD(masks)->pack(...). */
#define NDS_SIMD(topic) (nds_##topic##_by_tier[nds_tier])

/* Follows `struct nds_TOPIC_loops` in the topic's header. */
#define NDS_DECLARE_TOPIC(topic)                                                                   \
    extern const struct nds_##topic##_loops *const nds_##topic##_by_tier[]

/* The names of the tiers that can run here, slowest first; NULL past the last. */
const char *nds_simd_available(int index);
/* For tests: switches the tier, if it can run here. No kernel may be running. */
bool nds_use_simd(const char *name);

/* The rest is for a topic's C file. The build defines one of TIER_PORTABLE, TIER_AVX2, TIER_AVX512
 * and TIER_NEON for it, as well as TIER_NAME, and REGISTER_BYTES: the size of the vectors into
 * which the compiler turns plain loops. */
#ifdef TIER_NAME

#if TIER_AVX2 || TIER_AVX512
#define TIER_X86 1
#else
#define TIER_X86 0
#endif

#define PASTE(a, b) PASTE_EXPANDED(a, b)
#define PASTE_EXPANDED(a, b) a##b

/* The portable tier is in every build, so it also lists the tables, in the order of dispatch.c. */
#if !TIER_PORTABLE
#define LIST_TABLES(loops, list)
#elif defined(NDS_X86_TIERS)
#define LIST_TABLES(loops, list)                                                                   \
    extern const struct loops loops##_portable, loops##_avx2, loops##_avx512;                      \
    const struct loops *const list[] = {&loops##_portable, &loops##_avx2, &loops##_avx512};
#elif defined(NDS_NEON_TIER)
#define LIST_TABLES(loops, list)                                                                   \
    extern const struct loops loops##_portable, loops##_neon;                                      \
    const struct loops *const list[] = {&loops##_portable, &loops##_neon};
#else
#define LIST_TABLES(loops, list)                                                                   \
    extern const struct loops loops##_portable;                                                    \
    const struct loops *const list[] = {&loops##_portable};
#endif

/* Ends the file: NDS_DEFINE_TOPIC(masks) = {.pack = pack, ...}; */
#define NDS_DEFINE_TOPIC(topic)                                                                    \
    LIST_TABLES(nds_##topic##_loops, nds_##topic##_by_tier)                                        \
    const struct nds_##topic##_loops PASTE(nds_##topic##_loops_, TIER_NAME)

#endif

#endif
