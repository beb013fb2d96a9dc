#ifndef HL_BASE_HOT_H
#define HL_BASE_HOT_H

/* Compiles a function, with what it calls in its file, once more for processors with AVX2 and BMI2; the loader picks
 * one. Sanitized builds have only the plain form, so between them the tests run both. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || defined(__clang__)
#define HL_HOT
#else
#define HL_HOT __attribute__((flatten, target_clones("arch=x86-64-v3", "default")))
#endif

#endif
