#ifndef HL_DECODE_NUMERAL_H
#define HL_DECODE_NUMERAL_H

/* Numbers in decimal notation, read exactly. */

#include "columns/column.h"
#include "decode/float_parse.h"

/* The value is `digits` times 10 to the power of `exponent`. */
typedef struct hl_numeral {
    hl_int128 digits; /* Signed, without trailing zeroes. Not meaningful past HL_MAX_DECIMAL_PRECISION of them. */
    int64_t digit_count;
    int64_t exponent;
    bool is_plain_integer; /* Written without a point or an exponent. */
    bool has_padding;      /* Written with a plus sign or leading zeroes, as codes and telephone numbers are. */
    bool is_json;          /* JSON's grammar allows the spelling. */
} hl_numeral;

/* False unless all of `text` is a number. */
bool hl_numeral_parse(hl_view text, hl_numeral *out);

enum {
    HL_COMMA_NUMBER_SIZE = 64
};

/* 12,5 as 12.5, in `room`. Points become commas, so that 1.234 is no longer a number. */
hl_view hl_numeral_swap_comma(hl_view text, char room[HL_COMMA_NUMBER_SIZE]);

/* The value times 10 to the power of `scale`, which must be whole and have at most `precision` digits. */
hl_number_fit hl_numeral_scale(const hl_numeral *numeral, int precision, int scale, hl_int128 *out);

/* The same, between two bounds. */
hl_number_fit hl_numeral_to_integer(const hl_numeral *numeral, int scale, int64_t min, int64_t max, int64_t *out);

#endif
