#include <math.h>

#include "support/check.h"
#include "support/parquet_files.h"
#include "support/random_columns.h"

static hl_buf two_rows(void)
{
    hl_field schema = schema_from_ddl("id string, count int, rate double");
    hl_batch batch = hl_column_make(&schema);
    for (; batch.length < 2; batch.length++) {
        hl_column_append_view(&batch.children[0], hl_view_of(batch.length ? "b" : "a"));
        hl_column_append_int32(&batch.children[1], batch.length ? 20 : 10);
        hl_column_append_double(&batch.children[2], batch.length ? NAN : 1);
    }
    hl_buf bytes = parquet_of(&schema, &batch, 1, ONE_ZSTD_GROUP);
    hl_column_free(&batch);
    hl_field_free(&schema);
    return bytes;
}

static hl_status read_two_rows_as(const char *ddl, hl_batch *out)
{
    hl_buf bytes = two_rows();
    hl_field wanted = ddl ? schema_from_ddl(ddl) : hl_schema_make();
    hl_status status = parquet_read(hl_buf_view(&bytes), &wanted, out);
    hl_field_free(&wanted);
    hl_buf_free(&bytes);
    return status;
}

static void columns_are_chosen_by_name_and_promoted(void **state)
{
    (void)state;
    hl_batch got;
    assert_ok(read_two_rows_as("rate double, added date, id string, count long", &got));
    assert_true(hl_column_double(&got.children[0], 0) == 1);
    assert_int_equal(got.children[1].null_count, 2);
    assert_true(hl_view_equal(hl_column_view(&got.children[2], 1), hl_view_of("b")));
    assert_int_equal(hl_column_int64(&got.children[3], 1), 20);
    hl_column_free(&got);

    assert_ok(read_two_rows_as(NULL, &got));
    assert_int_equal(got.length, 2);
    hl_column_free(&got);

    assert_fails(read_two_rows_as("id int", &got), HL_UNSUPPORTED, "rows.parquet: field id is stored as string");
    hl_column_free(&got);
}

static bool may_match(const parquet_file *file, const char *column, hl_comparison comparison, hl_scalar value)
{
    return hl_parquet_reader_find(file->reader, 0, &(hl_predicate){column, comparison, &value, 1}, 1).end > 0;
}

static int compare_scalars(const hl_scalar *a, const hl_scalar *b)
{
    if (a->integer != b->integer)
        return a->integer < b->integer ? -1 : 1;
    return a->real != b->real ? (a->real < b->real ? -1 : 1) : hl_view_compare(a->bytes, b->bytes);
}

static void assert_exact_bounds(const parquet_file *file, const hl_field *field, const hl_column *column)
{
    hl_scalar min = {.is_null = true};
    hl_scalar max = min;
    for (size_t row = 0; row < column->length; row++) {
        hl_scalar value = hl_scalar_at(column, field, row);
        if (isnan(value.real))
            return;
        if (!value.is_null && (min.is_null || compare_scalars(&value, &min) < 0))
            min = value;
        if (!value.is_null && (max.is_null || compare_scalars(&value, &max) > 0))
            max = value;
    }
    assert_true(may_match(file, field->name, HL_LESS_OR_EQUAL, min));
    assert_false(may_match(file, field->name, HL_LESS, min));
    assert_true(may_match(file, field->name, HL_GREATER_OR_EQUAL, max));
    assert_false(may_match(file, field->name, HL_GREATER, max));
    assert_int_equal(may_match(file, field->name, HL_IS_NULL, max), column->null_count > 0);
}

