#include "decode/json_columns.h"

#include <float.h>

#include "base/hot.h"
#include "decode/json_scan.h"

enum {
    VECTOR = sizeof(__m128i)
};

static inline __m128i load(const void *at)
{
    return _mm_loadu_si128((const __m128i *)at);
}

static inline unsigned mask_of(__m128i first, __m128i second)
{
    return (unsigned)_mm_movemask_epi8(first) | (unsigned)_mm_movemask_epi8(second) << VECTOR;
}

/* Long messages do not stay in the cache from one column to the next, so the line that follows is called for. */
static inline bool reach_value(const hl_json_lead *lead, const char *place)
{
    __builtin_prefetch(place + HL_JSON_MARGIN);
    return hl_json_has_lead(lead, place);
}

/* As signed bytes, those outside ASCII are below the space, like control characters. */
static inline __m128i find_string_stops(__m128i bytes)
{
    __m128i is_special =
        _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')), _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
    return _mm_or_si128(is_special, _mm_cmplt_epi8(bytes, _mm_set1_epi8(' ')));
}

/* As hl_scan_string, copying as it goes. It may write two vectors too much. */
static inline const char *copy_string(const char *start, char *out)
{
    for (size_t at = 0;; at += 2 * VECTOR) {
        __m128i first = load(start + at);
        __m128i second = load(start + at + VECTOR);
        _mm_storeu_si128((__m128i *)(void *)(out + at), first);
        _mm_storeu_si128((__m128i *)(void *)(out + at + VECTOR), second);
        unsigned stops = mask_of(find_string_stops(first), find_string_stops(second));
        if (!stops)
            continue;
        const char *end = start + at + __builtin_ctz(stops);
        if (__builtin_expect(*end == '"', 1))
            return end;
        end = hl_scan_string(end);
        if (end)
            memcpy(out, start, (size_t)(end - start));
        return end;
    }
}

static inline size_t read_strings(hl_json_lead lead, const char **places, size_t count, size_t bytes, hl_column *column)
{
    size_t size = column->values.size;
    HL_ASSERT(size + bytes <= INT32_MAX);
    hl_buf_reserve(&column->values, bytes + 2 * VECTOR);
    char *values = column->values.data;
    char *offsets = hl_buf_reserve(&column->offsets, count * sizeof(int32_t));
    size_t done = 0;
    for (; done < count && reach_value(&lead, places[done]); done++) {
        const char *start = places[done] + lead.text.size + 1;
        const char *end = start[-1] == '"' ? copy_string(start, values + size) : NULL;
        if (!end)
            break;
        places[done] = end + 1;
        size += (size_t)(end - start);
        memcpy(offsets + done * sizeof(int32_t), &(int32_t){(int32_t)size}, sizeof(int32_t));
    }
    column->values.size = size;
    column->offsets.size += done * sizeof(int32_t);
    return done;
}

static inline __m128i find_digits(__m128i bytes)
{
    return _mm_cmplt_epi8(_mm_add_epi8(bytes, _mm_set1_epi8((char)(0x80 - '0'))), _mm_set1_epi8(-0x80 + 10));
}

/* Where a number ends, and how its digits lie. */
typedef struct numeral {
    const char *end;
    uint8_t count;
    uint8_t scale;
    bool is_negative;
} numeral;

/* It accepts what hl_scan_number does, with no branch on the count of digits. */
static inline bool find_numeral(const char *at, numeral *out)
{
    bool is_negative = *at == '-';
    const char *first = at + is_negative;
    uint64_t others = ~(uint64_t)mask_of(find_digits(load(first)), find_digits(load(first + VECTOR)));
    size_t whole = (size_t)__builtin_ctzll(others);
    size_t has_point = first[whole] == '.';
    size_t length = (size_t)__builtin_ctzll(others & (others - has_point));
    size_t count = length - has_point;
    *out = (numeral){first + length, (uint8_t)count, (uint8_t)(count - whole), is_negative};
    return whole && count <= HL_SCANNED_DIGITS && count - whole >= has_point && (*first != '0' || whole == 1);
}

