/* Our code fills the pages and libparquet decodes them, so a round trip is a check against another implementation. */

#include <stdio.h>

#include "support/check.h"
#include "support/json_rows.h"
#include "support/parquet_files.h"
#include "support/random_columns.h"

/* Takes the batches. Returns the file's size. */
static size_t assert_round_trip(const hl_field *schema, hl_batch *batches, size_t count, hl_parquet_settings settings)
{
    hl_buf bytes = parquet_of(schema, batches, count, settings);
    hl_batch wanted = hl_column_make(schema);
    for (size_t i = 0; i < count; i++) {
        hl_column_append_range(&wanted, &batches[i], 0, batches[i].length);
        hl_column_free(&batches[i]);
    }
    hl_batch got;
    assert_ok(parquet_read(hl_buf_view(&bytes), schema, &got));
    assert_int_equal(got.length, wanted.length);
    assert_same_rows(&got, &wanted, 0);
    size_t size = bytes.size;
    hl_column_free(&got);
    hl_column_free(&wanted);
    hl_buf_free(&bytes);
    return size;
}

static void forbid_some_nulls(hl_field *field, hl_random *random)
{
    field->nullable &= hl_random_below(random, 2);
    for (size_t i = 0; i < field->child_count; i++)
        forbid_some_nulls(&field->children[i], random);
}

static void assert_same_nullability(const hl_field *a, const hl_field *b)
{
    assert_int_equal(a->nullable, b->nullable);
    for (size_t i = 0; i < a->child_count; i++)
        assert_same_nullability(&a->children[i], &b->children[i]);
}

static void every_type_comes_back_with_nulls_at_every_level(void **state)
{
    (void)state;
    static const char *const codecs[] = {"zstd", "snappy", "gzip", "lz4", "none"};
    static const uint64_t varieties[] = {1, 3, 300, UINT64_MAX};
    for (uint64_t seed = 0; seed < 20; seed++) {
        hl_random random = {seed};
        hl_field schema = schema_of_every_type();
        if (seed % 3)
            forbid_some_nulls(&schema, &random);
        hl_batch batches[4];
        for (size_t i = 0; i < HL_COUNT(batches); i++)
            batches[i] =
                random_batch(&schema, i % 2 ? hl_random_below(&random, 1200) : i / 2, varieties[seed % 4], &random);
        hl_parquet_settings settings = {codecs[seed % 5], seed < 10 ? 64 * HL_MIB : 16 * HL_KIB};

        hl_buf bytes = parquet_of(&schema, batches, 1, settings);
        parquet_file file = parquet_open(&bytes);
        assert_true(hl_field_same_type(hl_parquet_reader_schema(file.reader), &schema));
        assert_same_nullability(hl_parquet_reader_schema(file.reader), &schema);
        parquet_close(&file);
        hl_buf_free(&bytes);

        assert_round_trip(&schema, batches, HL_COUNT(batches), settings);
        hl_field_free(&schema);
    }
}

static void threads_that_help_leave_the_same_file(void **state)
{
    (void)state;
    hl_random random = {1};
    hl_field schema = schema_of_every_type();
    hl_batch batches[3];
    for (size_t i = 0; i < HL_COUNT(batches); i++)
        batches[i] = random_batch(&schema, 3000, 300, &random);
    hl_pool *pool = hl_pool_new(3);
    hl_buf alone = parquet_of(&schema, batches, HL_COUNT(batches), (hl_parquet_settings){"zstd", 256 * HL_KIB});
    hl_buf helped = parquet_of(&schema, batches, HL_COUNT(batches), (hl_parquet_settings){"zstd", 256 * HL_KIB, pool});
    assert_int_equal(helped.size, alone.size);
    assert_memory_equal(helped.data, alone.data, alone.size);
    assert_round_trip(&schema, batches, HL_COUNT(batches), (hl_parquet_settings){"gzip", 256 * HL_KIB, pool});
    hl_pool_free(pool);
    hl_buf_free(&alone);
    hl_buf_free(&helped);
    hl_field_free(&schema);
}

