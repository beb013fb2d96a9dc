#include "sql/assign.h"

#include <strings.h>

#include "base/calendar.h"
#include "base/float_text.h"
#include "columns/value_text.h"
#include "decode/numeral.h"
#include "decode/value.h"

const hl_field *hl_field_child_any_case(const hl_field *parent, const char *name)
{
    const hl_field *found = hl_field_child(parent, name);
    for (size_t i = 0; !found && i < parent->child_count; i++)
        if (strcasecmp(parent->children[i].name, name) == 0)
            found = &parent->children[i];
    return found;
}

static bool is_time(hl_type type)
{
    return type == HL_TYPE_DATE || type == HL_TYPE_TIMESTAMP || type == HL_TYPE_TIMESTAMP_NTZ;
}

static bool is_real(hl_type type)
{
    return type == HL_TYPE_FLOAT || type == HL_TYPE_DOUBLE;
}

static hl_status refuse_type(const hl_field *from, const hl_field *to, hl_error *err)
{
    hl_buf types = {0};
    hl_field_print_type(to, &types);
    hl_buf_append_text(&types, " and cannot take a value of type ");
    hl_field_print_type(from, &types);
    hl_error_set(err, HL_BAD_INPUT, "it is of type %s", hl_buf_text(&types));
    hl_buf_free(&types);
    return HL_BAD_INPUT;
}

/* The decoder's reasons go on, after a semicolon, to advise flags of other commands. */
static hl_status refuse_value(hl_view value, const hl_field *to, const char *reason, hl_error *err)
{
    hl_buf type = {0};
    hl_field_print_type(to, &type);
    hl_error_set(err, HL_BAD_INPUT, "'%.*s' does not fit type %s: %.*s; use CAST to convert it on purpose",
                 HL_VIEW_ARGS(value), hl_buf_text(&type), (int)strcspn(reason, ";"), reason);
    hl_buf_free(&type);
    return HL_BAD_INPUT;
}

static hl_status check_finite(const hl_column *column, const hl_field *field, hl_error *err)
{
    hl_int128 infinity = column->type == HL_TYPE_DATE ? INT32_MAX : INT64_MAX;
    for (size_t row = 0; is_time(column->type) && row < column->length; row++) {
        hl_scalar value = hl_scalar_at(column, field, row);
        if (!value.is_null && (value.integer == infinity || value.integer == -infinity))
            return hl_fail(err, HL_BAD_INPUT, "a table cannot hold an infinite date or time");
    }
    return HL_OK;
}

static hl_view spell(const hl_scalar *value, hl_buf *scratch)
{
    scratch->size = 0;
    if (value->type == HL_TYPE_STRING)
        return value->bytes;
    if (value->type == HL_TYPE_BOOLEAN)
        return hl_view_of(value->integer ? "true" : "false");
    if (is_real(value->type))
        hl_print_double(value->real, scratch);
    else if (value->type == HL_TYPE_DATE)
        hl_print_date((int64_t)value->integer, scratch);
    else if (is_time(value->type))
        hl_print_timestamp((int64_t)value->integer, scratch);
    else
        hl_print_decimal(value->integer, value->scale, scratch);
    if (value->type == HL_TYPE_TIMESTAMP)
        hl_buf_append_byte(scratch, 'Z');
    return hl_buf_view(scratch);
}

static bool is_same_number(const hl_numeral *given, const char *text)
{
    hl_numeral stored;
    return hl_numeral_parse(hl_view_of(text), &stored) && given->digit_count == stored.digit_count &&
           given->digits == stored.digits && (given->exponent == stored.exponent || given->digits == 0);
}

/* No float is exactly 0.1, so the test is whether the newest value reads back as it was given. */
static bool reads_back(hl_view text, const hl_column *column, const hl_field *field)
{
    hl_numeral given;
    if (!hl_numeral_parse(hl_view_trim(text), &given))
        return true; /* NaN or an infinity. */
    double stored = hl_scalar_at(column, field, column->length - 1).real;
    char shortest[HL_FLOAT_TEXT_SIZE];
    hl_double_shortest(stored, shortest);
    if (is_same_number(&given, shortest))
        return true;
    hl_float_shortest((float)stored, shortest);
    return field->type == HL_TYPE_FLOAT && is_same_number(&given, shortest);
}

