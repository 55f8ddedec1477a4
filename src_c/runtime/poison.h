/* Tells AddressSanitizer, in a build that has it, which bytes of our own blocks are off limits. */
#ifndef NDS_POISON_H
#define NDS_POISON_H

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define NDS_SANITIZED
#endif
#endif

#if defined(NDS_SANITIZED) || defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#define NDS_POISON(data, bytes) __asan_poison_memory_region(data, (size_t)(bytes))
#define NDS_UNPOISON(data, bytes) __asan_unpoison_memory_region(data, (size_t)(bytes))
#else
#define NDS_POISON(data, bytes) ((void)0)
#define NDS_UNPOISON(data, bytes) ((void)0)
#endif

#endif
