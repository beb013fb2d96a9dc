#ifndef HL_DECODE_JSON_SCAN_H
#define HL_DECODE_JSON_SCAN_H

/* The plainest spellings of JSON's strings and numbers. The text ends with a zero byte and HL_TOKEN_PADDING more.
 * Each function returns where the value ends, or NULL for anything else, valid or not. */

#include <emmintrin.h>

#include "columns/column.h"
#include "decode/token.h"
#include "decode/utf8.h"

/* `at` is past the opening quote; the result is the closing one. No escapes. */
static inline const char *hl_scan_string(const char *at)
{
    const char *start = at;
    unsigned high_bits = 0;
    for (;; at += sizeof(__m128i)) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(const void *)at);
        __m128i is_control = _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8(0x1f)), bytes);
        __m128i is_quote = _mm_cmpeq_epi8(bytes, _mm_set1_epi8('"'));
        __m128i is_escape = _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'));
        unsigned stops = (unsigned)_mm_movemask_epi8(_mm_or_si128(_mm_or_si128(is_quote, is_escape), is_control));
        high_bits |= (unsigned)_mm_movemask_epi8(bytes) & (stops ^ (stops - 1));
        if (stops) {
            at += __builtin_ctz(stops);
            return *at == '"' && (!high_bits || hl_is_utf8(hl_view_at(start, (size_t)(at - start)))) ? at : NULL;
        }
    }
}

typedef struct hl_scanned_number {
    uint64_t digits;
    unsigned scale; /* Digits after the point. */
    bool is_negative;
} hl_scanned_number;

enum {
    HL_SCANNED_DIGITS = 18 /* So that they fit an int64_t. */
};

static const uint64_t hl_scan_powers_of_ten[HL_SCANNED_DIGITS + 1] = {
    1,
    10,
    100,
    1000,
    10000,
    100000,
    1000000,
    10000000,
    100000000,
    1000000000,
    10000000000,
    100000000000,
    1000000000000,
    10000000000000,
    100000000000000,
    1000000000000000,
    10000000000000000,
    100000000000000000,
    1000000000000000000,
};

/* Eight at a time. Too many wrap around, and the caller refuses them by their count. */
static inline const char *hl_scan_digits(const char *at, uint64_t *digits)
{
    for (;; at += 8) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        word ^= 0x3030303030303030;
        uint64_t others = ((word + 0x7676767676767676) | word) & 0x8080808080808080;
        unsigned count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
        if (!count)
            return at;
        word <<= 64 - 8 * count;
        word = (word * 2561 >> 8) & 0x00ff00ff00ff00ff;
        word = (word * 6553601 >> 16) & 0x0000ffff0000ffff;
        *digits = *digits * hl_scan_powers_of_ten[count] + (word * 42949672960001 >> 32);
        if (count < 8)
            return at + count;
    }
}

/* No exponent: the caller finds an `e` where it expects the text after the value. */
static inline const char *hl_scan_number(const char *at, hl_scanned_number *out)
{
    *out = (hl_scanned_number){.is_negative = *at == '-'};
    const char *first = at + out->is_negative;
    at = hl_scan_digits(first, &out->digits);
    size_t count = (size_t)(at - first);
    if (!count || (*first == '0' && count > 1))
        return NULL;
    if (*at == '.') {
        const char *fraction = at + 1;
        at = hl_scan_digits(fraction, &out->digits);
        out->scale = (unsigned)(at - fraction);
        if (!out->scale)
            return NULL;
    }
    return count + out->scale <= HL_SCANNED_DIGITS ? at : NULL;
}

/* One over a power of ten, times two to the power of `shift`, rounded down. Its top bit is set. */
typedef struct hl_scan_reciprocal {
    uint64_t value;
    int shift;
} hl_scan_reciprocal;

#define HL_SCAN_SHIFT(power) (127 - __builtin_clzll((power) - 1))
#define HL_SCAN_RECIPROCAL(power) {(uint64_t)(((hl_int128)1 << HL_SCAN_SHIFT(power)) / (power)), HL_SCAN_SHIFT(power)}

static const hl_scan_reciprocal hl_scan_reciprocals[HL_SCANNED_DIGITS + 1] = {
    {UINT64_C(1) << 63, 63},
    HL_SCAN_RECIPROCAL(10),
    HL_SCAN_RECIPROCAL(100),
    HL_SCAN_RECIPROCAL(1000),
    HL_SCAN_RECIPROCAL(10000),
    HL_SCAN_RECIPROCAL(100000),
    HL_SCAN_RECIPROCAL(1000000),
    HL_SCAN_RECIPROCAL(10000000),
    HL_SCAN_RECIPROCAL(100000000),
    HL_SCAN_RECIPROCAL(1000000000),
    HL_SCAN_RECIPROCAL(10000000000),
    HL_SCAN_RECIPROCAL(100000000000),
    HL_SCAN_RECIPROCAL(1000000000000),
    HL_SCAN_RECIPROCAL(10000000000000),
    HL_SCAN_RECIPROCAL(100000000000000),
    HL_SCAN_RECIPROCAL(1000000000000000),
    HL_SCAN_RECIPROCAL(10000000000000000),
    HL_SCAN_RECIPROCAL(100000000000000000),
    HL_SCAN_RECIPROCAL(1000000000000000000),
};

/* The product's high word is short of the truth by less than 2. Rounding it gives the nearest double, unless it lies
 * that close to halfway between two: then this is false. */
static inline bool hl_scanned_to_double(hl_scanned_number number, double *out)
{
    hl_scan_reciprocal reciprocal = hl_scan_reciprocals[number.scale];
    int zeroes = __builtin_clzll(number.digits | 1);
    __extension__ unsigned __int128 product = number.digits << zeroes;
    uint64_t high = (uint64_t)(product * reciprocal.value >> 64);
    int dropped = 10 + (int)(high >> 63);
    uint64_t half = UINT64_C(1) << (dropped - 1);
    uint64_t rest = high & (2 * half - 1);
    /* The significand's leading bit, and any carry, add themselves to the exponent. */
    uint64_t exponent = (uint64_t)(1022 + 52 + dropped + 64 - zeroes - reciprocal.shift);
    uint64_t bits = number.digits ? (exponent << 52) + (high >> dropped) + (rest > half) : 0;
    bits |= (uint64_t)number.is_negative << 63;
    memcpy(out, &bits, sizeof bits);
    return half - rest > 1;
}

/* False unless the type is double, long or int, and plainly holds the number. */
static inline bool hl_scanned_store(hl_scanned_number number, hl_type type, void *out)
{
    double real;
    int64_t integer = number.is_negative ? -(int64_t)number.digits : (int64_t)number.digits;
    if (type == HL_TYPE_DOUBLE && hl_scanned_to_double(number, &real))
        memcpy(out, &real, sizeof real);
    else if (type == HL_TYPE_LONG && !number.scale)
        memcpy(out, &integer, sizeof integer);
    else if (type == HL_TYPE_INT && !number.scale && integer == (int32_t)integer)
        memcpy(out, &(int32_t){(int32_t)integer}, sizeof(int32_t));
    else
        return false;
    return true;
}

/* The same into a column; nothing is done if it is false. */
static inline bool hl_scanned_append(hl_scanned_number number, hl_column *column)
{
    if (!hl_scanned_store(number, column->type, hl_buf_reserve(&column->values, sizeof(int64_t))))
        return false;
    column->values.size += hl_type_width(column->type);
    hl_column_end_row(column);
    return true;
}

#endif
