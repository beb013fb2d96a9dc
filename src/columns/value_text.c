#include "columns/value_text.h"

#include <math.h>

#include "base/calendar.h"
#include "base/float_text.h"

enum {
    MAX_DIGITS = 40
};

/* Fills `digits` from its end; returns the part that is used. */
static hl_view digits_of(hl_int128 value, char digits[MAX_DIGITS])
{
    __extension__ unsigned __int128 wide = value < 0 ? 0 - (unsigned __int128)value : (unsigned __int128)value;
    char *at = digits + MAX_DIGITS;
    for (; wide > UINT64_MAX; wide /= 10)
        *--at = (char)('0' + wide % 10);
    uint64_t narrow = (uint64_t)wide;
    do {
        *--at = (char)('0' + narrow % 10);
        narrow /= 10;
    } while (narrow);
    return hl_view_at(at, (size_t)(digits + MAX_DIGITS - at));
}

static void print_zeroes(ptrdiff_t count, hl_buf *out)
{
    for (; count > 0; count--)
        hl_buf_append_byte(out, '0');
}

static void print_padded(int value, ptrdiff_t width, hl_buf *out)
{
    char storage[MAX_DIGITS];
    hl_view digits = digits_of(value, storage);
    print_zeroes(width - (ptrdiff_t)digits.size, out);
    hl_buf_append_view(out, digits);
}

/* `digits` with the point after `whole` of them, which may lie outside. A whole number gets no point. */
static void print_with_point(hl_view digits, ptrdiff_t whole, hl_buf *out)
{
    size_t before = (size_t)HL_MIN(HL_MAX(whole, 0), (ptrdiff_t)digits.size);
    hl_buf_append(out, digits.data, before);
    print_zeroes(before ? whole - (ptrdiff_t)before : 1, out);
    if (before == digits.size)
        return;
    hl_buf_append_byte(out, '.');
    print_zeroes(-whole, out);
    hl_buf_append(out, digits.data + before, digits.size - before);
}

void hl_print_decimal(hl_int128 unscaled, int scale, hl_buf *out)
{
    char storage[MAX_DIGITS];
    hl_view digits = digits_of(unscaled, storage);
    if (unscaled < 0)
        hl_buf_append_byte(out, '-');
    print_with_point(digits, (ptrdiff_t)digits.size - scale, out);
}

void hl_print_integer(int64_t value, hl_buf *out)
{
    hl_print_decimal(value, 0, out);
}

static bool print_if_not_finite(double value, hl_buf *out)
{
    if (!isfinite(value))
        hl_buf_append_text(out, isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity");
    return !isfinite(value);
}

static void print_java_real(double value, bool is_float, hl_buf *out)
{
    if (print_if_not_finite(value, out))
        return;
    if (signbit(value))
        hl_buf_append_byte(out, '-');
    char text[HL_FLOAT_TEXT_SIZE];
    (void)(is_float ? hl_float_shortest(fabsf((float)value), text) : hl_double_shortest(fabs(value), text));
    const char *mark = strchrnul(text, 'e');
    long exponent = strtol(mark + 1, NULL, 10);
    bool is_plain = exponent >= -3 && exponent < 7;
    hl_view digits = hl_view_at(text, 1);
    if (text[1] == '.') {
        text[1] = text[0];
        digits = hl_view_at(text + 1, (size_t)(mark - text - 1));
    }
    ptrdiff_t whole = is_plain ? exponent + 1 : 1;
    print_with_point(digits, whole, out);
    if (whole >= (ptrdiff_t)digits.size)
        hl_buf_append_text(out, ".0");
    if (!is_plain)
        hl_buf_printf(out, "E%ld", exponent);
}

void hl_print_double(double value, hl_buf *out)
{
    if (print_if_not_finite(value, out))
        return;
    char *text = hl_buf_reserve(out, HL_FLOAT_TEXT_SIZE);
    if (value != 0 && (fabs(value) < 1e-4 || fabs(value) >= 1e16)) {
        out->size += hl_double_shortest(value, text);
        return;
    }
    out->size += hl_double_shortest_plain(value, text);
    if (value == (double)(int64_t)value)
        hl_buf_append_text(out, ".0");
}

static void print_civil_date(const hl_civil_time *time, hl_buf *out)
{
    /* ISO 8601 gives a sign to years outside 0 to 9999. */
    if (time->year < 0 || time->year > 9999)
        hl_buf_append_byte(out, time->year < 0 ? '-' : '+');
    print_padded(time->year, 4, out);
    hl_buf_append_byte(out, '-');
    print_padded(time->month, 2, out);
    hl_buf_append_byte(out, '-');
    print_padded(time->day, 2, out);
}

void hl_print_date(int64_t days, hl_buf *out)
{
    hl_civil_time time = hl_civil_from_days(days);
    print_civil_date(&time, out);
}

void hl_print_timestamp(int64_t micros, hl_buf *out)
{
    hl_civil_time time = hl_civil_from_micros(micros);
    print_civil_date(&time, out);
    hl_buf_append_byte(out, 'T');
    print_padded(time.hour, 2, out);
    hl_buf_append_byte(out, ':');
    print_padded(time.minute, 2, out);
    hl_buf_append_byte(out, ':');
    print_padded(time.second, 2, out);
    hl_buf_append_byte(out, '.');
    print_padded(time.micros, 6, out);
}

/* BigDecimal switches to an exponent below 1e-6. */
static void print_java_decimal(hl_int128 unscaled, int scale, hl_buf *out)
{
    char storage[MAX_DIGITS];
    int after_first = (int)digits_of(unscaled, storage).size - 1;
    int exponent = after_first - scale;
    hl_print_decimal(unscaled, exponent < -6 ? after_first : scale, out);
    if (exponent < -6)
        hl_buf_printf(out, "E%d", exponent);
}

void hl_print_as_java(const hl_scalar *value, hl_buf *out)
{
    switch (value->type) {
    case HL_TYPE_BOOLEAN:
        hl_buf_append_text(out, value->integer ? "true" : "false");
        break;
    case HL_TYPE_FLOAT:
    case HL_TYPE_DOUBLE:
        print_java_real(value->real, value->type == HL_TYPE_FLOAT, out);
        break;
    case HL_TYPE_DECIMAL:
        print_java_decimal(value->integer, value->scale, out);
        break;
    case HL_TYPE_DATE:
        hl_print_date((int64_t)value->integer, out);
        break;
    case HL_TYPE_STRING:
    case HL_TYPE_BINARY:
        hl_buf_append_view(out, value->bytes);
        break;
    default:
        hl_print_integer((int64_t)value->integer, out);
    }
}