static void a_dictionary_that_overflows_gives_way_to_plain_pages(void **state)
{
    (void)state;
    hl_random random = {1};
    hl_field schema = schema_from_ddl("text string, number int");
    static const char *const codecs[] = {"zstd", "lz4"};
    for (size_t i = 0; i < HL_COUNT(codecs); i++) {
        hl_batch batches[] = {random_batch(&schema, 40000, 5, &random),
                              random_batch(&schema, 100000, UINT64_MAX, &random)};
        assert_round_trip(&schema, batches, HL_COUNT(batches), (hl_parquet_settings){codecs[i], 64 * HL_MIB});
    }
    hl_field_free(&schema);
}

static void long_runs_among_mixed_values_come_back(void **state)
{
    (void)state;
    hl_random random = {2};
    hl_field schema = schema_from_ddl("number int");
    hl_batch batch = hl_column_make(&schema);
    for (int run = 0; run < 200; run++) {
        uint64_t count = 1 + hl_random_below(&random, run % 3 ? 3 : 2000);
        if (run % 7 == 0)
            hl_column_append_nulls(batch.children, count);
        for (; run % 7 && count > 0; count--)
            hl_column_append_int32(batch.children, run % 11);
    }
    batch.length = batch.children->length;
    assert_round_trip(&schema, &batch, 1, ONE_ZSTD_GROUP);
    hl_field_free(&schema);
}

static void a_column_of_one_string_stands_for_every_row(void **state)
{
    (void)state;
    static const char *const values[] = {"first", "first", NULL, "", "second"};
    const size_t rows = 20000;
    hl_field schema = schema_from_ddl("constant string");
    hl_batch batches[HL_COUNT(values)];
    hl_column wanted = hl_column_of(HL_TYPE_STRING);
    for (size_t i = 0; i < HL_COUNT(values); i++) {
        batches[i] = hl_column_make(&schema);
        batches[i].length = rows;
        if (values[i]) {
            hl_column_append_view(batches[i].children, hl_view_of(values[i]));
            hl_column_append_repeated(&wanted, hl_view_of(values[i]), rows);
        } else {
            hl_column_append_null(batches[i].children);
            hl_column_append_nulls(&wanted, rows);
        }
    }
    hl_buf bytes = parquet_of(&schema, batches, HL_COUNT(batches), (hl_parquet_settings){"none", HL_MIB});
    assert_uint_in_range(bytes.size, 1, 2000);
    hl_batch got;
    assert_ok(parquet_read(hl_buf_view(&bytes), &schema, &got));
    assert_int_equal(got.length, wanted.length);
    assert_same_rows(got.children, &wanted, 0);

    for (size_t i = 0; i < HL_COUNT(values); i++)
        hl_column_free(&batches[i]);
    hl_column_free(&got);
    hl_column_free(&wanted);
    hl_buf_free(&bytes);
    hl_field_free(&schema);
}

static void keys_and_their_copies_are_compressed(void **state)
{
    (void)state;
    hl_random random = {3};
    hl_field schema = schema_from_ddl("_hoodie_record_key string, same string, other string, serial string");
    hl_batch batch = hl_column_make(&schema);
    for (; batch.length < 20000; batch.length++) {
        char uuid[HL_UUID_LENGTH + 1];
        for (size_t i = 0; i < 3; i++) {
            if (i != 1)
                hl_uuid_from_bits(hl_random_next(&random), hl_random_next(&random), uuid);
            hl_column_append_view(&batch.children[i], hl_view_of(uuid));
        }
        hl_buf_printf(&batch.children[3].values, "20240101000000000_3_%zu", batch.length);
        hl_column_end_bytes(&batch.children[3]);
    }
    /* zstd's default level takes 20.5 bytes for a UUID, and less than one for a serial number. */
    assert_uint_in_range(assert_round_trip(&schema, &batch, 1, ONE_ZSTD_GROUP), 1, 20000 * 67);
    hl_field_free(&schema);
}

static void a_column_that_stops_being_like_the_key_keeps_its_own_values(void **state)
{
    (void)state;
    hl_field schema = schema_from_ddl("_hoodie_record_key string, id string");
    hl_batch batches[] = {
        batch_of_json(&schema, "{'_hoodie_record_key':'a','id':'a'}\n{'_hoodie_record_key':'b','id':'b'}"),
        batch_of_json(&schema, "{'_hoodie_record_key':'c','id':'c'}\n{'_hoodie_record_key':'d','id':'x'}"),
        batch_of_json(&schema, "{'_hoodie_record_key':'e','id':'e'}\n{'_hoodie_record_key':'f','id':null}"),
    };
    (void)assert_round_trip(&schema, batches, HL_COUNT(batches), ONE_ZSTD_GROUP);
    hl_field_free(&schema);
}