static void statistics_bound_every_type_exactly(void **state)
{
    (void)state;
    hl_field schema = schema_of_every_type();
    static const size_t sizes[][2] = {{7, UINT64_MAX}, {50, UINT64_MAX}, {500, 20}, {HL_BATCH_ROWS + 500, UINT64_MAX}};
    for (size_t turn = 0; turn < HL_COUNT(sizes); turn++) {
        hl_batch batch = random_batch(&schema, sizes[turn][0], sizes[turn][1], &(hl_random){turn});
        hl_buf bytes = parquet_of(&schema, &batch, 1, ONE_ZSTD_GROUP);
        parquet_file file = parquet_open(&bytes);
        for (size_t i = 0; i < schema.child_count; i++)
            if (!hl_type_is_nested(schema.children[i].type))
                assert_exact_bounds(&file, &schema.children[i], &batch.children[i]);
        parquet_close(&file);
        hl_buf_free(&bytes);
        hl_column_free(&batch);
    }
    hl_field_free(&schema);
}

static void statistics_allow_for_nan_promotion_and_missing_columns(void **state)
{
    (void)state;
    hl_buf bytes = two_rows();
    parquet_file file = parquet_open(&bytes);
    assert_true(may_match(&file, "rate", HL_GREATER, (hl_scalar){HL_TYPE_DOUBLE, .real = 5}));
    assert_false(may_match(&file, "count", HL_GREATER, (hl_scalar){HL_TYPE_DOUBLE, .real = 20.5}));
    assert_true(may_match(&file, "count", HL_LESS, (hl_scalar){HL_TYPE_STRING, .bytes = hl_view_of("9")}));
    assert_false(may_match(&file, "added", HL_EQUAL, (hl_scalar){HL_TYPE_INT}));
    assert_true(may_match(&file, "added", HL_IS_NULL, (hl_scalar){HL_TYPE_INT}));
    parquet_close(&file);
    hl_buf_free(&bytes);
}

static void a_span_of_rows_is_read_alone_in_every_type(void **state)
{
    (void)state;
    hl_field schema = schema_of_every_type();
    hl_batch batch = random_batch(&schema, 20000, UINT64_MAX, &(hl_random){1});
    hl_buf bytes = parquet_of(&schema, &batch, 1, ONE_ZSTD_GROUP);
    parquet_file file = parquet_open(&bytes);
    static const hl_row_span spans[] = {{0, 1}, {1, 300}, {9000, 9001}, {19000, 20000}};
    for (const hl_row_span *span = spans; span != spans + HL_COUNT(spans); span++) {
        assert_ok(hl_parquet_reader_start_span(file.reader, 0, *span, &schema, &test_err));
        hl_batch got = {0};
        size_t at = span->first;
        do {
            assert_ok(hl_parquet_reader_next(file.reader, &got, &test_err));
            if (got.length)
                assert_same_rows(&got, &batch, at);
            at += got.length;
        } while (got.length);
        assert_int_equal(at, span->end);
        hl_column_free(&got);
    }
    parquet_close(&file);
    hl_buf_free(&bytes);
    hl_column_free(&batch);
    hl_field_free(&schema);
}

static void a_value_within_the_bounds_is_searched_for(void **state)
{
    (void)state;
    hl_field schema = schema_from_ddl("id string, count int");
    hl_batch batch = hl_column_make(&schema);
    for (batch.length = 0; batch.length < 3 * HL_BATCH_ROWS; batch.length++) {
        hl_buf_printf(&batch.children[0].values, "k%zu", 2 * batch.length);
        hl_column_end_bytes(&batch.children[0]);
        hl_column_append_int32(&batch.children[1], (int32_t)(2 * batch.length));
    }
    hl_buf bytes = parquet_of(&schema, &batch, 1, ONE_ZSTD_GROUP);
    parquet_file file = parquet_open(&bytes);
    assert_true(may_match(&file, "id", HL_EQUAL, (hl_scalar){HL_TYPE_STRING, .bytes = hl_view_of("k40000")}));
    assert_false(may_match(&file, "id", HL_EQUAL, (hl_scalar){HL_TYPE_STRING, .bytes = hl_view_of("k40001")}));
    assert_true(may_match(&file, "count", HL_EQUAL, (hl_scalar){HL_TYPE_LONG, .integer = 40000}));
    assert_false(may_match(&file, "count", HL_EQUAL, (hl_scalar){HL_TYPE_LONG, .integer = 40001}));
    assert_true(may_match(&file, "count", HL_EQUAL, (hl_scalar){HL_TYPE_STRING, .bytes = hl_view_of("40000")}));
    parquet_close(&file);
    hl_buf_free(&bytes);
    hl_column_free(&batch);
    hl_field_free(&schema);
}

