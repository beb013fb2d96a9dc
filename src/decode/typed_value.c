#include "decode/typed_value.h"

#include <math.h>

#include "base/base64.h"
#include "base/float_text.h"
#include "columns/value_text.h"
#include "decode/utf8.h"
#include "decode/value.h"
#include "format/avro_wire.h"

#define MICROS_DIGITS 6
#define OUTSIDE_THE_YEARS "it is not in the years 1 to 9999"

static bool read_unscaled(const hl_token *token, hl_int128 *out)
{
    if (!token->text.data)
        return false;
    hl_cursor in = hl_cursor_over(token->text);
    *out = hl_avro_read_unscaled(&in, token->text.size);
    return token->text.size && !in.failed;
}

static const char *append_decimal(const hl_field *field, const hl_token *token, hl_column *column)
{
    hl_int128 unscaled = 0;
    hl_int128 limit = 1;
    (void)hl_decimal_rescale(&limit, 0, field->precision);
    bool is_read = read_unscaled(token, &unscaled);
    if (!token->text.size)
        return "it has no digits";
    if (is_read && !hl_decimal_rescale(&unscaled, token->scale, field->scale))
        return token->scale > field->scale ? "it has too many digits after the point"
                                           : "it has too many digits before the point";
    if (!is_read || unscaled >= limit || unscaled <= -limit)
        return "it has too many digits before the point";
    hl_column_append_decimal(column, unscaled);
    return NULL;
}

/* Returns NULL, or why this date or time has no such value. */
static const char *find_micros(const hl_token *token, int64_t *out)
{
    hl_int128 micros = token->integer;
    if (token->kind == HL_TOKEN_DAYS)
        micros *= HL_MICROS_PER_DAY;
    else if (!hl_decimal_rescale(&micros, token->scale, MICROS_DIGITS))
        return "it is finer than microseconds";
    *out = (int64_t)micros;
    return micros < HL_FIRST_MICROS || micros > HL_LAST_MICROS ? OUTSIDE_THE_YEARS : NULL;
}

static bool append_time(const hl_token *token, hl_column *column, const char **why)
{
    int64_t micros;
    if (column->type == HL_TYPE_LONG) { /* As the number that it was sent as. */
        hl_column_append_int64(column, token->integer);
        return true;
    }
    if (column->type == HL_TYPE_INT && token->kind == HL_TOKEN_DAYS && token->integer == (int32_t)token->integer) {
        hl_column_append_int32(column, (int32_t)token->integer);
        return true;
    }
    *why = find_micros(token, &micros);
    if (*why)
        return true;
    if (column->type == HL_TYPE_DATE && token->kind == HL_TOKEN_DAYS)
        hl_column_append_int32(column, (int32_t)token->integer);
    else if (token->kind != HL_TOKEN_DAYS &&
             column->type == (token->kind == HL_TOKEN_INSTANT ? HL_TYPE_TIMESTAMP : HL_TYPE_TIMESTAMP_NTZ))
        hl_column_append_int64(column, micros);
    else
        return false;
    return true;
}

bool hl_typed_value_append(const hl_field *field, const hl_token *token, hl_column *column, const char **why)
{
    hl_type type = column->type;
    *why = NULL;
    if (token->kind >= HL_TOKEN_DAYS)
        return append_time(token, column, why);
    if (token->kind == HL_TOKEN_DECIMAL && type == HL_TYPE_DECIMAL)
        *why = append_decimal(field, token, column);
    else if (token->kind == HL_TOKEN_FLOAT && type == HL_TYPE_FLOAT)
        hl_column_append_float(column, (float)token->real);
    else if (token->kind == HL_TOKEN_FLOAT && type == HL_TYPE_DOUBLE)
        hl_column_append_double(column, token->real);
    else if (token->kind == HL_TOKEN_BYTES && type == HL_TYPE_STRING && !hl_is_utf8(token->text))
        *why = "it is not valid UTF-8";
    else if (token->kind == HL_TOKEN_BYTES && hl_type_is_bytes(type))
        hl_column_append_view(column, token->text);
    else
        return false;
    return true;
}

static hl_token_kind spell_real(const hl_token *token, hl_buf *out)
{
    double real = token->real;
    char shortest[HL_FLOAT_TEXT_SIZE];
    /* Or 0.1 would be spelt with the digits of the float nearest to it. */
    if (token->kind == HL_TOKEN_FLOAT && isfinite(real))
        (void)hl_double_parse(shortest, hl_float_shortest((float)real, shortest), &real);
    hl_print_double(real, out);
    return HL_TOKEN_NUMBER;
}

static hl_token_kind spell_decimal(const hl_token *token, hl_buf *out)
{
    hl_int128 unscaled;
    if (!read_unscaled(token, &unscaled)) {
        hl_base64_encode(token->text, out);
        return HL_TOKEN_STRING;
    }
    bool has_point = token->scale >= 0 && token->scale <= HL_MAX_DECIMAL_PRECISION;
    hl_print_decimal(unscaled, has_point ? token->scale : 0, out);
    if (!has_point)
        hl_buf_printf(out, "e%d", -token->scale);
    return HL_TOKEN_NUMBER;
}

static hl_token_kind spell_time(const hl_token *token, hl_buf *out)
{
    int64_t micros;
    if (find_micros(token, &micros)) {
        hl_print_integer(token->integer, out);
        return HL_TOKEN_NUMBER;
    }
    if (token->kind == HL_TOKEN_DAYS)
        hl_print_date(token->integer, out);
    else
        hl_print_timestamp(micros, out);
    hl_buf_append_text(out, token->kind == HL_TOKEN_INSTANT ? "Z" : "");
    return HL_TOKEN_STRING;
}

hl_token hl_typed_value_spell(const hl_token *token, hl_buf *text)
{
    hl_token spelt = {.name = token->name, .span = 1, .kind = HL_TOKEN_NUMBER};
    text->size = 0;
    if (token->kind == HL_TOKEN_LONG) {
        hl_print_integer(token->integer, text);
    } else if (token->kind == HL_TOKEN_FLOAT || token->kind == HL_TOKEN_DOUBLE) {
        spelt.kind = spell_real(token, text);
    } else if (token->kind == HL_TOKEN_DECIMAL) {
        spelt.kind = spell_decimal(token, text);
    } else if (token->kind == HL_TOKEN_BYTES) {
        hl_base64_encode(token->text, text);
        spelt.kind = HL_TOKEN_STRING;
    } else {
        spelt.kind = spell_time(token, text);
    }
    hl_buf_reserve(text, HL_TOKEN_PADDING);
    spelt.text = hl_buf_view(text);
    return spelt;
}
