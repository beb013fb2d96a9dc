#include "decode/value.h"

#include <strings.h>

#include "base/base64.h"
#include "base/calendar.h"
#include "decode/numeral.h"

static const char *why_not(hl_number_fit fit, hl_view text, const char *too_fine)
{
    if (fit == HL_NUMBER_MALFORMED && text.size && memchr(text.data, ',', text.size))
        return "numbers have no separators between thousands, and a decimal point unless --decimal-comma is given";
    if (fit == HL_NUMBER_MALFORMED)
        return "it is not a number";
    return fit == HL_NUMBER_OUT_OF_RANGE ? "it is out of range" : too_fine;
}

const char *hl_value_parse_boolean(hl_view text, bool *out)
{
    static const char *const words[] = {"false", "true", "0", "1", "no", "yes", "f", "t", "n", "y"};
    for (size_t i = 0; i < HL_COUNT(words); i++) {
        if (text.size == strlen(words[i]) && strncasecmp(text.data, words[i], text.size) == 0) {
            *out = i % 2;
            return NULL;
        }
    }
    return "it is neither true nor false";
}

static const char *append_boolean(hl_view text, hl_column *column)
{
    bool value = false;
    const char *why = hl_value_parse_boolean(text, &value);
    if (!why)
        hl_column_append_boolean(column, value);
    return why;
}

static const char *append_integer(hl_view text, hl_column *column)
{
    int64_t max = column->type == HL_TYPE_INT ? INT32_MAX : INT64_MAX;
    hl_numeral numeral;
    int64_t value = 0;
    hl_number_fit fit = hl_numeral_parse(text, &numeral) ? hl_numeral_to_integer(&numeral, 0, -max - 1, max, &value)
                                                         : HL_NUMBER_MALFORMED;
    if (fit != HL_NUMBER_FITS)
        return why_not(fit, text, "it is not a whole number");
    if (column->type == HL_TYPE_INT)
        hl_column_append_int32(column, (int32_t)value);
    else
        hl_column_append_int64(column, value);
    return NULL;
}

static const char *append_real(hl_view text, hl_column *column)
{
    float narrow = 0;
    double wide = 0;
    hl_number_fit fit = column->type == HL_TYPE_FLOAT ? hl_float_parse(text.data, text.size, &narrow)
                                                      : hl_double_parse(text.data, text.size, &wide);
    if (fit != HL_NUMBER_FITS)
        return why_not(fit, text, "it is too small");
    if (column->type == HL_TYPE_FLOAT)
        hl_column_append_float(column, narrow);
    else
        hl_column_append_double(column, wide);
    return NULL;
}

static const char *append_decimal(const hl_field *field, hl_view text, hl_column *column)
{
    hl_numeral numeral;
    hl_int128 unscaled = 0;
    hl_number_fit fit = hl_numeral_parse(text, &numeral)
                            ? hl_numeral_scale(&numeral, field->precision, field->scale, &unscaled)
                            : HL_NUMBER_MALFORMED;
    if (fit == HL_NUMBER_OUT_OF_RANGE)
        return "it has too many digits before the point";
    if (fit != HL_NUMBER_FITS)
        return why_not(fit, text, "it has too many digits after the point");
    hl_column_append_decimal(column, unscaled);
    return NULL;
}

hl_time_fit hl_value_parse_time(const hl_input_rules *rules, hl_view text, hl_written_time *out)
{
    if (rules->date_pattern && hl_time_pattern_parse(rules->date_pattern, text, out))
        return HL_TIME_IS_DATE;
    if (rules->timestamp_pattern && hl_time_pattern_parse(rules->timestamp_pattern, text, out))
        return HL_TIME_IS_TIMESTAMP;
    return hl_time_text_parse(text, out);
}

