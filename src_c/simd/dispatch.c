/* Choosing the tier. */
#include <stdlib.h>
#include <string.h>

#include "simd/simd.h"
#include "simd/tables.h"

extern const nds_simd_table nds_simd_portable, nds_simd_avx2, nds_simd_avx512, nds_simd_neon;

const nds_simd_table *nds_simd = &nds_simd_portable;

/* Those that can run here, slowest first. */
static const nds_simd_table *tiers[3] = {&nds_simd_portable};
static int tier_count = 1;

#if defined(NDS_X86_TIERS) && defined(_MSC_VER)
static bool has_all(unsigned long long flags, unsigned long long wanted) {
    return (flags & wanted) == wanted;
}

static void detect_tiers(void) {
    int top[4], basic[4], extended[4];
    __cpuid(top, 0);
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    /* POPCNT, OSXSAVE and FMA; the system saves YMM; BMI1, AVX2 and BMI2. */
    if (top[0] >= 7 && has_all((unsigned)basic[2], 1u << 23 | 1u << 27 | 1u << 12) &&
        has_all(_xgetbv(0), 0x06) && has_all((unsigned)extended[1], 1u << 3 | 1u << 5 | 1u << 8)) {
        tiers[tier_count++] = &nds_simd_avx2;
        /* The system saves ZMM; F, DQ, CD, BW and VL; VBMI and VBMI2. */
        if (has_all(_xgetbv(0), 0xE0) &&
            has_all((unsigned)extended[1], 1u << 16 | 1u << 17 | 1u << 28 | 1u << 30 | 1u << 31) &&
            has_all((unsigned)extended[2], 1u << 1 | 1u << 6)) {
            tiers[tier_count++] = &nds_simd_avx512;
        }
    }
}
#elif defined(NDS_X86_TIERS)
#define HAS __builtin_cpu_supports
static void detect_tiers(void) {
    __builtin_cpu_init();
    if (HAS("avx2") && HAS("bmi") && HAS("bmi2") && HAS("popcnt")) {
        tiers[tier_count++] = &nds_simd_avx2;
        if (HAS("avx512f") && HAS("avx512bw") && HAS("avx512dq") && HAS("avx512vl") &&
            HAS("avx512vbmi") && HAS("avx512vbmi2")) {
            tiers[tier_count++] = &nds_simd_avx512;
        }
    }
}
#else
static void detect_tiers(void) {
#ifdef NDS_NEON_TIER
    tiers[tier_count++] = &nds_simd_neon;
#endif
}
#endif

NDS_ON_LOAD(choose_tier) {
    nds_fill_tables();
    detect_tiers();
    const char *forced = getenv("NDSIFT_SIMD");
    nds_use_simd(forced && *forced ? forced : tiers[tier_count - 1]->name);
}

bool nds_use_simd(const char *name) {
    for (int i = 0; i < tier_count; i++) {
        if (strcmp(tiers[i]->name, name) == 0) {
            nds_simd = tiers[i];
            return true;
        }
    }
    return false;
}

const char *nds_simd_name(void) {
    return nds_simd->name;
}

const char *nds_simd_available(int index) {
    return index >= 0 && index < tier_count ? tiers[index]->name : NULL;
}