static void counters_and_ids_that_resemble_their_neighbours_come_back_small(void **state)
{
    (void)state;
    enum {
        ROWS = 100000
    };
    hl_random random = {5};
    hl_field schema = schema_from_ddl("counter string, id string, ms long");
    hl_batch batch = hl_column_make(&schema);
    hl_column *columns = batch.children;
    for (; batch.length < ROWS; batch.length++) {
        int row = (int)batch.length;
        hl_buf_printf(&columns[0].values, "20240301000000000_0_%d", row);
        hl_column_end_bytes(&columns[0]);
        /* Some values are empty, and some longer than a block of zstd, with a repeat as long. */
        int zeroes = row % 30000 / 2 == 10000 ? 150000 : 6;
        if (row % 997)
            hl_buf_printf(&columns[1].values, "rider-%0*d", zeroes, (int)hl_random_below(&random, 1000000));
        hl_column_end_bytes(&columns[1]);
        if (row % 1001)
            hl_column_append_int64(&columns[2], row % 5003 ? 1709251200000 + row : -row);
        else
            hl_column_append_null(&columns[2]);
    }
    assert_true(assert_round_trip(&schema, &batch, 1, (hl_parquet_settings){"zstd", 64 * HL_MIB}) < 7 * ROWS);
    hl_field_free(&schema);
}

static void values_that_differ_only_in_size_or_at_their_end_get_their_own_entries(void **state)
{
    (void)state;
    hl_field schema = schema_from_ddl("bytes binary");
    hl_batch batch = hl_column_make(&schema);
    for (; batch.length < 5000; batch.length++) {
        char value[20] = {0};
        size_t size = batch.length % sizeof value;
        value[HL_MAX(size, 1) - 1] = (char)(batch.length / sizeof value % 17);
        hl_column_append_view(batch.children, hl_view_at(value, size));
    }
    assert_true(assert_round_trip(&schema, &batch, 1, (hl_parquet_settings){"none", HL_MIB}) < 3 * 5000);
    hl_field_free(&schema);
}

static hl_buf numbered_file(const hl_field *schema, const char *prefix, size_t rows, hl_parquet_settings settings)
{
    hl_buf bytes = {0};
    hl_output *output = hl_output_to_buf(&bytes);
    hl_parquet_writer *writer = NULL;
    hl_batch batch = random_batch(schema, rows, UINT64_MAX, &(hl_random){rows});
    assert_ok(hl_parquet_writer_open(output, schema, &settings, &writer, &test_err));
    hl_parquet_writer_number_rows(writer, 1, prefix);
    assert_ok(hl_parquet_writer_add(writer, &batch, &test_err));
    assert_ok(hl_parquet_writer_finish(writer, NULL, &test_err));
    hl_parquet_writer_free(writer);
    hl_output_close(output);
    hl_column_free(&batch);
    return bytes;
}

static void assert_numbered(const hl_buf *bytes, const hl_field *schema, const char *prefix, size_t rows)
{
    hl_batch got;
    assert_ok(parquet_read(hl_buf_view(bytes), schema, &got));
    assert_int_equal(got.length, rows);
    parquet_file file = parquet_open(bytes);
    for (size_t group = 0, row = 0; group < hl_parquet_reader_groups(file.reader); group++) {
        hl_view least = hl_column_view(&got.children[1], row);
        hl_view greatest = least;
        for (size_t end = row + hl_parquet_reader_group_rows(file.reader, group); row < end; row++) {
            char wanted[64];
            hl_view value = hl_column_view(&got.children[1], row);
            assert_true(
                hl_view_equal(value, hl_view_at(wanted, snprintf(wanted, sizeof wanted, "%s%zu", prefix, row))));
            least = hl_view_compare(value, least) < 0 ? value : least;
            greatest = hl_view_compare(value, greatest) > 0 ? value : greatest;
        }
        hl_buf min = {0};
        hl_buf max = {0};
        assert_true(hl_parquet_reader_text_bounds(file.reader, group, "number", &min, &max));
        assert_true(hl_view_equal(hl_buf_view(&min), least) && hl_view_equal(hl_buf_view(&max), greatest));
        hl_buf_free(&min);
        hl_buf_free(&max);
    }
    parquet_close(&file);
    hl_column_free(&got);
}

