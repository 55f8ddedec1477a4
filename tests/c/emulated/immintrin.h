/* Stands in for the compiler's immintrin.h under NDSIFT_EMULATE_X86, so that the x86 tiers can be
 * tested on any CPU. SIMDe emulates nearly all their intrinsics. Those that Debian 12's version
 * lacks are defined here, from the pseudocode in Intel's guide. */
#ifndef EMULATED_IMMINTRIN_H
#define EMULATED_IMMINTRIN_H

#include <stdint.h>
#include <string.h>

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#include <simde/x86/f16c.h>

#define __mmask8 uint8_t
#define __mmask16 uint16_t
#define __mmask32 uint32_t
#define __mmask64 uint64_t

#ifndef _MM_PERM_CDAB
#define _MM_PERM_CDAB 0xB1
#endif

/* The masked loads and stores touch only the selected bytes, as the instructions do. */
static inline void copy_selected(void *to, const void *from, uint64_t mask, int count, int width) {
    for (int i = 0; i < count; i++) {
        if (mask >> i & 1) {
            memcpy((char *)to + i * width, (const char *)from + i * width, (size_t)width);
        }
    }
}

static inline __m512i emulated_maskz_load(uint64_t mask, const void *from, int width) {
    __m512i result = _mm512_setzero_si512();
    copy_selected(&result, from, mask, 64 / width, width);
    return result;
}

static inline void emulated_mask_store(void *to, uint64_t mask, __m512i a, int width) {
    copy_selected(to, &a, mask, 64 / width, width);
}

static inline __m512i emulated_compress(__m512i result, uint64_t mask, __m512i a, int width) {
    for (int i = 0, kept = 0; i < 64 / width; i++) {
        if (mask >> i & 1) {
            memcpy((char *)&result + kept++ * width, (char *)&a + i * width, (size_t)width);
        }
    }
    return result;
}

static inline __m512i emulated_shuffle32(__m512i result, uint64_t mask, __m512i a, int order) {
    uint32_t slots[16], shuffled[16];
    memcpy(slots, &a, sizeof a);
    for (int i = 0; i < 16; i++) {
        shuffled[i] = slots[i / 4 * 4 + (order >> i % 4 * 2 & 3)];
    }
    copy_selected(&result, shuffled, mask, 16, 4);
    return result;
}

static inline __m256d emulated_mask_add(__m256d result, uint64_t mask, __m256d a, __m256d b) {
    __m256d sums = _mm256_add_pd(a, b);
    copy_selected(&result, &sums, mask, 4, 8);
    return result;
}

static inline __m256i emulated_min64(__m256i a, __m256i b) {
    return _mm256_blendv_epi8(a, b, _mm256_cmpgt_epi64(a, b));
}

static inline uint64_t emulated_pdep(uint64_t bits, uint64_t mask) {
    uint64_t result = 0;
    for (; mask; mask &= mask - 1, bits >>= 1) {
        result |= bits & 1 ? mask & (0 - mask) : 0;
    }
    return result;
}

static inline __m512i emulated_expand(__m512i result, uint64_t mask, __m512i a, int width) {
    for (int i = 0, used = 0; i < 64 / width; i++) {
        if (mask >> i & 1) {
            memcpy((char *)&result + i * width, (char *)&a + used++ * width, (size_t)width);
        }
    }
    return result;
}

typedef int16_t emulated_int16s __attribute__((vector_size(64)));
typedef int32_t emulated_int32s __attribute__((vector_size(64)));
typedef int64_t emulated_int64s __attribute__((vector_size(64)));

#ifndef _mm512_srai_epi32
#define _mm512_srai_epi32(a, bits) ((__m512i)((emulated_int32s)(a) >> (bits)))
#endif
#ifndef _mm512_srai_epi64
#define _mm512_srai_epi64(a, bits) ((__m512i)((emulated_int64s)(a) >> (bits)))
#endif
#ifndef _mm512_cmpgt_epi16_mask
#define _mm512_cmpgt_epi16_mask(a, b)                                                              \
    _mm512_movepi16_mask((__m512i)((emulated_int16s)(a) > (emulated_int16s)(b)))
#endif
#ifndef _mm512_mask_expand_epi8
#define _mm512_mask_expand_epi8(rest, mask, a) emulated_expand(rest, mask, a, 1)
#define _mm512_mask_expand_epi16(rest, mask, a) emulated_expand(rest, mask, a, 2)
#endif
#ifndef _mm512_mask_expand_epi32
#define _mm512_mask_expand_epi32(rest, mask, a) emulated_expand(rest, mask, a, 4)
#define _mm512_mask_expand_epi64(rest, mask, a) emulated_expand(rest, mask, a, 8)
#endif
#ifndef _mm256_mask_add_pd
#define _mm256_mask_add_pd emulated_mask_add
#endif
#ifndef _mm256_min_epi64
#define _mm256_min_epi64(a, b) emulated_min64(a, b)
#endif
#ifndef _mm512_mask_compress_epi8
#define _mm512_mask_compress_epi8(rest, mask, a) emulated_compress(rest, mask, a, 1)
#define _mm512_mask_compress_epi16(rest, mask, a) emulated_compress(rest, mask, a, 2)
#endif
#ifndef _mm512_shuffle_epi32
#define _mm512_shuffle_epi32(a, order) emulated_shuffle32(a, 0xFFFF, a, order)
#endif
#ifndef _mm512_mask_shuffle_epi32
#define _mm512_mask_shuffle_epi32(rest, mask, a, order) emulated_shuffle32(rest, mask, a, order)
#endif
#undef _mm512_maskz_loadu_epi8
#define _mm512_maskz_loadu_epi8(mask, from) emulated_maskz_load(mask, from, 1)
#undef _mm512_mask_storeu_epi8
#define _mm512_mask_storeu_epi8(to, mask, a) emulated_mask_store(to, mask, a, 1)
#undef _mm512_mask_storeu_epi16
#define _mm512_mask_storeu_epi16(to, mask, a) emulated_mask_store(to, mask, a, 2)
#undef _mm512_mask_storeu_epi32
#define _mm512_mask_storeu_epi32(to, mask, a) emulated_mask_store(to, mask, a, 4)
#undef _mm512_mask_storeu_epi64
#define _mm512_mask_storeu_epi64(to, mask, a) emulated_mask_store(to, mask, a, 8)
#ifndef _mm512_cvtps_pd
static inline __m512d emulated_floats_to_doubles(__m256 a) {
    float floats[8];
    double doubles[8];
    memcpy(floats, &a, sizeof floats);
    for (int i = 0; i < 8; i++) {
        doubles[i] = floats[i];
    }
    return _mm512_loadu_pd(doubles);
}
#define _mm512_cvtps_pd(a) emulated_floats_to_doubles(a)
#endif
#ifndef _bzhi_u64
#define _bzhi_u64(bits, count) ((count) < 64 ? (bits) & ((UINT64_C(1) << (count)) - 1) : (bits))
#endif
#ifndef _pdep_u64
#define _pdep_u64(bits, mask) emulated_pdep(bits, mask)
#endif

#endif
