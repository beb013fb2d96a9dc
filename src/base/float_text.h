#ifndef HL_BASE_FLOAT_TEXT_H
#define HL_BASE_FLOAT_TEXT_H

/* C has no shortest round-trip printing, so this bridges to C++'s. */

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    HL_FLOAT_TEXT_SIZE = 32
};

/* The fewest digits that read back as `value`, in the form -d.ddde+dd. Terminated; returns the length. */
size_t hl_double_shortest(double value, char out[HL_FLOAT_TEXT_SIZE]);
size_t hl_float_shortest(float value, char out[HL_FLOAT_TEXT_SIZE]);

/* The same digits without an exponent, for zero or a magnitude from 1e-4 to 1e16. */
size_t hl_double_shortest_plain(double value, char out[HL_FLOAT_TEXT_SIZE]);

#ifdef __cplusplus
}
#endif

#endif
