#include "support/random_columns.h"

#include "columns/scalar.h"
#include "decode/schema_text.h"
#include "support/check.h"

hl_field schema_from_ddl(const char *ddl)
{
    hl_field schema = {0};
    assert_ok(hl_ddl_parse_schema(hl_view_of(ddl), &schema, &test_err));
    return schema;
}

hl_field schema_of_every_type(void)
{
    return schema_from_ddl("flag boolean, small int, big long, light float, heavy double, digit decimal(1,0), "
                           "price decimal(10,2), huge decimal(38,9), day date, moment timestamp, local timestamp_ntz, "
                           "text string, bytes binary, list array<int>, grid array<array<string>>, "
                           "lookup map<string,struct<on:boolean,cost:decimal(5,1)>>, "
                           "nest struct<inner:struct<x:double,tags:array<struct<k:string,v:long>>>,y:binary>");
}

static void append_leaf(const hl_field *field, hl_random *source, hl_column *column)
{
    uint64_t bits[2] = {hl_random_next(source), hl_random_next(source)};
    if (field->type == HL_TYPE_BOOLEAN) {
        hl_column_append_boolean(column, bits[0] & 1);
    } else if (field->type == HL_TYPE_DECIMAL) {
        hl_int128 limit = 1;
        assert_true(hl_decimal_rescale(&limit, 0, field->precision));
        hl_int128 value;
        memcpy(&value, bits, sizeof value);
        hl_column_append_decimal(column, value % limit);
    } else if (hl_type_is_bytes(field->type)) {
        for (uint64_t i = 0; i < bits[0] % 80; i++)
            hl_buf_append_byte(&column->values, 'a' + (int)hl_random_below(source, 26));
        hl_column_end_bytes(column);
    } else if (hl_type_width(field->type) == sizeof(int32_t)) {
        hl_column_append_int32(column, (int32_t)bits[0]);
    } else {
        hl_column_append_int64(column, (int64_t)bits[0]);
    }
}

static void append_random(const hl_field *field, uint64_t variety, hl_random *random, hl_column *column)
{
    if (field->nullable && hl_random_below(random, 5) == 0) {
        hl_column_append_null(column);
    } else if (field->type == HL_TYPE_STRUCT) {
        for (size_t i = 0; i < field->child_count; i++)
            append_random(&field->children[i], variety, random, &column->children[i]);
        hl_column_end_row(column);
    } else if (hl_type_is_repeated(field->type)) {
        uint64_t longest = hl_random_below(random, 16) ? 3 : 20; /* Short lists are copied another way. */
        for (uint64_t left = hl_random_below(random, longest + 1); left > 0; left--)
            append_random(field->children, variety, random, column->children);
        hl_column_end_elements(column);
    } else {
        append_leaf(field, &(hl_random){hl_random_below(random, variety)}, column);
    }
}

hl_batch random_batch(const hl_field *schema, size_t rows, uint64_t variety, hl_random *random)
{
    hl_batch batch = hl_column_make(schema);
    for (size_t row = 0; row < rows; row++)
        append_random(schema, variety, random, &batch);
    return batch;
}

static bool is_same(const hl_column *a, size_t row_a, const hl_column *b, size_t row_b)
{
    size_t width = hl_type_width(a->type);
    if (a->type != b->type || a->child_count != b->child_count || row_a >= a->length || row_b >= b->length)
        return false;
    if (hl_column_is_null(a, row_a) || hl_column_is_null(b, row_b))
        return hl_column_is_null(a, row_a) && hl_column_is_null(b, row_b);
    if (width)
        return memcmp(a->values.data + row_a * width, b->values.data + row_b * width, width) == 0;
    if (a->type == HL_TYPE_BOOLEAN)
        return hl_column_boolean(a, row_a) == hl_column_boolean(b, row_b);
    if (hl_type_is_bytes(a->type))
        return hl_view_equal(hl_column_view(a, row_a), hl_column_view(b, row_b));
    if (a->type == HL_TYPE_STRUCT) {
        for (size_t i = 0; i < a->child_count; i++)
            if (!is_same(&a->children[i], row_a, &b->children[i], row_b))
                return false;
        return true;
    }
    size_t at_a = hl_column_offset(a, row_a);
    size_t at_b = hl_column_offset(b, row_b);
    size_t count = hl_column_offset(a, row_a + 1) - at_a;
    bool is_equal = count == hl_column_offset(b, row_b + 1) - at_b;
    for (size_t i = 0; is_equal && i < count; i++)
        is_equal = is_same(a->children, at_a + i, b->children, at_b + i);
    return is_equal;
}

void assert_same_rows(const hl_column *got, const hl_column *wanted, size_t start)
{
    for (size_t row = 0; row < got->length; row++)
        if (!is_same(got, row, wanted, start + row))
            fail_msg("row %zu differs", start + row);
}
