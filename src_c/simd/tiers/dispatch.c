/* Finds the tiers that this CPU can run, and chooses the best when the library loads. */
#include <stdlib.h>
#include <string.h>

#include "simd/tiers/tables.h"
#include "simd/tiers/tiers.h"

int nds_tier;

/* Each tier needs all that those before it need, so the first `tier_count` can run here. */
#ifdef NDS_X86_TIERS
static const char *const TIER_NAMES[] = {"portable", "avx2", "avx512"};
#else
static const char *const TIER_NAMES[] = {"portable", "neon"};
#endif
static int tier_count = 1;

#ifdef NDS_EMULATED_TIERS
static int count_tiers(void) {
    return 3;
}
#elif defined(NDS_X86_TIERS) && defined(_MSC_VER)
static bool has_all(unsigned long long flags, unsigned long long wanted) {
    return (flags & wanted) == wanted;
}

static int count_tiers(void) {
    int top[4], basic[4], extended[4];
    __cpuid(top, 0);
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    /* POPCNT, OSXSAVE, FMA and F16C; the system saves YMM; BMI1, AVX2 and BMI2. */
    bool avx2 =
        top[0] >= 7 && has_all((unsigned)basic[2], 1u << 23 | 1u << 27 | 1u << 12 | 1u << 29) &&
        has_all(_xgetbv(0), 0x06) && has_all((unsigned)extended[1], 1u << 3 | 1u << 5 | 1u << 8);
    /* The system saves ZMM; F, DQ, CD, BW and VL; VBMI and VBMI2. */
    bool avx512 =
        avx2 && has_all(_xgetbv(0), 0xE0) &&
        has_all((unsigned)extended[1], 1u << 16 | 1u << 17 | 1u << 28 | 1u << 30 | 1u << 31) &&
        has_all((unsigned)extended[2], 1u << 1 | 1u << 6);
    return 1 + avx2 + avx512;
}
#elif defined(NDS_X86_TIERS)
#include <cpuid.h>
#define HAS __builtin_cpu_supports
static int count_tiers(void) {
    __builtin_cpu_init();
    unsigned other, features; /* Clang before 19 has no name for F16C. */
    bool f16c = __get_cpuid(1, &other, &other, &features, &other) && (features & bit_F16C);
    bool avx2 = HAS("avx2") && HAS("bmi") && HAS("bmi2") && HAS("popcnt") && f16c;
    bool avx512 = avx2 && HAS("avx512f") && HAS("avx512bw") && HAS("avx512dq") && HAS("avx512vl") &&
                  HAS("avx512vbmi") && HAS("avx512vbmi2");
    return 1 + avx2 + avx512;
}
#elif defined(NDS_NEON_TIER)
static int count_tiers(void) {
    return 2;
}
#else
static int count_tiers(void) {
    return 1;
}
#endif

NDS_ON_LOAD(choose_tier) {
    nds_fill_tables();
    tier_count = count_tiers();
    const char *forced = getenv("NDSIFT_SIMD");
    nds_use_simd(forced && *forced ? forced : TIER_NAMES[tier_count - 1]);
}

bool nds_use_simd(const char *name) {
    for (int tier = 0; tier < tier_count; tier++) {
        if (strcmp(TIER_NAMES[tier], name) == 0) {
            nds_tier = tier;
            return true;
        }
    }
    return false;
}

const char *nds_simd_name(void) {
    return TIER_NAMES[nds_tier];
}

const char *nds_simd_available(int index) {
    return index >= 0 && index < tier_count ? TIER_NAMES[index] : NULL;
}