/* Through text, by the rules that messages and files are held to. */
static hl_status convert_values(const hl_column *column, const hl_field *from, const hl_field *to, hl_zone *zone,
                                hl_column *out, hl_error *err)
{
    const hl_input_rules rules = {.zone = zone};
    hl_buf scratch = {0};
    hl_status status = HL_OK;
    for (size_t row = 0; status == HL_OK && row < column->length; row++) {
        hl_scalar value = hl_scalar_at(column, from, row);
        if (value.is_null) {
            hl_column_append_null(out);
            continue;
        }
        if (value.type == HL_TYPE_TIMESTAMP && to->type != HL_TYPE_STRING) {
            value.type = HL_TYPE_TIMESTAMP_NTZ;
            value.integer += hl_zone_offset_seconds(zone, (int64_t)value.integer) * HL_MICROS_PER_SECOND;
        }
        hl_view text = spell(&value, &scratch);
        const char *reason = hl_value_append(&rules, to, text, out);
        if (!reason && is_real(to->type) && !reads_back(text, out, to))
            reason = "it would be rounded";
        if (reason)
            status = refuse_value(text, to, strstr(reason, "--timestamp-unit") ? "it is not a time" : reason, err);
    }
    hl_buf_free(&scratch);
    return status;
}

static hl_status assign_plain(hl_column *column, const hl_field *from, const hl_field *to, hl_zone *zone, hl_error *err)
{
    hl_status status = check_finite(column, from, err);
    if (status != HL_OK || hl_field_same_type(from, to))
        return status;
    if (from->type == HL_TYPE_STRING && to->type == HL_TYPE_BINARY) {
        column->type = HL_TYPE_BINARY;
        return HL_OK;
    }
    bool has_text = from->type == HL_TYPE_STRING || to->type == HL_TYPE_STRING;
    if (from->type == HL_TYPE_BINARY || to->type == HL_TYPE_BINARY ||
        (!has_text && is_time(from->type) != is_time(to->type)))
        return refuse_type(from, to, err);

    hl_column converted = hl_column_make(to);
    status = convert_values(column, from, to, zone, &converted, err);
    hl_column_free(column);
    *column = converted;
    return status;
}

static hl_status assign_members(hl_column *column, const hl_field *from, const hl_field *to, hl_zone *zone,
                                hl_error *err)
{
    hl_column *members = hl_alloc(to->child_count, sizeof *members);
    bool *is_given = hl_alloc(to->child_count, sizeof *is_given);
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < from->child_count; i++) {
        const hl_field *target = hl_field_child_any_case(to, from->children[i].name);
        if (!target || is_given[target - to->children]) {
            status = hl_fail(err, HL_BAD_INPUT, "it has no place for field %s", from->children[i].name);
            break;
        }
        ptrdiff_t place = target - to->children;
        is_given[place] = true;
        members[place] = column->children[i];
        column->children[i] = (hl_column){0};
        status = hl_column_assign(&members[place], &from->children[i], target, zone, err);
        if (status != HL_OK)
            hl_error_add_context(err, "field %s", target->name);
    }
    for (size_t i = 0; i < to->child_count; i++) {
        if (!is_given[i]) {
            members[i] = hl_column_make(&to->children[i]);
            hl_column_append_nulls(&members[i], column->length);
        }
    }
    for (size_t i = 0; i < column->child_count; i++)
        hl_column_free(&column->children[i]);
    free(column->children);
    column->children = members;
    column->child_count = to->child_count;
    free(is_given);
    return status;
}

hl_status hl_column_assign(hl_column *column, const hl_field *from, const hl_field *to, hl_zone *zone, hl_error *err)
{
    /* SQL's NULL, and the elements of its [], come with a type that means nothing. */
    if (column->null_count == column->length) {
        size_t length = column->length;
        hl_column_free(column);
        *column = hl_column_make(to);
        hl_column_append_nulls(column, length);
        return HL_OK;
    }
    if (!hl_type_is_nested(from->type) && !hl_type_is_nested(to->type))
        return assign_plain(column, from, to, zone, err);
    if (from->type != to->type)
        return refuse_type(from, to, err);
    return to->type == HL_TYPE_STRUCT ? assign_members(column, from, to, zone, err)
                                      : hl_column_assign(column->children, from->children, to->children, zone, err);
}