static const char *why_not_a_time(hl_time_fit fit, hl_type type)
{
    bool is_date = type == HL_TYPE_DATE;
    if (fit == HL_TIME_UNREAL)
        return "there is no such date or time";
    if (fit == HL_TIME_TOO_FINE)
        return "it is finer than microseconds; a --timestamp-format with SSSSSSSSS drops the last digits";
    if (fit == HL_TIME_AMBIGUOUS)
        return is_date
                   ? "the order of day, month and year is ambiguous; give it as in --date-format d/M/yyyy"
                   : "the order of day, month and year is ambiguous; give it as in --timestamp-format 'd/M/yyyy H:mm'";
    return is_date ? "it is not a date such as 2024-03-01; --date-format declares other spellings"
                   : "it is not a time such as 2024-03-01T16:30:00Z; --timestamp-format declares other spellings";
}

static const char *append_date(const hl_input_rules *rules, hl_view text, hl_column *column)
{
    hl_written_time time;
    hl_time_fit fit = hl_value_parse_time(rules, text, &time);
    if (fit > HL_TIME_IS_TIMESTAMP)
        return why_not_a_time(fit, HL_TYPE_DATE);
    if (time.local_micros % HL_MICROS_PER_DAY)
        return "it has a time of day";
    hl_column_append_int32(column, (int32_t)(time.local_micros / HL_MICROS_PER_DAY));
    return NULL;
}

static const char *append_epoch(const hl_input_rules *rules, const hl_numeral *numeral, hl_column *column)
{
    if (!rules->has_epoch_unit)
        return "say what the number counts with --timestamp-unit, or how it is written with --timestamp-format";
    /* Declaring nanoseconds is consent to dropping them. */
    bool is_nanos = rules->epoch_scale < 0;
    int64_t value;
    hl_number_fit fit =
        is_nanos ? hl_numeral_to_integer(numeral, 0, INT64_MIN, INT64_MAX, &value)
                 : hl_numeral_to_integer(numeral, rules->epoch_scale, HL_FIRST_MICROS, HL_LAST_MICROS, &value);
    if (fit == HL_NUMBER_TOO_FINE)
        return "it is finer than microseconds";
    if (fit != HL_NUMBER_FITS)
        return "it is not in the years 1 to 9999; check --timestamp-unit";
    hl_column_append_int64(column, is_nanos ? hl_floor_div(value, 1000) : value);
    return NULL;
}

static const char *append_timestamp(const hl_input_rules *rules, hl_view text, hl_column *column)
{
    hl_written_time time;
    hl_numeral numeral;
    hl_time_fit fit = hl_value_parse_time(rules, text, &time);
    if (fit > HL_TIME_IS_TIMESTAMP)
        return hl_numeral_parse(text, &numeral) ? append_epoch(rules, &numeral, column)
                                                : why_not_a_time(fit, column->type);
    if (column->type == HL_TYPE_TIMESTAMP_NTZ && time.has_offset)
        return "it names a zone";
    hl_column_append_int64(column,
                           hl_written_time_to_utc(&time, column->type == HL_TYPE_TIMESTAMP ? rules->zone : NULL));
    return NULL;
}

static const char *append_base64(hl_view text, hl_column *column)
{
    if (!hl_base64_decode(text, &column->values))
        return "it is not base64";
    hl_column_end_bytes(column);
    return NULL;
}

const char *hl_value_append(const hl_input_rules *rules, const hl_field *field, hl_view text, hl_column *column)
{
    if (field->type == HL_TYPE_STRING) {
        hl_column_append_view(column, text);
        return NULL;
    }
    text = hl_value_trim(text);
    switch (field->type) {
    case HL_TYPE_BOOLEAN:
        return append_boolean(text, column);
    case HL_TYPE_INT:
    case HL_TYPE_LONG:
        return append_integer(text, column);
    case HL_TYPE_FLOAT:
    case HL_TYPE_DOUBLE:
        return append_real(text, column);
    case HL_TYPE_DECIMAL:
        return append_decimal(field, text, column);
    case HL_TYPE_DATE:
        return append_date(rules, text, column);
    case HL_TYPE_TIMESTAMP:
    case HL_TYPE_TIMESTAMP_NTZ:
        return append_timestamp(rules, text, column);
    default:
        HL_ASSERT(field->type == HL_TYPE_BINARY);
        return append_base64(text, column);
    }
}
