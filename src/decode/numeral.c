#include "decode/numeral.h"

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Zeroes wait in *zeroes until another digit shows that they are not trailing. */
static size_t take_digits(const char **at, const char *end, hl_numeral *numeral, int64_t *zeroes)
{
    const char *start = *at;
    for (; *at < end && is_digit(**at); ++*at) {
        if (**at == '0') {
            *zeroes += numeral->digit_count > 0;
            continue;
        }
        numeral->digit_count += *zeroes + 1;
        if (numeral->digit_count <= HL_MAX_DECIMAL_PRECISION) {
            for (; *zeroes; --*zeroes)
                numeral->digits *= 10;
            numeral->digits = numeral->digits * 10 + (**at - '0');
        }
        *zeroes = 0;
    }
    return (size_t)(*at - start);
}

static bool take_exponent(const char **at, const char *end, int64_t *out)
{
    bool is_negative = *at < end && **at == '-';
    *at += is_negative || (*at < end && **at == '+');
    const char *start = *at;
    for (; *at < end && is_digit(**at); ++*at)
        *out = HL_MIN(*out * 10 + (**at - '0'), INT32_MAX);
    *out = is_negative ? -*out : *out;
    return *at > start;
}

bool hl_numeral_parse(hl_view text, hl_numeral *out)
{
    *out = (hl_numeral){0};
    if (!text.size)
        return false;
    const char *end = text.data + text.size;
    const char *first = text.data + (*text.data == '-' || *text.data == '+');
    const char *at = first;
    int64_t zeroes = 0;
    size_t whole = take_digits(&at, end, out, &zeroes);
    out->is_plain_integer = at == end;
    out->has_padding = *text.data == '+' || (whole > 1 && *first == '0');

    bool has_point = at < end && *at == '.';
    at += has_point;
    size_t fraction = take_digits(&at, end, out, &zeroes);
    out->is_json = whole && !out->has_padding && (fraction || !has_point);
    if (at < end && (*at == 'e' || *at == 'E')) {
        at++;
        if (!take_exponent(&at, end, &out->exponent))
            return false;
    }
    out->exponent = out->digit_count ? out->exponent + zeroes - (int64_t)fraction : 0;
    out->digits = *text.data == '-' ? -out->digits : out->digits;
    return at == end && whole + fraction > 0;
}

hl_view hl_numeral_swap_comma(hl_view text, char room[HL_COMMA_NUMBER_SIZE])
{
    size_t size = text.size <= HL_COMMA_NUMBER_SIZE ? text.size : 0;
    for (size_t i = 0; i < size; i++)
        room[i] = (char)(text.data[i] == ',' || text.data[i] == '.' ? ',' + '.' - text.data[i] : text.data[i]);
    return hl_view_at(room, size);
}

hl_number_fit hl_numeral_scale(const hl_numeral *numeral, int precision, int scale, hl_int128 *out)
{
    int64_t shift = numeral->digit_count ? numeral->exponent + scale : 0;
    if (numeral->digit_count + shift > precision)
        return HL_NUMBER_OUT_OF_RANGE;
    if (shift < 0)
        return HL_NUMBER_TOO_FINE;
    for (*out = numeral->digits; shift; shift--)
        *out *= 10;
    return HL_NUMBER_FITS;
}

hl_number_fit hl_numeral_to_integer(const hl_numeral *numeral, int scale, int64_t min, int64_t max, int64_t *out)
{
    hl_int128 wide = 0;
    hl_number_fit fit = hl_numeral_scale(numeral, HL_MAX_DECIMAL_PRECISION, scale, &wide);
    *out = (int64_t)wide;
    return fit == HL_NUMBER_FITS && (wide < min || wide > max) ? HL_NUMBER_OUT_OF_RANGE : fit;
}
