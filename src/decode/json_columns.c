#include "decode/json_columns.h"

#include <immintrin.h>

#include "decode/json_scan.h"

#define WIDE __attribute__((target("avx2,bmi,bmi2,fma"), always_inline)) static inline

enum {
    VECTOR = sizeof(__m256i),
    USUAL_STRING = 2 * VECTOR,
    LANES = VECTOR / sizeof(uint64_t),
};

WIDE __m256i load(const void *at)
{
    return _mm256_loadu_si256((const __m256i *)at);
}

WIDE uint32_t mask_of(__m256i flags)
{
    return (uint32_t)_mm256_movemask_epi8(flags);
}

/* The compiler would otherwise make the constant anew in each turn of a loop. */
WIDE __m256i held(char byte)
{
    __m256i bytes = _mm256_set1_epi8(byte);
    __asm__("" : "+x"(bytes));
    return bytes;
}

/* A lead as whole vectors, which most have none of, and a last one. */
typedef struct lead_pattern {
    hl_view text;
    size_t last_start;
    uint32_t last_mask;
    __m256i last;
} lead_pattern;

WIDE lead_pattern pattern_of(hl_view lead)
{
    size_t start = (lead.size - 1) / VECTOR * VECTOR;
    return (lead_pattern){lead, start, _bzhi_u32(UINT32_MAX, (unsigned)(lead.size - start)), load(lead.data + start)};
}

/* Long messages do not stay in the cache from one column to the next, so the line that follows is called for. */
WIDE bool reach_value(const lead_pattern *lead, const char *place)
{
    __builtin_prefetch(place + HL_JSON_MARGIN);
    for (size_t at = 0; __builtin_expect(at < lead->last_start, 0); at += VECTOR)
        if (~mask_of(_mm256_cmpeq_epi8(load(place + at), load(lead->text.data + at))))
            return false;
    return !(lead->last_mask & ~mask_of(_mm256_cmpeq_epi8(load(place + lead->last_start), lead->last)));
}

typedef struct string_stops {
    __m256i flip;
    __m256i lowest;
    __m256i escape;
} string_stops;

/* Copies up to USUAL_STRING bytes, and returns the first that is not plain ASCII text, or else the next. With one bit
 * flipped and taken as signed, the quote, control characters and bytes outside ASCII are all below '!'. */
WIDE const char *copy_plain_start(const string_stops *stops, const char *start, char *out)
{
    for (size_t at = 0; at < USUAL_STRING; at += VECTOR) {
        __m256i bytes = load(start + at);
        _mm256_storeu_si256((__m256i *)(void *)(out + at), bytes);
        uint32_t found =
            mask_of(_mm256_cmpgt_epi8(stops->lowest, bytes ^ stops->flip) | _mm256_cmpeq_epi8(bytes, stops->escape));
        if (found)
            return start + at + _tzcnt_u32(found);
    }
    return start + USUAL_STRING;
}

WIDE size_t read_strings(lead_pattern lead, const char **places, size_t count, hl_column *column)
{
    const string_stops stops = {held(2), held('!'), held('\\')};
    size_t size = column->values.size;
    char *values = hl_buf_reserve(&column->values, count * USUAL_STRING) - size;
    char *offsets = hl_buf_reserve(&column->offsets, count * sizeof(int32_t));
    size_t done = 0;
    for (; done < count && reach_value(&lead, places[done]); done++) {
        const char *start = places[done] + lead.text.size + 1;
        if (start[-1] != '"')
            break;
        const char *end = copy_plain_start(&stops, start, values + size);
        if (__builtin_expect(*end != '"', 0)) {
            end = hl_scan_string(end);
            if (!end)
                break;
            column->values.size = size;
            values = hl_buf_reserve(&column->values, (size_t)(end - start) + count * USUAL_STRING) - size;
            memcpy(values + size, start, (size_t)(end - start));
        }
        places[done] = end + 1;
        size += (size_t)(end - start);
        memcpy(offsets + done * sizeof(int32_t), &(int32_t){(int32_t)size}, sizeof(int32_t));
    }
    HL_ASSERT(size <= INT32_MAX);
    column->values.size = size;
    column->offsets.size += done * sizeof(int32_t);
    return done;
}

/* Where numbers end, and how their digits lie. One vector holds a property of them all. */
typedef struct numerals {
    const char *ends[HL_JSON_GROUP];
    char firsts[HL_JSON_GROUP][2];
    uint8_t points[HL_JSON_GROUP]; /* Or the length, where there is none. */
    uint8_t lengths[HL_JSON_GROUP];
    uint8_t counts[HL_JSON_GROUP];
    uint8_t scales[HL_JSON_GROUP];
    int8_t signs[HL_JSON_GROUP]; /* -1 or 0. */
} numerals;