/* Of the 32 digits up to its end, without the point and with zeroes in front, one half as eight numbers of two. */
static inline __m128i gather_pairs(numeral number, size_t half)
{
    static const uint64_t last_bytes[8] = {0, 0, 0, 0, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    const char *masks = (const char *)last_bytes + half * VECTOR;
    const char *at = number.end - (2 - half) * VECTOR;
    __m128i in_place = load(masks + (number.scale ? number.scale : number.count));
    __m128i digits = _mm_or_si128(_mm_and_si128(in_place, load(at)), _mm_andnot_si128(in_place, load(at - 1)));
    digits = _mm_and_si128(digits, load(masks + number.count));
    __m128i tens = _mm_and_si128(digits, _mm_set1_epi16(0x0f));
    __m128i ones = _mm_srli_epi16(_mm_slli_epi16(digits, 4), 12);
    return _mm_add_epi16(_mm_mullo_epi16(tens, _mm_set1_epi16(10)), ones);
}

static inline uint64_t digits_of(numeral number, bool may_be_long)
{
    __m128i fours = _mm_madd_epi16(gather_pairs(number, 1), _mm_set1_epi32(1 << 16 | 100));
    __m128i eights = _mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32(1 << 16 | 10000));
    uint64_t both = (uint64_t)_mm_cvtsi128_si64(eights);
    uint64_t above = may_be_long ? (uint64_t)_mm_extract_epi16(gather_pairs(number, 0), 7) : 0;
    return above * hl_scan_powers_of_ten[VECTOR] + (uint32_t)both * hl_scan_powers_of_ten[8] + (both >> 32);
}

/* Inlined with a constant `type`. It goes in three short loops, whose turns overlap better than those of one. */
static inline size_t read_numbers(hl_json_lead lead, const char **places, size_t count, hl_type type, hl_buf *values)
{
    numeral numerals[HL_JSON_GROUP];
    uint64_t digits[HL_JSON_GROUP];
    size_t found = 0;
    bool has_long = false;
    for (; found < count && reach_value(&lead, places[found]) &&
           find_numeral(places[found] + lead.text.size, &numerals[found]);
         found++)
        has_long |= numerals[found].count > VECTOR;
    uint64_t all_bits = 0;
    for (size_t i = 0; i < found; i++)
        all_bits |= digits[i] = digits_of(numerals[i], has_long);

    size_t width = hl_type_width(type);
    char *out = hl_buf_reserve(values, found * width);
    size_t done = 0;
    /* Where the digits and the power of ten are both exact as doubles, their quotient is the nearest one. */
    for (; type == HL_TYPE_DOUBLE && !(all_bits >> DBL_MANT_DIG) && done < found; done++) {
        static const double signs[] = {1, -1};
        double power = (double)(int64_t)hl_scan_powers_of_ten[numerals[done].scale] * signs[numerals[done].is_negative];
        memcpy(out + done * width, &(double){(double)(int64_t)digits[done] / power}, sizeof(double));
        places[done] = numerals[done].end;
    }
    for (; done < found; done++) {
        hl_scanned_number number = {digits[done], numerals[done].scale, numerals[done].is_negative};
        if (!hl_scanned_store(number, type, out + done * width))
            break;
        places[done] = numerals[done].end;
    }
    values->size += done * width;
    return done;
}

HL_HOT size_t hl_json_read_column(const hl_json_lead *lead, const char **places, size_t count, size_t bytes,
                                  hl_column *column)
{
    size_t done = 0;
    if (column->type == HL_TYPE_STRING)
        done = read_strings(*lead, places, count, bytes, column);
    else if (column->type == HL_TYPE_DOUBLE)
        done = read_numbers(*lead, places, count, HL_TYPE_DOUBLE, &column->values);
    else if (column->type == HL_TYPE_LONG)
        done = read_numbers(*lead, places, count, HL_TYPE_LONG, &column->values);
    else if (column->type == HL_TYPE_INT)
        done = read_numbers(*lead, places, count, HL_TYPE_INT, &column->values);
    hl_column_end_rows(column, done);
    return done;
}
