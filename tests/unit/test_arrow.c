#include "columns/arrow.h"
#include "columns/value_text.h"
#include "support/check.h"
#include "support/random_columns.h"

static void any_slice_of_any_type_comes_back(void **state)
{
    (void)state;
    hl_field schema = schema_of_every_type();
    struct ArrowSchema exported;
    hl_field imported;
    hl_field_export(&schema, &exported);
    assert_ok(hl_field_import(&exported, &imported, &test_err));
    assert_true(hl_field_same_type(&schema, &imported));

    static const int64_t slices[][2] = {{0, 100}, {0, 0}, {100, 0}, {3, 50}, {8, 17}, {99, 1}};
    hl_batch wanted = random_batch(&schema, 100, UINT64_MAX, &(hl_random){1});
    for (size_t i = 0; i < HL_COUNT(slices); i++) {
        hl_batch batch = random_batch(&schema, 100, UINT64_MAX, &(hl_random){1});
        struct ArrowArray array;
        hl_column_export(&batch, &array);
        array.offset = slices[i][0];
        array.length = slices[i][1];
        assert_ok(hl_column_import(&array, &exported, &batch, &test_err));
        assert_true(!array.release);
        assert_int_equal(batch.length, slices[i][1]);
        assert_same_rows(&batch, &wanted, (size_t)slices[i][0]);
        hl_column_free(&batch);
    }
    exported.release(&exported);
    hl_column_free(&wanted);
    hl_field_free(&imported);
    hl_field_free(&schema);
}

static void values_are_not_copied_and_outlive_their_batch(void **state)
{
    (void)state;
    hl_field schema = schema_from_ddl("text string, other long");
    hl_batch wanted = random_batch(&schema, 20, 20, &(hl_random){2});
    hl_batch batch = random_batch(&schema, 20, 20, &(hl_random){2});
    const char *values = batch.children->values.data;
    struct ArrowSchema exported;
    hl_field_export(&schema, &exported);
    for (int turn = 0; turn < 2; turn++) {
        struct ArrowArray array;
        hl_column_export(&batch, &array);
        assert_ok(hl_column_import(&array, &exported, &batch, &test_err));
    }
    hl_column text = batch.children[0];
    batch.children[0] = (hl_column){0};
    hl_column_free(&batch);
    assert_ptr_equal(text.values.data, values);
    assert_same_rows(&text, wanted.children, 0);
    exported.release(&exported);
    hl_column_free(&text);
    hl_column_free(&wanted);
    hl_field_free(&schema);
}

static void release_nothing(struct ArrowArray *array)
{
    array->release = NULL;
}

#define SCHEMA(text, ...) (&(struct ArrowSchema){.format = (text), .name = "f", __VA_ARGS__})

/* Of two rows. Its buffers start with the validity. */
#define ARRAY(...)         \
    (&(struct ArrowArray){ \
        .length = 2, .null_count = -1, .buffers = (const void *[]){__VA_ARGS__}, .release = release_nothing})

static void print_value(const hl_field *field, const hl_column *column, size_t row, hl_buf *out)
{
    if (hl_column_is_null(column, row)) {
        hl_buf_append_text(out, " null");
    } else if (column->type == HL_TYPE_ARRAY) {
        hl_buf_append_text(out, " [");
        for (size_t i = hl_column_offset(column, row); i < hl_column_offset(column, row + 1); i++)
            print_value(field->children, column->children, i, out);
        hl_buf_append_text(out, " ]");
    } else {
        hl_scalar value = hl_scalar_at(column, field, row);
        hl_buf_append_byte(out, ' ');
        if (hl_type_is_bytes(value.type))
            hl_buf_append_view(out, value.bytes);
        else
            hl_print_decimal(value.integer, value.scale, out);
    }
}

/* `wanted` is the type, then the values. */
static void assert_imports(struct ArrowSchema *schema, struct ArrowArray *array, const char *wanted)
{
    hl_field field;
    hl_column column;
    hl_buf text = {0};
    assert_ok(hl_field_import(schema, &field, &test_err));
    assert_ok(hl_column_import(array, schema, &column, &test_err));
    assert_int_equal(column.type, field.type);
    hl_field_print_type(&field, &text);
    for (size_t row = 0; row < column.length; row++)
        print_value(&field, &column, row, &text);
    assert_text(&text, wanted);
    hl_column_free(&column);
    hl_field_free(&field);
}