/* It takes no branch on the count of digits, and checks only enough to stop at a value of another kind. */
WIDE size_t find_numerals(lead_pattern lead, const char *const *places, size_t count, numerals *out)
{
    const __m256i shift = held((char)(0x7f - '9'));
    const __m256i lowest = held((char)(0x7f - 9));
    size_t found = 0;
    for (; found < count && reach_value(&lead, places[found]); found++) {
        const char *at = places[found] + lead.text.size;
        if ((uint8_t)(*at - '-') > '9' - '-')
            break;
        uint32_t others = mask_of(_mm256_cmpgt_epi8(lowest, _mm256_add_epi8(load(at), shift))) & ~1U;
        uint32_t point = _tzcnt_u32(others);
        uint32_t length = at[point] == '.' ? _tzcnt_u32(_blsr_u32(others)) : point;
        out->ends[found] = at + length;
        out->points[found] = (uint8_t)point;
        out->lengths[found] = (uint8_t)length;
        memcpy(out->firsts[found], at, sizeof out->firsts[found]);
    }
    return found;
}

/* Returns how many of the first are numbers that hl_scan_number would accept. */
WIDE size_t check_numerals(numerals *self, size_t found, bool has_scale)
{
    _Static_assert((int)HL_JSON_GROUP == VECTOR, "one mask covers a group");
    int8_t are_bad[HL_JSON_GROUP];
    for (size_t i = 0; i < HL_JSON_GROUP; i++) {
        uint8_t is_negative = self->firsts[i][0] == '-';
        uint8_t has_point = self->points[i] != self->lengths[i];
        uint8_t first_digit = (uint8_t)((is_negative ? self->firsts[i][1] : self->firsts[i][0]) - '0');
        uint8_t whole = (uint8_t)(self->points[i] - is_negative);
        uint8_t scale = (uint8_t)(self->lengths[i] - self->points[i] - has_point);
        uint8_t count = (uint8_t)(whole + scale);
        bool is_bad = (first_digit > 9) | ((first_digit == 0) & (whole != 1)) | (count > HL_SCANNED_DIGITS) |
                      (has_scale ? scale < has_point : has_point);
        are_bad[i] = (int8_t)-is_bad;
        self->counts[i] = count;
        self->scales[i] = HL_MIN(scale, HL_SCANNED_DIGITS); /* Bad ones may share a vector with good ones. */
        self->signs[i] = (int8_t)-is_negative;
    }
    return HL_MIN(found, _tzcnt_u32(mask_of(load(are_bad))));
}

/* The 32 digits up to its end, without the point and with zeroes in front, as eight numbers of four. */
WIDE __m256i gather_fours(const numerals *self, size_t index, bool has_scale)
{
    static const uint64_t last_digits[2 * LANES] = {
        0, 0, 0, 0, 0x8f8f8f8f8f8f8f8f, 0x8f8f8f8f8f8f8f8f, 0x8f8f8f8f8f8f8f8f, 0x8f8f8f8f8f8f8f8f};
    const char *masks = (const char *)last_digits;
    const char *at = self->ends[index] - VECTOR;
    size_t count = self->counts[index];
    size_t scale = self->scales[index];
    __m256i digits = load(at);
    if (has_scale)
        digits = _mm256_blendv_epi8(load(at - 1), digits, load(masks + (scale ? scale : count)));
    __m256i pairs = _mm256_maddubs_epi16(digits & load(masks + count), _mm256_set1_epi16(1 << 8 | 10));
    return _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100));
}

/* Of two numbers: the digits above the last 16 of each, and then those 16. */
WIDE __m256i gather_halves(const numerals *self, size_t first, size_t second, bool has_scale)
{
    __m256i fours = _mm256_packus_epi32(gather_fours(self, first, has_scale), gather_fours(self, second, has_scale));
    __m256i eights = _mm256_madd_epi16(fours, _mm256_set1_epi32(1 << 16 | 10000));
    return _mm256_mul_epu32(eights, _mm256_set1_epi64x(100000000)) + _mm256_srli_epi64(eights, 32);
}

/* Of the numbers at these four places. */
WIDE __m256i digits_of(const numerals *self, const size_t at[LANES], bool has_scale)
{
    __m256i first = gather_halves(self, at[0], at[1], has_scale);
    __m256i second = gather_halves(self, at[2], at[3], has_scale);
    const __m256i five_to_the_8th = _mm256_set1_epi64x(390625);
    __m256i above = _mm256_permute2x128_si256(first, second, 0x20);
    above = _mm256_slli_epi64(_mm256_mul_epu32(_mm256_mul_epu32(above, five_to_the_8th), five_to_the_8th), 16);
    return above + _mm256_permute2x128_si256(first, second, 0x31);
}

