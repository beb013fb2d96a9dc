#ifndef HL_DECODE_FLOAT_PARSE_H
#define HL_DECODE_FLOAT_PARSE_H

/* strtod needs a terminator and obeys the locale, so this bridges to C++'s parser. */

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum hl_number_fit {
    HL_NUMBER_FITS,
    HL_NUMBER_MALFORMED,
    HL_NUMBER_OUT_OF_RANGE,
    HL_NUMBER_TOO_FINE, /* It has digits below the last place that is kept. */
} hl_number_fit;

/* The nearest value to all of the text. One that would become infinite or zero is out of range. */
hl_number_fit hl_double_parse(const char *text, size_t size, double *out);
hl_number_fit hl_float_parse(const char *text, size_t size, float *out);

#ifdef __cplusplus
}
#endif

#endif
