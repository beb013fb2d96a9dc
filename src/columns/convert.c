#include "columns/convert.h"

#include "columns/value_text.h"

static bool is_number(hl_type type)
{
    return type >= HL_TYPE_INT && type <= HL_TYPE_DOUBLE;
}

static bool is_timestamp(hl_type type)
{
    return type == HL_TYPE_TIMESTAMP || type == HL_TYPE_TIMESTAMP_NTZ;
}

/* Writers disagree on how to label these, and the stored values are the same. */
static bool has_same_values(hl_type from, hl_type to)
{
    return (hl_type_is_bytes(from) && hl_type_is_bytes(to)) ||
           ((is_timestamp(from) || from == HL_TYPE_LONG) && (is_timestamp(to) || to == HL_TYPE_LONG));
}

bool hl_field_is_promotable(const hl_field *from, const hl_field *to)
{
    if (from->type == HL_TYPE_DECIMAL && to->type == HL_TYPE_DECIMAL)
        return to->scale >= from->scale && to->precision - to->scale >= from->precision - from->scale;
    if (is_number(from->type))
        return to->type == HL_TYPE_STRING || (is_number(to->type) && to->type >= from->type);
    return from->type == to->type || (hl_type_is_bytes(from->type) && hl_type_is_bytes(to->type));
}

static void append_promoted(hl_scalar value, const hl_field *to, hl_column *out)
{
    bool is_integer = value.type == HL_TYPE_INT || value.type == HL_TYPE_LONG;
    if (value.is_null) {
        hl_column_append_null(out);
    } else if (to->type == HL_TYPE_STRING) {
        hl_print_as_java(&value, &out->values);
        hl_column_end_bytes(out);
    } else if (to->type == HL_TYPE_DECIMAL) {
        (void)hl_decimal_rescale(&value.integer, value.scale, to->scale); /* The wider type has room. */
        hl_column_append_decimal(out, value.integer);
    } else if (to->type == HL_TYPE_LONG) {
        hl_column_append_int64(out, (int64_t)value.integer);
    } else if (to->type == HL_TYPE_FLOAT) {
        hl_column_append_float(out, (float)(int64_t)value.integer);
    } else {
        hl_column_append_double(out, is_integer ? (double)(int64_t)value.integer : value.real);
    }
}

static hl_status convert_struct(hl_column *column, const hl_field *from, const hl_field *to, hl_error *err)
{
    hl_column *children = hl_alloc(to->child_count, sizeof *children);
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < to->child_count; i++) {
        const hl_field *wanted = &to->children[i];
        bool is_in_place = i < from->child_count && strcmp(from->children[i].name, wanted->name) == 0;
        ptrdiff_t source = is_in_place ? (ptrdiff_t)i : hl_field_index(from, wanted->name);
        if (source < 0) {
            children[i] = hl_column_make(wanted);
            hl_column_append_nulls(&children[i], column->length);
            continue;
        }
        children[i] = column->children[source];
        column->children[source] = (hl_column){0};
        status = hl_column_convert(&children[i], &from->children[source], wanted, err);
    }
    for (size_t i = 0; i < column->child_count; i++)
        hl_column_free(&column->children[i]);
    free(column->children);
    column->children = children;
    column->child_count = to->child_count;
    return status;
}

static hl_status refuse(const hl_field *from, const hl_field *to, hl_error *err)
{
    hl_buf types = {0};
    hl_field_print_type(from, &types);
    hl_buf_append_text(&types, " and cannot be read as ");
    hl_field_print_type(to, &types);
    hl_error_set(err, HL_UNSUPPORTED, "field %s is stored as %s", to->name, hl_buf_text(&types));
    hl_buf_free(&types);
    return HL_UNSUPPORTED;
}

hl_status hl_column_convert(hl_column *column, const hl_field *from, const hl_field *to, hl_error *err)
{
    if (hl_field_same_type(from, to))
        return HL_OK;
    if (from->type == HL_TYPE_STRUCT && to->type == HL_TYPE_STRUCT)
        return convert_struct(column, from, to, err);
    if (hl_type_is_repeated(from->type) && to->type == from->type)
        return hl_column_convert(&column->children[0], &from->children[0], &to->children[0], err);
    if (has_same_values(from->type, to->type)) {
        column->type = to->type;
        return HL_OK;
    }
    if (!hl_field_is_promotable(from, to))
        return refuse(from, to, err);

    hl_column promoted = hl_column_make(to);
    for (size_t row = 0; row < column->length; row++)
        append_promoted(hl_scalar_at(column, from, row), to, &promoted);
    hl_column_free(column);
    *column = promoted;
    return HL_OK;
}