/* The nearest doubles. The first quotient's remainder is exact, so the second puts it right to within 2^-50 of its last
 * place; and a number of 18 digits either lies halfway between two doubles, when both steps are exact, or 2^-43 away.
 */
WIDE __m256d divide(__m256i digits, __m256d power)
{
    const __m256d low_unit = _mm256_set1_pd(0x1p52);
    const __m256d high_unit = _mm256_set1_pd(0x1p84);
    __m256d low = (__m256d)_mm256_blend_epi32(digits, (__m256i)low_unit, 0xaa) - low_unit;
    __m256d high = (__m256d)(_mm256_srli_epi64(digits, 32) | (__m256i)high_unit) - high_unit;
    __m256d rounded = high + low;
    __m256d quotient = rounded / power;
    return quotient + (_mm256_fnmadd_pd(quotient, power, rounded) + (high - rounded + low)) / power;
}

WIDE __m256i apply_signs_and_scales(const numerals *self, size_t first, __m256i digits, bool has_scale)
{
    static const double powers[HL_SCANNED_DIGITS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                                         1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};
    __m256i signs = _mm256_cvtepi8_epi64(_mm_loadu_si32(self->signs + first));
    if (!has_scale)
        return (digits ^ signs) - signs;
    const uint8_t *scales = self->scales + first;
    __m256d power = {powers[scales[0]], powers[scales[1]], powers[scales[2]], powers[scales[3]]};
    return (__m256i)divide(digits, power) | _mm256_slli_epi64(signs, 63);
}

/* In two short loops, whose turns overlap better than those of one. It writes whole vectors. */
WIDE void convert(const numerals *self, size_t count, bool has_scale, char *out)
{
    __m256i digits[HL_JSON_GROUP / LANES];
    size_t at = 0;
    for (; at + LANES <= count; at += LANES)
        digits[at / LANES] = digits_of(self, (size_t[]){at, at + 1, at + 2, at + 3}, has_scale);
    if (at < count)
        digits[at / LANES] = digits_of(self, (size_t[]){at, HL_MIN(at + 1, count - 1), count - 1, at}, has_scale);
    for (at = 0; at < count; at += LANES)
        _mm256_storeu_si256((__m256i *)(void *)(out + at * sizeof(int64_t)),
                            apply_signs_and_scales(self, at, digits[at / LANES], has_scale));
}

/* Returns how many of the first fit. */
WIDE size_t narrow_to_ints(char *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int64_t value;
        memcpy(&value, values + i * sizeof value, sizeof value);
        if (value != (int32_t)value)
            return i;
        memcpy(values + i * sizeof(int32_t), &(int32_t){(int32_t)value}, sizeof(int32_t));
    }
    return count;
}

/* Inlined with a constant `type`. */
WIDE size_t read_numbers(lead_pattern lead, const char **places, size_t count, hl_type type, hl_buf *values)
{
    numerals found;
    memset(found.firsts, 0, sizeof found.firsts);
    memset(found.points, 0, sizeof found.points);
    memset(found.lengths, 0, sizeof found.lengths);
    count = find_numerals(lead, places, count, &found);
    if (count)
        count = check_numerals(&found, count, type == HL_TYPE_DOUBLE);

    char *out = hl_buf_reserve(values, count * sizeof(int64_t) + VECTOR);
    convert(&found, count, type == HL_TYPE_DOUBLE, out);
    if (type == HL_TYPE_INT)
        count = narrow_to_ints(out, count);
    if (count == HL_JSON_GROUP)
        memcpy((void *)places, (const void *)found.ends, sizeof found.ends);
    else
        memcpy((void *)places, (const void *)found.ends, count * sizeof *places);
    values->size += count * hl_type_width(type);
    return count;
}

__attribute__((target("avx2,bmi,bmi2,fma"))) static size_t read_column(hl_view lead, const char **places, size_t count,
                                                                       hl_column *column)
{
    switch (column->type) {
    case HL_TYPE_STRING:
        return read_strings(pattern_of(lead), places, count, column);
    case HL_TYPE_DOUBLE:
        return read_numbers(pattern_of(lead), places, count, HL_TYPE_DOUBLE, &column->values);
    case HL_TYPE_LONG:
        return read_numbers(pattern_of(lead), places, count, HL_TYPE_LONG, &column->values);
    case HL_TYPE_INT:
        return read_numbers(pattern_of(lead), places, count, HL_TYPE_INT, &column->values);
    default:
        return 0;
    }
}

size_t hl_json_read_column(hl_view lead, const char **places, size_t count, hl_column *column)
{
    bool is_able = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
                   __builtin_cpu_supports("fma");
    size_t done = is_able ? read_column(lead, places, count, column) : 0;
    hl_column_end_rows(column, done);
    return done;
}
