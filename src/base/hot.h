#ifndef HL_BASE_HOT_H
#define HL_BASE_HOT_H

#include <stddef.h>
#include <stdint.h>

/* Compiles a function, with what it calls in its file, once more for processors with AVX2 and BMI2; the loader picks
 * one. Sanitized builds have only the plain form, so between them the tests run both. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || defined(__clang__)
#define HL_HOT
#else
#define HL_HOT __attribute__((flatten, target_clones("arch=x86-64-v3", "default")))
#endif

/* Calls for the memory that a loop will come to. It may lie past the buffer's end. */
static inline void hl_prefetch_past(const void *place, size_t distance)
{
    __builtin_prefetch((const void *)((uintptr_t)place + distance)); /* NOLINT(performance-no-int-to-ptr) */
}

#endif