static void replace_once(hl_buf *bytes, const char *old, const char *new)
{
    char *at = memmem(bytes->data, bytes->size, old, strlen(old));
    assert_non_null(at);
    for (size_t i = 0; new[i]; i++)
        at[i] = new[i];
}

/* One row with types that only other writers make, got by changing the logical types in the footer's Thrift. */
static hl_buf foreign_row(void)
{
    hl_field schema = schema_from_ddl("colour string, millis timestamp, clock timestamp_ntz");
    hl_batch batch = hl_column_make(&schema);
    hl_column_append_view(&batch.children[0], hl_view_of("red"));
    hl_column_append_int64(&batch.children[1], 7);
    hl_column_append_int64(&batch.children[2], 8);
    batch.length = 1;
    hl_buf bytes = parquet_of(&schema, &batch, 1, (hl_parquet_settings){"none", HL_MIB});
    replace_once(&bytes, "\x4c\x1c", "\x4c\x4c");                 /* STRING to ENUM */
    replace_once(&bytes, "\x8c\x11\x1c\x2c", "\x8c\x11\x1c\x1c"); /* MICROS to MILLIS */
    replace_once(&bytes, "\x8c\x12\x1c\x2c", "\x7c\x12\x1c\x2c"); /* TIMESTAMP to TIME */
    hl_column_free(&batch);
    hl_field_free(&schema);
    return bytes;
}

static void foreign_types_are_converted_or_refused_only_when_wanted(void **state)
{
    (void)state;
    hl_buf bytes = foreign_row();
    parquet_file file = parquet_open(&bytes);
    const hl_field *schema = hl_parquet_reader_schema(file.reader);
    hl_buf text = {0};
    hl_schema_print(schema, &text);
    assert_text(&text, "colour string, millis timestamp");
    assert_true(may_match(&file, "millis", HL_EQUAL, (hl_scalar){HL_TYPE_TIMESTAMP, .integer = 7000}));
    assert_false(may_match(&file, "millis", HL_EQUAL, (hl_scalar){HL_TYPE_TIMESTAMP, .integer = 7}));

    hl_batch got;
    assert_ok(parquet_read(hl_buf_view(&bytes), schema, &got));
    assert_true(hl_view_equal(hl_column_view(&got.children[0], 0), hl_view_of("red")));
    assert_int_equal(hl_column_int64(&got.children[1], 0), 7000);

    hl_field wanted = schema_from_ddl("colour string, clock long");
    assert_fails(hl_parquet_reader_start(file.reader, 0, &wanted, &test_err), HL_UNSUPPORTED,
                 "rows.parquet: field clock: a time of day");
    hl_field_free(&wanted);
    hl_column_free(&got);
    parquet_close(&file);
    hl_buf_free(&bytes);
}

static void batches_stay_small_when_a_dictionary_expands(void **state)
{
    (void)state;
    hl_field schema = schema_from_ddl("wide string");
    hl_batch batch = hl_column_make(&schema);
    hl_buf_printf(&batch.children->values, "%10000s", "");
    hl_column_end_bytes(batch.children);
    batch.length = 3000;
    hl_buf bytes = parquet_of(&schema, &batch, 1, ONE_ZSTD_GROUP);
    parquet_file file = parquet_open(&bytes);
    assert_ok(hl_parquet_reader_start(file.reader, 0, &schema, &test_err));
    size_t rows = 0;
    do {
        assert_ok(hl_parquet_reader_next(file.reader, &batch, &test_err));
        assert_uint_in_range(hl_column_bytes(&batch), 0, HL_BATCH_BYTES);
        rows += batch.length;
    } while (batch.length);
    assert_int_equal(rows, 3000);
    parquet_close(&file);
    hl_column_free(&batch);
    hl_buf_free(&bytes);
    hl_field_free(&schema);
}