static void each_file_of_a_series_numbers_its_rows_after_its_own_prefix(void **state)
{
    (void)state;
    static const struct {
        const char *prefix;
        size_t rows;
        size_t group_bytes;
    } files[] = {{"20240301000000000_0_", 105000, HL_MIB * 64}, {"20250412111111111_7_", 30000, 70000},
                 {"20250412111111111_12_", 4096, HL_MIB},       {"1_0_", 11000, HL_MIB},
                 {"20250412111111111_3_", 1, HL_MIB},           {"20250412111111111_4_", 0, HL_MIB}};
    static const char *const codecs[] = {"zstd", "snappy"};
    hl_field schema = schema_from_ddl("noise long, number string");
    for (size_t codec = 0; codec < HL_COUNT(codecs); codec++) {
        hl_parquet_series *series = hl_parquet_series_new();
        for (size_t i = codec; i < HL_COUNT(files); i++) {
            hl_buf bytes = numbered_file(&schema, files[i].prefix, files[i].rows,
                                         (hl_parquet_settings){codecs[codec], files[i].group_bytes, .series = series});
            assert_numbered(&bytes, &schema, files[i].prefix, files[i].rows);
            hl_buf_free(&bytes);
        }
        hl_parquet_series_free(series);
    }
    hl_field_free(&schema);
}

static void damage_to_the_numbers_is_found(void **state)
{
    (void)state;
    hl_field schema = schema_from_ddl("noise long, number string");
    hl_buf bytes = numbered_file(&schema, "20240301000000000_0_", 5000, ONE_ZSTD_GROUP);
    char *first = memmem(bytes.data, bytes.size, "20240301000000000_0_", 20);
    assert_non_null(first);
    *first = '3';
    hl_batch got;
    assert_fails(parquet_read(hl_buf_view(&bytes), &schema, &got), HL_CORRUPT, "CRC");
    hl_column_free(&got);
    hl_buf_free(&bytes);
    hl_field_free(&schema);
}

static size_t size_in_series(hl_parquet_series *series, bool is_noise)
{
    hl_random random = {6};
    hl_field schema = schema_from_ddl("number long");
    hl_batch batch = hl_column_make(&schema);
    for (; batch.length < 1000; batch.length++)
        hl_column_append_int64(batch.children, (int64_t)(is_noise ? hl_random_next(&random) : batch.length));
    size_t size = assert_round_trip(&schema, &batch, 1, (hl_parquet_settings){"zstd", HL_MIB, .series = series});
    hl_field_free(&schema);
    return size;
}

static void a_series_notices_that_a_column_has_begun_to_compress(void **state)
{
    (void)state;
    hl_parquet_series *series = hl_parquet_series_new();
    assert_true(size_in_series(series, true) > 8000);
    size_t stored_files = 0;
    while (stored_files < 100 && size_in_series(series, false) > 4000)
        stored_files++;
    assert_uint_in_range(stored_files, 1, 32);
    hl_parquet_series_free(series);
}

static void row_groups_end_at_the_memory_limit(void **state)
{
    (void)state;
    hl_random random = {4};
    hl_field schema = schema_from_ddl("noise long");
    schema.children->nullable = false;
    hl_batch batch = random_batch(&schema, 100000, UINT64_MAX, &random);
    hl_buf bytes = parquet_of(&schema, &batch, 1, (hl_parquet_settings){"zstd", 200000});
    parquet_file file = parquet_open(&bytes);
    assert_int_equal(hl_parquet_reader_rows(file.reader), 100000);
    assert_uint_in_range(hl_parquet_reader_groups(file.reader), 4, 5);
    assert_uint_in_range(hl_parquet_reader_group_rows(file.reader, 0), 20000, 25000 + HL_BATCH_ROWS);
    parquet_close(&file);
    hl_buf_free(&bytes);
    hl_column_free(&batch);
    hl_field_free(&schema);
}