static void numbers_widen_without_loss(void **state)
{
    (void)state;
    assert_imports(SCHEMA("c"), ARRAY(NULL, (int8_t[]){-128, 127}), "int -128 127");
    assert_imports(SCHEMA("S"), ARRAY("\2", (uint16_t[]){1, 65535}), "int null 65535");
    assert_imports(SCHEMA("L"), ARRAY(NULL, (uint64_t[]){0, UINT64_MAX}), "decimal(20,0) 0 18446744073709551615");
    assert_imports(SCHEMA("d:9,2,32"), ARRAY(NULL, (int32_t[]){-150, 7}), "decimal(9,2) -1.50 0.07");
    assert_imports(SCHEMA("d:9,0,256"), ARRAY(NULL, (int64_t[]){-5, -1, -1, -1, 6, 0, 0, 0}), "decimal(9,0) -5 6");
    assert_imports(SCHEMA("tsm:Asia/Tokyo"), ARRAY(NULL, (int64_t[]){-1, 2}), "timestamp -1000 2000");
    assert_imports(SCHEMA("tsn:"), ARRAY("\1", (int64_t[]){-3000, 1}), "timestamp_ntz -3 null");
    assert_imports(SCHEMA("tdm"), ARRAY(NULL, (int64_t[]){-86400000, 0}), "date -1 0");
}

static void other_layouts_become_the_ordinary_ones(void **state)
{
    (void)state;
    assert_imports(SCHEMA("n"), ARRAY(NULL), "string null null");
    assert_imports(SCHEMA("U"), ARRAY(NULL, (int64_t[]){1, 2, 4}, "xabc"), "string a bc");
    assert_imports(SCHEMA("w:2"), ARRAY(NULL, "abcd"), "binary ab cd");
    static const char views[32] = "\2\0\0\0hi\0\0\0\0\0\0\0\0\0\0"
                                  "\15\0\0\0thir\1\0\0\0\2\0\0";
    assert_imports(SCHEMA("vu"), ARRAY(NULL, views, "", "..thirteen-long"), "string hi thirteen-long");

    struct ArrowArray *indices = ARRAY("\1", (int8_t[]){1, 99});
    indices->dictionary = ARRAY(NULL, (int32_t[]){0, 2, 5}, "noyes");
    assert_imports(SCHEMA("c", .dictionary = SCHEMA("u")), indices, "string yes null");

    struct ArrowArray *lists = ARRAY(NULL);
    lists->n_children = 1;
    lists->children = (struct ArrowArray *[]){ARRAY(NULL, (int16_t[]){7, 8})};
    assert_imports(SCHEMA("+w:1", .n_children = 1, .children = (struct ArrowSchema *[]){SCHEMA("s")}), lists,
                   "array<int> [ 7 ] [ 8 ]");
}

static void what_would_be_lost_is_refused_by_name(void **state)
{
    (void)state;
    hl_column column;
    assert_fails(hl_column_import(ARRAY(NULL, (int64_t[]){0, 1}), SCHEMA("tsn:"), &column, &test_err), HL_BAD_INPUT,
                 "field f: a timestamp has nanoseconds");
    assert_fails(hl_column_import(ARRAY(NULL, (int64_t[]){0, INT64_MAX}), SCHEMA("tss:"), &column, &test_err),
                 HL_BAD_INPUT, "too far");
    struct ArrowArray *indices = ARRAY(NULL, (int8_t[]){0, -1});
    indices->dictionary = ARRAY(NULL, (int32_t[]){1, 2});
    assert_fails(hl_column_import(indices, SCHEMA("c", .dictionary = SCHEMA("i")), &column, &test_err), HL_BAD_INPUT,
                 "outside its dictionary");
    assert_true(!indices->release);

    hl_field field;
    assert_fails(hl_field_import(SCHEMA("ttu"), &field, &test_err), HL_UNSUPPORTED, "field f: a time of day");
    assert_fails(hl_field_import(SCHEMA("d:39,0,256"), &field, &test_err), HL_UNSUPPORTED, "field f: a decimal");
    struct ArrowSchema *endless = SCHEMA("+l", .n_children = 1);
    endless->children = &endless;
    assert_fails(hl_field_import(endless, &field, &test_err), HL_UNSUPPORTED, "nested more than 64 deep");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_slice_of_any_type_comes_back),
        cmocka_unit_test(values_are_not_copied_and_outlive_their_batch),
        cmocka_unit_test(numbers_widen_without_loss),
        cmocka_unit_test(other_layouts_become_the_ordinary_ones),
        cmocka_unit_test(what_would_be_lost_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