static void a_truncated_file_is_reported_by_name(void **state)
{
    (void)state;
    hl_buf bytes = two_rows();
    hl_field nothing = hl_schema_make();
    for (size_t size = 0; size < bytes.size; size++) {
        hl_batch got;
        assert_fails(parquet_read(hl_view_at(bytes.data, size), &nothing, &got), HL_CORRUPT, "rows.parquet: damaged");
        hl_column_free(&got);
    }
    hl_field_free(&nothing);
    hl_buf_free(&bytes);
}

static void damage_to_a_value_is_caught_by_a_checksum(void **state)
{
    (void)state;
    static const char *const codecs[] = {"zstd", "none"};
    hl_field schema = schema_from_ddl("noise long");
    hl_batch batch = random_batch(&schema, 5000, UINT64_MAX, &(hl_random){1});
    for (size_t i = 0; i < HL_COUNT(codecs); i++) {
        hl_buf bytes = parquet_of(&schema, &batch, 1, (hl_parquet_settings){codecs[i], HL_MIB});
        bytes.data[bytes.size / 2] ^= 1;
        hl_batch got;
        assert_fails(parquet_read(hl_buf_view(&bytes), &schema, &got), HL_CORRUPT, "checksum");
        hl_column_free(&got);
        hl_buf_free(&bytes);
    }
    hl_column_free(&batch);
    hl_field_free(&schema);
}

/* No checksum covers page headers or the footer, so some of these files still read. */
static void damage_anywhere_gives_rows_or_an_error_that_names_the_file(void **state)
{
    (void)state;
    hl_random random = {2};
    hl_field schema = schema_of_every_type();
    hl_batch batch = random_batch(&schema, 12, 4, &random);
    hl_buf bytes = parquet_of(&schema, &batch, 1, ONE_ZSTD_GROUP);
    size_t failures = 0;
    for (int turn = 0; turn < 600; turn++) {
        char *byte = &bytes.data[hl_random_below(&random, bytes.size)];
        char original = *byte;
        *byte = (char)(original ^ 1 << hl_random_below(&random, 8));
        hl_batch got;
        if (parquet_read(hl_buf_view(&bytes), &schema, &got) == HL_OK) {
            assert_int_equal(got.length, batch.length);
        } else {
            assert_non_null(strstr(test_err.message, "rows.parquet"));
            failures++;
        }
        hl_column_free(&got);
        *byte = original;
    }
    assert_uint_in_range(failures, 300, 600);
    hl_column_free(&batch);
    hl_buf_free(&bytes);
    hl_field_free(&schema);
}

static hl_status fail_to_read(hl_input *self, uint64_t offset, void *out, size_t size, hl_error *err)
{
    (void)offset;
    (void)out;
    (void)size;
    return hl_fail(err, HL_UNREACHABLE, "%s did not arrive", self->location);
}

static void a_storage_failure_is_not_called_damage(void **state)
{
    (void)state;
    hl_input input = {.size = 100, .location = "far.parquet", .read = fail_to_read};
    hl_parquet_reader *reader = NULL;
    assert_fails(hl_parquet_reader_open(&input, &reader, &test_err), HL_UNREACHABLE, "far.parquet did not arrive");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_are_chosen_by_name_and_promoted),
        cmocka_unit_test(statistics_bound_every_type_exactly),
        cmocka_unit_test(statistics_allow_for_nan_promotion_and_missing_columns),
        cmocka_unit_test(a_span_of_rows_is_read_alone_in_every_type),
        cmocka_unit_test(a_value_within_the_bounds_is_searched_for),
        cmocka_unit_test(foreign_types_are_converted_or_refused_only_when_wanted),
        cmocka_unit_test(batches_stay_small_when_a_dictionary_expands),
        cmocka_unit_test(a_truncated_file_is_reported_by_name),
        cmocka_unit_test(damage_to_a_value_is_caught_by_a_checksum),
        cmocka_unit_test(damage_anywhere_gives_rows_or_an_error_that_names_the_file),
        cmocka_unit_test(a_storage_failure_is_not_called_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