static void a_file_without_rows_keeps_its_footer_and_nothing_of_arrow(void **state)
{
    (void)state;
    hl_field schema = schema_from_ddl("id string");
    hl_buf bytes = parquet_of(&schema, NULL, 0, ONE_ZSTD_GROUP);
    parquet_file file = parquet_open(&bytes);
    assert_int_equal(hl_parquet_reader_groups(file.reader), 0);
    assert_true(hl_view_equal(hl_parquet_reader_footer(file.reader, "note"), hl_view_of("kept")));
    assert_null(hl_parquet_reader_footer(file.reader, "ARROW:schema").data);
    parquet_close(&file);
    hl_buf_free(&bytes);
    hl_field_free(&schema);
}

/* Takes the schema and the batch. */
static void assert_refused(hl_field *schema, hl_batch *batch, const char *message)
{
    hl_buf bytes = {0};
    hl_output *output = hl_output_to_buf(&bytes);
    hl_parquet_writer *writer = NULL;
    assert_ok(hl_parquet_writer_open(output, schema, &ONE_ZSTD_GROUP, &writer, &test_err));
    assert_fails(hl_parquet_writer_add(writer, batch, &test_err), HL_BAD_INPUT, message);
    assert_fails(hl_parquet_writer_finish(writer, NULL, &test_err), HL_IO, "earlier failure");
    hl_parquet_writer_free(writer);
    hl_output_close(output);
    hl_buf_free(&bytes);
    hl_column_free(batch);
    hl_field_free(schema);
}

static void values_that_the_schema_forbids_are_refused(void **state)
{
    (void)state;
    hl_random random = {5};
    hl_field schema = schema_from_ddl("outer struct<inner:int>");
    hl_batch batch = random_batch(&schema, 100, 10, &random);
    schema.children->children->nullable = false;
    assert_refused(&schema, &batch, "field inner in outer is required");

    schema = schema_from_ddl("price decimal(4,2)");
    batch = hl_column_make(&schema);
    hl_column_append_decimal(batch.children, -10000);
    batch.length = 1;
    assert_refused(&schema, &batch, "field price: a value has too many digits for decimal(4,2)");
}

static hl_status fail_to_write(hl_output *self, hl_view bytes, hl_error *err)
{
    (void)self;
    (void)bytes;
    return hl_fail(err, HL_UNREACHABLE, "the store is down");
}

static void failures_keep_their_cause(void **state)
{
    (void)state;
    hl_output output = {.write = fail_to_write};
    hl_field schema = schema_from_ddl("id string");
    hl_parquet_writer *writer = NULL;
    assert_fails(hl_parquet_writer_open(&output, &schema, &(hl_parquet_settings){"zip", 1}, &writer, &test_err),
                 HL_BAD_OPTION, "'zip'");
    assert_ok(hl_parquet_writer_open(&output, &schema, &ONE_ZSTD_GROUP, &writer, &test_err));
    assert_fails(hl_parquet_writer_finish(writer, NULL, &test_err), HL_UNREACHABLE, "the store is down");
    hl_parquet_writer_free(writer);

    hl_field_add(&schema, hl_field_make("hollow", HL_TYPE_STRUCT));
    assert_fails(hl_parquet_writer_open(&output, &schema, &ONE_ZSTD_GROUP, &writer, &test_err), HL_UNSUPPORTED,
                 "'hollow'");
    hl_field_free(&schema);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_comes_back_with_nulls_at_every_level),
        cmocka_unit_test(threads_that_help_leave_the_same_file),
        cmocka_unit_test(a_dictionary_that_overflows_gives_way_to_plain_pages),
        cmocka_unit_test(long_runs_among_mixed_values_come_back),
        cmocka_unit_test(a_column_of_one_string_stands_for_every_row),
        cmocka_unit_test(keys_and_their_copies_are_compressed),
        cmocka_unit_test(a_column_that_stops_being_like_the_key_keeps_its_own_values),
        cmocka_unit_test(counters_and_ids_that_resemble_their_neighbours_come_back_small),
        cmocka_unit_test(values_that_differ_only_in_size_or_at_their_end_get_their_own_entries),
        cmocka_unit_test(each_file_of_a_series_numbers_its_rows_after_its_own_prefix),
        cmocka_unit_test(damage_to_the_numbers_is_found),
        cmocka_unit_test(a_series_notices_that_a_column_has_begun_to_compress),
        cmocka_unit_test(row_groups_end_at_the_memory_limit),
        cmocka_unit_test(a_file_without_rows_keeps_its_footer_and_nothing_of_arrow),
        cmocka_unit_test(values_that_the_schema_forbids_are_refused),
        cmocka_unit_test(failures_keep_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
