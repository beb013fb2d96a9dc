/* One value at a time, of any type. */

#include "format/avro_read.h"

static void read_long(hl_cursor *in, const hl_avro_type *type, hl_column *column)
{
    int64_t value = hl_avro_read_long(in);
    if (type->is_millis && __builtin_mul_overflow(value, 1000, &value))
        hl_cursor_fail(in);
    hl_column_append_int64(column, value);
}

/* Of bytes, a string or a fixed. */
static void read_sized(hl_cursor *in, const hl_avro_type *type, hl_column *column)
{
    uint64_t size = type->kind == HL_AVRO_FIXED ? type->size : (uint64_t)hl_cursor_zigzag(in);
    if (type->column_type != HL_TYPE_DECIMAL) {
        hl_column_append_view(column, hl_cursor_bytes(in, size));
        return;
    }
    hl_int128 value = hl_avro_read_unscaled(in, size);
    if (size == 0 || value >= type->limit || value <= -type->limit)
        hl_cursor_fail(in);
    hl_column_append_decimal(column, value);
}

static void read_enum(hl_cursor *in, const hl_avro_type *type, hl_column *column)
{
    const json_t *symbol = json_array_get(type->symbols, hl_avro_read_index(in, json_array_size(type->symbols)));
    size_t size = json_string_length(symbol);
    /* A symbol is longer than its index, so the size of the input is no bound here. */
    if (column->values.size + size > HL_AVRO_MAX_COLUMN_BYTES)
        hl_cursor_fail(in);
    hl_column_append_view(column, hl_view_at(json_string_value(symbol), in->failed ? 0 : size));
}

static void read_items(hl_cursor *in, const hl_avro_type *type, hl_column *column, size_t *empty_items_allowed)
{
    const hl_avro_type *item = type->members[0].type;
    hl_column *items = &column->children[0];
    for (uint64_t count; (count = hl_avro_read_item_count(in));) {
        if (item->takes_no_bytes)
            hl_avro_admit_empty_items(in, count, item->field_count, empty_items_allowed);
        for (; count && !in->failed; count--) {
            if (type->kind == HL_AVRO_MAP) {
                hl_column_append_view(&items->children[0], hl_avro_read_bytes(in));
                hl_avro_read(in, item, &items->children[1], empty_items_allowed);
                hl_column_end_row(items);
            } else {
                hl_avro_read(in, item, items, empty_items_allowed);
            }
        }
    }
    hl_column_end_elements(column);
}

static void read_union(hl_cursor *in, const hl_avro_type *type, hl_column *column, size_t *empty_items_allowed)
{
    size_t index = hl_avro_read_index(in, type->member_count);
    const hl_avro_type *branch = type->members[index].type;
    if (branch->kind == HL_AVRO_NULL || !type->is_wide) {
        hl_avro_read(in, branch, column, empty_items_allowed);
        return;
    }
    size_t member = index - (type->null_branch >= 0 && (size_t)type->null_branch < index);
    for (size_t i = 0; i < column->child_count; i++) {
        if (i == member)
            hl_avro_read(in, branch, &column->children[i], empty_items_allowed);
        else
            hl_column_append_null(&column->children[i]);
    }
    hl_column_end_row(column);
}

void hl_avro_read(hl_cursor *in, const hl_avro_type *type, hl_column *column, size_t *empty_items_allowed)
{
    switch (type->kind) {
    case HL_AVRO_NULL:
        hl_column_append_null(column);
        break;
    case HL_AVRO_BOOLEAN:
        hl_column_append_boolean(column, hl_avro_read_boolean(in));
        break;
    case HL_AVRO_INT:
        if (column->type == HL_TYPE_LONG) /* In a union with long. */
            hl_column_append_int64(column, hl_avro_read_int(in));
        else
            hl_column_append_int32(column, hl_avro_read_int(in));
        break;
    case HL_AVRO_LONG:
        read_long(in, type, column);
        break;
    case HL_AVRO_FLOAT:
        if (column->type == HL_TYPE_DOUBLE) /* In a union with double. */
            hl_column_append_double(column, hl_avro_read_float(in));
        else
            hl_column_append_float(column, hl_avro_read_float(in));
        break;
    case HL_AVRO_DOUBLE:
        hl_column_append_double(column, hl_avro_read_double(in));
        break;
    case HL_AVRO_BYTES:
    case HL_AVRO_STRING:
    case HL_AVRO_FIXED:
        read_sized(in, type, column);
        break;
    case HL_AVRO_ENUM:
        read_enum(in, type, column);
        break;
    case HL_AVRO_RECORD:
        for (size_t i = 0; i < type->member_count; i++)
            hl_avro_read(in, type->members[i].type, &column->children[i], empty_items_allowed);
        hl_column_end_row(column);
        break;
    case HL_AVRO_ARRAY:
    case HL_AVRO_MAP:
        read_items(in, type, column, empty_items_allowed);
        break;
    case HL_AVRO_UNION:
        read_union(in, type, column, empty_items_allowed);
        break;
    }
}

static void skip_items(hl_cursor *in, const hl_avro_type *type)
{
    const hl_avro_type *item = type->members[0].type;
    for (uint64_t count; (count = hl_avro_read_item_count(in));) {
        if (type->kind == HL_AVRO_ARRAY && item->takes_no_bytes)
            continue;
        for (; count && !in->failed; count--) {
            if (type->kind == HL_AVRO_MAP)
                (void)hl_avro_read_bytes(in);
            hl_avro_skip(in, item);
        }
    }
}

void hl_avro_skip(hl_cursor *in, const hl_avro_type *type)
{
    switch (type->kind) {
    case HL_AVRO_NULL:
        break;
    case HL_AVRO_BOOLEAN:
    case HL_AVRO_INT:
    case HL_AVRO_LONG:
    case HL_AVRO_ENUM:
        (void)hl_avro_read_long(in);
        break;
    case HL_AVRO_FLOAT:
        (void)hl_cursor_bytes(in, sizeof(float));
        break;
    case HL_AVRO_DOUBLE:
        (void)hl_cursor_bytes(in, sizeof(double));
        break;
    case HL_AVRO_BYTES:
    case HL_AVRO_STRING:
        (void)hl_avro_read_bytes(in);
        break;
    case HL_AVRO_FIXED:
        (void)hl_cursor_bytes(in, type->size);
        break;
    case HL_AVRO_RECORD:
        for (size_t i = 0; i < type->member_count; i++)
            hl_avro_skip(in, type->members[i].type);
        break;
    case HL_AVRO_ARRAY:
    case HL_AVRO_MAP:
        skip_items(in, type);
        break;
    case HL_AVRO_UNION:
        hl_avro_skip(in, type->members[hl_avro_read_index(in, type->member_count)].type);
        break;
    }
}
